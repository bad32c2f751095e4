//! The rules that take part in a join, as sparse matrices over integers.
//!
//! A node is a consequent with its variables numbered as in the antecedent where the path began.
//! So `f(a=?x, b=?y)` and `f(a=?y, b=?x)` are two nodes with the same rules leaving them, each
//! under its own numbering, and composing needs no further thought about links.

use std::ops::Range;

use hashbrown::{HashSet, HashTable};
use xxhash_rust::xxh3::xxh3_64;

use super::edges::{Edges, ListId};
use super::kernel::Cell;
use crate::index::build::{WordList, Workshop};
use crate::index::reverse::Outline;
use crate::index::{Snapshot, Vocabulary};
use crate::rule::packed::{HeadId, Key, PARTITIONS, PackedPattern, PackedRule};
use crate::rule::relabel::{Numbering, can_follow};
use crate::{JoinSettings, Result, parallel};

/// Positions in one of the graph's arrays.
pub type Span = Range<u32>;

pub fn slice<'a, T>(items: &'a [T], span: &Span) -> &'a [T] {
    &items[span.start as usize..span.end as usize]
}

/// An antecedent from which some path of two rules leaves.
pub struct Row {
    /// Its position among the graph's antecedents.
    number: u32,
    partition: u32,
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

/// A node, with what a shard will want to know of it.
pub struct Target {
    start: u32,
    pub len: u16,
    pub outline: Outline,
    pub head: HeadId,
}

pub struct Graph {
    pub settings: JoinSettings,
    /// In the order of their groups' hashes.
    pub rows: Vec<Row>,
    antecedents: WordList,
    /// Each row's by falling level.
    pub firsts: Vec<First>,
    /// Later rules of paths; each node's by falling level.
    pub steps: Vec<Cell>,
    /// The nodes, numbered in the order of their words.
    pub targets: Vec<Target>,
    /// Their patterns, and then padding.
    patterns: Vec<u8>,
    /// The steps that leave each target.
    pub onward: Vec<Span>,
    /// The distinct counts, rising. A level is a position here, plus 1.
    counts: Vec<u64>,
}

/// Numbers nodes as they come.
#[derive(Default)]
struct Nodes {
    patterns: WordList,
    /// Each node with its hash.
    table: HashTable<(u32, u32)>,
}

impl Nodes {
    fn spread(hash: u32) -> u64 {
        u64::from(hash) * 0x1_0000_0001
    }

    fn find(&self, pattern: &[u8]) -> Result<u32, u32> {
        let hash = xxh3_64(pattern) as u32;
        let is_it = |&(node, held): &(u32, u32)| {
            held == hash && self.patterns.get(node as usize) == pattern
        };
        self.table.find(Self::spread(hash), is_it).map(|found| found.0).ok_or(hash)
    }

    fn number(&mut self, pattern: &[u8]) -> u32 {
        self.find(pattern).unwrap_or_else(|hash| {
            self.patterns.push(pattern);
            let node = self.patterns.len() as u32 - 1;
            self.table.insert_unique(Self::spread(hash), (node, hash), |it| Self::spread(it.1));
            node
        })
    }

    /// All nodes, in the order of their words.
    fn sorted(&self, vocabulary: &Vocabulary, threads: usize) -> Result<Vec<u32>> {
        let pattern = |node: u32| PackedPattern::from_bytes(self.patterns.get(node as usize));
        let mut keyed: Vec<_> = (0..self.patterns.len() as u32)
            .map(|node| (vocabulary.head_prefix(pattern(node).key), node))
            .collect();
        keyed.sort_unstable_by_key(|it| it.0);
        let tied: Vec<_> = keyed.chunk_by(|a, b| a.0 == b.0).collect();
        let parts: Vec<_> = tied.chunks(256).collect();
        let sorted = parallel::map(threads, parts.len(), |run: &mut Vec<_>, part| {
            let mut nodes = Vec::new();
            for tied in parts[part] {
                run.extend(tied.iter().map(|&(_, node)| (pattern(node), node)));
                run.sort_unstable_by(|a, b| vocabulary.compare_patterns(a.0, b.0));
                nodes.extend(run.drain(..).map(|it| it.1));
            }
            Ok(nodes)
        });
        sorted.map(|parts| parts.concat())
    }
}

/// The steps that leave nodes, worked out once for each node that is asked about.
struct Expander<'e> {
    edges: &'e Edges,
    counts: Vec<u64>,
    nodes: Nodes,
    /// By node; `None` until it is expanded.
    expanded: Vec<Option<Span>>,
    /// Their targets are nodes, not yet renumbered.
    steps: Vec<Cell>,
}

