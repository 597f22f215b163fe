//! How well the examples cover a learned grammar, and so whether more of them would help.
//!
//! A *use* is a rule together with a token or a rule that stands directly in it. An example that is
//! alone in some use would probably be rejected had it been left out of learning. The share of such
//! examples thus estimates the chance that the next one is rejected, as Good and Turing estimate
//! the chance of an unseen species from those seen once. Forms within a token are not counted.
//!
//! ```
//! use ostend_grammar::Checked;
//! use ostend_learner::{Example, coverage::Coverage};
//!
//! let source = "ostend 1\nlist = (\"x\" | group)* ; group = \"(\" list \")\" ;";
//! let grammar = Checked::read(source, "g")?;
//! let examples = ["x", "xx", "(x)"].map(|text| Example { name: text.into(), text: text.into() });
//! let coverage = Coverage::new(&grammar, &examples);
//! assert_eq!((coverage.singletons, &*coverage.rare_rules[0].rule), (1, "group"));
//! # Ok::<(), ostend_grammar::GrammarError>(())
//! ```

use ostend_grammar::interpret::{Interpreter, Kind};
use ostend_grammar::{Checked, RuleId};
use rustc_hash::FxHashMap;

use crate::Example;
use crate::examples::distinct;

/// Examples are enough once fewer than one in this many new ones is expected to be rejected.
const ENOUGH: usize = 20;

/// What a set of examples shows of a grammar. It does not depend on their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// Distinct examples.
    pub examples: usize,
    /// Those that are alone in some use.
    pub singletons: usize,
    /// Those that the grammar rejects.
    pub rejected: usize,
    /// With the shortest example as 1, the place of the last that has a use which none before it
    /// has. It is 0 if none has any.
    pub last_new: usize,
    /// The rules that only one example uses, in the grammar's order.
    pub rare_rules: Vec<RareRule>,
}

/// A rule that rests on one example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RareRule {
    /// The rule's name.
    pub rule: String,
    /// The example's name; of several with one text, the least.
    pub example: String,
}

/// Whether more examples of the same kind would improve the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// Many examples are singletons.
    WouldHelp,
    /// None is, but there are too few for that to mean much.
    TooFewToTell,
    /// Few of many are.
    WouldAddLittle,
}

/// The first and the last example that have something, by their places.
#[derive(Clone, Copy)]
struct Users {
    first: usize,
    last: usize,
}

impl Users {
    /// Adds an example that comes after all others.
    fn add(users: &mut Option<Users>, place: usize) {
        users.get_or_insert(Users { first: place, last: place }).last = place;
    }

    fn only(self) -> Option<usize> {
        (self.first == self.last).then_some(self.first)
    }
}

/// Which examples have each rule and each use.
struct Usage {
    of_rule: Vec<Option<Users>>,
    of_use: FxHashMap<(Kind, Kind), Option<Users>>,
    /// How many examples do not parse.
    rejected: usize,
}

impl Usage {
    fn new(checked: &Checked, examples: &[&Example]) -> Self {
        let parser = Interpreter::new(checked);
        let mut of_rule = vec![None; checked.grammar().rules.len()];
        let mut of_use = FxHashMap::<(Kind, Kind), Option<Users>>::default();
        let mut rejected = 0;
        for (place, example) in examples.iter().enumerate() {
            let Ok(tree) = parser.parse(&example.text) else {
                rejected += 1;
                continue;
            };
            for node in tree.root().descendants() {
                let Some(rule) = node.kind().rule() else { continue };
                Users::add(&mut of_rule[rule.0], place);
                for child in node.children() {
                    Users::add(of_use.entry((node.kind(), child.kind())).or_default(), place);
                }
            }
        }
        Usage { of_rule, of_use, rejected }
    }
}

/// The rules that are in the tree of no example.
pub(crate) fn unused_rules(checked: &Checked, examples: &[Example]) -> Vec<RuleId> {
    let Usage { of_rule, .. } = Usage::new(checked, &distinct(examples));
    (0..of_rule.len()).filter(|&rule| of_rule[rule].is_none()).map(RuleId).collect()
}

impl Coverage {
    /// Parses each distinct example once.
    pub fn new(checked: &Checked, examples: &[Example]) -> Self {
        let (examples, rules) = (distinct(examples), &checked.grammar().rules);
        let Usage { of_rule, of_use, rejected } = Usage::new(checked, &examples);
        let uses = || of_use.values().flatten();
        let mut singletons = Vec::from_iter(uses().filter_map(|users| users.only()));
        singletons.sort_unstable();
        singletons.dedup();
        let rare_rules = rules.iter().zip(of_rule).filter_map(|(rule, users)| {
            let example = examples[users?.only()?].name.clone();
            Some(RareRule { rule: rule.name.clone(), example })
        });
        Coverage {
            examples: examples.len(),
            singletons: singletons.len(),
            rejected,
            last_new: uses().map(|users| users.first + 1).max().unwrap_or(0),
            rare_rules: rare_rules.collect(),
        }
    }

    /// The share of further examples from the same source that the grammar can be expected to
    /// accept.
    pub fn estimated_recall(&self) -> f64 {
        (self.examples - self.singletons - self.rejected) as f64 / self.examples.max(1) as f64
    }

    /// Rejected examples do not count here: more of what the learner failed on would not help it.
    pub fn outlook(&self) -> Outlook {
        match self.singletons {
            // One more is allowed for, so that a handful of like examples is not taken for enough.
            singletons if (singletons + 1) * ENOUGH <= self.examples => Outlook::WouldAddLittle,
            0 => Outlook::TooFewToTell,
            _ => Outlook::WouldHelp,
        }
    }
}
