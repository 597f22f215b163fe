//! Making the lexicon good enough that a text and its symbols get the same verdict.
//!
//! Turn the text into the rendering of its symbols one piece at a time, first the gaps and then the
//! lexemes. If the verdict changes on the way, a binary search finds the piece that the lexicon has
//! wrong.

use std::ops::Range;

use ostend_grammar::{Pattern, Role};

use super::TokenLearner;
use super::gaps::{Site, is_word};
use super::lexicon::{Key, Lexeme};
use super::types::{Family, mutants};
use crate::bisect::last_before_change;
use crate::characters::{class_of, contains, kind_of, members_of};
use crate::dbg::{phase, trace};
use crate::network::Symbol;
use crate::structure::{Kind, Language, Word};

/// The one piece in which two texts with different verdicts differ.
struct Culprit {
    /// The text that still has the original piece, and so the original verdict.
    text: String,
    span: Range<usize>,
    /// What the rendering has in its place.
    canonical: String,
    piece: Piece,
}

enum Piece {
    /// Trivia or nothing, with the symbols on each side.
    Gap(Option<Symbol>, Option<Symbol>),
    Lexeme(Symbol),
}

impl Culprit {
    fn site(&self) -> Site {
        Site::new(&self.text[..self.span.start], &self.text[self.span.end..])
    }

    fn original(&self) -> &str {
        &self.text[self.span.clone()]
    }
}

impl TokenLearner<'_, '_> {
    /// The symbols of an accepted text, once the lexicon has learned what that takes.
    pub(super) fn read_accepted(&mut self, text: &str) -> Option<Word> {
        let _p = phase("reconcile");
        let mut text = text.to_owned();
        for _ in 0..text.len() + 8 {
            let before = (self.lexicon().version, text.clone());
            match self.lexicon().lex(&text) {
                Err(at) => self.explain_at(&mut text, at),
                Ok(lexemes)
                    if self.find_keywords(&text, &lexemes)
                        || self.find_longer(&text, &lexemes)
                        || self.replace_literal(&mut text, &lexemes) => {}
                Ok(lexemes) => match self.culprit(&text, &lexemes) {
                    None => {
                        // Spelled afresh, the text may no longer need one of its literals.
                        let word = self.lexicon().word(&lexemes);
                        if self.structure.language.accepts(&word) {
                            return Some(word);
                        }
                        text = self.structure.language.render(&word);
                    }
                    Some(culprit) => self.admit(culprit, &mut text),
                },
            }
            let is_stuck =
                |this: &Self, text: &str| before.0 == this.lexicon().version && before.1 == text;
            if is_stuck(self, &text) {
                self.explain_first_misreading(&mut text);
            }
            if is_stuck(self, &text) || self.gaps().asker.is_halted() {
                break;
            }
        }
        trace!(1, "UNREAD {text:?}");
        None
    }

    /// The symbols of a refused text that the hypothesis accepts, unless the lexicon was at fault.
    pub(super) fn read_refused(&mut self, text: &str) -> Option<Word> {
        let _p = phase("reconcile");
        let lexemes = self.lexicon().parse(self.structure.network(), text)?;
        let Some(culprit) = self.culprit(text, &lexemes) else {
            return Some(self.lexicon().word(&lexemes));
        };
        trace!(1, "BAD PIECE {:?} in {:?}", culprit.original(), culprit.text);
        match culprit.piece {
            Piece::Gap(left, right) => self.forbid_gap(&culprit, left, right),
            Piece::Lexeme(symbol) => self.forbid_lexeme(&culprit, symbol),
        }
        None
    }

