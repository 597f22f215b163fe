//! The lexer under construction: literals and types, and the symbols that they make.
//!
//! Types may overlap, so a symbol is a literal or a *cell*: the lexemes that belong to exactly the
//! same types. A symbol keeps its number for as long as its witness keeps it apart from the others,
//! so what was learned about the structure survives when a type is added.

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::{Pattern, Role};
use regex_syntax::hir::ClassUnicode;

use super::automaton::Automaton;
use super::delimiters;
use crate::characters::{PLAIN, contains};
use crate::network::{Network, Place, Run, Shape, StateId, Symbol, Terminal};
use crate::structure::Word;

/// The position of a type in the learner's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TypeId(pub usize);

/// What a symbol stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Pattern(Pattern),
    Cell(BTreeSet<TypeId>),
    Blanks,
}

#[derive(Clone, Debug)]
enum Matcher {
    Pattern(Pattern),
    Automaton(Automaton),
}

/// One symbol.
#[derive(Clone, Debug)]
pub(super) struct Token {
    pub key: Key,
    matcher: Matcher,
    /// Members to show to the oracle, as many different ones as a sentence is likely to need.
    pub witnesses: Vec<String>,
    /// Members that between them show its every form.
    pub cover: Vec<String>,
    pub not_before: ClassUnicode,
    pub role: Role,
    /// Its witness has turned out to belong to another symbol.
    pub retired: bool,
    /// It would swallow the blank after it, and perhaps more.
    pub takes_spacer: bool,
}

impl Token {
    pub fn literal(&self) -> Option<&str> {
        match &self.key {
            Key::Pattern(Pattern::Literal { text, .. }) => Some(text),
            _ => None,
        }
    }

    pub fn automaton(&self) -> Option<&Automaton> {
        match &self.matcher {
            Matcher::Automaton(automaton) => Some(automaton),
            Matcher::Pattern(_) => None,
        }
    }

    pub fn types(&self) -> impl Iterator<Item = TypeId> + '_ {
        let cell = if let Key::Cell(types) = &self.key { Some(types) } else { None };
        cell.into_iter().flatten().copied()
    }

    /// Lower wins a tie: literals, then cells of more types.
    fn precedence(&self) -> (bool, std::cmp::Reverse<usize>) {
        (self.literal().is_none(), std::cmp::Reverse(self.types().count()))
    }

    pub fn may_start_with(&self, c: char) -> bool {
        match &self.matcher {
            Matcher::Pattern(_) => self.cover.iter().any(|sample| sample.starts_with(c)),
            Matcher::Automaton(automaton) => automaton.next(StateId(0), c).is_some(),
        }
    }

    fn longest_match(&self, text: &str) -> Option<usize> {
        let allowed = |&end: &usize| !text[end..].starts_with(|c| contains(&self.not_before, c));
        match &self.matcher {
            Matcher::Pattern(pattern) => delimiters::match_length(pattern, text).filter(allowed),
            Matcher::Automaton(automaton) => automaton.matches(text).filter(allowed).last(),
        }
    }

    pub fn terminal(&self) -> Terminal {
        let shape = match &self.matcher {
            Matcher::Pattern(pattern) => Shape::Pattern(pattern.clone()),
            Matcher::Automaton(automaton) => Shape::Automaton(automaton.0.clone()),
        };
        Terminal { shape, not_before: self.not_before.clone(), role: self.role }
    }
}

/// A symbol where it was found in a text.
#[derive(Clone, Debug)]
pub(super) struct Lexeme {
    pub symbol: Symbol,
    pub span: Range<usize>,
}

/// All the symbols.
#[derive(Clone, Debug, Default)]
pub(super) struct Lexicon {
    tokens: Vec<Token>,
    /// The symbols in use, in the order in which they win ties.
    by_precedence: Vec<Symbol>,
    /// For each ASCII character, those of them that can start with it.
    by_first: Vec<Vec<Symbol>>,
    pub tight_start: bool,
    pub tight_end: bool,
    /// Counts the changes, so that a caller can tell whether it made any.
    pub version: usize,
}

