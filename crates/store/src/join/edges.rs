//! The first-order rules that take part in a join, and which of them can follow which.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use entaildb_index::build::{WordList, Workspace};
use entaildb_index::layer::LiveGroup;
use entaildb_index::segment::buckets_of;
use entaildb_index::{Snapshot, parallel};
use entaildb_rule::packed::{PARTITIONS, PackedPattern};
use entaildb_rule::relabel::as_antecedent;
use entaildb_rule::{Error, Result};
use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

/// What an edge costs while the graph is being built, with its share of the nodes and rows.
const BYTES_AN_EDGE: usize = 128;

/// One partition's edges, by group and then ranked. The patterns are copied, as they lie far apart.
#[derive(Default)]
pub struct EdgePartition {
    antecedents: WordList,
    /// For each antecedent, its hash and where its edges end.
    lists: Vec<(u64, usize)>,
    consequents: WordList,
    pub counts: Vec<u64>,
}

impl EdgePartition {
    pub fn lists(&self) -> usize {
        self.lists.len()
    }

    pub fn antecedent(&self, list: usize) -> &[u8] {
        self.antecedents.get(list)
    }

    pub fn edges(&self, list: usize) -> Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.lists[before].1)..self.lists[list].1
    }

    pub fn consequent(&self, edge: usize) -> &[u8] {
        self.consequents.get(edge)
    }

    fn read(index: &Snapshot, partition: usize, min_count: u64) -> EdgePartition {
        let (layer, mut groups) = (index.order1(), Vec::<LiveGroup<'_>>::new());
        layer.for_each_group(buckets_of(partition), |group| {
            groups.extend((group.total() >= min_count.into()).then_some(group))
        });
        if layer.overlay.is_some() {
            groups.sort_by_cached_key(|group| (group.key().hash().order(), group.key().0));
        }
        let (mut part, mut members, mut bytes) = (EdgePartition::default(), Vec::new(), Vec::new());
        let mut push = |patterns: &mut WordList, pattern: PackedPattern<'_>| {
            bytes.clear();
            pattern.write(&mut bytes);
            patterns.push(&bytes);
        };
        for group in groups {
            group.ranked(
                |member| layer.admits(group.key(), member, min_count),
                &index.vocabulary,
                &layer.visibility,
                &mut members,
            );
            members.retain(|member| !member.frame.has_marks());
            for list in members.chunk_by(|a, b| a.same_list(b)) {
                list.iter().for_each(|member| push(&mut part.consequents, member.consequent));
                part.counts.extend(list.iter().map(|member| member.count));
                push(&mut part.antecedents, list[0].rule(group.key()).antecedent);
                part.lists.push((xxh3_64(part.antecedent(part.lists())), part.counts.len()));
            }
        }
        part
    }
}

/// A partition, and one of its lists.
pub type ListId = (u32, u32);

pub struct Edges {
    pub parts: Vec<EdgePartition>,
    by_antecedent: HashTable<ListId>,
}

impl Edges {
    pub fn read(index: &Snapshot, min_count: u64, workspace: Workspace<'_>) -> Result<Edges> {
        let found = AtomicUsize::new(0);
        let parts = parallel::map(workspace.threads, PARTITIONS, |_: &mut (), partition| {
            let part = EdgePartition::read(index, partition, min_count);
            if found.fetch_add(part.counts.len(), Relaxed) + part.counts.len()
                > (workspace.memory / BYTES_AN_EDGE).min(1 << 28)
            {
                return Err(Error::Limit(format!(
                    "the rules with a count of at least {min_count} need more than the {} allowed; \
                     raise the option `memory` or the option `min_count`",
                    bytesize::ByteSize(workspace.memory as u64)
                )));
            }
            Ok(part)
        })?;
        let mut by_antecedent =
            HashTable::with_capacity(parts.iter().map(EdgePartition::lists).sum());
        let hash = |&(partition, list): &ListId| parts[partition as usize].lists[list as usize].0;
        for list in (0..).zip(&parts).flat_map(|(partition, part)| {
            (0..part.lists() as u32).map(move |list| (partition, list))
        }) {
            by_antecedent.insert_unique(hash(&list), list, hash);
        }
        Ok(Edges { parts, by_antecedent })
    }

    /// The list whose antecedent is this consequent, but for the numbers of its variables.
    pub fn leaving(&self, consequent: &[u8], scratch: &mut Vec<u8>) -> Option<ListId> {
        scratch.clear();
        as_antecedent(PackedPattern::from_bytes(consequent), scratch);
        let is_it = |&(partition, list): &ListId| {
            self.parts[partition as usize].antecedent(list as usize) == scratch
        };
        self.by_antecedent.find(xxh3_64(scratch), is_it).copied()
    }
}
