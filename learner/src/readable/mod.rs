//! Stage 3: a grammar worth reading.

mod class;
mod flow;
mod graph;
mod pool;
mod prune;
mod regex;
mod rules;
mod structure;
mod term;

use ostend_grammar::{Expr, Grammar, Pattern, Role, Rule, Token, TokenId, TokenSet};

use self::pool::Pool;
use self::term::Term;
use crate::network::{CharState, Network, Shape, StateId, Terminal, Terminals};

/// Why a network has no grammar.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadableError {
    /// A grammar accepts at least one input.
    #[error("the network accepts nothing")]
    Empty,
    /// A move names a symbol, a state or a module that does not exist.
    #[error("state {state} of module {module} refers to something that does not exist")]
    Dangling {
        /// The module of the move.
        module: usize,
        /// The state of the move.
        state: usize,
    },
    /// The automaton of the terminal at this position needs too large a regular expression.
    #[error("token {0} is too tangled to be written as a regular expression")]
    Tangled(usize),
}

/// A grammar with exactly the language of a network.
pub fn grammar(network: &Network, terminals: &Terminals) -> Result<Grammar, ReadableError> {
    let mut grammar = Grammar::default();
    let terminals = match terminals {
        Terminals::Tokens { tokens, tight_start, tight_end } => {
            (grammar.tight_start, grammar.tight_end) = (*tight_start, *tight_end);
            tokens.clone()
        }
        Terminals::Characters(classes) => {
            let one = |class: &regex_syntax::hir::ClassUnicode| Terminal {
                shape: Shape::Automaton(vec![
                    CharState { accepting: false, edges: vec![(class.clone(), StateId(1))] },
                    CharState { accepting: true, edges: Vec::new() },
                ]),
                not_before: class::of([]),
                role: Role::Global,
            };
            classes.iter().map(one).collect()
        }
    };
    let mut pool = Pool::new(network, terminals.len())?;
    let ids = (0..terminals.len()).map(TokenId);
    let contextual: TokenSet = ids.filter(|id| terminals[id.0].role == Role::Contextual).collect();
    prune::drop_dead_moves(&mut pool, &contextual)?;
    prune::drop_swallowed_moves(&mut pool);
    pool.loop_tail_calls();
    prune::spell_traps(&mut pool);
    pool.make_calls_whole();
    pool.minimize();
    let mut rules = structure::rules(&pool);
    rules.sort();
    for (index, terminal) in terminals.iter().enumerate() {
        let pattern = match &terminal.shape {
            Shape::Pattern(pattern) => pattern.clone(),
            Shape::Automaton(states) => {
                let regex = regex::minimal(states).and_then(|states| regex::show(&states));
                Pattern::Regex(regex.ok_or(ReadableError::Tangled(index))?)
            }
        };
        let guard = &terminal.not_before;
        let not_before = (!class::is_empty(guard)).then(|| class::bracketed(guard));
        grammar.tokens.push(Token {
            name: None,
            comments: Vec::new(),
            pattern,
            not_before,
            role: terminal.role,
        });
    }
    for (index, body) in rules.bodies.iter().enumerate() {
        grammar.rules.push(Rule {
            name: format!("rule_{index}"),
            comments: Vec::new(),
            body: expr(body),
        });
    }
    grammar.mark_greedy();
    grammar.normalize();
    Ok(grammar)
}

fn expr(term: &Term) -> Expr {
    match term {
        Term::Token(id) => Expr::Token(*id),
        Term::Rule(id) => Expr::Rule(*id),
        Term::Sequence(parts) => Expr::Sequence(parts.iter().map(expr).collect()),
        Term::Choice(list) => Expr::Choice(list.iter().map(expr).collect()),
        Term::Repeat(body, count) => {
            Expr::Repeat { body: Box::new(expr(body)), count: *count, greedy: false }
        }
    }
}
