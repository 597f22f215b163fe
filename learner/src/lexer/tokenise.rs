//! Finds the places where the tokens so far cut a text wrongly, and has them mended.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use ostend_grammar::TokenId;

use super::Lexer;
use super::context::{Context, Sort, is_word};
use super::lexicon::LineRule;
use super::lexicon::{Lexeme, Lexicon, Scan, Word};
use super::membership::Extent;
use crate::query::{Asked, Search, first_failure};
use crate::{Purpose, tuning};

/// A token that might open free text, and its surroundings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Opening {
    token: TokenId,
    /// The token that it touches on its left.
    touched: Option<TokenId>,
    /// The sort of character on its right.
    next: Option<Sort>,
    /// Whether it starts a file. An oracle may skip a first line that starts with `#`.
    is_first: bool,
}

/// What the confirmed texts have shown.
#[derive(Clone, Default)]
pub(super) struct Seen {
    /// Tokens that open no free text.
    harmless: BTreeSet<Opening>,
    /// Marks that start lines and are tokens by themselves.
    pub leaders: BTreeSet<TokenId>,
    /// For each token, those that it has followed.
    pub predecessors: BTreeMap<TokenId, BTreeSet<Option<TokenId>>>,
    /// Doubled marks that are one token, each with a token that it has followed.
    pub pairs: BTreeSet<(TokenId, Option<TokenId>)>,
    /// The commonest words, and those of the dictionary.
    pub words: Rc<[String]>,
    /// How many texts have been confirmed.
    successes: usize,
    /// The texts that have been given up.
    failures: BTreeSet<Rc<str>>,
    /// How many of those needed a line break that the blanks match.
    pub lost_to_breaks: usize,
    /// The latest texts.
    texts: Vec<Rc<str>>,
    /// For each type, places where it stands, by the tokens on either side.
    pub sites: BTreeMap<TokenId, BTreeMap<[Option<TokenId>; 2], Rc<Context>>>,
}

/// A text with a guess at its lexemes.
pub(super) struct Cutting<'t> {
    pub text: &'t str,
    /// The lexemes, trivia included.
    pub all: Vec<Lexeme>,
    /// The lexemes that are not trivia.
    pub words: Vec<Lexeme>,
    /// The token of each of those, with no regard to what it touches.
    pub loose: Vec<TokenId>,
}

impl Cutting<'_> {
    /// The last token that ends at or before `at`.
    pub fn token_before(&self, at: usize) -> Option<TokenId> {
        let count = self.words.partition_point(|it| it.span.end <= at);
        self.loose[..count].last().copied()
    }
}

/// What is wrong with the way that a text is cut.
#[derive(Clone)]
enum Fault {
    /// Junk may stand at this place, which is in no free text.
    FreeText(usize),
    /// No token matches here.
    Unmatched(usize),
    /// This cannot be written as a plain blank.
    Gap(Range<usize>),
    /// No made-up lexeme can replace these, which have the same text.
    Text(Vec<Lexeme>),
    /// This mark and word are one token.
    Directive(Range<usize>),
    /// This token is two.
    Doubled(TokenId),
    /// A type can take in what directly follows its lexeme, so far.
    Longer(TokenId, Range<usize>),
}

impl Fault {
    fn place(&self) -> Option<usize> {
        match self {
            Fault::FreeText(at) | Fault::Unmatched(at) => Some(*at),
            Fault::Gap(span) | Fault::Directive(span) | Fault::Longer(_, span) => Some(span.start),
            Fault::Text(occurrences) => occurrences.first().map(|it| it.span.start),
            Fault::Doubled(_) => None,
        }
    }
}

impl Lexer<'_, '_> {
    /// Mends the tokens until the oracle confirms how they cut `text`, which it accepts.
    /// Returns whether that was reached.
    pub fn tokenise(&mut self, text: &str) -> Asked<bool> {
        let _charge = self.tester.queries.charge(Purpose::Boundaries);
        if self.is_surveyed && self.can_spare_a_text() && self.seen.failures.contains(text) {
            return Ok(false);
        }
        self.tester.queries.rehearsed(self, |it| it.mend_all(text))
    }

