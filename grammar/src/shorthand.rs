//! Spells out lists and `operators` rules, so that no analysis and no back end need know them.
//!
//! | shorthand | spelled out |
//! | --- | --- |
//! | `x % s` | `x (s x)*` |
//! | `x %% s` | `x (s x)* s?` |
//! | `operators x { left i ; prefix p ; postfix q ; }` | `(p* x q*) % i` |
//! | a level `none n` | `y (n y)?`, where `y` is what the tighter levels match |

use crate::limits::Limit;
use crate::tagged::Tagged;
use crate::{Count, Expr, Fixity, Operators, limits};

/// Each part is tagged with the position, in preorder, of the expression that it comes from.
type Traced = Tagged<usize>;

/// An error has the position of the expression that passes the limit.
type Result<T> = std::result::Result<T, (Limit, usize)>;

/// Spells out one expression after another.
#[derive(Default)]
pub(crate) struct Desugarer {
    /// The position of the next expression.
    next: usize,
    /// How many parts have been copied.
    copied: usize,
}

impl Expr {
    /// Whether this is a list or an `operators` rule.
    pub fn is_shorthand(&self) -> bool {
        matches!(self, Expr::List { .. } | Expr::Operators(_))
    }

    /// The same phrases with no list and no `operators`, unless that passes a [limit](limits).
    pub fn spelled_out(&self) -> Option<Expr> {
        Some(Desugarer::default().expr(self, 0).ok()?.expr)
    }
}

impl Desugarer {
    pub fn expr(&mut self, expr: &Expr, depth: usize) -> Result<Traced> {
        let at = self.next;
        self.next += 1;
        if depth > limits::NESTING {
            return Err((Limit::Nesting, at));
        }
        let parts = expr.children().iter().map(|part| self.expr(part, depth + 1));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(match expr {
            Expr::Token(_) | Expr::Rule(_) | Expr::Echo(_) => Traced::leaf(expr.clone(), at),
            Expr::Sequence(_) => Traced::around(parts, at, Expr::Sequence),
            Expr::Choice(_) => Traced::around(parts, at, Expr::Choice),
            &Expr::Repeat { count, greedy, .. } => repeat(parts.remove(0), count, greedy, at),
            Expr::Labelled(label, _) => {
                parts.remove(0).wrap(at, |body| Expr::Labelled(label.clone(), body))
            }
            Expr::Ahead(_) => parts.remove(0).wrap(at, Expr::Ahead),
            Expr::List { trailing, .. } => {
                let (item, separator) = (parts.remove(0), parts.remove(0));
                let last = trailing.then(|| self.copy(&separator, at)).transpose()?;
                let mut all = vec![self.chain(item, separator, (Count::Any, false), at)?];
                all.extend(last.map(|last| repeat(last, Count::Optional, false, at)));
                Traced::join(all, at, Expr::Sequence)
            }
            Expr::Operators(operators) => self.operators(operators, parts, at)?,
        })
    }

    fn operators(
        &mut self,
        table: &Operators,
        mut symbols: Vec<Traced>,
        at: usize,
    ) -> Result<Traced> {
        let mut rest = symbols.split_off(1).into_iter();
        let (mut prefixes, mut postfixes) = (Vec::new(), Vec::new());
        // Neighbouring levels that chain are one loop.
        let mut loops: Vec<(Count, Vec<Traced>)> = Vec::new();
        for (fixity, level) in table.levels() {
            let level = rest.by_ref().take(level.len());
            match (fixity, loops.last_mut()) {
                (Fixity::Prefix, _) => prefixes.extend(level),
                (Fixity::Postfix, _) => postfixes.extend(level),
                (Fixity::NonAssociative, _) => loops.push((Count::Optional, level.collect())),
                (_, Some((Count::Any, looser))) => looser.extend(level),
                _ => loops.push((Count::Any, level.collect())),
            }
        }
        let any_of = |all: Vec<Traced>| Traced::join(all, at, Expr::Choice);
        let [prefixes, postfixes] = [prefixes, postfixes].map(|all| {
            (!all.is_empty()).then(|| repeat(any_of(all), Count::Any, table.greedy, at))
        });
        let unit = prefixes.into_iter().chain(symbols).chain(postfixes).collect();
        loops.into_iter().try_rfold(Traced::join(unit, at, Expr::Sequence), |item, (count, all)| {
            self.chain(item, any_of(all), (count, table.greedy), at)
        })
    }

    /// `item (link item)*`, or with another count.
    fn chain(
        &mut self,
        item: Traced,
        link: Traced,
        (count, greedy): (Count, bool),
        at: usize,
    ) -> Result<Traced> {
        let round = Traced::join(vec![link, self.copy(&item, at)?], at, Expr::Sequence);
        Ok(Traced::join(vec![item, repeat(round, count, greedy, at)], at, Expr::Sequence))
    }

    fn copy(&mut self, part: &Traced, at: usize) -> Result<Traced> {
        self.copied += part.tags.len();
        if self.copied > limits::NODES { Err((Limit::Nodes, at)) } else { Ok(part.clone()) }
    }
}

fn repeat(body: Traced, count: Count, greedy: bool, at: usize) -> Traced {
    body.wrap(at, |body| Expr::Repeat { body, count, greedy })
}
