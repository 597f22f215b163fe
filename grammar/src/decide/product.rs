//! Runs two machines side by side on every input at once, shortest first.
//!
//! When the stacks grow, their tops are explored alone, as a *goal*, until one of them runs out.
//! What is learned of a goal serves every place where those tops recur, so the exploration ends
//! whenever the machines nest in step, give or take a bounded lag. It then decides both inclusions.
//! Whether or not it ends, each difference that it finds is a shortest one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::machine::{Configuration, Machine};
use super::simple::Letter;
use crate::interner::Interner;

/// The longest word that is spelt out. A shortest difference can be exponentially long.
const MAX_WORD: u64 = 1 << 20;

/// The steps that keeping a node counts for.
const NODE_WEIGHT: usize = 2;

/// What [`explore`] found.
pub(super) struct Exploration {
    /// For each side, a shortest word that only it accepts, without the end marker.
    pub only: [Option<Vec<Letter>>; 2],
    /// Unless every input was covered, a length below which all were.
    pub horizon: Option<u64>,
    /// Whether the machines always gave up at the same letter.
    pub in_step: bool,
}

/// Looks for a word that only one machine accepts, for each side that is `wanted`.
pub(super) fn explore(
    machines: &mut [Machine<'_>; 2],
    wanted: [bool; 2],
    budget: usize,
) -> Exploration {
    let mut sides = machines.each_mut().map(Side::new);
    let start = sides.each_mut().map(|side| {
        let start = side.machine.start();
        Some(side.number(start))
    });
    let mut product = Product {
        sides,
        wanted,
        goals: Vec::new(),
        goal_numbers: FxHashMap::default(),
        nodes: Vec::new(),
        node_numbers: FxHashMap::default(),
        queue: BinaryHeap::new(),
        work: 0,
        found: Exploration { only: [None, None], horizon: None, in_step: true },
    };
    product.goal(start, 0);
    while let Some(Reverse((distance, node))) = product.queue.pop() {
        let work = product.work + product.sides.iter().map(|side| side.work).sum::<usize>();
        if work > budget || distance > MAX_WORD || product.wanted == [false; 2] {
            product.found.horizon = Some(distance.saturating_sub(1));
            break;
        }
        if !std::mem::replace(&mut product.nodes[node].visited, true) {
            product.visit(node, distance);
        }
    }
    product.found
}

/// The number of each side's configuration, or nothing for a side that has rejected the input.
type Pair = [Option<usize>; 2];

/// One machine, with its configurations numbered and their moves remembered.
struct Side<'m, 'g> {
    machine: &'m mut Machine<'g>,
    /// A flat stack is never split, so that it can keep up with any other.
    flat: bool,
    configurations: Interner<Configuration>,
    moves: FxHashMap<usize, Rc<[Option<usize>]>>,
    work: usize,
}

impl<'m, 'g> Side<'m, 'g> {
    fn new(machine: &'m mut Machine<'g>) -> Self {
        let (configurations, moves) = Default::default();
        Self { flat: machine.is_flat(), machine, configurations, moves, work: 0 }
    }

    fn number(&mut self, configuration: Configuration) -> usize {
        let (known, weight) = (self.configurations.len(), configuration.weight());
        let number = self.configurations.intern(configuration);
        self.work += if number == known { weight } else { weight / 8 };
        self.work += self.machine.take_work();
        number
    }

    /// How many frames a goal leaves out.
    fn hidden(&self, at: usize) -> usize {
        if self.flat { 0 } else { self.configurations[at].stack.len() - 1 }
    }

    fn top(&mut self, at: usize) -> usize {
        self.number(self.configurations[at].above(self.hidden(at)))
    }

    fn resume(&mut self, caller: usize, exit: usize) -> Option<usize> {
        let below = &self.configurations[caller].stack[..self.hidden(caller)];
        let whole = self.machine.resume(&self.configurations[exit], below)?;
        Some(self.number(whole))
    }

    /// Where each letter leads.
    fn moves(&mut self, from: usize) -> Rc<[Option<usize>]> {
        if !self.moves.contains_key(&from) {
            let mut row = vec![None; self.machine.end().0 + 1];
            self.work += row.len() / 4;
            for (letter, next) in self.machine.moves(&self.configurations[from]) {
                row[letter.0] = Some(self.number(next));
            }
            self.moves.insert(from, row.into());
        }
        self.moves[&from].clone()
    }
}

struct Goal {
    /// The length of the shortest input that leads to it.
    distance: u64,
    callers: Vec<usize>,
    /// Its nodes at which a stack has run out.
    exits: Vec<usize>,
}

/// A pair of configurations that is reached from the start of a goal.
struct Node {
    goal: usize,
    pair: Pair,
    /// The length of the shortest known way there, and that way's last step.
    length: u64,
    origin: Origin,
    visited: bool,
}

#[derive(Clone, Copy)]
enum Origin {
    Entry,
    Letter { from: usize, letter: Letter },
    Return { caller: usize, exit: usize },
}

struct Product<'m, 'g> {
    sides: [Side<'m, 'g>; 2],
    wanted: [bool; 2],
    /// Goal 0 has the whole stacks.
    goals: Vec<Goal>,
    goal_numbers: FxHashMap<Pair, usize>,
    nodes: Vec<Node>,
    node_numbers: FxHashMap<(usize, Pair), usize>,
    /// Nodes to visit, by the length of the shortest input that leads to them.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    work: usize,
    found: Exploration,
}

impl Product<'_, '_> {
    fn visit(&mut self, node: usize, distance: u64) {
        let Node { goal, pair, .. } = self.nodes[node];
        if !self.matters(pair) {
            return;
        }
        let living = || self.sides.iter().zip(pair).filter_map(|(side, at)| Some((side, at?)));
        if living().any(|(side, at)| side.configurations[at].stack.is_empty()) {
            self.goals[goal].exits.push(node);
            for caller in self.goals[goal].callers.clone() {
                self.resume(caller, node);
            }
            if let (0, [Some(_), None] | [None, Some(_)]) = (goal, pair) {
                let side = usize::from(pair[1].is_some());
                self.found.only[side] = Some(self.word(node));
                self.wanted[side] = false;
            }
        } else if living().any(|(side, at)| side.hidden(at) > 0) {
            let tops = [0, 1].map(|side| Some(self.sides[side].top(pair[side]?)));
            let callee = self.goal(tops, distance);
            self.goals[callee].callers.push(node);
            for exit in self.goals[callee].exits.clone() {
                self.resume(node, exit);
            }
        } else {
            let rows = [0, 1].map(|side| Some(self.sides[side].moves(pair[side]?)));
            let letters = self.sides[0].machine.end().0 + 1;
            self.work += letters / 16;
            for letter in (0..letters).map(Letter) {
                let next = rows.each_ref().map(|row| row.as_ref()?[letter.0]);
                self.reach(
                    goal,
                    next,
                    self.nodes[node].length + 1,
                    Origin::Letter { from: node, letter },
                );
            }
        }
    }

    /// Whether a wanted difference may lie ahead.
    fn matters(&self, pair: Pair) -> bool {
        pair.iter().zip(self.wanted).any(|(at, wanted)| wanted && at.is_some())
    }

    fn goal(&mut self, entry: Pair, distance: u64) -> usize {
        let goal = *self.goal_numbers.entry(entry).or_insert(self.goals.len());
        if goal == self.goals.len() {
            self.goals.push(Goal { distance, callers: Vec::new(), exits: Vec::new() });
            self.reach(goal, entry, 0, Origin::Entry);
        }
        goal
    }

    fn resume(&mut self, caller: usize, exit: usize) {
        let (outer, inner) = (&self.nodes[caller], &self.nodes[exit]);
        let pair = [0, 1].map(|side| self.sides[side].resume(outer.pair[side]?, inner.pair[side]?));
        self.reach(outer.goal, pair, outer.length + inner.length, Origin::Return { caller, exit });
    }

    fn reach(&mut self, goal: usize, pair: Pair, length: u64, origin: Origin) {
        self.found.in_step &= pair[0].is_some() == pair[1].is_some();
        if !self.matters(pair) {
            return;
        }
        self.work += 1;
        let new = Node { goal, pair, length, origin, visited: false };
        let node = *self.node_numbers.entry((goal, pair)).or_insert(self.nodes.len());
        match self.nodes.get_mut(node) {
            None => {
                self.work += NODE_WEIGHT;
                self.nodes.push(new);
            }
            Some(known) if length < known.length => *known = new,
            Some(_) => return,
        }
        self.queue.push(Reverse((self.goals[goal].distance + length, node)));
    }

    /// The letters that lead to a node of goal 0, but for the last.
    fn word(&self, node: usize) -> Vec<Letter> {
        let mut backwards = Vec::new();
        let mut todo = vec![node];
        while let Some(node) = todo.pop() {
            match self.nodes[node].origin {
                Origin::Entry => {}
                Origin::Letter { from, letter } => {
                    backwards.push(letter);
                    todo.push(from);
                }
                Origin::Return { caller, exit } => todo.extend([caller, exit]),
            }
        }
        backwards.into_iter().skip(1).rev().collect()
    }
}
