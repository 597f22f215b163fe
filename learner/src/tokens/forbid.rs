//! Narrowing the lexicon, when the oracle refuses a piece of a text and takes its stand-in.

use std::ops::Range;

use ostend_grammar::{Pattern, Role};

use super::TokenLearner;
use super::explain::words;
use super::gaps::Site;
use super::lexicon::Key;
use super::reconcile::Culprit;
use super::types::{Family, mutants};
use crate::characters::{class_of, kind_of, members_of};
use crate::network::Symbol;
use crate::structure::Kind;

impl TokenLearner<'_, '_> {
    /// The oracle refuses a gap that the lexer lets pass.
    pub(super) fn forbid_gap(
        &mut self,
        culprit: &Culprit,
        left: Option<Symbol>,
        right: Option<Symbol>,
    ) {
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
            if gap.is_empty() && self.join_across(&site) {
                return;
            }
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
            if let Some(blank) = refused.filter(|&blank| !self.examples_ignore(blank)) {
                self.promote_blank(blank);
            }
        } else if !self.correct_types(faulty.symbol, piece)
            && !gaps.fits(&site, &format!("{spacer}{piece}{spacer}"))
            && !gaps.fits(&site, &format!("{spacer}{piece}\n"))
        {
            self.promote_trivia(piece);
        }
    }

    /// Whether the blank may stand between all the tokens of every example. If so, the odd place that
    /// refuses it is not worth a token that every other place must mention.
    fn examples_ignore(&self, blank: char) -> bool {
        let (gaps, lexicon) = (self.gaps(), self.lexicon());
        self.examples.iter().all(|text| {
            let lexemes = lexicon.lex(text).unwrap_or_default();
            let solid = lexemes.iter().filter(|lexeme| !lexicon.is_trivia(lexeme.symbol));
            let pieces: Vec<&str> = solid.map(|lexeme| &text[lexeme.span.clone()]).collect();
            let takes = |gap: String| gaps.asker.accepts(&pieces.join(&gap));
            takes(format!("{0}{blank}{0}", gaps.spacer)) || !takes(gaps.spacer.to_string())
        })
    }

    /// Teaches a type the word that spans the site, if that is why its halves may not touch.
    fn join_across(&mut self, site: &Site) -> bool {
        let text = site.fill("");
        let spans =
            |word: &Range<usize>| word.start < site.before.len() && site.before.len() < word.end;
        let Some(word) = words(&text).find(spans).map(|word| &text[word]) else { return false };
        let mut types = self.types.iter_mut().filter(|known| !known.automaton.accepts(word));
        let Some(known) = types.find(|known| known.learner.includes(word)) else { return false };
        known.learner.teach(word);
        let learned = known.learner.automaton().accepts(word);
        self.refresh();
        learned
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
        self.change(left, |token| token.not_before.union(&class));
    }

    /// Drops a literal's guards against characters with which a type, having grown, is now the longer
    /// match. They would go on to forbid what only another case of the literal allows.
    pub(super) fn drop_needless_guards(&mut self, symbol: Symbol) {
        let token = &self.lexicon()[symbol];
        let Some(literal) = token.literal() else { return };
        let is_outmatched = |c: &char| {
            self.types.iter().any(|known| known.automaton.accepts(&format!("{literal}{c}")))
        };
        let needless = class_of(members_of(&token.not_before).filter(is_outmatched));
        if !needless.ranges().is_empty() {
            self.change(symbol, |token| token.not_before.difference(&needless));
        }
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
    pub(super) fn forbid_lexeme(&mut self, culprit: &Culprit, symbol: Symbol) {
        let (gaps, site, lexeme) = (self.gaps(), culprit.site(), culprit.original());
        if self.correct_types(symbol, lexeme) || self.lexicon()[symbol].automaton().is_none() {
            return;
        }
        let is_member = |text: &&String| {
            self.lexicon()[symbol].automaton().is_some_and(|automaton| automaton.accepts(text))
        };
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
            && (self.lexicon().literal_for(lexeme).is_some()
                || mutants(lexeme).iter().filter(is_member).all(|mutant| gaps.fits(&site, mutant)))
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
