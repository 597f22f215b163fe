//! Accounting for a lexeme that the lexicon does not know: as trivia, a literal, a member of an old
//! type or the seed of a new one.

use std::ops::Range;

use ostend_grammar::{Pattern, Role};

use super::gaps::{Site, inner_gaps, is_inside_word, is_word};
use super::types::{Family, TypeLearner, holds_free_text, mutants, substitutes};
use super::{TokenLearner, TokenType, delimiters};
use crate::characters::contains;

/// A language with more types than this is not being read in the right way.
const MAX_TYPES: usize = 24;

/// How many sites are compared before a type is learned at one.
const CANDIDATE_HOMES: usize = 12;

impl TokenLearner<'_, '_> {
    /// Accounts for the lexeme at `span` of an accepted text.
    pub(super) fn explain(&mut self, text: &str, mut span: Range<usize>) {
        let gaps = self.gaps();
        // Free text that a blank ends leaves that blank to the lexer, like a comment its line break.
        let is_free = |&at: &usize| gaps.takes_junk(&text[..at], &text[at..]);
        let body_end = span.start + text[span.clone()].trim_end().len();
        let mut blanks =
            text[body_end..span.end].char_indices().rev().map(|(offset, _)| body_end + offset);
        let end = blanks.find(is_free).filter(|_| body_end > span.start && !is_free(&span.end));
        let terminator = end.and_then(|end| text[end..].chars().next());
        let mut site = gaps.padded_site(text, span.clone());
        if let Some(end) = end {
            site.after.insert_str(0, &text[end..span.end]);
            if self.lexicon().lex(&text[end..span.end]).is_err() {
                self.add_pattern(
                    Pattern::Literal { text: text[end..span.end].to_owned(), any_case: false },
                    Role::Global,
                );
            }
            span.end = end;
        }
        let lexeme = &text[span.clone()];
        if let Some(seam) = self.word_seam(&site, lexeme) {
            return self.explain(text, span.start..span.start + seam);
        }
        let is_free = holds_free_text(gaps, &site, lexeme);
        // An oracle that stops reading somewhere takes any junk from there on. That is no token.
        let ends_input = site.after.is_empty()
            && is_free
            && gaps.takes_junk(&format!("{}\n", site.fill(lexeme)), "");
        if ends_input && !self.examples.iter().any(|example| example.ends_with(lexeme)) {
            return;
        }
        let (role, terminator) = match self.trivia_home(&site, lexeme, terminator) {
            Some((home, terminator)) => {
                site = home;
                (Role::Trivia, terminator)
            }
            // A blank that is skipped elsewhere must be part of the token that it ends.
            None => {
                let is_skipped = |&end: &char| end != gaps.spacer && contains(&self.blanks, end);
                (Role::Global, terminator.filter(is_skipped))
            }
        };
        let is_single = |mutant: &String| {
            gaps.fits(&site, mutant) && (is_free || gaps.first_boundary(&site, mutant).is_none())
        };
        if let Some(pattern) = is_free.then(|| delimiters::unusual(gaps, &site, lexeme)).flatten() {
            self.add_pattern(pattern, role);
        } else if let Some(mutant) =
            mutants(lexeme).into_iter().find(is_single).or(is_free.then(|| lexeme.to_owned()))
        {
            if !self.extend_type(&site, lexeme, role) {
                let sites = self.strict_sites(site, lexeme, &mutant);
                self.add_type(sites, lexeme, role, terminator);
            }
        } else {
            self.add_literal(&site, lexeme, role);
        }
    }

