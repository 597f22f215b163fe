//! The machine's loop.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::echoes::Echoes;
use super::input::Input;
use super::miss::Miss;
use super::program::Program;
use super::sets::{Next, insert};
use super::step::Step;
use super::trial::Onset;
use super::watched::Watched;
use crate::builder::Build;
use crate::lookahead::{MAX_TOKENS, Prediction, predict};
use crate::scan::{Lexeme, Lines, Point, Spot, Token};
use crate::{Context, Kind, Lexicon};

/// A rule that waits for another to end.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Where it goes on.
    pub(super) state: u32,
    /// How many nodes stay open then.
    pub(super) open: usize,
    /// Its [`Run::allowed`].
    pub(super) allowed: u64,
}

/// A mark whose way is [parsed before its verdict](super::speculation), and the parse as it stood there.
pub(super) struct Speculation<K, C> {
    /// The state of the [`Step::Ahead`].
    pub(super) state: u32,
    /// Where the mark goes on after the phrase.
    pub(super) mark_rest: u32,
    /// The number of frames, with the one for the phrase.
    pub(super) depth: usize,
    /// A trial has found the mark to match.
    pub(super) is_proven: bool,
    pub(super) ahead: Token<K>,
    pub(super) behind: Point,
    pub(super) taken: usize,
    pub(super) seen: usize,
    pub(super) work: usize,
    pub(super) miss: Miss,
    pub(super) built: C,
}

/// Why the machine stopped.
pub(super) enum Halt {
    /// The start rule has ended, at the end of the text.
    Done,
    /// The next token cannot be taken.
    Unexpected,
    /// The next token does not repeat the one here.
    Mismatch(Range<usize>),
    /// The next token or rule breaches this restriction.
    Breach(u8),
    /// A call would pass the nesting limit.
    TooDeep,
    /// It has read as far as it was asked to.
    Horizon,
}

/// How far the machine is to read.
#[derive(Clone, Copy)]
pub(super) struct Horizon {
    /// It halts after a token that ends beyond this byte.
    byte: usize,
    /// It halts once it has taken so many tokens in all.
    pub(super) taken: usize,
}

impl Horizon {
    pub(super) const NONE: Self = Horizon { byte: usize::MAX, taken: usize::MAX };

    pub(super) fn byte(byte: usize) -> Self {
        Horizon { byte, ..Self::NONE }
    }

    pub(super) fn taken(taken: usize) -> Self {
        Horizon { taken, ..Self::NONE }
    }
}

/// A parse in progress.
pub(super) struct Run<'a, L: Lexicon, B: Build<L::Kind>> {
    pub(super) lexicon: &'a L,
    pub(super) program: &'a Program<L::Kind>,
    pub(super) max_depth: usize,
    pub(super) state: u32,
    pub(super) frames: Vec<Frame>,
    /// For each frame, and last for the current rule, the set of tokens that can follow its rule.
    pub(super) follows: Vec<u64>,
    pub(super) ahead: Token<L::Kind>,
    /// Where the token that was taken last ends.
    pub(super) behind: Point,
    /// How many tokens have been taken.
    pub(super) taken: usize,
    /// How many tokens the decisions that look ahead have depended on.
    pub(super) seen: usize,
    /// A token that recovery is going to insert, and how many come before it. Decisions look ahead
    /// at it as if it were in the text.
    pub(super) foreseen: Option<(usize, L::Kind)>,
    /// A bit for each restriction whose subject may stand here.
    allowed: u64,
    pub(super) miss: Miss,
    pub(super) speculations: Vec<Speculation<L::Kind, B::Checkpoint>>,
    /// No speculation starts before this byte.
    pub(super) speculates_from: usize,
    pub(super) builder: B,
    open: Vec<B::Open>,
    echoes: Echoes<L::Kind>,
}

impl<'a, L: Lexicon, B: Build<L::Kind>> Run<'a, L, B> {
    /// A run with nothing read, after whose rule the text must end.
    pub(super) fn new(
        lexicon: &'a L,
        program: &'a Program<L::Kind>,
        max_depth: usize,
        builder: B,
    ) -> Self {
        let mut follows = vec![0; program.width];
        insert(&mut follows, L::Kind::END);
        let ahead = Lexeme::new(L::Kind::ERROR, 0, 0).with_lines(Lines::default());
        let (frames, open, echoes) = (Vec::new(), Vec::new(), Echoes::new());
        Run {
            lexicon,
            program,
            max_depth,
            state: 0,
            frames,
            follows,
            ahead,
            behind: Point::default(),
            taken: 0,
            seen: 0,
            foreseen: None,
            allowed: 0,
            miss: Miss::default(),
            speculations: Vec::new(),
            speculates_from: 0,
            builder,
            open,
            echoes,
        }
    }

