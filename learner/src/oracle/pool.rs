//! Asking in parallel.

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::{Answer, Oracle, Stop, Verdict, answer};

/// Less work than this is done sooner than other threads can be set to it.
const WORTH_SHARING: Duration = Duration::from_micros(800);

/// Copies of an oracle that share each batch. The verdicts do not depend on how many there are.
#[derive(Debug)]
pub struct Pool<O> {
    workers: Vec<O>,
    /// A moving average of the time that a query takes.
    latency: Duration,
}

impl<O: Oracle + Send> Pool<O> {
    /// Asks up to `jobs` clones of `oracle` at once.
    pub fn new(oracle: O, jobs: NonZeroUsize) -> Self
    where
        O: Clone,
    {
        Pool { workers: vec![oracle; jobs.get()], latency: Duration::ZERO }
    }

    /// Each worker takes the next input whenever it is free, so a slow one holds up no other.
    fn share(&mut self, inputs: &[&str], with_output: bool) -> Result<Vec<Answer>, Stop> {
        let next = AtomicUsize::new(0);
        let work = |worker: &mut O| {
            let mut answers = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(input) = inputs.get(index) else { return Ok(answers) };
                let give_up = |_: &Stop| next.store(inputs.len(), Ordering::Relaxed);
                answers.push((index, answer(worker, input, with_output).inspect_err(give_up)?));
            }
        };
        let (own, others) = self.workers.split_at_mut(1);
        let shares: Vec<Result<_, Stop>> = thread::scope(|scope| {
            // If a thread cannot be started, the rest do its part.
            let threads: Vec<_> = (others.iter_mut().take(inputs.len() - 1))
                .flat_map(|worker| thread::Builder::new().spawn_scoped(scope, || work(worker)))
                .collect();
            let own = work(&mut own[0]);
            let joined = threads.into_iter().map(|thread| thread.join());
            joined
                .map(|share| share.unwrap_or_else(|panic| resume_unwind(panic)))
                .chain([own])
                .collect()
        });
        let mut answers = vec![Answer::from(Verdict::NoAnswer); inputs.len()];
        for share in shares {
            for (index, answer) in share? {
                answers[index] = answer;
            }
        }
        Ok(answers)
    }

    fn record(&mut self, latency: Duration) {
        self.latency = (self.latency * 3 + latency) / 4;
    }

    fn answers(&mut self, inputs: &[&str], with_output: bool) -> Result<Vec<Answer>, Stop> {
        if inputs.is_empty() {
            self.workers[0].ask(inputs)?;
        }
        let mut answers = Vec::with_capacity(inputs.len());
        while let rest @ [input, ..] = &inputs[answers.len()..] {
            let start = Instant::now();
            let workers = self.workers.len().min(rest.len());
            if workers > 1 && self.latency.mul_f64(rest.len() as f64) > WORTH_SHARING {
                answers.extend(self.share(rest, with_output)?);
                self.record(start.elapsed().mul_f64(workers as f64 / rest.len() as f64));
            } else {
                answers.push(answer(&mut self.workers[0], input, with_output)?);
                self.record(start.elapsed());
            }
        }
        Ok(answers)
    }
}

impl<O: Oracle + Send> Oracle for Pool<O> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        Ok(self.answers(inputs, false)?.into_iter().map(|it| it.verdict).collect())
    }

    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        self.answers(inputs, true)
    }
}
