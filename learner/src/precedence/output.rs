//! Precedence from an oracle that prints the same for inputs that mean the same.

use std::collections::BTreeMap;

use ostend_grammar::interpret::{Interpreter, Kind, Node, Tree};
use ostend_grammar::{Checked, Expr, Fixity, Operators, Pattern, RuleId, Sampler};

use super::levels::{Seen, Table, Winner};
use crate::examples::trees;
use crate::oracle::{Meaning, Stop};
use crate::query::Search;
use crate::{Example, Learned};

/// The brackets that may group an expression.
const BRACKETS: [[&str; 2]; 3] = [["(", ")"], ["[", "]"], ["{", "}"]];
/// Operands to try besides those of the examples. An evaluator needs some whose grouping shows.
const OPERANDS: [&str; 11] = ["7", "3", "2", "0", "1", "5", "true", "false", "a", "b", "c"];
/// How many of them one place keeps.
const MOST_OPERANDS: usize = 8;
/// How many places in the examples are tried as the one for all tests.
const PLACES: usize = 30;
/// How many choices of operands a pair of operators gets. If half as many give one output for both
/// groupings, and none gives two, the grouping does not matter.
const CHOICES: usize = 16;

/// Orders the levels of each `assumed operators` rule as the oracle's output shows.
///
/// A rule loses the word `assumed` if that settles every pair of its operators. Otherwise, and if
/// the oracle stops, a notice says why.
pub fn measure(learned: &mut Learned, examples: &[Example], oracle: &mut dyn Meaning) {
    let Ok(checked) = Checked::new(learned.grammar.clone()) else { return };
    let (trees, parser) = (trees(&checked, examples), Interpreter::new(&checked));
    let mut experiment =
        Experiment { checked: &checked, parser, trees, oracle, outputs: BTreeMap::new() };
    for (id, table) in checked.grammar().operators().filter(|it| it.1.assumed) {
        let (table, doubt) =
            experiment.measure(id, table).unwrap_or_else(|it| (None, Some(it.to_string())));
        let rule = &mut learned.grammar.rules[id.0];
        if let Some(mut table) = table {
            table.assumed = doubt.is_some();
            rule.body = Expr::Operators(Box::new(table));
        }
        learned.notices.push(match doubt {
            Some(doubt) => format!(
                "The oracle's output does not settle the precedence in `{}`: {doubt}.",
                rule.name
            ),
            None => format!("The precedence in `{}` is what the oracle's output shows.", rule.name),
        });
    }
    learned.queries += experiment.outputs.len();
}

/// Asks the oracle about expressions, and about each only once.
struct Experiment<'a> {
    checked: &'a Checked,
    parser: Interpreter<'a>,
    trees: Vec<Tree<'a>>,
    oracle: &'a mut dyn Meaning,
    outputs: BTreeMap<String, Option<String>>,
}

/// The text around an expression on which the output depends, and what is needed to write one
/// there.
struct Place {
    around: [String; 2],
    brackets: [&'static str; 2],
    blank: &'static str,
    operands: Vec<String>,
}

impl Place {
    fn with(&self, pieces: &[&str]) -> String {
        let pieces = Vec::from_iter(pieces.iter().copied().filter(|it| !it.is_empty()));
        format!("{}{}{}", self.around[0], pieces.join(self.blank), self.around[1])
    }
}

/// What the output shows of two operators.
enum Finding {
    Wins(Winner),
    /// They never meet, or both groupings mean the same.
    Indifferent,
    /// Nothing, as on this input.
    Unclear(String),
}

impl Experiment<'_> {
    fn output(&mut self, text: String) -> Result<Option<String>, Stop> {
        if !self.outputs.contains_key(&text) && self.parser.accepts(&text) {
            self.outputs.insert(text.clone(), self.oracle.output(&text)?);
        }
        Ok(self.outputs.get(&text).cloned().flatten())
    }

    fn nodes(&self, kind: Option<Kind>) -> impl Iterator<Item = (&str, Node<'_>)> {
        let nodes = self
            .trees
            .iter()
            .flat_map(|it| it.root().descendants().map(|node| (it.source(), node)));
        nodes.filter(move |it| Some(it.1.kind()) == kind)
    }

