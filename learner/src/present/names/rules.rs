//! Names for rules. The first of a kind is `member`, and the next is told from it by a qualifier,
//! as in `enum_member`.

use std::collections::BTreeMap;

use ostend_grammar::{RuleId, Token, TokenSet};

use super::categories::{Categories, Category};
use super::kinds::{Kinds, is_vague, noun};
use super::register::{Register, is_well_formed};
use crate::network::graph;
use crate::present::rules::Rules;
use crate::present::term::Term;
use crate::present::vocabulary::Vocabulary;

/// How many of the rules around a rule may lend it a word.
const NAMING_ANCESTORS: usize = 4;
/// In a program, a choice with more alternatives is not named after one of them.
const NARROW_CHOICE: usize = 3;

/// Besides those that say nothing at all, these words tell no rule from another.
const COMMON: [&str; 4] = ["stmt", "definition", "operand", "document"];
/// In a program, these words would give a rule a category that it lacks: `"," expr` is no
/// `comma_expr`, and a type within an expression is no `operator_type`.
const OF_CATEGORIES: [&str; 9] = [
    "stmt",
    "expr",
    "expression",
    "primary",
    "suffix",
    "arguments",
    "operator",
    "terminator",
    "type",
];
/// These say nothing of a part of an expression or a type.
const FILLERS: [&str; 5] = ["list", "entry", "clause", "block", "parameters"];

/// A name for each rule: its kind, with a word that tells it from others of that kind if need be.
pub fn name_rules(rules: &Rules, tokens: &[Token], vocabulary: &Vocabulary) -> Vec<String> {
    let (categories, calls) = (Categories::new(rules, vocabulary), rules.graph());
    let kinds = Kinds::new(rules, tokens, vocabulary, categories.as_ref());
    let dominators = graph::post_dominators(&graph::reversed(&calls), 0);
    let namer = Namer { rules, kinds, is_program: categories.is_some(), calls, dominators };

    // A rule that stands only under some keyword is named for that, so others come first.
    let expression = categories.as_ref().map(|it| it.expression);
    let mut order = Vec::from_iter((0..rules.bodies.len()).map(RuleId));
    order.sort_by_cached_key(|&it| (Some(it) != expression, namer.keywords(it).next().is_some()));

    let (mut names, mut first_of) = (vec![String::new(); order.len()], BTreeMap::new());
    let mut register = Register::default();
    register.taken.insert("skip".to_owned());
    for rule in order {
        let kind = namer.kinds.of(rule);
        let first = *first_of.entry(kind.clone()).or_insert(rule);
        let wishes = namer.wishes(rule, namer.is_plainer(rule, first));
        let plain = [&kind, noun(&kind)].into_iter().find(|it| is_well_formed(it));
        names[rule.0] = register.claim(wishes, plain.unwrap_or("part"));
    }
    names
}

struct Namer<'a> {
    rules: &'a Rules,
    kinds: Kinds<'a>,
    /// The language has statements and expressions.
    is_program: bool,
    calls: Vec<Vec<usize>>,
    /// For each rule, the nearest one that every way from the start to it passes.
    dominators: Vec<usize>,
}

