//! Which stretches of a row of pieces each part of a grammar can match, and which it would have to.
//!
//! This is the inside-outside algorithm with truth values. Where the rest of a grammar leaves a
//! stretch to a part that cannot match it, one edit of that part mends the whole row.

use std::ops::Range;

use ostend_grammar::{Count, Expr, Fixity, Operators, Rule, RuleId};
use rustc_hash::FxHashMap;

use super::site::{Part, Site};
use crate::present::expr::parts;

/// The most pieces in a row.
pub const LONGEST: usize = 63;

/// A set of stretches: for each start, a bit for each end.
#[derive(Clone, PartialEq, Eq)]
pub struct Spans(Vec<u64>);

fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        next
    })
}

impl Spans {
    pub fn contains(&self, span: &Range<usize>) -> bool {
        self.0[span.start] >> span.end & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&ends| ends == 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().enumerate().flat_map(|(start, &ends)| bits(ends).map(move |end| start..end))
    }

    fn or(mut self, other: &Self) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
        self
    }

    /// The stretches that both have.
    pub fn and(mut self, other: &Self) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own &= other);
        self
    }

    /// One of these, and then one of `next`.
    pub fn then(mut self, next: &Self) -> Self {
        self.0.iter_mut().for_each(|ends| *ends = bits(*ends).fold(0, |all, at| all | next.0[at]));
        self
    }

    fn optional(mut self) -> Self {
        self.0.iter_mut().enumerate().for_each(|(start, ends)| *ends |= 1 << start);
        self
    }

    fn star(mut self) -> Self {
        for start in (0..self.0.len()).rev() {
            self.0[start] = bits(self.0[start]).fold(1 << start, |all, at| all | self.0[at]);
        }
        self
    }

    /// What is left of these without one of `before` at the start and one of `after` at the end.
    fn between(&self, before: &Self, after: &Self) -> Self {
        let mut left = vec![0; self.0.len()];
        for (start, &ends) in self.0.iter().enumerate().filter(|it| *it.1 != 0) {
            let rests = after.0.iter().enumerate().filter(|it| it.1 & ends != 0);
            let rests = rests.fold(0u64, |all, (at, _)| all | 1 << at);
            bits(before.0[start]).for_each(|at| left[at] |= rests >> at << at);
        }
        Spans(left)
    }
}

/// What each token and rule matches in one row.
pub struct Chart {
    length: usize,
    symbols: FxHashMap<Expr, Spans>,
}

impl Chart {
    /// A chart of at most [`LONGEST`] pieces, in which nothing matches yet.
    pub fn new(length: usize) -> Self {
        Chart { length, symbols: FxHashMap::default() }
    }

    /// Notes that a token or a rule matches a stretch.
    pub fn insert(&mut self, symbol: Expr, span: Range<usize>) {
        let nothing = self.spans([]);
        self.symbols.entry(symbol).or_insert(nothing).0[span.start] |= 1 << span.end;
    }

    fn spans(&self, all: impl IntoIterator<Item = Range<usize>>) -> Spans {
        let mut rows = vec![0; self.length + 1];
        all.into_iter().for_each(|span| rows[span.start] |= 1 << span.end);
        Spans(rows)
    }

    /// The one stretch that is the whole row.
    pub fn whole(&self) -> Spans {
        self.spans(std::iter::once(0..self.length))
    }

    /// Whether `expr` matches the whole row.
    pub fn matches(&self, expr: &Expr) -> bool {
        self.inside(expr).contains(&(0..self.length))
    }

