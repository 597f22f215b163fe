//! Which rule or token of a new grammar is which of an earlier one.
//!
//! Names and bodies may both have changed, so neither says much. Two rules correspond if they
//! cover the same stretches of the sentences that both grammars parse.

use std::collections::BTreeMap;

use ostend_grammar::interpret::{Interpreter, Kind, Tree};
use ostend_grammar::{Checked, Role, RuleId, Sampler, Token, TokenId};

/// Below this share of stretches in common, two rules have nothing to do with each other.
const MIN_LIKENESS: f64 = 0.4;
const SAMPLES: usize = 300;

#[derive(Clone, Debug)]
pub struct Matching {
    /// For each earlier rule, the new one.
    pub rules: Vec<Option<RuleId>>,
    /// For each earlier token, the new one.
    pub tokens: Vec<Option<TokenId>>,
    /// The new grammar's start rule.
    pub start: RuleId,
}

impl Matching {
    pub fn new(earlier: &Checked, new: &Checked) -> Self {
        let alike = likeness(earlier, new);
        let (old, new) = (earlier.grammar(), new.grammar());
        let alike_rules = alike.iter().filter_map(|(a, b)| Some((a.rule()?.0, b.rule()?.0)));
        let same_name = pairs(&old.rules, &new.rules, |a, b| a.name == b.name);
        let rules = assign(old.rules.len(), alike_rules.chain(same_name), RuleId);

        let is_trivia = |token: &Token| token.role == Role::Trivia;
        let same = |a: &Token, b: &Token| a.pattern == b.pattern && is_trivia(a) == is_trivia(b);
        let alike_tokens = alike.iter().filter_map(|(a, b)| Some((a.token()?.0, b.token()?.0)));
        let akin = |a: &Token, b: &Token| {
            let start =
                |token: &Token| token.pattern.to_string().chars().take(2).collect::<String>();
            (a.name.is_some() && a.name == b.name)
                || (is_trivia(a) && is_trivia(b) && start(a) == start(b))
        };
        let candidates = pairs(&old.tokens, &new.tokens, same).chain(alike_tokens).chain(pairs(
            &old.tokens,
            &new.tokens,
            akin,
        ));
        Matching { rules, tokens: assign(old.tokens.len(), candidates, TokenId), start: RuleId(0) }
    }

    pub fn old_rule(&self, new: RuleId) -> Option<RuleId> {
        self.rules.iter().position(|&rule| rule == Some(new)).map(RuleId)
    }

    pub fn old_token(&self, new: TokenId) -> Option<TokenId> {
        self.tokens.iter().position(|&token| token == Some(new)).map(TokenId)
    }
}

/// The positions of all pairs that are `related`.
pub fn pairs<'a, T>(
    old: &'a [T],
    new: &'a [T],
    related: impl Fn(&T, &T) -> bool + 'a,
) -> impl Iterator<Item = (usize, usize)> + 'a {
    let all = (0..old.len()).flat_map(|a| (0..new.len()).map(move |b| (a, b)));
    all.filter(move |&(a, b)| related(&old[a], &new[b]))
}

/// Gives each of `count` old things the first of its `candidates` that is still free.
pub fn assign<Id: PartialEq>(
    count: usize,
    candidates: impl Iterator<Item = (usize, usize)>,
    id: fn(usize) -> Id,
) -> Vec<Option<Id>> {
    let mut partners: Vec<Option<Id>> = (0..count).map(|_| None).collect();
    for (old, new) in candidates {
        if partners[old].is_none() && !partners.contains(&Some(id(new))) {
            partners[old] = Some(id(new));
        }
    }
    partners
}

/// Pairs of an earlier and a new kind of node that cover the same text, the most alike first.
fn likeness(earlier: &Checked, new: &Checked) -> Vec<(Kind, Kind)> {
    let mut sampler = Sampler::new(earlier, 0);
    let mut texts = sampler.cover();
    texts.extend((0..SAMPLES).map_while(|_| sampler.sample()));
    let parsers = [earlier, new].map(Interpreter::new);
    let mut counts = [BTreeMap::<Kind, f64>::new(), BTreeMap::new()];
    let mut shared: BTreeMap<(Kind, Kind), f64> = BTreeMap::new();
    for text in &texts {
        let [Ok(old), Ok(new)] = [0, 1].map(|side| parsers[side].parse(text)) else { continue };
        let [old, new] = [old, new].map(|tree| stretches(&tree));
        for (side, stretches) in counts.iter_mut().zip([&old, &new]) {
            stretches.values().flatten().for_each(|&kind| *side.entry(kind).or_default() += 1.0);
        }
        for (span, old_kinds) in &old {
            for &b in new.get(span).into_iter().flatten() {
                old_kinds.iter().for_each(|&a| *shared.entry((a, b)).or_default() += 1.0);
            }
        }
    }
    let mut scored: Vec<(f64, (Kind, Kind))> = (shared.into_iter())
        .map(|((a, b), both)| (both / (counts[0][&a] + counts[1][&b] - both), (a, b)))
        .filter(|(likeness, _)| *likeness >= MIN_LIKENESS)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, pair)| pair).collect()
}

/// The kinds of node that cover each stretch of text.
fn stretches(tree: &Tree<'_>) -> BTreeMap<(usize, usize), Vec<Kind>> {
    let mut stretches = BTreeMap::<_, Vec<Kind>>::new();
    for node in tree.root().descendants().filter(|node| !node.span().is_empty()) {
        stretches.entry((node.span().start, node.span().end)).or_default().push(node.kind());
    }
    stretches
}
