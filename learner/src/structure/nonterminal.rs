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
use crate::tuning;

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

    pub(super) fn text(&self, sentence: &[Symbol]) -> Option<String> {
        self.lexicon.render_faithfully(&self.words(sentence))
    }

    /// The texts of a sentence, with each stand-in for its restricted phrases.
    pub(super) fn texts(&self, sentence: &[Symbol]) -> impl Iterator<Item = Option<String>> {
        let variants = 1 + usize::from(sentence.iter().any(|it| matches!(it, Symbol::Call(_))));
        (0..variants).map(|it| self.lexicon.render_faithfully(&self.words_with(sentence, it)))
    }

    /// Whether the oracle accepts a sentence.
    pub(super) fn is_valid(&self, sentence: &[Symbol]) -> Asked<bool> {
        self.texts(sentence).all_ok(|it| it.iter().any_ok(|it| self.queries.accepts(it)))
    }

    /// Tries in one query whether all `phrases` fit those of the `sites` that a bracket encloses.
    pub(super) fn vouch(&self, sites: &[Site], phrases: &[Phrase]) -> Asked {
        if !self.queries.is_pooling() || sites.len() * phrases.len() <= 2 {
            return Ok(());
        }
        let sites = sites.iter().filter(|it| self.corpus.brackets.depth(&it.left) > 0);
        let sentences =
            Vec::from_iter(sites.flat_map(|site| phrases.iter().map(|it| site.with(it))));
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

    pub(super) fn holds(&self, id: RuleId, phrase: &[Symbol]) -> Asked<bool> {
        let Nonterminal { contexts, leaders, followers, lasts, .. } = &self[id];
        let is_taken =
            |phrase: &[Symbol]| contexts.iter().all_ok(|it| self.is_valid(&it.with(phrase)));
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
        self.adopt_witnesses(id)?;
        Ok(id)
    }

    /// The phrase with names for the soft keywords that it does not need, and likewise wider types.
    pub(super) fn plainest(&self, id: RuleId, mut phrase: Phrase) -> Asked<Phrase> {
        for at in 0..phrase.len() {
            let Symbol::Token(token) = phrase[at] else { continue };
            self.lexicon[token].readings.iter().rev().map(Symbol::Token).any_ok(|&wider| {
                phrase[at] = wider;
                Ok(wider == Symbol::Token(token) || self.holds(id, &phrase)?)
            })?;
        }
        Ok(phrase)
    }

    /// Makes lessons of the first witnesses of a nonterminal, and lets others call it.
    pub(super) fn adopt_witnesses(&mut self, id: RuleId) -> Asked {
        let is_flat = |it: &&Phrase| !it.iter().any(|&it| self.corpus.brackets.encloses(it));
        let flat = Vec::from_iter(self[id].witnesses.iter().filter(is_flat));
        let stutters = |it: &&&Phrase| {
            self.holds(id, &Vec::from_iter(it.iter().rev().flat_map(|&it| [it, it])))
        };
        self[id].is_bag = flat
            .iter()
            .any(|it| it.len() > 2 && !it.iter().all(|it| self.corpus.values.contains(it)))
            && flat.iter().all_ok(stutters)?;
        for witness in self[id].witnesses.clone() {
            let sentence = self[id].contexts[0].with(&witness);
            self.lessons.extend(self.text(&sentence).map(|text| (sentence, text)));
        }
        self.is_stale = true;
        self.choose_decisive(id);
        self[id].is_list = !self[id].decisive.is_empty()
            && self[id].decisive.iter().all_ok(|it| self.holds(id, &it.repeat(2)))?;
        if self[id].is_list {
            let twice = self[id].decisive[0].repeat(2);
            self[id].witnesses.push(twice.clone());
            self[id].decisive.push(twice);
        }
        self.rank()
    }

    /// Takes the two witnesses that are least like a name, and least like each other. Much may
    /// follow a name that may not follow any other phrase: `f (…)`, but not `1 (…)`.
    fn choose_decisive(&mut self, id: RuleId) {
        let name = self.corpus.values.first();
        let mut witnesses = self[id].witnesses.clone();
        witnesses.sort_by_key(|it| (it.last() == name, it.first() == name, it.len()));
        let second = witnesses.iter().skip(1).min_by_key(|it| {
            (
                it.last() == name,
                it.first() == witnesses[0].first(),
                it.last() == witnesses[0].last(),
                it.len() == 1,
            )
        });
        self[id].decisive = witnesses.first().into_iter().chain(second).cloned().collect();
    }

    /// Remembers a phrase of a nonterminal, as a witness if it shows something new.
    pub(super) fn note(&mut self, id: RuleId, phrase: &[Symbol]) {
        let shape = self.corpus.shape(phrase);
        let known = &self[id].witnesses;
        let is_new = known.iter().all(|it| self.corpus.shape(it) != shape)
            && (phrase.len() <= 3
                || shape.iter().any(|symbol| !known.iter().any(|it| it.contains(symbol))));
        let is_short = phrase.len() <= tuning::LONGEST_WITNESS || known.is_empty();
        // A dozen kinds of value would leave no room for the `a , b` that tells a list from them.
        let is_crowded = (1..=2).contains(&phrase.len())
            && known.iter().filter(|it| it.len() <= phrase.len()).count()
                >= tuning::WITNESSES * (1 + phrase.len()) / 4;
        let nonterminal = &mut self[id];
        if is_new && is_short && !is_crowded && nonterminal.witnesses.len() < tuning::WITNESSES {
            nonterminal.witnesses.push(phrase.to_vec());
        }
        nonterminal.firsts.extend(phrase.first());
        nonterminal.lasts.extend(phrase.last());
        if nonterminal.decisive.is_empty() {
            nonterminal.decisive.push(phrase.to_vec());
        }
    }

    /// Makes a new phrase of a nonterminal decisive if it shows that another does not include it.
    pub(super) fn compare(&mut self, id: RuleId, phrase: &[Symbol]) -> Asked {
        let is_wide = |&other: &RuleId| {
            Ok(other != id
                && !self[other].is_bag
                && self.includes(other, id)?
                && !self.holds(other, phrase)?)
        };
        if phrase.len() <= tuning::LONGEST_WITNESS
            && !self.has_restricted(phrase)
            && self.widest_first.iter().copied().any_ok(is_wide)?
        {
            log::debug!("WITNESS <{}> {}", id.0, self.show(phrase));
            self[id].witnesses.push(phrase.to_vec());
            self.is_stale = true;
            self.rank()?;
        }
        Ok(())
    }

    /// Orders the nonterminals that may be called, those first that include the most others.
    pub(super) fn rank(&mut self) -> Asked {
        let ids = Vec::from_iter(
            self.ids()
                .filter(|&id| self[id].restricted.is_none() && !self[id].witnesses.is_empty()),
        );
        let mut ranked = Vec::new();
        for &outer in &ids {
            let width = ids.iter().filter_ok(|&&inner| self.includes(outer, inner))?.len();
            ranked.push((std::cmp::Reverse((width, self[outer].firsts.len())), outer));
        }
        for (&outer, &inner) in
            ids.iter().flat_map(|outer| ids.iter().map(move |inner| (outer, inner)))
        {
            // Or else the places of two nonterminals would pass for the same.
            let is_held = |it: &&Phrase| self.holds(outer, it);
            if self[inner].decisive.len() < tuning::DECISIVE_WITNESSES - 2
                && self[inner].decisive.iter().all_ok(is_held)?
            {
                let name = self.corpus.values.first();
                let odd =
                    self[inner].witnesses.iter().filter(|it| it.len() > 1 || it.last() != name);
                let odd = odd.find_ok(|it| Ok(!is_held(it)?))?.cloned();
                self[inner].decisive.extend(odd);
            }
        }
        ranked.sort();
        self.widest_first = ranked.into_iter().map(|it| it.1).collect();
        Ok(())
    }
}
