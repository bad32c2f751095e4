//! Packed rules with signed counts, sorted and summed in memory.

use std::cmp::Ordering;

use entaildb_rule::amount::Amount;
use entaildb_rule::packed::{Frame, Key, PackedPattern, PackedRule};
use entaildb_rule::varint::{self, Cursor};

use super::Bins;
use crate::group::Member;
use crate::mapped::prefetch;
use crate::segment::buckets_of;
use crate::{Layer, parallel};

/// Whether a rule whose counts cancel out is kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Zeros {
    Drop,
    Keep,
}

/// How the counts of equal rules become one.
#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    Add,
    Highest,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// Of the group's hash.
    pub order: u32,
    pub bytes: &'a [u8],
    pub count: i64,
}

impl<'a> Row<'a> {
    /// The most that staging needs beyond a rule's bytes.
    pub const STAGING_BYTES: usize = 32;

    #[inline(always)]
    pub fn rule(self) -> PackedRule<'a> {
        PackedRule::from_bytes(self.bytes)
    }

    #[inline(always)]
    pub fn key(self) -> Key<'a> {
        Key::read(&mut Cursor(self.bytes))
    }

    #[inline(always)]
    pub fn partition(self) -> usize {
        (self.order >> 24) as usize
    }

    /// Appends the form that [`Rows::absorb`] reads.
    #[inline(always)]
    pub fn stage(self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.order.to_le_bytes());
        varint::put_small(out, varint::zigzag(self.count));
        varint::put_small(out, self.bytes.len() as u64);
        out.extend_from_slice(self.bytes);
    }
}

/// Holds the start of its rule, which is most often all of it, so sorting seldom looks elsewhere.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// The group's order, then the rule's first 12 bytes.
    sort_key: u128,
    count: i64,
    /// The rule's offset, then 16 bits of length.
    span: u64,
}

const KEY_BYTES: usize = 12;

impl Entry {
    #[inline(always)]
    fn new(order: u32, bytes: &[u8], at: usize, len: usize, count: i64) -> Self {
        let start = match bytes[at..].first_chunk() {
            Some(start) => *start,
            None => std::array::from_fn(|index| bytes.get(at + index).copied().unwrap_or(0)),
        };
        let start = u128::from_be_bytes(start) & !(u128::MAX >> (8 * len.min(KEY_BYTES)));
        Entry {
            sort_key: u128::from(order) << 96 | start >> 32,
            count,
            span: (at as u64) << 16 | len as u64,
        }
    }

    #[inline(always)]
    fn order(&self) -> u32 {
        (self.sort_key >> 96) as u32
    }

    #[inline(always)]
    fn rule<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[(self.span >> 16) as usize..][..self.span as u16 as usize]
    }

    #[inline(always)]
    fn compare(&self, other: &Entry, bytes: &[u8]) -> Ordering {
        self.sort_key.cmp(&other.sort_key).then_with(|| self.rule(bytes).cmp(other.rule(bytes)))
    }
}

#[derive(Default)]
pub struct Rows {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    /// How many may work on one huge group. With 0, one does.
    pub threads: usize,
}

impl Rows {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.entries.clear();
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn push(&mut self, order: u32, rule: PackedRule<'_>, count: i64) {
        let at = self.bytes.len();
        rule.write(&mut self.bytes);
        self.entries.push(Entry::new(order, &self.bytes, at, self.bytes.len() - at, count));
    }

    /// Adds all that a layer holds in a partition.
    pub fn extend_from(&mut self, layer: &Layer, partition: usize) {
        layer.for_each_group(buckets_of(partition), |group| {
            let (key, order) = (group.key(), group.key().hash().order());
            group.for_each(|member| self.push(order, member.rule(key), member.count as i64));
        });
    }

    /// Adds the rows that `read` appends in their staged form.
    pub fn absorb<T>(&mut self, read: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let start = self.bytes.len();
        let result = read(&mut self.bytes);
        let mut cursor = Cursor(&self.bytes[start..]);
        while let Some(&order) = cursor.take(4).first_chunk() {
            let (count, len) = (varint::unzigzag(cursor.small()), cursor.small());
            let at = self.bytes.len() - cursor.0.len();
            let len = cursor.take(len as usize).len();
            self.entries.push(Entry::new(u32::from_le_bytes(order), &self.bytes, at, len, count));
        }
        result
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + 2 * size_of_val(&self.entries[..])
    }

    /// Merges the rows, and lets go of the bytes of those that were repeats.
    pub fn shrink(&mut self, merge: Merge) {
        self.sort_and_merge(merge);
        let mut staged = Vec::new();
        self.iter().for_each(|row| row.stage(&mut staged));
        self.clear();
        self.absorb(|bytes| *bytes = staged);
    }

