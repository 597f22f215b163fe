//! Decides where one token ends and the next begins, in a network over characters.
//!
//! It goes by looks: words, numbers, quoted text, runs of marks, white space. Whatever it decides,
//! the language stays the same, for the caller checks the outcome.

use ostend_grammar::{TokenId, TokenSet};
use regex_syntax::hir::ClassUnicode;
use rustc_hash::FxHashSet;

use crate::network::StateId;
use crate::readable::class;
use crate::readable::pool::{Pool, START, Step};
use crate::readable::vocabulary::{CLOSERS, OPENERS, count};

/// With this many letters to choose from, a word is a name and no keyword.
const MANY_LETTERS: usize = 12;
/// With letters and this many marks to choose from, a stretch is free text.
const MANY_MARKS: usize = 12;
/// The most states inside a pair of quotes.
const LARGEST_QUOTE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Letter,
    Digit,
    Blank,
    LineEnd,
    Bracket,
    Mark,
    /// No character, but a whole token.
    Whole,
}

impl Sort {
    pub fn of(class: &ClassUnicode) -> Self {
        let Some(first) = class::chars(class).next() else { return Self::Whole };
        match first {
            _ if count(class, |c| c.is_alphabetic() || c == '_') > 0 => Self::Letter,
            c if c.is_numeric() => Self::Digit,
            '\n' | '\r' => Self::LineEnd,
            c if c.is_whitespace() => Self::Blank,
            c if OPENERS.contains(c) || CLOSERS.contains(c) => Self::Bracket,
            _ => Self::Mark,
        }
    }
}

/// What the token that is being read has been so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Start,
    /// A space or mark that belongs to whatever comes next.
    Lead,
    Keyword,
    Name,
    Number,
    /// A number that waits for a sign or a digit.
    Exponent,
    Marks,
    Quoted(TokenId),
    /// The closing quote, which may turn out to be doubled.
    Closed(TokenId),
    Blanks,
    CarriageReturn,
    /// Fixed text, which only a required space can still join.
    Fixed,
    Done,
}

pub struct Cutter<'p> {
    pool: &'p Pool,
    classes: &'p [ClassUnicode],
    fold_names: bool,
    sorts: Vec<Sort>,
    /// For each state, the symbols that it reads as part of a word.
    wordy: Vec<TokenSet>,
    /// For each state, how many letters it reads, and how many marks as part of a word.
    breadth: Vec<(usize, usize)>,
    /// The states in which something other than a word can end.
    between_tokens: FxHashSet<StateId>,
    /// The moves that can come straight after a word.
    after_word: FxHashSet<(TokenId, StateId)>,
    /// The moves that can come after something other than a mark.
    free: FxHashSet<(TokenId, StateId)>,
    /// The moves that can start a line.
    line_start: FxHashSet<(TokenId, StateId)>,
    /// The moves that open quoted text.
    quotes: FxHashSet<(TokenId, StateId)>,
}

impl<'p> Cutter<'p> {
    pub fn new(pool: &'p Pool, classes: &'p [ClassUnicode], fold_names: bool) -> Self {
        let sorts: Vec<Sort> = classes.iter().map(Sort::of).collect();
        let tally =
            |test: fn(char) -> bool| classes.iter().map(|it| count(it, test)).collect::<Vec<_>>();
        let (letters, marks) = (tally(char::is_alphabetic), tally(|c| c.is_ascii_punctuation()));
        let total = |counts: &[usize], symbols: &TokenSet| {
            symbols.iter().map(|it| counts[it.0]).sum::<usize>()
        };
        let is_word = |symbol: TokenId| sorts[symbol.0] <= Sort::Digit;
        let wordy = pool.states.iter().map(|state| {
            let mut wordy = TokenSet::new();
            for (step, symbols) in state.groups().into_iter().filter(|it| it.0.call.is_none()) {
                let symbols: TokenSet =
                    symbols.iter().filter(|it| sorts[it.0] != Sort::Whole).collect();
                let text = total(&marks, &symbols) >= MANY_MARKS && symbols.iter().any(is_word);
                let looping = pool[step.target]
                    .groups()
                    .remove(&step)
                    .filter(|it| total(&letters, it) >= MANY_LETTERS);
                let with_words = symbols.iter().any(is_word);
                let joins = |it: TokenId| {
                    with_words && looping.as_ref().is_some_and(|set| set.contains(it))
                };
                symbols
                    .iter()
                    .filter(|&it| text || is_word(it) || joins(it))
                    .for_each(|it| _ = wordy.insert(it));
            }
            wordy
        });
        let wordy: Vec<TokenSet> = wordy.collect();
        let breadth = wordy.iter().map(|it| (total(&letters, it), total(&marks, it))).collect();
        let empty = FxHashSet::default;
        let (after_word, free, line_start, quotes) = (empty(), empty(), empty(), empty());
        let mut cutter = Self {
            pool,
            classes,
            fold_names,
            between_tokens: FxHashSet::default(),
            sorts,
            wordy,
            breadth,
            after_word,
            free,
            line_start,
            quotes,
        };
        cutter.note_contexts();
        cutter
    }

