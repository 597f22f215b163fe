//! Finding the words of the examples that are better read whole than letter by letter.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::keywords::{Keyword, Keywords};
use super::{mutant, replaced, words_of};
use crate::asker::Asker;
use crate::excerpt::SHORT;

/// How many of the examples' words are tried, the commonest first.
const MAX_CANDIDATES: usize = 200;
/// At how many kinds of place a word is tried as a name.
const MAX_NAME_SITES: usize = 6;

/// Letter by letter, a word this long would cost more than a symbol does.
const LONG_WORD: usize = 5;

/// The place of a word in an example.
#[derive(Clone)]
struct Site<'t> {
    text: &'t str,
    span: Range<usize>,
}

impl<'t> Site<'t> {
    fn word(&self) -> &'t str {
        &self.text[self.span.clone()]
    }

    fn filled(&self, word: &str) -> String {
        replaced(self.text, self.span.clone(), word)
    }

    /// The characters on either side, which tell kinds of place apart.
    fn neighbours(&self) -> [Option<char>; 2] {
        [
            self.text[..self.span.start].chars().next_back(),
            self.text[self.span.end..].chars().next(),
        ]
    }
}

/// A word, with every place where an example has it.
struct Candidate<'t>(Vec<Site<'t>>);

impl<'t> Candidate<'t> {
    fn first(&self) -> &Site<'t> {
        &self.0[0]
    }
}

struct Survey<'a, 'o, 't> {
    asker: &'a Asker<'o>,
    /// Places where any name may stand.
    names: Vec<Site<'t>>,
}

/// The keywords of a language that also has names.
pub(super) fn keywords(asker: &Asker, examples: &[&str], dictionary: &[String]) -> Keywords {
    let candidates = candidates(examples);
    let mutated = |site: &Site<'_>| site.filled(&mutant(site.word()).unwrap_or_default());
    asker.prefetch(&candidates.iter().map(|it| mutated(it.first())).collect::<Vec<_>>());
    let (names, fixed): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|it| asker.accepts(&mutated(it.first())));
    let mut seen = BTreeSet::new();
    let names = names.iter().map(|it| it.first().clone()).filter(|it| seen.insert(it.neighbours()));
    let survey = Survey { asker, names: names.take(MAX_NAME_SITES).collect() };
    if survey.names.is_empty() {
        return Keywords::default();
    }

    let (reserved, others): (Vec<_>, Vec<_>) =
        fixed.into_iter().partition(|it| survey.is_refused(it.first().word(), ["", ""]));
    let mut words: BTreeSet<Keyword> =
        reserved.iter().map(|it| survey.keyword(it.first(), it.first().word(), true)).collect();
    if let Some(site) = reserved.first().map(Candidate::first) {
        let unseen =
            || dictionary.iter().filter(|word| words_of(word).next() == Some(0..word.len()));
        asker.prefetch(&unseen().map(|word| site.filled(word)).collect::<Vec<_>>());
        let fitting = unseen().filter(|word| asker.accepts(&site.filled(word)));
        let unseen = fitting.filter(|word| survey.is_refused(word, ["", ""]));
        words.extend(unseen.map(|word| survey.keyword(site, word, true)));
    }
    let is_everywhere = words.iter().all(|word| survey.is_refused(&word.text, ["q", "z"]));
    words.extend(survey.unreserved(others));
    let mut words = Vec::from_iter(words);
    words.dedup_by(|a, b| a.text == b.text);
    Keywords::new(words, is_everywhere)
}

