//! Parses with a grammar directly, with the verdicts, trees and errors of generated code.
//!
//! ```
//! use ostend_grammar::{Checked, interpret::Interpreter};
//!
//! let checked = Checked::read("ostend 1\nlist = \"(\" list* \")\" ;", "list.ostend")?;
//! let interpreter = Interpreter::new(&checked);
//! assert!(interpreter.accepts("(()())"));
//! let error = interpreter.validate("(()").unwrap_err();
//! assert_eq!(error.to_string(), "1:4: expected `(` or `)`, found the end of the input");
//! # Ok::<(), ostend_grammar::GrammarError>(())
//! ```

mod dispatch;
mod levels;
mod lexicon;
mod openers;
mod steps;

use ostend_runtime::Comments;
use ostend_runtime::machine::{Machine, Program};
use ostend_runtime::operators::Precedence;
pub use ostend_runtime::{Cause, DEFAULT_MAX_DEPTH, Event, Position};

pub use crate::kind::{Kind, Label};
pub use dispatch::Dispatch;
pub use levels::Operators;
use lexicon::Tokens;
pub use lexicon::describe;
pub use openers::opener_characters;
pub use steps::Steps;

use crate::{Checked, RuleId};

/// Why a text was rejected.
pub type Error = ostend_runtime::Error<Kind>;
/// A syntax tree that borrows its source.
pub type Tree<'s> = ostend_runtime::Tree<'s, Kind>;
/// A rule's phrase or a token, in a [`Tree`].
pub type Node<'t> = ostend_runtime::Node<'t, Kind>;

/// A skipped token that is not just white space.
pub type Comment<'s> = ostend_runtime::Comment<'s, Kind>;

/// A parser for a grammar. It takes linear time, and no more call stack for deep input.
#[derive(Clone, Debug)]
pub struct Interpreter<'g> {
    tokens: Tokens<'g>,
    program: Program<Kind>,
    labels: Vec<&'g str>,
    operators: Option<Operators>,
    start: RuleId,
    max_depth: usize,
}

impl<'g> Interpreter<'g> {
    /// A parser for the grammar's first rule.
    pub fn new(checked: &'g Checked) -> Self {
        let Steps { rules, marks, speculable, labels, breaches, operators } = Steps::new(checked);
        let (rules, marks) = (rules.iter().map(Vec::as_slice), marks.iter().map(|it| &it.1[..]));
        let rows = checked.lookahead_table().to_vec();
        Interpreter {
            tokens: Tokens::new(checked),
            program: Program::new(rules, marks, &speculable, rows, breaches),
            labels,
            operators,
            start: RuleId(0),
            max_depth: DEFAULT_MAX_DEPTH,
        }
    }

    /// Parses texts as phrases of another rule of the grammar.
    #[must_use]
    pub fn starting_at(self, start: RuleId) -> Self {
        Interpreter { start, ..self }
    }

    /// Sets how many rules may wait for another to end. See [`DEFAULT_MAX_DEPTH`].
    #[must_use]
    pub fn with_max_depth(self, max_depth: usize) -> Self {
        Interpreter { max_depth, ..self }
    }

    /// Leaves the children of `operators` rules in one row, as they are derived.
    pub(crate) fn without_precedence(self) -> Self {
        Interpreter { operators: None, ..self }
    }

    /// Whether the text is in the language. This does no work for an error.
    pub fn accepts(&self, text: &str) -> bool {
        self.machine().accepts(text)
    }

    /// Finds the text's first error, and builds no tree.
    pub fn validate(&self, text: &str) -> Result<(), Error> {
        self.machine().validate(text)
    }

    /// Builds the text's tree, or stops at its first error.
    pub fn parse<'s>(&self, text: &'s str) -> Result<Tree<'s>, Error> {
        self.machine().parse(text)
    }

    /// Builds a tree whatever the text, with error nodes, and finds all its errors.
    pub fn recover<'s>(&self, text: &'s str) -> (Tree<'s>, Vec<Error>) {
        self.machine().recover(text)
    }

    /// The comments between a node of one of this parser's trees and the token before it.
    pub fn leading_comments<'t>(&'t self, node: Node<'t>) -> impl Iterator<Item = Comment<'t>> {
        Comments::before(node, &self.tokens)
    }

    /// The comments after the last token of one of this parser's trees.
    pub fn trailing_comments<'t>(&'t self, tree: &Tree<'t>) -> impl Iterator<Item = Comment<'t>> {
        Comments::after(tree, &self.tokens)
    }

    /// The name of a label on a node of one of this parser's trees.
    pub fn label_name(&self, label: Label) -> &'g str {
        self.labels[label.index()]
    }

    fn machine(&self) -> Machine<'_, Tokens<'g>> {
        let (start, max_depth) = (self.start.into(), self.max_depth);
        let precedence = self.operators.as_ref().map(|it| it as &dyn Precedence<Kind>);
        Machine { lexicon: &self.tokens, program: &self.program, precedence, start, max_depth }
    }
}
