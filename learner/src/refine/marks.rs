//! Putting labels, and rules that were split off by hand, back around the same symbols.
//!
//! An earlier rule is read as a row of symbols with marks over stretches of it: its labels, and
//! its uses of rules that the new grammar lacks, written out in place. The row is aligned with that
//! of the new rule, and each mark goes around the part that holds its symbols and no others. First
//! the new rule is brought closer to the earlier one's shape, so that code which uses it still fits.

use std::cmp::Reverse;
use std::ops::Range;

use ostend_grammar::{Expr, Grammar, Rule, RuleId};

use super::matching::{Matching, assign, pairs};

/// Rules are written out in place only while a row is shorter than this.
const MAX_ROW: usize = 500;
/// How many new rules deep a rule is written out.
const MAX_NESTING: usize = 3;
/// How many neighbours on each side tell one use of a symbol from another.
const CONTEXT: usize = 6;

/// Marks up `new` like `old`, and adds to `matching` the rules that this brings back.
pub fn transfer(old: &Grammar, new: &mut Grammar, matching: &mut Matching) {
    let mut bodies: Vec<(RuleId, RuleId)> = Vec::new();
    for (old_id, new_id) in matching.rules.iter().enumerate() {
        bodies.extend(new_id.map(|new_id| (new_id, RuleId(old_id))));
    }
    // An earlier start rule that only wraps the new one comes back too.
    if matching.rules[0].is_none() && matching.old_rule(RuleId(0)).is_some() {
        let start = RuleId(new.rules.len());
        new.rules.push(Rule { body: Expr::Rule(RuleId(0)), ..old.rules[0].clone() });
        (matching.rules[0], matching.start) = (Some(start), start);
        bodies.push((start, RuleId(0)));
    }
    let before = matching.clone();
    let learned = new.clone();
    // An `operators` rule has no place for a label or for a part of a rule.
    bodies.retain(|(id, _)| !matches!(learned.rules[id.0].body, Expr::Operators(_)));
    for (new_id, old_id) in bodies {
        let mut row =
            Row { old, matching: &before, symbols: vec![], marks: vec![], within: vec![] };
        row.read(&old.rules[old_id.0].body);
        let mut body = new.rules[new_id.0].body.clone();
        row.write_out(&mut body, &learned, &mut Vec::new());
        drop_labels(&mut body);
        row.order_alternatives(&mut body);
        row.mark(&mut body);
        split_off(&mut body, old, new, matching);
        new.rules[new_id.0].body = body;
    }
}

/// Drops the learner's labels, which would rename accessors. Those that are echoed must stay.
fn drop_labels(body: &mut Expr) {
    let echoes = Vec::from_iter(body.preorder().filter(|it| matches!(it, Expr::Echo(_))).cloned());
    body.for_each_mut(|expr| {
        while let Expr::Labelled(label, inner) = expr
            && !echoes.contains(&Expr::Echo(label.clone()))
        {
            *expr = (**inner).clone();
        }
    });
}

/// A label, or the number of an earlier rule, over a stretch of a row.
struct Mark {
    name: String,
    symbols: Range<usize>,
    /// Whether it is around a repeat, rather than inside one.
    repeats: bool,
    /// Whether it is a label around a choice, which then takes in new alternatives.
    labels_choice: bool,
}

struct Row<'a> {
    old: &'a Grammar,
    matching: &'a Matching,
    /// The earlier rule's symbols in the new grammar's terms, if it has them.
    symbols: Vec<Option<Expr>>,
    /// Outer marks come first.
    marks: Vec<Mark>,
    /// The rules that are being written out.
    within: Vec<RuleId>,
}

