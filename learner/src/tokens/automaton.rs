//! Automata over characters: what a token type matches.

use std::collections::{BTreeMap, VecDeque};

use regex_syntax::hir::ClassUnicode;

use crate::characters::{Alphabet, PLAIN, class_of, contains, kind_of, members_of};
use crate::network::{CharState, Network, StateId};

/// A deterministic automaton in which every state but the first can reach an accepting one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Automaton(pub Vec<CharState>);

impl Automaton {
    /// The first module of a network over `alphabet`.
    pub fn from_network(network: &Network, alphabet: &Alphabet) -> Automaton {
        let states = network.modules[0].states.iter().map(|state| {
            let mut edges = BTreeMap::<StateId, ClassUnicode>::new();
            for (&symbol, step) in &state.moves {
                edges
                    .entry(step.target)
                    .or_insert_with(ClassUnicode::empty)
                    .union(alphabet.members(symbol));
            }
            let edges = edges.into_iter().map(|(target, class)| (class, target)).collect();
            CharState { accepting: state.accepting, edges }
        });
        Automaton(states.collect()).trimmed()
    }

    /// One or more characters of a class.
    pub fn run_of(class: &ClassUnicode) -> Automaton {
        let state = |accepting| CharState { accepting, edges: vec![(class.clone(), StateId(1))] };
        Automaton(vec![state(false), state(true)])
    }

    /// The same texts, each followed by `terminator`, which none of them holds.
    pub fn terminated(mut self, terminator: char) -> Automaton {
        let end = StateId(self.0.len());
        for state in self.0.iter_mut().filter(|state| state.accepting) {
            state.accepting = false;
            state.edges.iter_mut().for_each(|(class, _)| class.difference(&class_of([terminator])));
            state.edges.push((class_of([terminator]), end));
        }
        self.0.push(CharState { accepting: true, edges: Vec::new() });
        self
    }

    /// If every member starts with one mark: that mark, what follows it if anything does, and whether
    /// nothing may.
    pub fn without_lead(&self) -> Option<(char, Automaton, bool)> {
        let [(class, second)] = &self.0[0].edges[..] else { return None };
        let mark = members_of(class).next().filter(|_| members_of(class).nth(1).is_none())?;
        let mut rest = self.clone();
        rest.0[0].edges = self.0[second.0].edges.clone();
        Some((mark, rest, self.0[second.0].accepting))
    }

    /// The texts that both automata accept.
    pub fn intersection(&self, other: &Automaton) -> Automaton {
        let mut pairs = vec![(StateId(0), StateId(0))];
        let mut states = Vec::new();
        while let Some(&(left, right)) = pairs.get(states.len()) {
            let (left, right) = (&self.0[left.0], &other.0[right.0]);
            let mut edges = Vec::new();
            for ((a, from_left), (b, from_right)) in
                left.edges.iter().flat_map(|a| right.edges.iter().map(move |b| (a, b)))
            {
                let mut class = a.clone();
                class.intersect(b);
                if !class.ranges().is_empty() {
                    let pair = (*from_left, *from_right);
                    let index =
                        pairs.iter().position(|&known| known == pair).unwrap_or(pairs.len());
                    pairs.extend((index == pairs.len()).then_some(pair));
                    edges.push((class, StateId(index)));
                }
            }
            states.push(CharState { accepting: left.accepting && right.accepting, edges });
        }
        Automaton(states).trimmed()
    }

    /// Members that `other` refuses, one for each way in which the two part.
    pub fn outside(&self, other: &Automaton) -> Vec<String> {
        let sink = StateId(other.0.len());
        let mut complement = other.0.clone();
        complement.push(CharState { accepting: false, edges: Vec::new() });
        for state in &mut complement {
            let mut missing = ClassUnicode::new(
                state.edges.iter().flat_map(|(class, _)| class.ranges().to_vec()),
            );
            missing.negate();
            state.edges.push((missing, sink));
            state.accepting = !state.accepting;
        }
        self.intersection(&Automaton(complement)).cover()
    }

    /// Drops the edges into states that accept nothing.
    fn trimmed(mut self) -> Automaton {
        let endings = self.endings();
        for state in &mut self.0 {
            state.edges.retain(|(_, target)| endings[target.0].is_some());
        }
        self
    }