impl std::ops::Index<Symbol> for Lexicon {
    type Output = Token;

    fn index(&self, symbol: Symbol) -> &Token {
        &self.tokens[usize::from(symbol.0)]
    }
}

impl Lexicon {
    /// The symbols in use, trivia included, in the order in which they win ties.
    pub fn symbols(&self) -> &[Symbol] {
        &self.by_precedence
    }

    pub fn find(&self, key: &Key) -> Option<Symbol> {
        self.symbols().iter().copied().find(|&symbol| self[symbol].key == *key)
    }

    pub fn change(&mut self, symbol: Symbol, change: impl FnOnce(&mut Token)) {
        let token = &mut self.tokens[usize::from(symbol.0)];
        let before = (token.role, token.not_before.clone(), token.retired);
        change(token);
        self.version +=
            usize::from(before != (token.role, token.not_before.clone(), token.retired));
        self.sort();
    }

    fn sort(&mut self) {
        let symbols =
            (0..self.tokens.len() as u16).map(Symbol).filter(|&symbol| !self[symbol].retired);
        let mut symbols: Vec<Symbol> = symbols.collect();
        symbols.sort_by_key(|&symbol| self[symbol].precedence());
        let starting = |c: char| {
            symbols.iter().copied().filter(|&symbol| self[symbol].may_start_with(c)).collect()
        };
        self.by_first = ('\0'..='\x7f').map(starting).collect();
        self.by_precedence = symbols;
    }

    fn push(&mut self, key: Key, matcher: Matcher, role: Role) -> Symbol {
        let (witnesses, cover, not_before) = (Vec::new(), Vec::new(), ClassUnicode::empty());
        self.tokens.push(Token {
            key,
            matcher,
            witnesses,
            cover,
            not_before,
            role,
            retired: false,
            takes_spacer: false,
        });
        self.version += 1;
        self.sort();
        Symbol(self.tokens.len() as u16 - 1)
    }

    /// Adds a literal, or nested or counted delimiters.
    pub fn add_pattern(&mut self, pattern: Pattern, role: Role) {
        if self.find(&Key::Pattern(pattern.clone())).is_none() {
            let samples = delimiters::samples(&pattern);
            // A literal in any case takes over the symbol of one that was known in a single case.
            let is_included = |symbol: &Symbol| {
                self[*symbol]
                    .literal()
                    .is_some_and(|old| delimiters::match_length(&pattern, old) == Some(old.len()))
            };
            let old = self.symbols().iter().copied().find(is_included);
            let (key, matcher) = (Key::Pattern(pattern.clone()), Matcher::Pattern(pattern));
            let symbol = old.unwrap_or_else(|| self.push(key.clone(), matcher.clone(), role));
            self.version += 1;
            self.change(symbol, |token| {
                (token.key, token.matcher, token.role) = (key, matcher, role);
                (token.witnesses, token.cover) = (samples[..1].to_vec(), samples);
            });
        }
    }

    pub fn set_blanks(&mut self, blanks: &ClassUnicode) {
        if let Some(old) = self.find(&Key::Blanks) {
            self.change(old, |token| token.retired = true);
        }
        self.push(Key::Blanks, Matcher::Automaton(Automaton::run_of(blanks)), Role::Trivia);
    }

    /// Makes the cells anew from the types. Returns whether an old symbol is now rendered differently.
    pub fn set_types(&mut self, types: &[(Automaton, Role)], spacer: char) -> bool {
        let mut cells = self.cells(types, spacer);
        let mut revised = false;
        for token in self
            .tokens
            .iter_mut()
            .filter(|token| !token.retired && matches!(token.key, Key::Cell(_)))
        {
            let heir =
                cells.iter().position(|cell| cell.witnesses.first() == token.witnesses.first());
            let heir = heir.or_else(|| {
                cells.iter().position(|cell| cell.key == token.key && cell.role == token.role)
            });
            let Some(cell) = heir.map(|index| cells.remove(index)) else {
                (token.retired, revised) = (true, true);
                continue;
            };
            revised |= cell.witnesses != token.witnesses;
            let role = if token.role == Role::Contextual { token.role } else { cell.role };
            *token = Token { not_before: token.not_before.clone(), role, ..cell };
        }
        self.tokens.extend(cells);
        self.version += 1;
        self.sort();
        revised
    }

