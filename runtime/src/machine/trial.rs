//! Finds out whether a marked look ahead matches. Both engines ask here.
//!
//! A trial builds nothing and knows nothing about its caller, so what it finds holds for every later
//! trial. It is remembered by position, as in Ford's packrat parsing, at the start of each rule and
//! of each round of a loop. So `e = &(p "=") p "=" p | p` with `p = "(" e ")"` takes linear time.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::echoes::Echoes;
use super::miss::Miss;
use super::program::{Next, Program, Step, contains};
use crate::lookahead::predict;
use crate::scan::{Lexer, Lines, Token};
use crate::{Context, Kind, Lexicon};

/// What takes fewer steps than this is done again and not remembered.
const CHEAP: usize = 64;

/// What the trials on one text have found out.
pub(crate) struct Trials<K: Kind> {
    /// How the rest of a rule went, by where in the text and in which state it began.
    results: BTreeMap<(usize, u32), Vec<Remembered<K>>>,
}

struct Remembered<K> {
    first: (K, Lines),
    follow: Vec<u64>,
    /// The token after the rule, if it matched.
    after: Option<Token<K>>,
    miss: Miss,
}

/// What happens when a rule or a mark ends.
#[derive(Clone, Copy)]
enum Resume<K> {
    Done,
    Call(u32),
    Mark { matched: u32, failed: u32, ahead: Token<K> },
}

struct Frame<K> {
    resume: Resume<K>,
    /// The length of [`Trial::starts`] when it began.
    starts: usize,
}

/// A place from which the rest of a rule is being tried.
struct Start<K> {
    state: u32,
    ahead: Token<K>,
    work: usize,
}

struct Trial<'a, 's, L: Lexicon> {
    lexicon: &'a L,
    program: &'a Program<L::Kind>,
    lexer: &'a mut Lexer<'s>,
    results: &'a mut BTreeMap<(usize, u32), Vec<Remembered<L::Kind>>>,
    state: u32,
    ahead: Token<L::Kind>,
    frames: Vec<Frame<L::Kind>>,
    /// For each frame, the tokens that can follow it within its mark.
    follows: Vec<u64>,
    starts: Vec<Start<L::Kind>>,
    echoes: Echoes<L::Kind>,
    /// The steps taken so far.
    work: usize,
    miss: Miss,
}

impl<K: Kind> Default for Trials<K> {
    fn default() -> Self {
        Trials { results: BTreeMap::new() }
    }
}

impl<K: Kind> Trials<K> {
    /// Drops the results for text that the parser has left behind.
    pub(crate) fn forget_before(&mut self, at: usize) {
        while let Some(passed) = self.results.first_entry().filter(|it| it.key().0 < at) {
            passed.remove();
        }
    }

    /// Whether the text from `ahead` on starts with a phrase of a mark, and if not, how far it fits.
    pub(crate) fn try_mark<L: Lexicon<Kind = K>>(
        &mut self,
        (lexicon, program): (&L, &Program<K>),
        lexer: &mut Lexer<'_>,
        mark: u32,
        ahead: Token<K>,
    ) -> Result<(), Miss> {
        let mut trial = Trial {
            lexicon,
            program,
            lexer,
            results: &mut self.results,
            state: program.mark(mark),
            ahead,
            frames: vec![Frame { resume: Resume::Done, starts: 0 }],
            follows: vec![0; program.width],
            starts: Vec::new(),
            echoes: Echoes::new(),
            work: 0,
            miss: Miss::default(),
        };
        trial.check_next();
        if trial.run() { Ok(()) } else { Err(trial.miss) }
    }
}

impl<L: Lexicon> Trial<'_, '_, L> {
    fn run(&mut self) -> bool {
        let mut is_start = true;
        loop {
            let matched = self.run_frame(is_start);
            loop {
                match self.leave(matched) {
                    Resume::Done => return matched,
                    Resume::Call(_) if !matched => continue,
                    Resume::Call(next) => (self.state, is_start) = (next, false),
                    Resume::Mark { matched: yes, failed: no, ahead } => {
                        (self.state, self.ahead) = (if matched { yes } else { no }, ahead);
                        is_start = true;
                    }
                }
                break;
            }
        }
    }

