//! Ending the pools of threads that RocksDB keeps for the whole process.

use std::time::{Duration, Instant};

/// Idle threads end at once. Others belong to a database that is still open, against the rules.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_micros(50);

pub fn end() {
    let Ok(mut pools) = rocksdb::Env::new() else { return };
    pools.set_low_priority_background_threads(0);
    pools.set_high_priority_background_threads(0);
    // RocksDB has no call that waits for them, but it names them.
    let started = Instant::now();
    while any_is_running() && started.elapsed() < LONGEST_WAIT {
        std::thread::sleep(PAUSE);
    }
}

fn any_is_running() -> bool {
    let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let mut names = threads.flat_map(|thread| std::fs::read(thread.path().join("comm")));
    names.any(|name| name.starts_with(b"rocksdb:"))
}
