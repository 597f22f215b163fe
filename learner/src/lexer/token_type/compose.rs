//! The automaton of a type as the lexer runs it: the learned one, with its fields of digits filled
//! in and the texts with an excluded prefix taken out.
//!
//! A date is learned as `1111-11-11`, as if any digit could stand anywhere. Each field is then a
//! small type of its own. Learned together, the limits of all fields would multiply the queries.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use regex_syntax::hir::ClassUnicode;

use super::TokenType;
use crate::lexer::context::{Context, Tester, word_characters};
use crate::lexer::membership::{Definition, Extent};
use crate::network::graph::Numbering;
use crate::network::{CharState, StateId};
use crate::present::class;
use crate::query::{Asked, Search};
use crate::tuning;

pub(super) fn digits() -> ClassUnicode {
    class::range('0', '9')
}

/// The length of the first `runs` runs of digits in `text`, with what parts them.
fn length_of(text: &[char], runs: usize) -> usize {
    let chunks = text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    chunks.take(2 * runs - 1).map(<[char]>::len).sum()
}

/// The automaton of the places that `step` reaches from `start`. It gives whether a place accepts,
/// and its edges.
pub(crate) fn explore<P: Clone + Eq + std::hash::Hash + Ord>(
    start: P,
    step: impl Fn(&P) -> (bool, Vec<(ClassUnicode, P)>),
) -> Vec<CharState> {
    let (mut places, mut states) = (Numbering::starting_with(start), Vec::new());
    while let Some(place) = places.get(states.len()).cloned() {
        let (accepting, edges) = step(&place);
        let edges = edges.into_iter().filter(|it| !class::is_empty(&it.0));
        let edges = edges.map(|(class, next)| (class, StateId(places.number(next))));
        states.push(CharState { accepting, edges: edges.collect() });
    }
    states
}

/// The automaton without the texts that start with `prefix`, unless it is only the start of a word.
fn without(states: &[CharState], prefix: &str) -> Vec<CharState> {
    let prefix = Vec::from_iter(prefix.chars());
    let letters = word_characters();
    let goes_on = prefix.last().is_some_and(|&c| class::contains(&letters, c));
    explore((0, Some(0)), |&(at, matched): &(usize, Option<usize>)| {
        let edges = states[at].edges.iter().flat_map(|(class, StateId(to))| {
            let Some(count) = matched else { return vec![(class.clone(), (*to, None))] };
            let Some(&next) = prefix.get(count) else {
                return Vec::from_iter(
                    goes_on.then(|| (class::both(class, &letters), (*to, None))),
                );
            };
            let next = class::of([next]);
            let same = (class::both(class, &next), (*to, Some(count + 1)));
            vec![same, (class::without(class, &next), (*to, None))]
        });
        (states[at].accepting && matched != Some(prefix.len()), edges.collect())
    })
}

fn accepts(states: &[CharState], mut text: impl Iterator<Item = char>) -> bool {
    let step =
        |at: usize, c| Some(states[at].edges.iter().find(|it| class::contains(&it.0, c))?.1.0);
    text.try_fold(0, step).is_some_and(|it| states[it].accepting)
}

