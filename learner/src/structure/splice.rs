//! Guessing what the network lacks from the given sentences: the start of one with the end of another.
//!
//! Such sentences are like those that people write, so what they find matters most.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{Kind, Learner, Word};
use crate::network::{Place, Run, Symbol};

/// How many splices are drawn, and how many of those at most are asked about.
const DRAWN: usize = 4000;
const ASKED: usize = 400;

/// A splice that fails later than this many symbols after its seam has unmatched brackets.
const NEAR: usize = 12;

/// A point in a given sentence, just after a mark or token.
struct Cut<'w> {
    before: &'w [Symbol],
    after: &'w [Symbol],
    /// The state that read the mark, and the run once it had.
    reader: Place,
    run: Run,
}

impl Learner<'_> {
    /// Splices that the network rejects, the shortest for each way in which it does.
    pub(super) fn splices(&self) -> Vec<Word> {
        let network = &self.hypothesis.network;
        let mut cuts = BTreeMap::<(Symbol, usize), Vec<Cut>>::new();
        for (_, word) in self.given.iter().filter(|(_, word)| network.accepts(word)) {
            let mut run = Run::new(Place::START);
            for (index, &symbol) in word.iter().enumerate() {
                let reader = run.at;
                run.read(network, symbol);
                if self.language.kind(symbol) == Kind::Mark {
                    let open = run.stack.iter().filter(|frame| !network[frame.resume].accepting);
                    let (before, after) = word.split_at(index + 1);
                    let cut = Cut { before, after, reader, run: run.clone() };
                    cuts.entry((symbol, open.count())).or_default().push(cut);
                }
            }
        }
        let groups: Vec<&Vec<Cut>> = cuts.values().filter(|group| group.len() > 1).collect();
        let mut rng = Rng::with_seed(self.seed);
        let mut splices = BTreeMap::<_, Word>::new();
        for group in groups.iter().cycle().take(DRAWN) {
            let [start, end] = [(); 2].map(|()| &group[rng.usize(..group.len())]);
            let mut run = start.run.clone();
            let read = run.read_all(network, end.after);
            if read < end.after.len().min(NEAR) {
                let splice = [start.before, end.after].concat();
                let fault = (start.reader, start.run.at, run.at, end.after[read]);
                let known = splices.entry(fault).or_insert_with(|| splice.clone());
                if splice.len() < known.len() {
                    *known = splice;
                }
            }
        }
        let mut splices: Vec<Word> = splices.into_values().collect();
        splices.sort_by_key(Vec::len);
        splices.truncate(ASKED);
        splices
    }
}
