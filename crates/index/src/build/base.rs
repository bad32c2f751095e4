//! Writing a layer's base anew, from its old rules and any number of new ones.

use std::ops::Range;

use entaildb_rule::amount::{Amount, Delta};
use entaildb_rule::{Error, Result};

use super::{RowGroup, Rows, ShardBuilder, Workspace, Zeros};
use crate::layer::LayerInfo;
use crate::{Layer, Vocabulary};

/// What wants to see a change's groups as they go by.
pub trait Observer {
    fn observe(&mut self, group: &RowGroup<'_, '_, impl Amount>);
}

impl Observer for () {
    fn observe(&mut self, _: &RowGroup<'_, '_, impl Amount>) {}
}

/// One shard of a new base, which takes the deltas of its partitions in order.
pub struct BaseShard<'a> {
    pub partitions: Range<usize>,
    old: &'a Layer,
    vocabulary: &'a Vocabulary,
    builder: &'a mut ShardBuilder,
}

impl BaseShard<'_> {
    /// Adds the old rules of a partition to its sorted `deltas`, and writes the sums. The observer
    /// sees each group of deltas.
    #[inline(always)]
    pub fn push(
        &mut self,
        partition: usize,
        deltas: &mut Rows,
        observer: &mut impl Observer,
    ) -> Result<()> {
        // With no old rules, one pass over the groups serves both ends.
        let is_first = self.old.segments().next().is_none();
        if !is_first {
            deltas.for_each_group::<Delta>(|group| observer.observe(&group));
            deltas.extend_from(self.old, partition);
            deltas.sort_and_sum(Zeros::Drop);
        }
        if let Some(row) = deltas.iter().find(|row| row.count < 0) {
            return Err(Error::BelowZero {
                rule: self.vocabulary.rule(row.rule()).to_string(),
                count: row.count,
            });
        }
        self.builder.push_rows(deltas, self.vocabulary, &self.old.visibility, |group, total| {
            if is_first {
                observer.observe(group);
            }
            total
        });
        Ok(())
    }
}

/// Folds a layer into one segment, under its present visibility. `fill` pushes each partition of
/// a shard, with at most `added` new rules in all.
pub fn write_base<S: Default>(
    workspace: Workspace<'_>,
    (info, old): (&LayerInfo, &Layer),
    vocabulary: &Vocabulary,
    added: u64,
    fill: impl Fn(&mut S, BaseShard<'_>) -> Result<()> + Sync,
) -> Result<LayerInfo> {
    let (segment, tally) =
        workspace.write_segment(info.tally.rules + added, |scratch, partitions, builder| {
            fill(scratch, BaseShard { partitions, old, vocabulary, builder })
        })?;
    Ok(info.with_base(segment, tally))
}
