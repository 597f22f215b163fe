//! Turns a network over characters into one over contextual tokens.
//!
//! A token is all the texts that lead from one state to the same place, between two cuts. The tokens
//! of one state share no text, so the longest match is the way that the characters took. Only where
//! a module may return can the two differ: the lexer may back up, or prefer a token of the caller.
//! Both are looked for, and cured by cutting finer.

mod cutter;
mod spelling;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ostend_grammar::{Automaton, Pattern, Role, Token, TokenId, TokenSet};
use regex_syntax::hir::ClassUnicode;
use rustc_hash::FxHashMap;

use self::cutter::{Cutter, Mode, Sort};
use super::graph::Numbering;
use super::pool::{Pool, START, State, Step};
use super::{class, prune, regex};
use crate::network::{CharState, StateId, Terminal};

/// The most states in the automaton of one token.
const LARGEST_TOKEN: usize = 200;
/// When tokens have taken this many states in all, the rest are single characters.
const EFFORT: usize = 60_000;
/// After this many cures, every token is a single character.
const MOST_ROUNDS: usize = 8;

/// The network over tokens, of which `words` are the first, and the others. The pool must be
/// minimal, and its calls whole.
pub fn tokenize(
    mut pool: Pool,
    classes: &[ClassUnicode],
    words: &[Terminal],
) -> (Pool, Vec<Token>) {
    let first_word = classes.len();
    let mut classes = join_alike(&mut pool, classes);
    classes.resize(first_word + words.len(), ClassUnicode::empty());
    let unguarded =
        |word: &Terminal| word.role == Role::Global && class::is_empty(&word.not_before);
    let cutter = Cutter::new(&pool, &classes, !words.iter().any(unguarded));
    let follow = prune::followers(&pool);
    let mut limits = Limits::default();
    for id in pool.ids() {
        for (&symbol, _) in pool[id].moves.iter().filter(|(_, step)| pool[step.target].is_dead()) {
            limits.cuts.insert((id, symbol));
            limits.alone.insert(symbol);
        }
    }
    let mut spellings = FxHashMap::default();
    for round in 1.. {
        if round > MOST_ROUNDS {
            limits.alone = pool.symbols();
        }
        let mut tokenizer = Tokenizer {
            chars: &pool,
            classes: &classes,
            words: first_word..classes.len(),
            cutter: &cutter,
            follow: &follow,
            needed: limits.clone(),
            limits: &limits,
            spellings: &mut spellings,
            places: Numbering::starting_with(pool[START].clone()),
            patterns: Numbering::new(),
            firsts: vec![TokenSet::new(); words.len()],
            spent: 0,
        };
        let result = tokenizer.run();
        let token = |pattern: &Pattern| Token::new(pattern.clone(), Role::Contextual);
        let tokens: Vec<Token> = tokenizer.patterns.iter().map(token).collect();
        let needed = tokenizer.needed;
        if round > MOST_ROUNDS
            || needed == limits
                && Automaton::new(&tokens).is_ok()
                && tokens.len() <= ostend_grammar::limits::TOKENS
        {
            return (result, tokens);
        }
        limits = if needed == limits { Limits { alone: pool.symbols(), ..needed } } else { needed };
    }
    unreachable!("the rounds never run out")
}

/// Leaves one symbol for each set of similar characters that move alike everywhere.
fn join_alike(pool: &mut Pool, classes: &[ClassUnicode]) -> Vec<ClassUnicode> {
    let mut joined = classes.to_vec();
    let mut first_with = FxHashMap::default();
    for symbol in pool.symbols().iter().filter(|it| it.0 < classes.len()) {
        let column: Vec<Option<Step>> =
            pool.states.iter().map(|it| it.moves.get(&symbol).copied()).collect();
        let kept =
            *first_with.entry((Sort::of(&classes[symbol.0]) as u8, column)).or_insert(symbol);
        if kept != symbol {
            joined[kept.0].union(&classes[symbol.0]);
            pool.states.iter_mut().for_each(|state| _ = state.moves.remove(&symbol));
        }
    }
    joined
}

/// Where the cutter is overruled.
#[derive(Clone, Default, PartialEq, Eq)]
struct Limits {
    /// Moves with which a token has to start.
    cuts: BTreeSet<(StateId, TokenId)>,
    /// Symbols with which no longer token starts.
    alone: TokenSet,
}

