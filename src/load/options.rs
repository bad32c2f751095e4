//! What a load is told, and what it tells.

use std::path::PathBuf;
use std::sync::Arc;

use super::Effect;
use crate::CountColumn;

/// How [`Store::load`](crate::Store::load) treats its files.
#[derive(Clone, Default)]
pub struct LoadOptions {
    /// Take the files' counts out of the store.
    pub subtract: bool,
    /// Go ahead even if a file was, or may have been, loaded or subtracted before.
    pub again: bool,
    /// A name for the only input, so that a pipe, too, counts once.
    pub id: Option<String>,
    /// Leave bad lines out, in place of failing.
    pub skip_bad: bool,
    /// Leave bad lines out, and write them to this file, which must not exist.
    pub rejects: Option<PathBuf>,
    /// The files' encoding, if it is not UTF-8 and has no byte-order mark.
    pub encoding: Option<String>,
    /// Which column holds the counts.
    pub count_column: CountColumn,
    /// Called as the load goes on, from any thread.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl LoadOptions {
    /// For reading files whatever was done with them before.
    pub(crate) fn regardless(&self) -> LoadOptions {
        LoadOptions { subtract: false, again: true, id: None, rejects: None, ..self.clone() }
    }

    pub(crate) fn effect(&self) -> Effect {
        if self.subtract { Effect::Subtract } else { Effect::Add }
    }

    pub(crate) fn report(&self, progress: Progress) {
        self.progress.iter().for_each(|report| report(progress));
    }
}

/// How far a load has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Reading the files.
    Reading {
        /// Bytes read, before decompression.
        done: u64,
        /// Bytes in all, unless there is a pipe.
        total: Option<u64>,
    },
    /// Mining, which goes on beside the reading.
    Mining {
        /// Sentences so far.
        sentences: u64,
    },
    /// Sorting and writing.
    Indexing,
}

/// What a load did with each of its files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadSummary {
    /// In the order given.
    pub files: Vec<FileSummary>,
    /// What was passed over below the named folders.
    pub strays: Vec<Stray>,
}

/// Something in a folder that holds nothing to read, such as a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stray {
    /// Its path.
    pub name: String,
    /// What it is.
    pub what: String,
}

impl LoadSummary {
    /// The sum of one figure over all files.
    pub fn total(&self, figure: impl Fn(&FileSummary) -> u64) -> u64 {
        self.files.iter().map(figure).sum()
    }
}

/// What a load did with one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileSummary {
    /// The path as given, or what stands for it.
    pub name: String,
    /// Whether it counted.
    pub outcome: Outcome,
    /// Lines that held a rule.
    pub rules: u64,
    /// The sum of their counts.
    pub count: u64,
    /// Lines passed over because they start with `#`.
    pub comments: u64,
    /// Bad lines left out.
    pub bad_lines: u64,
    /// Lines of an import, or sentences of a text, that were sound but passed over.
    pub unused: u64,
    /// Sentences read, if it was mined.
    pub sentences: u64,
    /// Runs of a raw text that were passed over as no text, such as a rule line.
    pub non_text: u64,
}

/// Whether a file counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// Its rules were added, or subtracted.
    #[default]
    Applied,
    /// The same was done before, so it was passed over.
    Repeat,
}
