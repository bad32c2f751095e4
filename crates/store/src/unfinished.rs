//! Removing what a writer leaves if it fails or is stopped: its scratch folder, and a store that it
//! created but never filled.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use entaildb_index::build::disk;
use entaildb_rule::Result;
use entaildb_rule::files::leftovers::{Registration, insist};
use parking_lot::Mutex;

use crate::folder::Folder;

pub struct Unfinished {
    /// Held while the store is being created, and while a commit is in its last, short phase.
    pub gate: Mutex<()>,
    /// Whether the writer has made a commit, or may have.
    pub has_committed: AtomicBool,
    folder: Folder,
    /// If the writer created the store, the folders that it made for it, innermost first.
    made: Option<Vec<PathBuf>>,
}

/// The folders that creating this one would make, innermost first.
pub fn missing_folders(path: &Path) -> Vec<PathBuf> {
    path.ancestors()
        .take_while(|folder| *folder != "" && !folder.exists())
        .map(Into::into)
        .collect()
}

impl Unfinished {
    pub fn register(
        folder: &Folder,
        made: Option<Vec<PathBuf>>,
    ) -> (Arc<Unfinished>, Registration) {
        let (gate, has_committed) = Default::default();
        let unfinished = Arc::new(Unfinished { gate, has_committed, folder: folder.clone(), made });
        (Arc::clone(&unfinished), Registration::new(move |patience| unfinished.stop(patience)))
    }

    /// Removes the store if the writer created it and committed nothing.
    pub fn remove_if_new(&self) -> Result<()> {
        if let Some(made) = self.made.as_ref().filter(|_| !self.has_committed.load(SeqCst)) {
            self.folder.remove_empty_store()?;
            // Another process may have put something there since.
            _ = made.iter().try_for_each(std::fs::remove_dir);
        }
        Ok(())
    }

    fn stop(&self, patience: Duration) -> bool {
        // The gate stays shut, so that no commit can start.
        std::mem::forget(self.gate.try_lock_for(patience));
        insist(|| disk::remove(&self.folder.scratch()));
        insist(|| self.remove_if_new());
        self.has_committed.load(SeqCst)
    }
}
