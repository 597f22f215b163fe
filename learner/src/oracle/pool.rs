//! Asking in parallel.

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::{Oracle, Stop, Verdict};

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
    fn share(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let next = AtomicUsize::new(0);
        let work = |worker: &mut O| {
            let mut answers = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(input) = inputs.get(index) else { return Ok(answers) };
                let give_up = |_: &Stop| next.store(inputs.len(), Ordering::Relaxed);
                answers.push((index, worker.ask_one(input).inspect_err(give_up)?));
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
        let mut verdicts = vec![Verdict::NoAnswer; inputs.len()];
        for share in shares {
            for (index, verdict) in share? {
                verdicts[index] = verdict;
            }
        }
        Ok(verdicts)
    }

    fn record(&mut self, latency: Duration) {
        self.latency = (self.latency * 3 + latency) / 4;
    }
}

impl<O: Oracle + Send> Oracle for Pool<O> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        if inputs.is_empty() {
            return self.workers[0].ask(inputs);
        }
        let mut verdicts = Vec::with_capacity(inputs.len());
        while let rest @ [input, ..] = &inputs[verdicts.len()..] {
            let start = Instant::now();
            let workers = self.workers.len().min(rest.len());
            if workers > 1 && self.latency.mul_f64(rest.len() as f64) > WORTH_SHARING {
                verdicts.extend(self.share(rest)?);
                self.record(start.elapsed().mul_f64(workers as f64 / rest.len() as f64));
            } else {
                verdicts.push(self.workers[0].ask_one(input)?);
                self.record(start.elapsed());
            }
        }
        Ok(verdicts)
    }
}
