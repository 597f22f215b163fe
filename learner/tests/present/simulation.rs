//! Runs a network directly, as its documentation says, to give the tests an independent verdict.

use fastrand::Rng;
use ostend_grammar::{Automaton, CharDfa, Pattern, Role, Token, TokenId, TokenSet};
use ostend_learner::network::{
    CharState, Network, Shape, State, StateId, Symbol, Terminal, Terminals,
};
use regex_syntax::hir::ClassUnicode;

/// The nonterminals that are running, each with its state.
type Stack = Vec<(usize, usize)>;

/// A terminal as the learner gives it: a literal as it is, a regex as an automaton.
pub fn terminal(token: &Token) -> Terminal {
    let shape = match token.pattern {
        Pattern::Regex(_) => {
            let states = CharDfa::new(&token.pattern).unwrap().states.into_iter().map(|state| {
                let edges = state.edges.into_iter().map(|(class, to)| (class, StateId(to)));
                CharState { accepting: state.accepting, edges: edges.collect() }
            });
            Shape::Automaton(states.collect())
        }
        _ => Shape::Pattern(token.pattern.clone()),
    };
    let not_before = token.not_before.as_deref().map_or(ClassUnicode::empty(), class);
    Terminal { shape, not_before, role: token.role }
}

pub fn class(regex: &str) -> ClassUnicode {
    CharDfa::new(&Pattern::Regex(regex.into())).unwrap().states[0].edges[0].0.clone()
}

/// What symbols stand for, with some texts of each.
pub struct Alphabet {
    pub terminals: Terminals,
    pub texts: Vec<Vec<&'static str>>,
    pub roles: Vec<Role>,
    lexer: Automaton,
}

impl Alphabet {
    pub fn of_tokens(list: Vec<(Token, Vec<&'static str>)>) -> Self {
        let (tokens, texts): (Vec<Token>, _) = list.into_iter().unzip();
        let terminals = tokens.iter().map(terminal).collect();
        Self {
            terminals: Terminals::Tokens {
                tokens: terminals,
                tight_start: false,
                tight_end: false,
            },
            texts,
            roles: tokens.iter().map(|token| token.role).collect(),
            lexer: Automaton::new(&tokens).unwrap(),
        }
    }

    pub fn of_classes(list: Vec<(&str, Vec<&'static str>)>) -> Self {
        let terminals = Terminals::Characters(list.iter().map(|it| class(it.0)).collect());
        let token = |regex: &str| Token::new(Pattern::Regex(regex.into()), Role::Global);
        let tokens = list.into_iter().map(|(regex, texts)| (token(regex), texts));
        Self { terminals, ..Self::of_tokens(tokens.collect()) }
    }

    pub fn any_text(&self, rng: &mut Rng) -> &'static str {
        let texts = rng.choice(&self.texts).unwrap();
        rng.choice(texts).unwrap()
    }
}

pub struct Simulation<'n> {
    pub network: &'n Network,
    pub alphabet: &'n Alphabet,
}

impl Simulation<'_> {
    fn state(&self, &(nonterminal, state): &(usize, usize)) -> &State {
        &self.network.nonterminals[nonterminal].states[state]
    }

    fn may_end(&self, stack: &Stack) -> bool {
        stack.iter().all(|frame| self.state(frame).accepting)
    }

    fn expected(&self, stack: &Stack) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for state in stack.iter().rev().map(|frame| self.state(frame)) {
            symbols.extend(state.moves.keys());
            if !state.accepting {
                break;
            }
        }
        symbols
    }

    fn step(&self, stack: &mut Stack, symbol: Symbol) -> Option<()> {
        loop {
            let frame = stack.pop()?;
            let state = self.state(&frame);
            match state.moves.get(&symbol) {
                None if state.accepting => {}
                None => return None,
                Some(step) => {
                    stack.push((frame.0, step.target.0));
                    let Some(callee) = step.call else { return Some(()) };
                    stack.push((callee.0, 0));
                }
            }
        }
    }

    pub fn accepts(&self, text: &str) -> bool {
        let roles = &self.alphabet.roles;
        let (mut stack, mut at) = (vec![(0, 0)], 0);
        while at < text.len() {
            let always = (0..roles.len()).filter(|&it| roles[it] != Role::Contextual);
            let expected = self.expected(&stack).into_iter().map(|it| usize::from(it.0));
            let enabled: TokenSet = always.chain(expected).map(TokenId).collect();
            let Some((token, end)) = self.alphabet.lexer.scan(text, at, &enabled) else {
                return false;
            };
            let symbol = Symbol(token.0.try_into().unwrap());
            if roles[token.0] != Role::Trivia && self.step(&mut stack, symbol).is_none() {
                return false;
            }
            at = end;
        }
        self.may_end(&stack)
    }

    /// The texts along a random run, which often is accepted.
    pub fn walk(&self, rng: &mut Rng) -> Vec<&'static str> {
        let (mut stack, mut texts) = (vec![(0, 0)], Vec::new());
        while texts.len() < 24 && !(self.may_end(&stack) && rng.u8(..3) == 0) {
            let Some(symbol) = rng.choice(self.expected(&stack)) else { break };
            self.step(&mut stack, symbol);
            texts.push(*rng.choice(&self.alphabet.texts[usize::from(symbol.0)]).unwrap());
        }
        texts
    }
}
