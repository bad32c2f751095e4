//! The write side. Options come as JSON, and summaries go back as JSON.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use entaildb::files::Outcome::Repeat;
use entaildb::files::{CountColumn, Input, LoadSummary};
use entaildb::mine::Mined;
use entaildb::store::{ImportOptions, Resources};
use entaildb::{Error, JoinSettings, LoadOptions, MineOptions, Store};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::errors::Outcome;
use crate::forks::Change;

fn from_json<T: DeserializeOwned>(options: &str) -> Result<T, Error> {
    serde_json::from_str(options).map_err(|error| Error::Invalid(format!("a bad option: {error}")))
}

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

fn load_options(options: &str) -> Result<LoadOptions, Error> {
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
        progress: None,
    })
}

fn mine_options(options: &str, python: Option<PathBuf>) -> Result<MineOptions, Error> {
    let mut options: MineOptions = from_json(options)?;
    options.text.python = python;
    Ok(options)
}

/// Each file's path, and a label if it only stands in for data that has no name.
type Files = Vec<(PathBuf, Option<String>)>;

fn inputs(files: Files) -> Result<Vec<Input>, Error> {
    let input = |(path, label): (PathBuf, Option<String>)| match label {
        None => Ok(path.into()),
        Some(label) => match File::open(&path) {
            Ok(file) => Ok(Input::stream(&label, file)),
            Err(source) => Err(Error::Io { action: "read", path, source }),
        },
    };
    files.into_iter().map(input).collect()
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
        change: impl FnOnce(&mut Store) -> Result<T, Error> + Send,
    ) -> Outcome<T> {
        Ok(py.detach(|| {
            let _change = Change::begin()?;
            let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            let mut store = Store::open(&self.path)?;
            store.set_resources(self.resources);
            change(&mut store)
        })?)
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
        let usual = Resources::default();
        Ok(Writer {
            turn: Mutex::default(),
            path,
            resources: Resources {
                memory: memory.unwrap_or(usual.memory),
                threads: threads.unwrap_or(usual.threads),
            },
        })
    }

    fn load(&self, py: Python<'_>, files: Files, options: &str) -> Outcome<String> {
        self.change(py, |store| {
            store.load(inputs(files)?, &load_options(options)?).map(|it| to_json(&it))
        })
    }

    fn mine(
        &self,
        py: Python<'_>,
        files: Files,
        mining: &str,
        python: Option<PathBuf>,
        options: &str,
    ) -> Outcome<String> {
        self.change(py, |store| {
            store
                .mine(inputs(files)?, &mine_options(mining, python)?, &load_options(options)?)
                .map(|it| to_json(&it))
        })
    }

    fn import_rules(
        &self,
        py: Python<'_>,
        kind: &str,
        files: Files,
        layering: (Option<String>, bool, bool, bool),
        options: &str,
    ) -> Outcome<String> {
        let (layer, replace, append, pivot) = layering;
        self.change(py, |store| {
            let imported = store.import(
                kind.parse()?,
                inputs(files)?,
                &ImportOptions { layer, replace, append, pivot },
                &load_options(options)?,
            );
            imported.map(|it| to_json(&it.summary))
        })
    }

    fn drop(&self, py: Python<'_>, layer: &str) -> Outcome<()> {
        self.change(py, |store| store.drop_layer(layer))
    }

    fn block(&self, py: Python<'_>, files: Files, undo: bool) -> Outcome<u64> {
        self.change(py, |store| {
            store.block(inputs(files)?, &LoadOptions { subtract: undo, ..LoadOptions::default() })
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
        self.change(py, |store| {
            let usual = store.reader().stats().join.unwrap_or_default();
            let (min_count, max_rules) =
                (min_count.unwrap_or(usual.min_count), max_rules.unwrap_or(usual.max_rules));
            store.join(JoinSettings { order, min_count, max_rules }, rebuild)
        })
    }

    fn configure(&self, py: Python<'_>, changes: Vec<(String, String)>) -> Outcome<()> {
        self.change(py, |store| {
            let mut settings = store.settings().clone();
            changes.iter().try_for_each(|(key, value)| settings.set(key, value))?;
            store.configure(settings)
        })
    }

    fn compact(&self, py: Python<'_>) -> Outcome<()> {
        self.change(py, |store| store.compact())
    }
}

#[pyfunction]
pub fn mine_to_file(
    py: Python<'_>,
    files: Files,
    mining: &str,
    python: Option<PathBuf>,
    options: &str,
    out: PathBuf,
    resources: (u64, usize),
) -> Outcome<()> {
    let resources = Resources { memory: resources.0, threads: resources.1 };
    Ok(py.detach(|| {
        let _change = Change::begin()?;
        Mined::new(
            inputs(files)?,
            &mine_options(mining, python)?,
            &load_options(options)?,
            resources,
        )?
        .save(&out)
    })?)
}

/// Writes tuples as JSON Lines, on the caller's thread, as a database's cursor may demand.
#[pyfunction]
pub fn spool_rules(rules: &Bound<'_, PyAny>, figure: &str, path: PathBuf) -> PyResult<()> {
    let mut out = BufWriter::with_capacity(256 << 10, File::create(path)?);
    for (number, rule) in (1..).zip(rules.try_iter()?) {
        let rule = rule?;
        let wrong = || {
            PyTypeError::new_err(format!(
                "rule {number} is not (antecedent, consequent) or (antecedent, consequent, {figure})"
            ))
        };
        let parts = Some(&rule)
            .filter(|it| !it.is_instance_of::<PyString>())
            .and_then(|it| it.extract::<Vec<Bound<'_, PyAny>>>().ok());
        let Some([antecedent, consequent, count @ ..]) =
            parts.as_deref().filter(|it| it.len() <= 3)
        else {
            return Err(wrong());
        };
        for (lead, side) in [("{\"antecedent\":", antecedent), (",\"consequent\":", consequent)] {
            out.write_all(lead.as_bytes())?;
            serde_json::to_writer(&mut out, side.extract::<&str>().map_err(|_| wrong())?)
                .map_err(std::io::Error::from)?;
        }
        match count.first().map(|it| it.extract::<u64>().map_err(|_| it)).unwrap_or(Ok(1)) {
            Ok(count) => writeln!(out, ",\"{figure}\":{count}}}")?,
            Err(other) => writeln!(out, ",\"{figure}\":{}}}", json!(other.str()?.to_str()?))?,
        }
        if number % 4096 == 0 {
            rules.py().check_signals()?;
        }
    }
    Ok(out.flush()?)
}
