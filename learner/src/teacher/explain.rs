//! A run of the learner, shown in the terms of Yokomori's paper.

use std::collections::BTreeSet;
use std::fmt;

use ostend_grammar::decide::{Letter, Nonterminal, Simple};

use super::{CoverGraph, Exchange, Role, Run, Step, Word};
use crate::spelling::Spelling;

/// The table is square in the size of its sample, so it takes only the first words up to this
/// many letters in all.
const MAX_TABLE_LETTERS: usize = 60;
/// A cover graph with more nodes is not drawn.
const MAX_NODES: usize = 5_000;

/// The parts of an account of a run. Displaying it gives them all.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The queries, the node characterization table, and the grammar in two forms.
    pub text: String,
    /// The cover graph of the 2-standard form, in Graphviz's DOT.
    pub cover_graph: String,
    /// Its characteristic cover graph, likewise.
    pub characteristic_cover_graph: String,
}

impl Explanation {
    /// Explains a run whose letters are spelt as given.
    pub fn new(run: &Run, spelling: &Spelling) -> Self {
        let standard = run.grammar.two_standard_form().unwrap_or_else(|_| run.grammar.clone());
        let mut text =
            [queries(run, spelling), table(run, spelling), primes(run, spelling)].concat();
        text.push("# 2-standard form\n".to_owned());
        text.extend(rules(&standard, spelling, standard_name));

        let graph = CoverGraph::new(&standard, MAX_NODES);
        let stack = |(stack, _): &(Vec<Nonterminal>, Role)| match &stack[..] {
            [] => "F".to_owned(),
            stack => sequence(stack, standard_name),
        };
        let role = |(_, role): &(Vec<Nonterminal>, Role)| match *role {
            Role::Complete(top) => format!("X_{}", standard_name(top)),
            Role::Repeat(top) => format!("L_X_{}", standard_name(top)),
            Role::Final => "F".to_owned(),
        };
        Self {
            text: text.join("\n") + "\n",
            cover_graph: dot("cover", graph.as_ref(), spelling, stack),
            characteristic_cover_graph: dot("characteristic_cover", graph.as_ref(), spelling, role),
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { text, cover_graph: cover, characteristic_cover_graph: characteristic } = self;
        write!(
            f,
            "{text}\n# Cover graph\n\n{cover}\n# Characteristic cover graph\n\n{characteristic}"
        )
    }
}

fn queries(run: &Run, spelling: &Spelling) -> Vec<String> {
    let Run { prefix_queries, derivative_queries, .. } = run;
    let mut lines =
        vec![format!("# Queries: {prefix_queries} prefix, {derivative_queries} derivative\n")];
    for step in &run.steps {
        match step {
            Step::Derivative(pair, same) => {
                lines.push(Exchange::Derivative(pair.clone(), *same).describe(spelling))
            }
            Step::Continuations { prefix, words } => {
                for (&letter, word) in words {
                    let asked = [&prefix[..], &[letter]].concat();
                    lines.push(Exchange::Prefix(asked, Some(word.clone())).describe(spelling));
                }
                if words.len() < spelling.letters() {
                    let any = if words.is_empty() { "any" } else { "any other" };
                    lines
                        .push(format!("complete {:?} and {any} letter: no", spelling.text(prefix)));
                }
            }
        }
    }
    lines
}

/// Rows are the prefixes of the teacher's words, and columns their proper suffixes. The learner
/// does not use the table, so its entries come from the learned grammar and cost no query.
fn table(run: &Run, spelling: &Spelling) -> Vec<String> {
    let mut words: Vec<&Word> = Vec::new();
    let mut heading = "\n# Node characterization table".to_owned();
    let given = run.steps.iter().filter_map(|step| match step {
        Step::Continuations { words, .. } => Some(words.values()),
        Step::Derivative(..) => None,
    });
    for word in given.flatten() {
        if !words.contains(&word) {
            if words.iter().copied().chain([word]).map(Vec::len).sum::<usize>() > MAX_TABLE_LETTERS
            {
                heading += &format!(" of the first {} words", words.len());
                break;
            }
            words.push(word);
        }
    }
    let cuts = || words.iter().flat_map(|word| (0..=word.len()).map(|at| word.split_at(at)));
    let rows: BTreeSet<(usize, &[Letter])> =
        cuts().map(|(prefix, _)| (prefix.len(), prefix)).collect();
    let suffixes =
        cuts().map(|(_, suffix)| suffix).filter(|suffix| words.iter().all(|word| word != suffix));
    let columns: BTreeSet<(usize, &[Letter])> =
        suffixes.map(|suffix| (suffix.len(), suffix)).collect();

    let shown = |word: &[Letter]| {
        if word.is_empty() {
            "ε".to_owned()
        } else {
            spelling.text(word).escape_debug().to_string()
        }
    };
    let margin = rows.iter().map(|(_, row)| shown(row).chars().count()).max().unwrap_or(0);
    let line = |label: &str, cell: &dyn Fn(&[Letter]) -> String| {
        let cells = columns.iter().map(|(_, it)| padded(&cell(it), shown(it).chars().count()));
        let cells = Vec::from_iter([padded(label, margin)].into_iter().chain(cells));
        cells.join("  ").trim_end().to_owned()
    };
    let body = rows.iter().map(|&(_, row)| {
        line(&shown(row), &|column| {
            u8::from(run.grammar.accepts(&[row, column].concat())).to_string()
        })
    });
    [heading + "\n", line("", &shown)].into_iter().chain(body).collect()
}

/// A text with spaces after it. `format!` panics at a width over 65,535, which one word can have.
fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.chars().count()))
}

