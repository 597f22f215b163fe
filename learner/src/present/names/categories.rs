//! Which rules of a programming language are its statements, its expressions and its types.
//!
//! A shape misleads there: `"new" NAME arguments` looks just like `"goto" NAME ";"`. So three kinds
//! of rule are found by their [`Outline`]s and their uses, and pass their category on to the rules
//! that they consist of:
//!
//! | category | its phrases | where it stands |
//! | --- | --- | --- |
//! | expression | may be one number, and go on with infix operators | within itself, and in many places |
//! | statement | end with `;` or a line end | in a loop, or at the top of the file |
//! | type | may be one name, and never start with a number | within itself, and beside a name |

use std::cmp::Reverse;
use std::collections::BTreeSet;

use ostend_grammar::{Count, RuleId, TokenSet};

use super::outline::Outline;
use crate::network::graph;
use crate::present::convention;
use crate::present::look::Class;
use crate::present::rules::{Rules, Table};
use crate::present::term::Term;
use crate::present::vocabulary::Vocabulary;

/// Keywords that start a statement in most languages.
pub const COMMANDS: [&str; 5] = ["if", "while", "for", "return", "break"];
/// A mark with one of these characters is an operator, even if it has no usual level.
const OPERATOR_MARKS: &str = "+-*/%<>=!&|^~";
/// An expression can go on with at least this many operators. With fewer it may be a path or a
/// range.
const FEWEST_INFIXES: usize = 3;

/// What a rule is in a programming language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// It stands where statements do.
    Statement,
    /// It is an expression, or one form of operand: `"new" NAME arguments`.
    Expression,
    /// It stands before or between operands, or ends a statement as `+=` and `++` may.
    Operator,
    /// It goes on with an operand: `"." NAME arguments?`.
    Suffix,
    /// It is a type, or one form of type: `"map" "[" type "]" type`.
    Type,
    /// It is none of these, like the head of a loop.
    Other,
}

/// The category of each rule.
pub struct Categories {
    /// The expression with the most uses.
    pub expression: RuleId,
    /// The outline of each rule.
    pub outlines: Vec<Outline>,
    /// Nothing for a rule of two categories, as a call is that may be a statement.
    categories: Vec<Option<Category>>,
}

impl Categories {
    /// Nothing unless the language has expressions, statements, and one of the [`COMMANDS`].
    pub fn new(rules: &Rules, vocabulary: &Vocabulary) -> Option<Self> {
        (!vocabulary.with_text(&COMMANDS).is_empty()).then_some(())?;
        let search = Search::new(rules, vocabulary);
        let (expression, roots) = search.expressions()?;
        let operands = search.wholes(roots.clone(), |it| search.is_operator(it));
        let statements = search.statements(&search.outlines[expression.0]);
        statements.iter().any(|it| it.0 > 0).then_some(())?;
        let types = search.types(&(&statements | &roots));
        let operators = search.rules().filter(|it| search.is_operator(&search.outlines[it.0]));
        let operators = search.wholes(operators.collect(), |_| false);
        let suffixes = search.suffixes(expression, &roots, &(&statements | &types));

        let category = |rule: RuleId| {
            Some(match [&statements, &operands, &types].map(|it| it.contains(&rule)) {
                _ if roots.contains(&rule) => Category::Expression,
                [true, false, false] => Category::Statement,
                [false, true, false] => Category::Expression,
                [false, false, true] => Category::Type,
                [false, false, false] if operators.contains(&rule) => Category::Operator,
                [false, false, false] if suffixes.contains(&rule) => Category::Suffix,
                [false, false, false] => Category::Other,
                _ => return None,
            })
        };
        let categories = search.rules().map(category).collect();
        Some(Self { expression, categories, outlines: search.outlines })
    }

    /// The category of a rule, unless it has several.
    pub fn of(&self, rule: RuleId) -> Option<Category> {
        self.categories[rule.0]
    }
}

type RuleSet = BTreeSet<RuleId>;

struct Search<'a> {
    /// With each `operators` rule spelled out.
    bodies: Vec<Term>,
    calls: Vec<Vec<usize>>,
    outlines: Vec<Outline>,
    vocabulary: &'a Vocabulary,
    names: TokenSet,
    numbers: TokenSet,
    /// The tokens that can end an operand: names, numbers, strings and closing brackets.
    operand_ends: TokenSet,
    operators: TokenSet,
    terminators: TokenSet,
}

