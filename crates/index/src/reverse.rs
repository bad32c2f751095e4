//! The reverse map: from a consequent to the rules that have it.
//!
//! Each shard lists its rules' offsets by consequent head, rising, each with a one-byte tag that
//! rules most of them out unread. The same lists find one rule in a long antecedent, and serve as
//! the join's edges in the backward direction.

use std::ops::Range;

use entaildb_rule::packed::{GroupHash, HeadId, Key, PackedPattern, PackedRule, RoleId};
use wide::u8x16;

use crate::group::{Groups, List, Member};
use crate::mapped::Region;
use crate::segment::{Segment, Shard, ShardInfo, shard_of};

/// For every so many bytes of groups, a landmark gives the start of the group that lies there.
pub const LANDMARK_BYTES: usize = 256;
/// A list up to this size is read through rather than sought in.
const SHORT_LIST_BYTES: usize = 128;

impl ShardInfo {
    pub fn head_slots(&self) -> usize {
        (self.rules as usize / 12).next_power_of_two()
    }

    pub fn head_slot(&self, head: HeadId) -> usize {
        head.0 as usize & (self.head_slots() - 1)
    }
}

/// A 6-bit hash of a consequent that ignores its variables' numbers. It reads only the ends of the key
/// and the start of the frame, which takes no loop.
#[derive(Clone, Copy)]
pub struct Outline(u8);

impl Outline {
    /// Of every consequent with `...`, as a clause does not show which of its arguments that has.
    pub const CARRYING: Outline = Outline(0);

    /// `frame` is what [`Frame::start`](entaildb_rule::packed::Frame::start) gives.
    #[inline(always)]
    pub fn new(key: Key<'_>, frame: Option<(RoleId, bool)>) -> Self {
        let ends = key
            .0
            .last_chunk()
            .map_or(0, |&last| u64::from(u16::from_le_bytes(last)) << 8 | u64::from(key.0[0]));
        let frame = frame.map_or(0, |(role, more)| u64::from(role.0) * 2 + u64::from(more) + 1);
        Outline((((ends | frame << 24).wrapping_mul(0x9e37_79b9_7f4a_7c15)) >> 58) as u8)
    }

    #[inline(always)]
    pub fn of(pattern: PackedPattern<'_>) -> Self {
        if pattern.frame.carries() {
            Outline::CARRYING
        } else {
            Outline::new(pattern.key, pattern.frame.start())
        }
    }

    /// The outline, and two bits that tell counts of 1, 2, 3 and more apart.
    #[inline(always)]
    pub fn tag(self, count: u64) -> u8 {
        self.0 << 2 | (count.clamp(1, 4) - 1) as u8
    }
}

/// The tags worth reading.
#[derive(Clone, Copy)]
pub struct Tags {
    outlines: u64,
    least_class: u8,
}

impl Tags {
    pub fn of(outlines: impl IntoIterator<Item = Outline>, min_count: u64) -> Self {
        let outlines =
            outlines.into_iter().fold(0, |set, outline| set | 1 << (outline.tag(1) >> 2));
        Tags { outlines, least_class: Outline(0).tag(min_count) & 3 }
    }

    pub fn any(min_count: u64) -> Self {
        Tags { outlines: u64::MAX, ..Tags::of([], min_count) }
    }

    pub fn seen_at_least(self, min_count: u64) -> Self {
        Tags { outlines: self.outlines, ..Tags::of([], min_count) }
    }

    /// A bit for each of some tags that is wanted.
    #[inline(always)]
    fn admitted(self, tags: [u8; 16]) -> u32 {
        let (tags, splat) = (u8x16::from_array(tags), u8x16::splat);
        let often_enough = (tags & splat(3)).simd_ge(splat(self.least_class));
        let (mut left, mut fitting) =
            if self.outlines == u64::MAX { (0, often_enough) } else { (self.outlines, splat(0)) };
        while left != 0 {
            fitting |= (tags & splat(!3)).simd_eq(splat((left.trailing_zeros() as u8) << 2));
            left &= left - 1;
        }
        (fitting & often_enough).to_bitmask()
    }
}

struct ReverseMap<'a> {
    shard: Shard<'a>,
    number: u8,
    starts: Region<'a>,
    offsets: Region<'a>,
    landmarks: Region<'a>,
    tags: Region<'a>,
}

