//! Regular languages over the atoms of a grammar's alphabet, each stored once.
//!
//! Two kinds of symbol lie beyond the atoms. One stands for the end of the input. The others are
//! labels: a text followed by a label says that the text has that other language as its outcome.

use std::collections::HashMap;
use std::rc::Rc;

use super::Result;
use super::paths::{Graph, Point};
use super::term::{Term, class_of};
use crate::automaton::atoms::{Atoms, Classes};
use crate::automaton::minimize::{Row, minimize};
use crate::automaton::{Budget, explore};
use crate::{Checked, TokenId};

/// Equal languages have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Language(usize);

impl Language {
    /// No text.
    pub const NOTHING: Language = Language(0);
    /// Only the empty text.
    pub const EMPTY: Language = Language(1);
}

pub(super) struct Languages {
    atoms: Atoms,
    automata: Vec<Rc<[Row]>>,
    ids: HashMap<Rc<[Row]>, Language>,
    unions: HashMap<(Language, Language, bool), Language>,
    rests: HashMap<(Language, usize), Language>,
    selections: HashMap<(Language, Vec<Language>), Language>,
    /// For each token, the texts that it matches.
    pub tokens: Vec<Language>,
    /// For each token, the sorted atoms that may not follow it.
    pub guards: Vec<Vec<usize>>,
    pub budget: Budget,
}

impl Languages {
    pub fn new(checked: &Checked) -> Result<Self> {
        let automaton = checked.automaton();
        let ids = (0..checked.grammar().tokens.len()).map(TokenId);
        let (mut budget, mut classes) = (Budget::new(), Classes::default());
        let edges = ids.clone().flat_map(|id| &automaton.token(id).states).flat_map(|it| &it.edges);
        let guards = ids.clone().filter_map(|id| automaton.guard(id));
        for class in
            edges.map(|edge| &edge.0).chain(guards).chain([&class_of(&[('\0', char::MAX)])])
        {
            classes.id(class, &mut budget)?;
        }
        let mut this = Self {
            atoms: Atoms::new(&classes.list, &mut budget)?,
            automata: Vec::new(),
            ids: HashMap::new(),
            unions: HashMap::new(),
            rests: HashMap::new(),
            selections: HashMap::new(),
            tokens: Vec::new(),
            guards: Vec::new(),
            budget,
        };
        for accepting in [false, true] {
            this.add(&[Row { accepting, moves: Vec::new() }], 0)?;
        }
        for id in ids {
            let mut atoms_of = |class| -> Result<Vec<usize>> {
                Ok(this.atoms.members[classes.id(class, &mut this.budget)?].clone())
            };
            this.guards
                .push(automaton.guard(id).map(&mut atoms_of).transpose()?.unwrap_or_default());
            let mut rows = Vec::new();
            for state in &automaton.token(id).states {
                let mut moves = Vec::new();
                for (class, target) in &state.edges {
                    moves.extend(atoms_of(class)?.into_iter().map(|atom| (atom, *target)));
                }
                moves.sort_unstable();
                rows.push(Row { accepting: state.accepting, moves });
            }
            let language = this.add(&rows, 0)?;
            this.tokens.push(language);
        }
        Ok(this)
    }

    /// The language of `rows` from `start`. Moves must be sorted.
    pub fn add(&mut self, rows: &[Row], start: usize) -> Result<Language> {
        self.budget.spend(rows.iter().map(|row| Budget::MOVE + row.moves.len()).sum())?;
        let minimal = minimize(rows, start).into();
        Ok(*self.ids.entry(minimal).or_insert_with_key(|rows| {
            self.automata.push(Rc::clone(rows));
            Language(self.automata.len() - 1)
        }))
    }

    pub fn rows(&self, language: Language) -> Rc<[Row]> {
        Rc::clone(&self.automata[language.0])
    }

    /// The state after `symbol`.
    pub fn next(&self, language: Language, state: usize, symbol: usize) -> Option<usize> {
        let moves = &self.automata[language.0][state].moves;
        moves.binary_search_by_key(&symbol, |it| it.0).ok().map(|found| moves[found].1)
    }

    /// The symbol for the end of the input. The atoms are the symbols below it.
    pub fn end(&self) -> usize {
        self.atoms.sets.len()
    }

    pub fn label(&self, outcome: Language) -> usize {
        self.end() + 1 + outcome.0
    }

    /// The outcome that a symbol stands for, if it is a label.
    pub fn outcome(&self, symbol: usize) -> Option<Language> {
        symbol.checked_sub(self.end() + 1).map(Language)
    }

    /// The outcomes of a labelled language, sorted.
    pub fn outcomes(&self, language: Language) -> Vec<Language> {
        let moves = self.automata[language.0].iter().flat_map(|row| &row.moves);
        let mut outcomes: Vec<Language> = moves.filter_map(|it| self.outcome(it.0)).collect();
        outcomes.sort_unstable();
        outcomes.dedup();
        outcomes
    }

