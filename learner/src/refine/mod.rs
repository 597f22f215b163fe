//! Learning a grammar again, without losing what its user put into it.
//!
//! The earlier grammar's [`samples`] join the examples, so the new one covers what it did. Then
//! [`keep_if_exact`] goes back to the earlier one if nothing was wrong with it, and [`carry_over`]
//! gives a new grammar the earlier one's names, labels, comments and precedence.

mod exact;
mod inherit;
mod levels;
mod marks;
mod matching;
mod seal;
mod style;

use std::collections::BTreeSet;

use ostend_grammar::{
    Caveat, CharDfa, Checked, Expr, Grammar, Pattern, Rule, RuleId, Token, TokenId,
};

pub use self::exact::keep_if_exact;
pub use self::inherit::samples;
use self::matching::Matching;
pub use self::seal::{is_seal, is_untouched, sealed};

/// The inputs that `grammar` rejects on purpose.
pub fn rejects(grammar: &Grammar) -> impl Iterator<Item = &str> {
    grammar.caveats.iter().filter_map(|caveat| match caveat {
        Caveat::Reject(input) => Some(input.as_str()),
        Caveat::Inexact(_) => None,
    })
}

/// A new grammar in an earlier one's words.
#[derive(Clone, Debug)]
pub struct Refined {
    /// It has the new grammar's language and caveats.
    pub grammar: Grammar,
    /// The names and labels that it has no place for. Their comments are now at its top.
    pub lost: Vec<String>,
}

/// Gives `new` the names, labels, comments, precedence and order of rules that `earlier` has.
///
/// A rule that was split off by hand is split off again, where the new grammar has the same piece.
pub fn carry_over(earlier: &Checked, new: &Checked) -> Refined {
    let bare = |it: &Checked| Grammar {
        comments: Vec::new(),
        caveats: Vec::new(),
        ..it.grammar().clone()
    };
    if bare(earlier) == bare(new) {
        let mut grammar = new.grammar().clone();
        keep_comments(earlier.grammar(), &mut grammar);
        return Refined { grammar, lost: Vec::new() };
    }
    let new = &style::restyled(earlier, new);
    let matching = Matching::new(earlier, new);
    let (old, plain) = (earlier.grammar(), new.grammar());
    let mut marked = (plain.clone(), matching.clone());
    marks::transfer(old, &mut marked.0, &mut marked.1);
    // A label can be misplaced, as when it ends up apart from its echo. Names alone cannot.
    let mut grammar = [marked, (plain.clone(), matching)]
        .into_iter()
        .find_map(|(grammar, matching)| {
            let mut grammar = renamed(old, grammar, &matching);
            // Elsewhere a repeat may look ahead, and making it greedy would change the language.
            if new.is_ll1() {
                grammar.mark_greedy_ll1();
            }
            grammar.normalize_like(old);
            Checked::new(grammar).ok()
        })
        .map_or_else(|| plain.clone(), Checked::into_grammar);
    keep_comments(old, &mut grammar);
    let kept = names(&grammar);
    Refined { lost: names(old).difference(&kept).cloned().collect(), grammar }
}

fn renamed(old: &Grammar, mut new: Grammar, matching: &Matching) -> Grammar {
    let old_rule = |id| matching.old_rule(RuleId(id)).map(|id| &old.rules[id.0]);
    // A name that code may still use must not come to mean something else.
    let mut taken = names(old);
    for (id, rule) in new.rules.iter_mut().enumerate() {
        match old_rule(id) {
            Some(old) => (rule.name, rule.comments) = (old.name.clone(), old.comments.clone()),
            None => rule.name = fresh(&rule.name, &mut taken),
        }
    }
    for (id, token) in new.tokens.iter_mut().enumerate() {
        let old = matching.old_token(TokenId(id)).map(|id| &old.tokens[id.0]);
        let old_name = old.and_then(|old| old.name.clone());
        token.name = old_name.or_else(|| Some(fresh(token.name.as_ref()?, &mut taken)));
        if let Some(old) = old {
            token.comments.clone_from(&old.comments);
            let automaton = |token: &Token| CharDfa::new(&token.pattern).ok();
            let are_regexes =
                matches!([&old.pattern, &token.pattern], [Pattern::Regex(_), Pattern::Regex(_)]);
            if are_regexes && automaton(old) == automaton(token) {
                token.pattern = old.pattern.clone();
            }
        }
    }
    keep_fragments(old, &mut new, &mut taken);
    reorder(&mut new, matching);
    new
}