impl Expander<'_> {
    fn level(&self, count: u64) -> u32 {
        self.counts.partition_point(|&known| known <= count) as u32
    }

    /// `list` is what [`Edges::leaving`] gives for `middle`.
    fn steps_from(
        &mut self,
        middle: &[u8],
        (partition, list): ListId,
        scratch: &mut Vec<u8>,
    ) -> Span {
        let node = self.nodes.number(middle) as usize;
        self.expanded.resize(self.nodes.patterns.len(), None);
        if let Some(span) = &self.expanded[node] {
            return span.clone();
        }
        let (part, start) = (&self.edges.parts[partition as usize], self.steps.len() as u32);
        let (antecedent, numbering) = (
            PackedPattern::from_bytes(part.antecedent(list as usize)),
            Numbering::of(PackedPattern::from_bytes(middle).frame),
        );
        for edge in part.edges(list as usize) {
            let consequent = PackedPattern::from_bytes(part.consequent(edge));
            if can_follow(PackedRule { antecedent, consequent }) {
                scratch.clear();
                numbering.undo(consequent, scratch);
                let target = self.nodes.number(scratch);
                self.steps.push(Cell::new(self.level(part.counts[edge]), target));
            }
        }
        self.expanded[node].insert(start..self.steps.len() as u32).clone()
    }
}

impl Graph {
    pub fn new(index: &Snapshot, settings: JoinSettings, workshop: Workshop<'_>) -> Result<Self> {
        let edges = Edges::read(index, settings.min_count, workshop)?;
        let distinct: HashSet<_> =
            edges.parts.iter().flat_map(|part| &part.counts).copied().collect();
        let mut counts = Vec::from_iter(distinct);
        counts.sort_unstable();
        let mut expander = Expander {
            edges: &edges,
            counts,
            nodes: Nodes::default(),
            expanded: Vec::new(),
            steps: Vec::new(),
        };
        let mut graph = Graph {
            settings,
            rows: Vec::new(),
            antecedents: WordList::default(),
            firsts: Vec::new(),
            steps: Vec::new(),
            targets: Vec::new(),
            patterns: Vec::new(),
            onward: Vec::new(),
            counts: Vec::new(),
        };
        graph.add_rows(&mut expander, workshop.threads)?;
        let mut scratch = Vec::new();
        for node in 0..if settings.order > 2 { expander.nodes.patterns.len() } else { 0 } {
            let middle = expander.nodes.patterns.get(node).to_vec();
            if let Some(list) = edges.leaving(&middle, &mut scratch) {
                expander.steps_from(&middle, list, &mut scratch);
            }
        }
        let sorted = expander.nodes.sorted(&index.vocabulary, workshop.threads)?;
        graph.add_targets(expander, &sorted);
        Ok(graph)
    }