impl Row<'_> {
    fn read(&mut self, expr: &Expr) {
        match *expr {
            Expr::Token(id) => self.symbols.push(self.matching.tokens[id.0].map(Expr::Token)),
            Expr::Rule(id) => match self.matching.rules[id.0] {
                None if !self.within.contains(&id) && self.symbols.len() < MAX_ROW => {
                    self.within.push(id);
                    self.read_marked(id.0.to_string(), &self.old.rules[id.0].body);
                    self.within.pop();
                }
                new => self.symbols.push(new.map(Expr::Rule)),
            },
            Expr::Echo(_) => self.symbols.push(Some(anonymous(expr))),
            Expr::Labelled(ref label, ref body) => self.read_marked(label.clone(), body),
            _ => expr.children().iter().for_each(|child| self.read(child)),
        }
    }

    fn read_marked(&mut self, name: String, body: &Expr) {
        let (index, start) = (self.marks.len(), self.symbols.len());
        let repeats = matches!(body, Expr::Repeat { .. });
        let labels_choice = matches!(body, Expr::Choice(_)) && earlier_rule(&name).is_none();
        self.marks.push(Mark { name, symbols: start..start, repeats, labels_choice });
        self.read(body);
        self.marks[index].symbols.end = self.symbols.len();
    }

    /// Writes out in `expr` the rules of `new` that stand for what this row has in place.
    fn write_out(&self, expr: &mut Expr, new: &Grammar, within: &mut Vec<RuleId>) {
        let Expr::Rule(id) = *expr else {
            return expr.children_mut().iter_mut().for_each(|it| self.write_out(it, new, within));
        };
        let body = &new.rules[id.0].body;
        let is_new = self.matching.old_rule(id).is_none() && !within.contains(&id);
        let known = symbols(body).filter(|it| self.symbols.contains(&Some(anonymous(it)))).count();
        let is_recursive = symbols(body).any(|symbol| symbol == expr);
        if is_new
            && !is_recursive
            && !matches!(body, Expr::Operators(_))
            && new.named_rules().all(|named| named != id)
            && within.len() < MAX_NESTING
            && 2 * known > symbols(body).count()
        {
            *expr = body.clone();
            within.push(id);
            self.write_out(expr, new, within);
            within.pop();
        }
    }

    /// Puts alternatives in their earlier order, with new ones last.
    fn order_alternatives(&self, body: &mut Expr) {
        /// Sorts within `expr`, whose symbols had the next of the `earlier` positions, and gives
        /// the first of those.
        fn sort(expr: &mut Expr, earlier: &mut impl Iterator<Item = usize>) -> usize {
            if matches!(expr, Expr::Token(_) | Expr::Rule(_) | Expr::Echo(_)) {
                return earlier.next().unwrap_or(usize::MAX);
            }
            let firsts: Vec<usize> =
                expr.children_mut().iter_mut().map(|it| sort(it, earlier)).collect();
            // Alternatives with `&(…)` are tried in order.
            let looks_ahead = |way: &&Expr| way.preorder().any(|it| matches!(it, Expr::Ahead(_)));
            if let Expr::Choice(alternatives) = expr
                && alternatives.iter().filter(looks_ahead).count() < 2
            {
                let mut ranked: Vec<_> = firsts.iter().zip(alternatives.drain(..)).collect();
                ranked.sort_by_key(|(first, _)| **first);
                alternatives.extend(ranked.into_iter().map(|(_, alternative)| alternative));
            }
            firsts.into_iter().min().unwrap_or(usize::MAX)
        }
        let places = self.places_in(body);
        let earlier = |new| places.iter().position(|&at| at == Some(new)).unwrap_or(usize::MAX);
        sort(body, &mut (0..).map(earlier));
    }

    /// For each symbol of the row, its position among those of `body`.
    fn places_in(&self, body: &Expr) -> Vec<Option<usize>> {
        align(&self.symbols, &symbols(body).map(|it| Some(anonymous(it))).collect::<Vec<_>>())
    }

    fn mark(&self, body: &mut Expr) {
        let places = self.places_in(body);
        for mark in &self.marks {
            let own: Vec<usize> = places[mark.symbols.clone()].iter().flatten().copied().collect();
            let Some((&first, &last)) = own.iter().min().zip(own.iter().max()) else { continue };
            let foreign = |at: usize| !own.contains(&at) && places.contains(&Some(at));
            let mut placing = Placing { mark, foreign: &foreign, replaced: None };
            if !placing.wrap(body, 0, first..last + 1) && earlier_rule(&mark.name).is_none() {
                // A label means the same on each symbol as around them all.
                own.iter().for_each(|&at| _ = placing.wrap(body, 0, at..at + 1));
            }
            if let Some(replaced) = placing.replaced {
                rename_echoed(body, &replaced, &mark.name);
            }
        }
    }
}

/// One mark on its way into a new rule.
struct Placing<'a> {
    mark: &'a Mark,
    /// Whether the symbol at a position is known to lie outside the mark.
    foreign: &'a dyn Fn(usize) -> bool,
    /// The learner's own label that the mark has taken the place of.
    replaced: Option<String>,
}

