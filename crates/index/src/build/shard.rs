//! Encoding one shard of a segment.
//!
//! A shard has three parts, and `schema/layout.md` gives their bytes:
//!
//! ```text
//! directory    for each slot of hashes: where its groups start, and a filter of the sets there
//! groups       by hash; each is a key, a total, and a ranked list of rules for each antecedent
//! reverse map  the rules' offsets by consequent head, landmarks that lead back to groups, and tags
//! ```
//!
//! Groups are encoded as they come. The other two parts need their offsets, so they are made last.

use entaildb_rule::packed::{Frame, GroupHash, HeadId, Key};
use entaildb_rule::varint::{self, append};
use entaildb_rule::{Error, Result};

use super::file::FileWriter;
use super::{Bins, RowGroup, Rows};
use crate::group::{Member, WIDE_TOTAL, role_bits};
use crate::layer::Tally;
use crate::mapped::PAGE;
use crate::order::Ranking;
use crate::reverse::{LANDMARK_BYTES, Outline};
use crate::segment::{ShardInfo, beginning_bits, group_bits, slot_of};
use crate::{Visibility, Vocabulary};

/// A group with more antecedents than this gets a table of them.
const LISTS_WITHOUT_TABLE: usize = 4;
/// How many groups and beginnings share a slot, and so its 32-bit filter, on average.
const SETS_A_SLOT: usize = 3;

/// What a shard needs to know of a rule within its group.
pub trait ShardRule {
    /// The antecedent's variable arguments.
    fn frame(&self) -> Frame<'_>;
    fn count(&self) -> u64;
    fn consequent_len(&self) -> usize;
    /// Appends the consequent, and gives its head and outline.
    fn write_consequent(&self, out: &mut Vec<u8>) -> (HeadId, Outline);
}

impl ShardRule for Member<'_> {
    #[inline(always)]
    fn frame(&self) -> Frame<'_> {
        self.frame
    }

    #[inline(always)]
    fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    fn consequent_len(&self) -> usize {
        self.consequent.len()
    }

    #[inline(always)]
    fn write_consequent(&self, out: &mut Vec<u8>) -> (HeadId, Outline) {
        self.consequent.write(out);
        (self.consequent.key.head(), Outline::of(self.consequent))
    }
}

/// What the reverse map holds of a rule.
#[derive(Clone, Copy)]
struct ReverseEntry {
    head: HeadId,
    offset: u32,
    tag: u8,
}

#[derive(Clone, Copy)]
struct GroupStart {
    hash: GroupHash,
    offset: u32,
}

#[derive(Default)]
pub struct ShardBuilder {
    data: Vec<u8>,
    groups: Vec<GroupStart>,
    beginnings: Vec<GroupHash>,

    rules: Vec<ReverseEntry>,
    /// For each list of the current group, where its members end and the size of its rules.
    lists: Vec<(usize, usize)>,
    tally: Tally,
    encoded: Vec<u8>,
}

