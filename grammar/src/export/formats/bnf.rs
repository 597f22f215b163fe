//! Plain context-free notations: llama.cpp's GBNF, and the W3C's EBNF.

use super::{
    Level, Syntax, bracketed, c_escape, common_escape, document, name_large_classes, names,
    shorter_side,
};
use crate::Checked;
use crate::export::Result;
use crate::export::expand::expand;
use crate::export::productions::{Origin, Production, ProductionId, Productions};
use crate::export::term::Term;
use crate::export::tokens::Spelled;

fn productions(checked: &Checked) -> Result<Productions> {
    Ok(name_large_classes(expand(checked, Spelled::new(checked)?, Productions::default())?))
}

pub(in crate::export) fn write_gbnf(checked: &Checked) -> Result<String> {
    let (grammar, productions) = (checked.grammar(), productions(checked)?);
    let style = |production: &Production, name: &str| match production.origin {
        Origin::Root => "root".to_owned(),
        _ => name.to_lowercase().replace('_', "-"),
    };
    let gbnf = Gbnf(names(grammar, &productions, style, |_| false));
    let rule = |id: ProductionId, production: &Production| match gbnf.body(&production.body) {
        // Only within parentheses may a rule go on past the end of a line.
        body if body.contains('\n') => format!("{} ::= ({body})", gbnf.0[id.0]),
        body => format!("{} ::= {body}", gbnf.0[id.0]),
    };
    Ok(document(grammar, &productions, 0..gbnf.0.len(), |line| format!("# {line}"), "", rule))
}

struct Gbnf(Vec<String>);

impl Syntax for Gbnf {
    fn leaf(&self, term: &Term) -> (Level, String) {
        let escape = |c, special| common_escape(c, special).unwrap_or_else(|| c_escape(c));
        let text = match term {
            Term::Call(id) => self.0[id.0].clone(),
            Term::Text(text) => {
                format!("\"{}\"", String::from_iter(text.chars().map(|c| escape(c, "\""))))
            }
            Term::Class(ranges) => {
                let (negated, ranges) = shorter_side(ranges);
                let inside = bracketed(&ranges, |c| {
                    if "-^".contains(c) { c_escape(c) } else { escape(c, "[]") }
                });
                format!("[{}{inside}]", if negated { "^" } else { "" })
            }
            _ => "\"\"".to_owned(),
        };
        (Level::Atom, text)
    }
}

pub(in crate::export) fn write_ebnf(checked: &Checked) -> Result<String> {
    let (grammar, productions) = (checked.grammar(), productions(checked)?);
    let ebnf = Ebnf(names(grammar, &productions, |_, name| name.to_owned(), |_| false));
    let comment = |line: &str| format!("/* {} */", line.replace("*/", "* /"));
    let rule =
        |id: ProductionId, it: &Production| format!("{} ::= {}", ebnf.0[id.0], ebnf.body(&it.body));
    Ok(document(grammar, &productions, 0..ebnf.0.len(), comment, "", rule))
}

struct Ebnf(Vec<String>);

impl Syntax for Ebnf {
    const COUNTS: bool = false;

    fn leaf(&self, term: &Term) -> (Level, String) {
        let code = |c: char| format!("#x{:X}", u32::from(c));
        match term {
            Term::Call(id) => (Level::Atom, self.0[id.0].clone()),
            Term::Text(text) => {
                let is_plain = |c: char| matches!(c, ' '..='~') && c != '"';
                let chars: Vec<char> = text.chars().collect();
                let runs = chars.chunk_by(|&a, &b| is_plain(a) && is_plain(b));
                let runs = Vec::from_iter(runs.map(|run| match run[0] {
                    '"' => "'\"'".to_owned(),
                    c if is_plain(c) => format!("\"{}\"", String::from_iter(run)),
                    c => code(c),
                }));
                (if runs.len() == 1 { Level::Atom } else { Level::Sequence }, runs.join(" "))
            }
            Term::Class(ranges) => {
                // Plain ranges come first, or a code would swallow their letters and digits.
                let (negated, ranges) = shorter_side(ranges);
                let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
                let (plain, coded): (Vec<_>, Vec<_>) =
                    ranges.iter().partition(|it| is_plain(it.0) && is_plain(it.1));
                let inside = bracketed(&plain, String::from) + &bracketed(&coded, code);
                (Level::Atom, format!("[{}{inside}]", if negated { "^" } else { "" }))
            }
            _ => (Level::Atom, "\"\"".to_owned()),
        }
    }
}
