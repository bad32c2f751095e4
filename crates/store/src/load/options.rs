//! What a load is told.

use std::path::PathBuf;

use entaildb_rule::Case;
use entaildb_rule::files::reading::Listener;
use entaildb_rule::files::{CountColumn, Progress, ReadOptions};

use super::Effect;

/// How a load treats its files.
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
    /// The case of a store that has no words yet, in place of the usual one. For any other store it must
    /// be the one that it has.
    pub case: Option<Case>,
    /// Called as the load goes on, from any thread.
    pub progress: Option<Listener>,
}

impl From<ReadOptions> for LoadOptions {
    fn from(ReadOptions { encoding, skip_bad, progress }: ReadOptions) -> LoadOptions {
        LoadOptions { encoding, skip_bad, progress, ..LoadOptions::default() }
    }
}

impl LoadOptions {
    #[doc(hidden)]
    pub fn reading(&self) -> ReadOptions {
        let skip_bad = self.skip_bad || self.rejects.is_some();
        ReadOptions { encoding: self.encoding.clone(), skip_bad, progress: self.progress.clone() }
    }

    /// For reading files whatever was done with them before.
    pub(crate) fn regardless(&self) -> LoadOptions {
        LoadOptions { subtract: false, again: true, id: None, rejects: None, ..self.clone() }
    }

    pub(crate) fn effect(&self) -> Effect {
        if self.subtract { Effect::Subtract } else { Effect::Add }
    }

    #[doc(hidden)]
    pub fn report(&self, progress: Progress) {
        self.progress.iter().for_each(|report| report(progress));
    }
}