    fn culprit(&self, text: &str, lexemes: &[Lexeme]) -> Option<Culprit> {
        let (sentences, asker) = (&self.structure.language, self.gaps().asker);
        let (word, truth) = (self.lexicon().word(lexemes), asker.accepts(text));
        if asker.accepts(&sentences.render(&word)) == truth {
            return None;
        }
        // Pieces alternate: gap, lexeme, gap, and so on.
        let solid = lexemes.iter().filter(|lexeme| !self.lexicon().is_trivia(lexeme.symbol));
        let cuts: Vec<usize> = [0]
            .into_iter()
            .chain(solid.flat_map(|lexeme| [lexeme.span.start, lexeme.span.end]))
            .chain([text.len()])
            .collect();
        let original: Vec<&str> = cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect();
        let spacer = self.gaps().spacer.to_string();
        let mut canonical: Vec<&str> = sentences
            .spell(&word)
            .into_iter()
            .flat_map(|lexeme| [&spacer, lexeme])
            .chain([""])
            .collect();
        canonical[0] = "";
        let order: Vec<usize> =
            (0..original.len()).step_by(2).chain((1..original.len()).step_by(2)).collect();
        let hybrid = |steps: usize| {
            let mut pieces = original.clone();
            order[..steps].iter().for_each(|&index| pieces[index] = canonical[index]);
            pieces
        };
        let steps = last_before_change(order.len(), |steps| {
            asker.accepts(&hybrid(steps).concat()) == truth
        });
        let (pieces, index) = (hybrid(steps), order[steps]);
        let start = pieces[..index].concat().len();
        let piece = match index % 2 {
            0 => Piece::Gap(
                (index / 2).checked_sub(1).map(|left| word[left]),
                word.get(index / 2).copied(),
            ),
            _ => Piece::Lexeme(word[index / 2]),
        };
        Some(Culprit {
            text: pieces.concat(),
            span: start..start + pieces[index].len(),
            canonical: canonical[index].to_owned(),
            piece,
        })
    }

    /// Accounts for the lexeme that the oracle sees at `at`.
    fn explain_at(&mut self, text: &mut String, at: usize) {
        let span = self.gaps().lexeme_at(text, at);
        // The lexeme may be known, and lost only to a longer match or a guard.
        let known =
            self.lexicon().lex(&text[span.clone()]).ok().filter(|lexemes| lexemes.len() == 1);
        let Some(symbol) = known.map(|lexemes| lexemes[0].symbol) else {
            return self.explain(text, span);
        };
        let next = text[span.end..].chars().next();
        match next.filter(|&c| contains(&self.lexicon()[symbol].not_before, c)) {
            Some(next) => {
                self.change(symbol, |token| token.not_before.difference(&class_of([next])))
            }
            None => self.cut(text, span.start),
        }
    }

    /// Accounts for the first lexeme that does not end at a boundary. After one such, a quote may be
    /// taken for an opening one, and all that follows misleads.
    fn explain_first_misreading(&mut self, text: &mut String) {
        const MAX_LEXEMES: usize = 200;
        let mut at = 0;
        for _ in 0..MAX_LEXEMES {
            let Some((symbol, length)) = self.lexicon().longest(&text[at..], |_| true) else {
                return;
            };
            let (before, after) = text.split_at(at + length);
            let is_closed =
                self.lexicon()[symbol].key != Key::Blanks && !self.lexicon()[symbol].takes_spacer;
            if is_closed && !after.is_empty() && !self.gaps().is_boundary(before, after) {
                return self.explain_at(text, at);
            }
            at += length;
        }
    }

    /// Makes the token that straddles a boundary contextual, and puts a blank there.
    fn cut(&mut self, text: &mut String, boundary: usize) {
        let mut at = 0;
        while let Some((symbol, length)) = self.lexicon().longest(&text[at..], |_| true) {
            if at < boundary && boundary < at + length && !self.lexicon().is_trivia(symbol) {
                let spaced =
                    format!("{}{}{}", &text[at..boundary], self.gaps().spacer, &text[boundary..]);
                if self
                    .lexicon()
                    .longest(&spaced, |_| true)
                    .is_some_and(|(_, length)| at + length > boundary)
                {
                    return;
                }
                trace!(1, "CONTEXTUAL {:?}", &text[at..at + length]);
                self.change(symbol, |token| token.role = Role::Contextual);
                self.cuts += 1;
                return text.insert(boundary, self.gaps().spacer);
            }
            at += length;
        }
    }

    /// Replaces the first literal that the oracle does not read as one here, and makes it contextual.
    fn replace_literal(&mut self, text: &mut String, lexemes: &[Lexeme]) -> bool {
        let mut replacements = lexemes.iter().filter_map(|lexeme| {
            let stand_in = self.structure.language.stand_in(lexeme.symbol)?;
            Some((
                lexeme.symbol,
                [&text[..lexeme.span.start], &stand_in, &text[lexeme.span.end..]].concat(),
            ))
        });
        let Some((symbol, replaced)) =
            replacements.find(|(_, replaced)| self.gaps().asker.accepts(replaced))
        else {
            return false;
        };
        self.change(symbol, |token| token.role = Role::Contextual);
        *text = replaced;
        true
    }

