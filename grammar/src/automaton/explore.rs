//! The breadth-first search with which subset and product automata are built.

use std::collections::{HashMap, VecDeque};

use super::PatternError;
use crate::limits;

/// Describes each state that can be reached from `start`. States are numbered as `describe`
/// asks for their numbers.
pub(crate) fn explore<S: Clone + Eq + std::hash::Hash, R, E: From<PatternError>>(
    start: S,
    mut describe: impl FnMut(&S, &mut dyn FnMut(S) -> usize) -> Result<R, E>,
) -> Result<Vec<R>, E> {
    let mut ids = HashMap::from([(start.clone(), 0)]);
    let mut pending = VecDeque::from([start]);
    let mut rows = Vec::new();
    while let Some(state) = pending.pop_front() {
        rows.push(describe(&state, &mut |target| {
            let fresh = ids.len();
            *ids.entry(target).or_insert_with_key(|target| {
                pending.push_back(target.clone());
                fresh
            })
        })?);
        if ids.len() > limits::STATES {
            return Err(PatternError::TooLarge.into());
        }
    }
    Ok(rows)
}
