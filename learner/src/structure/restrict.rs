//! Phrases that the oracle takes only in some surroundings, however deep they are nested in them:
//! `break` in a loop, `...` in a function that declares it, a jump to a label that exists.
//!
//! To state that in the rules would copy all those above the phrase. So it gets a nonterminal of
//! its own, which the shared rule calls, and the oracle is shown a stand-in that is legal anywhere.

use std::ops::Range;

use ostend_grammar::RuleId;

use super::nonterminal::{Core, Nonterminal, Site};
use super::{Phrase, Structure};
use crate::dfa::Language;
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::{Purpose, tuning};

/// The language of one phrase.
struct Only<'a>(&'a [Symbol]);

impl Language<Symbol> for Only<'_> {
    fn contains(&self, word: &[Symbol]) -> Asked<bool> {
        Ok(word == self.0)
    }
}

/// `symbols` with `new` for each occurrence of `old` whose number passes a test.
fn replaced(
    symbols: &[Symbol],
    old: &[Symbol],
    new: &[Symbol],
    is_meant: impl Fn(usize) -> bool,
) -> Phrase {
    let (mut result, mut rest, mut occurrences) = (Vec::new(), symbols, 0..);
    while let Some((&first, tail)) = rest.split_first() {
        match rest.strip_prefix(old).filter(|_| occurrences.next().is_some_and(&is_meant)) {
            Some(after) => (_, rest) = (result.extend(new), after),
            None => (_, rest) = (result.push(first), tail),
        }
    }
    result
}

impl Structure<'_, '_> {
    pub(super) fn restricted(&self) -> impl Iterator<Item = (RuleId, &Phrase)> {
        self.ids().filter_map(|id| Some((id, self[id].restricted.as_ref()?)))
    }

    /// Whether a restricted phrase is spelled out in `symbols`.
    pub(super) fn has_restricted(&self, symbols: &[Symbol]) -> bool {
        self.restricted().any(|(_, phrase)| symbols.windows(phrase.len()).any(|it| it == phrase))
    }

    pub(super) fn with_restrictions(&self, sentence: Phrase) -> Asked<Phrase> {
        self.with_restrictions_at(&Site::default(), sentence)
    }

    /// The phrase with calls for restricted phrases, wherever their stand-ins fit. In `function(...)`
    /// the dots are something else.
    fn with_restrictions_at(&self, site: &Site, mut symbols: Phrase) -> Asked<Phrase> {
        for (id, phrase) in self.restricted() {
            let count = symbols.windows(phrase.len()).filter(|it| it == phrase).count();
            // First all occurrences at once, and then each alone.
            for only in [None].into_iter().chain((0..count).rev().map(Some)) {
                let changed = replaced(&symbols, phrase, &[Symbol::Call(id)], |it| {
                    only.is_none_or(|only| it == only)
                });
                if changed != symbols && self.is_valid(&site.with(&changed))? {
                    symbols = changed;
                }
            }
        }
        Ok(symbols)
    }

    /// Ways in which a nonterminal holds itself, directly or through one other.
    fn wrappers(&self, id: RuleId) -> Vec<Site> {
        let calls = |caller: RuleId| {
            let words = self[caller].dfa.words().iter();
            words.flat_map(|word| {
                (0..word.len()).filter_map(move |at| Some((self.callee(word[at])?, word, at)))
            })
        };
        let mut wrappers = Vec::new();
        for (callee, word, at) in calls(id) {
            let inner = calls(callee)
                .filter(|it| it.0 == id)
                .map(|(_, word, at)| (&word[..at], &word[at + 1..]));
            for (left, right) in
                (callee == id).then_some((&[][..], &[][..])).into_iter().chain(inner).take(1)
            {
                wrappers.push(Site {
                    left: self.fill(&[&word[..at], left].concat()),
                    right: self.fill(&[right, &word[at + 1..]].concat()),
                });
            }
        }
        let is_nested =
            |it: &Site| it.left.last().is_some_and(|&it| self.nested_after.contains(&(it, id)));
        wrappers.retain(|it| {
            self.corpus.brackets.depth(&it.left) > 0 || is_nested(it) && !it.right.is_empty()
        });
        wrappers.sort_by_key(|it| it.left.len() + it.right.len());
        wrappers.truncate(tuning::WRAPPERS_TRIED);
        wrappers
    }

