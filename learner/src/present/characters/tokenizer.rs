//! One attempt to fold a network, with the cuts that a [`Cutter`] makes.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Pattern, Role, Token, TokenId, TokenSet};
use regex_syntax::hir::ClassUnicode;

use super::cutter::{Cutter, Mode};
use super::spelling;
use super::survey::{Edge, Sort, Survey};
use crate::network::graph::Numbering;
use crate::network::{CharState, StateId};
use crate::present::pool::{Pool, START, State, Step};
use crate::present::{class, prune, regex};

/// The most states in the automaton of one token.
const LARGEST_TOKEN: usize = 160;
/// The most places that the tokens of one family may lead to.
const MOST_ENDS: usize = 40;
/// When tokens have taken this many states in all, the rest are single characters.
const EFFORT: usize = 20_000;
/// A longer regular expression will be shortened later, to about this length.
const LONGEST_COUNTED: usize = 300;
/// So many characters of a regular expression are as hard to read as one move.
const CHARACTERS_PER_MOVE: usize = 10;

/// A network over tokens.
pub struct Folded {
    /// Its symbols are `tokens`.
    pub pool: Pool,
    pub tokens: Vec<Token>,
}

impl Folded {
    /// Roughly how much there will be to read.
    pub fn cost(&self) -> usize {
        let length = |token: &Token| {
            if let Pattern::Regex(text) = &token.pattern {
                text.len().min(LONGEST_COUNTED)
            } else {
                0
            }
        };
        let moves: usize = self.pool.states.iter().map(|state| state.groups().len()).sum();
        moves + self.tokens.iter().map(length).sum::<usize>() / CHARACTERS_PER_MOVE
    }
}

/// Where the cutter is overruled.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Limits {
    /// Moves with which a token has to start.
    cuts: BTreeSet<(StateId, TokenId)>,
    /// Symbols with which no longer token starts.
    pub alone: TokenSet,
}

impl Limits {
    /// A trap has to stay a move on the very token that it keeps from the caller.
    pub fn around_traps(pool: &Pool) -> Self {
        let moves = pool.ids().flat_map(|id| pool[id].moves.iter().map(move |it| (id, it)));
        let traps = moves.filter(|(_, (_, step))| pool[step.target].is_dead());
        let cuts: BTreeSet<_> = traps.map(|(id, (&symbol, _))| (id, symbol)).collect();
        Self { alone: cuts.iter().map(|cut| cut.1).collect(), cuts }
    }
}

/// Texts of one family that lead to the same place are one token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Quoted,
    Number,
    Word,
    Other(Sort),
    Alone(TokenId),
}

/// A state of the automaton of a family's texts.
struct Inner {
    /// If a token can end here, the place that follows: the moves that start a new token.
    end: Option<(State, StateId)>,
    edges: Vec<(ClassUnicode, StateId)>,
}

/// Builds the network over tokens, one place between tokens at a time.
pub struct Tokenizer<'a> {
    cutter: &'a Cutter<'a>,
    survey: &'a Survey<'a>,
    follow: Vec<TokenSet>,
    limits: &'a Limits,
    /// The limits that this attempt has shown to be needed.
    needed: Limits,
    spellings: &'a mut spelling::Cache,
    /// The states between tokens, still with their moves on characters.
    places: Numbering<State>,
    /// For each place, a state that it is part of.
    origins: Vec<StateId>,
    patterns: Numbering<Pattern>,
    spent: usize,
}

impl<'a> Tokenizer<'a> {
    /// The result has the network's language if it needs no more limits than it was given.
    pub fn run(
        cutter: &'a Cutter,
        limits: &'a Limits,
        spellings: &'a mut spelling::Cache,
    ) -> (Folded, Limits) {
        let survey = cutter.survey;
        let mut tokenizer = Self {
            cutter,
            survey,
            follow: prune::followers(survey.pool),
            limits,
            needed: limits.clone(),
            spellings,
            places: Numbering::starting_with(survey.pool[START].clone()),
            origins: vec![START],
            patterns: Numbering::new(),
            spent: 0,
        };
        let pool = tokenizer.explore();
        tokenizer.find_contests(&pool);
        let token = |pattern: &Pattern| Token::new(pattern.clone(), Role::Contextual);
        (Folded { pool, tokens: tokenizer.patterns.iter().map(token).collect() }, tokenizer.needed)
    }

