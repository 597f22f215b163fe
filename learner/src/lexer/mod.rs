//! The lexer stage: finds blanks, comments, keywords, marks and token types.
//!
//! The examples propose and the oracle confirms. A text is cut with the tokens so far and written
//! out again, with blanks between all lexemes and made-up names and values. If the oracle accepts
//! that, one query has confirmed the whole text. If not, bisection finds a place to mend.
//!
//! | module | its job |
//! | --- | --- |
//! | [`junk`] | the text that shows where free text is |
//! | [`spacing`], [`blanks`] | what may stand between tokens |
//! | [`tokenise`] | finds the place where a text is cut wrongly |
//! | [`free_text`] | finds the string or comment around that place |
//! | [`free_tokens`], [`words`] | make or extend the token for it |
//! | [`openers`] | strings and comments that start alike, or that no example shows |
//! | [`quoted`], [`code`] | prefixes, suffixes and code in quoted text |
//! | [`family`] | which type a name or a number belongs to |
//! | [`touching`] | tokens that no blank may follow |
//! | [`types`], [`token_type`] | choose the contexts of a type, and learn its automaton |
//! | [`unspaced`], [`compounds`] | the same for a language without blanks |
//! | [`layout`], [`directives`] | line ends and indentation that matter |
//! | [`keywords`] | which words are reserved, and where |
//! | [`order`] | which token wins a tie, and its witness |
//! | [`members`], [`refute`] | test tokens at their places, and mend those that match too much |

mod blanks;
mod code;
mod compounds;
pub(crate) mod context;
mod delimiters;
mod directives;
mod export;
mod family;
mod free_text;
mod free_tokens;
mod gated;
mod junk;
mod keywords;
mod layout;
pub(crate) mod lexicon;
pub(crate) mod matcher;
mod members;
mod membership;
mod openers;
mod order;
mod quoted;
pub mod refute;
pub(crate) mod spacing;
mod token_type;
mod tokenise;
mod touching;
mod types;
mod unspaced;
mod witness;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ostend_grammar::{Pattern, Role, TokenId};

use self::context::{Context, Tester, is_word};
use self::lexicon::{Lexicon, Readings, Token};
use self::matcher::Matcher;
use self::spacing::{Grain, Spacing};
use self::token_type::TokenType;
use self::witness::Witness;
use crate::network::{Shape, Terminal};
use crate::query::{Asked, Queries, Search};
use crate::tuning;

/// The tokens so far, and what is needed to go on learning them.
#[derive(Clone)]
pub(crate) struct Lexer<'q, 'o> {
    tester: Tester<'q, 'o>,
    spacing: Spacing,
    lexicon: Rc<Lexicon>,
    types: BTreeMap<TokenId, TokenType>,
    /// The tokens for the rest of a line.
    rests: BTreeMap<TokenId, directives::Rest>,
    /// Types whose text recurs elsewhere in a sentence, so that it must always be the same.
    linked: BTreeSet<TokenId>,
    /// What confirmed texts have shown.
    seen: tokenise::Seen,
    /// The keywords that have been tried as names.
    classified: BTreeSet<TokenId>,
    /// For each token, characters that may follow it directly, so that no guard holds them.
    followers: BTreeSet<(TokenId, char)>,
    /// Those of them that the examples have.
    shown_followers: BTreeSet<(TokenId, char)>,
    /// Those that a sample was refused for, which no made-up text brings back.
    refused_followers: BTreeSet<(TokenId, char)>,
    /// The texts from which types were made.
    attempts: BTreeSet<String>,
    /// Whether the examples are so many that what only a made-up text shows is a quirk.
    is_ample: bool,
    /// How often each type has been refused for some characters.
    doubts: BTreeMap<(TokenId, String), usize>,
    /// Whether each letter is a token, in a language without blanks or names.
    are_letters_tokens: bool,
    /// The shortest examples.
    examples: Rc<[String]>,
    /// Those that were surveyed.
    surveyed: Rc<[String]>,
    /// Whether the text at hand is made up.
    pub is_guessing: bool,
    /// Whether enough texts have been seen to tell where only a name may stand.
    is_surveyed: bool,
    /// Accepted texts with tokens that no example has.
    pub suggestions: Vec<String>,
}

