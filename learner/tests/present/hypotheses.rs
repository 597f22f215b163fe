//! Hypotheses like those that the learner gives, and a general recogniser for them.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use ostend_grammar::{Count, Expr, Grammar, Pattern, Role, RuleId, Token, TokenId};
use ostend_learner::hypothesis::{Hypothesis, Nonterminal, State, Symbol};
use ostend_learner::network::{Shape, StateId, Terminal};

use crate::simulation::terminal;

/// What is left to read, the next thing last.
type Rest = Vec<Expr>;

/// The hypothesis of a grammar that may have conflicts. The first rule and those whose names end in
/// `_` are its nonterminals, in order, without the empty phrase. The others are spelled out.
pub fn written(text: &str) -> Hypothesis {
    let grammar = Grammar::read(&format!("ostend 1\n{text}")).unwrap();
    let is_called = |id: &usize| *id == 0 || grammar.rules[*id].name.ends_with('_');
    let called = Vec::from_iter((0..grammar.rules.len()).filter(is_called));
    let automaton = |&rule: &usize| {
        // No stack stands for the entry, so that it does not accept.
        let mut places = vec![BTreeSet::new()];
        let mut states = Vec::new();
        while let Some(place) = places.get(states.len()) {
            let start = states.is_empty().then(|| vec![grammar.rules[rule].body.clone()]);
            let (ends, moves) =
                moves(&grammar, &called, place.iter().cloned().chain(start).collect());
            let edges = moves.into_iter().map(|(symbol, next)| {
                let target = places.iter().position(|it| *it == next).unwrap_or(places.len());
                places.extend((target == places.len()).then_some(next));
                (symbol, StateId(target))
            });
            states.push(State { accepting: ends && !states.is_empty(), edges: edges.collect() });
        }
        Nonterminal { states }
    };
    Hypothesis {
        tokens: grammar.tokens.iter().map(terminal).collect(),
        nonterminals: called.iter().map(automaton).collect(),
        accepts_empty: moves(&grammar, &called, vec![vec![grammar.rules[0].body.clone()]]).0,
        ..Hypothesis::default()
    }
}

fn moves(
    grammar: &Grammar,
    called: &[usize],
    mut pending: Vec<Rest>,
) -> (bool, BTreeMap<Symbol, BTreeSet<Rest>>) {
    let (mut ends, mut moves) = (false, BTreeMap::<_, BTreeSet<_>>::new());
    while let Some(mut rest) = pending.pop() {
        let Some(next) = rest.pop() else {
            ends = true;
            continue;
        };
        let then = |more: &[Expr]| Vec::from_iter(rest.iter().chain(more.iter().rev()).cloned());
        let mut read = |symbol| _ = moves.entry(symbol).or_default().insert(rest.clone());
        match next {
            Expr::Token(token) => read(Symbol::Token(token)),
            Expr::Echo(label) => {
                let all = grammar.rules.iter().flat_map(|rule| rule.body.preorder());
                let mut labelled =
                    all.filter(|it| matches!(it, Expr::Labelled(it, _) if *it == label));
                let Expr::Token(token) = labelled.next().unwrap().children()[0] else { panic!() };
                read(Symbol::Echo(token));
            }
            Expr::Rule(rule) => match called.binary_search(&rule.0) {
                Ok(id) => read(Symbol::Call(RuleId(id))),
                Err(_) => pending.push(then(&[grammar.rules[rule.0].body.clone()])),
            },
            Expr::Choice(list) => pending.extend(list.into_iter().map(|it| then(&[it]))),
            Expr::Repeat { body, count, .. } => {
                let again = Expr::Repeat { body: body.clone(), count: Count::Any, greedy: false };
                pending.push(then(&[*body, again][..if count == Count::Optional { 1 } else { 2 }]));
                pending.extend((count != Count::AtLeastOne).then_some(rest));
            }
            other => pending.push(then(other.children())),
        }
    }
    (ends, moves)
}

/// The same rules over literals that never compete, and the text of each, with a blank after it.
pub fn over_literals(hypothesis: &Hypothesis) -> (Hypothesis, Vec<String>) {
    let text = |(id, token): (usize, &Terminal)| match &token.shape {
        Shape::Pattern(Pattern::Literal { text, .. }) => text.clone(),
        _ => format!("T{id}"),
    };
    let texts = Vec::from_iter(hypothesis.tokens.iter().enumerate().map(text));
    let mut tokens = Vec::from_iter(texts.iter().map(|text| literal(text, Role::Global)));
    tokens.push(literal("\0", Role::Trivia));
    let texts = texts.into_iter().map(|text| text + "\0").collect();
    (Hypothesis { tokens, tight_end: false, ..hypothesis.clone() }, texts)
}

