//! Holding a load's packed rules by partition, in memory or, past a budget, in sorted runs on disk.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use parking_lot::Mutex;

use super::intern::{Interner, WordCache};
use crate::error::Context;
use crate::index::build::{Row, Rows, Workshop, Zeros};
use crate::rule::packed::{Frame, GroupHash, Key, PARTITIONS, PackedRule, RoleId, WordId};
use crate::{Pattern, Result, Rule, Term, disk};

/// How much some lines hold.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub lines: u64,
    pub count: u128,
    /// The same for the same counts of the same rules, in any order.
    pub digest: u64,
}

impl Weight {
    #[inline(always)]
    pub fn add(&mut self, other: Weight) {
        self.lines += other.lines;
        self.count += other.count;
        self.digest = self.digest.wrapping_add(other.digest);
    }
}

/// One thread's share of the staged rows.
struct Pile {
    buffers: Vec<Mutex<Vec<u8>>>,
    /// A file with no name, so that it cannot outlive the process.
    spill: Option<File>,
    /// For each partition, where its sorted runs lie in the spill file.
    runs: Vec<Vec<Range<u64>>>,
    spilled: u64,
    folder: PathBuf,
    rows: u64,
    count: u128,
}

/// Takes rules in, on one thread.
pub struct Stage<'a> {
    words: WordCache<'a>,
    pile: Pile,
    sign: i64,
    budget: usize,
    packed: Vec<u8>,
    constants: Vec<(RoleId, WordId)>,
    variables: Vec<(RoleId, u8)>,
}

impl<'a> Stage<'a> {
    /// `sign` is -1 to subtract.
    pub fn new(interner: &'a Interner<'a>, workshop: Workshop<'_>, sign: i64) -> Self {
        let share = workshop.memory / workshop.threads;
        let pile = Pile {
            buffers: (0..PARTITIONS).map(|_| Mutex::default()).collect(),
            spill: None,
            runs: vec![Vec::new(); PARTITIONS],
            spilled: 0,
            folder: workshop.folder.to_owned(),
            rows: 0,
            count: 0,
        };
        let words = WordCache::new(interner, share / 8);
        Stage {
            words,
            pile,
            sign,
            budget: share / 4,
            packed: Vec::new(),
            constants: Vec::new(),
            variables: Vec::new(),
        }
    }

    #[inline(always)]
    fn pack(&mut self, pattern: &Pattern<'_>) -> GroupHash {
        let head = self.words.id(&pattern.head);
        let mut hash = GroupHash::of_head(pattern.negated, head);
        self.constants.clear();
        self.variables.clear();
        for argument in &pattern.arguments {
            let role = self.words.id(&argument.role);
            match &argument.term {
                Term::Variable(number) => self.variables.push((role, *number)),
                Term::Constant(word) => {
                    let word = self.words.id(word);
                    hash = hash.with(self.constants.len(), role, word);
                    self.constants.push((role, word));
                }
            }
        }
        Key::write(&mut self.packed, pattern.negated, head, self.constants.iter().copied());
        Frame::write(&mut self.packed, self.variables.iter().copied());
        hash
    }

    #[inline]
    pub fn push(&mut self, rule: &Rule<'_>, count: u64) -> Weight {
        if count == 0 {
            return Weight { lines: 1, ..Weight::default() };
        }
        self.packed.clear();
        let hash = self.pack(rule.antecedent());
        self.pack(rule.consequent());
        self.stage_packed(hash, count);
        let digest = xxhash_rust::xxh3::xxh3_64(&self.packed).wrapping_mul(count);
        Weight { lines: 1, count: count.into(), digest }
    }

    /// Stages a rule that the store already has ids for.
    pub fn push_packed(&mut self, rule: PackedRule<'_>, count: u64) {
        self.packed.clear();
        rule.write(&mut self.packed);
        self.stage_packed(rule.antecedent.key.hash(), count);
    }

    #[inline(always)]
    fn stage_packed(&mut self, hash: GroupHash, count: u64) {
        // A count too large for this makes the sum too large, and the load is refused for that.
        let row = Row {
            order: hash.order(),
            bytes: &self.packed,
            count: (count as i64).wrapping_mul(self.sign),
        };
        row.stage(self.pile.buffers[hash.partition()].get_mut());
        self.pile.rows += 1;
        self.pile.count += u128::from(count);
    }

    /// To be called every few thousand rules.
    pub fn keep_within_memory(&mut self) -> Result<()> {
        self.words.interner.check_memory()?;
        let held: usize =
            self.pile.buffers.iter_mut().map(|buffer| buffer.get_mut().capacity()).sum();
        if held > self.budget { self.pile.spill() } else { Ok(()) }
    }
}

impl Pile {
    fn spill(&mut self) -> Result<()> {
        let folder = &self.folder;
        let file = match &mut self.spill {
            Some(file) => file,
            none => none.insert(disk::step("create a file in", folder, || {
                tempfile::tempfile_in(folder).doing("create a file in", folder)
            })?),
        };
        let mut rows = Rows::default();
        for (buffer, runs) in self.buffers.iter_mut().zip(&mut self.runs) {
            let mut buffer = std::mem::take(buffer.get_mut());
            if buffer.is_empty() {
                continue;
            }
            rows.clear();
            rows.absorb(|bytes| bytes.append(&mut buffer));
            self.rows -= rows.len() as u64;
            rows.sort_and_sum(Zeros::Drop);
            self.rows += rows.len() as u64;
            rows.iter().for_each(|row| row.stage(&mut buffer));
            disk::write_at(file, folder, &buffer, self.spilled)?;
            runs.push(self.spilled..self.spilled + buffer.len() as u64);
            self.spilled += buffer.len() as u64;
        }
        Ok(())
    }
}

/// All that a load has read.
#[derive(Default)]
pub struct Staged(Vec<Pile>);

impl Staged {
    pub fn new<'a>(stages: impl IntoIterator<Item = Stage<'a>>) -> Self {
        Staged(stages.into_iter().map(|stage| stage.pile).collect())
    }

    /// At least the number of distinct rules.
    pub fn rows(&self) -> u64 {
        self.0.iter().map(|pile| pile.rows).sum()
    }

    /// The sum of the counts, without their sign.
    pub fn count(&self) -> u128 {
        self.0.iter().map(|pile| pile.count).sum()
    }

    /// Replaces `rows` by a partition's sorted sums, and frees what held them.
    pub fn take(&self, partition: usize, rows: &mut Rows) -> Result<()> {
        rows.clear();
        for pile in &self.0 {
            let buffer = std::mem::take(&mut *pile.buffers[partition].lock());
            rows.absorb(|bytes| bytes.extend_from_slice(&buffer));
            for (file, run) in pile
                .spill
                .iter()
                .flat_map(|file| pile.runs[partition].iter().map(move |run| (file, run)))
            {
                let read = rows.absorb(|bytes| {
                    let start = bytes.len();
                    bytes.resize(start + (run.end - run.start) as usize, 0);
                    file.read_exact_at(&mut bytes[start..], run.start)
                });
                read.doing("read a file in", &pile.folder)?;
            }
        }
        rows.sort_and_sum(Zeros::Drop);
        Ok(())
    }
}
