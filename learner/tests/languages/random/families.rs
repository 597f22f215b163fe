//! The kinds of structure that a language can have.

use super::habits::Layout;
use super::lexemes::Place::{Alone, Inner, Leading, Trailing};
use super::{Design, any_of, escape, literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Statements and expressions.
    Program,
    /// Nested lists and maps.
    Data,
    /// One expression with infix operators.
    Formula,
    /// Sections of keys and values.
    Settings,
    /// Clauses that start with keywords, most of them optional.
    Query,
    /// Counted fields, as in dates, versions and addresses.
    Fields,
    /// Operators before their operands, with or without brackets.
    Prefix,
    /// Declarations of types.
    Schema,
    /// Elements with attributes.
    Markup,
    /// Rows of cells.
    Table,
}

impl Family {
    /// Seeds take these in turn.
    pub const ALL: [Self; 12] = [
        Self::Program,
        Self::Data,
        Self::Formula,
        Self::Settings,
        Self::Query,
        Self::Fields,
        Self::Program,
        Self::Prefix,
        Self::Schema,
        Self::Data,
        Self::Markup,
        Self::Table,
    ];
}

impl Design {
    pub(super) fn start(&mut self, family: Family) {
        self.define(
            "start",
            match family {
                Family::Program => Self::statements,
                Family::Data => Self::value,
                Family::Formula => Self::expression,
                Family::Settings => Self::settings,
                Family::Query => Self::query,
                Family::Fields => Self::fields,
                Family::Prefix => Self::form,
                Family::Schema => Self::schema,
                Family::Markup => Self::element,
                Family::Table => Self::table,
            },
        );
    }

    fn statements(&mut self) -> String {
        let run = self.run_of("statements", "statement");
        self.define("statement", |d| {
            let (expr, name) = (d.expression(), d.name());
            let (open, close) = if d.chance(35) { d.keyword_brackets() } else { d.brackets("{ }") };
            let block = d.define("block", |_| format!("{open} {run} {close}"));
            let equals = d.shared_mark(&["=", "=", ":=", "<-"]);
            let declare = d.maybe(50, |d| d.keyword(&["let", "var", "set"], Leading));
            let repeat = d.maybe(65, |d| {
                let head = d.keyword(&["while", "until"], Leading);
                match d.chance(50) {
                    true => {
                        format!("{head} {expr} {} statement", d.keyword(&["do", "loop"], Inner))
                    }
                    false => format!("{head} {expr} {block}"),
                }
            });
            let count = d.maybe(30, |d| {
                let (head, within) =
                    (d.keyword(&["for", "each"], Leading), d.keyword(&["in", "of"], Inner));
                format!("{head} {name} {within} {expr} {block}")
            });
            let function = d.maybe(35, |d| {
                let head = d.keyword(&["fn", "def", "proc"], Leading);
                format!("{head} {name} \"(\" {}? \")\" {block}", d.list("parameters", &name))
            });
            let output = d.maybe(60, |d| {
                format!("{} {expr}", d.keywords(&["print", "return", "emit"], 2, Leading))
            });
            let jump = d.maybe(35, |d| d.keywords(&["break", "skip", "pass"], 2, Alone));
            let assign = format!("{declare} {name} {equals} {expr}");
            any_of([
                assign,
                d.conditional(&block),
                repeat,
                count,
                function,
                output,
                jump,
                d.maybe(60, |_| block.clone()),
            ])
        });
        run
    }

    fn conditional(&mut self, block: &str) -> String {
        let (head, otherwise) =
            (self.keyword(&["if", "when"], Leading), self.keyword(&["else"], Inner));
        match self.rng.u8(..3) {
            0 => format!("{head} expr {block} ({otherwise} {block})?"),
            1 => format!(
                "{head} expr {} statement ({otherwise} statement)?",
                self.keyword(&["then"], Inner)
            ),
            _ => {
                let then = self.keyword(&["then"], Inner);
                let more = self.maybe(50, |d| {
                    format!("({} expr {then} statements)*", d.keyword(&["elif"], Inner))
                });
                let end = self.keyword(&["fi", "endif"], Trailing);
                format!("{head} expr {then} statements {more} ({otherwise} statements)? {end}")
            }
        }
    }

    fn settings(&mut self) -> String {
        let name = self.name();
        let key = self.define("key", |d| {
            name.clone() + &d.maybe(40, |d| format!(" ({} {name})*", d.mark(&[".", "/"])))
        });
        let entry = self.define("entry", |d| {
            let equals = d.shared_mark(&["=", "=", ":", ":="]);
            let value = if d.chance(50) { d.value() } else { d.scalar() };
            let directive = d.maybe(30, |d| {
                format!("{} {}", d.keyword(&["include", "use"], Leading), d.string())
            });
            any_of([format!("{key} {equals} {value}"), directive])
        });
        let (open, close) = self.brackets("[ ]");
        if self.habits.layout == Layout::Free {
            let end = self.shared_mark(&[";", "."]);
            let head = self.keyword(&["section", "group"], Leading);
            return self.define("group", |_| {
                format!("({entry} {end} | {head} {key} {open} group {close})*")
            });
        }
        let end = self.line_end();
        format!("(({entry} | {open} {key} {close})? {end})*")
    }

