//! Reading some files and folders from start to end, with no store to remember them.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;

use super::folders::{Contents, open_folders};
use super::lines::{Lines, encoding_named};
use super::{FileSummary, Input, LoadSummary, Outcome};
use crate::Result;

/// Called as a job goes on, from any thread.
pub type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

/// How files are read.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// The files' encoding, if it is not UTF-8 and has no byte-order mark.
    pub encoding: Option<String>,
    /// Leave out what is bad, in place of failing.
    pub skip_bad: bool,
    /// Told how far the reading has come.
    pub progress: Option<Listener>,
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

/// Calls `read` for each file of text that the inputs stand for, with the summary to fill in, until
/// it says that the file has ended. `start` makes what it keeps between its calls for one file.
pub fn read_each<S>(
    inputs: Vec<Input>,
    options: &ReadOptions,
    start: impl Fn() -> S,
    mut read: impl FnMut(&mut S, &mut Lines, &mut FileSummary) -> Result<bool>,
) -> Result<LoadSummary> {
    let (inputs, strays) = open_folders(inputs, Contents::Text, options)?;
    let encoding = options.encoding.as_deref().map(encoding_named).transpose()?;
    let total = inputs.iter().map(Input::size).sum::<Result<_>>()?;
    let (mut files, mut met, done) = (Vec::new(), HashSet::new(), Arc::<AtomicU64>::default());
    for input in inputs {
        let (is_below_folder, input) = (input.folder().is_some(), input.open()?);
        let mut summary = FileSummary { name: input.label.clone(), ..FileSummary::default() };
        if input.file.is_some_and(|file| !met.insert(file)) && is_below_folder {
            summary.outcome = Outcome::Repeat;
        } else {
            let source = input.into_source(Arc::clone(&done), u64::MAX)?;
            let (mut state, mut lines) = (start(), Lines::new(source, encoding));
            while read(&mut state, &mut lines, &mut summary)? {
                crate::interrupt::check()?;
                let progress = Progress::Reading { done: done.load(Relaxed), total };
                options.progress.iter().for_each(|report| report(progress));
            }
        }
        files.push(summary);
    }
    Ok(LoadSummary { files, strays })
}