/// For each digit that a state reads, texts that go on with the highest digits that it or any other
/// digit leads to.
fn extremes(states: &[CharState]) -> Vec<String> {
    let pick = |class: &ClassUnicode, order: &str| {
        order.chars().find(|&c| class::contains(class, c)).or(class::chars(class).next())
    };
    let mut heads = vec![None; states.len()];
    let mut tails = Vec::from_iter(states.iter().map(|it| it.accepting.then(String::new)));
    heads[0] = Some(String::new());
    // States are numbered breadth first, so one pass finds the heads.
    for (from, state) in states.iter().enumerate() {
        for (class, StateId(to)) in &state.edges {
            let head = heads[from].clone().zip(pick(class, "1")).map(|(it, c)| format!("{it}{c}"));
            heads[*to] = heads[*to].take().or(head);
        }
    }
    for _ in states {
        for (from, state) in states.iter().enumerate().rev().filter(|it| !it.1.accepting) {
            let ways = state.edges.iter().filter_map(|(class, StateId(to))| {
                Some(format!("{}{}", pick(class, "9876543210")?, tails[*to].as_ref()?))
            });
            tails[from] = ways.max_by_key(|it| (Reverse(it.len()), it.clone()));
        }
    }
    let mut texts = Vec::new();
    for (state, head) in states.iter().zip(&heads) {
        let numeric = state
            .edges
            .iter()
            .filter(|it| it.0.ranges().iter().any(|it| it.start().is_ascii_digit()));
        let highest = numeric.filter_map(|it| tails[it.1.0].as_ref()).max();
        for (class, StateId(to)) in &state.edges {
            let Some((head, tail)) = head.as_ref().zip(tails[*to].as_ref()) else { continue };
            let own = ('0'..='9').filter(|&c| class::contains(class, c));
            // A place that takes any digit is no likely cause of a limit.
            let is_free = own.clone().count() == 10;
            for tail in [tail].into_iter().chain(highest).filter(|_| !is_free) {
                texts.extend(own.clone().map(|c| format!("{head}{c}{tail}")));
            }
        }
    }
    texts
}

impl TokenType {
    pub fn states(&self) -> Vec<CharState> {
        let excluded_prefixes = self.definition.excluded_prefixes.iter();
        let states =
            excluded_prefixes.fold(self.with_fields(), |states, prefix| without(&states, prefix));
        self.definition.code.iter().fold(states, |states, code| code.woven_into(states))
    }

    fn learned_states(&self) -> Vec<CharState> {
        let state = |id: usize| {
            let edges = self.dfa.groups(id).into_iter().map(|(target, symbols)| {
                let cells = symbols.iter().filter_map(|&c| self.alphabet.cell(c));
                (class::union(cells.map(|cell| &cell.class)), StateId(target))
            });
            CharState { accepting: self.dfa.states[id].accepting, edges: edges.collect() }
        };
        let dead = self.dfa.states.is_empty().then(CharState::default);
        (0..self.dfa.states.len()).map(state).chain(dead).collect()
    }

    fn with_fields(&self) -> Vec<CharState> {
        let states = self.learned_states();
        if self.fields.is_empty() {
            return self.with_bounds(states);
        }
        let fields =
            Vec::from_iter((0..states.len()).map(|it| Some(self.fields.get(&it)?.states())));
        // A state, and within a field the state that it started at and its own.
        explore((0, None), |&(at, within): &(usize, Option<(usize, usize)>)| {
            let field = |(start, inner): (usize, usize)| Some(&fields[start].as_ref()?[inner]);
            let may_leave = within.and_then(field).is_none_or(|it| it.accepting);
            let (start, inner) = within.unwrap_or((at, 0));
            let own = field((start, inner)).map_or(&[][..], |it| &it.edges);
            let mut kept = class::union(own.iter().map(|it| &it.0));
            kept.union(&field((start, inner)).map_or(class::of([]), |_| digits()));
            let mut edges = Vec::new();
            for (class, StateId(to)) in &states[at].edges {
                edges.extend(may_leave.then(|| (class::without(class, &kept), (*to, None))));
                let onward = own
                    .iter()
                    .map(|(own, next)| (class::both(class, own), (*to, Some((start, next.0)))));
                edges.extend(onward);
            }
            (states[at].accepting && may_leave, edges)
        })
    }