impl<'a> Search<'a> {
    fn new(rules: &Rules, vocabulary: &'a Vocabulary) -> Self {
        let spelled = |(id, body): (usize, &Term)| {
            rules.table(RuleId(id)).map_or_else(|| body.clone(), Table::without_levels)
        };
        let bodies = Vec::from_iter(rules.bodies.iter().enumerate().map(spelled));
        let of_class = |classes: &[Class]| {
            vocabulary.tokens(|it| vocabulary.class(it).is_some_and(|it| classes.contains(&it)))
        };
        let is_operator = |text: &str| {
            convention::is_known(text) || text.contains(|c| OPERATOR_MARKS.contains(c))
        };
        Self {
            calls: rules.graph(),
            outlines: Outline::of_rules(&bodies),
            bodies,
            vocabulary,
            names: of_class(&[Class::Name, Class::Letter]),
            numbers: of_class(&[Class::Number, Class::Digit]),
            operand_ends: vocabulary
                .tokens(|it| vocabulary.text(it).is_none() || vocabulary.nesting(it) < 0),
            operators: vocabulary.tokens(|it| vocabulary.text(it).is_some_and(is_operator)),
            terminators: vocabulary.with_text(&[";", "\n"]),
        }
    }

    fn rules(&self) -> impl Iterator<Item = RuleId> + use<> {
        (0..self.bodies.len()).map(RuleId)
    }

    fn outline(&self, term: &Term) -> Outline {
        Outline::of(term, &self.outlines)
    }

    /// The expression with the most uses; and that with its copies, such as one for conditions.
    fn expressions(&self) -> Option<(RuleId, RuleSet)> {
        let (recursive, users) = (graph::on_cycle(&self.calls), graph::reversed(&self.calls));
        let separators = self.vocabulary.with_text(&[",", ";", "\n"]);
        let mut all = RuleSet::from_iter(self.rules().filter(|rule| {
            let Outline { alone, onward, .. } = &self.outlines[rule.0];
            recursive[rule.0]
                && alone.intersects(&self.numbers)
                && count(onward, &self.operators) >= FEWEST_INFIXES
                && !onward.intersects(&separators)
        }));
        let main = *all.iter().min_by_key(|it| Reverse(users[it.0].len()))?;
        all.retain(|it| is_within(&self.outlines[it.0].first, &self.outlines[main.0].first));
        Some((main, all))
    }

    /// Whether phrases are operators, though some may be as long as `"?" expr ":"`.
    fn is_operator(&self, Outline { first, last, alone, .. }: &Outline) -> bool {
        alone.intersects(&self.operators)
            && 2 * count(first, &self.operators) > first.len()
            && !first.intersects(&self.operand_ends)
            && !last.intersects(&self.operand_ends)
            && !last.intersects(&self.terminators)
    }

    fn is_terminator(&self, outline: &Outline) -> bool {
        outline.first == outline.last && is_within(&outline.first, &self.terminators)
    }

    /// The rules that stand where statements do, but for those that are just an `expression`.
    fn statements(&self, expression: &Outline) -> RuleSet {
        let commands = self.vocabulary.with_text(&COMMANDS);
        let is_command = |rule: &RuleId| {
            let Outline { first, last, .. } = &self.outlines[rule.0];
            first.intersects(&commands) && last.intersects(&self.terminators)
        };
        let mut roots = RuleSet::from_iter(self.rules().filter(is_command).chain([RuleId(0)]));
        for term in self.bodies.iter().flat_map(Term::preorder) {
            if let Term::Repeat(round, Count::Any | Count::AtLeastOne) = term
                && self.outline(round).last.intersects(&self.terminators)
            {
                self.add_wholes(round, &|it| self.is_terminator(it), &mut |it| {
                    _ = roots.insert(it)
                });
            }
        }
        let is_other = |rule: RuleId| {
            let own = &self.outlines[rule.0];
            self.is_terminator(own)
                || own.alone.intersects(&self.numbers) && is_within(&own.first, &expression.first)
        };
        self.closure(roots, is_other, |body, add| {
            self.add_wholes(body, &|it| self.is_terminator(it), add);
        })
    }