/// The texts that start with some symbols, as an automaton. A state may end a token, and then
/// has what is left of the network's state: the moves that start a new one.
type Stretch = Vec<(Option<State>, Vec<(ClassUnicode, StateId)>)>;

struct Tokenizer<'a> {
    chars: &'a Pool,
    classes: &'a [ClassUnicode],
    /// The symbols that are whole tokens already.
    words: Range<usize>,
    cutter: &'a Cutter<'a>,
    follow: &'a [TokenSet],
    limits: &'a Limits,
    /// The limits that this attempt has shown to be needed.
    needed: Limits,
    spellings: &'a mut spelling::Cache,
    /// The states between tokens, still with their moves on characters.
    places: Numbering<State>,
    patterns: Numbering<Pattern>,
    /// For each token, the symbols that it can start with.
    firsts: Vec<TokenSet>,
    spent: usize,
}

impl Tokenizer<'_> {
    fn run(&mut self) -> Pool {
        let mut pool = Pool::default();
        let mut calls = Vec::new();
        let origin: FxHashMap<(TokenId, Step), StateId> = (self.chars.ids().rev())
            .flat_map(|id| self.chars[id].moves.iter().map(move |(&on, &step)| ((on, step), id)))
            .collect();
        while let Some(place) = self.places.get(pool.states.len()).cloned() {
            let id = pool.add(State { accepting: place.accepting, moves: BTreeMap::new() });
            let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (&symbol, &step) in &place.moves {
                if let Some(callee) = step.call {
                    let [callee, target] =
                        [callee, step.target].map(|it| self.place(self.chars[it].clone()));
                    calls.push((id, callee, target));
                    continue;
                }
                if self.words.contains(&symbol.0) {
                    let step = Step::to(self.place(self.chars[step.target].clone()));
                    pool[id].moves.insert(TokenId(symbol.0 - self.words.start), step);
                    continue;
                }
                let alone = self.limits.alone.contains(symbol);
                let mode =
                    self.cutter.next(Mode::Start, origin[&(symbol, step)], symbol, step.target);
                let mode = mode.filter(|_| !alone).unwrap_or(Mode::Done);
                let family = (family(mode, &self.classes[symbol.0]), alone.then_some(symbol));
                families.entry(family).or_default().push((symbol, step.target, mode));
            }
            for mut starts in families.into_values() {
                let tokens = self.tokens(&starts).or_else(|| {
                    starts.iter_mut().for_each(|start| start.2 = Mode::Done);
                    self.tokens(&starts)
                });
                for (pattern, rest) in tokens.into_iter().flatten() {
                    let step = Step::to(self.place(rest));
                    pool[id].moves.insert(self.token(pattern), step);
                }
            }
        }
        calls.sort_unstable();
        calls.dedup();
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
        self.find_contests(&pool);
        pool
    }

    fn place(&mut self, state: State) -> StateId {
        StateId(self.places.number(state))
    }

    fn token(&mut self, pattern: Pattern) -> TokenId {
        let id = self.words.len() + self.patterns.number(pattern.clone());
        if id == self.firsts.len() {
            let first = spelling::first(&pattern);
            let starts = |it: &TokenId| !class::is_empty(&class::both(&first, &self.classes[it.0]));
            self.firsts.push(self.chars.symbols().iter().filter(starts).collect());
        }
        TokenId(id)
    }

    /// The tokens that start with these moves, each with the place after it.
    fn tokens(&mut self, starts: &[(TokenId, StateId, Mode)]) -> Option<Vec<(Pattern, State)>> {
        let stretch = self.stretch(starts)?;
        let mut ends = Numbering::new();
        let end_of: Vec<Option<usize>> =
            stretch.iter().map(|it| Some(ends.number(it.0.clone()?))).collect();
        let single = starts.iter().all(|start| start.2 == Mode::Done);
        self.spent += stretch.len() * ends.len();
        if self.spent > EFFORT && !single {
            return None;
        }
        let automaton = |wanted: &dyn Fn(usize) -> bool| {
            let state = |(it, end): (&(_, Vec<_>), &Option<usize>)| CharState {
                accepting: end.is_some_and(wanted),
                edges: it.1.clone(),
            };
            regex::minimal(&stretch.iter().zip(&end_of).map(state).collect::<Vec<_>>())
        };
        let exact: Vec<Vec<CharState>> =
            (0..ends.len()).map(|end| automaton(&|it| it == end)).collect::<Option<_>>()?;
        let literal: Vec<bool> = exact.iter().map(|it| spelling::literals(it).is_some()).collect();
        let mut tokens = Vec::new();
        for (end, mut states) in exact.into_iter().enumerate() {
            // A name need not leave out the keywords beside it, for they win the tie.
            if !literal[end] && literal.contains(&true) {
                let wider = automaton(&|it| it == end || literal[it]);
                if let Some(wider) = wider.filter(|it| it.len() < states.len()) {
                    tokens.push((Pattern::Regex(regex::show(&wider)?), ends[end].clone()));
                    continue;
                }
            }
            let patterns = spelling::patterns(std::mem::take(&mut states), self.spellings)?;
            tokens.extend(patterns.into_iter().map(|pattern| (pattern, ends[end].clone())));
        }
        Some(tokens)
    }

    fn stretch(&mut self, starts: &[(TokenId, StateId, Mode)]) -> Option<Stretch> {
        let mut nodes = Numbering::starting_with((START, Mode::Start));
        let mut edge = |symbol: TokenId, target, mode| {
            (self.classes[symbol.0].clone(), StateId(nodes.number((target, mode))))
        };
        let mut stretch = vec![(None, starts.iter().map(|it| edge(it.0, it.1, it.2)).collect())];
        let mut risks = Vec::new();
        while let Some(&(id, mode)) = nodes.get(stretch.len()) {
            let state = &self.chars[id];
            let mut rest = state.clone();
            let mut edges = Vec::new();
            for (&symbol, step) in
                state.moves.iter().filter(|it| it.1.call.is_none() && mode != Mode::Done)
            {
                let next = self.cutter.next(mode, id, symbol, step.target);
                if let Some(next) = next.filter(|_| !self.limits.cuts.contains(&(id, symbol))) {
                    let node = nodes.number((step.target, next));
                    edges.push((self.classes[symbol.0].clone(), StateId(node)));
                    rest.moves.remove(&symbol);
                    if state.accepting && self.follow[id.0].contains(symbol) {
                        risks.push((id, symbol, node));
                    }
                }
            }
            stretch.push(((!rest.is_dead() || state.is_dead()).then_some(rest), edges));
            self.spent += 1;
            if !matches!(mode, Mode::Done) && (stretch.len() > LARGEST_TOKEN || self.spent > EFFORT)
            {
                return None;
            }
        }
        // If the token can fail after such a move, the lexer backs up and the caller reads on.
        let unsafe_moves = risks.into_iter().filter(|risk| stretch[risk.2].0.is_none());
        self.needed.cuts.extend(unsafe_moves.map(|(id, symbol, _)| (id, symbol)));
        Some(stretch)
    }

    /// Notes each symbol that starts both a token of a module that may return and another token
    /// of its caller.
    fn find_contests(&mut self, pool: &Pool) {
        let first_of = |tokens: &mut dyn Iterator<Item = TokenId>| {
            let mut first = TokenSet::new();
            tokens.for_each(|token| _ = first.union_with(&self.firsts[token.0]));
            first
        };
        for (state, follow) in
            pool.states.iter().zip(prune::followers(pool)).filter(|it| it.0.accepting)
        {
            let own = first_of(&mut state.moves.keys().copied());
            let others = first_of(&mut follow.iter().filter(|it| !state.moves.contains_key(it)));
            own.iter()
                .filter(|&it| others.contains(it))
                .for_each(|it| _ = self.needed.alone.insert(it));
        }
    }
}

/// Texts of one family that lead to the same place are one token.
fn family(mode: Mode, first: &ClassUnicode) -> u8 {
    match (mode, Sort::of(first)) {
        (Mode::Quoted(_), _) => 0,
        (Mode::Number, _) => 1,
        (Mode::Name | Mode::Keyword | Mode::Lead, _) | (_, Sort::Letter) => 3,
        (_, sort) => 4 + sort as u8,
    }
}
