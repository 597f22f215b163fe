//! Random sentences of a grammar.

mod chars;
mod derive;
mod lexeme;
mod mutate;
mod plan;
mod text;
mod write;

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;

use self::derive::{Derivation, Style, Wish};
use self::lexeme::Speller;
pub(crate) use self::lexeme::plain_text;
use self::plan::Plan;
use crate::interpret::Interpreter;
use crate::{Checked, NodeId, Role, RuleId, TokenId};

/// Attempts at one sample before the sampler concludes that it will find none.
const ATTEMPTS: u32 = 64;
/// Nodes visited and bytes scanned before it gives up an attempt, or a series of them.
const WORK: usize = 2_000_000;

/// A sentence, and how it lexes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The sentence.
    pub text: String,
    /// Its tokens, trivia included, each with its bytes.
    pub lexemes: Vec<(TokenId, Range<usize>)>,
}

/// An endless, repeatable stream of sentences that a grammar accepts.
///
/// Lengths and layouts vary. Most text is ordinary, but alternatives and character classes that
/// chance has missed are aimed at, so a few hundred samples reach them all.
pub struct Sampler<'g> {
    checked: &'g Checked,
    rng: Rng,
    spellers: Vec<Speller<'g>>,
    /// The trivia, plainest first.
    trivia: Vec<TokenId>,
    plan: Plan,
    /// For each node, whether some sample has passed it.
    passed: Vec<bool>,
    /// The position in [`Plan::leaves`] of the next leaf to aim at. It wraps round.
    turn: usize,
    /// The short sentences given so far, which chance would repeat too often.
    short: HashSet<String>,
    /// The first sentence, to give again if no other is found.
    reserve: Option<Sample>,
    /// The work of the latest series of attempts.
    work: usize,
    /// Tells near misses from sentences. It is built when first needed.
    judge: OnceCell<Interpreter<'g>>,
}

impl<'g> Sampler<'g> {
    /// The same grammar and seed give the same samples.
    pub fn new(checked: &'g Checked, seed: u64) -> Self {
        let tokens = &checked.grammar().tokens;
        let ids = (0..tokens.len()).map(TokenId);
        let spellers: Vec<Speller<'g>> = ids.clone().map(|id| Speller::new(checked, id)).collect();
        let mut trivia: Vec<TokenId> = ids.filter(|id| tokens[id.0].role == Role::Trivia).collect();
        trivia.sort_by_key(|id| (spellers[id.0].plainest.len(), spellers[id.0].plainest != " "));
        let plan = Plan::new(checked, &spellers);
        let passed = vec![false; checked.nodes().len()];
        Self {
            checked,
            rng: Rng::with_seed(seed),
            spellers,
            trivia,
            plan,
            passed,
            turn: 0,
            short: HashSet::new(),
            reserve: None,
            work: 0,
            judge: OnceCell::new(),
        }
    }

    /// The next sentence. There may be none, for a token can lose every match to another, and a
    /// greedy repeat can leave nothing for what must follow it. Once there has been one,
    /// there always is.
    pub fn sample(&mut self) -> Option<String> {
        self.sample_lexemes().map(|sample| sample.text)
    }

    /// The next sentence, with its tokens.
    pub fn sample_lexemes(&mut self) -> Option<Sample> {
        let mut sample = self.any_sample()?;
        for _ in 0..2 {
            let is_short = sample.text.len() <= 16 && self.short.len() < 10_000;
            if !is_short || self.short.insert(sample.text.clone()) {
                break;
            }
            sample = self.any_sample().unwrap_or(sample);
        }
        Some(sample)
    }

    fn any_sample(&mut self) -> Option<Sample> {
        let mut goal = self.next_goal();
        let found = self.persist(ATTEMPTS, |this, attempt| {
            // Short sentences run into fewer dead ends.
            let magnitude = 4 << this.rng.u32(..if attempt < 2 { 8 } else { 3 });
            let spare = this.rng.u64(magnitude / 4..magnitude);
            let mut sample = this.attempt(goal, spare);
            // Many cheap alternatives at the top of a grammar must not crowd out long sentences.
            let wanted = spare.min(this.plan.room(this.checked.body(RuleId(0)))) / 3;
            for _ in 0..3 {
                if goal.is_none()
                    && sample.as_ref().is_some_and(|it| (it.text.len() as u64) < wanted)
                {
                    sample = this.attempt(None, spare).or(sample);
                }
            }
            goal = if attempt % 2 == 1 { this.next_goal() } else { None };
            sample
        });
        if self.reserve.is_none() {
            self.reserve.clone_from(&found);
        }
        found.or_else(|| self.reserve.clone())
    }

