//! Writes an expression over sets of characters in the syntax of regular expressions.

use std::cell::RefCell;
use std::collections::BTreeMap;

use ostend_grammar::{Count, TokenId};
use regex_syntax::hir::ClassUnicode;

use crate::present::class;
use crate::present::term::Term;

/// The most parts in a run that is written once with a count.
const LONGEST_ROUND: usize = 16;
/// The flag for either case must save more characters than this.
const PRICE_OF_FLAG: usize = 12;
/// What a group or a star costs a reader, in characters.
const PRICE_OF_NESTING: usize = 3;
/// A run is written out, not counted, up to this length.
const LONGEST_UNCOUNTED: usize = 4;

/// How tightly a piece of regular expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Choice,
    Sequence,
    Atom,
}

/// Prints terms whose tokens stand for disjoint sets of characters.
pub struct Printer {
    /// What each token stands for.
    atoms: Vec<ClassUnicode>,
    /// The classes written so far, for finding their names takes time.
    classes: RefCell<BTreeMap<Vec<TokenId>, String>>,
}

impl Printer {
    pub fn new(atoms: Vec<ClassUnicode>) -> Self {
        Self { atoms, classes: RefCell::default() }
    }

    /// Words in either case read best under a flag, which `-u` keeps to ASCII.
    pub fn text(&self, term: &Term) -> String {
        let plain = self.print(term).0;
        if !self.atoms.iter().all(class::is_caseless_ascii) {
            return plain;
        }
        let lower = self.atoms.iter().map(|it| class::without(it, &class::range('A', 'Z')));
        let flagged = format!("(?i-u){}", Self::new(lower.collect()).print(term).0);
        if flagged.len() + PRICE_OF_FLAG < plain.len() { flagged } else { plain }
    }

    /// How hard an expression is to read: groups and stars count for more than their length.
    pub fn cost(&self, term: &Term) -> usize {
        let text = self.print(term).0;
        text.len() + PRICE_OF_NESTING * text.matches(['(', '*']).count()
    }

    /// Whether an atom has no letter and no digit.
    pub fn is_mark(&self, atom: TokenId) -> bool {
        class::count(&self.atoms[atom.0], char::is_alphanumeric) == 0
    }

    fn class(&self, atoms: Vec<TokenId>) -> String {
        let show = |atoms: &Vec<TokenId>| {
            class::show(&class::union(atoms.iter().map(|it| &self.atoms[it.0])))
        };
        self.classes.borrow_mut().entry(atoms).or_insert_with_key(show).clone()
    }

    fn print(&self, term: &Term) -> (String, Binding) {
        match term {
            Term::Sequence(parts) => {
                let parts = rolled(parts);
                let runs = parts.chunk_by(|a, b| a.body == b.body);
                (runs.map(|run| self.run(run)).collect(), Binding::Sequence)
            }
            Term::Repeat(..) => (self.run(&[Counted::of(term)]), Binding::Sequence),
            _ => {
                let atom = |it: &Term| if let Term::Token(id) = it { Some(*id) } else { None };
                let atoms: Vec<TokenId> = term.alternatives().iter().filter_map(atom).collect();
                let single = (!atoms.is_empty()).then(|| self.class(atoms));
                let longer = term.children().iter().filter(|it| !it.is_leaf());
                let list: Vec<String> =
                    single.into_iter().chain(longer.map(|it| self.print(it).0)).collect();
                (
                    list.join("|"),
                    if term.is_token_choice() { Binding::Atom } else { Binding::Choice },
                )
            }
        }
    }

    fn within(&self, term: &Term, needed: Binding) -> String {
        let (text, binding) = self.print(term);
        if binding < needed { format!("({text})") } else { text }
    }

    /// Consecutive repeats of one body, as one.
    fn run(&self, run: &[Counted]) -> String {
        let body = &run[0].body;
        let least: usize = run.iter().map(|it| it.least).sum();
        let most: Option<usize> = run.iter().map(|it| it.most).sum();
        let count = match (least, most) {
            (0, Some(1)) => "?".to_owned(),
            (0, None) => "*".to_owned(),
            (1, None) => "+".to_owned(),
            (_, None) => format!("{{{least},}}"),
            (_, Some(most)) if least < most => format!("{{{least},{most}}}"),
            _ => {
                let once = self.within(body, Binding::Sequence);
                if least == 1 || once.len() * least <= LONGEST_UNCOUNTED {
                    return once.repeat(least);
                }
                format!("{{{least}}}")
            }
        };
        self.within(body, Binding::Atom) + &count
    }
}

/// A body with its least and greatest count.
struct Counted {
    body: Term,
    least: usize,
    most: Option<usize>,
}

impl Counted {
    /// Sees that `(x (x x?)?)?` is up to three `x`.
    fn of(term: &Term) -> Self {
        let Term::Repeat(body, count) = term else {
            return Self { body: term.clone(), least: 1, most: Some(1) };
        };
        if *count == Count::Optional
            && let [once @ .., more] = body.parts()
            && let inner = Self::of(more)
            && inner.least == 0
            && inner.body.parts() == once
        {
            return Self { most: inner.most.map(|most| most + 1), ..inner };
        }
        let least = usize::from(*count == Count::AtLeastOne);
        Self { body: (**body).clone(), least, most: (*count == Count::Optional).then_some(1) }
    }
}

/// The parts of a sequence, in which a run of several that recurs at once counts as one body.
fn rolled(mut parts: &[Term]) -> Vec<Counted> {
    let mut list = Vec::new();
    while let Some(first) = parts.first() {
        let rounds =
            |length: usize| parts.chunks(length).take_while(|it| *it == &parts[..length]).count();
        let covered = |length: &usize| (rounds(*length) - 1) * length;
        let lengths = (1..=LONGEST_ROUND.min(parts.len() / 2)).rev();
        let length =
            lengths.max_by_key(covered).filter(|it| *it > 1 && covered(it) > 2).unwrap_or(1);
        let rounds = if length > 1 { rounds(length) } else { 1 };
        list.push(match length {
            1 => Counted::of(first),
            _ => Counted {
                body: Term::Sequence(parts[..length].to_vec()),
                least: rounds,
                most: Some(rounds),
            },
        });
        parts = &parts[length * rounds..];
    }
    list
}
