//! Where lexemes meet. A gap between two characters is a boundary if a blank may be put there and
//! junk may not: inside a string or comment both may, and inside a number or operator neither.

use crate::asker::Asker;
use crate::quirks::limits::is_too_long;

/// Texts that are hardly ever syntax. They share no character, so no one delimiter stops both.
const JUNK: [&str; 2] = [") ]", "} >"];

/// No boundary is looked for further from a position than this many gaps.
const LONGEST_LEXEME: usize = 400;

/// Whether a character can be part of a word in the everyday sense.
pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the characters on both sides of `at` belong to a word.
pub(super) fn is_inside_word(text: &str, at: usize) -> bool {
    text[..at].ends_with(is_word) && text[at..].starts_with(is_word)
}

/// The character, with all those of words made one.
fn sort_of(c: Option<char>) -> Option<char> {
    c.map(|c| if is_word(c) { 'q' } else { c })
}

/// The offsets between the characters of `text`.
pub(super) fn inner_gaps(text: &str) -> impl DoubleEndedIterator<Item = usize> + '_ {
    text.char_indices().map(|(at, _)| at).filter(|&at| at > 0)
}

/// A hole in an accepted text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Site {
    pub before: String,
    pub after: String,
}

impl Site {
    pub fn new(before: &str, after: &str) -> Site {
        Site { before: before.to_owned(), after: after.to_owned() }
    }

    pub fn fill(&self, text: &str) -> String {
        [&self.before, text, &self.after].concat()
    }
}

/// Asks about gaps, with the blank that the language ignores.
#[derive(Clone, Copy)]
pub(super) struct Gaps<'a, 'o> {
    pub asker: &'a Asker<'o>,
    pub spacer: char,
}

impl<'a, 'o> Gaps<'a, 'o> {
    /// The blank that the most gaps of the examples take as a boundary, and the share that do so of
    /// the gaps outside free text.
    pub fn measure(asker: &'a Asker<'o>, examples: &[&str]) -> (Gaps<'a, 'o>, f64) {
        const SAMPLE: usize = 60;
        let all = examples.iter().flat_map(|&text| {
            inner_gaps(text).filter(|&at| !is_inside_word(text, at)).map(|at| text.split_at(at))
        });
        // A few gaps between each two kinds of character, so that common ones do not crowd out the rest.
        let mut seen = std::collections::BTreeMap::new();
        let is_fresh = |(before, after): &(&str, &str)| {
            let count = seen
                .entry((sort_of(before.chars().next_back()), sort_of(after.chars().next())))
                .or_insert(0);
            *count += 1;
            *count <= 2
        };
        let all: Vec<(&str, &str)> = all.filter(is_fresh).collect();
        let mut sample: Vec<(&str, &str)> =
            all.iter().copied().step_by(all.len().div_ceil(SAMPLE).max(1)).collect();
        let mut best = (Gaps { asker, spacer: ' ' }, 0.0);
        let solid = (all.len().min(SAMPLE) / 4).min(8);
        let filled = |sample: &[(&str, &str)], filler: &str| -> Vec<String> {
            sample.iter().map(|(before, after)| [before, filler, after].concat()).collect()
        };
        for junk in JUNK {
            asker.prefetch(&filled(&sample, junk));
            sample.retain(|(before, after)| !asker.accepts(&[before, junk, after].concat()));
        }
        for spacer in [' ', '\n', '\t'] {
            let gaps = Gaps { asker, spacer };
            asker.prefetch(&filled(&sample, &spacer.to_string()));
            let boundaries =
                sample.iter().filter(|(before, after)| gaps.takes_spacer(before, after));
            let share = boundaries.count() as f64 / sample.len().max(solid).max(1) as f64;
            if share > best.1 {
                best = (gaps, share);
            }
            if share > 0.5 {
                break;
            }
        }
        best
    }

    pub fn fits(&self, site: &Site, text: &str) -> bool {
        self.asker.accepts(&site.fill(text))
    }

    fn takes_spacer(&self, before: &str, after: &str) -> bool {
        self.asker.accepts(&format!("{before}{}{after}", self.spacer))
    }

    pub fn takes_junk(&self, before: &str, after: &str) -> bool {
        JUNK.iter().any(|junk| self.asker.accepts(&[before, junk, after].concat()))
    }

    pub fn is_boundary(&self, before: &str, after: &str) -> bool {
        self.takes_spacer(before, after) && !self.takes_junk(before, after)
    }

    /// Whether `text`, put at the site, has a boundary at `at`.
    pub fn splits(&self, site: &Site, text: &str, at: usize) -> bool {
        self.is_boundary(
            &[&site.before, &text[..at]].concat(),
            &[&text[at..], &site.after].concat(),
        )
    }

    /// The first boundary inside `text` that is not inside a word.
    pub fn first_boundary(&self, site: &Site, text: &str) -> Option<usize> {
        inner_gaps(text).find(|&at| !is_inside_word(text, at) && self.splits(site, text, at))
    }

    /// Whether anything may be put at `at` in `text`, as in a string or a comment.
    pub fn is_free_at(&self, site: &Site, text: &str, at: usize) -> bool {
        self.takes_junk(&[&site.before, &text[..at]].concat(), &[&text[at..], &site.after].concat())
    }