    /// Tries each new word at the home of its type, which shows keywords that stand where names do.
    fn find_keywords(&mut self, text: &str, lexemes: &[Lexeme]) -> bool {
        const MAX_WORDS: usize = 300;
        let version = self.lexicon().version;
        for lexeme in lexemes {
            let word = &text[lexeme.span.clone()];
            let Some(id) = self.lexicon()[lexeme.symbol].types().next() else { continue };
            if self.words.len() < MAX_WORDS
                && word.chars().all(char::is_alphabetic)
                && self.words.insert(word.to_owned())
            {
                self.types[id.0].learner.includes(word);
            }
        }
        self.adopt_reserved_words();
        self.lexicon().version != version
    }

    /// Tries a lexeme together with those that touch it at the home of its type. Where a list may stand,
    /// a lexeme that the type has overlooked passes for several.
    fn find_longer(&mut self, text: &str, lexemes: &[Lexeme]) -> bool {
        const MAX_PIECES: usize = 4;
        for (index, first) in lexemes.iter().enumerate() {
            let Some(id) = self.lexicon()[first.symbol].types().next() else { continue };
            let touching = lexemes[index..]
                .iter()
                .take(MAX_PIECES)
                .take_while(|lexeme| !self.lexicon().is_trivia(lexeme.symbol));
            for count in 2..=touching.count() {
                let pieces = &lexemes[index..index + count];
                let longer = &text[first.span.start..pieces[count - 1].span.end];
                let is_new =
                    longer.ends_with(is_word) && self.joined.insert(self.lexicon().word(pieces));
                if is_new && self.types[id.0].learner.includes(longer) {
                    self.types[id.0].learner.teach(longer);
                    self.refresh();
                    return true;
                }
            }
        }
        false
    }

    /// The original piece is needed, and its stand-in will not do.
    fn admit(&mut self, culprit: Culprit, text: &mut String) {
        let gaps = self.gaps();
        let (site, original) = (culprit.site(), culprit.original());
        trace!(1, "NEEDED PIECE {:?} in {:?}", original, culprit.text);
        let mut hybrid = culprit.text.clone();
        let start = culprit.span.start;
        match culprit.piece {
            Piece::Gap(..) if original.is_empty() => self.explain_at(&mut hybrid, start),
            Piece::Gap(..)
                if !gaps.is_boundary(&site.before, &[original, &site.after].concat()) =>
            {
                self.explain_at(&mut hybrid, start)
            }
            Piece::Gap(..) => {
                let needed = original
                    .chars()
                    .find(|&c| c != gaps.spacer && gaps.fits(&site, &c.to_string()));
                match needed {
                    Some(blank) => self.promote_blank(blank),
                    None => self.promote_trivia(original),
                }
            }
            Piece::Lexeme(_) => {
                let span = gaps.lexeme_at(&hybrid, start);
                let seam = if span.end < culprit.span.end {
                    Some(span.end - start)
                } else {
                    self.word_seam(&site, original)
                };
                let is_known = |seam: &usize| {
                    self.lexicon().lex(&original[..*seam]).is_ok_and(|lexemes| lexemes.len() == 1)
                        && (!original.starts_with(char::is_alphabetic)
                            || !original[*seam..].starts_with(is_word)
                            || self.lexicon().literal_for(&original[..*seam]).is_some())
                };
                match seam.filter(is_known) {
                    Some(seam) => self.cut(&mut hybrid, start + seam),
                    None if self.is_bound(&culprit) => hybrid = self.unbind(&culprit),
                    None => self.explain(&hybrid, span),
                }
            }
        }
        if hybrid.len() != culprit.text.len() {
            *text = hybrid;
        }
    }

    /// Whether the lexeme is needed only because it stands elsewhere too, like the name in a closing tag.
    fn is_bound(&mut self, culprit: &Culprit) -> bool {
        let (original, asker) = (culprit.original(), self.gaps().asker);
        let Ok(lexemes) = self.lexicon().lex(&culprit.text) else { return false };
        let same = |lexeme: &&Lexeme| &culprit.text[lexeme.span.clone()] == original;
        let renamed = |name: &String| {
            let pieces = lexemes.iter().map(|lexeme| {
                if same(&lexeme) { name } else { &culprit.text[lexeme.span.clone()] }
            });
            pieces.collect::<String>()
        };
        let is_free = |name: &String| self.gaps().fits(&culprit.site(), name);
        let bound = lexemes.iter().filter(same).count() > 1
            && mutants(original)
                .iter()
                .take(2)
                .any(|name| !is_free(name) && asker.accepts(&renamed(name)));
        if bound {
            self.notices.insert(
                "The oracle requires some names to match, which is beyond syntax.".to_owned(),
            );
        }
        bound
    }

