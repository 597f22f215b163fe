//! Writes separated lists with `%` and `%%`, so that their items are siblings in the tree.

use ostend_grammar::{Count, Expr, Grammar, RuleId};

use super::term::Term;
use super::vocabulary::{Class, Vocabulary};

/// Rewrites a grammar that has no conflict, and keeps it so.
pub fn find(grammar: &mut Grammar, vocabulary: &Vocabulary) {
    let lists = Lists { vocabulary };
    for rule in (0..grammar.rules.len()).map(RuleId).rev() {
        let is_named = grammar.named_rules().any(|it| it == rule);
        if let Some(looped) = lists.without_recursion(grammar, rule).filter(|_| !is_named)
            && looped.conflicts().is_ok_and(|it| it.is_empty())
        {
            *grammar = looped;
        }
    }
    grammar.rules.iter_mut().for_each(|rule| lists.shorten(&mut rule.body));
}

struct Lists<'a> {
    vocabulary: &'a Vocabulary,
}

impl Lists<'_> {
    /// Whether these parts are nothing but marks and white space, and not all optional.
    fn are_separator(&self, parts: &[Expr]) -> bool {
        let is_mark = |expr: &Expr| match *expr {
            Expr::Token(token) => {
                let token = &Term::Token(token);
                self.vocabulary.mark(token).is_some() && self.vocabulary.nesting(token) == 0
                    || self.vocabulary.class(token) == Some(Class::Operator)
            }
            Expr::Choice(_) | Expr::Repeat { .. } => true,
            _ => false,
        };
        let is_required =
            |part: &Expr| !matches!(part, Expr::Repeat { count: Count::Any | Count::Optional, .. });
        parts.iter().flat_map(Expr::preorder).all(is_mark) && parts.iter().any(is_required)
    }

    /// The grammar with a loop for a rule that is a list by calling itself last.
    fn without_recursion(&self, grammar: &Grammar, rule: RuleId) -> Option<Grammar> {
        let (body, call) = (&grammar.rules[rule.0].body, Expr::Rule(rule));
        let looped = self.looped(body, &call);
        let tail = self.looped_tail(body, &call).filter(|_| looped.is_none() && rule.0 > 0);
        let mut grammar = grammar.clone();
        if let Some(tail) = tail {
            follows_its_item(&grammar, rule).then_some(())?;
            grammar.rules[rule.0].body = Expr::Sequence(Vec::new());
            replace(&mut grammar, &repeat(call, Count::Optional), &tail);
        } else {
            let looped = looped?;
            grammar.rules[rule.0].body = looped.clone();
            // The list was a rule only for the sake of the recursion.
            if rule.0 == 0 || uses(&grammar, rule) != 1 || matches!(looped, Expr::Choice(_)) {
                return Some(grammar);
            }
            replace(&mut grammar, &call, &looped);
        }
        (uses(&grammar, rule) == 0).then_some(())?;
        grammar.rules.remove(rule.0);
        grammar.renumber_rules(|id| RuleId(id.0 - usize::from(id > rule)));
        Some(grammar)
    }

    /// `r = last | x (s r?)?` is `last | x (s x)* (s last?)?`, also without `last` or the inner `?`.
    fn looped(&self, body: &Expr, call: &Expr) -> Option<Expr> {
        let ways = if let Expr::Choice(ways) = body { ways } else { std::slice::from_ref(body) };
        let (own, last): (Vec<_>, Vec<_>) =
            ways.iter().cloned().partition(|way| way.preorder().any(|it| it == call));
        let [own] = &own[..] else { return None };
        // `r = last | x r` is `x* last`.
        if let [item @ Expr::Rule(_), again] = parts(own)
            && again == call
            && !last.is_empty()
        {
            return Some(sequence(vec![repeat(item.clone(), Count::Any), choice(last)]));
        }
        let (more, item) = parts(own).split_last().filter(|it| !it.1.is_empty())?;
        let (again, separator) = parts(optional(more)?).split_last()?;
        let is_list = optional(again).unwrap_or(again) == call
            && self.are_separator(separator)
            && last.iter().all(|it| it.children().is_empty());
        if !is_list {
            return None;
        }
        let ending = match (last.is_empty(), again == call) {
            (true, true) => None,
            (true, false) => Some(Vec::new()),
            (false, true) => Some(vec![choice(last.clone())]),
            (false, false) => Some(vec![repeat(choice(last.clone()), Count::Optional)]),
        };
        let ending = ending.map(|it| repeat(sequence([separator, &it].concat()), Count::Optional));
        let rounds = repeat(sequence([separator, item].concat()), Count::Any);
        let list = sequence(item.iter().cloned().chain([rounds]).chain(ending).collect());
        Some(choice([list].into_iter().chain(last).collect()))
    }

    /// With `r = s (x r?)?`, `r?` is `(s x)* s?`.
    fn looped_tail(&self, body: &Expr, call: &Expr) -> Option<Expr> {
        let (more, separator) = parts(body).split_last()?;
        let (again, item) = parts(optional(more)?).split_last()?;
        let is_plain = item.iter().flat_map(Expr::preorder).all(|it| it != call);
        (optional(again)? == call && self.are_separator(separator) && is_plain).then(|| {
            let rounds = repeat(sequence([separator, item].concat()), Count::Any);
            Expr::Sequence(vec![rounds, repeat(sequence(separator.to_vec()), Count::Optional)])
        })
    }

    /// Writes each `x (s x)*` as `x % s`, and each `x (s x)* s?` as `x %% s`.
    fn shorten(&self, expr: &mut Expr) {
        expr.children_mut().iter_mut().for_each(|child| self.shorten(child));
        let Expr::Sequence(all) = expr else { return };
        let mut done: Vec<Expr> = Vec::new();
        for part in all.iter().flat_map(parts) {
            if let Some(Expr::List { parts, trailing: trailing @ false }) = done.last_mut()
                && optional(part) == Some(&parts[1])
            {
                *trailing = true;
            } else if let Expr::Repeat { body, count: Count::Any, greedy: false } = part
                && let round = parts(body)
                && let Some(cut) = (1..round.len()).find(|&cut| done.ends_with(&round[cut..]))
                && self.are_separator(&round[..cut])
            {
                let item = sequence(done.split_off(done.len() + cut - round.len()));
                let parts = Box::new([item, sequence(round[..cut].to_vec())]);
                done.push(Expr::List { parts, trailing: false });
            } else {
                done.push(part.clone());
            }
        }
        *expr = sequence(done);
    }
}

