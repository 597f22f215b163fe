//! Looks for texts on which the automaton of a type is wrong.
//!
//! | step | finds |
//! | --- | --- |
//! | loops | bounds on repeats |
//! | missing edges | forms that no example shows, such as an exponent |
//! | merges | states that were wrongly joined |
//! | classes | which characters behave like the one that was tried |

use std::collections::BTreeSet;

use super::TokenType;
use crate::dfa::Language;
use crate::dfa::alphabet::Cell;
use crate::lexer::context::{Sort, Tester, is_mark};
use crate::lexer::membership::Extent;
use crate::query::{Asked, Search};
use crate::tuning;

type Word = Vec<char>;

/// Enough digits for any escape that takes a fixed number of them, with a small value.
const DIGITS: [char; 8] = ['0', '0', '0', '0', '0', '1', '1', '1'];

impl TokenType {
    pub(super) fn explore(&mut self, tester: Tester) -> Asked {
        let before = tester.queries.count();
        let allowance =
            if self.is_settled { self.allowance } else { tuning::QUERIES_PER_ROUGH_TYPE };
        let steps = [Self::test_loops, Self::find_edge, Self::test_merges, Self::split_class];
        for _ in 0..tuning::FINDINGS_PER_TYPE {
            if tester.queries.count() >= before + allowance
                || self.dfa.states.len() >= tuning::STATES_PER_TYPE
                || !steps
                    .iter()
                    .any_ok(|step| tester.queries.rehearsed(self, |it| step(it, tester)))?
            {
                break;
            }
        }
        if self.is_settled {
            self.allowance = self.allowance.saturating_sub(tester.queries.count() - before);
        }
        self.learn_fields(tester)?;
        self.test_fields(tester)
    }

    /// Learns from the first of `words` on which the automaton is wrong and can be mended.
    fn try_words(&mut self, words: Vec<Word>, tester: Tester) -> Asked<bool> {
        let mended = tester.queries.position(self, &words, |own, word| {
            let was_accepted = own.matches(word);
            let is_wrong = own.membership(tester).contains(word)? != was_accepted;
            Ok(is_wrong && own.correct(word, tester)? && own.matches(word) != was_accepted)
        })?;
        Ok(mended.is_some())
    }

    /// Goes round each loop many times.
    fn test_loops(&mut self, tester: Tester) -> Asked<bool> {
        let mut words = Vec::new();
        for (id, state) in self.dfa.states.iter().enumerate() {
            let symbols = self.dfa.groups(id).remove(&id).unwrap_or_default();
            // Zeros leave a value small, so they would hide a limit on it.
            let own = symbols.into_iter().max_by_key(|&c| (c.is_ascii_alphanumeric(), c));
            let round = own.map(|c| vec![c]).or_else(|| Some(self.dfa.way(id, |it| it == id)?.0));
            let Some(round) = round else { continue };
            let all = if self.past_limit.is_none() && !self.bounds.contains_key(&state.access) {
                tuning::REPEATS.len()
            } else {
                2
            };
            let rounds = tuning::REPEATS[..all].iter().map(|&it| round.repeat(it));
            words.extend(rounds.map(|it| [&state.access[..], &it, &state.ending].concat()));
        }
        self.try_words(words, tester)
    }

