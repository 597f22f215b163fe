//! Builds an expression together with a tag for each of its parts, such as its place in a text.

use crate::Expr;

/// An expression, with a tag for each of its parts in preorder.
#[derive(Clone)]
pub(crate) struct Tagged<T> {
    pub expr: Expr,
    pub tags: Vec<T>,
}

impl<T> Tagged<T> {
    pub fn leaf(expr: Expr, tag: T) -> Self {
        Self { expr, tags: vec![tag] }
    }

    pub fn wrap(mut self, tag: T, make: impl FnOnce(Box<Expr>) -> Expr) -> Self {
        self.tags.insert(0, tag);
        Self { expr: make(Box::new(self.expr)), tags: self.tags }
    }

    /// What `make` builds of the parts, which it must keep as its children in order.
    pub fn around(parts: Vec<Self>, tag: T, make: impl FnOnce(Vec<Expr>) -> Expr) -> Self {
        let (mut exprs, mut tags) = (Vec::new(), vec![tag]);
        for part in parts {
            exprs.push(part.expr);
            tags.extend(part.tags);
        }
        Self { expr: make(exprs), tags }
    }

    /// Joins parts into a sequence or a choice. Parts of that same sort are spliced in.
    pub fn join(parts: Vec<Self>, tag: T, make: fn(Vec<Expr>) -> Expr) -> Self {
        let sort = std::mem::discriminant(&make(Vec::new()));
        let (mut exprs, mut tags) = (Vec::new(), vec![tag]);
        for part in parts {
            let same = std::mem::discriminant(&part.expr) == sort;
            tags.extend(part.tags.into_iter().skip(usize::from(same)));
            match part.expr {
                Expr::Sequence(inner) | Expr::Choice(inner) if same => exprs.extend(inner),
                other => exprs.push(other),
            }
        }
        match <[Expr; 1]>::try_from(exprs) {
            Ok([expr]) => Self { expr, tags: tags.split_off(1) },
            Err(exprs) => Self { expr: make(exprs), tags },
        }
    }
}