    /// Makes attempts until one succeeds, or until their number or their work is too great.
    fn persist<T>(
        &mut self,
        attempts: u32,
        mut attempt: impl FnMut(&mut Self, u32) -> Option<T>,
    ) -> Option<T> {
        self.work = 0;
        (0..attempts).map_while(|n| (self.work < WORK).then(|| attempt(self, n))).flatten().next()
    }

    /// Short sentences that together take every alternative and optional part, and so use every
    /// rule, as far as the start rule can reach them and earlier samples have not.
    pub fn cover(&mut self) -> Vec<String> {
        let mut samples = Vec::new();
        for leaf in self.plan.leaves.clone().into_iter().rev() {
            if !self.passed[leaf.0] {
                let sample =
                    self.persist(ATTEMPTS / 8, |this, n| this.attempt(Some(leaf), n.into()));
                samples.extend(sample.map(|sample| sample.text));
            }
        }
        samples
    }

    /// The rules that no sample so far has used.
    pub fn unused_rules(&self) -> Vec<RuleId> {
        let mut used = vec![false; self.checked.grammar().rules.len()];
        self.checked
            .nodes()
            .iter()
            .zip(&self.passed)
            .for_each(|(node, &passed)| used[node.rule.0] |= passed);
        (0..used.len()).filter(|&rule| !used[rule]).map(RuleId).collect()
    }

    /// A shortest phrase of a rule, or one close to that where tokens or greedy repeats get in
    /// each other's way. It parses with that rule as the start rule.
    pub fn shortest(&mut self, rule: RuleId) -> Option<String> {
        let start = self.checked.body(rule);
        let wish = Wish { start, spare: 0, route: Vec::new(), style: Style::Plain };
        let found =
            (0..4).map_while(|_| self.persist(ATTEMPTS, |this, _| Derivation::run(this, &wish)));
        found.map(|(sample, _)| sample.text).min_by_key(String::len)
    }

    /// A short phrase of a rule that shows its structure, in plain tokens.
    pub fn typical(&mut self, rule: RuleId) -> Option<String> {
        let wish = Wish {
            start: self.checked.body(rule),
            spare: 10,
            route: Vec::new(),
            style: Style::Neat,
        };
        let found =
            (0..12).map_while(|_| self.persist(ATTEMPTS, |this, _| Derivation::run(this, &wish)));
        let kinds = |sample: &Sample| {
            HashSet::<TokenId>::from_iter(sample.lexemes.iter().map(|it| it.0)).len()
        };
        let best = found
            .map(|it| it.0)
            .max_by_key(|it| (12 * kinds(it)) as isize - it.text.len() as isize);
        best.map(|sample| sample.text)
    }

    /// Every other sample aims at a leaf: at first only those that were missed, later each in turn.
    fn next_goal(&mut self) -> Option<NodeId> {
        let leaves = &self.plan.leaves;
        while leaves.get(self.turn).is_some_and(|leaf| self.passed[leaf.0]) {
            self.turn += 1;
        }
        let aims = self.rng.u8(..if self.turn < leaves.len() { 2 } else { 4 }) == 0;
        let goal = leaves.get(self.turn % leaves.len().max(1)).copied().filter(|_| aims);
        self.turn += usize::from(aims);
        goal
    }

    fn attempt(&mut self, goal: Option<NodeId>, spare: u64) -> Option<Sample> {
        let style = match self.rng.u8(..8) {
            0..=1 => Style::Dense,
            2..=4 => Style::Spaced,
            _ => Style::Loose,
        };
        let route = goal.map(|goal| self.plan.route(goal)).unwrap_or_default();
        let wish = Wish { start: self.checked.body(RuleId(0)), spare, route, style };
        let (sample, passed) = Derivation::run(self, &wish)?;
        passed.into_iter().for_each(|node| self.passed[node.0] = true);
        Some(sample)
    }
}
