//! A grammar while it is being rewritten: bodies without names.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Count, Expr, Fixity, Operators, RuleId, TokenSet};

use super::term::{Factoring, Term};
use crate::network::graph::{self, Numbering};

/// The first body is that of the start rule. A rule that can match nothing is used only with `?`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    pub bodies: Vec<Term>,
    pub restrictions: Vec<Restriction>,
    /// The rules on which the oracle makes a check that no restriction states.
    pub unchecked: Vec<RuleId>,
    /// The `operators` rules. The body of each only lists its symbols.
    pub tables: Vec<Table>,
}

/// What an `operators` rule matches. The operand and each operator is a token or a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub rule: RuleId,
    pub operand: Term,
    /// The loosest comes first.
    pub levels: Vec<(Fixity, Vec<Term>)>,
}

impl Table {
    /// The operand, and then the operators.
    pub fn symbols(&self) -> impl Iterator<Item = &Term> {
        [&self.operand].into_iter().chain(self.levels.iter().flat_map(|level| &level.1))
    }

    fn symbols_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        [&mut self.operand].into_iter().chain(self.levels.iter_mut().flat_map(|it| &mut it.1))
    }

    /// What it matches if every operator chains: `unit (infix unit)*`, where a unit is
    /// `prefix* operand postfix*`.
    pub fn without_levels(&self) -> Term {
        let any = |test: fn(Fixity) -> bool| {
            let operators = self.levels.iter().filter(|it| test(it.0)).flat_map(|it| it.1.clone());
            Term::choice(operators, Factoring::Gentle)
        };
        let unit = Term::sequence([
            any(|it| it == Fixity::Prefix).repeated(Count::Any),
            self.operand.clone(),
            any(|it| it == Fixity::Postfix).repeated(Count::Any),
        ]);
        let round = Term::sequence([any(Fixity::is_infix), unit.clone()]);
        Term::sequence([unit, round.repeated(Count::Any)])
    }

    /// The body of the rule, with its levels marked as assumed.
    pub fn expr(&self) -> Expr {
        let symbol = |term: &Term| match *term {
            Term::Token(token) => Expr::Token(token),
            Term::Rule(rule) => Expr::Rule(rule),
            _ => Expr::Sequence(Vec::new()),
        };
        let levels = self.levels.iter().map(|it| (it.0, it.1.iter().map(symbol).collect()));
        let mut operators = Operators::new(symbol(&self.operand), levels);
        operators.assumed = true;
        Expr::Operators(Box::new(operators))
    }
}

/// A token or a rule whose nearest ancestor in either list must be one of `inside`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restriction {
    pub subject: Term,
    pub inside: Vec<RuleId>,
    pub not_across: Vec<RuleId>,
}

impl Rules {
    /// How deeply a body may nest before a part of it has to be a rule.
    pub const DEEPEST: usize = 24;
    /// Nothing is spelled out in a body with more terms than this, which keeps rewriting cheap.
    const LARGEST: usize = 1_000;

    pub fn of(bodies: Vec<Term>) -> Self {
        Self { bodies, ..Self::default() }
    }

    /// Whether a restriction or a check is on a rule's own phrases.
    pub fn is_subject(&self, rule: RuleId) -> bool {
        self.unchecked.contains(&rule)
            || self.restrictions.iter().any(|it| it.subject == Term::Rule(rule))
    }

    /// Whether a rule means more than its body, so that neither may stand for the other.
    pub fn is_pinned(&self, rule: RuleId) -> bool {
        let mut ancestors =
            self.restrictions.iter().flat_map(|it| it.inside.iter().chain(&it.not_across));
        self.is_subject(rule) || self.table(rule).is_some() || ancestors.any(|&it| it == rule)
    }

    /// The table of an `operators` rule.
    pub fn table(&self, rule: RuleId) -> Option<&Table> {
        self.tables.iter().find(|table| table.rule == rule)
    }

