//! The kinds of rules whose body is a choice.

use ostend_grammar::{Count, RuleId};

use super::{Kinds, MOST_COMPARED, bare, is_loop, noun};
use crate::present::look::Class;
use crate::present::term::Term;

impl<'a> Kinds<'a> {
    /// `within` is the kind of the rule's user.
    pub(super) fn choice(&self, rule: RuleId, list: &'a [Term], within: &str) -> String {
        let vocabulary = self.vocabulary;
        let count = |test: &dyn Fn(&'a Term) -> bool| {
            list.iter().filter(|it| test(self.resolved(it))).count()
        };
        let head = |term: &'a Term| {
            self.parts(term).into_iter().find(|it| !it.is_nullable()).unwrap_or(term)
        };
        let classed = |class| {
            count(&|it| it.alternatives().iter().any(|it| vocabulary.class(it) == Some(class)))
        };
        let keywords = count(&|it| {
            !self.is_blank(it)
                && self.parts(it).iter().all(|it| vocabulary.keyword(bare(it)).is_some())
        });
        let marks = count(&|it| it.alternatives().iter().all(|it| vocabulary.mark(it).is_some()))
            + classed(Class::Operator);
        let scalars =
            count(&|it| it.alternatives().iter().any(|it| vocabulary.class(it).is_some()));
        let is_command = |it: &'a Term| {
            let word = vocabulary.keyword(head(it)).is_some_and(|word| word.chars().count() > 1);
            word && !it
                .preorder()
                .filter(|it| it.is_leaf())
                .all(|it| vocabulary.keyword(it).or(vocabulary.mark(it)).is_some())
                || self.is_assignment(&self.parts(it))
                || vocabulary.ends_with_terminator(it)
        };
        let commands = count(&is_command);
        // In `r = "..." | NAME ("," r)?`, one alternative makes the rule a list.
        let mut lists = list.iter().filter_map(|it| match it.parts() {
            [item, Term::Repeat(more, Count::Optional)] => Some((item, more.parts())),
            _ => None,
        });
        let goes_on = |more: &'a [Term]| matches!(more, [comma, again] if self.is_mark(comma, ",") && *bare(again) == Term::Rule(rule));
        if let Some((item, _)) = lists.find(|it| goes_on(it.1)) {
            return format!("{}_list", noun(&self.word(item)));
        }
        let has_number = |way: &'a Term| {
            head(way).alternatives().iter().any(|it| vocabulary.class(it) == Some(Class::Number))
        };
        let kind = match within {
            _ if keywords == list.len() && keywords > 4 => "keyword",
            _ if keywords == list.len() => {
                return format!(
                    "{}_keyword",
                    vocabulary.keyword(self.resolved(&list[0])).unwrap_or("")
                );
            }
            _ if list.iter().all(|it| self.is_mark(it, "\n")) => "newline",
            _ if count(&|it| self.is_blank(it)) > 0 && classed(Class::Comment) > 0 => "filler",
            _ if count(&|it| self.is_mark(head(it), ". [")) == list.len()
                && count(&|it| self.is_mark(head(it), ".")) == 1 =>
            {
                "index"
            }
            _ if marks > 0 && marks + keywords == list.len() => "operator",
            _ if classed(Class::Name) > 0 && classed(Class::Name) + keywords == list.len() => {
                "name"
            }
            _ if marks > 8 => "token",
            _ if classed(Class::String) == list.len() && classed(Class::Name) == 0 => "string",
            _ if classed(Class::Name) > 0
                && classed(Class::Name) + classed(Class::String) == list.len() =>
            {
                "key"
            }
            _ if classed(Class::Name) > 0 && self.is_listed_with(rule, ".") => "segment",
            _ if classed(Class::String) * 2 > list.len()
                && classed(Class::String) == scalars
                && keywords == 0 =>
            {
                "literal"
            }
            _ if classed(Class::Text) > 0
                && list.iter().any(|it| it.rules().any(|it| self.of(it) == "element")) =>
            {
                "content"
            }
            _ if classed(Class::Text) > 0 && scalars == list.len() => "field",
            _ if list.iter().all(|it| self.resolved(it).is_token_choice()) => "literal",
            _ if list.iter().any(|it| self.word(it) == "arguments")
                && scalars > 0
                && within != "operand" =>
            {
                "call_arguments"
            }
            _ if self.is_suffix(rule) && count(&|it| vocabulary.starts_with_separator(it)) > 0 => {
                "suffix"
            }
            "operand" => "primary",
            _ if list.iter().any(|it| self.word(it) == "expr")
                && list.iter().all(|it| ["expr", "assignment"].contains(&noun(&self.word(it)))) =>
            {
                "expression"
            }
            "expr" if self.is_in_phrase(rule) && list.iter().any(has_number) => "primary",
            _ if self.is_in_phrase(rule) && scalars == 0 => "term",
            _ if commands > 0
                && !self.is_in_phrase(rule)
                && (scalars == 0 || commands * 2 > list.len()) =>
            {
                self.statement(rule, within)
            }
            _ if scalars > 0 => "value",
            _ if self.follows_in_loop(rule, "{") => "element",
            _ if self.recursive[rule.0] => "term",
            _ => "item",
        };
        kind.into()
    }

    /// What to call a choice of statements, of which a grammar may have several.
    fn statement(&self, rule: RuleId, within: &str) -> &'static str {
        let nests = |index: usize| self.recursive[index] && self.kinds[index] == "stmt";
        match within {
            _ if self.is_declarative => "definition",
            _ if self.recursive[rule.0] => "stmt",
            _ if (0..self.kinds.len()).take(MOST_COMPARED).any(nests) => "definition",
            "stmt" => "declaration",
            _ => "stmt",
        }
    }

    /// The parts of each sequence in the user of a rule.
    fn sequences_around(&self, rule: RuleId) -> impl Iterator<Item = &'a [Term]> {
        let bodies = &self.rules.bodies;
        self.user(rule).into_iter().flat_map(|user| bodies[user.0].preorder()).map(Term::parts)
    }

    /// Whether a rule is the item of a list with one of these separators.
    fn is_listed_with(&self, rule: RuleId, marks: &str) -> bool {
        let is_round = |parts: &'a [Term]| matches!(parts, [mark, item] if self.is_mark(mark, marks) && *item == Term::Rule(rule));
        self.sequences_around(rule).any(is_round)
    }

    /// Whether a rule is repeated straight after one of these marks.
    fn follows_in_loop(&self, rule: RuleId, marks: &str) -> bool {
        let mut pairs = self.sequences_around(rule).flat_map(|parts| parts.windows(2));
        pairs.any(|it| {
            self.is_mark(&it[0], marks) && is_loop(&it[1]) && *bare(&it[1]) == Term::Rule(rule)
        })
    }

    /// Whether a rule stands last in its user, after something that is no mark.
    fn is_suffix(&self, rule: RuleId) -> bool {
        self.sequences_around(rule).any(|parts| {
            matches!(parts, [.., before, last] if *bare(last) == Term::Rule(rule) && !before.is_nullable() && self.vocabulary.mark(before).or(self.vocabulary.keyword(before)).is_none())
        })
    }
}
