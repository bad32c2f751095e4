//! Writing the index's files.

mod base;
mod bins;
mod dictionary;
pub mod disk;
mod file;
mod overlay;
mod rows;
mod shard;
mod small;
pub mod verify;

use std::ops::Range;
use std::path::Path;

use entaildb_rule::Result;
use entaildb_rule::packed::PARTITIONS;

use crate::layer::Tally;
use crate::parallel;
use crate::segment::SegmentInfo;

pub use base::{Observer, write_base};
pub use bins::Bins;
pub use dictionary::{WordList, extend_vocabulary};
pub use file::{random, write_blob, write_pages};
pub use overlay::{Change, Changes, write_overlay};
pub use rows::{Merge, Row, RowGroup, Rows, Zeros};
pub use shard::{ShardBuilder, ShardRule};
pub use small::from_rules;

/// A changed rule in an overlay costs as much as this many in a new base.
const COST_OF_A_CHANGE: u64 = 8;
/// So many changes take less time than a commit's own steps.
const FREE_CHANGES: u64 = 50_000;
/// The memory that a rule needs while it is changed or sorted, with room for long ones.
const BYTES_A_RULE: usize = 512;
/// Small shards sort in cache and spread over the cores, but a reverse query visits all.
const SMALLEST_SHARD: usize = 1024;
const LARGEST_SHARD: usize = 400_000;
/// A layer is split for the cores only into shards of at least so many rules.
const SHARD_WORTH_A_CORE: u64 = 16_384;
/// More than one, so that a core with a light shard finds another.
const SHARDS_A_CORE: u64 = 2;

/// Where new files go until they are committed, and what may be spent on making them.
#[derive(Clone, Copy)]
pub struct Workspace<'a> {
    pub folder: &'a Path,
    pub threads: usize,
    pub memory: usize,
}

impl Workspace<'_> {
    /// Past this many changes to a layer of this size, writing it anew is the faster way.
    pub fn most_changes(self, rules: u64) -> u64 {
        (rules / COST_OF_A_CHANGE).max(FREE_CHANGES).min((self.memory / BYTES_A_RULE) as u64)
    }

    /// Writes a segment of about `rules` rules. `fill` gets each shard with its partitions.
    pub fn write_segment<S: Default>(
        self,
        rules: u64,
        fill: impl Fn(&mut S, Range<usize>, &mut ShardBuilder) -> Result<()> + Sync,
    ) -> Result<(SegmentInfo, Tally)> {
        let rules_a_shard =
            (self.memory / self.threads / BYTES_A_RULE).clamp(SMALLEST_SHARD, LARGEST_SHARD) as u64;
        let for_cores = (self.threads as u64 * SHARDS_A_CORE).min(rules / SHARD_WORTH_A_CORE);
        let shards = (rules / rules_a_shard + 1).max(for_cores).min(PARTITIONS as u64);
        let shards = shards.next_power_of_two() as usize;
        let each = PARTITIONS / shards;

        let file = file::FileWriter::create(self.folder)?;
        let built = file.syncing_meanwhile(|| {
            parallel::map(
                self.threads,
                shards,
                |(scratch, shard): &mut (S, ShardBuilder), number| {
                    fill(scratch, number * each..(number + 1) * each, shard)?;
                    shard.finish(shards, &file)
                },
            )
        })?;
        let tally = built.iter().fold(Tally::default(), |sum, (_, tally)| sum.plus(*tally));
        let shards = built.into_iter().map(|(info, _)| info).collect();
        Ok((SegmentInfo { file: file.finish()?, shards }, tally))
    }
}

impl Tally {
    /// Wraps, so that a difference can be added as well.
    pub fn plus(self, other: Tally) -> Tally {
        Tally {
            rules: self.rules.wrapping_add(other.rules),
            hidden: self.hidden.wrapping_add(other.hidden),
            groups: self.groups.wrapping_add(other.groups),
            count: self.count.wrapping_add(other.count),
        }
    }
}