    fn query(&mut self) -> String {
        self.define("query", |d| {
            let (expr, name) = (d.expression(), d.name());
            let column = d.define("column", |d| {
                expr.clone() + &d.maybe(50, |d| format!(" ({} {name})?", d.keyword(&["as"], Inner)))
            });
            let comma = d.shared_mark(&[","]);
            let nested = d.maybe(40, |_| "\"(\" query \")\"".into());
            let source = d.define("source", |_| any_of([name.clone(), nested]));
            [
                d.keyword(&["select", "find", "get"], Leading),
                d.maybe(30, |d| d.keyword(&["distinct", "all"], Leading) + "?"),
                format!(
                    "{column} ({comma} {column})* {} {source}",
                    d.keyword(&["from", "in"], Inner)
                ),
                d.maybe(40, |d| {
                    format!(
                        "({} {source} {} {expr})*",
                        d.keyword(&["join"], Inner),
                        d.keyword(&["on"], Inner)
                    )
                }),
                d.maybe(85, |d| format!("({} {expr})?", d.keyword(&["where", "having"], Inner))),
                d.maybe(55, |d| {
                    format!(
                        "({} {name} {}?)?",
                        d.keyword(&["order", "sort"], Inner),
                        d.keywords(&["asc", "desc"], 2, Trailing)
                    )
                }),
                d.maybe(50, |d| {
                    format!("({} {})?", d.keyword(&["limit", "top"], Inner), d.number())
                }),
            ]
            .join(" ")
        })
    }

    fn fields(&mut self) -> String {
        let mut marks = ["-", ":", ".", "/", "_", "+", "@", "#", " ", "~"];
        self.rng.shuffle(&mut marks);
        let mut regex = self.maybe(30, |d| d.pick(&["v?", "id:", "[+-]?", "[A-Z]{2}="]).into());
        for (index, marks) in marks.chunks(2).take(self.rng.usize(1..4)).enumerate() {
            let (lead, separator) = (escape(marks[0]), escape(marks[1]));
            let field = self.pick(&[
                "[0-9]{2}",
                "[0-9]{4}",
                "[0-9]{1,3}",
                "[0-9]+",
                "(0|[1-9][0-9]*)",
                "[0-9a-f]{2}",
                "[0-9A-Fa-f]{1,4}",
                "(0[1-9]|1[0-2])",
                "[0-5][0-9]",
                "[A-Z]{3}",
                "[a-z]+",
                "[a-z][a-z0-9]*",
            ]);
            let count = if index == 0 {
                self.pick(&["{1}", "{2}", "{3}", "{5}", "{1,3}"])
            } else {
                self.pick(&["{0}", "{1}", "{2}", "?", "*"])
            };
            let group = format!("{field}({separator}{field}){count}");
            regex += &if index == 0 {
                group
            } else {
                format!("({lead}{group}){}", self.pick(&["?", "?", ""]))
            };
        }
        let record = self.define("RECORD", |_| format!("/{regex}/"));
        record.clone()
            + &self.maybe(30, |d| format!(" ({} {record})*", literal(d.pick(&[",", ";", ", "]))))
    }

    fn form(&mut self) -> String {
        self.define("form", |d| {
            let gap = if d.habits.layout == Layout::Tight { "\" \"" } else { "" };
            let atom = any_of([d.scalar(), d.name()]);
            if d.chance(40) {
                let unary = d.keywords(&["neg", "not", "abs"], 2, Leading);
                let binary =
                    any_of((0..d.rng.usize(1..4)).map(|_| d.mark(&["+", "*", "/", "&", "="])));
                let ternary = d.maybe(40, |d| {
                    format!("{} form {gap} form {gap} form", d.keyword(&["if"], Leading))
                });
                return any_of([
                    atom,
                    format!("{unary} form"),
                    format!("({binary}) {gap} form {gap} form"),
                    ternary,
                ]);
            }
            let (open, close) = d.brackets("( )");
            let special = d.maybe(50, |d| {
                format!("{} {} {gap} form", d.keyword(&["let", "def", "fn"], Leading), d.name())
            });
            let inside = any_of([format!("form ({gap} form)*"), special]);
            let quoted = d.maybe(45, |d| d.mark(&["'", "`", "~"]) + " form");
            let vector = d.maybe(35, |d| d.bracketed("[ ]", "forms", "form"));
            any_of([
                atom,
                format!("{open} ({inside}){} {close}", d.pick(&["?", ""])),
                quoted,
                vector,
            ])
        })
    }

