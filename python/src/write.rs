//! The write side.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use entaildb::files::Outcome::Repeat;
use entaildb::files::{CountColumn, LoadSummary};
use entaildb::mine::Mined;
use entaildb::store::{BackupKind, ImportOptions, Resources};
use entaildb::{Error, JoinSettings, LoadOptions, Store, TextOptions, interrupt};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::errors::Outcome;
use crate::forks::Change;
use crate::json::{from_json, resources};
use crate::sources::{Source, inputs};
use crate::watch::{Gauge, watched};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reading {
    subtract: bool,
    again: bool,
    id: Option<String>,
    skip_bad: bool,
    rejects: Option<PathBuf>,
    encoding: Option<String>,
    count_column: Option<String>,
    case: Option<entaildb::Case>,
}

fn load_options(options: &str, gauge: &Arc<Gauge>) -> Result<LoadOptions, Error> {
    let Reading { subtract, again, id, skip_bad, rejects, encoding, count_column, case } =
        from_json(options)?;
    let count_column = count_column.map_or(CountColumn::Usual, CountColumn::from);
    Ok(LoadOptions {
        subtract,
        again,
        id,
        skip_bad,
        rejects,
        encoding,
        count_column,
        case,
        progress: gauge.reading().progress,
    })
}

#[derive(Deserialize)]
struct Layering {
    layer: Option<String>,
    replace: bool,
    append: bool,
    pivot: bool,
    text: TextOptions,
}

fn to_json(summary: &LoadSummary) -> String {
    let summary = json!({
        "files": summary.total(|file| (file.outcome != Repeat).into()),
        "repeats": summary.total(|file| (file.outcome == Repeat).into()),
        "rules": summary.total(|file| file.rules),
        "sentences": summary.total(|file| file.sentences),
        "unused": summary.total(|file| file.unused),
        "bad": summary.total(|file| file.bad_lines),
        "non_text": summary.total(|file| file.non_text),
        "strays": summary.strays.len(),
    });
    summary.to_string()
}

/// Opens the store for each change and closes it after, so that it holds no lock between them.
#[pyclass(frozen, module = "entaildb._native")]
pub struct Writer {
    path: PathBuf,
    resources: Resources,
    /// Threads that share this writer take turns.
    turn: Mutex<()>,
}

impl Writer {
    fn change<T: Send>(
        &self,
        py: Python<'_>,
        task: &'static str,
        change: impl FnOnce(&mut Store, &Arc<Gauge>) -> Result<T, Error> + Send,
    ) -> Outcome<T> {
        watched(py, task, |gauge| {
            let _change = Change::begin()?;
            let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            // Opening may settle an unfinished commit, which should not be cut short again.
            let mut store = interrupt::interruptible(|| false, || Store::open(&self.path))?;
            store.set_resources(self.resources);
            change(&mut store, gauge)
        })
    }
}

#[pymethods]
impl Writer {
    #[new]
    fn new(path: PathBuf, memory: Option<u64>, threads: Option<usize>) -> Outcome<Writer> {
        if let Err(Error::NoStore(_)) = entaildb::Reader::open(&path) {
            let _change = Change::begin()?;
            Store::open_or_create(&path)?;
        }
        Ok(Writer { turn: Mutex::default(), path, resources: resources(memory, threads) })
    }

    fn load(&self, py: Python<'_>, sources: Vec<Source<'_>>, options: &str) -> Outcome<String> {
        let inputs = inputs(sources)?;
        self.change(py, "loading", |store, gauge| {
            store.load(inputs, &load_options(options, gauge)?).map(|summary| to_json(&summary))
        })
    }

    fn mine(
        &self,
        py: Python<'_>,
        sources: Vec<Source<'_>>,
        mining: &str,
        options: &str,
    ) -> Outcome<String> {
        let inputs = inputs(sources)?;
        self.change(py, "mining", |store, gauge| {
            let mined = store.mine(inputs, &from_json(mining)?, &load_options(options, gauge)?);
            mined.map(|summary| to_json(&summary))
        })
    }

    fn import_rules(
        &self,
        py: Python<'_>,
        kind: &str,
        sources: Vec<Source<'_>>,
        layering: &str,
        options: &str,
    ) -> Outcome<String> {
        let Layering { layer, replace, append, pivot, text } = from_json(layering)?;
        let (inputs, import) =
            (inputs(sources)?, ImportOptions { layer, replace, append, pivot, text });
        self.change(py, "importing", |store, gauge| {
            let imported =
                store.import(kind.parse()?, inputs, &import, &load_options(options, gauge)?)?;
            Ok(to_json(&imported.summary))
        })
    }

    fn drop(&self, py: Python<'_>, layer: &str) -> Outcome<()> {
        self.change(py, "dropping", |store, _| store.drop_layer(layer))
    }

    fn block(&self, py: Python<'_>, sources: Vec<Source<'_>>, undo: bool) -> Outcome<u64> {
        let inputs = inputs(sources)?;
        self.change(py, "blocking", |store, _| {
            store.block(inputs, &LoadOptions { subtract: undo, ..LoadOptions::default() })
        })
    }

    fn join(
        &self,
        py: Python<'_>,
        order: usize,
        min_count: Option<u64>,
        max_rules: Option<u64>,
        rebuild: bool,
    ) -> Outcome<()> {
        self.change(py, "joining", |store, _| {
            let usual = store.reader().stats().join.unwrap_or_default();
            let (min_count, max_rules) =
                (min_count.unwrap_or(usual.min_count), max_rules.unwrap_or(usual.max_rules));
            store.join(JoinSettings { order, min_count, max_rules }, rebuild)
        })
    }

    fn configure(&self, py: Python<'_>, changes: Vec<(String, String)>) -> Outcome<()> {
        self.change(py, "configuring", |store, _| {
            let mut settings = store.settings().clone();
            changes.iter().try_for_each(|(key, value)| settings.set(key, value))?;
            store.configure(settings)
        })
    }

    fn compact(&self, py: Python<'_>) -> Outcome<()> {
        self.change(py, "compacting", |store, _| store.compact())
    }

    /// What is wrong with the store. An interruption must not pass for damage, so there is none.
    fn check(&self, py: Python<'_>) -> Outcome<Vec<String>> {
        Ok(py.detach(|| {
            let _change = Change::begin()?;
            let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            let report = Store::check(&self.path, self.resources);
            report.map(|report| report.problems().map(ToString::to_string).collect())
        })?)
    }

    fn backup(&self, py: Python<'_>, to: PathBuf, index_only: bool) -> Outcome<()> {
        let kind = if index_only { BackupKind::IndexOnly } else { BackupKind::Full };
        watched(py, "copying", |_| {
            let _change = Change::begin()?;
            entaildb::Reader::open(&self.path)?.backup(to, kind, self.resources).map(drop)
        })
    }
}

#[pyfunction]
pub fn mine_to_file(
    py: Python<'_>,
    sources: Vec<Source<'_>>,
    mining: &str,
    options: &str,
    out: PathBuf,
    resources: (u64, usize),
) -> Outcome<()> {
    let (inputs, (memory, threads)) = (inputs(sources)?, resources);
    watched(py, "mining", |gauge| {
        let (_change, options) = (Change::begin()?, load_options(options, gauge)?);
        Mined::new(inputs, &from_json(mining)?, &options, Resources { memory, threads })?.save(&out)
    })
}
