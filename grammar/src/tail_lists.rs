//! Lists with `%%` as recursive rules, for the back ends that cannot look past a separator.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::{Checked, Count, Expr, Rule, RuleId};

/// The same language with `list = item (separator list?)?` for each `item %% separator`, if the
/// grammar has contextual tokens. Exports and proofs can handle those or lookahead, but not both.
pub(crate) fn without_lookahead(checked: &Checked) -> Cow<'_, Checked> {
    let mut exprs = checked.grammar().rules.iter().flat_map(|rule| rule.body.preorder());
    let has_list = exprs.any(|expr| matches!(expr, Expr::List { trailing: true, .. }));
    if !has_list || checked.contextual().is_empty() {
        return Cow::Borrowed(checked);
    }
    let mut grammar = checked.grammar().clone();
    let mut taken: BTreeSet<String> = grammar.rules.iter().map(|it| it.name.clone()).collect();
    let optional =
        |body| Expr::Repeat { body: Box::new(body), count: Count::Optional, greedy: false };
    let mut next = 0;
    while next < grammar.rules.len() {
        let (first, mut lists) = (grammar.rules.len(), Vec::new());
        let Rule { name, body, .. } = &mut grammar.rules[next];
        let names = (1..).map(|number| format!("{name}_list_{number}"));
        let mut names = names.filter(|name| taken.insert(name.clone()));
        body.for_each_mut(|expr| {
            let Expr::List { parts, trailing: true } = expr else { return };
            let (call, [item, separator]) =
                (Expr::Rule(RuleId(first + lists.len())), *parts.clone());
            let more = optional(Expr::Sequence(vec![separator, optional(call.clone())]));
            let (name, body) = (names.next().unwrap_or_default(), Expr::Sequence(vec![item, more]));
            lists.push(Rule { name, comments: Vec::new(), body });
            *expr = call;
        });
        grammar.rules.extend(lists);
        next += 1;
    }
    // An echo cannot leave the rule of its label.
    Checked::new(grammar).map_or(Cow::Borrowed(checked), Cow::Owned)
}
