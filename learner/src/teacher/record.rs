//! Everything that a teacher has said: cached, counted, limited and checked against itself.

use std::collections::BTreeMap;
use std::ops::Bound;

use ostend_grammar::decide::Letter;
use rustc_hash::FxHashMap;

use super::{Conflict, Context, Contradiction, Error, Exchange, Limit, Limits, Teacher, Word};

/// One step of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A prefix query for `prefix` and each letter.
    Continuations {
        /// What the queries start with.
        prefix: Word,
        /// The answer for each letter that was not refused.
        words: BTreeMap<Letter, Word>,
    },
    /// A derivative query and its answer.
    Derivative([Context; 2], bool),
}

/// A teacher that is asked nothing twice.
pub(super) struct Record<'t> {
    teacher: &'t mut dyn Teacher,
    limits: Limits,
    pub steps: Vec<Step>,
    continuations: FxHashMap<Word, usize>,
    derivatives: FxHashMap<[Context; 2], bool>,
    /// Each word that a fallible teacher gave, with the length of the prefix that it completed.
    words: BTreeMap<Word, usize>,
    /// Its answer for the empty prefix.
    shortest: Option<Word>,
}

impl<'t> Record<'t> {
    pub fn new(teacher: &'t mut dyn Teacher, limits: Limits) -> Self {
        let (continuations, derivatives, words) = Default::default();
        Self {
            teacher,
            limits,
            steps: Vec::new(),
            continuations,
            derivatives,
            words,
            shortest: None,
        }
    }

    pub fn prefix_queries(&self) -> usize {
        self.continuations.len() * self.teacher.letters() + usize::from(self.shortest.is_some())
    }

    pub fn derivative_queries(&self) -> usize {
        self.derivatives.len()
    }

    /// Asks about the empty prefix, which the algorithm itself never does.
    pub fn rule_out_empty_word(&mut self) -> Result<(), Error> {
        let word = self.teacher.complete(&[])?.ok_or(Error::NoWord)?;
        if word.is_empty() {
            return Err(Error::EmptyWord);
        }
        self.admit(&[], Some(&word))?;
        self.shortest = Some(word);
        Ok(())
    }

    /// A shortest word for each letter that can follow `prefix`.
    pub fn continuations(&mut self, prefix: &[Letter]) -> Result<BTreeMap<Letter, Word>, Error> {
        if let Some(words) = self.known_continuations(prefix) {
            return Ok(words.clone());
        }
        self.afford(self.teacher.letters())?;
        let words = self.teacher.continuations(prefix)?;
        if words.values().any(|word| word.len() > self.limits.word_length) {
            return Err(Error::Limit(Limit::WordLength(self.limits.word_length)));
        }
        if !self.teacher.is_exact() {
            for letter in (0..self.teacher.letters()).map(Letter) {
                self.admit(&[prefix, &[letter]].concat(), words.get(&letter))?;
            }
        }
        self.continuations.insert(prefix.to_vec(), self.steps.len());
        self.steps.push(Step::Continuations { prefix: prefix.to_vec(), words: words.clone() });
        Ok(words)
    }

    /// Whether both contexts enclose a quotient, and the same one.
    pub fn same(&mut self, left: Context, right: Context) -> Result<bool, Error> {
        let pair = [left, right];
        if let Some(&same) = self.derivatives.get(&pair) {
            return Ok(same);
        }
        self.afford(1)?;
        let same = self.teacher.same(&pair[0], &pair[1])?;
        self.derivatives.insert(pair.clone(), same);
        self.steps.push(Step::Derivative(pair, same));
        Ok(same)
    }

    fn known_continuations(&self, prefix: &[Letter]) -> Option<&BTreeMap<Letter, Word>> {
        match &self.steps[*self.continuations.get(prefix)?] {
            Step::Continuations { words, .. } => Some(words),
            Step::Derivative(..) => None,
        }
    }

    fn afford(&self, queries: usize) -> Result<(), Error> {
        if self.prefix_queries() + self.derivative_queries() + queries > self.limits.queries {
            return Err(Error::Limit(Limit::Queries(self.limits.queries)));
        }
        Ok(())
    }

    /// Takes in the answer to a prefix query, unless an earlier one rules it out.
    fn admit(&mut self, prefix: &[Letter], word: Option<&Word>) -> Result<(), Error> {
        let clash = self.word_against(prefix, word).or_else(|| self.answer_against(word?));
        if let Some((conflict, earlier)) = clash {
            let later = Exchange::Prefix(prefix.to_vec(), word.cloned());
            return Err(Contradiction { conflict, answers: vec![earlier, later] }.into());
        }
        if let Some(word) = word {
            self.words.entry(word.clone()).or_insert(prefix.len());
        }
        Ok(())
    }

    /// An earlier word that should have been the answer, or that the answer starts or extends.
    fn word_against(&self, prefix: &[Letter], word: Option<&Word>) -> Option<(Conflict, Exchange)> {
        let starting_at = |start| self.words.range::<[Letter], _>((start, Bound::Unbounded));
        let earlier = starting_at(Bound::Included(prefix));
        let mut earlier = earlier.take_while(|(other, _)| other.starts_with(prefix));
        let (conflict, (other, &asked)) = match word {
            None => (Conflict::Refused, earlier.next()?),
            Some(word) => match earlier.find(|(other, _)| other.len() < word.len()) {
                Some(other) if !word.starts_with(other.0) => (Conflict::NotShortest, other),
                _ => {
                    // The words so far are prefix-free, so only a neighbour can be related.
                    let before = self.words.range::<Word, _>(..word).next_back();
                    let after = starting_at(Bound::Excluded(word)).next();
                    let before = before.filter(|(other, _)| word.starts_with(other));
                    let after = after.filter(|(other, _)| other.starts_with(word));
                    (Conflict::NotPrefixFree, before.or(after)?)
                }
            },
        };
        Some((conflict, Exchange::Prefix(other[..asked].to_vec(), Some(other.clone()))))
    }

    /// An earlier answer that `word` should have been.
    fn answer_against(&self, word: &Word) -> Option<(Conflict, Exchange)> {
        if self.shortest.as_ref().is_some_and(|shortest| shortest.len() > word.len()) {
            return Some((
                Conflict::NotShortest,
                Exchange::Prefix(Vec::new(), self.shortest.clone()),
            ));
        }
        word.iter().enumerate().find_map(|(at, letter)| {
            let answer = self.known_continuations(&word[..at])?.get(letter);
            let conflict = match answer {
                None => Conflict::Refused,
                Some(longer) if longer.len() > word.len() => Conflict::NotShortest,
                Some(_) => return None,
            };
            Some((conflict, Exchange::Prefix(word[..=at].to_vec(), answer.cloned())))
        })
    }
}