    fn mend_all(&mut self, text: &str) -> Asked<bool> {
        let start = self.clone();
        let mut mended: BTreeMap<Option<usize>, (usize, Self)> = BTreeMap::new();
        for _ in 0..tuning::MENDS_PER_TEXT {
            let (cutting, stuck) = self.cut(text);
            let Some(fault) = self.tester.queries.rehearse(|| self.find_fault(&cutting, stuck))?
            else {
                self.remember(&cutting);
                self.gate_quoted(None)?;
                self.classify_keywords()?;
                return Ok(true);
            };
            let before = Rc::clone(&self.lexicon);
            let place = fault.place();
            let (mends, first) = mended.entry(place).or_insert_with(|| (0, self.clone()));
            *mends += 1;
            if *mends <= tuning::MENDS_PER_PLACE {
                self.tester.queries.rehearsed(self, |it| it.mend(&cutting, fault.clone()))?;
            }
            if before == self.lexicon {
                log::debug!("no mend at {:?}", place.map(|at| text[at..].lines().next()));
                // What was made for this place has not helped, and may harm.
                let earlier = if self.can_spare_a_text() { start } else { first.clone() };
                *self = Lexer { attempts: std::mem::take(&mut self.attempts), ..earlier };
                self.seen.failures.insert(text.into());
                let is_break =
                    matches!(&fault, Fault::Gap(gap) if text[gap.clone()].contains('\n'));
                self.seen.lost_to_breaks += usize::from(is_break);
                break;
            }
            self.tester.queries.found(Purpose::Boundaries);
        }
        log::debug!("not tokenised: {:?}", text.chars().take(80).collect::<String>());
        Ok(false)
    }

    /// Whether so many texts have been confirmed that one with an oddity is better left out.
    pub(super) fn can_spare_a_text(&self) -> bool {
        self.is_ample
            && self.seen.successes >= tuning::SUCCESSES_PER_FAILURE * (self.seen.failures.len() + 1)
    }

    /// Whether most of many confirmed texts have `mark` as a token. Free text that it opens in one
    /// corner of the language would swallow it elsewhere, as `)…*` would the end of each call.
    pub(super) fn is_mark_of_most_texts(&self, mark: &str) -> bool {
        let Some(id) = self.find_literal(mark).filter(|_| self.can_spare_a_text()) else {
            return false;
        };
        let holders = self.seen.texts.iter().filter(|it| self.cut(it).0.loose.contains(&id));
        2 * holders.count() > self.seen.texts.len()
    }

    /// Whether so many texts have been given up that a token for their oddity is worth its risk.
    pub(super) fn has_many_failures(&self) -> bool {
        let all = self.seen.successes.max(self.examples.len());
        !self.is_ample || self.seen.failures.len() * tuning::SUCCESSES_PER_FAILURE > all
    }

