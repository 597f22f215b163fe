//! Restrictions become variants: a rule is written once for each set of subjects that it may hold.

use crate::{Checked, NodeId, NodeKind, RuleId};

/// For each rule, the bits of the restrictions on which its phrases depend from outside. A rule
/// that cannot lead to `break` is then the same rule in a loop and out of one.
pub(super) fn inherited(checked: &Checked) -> Vec<u64> {
    let rules = checked.grammar().rules.len();
    let (mut callers, mut pending) = (vec![Vec::new(); rules], Vec::new());
    for (id, node) in checked.nodes().iter().enumerate() {
        pending.push((node.rule, checked.restricted(NodeId(id))));
        if let NodeKind::Rule(callee) = node.kind {
            callers[callee.0].push(node.rule);
        }
    }
    let mut inherited = vec![0; rules];
    while let Some((RuleId(rule), bits)) = pending.pop() {
        let scope = checked.scope(RuleId(rule));
        let new = bits & !(scope.allows | scope.forbids | inherited[rule]);
        if new != 0 {
            inherited[rule] |= new;
            pending.extend(callers[rule].iter().map(|&caller| (caller, new)));
        }
    }
    inherited
}
