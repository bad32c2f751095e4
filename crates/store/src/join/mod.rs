//! Higher orders: `order(k+1)` is `order(k)` followed by `order1`.
//!
//! Over patterns as nodes, that is a sparse matrix product with `min` along a path and `max` over
//! paths. `edges` and `graph` make the matrices, `kernel` multiplies them a row at a time, and `size` refuses
//! a product that is too large, unless `excess` has done so before. `delta` keeps the result current from the index alone.

#[cfg(feature = "internals")]
pub mod bench;
mod delta;
mod edges;
mod excess;
mod graph;
mod kernel;
mod nodes;
mod rederive;
mod size;

use std::ops::Range;

use entaildb_index::build::verify::Digest;
use entaildb_index::build::{ShardRule, Workspace};
use entaildb_index::layer::{LayerInfo, LayerKind};
use entaildb_index::reverse::Outline;
use entaildb_index::settings::ORDERS;
use entaildb_index::{JoinSettings, Snapshot, parallel};
use entaildb_rule::Result;
use entaildb_rule::packed::{Frame, HeadId, Key, PARTITIONS, PackedPattern, PackedRule};

use graph::Target;

pub use delta::Delta;
pub use graph::JoinGraph;
pub use kernel::Kernel;

/// Whether the result may be too large.
#[derive(Clone, Copy, PartialEq)]
pub enum Sizing {
    Check,
    /// The same rules were accepted before.
    Known,
}

/// Writes the derived layers at these positions, from `order1` alone.
pub fn build(
    index: &Snapshot,
    settings: JoinSettings,
    positions: Range<usize>,
    sizing: Sizing,
    workspace: Workspace<'_>,
) -> Result<Vec<LayerInfo>> {
    if sizing == Sizing::Check {
        excess::refuse(index, settings, workspace)?;
    }
    let mut graph = JoinGraph::new(index, settings, workspace)?;
    let bounds = size::bounds(&graph, 0);
    if sizing == Sizing::Check {
        size::check(&graph, &bounds, &index.vocabulary, workspace.threads)?;
    }
    graph.sort_targets(&index.vocabulary, workspace.threads)?;
    let layers = positions.map(|position| {
        let (segment, tally) = workspace.write_segment(
            bounds[position - 1],
            |(kernel, members): &mut (Kernel, Vec<_>), partitions, shard| {
                for_each_group(
                    &graph,
                    kernel,
                    members,
                    partitions,
                    position + 1,
                    |key, members| {
                        shard.push_group(
                            key,
                            members.iter().map(|member| u128::from(member.count)).sum(),
                            members,
                        );
                    },
                );
                Ok(())
            },
        )?;
        Ok(LayerInfo::new(ORDERS[position], LayerKind::Derived).with_base(segment, tally))
    });
    layers.collect::<Result<_>>().and_then(|layers| index.intact().map(|()| layers))
}

/// What each derived layer's rules must come to.
pub fn digests(
    index: &Snapshot,
    settings: JoinSettings,
    workspace: Workspace<'_>,
) -> Result<Vec<Digest>> {
    let graph = JoinGraph::new(index, settings, workspace)?;
    let digest = |order| {
        let parts = parallel::map(
            workspace.threads,
            PARTITIONS,
            |(kernel, members, scratch): &mut (Kernel, Vec<_>, Vec<u8>), partition| {
                let mut digest = Digest::default();
                for_each_group(
                    &graph,
                    kernel,
                    members,
                    partition..partition + 1,
                    order,
                    |key, members| {
                        members
                            .iter()
                            .for_each(|member| digest.add(member.rule(key), member.count, scratch));
                    },
                );
                Ok(digest)
            },
        );
        parts.map(|parts| parts.into_iter().sum())
    };
    (2..=settings.order).map(digest).collect()
}

/// A derived rule within its group.
struct Derived<'g> {
    graph: &'g JoinGraph,
    frame: Frame<'g>,
    target: &'g Target,
    count: u64,
}

impl<'g> Derived<'g> {
    fn rule(&self, key: Key<'g>) -> PackedRule<'g> {
        let consequent = PackedPattern::from_bytes(self.graph.bytes_from(self.target));
        PackedRule { antecedent: PackedPattern { key, frame: self.frame }, consequent }
    }
}

impl ShardRule for Derived<'_> {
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
        self.target.len.into()
    }

    #[inline(always)]
    fn write_consequent(&self, out: &mut Vec<u8>) -> (HeadId, Outline) {
        let (bytes, len) = (self.graph.bytes_from(self.target), self.consequent_len());
        let end = out.len() + len;
        // A copy of fixed size, cut back, is much faster than one of variable size.
        if len <= 16 {
            out.extend_from_slice(&bytes[..16])
        } else {
            out.extend_from_slice(&bytes[..len])
        }
        out.truncate(end);
        (self.target.head, self.target.outline)
    }
}

/// Passes on the ranked rules of each derived group of some partitions, in the order of the hashes.
fn for_each_group<'g>(
    graph: &'g JoinGraph,
    kernel: &mut Kernel,
    members: &mut Vec<Derived<'g>>,
    partitions: Range<usize>,
    order: usize,
    mut visit: impl FnMut(Key<'g>, &[Derived<'g>]),
) {
    for rows in graph
        .rows_of(partitions)
        .chunk_by(|a, b| graph.antecedent(a).key == graph.antecedent(b).key)
    {
        members.clear();
        for row in rows {
            let (cells, frame) = (kernel.row(graph, row, order), graph.antecedent(row).frame);
            cells.sort_unstable();
            members.extend(cells.iter().map(|cell| Derived {
                graph,
                frame,
                target: &graph.targets[cell.target() as usize],
                count: graph.count(cell.level()),
            }));
        }
        if !members.is_empty() {
            visit(graph.antecedent(&rows[0]).key, members);
        }
    }
}
