//! Looking for faults of the lexicon, with the sites that the structure provides.

use std::collections::BTreeSet;

use super::TokenLearner;
use super::gaps::{Site, is_word};
use crate::characters::marks;
use crate::network::Symbol;
use crate::structure::Word;

/// How many members and near misses of a type are tried at each of its sites.
const PER_SITE: usize = 8;

/// Up to this many kinds of word are tried in all pairs.
const FEW_WORDS: usize = 12;

impl TokenLearner<'_, '_> {
    /// Texts on which the lexicon may be wrong, in groups from the likeliest to the least likely.
    pub(super) fn surveys(&self) -> [fn(&Self) -> Vec<String>; 7] {
        [
            Self::members,
            Self::hidden_keywords,
            Self::glued,
            Self::trivia,
            Self::unseen_marks,
            Self::dictionary_words,
            Self::unseen_clauses,
        ]
    }

    /// Each site with the symbols that stand there.
    pub(super) fn sites(&self) -> Vec<(Site, Vec<Symbol>)> {
        let sites = self.structure.sites().into_iter();
        sites
            .map(|site| {
                (self.structure.language.site(&site.context, site.symbols[0]), site.symbols)
            })
            .collect()
    }

    /// Other members of each type at each of its sites, and texts that are nearly members.
    fn members(&self) -> Vec<String> {
        let mut tried = BTreeSet::new();
        let mut texts = Vec::new();
        for (site, symbols) in self.sites() {
            for token in symbols.iter().map(|&symbol| &self.lexicon()[symbol]) {
                let misses =
                    token.automaton().map(|automaton| automaton.near_misses()).unwrap_or_default();
                let cases = token.literal().map(|word| [word.to_uppercase(), word.to_lowercase()]);
                texts.extend(
                    cases
                        .iter()
                        .flatten()
                        .filter(|&word| tried.insert(word.clone()))
                        .map(|word| site.fill(word)),
                );
                let is_own = |word: &&String| {
                    token.automaton().is_some_and(|automaton| automaton.accepts(word))
                };
                let words = self.words.iter().filter(is_own).cloned().collect();
                // Where a list may stand, a doubled quote passes for the start of the next string.
                let quoted = token.witnesses.first().filter(|text| !text.ends_with(is_word));
                texts.extend(
                    quoted
                        .filter(|_| token.literal().is_none())
                        .map(|text| site.fill(&text.repeat(2))),
                );
                for (mut members, count) in
                    [(token.cover.clone(), 2 * PER_SITE), (misses, PER_SITE), (words, PER_SITE)]
                {
                    members.sort_by_cached_key(|member| {
                        crate::lot::lot(self.seed, (&site.before, member))
                    });
                    texts.extend(members.iter().take(count).map(|member| site.fill(member)));
                }
            }
        }
        texts
    }

    /// The structure's pairings. Once some words are known not to touch, also every other two that
    /// can stand where two do.
    fn pairings_of_words(&self) -> Vec<Word> {
        let (lexicon, mut pairings) = (self.lexicon(), self.structure.pairings());
        let is_wordy = |symbol: &Symbol| {
            lexicon[*symbol].witnesses.first().is_some_and(|text| text.chars().all(is_word))
        };
        let wordy: Vec<Symbol> = lexicon.symbols().iter().copied().filter(is_wordy).collect();
        if wordy.len() > FEW_WORDS
            || wordy.iter().all(|&it| lexicon[it].not_before.ranges().is_empty())
        {
            return pairings;
        }
        let meeting = |word: &Word| {
            Some((word.clone(), word.windows(2).position(|pair| pair.iter().all(is_wordy))?))
        };
        if let Some((word, at)) =
            pairings.iter().filter_map(meeting).min_by_key(|(word, _)| word.len())
        {
            let pairs =
                wordy.iter().flat_map(|&left| wordy.iter().map(move |&right| [left, right]));
            let others = pairs.map(|pair| [&word[..at], &pair, &word[at + 2..]].concat());
            pairings.extend(others.filter(|other| self.structure.network().accepts(other)));
        }
        pairings
    }

