//! Characters in classes that behave alike, so that an automaton is learned over one of each.

use regex_syntax::hir::ClassUnicode;

use super::unicode;
use crate::present::class;
use crate::query::{Asked, Search};
use crate::tuning;

/// Characters that no answer has told apart.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub class: ClassUnicode,
    /// The member that stands for all.
    pub representative: char,
}

/// A partition of the characters. One that is in no cell is in no word.
#[derive(Clone, Debug)]
pub(crate) struct Alphabet {
    pub cells: Vec<Cell>,
    /// Characters beyond ASCII that examples have shown.
    seen: Vec<char>,
    /// Classes beyond ASCII that other types have, and so this one is likely to.
    hints: Vec<ClassUnicode>,
}

impl Cell {
    fn new(class: ClassUnicode) -> Option<Self> {
        // Few keywords start with these letters, and few languages give these marks a meaning.
        let plain = "qzxjQZXJ1~^\u{1}".chars().chain(unicode::SAMPLES.chars());
        let representative =
            plain.chain(class::chars(&class)).find(|&c| class::contains(&class, c))?;
        Some(Cell { class, representative })
    }
}

impl Alphabet {
    /// The characters of `within`, in cells that a first guess does not tell apart.
    pub fn new(within: &ClassUnicode) -> Self {
        let ascii = |test: fn(&char) -> bool| class::of(('\0'..='\x7F').filter(test));
        let singles = "0_ \t\n\r".chars().map(|c| class::of([c]));
        let classes = [
            ascii(char::is_ascii_lowercase),
            class::range('1', '9'),
            ascii(char::is_ascii_uppercase),
            ascii(|c| c.is_ascii_punctuation() && *c != '_'),
            ascii(|c| c.is_ascii_control() && !"\t\n\r".contains(*c)),
            unicode::wide(),
        ];
        let classes = classes.into_iter().chain(singles);
        let cells = classes.filter_map(|it| Cell::new(class::both(&it, within))).collect();
        Alphabet { cells, seen: Vec::new(), hints: Vec::new() }
    }

    /// Offers classes to try before any other when a cell is split.
    pub fn hint(&mut self, classes: impl IntoIterator<Item = ClassUnicode>) {
        for class in classes.into_iter().map(|it| class::both(&it, &unicode::wide())) {
            if !class::is_empty(&class) && !self.hints.contains(&class) {
                self.hints.push(class);
            }
        }
    }

    pub fn cell(&self, c: char) -> Option<&Cell> {
        self.cells.iter().find(|cell| class::contains(&cell.class, c))
    }

    pub fn representative(&self, c: char) -> char {
        self.cell(c).map_or(c, |cell| cell.representative)
    }

    /// The members of a cell that are worth a query: all in ASCII, and a sample of the others.
    pub fn members(&self, cell: &Cell) -> Vec<char> {
        let ascii = class::chars(&cell.class).take_while(char::is_ascii);
        let wide = self.seen.iter().copied().chain(unicode::SAMPLES.chars());
        ascii.chain(wide.filter(|&c| class::contains(&cell.class, c))).collect()
    }

    /// Notes a character of an example, so that it is among the members that are tried.
    pub fn show(&mut self, c: char) {
        if !c.is_ascii() && !self.seen.contains(&c) {
            self.seen.insert(0, c);
        }
        if self.cell(c).is_none() {
            self.cells.extend(Cell::new(class::of([c])));
        }
    }

    /// Splits the cell of `odd`, which `test` tells from the cell's representative.
    pub fn split(&mut self, odd: char, test: impl Fn(char) -> Asked<bool>) -> Asked {
        self.show(odd);
        let Some(cell) = self.cell(odd) else { return Ok(()) };
        let members = self.members(cell);
        let passing = match odd.is_ascii() {
            true => class::of(members.into_iter().filter_ok(|&c| test(c))?),
            false => unicode::class_where(&cell.class, &members, &self.hints, &test)?,
        };
        let mut moved = match class::contains(&passing, cell.representative) {
            true => class::without(&cell.class, &passing),
            false => passing,
        };
        moved.union(&class::of((odd != cell.representative).then_some(odd)));
        // A letter of a word in any case would otherwise cost two cells.
        let others =
            class::chars(&moved).take_while(char::is_ascii).filter(char::is_ascii_lowercase);
        let capitals = Vec::from_iter(others.map(|it| it.to_ascii_uppercase()));
        let is_plain =
            |&c: &char| self.cell(c).is_some_and(|it| it.representative == 'Q' && c != 'Q');
        if (1..=tuning::LETTERS_FOLDED).contains(&capitals.len())
            && capitals.iter().all(is_plain)
            && capitals.iter().all_ok(|&&c| Ok(test(c)? == test(c.to_ascii_lowercase())?))?
            && test('Q')? == test('q')?
        {
            let class = class::union([&moved, &class::of(capitals)]);
            let representative = class::chars(&moved).next().unwrap_or(odd);
            self.cells.iter_mut().for_each(|cell| cell.class.difference(&class));
            self.cells.push(Cell { class, representative });
            return Ok(());
        }
        self.detach(&moved);
        Ok(())
    }

    /// Puts the cell of `other` into that of `kept`.
    pub fn unite(&mut self, kept: char, other: char) {
        let Some(moved) = self.cell(other).map(|cell| cell.class.clone()) else { return };
        self.cells.retain(|cell| cell.class != moved);
        let cells = self.cells.iter_mut().filter(|cell| class::contains(&cell.class, kept));
        cells.for_each(|cell| cell.class.union(&moved));
    }

    /// Gives a character a cell of its own.
    pub fn isolate(&mut self, c: char) {
        if self.cell(c).is_some_and(|cell| cell.representative != c) {
            self.detach(&class::of([c]));
        }
    }

    /// Gives some characters of one cell, but not its representative, a cell of their own.
    pub fn detach(&mut self, moved: &ClassUnicode) {
        self.cells.iter_mut().for_each(|cell| cell.class.difference(moved));
        self.cells.extend(Cell::new(moved.clone()));
    }
}
