//! `grammar.js`.

use std::collections::BTreeSet;

use super::rules::{Dsl, Rules};
use super::symbols::{ROOT, Symbols};
use crate::export::formats::{WIDTH, comment_lines, heading};
use crate::{Fixity, Grammar, Role};

/// `greedy` are the bodies that need `prec.right`.
pub(super) fn write(
    grammar: &Grammar,
    name: &str,
    rules: &Rules,
    symbols: &Symbols,
    greedy: &BTreeSet<&Dsl>,
) -> String {
    let (script, comment) = (Script { symbols, greedy }, |line: &str| format!("// {line}"));
    let list = |keeps: &dyn Fn(Role) -> bool| {
        let tokens = symbols.externals.iter().filter(|it| keeps(grammar.tokens[it.0.0].role));
        String::from_iter(tokens.map(|it| format!("    {},\n", symbols.token(it.0))))
    };
    let (externals, extras) = (list(&|_| true), list(&|role| role == Role::Trivia));
    let mut text = format!(
        "{}\nexport default grammar({{\n  name: \"{name}\",\n\n  \
         // src/scanner.c reads all tokens, and knows them by this order.\n  \
         externals: $ => [\n{externals}    $._invalid,\n  ],\n\n  \
         extras: $ => [\n{extras}  ],\n\n  rules: {{\n",
        heading(grammar, comment)
    );
    let definition = |name: &str, body: &Dsl| {
        format!(
            "    {name}: $ => {},\n",
            script.body(body).unwrap_or(Js::Word("blank()".into())).show(4)
        )
    };
    text += &definition(ROOT, &rules.root);
    for (&rule, body) in &rules.bodies {
        text += "\n";
        text += &comment_lines(&grammar.rules[rule.0].comments, |line| format!("    // {line}"));
        text += &definition(symbols.rule(rule), body);
    }
    text + "  },\n});\n"
}

/// An expression of JavaScript.
enum Js {
    Word(String),
    Call(&'static str, Vec<Js>),
}

impl Js {
    /// The only one of some arguments, or else a call with them.
    fn join(function: &'static str, arguments: impl Iterator<Item = Js>) -> Option<Js> {
        let mut flat = Vec::new();
        for argument in arguments {
            match argument {
                Js::Call(inner, arguments) if inner == function => flat.extend(arguments),
                other => flat.push(other),
            }
        }
        if flat.len() < 2 { flat.pop() } else { Some(Js::Call(function, flat)) }
    }

    fn line(&self) -> String {
        match self {
            Js::Word(word) => word.clone(),
            Js::Call(function, arguments) => {
                format!("{function}({})", Vec::from_iter(arguments.iter().map(Js::line)).join(", "))
            }
        }
    }

    /// On one line if that is short, and else with a line for each argument.
    fn show(&self, indent: usize) -> String {
        match (self, self.line()) {
            (Js::Call(function, arguments), line) if indent + line.len() > WIDTH => {
                let line = |it: &Js| format!("{:indent$}  {},\n", "", it.show(indent + 2));
                format!(
                    "{function}(\n{}{:indent$})",
                    String::from_iter(arguments.iter().map(line)),
                    ""
                )
            }
            (_, line) => line,
        }
    }
}

struct Script<'a> {
    symbols: &'a Symbols,
    greedy: &'a BTreeSet<&'a Dsl>,
}

impl Script<'_> {
    /// The body of a rule or of a repeat.
    fn body(&self, body: &Dsl) -> Option<Js> {
        let js = self.part(body)?;
        Some(if self.greedy.contains(body) { Js::Call("prec.right", vec![js]) } else { js })
    }

    /// There is none for a part that matches only the empty text.
    fn part(&self, part: &Dsl) -> Option<Js> {
        Some(match part {
            &Dsl::Token(token) => Js::Word(self.symbols.token(token)),
            &Dsl::Rule(rule) => Js::Word(format!("$.{}", self.symbols.rule(rule))),
            Dsl::Seq(parts) => Js::join("seq", parts.iter().filter_map(|it| self.part(it)))?,
            Dsl::Choice(ways) => {
                let ways = Vec::from_iter(ways.iter().map(|way| self.part(way)));
                match (
                    ways.iter().any(Option::is_none),
                    Js::join("choice", ways.into_iter().flatten())?,
                ) {
                    (true, Js::Call("repeat1", body)) => Js::Call("repeat", body),
                    (true, js) => Js::Call("optional", vec![js]),
                    (false, js) => js,
                }
            }
            Dsl::Repeat1(body) => Js::Call("repeat1", vec![self.body(body)?]),
            Dsl::Field(label, body) => {
                Js::Call("field", vec![Js::Word(format!("\"{label}\"")), self.part(body)?])
            }
            Dsl::Operation(fixity, level, body) => {
                let groups_right = matches!(fixity, Fixity::Right | Fixity::Prefix);
                let function = if groups_right { "prec.right" } else { "prec.left" };
                Js::Call(function, vec![Js::Word(level.to_string()), self.part(body)?])
            }
            Dsl::Declined(_) => return None,
        })
    }
}
