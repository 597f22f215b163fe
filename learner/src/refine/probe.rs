//! Sentences that one edit of the grammar would let in. They find what no example shows.

use std::collections::BTreeSet;

use ostend_grammar::{Expr, RuleId};

use super::site::{Owner, Part, Site};
use super::survey::{Survey, Use};
use crate::lexer::context::{is_word, marks};
use crate::present::class;
use crate::present::expr::{is_symbol, ways};

/// The most parts that are left out or doubled together, unless they end their sequence.
const LONGEST_RUN: usize = 2;
/// How many words of the dictionary are tried beside keywords, and as names.
pub const WORDS: usize = 100;
/// Tried in the place of each class: the edges of the usual ones.
const CHARACTERS: &str = "019afgzAFGZ_-+.$'\"\\ \t\n\r\x0B\x0Cé";

/// Remembers which sites have been probed, since an edit moves the others.
#[derive(Default)]
pub struct Prober(BTreeSet<(Owner, String)>);

impl Prober {
    /// Tests for the sites that have had none.
    pub fn tests(&mut self, survey: &Survey, dictionary: &[String]) -> BTreeSet<String> {
        let (mut tests, words) = (BTreeSet::new(), &dictionary[..dictionary.len().min(WORDS)]);
        for owner in survey.owners() {
            let body = survey.body(owner);
            let show = |parts: &[Expr]| match survey.regex(owner) {
                Some(regex) => parts.iter().map(|it| regex.show(it)).collect(),
                None => format!("{parts:?}"),
            };
            for site in Site::all(body) {
                let [before, run, after] = site.split(body);
                if run.len() > LONGEST_RUN && !after.is_empty() {
                    continue;
                }
                let fixity = if let Part::Operator(it) = site.part { Some(it) } else { None };
                let before = &before[before.len().saturating_sub(1)..];
                let key = [before, run, &after[..after.len().min(1)]].map(show);
                let key = (owner, format!("{key:?} {fixity:?} {:?}", site.path.first()));
                let is_telling = |it: &Use| run.is_empty() || !it.text().is_empty();
                if !self.0.contains(&key)
                    && let Some(place) = survey.uses(owner, &site).find(is_telling)
                {
                    self.0.insert(key);
                    tests.extend(match owner {
                        Owner::Rule(_) => in_rule(survey, &site, &place, words),
                        Owner::Token(_) => in_token(survey, &site, &place),
                    });
                }
            }
        }
        tests
    }
}

fn in_rule(survey: &Survey, site: &Site, place: &Use, words: &[String]) -> Vec<String> {
    let body = survey.body(place.phrase.owner);
    let ([before, run, _], content, own) = (site.split(body), site.content(body), place.text());
    let rules = || (0..survey.grammar.rules.len()).map(RuleId);
    let texts = |rule| survey.texts(Owner::Rule(rule)).into_iter();
    let is_new = |test: &String| !survey.parser.accepts(test);
    let mut tests = vec![survey.with(place, &[]), survey.with(place, &[own, own])];

    let literals = Vec::from_iter(ways(&content).iter().filter_map(|it| survey.literal(it)));
    let has_marks = literals.iter().filter(|it| !it.contains(is_word)).count() > 1;
    if has_marks || matches!(site.part, Part::Operator(_)) {
        let guesses = marks().flat_map(|c| [format!("{c}"), format!("{c}{c}"), format!("{c}=")]);
        tests.extend(guesses.map(|it| survey.with(place, &[&it])));
    }
    if ways(&content).len() > 1 && literals.iter().any(|it| it.contains(is_word)) {
        tests.extend(words.iter().map(|it| survey.with(place, &[it])));
    }
    if is_symbol(&content) && literals.is_empty() {
        for rule in rules().filter(|&it| survey.derives(&Expr::Rule(it), own)) {
            tests.extend(texts(rule).map(|it| survey.with(place, &[it])).find(is_new));
        }
        tests.push(survey.with(place, &[own, ",", own]));
    }
    if run.is_empty() {
        // A list may end in its separator, and a block that every example leaves empty is unseen.
        let list = before.last().filter(|it| matches!(it, Expr::List { .. } | Expr::Repeat { .. }));
        let separators =
            list.into_iter().flat_map(Expr::preorder).filter_map(|it| survey.literal(it));
        let blocks = rules().filter(|&it| survey.derives(&Expr::Rule(it), ""));
        let blocks = blocks.filter_map(|it| texts(it).next());
        tests.extend(separators.chain(blocks).map(|it| survey.with(place, &[it])));
    }
    tests.retain(is_new);
    tests
}

fn in_token(survey: &Survey, site: &Site, place: &Use) -> Vec<String> {
    let mut tests = vec![survey.with(place, &[]), survey.with(place, &[place.text(); 2])];
    tests.retain(|test| !survey.parser.accepts(test));
    let regex = survey.regex(place.phrase.owner);
    if let Some(own) = regex.and_then(|it| it.class(&site.content(&it.body))) {
        let letters = class::count(&own, |c| c.is_ascii_lowercase());
        let others = match class::only(&own) {
            Some(c) => String::from(c.to_ascii_uppercase()),
            None if (2..26).contains(&letters) => CHARACTERS.chars().chain('a'..='z').collect(),
            None => CHARACTERS.to_owned(),
        };
        tests.extend(others.chars().map(|c| survey.with(place, &[&c.to_string()])));
    }
    tests
}
