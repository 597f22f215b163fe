//! Pieces of structure that several families use.

use super::habits::Layout;
use super::lexemes::Place;
use super::{Design, any_of, literal};

impl Design {
    /// One or more items in the language's style, as a rule of this name.
    pub(super) fn list(&mut self, name: &'static str, item: &str) -> String {
        self.define(name, |d| {
            let juxtaposed = d.habits.skips(",") || d.chance(15);
            if juxtaposed && d.habits.layout != Layout::Tight {
                return format!("{item}+");
            }
            let separator =
                if juxtaposed { "\" \"".into() } else { d.shared_mark(&[",", ",", ",", ";"]) };
            if !juxtaposed && d.chance(25) {
                return format!("{item} ({separator} {name}?)?");
            }
            format!("{item} ({separator} {item})*")
        })
    }

    /// A list in brackets, which may mostly be empty.
    pub(super) fn bracketed(&mut self, usual: &str, name: &'static str, item: &str) -> String {
        let (open, close) =
            if self.chance(12) { self.keyword_brackets() } else { self.brackets(usual) };
        format!("{open} {}{} {close}", self.list(name, item), self.pick(&["?", "?", "?", ""]))
    }

    /// A run of items, each ended or separated as the layout suggests.
    pub(super) fn run_of(&mut self, name: &'static str, item: &str) -> String {
        let separated = self.chance(35);
        self.define(name, |d| match d.habits.layout {
            Layout::Lines => format!("({item}? {})*", d.line_end()),
            _ if separated => format!("{item} ({} {item})*", d.shared_mark(&[";", ";", "."])),
            _ => format!("({item} {})*", d.shared_mark(&[";", ";", ";", "!"])),
        })
    }

    /// A value that nests, as in data formats.
    pub(super) fn value(&mut self) -> String {
        self.define("value", |d| {
            let array = d.define("array", |d| d.bracketed("[ ]", "items", "value"));
            let map = d.maybe(70, |d| {
                let member = d.define("member", |d| {
                    let key = if d.chance(50) { d.string() } else { d.name() };
                    format!("{key} {} value", d.shared_mark(&[":", ":", "=", "=>", "->"]))
                });
                d.define("map", |d| d.bracketed("{ }", "members", &member))
            });
            let tagged = d.maybe(20, |d| format!("{} value", d.mark(&["#", "&", "*", "^"])));
            any_of([d.scalar(), d.maybe(30, Self::name), array, map, tagged])
        })
    }

    /// Operands with prefix, infix and postfix operators.
    pub(super) fn expression(&mut self) -> String {
        self.define("expr", |d| {
            let levels = [
                ("logic", &["&&", "||", "&", "|"][..], "*"),
                ("comparison", &["==", "!=", "<", "<=", ">", ">=", "<>"][..], "?"),
                ("sum", &["+", "-", "++"][..], "*"),
                ("product", &["*", "/", "%", "**"][..], "*"),
            ];
            let mut operand = d.operand();
            for (name, marks, count) in levels.into_iter().rev() {
                if name == "sum" || d.chance(50) {
                    let operators: Vec<String> = match name == "logic" && d.chance(50) {
                        true => vec![d.keywords(&["and", "or", "xor"], 2, Place::Inner)],
                        false => (0..d.rng.usize(1..=marks.len().min(4) - 1))
                            .map(|_| d.mark(marks))
                            .collect(),
                    };
                    operand = d.define(name, |_| {
                        format!("{operand} (({}) {operand}){count}", any_of(operators))
                    });
                }
            }
            let conditional = d.maybe(12, |d| {
                format!("({} expr {} expr)?", d.mark(&["?"]), d.shared_mark(&[":"]))
            });
            format!("{operand} {conditional}")
        })
    }

    fn operand(&mut self) -> String {
        self.define("operand", |d| {
            let (open, close) = d.brackets("( )");
            let call =
                d.maybe(45, |d| format!("({open} {}? {close})?", d.list("arguments", "expr")));
            let list = d.maybe(20, |d| d.bracketed("[ ]", "arguments", "expr"));
            let atom = any_of([
                d.scalar(),
                format!("{} {call}", d.name()),
                format!("{open} expr {close}"),
                list,
            ]);
            let field = d.maybe(20, |d| format!("{} {}", d.mark(&[".", "->"]), d.name()));
            let postfix = any_of([field, d.maybe(10, |d| d.mark(&["!", "?"]))]);
            let postfix = if postfix.is_empty() { postfix } else { format!("({postfix})*") };
            let mark = d.maybe(55, |d| {
                if d.taken.iter().any(|it| it == "-") { d.mark(&["!", "~"]) } else { literal("-") }
            });
            let prefix = any_of([mark, d.maybe(20, |d| d.keyword(&["not"], Place::Leading))]);
            let prefix = if prefix.is_empty() {
                prefix
            } else {
                format!("({prefix}){}", d.pick(&["*", "*", "?"]))
            };
            format!("{prefix} ({atom}) {postfix}")
        })
    }
}
