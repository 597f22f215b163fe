//! The body of an `operators` rule.

pub use ostend_runtime::operators::Fixity;

use super::Expr;

/// An operand and levels of operators, each of which is one token or one rule.
///
/// It matches operands with infix operators between them. Any prefix operators may stand before
/// each operand, and any postfix operators after it. The order of the levels shapes only the tree,
/// except that a looser infix operator must part two of one [non-associative](Fixity) level.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operators {
    /// The operand, and then the operators level by level.
    pub(super) symbols: Vec<Expr>,
    /// The fixity of each level, and how many operators it has.
    levels: Vec<(Fixity, usize)>,
    /// An operator is taken whenever the next token can start it.
    pub greedy: bool,
    /// The levels are a guess, which nobody has confirmed.
    pub assumed: bool,
}

impl Operators {
    /// The loosest level comes first.
    pub fn new(operand: Expr, levels: impl IntoIterator<Item = (Fixity, Vec<Expr>)>) -> Self {
        let mut symbols = vec![operand];
        let count = |(fixity, operators): (Fixity, Vec<Expr>)| {
            let count = operators.len();
            symbols.extend(operators);
            (fixity, count)
        };
        let levels = levels.into_iter().map(count).collect();
        Self { symbols, levels, greedy: false, assumed: false }
    }

    /// What the operators apply to.
    pub fn operand(&self) -> &Expr {
        &self.symbols[0]
    }

    /// The levels, the loosest first.
    pub fn levels(&self) -> impl Iterator<Item = (Fixity, &[Expr])> + Clone {
        self.levels.iter().scan(1, |start, &(fixity, count)| {
            *start += count;
            Some((fixity, &self.symbols[*start - count..*start]))
        })
    }

    /// The operators of the levels whose fixity passes a test.
    pub fn with_fixity(&self, test: impl Fn(Fixity) -> bool) -> impl Iterator<Item = &Expr> {
        self.levels().filter(move |level| test(level.0)).flat_map(|level| level.1)
    }
}
