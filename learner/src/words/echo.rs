//! Making a grammar check that bound names match.

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Expr, Grammar, Pattern, Role, RuleId, Token, TokenId};

/// While the grammar is made readable, these noncharacters keep a name that is introduced apart from
/// one that is repeated, and both from other tokens that match the same.
pub(super) const STAND_INS: [&str; 2] = ["\u{FDD0}", "\u{FDD1}"];

const LABEL: &str = "name";

/// Puts `name` in place of the stand-ins. Where it is repeated it becomes an echo, if the grammar
/// then still takes the `examples`.
pub(super) fn bind(grammar: &mut Grammar, name: &Pattern, examples: &[&str]) {
    let ids = STAND_INS.map(|stand_in| {
        let is_it =
            |it: &Token| matches!(&it.pattern, Pattern::Literal { text, .. } if text == stand_in);
        grammar.tokens.iter().position(is_it).map(TokenId)
    });
    let [Some(introduced), repeated] = ids else { return };
    let is_taken = |name: &str| grammar.tokens.iter().any(|it| it.name.as_deref() == Some(name));
    let free = ["NAME", "TAG", "BOUND_NAME"].into_iter().find(|name| !is_taken(name));
    let token = Token::new(name.clone(), Role::Contextual);
    grammar.tokens[introduced.0] = Token { name: free.map(str::to_owned), ..token };
    let Some(repeated) = repeated else { return };

    let mut echoing = grammar.clone();
    bring_together(&mut echoing, [introduced, repeated]);
    let labelled = Expr::Labelled(LABEL.to_owned(), Box::new(Expr::Token(introduced)));
    for rule in &mut echoing.rules {
        substitute(&mut rule.body, &Expr::Token(introduced), &labelled);
        substitute(&mut rule.body, &Expr::Token(repeated), &Expr::Echo(LABEL.to_owned()));
    }
    for rule in &mut grammar.rules {
        substitute(&mut rule.body, &Expr::Token(repeated), &Expr::Token(introduced));
    }
    let taken = [&mut *grammar, &mut echoing].map(|grammar| {
        remove_token(grammar, repeated);
        grammar.mark_greedy();
        grammar.normalize();
        let checked = Checked::new(grammar.clone()).ok()?;
        let parser = Interpreter::new(&checked);
        Some(examples.iter().filter(|example| parser.accepts(example)).count())
    });
    if taken[1].is_some() && taken[1] >= taken[0] {
        *grammar = echoing;
    }
}

/// An echo reaches no further than its rule. So a rule that has one of the two tokens without the
/// other is written out where it is used.
fn bring_together(grammar: &mut Grammar, tokens: [TokenId; 2]) {
    let is_partial = |grammar: &Grammar, id: usize| {
        let has = |wanted: Expr| grammar.rules[id].body.preorder().any(|expr| *expr == wanted);
        has(Expr::Token(tokens[0])) != has(Expr::Token(tokens[1])) && !has(Expr::Rule(RuleId(id)))
    };
    while let Some(id) = (1..grammar.rules.len()).rfind(|&id| is_partial(grammar, id)) {
        let body = grammar.rules.remove(id).body;
        for rule in &mut grammar.rules {
            substitute(&mut rule.body, &Expr::Rule(RuleId(id)), &body);
            rule.body.for_each_mut(|expr| match expr {
                Expr::Rule(later) if later.0 > id => later.0 -= 1,
                _ => {}
            });
        }
    }
}

fn substitute(expr: &mut Expr, old: &Expr, new: &Expr) {
    if expr == old {
        expr.clone_from(new);
    } else {
        expr.children_mut().iter_mut().for_each(|child| substitute(child, old, new));
    }
}

fn remove_token(grammar: &mut Grammar, unused: TokenId) {
    grammar.tokens.remove(unused.0);
    for rule in &mut grammar.rules {
        rule.body.for_each_mut(|expr| match expr {
            Expr::Token(later) if *later > unused => later.0 -= 1,
            _ => {}
        });
    }
}