    /// Puts a table in place of its rule's body.
    pub fn add_table(&mut self, table: Table) {
        self.bodies[table.rule.0] = Term::sequence(table.symbols().cloned());
        self.tables.push(table);
    }

    /// The table in which a rule is the operand or an operator.
    pub fn table_with(&self, rule: RuleId) -> Option<&Table> {
        self.tables.iter().find(|table| table.symbols().any(|it| *it == Term::Rule(rule)))
    }

    /// For each rule, the tokens that can start it.
    pub fn first_tokens(&self) -> Vec<TokenSet> {
        let (mut first, mut changed) = (vec![TokenSet::new(); self.bodies.len()], true);
        while std::mem::take(&mut changed) {
            for (id, body) in self.bodies.iter().enumerate().rev() {
                let levels = self.table(RuleId(id)).into_iter().flat_map(|table| &table.levels);
                let prefixes = levels.filter(|it| it.0 == Fixity::Prefix).flat_map(|it| &it.1);
                for term in prefixes.chain([body]) {
                    let tokens = term.first_tokens(&first);
                    changed |= first[id].union_with(&tokens);
                }
            }
        }
        first
    }

    /// Makes the first of some `other` rules the body of `own`, and adds the rest. Their tokens
    /// stand for `leaves`.
    pub fn graft(&mut self, own: RuleId, other: Self, leaves: &[Term]) {
        let offset = self.bodies.len() - 1;
        let mut bodies = other.bodies.into_iter().map(|body| {
            body.rewrite(Factoring::Gentle, &mut |term| match term {
                Term::Token(symbol) => leaves[symbol.0].clone(),
                Term::Rule(RuleId(0)) => Term::Rule(own),
                Term::Rule(helper) => Term::Rule(RuleId(offset + helper.0)),
                other => other,
            })
        });
        self.bodies[own.0] = bodies.next().unwrap_or(Term::EMPTY);
        self.bodies.extend(bodies);
    }

    /// Lets a restriction name a token, where its subject is that token and nothing else reads it.
    pub fn restrict_tokens(&mut self) {
        for Restriction { subject, .. } in &mut self.restrictions {
            if let Term::Rule(rule) = *subject
                && let token @ Term::Token(_) = &self.bodies[rule.0]
                && self.bodies.iter().flat_map(Term::preorder).filter(|it| *it == token).count()
                    == 1
            {
                *subject = token.clone();
            }
        }
    }

    pub fn add(&mut self, body: Term) -> RuleId {
        self.bodies.push(body);
        RuleId(self.bodies.len() - 1)
    }

    /// How much there is to read.
    pub fn weight(&self) -> usize {
        self.bodies.iter().map(Term::weight).sum()
    }

    /// For each rule, those that it uses, as often as it does.
    pub fn graph(&self) -> Vec<Vec<usize>> {
        self.bodies.iter().map(|body| body.rules().map(|id| id.0).collect()).collect()
    }

    /// Applies [`Term::rewrite`] to every body.
    pub fn rewrite(&mut self, mut change: impl FnMut(Term) -> Term) {
        for body in &mut self.bodies {
            *body = std::mem::replace(body, Term::EMPTY).rewrite(Factoring::Gentle, &mut change);
        }
    }

    /// Drops the rules that nothing reaches, and puts those that a rule is first to use side by
    /// side, before their own parts.
    pub fn sort(&mut self) {
        let mut order = Numbering::starting_with(0);
        let mut pending = vec![0];
        while let Some(rule) = pending.pop() {
            let known = order.len();
            self.bodies[rule].rules().for_each(|used| _ = order.number(used.0));
            pending.extend(order[known..].iter().rev());
        }
        self.tables.retain(|table| order.contains(&table.rule.0));
        let mut number = vec![RuleId(0); self.bodies.len()];
        order.iter().enumerate().for_each(|(new, &old)| number[old] = RuleId(new));
        let take = |old: usize| std::mem::replace(&mut self.bodies[old], Term::EMPTY);
        self.bodies = order.iter().copied().map(take).collect();
        self.renumber(&number);
    }

