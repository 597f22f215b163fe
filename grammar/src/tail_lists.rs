//! Lists with `%%` as recursive rules, which need no look past the separator.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::{Checked, Count, Expr, Grammar, Rule, RuleId};

impl Grammar {
    /// Gives each `item %% separator` a rule `list = item (separator list?)?`. The language stays
    /// the same, unless that parts an echo from its label, which is then an error.
    fn make_lists_recursive(&mut self) {
        let mut taken: BTreeSet<String> = self.rules.iter().map(|it| it.name.clone()).collect();
        let named = BTreeSet::from_iter(self.named_rules());
        let mut next = 0;
        while next < self.rules.len() {
            let (first, mut lists) = (self.rules.len(), Vec::new());
            let Rule { name, body, .. } = &mut self.rules[next];
            if let Some(own) =
                recursion(body, RuleId(next)).filter(|_| !named.contains(&RuleId(next)))
            {
                *body = own;
            }
            let names = (1..).map(|number| format!("{name}_list_{number}"));
            let mut names = names.filter(|name| taken.insert(name.clone()));
            body.for_each_mut(|expr| {
                let id = RuleId(first + lists.len());
                if let Some(body) = recursion(expr, id) {
                    let name = names.next().unwrap_or_default();
                    lists.push(Rule { name, comments: Vec::new(), body });
                    *expr = Expr::Rule(id);
                }
            });
            self.rules.extend(lists);
            next += 1;
        }
    }
}

/// The body with which `rule` matches `expr`, if that is a list with `%%`.
fn recursion(expr: &Expr, rule: RuleId) -> Option<Expr> {
    let Expr::List { parts, trailing: true } = expr else { return None };
    let [item, separator] = *parts.clone();
    let optional =
        |body| Expr::Repeat { body: Box::new(body), count: Count::Optional, greedy: false };
    let more = optional(Expr::Sequence(vec![separator, optional(Expr::Rule(rule))]));
    Some(Expr::Sequence(vec![item, more]))
}

/// The same language with recursive lists, if the grammar has contextual tokens. Exports and proofs
/// can handle those or lookahead, but not both.
pub(crate) fn without_lookahead(checked: &Checked) -> Cow<'_, Checked> {
    let mut exprs = checked.grammar().rules.iter().flat_map(|rule| rule.body.preorder());
    let has_list = exprs.any(|expr| matches!(expr, Expr::List { trailing: true, .. }));
    if !has_list || checked.contextual().is_empty() {
        return Cow::Borrowed(checked);
    }
    let mut grammar = checked.grammar().clone();
    grammar.make_lists_recursive();
    Checked::new(grammar).map_or(Cow::Borrowed(checked), Cow::Owned)
}