    /// Tries each edge with the endings of the states near it, and each known member with one
    /// character left out, doubled, or changed to a similar one.
    fn test_merges(&mut self, tester: Tester) -> Asked<bool> {
        let mut words = Vec::new();
        for state in &self.dfa.states {
            for (&c, &target) in &state.edges {
                let prefix = [&state.access[..], &[c]].concat();
                let mut endings = self.dfa.endings(target);
                if self.dfa.states[target].access != prefix {
                    endings.extend([state.ending.clone(), Vec::new()]);
                    let nexts = self.dfa.groups(target).into_keys().filter(|&it| it != target);
                    endings.extend(nexts.map(|it| self.dfa.states[it].ending.clone()));
                }
                words.extend(endings.into_iter().map(|it| [&prefix[..], &it].concat()));
            }
        }
        // The letters after which a `1` may stand need not be of one base: `0b1`, `0x1`.
        let zero = self.dfa.state_after(&['0']).filter(|_| self.is_settled).into_iter();
        let is_base = |(c, to): &(&char, &usize)| {
            c.is_alphabetic() && self.dfa.states[**to].edges.contains_key(&'0')
        };
        let bases = zero
            .flat_map(|it| &it.edges)
            .filter(is_base)
            .filter_map(|it| self.alphabet.cell(*it.0));
        let bases = bases
            .map(|it| self.alphabet.members(it))
            .filter(|it| it.len() <= tuning::LETTERS_FOLDED);
        for (base, digit) in bases.flatten().flat_map(|it| ['7', '9', 'f'].map(|digit| (it, digit)))
        {
            words.extend([
                vec!['0', base, digit],
                vec!['0', base, '0', digit],
                vec!['0', base, '1', digit],
            ]);
        }
        // Optional parts may combine, as a fraction and an exponent do.
        for (id, state) in self.dfa.states.iter().enumerate().filter(|it| it.1.accepting) {
            let groups = self
                .dfa
                .groups(id)
                .into_iter()
                .filter(|it| it.0 != id && !self.dfa.states[it.0].accepting);
            let parts = groups.flat_map(|(to, symbols)| symbols.into_iter().map(move |c| (c, to)));
            let parts = Vec::from_iter(
                parts.map(|(c, to)| self.dfa.ending_via(c, to)).take(tuning::ENDINGS_PER_EDGE),
            );
            for first in &parts {
                words.extend(parts.iter().map(|it| [&state.access[..], first, it].concat()));
            }
        }
        // What ends one seed may end another member.
        let seeds = self.definition.seeds().iter().map(|it| self.word(&Vec::from_iter(it.chars())));
        let seeds = Vec::from_iter(seeds.filter(|_| self.definition.extent == Extent::Tight));
        let tails = seeds.iter().flat_map(|seed| {
            let is_seam = |&at: &usize| is_mark(seed[at]) && self.dfa.accepts(&seed[..at]);
            (1..seed.len()).filter(is_seam).map(|at| (seed.len() - at, &seed[at..]))
        });
        for (_, tail) in BTreeSet::from_iter(tails).into_iter().take(tuning::TAILS_GRAFTED) {
            let members = self.dfa.states.iter().filter(|it| it.accepting).map(|it| &it.access);
            let members = members.chain(seeds.iter().take(tuning::TAILS_GRAFTED));
            let grafts = members.map(|it| [it, tail].concat()).filter(|it| !self.matches(it));
            words.extend(
                grafts.filter_ok(|it| self.membership(tester).is_solid(&String::from_iter(it)))?,
            );
        }
        for word in self.dfa.words() {
            for (at, (&c, state)) in word.iter().zip(self.dfa.path(word)).enumerate() {
                let cells = self.alphabet.cells.iter().map(|cell| cell.representative);
                let digits = cells.filter(|it| c.is_ascii_digit() && it.is_ascii_digit());
                let siblings = self.dfa.states[state]
                    .edges
                    .keys()
                    .copied()
                    .filter(|it| it.eq_ignore_ascii_case(&c));
                let parts = [vec![], vec![c, c]]
                    .into_iter()
                    .chain(digits.chain(siblings).map(|it| vec![it]));
                words.extend(parts.map(|it| [&word[..at], &it, &word[at + 1..]].concat()));
            }
        }
        self.try_words(words, tester)
    }

