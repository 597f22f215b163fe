//! Learns the automaton of a token type from a few of its lexemes.

mod bounds;
mod compose;
mod explore;

use std::collections::{BTreeMap, BTreeSet};

use regex_syntax::hir::ClassUnicode;

use self::bounds::Bound;
pub(super) use self::compose::explore;
use super::context::Tester;
use super::membership::Family;
use super::membership::{Definition, Extent, Membership};
use crate::dfa::alphabet::Alphabet;
use crate::dfa::{Dfa, Language};
use crate::query::{Asked, Search, first_failure};
use crate::shrink::{Cut, deletions, shrink};
use crate::{Purpose, tuning};

/// A token type, and all that is needed to go on learning it.
#[derive(Clone, Debug)]
pub(crate) struct TokenType {
    pub definition: Definition,
    /// The lexemes that it is to take in, unless it was made for a narrower place.
    pub family: Option<Family>,
    alphabet: Alphabet,
    dfa: Dfa<char>,
    /// The types of its fields of digits, by the states that they start at.
    fields: BTreeMap<usize, TokenType>,
    /// The prefixes after which a field has two runs of digits.
    joint_fields: BTreeSet<Vec<char>>,
    /// Whether its context is the final one, so that each character is worth trying.
    pub is_settled: bool,
    /// How often the loop after each of these prefixes may be gone round.
    bounds: BTreeMap<Vec<char>, Bound>,
    /// The prefixes after which the members of each class have been tried, and whether refused ones too.
    scrutinised: BTreeMap<Vec<char>, bool>,
    /// A text on which it is wrong because of a limit on a length or a value.
    pub past_limit: Option<String>,
    /// The queries that it may still spend on looking for differences.
    allowance: usize,
}

impl TokenType {
    pub fn new(definition: Definition) -> Self {
        let mut alphabet = Alphabet::new(&definition.within);
        if definition.has_fields {
            alphabet.unite('1', '0');
        }
        TokenType {
            is_settled: definition.extent != Extent::Tight || definition.is_single,
            definition,
            family: None,
            alphabet,
            dfa: Dfa::default(),
            fields: BTreeMap::new(),
            bounds: BTreeMap::new(),
            joint_fields: BTreeSet::new(),
            scrutinised: BTreeMap::new(),
            past_limit: None,
            allowance: tuning::QUERIES_PER_TYPE,
        }
    }

    pub fn membership<'a, 'o>(&'a self, tester: Tester<'a, 'o>) -> Membership<'a, 'o> {
        Membership { definition: &self.definition, tester }
    }

    /// Whether a lexeme of an example belongs to it, with whatever marks.
    pub fn would_hold(&self, lexeme: &str, tester: Tester) -> Asked<bool> {
        let mut definition = self.definition.clone();
        (definition.admits_marks, definition.outer) = (true, None);
        Membership { definition: &definition, tester }.holds(lexeme)
    }

    /// Whether one of its contexts takes a lexeme, perhaps as several.
    pub fn would_take(&self, lexeme: &str, tester: Tester) -> Asked<bool> {
        self.definition.contexts().any_ok(|it| tester.fits(it, &[lexeme]))
    }

    /// Members that between them take every edge, shortest first.
    pub fn cover(&self) -> Vec<String> {
        let mut cover = Vec::new();
        for state in &self.dfa.states {
            let endings = state.edges.iter().map(|(&c, &to)| self.dfa.ending_via(c, to));
            cover.extend(endings.map(|it| String::from_iter(state.access.iter().chain(&it))));
        }
        cover.retain(|it| self.definition.is_of_family(it));
        cover.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        cover.dedup();
        cover
    }

    /// A member that starts no other.
    pub fn sealed(&self) -> Option<String> {
        let last = self.dfa.states.iter().find(|it| it.accepting && it.edges.is_empty());
        last.filter(|_| self.fields.is_empty()).map(|it| String::from_iter(&it.access))
    }

    /// For each loop, a member with all the printable ASCII characters that it takes.
    pub fn richest(&self) -> Vec<String> {
        let richest = self.dfa.states.iter().enumerate().filter_map(|(id, state)| {
            let loops = |&c: &char| state.edges.get(&self.alphabet.representative(c)) == Some(&id);
            let taken = Vec::from_iter((' '..='~').filter(loops));
            let word = [&state.access[..], &taken, &state.ending].concat();
            taken.iter().any(|c| !c.is_ascii_digit()).then(|| String::from_iter(word))
        });
        richest.collect()
    }

    /// Offers it the classes that another type has been found to have.
    pub fn hint(&mut self, classes: impl IntoIterator<Item = ClassUnicode>) {
        self.alphabet.hint(classes);
    }

    /// Starts from the classes and the members of a type that holds all of this one.
    pub fn inherit(&mut self, outer: &TokenType, tester: Tester) -> Asked {
        let _charge = tester.queries.charge(Purpose::TokenTypes);
        (self.alphabet, self.is_settled, self.definition.admits_marks) =
            (outer.alphabet.clone(), true, true);
        for member in outer.definition.seeds().iter().cloned().chain(outer.cover()) {
            if self.membership(tester).holds(&member)? {
                self.definition.add_seed(&member);
                self.correct(&Vec::from_iter(member.chars()), tester)?;
            }
        }
        Ok(())
    }