    fn explore(&mut self) -> Pool {
        let chars = self.survey.pool;
        let mut pool = Pool::default();
        let mut calls = BTreeSet::new();
        while let Some(place) = self.places.get(pool.states.len()).cloned() {
            let id = pool.add(State { accepting: place.accepting, moves: BTreeMap::new() });
            let mut families: BTreeMap<Family, Vec<(Edge, Mode)>> = BTreeMap::new();
            for (symbol, Step { call, target }) in place.moves {
                let mut whole = |state: StateId| self.place(chars[state].clone(), state);
                match call {
                    Some(callee) => _ = calls.insert((id, whole(callee), whole(target))),
                    None => {
                        let edge = Edge { symbol, target };
                        let (family, mode) = self.family(self.origins[id.0], edge);
                        families.entry(family).or_default().push((edge, mode));
                    }
                }
            }
            for mut starts in families.into_values() {
                let moves = self.moves(&starts).or_else(|| {
                    starts.iter_mut().for_each(|start| start.1 = Mode::Done);
                    self.moves(&starts)
                });
                pool[id].moves.extend(moves.into_iter().flatten());
            }
        }
        // A callee may start with a call of its own, so its tokens are known only after that one's.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(id, callee, target) in calls.iter().rev() {
                for token in pool[callee].symbols().iter() {
                    changed |=
                        pool[id].moves.insert(token, Step { call: Some(callee), target }).is_none();
                }
            }
        }
        pool
    }

    fn family(&self, from: StateId, edge: Edge) -> (Family, Mode) {
        if self.limits.alone.contains(edge.symbol) {
            return (Family::Alone(edge.symbol), Mode::Done);
        }
        let mode = self.cutter.first(from, edge);
        let family = match (mode, self.survey.sort(edge.symbol)) {
            (Mode::Quoted(_), _) => Family::Quoted,
            (Mode::Number, _) => Family::Number,
            (Mode::Name | Mode::Keyword | Mode::Lead | Mode::Compound, _) => Family::Word,
            (Mode::Done, Sort::Letter | Sort::Digit) => Family::Word,
            (Mode::Blanks, _) => Family::Other(Sort::Blank),
            (_, sort) => Family::Other(sort),
        };
        (family, mode)
    }

    fn place(&mut self, state: State, origin: StateId) -> StateId {
        let id = self.places.number(state);
        self.origins.extend((id == self.origins.len()).then_some(origin));
        StateId(id)
    }

    /// The moves on the tokens that start with these edges. Single characters always have them.
    fn moves(&mut self, starts: &[(Edge, Mode)]) -> Option<Vec<(TokenId, Step)>> {
        let single = starts.iter().all(|start| start.1 == Mode::Done);
        let inner = self.inner_states(starts, single)?;
        let mut ends = Numbering::new();
        let end_of: Vec<Option<usize>> =
            inner.iter().map(|it| Some(ends.number(&it.end.as_ref()?.0))).collect();
        self.spent += inner.len() * (ends.len() + inner.len() / 8);
        if !single && ends.len() > MOST_ENDS {
            return None;
        }
        let automaton = |wanted: &dyn Fn(usize) -> bool| {
            let state = |(it, end): (&Inner, &Option<usize>)| CharState {
                accepting: end.is_some_and(wanted),
                edges: it.edges.clone(),
            };
            regex::minimal(&inner.iter().zip(&end_of).map(state).collect::<Vec<_>>())
        };
        let exact: Vec<Vec<CharState>> =
            (0..ends.len()).map(|end| automaton(&|it| it == end)).collect::<Option<_>>()?;
        let literal: Vec<bool> = exact.iter().map(|it| spelling::literals(it).is_some()).collect();
        let mut tokens = Vec::new();
        for (end, states) in exact.into_iter().enumerate() {
            // A name need not leave out the keywords beside it, for they win the tie.
            let widen = !literal[end] && literal.contains(&true);
            let wider = widen.then(|| automaton(&|it| it == end || literal[it])).flatten();
            let patterns = match wider.filter(|it| it.len() < states.len()) {
                Some(wider) => vec![Pattern::Regex(regex::show(&wider)?)],
                None => spelling::patterns(states, self.spellings)?,
            };
            let length = |it: &Pattern| if let Pattern::Regex(text) = it { text.len() } else { 0 };
            self.spent += patterns.iter().map(length).sum::<usize>() / 8;
            tokens.extend(patterns.into_iter().map(|pattern| (pattern, end)));
        }
        let step = |(pattern, end)| {
            let (rest, origin) =
                inner[end_of.iter().position(|&it| it == Some(end))?].end.clone()?;
            Some((TokenId(self.patterns.number(pattern)), Step::to(self.place(rest, origin))))
        };
        tokens.into_iter().map(step).collect()
    }

    fn inner_states(&mut self, starts: &[(Edge, Mode)], single: bool) -> Option<Vec<Inner>> {
        let Survey { pool, classes, .. } = *self.survey;
        let mut nodes = Numbering::starting_with((START, Mode::Start));
        let mut enter = |&(edge, mode): &(Edge, Mode)| {
            (classes[edge.symbol.0].clone(), StateId(nodes.number((edge.target, mode))))
        };
        let mut inner = vec![Inner { end: None, edges: starts.iter().map(&mut enter).collect() }];
        let mut risks = Vec::new();
        while let Some(&(id, mode)) = nodes.get(inner.len()) {
            if !single && (inner.len() > LARGEST_TOKEN || self.spent > EFFORT) {
                return None;
            }
            let mut rest = pool[id].clone();
            let mut edges = Vec::new();
            for edge in
                self.survey.edges(id).filter(|it| !self.limits.cuts.contains(&(id, it.symbol)))
            {
                let Some(next) = self.cutter.next(mode, id, edge) else { continue };
                let node = nodes.number((edge.target, next));
                edges.push((classes[edge.symbol.0].clone(), StateId(node)));
                rest.moves.remove(&edge.symbol);
                if rest.accepting && self.follow[id.0].contains(edge.symbol) {
                    risks.push((id, edge.symbol, node));
                }
            }
            inner.push(Inner {
                end: (!rest.is_dead() || pool[id].is_dead()).then_some((rest, id)),
                edges,
            });
            self.spent += 1;
        }
        // If the token can fail after such a move, the lexer backs up and the caller reads on.
        let unsafe_moves = risks.into_iter().filter(|risk| inner[risk.2].end.is_none());
        self.needed.cuts.extend(unsafe_moves.map(|(id, symbol, _)| (id, symbol)));
        Some(inner)
    }

    /// Notes each symbol that starts both a token of a nonterminal that may return and another
    /// token of its caller.
    fn find_contests(&mut self, pool: &Pool) {
        let symbols = self.survey.pool.symbols();
        let first_symbols = |pattern| {
            let first = spelling::first(pattern);
            symbols.iter().filter(|it| class::overlap(&first, &self.survey.classes[it.0])).collect()
        };
        let firsts: Vec<TokenSet> = self.patterns.iter().map(first_symbols).collect();
        let first_of = |tokens: &mut dyn Iterator<Item = TokenId>| {
            let folded = tokens.filter_map(|token| firsts.get(token.0));
            folded.flat_map(TokenSet::iter).collect::<TokenSet>()
        };
        let contexts = pool.states.iter().zip(prune::followers(pool));
        for (state, follow) in contexts.filter(|it| it.0.accepting && !it.1.is_empty()) {
            let own = first_of(&mut state.moves.keys().copied());
            let others = first_of(&mut follow.iter().filter(|it| !state.moves.contains_key(it)));
            self.needed.alone.union_with(&own.iter().filter(|&it| others.contains(it)).collect());
        }
    }
}
