//! Stage 3: the grammar of a network has its language, and reads well.

mod equality;
mod networks;
mod reading;
mod simulation;