    /// What may follow a character for which `state` has no edge, likeliest first.
    fn likely_endings(&self, state: usize) -> Vec<Word> {
        let (states, extent) = (&self.dfa.states, self.definition.extent);
        let own = &states[state].ending;
        let loops = states[state].edges.values().any(|&it| it == state);
        let mut endings = match extent {
            Extent::Closed if states[state].accepting => vec![],
            Extent::Closed if state > 0 && !loops => {
                // The state may lie in an escape, whose rest the new character replaces.
                let rests = (1..own.len().min(tuning::SKIPS + 1)).map(|it| &own[it..]);
                let numbers = rests.map(|it| [&DIGITS[..], it].concat());
                [own[1..].to_vec()].into_iter().chain(numbers).collect()
            }
            _ => vec![own.clone()],
        };
        if extent == Extent::Tight {
            if own.len() > 2 && own[0].is_ascii_digit() {
                // The least number that is taken may be too small in another base.
                endings.push([&['1'], &own[..]].concat());
            }
            endings.push(if self.definition.has_fields {
                vec!['1']
            } else {
                states[0].ending.clone()
            });
            endings.extend(own.get(1..).map(<[char]>::to_vec));
        }
        let mut seen = BTreeSet::new();
        endings.retain(|it| seen.insert(it.clone()));
        endings
    }

    /// Offers each state the classes that it has no edge for.
    fn find_edge(&mut self, tester: Tester) -> Asked<bool> {
        let (states, is_closed) = (&self.dfa.states, self.definition.extent == Extent::Closed);
        let body = states.iter().find(|it| it.edges.contains_key(&'q'));
        let mut words = Vec::new();
        for (id, state) in states.iter().enumerate() {
            let lacking = self.alphabet.cells.iter().map(|cell| cell.representative);
            for c in lacking.filter(|c| !state.edges.contains_key(c)) {
                let mut endings = self.likely_endings(id);
                if !(state.accepting && is_closed) {
                    let elsewhere = states.iter().filter_map(|it| it.edges.get(&c));
                    let mut seen = BTreeSet::new();
                    let targets =
                        elsewhere.chain(state.edges.values()).map(|&it| &states[it].ending);
                    endings.extend(
                        targets
                            .filter(|&it| seen.insert(it))
                            .take(tuning::ENDINGS_PER_EDGE)
                            .cloned(),
                    );
                }
                if is_closed && is_mark(c) {
                    // An escape, or a closer that is doubled.
                    let ending = &body.unwrap_or(state).ending;
                    endings.extend([ending.clone(), [&[c], &ending[..]].concat()]);
                }
                words.extend(endings.iter().map(|it| [&state.access[..], &[c], it].concat()));
                // More may follow the `-` in a name than may start one.
                for &(source, last) in state.sources.iter().filter(|_| id == 0).take(1) {
                    let prefix = [&states[source].access[..], &[last, c]].concat();
                    words.extend(endings.iter().map(|it| [&prefix[..], it].concat()));
                }
            }
            words.push(state.access.clone());
        }
        words.sort_by_key(Vec::len);
        self.try_words(words, tester)
    }

    /// Tries the other members of each class, at one state after another.
    fn split_class(&mut self, tester: Tester) -> Asked<bool> {
        let (states, mut labels) = (&self.dfa.states, BTreeSet::new());
        let prefixes = states.iter().map(|it| {
            let is_new = labels.insert((
                Vec::from_iter(it.edges.keys()),
                it.accepting,
                it.access.is_empty(),
            ));
            // Little but digits follows the first digit of an escape or of a field of fixed width.
            let is_in_number = it.access.last().is_some_and(char::is_ascii_alphanumeric)
                && !it.accepting
                && !it
                    .edges
                    .keys()
                    .any(|&c| c == 'q' || is_mark(c) && self.definition.extent == Extent::Tight);
            let is_thorough = is_new && !is_in_number && labels.len() <= tuning::STATES_SCRUTINISED;
            (it.access.clone(), is_thorough)
        });
        let mut prefixes = Vec::from_iter(prefixes.filter(|_| self.is_settled));
        // After `0x` there are more digits than after `1.`, though decimal ones made the two alike.
        for state in
            states.iter().filter(|_| self.is_settled && self.definition.extent == Extent::Tight)
        {
            let ways =
                state.edges.iter().filter(|it| it.0.is_alphabetic() && !states[*it.1].accepting);
            prefixes.extend(
                ways.filter(|it| states[*it.1].edges.keys().all(char::is_ascii_digit))
                    .map(|(&c, _)| ([&state.access[..], &[c]].concat(), false)),
            );
        }
        // A number may have forms that only a zero starts, though it merged with the other digits.
        let starts = |c| states.first().is_some_and(|it| it.edges.contains_key(&c));
        prefixes
            .extend((self.is_settled && starts('0') && !starts('q')).then(|| (vec!['0'], true)));
        for (prefix, is_thorough) in prefixes {
            if self.scrutinised.get(&prefix) < Some(&is_thorough) {
                for cell in self.alphabet.cells.clone() {
                    let words = self.odd_members(&prefix, &cell, is_thorough, tester)?;
                    if self.try_words(words, tester)? {
                        return Ok(true);
                    }
                }
                self.scrutinised.insert(prefix, is_thorough);
            }
        }
        Ok(false)
    }