    /// The cells that hold a lexeme which is no literal.
    fn cells(&self, types: &[(Automaton, Role)], spacer: char) -> Vec<Token> {
        const WITNESSES: usize = 40;
        let owners = |text: &str| -> BTreeSet<TypeId> {
            (0..types.len()).filter(|&index| types[index].0.accepts(text)).map(TypeId).collect()
        };
        let mut meets: Vec<(BTreeSet<TypeId>, Automaton)> = Vec::new();
        for (index, (automaton, _)) in types.iter().enumerate() {
            let with = |(cell, meet): &(BTreeSet<TypeId>, Automaton)| {
                (
                    cell.iter().copied().chain([TypeId(index)]).collect(),
                    meet.intersection(automaton),
                )
            };
            let new: Vec<_> =
                meets.iter().map(with).filter(|(_, meet)| !meet.0[0].edges.is_empty()).collect();
            meets.push((BTreeSet::from([TypeId(index)]), automaton.clone()));
            meets.extend(new.into_iter().take(MAX_CELLS.saturating_sub(meets.len())));
        }
        let cell = |(cell, automaton): (BTreeSet<TypeId>, Automaton)| {
            let is_own = |text: &String| owners(text) == cell && self.literal_for(text).is_none();
            let mut cover = automaton.cover();
            let overlaps = |&index: &usize| cover.iter().any(|text| types[index].0.accepts(text));
            let others: Vec<usize> = (0..types.len())
                .filter(|&index| !cell.contains(&TypeId(index)))
                .filter(overlaps)
                .collect();
            cover.extend(others.into_iter().flat_map(|index| automaton.outside(&types[index].0)));
            // A literal may hide the one member that shows an edge; its neighbours then stand in.
            let stand_in =
                |text: String| std::iter::once(text.clone()).chain(variants(&text)).find(is_own);
            let cover: Vec<String> = cover.into_iter().filter_map(stand_in).collect();
            let family =
                |text: &String| variants(text).filter(is_own).take(WITNESSES).collect::<Vec<_>>();
            let mut plain: Vec<&String> = cover.iter().collect();
            plain.sort_by_key(|text| {
                (
                    !text.is_ascii(),
                    text.len(),
                    text.chars().filter(|c| !c.is_alphanumeric()).count(),
                )
            });
            let varied =
                plain.iter().take(8).map(|text| family(text)).find(|family| family.len() > 3);
            let witnesses = varied.or_else(|| plain.first().map(|&text| vec![text.clone()]))?;
            let is_trivia = cell.iter().any(|id| types[id.0].1 == Role::Trivia);
            let role = if is_trivia { Role::Trivia } else { Role::Global };
            let takes_spacer = automaton.accepts(&format!("{}{spacer}", witnesses[0]));
            let (key, matcher) = (Key::Cell(cell), Matcher::Automaton(automaton));
            Some(Token {
                key,
                matcher,
                witnesses,
                cover,
                not_before: ClassUnicode::empty(),
                role,
                retired: false,
                takes_spacer,
            })
        };
        meets.into_iter().filter_map(cell).collect()
    }

    /// The literal that matches all of `text`.
    pub fn literal_for(&self, text: &str) -> Option<Symbol> {
        self.symbols().iter().copied().find(|&symbol| match &self[symbol].matcher {
            Matcher::Pattern(pattern) => {
                delimiters::match_length(pattern, text) == Some(text.len())
            }
            Matcher::Automaton(_) => false,
        })
    }

