//! A grammar, lexer included, as one deterministic pushdown machine over letters.
//!
//! Longest matches, guards, contextual tokens, greedy loops, lookahead and restrictions are all in
//! its moves, so what is proved of a machine over characters is proved of the texts that its grammar
//! accepts.

mod alphabet;
mod lexer;
mod outline;
mod parser;

pub use self::alphabet::representative;
pub(super) use self::alphabet::{character_classes, common_tokens};
use self::lexer::{Control, Lexer};
pub(super) use self::parser::Frame;
use self::parser::{Parser, Progress};
use super::{Letter, Obstacle};
use crate::competitors::contested_lookahead;
use crate::{Checked, NodeId, TokenId};

/// So many frames taken off a stack count as one step of a budget.
const POPS_A_STEP: usize = 4;

pub(super) struct Machine<'g> {
    pub checked: &'g Checked,
    lexer: Lexer,
    parser: Parser<'g>,
}

/// The state of a lexer, and a stack or the top part of one. It can read while the part lasts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Configuration {
    control: Control,
    /// The top is last.
    pub stack: Vec<Frame>,
}

impl Configuration {
    /// A stack, with the lexer between two tokens.
    pub fn at_rest(stack: Vec<Frame>) -> Self {
        Self { control: Control::default(), stack }
    }

    /// The same, without the lowest `hidden` frames.
    pub fn above(&self, hidden: usize) -> Self {
        Self { control: self.control.clone(), stack: self.stack[hidden..].to_vec() }
    }

    /// How many letters the lexer may yet back up over.
    pub fn lookahead(&self) -> usize {
        self.control.lookahead()
    }

    /// The steps that keeping it counts for, so that a budget of steps bounds memory too.
    pub fn weight(&self) -> usize {
        8 + (self.stack.len() + self.lookahead()) / 3
    }
}

impl<'g> Machine<'g> {
    /// A machine whose letters are all the tokens of `checked`, in this order.
    pub fn over_tokens(checked: &'g Checked, tokens: &[TokenId]) -> Result<Self, Obstacle> {
        // Only in an LL(1) grammar are the tokens that compete just those that the machine takes.
        if !checked.is_ll1() && !checked.contextual().is_empty() {
            return Err(Obstacle::Contextual);
        }
        Self::new(checked, Lexer::of_tokens(tokens))
    }

    /// A machine whose letters are classes of characters, given by one member each.
    pub fn over_characters(checked: &'g Checked, letters: &[char]) -> Result<Self, Obstacle> {
        Self::new(checked, Lexer::of_characters(checked, letters)?)
    }

    fn new(checked: &'g Checked, lexer: Lexer) -> Result<Self, Obstacle> {
        if let Some(layout) = checked.layout() {
            return Err(Obstacle::Layout(checked.grammar().token_label(layout.line_end)));
        }
        if contested_lookahead(checked, (0..checked.nodes().len()).map(NodeId)).is_some() {
            return Err(Obstacle::Contextual);
        }
        Ok(Self { checked, parser: Parser::new(checked, lexer.end_token)?, lexer })
    }

    /// The last letter, which ends every word. The stack is empty after it, and only then.
    pub fn end(&self) -> Letter {
        self.lexer.end_letter
    }

    pub fn start(&mut self) -> Configuration {
        Configuration { control: self.lexer.start(), stack: self.parser.initial_stack() }
    }

    /// The steps that moves have taken within the parser since this was last asked. One letter can
    /// end or start a long chain of rules.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.parser.popped) / POPS_A_STEP
    }

    /// Whether the stack stays low whatever is read.
    pub fn is_flat(&self) -> bool {
        self.parser.is_flat()
    }

    /// Whether only the next token shows where a frame ends.
    pub fn trails(&self, frame: Frame) -> bool {
        self.parser.trails(frame)
    }

    /// The name of a rule that a frame is part of.
    pub fn rule_of(&self, frame: Frame) -> &str {
        &self.checked.grammar().rules[self.parser.item(frame).rule.0].name
    }

    /// Where each letter leads that is not sure to be rejected.
    pub fn moves(&mut self, from: &Configuration) -> Vec<(Letter, Configuration)> {
        let Some(&top) = from.stack.last() else { return Vec::new() };
        let letters = (0..=self.end().0).map(Letter);
        let step = |letter| {
            let mut control = from.control.clone();
            self.lexer.read(
                &mut control,
                letter,
                self.parser.expected(top, &from.control.pending),
            )?;
            Some((letter, self.settle(control, from.stack.clone())?))
        };
        letters.filter_map(step).collect()
    }

    /// Puts the rest of a stack back under its top part, which may have run out in mid-move.
    pub fn resume(&mut self, top: &Configuration, below: &[Frame]) -> Option<Configuration> {
        self.settle(top.control.clone(), [below, &top.stack].concat())
    }

    /// Works off the tokens and letters in hand, as far as the stack lasts.
    fn settle(&mut self, mut control: Control, mut stack: Vec<Frame>) -> Option<Configuration> {
        loop {
            while !control.pending.is_empty() {
                match self.parser.take(&mut stack, &control.pending)? {
                    Progress::Taken => _ = control.pending.remove(0),
                    Progress::Held => break,
                }
            }
            let Some(&top) = stack.last() else { break };
            let Some(letter) = control.unread.pop() else { break };
            let expected = self.parser.expected(top, &control.pending);
            self.lexer.read(&mut control, letter, expected)?;
        }
        Some(Configuration { control, stack })
    }
}
