//! Seeded random grammars for property tests.
//!
//! Their tokens overlap on purpose, so that longest match, ties, guards and contexts all matter.
//! [`Sampler`] gives their sentences and texts close to those.

mod builder;
mod layout;

use fastrand::Rng;

use self::builder::{Builder, Shape};
pub use self::layout::with_layout;
use crate::{Checked, Expr, Grammar, NodeId, Restriction, RuleId, Sampler};

/// What a random grammar may use beyond rules, literals, regular expressions and trivia.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    /// Tokens that compete only where the parser can take them.
    pub contextual: bool,
    /// Tokens that some characters may not follow.
    pub guards: bool,
    /// Nested and counted delimiters.
    pub delimited: bool,
    /// Tokens that repeat an earlier one.
    pub echo: bool,
    /// Repeats that win over what follows them.
    pub greedy: bool,
    /// A start or an end without trivia.
    pub tight: bool,
}

impl Features {
    /// Each of them.
    pub const ALL: Self = Self::every(true);
    /// Only what every parser generator has.
    pub const NONE: Self = Self::every(false);

    const fn every(on: bool) -> Self {
        Self { contextual: on, guards: on, delimited: on, echo: on, greedy: on, tight: on }
    }
}

/// An LL(1) grammar with at least one sentence, which may use all the features.
pub fn grammar(seed: u64) -> Checked {
    grammar_with(seed, Features::ALL)
}

/// An LL(1) grammar with at least one sentence, which keeps to the given features.
pub fn grammar_with(seed: u64, features: Features) -> Checked {
    let mut rng = Rng::with_seed(seed);
    let mut rules = rng.u32(1..=6);
    loop {
        let mut grammar = Builder::build(&mut rng, rules, features, Shape::Plain);
        if features.greedy {
            grammar.mark_greedy_ll1();
        }
        match Checked::new(grammar) {
            Ok(checked) if checked.is_ll1() && has_sentence(&checked, seed) => return checked,
            _ => rules -= u32::from(rules > 1 && rng.u8(..32) == 0),
        }
    }
}

/// A valid grammar with at least one sentence, in which some decision looks further than the next
/// token. It may have marks and restrictions, and greedy repeats whatever the features say.
pub fn beyond_ll1(seed: u64, features: Features) -> Checked {
    let mut rng = Rng::with_seed(seed);
    loop {
        let mut grammar = crowded(rng.u64(..), features);
        let is_settled = grammar.settle_conflicts().is_ok();
        let rules = grammar.rules.len() as u32;
        let used = grammar.rules.iter().flat_map(|rule| rule.body.preorder());
        let symbols =
            Vec::from_iter(used.filter(|it| matches!(it, Expr::Token(_) | Expr::Rule(_))));
        if let Some(&subject) = symbols.get(rng.u32(..=2 * symbols.len() as u32) as usize) {
            let [inside, other] = [(); 2].map(|()| RuleId(rng.u32(..rules) as usize));
            let not_across = Vec::from_iter((other != inside).then_some(other));
            grammar.restrictions.push(Restriction {
                subject: subject.clone(),
                inside: vec![inside],
                not_across,
            });
        }
        let looks_ahead = |it: &Checked| (0..it.nodes().len()).any(|id| it.looks_ahead(NodeId(id)));
        let checked = is_settled.then(|| Checked::new(grammar).ok()).flatten();
        if let Some(checked) = checked.filter(|it| looks_ahead(it) && has_sentence(it, seed)) {
            return checked;
        }
    }
}

/// A valid grammar with at least one sentence, and with lists or `operators` rules.
pub fn with_shorthand(seed: u64, features: Features) -> Checked {
    let mut rng = Rng::with_seed(seed);
    loop {
        let rules = rng.u32(2..=4);
        let mut grammar = Builder::build(&mut rng, rules, features, Shape::Shorthand);
        if features.greedy {
            grammar.mark_greedy();
        }
        // Operators fit less often, and would be rare if chance had its way.
        let mut exprs = grammar.rules.iter().flat_map(|rule| rule.body.preorder());
        let is_wanted = match seed % 2 {
            0 => matches!(grammar.rules[0].body, Expr::Operators(_)),
            _ => exprs.any(|expr| matches!(expr, Expr::List { .. })),
        };
        drop(exprs);
        let checked = is_wanted.then(|| Checked::new(grammar).ok()).flatten();
        if let Some(checked) = checked.filter(|it| has_sentence(it, seed)) {
            return checked;
        }
    }
}

fn has_sentence(checked: &Checked, seed: u64) -> bool {
    Sampler::new(checked, seed).sample().is_some()
}

/// A grammar with so few tokens that it mostly has conflicts. It may have left recursion.
pub fn crowded(seed: u64, features: Features) -> Grammar {
    let mut rng = Rng::with_seed(seed);
    let rules = rng.u32(1..=3);
    Builder::build(&mut rng, rules, features, Shape::Crowded)
}

/// A grammar that is not normalised, and that may have conflicts or left recursion.
pub fn unchecked(seed: u64) -> Grammar {
    let mut rng = Rng::with_seed(seed);
    let rules = rng.u32(1..=4);
    Builder::build(&mut rng, rules, Features::ALL, Shape::Plain)
}
