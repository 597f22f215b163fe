//! The levels that fit what has been seen of pairs of operators, and are nearest to the assumed ones.

use std::collections::BTreeMap;

use ostend_grammar::{Expr, Fixity, Operators};

/// Which of two operators takes the operand between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    First,
    Second,
}

/// The winner of pairs of operators, by their positions in [`Table::operators`].
pub type Seen = BTreeMap<[usize; 2], Winner>;

/// The loosest comes first.
type Levels = Vec<(Fixity, Vec<usize>)>;

/// Moving one operator can make room for another, so each is moved up to this many times.
const PASSES: usize = 4;

/// An `operators` rule, with a number for each operator.
pub struct Table<'g> {
    assumed: &'g Operators,
    pub operators: Vec<(Fixity, &'g Expr)>,
    /// The assumed level of each operator.
    ranks: Vec<usize>,
}

impl<'g> Table<'g> {
    pub fn new(assumed: &'g Operators) -> Self {
        let levels = || assumed.levels().enumerate();
        let operators =
            levels().flat_map(|(_, (fixity, all))| all.iter().map(move |it| (fixity, it)));
        let ranks = levels().flat_map(|(rank, level)| level.1.iter().map(move |_| rank));
        Table { assumed, operators: operators.collect(), ranks: ranks.collect() }
    }

    /// The pairs that can have an operand between them.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let all = 0..self.operators.len();
        let pairs = all.clone().flat_map(move |a| all.clone().map(move |b| [a, b]));
        pairs.filter(|&pair| self.compete(pair))
    }

    fn compete(&self, [a, b]: [usize; 2]) -> bool {
        self.operators[a].0 != Fixity::Postfix && self.operators[b].0 != Fixity::Prefix
    }

    /// The winner of a pair by the assumed levels.
    pub fn assumed_winner(&self, [a, b]: [usize; 2]) -> Winner {
        winner([self.ranks[a], self.ranks[b]], self.operators[a].0)
    }

    /// The table with the operators that `may_move` in their best places, if that fits all that was
    /// `seen` and keeps the language.
    pub fn fitted(&self, seen: &Seen, may_move: impl Fn(usize) -> bool) -> Option<Operators> {
        let members = |rank| (0..self.ranks.len()).filter(move |&it| self.ranks[it] == rank);
        let assumed = self.assumed.levels().enumerate();
        let mut levels =
            Levels::from_iter(assumed.map(|(rank, it)| (it.0, members(rank).collect())));
        // Operators with the most evidence make the frame into which the others go.
        let mut moved = Vec::from_iter((0..self.ranks.len()).filter(|&it| may_move(it)));
        moved.sort_by_key(|it| {
            std::cmp::Reverse(seen.keys().filter(|pair| pair.contains(it)).count())
        });
        for pass in 0..PASSES {
            if (0..self.ranks.len()).all(|it| self.faults(&levels, it, seen).0 == 0) {
                levels.iter_mut().for_each(|level| level.1.sort_unstable());
                let symbols =
                    |all: Vec<usize>| all.iter().map(|&it| self.operators[it].1.clone()).collect();
                let levels = levels.into_iter().map(|(fixity, all)| (fixity, symbols(all)));
                let mut table = Operators::new(self.assumed.operand().clone(), levels);
                (table.greedy, table.assumed) = (self.assumed.greedy, true);
                return Some(table);
            }
            if pass == 0 {
                moved.iter().for_each(|&it| remove(&mut levels, it));
            }
            for &operator in &moved {
                remove(&mut levels, operator);
                let places = self.places(&levels, operator).into_iter();
                levels = places.min_by_key(|it| (self.faults(it, operator, seen), it.len()))?;
            }
        }
        None
    }

    /// The levels with an operator in each place that it could have.
    fn places(&self, levels: &Levels, operator: usize) -> Vec<Levels> {
        let fixities = match self.operators[operator].0 {
            Fixity::Left | Fixity::Right => vec![Fixity::Left, Fixity::Right],
            fixity => vec![fixity],
        };
        let mut places = Vec::new();
        for (at, fixity) in
            (0..=levels.len()).flat_map(|at| fixities.iter().map(move |&it| (at, it)))
        {
            let mut own = levels.clone();
            own.insert(at, (fixity, vec![operator]));
            places.push(own);
            if levels.get(at).is_some_and(|level| fixities.contains(&level.0)) {
                let mut joined = levels.clone();
                joined[at].0 = fixity;
                joined[at].1.push(operator);
                places.push(joined);
            }
        }
        places
    }

    /// How many pairs with an operator or its level go against the evidence or the language, and
    /// how many against what was assumed.
    fn faults(&self, levels: &Levels, operator: usize, seen: &Seen) -> (usize, usize) {
        let mut ranks = vec![None; self.ranks.len()];
        for (rank, level) in levels.iter().enumerate() {
            level.1.iter().for_each(|&it| ranks[it] = Some(rank));
        }
        let (mut wrong, mut unusual) = (0, 0);
        for pair @ [a, b] in self.pairs() {
            let (Some(first), Some(second)) = (ranks[a], ranks[b]) else { continue };
            if !pair.contains(&operator) && pair.map(|it| ranks[it]) != [ranks[operator]; 2] {
                continue;
            }
            let (own, fixities) =
                (winner([first, second], levels[first].0), pair.map(|it| self.operators[it].0));
            // What lies on either side of a level that does not chain is part of the language.
            let is_bound = fixities.contains(&Fixity::NonAssociative)
                && fixities.iter().all(|it| it.is_infix());
            wrong +=
                usize::from(is_bound && first.cmp(&second) != self.ranks[a].cmp(&self.ranks[b]));
            wrong += usize::from(seen.get(&pair).is_some_and(|&it| it != own));
            unusual += usize::from(own != self.assumed_winner(pair));
        }
        (wrong, unusual)
    }
}

fn winner([first, second]: [usize; 2], fixity: Fixity) -> Winner {
    if first > second || first == second && fixity == Fixity::Left {
        Winner::First
    } else {
        Winner::Second
    }
}

fn remove(levels: &mut Levels, operator: usize) {
    levels.iter_mut().for_each(|level| level.1.retain(|&it| it != operator));
    levels.retain(|level| !level.1.is_empty());
}
