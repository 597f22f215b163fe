//! Yokomori's inductive inference algorithm, repaired. `docs/papers.md` says what was wrong.
//!
//! The completions of a prefix are in one way a product of primes. The learner walks along a
//! shortest completion and names one prime after another. Doing so after each letter that a prime
//! can start with gives that prime's rules.

use ostend_grammar::decide::{Letter, Nonterminal, Rules, Simple};

use super::audit::audit;
use super::record::{Record, Step};
use super::{Conflict, Context, Contradiction, Error, Exchange, Limit, Limits, Teacher, Word};

/// A finished run of [`infer`].
#[derive(Clone, Debug)]
pub struct Run {
    /// The prime form of the teacher's language.
    pub grammar: Simple,
    /// Where each of its nonterminals was first met.
    pub primes: Vec<Prime>,
    /// The queries and their answers, in order.
    pub steps: Vec<Step>,
    /// Distinct prefix queries.
    pub prefix_queries: usize,
    /// Distinct derivative queries.
    pub derivative_queries: usize,
}

/// What the paper calls a complete node of the first occurrence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prime {
    /// What stands before and after it in a word.
    pub context: Context,
    /// A shortest word of its own.
    pub backbone: Word,
    profile: Profile,
}

/// The letters that can come next, each with how much it adds to the shortest word.
type Profile = Vec<(Letter, usize)>;

/// Learns the language of `teacher`, if it is simple.
pub fn infer(teacher: &mut dyn Teacher, limits: Limits) -> Result<Run, Error> {
    let exact = teacher.is_exact();
    let mut learner =
        Learner { record: Record::new(teacher, limits), primes: vec![], limits, exact };
    if !exact {
        learner.record.rule_out_empty_word()?;
    }
    let words = learner.record.continuations(&[])?;
    let shortest = words.into_values().min_by_key(Vec::len).ok_or(Error::NoWord)?;
    let start = learner.split(&shortest, 0, None)?;
    let mut rules = Vec::new();
    while let Some(prime) = learner.primes.get(rules.len()) {
        rules.push(learner.extend(&prime.context.clone())?);
    }
    let Learner { mut record, primes, .. } = learner;
    let too_long = |_| Error::Limit(Limit::WordLength(limits.word_length));
    let grammar = Simple::new(&start, &rules).map_err(too_long)?;
    if !exact {
        audit(&grammar, &shortest, primes.iter().map(|prime| &prime.context), &mut record)?;
    }
    Ok(Run {
        grammar,
        primes,
        prefix_queries: record.prefix_queries(),
        derivative_queries: record.derivative_queries(),
        steps: record.steps,
    })
}

struct Learner<'t> {
    record: Record<'t>,
    /// The paper's `COM`.
    primes: Vec<Prime>,
    limits: Limits,
    /// Ties are broken in order, so words can be compared by content and not only by length.
    exact: bool,
}

impl Learner<'_> {
    /// The rules of the prime in `context`: the paper's `extend_base_graph`.
    fn extend(&mut self, context: &Context) -> Result<Rules, Error> {
        let words = self.record.continuations(&context.before)?;
        let body = context.before.len() + 1;
        words.iter().map(|(&a, word)| Ok((a, self.split(word, body, Some(context))?))).collect()
    }

    /// The primes of `word` from `at` on, up to the tail of the prime that they lie `within`.
    fn split(
        &mut self,
        word: &[Letter],
        mut at: usize,
        within: Option<&Context>,
    ) -> Result<Vec<Nonterminal>, Error> {
        let end = word.len().saturating_sub(within.map_or(0, |context| context.after.len()));
        let mut body = Vec::new();
        while at < end {
            let found = self.first_prime(word, at)?;
            let prime = &self.primes[found.0];
            let next = at + prime.backbone.len();
            if let Some(outer) = within.filter(|_| next > end) {
                let overshoot = if prime.context.before == word[..at] {
                    let cut = Context::within(word, at, end);
                    Exchange::Derivative([cut.clone(), cut], false)
                } else {
                    let here = Context::within(word, at, next);
                    Exchange::Derivative([here, prime.context.clone()], true)
                };
                let cut = Exchange::Derivative([outer.clone(), outer.clone()], true);
                let answers = vec![cut, overshoot];
                return Err(Contradiction { conflict: Conflict::Overshoot, answers }.into());
            }
            body.push(found);
            at = next;
        }
        Ok(body)
    }

    /// The first prime of the completions of `word[..at]`, of which `word` shows a shortest.
    fn first_prime(&mut self, word: &[Letter], at: usize) -> Result<Nonterminal, Error> {
        let words = self.record.continuations(&word[..at])?;
        let extra = |(&letter, other): (&Letter, &Word)| (letter, other.len().abs_diff(word.len()));
        let profile: Profile = words.iter().map(extra).collect();
        // A letter that must come next is a prime by itself.
        let forced = profile.len() == 1;

        for (index, prime) in self.primes.iter().enumerate() {
            // The paper's `compatibility_check`, then its `identification_check`.
            let end = at + prime.backbone.len();
            let fits = word.get(at..end).is_some_and(|own| !self.exact || own == prime.backbone);
            if fits
                && prime.profile == profile
                && (forced
                    || self.record.same(Context::within(word, at, end), prime.context.clone())?)
            {
                return Ok(Nonterminal(index));
            }
        }

        // A new prime ends at the first bottleneck: the paper's subfinal node.
        let mut end = at + 1;
        while !forced && end < word.len() {
            let cut = Context::within(word, at, end);
            let likely = !self.exact || words.values().all(|other| other.ends_with(&cut.after));
            if likely && self.record.same(cut.clone(), cut)? {
                break;
            }
            end += 1;
        }
        if self.primes.len() == self.limits.primes {
            return Err(Error::Limit(Limit::Primes(self.limits.primes)));
        }
        let (context, backbone) = (Context::within(word, at, end), word[at..end].to_vec());
        self.primes.push(Prime { context, backbone, profile });
        Ok(Nonterminal(self.primes.len() - 1))
    }
}
