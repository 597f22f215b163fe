//! The kinds of rules whose body is a sequence.

use super::{Kinds, List, bare, is_loop, is_vague, noun, plural};
use crate::present::look::{Class, mark_name};
use crate::present::term::Term;

impl<'a> Kinds<'a> {
    /// `family` is the kind of the choice that the rule is an alternative of.
    pub(super) fn sequence(&self, body: &'a Term, family: Option<&str>) -> Option<String> {
        let (vocabulary, parts) = (self.vocabulary, &self.parts(body)[..]);
        let Some((&first, &last)) = parts.first().zip(parts.last()) else {
            return Some("space".into());
        };
        // A list may also start with its separator.
        let led = || self.list(&parts[1..]).filter(|list| list.separators.contains(bare(first)));
        if let Some(list) = self.list(parts).or_else(led) {
            let item = self.word(list.item);
            let all = |marks| list.separators.iter().all(|it| self.is_mark(it, marks));
            return Some(match noun(&item) {
                _ if all("\n") => plural(&item),
                "field" | "text" => "row".into(),
                "name" | "literal" | "key" | "segment" if all(". :: /") => "path".into(),
                noun => format!("{noun}_list"),
            });
        }
        let is_marked = bare(first).parts().first().is_some_and(|it| self.is_mark(it, "@"));
        if is_loop(first) && !is_marked && parts[1..].iter().all(|it| it.is_nullable()) {
            let item = self
                .parts(bare(first))
                .into_iter()
                .find(|it| vocabulary.mark(self.resolved(it)).is_none())?;
            let letters = vocabulary.class(item) == Some(Class::Letter);
            return Some(match plural(&self.word(item)) {
                _ if letters => "name".into(),
                stmts if stmts == "stmts" && parts.len() > 1 => "block".into(),
                other => other,
            });
        }
        let required = parts.iter().position(|it| !it.is_nullable()).unwrap_or(0);
        if let Some(word) = vocabulary.keyword(parts[required]) {
            let noun = family.unwrap_or(if word.chars().count() > 1 { "clause" } else { "term" });
            return Some(format!("{word}_{noun}"));
        }
        if parts.len() > 2
            && vocabulary.nesting(first) > 0
            && parts[1..parts.len() - 1].iter().all(|it| vocabulary.nesting(it) == 0)
            && vocabulary.nesting(last) < 0
        {
            return Some(self.bracketed(
                vocabulary.mark(first)?.chars().next()?,
                &parts[1..parts.len() - 1],
                family,
            ));
        }
        let next = parts.get(required + 1).copied();
        let opens = |term: &'a Term| {
            self.resolved(bare(term)).parts().first().is_some_and(|it| self.is_mark(it, "("))
        };
        let named = ["name", "letter"].contains(&noun(&self.word(parts[required])));
        let kind = match () {
            _ if parts.len() == 1 && self.is_mark(first, "...") => "ellipsis",
            _ if self.is_mark(first, "...") => "spread",
            _ if self.is_mark(first, "$")
                && next.is_some_and(|it| noun(&self.word(it)) == "name") =>
            {
                "variable"
            }
            _ if named
                && parts
                    .windows(2)
                    .any(|it| self.is_mark(it[0], ":") && noun(&self.word(it[1])) == "type") =>
            {
                "field"
            }
            _ if named && family == Some("element") => "field",
            _ if self.is_mark(parts[required], "<")
                && parts.len() > 1
                && family != Some("suffix") =>
            {
                "element"
            }
            _ if self.is_mark(first, "@") && family.is_none() => "annotation",
            _ if self.word(parts[required]) == "type"
                && self.is_name_after(parts[required], parts) =>
            {
                if self.is_mark(last, ";") {
                    "declaration"
                } else {
                    "parameter"
                }
            }
            _ if self.is_typed_name(&parts[required..]) => "field",
            _ if self.is_mark(first, "=") && parts.iter().any(|it| self.is_mark(it, ",")) => {
                "range"
            }
            _ if named
                && matches!(parts, [_, more] if is_loop(more) && self.is_mark(&bare(more).parts()[0], ".")) =>
            {
                "path"
            }
            _ if self.is_range(parts) => "range",
            _ if named
                && matches!(parts, [_, Term::Choice(ways)] if ways.iter().all(|it| self.is_mark(&it.parts()[0], ". : ::")) && ways.iter().any(Term::is_leaf)) =>
            {
                "qualifier"
            }
            _ if parts.len() == 3 && first == last && self.compares(parts[1]) => "comparison",
            _ if parts.len() == 2
                && first.is_nullable()
                && bare(first).parts().last().is_some_and(|it| self.is_mark(it, "=")) =>
            {
                "field"
            }
            _ if parts.len() == 2 && first.is_nullable() && self.can_be_arguments(last) => "call",
            _ if self.is_assignment(parts)
                && (vocabulary.class(last) == Some(Class::String)
                    || self.word(last) == "string") =>
            {
                "attribute"
            }
            _ if self.is_assignment(parts) => "assignment",
            _ if next.is_some_and(|it| self.is_mark(it, ": => ->")) && parts.len() > 2 => "member",
            _ if self.is_mark(last, "\n") => "line",
            _ if matches!(parts, [_, body, _] if vocabulary.keyword(first).and(vocabulary.keyword(last)).is_some() && body.rules().any(|it| self.of(it).starts_with("stmt"))) => {
                "block"
            }
            _ if self.is_mark(last, ";") && family.is_none() && required + 1 < parts.len() => {
                "stmt"
            }
            _ if self.word(first) == "keyword" && next.is_some_and(opens) => "call",
            _ if named && parts.len() == 2 && next.is_some_and(opens) => "call",
            _ if opens(first)
                && parts[1..]
                    .iter()
                    .any(|it| ["stmts", "block"].contains(&noun(&self.word(it)))) =>
            {
                "function_body"
            }
            _ if parts.len() == 2 && is_loop(last) && noun(&self.word(last)) == "suffix" => {
                "postfix_expr"
            }
            _ if vocabulary.is_prefixed(body) && self.word(last) == "value" => "prefixed_value",
            _ if first.is_nullable()
                && bare(first).is_token_choice()
                && vocabulary.class(bare(first)).is_none()
                && parts.len() == 2
                && family.is_none() =>
            {
                "unary_expr"
            }
            _ => return None,
        };
        Some(kind.into())
    }

    /// Whether the parts are `first` and a name, but for optional ones and a final mark.
    fn is_name_after(&self, first: &'a Term, parts: &[&'a Term]) -> bool {
        let is_telling = |it: &&&'a Term| !it.is_nullable() && !self.is_mark(it, ";");
        let required = Vec::from_iter(parts.iter().filter(is_telling));
        matches!(required[..], [&own, name] if own == first && self.word(name) == "name")
    }

    /// Whether the parts start with a type, and a name that gets a value.
    fn is_typed_name(&self, parts: &[&'a Term]) -> bool {
        let [kind, name, rest @ ..] = parts else { return false };
        let after =
            Vec::from_iter(self.parts(self.resolved(name)).into_iter().chain(rest.iter().copied()));
        ["name", "path", "type"].contains(&noun(&self.word(kind)))
            && matches!(after[..], [name, mark, ..] if self.vocabulary.class(name) == Some(Class::Name) && self.is_mark(mark, "="))
    }

    /// Whether the parts are a number, and perhaps `to` or a mark and a limit.
    fn is_range(&self, parts: &[&'a Term]) -> bool {
        let [low, rest] = parts else { return false };
        let link = bare(rest).parts().first().and_then(|it| self.vocabulary.text(it));
        self.vocabulary.class(low) == Some(Class::Number) && matches!(link, Some("to" | ".." | "-"))
    }

    fn can_be_arguments(&self, term: &'a Term) -> bool {
        let is_group = |way: &'a Term| way.parts().len() > 1 && self.is_mark(&way.parts()[0], "(");
        let ways = term.alternatives();
        let mut all =
            ways.iter().chain(ways.iter().flat_map(|it| self.resolved(it).alternatives()));
        ways.len() > 1 && ways.iter().any(is_group)
            || all.any(|it| noun(&self.word(it)) == "arguments")
    }

    fn compares(&self, operators: &'a Term) -> bool {
        let ways = operators.alternatives().iter().flat_map(|it| self.resolved(it).alternatives());
        ways.into_iter().any(|it| self.is_mark(it, "< == !="))
    }

    fn bracketed(&self, open: char, inside: &[&'a Term], family: Option<&str>) -> String {
        let content = if let [only] = inside { self.parts(bare(only)) } else { inside.to_vec() };
        let spelled = if let [only] = content[..] {
            self.parts(self.resolved(bare(only)))
        } else {
            content.clone()
        };
        let list = self.list(&spelled).filter(|List { separators, .. }| {
            !self.vocabulary.are_operators(separators)
                && !separators.iter().all(|it| self.is_mark(it, ". ::"))
        });
        let required = Vec::from_iter(content.iter().copied().filter(|it| !it.is_nullable()));
        // In `"(" "stream"? path ")"`, the path is what the brackets hold.
        let single = if let [only] = required[..] {
            only.alternatives().iter().find(|it| it.is_leaf())
        } else {
            None
        };
        let single = single.filter(|_| list.is_none() && !inside.iter().any(|it| is_loop(it)));
        let many = single.is_none();
        let is_separated = list.is_some();
        let item = list.map(|it| it.item).or(single).or(content.first().copied());
        let item = item.map_or("item".into(), |it| self.word(it));
        let kind = match (open, noun(&item)) {
            (_, "member" | "members") if open != '(' && item.starts_with("member") => "object",
            (_, "stmt" | "stmts" | "block" | "line" | "lines" | "program") => "block",
            ('(', "name") if many => "parameters",
            ('(', "field" | "parameter") if many => "parameters",
            ('(', "expr" | "expression" | "sum" | "member" | "members") if many => "arguments",
            ('(', "variable") if many => "variables",
            ('(', _) if many => "list",
            ('[', "assignment") if many => "attributes",
            ('[', _) if many => "array",
            ('<', _) if many && family == Some("value") => "list",
            ('[', _) if family == Some("suffix") => "index",
            ('[', "name" | "path" | "text") if family != Some("value") => "header",
            ('(', "expr" | "expression" | "sum" | "product" | "comparison") => "paren_expr",
            ('{', "field" | "assignment") if is_separated => "table",
            ('{', "field" | "element") if many => return plural(&item),
            ('{', _) if many && !is_separated || is_vague(&item) => "block",
            ('{', noun) if many => return format!("{noun}_set"),
            (_, noun) => return format!("{}_{noun}", mark_name(open).unwrap_or("bracket")),
        };
        kind.into()
    }
}
