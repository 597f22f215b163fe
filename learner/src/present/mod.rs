//! A grammar worth reading. No step asks an oracle or changes the language, but for the
//! marks that a hypothesis gets where no deterministic parser for it is found.
//!
//! | step | what it does |
//! | --- | --- |
//! | `context_free` | takes a hypothesis through `determinise` and the steps from `lexicon` on |
//! | `pool`, `prune` | merge equal states and modules, drop useless moves, make loops of tail calls |
//! | `characters` | folds a network over characters into one over tokens |
//! | `lexicon`, `regex` | write tokens briefly, unite twins, make soft keywords contextual |
//! | `rounds` | restores loops that greed has smudged |
//! | `flow`, `structure` | turn each automaton into a deterministic expression |
//! | `polish`, `share`, `constructs` | inline, lift what is repeated, give each construct a rule |
//! | `operators` | makes an `operators` rule of each expression, with the usual precedence |
//! | `names`, `vocabulary` | name rules and tokens by their looks and their places |
//! | `echo`, `write` | keep an echo in the rule of its label, and write the rules as a grammar |
//! | `lists`, `labels`, `fragments` | write lists with `%`, label parts by their role, cut up long tokens |

mod characters;
pub(crate) mod class;
mod constructs;
mod context_free;
mod echo;
mod flow;
mod fragments;
mod labels;
mod lexicon;
mod lists;
mod names;
mod operators;
mod polish;
mod pool;
mod prune;
mod regex;
mod rounds;
mod rules;
mod share;
mod structure;
mod term;
mod vocabulary;
mod write;

use ostend_grammar::{Grammar, Role, TokenId, TokenSet};
use regex_syntax::hir::ClassUnicode;

use self::characters::Folded;
pub use self::context_free::of_hypothesis;
use self::echo::Echoes;
use self::lexicon::Lexicon;
use self::operators::Found;
pub(crate) use self::operators::convention;
use self::pool::Pool;
pub(crate) use self::regex::delimited;
use self::rules::Rules;
use self::vocabulary::Vocabulary;
use crate::determinise::Undecided;
use crate::network::{Network, Terminals};

/// Why a network has no grammar.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PresentError {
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
    /// The terminal at this position is no valid token, or needs too large a regular expression.
    #[error("token {0} cannot be written as a regular expression of reasonable size")]
    Unwritable(usize),
    /// The rules pass a limit of the notation, or cannot be made deterministic.
    #[error("the learned rules are no valid grammar: {0}")]
    Invalid(String),
}

/// A grammar with exactly the language of a network.
pub fn grammar(network: &Network, terminals: &Terminals) -> Result<Grammar, PresentError> {
    let mut grammar = Grammar::default();
    let (mut pool, mut lexicon) = match terminals {
        Terminals::Tokens { tokens, tight_start, tight_end } => {
            (grammar.tight_start, grammar.tight_end) = (*tight_start, *tight_end);
            (Pool::new(network, tokens.len())?, Lexicon::of_terminals(tokens)?)
        }
        Terminals::Characters(classes) => fold(network, classes)?,
    };
    let readable = lexicon.with_role(|role| role != Role::Trivia);
    simplify(&mut pool, &readable, &lexicon.with_role(|role| role == Role::Contextual))?;
    lexicon.fill_holes();
    let gone = lexicon
        .unite_twins(|a, b| pool.states.iter().all(|it| it.moves.get(&a) == it.moves.get(&b)));
    pool.rename_symbols(|symbol| (!gone.contains(symbol)).then_some(symbol));
    lexicon.soften_keywords(&mut pool);
    lexicon.tidy(&prune::successors(&pool));
    lexicon.shorten();
    let (tokens, renumber) = lexicon.into_tokens();
    pool.rename_symbols(renumber);
    let mut vocabulary = Vocabulary::new(&tokens);
    let rules = rules(pool, &mut vocabulary);
    Ok(finish(&Grammar { tokens, ..grammar }, &rules, &vocabulary))
}

