//! Limits on how often a loop of a type is gone round, as on the length of a name or a number.
//!
//! To learn a state for each round would take thousands of queries. Binary search takes a few.

use super::TokenType;
use super::compose::explore;
use crate::dfa::Language;
use crate::network::{CharState, StateId};
use crate::query::{Asked, first_failure};
use crate::tuning;

/// The most rounds of one loop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    rounds: usize,
    /// An example has needed so many, so no refusal lowers it.
    is_needed: bool,
}

impl TokenType {
    /// The states whose loops `word` goes round, each with how often it does so in a row.
    fn rounds(&self, word: &[char]) -> Vec<(usize, usize)> {
        let path = self.dfa.path(word);
        path.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() - 1)).collect()
    }

    /// A loop that `word` goes round more often than it may.
    pub(super) fn exceeded_loop(&self, word: &[char]) -> Option<(usize, usize)> {
        let bound = |state: usize| self.bounds.get(&self.dfa.states[state].access);
        let rounds = (!self.bounds.is_empty()).then(|| self.rounds(word))?;
        rounds
            .into_iter()
            .find(|&(state, rounds)| bound(state).is_some_and(|it| rounds > it.rounds))
    }

    /// The loop that `word` goes round most often, if that is too often to count in states.
    pub(super) fn longest_loop(&self, word: &[char]) -> Option<(usize, usize)> {
        let longest = self.rounds(word).into_iter().max_by_key(|it| it.1);
        longest.filter(|it| it.1 >= tuning::LONGEST_COUNTED_NUMBER)
    }

    /// Moves a bound, given a shortest text on which the automaton is wrong only for its length.
    /// Returns whether it has.
    pub(super) fn correct_bound(
        &mut self,
        text: &[char],
        is_member: bool,
        language: &impl Language<char>,
    ) -> Asked<bool> {
        let word = self.word(text);
        let found = if is_member { self.exceeded_loop(&word) } else { self.longest_loop(&word) };
        let Some((id, mut rounds)) = found else { return Ok(false) };
        let state = &self.dfa.states[id];
        let old = self.bounds.get(&state.access).copied();
        if !is_member {
            // The highest digits meet a limit on a value soonest, and ones latest.
            let raise = |c: char| {
                let class = &self.alphabet.cell(c).filter(|_| c.is_ascii_digit())?.class;
                Some(class.ranges().last()?.end())
            };
            let high = |word: &[char]| Vec::from_iter(word.iter().map(|&c| raise(c).unwrap_or(c)));
            let own = self.dfa.groups(id).remove(&id).unwrap_or_default();
            let Some(c) = own.into_iter().max_by_key(|&c| (c.is_ascii_digit(), c)) else {
                return Ok(false);
            };
            let with =
                |rounds: usize| [&state.access[..], &[c].repeat(rounds), &state.ending].concat();
            rounds = first_failure(rounds, |it| language.contains(&high(&with(it))))? - 1;
            if language.contains(&with(rounds + 1))? {
                self.past_limit.get_or_insert_with(|| String::from_iter(with(rounds + 1)));
            }
        }
        let exceeds =
            |seed: &String| self.exceeded_loop(&self.word(&Vec::from_iter(seed.chars()))).is_some();
        let is_moved = match is_member {
            true => self.definition.seeds().iter().any(exceeds),
            false => !old.is_some_and(|it| it.is_needed),
        };
        if !is_moved {
            self.past_limit.get_or_insert_with(|| String::from_iter(text));
        }
        if is_moved {
            self.bounds.insert(state.access.clone(), Bound { rounds, is_needed: is_member });
        }
        Ok(is_moved)
    }

    /// The learned `states`, with one for each round of a bounded loop.
    pub(super) fn with_bounds(&self, states: Vec<CharState>) -> Vec<CharState> {
        explore((0, 0), |&(at, rounds): &(usize, usize)| {
            let bound = self.dfa.states.get(at).and_then(|it| self.bounds.get(&it.access));
            let edges = states[at].edges.iter().filter_map(|(class, StateId(to))| match bound {
                Some(bound) if *to == at => {
                    (rounds < bound.rounds).then(|| (class.clone(), (at, rounds + 1)))
                }
                _ => Some((class.clone(), (*to, 0))),
            });
            (states[at].accepting, edges.collect())
        })
    }
}