    /// Sorts by group and then by bytes, and makes equal rules one.
    pub fn sort_and_sum(&mut self, zeros: Zeros) {
        self.sort_and_combine(i64::wrapping_add);
        if zeros == Zeros::Drop {
            self.entries.retain(|entry| entry.count != 0);
        }
    }

    pub fn sort_and_merge(&mut self, merge: Merge) {
        match merge {
            Merge::Add => self.sort_and_sum(Zeros::Drop),
            Merge::Highest => self.sort_and_combine(i64::max),
        }
    }

    pub fn map_counts(&mut self, map: impl Fn(i64) -> i64) {
        self.entries.iter_mut().for_each(|entry| entry.count = map(entry.count));
    }

    /// Makes each count what it adds to the layer's, and drops the rules that it has at least as high.
    pub fn keep_gains_over(&mut self, layer: &Layer) {
        for entry in &mut self.entries {
            entry.count -= layer.count(PackedRule::from_bytes(entry.rule(&self.bytes))) as i64;
        }
        self.keep_positive();
    }

    pub fn keep_positive(&mut self) {
        self.entries.retain(|entry| entry.count > 0);
    }

    fn sort_and_combine(&mut self, combine: impl Fn(i64, i64) -> i64) {
        self.spread_by_order();
        let bytes = &self.bytes;
        self.entries.dedup_by(|next, first| {
            let same = next.compare(first, bytes).is_eq();
            if same {
                first.count = combine(first.count, next.count);
            }
            same
        });
    }

    /// Hashes are even, so one counting pass leaves only tiny runs, and the hubs, to compare.
    fn spread_by_order(&mut self) {
        const FEWEST_TO_SPREAD: usize = 32;
        // More bins than this would leave the cache.
        const MOST_BIN_BITS: u32 = 16;
        let Rows { bytes, entries, spare, threads } = self;
        let (low, high) = entries.iter().fold((u32::MAX, 0), |(low, high), entry| {
            (low.min(entry.order()), high.max(entry.order()))
        });
        if entries.len() < FEWEST_TO_SPREAD || low == high {
            return parallel::sort_by(entries, *threads, |a, b| a.compare(b, bytes));
        }
        let shift = (high - low).ilog2().saturating_sub(entries.len().ilog2().min(MOST_BIN_BITS));
        let bin = |entry: &Entry| ((entry.order() - low) >> shift) as usize;
        let mut bins = Bins::default();
        bins.count(((high - low) >> shift) as usize + 1, entries.iter().map(bin));
        spare.resize(entries.len(), Entry::default());
        entries.iter().for_each(|entry| spare[bins.place(bin(entry))] = *entry);
        std::mem::swap(entries, spare);
        for run in entries.chunk_by_mut(|a, b| bin(a) == bin(b)).filter(|run| run.len() > 1) {
            parallel::sort_by(run, *threads, |a, b| a.compare(b, bytes));
        }
    }

    #[inline(always)]
    fn row(&self, entry: &Entry) -> Row<'_> {
        Row { order: entry.order(), bytes: entry.rule(&self.bytes), count: entry.count }
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.entries.iter().map(|entry| self.row(entry))
    }

    /// The rows of one partition, once sorted.
    pub fn in_partition(&self, partition: usize) -> impl Iterator<Item = Row<'_>> {
        let start = self.entries.partition_point(|entry| self.row(entry).partition() < partition);
        let rows = self.entries[start..].iter().map(|entry| self.row(entry));
        rows.take_while(move |row| row.partition() == partition)
    }

    /// Visits each group, once sorted, with its rules decoded.
    #[inline(always)]
    pub fn for_each_group<'a, A: Amount>(&'a self, mut visit: impl FnMut(RowGroup<'a, '_, A>)) {
        let mut members = Vec::new();
        let mut rest = &self.entries[..];
        while let Some(first) = rest.first() {
            let Row { order, bytes, .. } = self.row(first);
            let key = Key::read(&mut Cursor(bytes));
            members.clear();
            while let [entry, others @ ..] = rest
                && entry.order() == order
                && (members.is_empty()
                    || entry.rule(&self.bytes).iter().zip(key.0).all(|(a, b)| a == b))
            {
                if let Some(later) = others.get(16) {
                    prefetch(later.rule(&self.bytes).as_ptr());
                }
                let cursor = &mut Cursor(&entry.rule(&self.bytes)[key.0.len()..]);
                let frame = Frame::read(cursor);
                members.push(Member {
                    frame,
                    consequent: PackedPattern::read(cursor),
                    count: A::from_stored(entry.count),
                });
                rest = others;
            }
            visit(RowGroup { key, order, members: &mut members });
        }
    }
}

/// The rows of one group.
pub struct RowGroup<'a, 'm, A = u64> {
    pub key: Key<'a>,
    order: u32,
    pub members: &'m mut [Member<'a, A>],
}

impl<A> RowGroup<'_, '_, A> {
    #[inline(always)]
    pub fn bucket(&self) -> u16 {
        (self.order >> 16) as u16
    }
}
