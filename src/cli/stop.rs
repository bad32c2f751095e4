//! Ending early, on a signal or for lack of memory, with nothing left behind.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

use crate::cli::say;

/// Heap that is set aside for tidying up once there is no other.
const RESERVE_BYTES: usize = 1 << 20;
const STACK_BYTES: usize = 256 << 10;
/// The thread that has run out of memory may be the one in a commit, which would then never end.
const PATIENCE_WITHOUT_MEMORY: Duration = Duration::from_secs(1);
/// Tidying up may run out of memory too.
const LONGEST_TIDYING: Duration = Duration::from_secs(5);

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
static IS_CHANGING_STORE: AtomicBool = AtomicBool::new(false);
static IS_OUT_OF_MEMORY: AtomicBool = AtomicBool::new(false);

/// Without this a signal is a crash, which is safe but leaves unfinished files.
pub fn watch_for_signals() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    let reserve = std::hint::black_box(Vec::<u8>::with_capacity(RESERVE_BYTES));
    let watcher = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        drop(reserve);
        if IS_OUT_OF_MEMORY.load(SeqCst) {
            entaildb::files::stop_and_tidy(PATIENCE_WITHOUT_MEMORY);
            low_level::exit(1);
        }
        match (entaildb::files::stop_and_tidy(Duration::MAX), IS_CHANGING_STORE.load(SeqCst)) {
            (true, true) => say("interrupted, but the change was already committed"),
            (false, true) => say("interrupted; the store is as it was"),
            (_, false) => {}
        }
        _ = low_level::emulate_default_handler(signal);
    });
    IS_WATCHING.store(watcher.is_ok(), SeqCst);
}

/// From now on, an interruption says what became of the store.
pub fn begin_change() {
    IS_CHANGING_STORE.store(true, SeqCst);
}

/// Has the watcher tidy up and end the process. Nothing here allocates.
pub fn out_of_memory() -> ! {
    if !IS_OUT_OF_MEMORY.swap(true, SeqCst) {
        _ = std::io::stderr()
            .write_all(b"error: out of memory; allow the process more, or give a lower --memory\n");
    }
    if IS_WATCHING.load(SeqCst) && low_level::raise(SIGTERM).is_ok() {
        std::thread::sleep(LONGEST_TIDYING);
    }
    low_level::exit(1)
}
