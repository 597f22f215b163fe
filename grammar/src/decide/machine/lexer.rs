//! A longest-match lexer that takes one letter at a time and never looks ahead.

use fixedbitset::FixedBitSet;

use crate::automaton::contains;
use crate::competitors::successors;
use crate::decide::{Letter, Obstacle};
use crate::interner::Interner;
use crate::{Checked, Role, State, TokenId, TokenSet};

/// The most entries in a table of moves.
const MAX_MOVES: usize = 4_000_000;

/// The tokens of a grammar, over some alphabet. One more letter, and one more token, mark the end.
pub(super) struct Lexer {
    pub states: Vec<LexerState>,
    pub trivia: TokenSet,
    pub end_letter: Letter,
    pub end_token: TokenId,
    always: TokenSet,
    /// For each token, the letters that void a match before them.
    guards: Vec<FixedBitSet>,
    /// For each token, at least the letters that follow it in some accepted text.
    followers: Vec<FixedBitSet>,
    tight_start: bool,
    tight_end: bool,
}

#[derive(Default)]
pub(super) struct LexerState {
    /// By letter.
    pub next: Vec<Option<usize>>,
    /// The winner of a tie first.
    pub accepts: Vec<TokenId>,
    /// The tokens that further letters can match.
    pub reachable: TokenSet,
}

/// All that a lexer remembers. The default is its state between two tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Control {
    state: usize,
    /// The match to back up to, with the letters read since. None is kept that is sure to fail.
    fallback: Option<(TokenId, Vec<Letter>)>,
    /// The tokens that the parser has yet to take. There are several only while it looks ahead.
    pub pending: Vec<TokenId>,
    /// Letters to read again, the first last.
    pub unread: Vec<Letter>,
    trivia_forbidden: bool,
    end_forbidden: bool,
}

impl Control {
    /// How many letters the lexer may yet back up over.
    pub fn lookahead(&self) -> usize {
        self.fallback.as_ref().map_or(0, |(_, since)| since.len())
    }
}

impl Lexer {
    /// A lexer whose letters are the tokens themselves, in this order.
    pub fn of_tokens(tokens: &[TokenId]) -> Self {
        let start = LexerState {
            next: (1..=tokens.len()).map(Some).collect(),
            accepts: Vec::new(),
            reachable: tokens.iter().copied().collect(),
        };
        let ends =
            tokens.iter().map(|&token| LexerState { accepts: vec![token], ..Default::default() });
        Self {
            states: std::iter::once(start).chain(ends).collect(),
            trivia: TokenSet::new(),
            end_letter: Letter(tokens.len()),
            end_token: TokenId(tokens.len()),
            always: TokenSet::new(),
            guards: vec![FixedBitSet::new(); tokens.len()],
            followers: vec![FixedBitSet::new(); tokens.len()],
            tight_start: false,
            tight_end: false,
        }
    }

