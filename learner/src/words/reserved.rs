//! Reserved words: those that nothing can stand in for, and that cannot be names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ostend_grammar::Role;

use super::{is_word_character, literal, mutant, replaced, words_of};
use crate::asker::Asker;
use crate::characters::class_of;
use crate::excerpt::SHORT;
use crate::network::Terminal;

/// How many of the examples' words are tried, the commonest first.
const MAX_CANDIDATES: usize = 200;
/// At how many kinds of place a word is tried as a name.
const MAX_NAME_SITES: usize = 4;

/// The place of a word in an example.
#[derive(Clone)]
struct Site<'t> {
    text: &'t str,
    span: Range<usize>,
}

impl Site<'_> {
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

#[derive(Default)]
pub(super) struct Reserved {
    pub words: Vec<String>,
    /// They are reserved even inside a longer name.
    is_everywhere: bool,
}

impl Reserved {
    pub fn find(asker: &Asker, examples: &[&str], dictionary: &[String]) -> Reserved {
        let candidates = candidates(examples);
        let mutated = |word: &str, site: &Site<'_>| site.filled(&mutant(word).unwrap_or_default());
        asker.prefetch(
            &candidates.iter().map(|(word, site)| mutated(word, site)).collect::<Vec<_>>(),
        );
        let (mut names, fixed): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|(word, site)| asker.accepts(&mutated(word, site)));
        let mut seen = BTreeSet::new();
        names.retain(|(_, site)| seen.insert(site.neighbours()[0]));
        names.truncate(MAX_NAME_SITES);

        // Whether `word`, between these letters, is refused wherever its mutant is a name.
        let is_refused = |word: &str, [before, after]: [&str; 2]| {
            let fits = |site: &Site<'_>, word: &str| {
                asker.accepts(&site.filled(&[before, word, after].concat()))
            };
            let Some(mutant) = mutant(word) else { return false };
            let mut sites =
                names.iter().map(|(_, site)| site).filter(|site| fits(site, &mutant)).peekable();
            sites.peek().is_some() && sites.all(|site| !fits(site, word))
        };
        let found: Vec<_> = fixed.iter().filter(|(word, _)| is_refused(word, ["", ""])).collect();
        let mut words: BTreeSet<&str> = found.iter().map(|(word, _)| *word).collect();
        if let Some((_, site)) = found.first() {
            let is_word = |word: &&String| words_of(word).next() == Some(0..word.len());
            let unseen = || dictionary.iter().filter(is_word);
            asker.prefetch(&unseen().map(|word| site.filled(word)).collect::<Vec<_>>());
            let fitting = unseen().filter(|word| asker.accepts(&site.filled(word)));
            words.extend(fitting.map(String::as_str).filter(|word| is_refused(word, ["", ""])));
        }
        let is_everywhere = words.iter().all(|word| is_refused(word, ["q", "z"]));
        Reserved { words: words.into_iter().map(str::to_owned).collect(), is_everywhere }
    }

    /// The number and the end of the reserved word that starts at this offset, if one does.
    pub fn at(&self, text: &str, start: usize) -> Option<(u16, usize)> {
        let stands_alone = |end: usize| {
            let mut before = text[..start].chars().rev().take_while(|&c| is_word_character(c));
            !text[end..].starts_with(is_word_character) && before.all(char::is_numeric)
        };
        let found = (0..).zip(&self.words).filter(|(_, word)| text[start..].starts_with(*word));
        let found = found.map(|(number, word)| (number, start + word.len()));
        found.filter(|&(_, end)| self.is_everywhere || stands_alone(end)).max_by_key(|it| it.1)
    }

    /// Changes letters that spell a reserved word by chance, for they are meant as a name.
    pub fn respell(&self, text: &mut String, is_meant: impl Fn(usize) -> bool) {
        for start in (0..text.len()).filter(|&at| !self.words.is_empty() && !is_meant(at)) {
            if let Some((_, end)) = text.get(start..).and_then(|_| self.at(text, start)) {
                let other = mutant(&text[start..end]).unwrap_or_default();
                text.replace_range(start..end, &other);
            }
        }
    }

    pub fn terminals(&self) -> impl Iterator<Item = Terminal> {
        let guard = ('\0'..='\x7f').filter(|&c| is_word_character(c) && !self.is_everywhere);
        let not_before = class_of(guard);
        let guarded = move |terminal| Terminal { not_before: not_before.clone(), ..terminal };
        self.words.iter().map(|word| literal(word, Role::Global)).map(guarded)
    }
}

/// Words of two letters or more, each in the first of the short `examples` that has it.
fn candidates<'t>(examples: &[&'t str]) -> Vec<(&'t str, Site<'t>)> {
    let mut found: BTreeMap<&str, (usize, Site<'t>)> = BTreeMap::new();
    for &text in examples.iter().filter(|text| text.len() <= 10 * SHORT) {
        for span in words_of(text).filter(|span| span.len() > 1) {
            found.entry(&text[span.clone()]).or_insert((0, Site { text, span })).0 += 1;
        }
    }
    let mut found: Vec<_> = found.into_iter().filter(|(word, _)| mutant(word).is_some()).collect();
    found.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    found.into_iter().take(MAX_CANDIDATES).map(|(word, (_, site))| (word, site)).collect()
}
