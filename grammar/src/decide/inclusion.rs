//! Yoshinaka's decision of whether a context-free language lies inside a right-unique one.
//!
//! In a right-unique grammar a letter alone fixes what it pushes. So the effect of a phrase on the
//! stack can be summed up for each nonterminal of the other grammar: how much it changes the
//! height (*net*), how deep it reaches (*need*), and what it can leave in each cell.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::context_free::{ContextFree, Symbol};
use super::simple::{Letter, MAX_NORM, Nonterminal, Simple};

/// The answer of [`RightUnique::includes`]. Each refusal names the test that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    /// Every word is included.
    Included,
    /// Some word has a letter that the right-unique grammar lacks.
    UnknownLetter,
    /// Some word would not leave the stack empty.
    Unbalanced,
    /// Some word would go on after the stack is empty.
    Overrun,
    /// Some word has a letter where the top of the stack has no rule for it.
    MissingRule,
    /// A nonterminal moves the stack by more than [`MAX_NORM`] cells. Nothing is decided.
    TooLarge,
}

/// A simple grammar in which all rules for a letter have the same body.
#[derive(Clone, Debug)]
pub struct RightUnique<'a> {
    grammar: &'a Simple,
    letters: BTreeMap<Letter, Reading<'a>>,
}

/// The rules for one letter.
#[derive(Clone, Debug)]
struct Reading<'a> {
    heads: FixedBitSet,
    body: &'a [Nonterminal],
}

/// What one cell of the stack can hold part way through a production.
#[derive(Clone)]
struct Cell {
    /// Nonterminals that the production has pushed.
    pushed: FixedBitSet,
    /// Whether it can still hold what it held before: the paper's barred nonterminals.
    untouched: bool,
}

/// What a phrase of one nonterminal meets and leaves. Cells are listed from the bottom, so a
/// position names the same cell before and after.
struct Label {
    start: Vec<FixedBitSet>,
    finish: Vec<Cell>,
}

const MAX_HEIGHT: isize = MAX_NORM as isize;

impl<'a> RightUnique<'a> {
    /// Gives nothing unless `grammar` is right-unique as it stands.
    pub fn new(grammar: &'a Simple) -> Option<Self> {
        let mut letters = BTreeMap::new();
        let nobody = FixedBitSet::with_capacity(grammar.nonterminals().len());
        for head in grammar.nonterminals() {
            for (&letter, body) in grammar.rules(head) {
                let new = || Reading { heads: nobody.clone(), body };
                letters.entry(letter).or_insert_with(new).heads.insert(head.0);
            }
        }
        grammar.is_right_unique().then_some(Self { grammar, letters })
    }

    /// Decides whether every word of `inner` is a word of this grammar.
    pub fn includes(&self, inner: &ContextFree) -> Inclusion {
        let unknown =
            |symbol: &Symbol| matches!(symbol, Symbol::Letter(a) if !self.letters.contains_key(a));
        if inner.bodies[0].is_empty() {
            return Inclusion::Included;
        }
        if inner.productions().any(|(_, body)| body.iter().any(unknown)) {
            return Inclusion::UnknownLetter;
        }
        let decided = self.nets(inner).and_then(|nets| {
            let needs = self.needs(inner, &nets)?;
            self.emulate(inner, &nets, &needs)
        });
        decided.err().unwrap_or(Inclusion::Included)
    }

    fn height(&self) -> isize {
        self.grammar.start().len() as isize
    }

    /// The paper's `#(a)`.
    fn shape(&self, letter: Letter) -> isize {
        self.letters[&letter].body.len() as isize - 1
    }

    /// Stage 1.1: the change of height that all words of each nonterminal must agree on.
    fn nets(&self, inner: &ContextFree) -> Result<Vec<isize>, Inclusion> {
        let mut nets = vec![None; inner.bodies.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (head, body) in inner.productions().rev() {
                let net = |symbol: &Symbol| match *symbol {
                    Symbol::Letter(letter) => Some(self.shape(letter)),
                    Symbol::Nonterminal(part) => nets[part.0],
                };
                let Some(sum) = body.iter().map(net).sum::<Option<isize>>() else { continue };
                match nets[head].replace(sum) {
                    Some(other) if other != sum => return Err(Inclusion::Unbalanced),
                    None if sum.abs() > MAX_HEIGHT => return Err(Inclusion::TooLarge),
                    known => changed |= known.is_none(),
                }
            }
        }
        if nets[0] != Some(-self.height()) {
            return Err(Inclusion::Unbalanced);
        }
        Ok(nets.into_iter().flatten().collect())
    }

