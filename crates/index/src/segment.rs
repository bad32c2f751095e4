//! A file of groups, split by hash into shards that are each built and searched on their own.

use std::ops::Range;
use std::sync::Arc;

use entaildb_rule::packed::{GroupHash, Key, PARTITIONS};
use serde::{Deserialize, Serialize};

use crate::group::{Group, Groups};
use crate::mapped::{FileInfo, Mapped, PAGE, Region};

/// Buckets are the top 16 bits of a group's hash.
pub const BUCKETS: usize = 1 << 16;

/// The buckets of a partition.
pub fn buckets_of(partition: usize) -> Range<usize> {
    partition * (BUCKETS / PARTITIONS)..(partition + 1) * (BUCKETS / PARTITIONS)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SegmentInfo {
    pub file: FileInfo,
    /// Equal ranges of the hashes, in order.
    pub shards: Vec<ShardInfo>,
}

impl SegmentInfo {
    pub fn rules(&self) -> u64 {
        self.shards.iter().map(|shard| u64::from(shard.rules)).sum()
    }
}

/// A shard is its directory, its groups, and its reverse map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShardInfo {
    pub page: u32,
    pub slots: u32,
    pub group_bytes: u32,
    pub rules: u32,
}

/// Which shard of `shards`, and which of its `slots`, a hash's order falls in. Both rise with it.
#[inline(always)]
pub fn shard_of(order: u32, shards: usize) -> usize {
    ((u64::from(order) * shards as u64) >> 32) as usize
}

#[inline(always)]
pub fn slot_of(order: u32, shards: usize, slots: u32) -> usize {
    ((u64::from(order.wrapping_mul(shards as u32)) * u64::from(slots)) >> 32) as usize
}

/// The two bits of a slot's filter that say that a group may be in it.
#[inline(always)]
pub fn group_bits(hash: GroupHash) -> u32 {
    1 << (hash.0 & 31) | 1 << (hash.0 >> 5 & 31)
}

/// The two bits that say that a set of constants may begin a longer one.
#[inline(always)]
pub fn beginning_bits(hash: GroupHash) -> u32 {
    group_bits(GroupHash(hash.0 >> 10))
}

#[derive(Clone, Copy, Default)]
pub struct Shard<'a> {
    pub info: ShardInfo,
    directory: Region<'a>,
    pub groups: Region<'a>,
    pub reverse: Region<'a>,
}

/// What the directory says of one set of constants. Either answer may be a false yes.
pub struct Probe<'a> {
    /// The groups among which the set's own is, if it has one.
    pub candidates: Option<Groups<'a>>,
    pub begins_others: bool,
}

#[derive(Clone)]
pub struct Segment {
    pub file: Arc<Mapped>,
    pub shards: Arc<[ShardInfo]>,
}

impl Segment {
    #[inline(always)]
    pub fn shard(&self, number: usize) -> Shard<'_> {
        let info = self.shards.get(number).copied().unwrap_or_default();
        let mut reverse = self.file.body().skip(info.page as usize * PAGE);
        let directory = reverse.take((info.slots as usize + 1) * 8);
        let groups = reverse.take(info.group_bytes as usize);
        Shard { info, directory, groups, reverse }
    }

    #[inline(always)]
    pub fn shard_holding(&self, order: u32) -> Shard<'_> {
        self.shard(shard_of(order, self.shards.len()))
    }

    #[inline(always)]
    pub fn slot(&self, hash: GroupHash) -> Slot<'_> {
        let shard = self.shard_holding(hash.order());
        let slot = slot_of(hash.order(), self.shards.len(), shard.info.slots);
        Slot { entry: shard.directory.slice(slot * 8, 12), groups: shard.groups }
    }

    pub fn group(&self, key: Key<'_>, hash: GroupHash) -> Option<Group<'_>> {
        self.slot(hash).probe(hash).candidates?.find(|group| group.key.0 == key.0)
    }

    /// The groups of some buckets, which must lie in one partition.
    pub fn groups(&self, buckets: Range<usize>) -> Groups<'_> {
        let (first, last) = ((buckets.start as u32) << 16, (buckets.end as u32 - 1) << 16 | 0xffff);
        let shard = self.shard_holding(first);
        // Where the groups start that are not `before`, in or after the slot of `order`.
        let seek = |order: u32, before: &dyn Fn(u32) -> bool| {
            let [start] =
                shard.directory.u32s(slot_of(order, self.shards.len(), shard.info.slots) * 2);
            let mut rest = Groups(shard.groups.skip(start as usize));
            while rest.clone().next().is_some_and(|group| before(group.key.hash().order())) {
                rest.next();
            }
            rest.0.offset_in(shard.groups)
        };
        let (start, end) =
            (seek(first, &|order| order < first), seek(last, &|order| order <= last));
        Groups(shard.groups.slice(start, end.saturating_sub(start)))
    }
}

/// An entry of a directory: where its groups start, its filter, and where the next one's start.
#[derive(Clone, Copy, Default)]
pub struct Slot<'a> {
    entry: Region<'a>,
    groups: Region<'a>,
}

impl<'a> Slot<'a> {
    #[inline(always)]
    pub fn prefetch(self) {
        self.entry.prefetch(0);
        self.entry.prefetch(11);
    }

    #[inline(always)]
    pub fn probe(self, hash: GroupHash) -> Probe<'a> {
        let [start, filter, end] = self.entry.u32s(0);
        let has = |bits: u32| filter & bits == bits;
        let groups =
            || Groups(self.groups.slice(start as usize, end.saturating_sub(start) as usize));
        Probe {
            candidates: has(group_bits(hash)).then(groups),
            begins_others: has(beginning_bits(hash)),
        }
    }
}
