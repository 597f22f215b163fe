//! Finding out from a few examples whether a tool checks more than syntax.
//!
//! Overruling a true syntax error would spoil the grammar, so it takes proof: two texts that differ
//! only in the spelling of a name, of which the tool accepts one. It must also read the other to
//! its end, or what follows the name would go unchecked.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::junk::{Fate, Junk, followed};
use super::kinds::{Kind, Kinds};
use super::sorter::Sorter;
use super::{Checks, edits};
use crate::oracle::message::{Message, Reply};
use crate::oracle::{Oracle, Stop, Verdict};

/// So many accepted texts are experimented on, and so many are tried to find them.
const EXAMPLES: usize = 4;
const CANDIDATES: usize = 100;
/// In each, so many names are changed, so many ends repeated, and so many cuts made.
const EDITS: usize = 12;

/// The texts to try, from those of middling length, which show enough and cost little.
pub fn candidates<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<String> {
    let mut texts = Vec::from_iter(texts.filter(|it| !it.trim().is_empty()));
    texts.sort_unstable_by_key(|text| (text.len(), *text));
    texts.dedup();
    let middle = texts.len().div_ceil(2).min(CANDIDATES / 2);
    texts[..middle].reverse();
    texts.into_iter().take(CANDIDATES).map(str::to_owned).collect()
}

/// What is needed to sort the oracle's refusals, unless they all seem to be about syntax.
pub fn run(
    oracle: &mut dyn Oracle,
    texts: &[String],
    checks: &Checks,
) -> Result<Option<Sorter>, Stop> {
    let mut survey = Survey { oracle, kinds: Kinds::default(), junk: Junk::default() };
    let mut examples = Vec::new();
    for text in texts {
        if examples.len() < EXAMPLES && survey.accepts(text)? {
            examples.push(text.as_str());
        }
    }
    survey.junk = Junk::find(survey.oracle, &examples, &mut survey.kinds)?;
    let mut checks_names = false;
    for example in &examples {
        checks_names |= survey.change_name(example)? | survey.repeat_end(example)?;
    }
    let pattern = match checks {
        Checks::Ignore(pattern) => pattern.clone(),
        _ if checks_names => None,
        _ => return Ok(None),
    };
    // What a tool says of a missing header, say, is then known to be a remark.
    survey.accepts("")?;
    examples.iter().try_for_each(|example| survey.cut_short(example))?;
    Ok(Some(Sorter::new(survey.kinds, survey.junk, pattern)))
}

struct Survey<'a> {
    oracle: &'a mut dyn Oracle,
    kinds: Kinds,
    junk: Junk,
}

impl Survey<'_> {
    fn reply(&mut self, text: &str) -> Result<Reply, Stop> {
        let reply = Reply::to(self.oracle, text)?;
        self.kinds.note(&reply);
        Ok(reply)
    }

    fn accepts(&mut self, text: &str) -> Result<bool, Stop> {
        Ok(self.reply(text)?.verdict == Verdict::Accept)
    }

    /// The messages with which `text` is refused, unless one is that of junk.
    fn complaints(&mut self, text: &str) -> Result<Vec<Message>, Stop> {
        let reply = self.reply(text)?;
        if reply.verdict != Verdict::Reject || self.junk.is_blamed_in(&reply) {
            return Ok(Vec::new());
        }
        Ok(reply.messages.into_iter().filter(|it| !self.junk.gives(it)).collect())
    }

    /// Looks for a name that may be changed everywhere, but not in its last place alone.
    fn change_name(&mut self, example: &str) -> Result<bool, Stop> {
        let words = edits::words(example);
        let mut places = BTreeMap::<&str, Vec<Range<usize>>>::new();
        words.into_iter().for_each(|it| places.entry(&example[it.clone()]).or_default().push(it));
        let mut names = Vec::from_iter(places.into_values().filter(|it| it.len() > 1));
        // A file tends to start with prose.
        names.sort_by_key(|places| Reverse(places[0].start));
        for places in names.iter().take(EDITS) {
            let last = &places[places.len() - 1..];
            let text = edits::renamed(example, last);
            let messages = self.complaints(&text)?;
            if messages.is_empty() || !self.accepts(&edits::renamed(example, places))? {
                continue;
            }
            // `<a></b>` gets the message that `<a></)>` does: there, matching names are syntax.
            let spoilt = format!("{}){}", &example[..last[0].start], &example[last[0].end..]);
            let spoilt = self.reply(&spoilt)?.messages;
            let is_syntax = |message: &Message| {
                self.kinds.get(message) != Some(Kind::Remark)
                    && spoilt.iter().any(|it| message.resembles(it))
            };
            if !messages.iter().any(is_syntax) && self.admit(&text, messages)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Looks for a last item that may be repeated only under another name.
    fn repeat_end(&mut self, example: &str) -> Result<bool, Stop> {
        let mut starts = edits::cuts(example);
        starts.retain(|at| !example[*at..].starts_with(char::is_whitespace));
        for start in starts.into_iter().rev().take(EDITS) {
            let item = &example[start..];
            let text = format!("{example}\n{item}");
            let messages = self.complaints(&text)?;
            if messages.is_empty() {
                continue;
            }
            for word in edits::words(item).into_iter().take(EDITS) {
                if self.accepts(&format!("{example}\n{}", edits::renamed(item, &[word])))? {
                    return self.admit(&text, messages);
                }
            }
            break;
        }
        Ok(false)
    }

    /// Records the `messages` about `text`, whose syntax is right, if the tool reads all of it.
    fn admit(&mut self, text: &str, mut messages: Vec<Message>) -> Result<bool, Stop> {
        messages.retain(|it| self.kinds.get(it) != Some(Kind::Remark));
        let kind = match self.junk.fate(self.oracle, &self.kinds, text, &messages)? {
            Fate::Gone => Kind::Later,
            Fate::Stayed { reads_on: true, .. } => Kind::Check,
            Fate::Stayed { .. } | Fate::Unclear => return Ok(false),
        };
        messages.iter().for_each(|it| self.kinds.set(it, kind));
        Ok(!messages.is_empty())
    }

    /// Finds the messages about an early end, which junk drives out as it does later ones. A text
    /// is cut within an item if what was cut off is junk after a whole text.
    fn cut_short(&mut self, example: &str) -> Result<(), Stop> {
        for at in edits::cuts(example).into_iter().rev().take(EDITS) {
            let (start, rest) = example.split_at(at);
            let mut messages = self.complaints(start)?;
            messages.retain(|it| self.kinds.get(it).is_none());
            if messages.is_empty() {
                continue;
            }
            let reply = self.reply(&followed(example, rest))?;
            if self.junk.is_blamed_in(&reply) {
                messages.iter().for_each(|it| self.kinds.set(it, Kind::Syntax));
            }
        }
        Ok(())
    }
}
