//! One attempt at a sample: the parser run backwards, a token at a time.
//!
//! Each step decides its way down to the next token and spells it. A step is taken back if the
//! parser would have decided otherwise, which greedy repeats can cause, or if the lexer would have
//! cut the text otherwise. What depends on later tokens is judged at the end. So whatever comes out
//! parses.

mod choose;
mod judge;
mod layout;
mod text;
mod write;

use self::judge::Verdict;
use self::layout::{Lines, Notes};
use self::text::Text;
use super::{Sample, Sampler};
use crate::chance::below;
use crate::{NodeId, NodeKind, TokenId, TokenSet};

/// Failed tries at one step before earlier steps are taken back.
const TRIES: u32 = 12;
/// Failed tries in all before the attempt is given up.
const FAILURES: u32 = 300;

/// How a sample is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// The plainest text of each token, and trivia only where it is needed.
    Plain,
    /// The plainest text of each token, and the plainest trivia between tokens.
    Neat,
    /// Any text, and trivia only where it is needed.
    Dense,
    /// The plainest trivia between tokens.
    Spaced,
    /// Any trivia anywhere.
    Loose,
}

/// What a sample should be like.
pub(super) struct Request {
    pub start: NodeId,
    /// Bytes to spend beyond the least.
    pub spare: u64,
    /// Nodes to pass through, each below the one before, from `start` on.
    pub route: Vec<NodeId>,
    pub style: Style,
    /// The parser must find the very rules that were derived, not just the tokens.
    pub is_strict: bool,
}

/// A node that is yet to be derived. Frames form a linked stack, so old stacks stay intact.
#[derive(Clone, Copy)]
struct Frame {
    node: NodeId,
    /// For a repeat, that its body has been derived already.
    again: bool,
    spare: u64,
    /// Its position in the route, if it is on it.
    on_route: Option<usize>,
    /// The call of a rule that it belongs to.
    call: usize,
    depth: u32,
    /// The restrictions whose subjects may stand here.
    allowed: u64,
    under: Option<usize>,
}

/// All that is needed to take steps back.
#[derive(Clone, Copy)]
struct Checkpoint {
    top: Option<usize>,
    frames: usize,
    lexemes: usize,
    kept: usize,
    passed: usize,
    lines: Lines,
}

pub(super) struct Derivation<'s, 'g> {
    sampler: &'s mut Sampler<'g>,
    request: &'s Request,
    text: Text<'g>,
    /// The tokens that compete for the next lexeme.
    enabled: TokenSet,
    /// The tokens that the parser can take next, if the lexer needs to know.
    expected: TokenSet,
    lines: Lines,
    notes: Notes,
    /// The tokens that would have made the parser enter a part that this step left out.
    forbidden: TokenSet,
    /// Failed tries at this step. The more there are, the less it keeps to the request.
    tries: u32,
    frames: Vec<Frame>,
    top: Option<usize>,
    /// The lexeme that each call keeps in each slot, latest last.
    kept: Vec<((usize, usize), usize)>,
    /// The nodes derived so far.
    passed: Vec<NodeId>,
    /// Bytes that earlier nodes had no use for.
    unspent: u64,
}