    /// The lexeme of an accepted text that holds the character at `at`.
    pub fn lexeme_at(&self, text: &str, at: usize) -> std::ops::Range<usize> {
        let is_boundary = |&at: &usize| self.is_boundary(&text[..at], &text[at..]);
        let candidates = || inner_gaps(text).filter(|&gap| !is_inside_word(text, gap));
        let start =
            candidates().rev().filter(|&gap| gap <= at).take(LONGEST_LEXEME).find(is_boundary);
        let end = candidates().filter(|&gap| gap > at).take(LONGEST_LEXEME).find(is_boundary);
        start.unwrap_or(0)..end.unwrap_or(text.len())
    }

    /// The site of `text[span]`, with a blank on each side that has a neighbour and takes one.
    pub fn padded_site(&self, text: &str, span: std::ops::Range<usize>) -> Site {
        let bare = Site::new(&text[..span.start], &text[span.end..]);
        let mut padded = bare.clone();
        if !padded.before.is_empty() && !padded.before.ends_with(self.spacer) {
            padded.before.push(self.spacer);
        }
        if !padded.after.is_empty() && !padded.after.starts_with(self.spacer) {
            padded.after.insert(0, self.spacer);
        }
        if self.fits(&padded, &text[span]) { padded } else { bare }
    }
}

/// A few examples, cut at some of their boundaries. Trivia is what may stand at all the cuts.
#[derive(Default)]
pub(super) struct Tour(Vec<Vec<String>>);

impl Tour {
    pub fn new(gaps: Gaps, examples: &[&str]) -> Tour {
        const EXAMPLES: usize = 4;
        let mut richest = examples.to_vec();
        richest.sort_by_cached_key(|text| {
            std::cmp::Reverse(text.chars().collect::<std::collections::BTreeSet<_>>().len())
        });
        let mut seen = std::collections::BTreeSet::new();
        let mut cut = |text: &str| {
            // One gap between each two kinds of character is enough.
            let (mut pieces, mut start) = (Vec::new(), 0);
            for at in inner_gaps(text).filter(|&at| !is_inside_word(text, at)) {
                let (before, after) = text.split_at(at);
                let key = (
                    sort_of(before.trim_end().chars().next_back()),
                    sort_of(after.trim_start().chars().next()),
                );
                if !before.trim().is_empty()
                    && !after.trim().is_empty()
                    && seen.insert(key)
                    && gaps.is_boundary(before, after)
                {
                    pieces.push(text[std::mem::replace(&mut start, at)..at].to_owned());
                }
            }
            pieces.push(text[start..].to_owned());
            pieces
        };
        Tour(
            richest
                .into_iter()
                .map(&mut cut)
                .filter(|pieces| pieces.len() > 1)
                .take(EXAMPLES)
                .collect(),
        )
    }

    /// Asks in one batch the first question that [`Tour::ignores`] has about each character.
    pub fn prefetch(&self, gaps: Gaps, characters: impl Iterator<Item = char>) {
        let Some(pieces) = self.0.first() else { return };
        let texts = characters.map(|c| pieces.join(&format!("{0}{c}{0}", gaps.spacer)));
        gaps.asker.prefetch(&texts.collect::<Vec<_>>());
    }

    /// Whether `text` may stand at every cut.
    pub fn ignores(&self, gaps: Gaps, text: &str) -> bool {
        let spaced = format!("{0}{text}{0}", gaps.spacer);
        let at_each_cut = |pieces: &[String]| {
            let mut texts = (1..pieces.len())
                .map(|cut| pieces[..cut].concat() + text + &pieces[cut..].concat());
            texts.all(|text| gaps.asker.accepts(&text))
        };
        !self.0.is_empty()
            && self.0.iter().all(|pieces| {
                let everywhere = pieces.join(&spaced);
                gaps.asker.accepts(&everywhere)
                    || is_too_long(gaps.asker, &everywhere) && at_each_cut(pieces)
            })
    }

    /// Whether a character needs no blanks around it. If it does, it may be part of a name.
    pub fn ignores_bare(&self, gaps: Gaps, c: char) -> bool {
        c.is_ascii()
            || self.0.iter().all(|pieces| {
                let text = pieces.join(&c.to_string());
                gaps.asker.accepts(&text) || is_too_long(gaps.asker, &text)
            })
    }

    /// Whether `text` may stand before every `terminator` that is not in free text.
    pub fn ignores_before(&self, gaps: Gaps, text: &str, terminator: char) -> bool {
        let mut places = self.0.iter().flat_map(|pieces| {
            let whole = pieces.concat();
            let ends: Vec<usize> = whole
                .match_indices(terminator)
                .map(|(at, _)| whole[..at].trim_end().len())
                .filter(|&at| whole[at..].starts_with(terminator))
                .collect();
            ends.into_iter().map(move |at| Site::new(&whole[..at], &whole[at..]))
        });
        let spaced = format!("{}{text}", gaps.spacer);
        places.all(|site| gaps.fits(&site, &spaced) || !gaps.is_boundary(&site.before, &site.after))
    }

    /// A cut where the text that follows is needed, so that a comment cannot swallow it unnoticed.
    pub fn site(&self, gaps: Gaps) -> Option<Site> {
        let sites = self.0.iter().rev().flat_map(|pieces| {
            (1..pieces.len()).map(|cut| (pieces[..cut].concat(), pieces[cut..].concat()))
        });
        let needed = |(before, after): &(String, String)| {
            let next_line = after.find('\n').map_or("", |at| &after[at..]);
            !gaps.asker.accepts(before) && !gaps.asker.accepts(&[before, next_line].concat())
        };
        let (before, after) = sites.clone().find(needed).or(sites.clone().next())?;
        Some(Site {
            before: format!("{before}{}", gaps.spacer),
            after: format!("{}{after}", gaps.spacer),
        })
    }
}
