//! Writing a few changed rules over a layer's base.

use entaildb_rule::packed::{PARTITIONS, PackedRule};
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;

use super::{Rows, Workspace, Zeros};
use crate::layer::{LayerInfo, Tally};
use crate::manifest::Stack;
use crate::segment::buckets_of;
use crate::{Snapshot, Visibility, parallel};

/// A rule with its count before and after.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub rule: PackedRule<'a>,
    pub old: u64,
    pub new: u64,
}

#[derive(Default)]
struct Partition {
    deltas: Rows,
    /// For each delta, the old count and whether the overlay holds it.
    old: Vec<(u64, bool)>,
}

impl Partition {
    fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let pairs = self.deltas.iter().zip(&self.old);
        pairs.map(|(row, &(old, _))| Change {
            rule: row.rule(),
            old,
            new: old.wrapping_add_signed(row.count),
        })
    }
}

/// Changes to one layer, few enough to hold in memory.
pub struct Changes(Vec<Partition>);

impl Changes {
    /// Looks up the old counts of the sorted deltas that `deltas` gives for each partition.
    pub fn look_up<S: Default>(
        threads: usize,
        index: &Snapshot,
        position: usize,
        deltas: impl Fn(&mut S, usize) -> Result<Rows> + Sync,
    ) -> Result<Changes> {
        let (layer, vocabulary) = (&index.layers[position], &index.vocabulary);
        let partitions = parallel::map(threads, PARTITIONS, |scratch, partition| {
            let deltas = deltas(scratch, partition)?;
            let old = deltas.iter().map(|row| {
                let (rule, hash) = (row.rule(), row.key().hash());
                let overlaid = layer.overlay.as_ref().and_then(|overlay| overlay.count(rule, hash));
                let old = overlaid.or_else(|| layer.base.as_ref()?.count(rule, hash)).unwrap_or(0);
                match (old as i64).wrapping_add(row.count) {
                    count @ ..0 => {
                        Err(Error::BelowZero { rule: vocabulary.rule(rule).to_string(), count })
                    }
                    _ => Ok((old, overlaid.is_some())),
                }
            });
            Ok(Partition { old: old.collect::<Result<_>>()?, deltas })
        });
        partitions.map(Changes)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|partition| partition.deltas.len()).sum()
    }

    pub fn deltas(&self) -> impl Iterator<Item = &Rows> {
        self.0.iter().map(|partition| &partition.deltas)
    }

    pub fn iter(&self) -> impl Iterator<Item = Change<'_>> {
        self.0.iter().flat_map(Partition::changes)
    }
}

/// Writes the layer's overlay anew, with `changes` in it.
pub fn write_overlay(
    workspace: Workspace<'_>,
    index: &Snapshot,
    position: usize,
    changes: &Changes,
) -> Result<LayerInfo> {
    let (info, layer, vocabulary) =
        (&index.manifest.layers[position], &index.layers[position], &index.vocabulary);
    if changes.len() == 0 {
        return Ok(info.clone());
    }
    let tally = parking_lot::Mutex::new(info.tally);
    let rules = info.segments.overlay.as_ref().map_or(0, |it| it.rules()) + changes.len() as u64;
    let (segment, written) =
        workspace.write_segment(rules, |rows: &mut Rows, partitions, shard| {
            let mut totals = HashMap::new();
            for number in partitions {
                rows.clear();
                totals.clear();
                for group in layer.overlay.iter().flat_map(|it| it.groups(buckets_of(number))) {
                    let order = group.key.hash().order();
                    totals.insert(group.key, group.total());
                    group
                        .members()
                        .for_each(|it| rows.push(order, it.rule(group.key), it.count as i64));
                }
                let (partition, mut difference) = (&changes.0[number], Tally::default());
                let placed = partition.deltas.iter().zip(&partition.old);
                for (change, (delta, &(_, overlaid))) in partition.changes().zip(placed) {
                    rows.push(
                        delta.order,
                        change.rule,
                        if overlaid { delta.count } else { change.new as i64 },
                    );
                    let key = change.rule.antecedent.key;
                    let total = totals
                        .entry(key)
                        .or_insert_with(|| layer.group(key).map_or(0, |it| it.total()));
                    difference = difference.plus(apply(change, &layer.visibility, total));
                }
                rows.sort_and_sum(Zeros::Keep);
                shard.push_rows(rows, vocabulary, &layer.visibility, |group, _| {
                    totals.get(&group.key).map_or(0, |it| *it)
                });
                let mut tally = tally.lock();
                *tally = tally.plus(difference);
            }
            Ok(())
        })?;
    Ok(LayerInfo {
        segments: Stack {
            base: info.segments.base.clone(),
            overlay: Some(segment),
            rewritten: info.segments.rewritten + written.rules,
        },
        lowered: info.lowered || changes.iter().any(|change| change.new < change.old),
        tally: tally.into_inner(),
        ..info.clone()
    })
}

/// Updates a group's total, and gives the difference that the change makes to the layer's tally.
fn apply(change: Change<'_>, visibility: &Visibility, total: &mut u128) -> Tally {
    let share = |count| visibility.share(count, change.rule);
    let step = |before: bool, after: bool| u64::from(after).wrapping_sub(before.into());
    let is_hidden = |count| count > 0 && share(count) == 0;
    let had_total = *total > 0;
    *total = (*total + share(change.new)).wrapping_sub(share(change.old));
    Tally {
        rules: step(change.old > 0, change.new > 0),
        hidden: step(is_hidden(change.old), is_hidden(change.new)),
        groups: step(had_total, *total > 0),
        count: u128::from(change.new).wrapping_sub(change.old.into()),
    }
}

impl LayerInfo {
    /// Whether rewriting the overlay has by now cost as much as writing a new base would.
    /// That takes `overhead`, in rules written, on top of the base's own.
    pub fn is_due_to_fold(&self, overhead: u64) -> bool {
        self.segments.rewritten
            > overhead + self.segments.base.as_ref().map_or(0, |base| base.rules())
    }
}
