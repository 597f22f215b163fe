//! Stage 3: the grammar of a network has its language, and reads well.

mod context_free;
mod equality;
mod hypotheses;
mod networks;
mod reading;
mod simulation;
