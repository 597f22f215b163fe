//! The features of a sentence, one of which is why a user rejects it.
//!
//! `[1,]` has the feature "`,` and then `]`". If no example has that, it is taken for the reason,
//! and `[[2],]` is rejected too.

use std::collections::BTreeSet;

use ostend_grammar::interpret::{Interpreter, Kind, Node, Tree};
use ostend_grammar::{Checked, Grammar};

use crate::Example;

/// Samples of the grammar, among which each token's shortest spelling is sought.
const SAMPLES: usize = 200;

/// A character, or a class of them that is taken as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Letter {
    Exactly(char),
    Digit,
    Alphabetic,
    Control,
    /// The start or the end of the token.
    Edge,
}

impl Letter {
    fn class_of(c: char) -> Letter {
        match c {
            _ if c.is_numeric() => Letter::Digit,
            _ if c.is_alphabetic() => Letter::Alphabetic,
            _ if c.is_control() => Letter::Control,
            _ => Letter::Exactly(c),
        }
    }

    /// The end of a sentence that starts with "any input is rejected".
    fn describe(self) -> String {
        match self {
            Letter::Exactly(c) => format!("{c:?}"),
            Letter::Digit => "a digit".to_owned(),
            Letter::Alphabetic => "a letter".to_owned(),
            Letter::Control => "a control character".to_owned(),
            Letter::Edge => "its edge".to_owned(),
        }
    }
}

/// Of the features that might be to blame, the kind that is declared first is the likeliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Feature {
    /// It has no token.
    Empty,
    /// The start rule has more than one part.
    Several,
    /// A token has a control character.
    Control(Kind),
    /// A token starts or ends with a mark.
    Edge(Kind, [Letter; 2]),
    /// A token's first letter or digit is this one, and another of its class follows.
    Opening(Kind, char),
    /// In a token, a mark is followed by this character.
    Inside(Kind, char, Letter),
    /// A rule's phrase has this part.
    Part(Kind, Kind),
    /// A token comes directly after another. [`Kind::END`] stands for either end of the text.
    Neighbours(Kind, Kind),
    /// A rule's phrase has these parts in a row.
    Step(Kind, Kind, Kind),
}

impl Feature {
    pub fn describe(self, grammar: &Grammar) -> String {
        let name =
            |kind: Kind| if kind == Kind::END { "an end".to_owned() } else { kind.name(grammar) };
        match self {
            Feature::Empty => "that is empty".to_owned(),
            Feature::Several => "that has several parts at its top".to_owned(),
            Feature::Control(token) => format!("whose {} has a control character", name(token)),
            Feature::Edge(token, [Letter::Edge, it]) => {
                format!("whose {} starts with {}", name(token), it.describe())
            }
            Feature::Edge(token, [it, _]) => {
                format!("whose {} ends with {}", name(token), it.describe())
            }
            Feature::Opening(token, c) => {
                format!(
                    "whose {} opens with {c:?} and then {}",
                    name(token),
                    Letter::class_of(c).describe()
                )
            }
            Feature::Inside(token, c, next) => {
                format!("whose {} has {c:?} and then {}", name(token), next.describe())
            }
            Feature::Part(_, part) => format!("that has {} in such a place", name(part)),
            Feature::Neighbours(a, b) | Feature::Step(_, a, b) => {
                format!("that has {} and then {}", name(a), name(b))
            }
        }
    }
}