impl Placing<'_> {
    /// Marks the smallest part of `expr`, whose symbols start at `offset`, that holds `wanted`.
    fn wrap(&mut self, expr: &mut Expr, offset: usize, wanted: Range<usize>) -> bool {
        let name = self.mark.name.clone();
        let whole = offset..offset + symbols(expr).count();
        let mut end = offset;
        let spans = expr.children().iter().map(|child| {
            let start = end;
            end += symbols(child).count();
            start..end
        });
        let overlaps = |span: &Range<usize>| span.start < wanted.end && wanted.start < span.end;
        let touched: Vec<_> = spans.enumerate().filter(|(_, span)| overlaps(span)).collect();
        match (&mut *expr, touched.as_slice()) {
            (Expr::Labelled(label, _), _)
                if whole == wanted && earlier_rule(label).or(earlier_rule(&name)).is_none() =>
            {
                self.replaced = Some(std::mem::replace(label, name));
            }
            (Expr::Sequence(parts), [(first, start), .., (last, end)]) => {
                return self.group(parts, *first..last + 1, start.start..end.end, Expr::Sequence);
            }
            (Expr::Choice(_), [_, _, ..])
                if self.mark.labels_choice && !whole.clone().any(self.foreign) =>
            {
                *expr = Expr::Labelled(name, Box::new(expr.clone()));
            }
            (Expr::Choice(parts), [(first, start), .., (last, end)]) => {
                return self.group(parts, *first..last + 1, start.start..end.end, Expr::Choice);
            }
            (Expr::Repeat { .. }, _) if self.mark.repeats && whole == wanted => {
                *expr = Expr::Labelled(name, Box::new(expr.clone()));
            }
            (_, [(index, span)]) => {
                return self.wrap(&mut expr.children_mut()[*index], span.start, wanted);
            }
            _ => *expr = Expr::Labelled(name, Box::new(expr.clone())),
        }
        true
    }

    fn group(
        &self,
        parts: &mut Vec<Expr>,
        chosen: Range<usize>,
        mut symbols: Range<usize>,
        join: fn(Vec<Expr>) -> Expr,
    ) -> bool {
        let is_clean = !symbols.any(self.foreign);
        if is_clean {
            let group = join(parts.drain(chosen.clone()).collect());
            parts.insert(chosen.start, Expr::Labelled(self.mark.name.clone(), Box::new(group)));
        }
        is_clean
    }
}

/// For each symbol of `old`, its position in `new`. Those whose neighbours agree pair off first.
fn align(old: &[Option<Expr>], new: &[Option<Expr>]) -> Vec<Option<usize>> {
    let mut candidates: Vec<(usize, usize)> = pairs(old, new, |a, b| a == b).collect();
    candidates.sort_by_cached_key(|&(a, b)| {
        let agree = |(a, b): &(&Option<Expr>, &Option<Expr>)| a == b;
        let before = old[..a].iter().rev().zip(new[..b].iter().rev()).take(CONTEXT);
        let after = old[a + 1..].iter().zip(&new[b + 1..]).take(CONTEXT);
        Reverse(before.take_while(agree).count() + after.take_while(agree).count())
    });
    assign(old.len(), candidates.into_iter(), |position| position)
}

fn symbols(expr: &Expr) -> impl Iterator<Item = &Expr> {
    expr.preorder().filter(|it| matches!(it, Expr::Token(_) | Expr::Rule(_) | Expr::Echo(_)))
}

/// The symbol, less the name that an echo has.
fn anonymous(symbol: &Expr) -> Expr {
    if matches!(symbol, Expr::Echo(_)) { Expr::Echo(String::new()) } else { symbol.clone() }
}

/// No real label is a number.
fn earlier_rule(mark: &str) -> Option<usize> {
    mark.parse().ok()
}

fn rename_echoed(body: &mut Expr, from: &str, to: &str) {
    if body.preorder().any(|expr| matches!(expr, Expr::Echo(label) if label == from)) {
        body.for_each_mut(|expr| match expr {
            Expr::Echo(label) | Expr::Labelled(label, _) if label == from => to.clone_into(label),
            _ => {}
        });
    }
}

/// Makes rules of the parts of `expr` that are marked as earlier rules.
fn split_off(expr: &mut Expr, old: &Grammar, new: &mut Grammar, matching: &mut Matching) {
    expr.children_mut().iter_mut().for_each(|child| split_off(child, old, new, matching));
    let Expr::Labelled(mark, body) = expr else { return };
    let Some(old_id) = earlier_rule(mark) else { return };
    let id = *matching.rules[old_id].get_or_insert_with(|| {
        new.rules.push(Rule { body: (**body).clone(), ..old.rules[old_id].clone() });
        RuleId(new.rules.len() - 1)
    });
    // Uses of the earlier rule may have grown apart, and the language must not change.
    *expr = if new.rules[id.0].body == **body { Expr::Rule(id) } else { (**body).clone() };
}
