//! A nonterminal, and which phrases belong to it.
//!
//! A phrase belongs to a nonterminal if the oracle accepts it in each of its contexts. A form, which
//! may also hold calls, belongs to it if that is so with witnesses in the place of the calls.

use std::collections::BTreeSet;

use ostend_grammar::RuleId;

use super::{Phrase, START, Structure};
use crate::dfa::{Dfa, Language};
use crate::hypothesis::Symbol;
use crate::lexer::lexicon::Word;
use crate::query::{Asked, Search};

/// What stands before and after a phrase in a sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    pub left: Phrase,
    pub right: Phrase,
}

impl Site {
    pub fn with(&self, phrase: &[Symbol]) -> Phrase {
        [&self.left, phrase, &self.right].concat()
    }
}

/// A kind of nonterminal that most of a large language is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Core {
    /// What may stand in the place of a number: an expression.
    Value,
    /// One of the things that a list has in a row: a statement.
    Item,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Nonterminal {
    pub contexts: Vec<Site>,
    /// Short phrases of many shapes. It is called only where all of them fit.
    pub witnesses: Vec<Phrase>,
    /// The witnesses that take the place of its calls in every query, the plainest first. Those
    /// after the second have each shown a call to be wrong.
    pub decisive: Vec<Phrase>,
    /// Symbols that its phrases start with.
    pub firsts: BTreeSet<Symbol>,
    /// Symbols that its phrases end with.
    pub lasts: BTreeSet<Symbol>,
    /// Whether two of its phrases in a row are one.
    pub is_list: bool,
    /// Whether it takes tokens in any order, as where an oracle only skips to a closer.
    pub is_bag: bool,
    /// Whether it was made for a part that several places have, and not for what nests.
    pub is_shared: bool,
    pub core: Option<Core>,
    /// The symbols that it starts with, if it is some kinds of item of a list.
    pub leaders: Option<BTreeSet<Symbol>>,
    /// Symbols before which it ends if it can. In `x = ▮ ;` that keeps `1 ; y = 2` from being a value.
    pub followers: BTreeSet<Symbol>,
    /// The nonterminal in which it was first called.
    pub parent: Option<RuleId>,
    /// The one phrase of a nonterminal that the oracle takes only in some surroundings. A call of
    /// it counts as a token, and the oracle is shown a stand-in.
    pub restricted: Option<Phrase>,
    pub dfa: Dfa<Symbol>,
}

/// The forms of one nonterminal.
pub(super) struct Forms<'a, 'q, 'o>(pub &'a Structure<'q, 'o>, pub RuleId);

impl Language<Symbol> for Forms<'_, '_, '_> {
    fn contains(&self, form: &[Symbol]) -> Asked<bool> {
        self.0.has_form(self.1, form)
    }

    fn expect(&self, forms: impl Iterator<Item = Vec<Symbol>>) -> Asked {
        let phrases = forms.flat_map(|it| self.0.fillings(&it));
        self.0.vouch(&self.0[self.1].contexts, &Vec::from_iter(phrases))
    }

    fn depth(&self, prefix: &[Symbol]) -> isize {
        if self.0[self.1].is_bag { 0 } else { self.0.corpus.brackets.depth(prefix) }
    }
}

impl Structure<'_, '_> {
    /// The nonterminal that `symbol` calls, unless it counts as a token.
    pub(super) fn callee(&self, symbol: Symbol) -> Option<RuleId> {
        let Symbol::Call(id) = symbol else { return None };
        self[id].restricted.is_none().then_some(id)
    }

    /// The form with witnesses for its calls. Each `variant` takes other ones.
    pub(super) fn fill_with(&self, form: &[Symbol], variant: usize) -> Phrase {
        let mut phrase = Vec::with_capacity(2 * form.len());
        for &symbol in form {
            match self.callee(symbol).map(|id| &self[id].decisive) {
                Some(witnesses) => phrase.extend(witnesses.get(variant).unwrap_or(&witnesses[0])),
                None => phrase.push(symbol),
            }
        }
        phrase
    }

    pub(super) fn fill(&self, form: &[Symbol]) -> Phrase {
        self.fill_with(form, 0)
    }

    /// The form with each decisive witness for its calls.
    fn fillings(&self, form: &[Symbol]) -> Vec<Phrase> {
        let variants = form.iter().filter_map(|&it| Some(self[self.callee(it)?].decisive.len()));
        (0..variants.max().unwrap_or(1)).map(|it| self.fill_with(form, it)).collect()
    }

