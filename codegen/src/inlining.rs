//! What the compiler is told to inline.
//!
//! A parser spends its time on mispredicted branches. In a small one they become fewer if each
//! place that takes a token has its own copy of the scanner; in a large one that only costs.

use ostend_grammar::{Checked, NodeKind, RuleId};

/// A small parser has at most so many places that take a token or open a node...
const SITES: usize = 40;
/// ...and so many states in its scanner.
const STATES: usize = 48;

/// The rules to inline if the parser is small, given the size of its scanner.
pub(crate) fn rules_of_small_parser(checked: &Checked, scanner: usize) -> Option<Vec<RuleId>> {
    let nodes = checked.nodes();
    if scanner > STATES || nodes.len() > 4 * SITES {
        return None;
    }
    // With a rule inlined, each call of it is a copy of its sites (`None`) and its calls.
    let mut bodies: Vec<Vec<Option<RuleId>>> = vec![vec![None]; checked.grammar().rules.len()];
    for node in nodes {
        match node.kind {
            NodeKind::Rule(callee) => bodies[node.rule.0].push(Some(callee)),
            _ => bodies[node.rule.0].extend(node.kind.token().map(|_| None)),
        }
    }
    let sites =
        |bodies: &[Vec<Option<RuleId>>]| bodies.iter().flatten().filter(|it| it.is_none()).count();
    let mut inlined = Vec::new();
    (sites(&bodies) <= SITES).then_some(())?;
    let mut rules: Vec<RuleId> = (0..bodies.len()).map(RuleId).collect();
    // Rules with a loop come last, since a call costs them least.
    rules.sort_by_key(|&rule| {
        nodes.iter().any(|it| it.rule == rule && matches!(it.kind, NodeKind::Repeat { .. }))
    });
    for rule in rules {
        let body = std::mem::take(&mut bodies[rule.0]);
        let expand =
            |&part: &Option<RuleId>| if part == Some(rule) { body.clone() } else { vec![part] };
        let expanded: Vec<Vec<_>> =
            bodies.iter().map(|it| it.iter().flat_map(expand).collect()).collect();
        if body.contains(&Some(rule)) || sites(&expanded) > SITES {
            bodies[rule.0] = body;
        } else {
            bodies = expanded;
            inlined.push(rule);
        }
    }
    Some(inlined)
}
