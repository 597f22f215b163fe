//! Names for tokens and rules, taken from what they hold and where they stand.

mod kinds;
pub mod nameless;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{RuleId, Token, TokenSet};

use self::kinds::{Kinds, is_vague, noun};
pub use self::tokens::name_tokens;
use super::rules::Rules;
use super::term::Term;
use super::vocabulary::Vocabulary;
use crate::network::graph;

/// How many of the rules around a rule may lend it a word.
const NAMING_ANCESTORS: usize = 4;

/// Besides those that say nothing at all, these words tell no rule from another.
const COMMON: [&str; 4] = ["stmt", "definition", "operand", "document"];

/// Hands out each name once.
#[derive(Default)]
pub struct Register {
    pub taken: BTreeSet<String>,
    /// The last number that each name was given.
    numbered: BTreeMap<String, usize>,
}

impl Register {
    /// The first of the wishes that is free and well formed, or else `plain` with a number.
    pub fn claim(&mut self, wishes: impl IntoIterator<Item = String>, plain: &str) -> String {
        let mut wishes =
            wishes.into_iter().filter(|it| is_well_formed(it)).chain([plain.to_owned()]);
        wishes.find(|name| self.taken.insert(name.clone())).unwrap_or_else(|| {
            let count = self.numbered.entry(plain.to_owned()).or_insert(1);
            let mut numbered = std::iter::repeat_with(|| {
                *count += 1;
                format!("{plain}_{count}")
            });
            numbered.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
        })
    }
}

/// A name for each rule: its kind, with a word that tells it from others of that kind if need be.
pub fn name_rules(rules: &Rules, tokens: &[Token], vocabulary: &Vocabulary) -> Vec<String> {
    let (kinds, calls) = (Kinds::new(rules, tokens, vocabulary), rules.graph());
    let mut register = Register::default();
    register.taken.insert("skip".to_owned());

    // A rule that stands only under some keyword is named for that, so others come first.
    let dominators = graph::post_dominators(&graph::reversed(&calls), 0);
    let keywords = |rule: usize| {
        let above = std::iter::successors(Some(rule), |&it| (it > 0).then(|| dominators[it]));
        Vec::from_iter(above.skip(1).filter(|&it| it > 0).filter_map(|it| kinds.lead(RuleId(it))))
    };
    let mut order = Vec::from_iter(0..calls.len());
    order.sort_by_cached_key(|&rule| !keywords(rule).is_empty());
    let reach = |rule: usize| {
        let leaves =
            graph::postorder(&calls, [rule]).into_iter().flat_map(|it| rules.bodies[it].preorder());
        TokenSet::from_iter(
            leaves.filter_map(|it| if let Term::Token(id) = it { Some(*id) } else { None }),
        )
    };

    let (mut names, mut first_of) = (vec![String::new(); calls.len()], BTreeMap::new());
    for rule in order.into_iter().map(RuleId) {
        let kind = kinds.of(rule);
        // A copy that lacks something, as a constant lacks variables, is the plain one.
        let first = *first_of.entry(kind.clone()).or_insert(rule.0);
        let is_plainer = first != rule.0 && kinds.are_alike(RuleId(first), rule) && {
            let (own, other) = (reach(rule.0), reach(first));
            own != other && own.iter().all(|it| other.contains(it))
        };
        let (words, parts) = kinds.features(rule);
        let above = keywords(rule.0).into_iter().take(NAMING_ANCESTORS).map(str::to_owned);
        let users = kinds.ancestors(rule).take(NAMING_ANCESTORS);
        let users = Vec::from_iter(users.map(|it| {
            kinds.lead(it).map_or_else(|| noun(&kinds.of(it)).to_owned(), str::to_owned)
        }));
        let qualities = above.chain(is_plainer.then(|| "plain".to_owned())).chain(words);
        let qualities = qualities
            .chain(users.first().cloned())
            .chain(parts)
            .chain(users)
            .chain(["other".to_owned()]);
        let is_new = |quality: &String| {
            !is_vague(quality)
                && !COMMON.contains(&quality.as_str())
                && kind.split('_').all(|word| {
                    word != quality.strip_suffix('s').unwrap_or(quality) && word != quality
                })
        };
        let qualities = Vec::from_iter(qualities.filter(is_new));
        let pairs = qualities.iter().enumerate().flat_map(|(at, inner)| {
            let outer = qualities[at + 1..].iter().filter(move |it| *it != inner);
            outer.map(move |outer| format!("{outer}_{inner}"))
        });
        let qualities = Vec::from_iter(qualities.iter().cloned().chain(pairs));
        let descriptions = if rule.0 == 0 { Vec::new() } else { kinds.descriptions(rule) };
        // A choice of terms of which nothing more can be said is at least a `term`.
        let is_choice = matches!(rules.bodies[rule.0], Term::Choice(_));
        let is_telling = !is_vague(&kind)
            || rule.0 == 0
            || kind == "term" && is_choice && descriptions.is_empty();
        let own = is_telling.then(|| kind.clone()).into_iter();
        let bases = Vec::from_iter(own.chain(descriptions.into_iter().filter(|_| !is_plainer)));
        let qualified = bases.first().into_iter().chain([&kind]).flat_map(|base| {
            let apt = qualities.iter().filter(|it| !base.contains(it.as_str()));
            apt.map(move |it| format!("{it}_{base}"))
        });
        let wishes = bases.iter().cloned().chain(qualified);
        let plain = Some(kind.as_str()).filter(|it| is_well_formed(it)).unwrap_or(noun(&kind));
        let plain = Some(plain).filter(|it| is_well_formed(it)).unwrap_or("part");
        names[rule.0] = register.claim(wishes, plain);
    }
    names
}

fn is_well_formed(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_';
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(allowed)
        && name.len() <= 28
}
