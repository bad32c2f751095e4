//! What a process must remove if it has to end in the middle of its work.
//!
//! Whatever makes temporary files registers how to remove them, for as long as they exist. A
//! program's signal handler then calls [`stop_and_tidy`].

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;

use crate::Result;
use crate::error::Context;

/// Other threads may still be adding files to a folder, so removing it can take a few tries.
const REMOVAL_TRIES: usize = 10;
const OWNER_ONLY: u32 = 0o700;

/// Takes how long to wait for a commit, and says whether one was made.
type Tidy = Box<dyn Fn(Duration) -> bool + Send>;

/// By the order of registration.
static REGISTERED: Mutex<BTreeMap<u64, Tidy>> = Mutex::new(BTreeMap::new());

/// Keeps a way to tidy up registered, until it is dropped.
pub struct Registration(u64);

impl Registration {
    pub fn new(tidy: impl Fn(Duration) -> bool + Send + 'static) -> Registration {
        Registration::among(&mut REGISTERED.lock(), Box::new(tidy))
    }

    fn among(registered: &mut BTreeMap<u64, Tidy>, tidy: Tidy) -> Registration {
        let number = registered.keys().next_back().map_or(0, |last| last + 1);
        registered.insert(number, tidy);
        Registration(number)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        REGISTERED.lock().remove(&self.0);
    }
}

/// Stops every writer of this process for good, and removes its unfinished files and any store that
/// it created but never filled. The process must exit next.
///
/// A commit in its last phase gets `patience` to end. Says whether an open store has committed
/// anything.
pub fn stop_and_tidy(patience: Duration) -> bool {
    let registered = REGISTERED.lock();
    let commits = registered.values().rev().filter(|tidy| tidy(patience)).count();
    // With the lock kept, no thread can start anything new.
    std::mem::forget(registered);
    commits > 0
}

/// Repeats a removal that races with threads which are still writing.
pub fn insist(remove: impl Fn() -> Result<()>) {
    _ = (0..REMOVAL_TRIES).find(|_| remove().is_ok());
}

/// A hidden folder that only its owner can enter. It goes when it is dropped, or when the process
/// is [stopped](stop_and_tidy).
pub struct PrivateFolder {
    folder: tempfile::TempDir,
    _registration: Registration,
}

impl PrivateFolder {
    /// In the system's temporary folder.
    pub fn new() -> Result<PrivateFolder> {
        PrivateFolder::new_in(&std::env::temp_dir())
    }

    /// In another folder.
    pub fn new_in(parent: &Path) -> Result<PrivateFolder> {
        let mut registered = REGISTERED.lock();
        let folder = tempfile::Builder::new()
            .prefix(".entaildb-")
            .permissions(Permissions::from_mode(OWNER_ONLY))
            .tempdir_in(parent)
            .doing("create a folder in", parent)?;
        let path: PathBuf = folder.path().to_owned();
        let tidy = move |_| {
            insist(|| std::fs::remove_dir_all(&path).doing("remove", &path));
            false
        };
        let _registration = Registration::among(&mut registered, Box::new(tidy));
        Ok(PrivateFolder { folder, _registration })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