    pub fn next(&self, state: StateId, c: char) -> Option<StateId> {
        self.0[state.0]
            .edges
            .iter()
            .find(|(class, _)| contains(class, c))
            .map(|&(_, target)| target)
    }

    /// The lengths of the prefixes of `text` that are accepted, shortest first.
    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> + 'a {
        let states = text.char_indices().scan(StateId(0), |state, (at, c)| {
            *state = self.next(*state, c)?;
            Some((at + c.len_utf8(), *state))
        });
        states.filter(|(_, state)| self.0[state.0].accepting).map(|(end, _)| end)
    }

    pub fn accepts(&self, text: &str) -> bool {
        self.matches(text).last() == Some(text.len())
    }

    /// For each state, a shortest text that leads to acceptance.
    fn endings(&self) -> Vec<Option<String>> {
        let mut endings: Vec<_> =
            self.0.iter().map(|state| state.accepting.then(String::new)).collect();
        loop {
            let ending = |(state, known): (&CharState, &Option<String>)| {
                let mut onward = state.edges.iter().filter_map(|(class, target)| {
                    Some(format!("{}{}", samples_of(class).first()?, endings[target.0].as_ref()?))
                });
                known.clone().or_else(|| onward.next())
            };
            let longer: Vec<_> = self.0.iter().zip(&endings).map(ending).collect();
            if longer == endings {
                return endings;
            }
            endings = longer;
        }
    }

    /// For each reachable state, a shortest text that leads to it.
    fn accesses(&self) -> Vec<(StateId, String)> {
        let mut found = vec![(StateId(0), String::new())];
        let mut queue = VecDeque::from(found.clone());
        while let Some((state, access)) = queue.pop_front() {
            for (class, target) in &self.0[state.0].edges {
                if let Some(c) = samples_of(class)
                    .first()
                    .filter(|_| found.iter().all(|(known, _)| known != target))
                {
                    found.push((*target, format!("{access}{c}")));
                    queue.push_back((*target, format!("{access}{c}")));
                }
            }
        }
        found
    }

    /// Members that between them take each edge with each kind of character, shortest first.
    pub fn cover(&self) -> Vec<String> {
        let endings = self.endings();
        let mut cover = Vec::new();
        for (state, access) in self.accesses() {
            for (class, target) in &self.0[state.0].edges {
                let ending = endings[target.0].as_deref().unwrap_or_default();
                cover.extend(samples_of(class).into_iter().map(|c| format!("{access}{c}{ending}")));
            }
        }
        cover.sort_by_key(|text| text.chars().count());
        cover
    }

    /// Texts that are one word character or one mark away from being members.
    pub fn near_misses(&self) -> Vec<String> {
        let endings = self.endings();
        let mut misses = Vec::new();
        for (state, access) in self.accesses() {
            let ending = endings[state.0].as_deref().unwrap_or_default();
            let lacking = "q10Q_-.".chars().filter(|&c| self.next(state, c).is_none());
            misses.extend(
                lacking.flat_map(|c| {
                    [format!("{access}{c}{ending}"), format!("{access}{c}{c}{ending}")]
                }),
            );
        }
        misses
    }

    /// The characters that a member can start with.
    pub fn first(&self) -> ClassUnicode {
        ClassUnicode::new(self.0[0].edges.iter().flat_map(|(class, _)| class.ranges().to_vec()))
    }
}

/// The plainest member of each kind in a class, and each mark if there are few.
fn samples_of(class: &ClassUnicode) -> Vec<char> {
    const FEW_MARKS: usize = 12;
    let mut samples: Vec<char> = Vec::new();
    let marks: Vec<char> = members_of(class)
        .take_while(char::is_ascii)
        .filter(|c| !c.is_ascii_alphanumeric())
        .collect();
    let plain = PLAIN.chars().filter(|&c| contains(class, c));
    let foreign =
        class.iter().map(|range| range.start().max('\u{e0}')).find(|&c| contains(class, c));
    for c in plain.chain(marks.iter().copied().filter(|c| c.is_ascii_graphic())).chain(foreign) {
        if samples.iter().all(|&known| kind_of(known) != kind_of(c))
            || c.is_ascii_punctuation() && marks.len() <= FEW_MARKS
        {
            samples.push(c);
        }
    }
    samples.extend(members_of(class).next().filter(|_| samples.is_empty()));
    samples
}