    /// The text without a use of a bound name, so that the rest can be learned from. If the name cannot
    /// go, it is written alike from now on wherever it stands as it does here.
    fn unbind(&mut self, culprit: &Culprit) -> String {
        const LONGEST_USE: usize = 4;
        let text = &culprit.text;
        let mut lexemes = self.lexicon().lex(text).unwrap_or_default();
        lexemes.retain(|lexeme| !self.lexicon().is_trivia(lexeme.symbol));
        let uses = || {
            (0..lexemes.len())
                .filter(|&index| &text[lexemes[index].span.clone()] == culprit.original())
        };
        let windows = (1..=LONGEST_USE).flat_map(|length| {
            uses().flat_map(move |index| {
                (index.saturating_sub(length - 1)..=index)
                    .map(move |first| (first, first + length - 1))
            })
        });
        let mut shorter = windows.filter_map(|(first, last)| {
            Some(
                [&text[..lexemes[first].span.start], &text[lexemes.get(last)?.span.end..]].concat(),
            )
        });
        let shorter = shorter.find(|shorter| self.gaps().asker.accepts(shorter));
        shorter.unwrap_or_else(|| {
            let repeating = uses().map(|index| {
                (index.checked_sub(1).map(|left| lexemes[left].symbol), lexemes[index].symbol)
            });
            let sentences = &mut self.structure.language;
            let count = sentences.repeating.len();
            sentences.repeating.extend(repeating);
            sentences.lexicon.version += sentences.repeating.len() - count;
            self.structure.revise();
            text.clone()
        })
    }

    /// Makes a blank that turns out to matter into a literal.
    fn promote_blank(&mut self, blank: char) {
        if blank != self.gaps().spacer && contains(&self.blanks, blank) {
            trace!(1, "PROMOTE {blank:?}");
            self.blanks.difference(&class_of([blank]));
            self.structure.language.lexicon.set_blanks(&self.blanks);
            self.add_pattern(
                Pattern::Literal { text: blank.to_string(), any_case: false },
                Role::Global,
            );
        }
    }

    /// Makes the comments in a gap into tokens, as they are not allowed everywhere.
    fn promote_trivia(&mut self, gap: &str) {
        for lexeme in self.lexicon().lex(gap).unwrap_or_default() {
            let types: Vec<_> = self.lexicon()[lexeme.symbol].types().collect();
            types.iter().for_each(|id| self.types[id.0].role = Role::Global);
            if self.lexicon()[lexeme.symbol].key != Key::Blanks {
                self.change(lexeme.symbol, |token| token.role = Role::Global);
            }
        }
    }

    /// The oracle refuses a gap that the lexer lets pass.
    fn forbid_gap(&mut self, culprit: &Culprit, left: Option<Symbol>, right: Option<Symbol>) {
        let (gaps, site, gap) = (self.gaps(), culprit.site(), culprit.original());
        let spacer = gaps.spacer;
        if !gaps.fits(&site, &spacer.to_string())
            && left.is_none_or(|left| !self.lexicon()[left].takes_spacer)
        {
            let lexicon = &mut self.structure.language.lexicon;
            lexicon.tight_start |= left.is_none();
            lexicon.tight_end |= right.is_none();
            return lexicon.version += 1;
        }
        if let Some(left) = left.filter(|&left| {
            self.lexicon()[left].takes_spacer && gap.starts_with(spacer)
                || gaps.fits(&site, &format!("{spacer}{gap}"))
        }) {
            let next = gap.chars().chain(site.after.chars()).next().unwrap_or(spacer);
            return self.guard(left, right.filter(|_| gap.is_empty()), next);
        }
        // The fault is in the first piece of trivia without which the rest will do.
        let lexemes = self.lexicon().lex(gap).unwrap_or_default();
        let Some(faulty) = lexemes.iter().find(|lexeme| {
            gaps.fits(&site, &format!("{}{}", culprit.canonical, &gap[lexeme.span.end..]))
        }) else {
            return;
        };
        let piece = &gap[faulty.span.clone()];
        if self.lexicon()[faulty.symbol].key == Key::Blanks {
            let refused =
                piece.chars().find(|c| !gaps.fits(&site, &format!("{spacer}{c}{spacer}")));
            refused.into_iter().for_each(|blank| self.promote_blank(blank));
        } else if !self.correct_types(faulty.symbol, piece)
            && !gaps.fits(&site, &format!("{spacer}{piece}{spacer}"))
            && !gaps.fits(&site, &format!("{spacer}{piece}\n"))
        {
            self.promote_trivia(piece);
        }
    }