    /// Starts from what is known of a similar type, in whose members `translate` changes the
    /// delimiters. That is confirmed, and then its classes of characters are taken over untested.
    pub fn imitate(
        &mut self,
        model: &TokenType,
        translate: impl Fn(&str) -> String,
        tester: Tester,
    ) -> Asked {
        let _charge = tester.queries.charge(Purpose::TokenTypes);
        let members = Vec::from_iter(model.cover().iter().map(|it| translate(it)));
        // Escapes are in the longest members, and are where two types differ.
        let holds_all = || members.iter().rev().all_ok(|it| self.membership(tester).holds(it));
        if !tester.queries.rehearse(holds_all)? {
            return Ok(());
        }
        self.alphabet = model.alphabet.clone();
        self.definition.opener.chars().for_each(|c| self.alphabet.isolate(c));
        for member in members {
            self.correct(&Vec::from_iter(member.chars()), tester)?;
        }
        let escapes = self.dfa.states.iter().filter(|it| !it.edges.contains_key(&'q'));
        self.scrutinised.extend(escapes.map(|it| (it.access.clone(), true)));
        Ok(())
    }

    fn word(&self, text: &[char]) -> Vec<char> {
        text.iter().map(|&c| self.alphabet.representative(c)).collect()
    }

    fn matches(&self, text: &[char]) -> bool {
        let word = self.word(text);
        self.dfa.accepts(&word) && self.exceeded_loop(&word).is_none()
    }

    /// Learns from a text on which the automaton may be wrong, and looks for more such.
    pub fn learn(&mut self, text: &str, tester: Tester) -> Asked {
        let _charge = tester.queries.charge(Purpose::TokenTypes);
        let plain = self.definition.code.as_ref().map(|it| it.hidden_in(text));
        let text = Vec::from_iter(plain.as_deref().unwrap_or(text).chars());
        if self.correct(&text, tester)? {
            self.explore(tester)?;
        }
        self.correct_fields(&text, tester)?;
        self.test_fields(tester)
    }

    /// As [`TokenType::learn`] for the first member, which it may have from its model.
    pub fn learn_from_start(&mut self, seed: &str, tester: Tester) -> Asked {
        let _charge = tester.queries.charge(Purpose::TokenTypes);
        self.correct(&Vec::from_iter(seed.chars()), tester)?;
        self.explore(tester)
    }

    /// Learns the automaton anew from the seeds, after a change to the definition.
    pub fn relearn(&mut self, tester: Tester) -> Asked {
        let _charge = tester.queries.charge(Purpose::TokenTypes);
        (self.dfa, self.scrutinised, self.bounds) = Default::default();
        self.allowance = tuning::QUERIES_PER_TYPE;
        for seed in self.definition.seeds().to_vec() {
            let seed = self.definition.code.as_ref().map_or(seed.clone(), |it| it.hidden_in(&seed));
            self.correct(&Vec::from_iter(seed.chars()), tester)?;
        }
        self.explore(tester)
    }

    /// Makes the automaton right about `text`, as far as it can. Returns whether it has changed.
    fn correct(&mut self, text: &[char], tester: Tester) -> Asked<bool> {
        tester.queries.rehearsed(self, |it| it.mend(text, tester))
    }

    fn mend(&mut self, text: &[char], tester: Tester) -> Asked<bool> {
        let definition = self.definition.clone();
        let language = Membership { definition: &definition, tester };
        let is_member = language.contains(text)?;
        let asked = definition.context.with(&[&String::from_iter(text)]);
        if !is_member && self.matches(text) && tester.queries.is_too_long(&asked)? {
            return Ok(false);
        }
        let mut changed = false;
        for _ in 0..tuning::CORRECTIONS {
            if self.matches(text) == is_member
                || self.dfa.states.len() >= tuning::STATES_OF_ABANDONED_TYPE
            {
                break;
            }
            let is_wrong = |it: &[char]| {
                Ok(self.matches(it) != is_member && language.contains(it)? == is_member)
            };
            let small = shrink(tester.queries, text.to_vec(), cuts, is_wrong)?;
            let word = self.word(&small);
            let letters = BTreeSet::from_iter(small.iter().filter(|c| c.is_alphabetic()));
            if !is_member
                && letters.len() >= tuning::LETTERS_OF_BANNED_WORD
                && self.dfa.states.len() <= 2
            {
                break;
            }
            let hybrid = |at: usize| [&word[..at], &small[at..]].concat();
            if self.dfa.accepts(&word) && (is_member || self.longest_loop(&word).is_some()) {
                if !self.correct_bound(&small, is_member, &language)? {
                    break;
                }
            } else if language.contains(&word)? != is_member {
                let at = first_failure(word.len(), |at| {
                    Ok(language.contains(&hybrid(at))? == is_member)
                })?;
                let with = |c| language.contains(&[&word[..at - 1], &[c], &small[at..]].concat());
                self.alphabet.split(small[at - 1], with)?;
            } else if is_member {
                small.iter().for_each(|&c| self.alphabet.show(c));
                self.dfa.add(word, &language)?;
            } else if word.len() > tuning::LONGEST_COUNTED_WORD {
                self.past_limit.get_or_insert_with(|| String::from_iter(small));
                break;
            } else if !self.dfa.refute(&word, &language)? {
                break;
            }
            tester.queries.found(Purpose::TokenTypes);
            changed = true;
        }
        Ok(changed)
    }
}

fn cuts(text: &[char]) -> Vec<Cut<char>> {
    deletions(text.len()).map(Cut::deletion).collect()
}