    fn note_contexts(&mut self) {
        let pool = self.pool;
        let (mut after_word, mut free, mut line_start) = (Vec::new(), pool.callees(), vec![START]);
        free.push(START);
        self.between_tokens.extend(&free);
        for id in pool.ids() {
            for (&symbol, step) in &pool[id].moves {
                let sort = self.sorts[symbol.0];
                let word = self.wordy[id.0].contains(symbol);
                after_word.extend(word.then_some(step.target));
                let ends = step.call.is_some() || !word && !self.is_among(symbol, ".-+ ");
                self.between_tokens.extend(ends.then_some(step.target));
                line_start.extend((sort == Sort::LineEnd && !word).then_some(step.target));
                free.extend(
                    (word || step.call.is_some() || sort != Sort::Mark).then_some(step.target),
                );
            }
        }
        let moves_of = |mut states: Vec<StateId>| {
            states.sort_unstable();
            states.dedup();
            states.into_iter().flat_map(|id| self.moves(id)).collect()
        };
        (self.after_word, self.free, self.line_start) =
            (moves_of(after_word), moves_of(free), moves_of(line_start));
        let moves: FxHashSet<_> = pool.ids().flat_map(|id| self.moves(id)).collect();
        self.quotes = moves
            .into_iter()
            .filter(|&(symbol, target)| self.opens_quote(symbol, target))
            .collect();
    }

