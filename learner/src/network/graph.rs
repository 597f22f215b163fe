//! Directed graphs as lists of successors. Nothing here recurses, so size is no danger.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Numbers values in the order in which they turn up, as when a graph is explored.
pub struct Numbering<T> {
    values: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub fn new() -> Self {
        Self { values: Vec::new(), numbers: FxHashMap::default() }
    }

    /// A numbering in which `first` has the number 0.
    pub fn starting_with(first: T) -> Self {
        let mut numbering = Self::new();
        numbering.number(first);
        numbering
    }

    /// The number of a value, which is the next free one if the value is new.
    pub fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

impl<T> std::ops::Deref for Numbering<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values
    }
}

/// Splits classes of nodes until the nodes of each have one `signature`, which is given a node and
/// the class of every node. This is Moore's way to minimise an automaton.
pub fn refine<S: Eq + Hash>(
    mut class: Vec<usize>,
    signature: impl Fn(usize, &[usize]) -> S,
) -> Vec<usize> {
    let mut count = 0;
    loop {
        let mut numbers = FxHashMap::default();
        let refined = class.iter().enumerate().map(|(node, &own)| {
            let fresh = numbers.len();
            *numbers.entry((own, signature(node, &class))).or_insert(fresh)
        });
        class = refined.collect();
        if std::mem::replace(&mut count, numbers.len()) == numbers.len() {
            return class;
        }
    }
}

/// The nodes that `roots` reach, each after those first reached through it.
pub fn postorder(successors: &[Vec<usize>], roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::new();
    for root in roots {
        visit(successors, root, &mut seen, &mut order);
    }
    order
}

fn visit(successors: &[Vec<usize>], root: usize, seen: &mut [bool], order: &mut Vec<usize>) {
    if std::mem::replace(&mut seen[root], true) {
        return;
    }
    let mut path = vec![(root, successors[root].iter())];
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                path.push((next, successors[next].iter()));
            }
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
}

/// The graph with every edge turned round.
pub fn reversed(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, list) in successors.iter().enumerate() {
        list.iter().for_each(|&next| predecessors[next].push(node));
    }
    predecessors
}

/// For each node, a number that it shares with exactly the nodes that lie on a cycle with it.
pub fn components(successors: &[Vec<usize>]) -> Vec<usize> {
    let predecessors = reversed(successors);
    let mut seen = vec![false; successors.len()];
    let mut component = vec![0; successors.len()];
    for root in postorder(successors, 0..successors.len()).into_iter().rev() {
        let mut members = Vec::new();
        visit(&predecessors, root, &mut seen, &mut members);
        members.into_iter().for_each(|member| component[member] = root);
    }
    component
}

/// For each node, whether it can reach itself.
pub fn on_cycle(successors: &[Vec<usize>]) -> Vec<bool> {
    let component = components(successors);
    let returns = |node: usize| successors[node].iter().any(|&it| component[it] == component[node]);
    (0..successors.len()).map(returns).collect()
}

/// For each node, the nearest other one that lies on all its paths to `end`. This is the method of
/// Cooper, Harvey and Kennedy for dominators, run backwards.
pub fn post_dominators(successors: &[Vec<usize>], end: usize) -> Vec<usize> {
    let order = postorder(&reversed(successors), [end]);
    let mut rank = vec![0; successors.len()];
    order.iter().enumerate().for_each(|(position, &node)| rank[node] = position);
    let mut known = vec![false; successors.len()];
    let mut join = vec![end; successors.len()];
    known[end] = true;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &node in order.iter().rev().skip(1) {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    if rank[a] < rank[b] { a = join[a] } else { b = join[b] }
                }
                a
            };
            let next = successors[node].iter().copied().filter(|&next| known[next]);
            let nearest = next.reduce(common).unwrap_or(end);
            changed |= !known[node] || join[node] != nearest;
            (known[node], join[node]) = (true, nearest);
        }
    }
    join
}
