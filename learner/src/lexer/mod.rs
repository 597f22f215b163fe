//! The lexer stage: finds blanks, comments, keywords, marks and token types.
//!
//! The examples propose and the oracle confirms. A text is cut with the tokens so far and written
//! out again, with blanks between all lexemes and made-up names and values. If the oracle accepts
//! that, one query has confirmed the whole text. If not, bisection finds a place to mend.
//!
//! | module | its job |
//! | --- | --- |
//! | [`spacing`] | what may stand between tokens |
//! | [`tokenise`] | finds the place where a text is cut wrongly |
//! | [`free_text`] | finds the string or comment around that place |
//! | [`free_tokens`], [`words`] | make or extend the token for it |
//! | [`openers`] | strings and comments that start alike, or that no example shows |
//! | [`quoted`], [`code`] | prefixes, suffixes and code in quoted text |
//! | [`family`] | which type a name or a number belongs to |
//! | [`touching`] | tokens that no blank may follow |
//! | [`types`], [`token_type`] | choose the contexts of a type, and learn its automaton |
//! | [`unspaced`], [`compounds`] | the same for a language without blanks |
//! | [`layout`], [`directives`], [`lines`] | line ends and indentation that matter |
//! | [`keywords`] | which words are reserved, and where |
//! | [`refute`] | mends tokens that match too much |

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
mod keywords;
mod layout;
pub(crate) mod lexicon;
mod lines;
pub(crate) mod matcher;
mod membership;
mod openers;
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
use regex_syntax::hir::ClassUnicode;

