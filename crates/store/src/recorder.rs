//! Writing deltas as merge operands of the rules family, and noting their postings.

use entaildb_index::build::{Changes, Observer, RowGroup};
use entaildb_rule::Result;
use entaildb_rule::amount::{Amount, Delta};

use crate::block;
use crate::collect::{Batch, Collector};
use crate::database::{Family, Shelf};
use crate::tables::{Table, Tables};

/// Takes groups in sorted order, for one file.
pub struct Recorder<'a, 't> {
    table: &'a mut Table<'t>,
    batch: Option<Batch>,
    /// The shelf's prefix, and room for a bucket.
    key: Vec<u8>,
    bucket: u16,
    block: Vec<u8>,
    /// The first failure, kept so that adding a group need not be checked.
    written: Result<()>,
}

impl Recorder<'_, '_> {
    /// Writes one file of operands, from the groups that `fill` adds.
    pub fn write(
        tables: &Tables,
        shelf: Shelf,
        postings: Option<&Collector>,
        fill: impl FnOnce(&mut Recorder<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        tables.write(Family::Rules, |table| {
            let mut recorder = Recorder {
                table,
                batch: postings.map(|_| Batch::default()),
                key: [shelf.prefix(), vec![0; 2]].concat(),
                bucket: 0,
                block: Vec::new(),
                written: Ok(()),
            };
            fill(&mut recorder)?;
            recorder.end_block();
            recorder.written?;
            postings.zip(recorder.batch).map_or(Ok(()), |(postings, it)| postings.add(tables, it))
        })
    }

    /// Writes one file of operands, for changes that are in memory.
    pub fn write_changes(
        tables: &Tables,
        shelf: Shelf,
        postings: Option<&Collector>,
        changes: &Changes,
    ) -> Result<()> {
        Recorder::write(tables, shelf, postings, |recorder| {
            for rows in changes.deltas() {
                rows.for_each_group::<Delta>(|group| recorder.observe(&group));
            }
            Ok(())
        })
    }

    fn end_block(&mut self) {
        if !self.block.is_empty() && self.written.is_ok() {
            self.key.splice(self.key.len() - 2.., self.bucket.to_be_bytes());
            self.written = self.table.merge(&self.key, &self.block);
        }
        self.block.clear();
    }
}

impl Observer for Recorder<'_, '_> {
    #[inline(always)]
    fn observe(&mut self, group: &RowGroup<'_, '_, impl Amount>) {
        if group.bucket() != self.bucket {
            self.end_block();
            self.bucket = group.bucket();
        }
        block::encode(&mut self.block, group);
        if let Some(batch) = &mut self.batch {
            batch.add(group);
        }
    }
}