    /// Where a word is really two lexemes: a fixed start or a number, and something more.
    pub(super) fn word_seam(&self, site: &Site, lexeme: &str) -> Option<usize> {
        let gaps = self.gaps();
        let mut rest = lexeme.chars();
        let first = rest.next().filter(|_| lexeme.chars().all(is_word))?;
        let changed = |c: char| gaps.fits(site, &format!("{c}{}", rest.as_str()));
        let mut seams = inner_gaps(lexeme).filter(|&at| is_inside_word(lexeme, at));
        if first.is_numeric() {
            let is_list = || gaps.fits(site, &format!("{lexeme}{}{lexeme}", gaps.spacer));
            seams
                .find(|&at| !lexeme[at..].starts_with(char::is_numeric))
                .filter(|&at| gaps.splits(site, lexeme, at) && !is_list())
        } else if !substitutes(lexeme, first).any(changed)
            && mutants(lexeme).iter().any(|mutant| gaps.fits(site, mutant))
        {
            seams.find(|&at| gaps.splits(site, lexeme, at))
        } else {
            None
        }
    }

    /// If the lexeme is trivia: where to learn it, and the terminator that it cannot do without.
    fn trivia_home(
        &self,
        site: &Site,
        lexeme: &str,
        terminator: Option<char>,
    ) -> Option<(Site, Option<char>)> {
        let gaps = self.gaps();
        let is_open = gaps.is_free_at(site, lexeme, lexeme.len());
        if lexeme.chars().all(is_word) || !gaps.fits(site, "") {
            return None;
        }
        let Some(terminator) = terminator.or(is_open.then_some('\n')) else {
            return self
                .tour
                .site(gaps)
                .filter(|_| self.tour.ignores(gaps, lexeme))
                .map(|home| (home, None));
        };
        if !self.tour.ignores(gaps, &terminator.to_string()) {
            let terminator = if terminator == '\r' { '\n' } else { terminator };
            return self
                .tour
                .ignores_before(gaps, lexeme, terminator)
                .then(|| (site.clone(), None));
        }
        let mut home = self
            .tour
            .site(gaps)
            .filter(|_| self.tour.ignores(gaps, &format!("{lexeme}{terminator}")))?;
        let may_end_input =
            gaps.asker.accepts(&format!("{}{}{lexeme}", home.fill(""), gaps.spacer));
        home.after.insert(0, terminator);
        Some((home, (!may_end_input).then_some(terminator)))
    }

    pub(super) fn add_literal(&mut self, site: &Site, lexeme: &str, role: Role) {
        let gaps = self.gaps();
        let (lower, upper) = (lexeme.to_uppercase().to_lowercase(), lexeme.to_uppercase());
        let mixed: String = lower.chars().take(1).chain(upper.chars().skip(1)).collect();
        let any_case = lower != upper
            && [&lower, &upper, &mixed].into_iter().all(|text| gaps.fits(site, text));
        self.add_pattern(
            Pattern::Literal { text: if any_case { lower } else { lexeme.to_owned() }, any_case },
            role,
        );
    }

    pub(super) fn add_pattern(&mut self, pattern: Pattern, role: Role) {
        let opener = match &pattern {
            Pattern::Nested { open, .. } => Some(open.clone()),
            Pattern::Counted { open, .. } => Some(format!("{}{}", open.0, open.1)),
            Pattern::Literal { .. } | Pattern::Regex(_) => None,
        };
        let version = self.lexicon().version;
        self.structure.language.lexicon.add_pattern(pattern, role);
        if self.lexicon().version != version {
            self.openers.extend(opener);
            self.refresh();
        }
    }

    /// Teaches the lexeme to a type of its family that has overlooked it.
    fn extend_type(&mut self, site: &Site, lexeme: &str, role: Role) -> bool {
        let family = Family::of(self.gaps(), site, lexeme);
        let has_overlooked = |known: &&mut TokenType| {
            let lexemes = known.learner.lexemes();
            let is_kin = lexemes.family == family
                || lexemes.family == Family::Word && !holds_free_text(lexemes.gaps, site, lexeme);
            known.role == role
                && is_kin
                && !known.learner.automaton().accepts(lexeme)
                && known.learner.includes(lexeme)
        };
        let Some(known) = self.types.iter_mut().find(has_overlooked) else { return false };
        known.learner.teach(lexeme);
        let learned = known.learner.automaton().accepts(lexeme);
        self.refresh();
        learned
    }

