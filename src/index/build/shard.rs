//! Encoding one shard: groups as they come, then the directory and the reverse map.

use super::Rows;
use super::file::FileWriter;
use crate::index::Vocabulary;
use crate::index::group::{Member, WIDE_TOTAL, role_bits};
use crate::index::layer::Tally;
use crate::index::reverse::{LANDMARK_BYTES, Outline};
use crate::index::segment::{ShardInfo, beginning_bits, group_bits, slot_of};
use crate::rule::packed::{GroupHash, HeadId, Key};
use crate::rule::varint;
use crate::settings::Visibility;
use crate::{Error, Result};

/// A group with more antecedents than this gets a table of them.
const LISTS_WITHOUT_TABLE: usize = 4;
/// How many groups and beginnings share a slot, and so its 32-bit filter, on average.
const SETS_A_SLOT: usize = 3;

#[derive(Default)]
pub struct ShardBuilder {
    data: Vec<u8>,
    /// Each group's hash and offset.
    groups: Vec<(GroupHash, u32)>,
    beginnings: Vec<GroupHash>,
    /// Each rule's consequent head, offset and tag.
    rules: Vec<(HeadId, u32, u8)>,
    /// The size of the rules of each list of the current group.
    list_bytes: Vec<usize>,
    tally: Tally,
    encoded: Vec<u8>,
}

impl ShardBuilder {
    /// Adds sorted rows, whose counts are whole. `total` has the last word on each group's total.
    pub fn push_rows<'a>(
        &mut self,
        rows: &'a Rows,
        vocabulary: &Vocabulary,
        visibility: Visibility,
        mut total: impl FnMut(Key<'a>, u128) -> u128,
    ) {
        let mut members = Vec::new();
        for (first, group) in rows.groups() {
            members.clear();
            let mut sum = 0;
            members.extend(group.map(|row| {
                let (rule, count) = (row.rule(), row.count as u64);
                let share = visibility.share(count, rule.consequent.frame);
                self.tally.hidden += u64::from(share == 0);
                sum += share;
                Member { frame: rule.antecedent.frame, consequent: rule.consequent, count }
            }));
            vocabulary.rank(&mut members, visibility);
            self.push_group(first.key(), total(first.key(), sum), &members);
        }
    }

    /// Adds a group whose rules are ranked. Groups must come in the order of their hashes.
    pub fn push_group(&mut self, key: Key<'_>, total: u128, members: &[Member<'_>]) {
        let hash = key.hash_with_beginnings(|beginning| self.beginnings.push(beginning));
        self.groups.push((hash, self.data.len() as u32));
        self.tally.groups += u64::from(total > 0);

        let lists = || members.chunk_by(Member::same_list);
        let whole_list = |list: &[Member<'_>], rules: usize| {
            list[0].frame.0.len() + varint::len(rules as u64) + rules
        };
        self.list_bytes.clear();
        let mut body = 0;
        for list in lists() {
            let rules = list.iter().map(|it| varint::len(it.count) + it.consequent.len()).sum();
            self.list_bytes.push(rules);
            body += whole_list(list, rules);
        }
        let table = Some(self.list_bytes.len()).filter(|&entries| entries > LISTS_WITHOUT_TABLE);
        body += table.map_or(0, |entries| varint::len(entries as u64) + entries * 8);
        let total: &[u64] = match u64::try_from(total) {
            Ok(total) if total != WIDE_TOTAL => &[total],
            _ => &[WIDE_TOTAL, (total >> 64) as u64, total as u64],
        };
        body += total.iter().map(|&part| varint::len(part)).sum::<usize>();

        let data = &mut self.data;
        varint::put(data, (body as u64) << 1 | u64::from(table.is_some()));
        data.extend_from_slice(key.0);
        total.iter().for_each(|&part| varint::put(data, part));
        if let Some(entries) = table {
            varint::put(data, entries as u64);
            put_u32s(data, lists().map(|list| role_bits(list[0].frame)));
            let sizes =
                lists().zip(&self.list_bytes).map(|(list, &rules)| whole_list(list, rules) as u32);
            put_u32s(
                data,
                sizes.scan(0u32, |at, size| Some(std::mem::replace(at, at.wrapping_add(size)))),
            );
        }
        for (list, &rules) in lists().zip(&self.list_bytes) {
            data.extend_from_slice(list[0].frame.0);
            varint::put(data, rules as u64);
            for &Member { consequent, count, .. } in list {
                self.rules.push((
                    consequent.key.head(),
                    data.len() as u32,
                    Outline::of(consequent).tag(count),
                ));
                self.tally.count += u128::from(count);
                varint::put(data, count);
                data.extend_from_slice(consequent.key.0);
                data.extend_from_slice(consequent.frame.0);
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
        for &(hash, offset) in self.groups.iter().rev() {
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
        let mut starts = vec![0u32; info.head_slots() + 1];
        self.rules.iter().for_each(|rule| starts[info.head_slot(rule.0) + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        put_u32s(&mut self.encoded, starts.iter().copied());

        let offsets_at = self.encoded.len();
        self.encoded.resize(offsets_at + self.rules.len() * 4, 0);
        let mut group = 0;
        let landmarks = (0..info.group_bytes).step_by(LANDMARK_BYTES).map(|byte| {
            group += self.groups[group + 1..].iter().take_while(|next| next.1 <= byte).count();
            self.groups[group].1
        });
        put_u32s(&mut self.encoded, landmarks);
        let tags_at = self.encoded.len();
        self.encoded.resize(tags_at + self.rules.len(), 0);

        let (before, tags) = self.encoded.split_at_mut(tags_at);
        let offsets = before[offsets_at..].as_chunks_mut().0;
        for &(head, offset, tag) in &self.rules {
            let entry = &mut starts[info.head_slot(head)];
            offsets[*entry as usize] = offset.to_le_bytes();
            tags[*entry as usize] = tag;
            *entry += 1;
        }
    }
}

fn put_u32s(out: &mut Vec<u8>, numbers: impl Iterator<Item = u32>) {
    numbers.for_each(|number| out.extend_from_slice(&number.to_le_bytes()));
}
