//! Stage 3: the grammar of a network has its language, and reads well.

mod context_free;
mod equality;
mod fragments;
mod hypotheses;
mod names;
mod networks;
mod operators;
mod reading;
mod simulation;