/// Whether each use of `r = s (x r?)?` comes after an `x`, so that the two are a list.
fn follows_its_item(grammar: &Grammar, rule: RuleId) -> bool {
    let body = &grammar.rules[rule.0].body;
    let Some(more) = parts(body).last().and_then(optional) else { return false };
    let exprs = grammar.rules.iter().flat_map(|it| it.body.preorder());
    let lists = exprs.flat_map(|it| parts(it).windows(parts(more).len()));
    lists.filter(|&run| run == parts(more)).count() == uses(grammar, rule)
}

fn uses(grammar: &Grammar, rule: RuleId) -> usize {
    let exprs = grammar.rules.iter().flat_map(|it| it.body.preorder());
    exprs.filter(|it| **it == Expr::Rule(rule)).count()
}

/// Replaces `old` everywhere but in `operators` rules, which take only single symbols.
fn replace(grammar: &mut Grammar, old: &Expr, new: &Expr) {
    fn within(expr: &mut Expr, old: &Expr, new: &Expr) {
        if expr == old {
            expr.clone_from(new);
        } else if !matches!(expr, Expr::Operators(_)) {
            expr.children_mut().iter_mut().for_each(|child| within(child, old, new));
        }
    }
    grammar.rules.iter_mut().for_each(|rule| within(&mut rule.body, old, new));
}

/// The parts of a sequence, or else the expression itself.
fn parts(expr: &Expr) -> &[Expr] {
    if let Expr::Sequence(parts) = expr { parts } else { std::slice::from_ref(expr) }
}

/// The `x` of `x?`.
fn optional(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Repeat { body, count: Count::Optional, greedy: false } => Some(body),
        _ => None,
    }
}

fn repeat(body: Expr, count: Count) -> Expr {
    Expr::Repeat { body: Box::new(body), count, greedy: false }
}

fn sequence(parts: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(parts).map_or_else(Expr::Sequence, |[only]| only)
}

fn choice(ways: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(ways).map_or_else(Expr::Choice, |[only]| only)
}