impl<'q, 'o> Lexer<'q, 'o> {
    /// A lexer without tokens.
    pub fn new(queries: &'q Queries<'o>, spacing: Spacing, is_ample: bool) -> Self {
        Lexer {
            tester: Tester { queries, junk: spacing.junk, is_spaced: spacing.is_spaced },
            are_letters_tokens: false,

            spacing,
            lexicon: Rc::default(),
            types: BTreeMap::new(),
            rests: BTreeMap::new(),
            linked: BTreeSet::new(),
            seen: tokenise::Seen::default(),
            classified: BTreeSet::new(),
            followers: BTreeSet::new(),
            shown_followers: BTreeSet::new(),
            refused_followers: BTreeSet::new(),
            attempts: BTreeSet::new(),
            is_ample,
            doubts: BTreeMap::new(),
            examples: Rc::default(),
            surveyed: Rc::default(),
            is_guessing: false,
            is_surveyed: false,
            suggestions: Vec::new(),
        }
    }

    /// Finds the tokens of `texts`, which come shortest first. Returns those that it has confirmed.
    pub fn survey<'t>(&mut self, texts: &[&'t str], dictionary: &[String]) -> Asked<Vec<&'t str>> {
        self.examples =
            texts.iter().take(tuning::TEXTS_SURVEYED).map(|&it| it.to_owned()).collect();
        let queries = self.tester.queries;
        queries.rehearsed(self, |it| it.find_blanks(texts))?;
        let stride = texts.len().div_ceil(tuning::TEXTS_CONFIRMED).max(1);
        let (all, texts) = (texts, || texts.iter().copied().step_by(stride));
        self.surveyed = texts().map(str::to_owned).collect();
        let grain = self.spacing.grain;
        for text in texts().filter(|it| grain == Grain::Whole && !it.is_empty()) {
            if self.lexicon.next(text, None).is_none_or(|it| it.1 < text.len()) {
                self.admit_member(&Context::of(text, 0..text.len()), None, text, None)?;
            }
        }
        let (start, mut compounds) = (self.clone(), Vec::new());
        loop {
            for (count, text) in texts().enumerate() {
                self.tokenise(text)?;
                let tried = count.max(self.examples.len());
                if 2 * self.seen.lost_to_breaks > tried && !self.spacing.has_lines {
                    // Most texts need line breaks that had passed for blanks.
                    let mut spacing = self.spacing.clone();
                    spacing.has_lines = true;
                    *self = Lexer::new(queries, spacing, self.is_ample);
                    return self.survey(all, dictionary);
                }
            }
            let few = Vec::from_iter(texts().take(tuning::TEXTS_SURVEYED));
            let is_open = !self.is_spaced()
                && grain == Grain::Compounds
                && compounds.len() < tuning::COMPOUNDS;
            let Some(compound) = is_open.then(|| self.find_compound(&few)).transpose()?.flatten()
            else {
                break;
            };
            // The parts of a compound have been taken for tokens, so all start anew.
            log::debug!("compound {:?}", compound.lexeme);
            compounds.push(compound);
            *self = start.clone();
            for it in &compounds {
                self.admit_member(&it.context, None, &it.lexeme, None)?;
            }
        }
        self.is_surveyed = true;
        self.find_suspending_brackets(&Vec::from_iter(texts()))?;
        if self.lexicon.lines.is_some() {
            texts().take(tuning::MARKS_TRIED).try_for_each(|it| self.test_lone_return(it))?;
        }
        self.find_wildcards()?;
        for id in Vec::from_iter(self.types.keys().copied()) {
            queries.rehearsed(self, |it| it.settle_type(id))?;
            queries.rehearsed(self, |it| it.settle_quoted(id))?;
        }
        let confirmed = texts().filter_ok(|it| self.tokenise(it))?;
        self.test_eagerness(&confirmed)?;
        queries.rehearsed(self, |it| it.find_reserved_words(&confirmed, dictionary))?;
        queries.rehearsed(self, Self::try_other_openers)?;
        self.continue_comments()?;
        for id in self.lexicon.ids() {
            // It was made for a mark that turned out to open or to be part of another token.
            let is_mark =
                self.lexicon[id].matcher.literal().is_some_and(|it| !it.contains(is_word));
            let is_seen = |it: TokenId| self.lexicon.loose(it) == self.lexicon.loose(id);
            if is_mark
                && self.lexicon[id].role() != Role::Trivia
                && !self.seen.predecessors.keys().copied().any(is_seen)
                && self.lexicon.implied_mark().is_none_or(|it| it.0 != id)
            {
                self.retire(id);
            }
        }
        Ok(confirmed)
    }

    /// Whether blanks may stand between tokens.
    pub fn is_spaced(&self) -> bool {
        self.tester.is_spaced
    }

    pub fn lexicon(&self) -> &Rc<Lexicon> {
        &self.lexicon
    }

    /// Takes the end of a text for a line end only after a line break.
    pub fn demand_last_break(&mut self) {
        Rc::make_mut(&mut self.lexicon).needs_last_break = true;
    }

    /// Starts to count anew how often each type is refused.
    pub fn forget_doubts(&mut self) {
        self.doubts.clear();
    }

    /// Adds a token.
    fn push(&mut self, shape: Shape, role: Role, witness: &str) -> TokenId {
        let (id, not_before) = (TokenId(self.lexicon.tokens.len()), self.guard_for(witness));
        let separator = if self.is_spaced() { " " } else { "" };
        Rc::make_mut(&mut self.lexicon).tokens.push(Token {
            matcher: Matcher::new(Terminal { shape, not_before, role }),
            witness: Witness::Fixed(witness.to_owned()),
            sealed: None,
            separator,
            gate: None,
            is_bare: false,
            is_open: false,
            is_unchecked: false,
            is_layout: false,
            may_name: None,
            is_chosen: false,
            has_junk: false,
            model: None,
            kin: None,

            readings: Readings::only(id),
        });
        self.refresh();
        id
    }

    /// Keeps a change to the tokens, unless it spoils a text that was confirmed. Returns whether it has.
    fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Asked) -> Asked<bool> {
        let before = self.clone();
        change(self)?;
        let is_kept = self.spares_confirmed(&before.lexicon)?;
        if !is_kept {
            log::debug!("taken back");
            *self = Lexer { attempts: std::mem::take(&mut self.attempts), ..before };
        }
        Ok(is_kept)
    }

    fn change(&mut self, id: TokenId, change: impl FnOnce(&mut Token)) {
        change(&mut Rc::make_mut(&mut self.lexicon).tokens[id.0]);
        self.refresh();
    }

    fn find_literal(&self, text: &str) -> Option<TokenId> {
        let lexicon = &self.lexicon;
        let mut literals =
            lexicon.ids().filter(|&id| lexicon[id].is_literal() && lexicon[id].model.is_none());
        literals.find(|&id| lexicon[id].matcher.matches(text))
    }

    /// The token for fixed text, which is added if it is new.
    pub fn literal(&mut self, text: &str) -> TokenId {
        self.find_literal(text).unwrap_or_else(|| {
            log::debug!("literal {text:?}");
            let pattern = Pattern::Literal { text: text.to_owned(), any_case: false };
            self.push(Shape::Pattern(pattern), Role::Global, text)
        })
    }

    /// The mark that a token starts and ends with.
    pub fn quote(&self, id: TokenId) -> Option<char> {
        types::quote(&self.lexicon[id].witness.text(0))
    }
}
