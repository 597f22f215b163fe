//! Comments, which are found again in a tree's trivia when somebody asks for them.

use core::iter::FusedIterator;
use core::ops::Range;

use crate::scan::{LayoutState, Lexer};
use crate::{Context, Kind, Lexicon, Node, Tree};

/// A skipped token that is not just white space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment<'s, K> {
    /// Its token.
    pub kind: K,
    /// Its bytes in the source.
    pub span: Range<usize>,
    /// Its text, with its delimiters.
    pub text: &'s str,
}

/// The comments in one stretch of trivia, in order.
pub struct Comments<'s, L> {
    lexicon: &'s L,
    lexer: Lexer<'s>,
    rest: Range<usize>,
}

impl<'s, L: Lexicon> Comments<'s, L> {
    /// Those between a node and the token before it.
    pub fn before(node: Node<'s, L::Kind>, lexicon: &'s L) -> Self {
        let end = node.span().start;
        let rest = end - node.leading_trivia().len()..end;
        Comments { lexicon, lexer: Lexer::new(node.source(), LayoutState::default()), rest }
    }

    /// Those after the last token of a tree.
    pub fn after(tree: &Tree<'s, L::Kind>, lexicon: &'s L) -> Self {
        let end = tree.source().len();
        let rest = end - tree.trailing_trivia().len()..end;
        Comments { lexicon, lexer: Lexer::new(tree.source(), LayoutState::default()), rest }
    }
}

/// Trivia has won against the contextual tokens of its place, so it wins without them too.
struct NoContextualTokens;

impl<K> Context<K> for NoContextualTokens {
    fn allows(&self, _: K) -> bool {
        false
    }
}

impl<'s, L: Lexicon> Iterator for Comments<'s, L> {
    type Item = Comment<'s, L::Kind>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            let (found, _) = self.lexer.inspect(self.lexicon, self.rest.start, &NoContextualTokens);
            let text = &self.lexer.text[found.span()];
            self.rest.start = found.end;
            if self.lexicon.is_trivia(found.kind) && !text.trim().is_empty() {
                return Some(Comment { kind: found.kind, span: found.span(), text });
            }
        }
        None
    }
}

impl<L: Lexicon> FusedIterator for Comments<'_, L> {}

/// The symbols of a generated parser, which know its scanner.
pub trait Scanned: Kind {
    /// The scanner's type.
    type Lexicon: Lexicon<Kind = Self> + 'static;
    /// The scanner.
    const LEXICON: &'static Self::Lexicon;
}

impl<'t, K: Scanned> Node<'t, K> {
    /// The comments in its [leading trivia](Node::leading_trivia).
    pub fn leading_comments(self) -> Comments<'t, K::Lexicon> {
        Comments::before(self, K::LEXICON)
    }
}

impl<'s, K: Scanned> Tree<'s, K> {
    /// The comments after the last token.
    pub fn trailing_comments(&self) -> Comments<'s, K::Lexicon> {
        Comments::after(self, K::LEXICON)
    }

    /// All its comments, in order.
    pub fn comments(&self) -> impl Iterator<Item = Comment<'_, K>> {
        self.root().tokens().flat_map(Node::leading_comments).chain(self.trailing_comments())
    }
}
