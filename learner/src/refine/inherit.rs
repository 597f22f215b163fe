//! What an earlier grammar knows, as examples.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::interpret::{Interpreter, Kind, Tree};
use ostend_grammar::{Checked, Sampler, TokenId};

use crate::Example;

/// How many samples there are beyond those that cover the grammar.
const RANDOM: usize = 40;

/// A rule, and two things that follow each other in it. [`Kind::END`] stands for either end.
type Step = [Kind; 3];

/// Sentences that together use all of `earlier`, but for what is now to be rejected. The oracle
/// has yet to approve them.
///
/// A lenient oracle would also approve sentences that are like the `rejects`, and as examples those
/// would be binding. So none takes a step that a reject takes and no example does, and the kinds of
/// token that a reject has are spelled as briefly as can be.
pub fn samples(earlier: &Checked, examples: &[Example], rejects: &[String]) -> Vec<Example> {
    let parser = Interpreter::new(earlier);
    let rejects: Vec<Tree<'_>> = rejects.iter().flat_map(|text| parser.parse(text)).collect();
    let mut doubtful: BTreeSet<Step> = rejects.iter().flat_map(steps).collect();
    for tree in examples.iter().flat_map(|example| parser.parse(&example.text)) {
        steps(&tree).iter().for_each(|step| _ = doubtful.remove(step));
    }
    let tokens = rejects.iter().flat_map(|tree| tree.root().tokens());
    let doubtful_tokens: BTreeSet<TokenId> = tokens.filter_map(|it| it.kind().token()).collect();

    let mut sampler = Sampler::new(earlier, 0);
    let mut texts = sampler.cover();
    texts.extend((0..RANDOM).map_while(|_| sampler.sample()));
    let trees: Vec<Tree<'_>> = texts.iter().flat_map(|text| parser.parse(text)).collect();
    let mut briefest: BTreeMap<TokenId, &str> = BTreeMap::new();
    for node in trees.iter().flat_map(|tree| tree.root().tokens()) {
        if let Some(token) = node.kind().token().filter(|token| doubtful_tokens.contains(token)) {
            let known = briefest.entry(token).or_insert(node.text());
            *known = std::cmp::min_by_key(*known, node.text(), |text| text.len());
        }
    }
    let sound = trees.iter().filter(|tree| steps(tree).is_disjoint(&doubtful));
    let texts = sound.map(|tree| respelled(tree, &briefest));
    let texts = texts.filter(|text| rejects.iter().all(|reject| reject.source() != text));
    let example = |text| Example { name: format!("the earlier grammar's sample {text:?}"), text };
    texts.map(example).collect()
}

fn steps(tree: &Tree<'_>) -> BTreeSet<Step> {
    let mut steps = BTreeSet::new();
    for node in tree.root().descendants().filter(|node| node.kind().rule().is_some()) {
        let mut before = Kind::END;
        for next in node.children().map(|child| child.kind()).chain([Kind::END]) {
            steps.insert([node.kind(), std::mem::replace(&mut before, next), next]);
        }
    }
    steps
}

fn respelled(tree: &Tree<'_>, spellings: &BTreeMap<TokenId, &str>) -> String {
    let mut text = String::new();
    for node in tree.root().tokens() {
        let spelling = node.kind().token().and_then(|token| spellings.get(&token).copied());
        text.extend([node.leading_trivia(), spelling.unwrap_or(node.text())]);
    }
    text + tree.trailing_trivia()
}