    /// Makes each field right about its part of `text`. If the oracle refuses two parts only
    /// together, as it does `02-30`, their fields become one.
    pub(super) fn correct_fields(&mut self, text: &[char], tester: Tester) -> Asked {
        let path = self.dfa.path(&self.word(text));
        let starts = (0..text.len().min(path.len())).filter(|&at| {
            text[at].is_ascii_digit() && !text[..at].last().is_some_and(char::is_ascii_digit)
        });
        let starts = Vec::from_iter(starts);
        for &at in &starts {
            let runs = self.runs_of_field(path[at]);
            if let Some(field) = self.fields.get_mut(&path[at]) {
                field.learn(
                    &String::from_iter(&text[at..at + length_of(&text[at..], runs)]),
                    tester,
                )?;
            }
        }
        let is_refused = |text: &[char]| Ok(!self.would_take(&String::from_iter(text), tester)?);
        if self.fields.is_empty()
            || !accepts(&self.states(), text.iter().copied())
            || !is_refused(text)?
        {
            return Ok(());
        }
        let plain = self.word(text);
        let is_refused_for = |at: usize, runs: usize| {
            let end = at + length_of(&text[at..], runs);
            is_refused(&[&plain[..at], &text[at..end], &plain[end..]].concat())
        };
        let pair = starts
            .windows(2)
            .rev()
            .find_ok(|it| Ok(is_refused_for(it[0], 2)? && !is_refused_for(it[0], 1)?))?;
        let pair = pair.map(|it| it[0]);
        if let Some(at) =
            pair.filter(|&at| self.joint_fields.insert(self.dfa.states[path[at]].access.clone()))
        {
            self.learn_fields(tester)?;
            self.correct_fields(text, tester)?;
            log::debug!("joint field at {at}");
        }
        Ok(())
    }

    /// Tries each digit of each field with the highest digits after it, where a limit that depends
    /// on an earlier field shows: `04-31`.
    pub(super) fn test_fields(&mut self, tester: Tester) -> Asked {
        let mut tried = BTreeSet::new();
        while self.is_settled && !self.fields.is_empty() && tried.len() < tuning::CORRECTIONS {
            let states = self.states();
            let is_wrong = |text: &String| {
                Ok(self.would_take(text, tester)? != accepts(&states, text.chars()))
            };
            let texts = extremes(&states).into_iter().filter(|it| !tried.contains(it));
            let Some(text) = tester.queries.find(texts.collect(), is_wrong)? else { break };
            self.correct_fields(&Vec::from_iter(text.chars()), tester)?;
            tried.insert(text);
        }
        Ok(())
    }

    /// How many runs of digits the field has that starts at a state.
    fn runs_of_field(&self, state: usize) -> usize {
        1 + usize::from(self.joint_fields.contains(&self.dfa.states[state].access))
    }

    /// Learns which digits each field takes, if the type has fields.
    pub(super) fn learn_fields(&mut self, tester: Tester) -> Asked {
        let known = std::mem::take(&mut self.fields);
        let states = self.dfa.states.iter().enumerate();
        for (id, state) in states.filter(|_| self.definition.has_fields) {
            let follows_mark = id == 0 || state.sources.iter().any(|it| !it.1.is_ascii_digit());
            let Some(&next) = state.edges.get(&'1').filter(|_| follows_mark) else { continue };
            let ending = self.dfa.ending_via('1', next);
            let (seed, rest) = ending.split_at(length_of(&ending, self.runs_of_field(id)));
            let [seed, rest] = &[seed, rest].map(String::from_iter);
            let around = |outer: &Context, before: &str| Context {
                pieces: vec![
                    format!("{}{before}", outer.pieces[0]),
                    format!("{rest}{}", outer.right()),
                ],
            };
            // The eleventh month has only thirty days.
            let before = String::from_iter(&state.access);
            let befores = [before.replace("11", "01"), before];
            let contexts = self
                .definition
                .contexts()
                .flat_map(|outer| befores.iter().map(|it| around(outer, it)));
            let Some(context) = contexts.find_ok(|it| tester.fits(it, &[seed]))? else { continue };
            let field = match known.values().find(|it| it.definition.context == context) {
                Some(field) => field.clone(),
                None => {
                    let mut definition = Definition::new(Extent::Tight, context);
                    definition.within = class::union([&digits(), &class::of(seed.chars())]);
                    definition.add_seed(seed);
                    let mut field = TokenType::new(definition);
                    field.is_settled = true;
                    field.learn_from_start(seed, tester)?;
                    field
                }
            };
            self.fields.insert(id, field);
        }
        Ok(())
    }
}
