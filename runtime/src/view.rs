//! What the typed views of a generated parser are made of.

use crate::descent::Language;
use crate::{Kind, Lexicon, Node};

/// A typed view of a node that has no errors in it.
pub trait View<'t, K: Kind> {
    /// Views a node of the right kind. [`Node::cast`] is the checked way.
    #[doc(hidden)]
    fn wrap(node: Node<'t, K>) -> Self;
}

impl<'t, K: Kind> View<'t, K> for Node<'t, K> {
    fn wrap(node: Self) -> Self {
        node
    }
}

/// The view of a rule, whatever its lifetime. Any of them can start a parse.
pub trait Rule {
    /// The grammar that the rule belongs to.
    type Language: Language;
    /// The same view, of a tree that is borrowed for `'t`.
    type View<'t>: View<'t, KindOf<Self>>;
    /// The kind of the rule's nodes.
    const KIND: KindOf<Self>;
}

/// The symbols of a rule's grammar.
pub type KindOf<R> = <<R as Rule>::Language as Lexicon>::Kind;

impl<'t, K: Kind> Node<'t, K> {
    /// The typed view of this node, if it is a phrase of `R` and has no errors in it.
    pub fn cast<R>(self) -> Option<R::View<'t>>
    where
        R: Rule<Language: Lexicon<Kind = K>>,
    {
        (self.kind() == R::KIND && !self.has_errors()).then(|| View::wrap(self))
    }
}

/// Which children an accessor gives.
#[derive(Clone, Copy, Debug)]
pub enum By<K: Kind> {
    /// Those with this label.
    Label(K::Label),
    /// Those of these kinds that have no label.
    Kind(&'static [K]),
    /// Those of these kinds that have this label.
    Both(K::Label, &'static [K]),
}

impl<K: Kind> By<K> {
    /// All such children.
    pub fn all<'t, V: View<'t, K>>(self, parent: Node<'t, K>) -> impl Iterator<Item = V> + Clone {
        let chosen = move |child: &Node<'t, K>| match self {
            By::Label(label) => child.label() == Some(label),
            By::Kind(kinds) => child.label().is_none() && kinds.contains(&child.kind()),
            By::Both(label, kinds) => child.label() == Some(label) && kinds.contains(&child.kind()),
        };
        parent.children().filter(chosen).map(V::wrap)
    }

    /// The one such child that there may be.
    pub fn optional<'t, V: View<'t, K>>(self, parent: Node<'t, K>) -> Option<V> {
        self.all(parent).next()
    }

    /// The one such child that the grammar requires.
    pub fn one<'t, V: View<'t, K>>(self, parent: Node<'t, K>) -> V {
        let [only] = self.exactly(parent);
        only
    }

    /// The `N` such children that the grammar requires.
    pub fn exactly<'t, V: View<'t, K>, const N: usize>(self, parent: Node<'t, K>) -> [V; N] {
        let mut children = self.all(parent);
        [(); N].map(|()| children.next().expect("a node without errors has what its rule requires"))
    }
}

/// The child that tells which alternative of its rule a node matched: the first that has a token.
/// If none has, it is the first child, or else the node itself.
pub fn deciding_child<K: Kind>(node: Node<'_, K>) -> Node<'_, K> {
    let has_token = |it: &Node<'_, K>| !it.span().is_empty() || it.tokens().next().is_some();
    node.children().find(has_token).or_else(|| node.children().next()).unwrap_or(node)
}

/// The position of the alternative that a node matched, in a rule that looks ahead to choose one.
pub fn case<K: Kind>(node: Node<'_, K>) -> u32 {
    node.case().unwrap_or_default()
}

/// For a view of an `operators` rule: the label of the first child if the node is an operation, and
/// else the operand. Within an operation, an operand has no node of the rule around it.
pub fn operation<K: Kind>(node: Node<'_, K>, rule: K) -> (Option<K::Label>, Node<'_, K>) {
    let first = node.children().next().filter(|_| node.kind() == rule);
    first.map_or((None, node), |first| (first.label(), first))
}

/// Makes a tuple struct around a [`Node`] a [`View`] that dereferences to it.
#[doc(hidden)]
#[macro_export]
macro_rules! struct_view {
    ($view:ident, $kind:ty) => {
        impl<'t> $crate::view::View<'t, $kind> for $view<'t> {
            fn wrap(node: $crate::Node<'t, $kind>) -> Self {
                Self(node)
            }
        }

        impl<'t> ::core::ops::Deref for $view<'t> {
            type Target = $crate::Node<'t, $kind>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
}

/// Makes a view the [`Rule`] of a kind.
#[doc(hidden)]
#[macro_export]
macro_rules! rule_view {
    ($view:ident, $language:ty, $kind:expr) => {
        impl $crate::view::Rule for $view<'_> {
            type Language = $language;
            type View<'t> = $view<'t>;
            const KIND: $crate::view::KindOf<Self> = $kind;
        }
    };
}
