//! Writing deltas as merge operands of the rules family, and noting their postings.

use super::block;
use super::collect::{Batch, Collector};
use super::database::{Family, bucket_key};
use super::tables::{Table, Tables};
use crate::Result;
use crate::index::build::RowGroup;

/// Takes groups in sorted order, for one file.
pub struct Recorder<'a, 't> {
    table: &'a mut Table<'t>,
    batch: Batch,
    bucket: u16,
    block: Vec<u8>,
    /// The first failure, kept so that adding a group need not be checked.
    written: Result<()>,
}

impl Recorder<'_, '_> {
    /// Writes one file of operands, from the groups that `fill` adds.
    pub fn write(
        tables: &Tables,
        postings: &Collector,
        fill: impl FnOnce(&mut Recorder<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        tables.write(Family::Rules, |table| {
            let mut recorder = Recorder {
                table,
                batch: Batch::default(),
                bucket: 0,
                block: Vec::new(),
                written: Ok(()),
            };
            fill(&mut recorder)?;
            recorder.end_block();
            recorder.written.and_then(|()| postings.add(tables, recorder.batch))
        })
    }

    #[inline(always)]
    pub fn add(&mut self, group: &RowGroup<'_, '_>) {
        if group.bucket() != self.bucket {
            self.end_block();
            self.bucket = group.bucket();
        }
        block::encode(&mut self.block, group);
        self.batch.add(group);
    }

    fn end_block(&mut self) {
        if !self.block.is_empty() && self.written.is_ok() {
            self.written = self.table.merge(&bucket_key(self.bucket), &self.block);
        }
        self.block.clear();
    }
}
