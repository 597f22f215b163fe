//! Keeps an edited grammar free of what it does not need.
//!
//! Rules and tokens keep their ids until the end. Meanwhile a token that has lost its use is made
//! contextual, so that it never competes.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Expr, Grammar, Role, RuleId, TokenId};

use super::evidence::Evidence;
use crate::network::graph;

/// Each name of a rule, a token or a fragment, and each label as `rule.label`.
pub fn names(grammar: &Grammar) -> BTreeSet<String> {
    let tokens = grammar.tokens.iter().flat_map(|it| it.name.clone());
    let mut names =
        BTreeSet::from_iter(tokens.chain(grammar.fragments.iter().map(|it| it.name.clone())));
    for rule in &grammar.rules {
        names.insert(rule.name.clone());
        for expr in rule.body.preorder() {
            if let Expr::Labelled(label, _) = expr {
                names.insert(format!("{}.{label}", rule.name));
            }
        }
    }
    names
}

/// `name`, with a number if the grammar has it already.
pub fn fresh_name(grammar: &Grammar, name: &str) -> String {
    let taken = names(grammar);
    let mut numbered = [name.to_owned()].into_iter().chain((2..).map(|it| format!("{name}_{it}")));
    numbered.find(|it| !taken.contains(it)).unwrap_or_default()
}

/// Whether a grammar uses `%` or `operators`, which format 1 lacks.
pub fn has_lists(grammar: &Grammar) -> bool {
    grammar.rules.iter().flat_map(|rule| rule.body.preorder()).any(Expr::is_shorthand)
}

/// The grammar with the marks that its conflicts need, if it has any.
pub fn with_marks(grammar: &Grammar) -> Option<Checked> {
    let mut marked = grammar.clone();
    marked.settle_conflicts().ok().filter(|()| marked != *grammar)?;
    Checked::new(marked).ok()
}

/// The rules and tokens that some rules use, themselves included.
fn used(grammar: &Grammar, roots: impl Iterator<Item = usize>) -> BTreeSet<Expr> {
    let callee = |expr: &Expr| if let Expr::Rule(rule) = expr { Some(rule.0) } else { None };
    let calls = grammar.rules.iter().map(|it| it.body.preorder().filter_map(callee).collect());
    let rules = graph::postorder(&Vec::from_iter(calls), roots).into_iter();
    let own = |id: usize| {
        let tokens = grammar.rules[id].body.preorder().filter(|it| matches!(it, Expr::Token(_)));
        tokens.cloned().chain([Expr::Rule(RuleId(id))])
    };
    let subjects = grammar.restrictions.iter().map(|it| it.subject.clone());
    rules.flat_map(own).chain(subjects).collect()
}

/// What each of two versions uses. A rule that the start rule never reached is there on purpose.
fn used_by(versions: [&Grammar; 2]) -> [BTreeSet<Expr>; 2] {
    let reached = used(versions[0], 0..1);
    let is_root = |&id: &usize| id == 0 || !reached.contains(&Expr::Rule(RuleId(id)));
    let roots = (0..versions[0].rules.len()).filter(is_root);
    versions.map(|it| used(it, roots.clone().chain(it.named_rules().map(|rule| rule.0))))
}

/// Takes the tokens that an edit has left unused out of the competition.
pub fn retire_tokens(old: &Grammar, new: &mut Grammar) {
    let [before, after] = used_by([old, new]);
    for lost in before.difference(&after) {
        if let Expr::Token(id) = lost {
            new.tokens[id.0].role = Role::Contextual;
        }
    }
}

/// Takes back the edits of each rule and token that later ones have made needless.
pub fn revert(earlier: &Grammar, mut checked: Checked, evidence: &Evidence) -> Checked {
    for index in 0..earlier.rules.len() + earlier.tokens.len() {
        let mut new = checked.grammar().clone();
        match index.checked_sub(earlier.rules.len()) {
            None => new.rules[index] = earlier.rules[index].clone(),
            Some(id) => new.tokens[id] = earlier.tokens[id].clone(),
        }
        retire_tokens(earlier, &mut new);
        retire_tokens(checked.grammar(), &mut new);
        let is_as_good = |new: &Checked| {
            let parsers = [&checked, new].map(Interpreter::new);
            [true, false].into_iter().all(|it| evidence.is_kept(parsers.each_ref(), it))
        };
        let new = (new != *checked.grammar()).then(|| Checked::new(new).ok()).flatten();
        checked = new.filter(is_as_good).unwrap_or(checked);
    }
    checked
}

/// Drops the rules and tokens that edits have left unused. Their comments move to the top.
pub fn prune(earlier: &Grammar, mut new: Grammar) -> Grammar {
    let [before, used] = used_by([earlier, &new]);
    let is_needed = |id: usize| {
        let (token, old) = (Expr::Token(TokenId(id)), earlier.tokens.get(id));
        let was_idle =
            old.is_some_and(|it| it.role == Role::Contextual) && !before.contains(&token);
        used.contains(&token) || new.tokens[id].role != Role::Contextual || was_idle
    };
    let tokens = Vec::from_iter((0..new.tokens.len()).filter(|&id| is_needed(id)));
    let rules =
        Vec::from_iter((0..new.rules.len()).filter(|&id| used.contains(&Expr::Rule(RuleId(id)))));

    let gone = new.rules.iter().enumerate().filter(|it| !rules.contains(&it.0));
    let gone = gone.map(|(_, rule)| (rule.name.clone(), rule.comments.clone()));
    let lost = new.tokens.iter().enumerate().filter(|it| !tokens.contains(&it.0));
    let lost = lost.map(|(id, token)| (new.token_label(TokenId(id)), token.comments.clone()));
    for (name, comments) in Vec::from_iter(gone.chain(lost).filter(|it| !it.1.is_empty())) {
        new.comments.push(format!("About {name}, which is gone:"));
        new.comments.extend(comments);
    }

    new.rules = rules.iter().map(|&id| new.rules[id].clone()).collect();
    new.renumber_rules(|rule| RuleId(rules.partition_point(|&it| it < rule.0)));
    new.tokens = tokens.iter().map(|&id| new.tokens[id].clone()).collect();
    let subjects = new.restrictions.iter_mut().map(|it| &mut it.subject);
    for root in new.rules.iter_mut().map(|it| &mut it.body).chain(subjects) {
        root.for_each_mut(|expr| {
            if let Expr::Token(token) = expr {
                token.0 = tokens.partition_point(|&it| it < token.0);
            }
        });
    }
    new.normalize();
    new
}
