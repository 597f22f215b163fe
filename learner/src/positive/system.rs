//! What a sample demands of a shape, as linear constraints (Lemma 9).
//!
//! Each word must sum to -1, and no proper prefix below 0. The equations are solved first, which
//! leaves few letters free. The search checks each shape that it finds against the sample itself,
//! so a constraint that is too large to handle can simply be left out.

use std::collections::BTreeMap;

use ostend_grammar::decide::Letter;

use super::sample::Sample;

/// How many terms elimination may write in all.
const MAX_WORK: usize = 50_000_000;
/// How many terms the constraints on prefixes may hold in all.
const MAX_TERMS: usize = 2_000_000;
/// The largest number in a constraint. Sums of products with shapes then cannot overflow.
const MAX_NUMBER: i64 = 1 << 28;

/// The least and the greatest value that a letter can have.
pub(super) type Interval = (i64, i64);

/// The sum of each coefficient times its letter's value is at least `least`.
pub(super) struct Constraint {
    pub terms: Vec<(Letter, i64)>,
    pub least: i64,
}

/// The constraints of one sample, and the interval in which each letter has its value.
pub(super) struct System {
    pub bounds: Vec<Interval>,
    pub constraints: Vec<Constraint>,
    /// The letters that no equation was solved for.
    pub free: Vec<Letter>,
}

impl System {
    /// Gives nothing if the equations contradict each other.
    pub fn new(sample: &Sample<'_>) -> Option<Self> {
        let bounds = bounds(sample);
        let initial = |(letter, &(low, high)): (usize, &Interval)| {
            if low == high { Affine::number(low) } else { Affine::letter(Letter(letter)) }
        };
        let mut values: Vec<Affine> = bounds.iter().enumerate().map(initial).collect();
        let mut work = 0;
        eliminate(sample, &mut values, &mut work)?;

        let mut tightest = BTreeMap::new();
        let mut free = Vec::new();
        for (letter, value) in values.iter().enumerate() {
            let own = Affine::letter(Letter(letter));
            if *value == own {
                free.push(Letter(letter));
            }
            for difference in [own.plus(-1, 1, value), value.plus(-1, 1, &own)].iter().flatten() {
                difference.require_non_negative(&mut tightest);
            }
        }
        let mut terms = 0;
        for word in &sample.words {
            let mut height = Some(Affine::number(0));
            for letter in word.split_last()?.1 {
                height = height.and_then(|height| height.plus(1, 1, &values[letter.0]));
                let Some(height) = height.as_ref().filter(|_| work < MAX_WORK && terms < MAX_TERMS)
                else {
                    break;
                };
                work += height.terms.len();
                terms +=
                    usize::from(height.require_non_negative(&mut tightest)) * height.terms.len();
            }
        }
        let constraints = tightest.into_iter().map(|(terms, least)| Constraint { terms, least });
        Some(Self { bounds, constraints: constraints.collect(), free })
    }

    /// Where `a` is always followed by `b` and `b` always follows `a`, lets `b` push whatever `a`
    /// might. No language is lost, and a word of ten letters has one shape in place of 4,862.
    pub fn skip_repeats(&mut self, sample: &Sample<'_>) {
        // For each letter, its only neighbour on one side, or `None` if there are several.
        let mut sides = [BTreeMap::new(), BTreeMap::new()];
        for word in &sample.words {
            for (at, &letter) in word.iter().enumerate() {
                let neighbours = [word[..at].last().copied(), word.get(at + 1).copied()];
                for (side, neighbour) in sides.iter_mut().zip(neighbours) {
                    let only = side.entry(letter).or_insert(neighbour);
                    *only = only.filter(|&only| Some(only) == neighbour);
                }
            }
        }
        let [before, after] = sides;
        for (a, b) in after {
            if b.is_some_and(|b| before[&b] == Some(a)) {
                self.bounds[a.0].1 = self.bounds[a.0].1.min(0);
            }
        }
    }
}

/// A letter cannot push more than the letters after it can pop.
fn bounds(sample: &Sample<'_>) -> Vec<Interval> {
    let mut room = vec![None::<i64>; sample.letters];
    for word in &sample.words {
        for (after, letter) in (0..).zip(word.iter().rev()) {
            room[letter.0] = Some(room[letter.0].map_or(after, |room| room.min(after)));
        }
    }
    room.into_iter().map(|room| (-1, room.unwrap_or(0) - 1)).collect()
}