    /// The tokens that the oracle is shown for `symbols`.
    pub(super) fn words(&self, symbols: &[Symbol]) -> Vec<Word<'static>> {
        self.words_with(symbols, 0)
    }

    fn words_with(&self, symbols: &[Symbol], variant: usize) -> Vec<Word<'static>> {
        let mut words = Vec::with_capacity(symbols.len());
        for symbol in symbols {
            match *symbol {
                Symbol::Token(id) | Symbol::Echo(id) => words.push((id, None)),
                Symbol::Call(id) => {
                    let stand_ins = &self[id].decisive;
                    words.extend(self.words(stand_ins.get(variant).unwrap_or(&stand_ins[0])));
                }
            }
        }
        words
    }

    /// The text of some words, unless the oracle would read it as others.
    pub(super) fn render(&self, words: &[Word]) -> Option<String> {
        let is_stray = self.corpus.has_stray_directive(words.iter().map(|it| Symbol::Token(it.0)));
        self.lexicon.render_faithfully(words).filter(|_| !is_stray)
    }

    pub(super) fn text(&self, sentence: &[Symbol]) -> Option<String> {
        self.render(&self.words(sentence))
    }

    /// The texts of a sentence, with each stand-in for its restricted phrases.
    pub(super) fn texts(&self, sentence: &[Symbol]) -> impl Iterator<Item = Option<String>> {
        let variants = 1 + usize::from(sentence.iter().any(|it| matches!(it, Symbol::Call(_))));
        (0..variants).map(|it| self.render(&self.words_with(sentence, it)))
    }

    /// Whether the oracle accepts a sentence.
    pub(super) fn is_valid(&self, sentence: &[Symbol]) -> Asked<bool> {
        let variants = 1 + usize::from(sentence.iter().any(|it| matches!(it, Symbol::Call(_))));
        (0..variants).all_ok(|&variant| {
            let words = self.words_with(sentence, variant);
            let key = Box::from_iter(words.iter().map(|it| it.0.0 as u16));
            if let Some(&verdict) = self.verdicts.borrow().get(&key) {
                return self.queries.recalled(verdict);
            }
            let verdict = self.render(&words).iter().any_ok(|it| self.queries.accepts(it))?;
            if !self.queries.are_provisional() {
                self.verdicts.borrow_mut().insert(key, verdict);
            }
            Ok(verdict)
        })
    }

    /// Those of `phrases` that the oracle accepts at a `site`.
    pub(super) fn fitting(
        &self,
        site: &Site,
        phrases: impl IntoIterator<Item = Phrase>,
    ) -> Asked<Vec<Phrase>> {
        let phrases = Vec::from_iter(phrases);
        let fits = |phrase: &Phrase| self.is_valid(&site.with(phrase));
        self.queries.rehearse(|| phrases.iter().cloned().filter_ok(fits))
    }

    /// Tries in one query whether all `phrases` fit those of the `sites` that a bracket encloses.
    pub(super) fn vouch(&self, sites: &[Site], phrases: &[Phrase]) -> Asked {
        if !self.queries.is_pooling() || sites.len() * phrases.len() <= 2 {
            return Ok(());
        }
        let sites = sites.iter().filter(|it| self.corpus.brackets.depth(&it.left) > 0);
        let sentences =
            Vec::from_iter(sites.flat_map(|site| phrases.iter().map(|it| site.with(it))));
        let key = |it: &Phrase| Box::from_iter(self.words(it).iter().map(|it| it.0.0 as u16));
        if sentences.iter().all(|it| self.verdicts.borrow().contains_key(&key(it))) {
            return Ok(());
        }
        let texts: Option<Vec<String>> = sentences.iter().flat_map(|it| self.texts(it)).collect();
        self.queries.vouch(&texts.unwrap_or_default())
    }

    /// The place in the nonterminal's first context between two parts of a form.
    pub(super) fn site(&self, id: RuleId, left: &[Symbol], right: &[Symbol]) -> Site {
        let context = &self[id].contexts[0];
        Site {
            left: [&context.left[..], &self.fill(left)].concat(),
            right: [&self.fill(right), &context.right[..]].concat(),
        }
    }

    /// Whether all contexts of a nonterminal take a phrase.
    pub(super) fn is_taken(&self, id: RuleId, phrase: &[Symbol]) -> Asked<bool> {
        self[id].contexts.iter().all_ok(|it| self.is_valid(&it.with(phrase)))
    }

    pub(super) fn holds(&self, id: RuleId, phrase: &[Symbol]) -> Asked<bool> {
        let Nonterminal { leaders, followers, lasts, .. } = &self[id];
        let is_taken = |phrase: &[Symbol]| self.is_taken(id, phrase);
        if self[id].core == Some(Core::Item) {
            return Ok(self.ends_like_item(id, phrase)
                && is_taken(phrase)?
                && !self.is_row(id, phrase)?);
        }
        if self.needs_last_mark(id) && !phrase.last().is_some_and(|&it| self.may_end_item(it)) {
            return Ok(false);
        }
        let starts_well = phrase
            .first()
            .is_some_and(|first| leaders.as_ref().is_none_or(|it| it.contains(first)));
        if self.is_item(id) {
            return Ok(starts_well
                && is_taken(phrase)?
                && self.first_item(phrase)? == phrase.len());
        }
        if !starts_well || !is_taken(phrase)? || followers.is_empty() {
            return Ok(starts_well && is_taken(phrase)?);
        }
        let may_end = |end: usize| {
            followers.contains(&phrase[end])
                || leaders.is_some() && lasts.contains(&phrase[end - 1])
        };
        let nesting = self.corpus.brackets.nesting(phrase);
        let ends = nesting.ends(0).filter(|&end| end < phrase.len() && may_end(end));
        Ok(!ends.any_ok(|&end| is_taken(&phrase[..end]))?)
    }

    pub(super) fn has_form(&self, id: RuleId, form: &[Symbol]) -> Asked<bool> {
        // An item takes all that it can, so it is no fault of the list if two run together.
        if id == START && self.items.is_some() {
            return Ok(!form.is_empty()
                && form.iter().all(|&it| self.callee(it).is_some_and(|it| self.is_item(it))));
        }
        if self.false_forms.contains(&(id, form.to_vec())) {
            return Ok(false);
        }
        if form
            .windows(2)
            .any(|it| it[0] == it[1] && self.callee(it[0]).is_some_and(|id| self[id].is_list))
        {
            return Ok(false);
        }
        if self.has_split_list(form)? {
            return Ok(false);
        }
        let phrases = self.fillings(form);
        if !self.holds(id, &phrases[0])? {
            return Ok(false);
        }
        self.holds_all(id, &phrases[1..])
    }

    fn holds_all(&self, id: RuleId, phrases: &[Phrase]) -> Asked<bool> {
        self.vouch(&self[id].contexts, phrases)?;
        phrases.iter().all_ok(|it| self.holds(id, it))
    }

    /// Whether a bracket starts with the call of a list, and goes on with more of its items. The
    /// state after the call would pass for any at which such items are spelled out.
    fn has_split_list(&self, form: &[Symbol]) -> Asked<bool> {
        let brackets = &self.corpus.brackets;
        (1..form.len()).filter(|&at| brackets.encloses(form[at - 1])).any_ok(|&at| {
            let list = self.callee(form[at]).filter(|&id| self[id].is_list);
            let end = list.and_then(|_| brackets.nesting(form).closer(at - 1));
            let split = list.zip(end).filter(|&(_, end)| end > at + 1);
            split.into_iter().any_ok(|&(id, end)| self.holds(id, &self.fill(&form[at..end])))
        })
    }

    /// Whether `outer` holds all witnesses of `inner`.
    pub(super) fn includes(&self, outer: RuleId, inner: RuleId) -> Asked<bool> {
        let (few, rest) = self[inner].witnesses.split_at(self[inner].witnesses.len().min(2));
        Ok(self.holds_all(outer, few)? && self.holds_all(outer, rest)?)
    }

    /// Adds a nonterminal that has only its contexts so far, which take `phrases`.
    pub(super) fn add_nonterminal(
        &mut self,
        nonterminal: Nonterminal,
        mut phrases: Vec<Phrase>,
    ) -> Asked<RuleId> {
        let id = RuleId(self.nonterminals.len());
        self.nonterminals.push(nonterminal);
        phrases.sort_by_key(Vec::len);
        for phrase in phrases {
            self.note(id, &self.plainest(id, phrase)?);
        }
        self.is_stale = true;
        log::debug!(
            "NONTERMINAL {} in {} _ {} :: {}",
            id.0,
            self.show(&self[id].contexts[0].left),
            self.show(&self[id].contexts[0].right),
            Vec::from_iter(self[id].witnesses.iter().map(|it| self.show(it))).join(" | ")
        );
        self.queries.rehearsed(self, |it| it.adopt_witnesses(id))?;
        Ok(id)
    }
}
