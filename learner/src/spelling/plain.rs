//! A simple grammar written out as it stands.
//!
//! Loops and inlining multiply a grammar that has many nonterminals which differ slightly, as one
//! learned from sparse examples has. This form is never larger than the simple grammar.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::decide::{Letter, Nonterminal, Simple};
use ostend_grammar::{Expr, Grammar, Rule, RuleId, TokenId};

/// Gives `lexer`, whose tokens are the letters, a rule for each nonterminal and one for each
/// alternative that several of them have. `names` spell the letters.
pub(super) fn grammar(
    simple: &Simple,
    end_marker: Option<Letter>,
    names: &[String],
    lexer: Grammar,
) -> Grammar {
    let mut uses: BTreeMap<(Letter, &[Nonterminal]), usize> = BTreeMap::new();
    for (&letter, body) in simple.nonterminals().flat_map(|head| simple.rules(head)) {
        *uses.entry((letter, body)).or_default() += 1;
    }
    uses.retain(|(_, body), count| *count > 1 && !body.is_empty());
    let shared: Vec<(Letter, &[Nonterminal])> = uses.into_keys().collect();

    let lone_letter = |head| match simple.shortest_rule(head) {
        (letter, []) if simple.rules(head).len() == 1 => Some(letter),
        _ => None,
    };
    let parts: Vec<Nonterminal> =
        simple.nonterminals().filter(|&it| lone_letter(it).is_none()).collect();
    let token = |letter: Letter| match end_marker {
        Some(end) if end == letter => Expr::Sequence(Vec::new()),
        _ => Expr::Token(TokenId(letter.0)),
    };
    let sequence = |first: Option<Letter>, rest: &[Nonterminal]| {
        let call =
            |part: Nonterminal| Expr::Rule(RuleId(1 + parts.partition_point(|&it| it < part)));
        let rest = rest.iter().map(|&part| lone_letter(part).map_or_else(|| call(part), token));
        Expr::Sequence(first.map(token).into_iter().chain(rest).collect())
    };

    let mut rules = vec![("start".to_owned(), sequence(None, simple.start()))];
    for (number, &head) in (1..).zip(&parts) {
        let alternative = |(&letter, body): (&Letter, &Vec<Nonterminal>)| match shared
            .binary_search(&(letter, body))
        {
            Ok(form) => Expr::Rule(RuleId(1 + parts.len() + form)),
            Err(_) => sequence(Some(letter), body),
        };
        rules.push((
            format!("part_{number}"),
            Expr::Choice(simple.rules(head).iter().map(alternative).collect()),
        ));
    }
    let mut taken = BTreeSet::new();
    for (number, &(letter, body)) in (1..).zip(&shared) {
        let word = names[letter.0].to_ascii_lowercase();
        let is_name = word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.bytes().all(|it| it.is_ascii_alphanumeric());
        let name = if is_name && taken.insert(word.clone()) {
            format!("{word}_form")
        } else {
            format!("form_{number}")
        };
        rules.push((name, sequence(Some(letter), body)));
    }

    let Grammar { tokens, tight_start, tight_end, .. } = lexer;
    let rules =
        rules.into_iter().map(|(name, body)| Rule { name, comments: Vec::new(), body }).collect();
    let mut grammar = Grammar { rules, tokens, tight_start, tight_end, ..Grammar::default() };
    grammar.normalize();
    grammar
}