    /// Teaches the start of `rest` to a type with delimiters, if its home takes that. What they hold
    /// may have a syntax and boundaries of its own.
    pub(super) fn extend_quoted(&mut self, rest: &str) -> bool {
        const CLOSERS: usize = 2;
        let found = self.types.iter_mut().find_map(|known| {
            let closer = known.learner.lexemes().closer().filter(|_| known.role != Role::Trivia)?;
            let ends = rest.match_indices(closer).filter(|&(at, _)| at > 0).take(CLOSERS);
            let mut lexemes = ends.map(|(at, _)| &rest[..at + closer.len_utf8()]);
            let lexeme = lexemes.find(|lexeme| known.learner.includes(lexeme))?;
            (!known.automaton.accepts(lexeme)).then_some((known, lexeme))
        });
        let Some((known, lexeme)) = found else { return false };
        known.learner.teach(lexeme);
        let learned = known.learner.automaton().accepts(lexeme);
        self.refresh();
        learned
    }

    /// Learns a type at the first of its sites.
    pub(super) fn add_type(
        &mut self,
        mut sites: Vec<Site>,
        lexeme: &str,
        role: Role,
        terminator: Option<char>,
    ) {
        let home = sites.remove(0);
        let is_known = |known: &TokenType| {
            known.learner.lexemes().home == home && known.learner.includes(lexeme)
        };
        if self.types.len() >= MAX_TYPES || self.types.iter().any(is_known) {
            return;
        }
        let learner = TypeLearner::new(self.gaps(), home, lexeme, self.seed);
        self.types.push(TokenType {
            automaton: learner.automaton(),
            learner,
            sites,
            role,
            terminator,
        });
        self.refresh();
    }

    /// For the first type of words or numbers, the site in the examples that takes least besides it.
    /// In a list, say, two lexemes in a row would pass for one.
    fn strict_sites(&self, site: Site, lexeme: &str, mutant: &str) -> Vec<Site> {
        let gaps = self.gaps();
        let family = Family::of(gaps, &site, lexeme);
        if matches!(family, Family::Led(_))
            || self.types.iter().any(|known| known.learner.lexemes().family == family)
        {
            return vec![site];
        }
        let stranger = if family == Family::Word { "1" } else { "q" };
        let leniency = |site: &Site| {
            let doubled = format!("{lexeme}{}{lexeme}", gaps.spacer);
            let takes = |text: &str| gaps.fits(site, text);
            (
                gaps.is_free_at(site, lexeme, lexeme.len()),
                takes(&doubled),
                takes(stranger),
                takes(""),
                site.before.len() + site.after.len(),
            )
        };
        let mut seen = std::collections::BTreeSet::new();
        let mut homes = vec![site];
        for text in &self.examples {
            for span in words(text) {
                let key = (
                    text[..span.start].trim_end().chars().next_back(),
                    text[span.end..].trim_start().chars().next(),
                );
                let is_alike =
                    text[span.clone()].starts_with(char::is_numeric) == (family == Family::Number);
                if homes.len() < CANDIDATE_HOMES && is_alike && seen.insert(key) {
                    let site = gaps.padded_site(text, span.clone());
                    let is_whole = || {
                        gaps.is_boundary(&text[..span.start], &text[span.start..])
                            && gaps.is_boundary(&text[..span.end], &text[span.end..])
                    };
                    homes.extend(
                        (gaps.fits(&site, lexeme) && gaps.fits(&site, mutant) && is_whole())
                            .then_some(site),
                    );
                }
            }
        }
        homes.sort_by_cached_key(leniency);
        homes.truncate(5);
        homes
    }
}

/// The maximal runs of word characters.
pub(super) fn words(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let starts = text.char_indices().filter(|&(at, c)| is_word(c) && !is_inside_word(text, at));
    starts.map(|(start, _)| {
        start..text[start..].find(|c| !is_word(c)).map_or(text.len(), |length| start + length)
    })
}
