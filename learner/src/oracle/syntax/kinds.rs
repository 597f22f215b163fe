//! What each template is known to mean.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::oracle::Verdict;
use crate::oracle::message::{HOLE, Message, Reply};

/// No more templates or words are kept, as a tool may print whole documents.
const MAX_KEPT: usize = 50_000;

/// A line of the grammar has room for this many characters of a message.
const MAX_SHOWN: usize = 100;

/// What a message says of the input's syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It is wrong, for all that is known.
    Syntax,
    /// It is right, since the message comes only after parsing has succeeded.
    Later,
    /// Nothing: this check fails during parsing, and parsing goes on.
    Check,
    /// Nothing: accepted inputs get this message too.
    Remark,
}

#[derive(Default)]
pub struct Kinds {
    by_template: FxHashMap<String, Kind>,
    /// Words that were printed for an input that lacks them, and so are the tool's own.
    vocabulary: FxHashSet<String>,
}

impl Kinds {
    /// `undefined: b` is of the kind of `undefined: a`, if each has its last word from its input.
    pub fn get(&self, message: &Message) -> Option<Kind> {
        let alike = |at: &usize| self.by_template.get(&message.template_without(*at));
        let same = self.by_template.get(&message.template);
        same.or_else(|| message.echoes.iter().find_map(alike)).copied()
    }

    pub fn set(&mut self, message: &Message, kind: Kind) {
        if self.by_template.len() >= MAX_KEPT {
            return;
        }
        self.by_template.insert(message.template.clone(), kind);
        for &at in message.echoes.iter().filter(|_| message.words.len() > 1) {
            if !self.vocabulary.contains(&message.words[at]) {
                self.by_template.entry(message.template_without(at)).or_insert(kind);
            }
        }
    }

    /// Takes note of the tool's words, and of its remarks on an input that it accepts.
    pub fn note(&mut self, reply: &Reply) {
        for message in &reply.messages {
            for (at, word) in message.words.iter().enumerate() {
                if !message.echoes.contains(&at) && self.vocabulary.len() < MAX_KEPT {
                    self.vocabulary.insert(word.clone());
                }
            }
            if reply.verdict == Verdict::Accept
                && matches!(self.get(message), None | Some(Kind::Syntax))
            {
                self.set(message, Kind::Remark);
            }
        }
    }

    /// `message` in the tool's own words alone, as the others may be private, and less each whose
    /// place `varies`.
    pub fn show(&self, message: &Message, varies: impl Fn(usize) -> bool) -> String {
        let words = message.words.iter().enumerate();
        let words = words
            .map(|(at, it)| if self.vocabulary.contains(it) && !varies(at) { it } else { HOLE });
        let mut words = Vec::from_iter(words);
        words.dedup_by(|a, b| *a == HOLE && *b == HOLE);
        let shown = words.join(" ");
        match shown.char_indices().nth(MAX_SHOWN) {
            Some((end, _)) => format!("{}{HOLE}", &shown[..end]),
            None => shown,
        }
    }
}
