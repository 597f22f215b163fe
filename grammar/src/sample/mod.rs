//! Random sentences of a grammar.

mod derive;
mod indentation;
mod limits;
mod mutator;
mod near_miss;
mod plan;
mod routes;

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;

use self::derive::{Derivation, Request, Style};
use self::limits::Bounds;
pub use self::limits::SampleLimits;
pub use self::mutator::Mutator;
use self::plan::Plan;
use self::routes::Routes;
use crate::interpret::Interpreter;
use crate::lexeme::Speller;
use crate::{Checked, NodeId, Role, RuleId, TokenId};

/// Attempts at one sample before the sampler concludes that it will find none.
const ATTEMPTS: u32 = 64;
/// Nodes visited and bytes scanned before it gives up an attempt, or a series of them.
const WORK: usize = 2_000_000;
/// Rounds of other routes that may reach nothing new before [`Sampler::cover`] stops.
const DETOURS: u32 = 6;

/// A sentence, and how it lexes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The sentence.
    pub text: String,
    /// Its tokens, trivia included, each with its bytes. Layout tokens have none.
    pub lexemes: Vec<(TokenId, Range<usize>)>,
}

/// An endless, repeatable stream of sentences that a grammar accepts.
///
/// Lengths and layouts vary. Most text is ordinary, but alternatives and character classes that
/// chance has missed are aimed at, so a few hundred samples reach them all. Unchecked rules are
/// taken only where there is no other way.
pub struct Sampler<'g> {
    checked: &'g Checked,
    rng: Rng,
    spellers: Vec<Speller<'g>>,
    /// The trivia, plainest first.
    trivia: Vec<TokenId>,
    plan: Plan,
    bounds: Bounds,
    /// For each node, whether some sample has passed it.
    passed: Vec<bool>,
    /// The position in [`Plan::leaves`] of the next leaf to aim at. It wraps round.
    turn: usize,
    /// The short sentences given so far, which chance would repeat too often.
    short: HashSet<String>,
    /// The work at which an attempt, or a series of them, is given up.
    most_work: usize,
    /// The first sentence, to give again if no other is found.
    reserve: Option<Sample>,
    /// The work of the latest series of attempts.
    work: usize,
    /// Built when first needed.
    parser: Option<Interpreter<'g>>,
}

impl<'g> Sampler<'g> {
    /// The same grammar and seed give the same samples.
    pub fn new(checked: &'g Checked, seed: u64) -> Self {
        let tokens = &checked.grammar().tokens;
        let ids = (0..tokens.len()).map(TokenId);
        let spellers: Vec<Speller<'g>> =
            ids.clone().map(|id| Speller::new(checked.automaton(), id)).collect();
        let mut trivia: Vec<TokenId> = ids.filter(|id| tokens[id.0].role == Role::Trivia).collect();
        trivia.sort_by_key(|id| (spellers[id.0].plainest.len(), spellers[id.0].plainest != " "));
        let plan = Plan::new(checked, &spellers, &checked.grammar().unchecked);
        let passed = vec![false; checked.nodes().len()];
        Self {
            checked,
            rng: Rng::with_seed(seed),
            spellers,
            trivia,
            plan,
            bounds: Bounds::default(),
            passed,
            turn: 0,
            short: HashSet::new(),
            most_work: WORK,
            reserve: None,
            work: 0,
            parser: None,
        }
    }

    /// Gives only sentences and near misses within limits. There may then be none.
    #[must_use]
    pub fn with_limits(self, limits: SampleLimits) -> Self {
        Self { bounds: Bounds::new(self.checked, limits), reserve: None, ..self }
    }

    /// The next sentence. There may be none, for a token can lose every match to another, and a
    /// greedy repeat can leave nothing for what must follow it. Once there has been one,
    /// there always is.
    pub fn sample(&mut self) -> Option<String> {
        self.sample_lexemes().map(|sample| sample.text)
    }

