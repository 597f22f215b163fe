//! Gives the operators of a new grammar the precedence that they have in an earlier one.

use std::collections::BTreeSet;

use ostend_grammar::{Checked, Count, Expr, Fixity, Operators, Pattern, RuleId, TokenId};

/// An operator is known by the tokens that it can start with.
type Starts<'g> = BTreeSet<&'g Pattern>;

/// The levels of one of the earlier grammar's expressions, the loosest first.
pub struct Levels<'g> {
    levels: Vec<(Fixity, Vec<Starts<'g>>)>,
    is_assumed: bool,
    /// They are written as a rule for each level, and not as an `operators` rule.
    pub is_layered: bool,
}

impl<'g> Levels<'g> {
    /// Those of `earlier` that have the most operators of a table of `new`, if any has one.
    pub fn for_table(earlier: &'g Checked, new: &Checked, table: &Operators) -> Option<Self> {
        let all = (0..earlier.grammar().rules.len()).map(|id| Self::of_rule(earlier, RuleId(id)));
        let known = |levels: &Self| {
            let infixes = table.with_fixity(Fixity::is_infix);
            infixes.filter(|it| levels.find(Fixity::Left, &starts(new, it)).is_some()).count()
        };
        all.rev().max_by_key(|it| (known(it), !it.is_layered)).filter(|it| known(it) > 0)
    }

    fn of_rule(checked: &'g Checked, rule: RuleId) -> Self {
        let mut this = Self { levels: Vec::new(), is_assumed: false, is_layered: true };
        let mut next = Some(rule);
        // No rule starts with itself, so this ends.
        while let Some(rule) = next {
            let body = &checked.grammar().rules[rule.0].body;
            if let Expr::Operators(table) = body {
                let level = |(fixity, all): (_, &[Expr])| {
                    (fixity, all.iter().map(|it| starts(checked, it)).collect())
                };
                this.levels.extend(table.levels().map(level));
                (this.is_assumed, this.is_layered) = (table.assumed, false);
                break;
            }
            next =
                this.add_layer(checked, rule, &body.spelled_out().unwrap_or_else(|| body.clone()));
        }
        this
    }

    /// Adds the level of `x (operator y)*` or `x (operator y)?`, and gives the rule `x`.
    fn add_layer(&mut self, checked: &'g Checked, rule: RuleId, body: &Expr) -> Option<RuleId> {
        let Expr::Sequence(parts) = body else { return None };
        let [operand, Expr::Repeat { body: round, count, .. }] = &parts[..] else { return None };
        let Expr::Sequence(round) = bare(round) else { return None };
        let (last, operator) =
            round.split_last().and_then(|(last, rest)| Some((last, rest.first()?)))?;
        let is_same = bare(last) == bare(operand);
        let fixity = match count {
            Count::Optional if is_same && *bare(last) != Expr::Rule(rule) => Fixity::NonAssociative,
            Count::Optional => Fixity::Right,
            _ => Fixity::Left,
        };
        self.levels
            .push((fixity, starts(checked, operator).into_iter().map(|it| [it].into()).collect()));
        if let &Expr::Rule(operand) = bare(operand) { Some(operand) } else { None }
    }

    /// The level of an operator that stands where one of this fixity does, and its place there.
    fn find(&self, fixity: Fixity, starts: &Starts<'_>) -> Option<(usize, usize)> {
        let is_alike = |other: Fixity| other == fixity || other.is_infix() && fixity.is_infix();
        let mut levels = self.levels.iter().enumerate().filter(|(_, level)| is_alike(level.0));
        levels.find_map(|(at, level)| {
            Some((at, level.1.iter().position(|it| !it.is_disjoint(starts))?))
        })
    }

    /// A table of `new` in this order, unless that would change its language.
    ///
    /// An operator that is new joins another of its level, or else follows the level before it.
    pub fn apply(&self, new: &Checked, table: &Operators) -> Option<Operators> {
        let is_flat = self.is_layered && self.levels.len() == 1;
        let (mut ranked, mut before, mut is_assumed) = (Vec::new(), None, self.is_assumed);
        for (number, (fixity, operators)) in table.levels().enumerate() {
            let places =
                Vec::from_iter(operators.iter().map(|it| self.find(fixity, &starts(new, it))));
            let fellow = places.iter().flatten().next().map(|it| it.0);
            let fellow = fellow.or((is_flat && fixity.is_infix()).then_some(0));
            for (operator, place) in operators.iter().zip(places) {
                let level = place.map(|it| it.0).or(fellow);
                let own = level.map_or(fixity, |level| self.levels[level].0);
                let fixity =
                    if [own, fixity].contains(&Fixity::NonAssociative) { fixity } else { own };
                let rank = level.map_or((before, number + 1), |level| (Some(level), 0));
                ranked.push((
                    (rank, fixity),
                    place.map_or(usize::MAX, |it| it.1),
                    operator.clone(),
                ));
                is_assumed |= place.is_none();
            }
            before = fellow.or(before);
        }
        ranked.sort_by_key(|it| (it.0, it.1));
        let levels = ranked.chunk_by(|a, b| a.0 == b.0);
        let levels =
            levels.map(|level| (level[0].0.1, level.iter().map(|it| it.2.clone()).collect()));
        let mut ordered = Operators::new(table.operand().clone(), levels);
        (ordered.greedy, ordered.assumed) = (table.greedy, is_assumed);
        (bands(&ordered) == bands(table)).then_some(ordered)
    }
}

/// All that the order of the levels means for the language: each that does not chain, with the
/// infix operators that are looser.
fn bands(table: &Operators) -> Vec<[BTreeSet<&Expr>; 2]> {
    let (mut looser, mut bands) = (BTreeSet::new(), Vec::new());
    for (fixity, operators) in table.levels().filter(|level| level.0.is_infix()) {
        if fixity == Fixity::NonAssociative {
            bands.push([operators.iter().collect(), looser.clone()]);
        }
        looser.extend(operators);
    }
    bands
}

fn bare(expr: &Expr) -> &Expr {
    if let Expr::Labelled(_, body) = expr { bare(body) } else { expr }
}

fn starts<'g>(checked: &'g Checked, expr: &Expr) -> Starts<'g> {
    let pattern = |token: TokenId| &checked.grammar().tokens[token.0].pattern;
    match expr {
        &Expr::Token(token) => [pattern(token)].into(),
        &Expr::Rule(rule) => checked.node(checked.body(rule)).first.iter().map(pattern).collect(),
        Expr::Choice(ways) => ways.iter().flat_map(|way| starts(checked, way)).collect(),
        _ => expr.children().first().map(|first| starts(checked, first)).unwrap_or_default(),
    }
}
