//! The handle on one generation of a store.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use entaildb_rule::{Case, Result};

use super::options::Plan;
use super::{Matcher, QueryOptions, Stepper};
use crate::{Settings, Snapshot};

/// Reads one generation of a store from its mapped index.
///
/// Opening reads no rules and takes no lock, so it works beside a writer and on a read-only disk.
/// An index is `Send + Sync` and cheap to clone. It sees no change until [`Index::refresh`].
#[derive(Clone)]
pub struct Index {
    #[doc(hidden)]
    pub path: Arc<Path>,
    #[doc(hidden)]
    pub snapshot: Arc<Snapshot>,
}

impl Index {
    /// Opens the store in this folder, or an index-only copy of one.
    pub fn open(path: impl AsRef<Path>) -> Result<Index> {
        let path = path.as_ref();
        let snapshot = Snapshot::latest(path, &Arc::default())?;
        // So that `refresh` finds the store even if the process changes its folder.
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Ok(Index { path: path.into(), snapshot })
    }

    /// Moves to the store's latest generation, and says whether that is a new one. After an error
    /// the index is as it was. Clones are not moved.
    pub fn refresh(&mut self) -> Result<bool> {
        let latest = Snapshot::latest(&self.path, &self.snapshot)?;
        let changed = latest.manifest != self.snapshot.manifest;
        self.snapshot = latest;
        Ok(changed)
    }

    /// Buffers for many queries with these options, but for their depth: it applies single rules.
    pub fn matcher(&self, options: &QueryOptions) -> Result<Matcher<'_>> {
        Plan::new(&self.snapshot, options).map(Matcher::new)
    }

    /// Buffers for a search that follows chains of rules.
    #[doc(hidden)]
    pub fn stepper(&self, options: &QueryOptions) -> Result<Stepper<'_>> {
        Plan::new(&self.snapshot, options).map(Stepper::new)
    }

    /// Whether the store tells capitals from small letters.
    pub fn case(&self) -> Case {
        self.snapshot.manifest.case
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

impl fmt::Debug for Index {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Index")
            .field("path", &self.path)
            .field("generation", &self.generation())
            .finish()
    }
}
