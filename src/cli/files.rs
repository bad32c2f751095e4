//! The commands that bring files into a store.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use entaildb::files::{CountColumn, Input, Outcome, Progress, ReadOptions};
use entaildb::mine::Mined;
use entaildb::store::{Collection, ImportOptions, Imported};
use entaildb::{Error, Format, LoadOptions, Result, Store};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use crate::cli::render::{counted, json};
use crate::cli::report::{self, Note, describe, summarize};
use crate::cli::write::{self, pass_on_warning};
use crate::cli::{args, say, stop};

pub fn input(path: impl AsRef<Path>) -> Input {
    if path.as_ref() == "-" { Input::stream("standard input", io::stdin()) } else { path.into() }
}

pub fn bar_style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}

/// A progress bar, on a terminal only, that goes when this does.
pub struct Meter(ProgressBar);

impl Meter {
    pub fn new() -> Meter {
        Meter(ProgressBar::no_length().with_finish(ProgressFinish::AndClear))
    }

    fn listener(&self) -> Arc<dyn Fn(Progress) + Send + Sync> {
        let bar = self.0.clone();
        bar.set_style(bar_style("{spinner} reading {bytes} ({bytes_per_sec}) {msg}"));
        bar.enable_steady_tick(Duration::from_millis(100));
        Arc::new(move |progress| match progress {
            Progress::Reading { done, total } => {
                if let Some(total) = total.filter(|_| bar.length().is_none()) {
                    bar.set_length(total);
                    bar.set_style(bar_style(
                        "reading {wide_bar} {bytes}/{total_bytes} ({bytes_per_sec}) {msg}",
                    ));
                }
                bar.set_position(done);
            }
            Progress::Mining { sentences } => bar.set_message(counted(sentences, "sentence")),
            _ => bar.set_style(bar_style("{spinner} indexing ({elapsed})")),
        })
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

impl args::Reading {
    pub fn options(&self, meter: &Meter) -> ReadOptions {
        let progress = (!meter.0.is_hidden()).then(|| meter.listener());
        ReadOptions { skip_bad: self.skip_bad, encoding: self.encoding.clone(), progress }
    }
}

impl args::Counting {
    fn options(&self, reading: ReadOptions) -> LoadOptions {
        LoadOptions {
            subtract: self.subtract,
            again: self.again,
            id: self.id.clone(),
            ..reading.into()
        }
    }
}

/// Makes a change to a store that may not exist yet, and leaves no new one behind if it fails.
/// Gives the number of rules in `order1` too.
fn fill<T>(
    path: &Path,
    may_create: bool,
    budget: &args::Budget,
    change: impl FnOnce(&mut Store) -> Result<T>,
) -> Result<(T, u64)> {
    stop::begin_change();
    let mut store = if may_create { Store::open_or_create(path) } else { Store::open(path) }?;
    write::warn_of_outdated_layers(&store.reader(), path);
    store.set_resources(budget.resources());
    match change(&mut store) {
        Ok(outcome) => {
            pass_on_warning(&mut store);
            Ok((outcome, store.reader().stats().layers[0].rules))
        }
        Err(error) => {
            _ = store.discard_if_new();
            Err(error)
        }
    }
}

pub fn load(load: args::Load) -> Result<()> {
    let (started, meter) = (Instant::now(), Meter::new());
    let rejects = load
        .rejects
        .iter()
        .map(|path| format!(", written to {}", path.display()))
        .collect::<String>();
    let options = LoadOptions {
        rejects: load.rejects,
        case: load.case.case,
        count_column: load.count_column.map_or(CountColumn::Usual, CountColumn::from),
        ..load.counting.options(load.reading.options(&meter))
    };
    let files = load.files.iter().map(input);
    let (summary, held) = fill(&load.store.path, !options.subtract, &load.budget, |store| {
        store.load(files, &options)
    })?;
    drop(meter);
    let notes = describe(&[
        Note::new("passed over", summary.total(|file| file.comments), "comment line"),
        Note::new("left out", summary.total(|file| file.bad_lines), "bad line").with(&rejects),
    ]);
    summarize(
        &summary,
        if options.subtract { "subtracted" } else { "loaded" },
        &notes,
        Some(held),
        started,
    );
    Ok(())
}

pub fn mine(mine: &args::Mine) -> Result<()> {
    let (started, meter) = (Instant::now(), Meter::new());
    let (mining, options) =
        (mine.options(), mine.counting.options(mine.texts.reading.options(&meter)));
    let (summary, held) = match (&mine.out, &mine.paths[..]) {
        (Some(out), files) => {
            let file = (*out != *"-").then_some(out);
            file.map(|path| Mined::check_target(path)).transpose()?;
            let mined =
                Mined::new(files.iter().map(input), &mining, &options, mine.budget.resources())?;
            file.map_or_else(|| mined.write(Format::Tsv, io::stdout()), |path| mined.save(path))?;
            (mined.summary, None)
        }
        (None, [store, files @ ..]) if !files.is_empty() => {
            let files = files.iter().map(input);
            let (summary, held) = fill(store, !options.subtract, &mine.budget, |it| {
                it.mine(files, &mining, &options)
            })?;
            (summary, Some(held))
        }
        _ => {
            return Err(Error::Invalid(
                "name a store and then the files to mine, or use --out FILE".into(),
            ));
        }
    };
    drop(meter);
    let notes = describe(&[
        Note::new("read", summary.total(|file| file.sentences), "sentence"),
        Note::new("skipped", summary.total(|file| file.unused), "sentence")
            .with(" for length or quotation marks"),
    ]) + &report::omissions(&summary);
    summarize(
        &summary,
        if options.subtract { "subtracted" } else { "mined" },
        &notes,
        held,
        started,
    );
    json::print_lines(summary.files.iter().filter(|_| mine.json).map(|file| {
        json!({
            "file": file.name, "repeat": file.outcome == Outcome::Repeat, "rules": file.rules,
            "sentences": file.sentences, "skipped": file.unused, "bad": file.bad_lines,
            "non_text": file.non_text,
        })
    }))
}

pub fn import(import: &args::Import) -> Result<()> {
    let (started, meter) = (Instant::now(), Meter::new());
    let layering = ImportOptions {
        layer: import.layer.clone(),
        replace: import.replace,
        append: import.append,
        pivot: import.pivot,
        text: import.texts.options(),
    };
    let files = import.paths.iter().map(input);
    let options =
        LoadOptions { case: import.case.case, ..import.texts.reading.options(&meter).into() };
    let (Imported { layer, rules, kind, summary, .. }, _) =
        fill(&import.store.path, true, &import.budget, |store| {
            store.import(import.kind, files, &layering, &options)
        })?;
    drop(meter);
    let notes = report::passed_over(&summary, report::READ_ALREADY)
        + &describe(&[
            Note::new(
                "passed over",
                summary.total(|file| file.comments),
                if import.kind == Collection::Amie { "log line" } else { "comment line" },
            ),
            Note::new("passed over", summary.total(|file| file.unused), "line").with(
                if import.kind == Collection::AnyBurl {
                    " with no body or no correct prediction"
                } else {
                    " that could not be mapped to a rule"
                },
            ),
            Note::new("left out", summary.total(|file| file.bad_lines), "bad line"),
            Note::new("passed over", summary.total(|file| file.non_text), "run")
                .with(" of non-text"),
        ]);
    let seconds = started.elapsed().as_secs_f64();
    let noun = kind.unit();
    say(match rules.map(|size| counted(size, noun)) {
        Some(size) if import.append => {
            format!("appended in {seconds:.2} s{notes}; the layer {layer} holds {size}")
        }
        Some(size) => format!("imported {size} as the layer {layer} in {seconds:.2} s{notes}"),
        None => format!("the layer {layer} already holds these {noun}s, so nothing changed{notes}"),
    });
    Ok(())
}