/// The same for a network whose symbols are the tokens of `lexer`. They are kept as they are,
/// and so is where trivia may stand; its rules play no part.
pub fn with_lexer(network: &Network, lexer: &Grammar) -> Result<Grammar, PresentError> {
    let mut pool = Pool::new(network, lexer.tokens.len())?;
    let with_role = |test: fn(Role) -> bool| {
        (0..lexer.tokens.len()).map(TokenId).filter(|id| test(lexer.tokens[id.0].role)).collect()
    };
    simplify(
        &mut pool,
        &with_role(|it| it != Role::Trivia),
        &with_role(|it| it == Role::Contextual),
    )?;
    let Grammar { tight_start, tight_end, .. } = *lexer;
    let grammar =
        Grammar { tokens: lexer.tokens.clone(), tight_start, tight_end, ..Grammar::default() };
    let mut vocabulary = Vocabulary::new(&lexer.tokens);
    let rules = rules(pool, &mut vocabulary);
    let mut grammar = write::grammar(grammar, &rules, &vocabulary, &Echoes::default(), false);
    grammar.mark_greedy_ll1();
    lists::find(&mut grammar, &vocabulary);
    grammar.normalize();
    Ok(grammar)
}

/// A network over characters, as one over tokens.
fn fold(network: &Network, classes: &[ClassUnicode]) -> Result<(Pool, Lexicon), PresentError> {
    let symbols = classes.len();
    let mut pool = Pool::new(network, symbols)?;
    let classes = &characters::join_alike(&mut pool, classes);
    let occurs = |id: &TokenId| classes.get(id.0).is_none_or(|it| !class::is_empty(it));
    let readable = (0..symbols).map(TokenId).filter(occurs).collect();
    simplify(&mut pool, &readable, &TokenSet::new())?;
    if let Some(unfolded) = pool.unfolded() {
        pool = unfolded;
        simplify(&mut pool, &readable, &TokenSet::new())?;
    }
    let Folded { pool, tokens } = characters::fold(pool, classes);
    Ok((pool, Lexicon::of_tokens(tokens)))
}

/// Brings a pool into its smallest form, with whole calls. No input holds a symbol that is not
/// `readable`.
fn simplify(
    pool: &mut Pool,
    readable: &TokenSet,
    contextual: &TokenSet,
) -> Result<(), PresentError> {
    pool.states.iter_mut().for_each(|state| *state = state.restricted(readable));
    prune::drop_dead_moves(pool, contextual)?;
    prune::drop_swallowed_moves(pool);
    pool.jump_to_tails();
    pool.make_calls_whole();
    pool.minimize();
    Ok(())
}

fn rules(mut pool: Pool, vocabulary: &mut Vocabulary) -> Rules {
    prune::spell_traps(&mut pool);
    pool.minimize();
    let plain = structure::rules(&pool);
    vocabulary.find_angles(&plain.bodies);
    let plain = polish::polish(plain, vocabulary);
    let starts = (0..vocabulary.looks.len()).map(|id| TokenSet::from_iter([TokenId(id)]));
    let other = rounds::extract(&pool, &Vec::from_iter(starts));
    let other = other.map(|it| polish::polish(structure::rules(&it.pool), vocabulary));
    other.filter(|it| it.weight() < plain.weight()).unwrap_or(plain)
}

/// The grammar of rules that a parser reads with one token of lookahead, and with greed.
fn finish(lexer: &Grammar, rules: &Rules, vocabulary: &Vocabulary) -> Grammar {
    let echoes = Echoes::default();
    let written = |rules: &Rules| write::grammar(lexer.clone(), rules, vocabulary, &echoes, true);
    let (mut plain, mut greedy) = (written(rules), TokenSet::new());
    plain.mark_greedy_on(|shared| {
        greedy.union_with(shared);
        true
    });
    let found = operators::find(rules, vocabulary, &greedy, |Found { rules, lookahead }| {
        let undecided = Undecided { tokens: lookahead.clone(), marked: lookahead.clone() };
        let grammar = context_free::with_greed(written(rules), &undecided, &greedy)?;
        grammar.conflicts().is_ok_and(|it| it.is_empty()).then_some(grammar)
    });
    let mut grammar = found.unwrap_or(plain);
    write::dress(&mut grammar, vocabulary);
    grammar
}
