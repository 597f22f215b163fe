//! The way from a deterministic network, as the papers' learners give one, to a grammar.

use ostend_grammar::{Grammar, Role, TokenId, TokenSet};
use regex_syntax::hir::ClassUnicode;

use super::characters::{self, Folded};
use super::echo::Echoes;
use super::error::PresentError;
use super::greed::with_greed;
use super::lexicon::Lexicon;
use super::operators::{self, Found};
use super::pool::Pool;
use super::rules::Rules;
use super::vocabulary::Vocabulary;
use super::{class, lists, polish, prune, rounds, structure, write};
use crate::determinise::Undecided;
use crate::network::{Network, Terminals};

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
        .unite_equivalent(|a, b| pool.states.iter().all(|it| it.moves.get(&a) == it.moves.get(&b)));
    pool.rename_symbols(|symbol| (!gone.contains(symbol)).then_some(symbol));
    lexicon.soften_with(|keyword, name, is_reserved| {
        let softer = is_reserved.then(|| prune::without_keyword(&pool, keyword, name)).flatten();
        softer.map(|softer| pool = softer).is_some()
    });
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
        let grammar = with_greed(written(rules), &undecided, &greedy)?;
        grammar.conflicts().is_ok_and(|it| it.is_empty()).then_some(grammar)
    });
    let mut grammar = found.unwrap_or(plain);
    write::complete(&mut grammar, vocabulary);
    grammar
}