    /// Works out what the rules match. For each, gives the stretches that the others leave to it.
    pub fn complete(&mut self, rules: &[Rule]) -> Vec<Spans> {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, rule) in rules.iter().enumerate().rev() {
                let spans = self.inside(&rule.body);
                changed |=
                    self.symbols.insert(Expr::Rule(RuleId(id)), spans.clone()) != Some(spans);
            }
        }
        let mut outside = vec![self.spans([]); rules.len()];
        let mut pending = vec![(&Expr::Rule(RuleId(0)), self.whole())];
        while let Some((expr, spans)) = pending.pop() {
            if let Expr::Rule(rule) = expr {
                let wider = spans.or(&outside[rule.0]);
                if wider != outside[rule.0] {
                    outside[rule.0] = wider.clone();
                    pending.push((&rules[rule.0].body, wider));
                }
            } else if !spans.is_empty() && !matches!(expr, Expr::Ahead(_)) {
                let children = expr.children().iter().enumerate();
                pending.extend(children.map(|(at, it)| (it, self.of_child(expr, &spans, at))));
            }
        }
        outside
    }

    /// The stretches that `expr` matches, whatever way a parser would prefer.
    pub fn inside(&self, expr: &Expr) -> Spans {
        match expr {
            Expr::Token(_) | Expr::Rule(_) => {
                self.symbols.get(expr).cloned().unwrap_or_else(|| self.spans([]))
            }
            Expr::Echo(_) => self.spans((0..self.length).map(|at| at..at + 1)),
            Expr::Ahead(_) => self.row(&[]),
            Expr::Sequence(parts) => self.row(parts),
            Expr::Choice(ways) => self.any(ways),
            Expr::Labelled(_, body) => self.inside(body),
            Expr::Repeat { body, count, .. } => match (self.inside(body), count) {
                (once, Count::Optional) => once.optional(),
                (once, Count::Any) => once.star(),
                (once, Count::AtLeastOne) => once.clone().star().then(&once),
            },
            Expr::List { parts, trailing } => {
                let [item, separator] = parts.each_ref().map(|it| self.inside(it));
                let list = item.clone().then(&separator).star().then(&item);
                if *trailing { list.then(&separator.optional()) } else { list }
            }
            Expr::Operators(table) => {
                let [unit, infix] = [self.unit(table), self.level(table, Fixity::Left)];
                unit.clone().then(&infix).star().then(&unit)
            }
        }
    }

    /// The stretches that are left to a site, given those that are left to its whole body.
    pub fn outside(&self, body: &Expr, mut spans: Spans, site: &Site) -> Spans {
        let mut host = body;
        for &child in &site.path {
            (spans, host) = (self.of_child(host, &spans, child), &host.children()[child]);
        }
        match (&site.part, host) {
            (Part::Run(run), _) => self.of_run(parts(host), &spans, run),
            (&Part::Operator(fixity), Expr::Operators(table)) => {
                self.of_operator(table, &spans, Some(fixity))
            }
            _ => self.spans([]),
        }
    }

    fn of_run(&self, parts: &[Expr], spans: &Spans, run: &Range<usize>) -> Spans {
        spans.between(&self.row(&parts[..run.start]), &self.row(&parts[run.end..]))
    }

    fn of_child(&self, expr: &Expr, spans: &Spans, child: usize) -> Spans {
        match expr {
            _ if spans.is_empty() => spans.clone(),
            Expr::Sequence(parts) => self.of_run(parts, spans, &(child..child + 1)),
            Expr::Repeat { body, count: Count::Any | Count::AtLeastOne, .. } => {
                let rounds = self.inside(body).star();
                spans.between(&rounds, &rounds)
            }
            Expr::List { parts, trailing } => {
                let [item, separator] = parts.each_ref().map(|it| self.inside(it));
                let (nothing, rounds) = (self.row(&[]), item.clone().then(&separator).star());
                let (list, rest) = (rounds.clone().then(&item), self.inside(expr));
                let rest = if *trailing { rest.optional() } else { rest };
                match child {
                    0 => spans.between(&rounds, &separator.then(&rest).or(&nothing)),
                    _ => spans.between(&list, &rest),
                }
            }
            Expr::Operators(table) => {
                let fixities = table.levels().flat_map(|it| it.1.iter().map(move |_| it.0));
                let fixity = child.checked_sub(1).and_then(|at| fixities.into_iter().nth(at));
                self.of_operator(table, spans, fixity)
            }
            _ => spans.clone(),
        }
    }

    /// What is left to an operator of this fixity, or else to the operand.
    fn of_operator(&self, table: &Operators, spans: &Spans, fixity: Option<Fixity>) -> Spans {
        let (unit, infix) = (self.unit(table), self.level(table, Fixity::Left));
        let (before, after) = (unit.clone().then(&infix).star(), infix.then(&unit).star());
        let own = spans.between(&before, &after);
        let [prefixes, postfixes] =
            [Fixity::Prefix, Fixity::Postfix].map(|it| self.level(table, it).star());
        match fixity {
            None => own.between(&prefixes, &postfixes),
            Some(Fixity::Prefix) => own.between(&prefixes, &unit),
            Some(Fixity::Postfix) => own.between(&unit, &postfixes),
            Some(_) => own.between(&unit, &unit),
        }
    }

    /// An operand with its prefix and postfix operators.
    fn unit(&self, table: &Operators) -> Spans {
        let lead = self.level(table, Fixity::Prefix).star().then(&self.inside(table.operand()));
        lead.then(&self.level(table, Fixity::Postfix).star())
    }

    /// The operators that stand where one of this fixity does.
    fn level(&self, table: &Operators, fixity: Fixity) -> Spans {
        self.any(table.with_fixity(|it| it == fixity || it.is_infix() && fixity.is_infix()))
    }

    fn row(&self, parts: &[Expr]) -> Spans {
        let longer =
            |row: Spans, part| if row.is_empty() { row } else { row.then(&self.inside(part)) };
        parts.iter().fold(self.spans([]).optional(), longer)
    }

    fn any<'e>(&self, ways: impl IntoIterator<Item = &'e Expr>) -> Spans {
        ways.into_iter().fold(self.spans([]), |all, way| all.or(&self.inside(way)))
    }
}
