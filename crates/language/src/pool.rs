//! Sharing texts out among the parser's processes, one for each core.

use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use entaildb_rule::{Result, interrupt};
use parking_lot::Mutex;

use crate::process::Process;

/// Each holds its own copy of the model, of some hundreds of megabytes.
const MOST_PROCESSES: usize = 8;
/// What a process gets at a time.
const PART_BYTES: usize = 12 << 10;
/// A small file is still cut into so many parts, so that a folder of them keeps the pool busy. No
/// cut depends on the number of cores.
const FEWEST_PARTS: usize = 4;
const LEAST_PART_BYTES: usize = 1 << 10;
/// Less text is parsed in the time that another process takes to start.
const BYTES_A_PROCESS: usize = 64 << 10;
/// So many parts for each process keep all busy until nearly the end.
const PARTS_A_PROCESS: usize = 16;

fn size() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(MOST_PROCESSES)
}

/// How much text is worth passing on at once.
pub fn batch_bytes() -> usize {
    PART_BYTES * PARTS_A_PROCESS * size()
}

#[derive(Default)]
pub struct Pool {
    processes: [Mutex<Option<Process>>; MOST_PROCESSES],
    /// All that has been passed on.
    bytes: AtomicUsize,
}

fn parts(mut texts: &[String], all_bytes: usize) -> Vec<&[String]> {
    let part_bytes = (all_bytes / FEWEST_PARTS).clamp(LEAST_PART_BYTES, PART_BYTES);
    let mut parts = Vec::new();
    while !texts.is_empty() {
        let mut bytes = 0;
        let last = texts.iter().position(|text| {
            bytes += text.len();
            bytes >= part_bytes
        });
        parts.extend(texts.split_off(..last.map_or(texts.len(), |last| last + 1)));
    }
    parts
}

impl Pool {
    /// `work` gets the first process, or the place for it.
    pub fn with_one<T>(&self, work: impl FnOnce(&mut Option<Process>) -> T) -> T {
        work(&mut self.processes[0].lock())
    }

    /// Gives what `work` makes of each text, in order, or the first error.
    pub fn share(
        &self,
        texts: &[String],
        work: impl Fn(&mut Option<Process>, &[String]) -> Result<Vec<String>> + Sync,
    ) -> Result<Vec<String>> {
        let bytes: usize = texts.iter().map(String::len).sum();
        let parts = parts(texts, bytes);
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let worthwhile = (self.bytes.fetch_add(bytes, Relaxed) + bytes) / BYTES_A_PROCESS;
        let serve = |process: &Mutex<Option<Process>>| {
            let (mut process, mut number) = (process.lock(), next.fetch_add(1, Relaxed));
            while let Some(part) = parts.get(number) {
                let outcome = interrupt::check().and_then(|()| work(&mut process, part));
                next.fetch_add(if outcome.is_err() { parts.len() } else { 0 }, Relaxed);
                done.lock().push((number, outcome));
                number = next.fetch_add(1, Relaxed);
            }
        };
        thread::scope(|scope| {
            let wanted = worthwhile.min(parts.len());
            for process in
                self.processes.iter().take(if wanted > 1 { wanted.min(size()) } else { 1 }).skip(1)
            {
                // If the system has no thread to give, the others do its share.
                _ = thread::Builder::new().spawn_scoped(scope, || serve(process));
            }
            serve(&self.processes[0]);
        });
        let mut done = done.into_inner();
        done.sort_unstable_by_key(|&(number, _)| number);
        done.into_iter()
            .map(|(_, outcome)| outcome)
            .collect::<Result<Vec<_>>>()
            .map(|parts| parts.concat())
    }
}

#[cfg(test)]
mod tests {
    use entaildb_rule::Error;

    use super::*;

    #[test]
    fn results_keep_their_order_and_the_first_error_wins() {
        let texts: Vec<_> =
            (0..500).map(|number| format!("{number:0width$}", width = number * 7 % 3000)).collect();
        assert_eq!(Pool::default().share(&texts, |_, part| Ok(part.to_vec())).unwrap(), texts);
        let failure = Pool::default().share(&texts, |_, part| Err(Error::Parser(part[0].clone())));
        assert_eq!(failure.unwrap_err().to_string(), "0");
    }
}