    /// The levels that fit the output, and what is left in doubt.
    fn measure(
        &mut self,
        rule: RuleId,
        assumed: &Operators,
    ) -> Result<(Option<Operators>, Option<String>), Stop> {
        let Some(place) = self.place(rule, assumed)? else {
            let doubt =
                "no example has an expression that changes it, and whose parentheses do not";
            return Ok((None, Some(doubt.to_owned())));
        };
        let table = Table::new(assumed);
        let texts = Vec::from_iter(table.operators.iter().map(|it| self.spelling(it.1)));
        let (mut seen, mut doubt) = (Seen::new(), None);
        for pair in table.pairs() {
            match self
                .compare(&place, pair.map(|it| (table.operators[it].0, texts[it].as_str())))?
            {
                Finding::Wins(winner) => _ = seen.insert(pair, winner),
                Finding::Indifferent => {}
                Finding::Unclear(text) => {
                    _ = doubt.get_or_insert(format!("it does not show how {text:?} is grouped"))
                }
            }
        }
        let fitted = table.fitted(&seen, |_| true);
        let is_blind = seen.is_empty() && table.operators.len() > 1;
        let doubt = doubt.or(is_blind.then(|| "it is the same for every grouping".to_owned()));
        let doubt = doubt.or(fitted.is_none().then(|| "no order of levels fits it".to_owned()));
        Ok((fitted, doubt))
    }

    fn spelling(&self, symbol: &Expr) -> String {
        let made = || match *symbol {
            Expr::Rule(rule) => Sampler::new(self.checked, 0).shortest(rule),
            Expr::Token(id) => match &self.checked.grammar().tokens[id.0].pattern {
                Pattern::Literal { text, .. } => Some(text.clone()),
                _ => None,
            },
            _ => None,
        };
        let shown = self.nodes(Kind::of(symbol)).map(|it| it.1.text()).min_by_key(|it| it.len());
        shown.map(str::to_owned).or_else(made).unwrap_or_default()
    }

    fn place(&mut self, rule: RuleId, table: &Operators) -> Result<Option<Place>, Stop> {
        let shown = self.nodes(Kind::of(table.operand())).filter(|it| it.1.tokens().count() == 1);
        let mut operands = Vec::from(OPERANDS.map(str::to_owned));
        for (_, node) in shown.take(PLACES) {
            operands.extend(
                operands.iter().all(|it| it != node.text()).then(|| node.text().to_owned()),
            );
        }
        let around = |(text, node): (&str, Node)| {
            [&text[..node.span().start], &text[node.span().end..]].map(str::to_owned)
        };
        for around in Vec::from_iter(self.nodes(Some(rule.into())).map(around).take(PLACES)) {
            let mut place =
                Place { around, brackets: BRACKETS[0], blank: " ", operands: Vec::new() };
            let mut outputs = Vec::new();
            for operand in operands.iter() {
                if place.operands.len() < MOST_OPERANDS
                    && let Some(output) = self.output(place.with(&[operand]))?
                {
                    place.operands.push(operand.clone());
                    outputs.push(output);
                }
            }
            if outputs.iter().all(|it| *it == outputs[0]) {
                continue;
            }
            let layouts = BRACKETS.into_iter().flat_map(|it| [(it, " "), (it, "")]);
            let layout = layouts.find_ok(|&([open, close], blank)| {
                let text = place.with(&[&[open, &place.operands[0], close].join(blank)]);
                Ok(self.output(text)?.as_ref() == outputs.first())
            })?;
            if let Some((brackets, blank)) = layout {
                return Ok(Some(Place { brackets, blank, ..place }));
            }
        }
        Ok(None)
    }

    fn compare(
        &mut self,
        place: &Place,
        [first, second]: [(Fixity, &str); 2],
    ) -> Result<Finding, Stop> {
        let ([open, close], mut rng) = (place.brackets, fastrand::Rng::with_seed(0));
        let (mut equal, mut shown) = (0, None);
        for choice in 0..CHOICES {
            let count = place.operands.len();
            let [a, b, c] =
                [0, 1, 2].map(|it| if choice == 0 { it % count } else { rng.usize(..count) });
            let outer = |fixity: Fixity, at: usize| {
                if fixity.is_infix() { place.operands[at].as_str() } else { "" }
            };
            let (a, x, b, y, c) = (
                outer(first.0, a),
                first.1,
                place.operands[b].as_str(),
                second.1,
                outer(second.0, c),
            );
            let plain = place.with(&[a, x, b, y, c]);
            if !self.parser.accepts(&plain) {
                continue;
            }
            shown.get_or_insert_with(|| [a, x, b, y, c].join(place.blank).trim().to_owned());
            let left = self.output(place.with(&[open, a, x, b, close, y, c]))?;
            let right = self.output(place.with(&[a, x, open, b, y, c, close]))?;
            if left == right {
                equal += usize::from(left.is_some());
                continue;
            }
            // An evaluator may refuse the grouping that it would not choose.
            match self.output(plain)? {
                None => {}
                own if own == left => return Ok(Finding::Wins(Winner::First)),
                own if own == right => return Ok(Finding::Wins(Winner::Second)),
                _ => return Ok(Finding::Unclear(shown.unwrap_or_default())),
            }
        }
        Ok(shown.filter(|_| 2 * equal < CHOICES).map_or(Finding::Indifferent, Finding::Unclear))
    }
}
