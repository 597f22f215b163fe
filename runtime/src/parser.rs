//! The front of a generated parser.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use crate::builder::TreeBuilder;
use crate::descent::{Descent, Language, Refusal, program};
use crate::machine::{Machine, Recovered};
use crate::view::{KindOf, Rule, View};
use crate::{DEFAULT_MAX_DEPTH, Error, Memory, Tree};

/// Parses texts as phrases of the rule `R`.
#[derive(Clone, Copy, Debug)]
pub struct Parser<R> {
    max_depth: usize,
    rule: PhantomData<fn() -> R>,
}

impl<R: Rule> Default for Parser<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Rule> Parser<R> {
    /// A parser with the nesting limit [`DEFAULT_MAX_DEPTH`].
    pub const fn new() -> Self {
        Parser { max_depth: DEFAULT_MAX_DEPTH, rule: PhantomData }
    }

    /// Sets the nesting limit. Any limit is safe: deep input is parsed on the heap.
    #[must_use]
    pub const fn with_max_depth(self, max_depth: usize) -> Self {
        Parser { max_depth, ..self }
    }

    /// Checks the text, and builds no tree.
    ///
    /// # Errors
    ///
    /// The first error in the text.
    pub fn validate(&self, text: &str) -> Result<(), Error<KindOf<R>>> {
        Descent::<R::Language, _>::read(text, R::KIND, self.max_depth, ())
            .or_else(|refusal| self.reread(refusal, |machine| machine.validate(text)))
    }

    /// Builds the text's tree.
    ///
    /// # Errors
    ///
    /// The first error in the text.
    pub fn parse<'s>(&self, text: &'s str) -> Result<Parsed<'s, R>, Error<KindOf<R>>> {
        self.parse_in(text, Memory::default())
    }

    /// Builds the text's tree in the memory of an [earlier one](Parsed::into_memory). For a large
    /// tree, that spares the time in which the system provides fresh pages.
    ///
    /// # Errors
    ///
    /// The first error in the text. The memory is then freed.
    pub fn parse_in<'s>(
        &self,
        text: &'s str,
        memory: Memory<KindOf<R>>,
    ) -> Result<Parsed<'s, R>, Error<KindOf<R>>> {
        let builder = TreeBuilder::reusing(text, memory).ok_or_else(Error::too_long)?;
        let tree = match Descent::<R::Language, _>::read(text, R::KIND, self.max_depth, builder) {
            Ok(builder) => builder.finish(text, None, false).ok_or_else(Error::too_long),
            Err(refusal) => self.reread(refusal, |machine| machine.parse(text)),
        };
        tree.map(Parsed)
    }

    /// Builds a tree whatever the text, and finds all its errors. The tree is untyped, since parts
    /// may be missing; [`Node::cast`](crate::Node::cast) gives views of those that are whole.
    pub fn recover<'s>(&self, text: &'s str) -> Recovered<'s, KindOf<R>> {
        let descended = TreeBuilder::new(text).and_then(|builder| {
            let read = Descent::<R::Language, _>::read(text, R::KIND, self.max_depth, builder);
            read.ok()?.finish(text, None, false)
        });
        match descended {
            Some(tree) => (tree, Vec::new()),
            None => self.with_machine(|machine| machine.recover(text)),
        }
    }

    #[cold]
    fn reread<T, E>(
        &self,
        refusal: Refusal,
        read: impl FnOnce(Machine<'_, R::Language>) -> Result<T, E>,
    ) -> Result<T, E> {
        let result = self.with_machine(read);
        debug_assert!(refusal == Refusal::Undecided || result.is_err(), "the two engines disagree");
        result
    }

    fn with_machine<T>(&self, read: impl FnOnce(Machine<'_, R::Language>) -> T) -> T {
        let program = &program::<R::Language>();
        let (lexicon, precedence) = (&R::Language::LEXICON, R::Language::PRECEDENCE);
        read(Machine { lexicon, program, precedence, start: R::KIND, max_depth: self.max_depth })
    }
}

/// A tree without errors, whose root is a phrase of the rule `R`.
pub struct Parsed<'s, R: Rule>(Tree<'s, KindOf<R>>);

impl<'s, R: Rule> Parsed<'s, R> {
    /// The typed view of the root.
    pub fn root(&self) -> R::View<'_> {
        View::wrap(self.0.root())
    }

    /// The untyped tree.
    pub fn untyped(&self) -> &Tree<'s, KindOf<R>> {
        &self.0
    }

    /// Gives up the tree, and keeps its memory for [`Parser::parse_in`].
    pub fn into_memory(self) -> Memory<KindOf<R>> {
        self.0.into_memory()
    }
}

impl<R: Rule> Clone for Parsed<'_, R> {
    fn clone(&self) -> Self {
        Parsed(self.0.clone())
    }
}

impl<R: Rule> fmt::Debug for Parsed<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
