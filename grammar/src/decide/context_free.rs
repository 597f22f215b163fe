//! Context-free grammars of any form.

use super::simple::{Letter, Nonterminal, NotSimple, Rules, Simple};
use crate::interner::Interner;

/// A member of the body of a [`Production`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// Stands for itself.
    Letter(Letter),
    /// Stands for the body of any of its productions.
    Nonterminal(Nonterminal),
}

/// A rule of a [`ContextFree`] grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Production {
    /// The left side.
    pub head: Nonterminal,
    /// The right side, which may be empty.
    pub body: Vec<Symbol>,
}

/// A trimmed context-free grammar. It may be ambiguous or left-recursive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContextFree {
    /// The bodies of each nonterminal. Nonterminal 0 is the start, and has none if the language is
    /// empty.
    pub(super) bodies: Vec<Vec<Vec<Symbol>>>,
}

impl ContextFree {
    /// Keeps the productions that take part in deriving some word from `start`.
    pub fn new(start: Nonterminal, productions: &[Production]) -> Self {
        let count = productions.iter().map(|rule| rule.head).fold(start, Ord::max).0 + 1;
        let mut productive = vec![false; count];
        let derives = |productive: &[bool], body: &[Symbol]| {
            body.iter().all(|symbol| match symbol {
                Symbol::Letter(_) => true,
                Symbol::Nonterminal(inner) => productive.get(inner.0) == Some(&true),
            })
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for Production { head, body } in productions.iter().rev() {
                if !productive[head.0] && derives(&productive, body) {
                    (productive[head.0], changed) = (true, true);
                }
            }
        }
        let mut useful = vec![Vec::new(); count];
        for rule in productions.iter().filter(|rule| derives(&productive, &rule.body)) {
            useful[rule.head.0].push(&rule.body);
        }
        let mut met = Interner::default();
        met.intern(start);
        let mut bodies = Vec::new();
        while let Some(&head) = met.get(bodies.len()) {
            let mut renumber = |symbol: &Symbol| match *symbol {
                Symbol::Nonterminal(old) => Symbol::Nonterminal(Nonterminal(met.intern(old))),
                letter => letter,
            };
            let own = useful[head.0].iter();
            bodies.push(own.map(|body| body.iter().map(&mut renumber).collect()).collect());
        }
        Self { bodies }
    }

    /// Every production, as its head and body.
    pub(super) fn productions(&self) -> impl DoubleEndedIterator<Item = (usize, &[Symbol])> {
        let heads = self.bodies.iter().enumerate();
        heads.flat_map(|(head, bodies)| bodies.iter().map(move |body| (head, body.as_slice())))
    }
}

impl From<&Simple> for ContextFree {
    fn from(grammar: &Simple) -> Self {
        let symbols = |sequence: &[Nonterminal]| -> Vec<Symbol> {
            sequence.iter().map(|old| Symbol::Nonterminal(Nonterminal(old.0 + 1))).collect()
        };
        let own = |head| {
            let rules = grammar.rules(head).iter();
            rules.map(|(&a, body)| [vec![Symbol::Letter(a)], symbols(body)].concat()).collect()
        };
        let start = vec![symbols(grammar.start())];
        Self { bodies: std::iter::once(start).chain(grammar.nonterminals().map(own)).collect() }
    }
}

/// Recognises a grammar that is simple as it stands.
impl TryFrom<&ContextFree> for Simple {
    type Error = NotSimple;

    fn try_from(grammar: &ContextFree) -> Result<Self, NotSimple> {
        let mut rules = vec![Rules::new(); grammar.bodies.len()];
        for (head, body) in grammar.productions() {
            let not_greibach = NotSimple::NotGreibach(Nonterminal(head));
            let [Symbol::Letter(letter), rest @ ..] = body else { return Err(not_greibach) };
            let nonterminal = |symbol: &Symbol| match *symbol {
                Symbol::Nonterminal(inner) => Some(inner),
                Symbol::Letter(_) => None,
            };
            let rest: Vec<_> =
                rest.iter().map(nonterminal).collect::<Option<_>>().ok_or(not_greibach)?;
            if *rules[head].entry(*letter).or_insert_with(|| rest.clone()) != rest {
                return Err(NotSimple::TwoRules(Nonterminal(head), *letter));
            }
        }
        Self::new(&[Nonterminal(0)], &rules)
    }
}