    /// Two phrases of a nonterminal that may stand for others, and that have little else in common.
    /// They start and end with literals that few edges read, and may be followed if any can.
    pub(super) fn stand_ins(&self, id: RuleId) -> Asked<Vec<Phrase>> {
        let states = Vec::from_iter(self.live().into_iter().flat_map(|it| &self[it].dfa.states));
        let uses = |symbol: &Symbol| match self.corpus.values.contains(symbol) {
            true => states.len(),
            false => states.iter().filter(|it| it.edges.contains_key(symbol)).count(),
        };
        let words = self[id].dfa.words().iter().map(|it| self.fill(it));
        let mut phrases = Vec::from_iter(
            words.filter(|it| it.len() <= tuning::LONGEST_WITNESS && !self.has_restricted(it)),
        );
        phrases.retain(|it| it.iter().all(|it| matches!(it, Symbol::Token(_))));
        phrases.sort_by_cached_key(|it| (it.first().map(uses).max(it.last().map(uses)), it.len()));
        let repeats = |it: &&Phrase| self.holds(id, &it.repeat(2));
        let Some(first) = phrases.iter().take(tuning::WITNESSES).find_ok(repeats)? else {
            return Ok(self[id].decisive[..1].to_vec());
        };
        let others =
            phrases.iter().filter(|it| it.first() != first.first() && it.last() != first.last());
        let second = others.take(tuning::WITNESSES).find_ok(repeats)?;
        Ok([first].into_iter().chain(second).cloned().collect())
    }

    /// The other witness of one token that takes the most alike neighbours as `token` does. A
    /// string would not do for `...`, as it can follow a function's name.
    fn likeness(&self, id: RuleId, token: &[Symbol]) -> Asked<Option<Phrase>> {
        // A name would put the token in every place that only names have.
        let is_other = |it: &&Phrase| {
            it.len() == 1 && *it != token && it.first() != self.corpus.values.first()
        };
        let singles = self[id].witnesses.iter().filter(is_other);
        let neighbours = || self[id].witnesses.iter().take(tuning::WRAPPERS_TRIED);
        let mut scored = Vec::new();
        for single in singles {
            let pairs = |it: &[Symbol]| {
                Vec::from_iter(
                    neighbours().flat_map(|other| [[it, other].concat(), [other, it].concat()]),
                )
            };
            let pairs = pairs(single).into_iter().zip(pairs(token));
            scored.push((
                pairs.filter_ok(|(a, b)| Ok(self.holds(id, a)? != self.holds(id, b)?))?.len(),
                single,
            ));
        }
        Ok(scored.into_iter().min().map(|it| it.1.clone()))
    }

    /// Whether a span is so short and plain that it may be a restricted phrase: one literal, or a
    /// keyword and little else.
    pub(super) fn may_be_restricted(&self, phrase: &[Symbol]) -> bool {
        let Some(&Symbol::Token(first)) = phrase.first() else { return false };
        let literal = self.lexicon[first].matcher.literal();
        let is_plain = match phrase.len() {
            1 => !self.corpus.values.contains(&phrase[0]),
            length => {
                length <= tuning::LONGEST_RESTRICTED
                    && literal.is_some_and(|it| it.contains(char::is_alphabetic))
            }
        };
        is_plain && !self.lexicon[first].matcher.is_padded && !self.has_restricted(phrase)
    }

    /// Whether it is too early to tell if the sentence has a restricted phrase.
    pub(super) fn is_premature(&self, sentence: &[Symbol]) -> Asked<bool> {
        let Some((id, span)) = self.holes(sentence).next() else { return Ok(false) };
        let phrase = &sentence[span.clone()];
        Ok(phrase.len() == 1
            && self.corpus.brackets.depth(&sentence[..span.start]) > 0
            && self.may_be_restricted(phrase)
            && !self.holds(id, phrase)?
            && self.needs_ancestor(id, sentence, span)?.is_none())
    }

