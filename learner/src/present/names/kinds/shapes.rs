//! The kind of a rule by its shape and its first user. Choices and sequences have files of their
//! own.

use ostend_grammar::{Count, RuleId};

use super::{Kinds, UNKNOWN, bare, is_loop, noun, plural};
use crate::present::look::{Class, mark_name};
use crate::present::term::Term;

impl<'a> Kinds<'a> {
    /// The kind of a rule, given the kinds that the others have so far.
    pub(super) fn by_shape(&self, rule: RuleId) -> String {
        let (body, this) = (&self.rules.bodies[rule.0], Term::Rule(rule));
        let user =
            self.user(rule).map(|user| (&self.rules.bodies[user.0], self.kinds[user.0].as_str()));
        if let Some(table) = self.rules.table(rule) {
            return self.table(table).into();
        } else if let Some(table) = self.rules.table_with(rule) {
            return self.table_part(table, rule);
        } else if self.operands(body).is_some() {
            return self.operation(body).into();
        } else if user.and_then(|it| self.operands(it.0)).is_some_and(|it| it.contains(&&this)) {
            return "operand".into();
        } else if let Some(word) = self.container(rule).filter(|_| {
            self.parts(body).first().is_none_or(|it| self.vocabulary.keyword(it).is_none())
        }) {
            return format!("{word}_member");
        } else if let Term::Choice(list) = body {
            return self.choice(rule, list, user.map_or("", |it| noun(it.1)));
        }
        let among = user.filter(|(body, kind)| {
            let last = body.parts().last().filter(|_| noun(kind) == "definition");
            let ways = last.unwrap_or(body).alternatives();
            ways.len() > 1 && ways.contains(&this)
        });
        let family = among.map(|(_, kind)| match noun(kind) {
            "operand" | "primary" => "expr",
            "member" => "definition",
            "expression" => "expr",
            other => other,
        });
        let is_whole = self.parts(body).last().is_some_and(|it| self.is_mark(it, "; }"));
        let family = family
            .or((self.is_declarative && is_whole && self.lead(rule).is_some())
                .then_some("definition"));
        if let [item, Term::Repeat(more, Count::Optional)] = body.parts()
            && **more == this
        {
            return plural(&self.word(item));
        } else if let [item, .., Term::Repeat(more, Count::Optional)] = body.parts()
            && let [comma, .., again] = more.parts()
            && self.is_mark(comma, ",")
            && *bare(again) == this
        {
            return format!("{}_list", noun(&self.word(item)));
        }
        let kind = self.sequence(body, family);
        if kind.as_deref() == Some("field") && user.is_some_and(|it| it.1 == "parameters") {
            return "parameter".into();
        }
        // A start rule is not named after a mere part or prefix.
        let kind = kind.filter(|it| {
            user.is_some() || !["unary_expr", "clause", "term"].iter().any(|end| it.ends_with(end))
        });
        kind.unwrap_or_else(|| {
            let Some((around, _)) = user else { return self.start(body).into() };
            let repeated = around.preorder().any(|it| is_loop(it) && *bare(it) == this);
            let listed = around
                .preorder()
                .flat_map(|it| it.parts().windows(2))
                .any(|pair| self.list(&[&pair[0], &pair[1]]).is_some_and(|it| *it.item == this));
            let noun = match family {
                Some(family) => family,
                None if self.is_name_with_extras(body) => "name",
                None if repeated || listed => "entry",
                None if self.parts(body).first().is_some_and(|it| self.is_mark(it, ": =")) => {
                    "value"
                }
                None if self.follows(rule, "=") => "value",
                None if around.parts().last().map(bare) == Some(&this) => "tail",
                None => UNKNOWN,
            };
            let lead =
                self.parts(body).first().and_then(|it| self.vocabulary.mark(it)?.chars().next());
            let stem = self.stem(rule);
            stem.or(lead.and_then(mark_name)).map_or(noun.into(), |word| format!("{word}_{noun}"))
        })
    }

    /// Whether a body is a name, and then only optional parts.
    fn is_name_with_extras(&self, body: &'a Term) -> bool {
        matches!(body.parts(), [name, extras @ ..] if self.vocabulary.class(name) == Some(Class::Name) && extras.iter().all(|it| it.is_nullable() && !is_loop(it)))
    }

    /// Whether a rule's user has it straight after one of these marks.
    fn follows(&self, rule: RuleId, marks: &str) -> bool {
        let mut terms =
            self.user(rule).into_iter().flat_map(|user| self.rules.bodies[user.0].preorder());
        terms.any(|it| {
            self.parts(it)
                .windows(2)
                .any(|it| self.is_mark(it[0], marks) && *it[1] == Term::Rule(rule))
        })
    }

    /// The kind of a start rule whose shape says nothing.
    fn start(&self, body: &Term) -> &'static str {
        let mut nouns = body.rules().map(|rule| noun(&self.kinds[rule.0]));
        match () {
            _ if nouns.any(|it| it.starts_with("stmt")) => "program",
            _ if self.recursive[0] && self.kinds.iter().any(|it| noun(it) == "stmt") => "block",
            _ if self.recursive[0]
                && body.preorder().any(|it| self.vocabulary.mark(it) == Some("{")) =>
            {
                "entry"
            }
            _ if self.recursive[0] => "expr",
            _ => "document",
        }
    }

    /// The kind of `x (operator x)*`.
    fn operation(&self, body: &'a Term) -> &'static str {
        let list = self.list(&self.parts(body));
        let only = |marks| {
            list.as_ref().is_some_and(|it| it.separators.iter().all(|it| self.is_mark(it, marks)))
        };
        let named = [("sum", "+ -"), ("product", "* / %"), ("comparison", "< > <= >= == != <> =")];
        named.into_iter().find(|it| only(it.1)).map_or("expr", |it| it.0)
    }
}
