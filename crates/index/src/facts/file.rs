//! The bytes of a file of facts, which `schema/layout.md` describes.

use std::sync::Arc;

use entaildb_rule::packed::{HeadId, RoleId};
use entaildb_rule::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Column, Shape, Table};
use crate::mapped::{FileInfo, Mapped, PAGE, Region};

const _: () = assert!(cfg!(target_endian = "little"), "columns are mapped as they stand");

/// Columns start at multiples of this, which suits their scores.
const UNIT: usize = size_of::<f64>();
const NEGATED: u32 = 1;
const SCORED: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FactsInfo {
    pub file: FileInfo,
    /// The generation that wrote it, which starts the keys of its copy in RocksDB.
    pub shelf: u64,
    pub facts: u64,
    /// The XXH3 of its pages.
    pub digest: u64,
}

#[derive(Clone)]
pub struct FactFile(pub Arc<Mapped>);

/// Where a table's columns lie.
pub(super) struct Placement<'a> {
    pub rows: usize,
    pub is_scored: bool,
    file: Region<'a>,
    /// For each column, its number of words and its start.
    columns: &'a [[u32; 2]],
}

impl<'a> Placement<'a> {
    /// An empty one if any of it is damaged.
    pub fn column(&self, number: usize, width: usize) -> Column<'a> {
        let read = || {
            let [words, start] = self.columns.get(number)?.map(|figure| figure as usize);
            let (scores, others) =
                (if self.is_scored { self.rows } else { 0 }, self.rows * (width - 1));
            let len = scores * UNIT + (2 * words + 1 + others) * 4;
            let bytes = self.file.slice(start * UNIT, len).bytes().get(..len)?;
            let (scores, numbers) = bytes.split_at(scores * UNIT);
            let (words, rest) = bytemuck::try_cast_slice(numbers).ok()?.split_at(words);
            let (starts, others) = rest.split_at(words.len() + 1);
            let scores = if self.is_scored { bytemuck::try_cast_slice(scores).ok()? } else { &[] };
            Some(Column::mapped(width - 1, [words, starts, others], scores))
        };
        read().unwrap_or_default()
    }
}

impl FactFile {
    /// In the order of their shapes. This reads only the directory.
    pub fn tables(&self) -> impl Iterator<Item = Table<'_>> {
        let file = self.0.body();
        let [len] = file.u32s(0);
        let directory = file.slice(4, len as usize * 4).bytes();
        let mut rest: &[u32] = bytemuck::try_cast_slice(directory).unwrap_or_default();
        std::iter::from_fn(move || {
            let &[head, flags, rows, roles] = rest.split_off(..4)? else { return None };
            let roles = rest.split_off(..roles as usize)?.iter().copied().map(RoleId).collect();
            let shape = Shape { head: HeadId(head), negated: flags & NEGATED != 0, roles };
            let columns = rest.split_off(..2 * shape.width())?.as_chunks().0;
            let placement =
                Placement { rows: rows as usize, is_scored: flags & SCORED != 0, file, columns };
            Some(Table::mapped(shape, placement))
        })
    }
}

/// The pages of a file with these tables, which must be in the order of their shapes.
pub fn encode(tables: &[Table<'_>]) -> Result<Vec<u8>> {
    let entry_len = |table: &Table<'_>| 4 + table.shape.roles.len() + 2 * table.shape.width();
    let len = tables.iter().map(entry_len).sum::<usize>();
    let (mut directory, mut bytes) = (vec![len as u32], vec![0; (1 + len) * 4]);
    bytes.reserve(tables.iter().map(Table::heap_bytes).sum::<usize>() + PAGE);
    for table in tables {
        let Shape { head, negated, roles } = &table.shape;
        let flags = u32::from(*negated) * NEGATED + u32::from(table.is_scored) * SCORED;
        directory.extend([head.0, flags, table.len as u32, roles.len() as u32]);
        directory.extend(roles.iter().map(|role| role.0));
        for column in (0..table.shape.width()).map(|number| table.column(number)) {
            bytes.resize(bytes.len().next_multiple_of(UNIT), 0);
            let start = u32::try_from(bytes.len() / UNIT)
                .map_err(|_| Error::Limit("a layer of facts is past the limit of 32 GiB".into()))?;
            directory.extend([column.words.len() as u32, start]);
            bytes.extend_from_slice(bytemuck::cast_slice(&column.scores));
            for numbers in [&column.words, &column.starts, &column.others] {
                bytes.extend_from_slice(bytemuck::cast_slice(numbers));
            }
        }
    }
    bytes[..directory.len() * 4].copy_from_slice(bytemuck::cast_slice(&directory));
    bytes.resize(bytes.len().next_multiple_of(PAGE), 0);
    Ok(bytes)
}
