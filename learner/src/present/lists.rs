//! Writes separated lists with `%` and `%%`, so that their items are siblings in the tree.

use ostend_grammar::{Count, Expr, Grammar, Role, RuleId};

use super::expr::{choice, parts, sequence, ways};
use super::look::Class;
use super::term::Term;
use super::vocabulary::Vocabulary;

/// Rewrites a grammar that has no conflict, and keeps it so.
pub fn find(grammar: &mut Grammar, vocabulary: &Vocabulary) {
    let lists = Lists { vocabulary };
    for rule in (0..grammar.rules.len()).map(RuleId).rev() {
        let is_named = grammar.named_rules().any(|it| it == rule);
        let is_settled = |it: &Grammar| it.conflicts().is_ok_and(|it| it.is_empty());
        if !is_named && let Some(looped) = lists.loops(grammar, rule).into_iter().find(is_settled) {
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

    /// The ways to write a grammar with a loop for a rule that calls itself last, the best first.
    fn loops(&self, grammar: &Grammar, rule: RuleId) -> Vec<Grammar> {
        let (body, call) = (&grammar.rules[rule.0].body, Expr::Rule(rule));
        if !body.preorder().any(|it| *it == call) {
            return Vec::new();
        }
        let with_body = |looped: Expr| {
            let mut grammar = grammar.clone();
            grammar.rules[rule.0].body = looped.clone();
            // The list was a rule only for the sake of the recursion.
            if rule.0 == 0 || uses(&grammar, rule) != 1 || matches!(looped, Expr::Choice(_)) {
                return Some(grammar);
            }
            inlined(grammar, rule, &call, &looped)
        };
        let whole = |is_marked| self.looped(body, &call, is_marked).and_then(with_body);
        let tail = || {
            let maybe = repeat(call.clone(), Count::Optional);
            let is_own = uses(grammar, rule) == 2 || follows_its_item(grammar, rule);
            let tail = looped_tail(body, &maybe).filter(|_| is_own && rule.0 > 0)?;
            inlined(grammar.clone(), rule, &maybe, &tail)
        };
        let marked = || self.is_enclosed(grammar, rule).then(|| whole(true))?;
        [whole(false), tail(), marked()].into_iter().flatten().collect()
    }

    /// Whether a closing bracket follows each list of a rule, and one token settles its decisions.
    /// Then a look ahead for the next item goes the way that the rule would.
    fn is_enclosed(&self, grammar: &Grammar, rule: RuleId) -> bool {
        let (body, call) = (&grammar.rules[rule.0].body, Expr::Rule(rule));
        let is_plain = |expr: &Expr| match *expr {
            // What a contextual token wins depends on what else may come, which a mark leaves out.
            Expr::Token(token) => grammar.tokens[token.0].role == Role::Global,
            Expr::Labelled(..) | Expr::Echo(_) | Expr::Ahead(_) => false,
            _ => true,
        };
        let is_closed = |pair: &&[Expr]| {
            *optional(&pair[0]).unwrap_or(&pair[0]) == call
                && is_plain(&pair[1])
                && matches!(pair[1], Expr::Token(it) if self.vocabulary.nesting(&Term::Token(it)) < 0)
        };
        let exprs = grammar.rules.iter().flat_map(|it| it.body.preorder());
        let closed = exprs.flat_map(|it| parts(it).windows(2)).filter(is_closed);
        closed.count() + 1 == uses(grammar, rule)
            && rule.0 > 0
            && body.preorder().all(is_plain)
            && {
                let mut greedy = grammar.clone();
                greedy.mark_greedy_ll1();
                greedy.rules[rule.0].body == *body
            }
    }

    /// `r = last | x (s r?)?` is `last | x (s x)* (s last?)?`, also without `last` or the inner
    /// `?`.
    ///
    /// No number of tokens sees past a separator such as `"," NEWLINE*`. If it `is_marked`, a round
    /// starts with a look ahead for its item.
    fn looped(&self, body: &Expr, call: &Expr, is_marked: bool) -> Option<Expr> {
        let (own, last): (Vec<_>, Vec<_>) =
            ways(body).iter().cloned().partition(|way| way.preorder().any(|it| it == call));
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
            && last.iter().all(|it| it.children().is_empty())
            && (!is_marked || last.is_empty() && item[0].children().is_empty());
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
        let mark = Expr::Ahead(Box::new(sequence([separator, &item[..1]].concat())));
        let mark = Vec::from_iter(is_marked.then_some(mark));
        let rounds = repeat(sequence([&mark, separator, item].concat()), Count::Any);
        let list = sequence(item.iter().cloned().chain([rounds]).chain(ending).collect());
        Some(choice([list].into_iter().chain(last).collect()))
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

/// With `r = a r? | b`, `r?` is `a* b?`. So it is `(s x)* s?` for `r = s (x r?)?`.
fn looped_tail(body: &Expr, maybe: &Expr) -> Option<Expr> {
    let is_bound = |it: &Expr| matches!(it, Expr::Labelled(..) | Expr::Echo(_));
    let [again, done] = split(body, maybe).filter(|_| !body.preorder().any(is_bound))?;
    let part = |ways: Vec<Vec<Expr>>, count| {
        (!ways.is_empty()).then(|| repeat(choice(ways.into_iter().map(sequence).collect()), count))
    };
    let both = part(again, Count::Any).into_iter().chain(part(done, Count::Optional));
    Some(sequence(both.collect()))
}

/// The ways through an expression that end in `maybe`, without that, and the other ways.
fn split(expr: &Expr, maybe: &Expr) -> Option<[Vec<Vec<Expr>>; 2]> {
    let calls = |expr: &Expr| expr.preorder().any(|it| maybe.children().contains(it));
    let is_mark = |expr: &Expr| matches!(parts(expr).first(), Some(Expr::Ahead(_)));
    match expr {
        _ if expr == maybe => Some([vec![Vec::new()], Vec::new()]),
        _ if !calls(expr) => Some([Vec::new(), vec![parts(expr).to_vec()]]),
        Expr::Choice(ways) if !ways.iter().any(is_mark) => {
            let all = ways.iter().map(|way| split(way, maybe)).collect::<Option<Vec<_>>>()?;
            Some([0, 1].map(|side| all.iter().flat_map(|it| it[side].clone()).collect()))
        }
        Expr::Sequence(all) if !is_mark(expr) => {
            let (last, head) = all.split_last().filter(|it| !it.1.iter().any(calls))?;
            let after_head =
                |ways: Vec<Vec<Expr>>| ways.into_iter().map(|way| [head, &way].concat()).collect();
            Some(split(last, maybe)?.map(after_head))
        }
        _ => {
            let [again, done] = split(optional(expr)?, maybe)?;
            Some([again, [done, vec![Vec::new()]].concat()])
        }
    }
}

/// The grammar with `new` for each `old` use of a rule, and without that rule, if it has no other.
fn inlined(mut grammar: Grammar, rule: RuleId, old: &Expr, new: &Expr) -> Option<Grammar> {
    grammar.rules[rule.0].body = Expr::Sequence(Vec::new());
    replace(&mut grammar, old, new);
    (uses(&grammar, rule) == 0).then_some(())?;
    grammar.rules.remove(rule.0);
    grammar.renumber_rules(|id| RuleId(id.0 - usize::from(id > rule)));
    Some(grammar)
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
