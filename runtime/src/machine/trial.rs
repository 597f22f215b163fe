//! Finds out whether a marked look ahead matches. Both engines ask here.
//!
//! A trial builds nothing and knows nothing about its caller, so what it finds holds for every later
//! trial. It is remembered by position, as in Ford's packrat parsing, at the start of each rule and
//! of each round of a loop. So `e = &(p "=") p "=" p | p` with `p = "(" e ")"` takes linear time.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::echoes::Echoes;
use super::miss::Miss;
use super::program::Program;
use super::sets::Next;
use super::step::Step;
use crate::lookahead::predict;
use crate::scan::{Lexer, Lines, Point, Token};
use crate::{Context, Kind, Lexicon};

/// What takes fewer steps than this is done again and not remembered.
const CHEAP: usize = 32;

/// What the trials on one text have found out, and the stacks that each uses in turn.
pub(crate) struct Trials<K: Kind> {
    /// How the rest of a rule went, by where in the text and in which state it began.
    results: BTreeMap<(usize, u32), Vec<Remembered<K>>>,
    frames: Vec<Frame<K>>,
    /// For each frame, the tokens that can follow it within its mark.
    follows: Vec<u64>,
    starts: Vec<Start<K>>,
    echoes: Echoes<K>,
    miss: Miss,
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
    /// The length of [`Trials::starts`] when it began.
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
    own: &'a mut Trials<L::Kind>,
    state: u32,
    ahead: Token<L::Kind>,
    /// The steps taken so far.
    work: usize,
}

/// Where in the text a trial goes on.
#[derive(Clone, Copy)]
pub(super) enum Onset<K> {
    /// With a token that has been read.
    At(Token<K>),
    /// With the token after this place, as the mark would read it.
    After(Point),
}

impl<K: Kind> Default for Trials<K> {
    fn default() -> Self {
        Trials {
            results: BTreeMap::new(),
            frames: Vec::new(),
            follows: Vec::new(),
            starts: Vec::new(),
            echoes: Echoes::new(),
            miss: Miss::default(),
        }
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
        grammar: (&L, &Program<K>),
        lexer: &mut Lexer<'_>,
        mark: u32,
        ahead: Token<K>,
    ) -> Result<(), &Miss> {
        let stack = ([], grammar.1.mark(mark));
        if self.finish_mark(grammar, lexer, stack, Onset::At(ahead)) {
            Ok(())
        } else {
            Err(&self.miss)
        }
    }

    /// Whether a mark matches that has got to `state`, in calls that return to `callers`, outermost
    /// first.
    pub(super) fn finish_mark<L: Lexicon<Kind = K>>(
        &mut self,
        (lexicon, program): (&L, &Program<K>),
        lexer: &mut Lexer<'_>,
        (callers, state): (impl IntoIterator<Item = u32>, u32),
        onset: Onset<K>,
    ) -> bool {
        self.miss.clear();
        self.follows.resize(program.width, 0);
        self.enter(Resume::Done);
        for caller in callers {
            program.push_follow(&mut self.follows, caller);
            self.enter(Resume::Call(caller));
        }
        let ahead = match onset {
            Onset::At(token) => token,
            Onset::After(point) => lexer.next(lexicon, point, &self.next(program, state)),
        };
        let mut trial = Trial { lexicon, program, lexer, own: self, state, ahead, work: 0 };
        trial.check_next();
        trial.run()
    }

    #[inline]
    fn enter(&mut self, resume: Resume<K>) {
        self.frames.push(Frame { resume, starts: self.starts.len() });
    }

    /// The tokens that can be taken in a state of the innermost frame.
    #[inline]
    fn next<'a>(&'a self, program: &'a Program<K>, state: u32) -> Next<'a> {
        program.next(state, innermost(&self.follows, program))
    }
}

