//! Writes finished rules as a grammar, with names.

use ostend_grammar::{Expr, Grammar, Restriction, Rule, RuleId};

use super::echo::Echoes;
use super::rules::{self, Rules, Table};
use super::term::Term;
use super::vocabulary::Vocabulary;
use super::{fragments, labels, lists, names};

/// Adds the rules to a grammar that has its tokens. No repeat is marked yet.
pub fn grammar(
    mut grammar: Grammar,
    rules: &Rules,
    vocabulary: &Vocabulary,
    echoes: &Echoes,
    name_tokens: bool,
) -> Grammar {
    let mut real = rules.clone();
    real.rewrite(|it| if let Term::Token(id) = it { Term::Token(echoes.real(id)) } else { it });
    if name_tokens {
        names::name_tokens(&mut grammar.tokens, &real, vocabulary);
    }
    let names = names::name_rules(&real, &grammar.tokens, vocabulary);
    let rule = |(id, (name, body))| {
        let plain = || expression(body, body, rules, echoes);
        Rule {
            name,
            comments: Vec::new(),
            body: rules.table(RuleId(id)).map_or_else(plain, Table::expr),
        }
    };
    grammar.rules = names.into_iter().zip(&rules.bodies).enumerate().map(rule).collect();
    let restriction = |it: &rules::Restriction| Restriction {
        subject: expression(&it.subject, &it.subject, rules, echoes),
        inside: it.inside.clone(),
        not_across: it.not_across.clone(),
    };
    grammar.restrictions = rules.restrictions.iter().map(restriction).collect();
    grammar.unchecked.clone_from(&rules.unchecked);
    grammar
}

/// Gives a grammar without conflicts its lists, labels and fragments, and its tokens their order.
pub fn complete(grammar: &mut Grammar, vocabulary: &Vocabulary) {
    lists::find(grammar, vocabulary);
    labels::add(grammar, vocabulary);
    fragments::cut(grammar);
    grammar.normalize();
}

fn expression(term: &Term, whole: &Term, rules: &Rules, echoes: &Echoes) -> Expr {
    let inner = |term| expression(term, whole, rules, echoes);
    match term {
        Term::Token(id) => echoes.expression(*id, whole),
        Term::Rule(id) => Expr::Rule(*id),
        Term::Sequence(parts) => Expr::Sequence(parts.iter().map(inner).collect()),
        Term::Choice(list) => Expr::Choice(list.iter().map(inner).collect()),
        Term::Repeat(body, count) => match **body {
            Term::Rule(id) if rules.bodies[id.0].is_nullable() => Expr::Rule(id),
            _ => Expr::Repeat { body: Box::new(inner(body)), count: *count, greedy: false },
        },
    }
}