impl<'s, 'g> Derivation<'s, 'g> {
    /// A sample and the nodes that it passes, unless the attempt gets stuck.
    pub fn run(
        sampler: &'s mut Sampler<'g>,
        request: &'s Request,
    ) -> Option<(Sample, Vec<NodeId>)> {
        let root = Frame {
            node: request.start,
            again: false,
            spare: request.spare,
            on_route: (!request.route.is_empty()).then_some(0),
            call: 0,
            depth: 0,
            allowed: sampler.checked.scope(sampler.checked.node(request.start).rule).allows,
            under: None,
        };
        let mut this = Self {
            text: Text::new(sampler.checked.automaton()),
            enabled: sampler.checked.always().clone(),
            sampler,
            request,
            expected: TokenSet::new(),
            lines: Lines::default(),
            notes: Notes::default(),
            forbidden: TokenSet::new(),
            tries: 0,
            frames: vec![root],
            top: Some(0),
            kept: Vec::new(),
            passed: Vec::new(),
            unspent: 0,
        };
        let mut checkpoints: Vec<Checkpoint> = Vec::new();
        let mut failures = 0;
        while failures < FAILURES && this.text.work < this.sampler.most_work {
            let mut checkpoint = this.checkpoint();
            match this.step() {
                Some(true) => match (this.judge(), request.is_strict) {
                    (Verdict::Same, _) => return Some((this.text.finish(), this.passed)),
                    (Verdict::OtherRules(at), false) => {
                        this.passed.truncate(at);
                        return Some((this.text.finish(), this.passed));
                    }
                    (Verdict::OtherRules(at) | Verdict::Refused(at), _) => {
                        // The decision at fault lies some tokens before the place that shows it.
                        let back = 1 + below(&mut this.sampler.rng, 2 + (failures / 8) as usize);
                        let kept =
                            checkpoints.partition_point(|checkpoint| checkpoint.passed <= at);
                        checkpoint = checkpoints
                            .drain(kept.saturating_sub(back)..)
                            .next()
                            .unwrap_or(checkpoint);
                        (failures, this.tries) = (failures + 4, TRIES / 2);
                    }
                },
                Some(false) => {
                    checkpoints.push(checkpoint);
                    this.tries = 0;
                    continue;
                }
                None => (failures, this.tries) = (failures + 1, this.tries + 1),
            }
            if this.tries > TRIES {
                let back = 1 + below(&mut this.sampler.rng, (failures / TRIES) as usize);
                checkpoint = checkpoints
                    .drain(checkpoints.len().saturating_sub(back)..)
                    .next()
                    .unwrap_or(checkpoint);
                this.tries = TRIES / 2;
            }
            this.restore(checkpoint);
        }
        this.sampler.work += this.text.work;
        None
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            top: self.top,
            frames: self.frames.len(),
            lexemes: self.text.lexeme_count(),
            kept: self.kept.len(),
            passed: self.passed.len(),
            lines: self.lines,
        }
    }

    fn restore(&mut self, checkpoint: Checkpoint) {
        (self.top, self.lines) = (checkpoint.top, checkpoint.lines);
        self.frames.truncate(checkpoint.frames);
        self.text.truncate(checkpoint.lexemes);
        self.kept.truncate(checkpoint.kept);
        self.passed.truncate(checkpoint.passed);
        self.unspent = 0;
    }

    /// Derives the next token or the end, and says whether it was the end.
    fn step(&mut self) -> Option<bool> {
        let checked = self.sampler.checked;
        self.enable();
        self.forbidden.clear();
        let mut keep = None;
        while let Some(top) = self.top {
            let mut frame = self.frames[top];
            self.top = frame.under;
            frame.spare = frame.spare.saturating_add(std::mem::take(&mut self.unspent));
            self.text.work += 1;
            self.passed.push(frame.node);
            match &checked.node(frame.node).kind {
                _ if self.text.work > self.sampler.most_work => return None,
                _ if !self.permits(frame, frame.node) => return None,
                &NodeKind::Token(token) => {
                    self.read(frame, token, None)?;
                    self.kept.extend(keep.map(|key| (key, self.text.lexeme_count() - 1)));
                    return Some(false);
                }
                &NodeKind::Echo { token, slot } => {
                    let kept = self.kept.iter().rfind(|kept| kept.0 == (frame.call, slot))?;
                    let text = self.text.lexeme(kept.1).to_owned();
                    return self.read(frame, token, Some(text)).map(|()| false);
                }
                &NodeKind::Rule(rule) => {
                    let (call, allowed) =
                        (self.frames.len(), checked.scope(rule).within(frame.allowed));
                    let inner = Frame { call, depth: frame.depth + 1, allowed, ..frame };
                    self.push(inner, checked.body(rule), frame.spare);
                }
                &NodeKind::Labelled { body, slot, .. } => {
                    keep = slot.map(|slot| (frame.call, slot));
                    self.push(frame, body, frame.spare);
                }
                NodeKind::Ahead(_) => self.unspent = frame.spare,
                NodeKind::Sequence(parts) => self.sequence(frame, parts),
                NodeKind::Choice(alternatives) => self.choice(frame, alternatives),
                &NodeKind::Repeat { body, count, .. } => self.repeat(frame, body, count),
            }
        }
        self.write_end();
        Some(true)
    }

    fn enable(&mut self) {
        let checked = self.sampler.checked;
        if checked.contextual().is_empty() && checked.layout().is_none() {
            return;
        }
        self.expected.clear();
        for index in std::iter::successors(self.top, |&index| self.frames[index].under) {
            let (frame, node) = (&self.frames[index], checked.node(self.frames[index].node));
            self.expected.union_with(&node.first);
            if !node.nullable && !frame.again {
                break;
            }
        }
        self.enabled.clear();
        self.enabled.union_with(checked.always());
        self.enabled.union_with(&self.expected);
    }

    fn read(&mut self, frame: Frame, token: TokenId, echo: Option<String>) -> Option<()> {
        self.unspent = frame.spare;
        let written = match self.sampler.checked.layout() {
            _ if self.forbidden.contains(token) => false,
            Some(layout) => self.write_in_layout(layout, token, echo),
            None => self.write(token, echo, Self::write_gap),
        };
        written.then_some(())
    }

    fn push(&mut self, above: Frame, node: NodeId, spare: u64) {
        let on_route = above.on_route.map(|at| at + 1).filter(|_| self.routed(above) == Some(node));
        self.push_frame(Frame { node, spare, on_route, again: false, ..above });
    }

    fn push_frame(&mut self, frame: Frame) {
        self.frames.push(Frame { under: self.top, ..frame });
        self.top = Some(self.frames.len() - 1);
    }

    /// The node that the route takes after this frame's.
    fn routed(&self, frame: Frame) -> Option<NodeId> {
        self.request.route.get(frame.on_route? + 1).copied()
    }

    /// Whether a node has a phrase that breaches no restriction and no limit in this frame.
    fn permits(&self, frame: Frame, node: NodeId) -> bool {
        self.sampler.plan.needs[node.0] & !frame.allowed == 0
            && self.sampler.bounds.fits(node, frame.depth)
    }
}