#[inline]
fn innermost<'a>(follows: &'a [u64], program: &Program<impl Kind>) -> &'a [u64] {
    &follows[follows.len() - program.width..]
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
            let (depth, token) = (self.own.frames.len(), self.ahead.kind);
            let state = program.decide(self.state, token);
            // Only a loop goes back to an earlier step.
            if state < self.state {
                (self.state, is_start) = (state, true);
                continue;
            }
            self.work += 1;
            self.state = match program.step(state) {
                Step::Take(wanted, next) if wanted == token => {
                    self.take(next);
                    next
                }
                Step::Take(..) | Step::Fail => return false,
                Step::Return => return true,
                Step::Call(rule, next) => {
                    program.push_follow(&mut self.own.follows, next);
                    self.own.enter(Resume::Call(next));
                    program.entry(rule)
                }
                Step::Ahead(test, matched, failed) if program.may_take(test, matched, token) => {
                    self.own.follows.resize(self.own.follows.len() + program.width, 0);
                    self.own.enter(Resume::Mark { matched, failed, ahead: self.ahead });
                    program.mark(test.0)
                }
                Step::Look(row, fork) => {
                    let follow = Next::of(innermost(&self.own.follows, program));
                    let (table, source) =
                        ((&program.rows[..], row), (self.lexicon, &mut *self.lexer));
                    let found = predict(table, source, self.ahead, &follow, |_| false);
                    match found.way.or(found.matched) {
                        Some(way) => program.way(fork, way),
                        None => return false,
                    }
                }
                Step::Keep(label, next) => {
                    self.own.echoes.keep(depth, label, self.ahead.span());
                    next
                }
                Step::Echo(label, next) => {
                    match self.own.echoes.mismatch(
                        (depth, label),
                        self.lexer.text,
                        self.ahead.span(),
                    ) {
                        Some(_) => return false,
                        None => next,
                    }
                }
                Step::Either(..) => program.walk(state, token),
                Step::Ahead(_, _, next)
                | Step::SetLabel(_, next)
                | Step::Case(_, next)
                | Step::Scope(_, _, next)
                | Step::Require(_, next) => next,
            };
            is_start = self.own.frames.len() > depth || self.state < state;
        }
    }

    fn take(&mut self, next: u32) {
        let context = self.own.next(self.program, next);
        self.ahead = self.lexer.next(self.lexicon, self.ahead.after(), &context);
        self.state = next;
        self.check_next();
    }

    /// Notes a token that only the end of the mark can get past.
    #[inline]
    fn check_next(&mut self) {
        let next = self.program.next(self.state, innermost(&self.own.follows, self.program));
        if !next.allows(self.ahead.kind) {
            self.own.miss.note(self.ahead.spot(), &next);
        }
    }

    /// Whether the rest of the rule matches from here, if that is known. If not, it will be.
    fn recall(&mut self) -> Option<bool> {
        // The rest of a rule with an echo depends on what the rule has read, and a token that
        // recovery has inserted is not in the text.
        if self.own.echoes.has_any(self.own.frames.len()) || self.ahead.lines.is_inserted {
            return None;
        }
        let mut known = self.own.results.get(&(self.ahead.start, self.state)).into_iter().flatten();
        let first = (self.ahead.kind, self.ahead.lines);
        let follow = innermost(&self.own.follows, self.program);
        let fits = |it: &&Remembered<_>| it.first == first && it.follow == follow;
        let Some(known) = known.find(fits) else {
            self.own.starts.push(Start { state: self.state, ahead: self.ahead, work: self.work });
            return None;
        };
        self.own.miss.update(&known.miss);
        self.ahead = known.after.unwrap_or(self.ahead);
        Some(known.after.is_some())
    }

    /// Ends the innermost frame, and remembers how it went.
    fn leave(&mut self, matched: bool) -> Resume<L::Kind> {
        self.own.echoes.forget(self.own.frames.len());
        let Some(frame) = self.own.frames.pop() else { return Resume::Done };
        let follow = self.own.follows.len() - self.program.width;
        let after = matched.then_some(self.ahead);
        let mut remembered_at = self.work;
        for Start { state, ahead, work } in self.own.starts.drain(frame.starts..).rev() {
            if remembered_at - work >= CHEAP {
                remembered_at = work;
                self.own.results.entry((ahead.start, state)).or_default().push(Remembered {
                    first: (ahead.kind, ahead.lines),
                    follow: self.own.follows[follow..].to_vec(),
                    after,
                    miss: self.own.miss.clone(),
                });
            }
        }
        self.own.follows.truncate(follow);
        frame.resume
    }
}
