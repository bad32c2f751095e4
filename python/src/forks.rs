//! Keeping RocksDB usable in a forked child, which has none of its parent's threads.
//!
//! RocksDB's threads are ended whenever no change is under way, so a child that is forked then can
//! start its own. A child that is forked during a change has a copy of that change's locks, which
//! nothing will ever release, so it is refused.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

use entaildb::Error;

/// The id of the process that last began a change, above the number of its changes under way. It
/// is no lock, so a child can always read it.
static CHANGES: AtomicU64 = AtomicU64::new(0);
const PROCESS_SHIFT: u32 = 32;

/// How many of those may have RocksDB open.
static OPEN: Mutex<usize> = Mutex::new(0);

/// Held while a change uses RocksDB.
pub struct Change(());

impl Change {
    pub fn begin() -> Result<Change, Error> {
        let own = u64::from(std::process::id());
        let counted = CHANGES.fetch_update(SeqCst, SeqCst, |changes| {
            let (process, under_way) = (changes >> PROCESS_SHIFT, u64::from(changes as u32));
            (under_way == 0 || process == own).then_some(own << PROCESS_SHIFT | (under_way + 1))
        });
        counted.map_err(|_| {
            Error::Invalid(
                "this process was forked while its parent was changing a store, so it cannot change \
                 one; start it with multiprocessing's `spawn` method"
                    .into(),
            )
        })?;
        *OPEN.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        Ok(Change(()))
    }
}

impl Drop for Change {
    fn drop(&mut self) {
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        *open -= 1;
        if *open == 0 {
            entaildb::store::Writer::end_background_threads();
        }
        drop(open);
        CHANGES.fetch_sub(1, SeqCst);
    }
}
