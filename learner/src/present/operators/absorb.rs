//! Puts a call in place of each copy of a rule that left factoring has spelled out.
//!
//! With one token of lookahead, `NAME "=" expr | expr` becomes
//! `NAME ("=" expr | rest) | other rest`, in which an expression that starts a statement has no
//! node. This undoes that.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::RuleId;

use super::Finder;
use super::flatten::{self, MOST_STATES, leaf};
use crate::determinise::automata::{self, ENTRY};
use crate::hypothesis::{Nonterminal, State, Symbol};
use crate::network::StateId;
use crate::network::graph::Numbering;

/// How many levels of the rules that start an operand are spelled out to find a copy.
const ATTEMPTS: usize = 3;

impl Finder<'_> {
    /// Lets `user` call `rule` where it has a copy, which shows in the `infixes`.
    pub(super) fn absorb(
        &mut self,
        user: RuleId,
        rule: RuleId,
        infixes: &[Symbol],
        opens: &BTreeSet<RuleId>,
    ) -> Option<()> {
        let rules = &self.found.rules;
        let mut opens = opens.clone();
        opens.remove(&rule);
        let own = self.flatten(user, &opens).filter(|_| !rules.is_pinned(rule))?;
        let symbols = BTreeSet::from_iter(automata::symbols(&own.automaton));
        infixes.iter().all(|it| symbols.contains(it)).then_some(())?;

        opens.insert(rule);
        // Factoring may also have split the choice of operands, to get at one of them.
        let attempts = (0..ATTEMPTS).map_while(|_| {
            let (whole, part) = (self.flatten(user, &opens)?, self.flatten(rule, &opens)?);
            let firsts =
                part.automaton.states[0].edges.keys().filter_map(|&it| automata::callee(it));
            opens.extend(firsts.filter(|&it| !self.is_construct(it)));
            Some(absorbed(&whole.automaton, rule, &part.automaton))
        });
        let size = automata::size(&own.automaton);
        let absorbed = attempts.flatten().find(|it| automata::size(it) < size)?;

        let (mut found, first) = (self.found.clone(), &self.first);
        for state in absorbed.states.iter().filter(|it| it.edges.contains_key(&Symbol::Call(rule)))
        {
            for &other in state.edges.keys().filter(|&&it| it != Symbol::Call(rule)) {
                let other = leaf(other).first_tokens(first);
                found
                    .lookahead
                    .union_with(&other.iter().filter(|&it| first[rule.0].contains(it)).collect());
            }
        }
        flatten::write(&absorbed, user, &mut found.rules);
        (!found.lookahead.intersects(self.greedy) && self.fits(&found)).then(|| self.set(found))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// At a state of the whole.
    Outside(StateId),
    /// In the copy that starts at `start`, on the way to what the call does not cover.
    Inside { start: StateId, whole: StateId, part: StateId },
    /// After the call that stands for the copy at this state.
    After(StateId),
}

/// The phrases of `whole`, with a call of `rule` from each state where every phrase of `part` can
/// be read and then go on alike.
fn absorbed(whole: &Nonterminal, rule: RuleId, part: &Nonterminal) -> Option<Nonterminal> {
    let ids = (0..whole.states.len()).map(StateId);
    let ids = ids.filter(|id| !whole.states[id.0].edges.contains_key(&Symbol::Call(rule)));
    let sequels = BTreeMap::from_iter(ids.filter_map(|id| Some((id, sequel(whole, id, part)?))));
    sequels.first_key_value()?;
    let outside = |state: &State| {
        let edges = state.edges.iter().map(|(&on, &to)| (on, Place::Outside(to)));
        (state.accepting, BTreeMap::from_iter(edges))
    };
    let inside = |start, at: StateId, within: StateId| {
        let (state, own) = (&whole.states[at.0], &part.states[within.0]);
        let (mut accepting, mut edges) = outside(state);
        for (on, &part) in &own.edges {
            edges.insert(*on, Place::Inside { start, whole: state.edges[on], part });
        }
        if own.accepting {
            accepting &= !sequels[&start].accepting;
            edges.retain(|on, _| !sequels[&start].edges.contains_key(on));
        }
        (accepting, edges)
    };
    automata::explore(Place::Outside(ENTRY), 4 * MOST_STATES, |&place| {
        Some(match place {
            Place::Outside(id) if sequels.contains_key(&id) => {
                let (accepting, mut edges) = inside(id, id, ENTRY);
                edges.insert(Symbol::Call(rule), Place::After(id));
                (accepting, edges)
            }
            Place::Outside(id) => outside(&whole.states[id.0]),
            Place::Inside { start, whole, part } => inside(start, whole, part),
            Place::After(id) => outside(&sequels[&id]),
        })
    })
}

/// What can follow every phrase of `part` that is read from `start`, if all can be read there.
fn sequel(whole: &Nonterminal, start: StateId, part: &Nonterminal) -> Option<State> {
    let (mut pairs, mut next) = (Numbering::starting_with((start, ENTRY)), 0);
    let (mut common, mut longer) = (None, BTreeSet::new());
    while let Some(&(at, within)) = pairs.get(next) {
        let (state, own) = (&whole.states[at.0], &part.states[within.0]);
        for (on, &target) in &own.edges {
            pairs.number((*state.edges.get(on)?, target));
        }
        if own.accepting {
            let common: &mut State = common.get_or_insert_with(|| state.clone());
            common.accepting &= state.accepting;
            common.edges.retain(|on, target| state.edges.get(on) == Some(target));
            longer.extend(own.edges.keys().copied());
        }
        next += 1;
    }
    let mut common = common?;
    common.edges.retain(|on, _| !longer.contains(on));
    (common.accepting || !common.edges.is_empty()).then_some(common)
}
