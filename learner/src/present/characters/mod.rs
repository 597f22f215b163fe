//! Turns a network over characters into one over contextual tokens.
//!
//! A token is all the texts that lead from one state to the same place, between two cuts. The
//! tokens of one state share no text, so the longest match is the way that the characters took.
//! Only where a nonterminal may return can the two differ: the lexer may back up, or prefer a token
//! of the caller. Both are looked for, and avoided by cutting finer.

mod cutter;
mod spelling;
mod survey;
mod tokenizer;

use ostend_grammar::{Automaton, limits};
use regex_syntax::hir::ClassUnicode;
use rustc_hash::FxHashMap;

use self::cutter::{Cutter, Grain};
use self::survey::{Sort, Survey};
pub use self::tokenizer::Folded;
use self::tokenizer::{Limits, Tokenizer};
use super::pool::{Pool, Step};

/// After this many attempts to cut finer, every token is a single character.
const MOST_ATTEMPTS: usize = 6;
/// A result that costs more than this is tangled enough to try larger tokens.
const TANGLED: usize = 60;

/// Folds a minimal pool with whole calls, whose symbols are `classes`.
pub fn fold(mut pool: Pool, classes: &[ClassUnicode]) -> Folded {
    let classes = join_alike(&mut pool, classes);
    let survey = &Survey::new(&pool, &classes);
    let fold = |grain| fold_safely(&Cutter { survey, grain });
    let usual = fold(Grain::Words);
    let coarse = (usual.cost() > TANGLED).then(|| fold(Grain::Compounds));
    coarse.filter(|it| it.cost() * 4 < usual.cost() * 3).unwrap_or(usual)
}

fn fold_safely(cutter: &Cutter) -> Folded {
    let pool = cutter.survey.pool;
    let mut spellings = spelling::Cache::default();
    let mut limits = Limits::around_traps(pool);
    for _ in 0..MOST_ATTEMPTS {
        let (folded, needed) = Tokenizer::run(cutter, &limits, &mut spellings);
        if needed != limits {
            limits = needed;
        } else if folded.tokens.len() <= limits::TOKENS && Automaton::new(&folded.tokens).is_ok() {
            return folded;
        } else {
            break;
        }
    }
    limits.alone = pool.symbols();
    Tokenizer::run(cutter, &limits, &mut spellings).0
}

/// Leaves one symbol for each set of similar characters that move alike everywhere.
pub fn join_alike(pool: &mut Pool, classes: &[ClassUnicode]) -> Vec<ClassUnicode> {
    let mut joined = classes.to_vec();
    let mut first_with = FxHashMap::default();
    for symbol in pool.symbols().iter().filter(|it| it.0 < classes.len()) {
        let column: Vec<Option<Step>> =
            pool.states.iter().map(|it| it.moves.get(&symbol).copied()).collect();
        let kept = *first_with.entry((Sort::of(&classes[symbol.0]), column)).or_insert(symbol);
        if kept != symbol {
            joined[kept.0].union(&classes[symbol.0]);
            pool.states.iter_mut().for_each(|state| _ = state.moves.remove(&symbol));
        }
    }
    joined
}
