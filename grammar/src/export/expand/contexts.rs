//! Reads tokens in contexts, and takes contexts that read the next tokens alike for one.

use std::collections::{BTreeMap, HashMap};
use std::ops::Index;
use std::rc::Rc;

use super::{Ends, Expansion};
use crate::export::Result;
use crate::export::languages::Language;
use crate::export::term::Term;
use crate::export::tokens::{Context, Reads, Tokens, Usage};
use crate::interner::Interner;
use crate::{TokenId, TokenSet};

pub(super) type ContextId = usize;

/// How a token can be read in a context, and a number that equal answers share.
type Numbered<W> = (Rc<Reads<W>>, usize);

/// The contexts met so far, and what has been worked out about them.
pub(super) struct Contexts<W> {
    all: Interner<Context>,
    reads: HashMap<(ContextId, TokenId), Numbered<W>>,
    answers: Interner<Rc<Reads<W>>>,
    /// The results of [`Expansion::narrow`].
    narrowed: HashMap<(ContextId, TokenSet), ContextId>,
    /// The first context met that gives these answers for these tokens.
    representatives: HashMap<(TokenSet, Vec<usize>), ContextId>,
}

impl<W> Contexts<W> {
    pub fn new() -> Self {
        let (all, reads, answers, narrowed, representatives) = Default::default();
        Contexts { all, reads, answers, narrowed, representatives }
    }
}

impl<W> Index<ContextId> for Contexts<W> {
    type Output = Context;

    fn index(&self, id: ContextId) -> &Context {
        &self.all[id]
    }
}

impl<T: Tokens> Expansion<'_, T> {
    /// The term for any one of these tokens.
    pub(super) fn starts(&mut self, first: &TokenSet, context: ContextId) -> Result<Term> {
        let mut starts = Vec::new();
        for token in first.iter() {
            starts.extend(self.read(Usage::Plain(token), context, &TokenSet::new())?.into_values());
        }
        Ok(Term::choice(starts))
    }

    /// The terms for a token, where exactly the tokens `after` can follow it.
    pub(super) fn read(
        &mut self,
        usage: Usage,
        context: ContextId,
        after: &TokenSet,
    ) -> Result<Ends> {
        let mut ways: BTreeMap<ContextId, Vec<T::Way>> = BTreeMap::new();
        for (way, ban) in self.reads(context, usage.token().unwrap_or(self.end))?.0.iter() {
            let end = self.context(self.after_token(*ban, after));
            ways.entry(self.narrow(end, after.clone())?).or_default().push(way.clone());
        }
        let write = |(end, ways)| Ok((end, self.tokens.write(&mut self.out, usage, ways)?));
        ways.into_iter().map(write).collect()
    }

    fn reads(&mut self, context: ContextId, token: TokenId) -> Result<Numbered<T::Way>> {
        if let Some(known) = self.contexts.reads.get(&(context, token)) {
            return Ok(known.clone());
        }
        let reads = Rc::new(match &self.contexts[context] {
            context if context.forbidden.contains(token) => Vec::new(),
            context => {
                self.tokens.reads(&mut self.out, context, (token != self.end).then_some(token))?
            }
        });
        let number = self.contexts.answers.intern(Rc::clone(&reads));
        Ok(self.contexts.reads.entry((context, token)).or_insert((reads, number)).clone())
    }

    /// The first context met that reads each of the `next` tokens just as this one does.
    pub(super) fn narrow(&mut self, context: ContextId, next: TokenSet) -> Result<ContextId> {
        let key = (context, next);
        if let Some(&known) = self.contexts.narrowed.get(&key) {
            return Ok(known);
        }
        self.steps += key.1.len();
        let numbers = key.1.iter().map(|token| Ok(self.reads(context, token)?.1));
        let behaviour = (key.1.clone(), numbers.collect::<Result<_>>()?);
        let representative = *self.contexts.representatives.entry(behaviour).or_insert(context);
        Ok(*self.contexts.narrowed.entry(key).or_insert(representative))
    }

    /// The context after a token that leaves `ban`, where the `next` tokens can come.
    pub(super) fn after_token(&self, ban: Language, next: &TokenSet) -> Context {
        let enabled = self.tokens.contested(next);
        Context { ban, enabled, forbidden: TokenSet::new(), at_start: false }
    }

    pub(super) fn context(&mut self, context: Context) -> ContextId {
        self.contexts.all.intern(context)
    }
}