    /// Most edges lead nowhere, which all cores find out while one numbers the nodes of the rest.
    fn add_rows(&mut self, expander: &mut Expander<'_>, threads: usize) -> Result<()> {
        let (edges, mut partitions) = (expander.edges, 0..PARTITIONS);
        parallel::pipeline(
            &mut vec![Vec::new(); threads],
            |_| Ok(partitions.next()),
            |scratch, partition| {
                let part = &edges.parts[partition];
                let all = (0..part.lists())
                    .flat_map(|list| part.edges(list).map(move |edge| (list, edge)));
                let leading = all.filter_map(|(list, edge)| {
                    Some((list, edge, edges.leaving(part.consequent(edge), scratch)?))
                });
                Ok((partition, leading.collect::<Vec<_>>()))
            },
            |scratch, (partition, leading)| {
                let part = &edges.parts[partition];
                for list in leading.chunk_by(|a, b| a.0 == b.0) {
                    let start = self.firsts.len() as u32;
                    for &(_, edge, next) in list {
                        let steps = expander.steps_from(part.consequent(edge), next, scratch);
                        self.firsts.extend(
                            (!steps.is_empty())
                                .then(|| First { level: expander.level(part.counts[edge]), steps }),
                        );
                    }
                    if start < self.firsts.len() as u32 {
                        let (number, firsts) =
                            (self.rows.len() as u32, start..self.firsts.len() as u32);
                        self.rows.push(Row {
                            number,
                            partition: partition as u32,
                            firsts,
                            trivial: [None; 2],
                        });
                        self.antecedents.push(part.antecedent(list[0].0));
                    }
                }
                Ok(())
            },
        )
    }

    /// Numbers the nodes anew, in this order.
    fn add_targets(&mut self, expander: Expander<'_>, sorted: &[u32]) {
        let Expander { nodes, expanded, steps, counts, .. } = expander;
        let mut renumbered = vec![0; sorted.len()];
        for (target, &node) in (0..).zip(sorted) {
            let bytes = nodes.patterns.get(node as usize);
            let pattern = PackedPattern::from_bytes(bytes);
            renumbered[node as usize] = target;
            self.targets.push(Target {
                start: self.patterns.len() as u32,
                len: bytes.len() as u16,
                outline: Outline::of(pattern),
                head: pattern.key.head(),
            });
            self.patterns.extend_from_slice(bytes);
            self.onward.push(expanded.get(node as usize).cloned().flatten().unwrap_or_default());
        }
        self.patterns.extend_from_slice(&[0; 16]);
        (self.steps, self.counts) = (steps, counts);
        self.steps
            .iter_mut()
            .for_each(|step| *step = Cell::new(step.level(), renumbered[step.target() as usize]));
        let mut bytes = Vec::new();
        for row in &mut self.rows {
            let antecedent = PackedPattern::from_bytes(self.antecedents.get(row.number as usize));
            let (_, head, constants) = antecedent.key.parts();
            row.trivial = [false, true].map(|negated| {
                bytes.clear();
                Key::write(&mut bytes, negated, head, constants.clone());
                antecedent.frame.append_to(&mut bytes);
                nodes.find(&bytes).ok().map(|node| renumbered[node as usize])
            });
        }
    }

    pub fn rows_of(&self, partitions: Range<usize>) -> &[Row] {
        let from =
            |partition| self.rows.partition_point(|row| (row.partition as usize) < partition);
        &self.rows[from(partitions.start)..from(partitions.end)]
    }

    #[inline]
    pub fn antecedent(&self, row: &Row) -> PackedPattern<'_> {
        PackedPattern::from_bytes(self.antecedents.get(row.number as usize))
    }

    /// A target's pattern, and at least 16 bytes in all.
    #[inline(always)]
    pub fn bytes_from(&self, target: &Target) -> &[u8] {
        &self.patterns[target.start as usize..]
    }

    pub fn pattern(&self, target: u32) -> PackedPattern<'_> {
        PackedPattern::from_bytes(self.bytes_from(&self.targets[target as usize]))
    }

    #[inline(always)]
    pub fn count(&self, level: u32) -> u64 {
        self.counts[level as usize - 1]
    }

    pub fn levels(&self) -> u32 {
        self.counts.len() as u32
    }
}
