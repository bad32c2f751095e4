use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::options::Plan;
use super::{Answer, QueryOptions, Searcher};
use crate::index::Snapshot;
use crate::{Clause, Result, Settings};

/// Reads one generation of a store from its mapped index.
///
/// Opening reads no rules and takes no lock, so it works beside a writer and on a read-only disk.
/// A reader is `Send + Sync` and cheap to clone. It sees no change until [`Reader::refresh`].
#[derive(Clone)]
pub struct Reader {
    pub(crate) path: Arc<Path>,
    pub(crate) snapshot: Arc<Snapshot>,
}

impl Reader {
    /// Opens the store in this folder, or an index-only copy of one.
    pub fn open(path: impl AsRef<Path>) -> Result<Reader> {
        let path = path.as_ref();
        let snapshot = Snapshot::latest(path, &Arc::default())?;
        // So that `refresh` finds the store even if the process changes its folder.
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Ok(Reader { path: path.into(), snapshot })
    }

    /// Moves to the store's latest generation, and says whether that is a new one. After an error
    /// the reader is as it was. Clones are not moved.
    pub fn refresh(&mut self) -> Result<bool> {
        let latest = Snapshot::latest(&self.path, &self.snapshot)?;
        let changed = latest.manifest != self.snapshot.manifest;
        self.snapshot = latest;
        Ok(changed)
    }

    /// Answers one clause. For many, [`Reader::searcher`] saves the allocations.
    pub fn query(&self, clause: &Clause<'_>, options: &QueryOptions) -> Result<Answer<'_>> {
        let mut searcher = self.searcher(options)?;
        searcher.query(clause)?;
        Ok(searcher.answer)
    }

    /// Answers each clause in order; see [`Searcher::query_batch`].
    pub fn query_batch(
        &self,
        clauses: &[Clause<'_>],
        options: &QueryOptions,
        each: impl FnMut(usize, Result<&Answer<'_>>),
    ) -> Result<()> {
        self.searcher(options).map(|mut searcher| searcher.query_batch(clauses, each))
    }

    /// Buffers for many queries with these options.
    pub fn searcher(&self, options: &QueryOptions) -> Result<Searcher<'_>> {
        Plan::new(&self.snapshot, options).map(Searcher::new)
    }

    /// The store's settings.
    pub fn settings(&self) -> &Settings {
        &self.snapshot.manifest.settings
    }

    /// The number of changes that the store had committed when this snapshot was taken.
    pub fn generation(&self) -> u64 {
        self.snapshot.manifest.generation
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Reader")
            .field("path", &self.path)
            .field("generation", &self.generation())
            .finish()
    }
}
