//! Stopping a long call, and going on with the program.
//!
//! The thread that makes a call takes part in all of its work, so only that thread need ask whether
//! to stop. It then fails as it would on a full disk, which ends the other threads too.

use std::cell::Cell;

use crate::{Error, Result};

type ShouldStop = Box<dyn FnMut() -> bool>;

thread_local! {
    static SHOULD_STOP: Cell<Option<ShouldStop>> = const { Cell::new(None) };
}

/// Puts the outer question back, even after a panic.
struct Restore(Option<ShouldStop>);

impl Drop for Restore {
    fn drop(&mut self) {
        SHOULD_STOP.set(self.0.take());
    }
}

/// Does `work`, in which long calls ask `should_stop` between their parts, on this thread. If it says
/// so they fail with [`Error::Interrupted`], and a change leaves the store as it was.
pub fn interruptible<T>(
    should_stop: impl FnMut() -> bool + 'static,
    work: impl FnOnce() -> T,
) -> T {
    let _outer = Restore(SHOULD_STOP.replace(Some(Box::new(should_stop))));
    work()
}

/// Fails if this thread's work is to stop. A long loop of your own can call it too.
pub fn check() -> Result<()> {
    let mut question = Restore(SHOULD_STOP.take());
    let stops = question.0.as_mut().is_some_and(|should_stop| should_stop());
    if stops { Err(Error::Interrupted) } else { Ok(()) }
}