    /// Moves a term into a rule of its own, and gives what stands for it.
    pub fn lift(&mut self, term: Term) -> Term {
        let is_nullable = term.is_nullable();
        let rule = Term::Rule(self.add(Term::choice(term.into_filled(), Factoring::Gentle)));
        rule.optional_if(is_nullable)
    }

    /// Spells out each rule that `wanted` picks, given its body and how often it is used, unless
    /// it calls itself or would make a body too large.
    pub fn inline(&mut self, wanted: impl Fn(&Term, usize) -> bool) {
        loop {
            let before = self.bodies.len();
            self.merge_equal();
            let count = self.bodies.len();
            let mut users = graph::reversed(&self.graph());
            for id in (1..count).rev() {
                let body = &self.bodies[id];
                let fits = |&user: &usize| {
                    let (outer, inner) = (&self.bodies[user], body);
                    let small =
                        || outer.preorder().chain(inner.preorder()).nth(Self::LARGEST).is_none();
                    let shallow = || outer.depth() + inner.depth() <= Self::DEEPEST;
                    user != id && (body.is_leaf() || small() && shallow())
                };
                if wanted(body, users[id].len())
                    && !self.is_pinned(RuleId(id))
                    && (body.is_leaf() || self.table_with(RuleId(id)).is_none())
                    && users[id].iter().all(fits)
                {
                    let body = std::mem::replace(&mut self.bodies[id], Term::EMPTY);
                    let symbols = self.tables.iter_mut().flat_map(Table::symbols_mut);
                    symbols.for_each(|it| it.substitute(RuleId(id), &body, Factoring::Gentle));
                    let own = std::mem::take(&mut users[id]);
                    body.rules().for_each(|used| users[used.0].retain(|&user| user != id));
                    body.rules().for_each(|used| users[used.0].extend(&own));
                    for user in own.into_iter().collect::<BTreeSet<_>>() {
                        self.bodies[user].substitute(RuleId(id), &body, Factoring::Gentle);
                    }
                }
            }
            self.sort();
            if self.bodies.len() == before {
                return;
            }
        }
    }

    /// Keeps one of each set of rules that differ in name only, and no start rule that merely
    /// names another.
    fn merge_equal(&mut self) {
        self.sort();
        let mut first_with: BTreeMap<Term, RuleId> = BTreeMap::new();
        let mut number = Vec::new();
        for (index, body) in self.bodies.iter().enumerate() {
            let mut key = body.clone();
            key.substitute(RuleId(index), &Term::Rule(RuleId(usize::MAX)), Factoring::Gentle);
            let own = RuleId(index);
            number.push(if self.is_pinned(own) {
                own
            } else {
                *first_with.entry(key).or_insert(own)
            });
        }
        if let Term::Rule(real) = self.bodies[0]
            && !self.is_pinned(RuleId(0))
        {
            self.bodies.swap(0, real.0);
            number.iter_mut().filter(|it| **it == real).for_each(|it| *it = RuleId(0));
        }
        self.renumber(&number);
        self.sort();
    }

    fn renumber(&mut self, number: &[RuleId]) {
        if number.iter().enumerate().any(|(old, new)| old != new.0) {
            let change = |it| if let Term::Rule(id) = it { Term::Rule(number[id.0]) } else { it };
            self.rewrite(change);
            for Restriction { subject, inside, not_across } in &mut self.restrictions {
                *subject = change(subject.clone());
                inside.iter_mut().chain(not_across).for_each(|id| *id = number[id.0]);
            }
            self.unchecked.iter_mut().for_each(|id| *id = number[id.0]);
            for table in &mut self.tables {
                table.rule = number[table.rule.0];
                table.symbols_mut().for_each(|symbol| *symbol = change(symbol.clone()));
            }
        }
    }
}
