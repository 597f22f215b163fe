//! Refusals that follow from the position of an earlier error, and so need no query.
//!
//! Most parsers stop at the first token that no sentence can have (the correct-prefix property). So
//! if `if x return end` fails at `return`, all that starts with `if x return ` fails too.
//!
//! Not every message is of that kind: `'(' was never closed` points far back. So each template is
//! on probation at first and is spot-checked later, and one accepted input with such a prefix
//! withdraws all that was concluded from it.

mod locator;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};

use rustc_hash::FxHashMap;

use self::locator::{Locator, Lookahead};
use super::message::{Message, Reply};
use super::{Answer, Oracle, Stop, Verdict};

/// So many refusals that follow from a template are confirmed before one is inferred.
const PROBATION: usize = 8;
/// After that, one in so many is.
const REFUSALS_PER_CHECK: usize = 24;
/// Each template costs two queries, and a tool that echoes its input has no end of them.
const MAX_TEMPLATES: usize = 200;
/// A longer prefix seldom comes again, so no more is kept of an input.
const MAX_PREFIX_BYTES: usize = 400;

/// What is known of the messages of one template.
struct Template {
    /// How to find what the tool has read, unless they say nothing of that.
    reading: Option<(Locator, Lookahead)>,
    /// The inputs that have had one of its prefixes.
    hits: usize,
}

impl Template {
    fn is_due_for_check(&self) -> bool {
        self.hits < PROBATION || self.hits.is_multiple_of(REFUSALS_PER_CHECK)
    }
}

/// Texts that no accepted input starts with, as far as the oracle's messages tell.
#[derive(Default)]
pub struct DeadPrefixes {
    /// Each with the template that it comes from. None starts another.
    dead: BTreeMap<Box<str>, Box<str>>,
    /// The starts of the accepted inputs.
    viable: BTreeSet<Box<str>>,
    templates: FxHashMap<Box<str>, Template>,
}

impl DeadPrefixes {
    /// Whether `input` has a dead prefix.
    pub fn has_one(&self, input: &str) -> bool {
        self.template_for(input).is_some()
    }

    /// Whether `input` may be refused without a query.
    pub fn rules_out(&mut self, input: &str) -> bool {
        let name = self.template_for(input).map(str::to_owned);
        let Some(template) = name.and_then(|it| self.templates.get_mut(it.as_str())) else {
            return false;
        };
        let is_checked = template.is_due_for_check();
        template.hits += 1;
        !is_checked
    }

    /// Learns from the oracle's `answer` about `input`.
    pub fn note(
        &mut self,
        oracle: &mut dyn Oracle,
        input: &str,
        answer: &Answer,
    ) -> Result<(), Stop> {
        match answer.verdict {
            Verdict::Accept => self.note_accepted(input),
            Verdict::Reject if !self.has_one(input) => {
                for message in Reply::read(input, answer).messages {
                    if let Some((locator, lookahead)) = self.reading(oracle, input, &message)? {
                        let prefix = locator.prefix(input, &message, lookahead);
                        prefix.into_iter().for_each(|it| self.add(it, &message.template));
                        break;
                    }
                }
            }
            Verdict::Reject | Verdict::NoAnswer => {}
        }
        Ok(())
    }

    fn template_for(&self, input: &str) -> Option<&str> {
        let nearest = self.dead.range::<str, _>((Unbounded, Included(input))).next_back();
        nearest.filter(|it| input.starts_with(&**it.0)).map(|it| &**it.1)
    }

    fn note_accepted(&mut self, input: &str) {
        if let Some(name) = self.template_for(input).map(str::to_owned) {
            self.withdraw(&name);
        }
        if !self.templates.is_empty() {
            self.viable.insert(input[..input.floor_char_boundary(MAX_PREFIX_BYTES)].into());
        }
    }

    fn reading(
        &mut self,
        oracle: &mut dyn Oracle,
        input: &str,
        message: &Message,
    ) -> Result<Option<(Locator, Lookahead)>, Stop> {
        let name = message.template.as_str();
        if !self.templates.contains_key(name) && self.templates.len() < MAX_TEMPLATES {
            let reading = Locator::find(oracle, input, message)?.map(|it| (it, Lookahead::Token));
            self.templates.insert(name.into(), Template { reading, hits: 0 });
        }
        Ok(self.templates.get(name).and_then(|it| it.reading))
    }

    fn add(&mut self, prefix: &str, name: &str) {
        let from = (Included(prefix), Unbounded);
        if self.viable.range::<str, _>(from).next().is_some_and(|it| it.starts_with(prefix)) {
            self.withdraw(name);
        } else if prefix.len() <= MAX_PREFIX_BYTES {
            let later = self.dead.range::<str, _>(from).map(|it| it.0);
            let longer = Vec::from_iter(later.take_while(|it| it.starts_with(prefix)).cloned());
            longer.iter().for_each(|it| drop(self.dead.remove(it)));
            self.dead.insert(prefix.into(), name.into());
        }
    }

    /// Forgets the prefixes of a template that has proved wrong, and takes longer ones from now on.
    fn withdraw(&mut self, name: &str) {
        self.dead.retain(|_, it| **it != *name);
        if let Some(template) = self.templates.get_mut(name) {
            let reading = template.reading.and_then(|it| Some((it.0, it.1.longer()?)));
            log::debug!("the message {name:?} is read as {reading:?}");
            *template = Template { reading, hits: 0 };
        }
    }
}