impl ShardBuilder {
    /// Adds sorted rows, whose counts are whole. `total` sees each group first, with the sum of its
    /// visible counts, and gives its total.
    #[inline(always)]
    pub fn push_rows<'a>(
        &mut self,
        rows: &'a Rows,
        vocabulary: &Vocabulary,
        visibility: &Visibility,
        mut total: impl FnMut(&RowGroup<'a, '_>, u128) -> u128,
    ) {
        let mut ranking = Ranking::on_threads(rows.threads);
        rows.for_each_group(|group| {
            let shares =
                group.members.iter().map(|it| visibility.share(it.count, it.rule(group.key)));
            let sum = shares.inspect(|&share| self.tally.hidden += u64::from(share == 0)).sum();
            let total = total(&group, sum);
            ranking.rank(group.key, group.members, vocabulary, visibility);
            self.push_group(group.key, total, group.members);
        });
    }

    /// Adds a group whose rules are ranked. Groups must come in the order of their hashes.
    pub fn push_group(&mut self, key: Key<'_>, total: u128, members: &[impl ShardRule]) {
        let hash = key.hash_with_beginnings(|beginning| self.beginnings.push(beginning));
        self.groups.push(GroupStart { hash, offset: self.data.len() as u32 });
        self.tally.groups += u64::from(total > 0);

        self.lists.clear();
        let (mut rules, mut body) = (0, 0);
        for (end, member) in (1..).zip(members) {
            rules += varint::len(member.count()) + member.consequent_len();
            if members.get(end).is_none_or(|next| !next.frame().is(member.frame())) {
                body += list_bytes(member, rules);
                self.lists.push((end, std::mem::take(&mut rules)));
            }
        }
        let has_table = self.lists.len() > LISTS_WITHOUT_TABLE;
        body +=
            if has_table { varint::len(self.lists.len() as u64) + self.lists.len() * 8 } else { 0 };
        let narrow = u64::try_from(total).unwrap_or(WIDE_TOTAL);
        let halves = (narrow == WIDE_TOTAL).then_some([(total >> 64) as u64, total as u64]);
        body += varint::len(narrow)
            + halves.map_or(0, |[high, low]| varint::len(high) + varint::len(low));

        let data = &mut self.data;
        varint::put_small(data, (body as u64) << 1 | u64::from(has_table));
        append(data, key.0);
        varint::put_small(data, narrow);
        if let Some(halves) = halves {
            halves.into_iter().for_each(|half| varint::put_small(data, half));
        }
        if has_table {
            varint::put_small(data, self.lists.len() as u64);
            put_u32s(data, self.lists.iter().map(|&(end, _)| role_bits(members[end - 1].frame())));
            let sizes =
                self.lists.iter().map(|&(end, rules)| list_bytes(&members[end - 1], rules) as u32);
            put_u32s(
                data,
                sizes.scan(0u32, |at, size| Some(std::mem::replace(at, at.wrapping_add(size)))),
            );
        }
        let mut start = 0;
        for &(end, rules) in &self.lists {
            members[start].frame().append_to(data);
            varint::put_small(data, rules as u64);
            for member in &members[std::mem::replace(&mut start, end)..end] {
                let (offset, count) = (data.len() as u32, member.count());
                varint::put_small(data, count);
                let (head, outline) = member.write_consequent(data);
                self.rules.push(ReverseEntry { head, offset, tag: outline.tag(count) });
                self.tally.count += u128::from(count);
            }
        }
    }

    /// Writes the shard as one of `shards`, and makes the builder ready for another.
    pub(super) fn finish(
        &mut self,
        shards: usize,
        file: &FileWriter,
    ) -> Result<(ShardInfo, Tally)> {
        let too_large = |_| {
            Error::Limit(
                "rules that share a head and a constant are past the limit of 4 GiB".into(),
            )
        };
        let mut info = ShardInfo {
            page: 0,
            slots: ((self.groups.len() + self.beginnings.len()) / SETS_A_SLOT + 1) as u32,
            group_bytes: u32::try_from(self.data.len()).map_err(too_large)?,
            rules: self.rules.len() as u32,
        };
        self.encoded.clear();
        self.encoded.reserve(
            self.data.len()
                + self.data.len() / 32
                + info.slots as usize * 8
                + self.rules.len() * 6
                + 2 * PAGE,
        );
        self.encode_directory(&info, shards);
        self.encoded.extend_from_slice(&self.data);
        self.encode_reverse_map(&info);
        info.page = file.append(&mut self.encoded)?;

        self.data.clear();
        self.groups.clear();
        self.beginnings.clear();
        self.rules.clear();
        Ok((info, Tally { rules: info.rules.into(), ..std::mem::take(&mut self.tally) }))
    }

    fn encode_directory(&mut self, info: &ShardInfo, shards: usize) {
        let slot = |hash: GroupHash| slot_of(hash.order(), shards, info.slots);
        let mut directory = vec![[info.group_bytes, 0]; info.slots as usize + 1];
        for &GroupStart { hash, offset } in self.groups.iter().rev() {
            let [start, filter] = &mut directory[slot(hash)];
            *start = offset;
            *filter |= group_bits(hash);
        }
        for at in (1..directory.len()).rev() {
            directory[at - 1][0] = directory[at - 1][0].min(directory[at][0]);
        }
        self.beginnings.iter().for_each(|&hash| directory[slot(hash)][1] |= beginning_bits(hash));
        put_u32s(&mut self.encoded, directory.as_flattened().iter().copied());
    }

    fn encode_reverse_map(&mut self, info: &ShardInfo) {
        let (mut bins, last_slot) = (Bins::default(), info.head_slots() - 1);
        let slot = |head: HeadId| head.0 as usize & last_slot;
        bins.count(info.head_slots(), self.rules.iter().map(|rule| slot(rule.head)));
        put_u32s(&mut self.encoded, bins.starts().iter().copied());

        let offsets_at = self.encoded.len();
        self.encoded.resize(offsets_at + self.rules.len() * 4, 0);
        let mut group = 0;
        let landmarks = (0..info.group_bytes).step_by(LANDMARK_BYTES).map(|byte| {
            group += self.groups[group + 1..].iter().take_while(|next| next.offset <= byte).count();
            self.groups[group].offset
        });
        put_u32s(&mut self.encoded, landmarks);
        let tags_at = self.encoded.len();
        self.encoded.resize(tags_at + self.rules.len(), 0);

        let (before, tags) = self.encoded.split_at_mut(tags_at);
        let offsets = before[offsets_at..].as_chunks_mut().0;
        for &ReverseEntry { head, offset, tag } in &self.rules {
            let entry = bins.place(slot(head));
            (offsets[entry], tags[entry]) = (offset.to_le_bytes(), tag);
        }
    }
}

/// The size of a member's list, whose rules take so many bytes.
#[inline(always)]
fn list_bytes(member: &impl ShardRule, rules: usize) -> usize {
    member.frame().0.len() + varint::len(rules as u64) + rules
}

fn put_u32s(out: &mut Vec<u8>, numbers: impl Iterator<Item = u32>) {
    numbers.for_each(|number| out.extend_from_slice(&number.to_le_bytes()));
}