    /// A lexer whose letters are classes of characters, given by one member each.
    pub fn of_characters(checked: &Checked, letters: &[char]) -> Result<Self, Obstacle> {
        let (grammar, automaton) = (checked.grammar(), checked.automaton());
        let ids = || (0..grammar.tokens.len()).map(TokenId);
        if let Some(token) = ids().find(|id| grammar.tokens[id.0].pattern.is_delimited()) {
            return Err(Obstacle::Delimited(grammar.token_label(token)));
        }
        let mut met = Interner::<Option<State>>::default();
        // Moves may lead back to the automaton's start, but state 0 must mean that nothing is read.
        met.intern(None);
        let mut states = Vec::new();
        while let Some(state) = met.get(states.len()).map(|met| met.unwrap_or(State::START)) {
            if met.len() * letters.len() > MAX_MOVES {
                return Err(Obstacle::TooLarge);
            }
            let next = letters.iter().map(|letter| {
                let bytes = letter.to_string().into_bytes().into_iter();
                let next = bytes.fold(state, |state, byte| automaton.next(state, byte));
                (next != State::DEAD).then(|| met.intern(Some(next)))
            });
            let (accepts, reachable) = (automaton.accepts(state), automaton.reachable(state));
            states.push(LexerState {
                next: next.collect(),
                accepts: accepts.to_vec(),
                reachable: reachable.clone(),
            });
        }

        let letters_where = |test: &dyn Fn(usize) -> bool| -> FixedBitSet {
            (0..letters.len()).filter(|&letter| test(letter)).collect()
        };
        let guard = |token| {
            letters_where(&|at| {
                automaton.guard(token).is_some_and(|set| contains(set, letters[at]))
            })
        };
        let trivia: TokenSet =
            ids().filter(|id| grammar.tokens[id.0].role == Role::Trivia).collect();
        let openers = |tokens: &TokenSet| {
            letters_where(&|at| {
                states[0].next[at].is_some_and(|next| states[next].can_match(tokens))
            })
        };
        Ok(Self {
            end_letter: Letter(letters.len()),
            end_token: TokenId(grammar.tokens.len()),
            always: checked.always().clone(),
            guards: ids().map(guard).collect(),
            followers: successors(checked).iter().map(openers).collect(),
            tight_start: grammar.tight_start,
            tight_end: grammar.tight_end,
            states,
            trivia,
        })
    }

    pub fn start(&self) -> Control {
        Control { trivia_forbidden: self.tight_start, ..Control::default() }
    }

    /// Reads a letter where the parser can take the `expected` tokens. Gives nothing if the text
    /// is sure to be rejected.
    pub fn read(&self, control: &mut Control, letter: Letter, expected: &TokenSet) -> Option<()> {
        let ends = letter == self.end_letter;
        if ends && control.state == 0 {
            return self
                .emit(control, self.end_token, expected)
                .filter(|()| !control.end_forbidden);
        }
        let competes =
            |token: &&TokenId| self.always.contains(**token) || expected.contains(**token);
        let state = &self.states[control.state];
        let mut matches = state.accepts.iter().filter(competes);
        if let Some(&token) = matches.find(|token| !self.guards[token.0].contains(letter.0)) {
            let usable = expected.contains(token) || self.trivia.contains(token);
            let followed = ends || self.followers[token.0].contains(letter.0);
            control.fallback = (usable && followed).then(|| (token, Vec::new()));
        }

        // A token that the parser cannot take matters only as long as it can spoil another.
        let others = if control.fallback.is_some() { &self.always } else { &self.trivia };
        let hopeful =
            |&next: &usize| [expected, others].iter().any(|set| self.states[next].can_match(set));
        let Some(next) = state.next.get(letter.0).copied().flatten().filter(hopeful) else {
            let (token, since) = control.fallback.take()?;
            control.unread.push(letter);
            control.unread.extend(since.iter().rev());
            return self.emit(control, token, expected);
        };
        control.state = next;
        control.end_forbidden = false;
        let state = &self.states[next];
        let unguarded = |token: &TokenId| self.guards[token.0].is_clear();
        if state.accepts.iter().filter(competes).any(unguarded) {
            control.fallback = None;
        }
        if let Some((_, since)) = &mut control.fallback {
            since.push(letter);
        }
        let can_grow =
            state.reachable.intersects(expected) || state.reachable.intersects(&self.always);
        match state.accepts.iter().find(competes) {
            Some(token) if unguarded(token) && !can_grow => self.emit(control, *token, expected),
            _ => Some(()),
        }
    }

    fn emit(&self, control: &mut Control, token: TokenId, expected: &TokenSet) -> Option<()> {
        control.state = 0;
        if self.trivia.contains(token) {
            control.end_forbidden = self.tight_end;
            return (!control.trivia_forbidden).then_some(());
        }
        control.trivia_forbidden = false;
        control.pending.push(token);
        expected.contains(token).then_some(())
    }
}

impl LexerState {
    /// Whether one of `tokens` matches here or further on.
    pub fn can_match(&self, tokens: &TokenSet) -> bool {
        self.reachable.intersects(tokens)
            || self.accepts.iter().any(|&token| tokens.contains(token))
    }
}