impl<'a> ReverseMap<'a> {
    #[inline]
    fn new(segment: &'a Segment, number: usize) -> Self {
        let shard = segment.shard(number);
        let (info, mut rest) = (shard.info, shard.reverse);
        ReverseMap {
            shard,
            number: number as u8,
            starts: rest.take((info.head_slots() + 1) * 4),
            offsets: rest.take(info.rules as usize * 4),
            landmarks: rest.take((info.group_bytes as usize).div_ceil(LANDMARK_BYTES) * 4),
            tags: rest.take(info.rules as usize),
        }
    }

    #[inline]
    fn entries(&self, head: HeadId) -> Range<usize> {
        let [start, end] = self.starts.u32s(self.shard.info.head_slot(head));
        start as usize..end.min(self.shard.info.rules) as usize
    }

    /// Those of a head's entries whose rules start in a range of offsets.
    fn entries_within(&self, head: HeadId, range: Range<usize>) -> Range<usize> {
        let entries = self.entries(head);
        let offsets =
            self.offsets.slice(entries.start * 4, entries.len() * 4).bytes().as_chunks().0;
        let first_from = |offset| {
            entries.start
                + offsets.partition_point(|&at| (u32::from_le_bytes(at) as usize) < offset)
        };
        first_from(range.start)..first_from(range.end)
    }

    /// Passes on the offsets of the rules among `entries` whose tags are wanted.
    #[inline]
    fn for_each_tagged(&self, entries: Range<usize>, wanted: Tags, mut visit: impl FnMut(usize)) {
        let (whole, rest) = self.tags.slice(entries.start, entries.len()).bytes().as_chunks();
        let mut last = [0; 16];
        last[..rest.len()].copy_from_slice(rest);
        let in_last = wanted.admitted(last) & ((1 << rest.len()) - 1);
        for (block, mut found) in
            whole.iter().map(|&tags| wanted.admitted(tags)).chain([in_last]).enumerate()
        {
            while found != 0 {
                let [offset] =
                    self.offsets.u32s(entries.start + block * 16 + found.trailing_zeros() as usize);
                visit(offset as usize);
                found &= found - 1;
            }
        }
    }

    /// The rule at an offset, without its antecedent.
    #[inline]
    fn member_at(&self, offset: usize) -> Option<Member<'a>> {
        List { rules: self.shard.groups.skip(offset), ..List::default() }.next()
    }

    #[inline]
    fn prefetch(&self, offset: usize) {
        self.shard.groups.prefetch(offset);
        self.shard.groups.prefetch(offset / LANDMARK_BYTES * LANDMARK_BYTES);
        self.landmarks.prefetch(offset / LANDMARK_BYTES * 4);
    }

    #[inline]
    fn locate_member(&self, offset: usize, member: Member<'a>) -> Option<Located<'a>> {
        let (key, total, list) = self.locate(offset)?;
        let spot = Spot { is_in_overlay: false, shard: self.number, offset: offset as u32 };
        Some(Located {
            rule: Member { frame: list.frame, ..member }.rule(key),
            count: member.count,
            total,
            spot,
        })
    }

    /// The group's key and total, and the antecedent's frame, of the rule at an offset.
    fn locate(&self, offset: usize) -> Option<(Key<'a>, u128, List<'a>)> {
        let [start] = self.landmarks.u32s(offset / LANDMARK_BYTES);
        let rule = self.shard.groups.skip(offset);
        let mut nearby = Groups(self.shard.groups.skip(start as usize)).take(LANDMARK_BYTES);
        let group = nearby.find(|group| rule.offset_in(group.body) < group.body.len())?;
        let (total, lists) = group.open();
        Some((group.key, total, lists.holding(rule)?))
    }
}

/// Where a rule lies in its layer. It is packed, as a searcher may hold millions.
#[derive(Clone, Copy)]
#[repr(Rust, packed(2))]
pub struct Spot {
    pub is_in_overlay: bool,
    shard: u8,
    offset: u32,
}

/// A rule that the reverse map has led to.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub rule: PackedRule<'a>,
    pub count: u64,
    /// Of its group.
    pub total: u128,
    pub spot: Spot,
}

