//! Hopcroft's minimisation, for automata in which moves may be missing.

use std::collections::{BTreeMap, HashMap};

/// A state of a deterministic automaton over atoms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    pub accepting: bool,
    /// Each atom that has a move, with its target.
    pub moves: Vec<(usize, usize)>,
}

/// The minimal automaton for what `rows` match from `start`, numbered breadth first. Equal
/// languages give equal rows; the empty language gives one row without moves.
pub(crate) fn minimize(rows: &[Row], start: usize) -> Vec<Row> {
    let block_of = blocks(rows);
    let mut ids = HashMap::from([(block_of[start], 0)]);
    let mut representatives = vec![start];
    let mut minimal = Vec::new();
    while let Some(&state) = representatives.get(minimal.len()) {
        let live = rows[state].moves.iter().filter(|&&(_, target)| block_of[target].is_some());
        let moves = live.map(|&(atom, target)| {
            let id = ids.entry(block_of[target]).or_insert_with(|| {
                representatives.push(target);
                representatives.len() - 1
            });
            (atom, *id)
        });
        minimal.push(Row { accepting: rows[state].accepting, moves: moves.collect() });
    }
    minimal
}

/// Gives equivalent states the same number, and none to those that lead to no match.
fn blocks(rows: &[Row]) -> Vec<Option<usize>> {
    let mut incoming = vec![Vec::new(); rows.len()];
    for (source, row) in rows.iter().enumerate() {
        row.moves.iter().for_each(|&(atom, target)| incoming[target].push((atom, source)));
    }
    let accepting: Vec<usize> = (0..rows.len()).filter(|&state| rows[state].accepting).collect();
    let mut partition = Partition {
        block_of: vec![None; rows.len()],
        position: vec![0; rows.len()],
        blocks: vec![],
    };
    partition.add_block(accepting.clone());
    let mut live: Vec<bool> = rows.iter().map(|row| row.accepting).collect();
    let (mut pending, mut others) = (accepting, Vec::new());
    while let Some(state) = pending.pop() {
        for &(_, source) in &incoming[state] {
            if !std::mem::replace(&mut live[source], true) {
                pending.push(source);
                others.push(source);
            }
        }
    }
    partition.add_block(others);

    // A split leaves the larger half in place, so each block need be a splitter only once.
    let mut splitter = 0;
    while let Some(block) = partition.blocks.get(splitter) {
        let mut sources: Vec<(usize, usize)> =
            block.iter().flat_map(|&state| incoming[state].iter().copied()).collect();
        sources.sort_unstable();
        for same_atom in sources.chunk_by(|a, b| a.0 == b.0) {
            let mut touched: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for &(_, state) in same_atom {
                if let Some(block) = partition.block_of[state] {
                    touched.entry(block).or_default().push(state);
                }
            }
            touched.into_iter().for_each(|(block, states)| partition.split(block, states));
        }
        splitter += 1;
    }
    partition.block_of
}

struct Partition {
    block_of: Vec<Option<usize>>,
    /// Where each state stands in its block.
    position: Vec<usize>,
    blocks: Vec<Vec<usize>>,
}

impl Partition {
    fn add_block(&mut self, states: Vec<usize>) {
        for (position, &state) in states.iter().enumerate() {
            self.block_of[state] = Some(self.blocks.len());
            self.position[state] = position;
        }
        self.blocks.push(states);
    }

    /// Parts the sorted `states` from the rest of their block. The smaller half becomes a new one.
    fn split(&mut self, block: usize, mut states: Vec<usize>) {
        let members = &mut self.blocks[block];
        if states.len() == members.len() {
            return;
        }
        if states.len() * 2 > members.len() {
            states =
                members.iter().copied().filter(|it| states.binary_search(it).is_err()).collect();
        }
        for &state in &states {
            let position = self.position[state];
            members.swap_remove(position);
            if let Some(&moved) = members.get(position) {
                self.position[moved] = position;
            }
        }
        self.add_block(states);
    }
}