    pub(super) fn cut<'t>(&self, text: &'t str) -> (Cutting<'t>, Option<usize>) {
        let Scan { lexemes: all, stuck } = self.lexicon.scan(text);
        let words = Vec::from_iter(all.iter().filter(|it| !self.lexicon.is_trivia(it)).cloned());
        let loose = words.iter().map(|it| self.lexicon.loose(it.readings.first())).collect();
        (Cutting { text, all, words, loose }, stuck)
    }

    /// Whether the tokens as they are can stand for an accepted text.
    pub fn cuts_rightly(&self, text: &str) -> Asked<bool> {
        let (cutting, _) = self.cut(text);
        let plain = cutting.words.iter().map(|it| (it.readings.first(), None));
        Ok(self.lexicon.lexemes(text).is_some()
            && self.tester.queries.accepts(&self.respelled(&cutting, plain))?)
    }

    /// A text written out with `words` for all its lexemes, and with plain gaps.
    fn respelled<'t>(&self, cutting: &'t Cutting, words: impl Iterator<Item = Word<'t>>) -> String {
        let Cutting { text, words: lexemes, .. } = cutting;
        let mut words = self.lexicon.in_lines(text, lexemes, words);
        words.extend(lexemes.last().and_then(|it| self.lexicon.break_word(&text[it.span.end..])));
        self.lexicon.render(&words)
    }

    /// Whether the confirmed texts that an `earlier` lexicon cut differently are still cut rightly.
    pub(super) fn spares_confirmed(&self, earlier: &Lexicon) -> Asked<bool> {
        // Only a lexeme that has taken in its neighbour can do harm that no later mend undoes.
        let joins = |text: &&Rc<str>| {
            let starts =
                BTreeSet::from_iter(earlier.scan(text).lexemes.into_iter().map(|it| it.span.start));
            let mut spans = self.lexicon.scan(text).lexemes.into_iter().map(|it| it.span);
            spans.any(|it| starts.range(it.start + 1..it.end).next().is_some())
        };
        let changed = self.seen.texts.iter().filter(|_| *earlier != *self.lexicon).filter(joins);
        changed.take(tuning::TEXTS_RECONFIRMED).all_ok(|text| {
            let (cutting, stuck) = self.cut(text);
            log::debug!("rechecking {:?}", text.chars().take(80).collect::<String>());
            Ok(stuck.is_none()
                && self.find_needed_gap(&cutting)?.is_none()
                && self.find_needed_text(&cutting)?.is_none_or(|it| {
                    // A lexeme that was one before may just need a narrower type.
                    earlier.scan(text).lexemes.iter().any(|old| old.span == it[0].span)
                }))
        })
    }

    fn find_fault(&self, cutting: &Cutting, stuck: Option<usize>) -> Asked<Option<Fault>> {
        let mut kinds = BTreeSet::new();
        let openings = self.openings(cutting).into_iter();
        let doubtful =
            openings.filter(|it| !self.seen.harmless.contains(&it.0) && kinds.insert(it.0));
        let places = doubtful.map(|it| it.1).chain(stuck);
        Ok(if let Some(span) = self.find_directive(cutting)? {
            Some(Fault::Directive(span))
        } else if let Some(at) = places.find_ok(|&at| self.is_unknown_free_text(cutting, at))? {
            Some(Fault::FreeText(at))
        } else if let Some(at) = stuck {
            Some(Fault::Unmatched(at))
        } else if let Some((id, span)) = self.find_fixed_blank(cutting)? {
            Some(Fault::Longer(id, span))
        } else if let Some(gap) = self.find_needed_gap(cutting)? {
            Some(Fault::Gap(gap))
        } else if let Some(occurrences) = self.find_needed_text(cutting)? {
            Some(Fault::Text(occurrences))
        } else if let Some(id) = self.find_doubled_bracket(cutting)? {
            Some(Fault::Doubled(id))
        } else {
            self.find_longer_lexeme(cutting)?
        })
    }

    fn mend(&mut self, cutting: &Cutting, fault: Fault) -> Asked {
        match fault {
            Fault::FreeText(at) => self.mend_free_text(cutting, at),
            Fault::Unmatched(at) if self.is_spaced() => self.mend_unmatched(cutting, at),
            Fault::Unmatched(at) => self.mend_unspaced(cutting, at),
            Fault::Gap(gap) => self.mend_gap(cutting, gap),
            Fault::Directive(span) => self.admit_directive(cutting.text, span),
            Fault::Text(occurrences) => self.mend_needed_text(cutting, &occurrences),
            Fault::Doubled(id) => {
                self.part_doubled(id);
                Ok(())
            }
            Fault::Longer(id, span) => self.extend_type(id, &cutting.text[span]),
        }
    }

    /// Two numbers with one blank between them and no room for a second, as in a date with its time.
    fn find_fixed_blank(&self, cutting: &Cutting) -> Asked<Option<(TokenId, Range<usize>)>> {
        let text = cutting.text;
        let mut kinds = BTreeSet::new();
        let pairs = cutting.words.windows(2).zip(cutting.loose.windows(2)).filter(|(pair, ids)| {
            let is_number = |it: &Lexeme| text[it.span.clone()].starts_with(char::is_numeric);
            let is_new =
                !self.seen.predecessors.get(&ids[1]).is_some_and(|it| it.contains(&Some(ids[0])));
            pair.iter().all(is_number)
                && text[pair[0].span.end..pair[1].span.start] == *" "
                && is_new
                && kinds.insert(*ids)
        });
        let fixed =
            pairs.find_ok(|(pair, _)| Ok(!self.tester.takes_blank(text, pair[0].span.end)?))?;
        let Some((pair, ids)) = fixed else { return Ok(None) };
        Ok(Some((ids[0], pair[0].span.start..self.unbroken(cutting, pair[1].span.clone())?.end)))
    }

    /// Two words that touch and are one lexeme, though a blank may part them here: `12px` in a list
    /// of numbers and names.
    fn find_longer_lexeme(&self, cutting: &Cutting) -> Asked<Option<Fault>> {
        let text = cutting.text;
        let pairs = cutting.words.windows(2).zip(&cutting.loose).filter(|(pair, _)| {
            let at = pair[0].span.end;
            at == pair[1].span.start
                && text[..at].ends_with(is_word)
                && text[at..].starts_with(is_word)
        });
        let mut tails = BTreeSet::new();
        let pairs = pairs.filter(|(pair, _)| tails.insert(&text[pair[1].span.clone()]));
        let spans = pairs.map(|(pair, &id)| (id, pair[0].span.start..pair[1].span.end));
        let longer = spans.take(tuning::MARKS_TRIED).find_ok(|(id, span)| {
            let learner = self.types.get(id).filter(|it| it.definition.extent == Extent::Tight);
            let is_new = |it: &&super::TokenType| {
                it.is_settled
                    && !it.definition.seeds().iter().any(|seed| *seed == text[span.clone()])
            };
            learner
                .filter(is_new)
                .into_iter()
                .any_ok(|it| it.would_hold(&text[span.clone()], self.tester))
        })?;
        Ok(longer.map(|(id, span)| Fault::Longer(id, span)))
    }

    /// The tokens that end in a mark, each with its end.
    fn openings(&self, cutting: &Cutting) -> Vec<(Opening, usize)> {
        let Cutting { text, words, .. } = cutting;
        let opening = |(index, word): (usize, &Lexeme)| {
            let touched = words[..index].last().filter(|it| it.span.end == word.span.start);
            let touched = touched.filter(|it| !text[..it.span.end].ends_with(is_word));
            // After another token, an operator may open free text.
            let touched = touched.or(words[..index]
                .last()
                .filter(|_| self.opened_by(word.readings.first()).is_some()));
            let next = text[word.span.end..].chars().next().map(Sort::of);
            let next = next.filter(|it| !matches!(it, Sort::Mark(_)));
            let (token, touched) = (word.readings.first(), touched.map(|it| it.readings.first()));
            (Opening { token, touched, next, is_first: index == 0 && self.is_ample }, word.span.end)
        };
        let ends_in_mark = |word: &Lexeme| {
            !text[..word.span.end].ends_with(is_word)
                && self.lexicon[word.readings.first()].separator != "\n"
        };
        words.iter().enumerate().filter(|it| ends_in_mark(it.1)).map(opening).collect()
    }

    /// A gap between two lexemes that cannot be written as a plain blank.
    fn find_needed_gap(&self, cutting: &Cutting) -> Asked<Option<Range<usize>>> {
        let Cutting { text, words, .. } = cutting;
        // The first gap is before the first word, and the last one after the last.
        let gap = |index: usize| {
            let start = words[..index].last().map_or(0, |it| it.span.end);
            start..words.get(index).map_or(text.len(), |it| it.span.start)
        };
        let holds = |gaps: usize| {
            let Some(last) = gaps.checked_sub(1) else { return Ok(true) };
            let plain = words
                .iter()
                .take(gaps)
                .map(|it| (it.readings.first(), Some(&text[it.span.clone()])));
            self.tester.queries.accepts(&match words.get(last) {
                Some(word) => {
                    self.lexicon.render(&self.lexicon.in_lines(text, words, plain))
                        + &text[word.span.end..]
                }
                None => self.respelled(cutting, plain),
            })
        };
        let all = words.len() + 1;
        // A blank before a mark may need one after it too: `a : 1` is taken, and `a :1` is not.
        let holds_soon = |gaps: usize| Ok(holds(gaps)? || gaps + 1 < all && holds(gaps + 1)?);
        Ok(if holds(all)? { None } else { Some(gap(first_failure(all, holds_soon)? - 1)) })
    }

    /// The occurrences of a lexeme that no made-up one can replace.
    fn find_needed_text(&self, cutting: &Cutting) -> Asked<Option<Vec<Lexeme>>> {
        let Cutting { text, words, .. } = cutting;
        let mut serials: BTreeMap<(&str, TokenId), usize> = BTreeMap::new();
        let serial = |word: &Lexeme| {
            let next = serials.len();
            let (id, token) = (word.readings.first(), &self.lexicon[word.readings.first()]);
            let key = (&text[word.span.clone()], token.model.unwrap_or(id));
            (!token.is_literal()).then(|| *serials.entry(key).or_insert(next))
        };
        let serials_by_word = Vec::from_iter(words.iter().map(serial));
        let holds = |renamed: usize| {
            let texts = Vec::from_iter(words.iter().zip(&serials_by_word).map(|(word, serial)| {
                let witness = &self.lexicon[word.readings.first()].witness;
                let made_up = serial.filter(|&it| it < renamed).map(|it| witness.text(it));
                made_up.unwrap_or_else(|| text[word.span.clone()].to_owned())
            }));
            let written =
                words.iter().zip(&texts).map(|(word, it)| (word.readings.first(), Some(&it[..])));
            self.tester.queries.accepts(&self.respelled(cutting, written))
        };
        if holds(serials.len())? {
            return Ok(None);
        }
        let needed = Some(first_failure(serials.len(), holds)? - 1);
        let occurrences = words.iter().zip(&serials_by_word).filter(|it| *it.1 == needed);
        Ok(Some(occurrences.map(|it| it.0.clone()).collect()))
    }

    fn mend_gap(&mut self, cutting: &Cutting, gap: Range<usize>) -> Asked {
        log::debug!(
            "gap {:?}",
            (
                cutting.text.get(gap.start.saturating_sub(20)..gap.start),
                &cutting.text[gap.clone()],
                cutting.text.get(gap.end..(gap.end + 20).min(cutting.text.len()))
            )
        );
        for at in [gap.start, gap.end] {
            if self.is_unknown_free_text(cutting, at)? {
                return self.mend_free_text(cutting, at);
            }
        }
        if gap.is_empty() {
            return self.mend_joint(cutting, gap.start);
        }
        if self.lexicon.lines.is_none()
            && let Some(mark) = self.mark_for_break(cutting.text, gap.clone())?
        {
            let mark = self.literal(&mark);
            self.set_lines(LineRule::StandsFor { mark, is_eager: false });
            return Ok(());
        }
        // A comment may have taken in code that follows its real end.
        let comments = cutting.all.iter().filter(|it| gap.contains(&it.span.start));
        for comment in comments.filter(|it| it.readings.first().0 > 0) {
            self.mend_overlong(cutting, comment)?;
        }
        Ok(())
    }

    fn remember(&mut self, cutting: &Cutting) {
        let Cutting { text, words, loose, .. } = cutting;
        self.seen.successes += 1;
        let leaders = self.leading_marks(cutting);
        self.seen.leaders.extend(leaders.into_iter().map(|it| it.0));
        let openings = self.openings(cutting);
        self.seen.harmless.extend(openings.into_iter().map(|it| it.0));
        if !self.seen.texts.iter().any(|it| **it == **text) {
            let oldest = self.seen.texts.len().saturating_sub(tuning::TEXTS_GUARDED);
            self.seen.texts.drain(..oldest);
            self.seen.texts.push((*text).into());
        }
        let next = |it: &Lexeme| Some((it.readings.first(), text[it.span.end..].chars().next()?));
        self.followers.extend(cutting.all.iter().filter_map(next));
        self.shown_followers
            .extend(cutting.all.iter().filter(|_| !self.is_guessing).filter_map(next));
        for (index, (word, &id)) in words.iter().zip(loose).enumerate() {
            let sides = [index.checked_sub(1), Some(index + 1)].map(|it| loose.get(it?).copied());
            self.seen.predecessors.entry(id).or_default().insert(sides[0]);
            self.seen.pairs.extend((word.span.len() == 2).then_some((id, sides[0])));
            if self.types.contains_key(&id) {
                let sites = self.seen.sites.entry(id).or_default();
                if sites.len() < tuning::SITES_PER_TYPE {
                    sites
                        .entry(sides)
                        .or_insert_with(|| Context::of(text, word.span.clone()).into());
                }
            }
        }
    }
}
