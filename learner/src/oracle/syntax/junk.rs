//! Junk at the end of a text. A tool that complains of it has parsed that far, and a message that
//! the junk drives out came from a later phase, or was about the end of the input.

use std::collections::BTreeSet;

use super::kinds::{Kind, Kinds};
use crate::oracle::message::{Message, Reply};
use crate::oracle::{Oracle, Stop, Verdict};

/// Some must be tokens of the language: a tool may scan all its input before it parses any, and a
/// stray character then drives out the parser's messages too.
const MARKS: [&str; 8] = ["= =", ", ,", "; ;", ": :", ". .", ")", "}", "]"];

/// So many words of an example, in reverse, are junk for a language without marks.
const WORDS_REVERSED: usize = 8;

/// The junk that a tool refuses after each of some examples, and what it then says.
#[derive(Default)]
pub struct Junk {
    marks: Vec<&'static str>,
    reversed: Option<String>,
    /// The templates of each refusal of marks.
    refusals: BTreeSet<BTreeSet<String>>,
}

/// What became of some messages once junk followed the text.
pub enum Fate {
    /// The tool complains of the junk instead.
    Gone,
    /// These are still there. The tool complains of the junk too if it `reads_on`.
    Stayed { messages: Vec<Message>, reads_on: bool },
    /// The junk is not junk after this text, which must then have been unfinished.
    Unclear,
}

/// `text`, and `junk` on a line of its own, where no comment hides it.
pub fn followed(text: &str, junk: &str) -> String {
    format!("{text}\n{junk}\n")
}

impl Junk {
    /// Tries junk after `examples`, which the oracle accepts.
    pub fn find(
        oracle: &mut dyn Oracle,
        examples: &[&str],
        kinds: &mut Kinds,
    ) -> Result<Self, Stop> {
        let mut junk = Junk::default();
        let Some(first) = examples.first() else { return Ok(junk) };
        let is_used =
            |mark: &&str| *mark == ")" || examples.iter().any(|it| it.contains(&mark[..1]));
        'marks: for mark in MARKS.into_iter().filter(is_used) {
            let mut refusals = Vec::new();
            for example in examples {
                let mut reply = Reply::to(oracle, &followed(example, mark))?;
                kinds.note(&reply);
                reply.messages.retain(|it| kinds.get(it) != Some(Kind::Remark));
                if reply.verdict != Verdict::Reject || reply.messages.is_empty() {
                    continue 'marks;
                }
                refusals.push(reply.messages.into_iter().map(|it| it.template).collect());
            }
            junk.marks.push(mark);
            junk.refusals.extend(refusals);
        }
        let words = Vec::from_iter(first.split_whitespace().rev().take(WORDS_REVERSED)).join(" ");
        let is_refused = Reply::to(oracle, &followed(first, &words))?.verdict == Verdict::Reject;
        junk.reversed = is_refused.then_some(words);
        Ok(junk)
    }

    /// Whether junk has given `message`.
    pub fn gives(&self, message: &Message) -> bool {
        self.refusals.iter().any(|it| it.contains(&message.template))
    }

    /// Whether `reply` complains as of junk. A line that junk always gives beside others, such as
    /// `found 1 error`, is no complaint.
    pub fn is_blamed_in(&self, reply: &Reply) -> bool {
        let shared = reply.messages.iter().filter(|it| self.gives(it));
        let shared = BTreeSet::from_iter(shared.map(|it| it.template.clone()));
        self.refusals.iter().any(|it| !shared.is_subset(it) || it.is_subset(&shared))
    }

    /// What junk after `text` does to its `messages`.
    pub fn fate(
        &self,
        oracle: &mut dyn Oracle,
        kinds: &Kinds,
        text: &str,
        messages: &[Message],
    ) -> Result<Fate, Stop> {
        let mut blamed = 0;
        for junk in self.marks.iter().copied().chain(self.reversed.as_deref()) {
            let reply = Reply::to(oracle, &followed(text, junk))?;
            let stayed = Vec::from_iter(messages.iter().filter(|it| reply.has(it)).cloned());
            if !stayed.is_empty() {
                return Ok(Fate::Stayed { messages: stayed, reads_on: self.is_blamed_in(&reply) });
            }
            let has_parsed = reply.verdict == Verdict::Accept
                || reply.messages.iter().any(|it| kinds.get(it) == Some(Kind::Later));
            if has_parsed && self.marks.contains(&junk) {
                return Ok(Fate::Unclear);
            }
            blamed += usize::from(self.is_blamed_in(&reply));
        }
        // The wording may depend on what stands before the junk.
        Ok(if 2 * blamed > self.marks.len() { Fate::Gone } else { Fate::Unclear })
    }
}