/// For each of the `rejects` that the grammar accepts, its likeliest feature that no example has.
pub(super) fn blame<'r>(
    grammar: &Checked,
    parser: &Interpreter<'_>,
    examples: &[Example],
    rejects: &'r [String],
) -> Vec<(&'r str, Feature)> {
    let trees = examples.iter().flat_map(|example| parser.parse(&example.text));
    let mut allowed: BTreeSet<Feature> = trees.flat_map(|tree| all(&tree)).collect();
    // A token's plainest spelling is there only because the input needed some.
    let mut sampler = ostend_grammar::Sampler::new(grammar, 0);
    let samples: Vec<String> = (0..SAMPLES).map_while(|_| sampler.sample()).collect();
    let trees: Vec<Tree<'_>> = samples.iter().flat_map(|text| parser.parse(text)).collect();
    let mut lexemes: Vec<Node<'_>> = trees.iter().flat_map(|tree| tree.root().tokens()).collect();
    lexemes.sort_by_key(|it| (it.kind(), it.text().len()));
    lexemes.dedup_by_key(|it| it.kind());
    allowed.extend(lexemes.into_iter().flat_map(spelling));

    let is_familiar_mark = |kind: Kind| {
        kind.token().is_some_and(|id| grammar.grammar().tokens[id.0].pattern.is_literal())
            && allowed
                .iter()
                .any(|feature| matches!(feature, Feature::Part(_, part) if *part == kind))
    };
    let mut blamed: Vec<(&str, Feature)> = Vec::new();
    for (reject, tree) in rejects.iter().filter_map(|text| Some((text, parser.parse(text).ok()?))) {
        let features = all(&tree);
        let mut suspects: Vec<Feature> = features.difference(&allowed).copied().collect();
        let is_elaborate = tree.root().tokens().nth(1).is_some();
        suspects.sort_by_key(|&feature| match feature {
            Feature::Empty | Feature::Several | Feature::Control(_) | Feature::Edge(..) => 0,
            // Familiar marks in a new order were hardly written by accident.
            Feature::Neighbours(a, b) if is_familiar_mark(a) && is_familiar_mark(b) => 1,
            // How a token is spelled is the point if the input has little else to it.
            Feature::Opening(..) | Feature::Inside(..) if is_elaborate => 3,
            _ => 2,
        });
        if !blamed.iter().any(|(_, feature)| features.contains(feature)) {
            blamed.extend(suspects.first().map(|feature| (reject.as_str(), *feature)));
        }
    }
    blamed
}

/// Every feature of a sentence.
pub(super) fn all(tree: &Tree<'_>) -> BTreeSet<Feature> {
    let root = tree.root();
    let mut features: BTreeSet<Feature> = root.tokens().flat_map(spelling).collect();
    features.extend(root.span().is_empty().then_some(Feature::Empty));
    features.extend(parts(root).nth(1).map(|_| Feature::Several));
    features
        .extend(in_a_row(root.tokens().map(Node::kind)).map(|(a, b)| Feature::Neighbours(a, b)));
    for node in root.descendants().filter(|node| node.kind().rule().is_some()) {
        features.extend(parts(node).map(|part| Feature::Part(node.kind(), part)));
        features.extend(in_a_row(parts(node)).map(|(a, b)| Feature::Step(node.kind(), a, b)));
    }
    features
}

fn parts(node: Node<'_>) -> impl Iterator<Item = Kind> {
    node.children().filter(|child| !child.span().is_empty()).map(Node::kind)
}

fn in_a_row(kinds: impl Iterator<Item = Kind>) -> impl Iterator<Item = (Kind, Kind)> {
    let mut before = Kind::END;
    kinds.chain([Kind::END]).map(move |next| (std::mem::replace(&mut before, next), next))
}

fn spelling(lexeme: Node<'_>) -> Vec<Feature> {
    let (token, letters) = (lexeme.kind(), lexeme.text().chars().collect::<Vec<_>>());
    let mark =
        |c: Option<&char>| c.filter(|c| c.is_ascii_punctuation()).map(|&c| Letter::Exactly(c));
    let mut features = Vec::new();
    features.extend(letters.iter().any(|c| c.is_control()).then_some(Feature::Control(token)));
    features.extend(mark(letters.first()).map(|it| Feature::Edge(token, [Letter::Edge, it])));
    features.extend(mark(letters.last()).map(|it| Feature::Edge(token, [it, Letter::Edge])));
    let opening = letters.iter().position(|c| c.is_alphanumeric()).filter(|&at| at < 2);
    if let Some(&[first, next, ..]) = opening.map(|at| &letters[at..]) {
        let goes_on = Letter::class_of(first) == Letter::class_of(next);
        features.extend(goes_on.then_some(Feature::Opening(token, first)));
    }
    for pair in letters.windows(2).filter(|pair| pair[0].is_ascii_punctuation()) {
        features.push(Feature::Inside(token, pair[0], Letter::Exactly(pair[1])));
    }
    features
}