    /// Goes on, into further frames too, until the innermost one matches or fails.
    fn run_frame(&mut self, mut is_start: bool) -> bool {
        let program = self.program;
        loop {
            if is_start && let Some(matched) = self.recall() {
                return matched;
            }
            let (state, depth, token) = (self.state, self.frames.len(), self.ahead.kind);
            self.work += 1;
            self.state = match program.step(state) {
                Step::Take(wanted, next) if wanted == token => {
                    self.take(next);
                    next
                }
                Step::Take(..) | Step::Fail => return false,
                Step::Return => return true,
                Step::Call(rule, next) => {
                    program.push_follow(&mut self.follows, next);
                    self.enter(Resume::Call(next), program.entry(rule))
                }
                Step::Either(first, _) if contains(program.first(first), token) => first,
                Step::Ahead(test, matched, failed) if program.may_take(test, matched, token) => {
                    self.follows.resize(self.follows.len() + program.width, 0);
                    let resume = Resume::Mark { matched, failed, ahead: self.ahead };
                    self.enter(resume, program.mark(test.0))
                }
                Step::Look(row, fork) => {
                    let follow = Next::of(&self.follows[(depth - 1) * program.width..]);
                    let (table, source) =
                        ((&program.rows[..], row), (self.lexicon, &mut *self.lexer));
                    let found = predict(table, source, self.ahead, &follow, |_| false);
                    match found.way.or(found.matched) {
                        Some(way) => program.way(fork, way),
                        None => return false,
                    }
                }
                Step::Keep(label, next) => {
                    self.echoes.keep(depth, label, self.ahead.span());
                    next
                }
                Step::Echo(label, next) => {
                    match self.echoes.mismatch((depth, label), self.lexer.text, self.ahead.span()) {
                        Some(_) => return false,
                        None => next,
                    }
                }
                Step::Either(_, next)
                | Step::Ahead(_, _, next)
                | Step::SetLabel(_, next)
                | Step::Case(_, next)
                | Step::Scope(_, _, next)
                | Step::Require(_, next) => next,
            };
            // Only a loop goes back to an earlier step.
            is_start = self.frames.len() > depth || self.state < state;
        }
    }

    fn follow(&self) -> &[u64] {
        &self.follows[self.follows.len() - self.program.width..]
    }

    fn take(&mut self, next: u32) {
        let follow = &self.follows[self.follows.len() - self.program.width..];
        self.ahead =
            self.lexer.next(self.lexicon, self.ahead.after(), &self.program.next(next, follow));
        self.state = next;
        self.check_next();
    }

    /// Notes a token that only the end of the mark can get past.
    fn check_next(&mut self) {
        let next = self.program.next(self.state, self.follow());
        if !next.allows(self.ahead.kind) {
            let (at, expected) = (self.ahead.spot(), next.words());
            self.miss.update(Miss { at, expected });
        }
    }

    fn enter(&mut self, resume: Resume<L::Kind>, entry: u32) -> u32 {
        self.frames.push(Frame { resume, starts: self.starts.len() });
        entry
    }

    /// Whether the rest of the rule matches from here, if that is known. If not, it will be.
    fn recall(&mut self) -> Option<bool> {
        // The rest of a rule with an echo depends on what the rule has read, and a token that
        // recovery has inserted is not in the text.
        if self.echoes.has_any(self.frames.len()) || self.ahead.lines.is_inserted {
            return None;
        }
        let mut known = self.results.get(&(self.ahead.start, self.state)).into_iter().flatten();
        let first = (self.ahead.kind, self.ahead.lines);
        let fits = |it: &&Remembered<_>| it.first == first && it.follow == self.follow();
        let Some(known) = known.find(fits) else {
            self.starts.push(Start { state: self.state, ahead: self.ahead, work: self.work });
            return None;
        };
        self.miss.update(known.miss.clone());
        self.ahead = known.after.unwrap_or(self.ahead);
        Some(known.after.is_some())
    }

    /// Ends the innermost frame, and remembers how it went.
    fn leave(&mut self, matched: bool) -> Resume<L::Kind> {
        self.echoes.forget(self.frames.len());
        let Some(frame) = self.frames.pop() else { return Resume::Done };
        let follow = self.follows.len() - self.program.width;
        let after = matched.then_some(self.ahead);
        let mut remembered_at = self.work;
        for Start { state, ahead, work } in self.starts.drain(frame.starts..).rev() {
            if remembered_at - work >= CHEAP {
                remembered_at = work;
                self.results.entry((ahead.start, state)).or_default().push(Remembered {
                    first: (ahead.kind, ahead.lines),
                    follow: self.follows[follow..].to_vec(),
                    after,
                    miss: self.miss.clone(),
                });
            }
        }
        self.follows.truncate(follow);
        frame.resume
    }
}
