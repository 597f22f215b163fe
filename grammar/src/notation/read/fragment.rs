//! Reads fragments, and writes them out in the regular expressions that mention them.

use std::collections::HashMap;
use std::ops::Range;

use super::{Declared, Mention, Reader, Result};
use crate::notation::fragments::mentions;
use crate::notation::lex::Word;
use crate::{ErrorKind, Fragment, GrammarError, Pattern, limits};

impl Reader<'_> {
    pub(super) fn fragment(&mut self) -> Result<()> {
        let (name, span) = self.token_name()?;
        self.expect('=')?;
        let Word::Regex(regex) = self.word.clone() else { return Err(self.expected("a regex")) };
        if self.grammar.fragments.len() == limits::FRAGMENTS {
            let message = format!("a grammar may have at most {} fragments", limits::FRAGMENTS);
            return Err(self.error(ErrorKind::Limit, message, span));
        }
        self.advance()?;
        self.grammar.fragments.push(Fragment { name: name.into(), comments: Vec::new(), regex });
        self.spans.fragments.push(span.start..self.end);
        Ok(())
    }

    pub(super) fn expand_fragments(&mut self) -> Result<()> {
        let written = self.grammar.fragments.clone();
        if written.is_empty() {
            return Ok(());
        }
        let fragments = written.iter().zip(&self.spans.fragments);
        let fragments = fragments.map(|(it, span)| (&*it.name, Progress::Unseen(&it.regex, span)));
        let mut expander = Expander { text: self.text, fragments: fragments.collect(), added: 0 };
        for (fragment, span) in self.grammar.fragments.iter_mut().zip(&self.spans.fragments) {
            fragment.regex = expander.regex(&fragment.regex, span)?;
        }
        let subjects = self.restrictions.iter_mut().map(|it| &mut it.subject);
        let mentioned = (self.mentions.iter_mut().map(|(mention, span)| (mention, &*span)))
            .chain(subjects.zip(&self.spans.restrictions))
            .filter_map(|(mention, span)| match mention {
                Mention::Spelling(Pattern::Regex(regex)) => Some((regex, span)),
                _ => None,
            });
        let declared = self.declared.iter_mut().flat_map(|Declared { token, span, .. }| {
            token.regexes_mut().map(|regex| (regex, &*span))
        });
        for (regex, span) in mentioned.chain(declared) {
            *regex = expander.regex(regex, span)?;
        }
        Ok(())
    }
}

/// How far a fragment has been written out.
enum Progress<'a> {
    Unseen(&'a str, &'a Range<usize>),
    Started,
    Done(String),
}

struct Expander<'a> {
    text: &'a str,
    fragments: HashMap<&'a str, Progress<'a>>,
    /// The bytes that writing out has added so far.
    added: usize,
}

impl Expander<'_> {
    fn regex(&mut self, regex: &str, span: &Range<usize>) -> Result<String> {
        let text = self.text;
        let error = |kind, message| GrammarError::new(kind, message).at(text, span.clone(), "");
        let (mut full, mut done) = (String::new(), 0);
        for (place, name) in mentions(regex) {
            let progress = self.fragments.get_mut(name);
            let inner = match progress.map(|it| std::mem::replace(it, Progress::Started)) {
                Some(Progress::Done(inner)) => inner,
                Some(Progress::Unseen(inner, span)) => self.regex(inner, span)?,
                Some(Progress::Started) => {
                    return Err(error(ErrorKind::Pattern, format!("`{name}` contains itself")));
                }
                None => return Err(error(ErrorKind::Name, format!("`{name}` is not a fragment"))),
            };
            self.added += inner.len();
            if self.added > limits::FILE_BYTES {
                let most = limits::FILE_BYTES;
                let message = format!("fragments may add at most {most} bytes to the patterns");
                return Err(error(ErrorKind::Limit, message));
            }
            full.extend([&regex[done..place.start], "(?:", &inner, ")"]);
            done = place.end;
            if let Some(progress) = self.fragments.get_mut(name) {
                *progress = Progress::Done(inner);
            }
        }
        Ok(full + &regex[done..])
    }
}
