//! Looking for keywords that the examples do not give away: those that pass for names there, and
//! those that only the dictionary has.

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::Role;

use super::TokenLearner;
use super::explain::words;
use super::gaps::{Site, is_word};
use super::sentences::pair_at;
use crate::network::Symbol;

/// So many of the dictionary's words are tried in more ways than the rest.
const LIKELY_KEYWORDS: usize = 16;

impl<'a> TokenLearner<'a, '_> {
    /// The examples' commonest words in each kind of place where a name stands. One may be a keyword
    /// that allows nothing new, and only forbids.
    pub(super) fn hidden_keywords(&self) -> Vec<String> {
        const WORDS: usize = 4;
        let (sentences, common) = (&self.structure.language, self.common_words());
        let mut seen = BTreeSet::new();
        let mut texts = Vec::new();
        for word in self.structure.pairings() {
            for (index, &symbol) in word.iter().enumerate() {
                let Some(automaton) = self.lexicon()[symbol].automaton() else { continue };
                if seen.insert(pair_at(&word, index)) {
                    let mut spelled = sentences.spell(&word);
                    for name in common.iter().filter(|name| automaton.accepts(name)).take(WORDS) {
                        spelled[index] = name;
                        texts.push(sentences.join(&spelled));
                    }
                }
            }
        }
        texts
    }

    /// The words that are no literals and stand in several examples, commonest first.
    fn common_words(&self) -> Vec<&String> {
        let count = |word: &str| {
            let has_it = |text: &&String| words(text).any(|span| &text[span] == word);
            self.examples.iter().filter(has_it).count()
        };
        let is_name =
            |word: &&String| word.chars().count() > 1 && self.lexicon().literal_for(word).is_none();
        let mut common: Vec<_> =
            self.words.iter().filter(is_name).map(|word| (count(word), word)).collect();
        common.retain(|&(count, _)| count > 1);
        common.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        common.into_iter().map(|(_, word)| word).collect()
    }

    /// The likeliest of the dictionary's words that no example has as a keyword.
    fn likely_keywords(&self) -> impl Iterator<Item = &'a String> {
        let is_shown = |word: &str| {
            self.lexicon().literal_for(word).is_some()
                && self.examples.iter().any(|text| text.contains(word))
        };
        self.dictionary.iter().filter(move |word| !is_shown(word)).take(LIKELY_KEYWORDS)
    }

    /// Tries the dictionary's likeliest words as names. An unseen keyword would otherwise pass for one.
    pub(super) fn try_reserved_words(&mut self) {
        for known in self.types.iter().filter(|known| known.role != Role::Trivia) {
            let names = self.likely_keywords().filter(|word| known.automaton.accepts(word));
            names.for_each(|word| _ = known.learner.includes(word));
        }
        self.adopt_reserved_words();
    }

    /// The dictionary's words, where most kinds of token may stand and no name may.
    pub(super) fn dictionary_words(&self) -> Vec<String> {
        const SITES: usize = 2;
        let lexicon = self.lexicon();
        let is_wordy = |&symbol: &Symbol| lexicon[symbol].witnesses[0].starts_with(is_word);
        let takes_names =
            |site: &Site| lexicon.parse(self.structure.network(), &site.fill("qzq")).is_some();
        let mut sites = self.sites();
        sites.retain(|(site, symbols)| symbols.iter().any(is_wordy) && !takes_names(site));
        sites.sort_by_key(|(_, symbols)| std::cmp::Reverse(symbols.len()));
        sites.dedup_by(|a, b| a.1 == b.1);
        sites
            .iter()
            .take(SITES)
            .flat_map(|(site, _)| self.dictionary.iter().map(|word| site.fill(word)))
            .collect()
    }

    /// The likeliest of the dictionary's words as the start of a clause: after a construct that has
    /// a keyword, and before one more of the items that it ends with.
    pub(super) fn unseen_clauses(&self) -> Vec<String> {
        const ITEMS: usize = 3;
        const LONGEST_ITEM: usize = 3;
        let (sentences, network) = (&self.structure.language, self.structure.network());
        let is_keyword = |symbol: Symbol| {
            self.lexicon()[symbol].literal().is_some_and(|it| it.starts_with(is_word))
        };
        let mut pairings = self.structure.pairings();
        pairings.sort_by_key(Vec::len);
        let (mut seen, mut sites) = (BTreeSet::new(), Vec::new());
        for word in &pairings {
            for keyword in
                (0..word.len()).filter(|&at| is_keyword(word[at]) && seen.insert(word[at]))
            {
                let items = (keyword + 2..=word.len()).flat_map(|end| {
                    (end.saturating_sub(LONGEST_ITEM).max(keyword + 1)..end)
                        .rev()
                        .map(move |start| start..end)
                });
                let repeats = |item: &Range<usize>| {
                    network.accepts(&[&word[..item.end], &word[item.start..]].concat())
                };
                sites.extend(items.filter(repeats).take(ITEMS).map(|item| {
                    let spelled = sentences.spell(word);
                    let before = sentences.join(&[&spelled[..item.end], &[""]].concat());
                    Site {
                        before,
                        after: sentences.join(&[&[""], &spelled[item.start..]].concat()),
                    }
                }));
            }
        }
        let words = || self.likely_keywords();
        sites.iter().flat_map(|site| words().map(|word| site.fill(word))).collect()
    }
}