    /// A stand-in for a span that the nonterminal does not hold, if it stays legal in its place
    /// when it is nested more deeply.
    pub(super) fn needs_ancestor(
        &self,
        id: RuleId,
        sentence: &[Symbol],
        span: Range<usize>,
    ) -> Asked<Option<Vec<Phrase>>> {
        let _charge = self.queries.charge(Purpose::Restrictions);
        let phrase = &sentence[span.clone()];
        let site =
            Site { left: sentence[..span.start].to_vec(), right: sentence[span.end..].to_vec() };
        let is_deep = |wrapper: &Site| {
            Ok(self.is_valid(&site.with(&wrapper.with(phrase)))?
                && !self.holds(id, &wrapper.with(phrase))?)
        };
        match !self[id].is_shared
            && self.may_restrict(id)
            && (phrase.len() == 1 || self[id].core != Some(Core::Value))
            && self.may_be_restricted(phrase)
            && (!self.has_cores()
                || self.is_keyword(phrase[0])
                || self.corpus.stands_as_value(phrase[0]))
            && !self.ids().any_ok(|&it| Ok(self[it].core.is_some() && self.holds(it, phrase)?))?
            && self.wrappers(id).into_iter().any_ok(is_deep)?
        {
            true => self.stand_ins(id).map(Some),
            false => Ok(None),
        }
    }

    /// Restricts the token for which a site in `caller` refuses a phrase of `callee`, if it does so
    /// at any depth and the callee leads back to the caller. Returns whether there is one.
    pub(super) fn restrict_forbidden(
        &mut self,
        caller: RuleId,
        site: &Site,
        callee: RuleId,
        phrase: &[Symbol],
    ) -> Asked<bool> {
        let _charge = self.queries.charge(Purpose::Restrictions);
        let mut ancestors = std::iter::successors(Some(caller), |&it| self[it].parent);
        if !ancestors.any(|it| it == callee) && !self.reachable_from(callee).contains(&caller) {
            return Ok(false);
        }
        let is_likely = |it: Symbol| {
            !self.has_cores() || self.is_keyword(it) || self.corpus.stands_as_value(it)
        };
        for token in Vec::from_iter(
            phrase.chunks(1).filter(|it| self.may_be_restricted(it) && is_likely(it[0])),
        ) {
            for id in self.widest_first.iter().rev().copied().filter_ok(|&id| {
                Ok(self.may_restrict(id)
                    && self[id].firsts.contains(&token[0])
                    && self.holds(id, token)?)
            })? {
                let Some(stand_in) = &self.likeness(id, token)? else { continue };
                let fits = |new: &[Symbol]| {
                    self.is_valid(&site.with(&replaced(phrase, token, new, |_| true)))
                };
                let is_deep = |wrapper: &Site| {
                    let deeper = replaced(phrase, token, &wrapper.with(token), |_| true);
                    Ok(fits(&wrapper.with(stand_in))?
                        && !fits(&wrapper.with(token))?
                        && self.holds(callee, &deeper)?)
                };
                let values = self[id].witnesses.iter().filter_map(|it| {
                    let at = it
                        .iter()
                        .rposition(|it| self.corpus.values.contains(it))
                        .filter(|&at| at > 0)?;
                    Some(Site { left: it[..at].to_vec(), right: it[at + 1..].to_vec() })
                });
                if fits(stand_in)?
                    && self
                        .wrappers(id)
                        .into_iter()
                        .chain(values)
                        .take(tuning::WRAPPERS_TRIED)
                        .any_ok(is_deep)?
                {
                    self.restrict(token, vec![stand_in.clone()])?;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Gives a phrase a nonterminal of its own, and puts that in all counterexamples and witnesses.
    pub(super) fn restrict(&mut self, phrase: &[Symbol], stand_ins: Vec<Phrase>) -> Asked {
        log::debug!("RESTRICTED {} as {}", self.show(phrase), self.show(&stand_ins.concat()));
        self.queries.found(Purpose::Restrictions);
        let mut own = Nonterminal {
            decisive: stand_ins,
            restricted: Some(phrase.to_vec()),
            ..Nonterminal::default()
        };
        own.dfa.add(phrase.to_vec(), &Only(phrase))?;
        self.nonterminals.push(own);
        self.is_stale = true;
        let counterexamples = self.counterexamples.clone().into_iter();
        self.counterexamples = counterexamples
            .map(|(it, text)| Ok((self.with_restrictions(it)?, text)))
            .collect::<Asked<_>>()?;
        for id in self.widest_first.clone() {
            let changed = |phrases: &[Phrase]| {
                phrases
                    .iter()
                    .map(|it| self.with_restrictions_at(&self[id].contexts[0], it.clone()))
                    .collect::<Asked<Vec<_>>>()
            };
            (self[id].witnesses, self[id].decisive) =
                (changed(&self[id].witnesses)?, changed(&self[id].decisive)?);
        }
        Ok(())
    }
}
