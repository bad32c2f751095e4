//! Work on all cores, in scoped threads, with buffers that each thread reuses.

use std::collections::VecDeque;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{cmp, thread};

use entaildb_rule::{Error, Result, interrupt};
use parking_lot::{Condvar, Mutex};

/// The least that is sorted on a thread of its own.
const ITEMS_WORTH_A_THREAD: usize = 1 << 16;
const RUNS_A_TASK: usize = 64;

/// How many threads can run at once.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Does `work` for each of `0..parts`, and gives the results in that order, or the first error.
pub fn map<S: Default, T: Send>(
    threads: usize,
    parts: usize,
    work: impl Fn(&mut S, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    map_to_the_end(threads, parts, |scratch, part| {
        interrupt::check().and_then(|()| work(scratch, part))
    })
}

/// The same with no interruption, for a caller that has no way to fail.
fn map_to_the_end<S: Default, T: Send>(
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

/// Sorts on several threads, if there are enough items to be worth it.
#[inline]
pub fn sort_by<T: Send>(
    items: &mut [T],
    threads: usize,
    compare: impl Fn(&T, &T) -> cmp::Ordering + Sync,
) {
    let shares = threads.min(items.len() / ITEMS_WORTH_A_THREAD);
    if shares < 2 {
        return items.sort_unstable_by(compare);
    }
    // Halving at the median leaves parts that need no merging.
    let mut parts = vec![items];
    while parts.len() < shares {
        let halves = parts.into_iter().flat_map(|part| {
            let (low, _, high) = part.select_nth_unstable_by(part.len() / 2, &compare);
            [low, high]
        });
        parts = halves.collect();
    }
    let parts: Vec<_> = parts.into_iter().map(Mutex::new).collect();
    _ = map_to_the_end(threads, parts.len(), |_: &mut (), part| {
        parts[part].lock().sort_unstable_by(&compare);
        Ok(())
    });
}

/// Does `work` on each run of two or more items that belong together, on several threads if they are many.
#[inline]
pub fn for_each_run<T: Send>(
    items: &mut [T],
    threads: usize,
    are_together: impl Fn(&T, &T) -> bool,
    work: impl Fn(&mut [T]) + Sync,
) {
    let threads = threads.min(items.len() / ITEMS_WORTH_A_THREAD);
    let runs = items.chunk_by_mut(are_together).filter(|run| run.len() > 1);
    if threads < 2 {
        return runs.for_each(work);
    }
    let runs: Vec<_> = runs.map(Mutex::new).collect();
    let parts: Vec<_> = runs.chunks(RUNS_A_TASK).collect();
    _ = map_to_the_end(threads, parts.len(), |_: &mut (), part| {
        parts[part].iter().for_each(|run| work(&mut run.lock()));
        Ok(())
    });
}

/// The outcomes of a pipeline's jobs, on their way to being delivered in order.
struct Sink<T, D> {
    delivered: usize,
    /// From the next to be delivered on.
    waiting: VecDeque<Option<Result<T>>>,
    deliver: D,
    result: Result<()>,
}

impl<T, D: FnMut(T) -> Result<()>> Sink<T, D> {
    fn accept(&mut self, ticket: usize, outcome: Result<T>) {
        let place = ticket - self.delivered;
        self.waiting.resize_with(self.waiting.len().max(place + 1), || None);
        self.waiting[place] = Some(outcome);
        while let Some(outcome) = self.waiting.pop_front_if(|next| next.is_some()).flatten() {
            self.delivered += 1;
            if self.result.is_ok() {
                self.result = outcome.and_then(&mut self.deliver);
            }
        }
    }
}

/// Runs a stream through one thread for each of `workers`.
///
/// `take` gives a worker its next job, or `None` at the end, and `deliver` receives the outcomes
/// in the same order. Only `work` runs side by side. The first error in that order ends the run.
pub fn pipeline<S: Send, J, T: Send>(
    workers: &mut [S],
    take: impl FnMut(&mut S) -> Result<Option<J>> + Send,
    work: impl Fn(&mut S, J) -> Result<T> + Sync,
    deliver: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    // A worker goes on while an earlier job is unfinished, but only so far.
    let most_waiting = 2 * workers.len();
    let source = Mutex::new((0, Some(take)));
    let sink = Mutex::new(Sink { delivered: 0, waiting: VecDeque::new(), deliver, result: Ok(()) });
    let caught_up = Condvar::new();
    let run = |worker: &mut S| loop {
        let (ticket, job) = {
            let (tickets, open) = &mut *source.lock();
            let job = open.as_mut().and_then(|take| take(worker).transpose());
            if !matches!(job, Some(Ok(_))) {
                *open = None;
            }
            let Some(job) = job else { return };
            *tickets += 1;
            (*tickets - 1, job)
        };
        let outcome = job.and_then(|job| interrupt::check().and_then(|()| work(worker, job)));
        let mut sink = sink.lock();
        sink.accept(ticket, outcome);
        caught_up.notify_all();
        caught_up.wait_while(&mut sink, |sink| {
            sink.result.is_ok() && ticket >= sink.delivered + most_waiting
        });
        if sink.result.is_err() {
            return;
        }
    };
    // A worker that panics never hands its job in, so the others must not wait for that.
    let run = |worker: &mut S| {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| run(worker))) {
            sink.lock().result = Err(Error::Invalid("a worker has panicked".into()));
            caught_up.notify_all();
            resume_unwind(panic);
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
    sink.into_inner().result
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn sorting_on_several_threads_gives_what_one_gives() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut items: Vec<_> = (0..4 * ITEMS_WORTH_A_THREAD).map(|_| rng.u16(..)).collect();
        let mut expected = items.clone();
        expected.sort_unstable();
        sort_by(&mut items, 3, u16::cmp);
        assert_eq!(items, expected);
    }

    #[test]
    fn a_pipeline_delivers_in_order_up_to_the_first_error() {
        let (mut jobs, mut delivered) = (0.., Vec::new());
        let work = |_: &mut (), job: u64| {
            thread::sleep(Duration::from_micros(job * 7919 % 500));
            if job < 200 { Ok(job) } else { Err(Error::Invalid(job.to_string())) }
        };
        let deliver = |job| {
            delivered.push(job);
            Ok(())
        };
        let error = pipeline(&mut [(); 5], |_| Ok(jobs.next()), work, deliver).unwrap_err();
        assert_eq!((delivered, error.to_string()), ((0..200).collect(), "200".to_owned()));
    }

    #[test]
    fn a_panic_in_any_step_ends_an_endless_pipeline() {
        for step in ["take", "work", "deliver"] {
            let pass = |here: &str, job: u64| {
                assert!(here != step || job != 20);
                Ok(job)
            };
            let mut jobs = 0..;
            let take = |_: &mut ()| jobs.next().map(|job| pass("take", job)).transpose();
            let deliver = |job| pass("deliver", job).map(drop);
            let run = || pipeline(&mut [(); 3], take, |_, job| pass("work", job), deliver);
            assert!(catch_unwind(AssertUnwindSafe(run)).is_err(), "{step}");
        }
    }
}
