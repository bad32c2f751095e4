//! The rules that take part in a join, as sparse matrices over integers.
//!
//! A node is a consequent with its variables numbered as in the antecedent where the path began.
//! So `f(a=?x, b=?y)` and `f(a=?y, b=?x)` are two nodes with the same rules leaving them, each
//! under its own numbering, and composing needs no further thought about links.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::kernel::Cell;
use crate::index::Snapshot;
use crate::index::build::{WordList, Workshop};
use crate::index::group::Member;
use crate::index::segment::buckets_of;
use crate::rule::packed::{Key, PARTITIONS, PackedPattern};
use crate::rule::relabel::{as_antecedent, can_follow};
use crate::{Error, JoinSettings, Result, parallel};

/// What an edge costs while the graph is being built, with its share of the nodes and rows.
const BYTES_AN_EDGE: usize = 200;

/// Positions in one of the graph's arrays.
pub type Span = Range<u32>;

pub fn slice<'a, T>(items: &'a [T], span: &Span) -> &'a [T] {
    &items[span.start as usize..span.end as usize]
}

/// An antecedent from which some path of two rules leaves.
pub struct Row<'a> {
    pub antecedent: PackedPattern<'a>,
    partition: usize,
    pub firsts: Span,
    /// The targets that are the antecedent itself, with and without `not`.
    pub trivial: [Option<u32>; 2],
}

/// The first rule of a path.
pub struct First {
    pub level: u32,
    /// The rules that can follow it.
    pub steps: Span,
}

pub struct Graph<'a> {
    pub settings: JoinSettings,
    /// In the order of their groups' hashes.
    pub rows: Vec<Row<'a>>,
    /// Each row's by falling level.
    pub firsts: Vec<First>,
    /// Later rules of paths; each node's by falling level.
    pub steps: Vec<Cell>,
    /// The nodes, numbered in the order of their words.
    targets: WordList,
    /// The steps that leave each target.
    pub onward: Vec<Span>,
    /// The distinct counts, rising. A level is a position here, plus 1.
    counts: Vec<u64>,
}

/// Numbers nodes as they come.
#[derive(Default)]
struct Nodes {
    patterns: WordList,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Nodes {
    fn find(&self, pattern: &[u8]) -> Option<u32> {
        self.table
            .find(self.hasher.hash_one(pattern), |&node| {
                self.patterns.get(node as usize) == pattern
            })
            .copied()
    }

    fn number(&mut self, pattern: &[u8]) -> u32 {
        self.find(pattern).unwrap_or_else(|| {
            let Nodes { patterns, table, hasher } = self;
            patterns.push(pattern);
            let hash = |node: &u32| hasher.hash_one(patterns.get(*node as usize));
            *table.insert_unique(hasher.hash_one(pattern), patterns.len() as u32 - 1, hash).get()
        })
    }
}

/// The edges of one partition, by group and then ranked.
type Edges<'a> = Vec<(Key<'a>, Member<'a>)>;

fn lists<'e, 'a>(
    edges: &'e Edges<'a>,
) -> impl Iterator<Item = (PackedPattern<'a>, &'e [(Key<'a>, Member<'a>)])> {
    let lists = edges.chunk_by(|a, b| a.0 == b.0 && a.1.same_list(&b.1));
    lists.map(|list| (list[0].1.rule(list[0].0).antecedent, list))
}

fn read_edges<'a>(
    index: &'a Snapshot,
    min_count: u64,
    workshop: Workshop<'_>,
) -> Result<Vec<Edges<'a>>> {
    let (layer, found) = (&index.layers[0], std::sync::atomic::AtomicUsize::new(0));
    parallel::map(workshop.threads, PARTITIONS, |members: &mut Vec<_>, partition| {
        let mut edges = Edges::new();
        layer.for_each_group(buckets_of(partition), |group| {
            if group.total() >= min_count.into() {
                group.ranked(
                    |member| layer.admits(member, min_count),
                    &index.vocabulary,
                    layer.visibility,
                    members,
                );
                edges.extend(members.iter().map(|&member| (group.key(), member)));
            }
        });
        if layer.overlay.is_some() {
            edges.sort_by_cached_key(|(key, _)| (key.hash().order(), key.0));
        }
        edges.shrink_to_fit();
        let found =
            found.fetch_add(edges.len(), std::sync::atomic::Ordering::Relaxed) + edges.len();
        if found > (workshop.memory / BYTES_AN_EDGE).min(1 << 28) {
            return Err(Error::Limit(format!(
                "the rules with a count of at least {min_count} need more than the {} allowed; \
                 raise --memory or the join's --min-count",
                bytesize::ByteSize(workshop.memory as u64)
            )));
        }
        Ok(edges)
    })
}

/// The steps that leave nodes, worked out once for each node that is asked about.
struct Expander<'e, 'a> {
    leaving: HashMap<PackedPattern<'a>, &'e [(Key<'a>, Member<'a>)]>,
    counts: Vec<u64>,
    nodes: Nodes,
    /// By node; `None` until it is expanded.
    expanded: Vec<Option<Span>>,
    /// Their targets are nodes, not yet renumbered.
    steps: Vec<Cell>,
    scratch: Vec<u8>,
}

