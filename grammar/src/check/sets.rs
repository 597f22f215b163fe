//! Nullable, FIRST and FOLLOW. Nothing here recurses, so a long chain of rules needs no stack.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::{Fault, NodeId, NodeKind, Site, Tree};
use crate::{Count, ErrorKind, Grammar, RuleId, TokenSet};

impl Tree {
    pub(super) fn compute_sets(&mut self, grammar: &Grammar) -> Result<(), Fault> {
        let sizes = self.least_tokens();
        for (node, size) in self.nodes.iter_mut().zip(&sizes) {
            node.nullable = *size == Some(0);
        }
        self.compute_first().map_err(|cycle| self.left_recursion(grammar, &cycle))?;
        if let Some(start) = self.bodies.iter().find(|body| sizes[body.0].is_none()) {
            let rule = self.endless_rule(*start, &sizes);
            let name = &grammar.rules[rule.0].name;
            let message = format!("`{name}` matches nothing, because its recursion never ends");
            return Err(Fault::new(ErrorKind::Unproductive, message).at(Site::Rule(rule), ""));
        }
        self.compute_follow();
        Ok(())
    }

    /// For each node, the positions of the nodes that it is directly below.
    pub fn users(&self) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.nodes.len()];
        for id in 0..self.nodes.len() {
            self.below(NodeId(id)).iter().for_each(|part| users[part.0].push(id));
        }
        users
    }

    /// Gives each node `start`, and then the `value` that follows from those of the nodes below it,
    /// until none changes. `value` must be monotone.
    pub fn fixpoint<T: Copy + Eq>(&self, start: T, value: impl Fn(NodeId, &[T]) -> T) -> Vec<T> {
        let (mut values, users) = (vec![start; self.nodes.len()], self.users());
        let mut stale: BTreeSet<usize> = (0..values.len()).collect();
        while let Some(id) = stale.pop_last() {
            let new = value(NodeId(id), &values);
            if std::mem::replace(&mut values[id], new) != new {
                stale.extend(&users[id]);
            }
        }
        values
    }

    /// The number of tokens in each node's shortest phrase, if it has one.
    pub fn least_tokens(&self) -> Vec<Option<u64>> {
        self.least_sizes(|id| u64::from(self.nodes[id.0].kind.token().is_some()))
    }

    /// The size of each node's smallest phrase, if it has one, by Knuth's form of Dijkstra's
    /// algorithm. Each token and call adds its `own` size. Sizes saturate, as they can grow
    /// exponentially.
    pub fn least_sizes(&self, own: impl Fn(NodeId) -> u64) -> Vec<Option<u64>> {
        let users = self.users();
        let mut waiting = vec![1; self.nodes.len()];
        let mut sums = vec![0_u64; self.nodes.len()];
        let mut ready = BinaryHeap::new();
        for (id, node) in self.nodes.iter().enumerate() {
            match &node.kind {
                NodeKind::Sequence(parts) if !parts.is_empty() => waiting[id] = parts.len(),
                NodeKind::Sequence(_)
                | NodeKind::Ahead(_)
                | NodeKind::Repeat { count: Count::Optional | Count::Any, .. } => {
                    ready.push(Reverse((0, id)));
                }
                NodeKind::Rule(_) => sums[id] = own(NodeId(id)),
                kind => ready.extend(kind.token().map(|_| Reverse((own(NodeId(id)), id)))),
            }
        }
        let mut sizes = vec![None; self.nodes.len()];
        while let Some(Reverse((size, id))) = ready.pop() {
            if sizes[id].is_some() {
                continue;
            }
            sizes[id] = Some(size);
            for &user in &users[id] {
                if waiting[user] > 0 {
                    waiting[user] -= 1;
                    sums[user] = sums[user].saturating_add(size);
                    ready.extend((waiting[user] == 0).then_some(Reverse((sums[user], user))));
                }
            }
        }
        sizes
    }

    /// The nodes directly below this one that can read its first token.
    pub fn leading(&self, id: NodeId) -> &[NodeId] {
        let below = self.below(id);
        let required = below.iter().position(|part| !self.nodes[part.0].nullable);
        match (&self.nodes[id.0].kind, required) {
            (NodeKind::Sequence(_), Some(required)) => &below[..=required],
            _ => below,
        }
    }

    /// Fills FIRST depth first, or gives a cycle of nodes each of which can start the one before.
    fn compute_first(&mut self) -> Result<(), Vec<NodeId>> {
        let mut entered = vec![false; self.nodes.len()];
        let mut firsts: Vec<Option<TokenSet>> = vec![None; self.nodes.len()];
        for root in (0..self.nodes.len()).map(NodeId) {
            if std::mem::replace(&mut entered[root.0], true) {
                continue;
            }
            let mut path = vec![(root, self.leading(root).iter())];
            while let Some((id, parts)) = path.last_mut() {
                match parts.next() {
                    Some(part) if firsts[part.0].is_some() => {}
                    Some(part) if entered[part.0] => {
                        return Err(path
                            .iter()
                            .map(|it| it.0)
                            .skip_while(|id| id != part)
                            .collect());
                    }
                    Some(&part) => {
                        entered[part.0] = true;
                        path.push((part, self.leading(part).iter()));
                    }
                    None => {
                        let mut first = TokenSet::from_iter(self.nodes[id.0].kind.token());
                        // A mark can be left-recursive, but it reads no token.
                        let read = self.leading(*id).iter().take(self.derived(*id).len());
                        for part in read.flat_map(|part| &firsts[part.0]) {
                            first.union_with(part);
                        }
                        firsts[id.0] = Some(first);
                        path.pop();
                    }
                }
            }
        }
        for (node, first) in self.nodes.iter_mut().zip(firsts) {
            node.first = first.unwrap_or_default();
        }
        Ok(())
    }

    fn compute_follow(&mut self) {
        let mut follows = vec![TokenSet::new(); self.nodes.len()];
        // Sweeps go upwards and wrap round, so that a node gathers many changes for each visit.
        let mut stale: BTreeSet<usize> = (0..self.nodes.len()).collect();
        let mut id = 0;
        while let Some(&next) = stale.range(id..).next().or(stale.first()) {
            id = next;
            stale.remove(&id);
            let node = &self.nodes[id];
            let mut after = follows[id].clone();
            if matches!(node.kind, NodeKind::Repeat { count: Count::Any | Count::AtLeastOne, .. }) {
                after.union_with(&node.first);
            }
            for part in self.derived(NodeId(id)).iter().rev() {
                if follows[part.0].union_with(&after) {
                    stale.insert(part.0);
                }
                if let NodeKind::Sequence(_) = node.kind {
                    if !self.nodes[part.0].nullable {
                        after.clear();
                    }
                    after.union_with(&self.nodes[part.0].first);
                }
            }
        }
        for (node, follow) in self.nodes.iter_mut().zip(follows) {
            node.follow = follow;
        }
    }

    fn left_recursion(&self, grammar: &Grammar, cycle: &[NodeId]) -> Fault {
        const SHOWN: usize = 8;
        let is_call = |id: &&NodeId| matches!(self.nodes[id.0].kind, NodeKind::Rule(_));
        let calls: Vec<NodeId> = cycle.iter().filter(is_call).copied().collect();
        let name = |call: &NodeId| grammar.rules[self.nodes[call.0].rule.0].name.as_str();
        let mut names: Vec<&str> = calls.iter().take(SHOWN).map(name).collect();
        names.extend((calls.len() > SHOWN).then_some("..."));
        let first = calls.first().map_or("", name);
        let message = format!(
            "`{first}` is left-recursive ({} -> {first}); write the repetition with `*`",
            names.join(" -> ")
        );
        calls
            .iter()
            .take(SHOWN)
            .fold(Fault::new(ErrorKind::LeftRecursion, message), |fault, &call| {
                fault.at(self.site(call), "this call can come before any token is read")
            })
    }

    /// Follows nodes without a phrase down to a rule that needs itself.
    fn endless_rule(&self, mut id: NodeId, sizes: &[Option<u64>]) -> RuleId {
        let mut seen = vec![false; self.nodes.len()];
        while !std::mem::replace(&mut seen[id.0], true) {
            id = self.below(id).iter().copied().find(|it| sizes[it.0].is_none()).unwrap_or(id);
        }
        self.nodes[id.0].rule
    }
}
