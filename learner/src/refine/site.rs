//! The places in a rule or a regular expression at which an edit can be made.

use std::ops::Range;

use ostend_grammar::{Count, Expr, Fixity, RuleId, TokenId};

use crate::present::expr::{parts, sequence};

/// The most parts of a sequence that one edit covers, unless it goes on to the end.
const LONGEST_RUN: usize = 5;

/// What has a body to edit. That of a token is its regular expression, over characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    Rule(RuleId),
    Token(TokenId),
}

/// A place in a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The children that lead to its host, which is no direct part of a sequence.
    pub path: Vec<usize>,
    pub part: Part,
}

/// Which part of its host a [`Site`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Some neighbouring [`parts`] of the host, or a gap between two.
    Run(Range<usize>),
    /// Where the host, an `operators` rule, has operators that stand as these do.
    Operator(Fixity),
}

impl Site {
    /// Every site of a body. A look ahead has none.
    pub fn all(body: &Expr) -> Vec<Site> {
        let (mut sites, mut pending) = (Vec::new(), vec![(body, Vec::new(), true)]);
        while let Some((expr, path, is_host)) = pending.pop() {
            let mut add = |part| sites.push(Site { path: path.clone(), part });
            let (mut children, length) = (expr.children(), parts(expr).len());
            match expr {
                Expr::Ahead(_) => continue,
                Expr::Operators(_) => {
                    let fixities = [Fixity::Left, Fixity::Prefix, Fixity::Postfix];
                    fixities.into_iter().for_each(|it| add(Part::Operator(it)));
                    children = &children[..1];
                }
                _ if is_host => {
                    let runs = (0..=length).flat_map(|at| (at..=length).map(move |end| at..end));
                    let runs = runs.filter(|run| run.len() <= LONGEST_RUN || run.end == length);
                    runs.for_each(|run| add(Part::Run(run)));
                }
                _ => {}
            }
            pending.extend(children.iter().enumerate().rev().map(|(at, child)| {
                (child, [&path[..], &[at]].concat(), !matches!(expr, Expr::Sequence(_)))
            }));
        }
        sites
    }

    fn host<'e>(&self, body: &'e Expr) -> &'e Expr {
        self.path.iter().fold(body, |expr, &child| &expr.children()[child])
    }

    /// The expression that its host is a child of.
    pub fn parent<'e>(&self, body: &'e Expr) -> Option<&'e Expr> {
        let (_, path) = self.path.split_last()?;
        Some(Site { path: path.to_vec(), part: self.part.clone() }.host(body))
    }

    /// Whether it can match more than once in one phrase.
    pub fn is_in_loop(&self, mut body: &Expr) -> bool {
        self.path.iter().any(|&child| {
            let outer = body;
            body = &outer.children()[child];
            let is_repeated =
                matches!(outer, Expr::Repeat { count, .. } if *count != Count::Optional);
            is_repeated || matches!(outer, Expr::List { .. })
        })
    }

    /// The parts of its host before it, in it and after it.
    pub fn split<'e>(&self, body: &'e Expr) -> [&'e [Expr]; 3] {
        let all = parts(self.host(body));
        match &self.part {
            Part::Run(run) => [&all[..run.start], &all[run.clone()], &all[run.end..]],
            Part::Operator(_) => [&[]; 3],
        }
    }

    /// What stands there. Prefix and postfix operators may be left out, so their site is a gap.
    pub fn content(&self, body: &Expr) -> Expr {
        match (&self.part, body) {
            (Part::Operator(Fixity::Left), Expr::Operators(table)) => {
                Expr::Choice(table.with_fixity(Fixity::is_infix).cloned().collect())
            }
            _ => sequence(self.split(body)[1].to_vec()),
        }
    }

    /// The body with `new` in the place of a run.
    pub fn replaced(&self, body: &Expr, new: &Expr) -> Expr {
        let ([before, _, after], mut body) = (self.split(body), body.clone());
        let host = self.path.iter().fold(&mut body, |expr, &at| &mut expr.children_mut()[at]);
        *host = sequence([before, parts(new), after].concat());
        body
    }
}
