//! Splits the alphabet into sets of characters that behave alike.

use std::collections::{BTreeMap, HashMap};

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::{Budget, PatternError};

/// The coarsest disjoint sets of which each given class is a union.
pub(crate) struct Atoms {
    /// Runs of characters in order, each with its atom. Characters of no class are left out.
    pub runs: Vec<(ClassUnicodeRange, usize)>,
    /// The characters of each atom. Atoms are in the order of their lowest character.
    pub sets: Vec<ClassUnicode>,
    /// The atoms of each given class.
    pub members: Vec<Vec<usize>>,
}

impl Atoms {
    pub fn new(classes: &[ClassUnicode], budget: &mut Budget) -> Result<Self, PatternError> {
        let bounds = |range: &ClassUnicodeRange| [range.start().into(), after(range.end())];
        let mut cuts: Vec<u32> = classes.iter().flat_map(|it| it.iter()).flat_map(bounds).collect();
        budget.spend(cuts.len())?;
        cuts.sort_unstable();
        cuts.dedup();
        let pieces = |class: &ClassUnicode| -> Vec<usize> {
            let ends =
                class.iter().map(|it| bounds(it).map(|at| cuts.partition_point(|&c| c < at)));
            ends.flat_map(|[first, last]| first..last).collect()
        };

        // Each class gives new colours to its pieces. Colour 0 is that of no class.
        let mut colours = vec![0; cuts.len().saturating_sub(1)];
        let mut last_colour = 0;
        for class in classes {
            let mut recoloured = HashMap::new();
            for piece in pieces(class) {
                budget.spend(1)?;
                colours[piece] = *recoloured.entry(colours[piece]).or_insert_with(|| {
                    last_colour += 1;
                    last_colour
                });
            }
        }

        let mut atom_of = HashMap::new();
        let mut runs = Vec::new();
        let mut sets: Vec<Vec<ClassUnicodeRange>> = Vec::new();
        for (piece, &colour) in colours.iter().enumerate().filter(|&(_, &colour)| colour != 0) {
            let atom = *atom_of.entry(colour).or_insert(sets.len());
            sets.resize(sets.len().max(atom + 1), Vec::new());
            let first = char::from_u32(cuts[piece]).unwrap_or(char::MAX);
            let last = char::from_u32(cuts[piece + 1] - 1).unwrap_or('\u{D7FF}');
            runs.push((ClassUnicodeRange::new(first, last), atom));
            sets[atom].push(ClassUnicodeRange::new(first, last));
        }
        let members = classes.iter().map(|class| {
            let mut atoms: Vec<usize> =
                pieces(class).iter().map(|&it| atom_of[&colours[it]]).collect();
            atoms.sort_unstable();
            atoms.dedup();
            atoms
        });
        let members = members.collect();
        Ok(Self { runs, sets: sets.into_iter().map(ClassUnicode::new).collect(), members })
    }

    /// Gathers moves on atoms into one class for each target.
    pub fn edges(&self, moves: &[(usize, usize)]) -> Vec<(ClassUnicode, usize)> {
        let mut ranges: BTreeMap<usize, Vec<ClassUnicodeRange>> = BTreeMap::new();
        for &(atom, target) in moves {
            ranges.entry(target).or_default().extend(self.sets[atom].iter());
        }
        ranges.into_iter().map(|(target, ranges)| (ClassUnicode::new(ranges), target)).collect()
    }
}

/// The next code point that is no surrogate.
fn after(c: char) -> u32 {
    if c == '\u{D7FF}' { 0xE000 } else { u32::from(c) + 1 }
}

/// Numbers distinct classes in the order in which they are met.
#[derive(Default)]
pub(crate) struct Classes {
    pub list: Vec<ClassUnicode>,
    ids: HashMap<Vec<(char, char)>, usize>,
}

impl Classes {
    pub fn id(&mut self, class: &ClassUnicode, budget: &mut Budget) -> Result<usize, PatternError> {
        budget.spend(class.ranges().len())?;
        let key = class.iter().map(|range| (range.start(), range.end())).collect();
        Ok(*self.ids.entry(key).or_insert_with(|| {
            self.list.push(class.clone());
            self.list.len() - 1
        }))
    }
}