    /// The types: they nest without going through `others`, and stand beside names.
    fn types(&self, others: &RuleSet) -> RuleSet {
        let mut calls = self.calls.clone();
        others.iter().for_each(|it| calls[it.0].clear());
        let nests = graph::on_cycle(&calls);
        // A declarator such as `*p[2]` also nests beside a name, but starts with neither of these.
        let vocabulary = self.vocabulary;
        let starts = vocabulary
            .tokens(|it| vocabulary.keyword(it).is_some() || vocabulary.mark(it) == Some("["));
        let is_type = |rule: &RuleId| {
            let Outline { first, alone, onward, .. } = &self.outlines[rule.0];
            nests[rule.0]
                && alone.intersects(&self.names)
                && first.intersects(&starts)
                && !first.intersects(&self.numbers)
                && !onward.intersects(&vocabulary.with_text(&[",", "="]))
        };
        let is_name = |term: &Term| is_within(&self.outline(term).last, &self.names);
        let mut declared = RuleSet::new();
        for pair in self.bodies.iter().flat_map(Term::preorder).flat_map(|it| it.parts().windows(2))
        {
            for (own, beside) in [(&pair[0], &pair[1]), (&pair[1], &pair[0])] {
                if let Term::Rule(rule) = own {
                    declared.extend(Some(*rule).filter(|it| is_type(it) && is_name(beside)));
                }
            }
        }
        let is_copy = |rule: &RuleId| {
            let has_same_start =
                |it: &RuleId| self.outlines[it.0].first == self.outlines[rule.0].first;
            declared.iter().any(has_same_start) && is_type(rule)
        };
        self.wholes(self.rules().filter(is_copy).collect(), |_| false)
    }

    /// The rules within the expressions `roots`, and not within `others`, that go on with an
    /// operand.
    fn suffixes(&self, expression: RuleId, roots: &RuleSet, others: &RuleSet) -> RuleSet {
        let within = self.closure(
            roots.clone(),
            |it| others.contains(&it),
            |body, add| body.rules().for_each(add),
        );
        let mut found = RuleSet::new();
        for term in within.iter().flat_map(|it| self.bodies[it.0].preorder()) {
            let mut follows_operand = false;
            for part in term.parts() {
                if follows_operand {
                    add_firsts(part, &mut |it| _ = found.insert(it));
                }
                if !part.is_nullable() {
                    follows_operand = self.outline(part).last.intersects(&self.operand_ends);
                }
            }
        }
        let onward = &self.outlines[expression.0].onward;
        let braces = self.vocabulary.with_text(&["{"]);
        let is_other = |rule: RuleId| {
            let first = &self.outlines[rule.0].first;
            !is_within(first, onward) || is_within(first, &braces) || first.intersects(&self.names)
        };
        self.closure(found, is_other, add_firsts)
    }

    /// The `roots`, and the rules that are a whole phrase of one but for parts that it `ignores`.
    fn wholes(&self, roots: RuleSet, ignores: impl Fn(&Outline) -> bool) -> RuleSet {
        self.closure(roots, |_| false, |body, add| self.add_wholes(body, &ignores, add))
    }

    /// Adds `a` and `b` for `a | x? b y*`: the rules that make up a term but for its optional
    /// parts.
    fn add_wholes(
        &self,
        term: &Term,
        ignores: &dyn Fn(&Outline) -> bool,
        add: &mut dyn FnMut(RuleId),
    ) {
        let mut parts = Vec::from_iter(term.children());
        if let Term::Rule(rule) = term {
            add(*rule);
        } else if let Term::Sequence(_) = term {
            parts.retain(|it| !ignores(&self.outline(it)));
            match parts.iter().filter(|it| !it.is_nullable()).count() {
                0 => {}
                1 => parts.retain(|it| !it.is_nullable()),
                _ => parts.clear(),
            }
        }
        parts.into_iter().for_each(|it| self.add_wholes(it, ignores, add));
    }

    /// The `roots` and what `step` adds for the body of each, without any rule that it `stops_at`.
    fn closure(
        &self,
        roots: RuleSet,
        stops_at: impl Fn(RuleId) -> bool,
        step: impl Fn(&Term, &mut dyn FnMut(RuleId)),
    ) -> RuleSet {
        let (mut found, mut pending) = (RuleSet::new(), Vec::from_iter(roots));
        while let Some(rule) = pending.pop() {
            if !stops_at(rule) && found.insert(rule) {
                step(&self.bodies[rule.0], &mut |it| pending.push(it));
            }
        }
        found
    }
}

/// Adds the rules that a term can start with.
fn add_firsts(term: &Term, add: &mut dyn FnMut(RuleId)) {
    if let Term::Rule(rule) = term {
        add(*rule);
    }
    for child in term.children() {
        add_firsts(child, add);
        if matches!(term, Term::Sequence(_)) && !child.is_nullable() {
            break;
        }
    }
}

fn count(tokens: &TokenSet, among: &TokenSet) -> usize {
    tokens.iter().filter(|&it| among.contains(it)).count()
}

fn is_within(tokens: &TokenSet, others: &TokenSet) -> bool {
    tokens.iter().all(|it| others.contains(it))
}