    /// The moves of a state that call nothing.
    fn moves(&self, id: StateId) -> impl Iterator<Item = (TokenId, StateId)> + use<'p> {
        let moves = self.pool[id].moves.iter().filter(|(_, step)| step.call.is_none());
        moves.map(|(&symbol, step)| (symbol, step.target))
    }

    /// Whether a symbol stands for none but these characters.
    fn is_among(&self, symbol: TokenId, chars: &str) -> bool {
        self.sorts[symbol.0] != Sort::Whole
            && class::chars(&self.classes[symbol.0]).all(|c| chars.contains(c))
    }

    fn is_namelike(&self, id: StateId) -> bool {
        self.breadth[id.0].0 >= MANY_LETTERS
    }

    /// Whether a state has to read on, and only symbols that pass a test.
    fn reads_only(&self, id: StateId, test: impl Fn(TokenId) -> bool) -> bool {
        let state = &self.pool[id];
        !state.accepting && state.moves.iter().all(|(&on, step)| step.call.is_none() && test(on))
    }

    /// Whether a mark starts text that only the same mark ends, and is no separator.
    fn opens_quote(&self, symbol: TokenId, body: StateId) -> bool {
        let text = self.breadth[body.0].1 >= MANY_MARKS;
        let separates = self.after_word.contains(&(symbol, body)) && !text;
        if self.sorts[symbol.0] != Sort::Mark || !self.is_namelike(body) || separates {
            return false;
        }
        let mut inside = vec![body];
        let mut next = 0;
        while let Some(&id) = inside.get(next) {
            if !self.reads_only(id, |_| true) || inside.len() > LARGEST_QUOTE {
                return false;
            }
            for (on, target) in self.moves(id) {
                if on != symbol && !inside.contains(&target) {
                    inside.push(target);
                }
            }
            next += 1;
        }
        true
    }

    /// Whether a state reads the inside of quoted text, though perhaps after an escape.
    fn is_text(&self, id: StateId) -> bool {
        self.breadth[id.0].1 >= MANY_MARKS
    }

    /// What a state can do once the word that it is in has ended.
    fn sequel(&self, id: StateId) -> (bool, Vec<(&TokenId, &Step)>) {
        let outside = |on: TokenId| !self.wordy[id.0].contains(on) && !self.is_among(on, ".-");
        (self.pool[id].accepting, self.pool[id].moves.iter().filter(|it| outside(*it.0)).collect())
    }

    /// Whether a word can go on from `from` through `via` and soon have the same sequel again.
    fn rejoins(&self, from: StateId, via: StateId) -> bool {
        let sequel = self.sequel(from);
        let mut reached = vec![via];
        for _ in 0..3 {
            if reached.iter().any(|&id| self.sequel(id) == sequel) {
                return sequel != (false, Vec::new());
            }
            let inner =
                |id: StateId| self.moves(id).filter(move |it| self.wordy[id.0].contains(it.0));
            reached = reached.into_iter().flat_map(inner).map(|it| it.1).collect();
            reached.sort_unstable();
            reached.dedup();
        }
        false
    }

    /// Whether a mark is the sign of a number that could do without it.
    fn is_sign(&self, from: StateId, symbol: TokenId, target: StateId) -> bool {
        let unsigned =
            |on: TokenId| self.pool[from].moves.get(&on) == self.pool[target].moves.get(&on);
        let numeric = |on: TokenId| {
            (self.sorts[on.0] == Sort::Digit || self.is_among(on, ".")) && unsigned(on)
        };
        self.is_among(symbol, "+-") && from != target && self.reads_only(target, numeric)
    }

    /// Whether a mark starts a name, or a comment to the end of the line.
    fn is_prefix(&self, symbol: TokenId, target: StateId) -> bool {
        let wordy = |on: TokenId| self.wordy[target.0].contains(on);
        let sigil =
            !self.after_word.contains(&(symbol, target)) && !self.is_among(symbol, "=<>,;:");
        let to_line_end =
            self.moves(target).all(|(on, _)| wordy(on) || self.sorts[on.0] == Sort::LineEnd);
        let comment =
            self.is_text(target) && to_line_end && self.line_start.contains(&(symbol, target));
        let starts_alone =
            self.moves(target).all(|it| !self.line_start.contains(&it) || self.is_text(target));
        comment && !self.is_among(symbol, ",")
            || sigil && starts_alone && self.is_namelike(target) && self.reads_only(target, wordy)
    }

    /// The mode after the first symbol of a token.
    fn first(&self, from: StateId, symbol: TokenId, target: StateId) -> Mode {
        let sort = self.sorts[symbol.0];
        let spelled =
            |on: TokenId| self.sorts[on.0] != Sort::Blank && self.sorts[on.0] != Sort::Bracket;
        let leads = !self.is_namelike(target) && self.reads_only(target, spelled);
        let has = |sort: Sort| self.moves(target).any(|it| self.sorts[it.0.0] == sort);
        match sort {
            _ if self.quotes.contains(&(symbol, target)) => Mode::Quoted(symbol),
            Sort::Digit if !self.is_namelike(target) => Mode::Number,
            _ if !self.fold_names && self.is_namelike(target) => Mode::Done,
            _ if self.wordy[from.0].contains(symbol) && self.is_namelike(target) => Mode::Name,
            _ if self.wordy[from.0].contains(symbol) => Mode::Keyword,
            Sort::Blank
                if self.is_among(symbol, " ")
                    && leads
                    && !has(Sort::Digit)
                    && self.pool[from].moves.get(&symbol)
                        != self.pool[target].moves.get(&symbol)
                    && !self.is_optional_space(from, target) =>
            {
                Mode::Lead
            }
            Sort::Blank => Mode::Blanks,
            Sort::LineEnd if self.is_among(symbol, "\r") => Mode::CarriageReturn,
            Sort::LineEnd => Mode::Done,
            Sort::Bracket => Mode::Fixed,
            _ if self.is_sign(from, symbol, target) => Mode::Number,
            _ if self.is_among(symbol, ".-")
                && leads
                && has(Sort::Letter)
                && self.after_word.contains(&(symbol, target)) =>
            {
                Mode::Lead
            }
            _ if self.is_prefix(symbol, target) => Mode::Name,
            _ => Mode::Marks,
        }
    }

    fn is_optional_space(&self, from: StateId, target: StateId) -> bool {
        self.moves(target).any(|(on, next)| self.pool[from].moves.get(&on) == Some(&Step::to(next)))
    }

    /// The mode after a move that calls nothing, or nothing if a new token starts with it.
    pub fn next(
        &self,
        mode: Mode,
        from: StateId,
        symbol: TokenId,
        target: StateId,
    ) -> Option<Mode> {
        let (sort, wordy) = (self.sorts[symbol.0], self.wordy[from.0].contains(symbol));
        let forced = self.pool[from].moves.len() == 1 && !self.pool[from].accepting;
        let inner = |on: TokenId| self.wordy[target.0].contains(on) || self.is_among(on, ".-");
        let digit = |on: TokenId| self.sorts[on.0] == Sort::Digit;
        let joins = || {
            self.is_among(symbol, ".-")
                && !self.is_shared_with_operator(from, target)
                && self.rejoins(from, target)
        };
        let padded =
            forced && self.is_among(symbol, " ") && !self.pool[target].moves.contains_key(&symbol);
        Some(match mode {
            _ if sort == Sort::Whole => return None,
            Mode::Start => self.first(from, symbol, target),
            Mode::Lead => match self.first(from, symbol, target) {
                Mode::Lead => Mode::Marks,
                Mode::Number => Mode::Number,
                other => other,
            },
            Mode::Quoted(quote) if symbol != quote => mode,
            // After an escape, the quote leads back into the text.
            Mode::Quoted(_)
                if !self.pool[from].moves.values().any(|it| it.target == from)
                    && self.is_text(target)
                    && self.reads_only(target, |_| true)
                    && self.wordy_or_escaped(from, symbol) =>
            {
                mode
            }
            Mode::Quoted(quote) => Mode::Closed(quote),
            Mode::Closed(quote)
                if symbol == quote
                    && self.is_text(target)
                    && self.quotes.contains(&(symbol, target)) =>
            {
                Mode::Quoted(quote)
            }
            Mode::Keyword | Mode::Marks | Mode::Fixed if padded => Mode::Done,
            Mode::Keyword if wordy && self.is_namelike(from) => Mode::Name,
            Mode::Keyword if self.between_tokens.contains(&from) && !self.is_hex(from) => {
                return None;
            }
            Mode::Keyword
                if sort == Sort::Digit
                    && self
                        .moves(from)
                        .filter(|it| digit(it.0))
                        .map(|it| count(&self.classes[it.0.0], |_| true))
                        .sum::<usize>()
                        >= 9
                    && !self.is_hex(from) =>
            {
                return None;
            }
            Mode::Keyword if wordy => Mode::Keyword,
            Mode::Name if wordy => Mode::Name,
            Mode::Name
                if self.is_among(symbol, ".-")
                    && self.pool[from].moves.len() > 1
                    && !self.is_namelike(from) =>
            {
                return None;
            }
            Mode::Name if self.reads_only(target, inner) && joins() => Mode::Name,
            Mode::Number | Mode::Exponent if sort == Sort::Digit => Mode::Number,
            Mode::Exponent if self.is_sign(from, symbol, target) => Mode::Number,
            Mode::Number | Mode::Exponent
                if wordy && (self.is_hex(from) || self.is_namelike(from)) =>
            {
                Mode::Number
            }
            Mode::Number | Mode::Exponent
                if wordy && (mode == Mode::Exponent || self.rejoins(from, target)) =>
            {
                Mode::Exponent
            }
            Mode::Number
                if self.is_among(symbol, ".")
                    && self.moves(target).all(|it| {
                        !self.wordy[target.0].contains(it.0)
                            || digit(it.0)
                            || self.pool[target].accepting
                            || self.sequel(target) == self.sequel(from)
                    })
                    && self.moves(target).any(|it| digit(it.0))
                    && joins() =>
            {
                Mode::Number
            }
            Mode::Marks
                if sort == Sort::Mark
                    && !wordy
                    && self.first(from, symbol, target) == Mode::Marks
                    && from != target
                    && (forced || !self.free.contains(&(symbol, target))) =>
            {
                Mode::Marks
            }
            Mode::Blanks if sort == Sort::Blank && !wordy => Mode::Blanks,
            Mode::CarriageReturn if self.is_among(symbol, "\n") => Mode::Done,
            _ => return None,
        })
    }

    /// Whether a quote here is read like other characters, as it is after an escape.
    fn wordy_or_escaped(&self, from: StateId, quote: TokenId) -> bool {
        let step = self.pool[from].moves.get(&quote);
        self.pool[from].moves.iter().any(|(&on, other)| on != quote && Some(other) == step)
    }

    /// Whether a state reads some letters just as it reads digits.
    fn is_hex(&self, id: StateId) -> bool {
        let of = |sort: Sort| self.moves(id).filter(move |it| self.sorts[it.0.0] == sort);
        self.breadth[id.0].0 >= 6
            && of(Sort::Digit).any(|digit| of(Sort::Letter).any(|it| it.1 == digit.1))
    }

    fn is_shared_with_operator(&self, from: StateId, target: StateId) -> bool {
        let marks =
            self.moves(from).filter(|it| it.1 == target && self.sorts[it.0.0] > Sort::Digit);
        marks.into_iter().any(|it| !self.is_among(it.0, ".-"))
    }
}