fn literal(text: &str, role: Role) -> Terminal {
    terminal(&Token::new(Pattern::Literal { text: text.into(), any_case: false }, role))
}

/// The texts of the tokens of a [`random`] hypothesis.
pub const LETTERS: [&str; 5] = ["a", "b", "c", "(", ")"];

/// A hypothesis whose calls overlap. If `tame`, it recurs only within brackets, as a learned one does.
pub fn random(rng: &mut Rng, tame: bool) -> Hypothesis {
    let count = rng.usize(1..=4);
    let nonterminal = |own: usize| {
        let size = rng.usize(2..=4);
        let mut states = vec![State::default(); size];
        for from in (0..size).chain(0..size - 1).chain([0]) {
            let target =
                StateId(if rng.bool() { (from + 1).min(size - 1) } else { rng.usize(..size) });
            let callee = rng.usize(..count);
            let (symbol, target) = match rng.u8(..6) {
                0 | 1 if !tame || callee > own => (Symbol::Call(RuleId(callee)), target),
                2 => {
                    let only = |on, to| State { accepting: false, edges: [(on, to)].into() };
                    states.push(only(Symbol::Call(RuleId(callee)), StateId(states.len() + 1)));
                    states.push(only(Symbol::Token(TokenId(4)), target));
                    (Symbol::Token(TokenId(3)), StateId(states.len() - 2))
                }
                _ => (Symbol::Token(TokenId(rng.usize(..3))), target),
            };
            states[from].edges.insert(symbol, target);
            states[from].accepting = from == size - 1 || from > 0 && rng.u8(..4) == 0;
        }
        Nonterminal { states }
    };
    let nonterminals = (0..count).map(nonterminal).collect();
    let tokens = LETTERS.map(|text| literal(text, Role::Global)).into();
    Hypothesis { tokens, nonterminals, accepts_empty: rng.bool(), ..Hypothesis::default() }
}

/// Earley's algorithm. No nonterminal is empty, so a phrase never ends where it starts.
pub fn accepts(hypothesis: &Hypothesis, input: &[TokenId]) -> bool {
    let state = |rule: usize, state: usize| &hypothesis.nonterminals[rule].states[state];
    let mut chart = vec![vec![(0, 0, 0)]];
    for at in 0..=input.len() {
        chart.push(Vec::new());
        let mut done = 0;
        while let Some(&(rule, id, origin)) = chart[at].get(done) {
            done += 1;
            let mut found = Vec::new();
            for (symbol, target) in &state(rule, id).edges {
                match *symbol {
                    Symbol::Call(callee) => found.push((at, (callee.0, 0, at))),
                    Symbol::Token(token) | Symbol::Echo(token) => {
                        found.extend(
                            (input.get(at) == Some(&token))
                                .then_some((at + 1, (rule, target.0, origin))),
                        );
                    }
                }
            }
            for &(caller, from, start) in chart[origin].iter().filter(|_| state(rule, id).accepting)
            {
                let target = state(caller, from).edges.get(&Symbol::Call(RuleId(rule)));
                found.extend(target.map(|target| (at, (caller, target.0, start))));
            }
            for (column, item) in found {
                if !chart[column].contains(&item) {
                    chart[column].push(item);
                }
            }
        }
    }
    let is_whole = |&(rule, id, origin): &_| (rule, origin) == (0, 0) && state(rule, id).accepting;
    chart[input.len()].iter().any(is_whole) || input.is_empty() && hypothesis.accepts_empty
}

/// A random sentence, unless the walk grows long or gets stuck.
pub fn sentence(hypothesis: &Hypothesis, rng: &mut Rng, longest: usize) -> Option<Vec<TokenId>> {
    let (mut stack, mut tokens) = (vec![(0, 0)], Vec::new());
    while let Some((rule, id)) = stack.pop() {
        let state = &hypothesis.nonterminals[rule].states[id];
        if state.accepting && (state.edges.is_empty() || rng.u8(..5) < 3) {
            continue;
        }
        let (symbol, target) =
            rng.choice(&state.edges).filter(|_| tokens.len() + stack.len() < longest)?;
        stack.push((rule, target.0));
        match *symbol {
            Symbol::Call(callee) => stack.push((callee.0, 0)),
            Symbol::Token(token) | Symbol::Echo(token) => tokens.push(token),
        }
    }
    Some(tokens)
}