/// Leaves the fragments of either grammar that the tokens have, the earlier ones first.
fn keep_fragments(old: &Grammar, new: &mut Grammar, taken: &mut BTreeSet<String>) {
    let mut learned = std::mem::replace(&mut new.fragments, old.fragments.clone());
    learned.retain(|it| old.fragments.iter().all(|known| known.regex != it.regex));
    learned.iter_mut().for_each(|it| it.name = fresh(&it.name, taken));
    new.fragments.extend(learned);
    let regexes = Vec::from_iter(new.tokens.iter_mut().flat_map(Token::regexes_mut));
    new.fragments
        .retain(|it| regexes.iter().any(|regex| regex.contains(&format!("(?:{})", it.regex))));
}

fn fresh(name: &str, taken: &mut BTreeSet<String>) -> String {
    let mut fresh = name.to_owned();
    for number in 2.. {
        if taken.insert(fresh.clone()) {
            break;
        }
        fresh = format!("{name}_{number}");
    }
    fresh
}

/// Puts the rules in their earlier order, and each new one after the one that it followed. Those
/// that were written out wherever they were used are dropped.
fn reorder(grammar: &mut Grammar, matching: &Matching) {
    let (mut used, mut pending) = (BTreeSet::new(), vec![matching.start]);
    pending.extend(grammar.named_rules());
    while let Some(id) = pending.pop() {
        for expr in grammar.rules[id.0].body.preorder().filter(|_| !used.contains(&id)) {
            if let Expr::Rule(callee) = expr {
                pending.push(*callee);
            }
        }
        used.insert(id);
    }
    let mut moved = vec![RuleId(0); grammar.rules.len()];
    let mut place = RuleId(0);
    let mut rules: Vec<(RuleId, RuleId, Rule)> = Vec::new();
    for (id, rule) in std::mem::take(&mut grammar.rules).into_iter().enumerate() {
        place = matching.old_rule(RuleId(id)).unwrap_or(place);
        rules.push((place, RuleId(id), rule));
    }
    rules.retain(|(_, id, _)| used.contains(id));
    rules.sort_by_key(|(place, id, _)| (*id != matching.start, *place));
    for (position, (_, id, _)) in rules.iter().enumerate() {
        moved[id.0] = RuleId(position);
    }
    grammar.rules = rules.into_iter().map(|(_, _, rule)| rule).collect();
    grammar.renumber_rules(|id| moved[id.0]);
}

/// Keeps the comments at the top, and moves there those whose rule or token is gone.
fn keep_comments(old: &Grammar, new: &mut Grammar) {
    let mut top: Vec<String> = old.comments.iter().filter(|line| !is_seal(line)).cloned().collect();
    top.extend(new.comments.iter().filter(|line| !old.comments.contains(line)).cloned());
    let placed: Vec<&[String]> = commented(new).map(|(_, comments)| comments).collect();
    for (name, comments) in commented(old).filter(|(_, comments)| !placed.contains(comments)) {
        top.push(format!("About {name}, which is gone:"));
        top.extend_from_slice(comments);
    }
    new.comments = top;
}

/// The rules, tokens and fragments that have comments.
fn commented(grammar: &Grammar) -> impl Iterator<Item = (String, &[String])> {
    let rules = grammar.rules.iter().map(|rule| (rule.name.clone(), rule.comments.as_slice()));
    let tokens = grammar.tokens.iter().enumerate();
    let tokens = tokens.map(|(id, token)| (grammar.token_label(TokenId(id)), &token.comments[..]));
    let fragments = grammar.fragments.iter().map(|it| (it.name.clone(), it.comments.as_slice()));
    rules.chain(tokens).chain(fragments).filter(|(_, comments)| !comments.is_empty())
}

/// Each name of a rule, a token or a fragment, and each label as `rule.label`.
fn names(grammar: &Grammar) -> BTreeSet<String> {
    let mut names: BTreeSet<String> =
        grammar.tokens.iter().flat_map(|it| it.name.clone()).collect();
    names.extend(grammar.fragments.iter().map(|it| it.name.clone()));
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