impl Segment {
    /// The rule that [`Segment::rules_into`] gave with this spot.
    pub fn rule_at(&self, spot: Spot) -> Option<Located<'_>> {
        let map = ReverseMap::new(self, spot.shard.into());
        map.locate_member(spot.offset as usize, map.member_at(spot.offset as usize)?)
    }

    /// Starts to fetch what [`Segment::rule_at`] reads first.
    pub fn prefetch_rule(&self, spot: Spot) {
        ReverseMap::new(self, spot.shard.into()).prefetch(spot.offset as usize);
    }

    /// At least the number of rules with this consequent head.
    pub fn most_rules_into(&self, head: HeadId) -> usize {
        (0..self.shards.len()).map(|number| ReverseMap::new(self, number).entries(head).len()).sum()
    }

    /// Visits each rule with this consequent head that `wanted` and then `accept` let through.
    pub fn rules_into<'a>(
        &'a self,
        head: HeadId,
        wanted: Tags,
        accept: impl Fn(PackedPattern<'a>, u64) -> bool,
        mut visit: impl FnMut(Located<'a>),
    ) {
        // Each step for all shards before the next, so that their cache misses overlap.
        let maps = (0..self.shards.len()).map(|number| ReverseMap::new(self, number));
        let maps: Vec<_> =
            maps.inspect(|map| map.starts.prefetch(map.shard.info.head_slot(head) * 4)).collect();
        for map in &maps {
            let start = map.entries(head).start;
            map.tags.prefetch(start);
            map.offsets.prefetch(start * 4);
        }
        let mut found = Vec::new();
        maps.iter().for_each(|map| {
            map.for_each_tagged(map.entries(head), wanted, |offset| found.push((map, offset)))
        });
        for batch in found.chunks(16) {
            batch.iter().for_each(|&(map, offset)| map.prefetch(offset));
            for &(map, offset) in batch {
                if let Some(member) = map.member_at(offset)
                    && member.consequent.key.head() == head
                    && accept(member.consequent, member.count)
                    && let Some(located) = map.locate_member(offset, member)
                {
                    visit(located);
                }
            }
        }
    }

    /// The count that a list of this segment, in the group with this hash, has for a consequent.
    pub fn count_in(
        &self,
        hash: GroupHash,
        mut list: List<'_>,
        consequent: PackedPattern<'_>,
    ) -> Option<u64> {
        let count_if_equal =
            |member: Member<'_>| (member.consequent == consequent).then_some(member.count);
        if list.rules.len() <= SHORT_LIST_BYTES {
            return list.find_map(count_if_equal);
        }
        let map = ReverseMap::new(self, shard_of(hash.order(), self.shards.len()));
        let start = list.rules.offset_in(map.shard.groups);
        let in_list = map.entries_within(consequent.key.head(), start..start + list.rules.len());
        let mut count = None;
        map.for_each_tagged(in_list, Tags::of([Outline::of(consequent)], 0), |offset| {
            count = count.or_else(|| count_if_equal(map.member_at(offset)?));
        });
        count
    }

    /// Whether the reverse map leads to each rule of a group, and from there back to the group.
    #[cfg(feature = "build")]
    pub fn maps_back(&self, hash: GroupHash, group: super::group::Group<'_>) -> bool {
        let map = ReverseMap::new(self, shard_of(hash.order(), self.shards.len()));
        group.lists().all(|mut list| {
            let mut rules =
                std::iter::from_fn(|| Some((list.rules.offset_in(map.shard.groups), list.next()?)));
            rules.all(|(offset, member)| {
                let entries = map.entries_within(member.consequent.key.head(), offset..offset + 1);
                let mut is_listed = false;
                map.for_each_tagged(
                    entries,
                    Tags::of([Outline::of(member.consequent)], member.count),
                    |_| is_listed = true,
                );
                is_listed
                    && map.locate(offset).is_some_and(|(key, _, list)| {
                        (key, list.frame) == (group.key, member.frame)
                    })
            })
        })
    }

    pub fn list(&self, antecedent: PackedPattern<'_>, hash: GroupHash) -> Option<List<'_>> {
        self.group(antecedent.key, hash)?.lists().with_frame(antecedent.frame)
    }

    /// The count that this segment has for a rule, which in an overlay may be zero.
    pub fn count(&self, rule: PackedRule<'_>, hash: GroupHash) -> Option<u64> {
        self.count_in(hash, self.list(rule.antecedent, hash)?, rule.consequent)
    }
}
