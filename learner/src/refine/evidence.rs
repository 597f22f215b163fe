//! The oracle's verdicts that every edit must respect.

use std::collections::BTreeSet;
use std::rc::Rc;

use ostend_grammar::interpret::Interpreter;

use crate::query::{Asked, Queries};

/// Whole sentences that have been tested. Queries on the way to an edit are not kept.
pub struct Evidence<'q, 'o> {
    pub queries: &'q Queries<'o>,
    /// The refused and the accepted ones, each with its length.
    texts: [BTreeSet<(usize, Rc<str>)>; 2],
}

impl<'q, 'o> Evidence<'q, 'o> {
    pub fn new(queries: &'q Queries<'o>) -> Self {
        Evidence { queries, texts: Default::default() }
    }

    /// Asks about a text, and keeps the verdict.
    pub fn test(&mut self, text: &str) -> Asked<bool> {
        let is_accepted = self.queries.accepts(text)?;
        self.texts[usize::from(is_accepted)].insert((text.len(), text.into()));
        Ok(is_accepted)
    }

    /// The same for many, which are asked about together.
    pub fn test_all(&mut self, texts: &[impl AsRef<str>]) -> Asked {
        self.queries.prefetch(texts)?;
        texts.iter().try_for_each(|text| self.test(text.as_ref()).map(drop))
    }

    /// The texts with this verdict, shortest first.
    pub fn with_verdict(&self, is_accepted: bool) -> impl Iterator<Item = &Rc<str>> {
        self.texts[usize::from(is_accepted)].iter().map(|it| &it.1)
    }

    /// Those of them to which a parser gives the other verdict.
    pub fn against(&self, parser: &Interpreter, is_accepted: bool) -> Vec<Rc<str>> {
        let texts = self.with_verdict(is_accepted);
        texts.filter(|text| parser.accepts(text) != is_accepted).cloned().collect()
    }

    /// Whether `new` is right on all the texts with this verdict on which `old` is.
    pub fn is_kept(&self, [old, new]: [&Interpreter; 2], is_accepted: bool) -> bool {
        let is_right = |parser: &Interpreter, text| parser.accepts(text) == is_accepted;
        self.with_verdict(is_accepted).all(|text| is_right(new, text) || !is_right(old, text))
    }
}
