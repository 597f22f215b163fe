//! What the states and moves of a network over characters look like.

use ostend_grammar::{TokenId, TokenSet};
use regex_syntax::hir::ClassUnicode;
use rustc_hash::FxHashSet;

use crate::network::StateId;
use crate::present::class;
use crate::present::pool::{Pool, START, State, Step};
use crate::present::vocabulary::{CLOSERS, OPENERS};

/// With this many letters to choose from, a word is a name and no keyword.
const MANY_LETTERS: usize = 12;
/// With letters and this many marks to choose from, a stretch is free text.
const MANY_MARKS: usize = 12;
/// The most states inside a pair of quotes.
const LARGEST_QUOTE: usize = 64;
/// Marks that often stand inside a word.
pub const JOINERS: &str = ".-";
/// The letters `a` to `f`.
const HEX_LETTERS: usize = 6;
/// Within so many characters, a word is back where it was: `.5` takes two.
const LONGEST_DETOUR: usize = 3;

/// What kind of character a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
        match class::chars(class).next() {
            None => Self::Whole,
            _ if class::count(class, |c| c.is_alphabetic() || c == '_') > 0 => Self::Letter,
            Some(c) if c.is_numeric() => Self::Digit,
            Some('\n' | '\r') => Self::LineEnd,
            Some(c) if c.is_whitespace() || c.is_control() => Self::Blank,
            Some(c) if OPENERS.contains(c) || CLOSERS.contains(c) => Self::Bracket,
            Some(_) => Self::Mark,
        }
    }
}

/// A move that calls nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub symbol: TokenId,
    pub target: StateId,
}

/// What a state reads as part of a word.
struct Words {
    symbols: TokenSet,
    letters: usize,
    marks: usize,
}

/// A pool whose symbols are `classes`, with what is known of its states and edges.
pub struct Survey<'p> {
    pub pool: &'p Pool,
    pub classes: &'p [ClassUnicode],
    sorts: Vec<Sort>,
    words: Vec<Words>,
    /// The states in which something other than a word can end.
    pub between_tokens: FxHashSet<StateId>,
    /// The edges outside words that can come straight after a word.
    pub after_word: FxHashSet<Edge>,
    /// Those that can come after something other than a mark.
    pub free: FxHashSet<Edge>,
    /// Those that can start a line.
    pub line_start: FxHashSet<Edge>,
    /// Those that open quoted text.
    pub quotes: FxHashSet<Edge>,
}

impl<'p> Survey<'p> {
    pub fn new(pool: &'p Pool, classes: &'p [ClassUnicode]) -> Self {
        let sorts: Vec<Sort> = classes.iter().map(Sort::of).collect();
        let tally = |test: fn(char) -> bool| {
            let counts: Vec<usize> = classes.iter().map(|it| class::count(it, test)).collect();
            move |symbols: &TokenSet| symbols.iter().map(|it| counts[it.0]).sum::<usize>()
        };
        let (letters, marks) = (tally(char::is_alphabetic), tally(|c| c.is_ascii_punctuation()));
        let groups: Vec<_> = pool.states.iter().map(State::groups).collect();
        let is_alphanumeric = |symbol: TokenId| sorts[symbol.0] <= Sort::Digit;
        let words = groups.iter().map(|own| {
            let mut symbols = TokenSet::new();
            for (step, group) in
                own.iter().filter(|it| it.0.call.is_none() && it.1.iter().any(is_alphanumeric))
            {
                // A mark is part of a word in free text, and where it loops together with letters.
                let looping =
                    groups[step.target.0].get(step).filter(|it| letters(it) >= MANY_LETTERS);
                let text = marks(group) >= MANY_MARKS;
                let inside =
                    |it| text || is_alphanumeric(it) || looping.is_some_and(|set| set.contains(it));
                symbols.union_with(
                    &group.iter().filter(|&it| sorts[it.0] != Sort::Whole && inside(it)).collect(),
                );
            }
            Words { letters: letters(&symbols), marks: marks(&symbols), symbols }
        });
        let words = words.collect();
        let between_tokens = pool.callees().into_iter().chain([START]).collect();
        let [after_word, free, line_start, quotes] = Default::default();
        let mut survey = Self {
            pool,
            classes,
            sorts,
            words,
            between_tokens,
            after_word,
            free,
            line_start,
            quotes,
        };
        survey.note_contexts();
        survey
    }

    fn note_contexts(&mut self) {
        let mut free = self.between_tokens.clone();
        let (mut after_word, mut line_start) =
            (FxHashSet::default(), FxHashSet::from_iter([START]));
        for id in self.pool.ids() {
            for (&symbol, &Step { call, target }) in &self.pool[id].moves {
                let (sort, word) = (self.sort(symbol), self.is_wordy(id, symbol));
                let ends = call.is_some() || !word && !self.is_among(symbol, ".-+ ");
                self.between_tokens.extend(ends.then_some(target));
                after_word.extend(word.then_some(target));
                line_start.extend((sort == Sort::LineEnd && !word).then_some(target));
                free.extend((word || call.is_some() || sort != Sort::Mark).then_some(target));
            }
        }
        let marks =
            |id| self.edges(id).filter(|it| !self.is_wordy(id, it.symbol)).collect::<Vec<_>>();
        let edges = [after_word, free, line_start, self.pool.ids().collect()];
        let [after_word, free, line_start, all]: [FxHashSet<Edge>; 4] =
            edges.map(|states| states.into_iter().flat_map(marks).collect());
        (self.after_word, self.free, self.line_start) = (after_word, free, line_start);
        self.quotes = all.into_iter().filter(|&edge| self.opens_quote(edge)).collect();
    }