fn primes(run: &Run, spelling: &Spelling) -> Vec<String> {
    let name = |prime: Nonterminal| format!("P{}", prime.0);
    let mut lines = vec!["\n# Complete nodes: prefix, shortest word, tail\n".to_owned()];
    lines.extend(run.grammar.nonterminals().zip(&run.primes).map(|(own, prime)| {
        let words = [&prime.context.before, &prime.backbone, &prime.context.after];
        let [before, backbone, after] = words.map(|word| spelling.text(word));
        format!("{}: {before:?} {backbone:?} {after:?}", name(own))
    }));
    lines.push(format!("\n# Prime form\n\nstart: {}", sequence(run.grammar.start(), name)));
    lines.extend(rules(&run.grammar, spelling, name));
    lines.push(String::new());
    lines
}

fn standard_name(nonterminal: Nonterminal) -> String {
    if nonterminal.0 == 0 { "S".to_owned() } else { format!("N{}", nonterminal.0) }
}

fn sequence(sequence: &[Nonterminal], name: impl Fn(Nonterminal) -> String) -> String {
    sequence.iter().copied().map(name).collect::<Vec<_>>().join(" ")
}

fn rules(grammar: &Simple, spelling: &Spelling, name: fn(Nonterminal) -> String) -> Vec<String> {
    let line = |head| {
        let bodies = grammar.rules(head).iter().map(|(&letter, body)| {
            format!("{:?} {}", spelling.text(&[letter]), sequence(body, name)).trim_end().to_owned()
        });
        format!("{} -> {}", name(head), bodies.collect::<Vec<_>>().join(" | "))
    };
    grammar.nonterminals().map(line).collect()
}

fn dot(
    name: &str,
    graph: Option<&CoverGraph>,
    spelling: &Spelling,
    label: impl Fn(&(Vec<Nonterminal>, Role)) -> String,
) -> String {
    let Some(graph) = graph else {
        return format!("digraph {name} {{\n  label = \"more than {MAX_NODES} nodes\";\n}}\n");
    };
    let nodes = graph.nodes.iter().enumerate().map(|(at, node)| {
        let look = match node.1 {
            Role::Complete(_) => "",
            Role::Repeat(_) => ", style=dashed",
            Role::Final => ", peripheries=2",
        };
        format!("  n{at} [label=\"{}\"{look}];\n", label(node))
    });
    let edges = graph.edges.iter().map(|&(from, letter, to)| {
        // Escaped once to be visible, and once more for DOT, which also reads entities.
        let visible = spelling.text(&[letter]).escape_debug().to_string().replace("\\\"", "\"");
        let label = visible.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        format!("  n{from} -> n{to} [label=\"{label}\"];\n")
    });
    let dotted = graph.dotted.iter().map(|&(from, top, to)| {
        format!("  n{from} -> n{to} [label=\"L_{}\", style=dotted];\n", standard_name(top))
    });
    format!(
        "digraph {name} {{\n  rankdir=LR;\n{}}}\n",
        nodes.chain(edges).chain(dotted).collect::<String>()
    )
}
