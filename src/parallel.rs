//! Work on all cores, in scoped threads, with buffers that each thread reuses.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use parking_lot::{Condvar, Mutex};

use crate::Result;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Does `work` for each of `0..parts`, and gives the results in that order, or the first error.
pub fn map<S: Default, T: Send>(
    threads: usize,
    parts: usize,
    work: impl Fn(&mut S, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::with_capacity(parts));
    let worker = || {
        let mut scratch = S::default();
        loop {
            let part = next.fetch_add(1, Ordering::Relaxed);
            if part >= parts {
                return;
            }
            let result = work(&mut scratch, part);
            if result.is_err() {
                next.store(parts, Ordering::Relaxed);
            }
            results.lock().push((part, result));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(parts) {
            // If the system has no thread to give, the others do its share.
            _ = thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    let mut results = results.into_inner();
    results.sort_unstable_by_key(|&(part, _)| part);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs a stream through one thread for each of `workers`.
///
/// `take` gives a worker its next job, or `None` at the end, and `deliver` receives the outcomes
/// in the same order. Only `work` runs side by side. The first error in that order ends the run.
pub fn pipeline<S: Send, J, T>(
    workers: &mut [S],
    take: impl FnMut(&mut S) -> Result<Option<J>> + Send,
    work: impl Fn(&mut S, J) -> Result<T> + Sync,
    deliver: impl FnMut(&mut S, T) -> Result<()> + Send,
) -> Result<()> {
    let source = Mutex::new((0, Some(take)));
    let sink = Mutex::new((0, deliver, Ok(())));
    let turn = Condvar::new();
    let run = |worker: &mut S| loop {
        let (ticket, job) = {
            let (tickets, open) = &mut *source.lock();
            let Some(job) = open.as_mut().and_then(|take| take(worker).transpose()) else {
                *open = None;
                return;
            };
            if job.is_err() {
                *open = None;
            }
            *tickets += 1;
            (*tickets - 1, job)
        };
        let outcome = job.and_then(|job| work(worker, job));
        let mut sink = sink.lock();
        turn.wait_while(&mut sink, |(delivered, _, result)| *delivered != ticket && result.is_ok());
        let (delivered, deliver, result) = &mut *sink;
        if result.is_ok() {
            *result = outcome.and_then(|outcome| deliver(worker, outcome));
        }
        *delivered += 1u64;
        turn.notify_all();
        if result.is_err() {
            return;
        }
    };
    if let Some((first, others)) = workers.split_first_mut() {
        thread::scope(|scope| {
            for worker in others {
                _ = thread::Builder::new().spawn_scoped(scope, || run(worker));
            }
            run(first);
        });
    }
    sink.into_inner().2
}