impl Expander<'_, '_> {
    fn level(&self, count: u64) -> u32 {
        self.counts.partition_point(|&known| known <= count) as u32
    }

    fn steps_from(&mut self, middle: PackedPattern<'_>) -> Span {
        self.scratch.clear();
        let numbering = as_antecedent(middle, &mut self.scratch);
        // Most consequents are no rule's antecedent, and need never become nodes.
        let Some(&edges) = self.leaving.get(&PackedPattern::from_bytes(&self.scratch)) else {
            return 0..0;
        };
        self.scratch.clear();
        middle.write(&mut self.scratch);
        let node = self.nodes.number(&self.scratch) as usize;
        self.expanded.resize(self.nodes.patterns.len(), None);
        if let Some(span) = &self.expanded[node] {
            return span.clone();
        }
        let start = self.steps.len() as u32;
        for (_, second) in edges.iter().filter(|(key, second)| can_follow(second.rule(*key))) {
            self.scratch.clear();
            numbering.undo(second.consequent, &mut self.scratch);
            let target = self.nodes.number(&self.scratch);
            self.steps.push(Cell::new(self.level(second.count), target));
        }
        self.expanded[node].insert(start..self.steps.len() as u32).clone()
    }
}

impl<'a> Graph<'a> {
    pub fn new(
        index: &'a Snapshot,
        settings: JoinSettings,
        workshop: Workshop<'_>,
    ) -> Result<Self> {
        let edges = read_edges(index, settings.min_count, workshop)?;
        let distinct: hashbrown::HashSet<_> =
            edges.iter().flatten().map(|(_, member)| member.count).collect();
        let mut counts: Vec<_> = distinct.into_iter().collect();
        counts.sort_unstable();
        let mut leaving = HashMap::with_capacity(edges.iter().map(Vec::len).sum());
        leaving.extend(edges.iter().flat_map(lists));
        let mut expander = Expander {
            leaving,
            counts,
            nodes: Nodes::default(),
            expanded: Vec::new(),
            steps: Vec::new(),
            scratch: Vec::new(),
        };

        let (mut rows, mut firsts) = (Vec::new(), Vec::new());
        for (partition, edges) in edges.iter().enumerate() {
            for (antecedent, list) in lists(edges) {
                let start = firsts.len() as u32;
                for (_, first) in list {
                    let steps = expander.steps_from(first.consequent);
                    firsts.extend(
                        (!steps.is_empty())
                            .then(|| First { level: expander.level(first.count), steps }),
                    );
                }
                let firsts = start..firsts.len() as u32;
                rows.extend((!firsts.is_empty()).then_some(Row {
                    antecedent,
                    partition,
                    firsts,
                    trivial: [None; 2],
                }));
            }
        }
        if settings.order > 2 {
            for node in 0..expander.nodes.patterns.len() {
                let pattern = expander.nodes.patterns.get(node).to_vec();
                expander.steps_from(PackedPattern::from_bytes(&pattern));
            }
        }

        let Expander { nodes, mut expanded, mut steps, mut scratch, counts, .. } = expander;
        expanded.resize(nodes.patterns.len(), None);
        let pattern = |node: u32| PackedPattern::from_bytes(nodes.patterns.get(node as usize));
        let mut ordered: Vec<_> = (0..nodes.patterns.len() as u32)
            .map(|node| (index.vocabulary.head_prefix(pattern(node).key), node))
            .collect();
        ordered.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0)
                .then_with(|| index.vocabulary.compare_patterns(pattern(a.1), pattern(b.1)))
        });
        let (mut targets, mut onward, mut renumbered) =
            (WordList::default(), Vec::new(), vec![0; ordered.len()]);
        for (target, &(_, node)) in (0..).zip(&ordered) {
            renumbered[node as usize] = target;
            targets.push(nodes.patterns.get(node as usize));
            onward.push(expanded[node as usize].clone().unwrap_or_default());
        }
        steps
            .iter_mut()
            .for_each(|step| *step = Cell::new(step.level(), renumbered[step.target() as usize]));
        for row in &mut rows {
            let (_, head, constants) = row.antecedent.key.parts();
            row.trivial = [false, true].map(|negated| {
                scratch.clear();
                Key::write(&mut scratch, negated, head, constants.clone());
                scratch.extend_from_slice(row.antecedent.frame.0);
                nodes.find(&scratch).map(|node| renumbered[node as usize])
            });
        }
        Ok(Graph { settings, rows, firsts, steps, targets, onward, counts })
    }

    pub fn rows_of(&self, partitions: Range<usize>) -> &[Row<'a>] {
        let from = |partition| self.rows.partition_point(|row| row.partition < partition);
        &self.rows[from(partitions.start)..from(partitions.end)]
    }

    #[inline]
    pub fn target(&self, target: u32) -> PackedPattern<'_> {
        PackedPattern::from_bytes(self.targets.get(target as usize))
    }

    #[inline]
    pub fn count(&self, level: u32) -> u64 {
        self.counts[level as usize - 1]
    }

    pub fn levels(&self) -> u32 {
        self.counts.len() as u32
    }
}