    /// The texts of a labelled language that have one of these outcomes.
    pub fn select(&mut self, language: Language, outcomes: Vec<Language>) -> Result<Language> {
        let key = (language, outcomes);
        if let Some(&known) = self.selections.get(&key) {
            return Ok(known);
        }
        let wanted = |symbol| self.outcome(symbol).is_some_and(|outcome| key.1.contains(&outcome));
        let rows = Vec::from_iter(self.automata[language.0].iter().map(|row| Row {
            accepting: row.moves.iter().any(|it| wanted(it.0)),
            moves: row.moves.iter().copied().filter(|it| it.0 < self.end()).collect(),
        }));
        let selected = self.add(&rows, 0)?;
        Ok(*self.selections.entry(key).or_insert(selected))
    }

    /// What is left to match in `state`.
    pub fn rest(&mut self, language: Language, state: usize) -> Result<Language> {
        if let Some(&known) = self.rests.get(&(language, state)) {
            return Ok(known);
        }
        let rest = self.add(&self.rows(language), state)?;
        Ok(*self.rests.entry((language, state)).or_insert(rest))
    }

    /// The texts of either language; if `shortest`, only those that start with no other one.
    pub fn union(&mut self, a: Language, b: Language, shortest: bool) -> Result<Language> {
        if let Some(&known) = self.unions.get(&(a, b, shortest)) {
            return Ok(known);
        }
        let rows = explore(vec![(a, 0), (b, 0)], |parts, id_of| -> Result<Row> {
            let accepting = self.accepts(parts);
            let moves = if accepting && shortest { Vec::new() } else { self.advance(parts) };
            Ok(Row {
                accepting,
                moves: moves.into_iter().map(|(it, to)| (it, id_of(to))).collect(),
            })
        })?;
        let union = self.add(&rows, 0)?;
        Ok(*self.unions.entry((a, b, shortest)).or_insert(union))
    }

    fn accepts(&self, parts: &[(Language, usize)]) -> bool {
        parts.iter().any(|&(language, state)| self.automata[language.0][state].accepting)
    }

    /// Runs automata side by side: for each symbol, the states of those that can read it.
    pub fn advance(&self, parts: &[(Language, usize)]) -> Vec<(usize, Vec<(Language, usize)>)> {
        side_by_side(parts, |language| &self.automata[language.0])
    }

    /// Like [`Languages::advance`], for the automata of tokens.
    pub fn advance_tokens(
        &self,
        parts: &[(TokenId, usize)],
    ) -> Vec<(usize, Vec<(TokenId, usize)>)> {
        side_by_side(parts, |token| &self.automata[self.tokens[token.0].0])
    }

    /// The automaton as a graph with the one exit 0. A label becomes the term that `on_label` gives.
    pub fn graph(
        &self,
        language: Language,
        mut on_label: impl FnMut(Language) -> Result<Term>,
    ) -> Result<Graph> {
        let mut graph = Graph::default();
        for (state, row) in self.automata[language.0].iter().enumerate() {
            let from = Point::State(state);
            let (reads, others) =
                row.moves.split_at(row.moves.partition_point(|it| it.0 < self.end()));
            for (class, target) in self.atoms.edges(reads) {
                graph.add(from, Point::State(target), Term::class(&class))?;
            }
            for &(symbol, _) in others {
                graph.add(
                    from,
                    Point::Exit(0),
                    self.outcome(symbol).map_or(Ok(Term::End), &mut on_label)?,
                )?;
            }
            if row.accepting {
                graph.add(from, Point::Exit(0), Term::EMPTY)?;
            }
        }
        Ok(graph)
    }

    /// The term of a language that has no labels. See [`Graph::paths`] for `share`.
    pub fn term(&self, language: Language, share: impl FnMut(Term) -> Term) -> Result<Term> {
        let paths = self.graph(language, |_| Ok(Term::EMPTY))?.paths(share)?;
        Ok(Term::choice(paths.into_iter().map(|path| path.1)).join_texts())
    }
}

fn side_by_side<'r, K: Copy + Ord>(
    parts: &[(K, usize)],
    rows: impl Fn(K) -> &'r [Row],
) -> Vec<(usize, Vec<(K, usize)>)> {
    let moves = parts.iter().flat_map(|&(key, state)| {
        rows(key)[state].moves.iter().map(move |&(symbol, target)| (symbol, (key, target)))
    });
    let mut moves: Vec<_> = moves.collect();
    moves.sort_unstable();
    moves.dedup();
    let by_symbol = moves.chunk_by(|a, b| a.0 == b.0);
    by_symbol.map(|same| (same[0].0, same.iter().map(|it| it.1).collect())).collect()
}