    /// Forbids `next` straight after a token, with the characters like it that start the same symbol.
    fn guard(&mut self, left: Symbol, right: Option<Symbol>, next: char) {
        let mut class = class_of([next]);
        if kind_of(next) != Kind::Mark {
            let starts = right
                .and_then(|right| self.lexicon()[right].automaton())
                .map(|automaton| automaton.first());
            let ascii = class_of(('\0'..='\x7f').filter(|&c| kind_of(c) == kind_of(next)));
            class.union(&match starts {
                Some(starts) if !next.is_ascii() => {
                    class_of(members_of(&starts).filter(|c| !c.is_ascii()))
                }
                _ => ascii,
            });
        }
        trace!(1, "GUARD {} {next:?}", self.structure.language.show(&[left]));
        self.change(left, |token| token.not_before.union(&class));
    }

    /// Teaches a lexeme to those of its types whose home refuses it.
    fn correct_types(&mut self, symbol: Symbol, lexeme: &str) -> bool {
        let types: Vec<_> = self.lexicon()[symbol].types().collect();
        let mut corrected = false;
        for id in types {
            let known = &mut self.types[id.0];
            let lexeme =
                known.terminator.and_then(|end| lexeme.strip_suffix(end)).unwrap_or(lexeme);
            if !known.learner.includes(lexeme) {
                known.learner.teach(lexeme);
                corrected = true;
            }
        }
        let version = self.lexicon().version;
        self.adopt_reserved_words();
        if corrected {
            self.refresh();
        }
        self.lexicon().version != version
    }

    /// The oracle refuses a lexeme where it takes the witness of its symbol.
    fn forbid_lexeme(&mut self, culprit: &Culprit, symbol: Symbol) {
        let (gaps, site, lexeme) = (self.gaps(), culprit.site(), culprit.original());
        if self.correct_types(symbol, lexeme) || self.lexicon()[symbol].automaton().is_none() {
            return;
        }
        if self.is_duplicate(culprit) {
            self.notices.insert(
                "The oracle refuses some names when they are used twice, which is beyond syntax."
                    .to_owned(),
            );
        } else if !gaps.fits(&site, &self.lexicon()[symbol].witnesses[0])
            && !gaps.fits(
                &site,
                &self.lexicon()[symbol].witnesses[self.lexicon()[symbol].witnesses.len() / 2],
            )
        {
            // Only a name that stands elsewhere is accepted.
        } else if Family::of(gaps, &site, &culprit.canonical) == Family::Word
            && lexeme.chars().count() > 1
            && mutants(lexeme).iter().all(|mutant| gaps.fits(&site, mutant))
        {
            self.firm_words.insert(lexeme.to_owned());
            match self.lexicon().literal_for(lexeme) {
                Some(soft) => self.change(soft, |token| token.role = Role::Global),
                None => self.add_pattern(
                    Pattern::Literal { text: lexeme.to_owned(), any_case: false },
                    Role::Global,
                ),
            }
        } else {
            let count = self.types.len();
            self.add_type(vec![site], &culprit.canonical, Role::Global, None);
            if let Some(new) = self.types.get_mut(count) {
                new.learner.teach(lexeme);
                self.refresh();
            }
        }
    }

    /// Whether the lexeme is accepted once the others of its kind have been renamed.
    fn is_duplicate(&self, culprit: &Culprit) -> bool {
        let Ok(lexemes) = self.lexicon().lex(&culprit.text) else { return false };
        let word = self.lexicon().word(&lexemes);
        let position = lexemes
            .iter()
            .filter(|lexeme| !self.lexicon().is_trivia(lexeme.symbol))
            .position(|lexeme| lexeme.span == culprit.span);
        let sentences = &self.structure.language;
        // Spelling the word after itself gives every name a spelling that it does not have yet.
        [word.clone(), word.repeat(2)].iter().any(|spelled| {
            let mut pieces = sentences.spell(spelled).split_off(spelled.len() - word.len());
            position.inspect(|&position| pieces[position] = culprit.original()).is_some()
                && self.gaps().asker.accepts(&sentences.join(&pieces))
        })
    }
}