    /// A copy that builds nothing.
    pub(super) fn fork(&self) -> Run<'a, L, ()> {
        Run {
            frames: self.frames.clone(),
            follows: self.follows.clone(),
            miss: self.miss.clone(),
            echoes: self.echoes.clone(),
            state: self.state,
            ahead: self.ahead,
            behind: self.behind,
            taken: self.taken,
            seen: self.seen,
            allowed: self.allowed,
            ..Run::new(self.lexicon, self.program, self.max_depth, ())
        }
    }

    /// Opens the start rule and looks at the first token.
    pub(super) fn begin(&mut self, input: &mut Input<'_, L::Kind>, rule: L::Kind) {
        self.state = self.program.entry(rule);
        self.look(input, self.behind);
        self.open.push(self.builder.open(rule, self.ahead.start));
    }

    /// The tokens that can follow the rule at this depth.
    #[inline]
    pub(super) fn follow(&self, depth: usize) -> &[u64] {
        &self.follows[depth * self.program.width..][..self.program.width]
    }

    /// The tokens that can be taken now.
    #[inline]
    pub(super) fn next(&self) -> Next<'_> {
        self.program.next(self.state, self.follow(self.frames.len()))
    }

    /// Reads the next token after `from`, and tells whether it can be taken.
    #[inline(always)]
    pub(super) fn look(&mut self, input: &mut Input<'_, L::Kind>, from: Point) -> bool {
        let watched = Watched::new(self.next());
        let ahead = input.lexer.next(self.lexicon, from, &watched);
        let (is_allowed, was_asked) = (watched.next.allows(ahead.kind), watched.was_asked());
        self.ahead = ahead;
        let may_differ =
            was_asked && !self.speculations.is_empty() && self.program.can_end(self.state);
        is_allowed && (!may_differ || self.prove(input, Onset::After(from), false))
    }

    /// The furthest token that it has seen and could not take, once it has halted at an error.
    pub(super) fn stuck_at(&self) -> Spot {
        self.ahead.spot().max(self.miss.at)
    }

    /// Adds an error node for something that is missing.
    pub(super) fn mark_missing(&mut self) {
        self.builder.token(L::Kind::ERROR, self.behind.at, self.behind.at);
    }

    /// Goes on until something halts it. At the horizon, it has yet to look at the next token.
    pub(super) fn resume(&mut self, input: &mut Input<'_, L::Kind>, horizon: Horizon) -> Halt {
        loop {
            let halt = self.follow_steps(input, horizon);
            if !self.roll_back(input, &halt) {
                return halt;
            }
        }
    }

    /// Each token is checked against [`Run::next`] as soon as it is seen. So only a mark that
    /// rules a way out needs a check, and other errors find the stack as the last token left it.
    fn follow_steps(&mut self, input: &mut Input<'_, L::Kind>, horizon: Horizon) -> Halt {
        if !self.next().allows(self.ahead.kind) {
            return Halt::Unexpected;
        }
        let program = self.program;
        loop {
            self.state = program.decide(self.state, self.ahead.kind);
            match program.step(self.state) {
                Step::Take(token, next) => {
                    let kind = if self.ahead.lines.is_inserted { L::Kind::ERROR } else { token };
                    self.builder.token(kind, self.ahead.start, self.ahead.end);
                    (self.state, self.behind) = (next, self.ahead.after());
                    self.taken += 1;
                    if self.behind.at > horizon.byte || self.taken == horizon.taken {
                        return Halt::Horizon;
                    } else if !self.look(input, self.behind) {
                        return Halt::Unexpected;
                    }
                }
                Step::Call(rule, next) => {
                    if matches!(program.step(next), Step::Return) {
                        self.echoes.forget(self.frames.len());
                    } else if self.frames.len() < self.max_depth {
                        self.push(next);
                    } else {
                        return Halt::TooDeep;
                    }
                    self.open.push(self.builder.open(rule, self.ahead.start));
                    self.state = program.entry(rule);
                }
                Step::Look(row, fork) => match self.choose(input, row, fork) {
                    Some(way) => self.state = way,
                    None => return Halt::Unexpected,
                },
                Step::Ahead(test, first, second) => {
                    if !program.may_take(test, first, self.ahead.kind) {
                        self.state = second;
                    } else if !self.speculate(input, test.0, horizon) {
                        self.state = if self.try_mark(input, test.0) { first } else { second };
                    }
                    if !self.next().allows(self.ahead.kind) {
                        return Halt::Unexpected;
                    }
                }
                Step::Either(..) => self.state = program.walk(self.state, self.ahead.kind),
                Step::Fail => return Halt::Unexpected,
                Step::Case(alternative, next) => {
                    self.builder.case(alternative);
                    self.state = next;
                }
                Step::Scope(restriction, allow, next) => {
                    let others = self.allowed & !(1 << restriction);
                    (self.allowed, self.state) = (others | u64::from(allow) << restriction, next);
                }
                Step::Require(restriction, next) => {
                    self.state = next;
                    if self.allowed >> restriction & 1 == 0 {
                        return Halt::Breach(restriction);
                    }
                }
                Step::SetLabel(label, next) => {
                    self.builder.label(label);
                    self.state = next;
                }
                Step::Keep(label, next) => {
                    self.echoes.keep(self.frames.len(), label, self.ahead.span());
                    self.state = next;
                }
                Step::Echo(label, next) => {
                    self.state = next;
                    let (kept, text) = ((self.frames.len(), label), input.lexer.text);
                    if let Some(original) = self.echoes.mismatch(kept, text, self.ahead.span()) {
                        return Halt::Mismatch(original);
                    }
                }
                Step::Return if self.frames.is_empty() => return Halt::Done,
                Step::Return => match self.speculations.last() {
                    Some(open) if open.depth == self.frames.len() => {
                        if !self.commit() {
                            return Halt::Unexpected;
                        }
                    }
                    _ => self.pop(),
                },
            }
        }
    }

    /// Whether a mark matches here.
    pub(super) fn try_mark(&mut self, input: &mut Input<'_, L::Kind>, mark: u32) -> bool {
        let Input { lexer, trials, .. } = input;
        if self.speculations.is_empty() {
            trials.forget_before(self.ahead.start);
        }
        let verdict = trials.try_mark((self.lexicon, self.program), lexer, mark, self.ahead);
        verdict.map_err(|miss| self.miss.update(miss)).is_ok()
    }

    /// The first state of the way that the next tokens call for, unless they show a speculation to fail.
    #[inline(never)]
    fn choose(&mut self, input: &mut Input<'_, L::Kind>, row: u32, fork: u32) -> Option<u32> {
        let (table, follow) =
            ((&self.program.rows[..], row), Watched::new(Next::of(self.follow(self.frames.len()))));
        let mut is_off_table =
            self.foreseen.is_some_and(|(after, _)| after < self.taken + MAX_TOKENS);
        let (layout, mut seen) = (self.lexicon.layout(), self.taken + 1);
        let is_doubtful = |token| {
            // A line end is not needed where the text can end, which the table knows of one rule only.
            is_off_table |= layout.is_some_and(|it| it.is_needed_end(token));
            seen += 1;
            true
        };
        let found =
            predict(table, (self.lexicon, &mut input.lexer), self.ahead, &follow, is_doubtful);
        let was_asked = follow.was_asked();
        self.seen = self.seen.max(seen);
        let way = match found {
            Prediction { way: Some(way), is_certain: true, .. } if !is_off_table => way,
            _ => self.survey(input, fork),
        };
        let differs = found.way.or(found.matched) != Some(way);
        let may_differ = (differs || was_asked) && !self.speculations.is_empty();
        (!may_differ || self.prove(input, Onset::At(self.ahead), differs))
            .then(|| self.program.way(fork, way))
    }

    /// Starts a call that goes on in `state`.
    #[inline]
    pub(super) fn push(&mut self, state: u32) {
        self.program.push_follow(&mut self.follows, state);
        self.frames.push(Frame { state, open: self.open.len(), allowed: self.allowed });
    }

    /// Ends the current rule, and those that it was called from in tail position.
    #[inline]
    pub(super) fn pop(&mut self) {
        self.echoes.forget(self.frames.len());
        if let Some(frame) = self.frames.pop() {
            (self.state, self.allowed) = (frame.state, frame.allowed);
            self.follows.truncate(self.follows.len() - self.program.width);
            self.close_down_to(frame.open);
        }
    }

    /// Drops all but so many frames, without closing their nodes.
    pub(super) fn unwind(&mut self, depth: usize) {
        let Frame { open, allowed, .. } = self.frames[depth];
        self.frames.truncate(depth);
        self.follows.truncate((depth + 1) * self.program.width);
        self.open.truncate(open);
        self.allowed = allowed;
    }

    /// Closes every node.
    pub(super) fn finish(mut self) -> B {
        self.close_down_to(0);
        self.builder
    }

    #[inline]
    fn close_down_to(&mut self, open: usize) {
        while self.open.len() > open
            && let Some(node) = self.open.pop()
        {
            self.builder.close(node);
        }
    }
}