    /// The next sentence, with its tokens.
    pub fn sample_lexemes(&mut self) -> Option<Sample> {
        let mut sample = self.any_sample().or_else(|| {
            // The ways round the unchecked rules may all be dead ends.
            self.plan.unchecked.iter().any(|&calls| calls > 0).then_some(())?;
            self.plan = Plan::new(self.checked, &self.spellers, &[]);
            self.any_sample()
        })?;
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
            let route = goal.map(|goal| this.plan.routes.to(goal)).unwrap_or_default();
            let mut sample = this.attempt(route, spare, false);
            // Many cheap alternatives at the top of a grammar must not crowd out long sentences.
            let wanted = spare.min(this.plan.room(this.checked.body(RuleId(0)))) / 3;
            for _ in 0..3 {
                if goal.is_none()
                    && sample.as_ref().is_some_and(|it| (it.text.len() as u64) < wanted)
                {
                    sample = this.attempt(Vec::new(), spare, false).or(sample);
                }
            }
            goal = if attempt % 2 == 1 { this.next_goal() } else { None };
            sample
        });
        // Long attempts may have used up the work before a first sentence was found.
        let short = |this: &mut Self, spare: u32| this.attempt(Vec::new(), spare.into(), false);
        found.or_else(|| self.reserve.clone()).or_else(|| self.persist(ATTEMPTS, short))
    }

    /// The parser for phrases of a rule.
    fn parser(&mut self, start: RuleId) -> &Interpreter<'g> {
        let new = || Interpreter::new(self.checked).without_precedence();
        let parser = self.parser.take().unwrap_or_else(new);
        self.parser.insert(parser.starting_at(start))
    }

    /// Makes attempts until one succeeds, or until their number or their work is too great.
    fn persist<T>(
        &mut self,
        attempts: u32,
        mut attempt: impl FnMut(&mut Self, u32) -> Option<T>,
    ) -> Option<T> {
        self.work = 0;
        (0..attempts)
            .map_while(|n| (self.work < self.most_work).then(|| attempt(self, n)))
            .flatten()
            .next()
    }

    /// Short sentences that together take every alternative and optional part, and so use every
    /// rule, unchecked ones too, as far as the start rule can reach them and earlier samples have
    /// not.
    pub fn cover(&mut self) -> Vec<String> {
        let (checked, mut samples) = (self.checked, Vec::new());
        let mut routes = Routes::new(checked, &self.plan.needs, |_, _| Some(1));
        // A rule may have no leaf of its own, or none that can be spelled.
        let is_body = |id: &NodeId| *id == checked.body(checked.node(*id).rule);
        let bodies = routes.goals().filter(is_body);
        let leaves = routes.goals().filter(|&id| checked.tree.below(id).is_empty());
        let mut goals: Vec<NodeId> = leaves.rev().chain(bodies.rev()).collect();
        let (mut attempts, mut fruitless) = (ATTEMPTS / 8, 0);
        loop {
            let before = samples.len();
            for &goal in &goals {
                if !self.passed[goal.0] {
                    let attempt =
                        |this: &mut Self, n: u32| this.attempt(routes.to(goal), n.into(), true);
                    samples.extend(self.persist(attempts, attempt).map(|sample| sample.text));
                }
            }
            (attempts, fruitless) = (2, fruitless + u32::from(samples.len() == before));
            // Proving a goal dead is slow, so only whole rules get all the detours.
            goals.retain(|&goal| !self.passed[goal.0] && (fruitless < 2 || is_body(&goal)));
            if goals.is_empty() || fruitless > DETOURS {
                return samples;
            }
            // A route may be a dead end. Others are drawn, at first along what has worked.
            routes = Routes::new(checked, &self.plan.needs, |_, part| {
                let is_sure = self.passed[part.0] && fruitless % 2 == 0;
                let magnitude = self.rng.u32(..16);
                Some(if is_sure { 1 } else { 1 << magnitude })
            });
        }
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
        let request =
            Request { start, spare: 0, route: Vec::new(), style: Style::Plain, is_strict: false };
        let found =
            (0..4).map_while(|_| self.persist(ATTEMPTS, |this, _| Derivation::run(this, &request)));
        found.map(|(sample, _)| sample.text).min_by_key(String::len)
    }

    /// A short phrase of a rule that shows its structure, in plain tokens.
    ///
    /// All rules share one budget, so that a phrase of each takes linear time. A rule has none if
    /// its phrases are too long or too deep for its share.
    pub fn typical(&mut self, rule: RuleId) -> Option<String> {
        const LEAST_SHARE: usize = 4000;
        self.most_work = (WORK / self.checked.grammar().rules.len()).max(LEAST_SHARE);
        let request = Request {
            start: self.checked.body(rule),
            spare: 10,
            route: Vec::new(),
            style: Style::Neat,
            is_strict: false,
        };
        let mut spent = 0;
        let found = Vec::from_iter((0..12).map_while(|_| {
            let attempts = if spent < self.most_work { ATTEMPTS } else { 0 };
            let (sample, passed) =
                self.persist(attempts, |this, _| Derivation::run(this, &request))?;
            spent += self.work + passed.len() + sample.text.len();
            Some(sample)
        }));
        self.most_work = WORK;
        let kinds = |sample: &Sample| {
            HashSet::<TokenId>::from_iter(sample.lexemes.iter().map(|it| it.0)).len()
        };
        let best =
            found.into_iter().max_by_key(|it| (12 * kinds(it)) as isize - it.text.len() as isize);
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

    fn attempt(&mut self, route: Vec<NodeId>, spare: u64, is_strict: bool) -> Option<Sample> {
        let style = match self.rng.u8(..8) {
            0..=1 => Style::Dense,
            2..=4 => Style::Spaced,
            _ => Style::Loose,
        };
        let (start, most) = (self.checked.body(RuleId(0)), self.bounds.bytes());
        let room = (most as u64).checked_sub(self.plan.least[start.0])?;
        (self.bounds.fits(start, 0) && self.bounds.admits(self.checked, &route)).then_some(())?;
        // Other rules than those derived could be nested more deeply.
        let is_strict = is_strict || self.bounds.limits_depth();
        let mut request = Request { start, spare: spare.min(room), route, style, is_strict };
        let (sample, passed) = loop {
            match Derivation::run(self, &request)? {
                found if found.0.text.len() <= most => break found,
                _ if request.style == Style::Plain => return None,
                _ if request.spare == 0 => request.style = Style::Plain,
                _ => (request.spare, request.style) = (request.spare / 2, Style::Dense),
            }
        };
        passed.into_iter().for_each(|node| self.passed[node.0] = true);
        self.reserve.get_or_insert_with(|| sample.clone());
        Some(sample)
    }
}
