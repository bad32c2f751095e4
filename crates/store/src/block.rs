//! The value of a bucket in the rules family, and the merge operator that normalises it.
//!
//! A block is its groups in sorted order. Each is a key, a number of rules, a total, and then each
//! rule's antecedent frame, consequent and count. Counts are signed, so a block is also a delta.

use entaildb_index::build::{RowGroup, Rows, Zeros};
use entaildb_rule::amount::{Amount, Delta};
use entaildb_rule::packed::{Frame, Key, PackedPattern, PackedRule};
use entaildb_rule::varint::{self, Cursor};

/// Appends a group to a block.
#[inline(always)]
pub fn encode(block: &mut Vec<u8>, group: &RowGroup<'_, '_, impl Amount>) {
    varint::append(block, group.key.0);
    varint::put_small(block, group.members.len() as u64);
    varint::put_small(
        block,
        varint::zigzag(
            group.members.iter().fold(0, |total, member| member.count.stored().wrapping_add(total)),
        ),
    );
    for member in &*group.members {
        member.frame.append_to(block);
        member.consequent.write(block);
        varint::put_small(block, varint::zigzag(member.count.stored()));
    }
}

/// Adds a block's rules to `rows`. False if the block is malformed or a total is wrong.
pub fn decode(block: &[u8], rows: &mut Rows) -> bool {
    let cursor = &mut Cursor(block);
    while !cursor.is_empty() {
        let key = Key::read(cursor);
        let (order, rules, mut total) =
            (key.hash().order(), cursor.small(), varint::unzigzag(cursor.small()));
        for _ in 0..rules {
            let antecedent = PackedPattern { key, frame: Frame::read(cursor) };
            let rule = PackedRule { antecedent, consequent: PackedPattern::read(cursor) };
            let count = varint::unzigzag(cursor.small());
            if count == 0 || rule.antecedent.len() + rule.consequent.len() > usize::from(u16::MAX) {
                return false;
            }
            total = total.wrapping_sub(count);
            rows.push(order, rule, count);
        }
        if total != 0 || rules == 0 {
            return false;
        }
    }
    true
}

/// Sums blocks, drops zeros and recomputes totals. It serves for partial merges too, so it must
/// keep negative counts. `None` tells RocksDB of corruption.
pub fn merge<'a>(blocks: impl IntoIterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let mut rows = Rows::default();
    blocks.into_iter().all(|block| decode(block, &mut rows)).then_some(())?;
    rows.sort_and_sum(Zeros::Drop);
    let mut block = Vec::new();
    rows.for_each_group::<Delta>(|group| encode(&mut block, &group));
    Some(block)
}
