//! The kinds of rules in a programming language, where a rule's category corrects its shape.

use ostend_grammar::{Count, RuleId, TokenSet};

use super::{Kinds, UNKNOWN, bare, is_loop, is_vague, noun};
use crate::present::look::{Class, mark_name};
use crate::present::names::categories::{COMMANDS, Category};
use crate::present::names::outline::Outline;
use crate::present::term::Term;

/// Nouns that claim a rule to be a statement.
const STATEMENTS: &str = "stmt definition declaration";
/// Nouns that suit data, and say nothing of a statement.
const OF_DATA: &str = "entry element member value line";
/// Kinds that say which operand a rule is, or which suffix.
const OF_OPERANDS: &str = "literal string name key path variable ellipsis spread call table array \
    assignment sum product comparison";
const OF_SUFFIXES: &str = "index call call_arguments literal string table block bracket_expr";

/// A choice of keywords with one of these is a choice of modifiers.
const MODIFIERS: &str = "public private static final const volatile";
/// Parameters follow a name or one of these.
const FUNCTIONS: &str = "function func fn fun def";
const COMPARISONS: &str = "== != ~= === !== <> < > <= >=";

fn is_in(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

impl<'a> Kinds<'a> {
    /// The kind that a rule's category gives it, if that says more than its `shape`.
    pub(super) fn by_category(&self, rule: RuleId, shape: &str) -> Option<String> {
        let categories = self.categories.filter(|_| rule.0 > 0)?;
        let (body, outline) = (&self.rules.bodies[rule.0], &categories.outlines[rule.0]);
        let is_table = |term: &Term| term.rules().any(|it| self.rules.table(it).is_some());
        Some(match categories.of(rule)? {
            // In `expression = expr | assignment`, the `operators` rule keeps the short name.
            _ if rule == categories.expression && !(shape == "expression" && is_table(body)) => {
                "expr".into()
            }
            _ if self.rules.table(rule).or(self.rules.table_with(rule)).is_some() => return None,
            Category::Operator => self.operator(rule, outline),
            Category::Expression if is_in(OF_OPERANDS, shape) => return None,
            Category::Expression => self.operand(body, outline),
            Category::Type => self.form(body, "type"),
            _ if let Some(kind) = self.group(rule).or_else(|| self.indented(body)) => kind.into(),
            Category::Suffix if is_in(OF_SUFFIXES, shape) || noun(shape) == "clause" => {
                return None;
            }
            Category::Suffix => self.suffix(rule, outline),
            Category::Statement => self.statement_form(rule, shape, outline)?,
            Category::Other => self.other(rule, shape, outline)?,
        })
    }

    /// The `shape` of a rule, unless that calls it a statement and it stands where none does.
    pub(super) fn unless_statement(&self, rule: RuleId, shape: String) -> String {
        let is_other = rule.0 > 0 && self.category(&Term::Rule(rule)) == Some(Category::Other);
        if is_other && is_in(STATEMENTS, noun(&shape)) { UNKNOWN.into() } else { shape }
    }

    /// The category of a term that is a rule.
    pub fn category(&self, term: &Term) -> Option<Category> {
        if let Term::Rule(rule) = term { self.categories?.of(*rule) } else { None }
    }

    /// The texts of keywords and marks. Any other token gives an empty one.
    fn texts(&self, tokens: &TokenSet) -> Vec<&str> {
        tokens.iter().map(|it| self.vocabulary.text(&Term::Token(it)).unwrap_or("")).collect()
    }

    fn has_number(&self, tokens: &TokenSet) -> bool {
        tokens.iter().any(|it| self.vocabulary.class(&Term::Token(it)) == Some(Class::Number))
    }

    /// `noun`, after a word for the token that a sequence starts with: `new_expr`, `paren_type`.
    fn form(&self, body: &'a Term, noun: &str) -> String {
        let vocabulary = self.vocabulary;
        let first = body.parts().iter().find(|it| !it.is_nullable()).map(bare);
        let word = first.filter(|_| !matches!(body, Term::Choice(_))).and_then(|first| {
            let classes = self.resolved(first).alternatives().iter().map(|it| vocabulary.class(it));
            let class = classes.reduce(|a, b| a.filter(|_| a == b))?;
            let mark = || mark_name(vocabulary.mark(first)?.chars().next()?);
            let word = vocabulary.keyword(first).or_else(mark).map(str::to_owned);
            word.or(class.map(|it| format!("{it:?}").to_lowercase()))
        });
        word.map_or(noun.into(), |word| format!("{word}_{noun}"))
    }

    fn operator(&self, rule: RuleId, outline: &Outline) -> String {
        let texts = self.texts(&outline.first);
        let are_most =
            |test: fn(&str) -> bool| 2 * texts.iter().filter(|it| test(it)).count() > texts.len();
        let word = match () {
            _ if are_most(|it| it.ends_with('=') && !is_in(COMPARISONS, it)) => Some("assignment"),
            _ if are_most(|it| is_in(COMPARISONS, it)) => Some("comparison"),
            _ if are_most(|it| is_in("++ --", it)) => Some("increment"),
            _ if texts.contains(&"/") => Some("binary"),
            _ if texts.contains(&"!") => Some("unary"),
            _ => self.lead(rule),
        };
        word.map_or("operator".into(), |word| format!("{word}_operator"))
    }

    fn operand(&self, body: &'a Term, outline: &Outline) -> String {
        let is_operator = |term: &Term| {
            term.alternatives().iter().all(|it| {
                self.category(it) == Some(Category::Operator)
                    || self.vocabulary.text(it).is_some() && self.vocabulary.nesting(it) == 0
            })
        };
        let is_operand = |term| self.category(term) == Some(Category::Expression);
        let is_whole = self.categories.is_some_and(|it| {
            it.outlines[it.expression.0].first == outline.first
                && self.texts(&outline.onward).contains(&"+")
        });
        let kind = match body.parts() {
            [_, .., Term::Repeat(round, Count::Any)]
                if let [operator, operand, rest @ ..] = round.parts()
                    && is_operator(operator)
                    && is_operand(operand) =>
            {
                match (rest, self.word(operator).as_str()) {
                    ([_, ..], _) if matches!(self.vocabulary.text(operator), Some("?" | "if")) => {
                        "conditional_expr"
                    }
                    (_, "comparison_operator") => "comparison",
                    _ => "binary_expr",
                }
            }
            [Term::Repeat(prefix, Count::Any), _, ..] if is_operator(prefix) => "unary_expr",
            [first, _, ..] if self.category(first) == Some(Category::Operator) => "unary_expr",
            [first, Term::Repeat(..), ..]
                if is_operand(first) && self.has_number(&outline.alone) =>
            {
                "postfix_expr"
            }
            _ if is_whole => "expression",
            [Term::Choice(_)] => "primary",
            _ => return self.form(body, "expr"),
        };
        kind.into()
    }

    /// The kind of a rule that is one pair of brackets, by what they hold and what they follow.
    fn group(&self, rule: RuleId) -> Option<&'static str> {
        let (vocabulary, this) = (self.vocabulary, Term::Rule(rule));
        let [open, inside @ .., close] = self.rules.bodies[rule.0].parts() else { return None };
        inside.iter().all(|it| vocabulary.nesting(it) == 0).then_some(())?;
        let content = Outline::of(&Term::Sequence(inside.to_vec()), &self.categories?.outlines);
        let follows = |test: &dyn Fn(&Term) -> bool| {
            let terms = self.rules.bodies.iter().flat_map(Term::preorder);
            let mut pairs = terms.flat_map(|it| it.parts().windows(2));
            pairs.any(|pair| pair[1] == this && test(bare(&pair[0])))
        };
        let starts_function = |it: &Term| {
            vocabulary.class(it) == Some(Class::Name)
                || vocabulary.keyword(it).is_some_and(|it| is_in(FUNCTIONS, it))
        };
        // In `index = bracket_expr | "." NAME`, the choice has the name.
        let is_wider =
            |(body, kind): (&Term, &String)| kind == "index" && matches!(body, Term::Choice(_));
        let is_list = self.texts(&content.onward).contains(&",");
        let is_suffix = self.category(&this) == Some(Category::Suffix);
        let is_optional = inside.iter().all(Term::is_nullable);
        Some(match (vocabulary.mark(open)?, vocabulary.mark(close)?) {
            ("[", "]") if is_suffix && !self.rules.bodies.iter().zip(&self.kinds).any(is_wider) => {
                "index"
            }
            ("(", ")") if self.has_number(&content.alone) => match () {
                _ if is_suffix && (is_list || is_optional) => "arguments",
                _ if is_optional => return None,
                _ if !is_list || follows(&|it| vocabulary.keyword(it).is_some()) => "paren_expr",
                _ => return None,
            },
            ("(", ")")
                if is_list && !self.has_number(&content.first) && follows(&starts_function) =>
            {
                "parameters"
            }
            _ => return None,
        })
    }

    /// The kind of `NEWLINE INDENT stmt+ DEDENT`, and of a choice between that and one line.
    fn indented(&self, body: &'a Term) -> Option<&'static str> {
        let is_block = |way: &'a Term| {
            matches!(self.resolved(way).parts(), [end, indent, inside, ..]
                if self.is_mark(end, "\n") && self.is_mark(indent, "\n") && is_loop(inside))
        };
        let kind = if matches!(body, Term::Choice(_)) { "body" } else { "block" };
        body.alternatives().iter().any(is_block).then_some(kind)
    }

    fn suffix(&self, rule: RuleId, outline: &Outline) -> String {
        let texts = self.texts(&outline.first);
        let word = match texts[..] {
            _ if let Some(word) = self.lead(rule) => word,
            ["("] => "call",
            ["["] => "index",
            ["->"] => "arrow",
            _ if texts.iter().all(|it| is_in(". ?. -> ::", it)) => "member",
            _ if !texts.iter().any(|it| is_in(". ?. ( [", it)) => "operator",
            _ => return "suffix".into(),
        };
        format!("{word}_suffix")
    }

    /// The kind of an alternative of a statement. At the top of a file, `definition` is as good.
    fn statement_form(&self, rule: RuleId, shape: &str, outline: &Outline) -> Option<String> {
        let (body, user) = (&self.rules.bodies[rule.0], self.user(rule)?);
        let is_nested = self.ancestors(rule).any(|it| self.recursive[it.0]);
        let has_commands = self.texts(&outline.first).iter().any(|it| COMMANDS.contains(it));
        // The members of a class are statements of a kind, but none starts with `if`.
        if is_nested && !has_commands && shape == "stmt" && matches!(body, Term::Choice(_)) {
            return Some("declaration".into());
        }
        let is_alternative = noun(&self.kinds[user.0]) == "stmt"
            && self.rules.bodies[user.0].alternatives().contains(&Term::Rule(rule));
        let is_apt = noun(shape) == "stmt";
        let is_weak =
            is_vague(shape) || is_in(STATEMENTS, noun(shape)) || is_in(OF_DATA, noun(shape));
        (is_nested && is_alternative && is_weak).then_some(())?;
        Some(match body.parts() {
            [name, colon, inner]
                if self.vocabulary.class(name) == Some(Class::Name)
                    && self.is_mark(colon, ":")
                    && self.category(inner) == Some(Category::Statement) =>
            {
                "labelled_stmt".into()
            }
            [Term::Choice(_)] if !self.recursive[rule.0] => "simple_stmt".into(),
            _ if is_apt => return None,
            _ => self.form(body, "stmt"),
        })
    }

    /// The kind of a rule that is no statement, expression or type, nor an operator.
    fn other(&self, rule: RuleId, shape: &str, outline: &Outline) -> Option<String> {
        let (body, first) = (&self.rules.bodies[rule.0], self.texts(&outline.first));
        let is_weak = is_vague(shape) || is_in(STATEMENTS, noun(shape));
        Some(match first[..] {
            [";", "\n"] | ["\n", ";"] if body.is_token_choice() => "terminator".into(),
            [_, _, ..]
                if noun(shape) == "keyword" && first.iter().any(|it| is_in(MODIFIERS, it)) =>
            {
                "modifier".into()
            }
            [","] if is_weak => "list_tail".into(),
            _ if is_weak && body.parts().len() > 1 => format!("{}_clause", self.lead(rule)?),
            _ => return None,
        })
    }
}
