//! Takes the expressions of a finished grammar apart, and builds them.

use ostend_grammar::{Count, Expr};

/// The parts of a sequence, or else the expression itself.
pub fn parts(expr: &Expr) -> &[Expr] {
    if let Expr::Sequence(parts) = expr { parts } else { std::slice::from_ref(expr) }
}

/// The alternatives of a choice, or else the expression itself.
pub fn ways(expr: &Expr) -> &[Expr] {
    if let Expr::Choice(ways) = expr { ways } else { std::slice::from_ref(expr) }
}

/// A sequence, or its only part.
pub fn sequence(parts: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(parts).map_or_else(Expr::Sequence, |[only]| only)
}

/// A choice, or its only alternative.
pub fn choice(ways: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(ways).map_or_else(Expr::Choice, |[only]| only)
}

/// `expr` with a count, which is merged with one that it has: `(x+)?` is `x*`.
pub fn repeated(expr: Expr, count: Count) -> Expr {
    match expr {
        Expr::Repeat { count: own, .. } if own == count => expr,
        Expr::Repeat { body, greedy, .. } => Expr::Repeat { body, count: Count::Any, greedy },
        _ => Expr::Repeat { body: Box::new(expr), count, greedy: false },
    }
}

/// Whether an expression is one token or one rule.
pub fn is_symbol(expr: &Expr) -> bool {
    matches!(expr, Expr::Token(_) | Expr::Rule(_))
}