    /// The moves of a state that call nothing.
    pub fn edges(&self, id: StateId) -> impl Iterator<Item = Edge> + use<'p> {
        let moves = self.pool[id].moves.iter().filter(|(_, step)| step.call.is_none());
        moves.map(|(&symbol, step)| Edge { symbol, target: step.target })
    }

    /// Whether a state has an edge.
    pub fn has(&self, id: StateId, edge: Edge) -> bool {
        self.pool[id].moves.get(&edge.symbol) == Some(&Step::to(edge.target))
    }

    pub fn sort(&self, symbol: TokenId) -> Sort {
        self.sorts[symbol.0]
    }

    /// Whether a state reads something of this sort.
    pub fn reads(&self, id: StateId, sort: Sort) -> bool {
        self.edges(id).any(|edge| self.sort(edge.symbol) == sort)
    }

    /// Whether a state has to read on, and only symbols that pass a test.
    pub fn reads_only(&self, id: StateId, test: impl Fn(TokenId) -> bool) -> bool {
        let state = &self.pool[id];
        !state.accepting && state.moves.iter().all(|(&on, step)| step.call.is_none() && test(on))
    }

    /// Whether a symbol stands for none but these characters.
    pub fn is_among(&self, symbol: TokenId, chars: &str) -> bool {
        let mut own = class::chars(&self.classes[symbol.0]);
        self.sort(symbol) != Sort::Whole && own.all(|c| chars.contains(c))
    }

    /// Whether a state reads a symbol as part of a word.
    pub fn is_wordy(&self, id: StateId, symbol: TokenId) -> bool {
        self.words[id.0].symbols.contains(symbol)
    }

    /// Whether an edge reads a blank, or a line end that is just like one.
    pub fn is_spacing(&self, id: StateId, edge: Edge) -> bool {
        let blank = |it: Edge| it.target == edge.target && self.sort(it.symbol) == Sort::Blank;
        let sort = self.sort(edge.symbol);
        sort == Sort::Blank || sort == Sort::LineEnd && self.edges(id).any(blank)
    }

    /// Whether a state reads so many letters that it spells no keyword.
    pub fn is_namelike(&self, id: StateId) -> bool {
        self.words[id.0].letters >= MANY_LETTERS
    }

    /// Whether a state reads marks as it does letters, as inside a string.
    pub fn is_text(&self, id: StateId) -> bool {
        self.words[id.0].marks >= MANY_MARKS
    }

    /// Whether a state reads some letters just as it reads digits.
    pub fn is_hex(&self, id: StateId) -> bool {
        let of = |sort: Sort| self.edges(id).filter(move |it| self.sort(it.symbol) == sort);
        let as_digit = |letter: Edge| of(Sort::Digit).any(|it| it.target == letter.target);
        self.words[id.0].letters >= HEX_LETTERS && of(Sort::Letter).any(as_digit)
    }

    /// Whether a mark starts text that only the same mark ends, and is no separator.
    fn opens_quote(&self, quote: Edge) -> bool {
        let separates = self.after_word.contains(&quote);
        if self.sort(quote.symbol) != Sort::Mark
            || !self.is_namelike(quote.target)
            || separates && !self.is_text(quote.target)
        {
            return false;
        }
        let mut inside = vec![quote.target];
        let mut next = 0;
        while let Some(&id) = inside.get(next) {
            if !self.reads_only(id, |_| true) || inside.len() > LARGEST_QUOTE {
                return false;
            }
            for edge in self.edges(id).filter(|edge| edge.symbol != quote.symbol) {
                inside.extend((!inside.contains(&edge.target)).then_some(edge.target));
            }
            next += 1;
        }
        true
    }

    /// Whether a word can go on from `from` through `via`, and soon be followed by the same again.
    pub fn rejoins(&self, from: StateId, via: StateId) -> bool {
        let sequel = |id: StateId| {
            let outside = |on: TokenId| !self.is_wordy(id, on) && !self.is_among(on, JOINERS);
            let moves: Vec<_> = self.pool[id].moves.iter().filter(|it| outside(*it.0)).collect();
            (self.pool[id].accepting, moves)
        };
        let wanted = sequel(from);
        let mut reached = FxHashSet::from_iter([via]);
        for _ in 0..LONGEST_DETOUR {
            if reached.iter().any(|&id| sequel(id) == wanted) {
                return wanted != (false, Vec::new());
            }
            let inner = |id: StateId| self.edges(id).filter(move |it| self.is_wordy(id, it.symbol));
            reached = reached.into_iter().flat_map(inner).map(|edge| edge.target).collect();
        }
        false
    }
}