impl Survey<'_, '_, '_> {
    fn fits(&self, site: &Site<'_>, word: &str) -> bool {
        self.asker.accepts(&site.filled(word))
    }

    /// Whether `word`, between these letters, is refused wherever its mutant is a name.
    fn is_refused(&self, word: &str, [before, after]: [&str; 2]) -> bool {
        let fits = |site: &Site<'_>, word: &str| self.fits(site, &[before, word, after].concat());
        let Some(mutant) = mutant(word) else { return false };
        let mut sites = self.names.iter().filter(|site| fits(site, &mutant)).peekable();
        sites.peek().is_some() && sites.all(|site| !fits(site, word))
    }

    fn keyword(&self, site: &Site<'_>, word: &str, is_reserved: bool) -> Keyword {
        let (lower, upper) = (word.to_uppercase().to_lowercase(), word.to_uppercase());
        let mixed: String = lower.chars().take(1).chain(upper.chars().skip(1)).collect();
        let any_case =
            lower != upper && [&lower, &upper, &mixed].into_iter().all(|it| self.fits(site, it));
        let text = if any_case { lower } else { word.to_owned() };
        Keyword { text, any_case, spelling: word.to_owned(), is_reserved }
    }

    /// The fixed words that letters would serve badly: long ones, those in any case or a foreign
    /// script, and those with a blank of their own, which would otherwise hide where a phrase ends.
    fn unreserved(&self, candidates: Vec<Candidate<'_>>) -> Vec<Keyword> {
        let mut found = BTreeMap::<String, (Keyword, Vec<Site<'_>>)>::new();
        for Candidate(sites) in candidates.into_iter().filter(|it| self.is_atom(it.first())) {
            let keyword = self.keyword(&sites[0], sites[0].word(), false);
            found.entry(keyword.text.clone()).or_insert((keyword, Vec::new())).1.extend(sites);
        }
        let trails = |sites: &[Site<'_>]| {
            sites.iter().all(|site| site.neighbours()[1] == Some(' '))
                && self.is_rigid(sites[0].text, sites[0].span.end)
        };
        let trailed =
            found.values().flat_map(|(_, sites)| trails(sites).then_some(sites)).flatten();
        let taken: BTreeSet<(&str, usize)> = trailed.map(|it| (it.text, it.span.end + 1)).collect();
        let keywords = found.values().filter_map(|(keyword, sites)| {
            let has_own_blank = |site: &Site<'_>| {
                site.neighbours()[0] == Some(' ') && !taken.contains(&(site.text, site.span.start))
            };
            let leads = sites.iter().all(has_own_blank)
                && self.is_rigid(sites[0].text, sites[0].span.start - 1);
            let [before, after] = [leads, trails(sites)].map(|has| if has { " " } else { "" });
            let [text, spelling] =
                [&keyword.text, &keyword.spelling].map(|it| [before, it, after].concat());
            (text != keyword.text
                || keyword.any_case
                || !text.is_ascii()
                || text.len() >= LONG_WORD)
                .then(|| Keyword { text, spelling, ..keyword.clone() })
        });
        keywords.collect()
    }

    /// Whether the word is more than a run of letters that each mean something.
    fn is_atom(&self, site: &Site<'_>) -> bool {
        let letters: Vec<char> = site.word().chars().collect();
        let turned = [&letters[1..], &letters[..1]].concat();
        let numbered = [&letters[..], &['1']].concat();
        // A word that a digit may touch is not always cut off as one.
        let [before, after] = site.neighbours().map(|c| c.map_or(0, char::len_utf8));
        let (Range { start, end }, other) =
            (site.span.clone(), mutant(site.word()).unwrap_or_default());
        let is_apart = |(span, [left, right]): (Range<usize>, [&str; 2])| {
            let fits = |word| {
                self.asker.accepts(&replaced(
                    site.text,
                    span.clone(),
                    &[left, word, right].concat(),
                ))
            };
            !fits(site.word()) || fits(&other)
        };
        letters.iter().all(|c| !c.is_numeric())
            && [(start - before..end, ["1", ""]), (start..end + after, ["", "1"])]
                .into_iter()
                .all(is_apart)
            && [&letters[1..], &letters[..letters.len() - 1], &turned, &numbered]
                .into_iter()
                .all(|changed| !self.fits(site, &String::from_iter(changed)))
    }

    /// Whether the blank at this offset must be just one, and just that.
    fn is_rigid(&self, text: &str, at: usize) -> bool {
        ["  ", "\t"].into_iter().all(|it| !self.asker.accepts(&replaced(text, at..at + 1, it)))
    }
}

/// The words of two letters or more in the short `examples`, commonest first.
fn candidates<'t>(examples: &[&'t str]) -> Vec<Candidate<'t>> {
    let mut found: BTreeMap<&str, Vec<Site<'t>>> = BTreeMap::new();
    for &text in examples.iter().filter(|text| text.len() <= 10 * SHORT) {
        for span in words_of(text).filter(|span| text[span.clone()].chars().count() > 1) {
            found.entry(&text[span.clone()]).or_default().push(Site { text, span });
        }
    }
    found.retain(|word, _| mutant(word).is_some());
    let mut found: Vec<Candidate> = found.into_values().map(Candidate).collect();
    found.sort_by_key(|it| std::cmp::Reverse(it.0.len()));
    found.truncate(MAX_CANDIDATES);
    found
}