impl Namer<'_> {
    /// The names that would suit a rule, the best first.
    fn wishes(&self, rule: RuleId, is_plainer: bool) -> Vec<String> {
        let (kind, qualifiers) = (self.kinds.of(rule), self.qualifiers(rule, is_plainer));
        let is_settled = rule.0 == 0 || self.kinds.is_by_category(rule);
        let mut descriptions = if is_settled { Vec::new() } else { self.kinds.descriptions(rule) };
        descriptions.retain(|it| {
            !self.is_category(noun(it)) || it.contains("_or_") || it.starts_with("after_")
        });
        // A choice of terms of which nothing more can be said is at least a `term`.
        let is_choice = matches!(self.rules.bodies[rule.0], Term::Choice(_));
        let is_telling = is_settled
            || !is_vague(&kind)
            || kind == "term" && is_choice && descriptions.is_empty();
        let own = is_telling.then(|| kind.clone()).into_iter();
        let bases = Vec::from_iter(own.chain(descriptions.into_iter().filter(|_| !is_plainer)));
        let qualified = bases.first().into_iter().chain([&kind]).flat_map(|base| {
            let apt = qualifiers.iter().filter(|it| !base.contains(it.as_str()));
            apt.map(move |it| format!("{it}_{base}"))
        });
        bases.iter().cloned().chain(qualified).collect()
    }

    /// The words, and then the pairs of words, that could tell a rule from others of its kind.
    fn qualifiers(&self, rule: RuleId, is_plainer: bool) -> Vec<String> {
        let (kinds, kind) = (&self.kinds, self.kinds.of(rule));
        let (mut keywords, mut parts) = kinds.features(rule);
        // `"continue" | "break" | if_stmt | …` is no `continue_stmt`.
        let is_broad =
            self.is_program && self.rules.bodies[rule.0].alternatives().len() > NARROW_CHOICE;
        let last = if is_broad {
            Vec::from_iter(keywords.drain(..).chain(parts.drain(..)))
        } else {
            Vec::new()
        };
        // A part of every expression is not named for the statement that happens to come first.
        let is_inner = self.is_inner(rule);
        let users = kinds.ancestors(rule).take_while(|&it| !is_inner || self.is_inner(it));
        let users = Vec::from_iter(users.take(NAMING_ANCESTORS).map(|it| {
            kinds.lead(it).map_or_else(|| noun(&kinds.of(it)).to_owned(), str::to_owned)
        }));
        let words = (self.keywords(rule).take(NAMING_ANCESTORS).map(str::to_owned))
            .chain(is_plainer.then(|| "plain".to_owned()))
            .chain(keywords)
            .chain(users.first().cloned())
            .chain(parts)
            .chain(users)
            .chain(["other".to_owned()])
            .chain(last);
        let misleads = |it: &str| self.is_category(it) || is_inner && FILLERS.contains(&it);
        let is_new = |word: &String| {
            let singular = word.strip_suffix('s').unwrap_or(word);
            !is_vague(word)
                && !COMMON.contains(&word.as_str())
                && (!word.split('_').any(misleads) || kind == "stmt" && word == "expr")
                && kind.split('_').all(|own| own != singular && own != word)
        };
        let words = Vec::from_iter(words.filter(is_new));
        let pairs = words.iter().enumerate().flat_map(|(at, inner)| {
            let outer = words[at + 1..].iter().filter(move |it| *it != inner);
            outer.map(move |outer| format!("{outer}_{inner}"))
        });
        words.iter().cloned().chain(pairs).collect()
    }

    /// Whether a rule is known to be a part of expressions or of types.
    fn is_inner(&self, rule: RuleId) -> bool {
        let category = self.kinds.category(&Term::Rule(rule));
        category.is_some_and(|it| !matches!(it, Category::Statement | Category::Other))
    }

    fn is_category(&self, word: &str) -> bool {
        self.is_program && OF_CATEGORIES.contains(&word)
    }

    /// The keywords that start the rules under which alone a rule stands, the nearest first.
    fn keywords(&self, rule: RuleId) -> impl Iterator<Item = &str> {
        let above =
            std::iter::successors(Some(rule.0), |&it| (it > 0).then(|| self.dominators[it]));
        above.skip(1).filter(|&it| it > 0).filter_map(|it| self.kinds.lead(RuleId(it)))
    }

    /// Whether a rule is a copy of `other` that lacks something, as a constant lacks variables.
    fn is_plainer(&self, rule: RuleId, other: RuleId) -> bool {
        let tokens = |rule: RuleId| {
            let reached = graph::postorder(&self.calls, [rule.0]).into_iter();
            let terms = reached.flat_map(|it| self.rules.bodies[it].preorder());
            TokenSet::from_iter(
                terms.filter_map(|it| if let Term::Token(id) = it { Some(*id) } else { None }),
            )
        };
        other != rule && self.kinds.are_alike(other, rule) && {
            let (own, other) = (tokens(rule), tokens(other));
            own != other && own.iter().all(|it| other.contains(it))
        }
    }
}