    /// Stage 1.2: how many cells the words of each nonterminal can reach; the paper's `$`.
    fn needs(&self, inner: &ContextFree, nets: &[isize]) -> Result<Vec<isize>, Inclusion> {
        let mut needs = vec![0; nets.len()];
        // These are longest paths, so only a cycle that digs ever deeper outlasts the rounds.
        for _ in 0..=nets.len() {
            let mut changed = false;
            for (head, body) in inner.productions().rev() {
                let mut height = 0;
                for &symbol in body {
                    let (need, net) = match symbol {
                        Symbol::Letter(letter) => (1, self.shape(letter)),
                        Symbol::Nonterminal(part) => (needs[part.0], nets[part.0]),
                    };
                    changed |= need - height > needs[head];
                    needs[head] = needs[head].max(need - height);
                    height += net;
                }
            }
            if needs[0] > self.height() {
                break;
            }
            if !changed {
                let small = needs.iter().all(|&need| need <= MAX_HEIGHT);
                return if small { Ok(needs) } else { Err(Inclusion::TooLarge) };
            }
        }
        Err(Inclusion::Overrun)
    }

    /// Stage 2: runs every production on sets of stacks until no label grows.
    fn emulate(
        &self,
        inner: &ContextFree,
        nets: &[isize],
        needs: &[isize],
    ) -> Result<(), Inclusion> {
        let label = |(&need, &net): (&isize, &isize)| Label {
            start: vec![self.cell(None).pushed; need.unsigned_abs()],
            finish: vec![self.cell(None); (need + net).unsigned_abs()],
        };
        let mut labels: Vec<Label> = needs.iter().zip(nets).map(label).collect();
        for (cell, symbol) in labels[0].start.iter_mut().rev().zip(self.grammar.start()) {
            cell.insert(symbol.0);
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            // Starts flow down the grammar and finishes flow up.
            for (head, body) in inner.productions().chain(inner.productions().rev()) {
                changed |= self.run(head, body, &mut labels)?;
            }
        }
        Ok(())
    }

    /// Runs one production from the start of its head, and says whether a label grew.
    fn run(&self, head: usize, body: &[Symbol], labels: &mut [Label]) -> Result<bool, Inclusion> {
        let given = labels[head].start.clone();
        let content = |at: usize, cell: &Cell| {
            if cell.untouched { &cell.pushed | &given[at] } else { cell.pushed.clone() }
        };
        let mut stack = vec![Cell { untouched: true, ..self.cell(None) }; given.len()];
        let mut grew = false;
        for &symbol in body {
            match symbol {
                Symbol::Letter(letter) => {
                    let reading = &self.letters[&letter];
                    let top = stack.pop().ok_or(Inclusion::Overrun)?;
                    if !content(stack.len(), &top).is_subset(&reading.heads) {
                        return Err(Inclusion::MissingRule);
                    }
                    stack.extend(reading.body.iter().rev().map(|&own| self.cell(Some(own))));
                }
                // The paper's `Derive`.
                Symbol::Nonterminal(part) => {
                    let Label { start, finish } = &mut labels[part.0];
                    let base = stack.len() - start.len();
                    let reached = stack.split_off(base);
                    for (at, cell) in reached.iter().enumerate() {
                        grew |= absorb(&mut start[at], &content(base + at, cell));
                    }
                    stack.extend(finish.iter().enumerate().map(|(at, left)| {
                        let kept = reached.get(at).filter(|_| left.untouched);
                        kept.map_or(Cell { untouched: false, ..left.clone() }, |kept| Cell {
                            pushed: &left.pushed | &kept.pushed,
                            untouched: kept.untouched,
                        })
                    }));
                }
            }
        }
        for (known, cell) in labels[head].finish.iter_mut().zip(stack) {
            grew |= absorb(&mut known.pushed, &cell.pushed) || (cell.untouched && !known.untouched);
            known.untouched |= cell.untouched;
        }
        Ok(grew)
    }

    fn cell(&self, symbol: Option<Nonterminal>) -> Cell {
        let mut pushed = FixedBitSet::with_capacity(self.grammar.nonterminals().len());
        pushed.extend(symbol.map(|symbol| symbol.0));
        Cell { pushed, untouched: false }
    }
}

/// Adds `more` to `set`, and says whether that changed it.
fn absorb(set: &mut FixedBitSet, more: &FixedBitSet) -> bool {
    let grew = !more.is_subset(set);
    set.union_with(more);
    grew
}
