//! Ending a writer cleanly on a signal.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Folder, Store};
use crate::disk;
use crate::index::Manifest;

/// Stops a [`Store`] for good, from another thread, in a process that is about to exit.
pub struct Interrupter {
    gate: Arc<Mutex<()>>,
    folder: Folder,
    generation: u64,
}

impl Interrupter {
    /// Lets a commit in its last phase end, blocks any other for ever, and removes unfinished
    /// files. Says whether anything was committed since this handle was made.
    pub fn stop(&self) -> bool {
        std::mem::forget(self.gate.lock());
        // Workers may still be adding files, until the folder is gone.
        _ = (0..10).find(|_| disk::remove(&self.folder.scratch()).is_ok());
        let published = Manifest::read(&self.folder.root);
        published.is_ok_and(|it| it.is_some_and(|it| it.generation != self.generation))
    }
}

impl Store {
    /// A handle with which a signal handler can end the process cleanly.
    pub fn interrupter(&self) -> Interrupter {
        Interrupter {
            gate: Arc::clone(&self.gate),
            folder: self.folder.clone(),
            generation: self.snapshot.manifest.generation,
        }
    }
}