    /// Sentences without the blank between two symbols, once for each way in which two can meet.
    fn glued(&self) -> Vec<String> {
        let (sentences, lexicon) = (&self.structure.language, self.lexicon());
        let forms = |symbol: Symbol, end: fn(&str) -> Option<char>| {
            let mut kinds = BTreeSet::new();
            let kind = move |text: &str| {
                end(text).map(|c| {
                    if c.is_alphanumeric() { Err(crate::characters::kind_of(c)) } else { Ok(c) }
                })
            };
            lexicon[symbol].cover.iter().filter(move |text| kinds.insert(kind(text))).take(5)
        };
        let mut seen = BTreeSet::new();
        let mut texts = Vec::new();
        for word in self.pairings_of_words() {
            let spelled = sentences.spell(&word);
            let is_delicate = |index: usize| {
                let (left, right) = (spelled[index - 1], spelled[index]);
                let is_typed = |symbol: Symbol| lexicon[symbol].literal().is_none();
                left.ends_with(is_word)
                    && (right.starts_with(is_word)
                        || is_typed(word[index - 1]) && is_typed(word[index]))
                    || lexicon
                        .longest(&[left, right].concat(), |_| true)
                        .is_none_or(|(_, length)| length != left.len())
            };
            let new: Vec<usize> = (1..word.len())
                .filter(|&index| seen.insert((word[index - 1], word[index])))
                .collect();
            // Marks seldom need a blank, so one sentence tries all of them at once.
            if new.iter().any(|&index| !is_delicate(index)) {
                let piece = |index: usize| {
                    format!(
                        "{}{}",
                        if index > 0 && is_delicate(index) {
                            sentences.join(&["", ""])
                        } else {
                            String::new()
                        },
                        spelled[index]
                    )
                };
                texts.push((0..word.len()).map(piece).collect());
            }
            for index in new.into_iter().filter(|&index| is_delicate(index)) {
                let lefts = forms(word[index - 1], |text| text.chars().next_back())
                    .map(|left| [left, spelled[index]].concat());
                let rights = forms(word[index], |text| text.chars().next())
                    .map(|right| [spelled[index - 1], right].concat());
                let sentence = |pair: String| {
                    sentences
                        .join(&[&spelled[..index - 1], &[&pair], &spelled[index + 1..]].concat())
                };
                texts.extend(lefts.chain(rights).map(sentence));
            }
        }
        texts
    }

    /// Trivia at both ends and in every gap, and comments that no example shows.
    fn trivia(&self) -> Vec<String> {
        let (sentences, lexicon) = (&self.structure.language, self.lexicon());
        let trivia = lexicon.symbols().iter().filter(|&&symbol| lexicon.is_trivia(symbol));
        let comments: Vec<&String> =
            trivia.filter_map(|&symbol| lexicon[symbol].witnesses.first()).collect();
        let blanks =
            crate::characters::members_of(&self.blanks).filter(char::is_ascii).map(String::from);
        let closed = comments.iter().map(|comment| match lexicon.lex(&format!("{comment} ")) {
            Ok(lexemes) if lexemes.len() == 1 => format!(" {comment}\n"),
            _ => format!(" {comment} "),
        });
        let fillers: Vec<String> = blanks.chain(closed).collect();
        let mut texts = Vec::new();
        let mut seen = BTreeSet::new();
        for word in self.structure.pairings() {
            let spelled = sentences.spell(&word);
            if texts.is_empty() {
                let text = sentences.join(&spelled);
                texts.extend(
                    fillers
                        .iter()
                        .flat_map(|filler| [format!("{filler}{text}"), format!("{text}{filler}")]),
                );
            }
            if word.windows(2).filter(|pair| seen.insert((pair[0], pair[1]))).count() > 0 {
                texts.push(spelled.join(&fillers.concat()));
            }
        }
        texts.retain(|text| self.lexicon().parse(self.structure.network(), text).is_some());
        if let Some(site) = self.tour.site(self.gaps()) {
            let leads = comments.iter().filter_map(|comment| comment.chars().next());
            let pairs = marks()
                .map(|c| (c, c))
                .chain(leads.flat_map(|lead| marks().map(move |c| (lead, c))));
            let openers = marks().map(String::from).chain(pairs.map(|(a, b)| format!("{a}{b}")));
            let mirrored = |opener: &str| opener.chars().rev().collect::<String>();
            texts.extend(
                openers.map(|opener| site.fill(&format!("{opener} q ) ] {}\n", mirrored(&opener)))),
            );
        }
        texts
    }

    /// Operators, sigils and quotes that no example shows, where those that are known stand.
    fn unseen_marks(&self) -> Vec<String> {
        let lexicon = self.lexicon();
        let mut tried = BTreeSet::new();
        let mut texts = Vec::new();
        let mut sites = self.sites();
        sites.sort_by_key(|(_, symbols)| std::cmp::Reverse(symbols.len()));
        for (site, symbols) in sites {
            let mut guesses = BTreeSet::new();
            for &symbol in symbols.iter().filter(|&&symbol| tried.insert(symbol)) {
                let witness = &lexicon[symbol].witnesses[0];
                let first = witness.chars().next().filter(|&c| !is_word(c));
                match (lexicon[symbol].literal(), first) {
                    (Some(_), None) => {}
                    (Some(literal), Some(_)) => {
                        guesses.extend(marks().map(String::from));
                        // Longer operators come in families; brackets and separators stand alone.
                        let longer = marks()
                            .flat_map(|c| [format!("{literal}{c}"), format!("{c}{literal}")]);
                        guesses.extend(longer.filter(|_| symbols.len() > 1 && literal.len() <= 2));
                    }
                    (None, Some(first)) => {
                        guesses.extend(marks().map(|c| witness.replace(first, &c.to_string())))
                    }
                    (None, None) => {}
                }
            }
            texts.extend(guesses.iter().map(|guess| site.fill(guess)));
        }
        texts.retain(|text| lexicon.parse(self.structure.network(), text).is_none());
        texts
    }
}
