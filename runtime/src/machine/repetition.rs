//! Finds the ways that repeat their marks, for [speculation](super::speculation).
//!
//! In `&(call ";") call rest`, the mark and its way start with the same phrase. The steps of that
//! phrase are copied, to be called like a rule that has no node.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::step::{Step, Test};
use crate::Kind;

/// The phrase that a mark and its way share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Repetition {
    /// The first state of its copy.
    pub(super) entry: u32,
    /// Where the mark goes on after it, to read one token at most.
    pub(super) mark_rest: u32,
    /// Where the way goes on after it.
    pub(super) way_rest: u32,
}

/// The repetition of each mark that starts in one of these states. Their copies are added to `steps`.
pub(super) fn find<K: Kind>(steps: &mut Vec<Step<K>>, marks: &[u32]) -> Vec<Option<Repetition>> {
    let mut found = vec![None; marks.len()];
    // What an echo keeps is not put back when a mark fails.
    if marks.is_empty() || steps.iter().any(|step| matches!(step, Step::Keep(..))) {
        return found;
    }
    for state in 0..steps.len() {
        if let Step::Ahead(Test(mark, _), way, _) = steps[state]
            && let slot @ None = &mut found[mark as usize]
        {
            *slot = copy_phrase(steps, marks[mark as usize], way);
        }
    }
    found
}

fn copy_phrase<K: Kind>(steps: &mut Vec<Step<K>>, mark: u32, way: u32) -> Option<Repetition> {
    let (phrase, (mark_rest, way_rest)) = common_states(steps, mark, way)?;
    let first = steps.len() as u32;
    let copy_of = |state| first + phrase.binary_search(&state).unwrap_or(phrase.len()) as u32;
    for &state in &phrase {
        steps.push(steps[state as usize].map(copy_of));
    }
    steps.push(Step::Return);
    Some(Repetition { entry: copy_of(way), mark_rest, way_rest })
}

/// The states of a way, in order, in which it reads what its mark does and decides by the next token
/// alone. All paths must leave them for one pair of states, which is the second result.
fn common_states<K: Kind>(
    steps: &[Step<K>],
    mark: u32,
    way: u32,
) -> Option<(Vec<u32>, (u32, u32))> {
    let (mut pairs, mut pending, mut exit) = (BTreeMap::new(), vec![(mark, way)], None);
    while let Some((mark, way)) = pending.pop() {
        if let Step::Require(_, next) = steps[mark as usize] {
            pending.push((next, way));
        } else if ends_within_a_token(steps, mark) {
            (*exit.get_or_insert((mark, way)) == (mark, way)).then_some(())?;
        } else if let Some(paired) = pairs.insert(way, mark) {
            (paired == mark).then_some(())?;
        } else {
            match (steps[mark as usize], steps[way as usize]) {
                (_, Step::SetLabel(_, next) | Step::Case(_, next) | Step::Require(_, next)) => {
                    pending.push((mark, next));
                }
                (Step::Take(one, after), Step::Take(other, next))
                | (Step::Call(one, after), Step::Call(other, next))
                    if one == other =>
                {
                    pending.push((after, next));
                }
                (Step::Either(a, b), Step::Either(c, d)) => pending.extend([(a, c), (b, d)]),
                _ => return None,
            }
        }
    }
    let exit = exit.filter(|exit| !pairs.is_empty() && !pairs.contains_key(&exit.1))?;
    Some((pairs.into_keys().collect(), exit))
}

fn ends_within_a_token<K: Kind>(steps: &[Step<K>], state: u32) -> bool {
    match steps[state as usize] {
        Step::Take(_, next) => matches!(steps[next as usize], Step::Return),
        Step::Either(first, second) => {
            ends_within_a_token(steps, first) && ends_within_a_token(steps, second)
        }
        step => matches!(step, Step::Return),
    }
}
