//! The value of a bucket in the rules family, and the merge operator that normalises it.
//!
//! A block is its groups in sorted order. Each is a key, a number of rules, a total, and then each
//! rule's antecedent frame, consequent and count. Counts are signed, so a block is also a delta.

use crate::index::build::{Row, Rows, Zeros};
use crate::rule::packed::{Frame, Key, PackedPattern, PackedRule};
use crate::rule::varint::{self, Cursor};

/// Passes on each bucket of some sorted rows, with its block.
pub fn encode<E>(
    rows: &Rows,
    block: &mut Vec<u8>,
    mut emit: impl FnMut(u16, &[u8]) -> Result<(), E>,
) -> Result<(), E> {
    block.clear();
    let mut groups = rows.groups().peekable();
    while let Some((first, group)) = groups.next() {
        encode_group(block, first.key(), group);
        if groups.peek().is_none_or(|(next, _)| next.bucket() != first.bucket()) {
            emit(first.bucket(), block)?;
            block.clear();
        }
    }
    Ok(())
}

#[inline]
fn encode_group<'a>(
    block: &mut Vec<u8>,
    key: Key<'_>,
    rows: impl ExactSizeIterator<Item = Row<'a>> + Clone,
) {
    block.extend_from_slice(key.0);
    varint::put(block, rows.len() as u64);
    varint::put(
        block,
        varint::zigzag(rows.clone().fold(0, |total, row| row.count.wrapping_add(total))),
    );
    for row in rows {
        block.extend_from_slice(&row.bytes[key.0.len()..]);
        varint::put(block, varint::zigzag(row.count));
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
    rows.groups().for_each(|(first, group)| encode_group(&mut block, first.key(), group));
    Some(block)
}
