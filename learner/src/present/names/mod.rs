//! Names for tokens and rules, taken from what they hold and where they stand.

mod kinds;

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Role, RuleId, Token};

use self::kinds::{Kinds, noun};

use super::rules::Rules;
use super::term::Term;
use super::vocabulary::{Class, Look, Vocabulary, mark_name};

/// How many of the rules around a rule may lend it a word.
const NAMING_ANCESTORS: usize = 4;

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

/// Names every token but most literals and skipped white space.
pub fn name_tokens(tokens: &mut [Token], rules: &Rules, vocabulary: &Vocabulary) {
    let mut register = Register::default();
    let mut literals = BTreeSet::new();
    let (looks, contexts) = (&vocabulary.looks[..tokens.len()], contexts(rules, vocabulary));
    for ((token, look), context) in tokens.iter_mut().zip(&vocabulary.looks).zip(contexts) {
        // Without a name, a second literal with the same text would be taken for the first.
        if token.pattern.is_literal() && !literals.insert(token.pattern.clone()) {
            token.name = Some(register.claim([], "LITERAL"));
        }
        let Look::Class(class, quality) = look else { continue };
        if token.role == Role::Trivia && *class != Class::Comment {
            continue;
        }
        let plain = format!("{class:?}");
        let alike = looks.iter().filter(|it| matches!(it, Look::Class(other, _) if other == class));
        let qualified = quality.as_ref().map(|quality| match (class, quality.as_str()) {
            (Class::Word, word) => word.to_owned(),
            (Class::Number, "whole") => "integer".to_owned(),
            (Class::Number, "hex" | "decimal") => quality.clone(),
            (Class::String, "single" | "double") => format!("{quality}_quoted"),
            _ => format!("{quality}_{plain}"),
        });
        // A name with marks in it is the usual one, unless there is a plainer.
        let is_plainer = |it: &Look| match it {
            Look::Class(_, Some(quality)) => {
                ["plain", "lower", "upper"].contains(&quality.as_str())
            }
            _ => true,
        };
        let is_usual = quality.as_deref() == Some("compound") && !alike.clone().any(is_plainer);
        let wish = qualified.filter(|_| alike.count() > 1 && !is_usual || *class == Class::Word);
        let others = [plain.clone()].into_iter().chain(context.map(|it| format!("{it}_{plain}")));
        let wishes = wish.into_iter().chain(others).map(|it| it.to_uppercase());
        token.name = Some(register.claim(wishes, &plain.to_uppercase()));
    }
}

/// For each token, a word for the literal that first stands before it.
fn contexts(rules: &Rules, vocabulary: &Vocabulary) -> Vec<Option<String>> {
    let mut contexts = vec![None; vocabulary.looks.len()];
    for body in &rules.bodies {
        let mut previous = None;
        for leaf in body.preorder().filter(|it| it.is_leaf() && !vocabulary.is_blank(it)) {
            let mark = vocabulary.mark(leaf).and_then(|it| mark_name(it.chars().next()?));
            let before = std::mem::replace(&mut previous, vocabulary.keyword(leaf).or(mark));
            if let (Term::Token(id), Some(before)) = (leaf, before) {
                contexts[id.0].get_or_insert(before.to_owned());
            }
        }
    }
    contexts
}

/// A name for each rule: its kind, with a word that tells it from others of that kind if need be.
pub fn name_rules(rules: &Rules, tokens: &[Token], vocabulary: &Vocabulary) -> Vec<String> {
    let kinds = Kinds::new(rules, tokens, vocabulary);
    let mut register = Register::default();
    register.taken.insert("skip".to_owned());

    let mut names: Vec<String> = Vec::new();
    for rule in (0..rules.bodies.len()).map(RuleId) {
        let kind = kinds.of(rule);
        let stems = kinds.stem(rule).map(str::to_owned);
        let (words, marks) = kinds.features(rule);
        let marks = marks.into_iter().filter(|_| !kind.contains('_'));
        let qualities = words.into_iter().chain(stems).chain(marks).chain(kinds.alternatives(rule));
        // What is within a rule may not tell it from another, and then what is around it does.
        let around =
            kinds.ancestors(rule).filter_map(|it| names[it.0].split('_').next().map(str::to_owned));
        let qualities = qualities.chain(around.take(NAMING_ANCESTORS)).chain(["other".to_owned()]);
        let qualities = qualities.filter(|quality| {
            kind.split('_')
                .all(|word| word != quality.strip_suffix('s').unwrap_or(quality) && word != quality)
        });
        let qualities: Vec<String> = qualities.collect();
        let pairs = qualities.iter().enumerate().flat_map(|(at, inner)| {
            qualities[at + 1..]
                .iter()
                .filter(move |it| *it != inner)
                .map(move |outer| format!("{outer}_{inner}"))
        });
        let wishes: Vec<String> =
            qualities.iter().cloned().chain(pairs).map(|it| format!("{it}_{kind}")).collect();
        let plain = Some(kind.as_str()).filter(|it| is_well_formed(it)).unwrap_or(noun(&kind));
        let plain = Some(plain).filter(|it| is_well_formed(it)).unwrap_or("part");
        names.push(register.claim([kind.clone()].into_iter().chain(wishes), plain));
    }
    names
}

fn is_well_formed(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_';
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(allowed)
        && name.len() <= 28
}
