//! Making a grammar check that bound names match.

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{
    CharDfa, Checked, Expr, Grammar, Pattern, Role, Rule, RuleId, Token, TokenId,
};
use regex_syntax::hir::{Class, Hir};

use crate::characters::class_of;

/// While the grammar is made readable, these noncharacters keep a name that is introduced apart from
/// one that is repeated, and both from other tokens that match the same.
pub(super) const STAND_INS: [&str; 2] = ["\u{FDD0}", "\u{FDD1}"];

const LABEL: &str = "name";
const RULE: &str = "element";

/// Puts its lead and `name` in place of each stand-in. Where a name is repeated it becomes an echo,
/// if the grammar then still takes the `examples`.
pub(super) fn bind(grammar: &mut Grammar, leads: &[String; 2], name: &Pattern, examples: &[&str]) {
    let stand_ins = STAND_INS.map(|stand_in| literal_in(grammar, stand_in));
    let is_taken = |name: &str| grammar.tokens.iter().any(|it| it.name.as_deref() == Some(name));
    let free = ["NAME", "TAG", "BOUND_NAME"].into_iter().find(|name| !is_taken(name));
    let token =
        Token { name: free.map(str::to_owned), ..Token::new(name.clone(), Role::Contextual) };
    let plain = Expr::Token(TokenId(grammar.tokens.len()));
    grammar.tokens.push(token);
    let leads = leads.each_ref().map(|lead| Expr::Token(add_lead(grammar, lead, name)));

    let mut echoing = grammar.clone();
    if let [Some(introduced), Some(repeated)] = stand_ins {
        bring_together(&mut echoing, [introduced, repeated]);
    }
    let labelled = Expr::Labelled(LABEL.to_owned(), Box::new(plain.clone()));
    let versions = [
        (&mut *grammar, [plain.clone(), plain]),
        (&mut echoing, [labelled, Expr::Echo(LABEL.to_owned())]),
    ];
    let taken = versions.map(|(grammar, names)| {
        for ((stand_in, lead), name) in stand_ins.into_iter().zip(&leads).zip(names) {
            let (Some(old), new) = (stand_in, Expr::Sequence(vec![lead.clone(), name])) else {
                continue;
            };
            grammar
                .rules
                .iter_mut()
                .for_each(|it| substitute(&mut it.body, &Expr::Token(old), &new));
        }
        for stand_in in STAND_INS {
            literal_in(grammar, stand_in).into_iter().for_each(|id| remove_token(grammar, id));
        }
        grammar.mark_greedy_ll1();
        grammar.normalize();
        let checked = Checked::new(grammar.clone()).ok()?;
        let parser = Interpreter::new(&checked);
        Some(examples.iter().filter(|example| parser.accepts(example)).count())
    });
    if taken[1].is_some() && taken[1] >= taken[0] {
        *grammar = echoing;
        let has_echo =
            |rule: &&mut Rule| rule.body.preorder().any(|it| matches!(it, Expr::Echo(_)));
        if grammar.rules.iter().all(|rule| rule.name != RULE) {
            grammar
                .rules
                .iter_mut()
                .rfind(has_echo)
                .into_iter()
                .for_each(|it| it.name = RULE.to_owned());
        }
    }
}

fn literal_in(grammar: &Grammar, wanted: &str) -> Option<TokenId> {
    let is_it = |it: &Token| matches!(&it.pattern, Pattern::Literal { text, .. } if text == wanted);
    grammar.tokens.iter().position(is_it).map(TokenId)
}

/// Adds a token for a lead. If the same text also starts something else, what follows decides.
fn add_lead(grammar: &mut Grammar, lead: &str, name: &Pattern) -> TokenId {
    let pattern = Pattern::Literal { text: lead.to_owned(), any_case: false };
    let mut token = Token::new(pattern, Role::Contextual);
    if let (Some(rival), Ok(automaton)) = (literal_in(grammar, lead), CharDfa::new(name)) {
        let starts_name = |c: char| automaton.next(0, c).is_some();
        let guard = |class| Some(Hir::class(Class::Unicode(class)).to_string());
        let mut others = class_of(('\0'..='\x7f').filter(|&c| !starts_name(c)));
        token.not_before = guard(others.clone());
        others.negate();
        grammar.tokens[rival.0].not_before = guard(others);
    }
    grammar.tokens.push(token);
    TokenId(grammar.tokens.len() - 1)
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