    /// Words with members of `cell` after `prefix` on which the automaton may be wrong. Members that
    /// it refuses there are tried only if `is_thorough`.
    fn odd_members(
        &self,
        prefix: &[char],
        cell: &Cell,
        is_thorough: bool,
        tester: Tester,
    ) -> Asked<Vec<Word>> {
        let Some(&id) = self.dfa.path(prefix).get(prefix.len()) else { return Ok(Vec::new()) };
        let (language, c, state) =
            (self.membership(tester), cell.representative, &self.dfa.states[id]);
        let mut members = self.alphabet.members(cell);
        let loops = state.edges.values().any(|&it| it == id);
        let after_digit = state.edges.iter().find(|it| it.0.is_ascii_digit()).map(|it| *it.1);
        let endings = match (state.edges.get(&c), after_digit) {
            (Some(&target), _) => {
                let ending = &self.dfa.states[target].ending;
                // One query tries a whole class in a loop. Marks go alone: one may escape the next.
                let together = [prefix, &members, ending].concat();
                if target == id && !c.is_ascii_punctuation() && language.contains(&together)? {
                    return Ok(Vec::new());
                }
                let longest = c.is_ascii_digit().then(|| self.longest_ending(target));
                [ending.clone()].into_iter().chain(longest).collect()
            }
            _ if c.is_ascii_digit() => self.likely_endings(id),
            (_, Some(target)) if !is_thorough && Sort::of(c) == Sort::Letter => {
                // Digits may be of a higher base.
                members.retain(char::is_ascii_hexdigit);
                members.truncate(1);
                vec![self.dfa.states[target].ending.clone()]
            }
            _ if !is_thorough => vec![],
            // A capital that is taken where its small letter is not shows in the examples, or nowhere.
            _ if c.is_ascii_uppercase() && !state.edges.keys().any(char::is_ascii_alphabetic) => {
                vec![]
            }
            _ if (c.is_control() || !c.is_ascii()) && !loops && id > 0 => vec![],
            _ if c.is_control() && self.definition.extent == Extent::Tight => vec![],
            _ => self.likely_endings(id).into_iter().take(tuning::ENDINGS_PER_MEMBER).collect(),
        };
        if !c.is_ascii() && state.edges.get(&c) != Some(&id) {
            members.truncate(tuning::WIDE_MEMBERS_TRIED);
        }
        let with = |ending: &Word| {
            Vec::from_iter(members.iter().map(|&c| [prefix, &[c], ending].concat()))
        };
        let words = Vec::from_iter(endings.iter().flat_map(with));
        if id > 0 {
            language.prefetch(words.iter().map(String::from_iter))?;
        }
        Ok(words)
    }

    /// An ending with as many and as high digits as `state` takes, up to a few.
    fn longest_ending(&self, mut state: usize) -> Word {
        let mut word = Vec::new();
        while word.len() < tuning::LONGEST_COUNTED_NUMBER / 2 {
            let edges = &self.dfa.states[state].edges;
            let next = |c| Some((c, *edges.get(&self.alphabet.representative(c))?));
            let Some((digit, target)) = ('0'..='9').rev().find_map(next) else { break };
            word.push(digit);
            state = target;
        }
        [word, self.dfa.states[state].ending.clone()].concat()
    }
}