    fn schema(&mut self) -> String {
        let name = self.name();
        let kind = self.define("type", |d| {
            let (open, close) = d.brackets("< >");
            let arguments =
                d.maybe(60, |d| format!("({open} {} {close})?", d.list("types", "type")));
            let array = d.maybe(50, |d| {
                let (open, close) = d.brackets("[ ]");
                format!("{open} type {close}")
            });
            let builtin = d.maybe(50, |d| d.keywords(&["int", "bool", "text"], 3, Alone));
            let optional = d.maybe(50, |d| d.mark(&["?", "!", "*"]) + "?");
            format!("({}) {optional}", any_of([format!("{name} {arguments}"), array, builtin]))
        });
        let field = self.define("field", |d| {
            let modifier = d.maybe(35, |d| d.keywords(&["pub", "mut", "opt"], 2, Leading) + "?");
            let default = d.maybe(50, |d| format!("({} {})?", d.shared_mark(&["="]), d.scalar()));
            format!("{modifier} {name} {} {kind} {default}", d.shared_mark(&[":", ":", "->"]))
        });
        let declaration = self.define("declaration", |d| {
            let (open, close) = if d.chance(25) {
                (d.keyword(&["is", "has"], Inner), d.keyword(&["end"], Trailing))
            } else {
                d.brackets("{ }")
            };
            let parent = d.maybe(35, |d| format!("({} {name})?", d.keyword(&["extends"], Inner)));
            let fields = if d.habits.layout == Layout::Lines {
                d.run_of("fields", &field)
            } else {
                d.list("fields", &field) + "?"
            };
            let record = format!(
                "{} {name} {parent} {open} {fields} {close}",
                d.keyword(&["struct", "message", "record"], Leading)
            );
            let variants = d.maybe(60, |d| {
                format!(
                    "{} {name} {open} {} {close}",
                    d.keyword(&["enum"], Leading),
                    d.list("variants", &name)
                )
            });
            let alias = d.maybe(50, |d| {
                format!(
                    "{} {name} {} {kind}",
                    d.keyword(&["type", "alias"], Leading),
                    d.shared_mark(&["="])
                )
            });
            let import =
                d.maybe(40, |d| format!("{} {}", d.keyword(&["import"], Leading), d.string()));
            any_of([record, variants, alias, import])
        });
        self.run_of("declarations", &declaration)
    }

    fn element(&mut self) -> String {
        self.define("element", |d| {
            let tight = d.habits.layout == Layout::Tight;
            let (open, close) = d.pick(&[("<", ">"), ("<", ">"), ("[", "]"), ("{", "}")]);
            let text = match tight {
                true => d.define("TEXT", |d| d.pick(&["/[a-z ]+/", "/[A-Za-z0-9 .,]+/"]).into()),
                false => d.string(),
            };
            let attributes = d.maybe(70, |d| d.attribute() + "*");
            let empty = d.maybe(50, |_| literal(&format!("/{close}")));
            let tags = (0..d.rng.usize(1..5)).map(|_| {
                let tag = d.keyword(&["a", "b", "item", "list", "row", "note"], Alone);
                let (end, close) = (literal(&format!("{open}/")), literal(close));
                let content = format!("{close} (element | {text})* {end} {tag} {close}");
                format!("{tag} {attributes} ({})", any_of([content, empty.clone()]))
            });
            format!("{} ({})", literal(open), any_of(tags))
        })
    }

    fn attribute(&mut self) -> String {
        self.define("attribute", |d| match d.habits.layout {
            Layout::Tight => format!("\" \" {} \"=\" {}", d.name(), d.string()),
            _ => format!("{} \"=\" {}", d.name(), d.scalar()),
        })
    }

    fn table(&mut self) -> String {
        let separator = self.shared_mark(&[",", ",", ";", "|", ":"]);
        let cell = self.define("cell", |d| any_of([d.scalar(), d.maybe(70, Self::name)]));
        let cell = cell + self.pick(&["?", ""]);
        let row = self.define("row", |d| match d.chance(35) {
            true => cell.clone() + &format!(" {separator} {cell}").repeat(d.rng.usize(1..5)),
            false => format!("{cell} ({separator} {cell})*"),
        });
        let end = self.line_end();
        let header = self.maybe(30, |d| {
            format!("{} {1} ({separator} {1})* {end}", d.mark(&["#", "@", "!"]), d.name())
        });
        if self.chance(50) {
            format!("{header} ({row} {end})+")
        } else {
            format!("{header} {row} ({end} {row})*")
        }
    }
}
