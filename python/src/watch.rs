//! Running a long call without the GIL, while Ctrl-C works and its progress is shown.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use entaildb::files::{Progress, ReadOptions};
use entaildb::{Result, interrupt};
use pyo3::prelude::*;

use crate::errors::Outcome;

/// Taking the GIL more often would slow the call down beside a busy thread.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// A call that ends sooner shows no progress. Starting the parser alone takes about two seconds.
const QUIET: Duration = Duration::from_secs(3);

/// How far a call has come, in any unit.
#[derive(Default)]
pub struct Gauge {
    done: AtomicU64,
    /// 0 if it is not known.
    total: AtomicU64,
}

impl Gauge {
    pub fn set(&self, done: u64, total: u64) {
        self.done.store(done, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// Counts an item as done, and passes its outcome on.
    pub fn count<T>(&self, outcome: T) -> T {
        self.done.fetch_add(1, Relaxed);
        outcome
    }

    /// Does `work` for `size` items at a time, and looks for Ctrl-C before each part.
    pub fn in_parts<I, T>(
        &self,
        items: &[I],
        size: usize,
        mut work: impl FnMut(&[I]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut done = Vec::with_capacity(items.len());
        for some in items.chunks(size) {
            self.set(done.len() as u64, items.len() as u64);
            interrupt::check()?;
            done.extend(work(some)?);
        }
        Ok(done)
    }

    /// For reading files under this gauge.
    pub fn reading(self: &Arc<Self>) -> ReadOptions {
        let gauge = Arc::clone(self);
        let listen = move |progress| match progress {
            Progress::Reading { done, total } => gauge.set(done, total.unwrap_or(0)),
            Progress::Indexing => gauge.set(0, 0),
            _ => {}
        };
        ReadOptions { progress: Some(Arc::new(listen)), ..ReadOptions::default() }
    }
}

fn look(py: Python<'_>, task: &str, gauge: &Gauge, elapsed: Duration) -> PyResult<()> {
    py.check_signals()?;
    if elapsed >= QUIET {
        let (done, total) = (gauge.done.load(Relaxed), gauge.total.load(Relaxed));
        py.import("entaildb._progress")?
            .call_method1("show", (task, done, total, elapsed.as_secs()))?;
    }
    Ok(())
}

/// What a signal's handler raises takes the place of the outcome.
pub fn watched<T: Send>(
    py: Python<'_>,
    task: &'static str,
    work: impl FnOnce(&Arc<Gauge>) -> Result<T> + Send,
) -> Outcome<T> {
    let started = Instant::now();
    let (outcome, raised) = py.detach(|| {
        let (gauge, raised) = (Arc::<Gauge>::default(), Rc::<OnceCell<PyErr>>::default());
        let (shown, caught, mut looked) = (Arc::clone(&gauge), Rc::clone(&raised), started);
        let should_stop = move || {
            if looked.elapsed() >= BETWEEN_LOOKS && caught.get().is_none() {
                let seen = Python::attach(|py| look(py, task, &shown, started.elapsed()));
                _ = seen.map_err(|error| caught.set(error));
                looked = Instant::now();
            }
            caught.get().is_some()
        };
        let outcome = interrupt::interruptible(should_stop, || work(&gauge));
        (outcome, Rc::into_inner(raised).and_then(OnceCell::into_inner))
    });
    if started.elapsed() >= QUIET {
        py.import("entaildb._progress")?.call_method0("clear")?;
    }
    raised.map_or_else(|| Ok(outcome?), |raised| Err(raised.into()))
}