    /// The longest match at the start of `text` among the symbols for which `competes` holds.
    pub fn longest(
        &self,
        text: &str,
        competes: impl Fn(Symbol) -> bool,
    ) -> Option<(Symbol, usize)> {
        let symbols = self
            .by_first
            .get(usize::from(*text.as_bytes().first()?))
            .unwrap_or(&self.by_precedence);
        let matches =
            symbols.iter().filter_map(|&symbol| Some((symbol, self[symbol].longest_match(text)?)));
        matches
            .filter(|&(symbol, _)| competes(symbol))
            .min_by_key(|&(_, length)| std::cmp::Reverse(length))
    }

    /// The lexemes of a text, trivia included, or the offset where nothing matches. Every symbol competes.
    pub fn lex(&self, text: &str) -> Result<Vec<Lexeme>, usize> {
        let (mut lexemes, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let (symbol, length) = self.longest(&text[at..], |_| true).ok_or(at)?;
            lexemes.push(Lexeme { symbol, span: at..at + length });
            at += length;
        }
        Ok(lexemes)
    }

    /// The lexemes of a text, with a new literal for each character at which nothing matches.
    pub fn lex_by_force(&mut self, text: &str) -> Vec<Lexeme> {
        loop {
            let at = match self.lex(text) {
                Ok(lexemes) => return lexemes,
                Err(at) => at,
            };
            let literal =
                Pattern::Literal { text: text[at..].chars().take(1).collect(), any_case: false };
            match self.find(&Key::Pattern(literal.clone())) {
                Some(guarded) => {
                    self.change(guarded, |token| token.not_before = ClassUnicode::empty())
                }
                None => self.add_pattern(literal, Role::Global),
            }
        }
    }

    /// The lexemes of a text that the network accepts. A contextual symbol competes where it can be read.
    pub fn parse(&self, network: &Network, text: &str) -> Option<Vec<Lexeme>> {
        let (mut lexemes, mut at, mut run) = (Vec::new(), 0, Run::new(Place::START));
        while at < text.len() {
            let competes =
                |symbol| self[symbol].role != Role::Contextual || run.can_read(network, symbol);
            let (symbol, length) = self.longest(&text[at..], competes)?;
            (self.is_trivia(symbol) || run.read(network, symbol)).then_some(())?;
            lexemes.push(Lexeme { symbol, span: at..at + length });
            at += length;
        }
        let is_loose =
            |lexeme: Option<&Lexeme>| lexeme.is_some_and(|lexeme| self.is_trivia(lexeme.symbol));
        let too_loose = self.tight_start && is_loose(lexemes.first())
            || self.tight_end && is_loose(lexemes.last());
        (run.can_end(network) && !too_loose).then_some(lexemes)
    }

    pub fn is_trivia(&self, symbol: Symbol) -> bool {
        self[symbol].role == Role::Trivia
    }

    /// The symbols of the lexemes that are not trivia.
    pub fn word(&self, lexemes: &[Lexeme]) -> Word {
        lexemes
            .iter()
            .map(|lexeme| lexeme.symbol)
            .filter(|&symbol| !self.is_trivia(symbol))
            .collect()
    }
}

/// Overlapping types make no more cells than this.
const MAX_CELLS: usize = 64;

/// The text with its last letter or digit replaced by each other one, and then by two.
fn variants(text: &str) -> impl Iterator<Item = String> + '_ {
    let slot = text.char_indices().rfind(|(_, c)| c.is_alphanumeric());
    slot.into_iter().flat_map(move |(at, old)| {
        let foreign = (0..24)
            .filter_map(move |offset| char::from_u32(u32::from(old) + offset))
            .filter(move |_| !old.is_ascii());
        let alike = move || {
            PLAIN
                .chars()
                .filter(move |&c| crate::characters::kind_of(c) == crate::characters::kind_of(old))
                .chain(foreign.clone())
        };
        let pairs = alike.clone()().take(4).flat_map({
            let alike = alike.clone();
            move |first| alike().map(move |second| format!("{first}{second}"))
        });
        alike()
            .map(String::from)
            .chain(pairs)
            .map(move |new| [&text[..at], &new, &text[at + old.len_utf8()..]].concat())
    })
}
