//! The neural model.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use entaildb::{Error, Result};
use pyo3::prelude::*;

use crate::errors::Outcome;
use crate::watch::watched;

/// The process that has started the judge's threads, which a fork of it lacks.
static JUDGING: AtomicU32 = AtomicU32::new(0);

pub fn claim_judging() -> Result<()> {
    let own = std::process::id();
    match JUDGING.compare_exchange(0, own, SeqCst, SeqCst) {
        Err(other) if other != own => Err(Error::Invalid(
            "this process was forked from one that has used the judge, so it cannot; start it with \
             multiprocessing's `spawn` method"
                .into(),
        )),
        _ => Ok(()),
    }
}

#[pyclass(frozen, module = "entaildb._native")]
pub struct Judge(pub entaildb::Judge);

#[pymethods]
impl Judge {
    /// `announce` gets the bytes and the folder of a download, before it starts.
    #[new]
    fn new(py: Python<'_>, model: &str, announce: Py<PyAny>) -> Outcome<Judge> {
        claim_judging()?;
        let mut announce = Some(announce);
        watched(py, "downloading the judge", |gauge| {
            let judge = entaildb::Judge::open(model, |download| {
                if let Some(announce) = announce.take() {
                    _ = Python::attach(|py| announce.call1(py, (download.total, download.folder)));
                }
                gauge.set(download.done, download.total);
            });
            judge.map(Judge)
        })
    }

    /// The probabilities of entailment and of contradiction.
    fn odds(&self, py: Python<'_>, pairs: Vec<[String; 2]>) -> Outcome<Vec<(f64, f64)>> {
        const PAIRS_AT_ONCE: usize = 64;
        claim_judging()?;
        watched(py, "judging", |gauge| {
            gauge.in_parts(&pairs, PAIRS_AT_ONCE, |some| {
                let some: Vec<_> = some.iter().map(|[a, b]| [&a[..], &b[..]]).collect();
                Ok(self.0.odds(&some)?.iter().map(|it| (it.entailment, it.contradiction)).collect())
            })
        })
    }
}