/// Solves each word's equation for the letter seen last, and substitutes that everywhere.
fn eliminate(sample: &Sample<'_>, values: &mut [Affine], work: &mut usize) -> Option<()> {
    let mut ranks = vec![usize::MAX; values.len()];
    for (rank, letter) in sample.words.iter().copied().flatten().enumerate() {
        ranks[letter.0] = ranks[letter.0].min(rank);
    }
    for word in &sample.words {
        let zero = word.iter().try_fold(Affine::number(1), |sum, letter| {
            *work += sum.terms.len();
            sum.plus(1, 1, &values[letter.0]).filter(|_| *work < MAX_WORK)
        });
        let Some(zero) = zero else { continue };
        let Some(&(pivot, weight)) = zero.terms.iter().max_by_key(|(letter, _)| ranks[letter.0])
        else {
            if zero.constant == 0 {
                continue;
            }
            return None;
        };
        for value in values.iter_mut() {
            let Ok(at) = value.terms.binary_search_by_key(&pivot, |term| term.0) else { continue };
            *work += value.terms.len() + zero.terms.len();
            let (up, down) = (-value.terms[at].1 * zero.divisor, value.divisor * weight);
            // Past the limit on numbers the old form stays, which is as true as the new.
            if let Some(substituted) = value.plus(up, down, &zero) {
                *value = substituted;
            }
        }
    }
    Some(())
}

/// `(constant + sum of coefficient * letter) / divisor`, in lowest terms.
#[derive(Clone, PartialEq, Eq)]
struct Affine {
    /// Sorted by letter, with no coefficient of 0.
    terms: Vec<(Letter, i64)>,
    constant: i64,
    /// Positive.
    divisor: i64,
}

impl Affine {
    fn number(constant: i64) -> Self {
        Self { terms: Vec::new(), constant, divisor: 1 }
    }

    fn letter(letter: Letter) -> Self {
        Self { terms: vec![(letter, 1)], constant: 0, divisor: 1 }
    }

    /// `self + other * up / down`, unless its numbers are too large.
    fn plus(&self, up: i64, down: i64, other: &Self) -> Option<Self> {
        let mine = i128::from(other.divisor) * i128::from(down.abs());
        let theirs = i128::from(self.divisor) * i128::from(up * down.signum());
        let scaled = |factor: i128| {
            move |&(letter, weight): &(Letter, i64)| (letter, factor * i128::from(weight))
        };
        let mut terms: Vec<_> = self
            .terms
            .iter()
            .map(scaled(mine))
            .chain(other.terms.iter().map(scaled(theirs)))
            .collect();
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, earlier| {
            earlier.1 += if later.0 == earlier.0 { later.1 } else { 0 };
            later.0 == earlier.0
        });
        terms.retain(|term| term.1 != 0);
        let constant = mine * i128::from(self.constant) + theirs * i128::from(other.constant);
        let divisor = mine * i128::from(self.divisor);
        let common = terms.iter().map(|term| term.1).chain([constant]).fold(divisor, gcd);
        let small = |n: i128| i64::try_from(n / common).ok().filter(|n| n.abs() <= MAX_NUMBER);
        let terms = terms.into_iter().map(|(letter, weight)| Some((letter, small(weight)?)));
        Some(Self {
            terms: terms.collect::<Option<_>>()?,
            constant: small(constant)?,
            divisor: small(divisor)?,
        })
    }

    /// Adds `self >= 0` to the tightest constraint for each left side. Says whether its side is
    /// new.
    fn require_non_negative(&self, tightest: &mut BTreeMap<Vec<(Letter, i64)>, i64>) -> bool {
        let sides = tightest.len();
        let least = tightest.entry(self.terms.clone()).or_insert(-self.constant);
        *least = (*least).max(-self.constant);
        tightest.len() > sides
    }
}

fn gcd(mut a: i128, mut b: i128) -> i128 {
    while a != 1 && b != 0 {
        (a, b) = (b, a % b);
    }
    a.abs()
}
