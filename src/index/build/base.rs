//! Writing a layer's base anew, from its old rules and any number of new ones.

use std::ops::Range;

use super::{Rows, ShardBuilder, Workshop, Zeros};
use crate::index::layer::LayerInfo;
use crate::index::manifest::Stack;
use crate::index::{Layer, Snapshot, Vocabulary};
use crate::{Error, Result};

/// One shard of a new base, which takes the deltas of its partitions in order.
pub struct BaseShard<'a> {
    pub partitions: Range<usize>,
    old: &'a Layer,
    vocabulary: &'a Vocabulary,
    builder: &'a mut ShardBuilder,
}

impl BaseShard<'_> {
    /// Adds the old rules of a partition to its sorted `deltas`, and writes the sums.
    pub fn push(&mut self, partition: usize, deltas: &mut Rows) -> Result<()> {
        let fresh = deltas.len();
        deltas.extend_from(self.old, partition);
        if deltas.len() > fresh {
            deltas.sort_and_sum(Zeros::Drop);
        }
        if let Some(row) = deltas.iter().find(|row| row.count < 0) {
            let rule = self.vocabulary.rule(row.rule()).to_string();
            return Err(Error::BelowZero { rule, count: row.count });
        }
        self.builder.push_rows(deltas, self.vocabulary, self.old.visibility, |_, total| total);
        Ok(())
    }
}

/// Folds a layer into one segment, under its present visibility. `fill` pushes each partition of
/// a shard, with at most `added` new rules in all.
pub fn write_base<S: Default>(
    workshop: Workshop<'_>,
    index: &Snapshot,
    position: usize,
    added: u64,
    fill: impl Fn(&mut S, BaseShard<'_>) -> Result<()> + Sync,
) -> Result<LayerInfo> {
    let (info, old, vocabulary) =
        (&index.manifest.layers[position], &index.layers[position], &index.vocabulary);
    let (segment, tally) =
        workshop.write_segment(info.tally.rules + added, |scratch, partitions, builder| {
            fill(scratch, BaseShard { partitions, old, vocabulary, builder })
        })?;
    let segments = Stack { base: Some(segment), ..Stack::default() };
    Ok(LayerInfo { name: info.name.clone(), segments, lowered: false, tally })
}
