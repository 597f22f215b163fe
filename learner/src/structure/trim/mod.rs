//! The last changes to the hypothesis of a large language. Each takes sentences away, and is kept
//! only if all examples still parse.
//!
//! Counterexamples are cut down until any accident may keep them valid, and completion offers each state
//! the edges of all its relatives. So such a hypothesis has many corners that no file comes to. To
//! learn each of them exactly would take more queries and more rules than all the rest.
//!
//! | module | its job |
//! | --- | --- |
//! | [`usage`] | knows the steps that the examples take, and tries changes against them |
//! | [`conflicts`] | drops the needless edges that would cost a look ahead |
//! | [`fault`] | finds the few steps for which the oracle refuses a derivation |
//! | [`cut`] | changes the automata so that no derivation has those steps |
//! | [`tails`] | keeps a callee from taking the bracket that its caller needs |
//! | [`last_lines`] | lets the last line end without a break where an example does |

mod conflicts;
mod cut;
mod fault;
mod last_lines;
mod tails;
mod usage;

use std::collections::BTreeSet;

use ostend_grammar::RuleId;

use self::usage::Step;
pub(super) use self::usage::Usage;
use super::{START, Structure};
use crate::query::Asked;
use crate::{Purpose, tuning};

impl Structure<'_, '_> {
    /// The hypothesis without the states and the conflicts that the `examples` can do without.
    pub fn trimmed(&self, examples: &[&str]) -> Asked<Self> {
        let mut this = self.clone();
        this.nonterminals.iter_mut().for_each(|it| it.dfa.freeze());
        (this.calls_tried, this.odd_insides, this.proposed, this.oddities) = Default::default();
        this.choose_plainest();
        let examples =
            Vec::from_iter(examples.iter().filter_map(|it| self.parsed(self.sentence(it)?)));
        // A token that only probing has found keeps the states of its shortest counterexample.
        let mut shown =
            BTreeSet::from_iter(examples.iter().flat_map(|it| it.sentence.iter().copied()));
        let mut counterexamples = self.counterexamples_shortest_first();
        counterexamples.retain(|counterexample| {
            counterexample.iter().filter(|&&it| shown.insert(it)).count() > 0
        });
        let (count, counterexamples) =
            (examples.len(), counterexamples.into_iter().filter_map(|it| self.parsed(it)));
        this.usage = Some(Usage {
            examples: examples.into_iter().chain(counterexamples).collect(),
            ..Usage::default()
        });
        let states = |id: RuleId| (1..self[id].dfa.states.len()).map(move |it| (id, it));
        this.drop_states(self.live().into_iter().flat_map(states).collect())?;
        this.usage.iter_mut().for_each(|it| it.examples.truncate(count));
        this.drop_conflicts()?;
        Ok(this)
    }

    /// Drops those of the `states` that the examples can do without, the least used first.
    fn drop_states(&mut self, mut states: Vec<(RuleId, usize)>) -> Asked {
        let examples = || self.usage.iter().flat_map(|it| &it.examples);
        states.sort_by_cached_key(|&(rule, state)| {
            let first = Step { rule, state, symbol: None };
            examples()
                .filter(|it| {
                    it.steps
                        .range(first..)
                        .next()
                        .is_some_and(|it| (it.rule, it.state) == (rule, state))
                })
                .count()
        });
        for (id, state) in states {
            self.attempt(|this| {
                let state = &mut this[id].dfa.states[state];
                (state.edges, state.accepting) = Default::default();
                Ok(true)
            })?;
        }
        Ok(())
    }

    /// Gives a call a copy of its callee with only the states that the examples need there, if that
    /// is small and passes a test. A list of names may have passed for a name in `f(…)`.
    fn keep_needed_of(&mut self, call: Step, test: impl Fn(&Self, RuleId) -> bool) -> Asked<bool> {
        let callee =
            call.symbol.and_then(|it| self.callee(it)).filter(|&it| self[it].core.is_none());
        let Some(callee) = callee else { return Ok(false) };
        let (mut tried, copy) = (self.clone(), RuleId(self.nonterminals.len()));
        let is_copied = tried.attempt(|this| {
            this.nonterminals.push(this[callee].clone());
            Ok(this.redirect(call, copy))
        })?;
        if !is_copied {
            return Ok(false);
        }
        tried.drop_states((1..self[callee].dfa.states.len()).map(|it| (copy, it)).collect())?;
        let states = tried[copy].dfa.states.iter().enumerate();
        let edges = states.flat_map(|(state, it)| {
            it.edges.keys().map(move |&it| Step { rule: copy, state, symbol: Some(it) })
        });
        tried.drop_steps(edges.filter(|it| !tried.is_used(it)).collect())?;
        let is_kept =
            tried[copy].dfa.live_states() <= tuning::STATES_PER_MISFIT && test(&tried, copy);
        if is_kept {
            *self = tried;
        }
        Ok(is_kept)
    }

    /// Drops those of the `steps` that the examples can do without.
    fn drop_steps(&mut self, steps: Vec<Step>) -> Asked {
        for step in steps {
            if step
                .symbol
                .is_some_and(|it| self[step.rule].dfa.states[step.state].edges.contains_key(&it))
            {
                self.attempt(|this| {
                    this.remove(step);
                    Ok(true)
                })?;
            }
        }
        Ok(())
    }

    pub fn is_trimmed(&self) -> bool {
        self.usage.is_some()
    }

    /// Takes out of a trimmed hypothesis what random derivations are refused for.
    pub fn narrow(&mut self, rng: &mut fastrand::Rng) -> Asked {
        let _charge = self.queries.charge(Purpose::Auditing);
        self.yield_to_callers()?;
        for _ in 0..tuning::ROUNDS_OF_NARROWING {
            let sentences = (0..tuning::DERIVATIONS_AUDITED)
                .map(|_| (START, self.random_phrase(START, 0, rng)));
            let (sentences, mut cuts) = (Vec::from_iter(sentences), 0);
            for (_, sentence) in self.suspects(sentences.iter())? {
                cuts += self.cut_out(sentence)?;
            }
            log::debug!("NARROWED by {cuts} cuts to {}", self.size());
            if cuts < tuning::CUTS_OF_LAST_ROUND {
                break;
            }
        }
        // A cut may have given a condition the callee that now takes its bracket.
        self.yield_to_callers()
    }
}
