//! Work on several threads whose results arrive in a fixed order.

use std::num::NonZeroUsize;
use std::sync::mpsc::sync_channel;
use std::thread;

/// How many results a thread may hold while earlier ones are not done, which bounds the memory.
const AHEAD: usize = 16;

/// The number of jobs that the user chose, or else one for each core.
pub fn jobs_or_cores(chosen: Option<u16>) -> NonZeroUsize {
    let chosen = chosen.and_then(|jobs| NonZeroUsize::new(jobs.into()));
    chosen.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
}

/// Runs `work` on each item, and gives the results to `take` in the order of the items. The first
/// error of `take` ends the work.
pub fn in_order<T: Sync, R: Send, E>(
    items: &[T],
    jobs: NonZeroUsize,
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let (jobs, work) = (jobs.get().min(items.len()), &work);
    if jobs < 2 {
        return items.iter().map(work).try_for_each(take);
    }
    thread::scope(|scope| {
        let lanes = Vec::from_iter((0..jobs).map(|lane| {
            let (sender, results) = sync_channel(AHEAD);
            let mut own = items.iter().skip(lane).step_by(jobs);
            let run = move || own.try_for_each(|item| sender.send(work(item))).is_ok();
            _ = thread::Builder::new().spawn_scoped(scope, run);
            results
        }));
        // If a thread could not be started, this one does its part.
        (items.iter().zip(lanes.iter().cycle()))
            .try_for_each(|(item, lane)| take(lane.recv().unwrap_or_else(|_| work(item))))
    })
}