use self::context::{Context, Tester, is_word};
use self::lexicon::{Kin, Lexicon, Readings, Token};
use self::lines::LineRule;
use self::matcher::Matcher;
use self::membership::Extent;
use self::spacing::{Grain, Spacing};
use self::token_type::TokenType;
use self::witness::Witness;
use crate::network::{CharState, Shape, StateId, Terminal};
use crate::present::class;
use crate::query::{Asked, Queries, Search};
use crate::{Purpose, tuning};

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
        let texts = || texts.iter().copied().step_by(stride);
        self.surveyed = texts().map(str::to_owned).collect();
        let grain = self.spacing.grain;
        for text in texts().filter(|it| grain == Grain::Whole && !it.is_empty()) {
            if self.lexicon.next(text, None).is_none_or(|it| it.1 < text.len()) {
                self.admit_member(&Context::of(text, 0..text.len()), None, text, None)?;
            }
        }
        let (start, mut compounds) = (self.clone(), Vec::new());
        loop {
            texts().try_for_each(|it| self.tokenise(it).map(drop))?;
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

    /// Members of a type that differ from its witness, to try where that stands.
    pub fn unusual_members(&self, id: TokenId) -> Vec<String> {
        let learner = self.types.get(&id).filter(|_| !self.linked.contains(&id));
        let Some(learner) = learner else { return Vec::new() };
        let mut members = learner.richest();
        members.truncate(tuning::MEMBERS_AUDITED / 2);
        if learner.definition.is_single {
            members.extend(context::marks().map(String::from));
        } else if learner.definition.extent == Extent::Tight {
            let cover = learner.cover();
            let stride = cover.len().div_ceil(tuning::MEMBERS_AUDITED).max(1);
            members.extend(
                cover
                    .into_iter()
                    .rev()
                    .step_by(stride)
                    .filter(|it| !it.starts_with(char::is_alphabetic)),
            );
        }
        members.retain(|it| self.readings_of(id, it).is_some_and(|it| it.contains(id)));
        members
    }

    /// Lexemes of closed free text that its type refuses, and that some place may take: with another
    /// mark in the body, or with another token, as `"&lt;"` has.
    pub fn richer_texts(&self, id: TokenId) -> Vec<String> {
        let Some(learner) = self.types.get(&id).filter(|it| it.definition.extent == Extent::Closed)
        else {
            return Vec::new();
        };
        let cover = learner.cover();
        let Some((open, close)) = cover.iter().find_map(|it| it.split_once('q')) else {
            return Vec::new();
        };
        let covers = self
            .types
            .values()
            .filter(|it| it.definition.extent == Extent::Tight)
            .flat_map(|it| it.cover().into_iter().take(2));
        let literals =
            self.lexicon.tokens.iter().filter_map(|it| it.matcher.literal()).map(str::to_owned);
        let parts =
            covers.chain(literals).filter(|it| !it.starts_with(is_word) && !it.contains(close));
        let texts = parts.map(|it| format!("{open}q{it}{close}"));
        texts.filter(|it| !self.lexicon[id].matcher.matches(it)).take(tuning::MARKS_TRIED).collect()
    }

    /// Takes the end of a text for a line end only after a line break.
    pub fn demand_last_break(&mut self) {
        Rc::make_mut(&mut self.lexicon).needs_last_break = true;
    }

    /// Starts to count anew how often each type is refused.
    pub fn forget_doubts(&mut self) {
        self.doubts.clear();
    }

    /// Lexemes that the oracle refuses only for their length or their value, each in its context.
    pub fn past_limits(&self) -> impl Iterator<Item = String> {
        let types = self.types.values();
        types.filter_map(|it| Some(it.definition.context.with(&[it.past_limit.as_ref()?])))
    }

    fn find_blanks(&mut self, texts: &[&str]) -> Asked {
        let (tester, _charge) = (self.tester, self.tester.queries.charge(Purpose::Boundaries));
        if !self.is_spaced() {
            self.push(Shape::Automaton(vec![CharState::default()]), Role::Trivia, " ");
            self.are_letters_tokens = self.are_letters_tokens(texts)?;
            return Ok(());
        }
        let mut blanks = self.spacing.blanks(tester)?;
        let is_broken_freely = class::contains(&blanks, '\n');
        let is_indented = !is_broken_freely && self.is_indentation_needed(texts)?;
        let mark = match is_broken_freely || is_indented {
            true => None,
            false => self.find_mark_for_breaks(texts)?,
        };
        if is_indented || mark.is_some() {
            blanks.union(&class::of(['\n', '\r']));
        }
        let state = |accepting, edges: &[(&ClassUnicode, usize)]| CharState {
            accepting,
            edges: edges.iter().map(|&(class, to)| (class.clone(), StateId(to))).collect(),
        };
        let run = vec![state(false, &[(&blanks, 1)]), state(true, &[(&blanks, 1)])];
        self.push(Shape::Automaton(run.clone()), Role::Trivia, " ");
        if is_indented {
            self.admit_indentation();
            return Ok(());
        } else if let Some(mark) = mark {
            let mark = self.literal(&mark);
            self.set_lines(LineRule::StandsFor { mark, is_eager: true });
        }

        let line = texts.iter().find(|it| it.contains('\n') && !class::contains(&blanks, '\n'));
        if let Some(text) = line.map(|it| it.replace("\r\n", "\n")) {
            let [feed, back] = ['\n', '\r'].map(|c| class::of([c]));
            let mut states = vec![state(false, &[(&feed, 1)]), state(true, &[])];
            // After free text a CR would pass for a part of that, so several texts are tried.
            let lines = texts.iter().filter(|it| it.trim_end().contains('\n'));
            let few = Vec::from_iter(lines.take(tuning::LINKS_TRIED));
            let ends_lines = |text: &str, end: &str| {
                tester.queries.accepts(&text.replace("\r\n", "\n").replace('\n', end))
            };
            let ends_all = |end| few.iter().all_ok(|it| ends_lines(it, end));
            if !class::contains(&blanks, '\r') && ends_lines(&text, "\r\n")? && ends_all("\r\n")? {
                let is_alone = !few.is_empty() && ends_all("\r")?;
                states[0].edges.push((back, StateId(2)));
                states.push(state(is_alone, &[(&feed, 1)]));
            }
            self.push(Shape::Automaton(states), Role::Global, "\n");
        }

        let few = || {
            texts
                .iter()
                .step_by(texts.len().div_ceil(tuning::TEXTS_SURVEYED / 4).max(1))
                .chain(texts.iter().find(|it| it.starts_with(' ') || it.starts_with('\n')))
        };
        let is_tight_at =
            |place: fn(&str) -> usize| few().any_ok(|it| Ok(!tester.takes_blank(it, place(it))?));
        let (tight_start, tight_end) = (is_tight_at(|_| 0)?, is_tight_at(str::len)?);
        let is_blank = |c| class::contains(&blanks, c);
        let lexicon = Rc::make_mut(&mut self.lexicon);
        lexicon.tight_start = tight_start;
        lexicon.tight_end = tight_end && !texts.iter().any(|it| it.ends_with(is_blank));
        if tight_start && few().any_ok(|it| tester.takes_blank(it, 0))? {
            // Only some sentences may start with blanks, so there they are a token.
            let id = self.push(Shape::Automaton(run), Role::Global, " ");
            self.change(id, |token| token.gate = Some(BTreeSet::from([None])));
        }
        Ok(())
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

    /// The readings of `text` where the token `id` may stand, if it is one lexeme there.
    fn readings_of(&self, id: TokenId, text: &str) -> Option<Readings> {
        // No token has this id, so it opens no gate.
        let anywhere = Some(TokenId(usize::MAX));
        let previous = self.lexicon[id].gate.iter().flatten().next().map_or(anywhere, |it| *it);
        let (readings, length) = self.lexicon.next(text, previous)?;
        // Every touching variant matches at the end of a text.
        (length == text.len()).then(|| readings.filter(|it| self.lexicon.loose(it) == it))
    }

    /// Brings the order of the tokens and their witnesses up to date.
    fn refresh(&mut self) {
        let covers: BTreeMap<TokenId, Vec<String>> =
            self.types.iter().map(|(&id, it)| (id, it.cover())).collect();
        let lexicon = &self.lexicon;
        // A type comes after those whose witnesses it matches, so that they keep them. Otherwise the
        // newer comes first, as it was made for what the older was wrong about.
        let witnesses = Vec::from_iter(covers.keys().map(|&id| (id, lexicon[id].witness.text(0))));
        let width = |id: TokenId| {
            let id = lexicon.loose(id);
            let matched =
                witnesses.iter().filter(|it| it.0 != id && lexicon[id].matcher.matches(&it.1));
            let (count, is_wider) = (matched.clone().count(), matched.clone().any(|it| it.0 < id));
            (
                count,
                if is_wider || lexicon[id].is_literal() { id.0 as isize } else { -(id.0 as isize) },
            )
        };
        let mut order = Vec::from_iter(lexicon.ids());
        order.sort_by_cached_key(|&id| {
            let token = &lexicon[id];
            let is_blank = token.role() == Role::Trivia && id.0 == 0;
            let is_touching = token.kin == Some(Kin::Touching);
            let is_first = token.gate.is_some() && !token.is_bare;
            (!is_first, !is_blank, !token.is_bare, !token.is_literal(), width(id), !is_touching)
        });
        Rc::make_mut(&mut self.lexicon).arrange(order);

        for id in self.lexicon.ids() {
            let is_own = |text: &str| self.readings_of(id, text).is_some_and(|it| it.first() == id);
            let token = &self.lexicon[id];
            let mut witness = self.lexicon[token.model.unwrap_or(id)].witness.clone();
            if let Some(cover) = covers.get(&id).filter(|it| !it.is_empty()) {
                let is_plain = |text: &str| {
                    text.contains(['q', '1', '~']) && text.chars().all(|c| c.is_ascii_graphic())
                };
                let current = witness.text(0);
                let is_seed = !self.lexicon[id].is_chosen;
                if is_seed || !is_own(&current) || !self.lexicon[id].matcher.matches(&current) {
                    let plain = cover
                        .iter()
                        .min_by_key(|it| (!is_own(it), !is_plain(it), it.len(), !it.contains('q')));
                    let plain = plain.filter(|it| is_own(it) || !is_own(&current));
                    let is_fit = |text: &str| !self.linked.contains(&id) && is_own(text);
                    witness = plain.map_or(witness, |it| Witness::like(it, is_fit));
                }
            }
            let readings = match token.model_if(Kin::Touching) {
                Some(model) => Some(Readings::only(id).then(self.lexicon[model].readings)),
                None => self.readings_of(id, &witness.text(0)).filter(|it| it.first() == id),
            };
            let sealed =
                self.types.get(&id).filter(|_| !self.is_spaced()).and_then(|it| it.sealed());
            let token = &mut Rc::make_mut(&mut self.lexicon).tokens[id.0];
            token.sealed = sealed;
            token.is_chosen |= covers.get(&id).is_some_and(|it| !it.is_empty());
            (token.witness, token.readings) = (witness, readings.unwrap_or(Readings::only(id)));
        }
    }
}
