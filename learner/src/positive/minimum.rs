//! The minimum grammar of a shape: only the rules that the sample uses.

use ostend_grammar::decide::{Letter, Nonterminal, NotSimple, Rules, Simple};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Class;
use super::sample::Sample;

/// For each letter, the length of the body of its rules less one: the paper's `#`.
pub type Shape = Vec<i64>;

/// The least grammar with a given shape that holds a sample.
///
/// Each letter pushes nonterminals of its own, called *slots*. Slot 0 is the start.
#[derive(Clone, Debug)]
pub struct Minimum {
    /// The shape.
    pub shape: Shape,
    /// How many letters the grammar allows after each proper prefix of the sample, in all.
    /// A smaller language never costs more.
    pub cost: usize,
    /// The height of the stack after each prefix of the sample, in all.
    pub height: usize,
    /// The first slot of each letter, and then the number of slots.
    first_slots: Vec<usize>,
    /// The nonterminal that each slot is.
    nonterminals: Vec<usize>,
    /// Which slot reads which letter.
    readings: FxHashSet<(usize, Letter)>,
}

/// A stack, as the slots from `top` to `end` of one letter on the stack after some prefix.
#[derive(Clone, Copy)]
struct Stack {
    top: usize,
    end: usize,
    /// The prefix whose stack, once popped, lies below.
    below: usize,
    height: usize,
}

impl Minimum {
    /// Runs the sample with `shape`. Gives nothing if the shape does not fit it.
    pub(super) fn new(sample: &Sample<'_>, shape: &[i64], class: Class) -> Option<Self> {
        let mut first_slots = vec![1];
        for (letter, &net) in shape.iter().enumerate() {
            first_slots.push(first_slots[letter] + usize::try_from(net + 1).ok()?);
        }
        let mut stacks = vec![Stack { top: 0, end: 1, below: 0, height: 1 }];
        // What is left of each stack when its top is gone.
        let mut popped = vec![Stack { height: 0, ..stacks[0] }];
        let mut readings = FxHashSet::default();
        for prefix in &sample.prefixes {
            let (before, rest) = (stacks[prefix.parent], popped[prefix.parent]);
            let (top, end) = (first_slots[prefix.last.0], first_slots[prefix.last.0 + 1]);
            let height = rest.height + end - top;
            if before.height == 0 || prefix.is_word != (height == 0) {
                return None;
            }
            readings.insert((before.top, prefix.last));
            let stack =
                if top == end { rest } else { Stack { top, end, below: prefix.parent, height } };
            stacks.push(stack);
            popped.push(if height > 0 && stack.top + 1 < stack.end {
                Stack { top: stack.top + 1, height: height - 1, ..stack }
            } else {
                popped[stack.below]
            });
        }

        let slots = first_slots[shape.len()];
        let nonterminals = match class {
            Class::RightUnique => (0..slots).collect(),
            Class::VerySimple => merge_common_readers(slots, &readings),
        };
        let readings: FxHashSet<_> =
            readings.iter().map(|&(slot, a)| (nonterminals[slot], a)).collect();
        let mut choices = vec![0; slots];
        for &(nonterminal, _) in &readings {
            choices[nonterminal] += 1;
        }
        let open = stacks.iter().filter(|stack| stack.height > 0);
        let cost = open.map(|stack| choices[nonterminals[stack.top]]).sum();
        let height = stacks.iter().map(|stack| stack.height).sum();
        Some(Self { shape: shape.to_vec(), cost, height, first_slots, nonterminals, readings })
    }

    /// The grammar. Only its norms can stand in the way.
    pub fn grammar(&self) -> Result<Simple, NotSimple> {
        let mut rules = vec![Rules::new(); self.nonterminals.len()];
        for &(head, letter) in &self.readings {
            let slots =
                &self.nonterminals[self.first_slots[letter.0]..self.first_slots[letter.0 + 1]];
            rules[head].insert(letter, slots.iter().map(|&slot| Nonterminal(slot)).collect());
        }
        Simple::new(&[Nonterminal(0)], &rules)
    }
}

/// Gives each slot the least slot that a chain of commonly read letters links it to, so that each
/// letter is left with one rule.
fn merge_common_readers(slots: usize, readings: &FxHashSet<(usize, Letter)>) -> Vec<usize> {
    fn root(parents: &mut [usize], mut slot: usize) -> usize {
        while parents[slot] != slot {
            parents[slot] = parents[parents[slot]];
            slot = parents[slot];
        }
        slot
    }
    let mut parents: Vec<usize> = (0..slots).collect();
    let mut readers = FxHashMap::default();
    for &(slot, letter) in readings {
        let other = *readers.entry(letter).or_insert(slot);
        let (a, b) = (root(&mut parents, slot), root(&mut parents, other));
        parents[a.max(b)] = a.min(b);
    }
    (0..slots).map(|slot| root(&mut parents, slot)).collect()
}
