//! Finds the cycles of a directed graph.

/// The strongly connected components of a graph that hold a cycle, by Kosaraju's algorithm.
pub(super) fn cycles(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    let mut is_open = vec![false; successors.len()];
    let mut finished = Vec::new();
    for root in 0..successors.len() {
        let mut path = Vec::new();
        path.extend((!std::mem::replace(&mut is_open[root], true)).then_some((root, 0)));
        while let Some((node, done)) = path.pop() {
            let Some(&next) = successors[node].get(done) else {
                finished.push(node);
                continue;
            };
            predecessors[next].push(node);
            path.push((node, done + 1));
            path.extend((!std::mem::replace(&mut is_open[next], true)).then_some((next, 0)));
        }
    }
    let mut components = Vec::new();
    for root in finished.into_iter().rev() {
        let (mut members, mut pending) = (Vec::new(), vec![root]);
        while let Some(node) = pending.pop() {
            if std::mem::take(&mut is_open[node]) {
                members.push(node);
                pending.extend(&predecessors[node]);
            }
        }
        if members.len() > 1 || members == [root] && successors[root].contains(&root) {
            members.sort_unstable();
            components.push(members);
        }
    }
    components
}
