//! Holding a load's rows by partition: in memory or, past a budget, in sorted runs on disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use entaildb_index::build::{Merge, Row, Rows, disk};
use entaildb_index::documents::Document;
use entaildb_index::facts::{FactRows, Shape};
use entaildb_rule::Result;
use entaildb_rule::error::Context;
use entaildb_rule::packed::{MAX_PATTERN_BYTES, PARTITIONS};
use parking_lot::Mutex;

use super::Stage;

/// Rows are kept in blocks that never grow, so none is copied and freed ones are reused.
type Blocks = Vec<Vec<u8>>;

const MAX_ROW_BYTES: usize = 2 * MAX_PATTERN_BYTES;

/// One thread's share of the rows.
pub struct SpillBuffer {
    /// For each partition, the block being filled and the full ones.
    open: Vec<Vec<u8>>,
    full: Vec<Mutex<Blocks>>,
    block_bytes: usize,
    held: usize,
    budget: usize,
    /// A file with no name, so that it cannot outlive the process.
    spill: Option<File>,
    /// For each partition, where its sorted runs lie in the spill file.
    runs: Vec<Vec<Range<u64>>>,
    spilled: u64,
    folder: PathBuf,
    merge: Merge,
    rows: u64,
    count: u128,
}

impl SpillBuffer {
    pub fn new(folder: &Path, budget: usize, merge: Merge) -> SpillBuffer {
        SpillBuffer {
            merge,
            open: vec![Vec::new(); PARTITIONS],
            full: (0..PARTITIONS).map(|_| Mutex::default()).collect(),
            block_bytes: (budget / PARTITIONS / 2).clamp(2 * MAX_ROW_BYTES, 16 << 10),
            held: 0,
            budget,
            spill: None,
            runs: vec![Vec::new(); PARTITIONS],
            spilled: 0,
            folder: folder.to_owned(),
            rows: 0,
            count: 0,
        }
    }

    /// `size` is the row's count without its sign.
    #[inline(always)]
    pub fn push(&mut self, row: Row<'_>, size: u64) {
        let block = &mut self.open[row.partition()];
        if block.capacity() - block.len() < row.bytes.len() + Row::STAGING_BYTES {
            let full = std::mem::replace(block, Vec::with_capacity(self.block_bytes));
            self.full[row.partition()].get_mut().push(full);
            self.held += self.block_bytes;
        }
        row.stage(block);
        self.rows += 1;
        self.count += u128::from(size);
    }

    fn close_blocks(&mut self) {
        self.full
            .iter_mut()
            .zip(&mut self.open)
            .for_each(|(full, open)| full.get_mut().push(std::mem::take(open)));
    }

    fn drain(&self, partition: usize, rows: &mut Rows) {
        let blocks = std::mem::take(&mut *self.full[partition].lock());
        blocks.into_iter().for_each(|block| rows.absorb(|bytes| bytes.extend_from_slice(&block)));
    }

    pub fn keep_within_memory(&mut self) -> Result<()> {
        if self.held <= self.budget {
            return Ok(());
        }
        self.close_blocks();
        self.held = 0;
        let (folder, action) = (&self.folder, "create a file in");
        let create =
            || disk::step(action, folder, || tempfile::tempfile_in(folder).doing(action, folder));
        let file = self.spill.take().map_or_else(create, Ok)?;
        let (mut rows, mut run) = (Rows::default(), Vec::new());
        for partition in 0..PARTITIONS {
            rows.clear();
            self.drain(partition, &mut rows);
            self.rows -= rows.len() as u64;
            rows.sort_and_merge(self.merge);
            self.rows += rows.len() as u64;
            run.clear();
            rows.iter().for_each(|row| row.stage(&mut run));
            disk::write_at(&file, folder, &run, self.spilled)?;
            self.runs[partition].push(self.spilled..self.spilled + run.len() as u64);
            self.spilled += run.len() as u64;
        }
        self.spill = Some(file);
        Ok(())
    }
}

/// All that a load has read.
#[derive(Default)]
pub struct Staged {
    buffers: Vec<SpillBuffer>,
    /// For each shape, what each thread has of it.
    pub(crate) facts: BTreeMap<Shape, Vec<FactRows>>,
    pub(crate) documents: Vec<Document>,
}

impl Staged {
    pub fn of_documents(documents: Vec<Document>) -> Self {
        Staged { documents, ..Staged::default() }
    }

    pub fn new<'a>(stages: impl IntoIterator<Item = Stage<'a>>) -> Self {
        let mut staged = Staged::default();
        for stage in stages {
            let (mut buffer, facts) = (stage.buffer, stage.facts);
            buffer.close_blocks();
            staged.buffers.push(buffer);
            for (shape, rows) in facts.rows {
                staged.facts.entry(shape).or_default().push(rows);
            }
        }
        staged
    }

    /// At least the number of distinct rules.
    pub fn rows(&self) -> u64 {
        self.buffers.iter().map(|buffer| buffer.rows).sum()
    }

    /// The sum of the counts, without their sign.
    pub fn count(&self) -> u128 {
        self.buffers.iter().map(|buffer| buffer.count).sum()
    }

    /// Replaces `rows` by a partition's, sorted and merged, and frees what held them.
    pub fn take(&self, partition: usize, rows: &mut Rows) -> Result<()> {
        rows.clear();
        rows.threads = self.buffers.len();
        let mut after_shrinking = 0;
        for buffer in &self.buffers {
            buffer.drain(partition, rows);
            let Some(file) = &buffer.spill else { continue };
            for run in &buffer.runs[partition] {
                let read = rows.absorb(|bytes| {
                    let start = bytes.len();
                    bytes.resize(start + (run.end - run.start) as usize, 0);
                    file.read_exact_at(&mut bytes[start..], run.start)
                });
                read.doing("read a file in", &buffer.folder)?;
                // Runs may repeat each other's rules, and there is no bound on how many there are.
                if rows.memory() > buffer.budget.max(2 * after_shrinking) {
                    rows.shrink(buffer.merge);
                    after_shrinking = rows.memory();
                }
            }
        }
        rows.sort_and_merge(self.buffers.first().map_or(Merge::Add, |buffer| buffer.merge));
        Ok(())
    }
}
