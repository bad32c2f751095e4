//! The rules that take part in a join, as sparse matrices over integers.
//!
//! A node is a consequent with its variables numbered as in the antecedent where the path began.
//! So `f(a=?x, b=?y)` and `f(a=?y, b=?x)` are two nodes with the same rules leaving them, each
//! under its own numbering, and composing needs no further thought about links.

use std::ops::Range;

use entaildb_index::build::{WordList, Workspace};
use entaildb_index::reverse::Outline;
use entaildb_index::segment::Segment;
use entaildb_index::{JoinSettings, Snapshot, Vocabulary, parallel};
use entaildb_rule::Result;
use entaildb_rule::packed::{HeadId, Key, PARTITIONS, PackedPattern, PackedRule};
use entaildb_rule::relabel::{Numbering, can_follow};
use hashbrown::HashSet;

use super::edges::{Edges, ListId};
use super::kernel::Reached;
use super::nodes::{Nodes, in_word_order};

/// Positions in one of the graph's arrays.
pub type Span = Range<u32>;

pub fn slice<'a, T>(items: &'a [T], span: &Span) -> &'a [T] {
    &items[span.start as usize..span.end as usize]
}

/// An antecedent from which some path of two rules leaves.
pub struct Source {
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

pub struct JoinGraph {
    pub settings: JoinSettings,
    /// In the order of their groups' hashes.
    pub rows: Vec<Source>,
    antecedents: WordList,
    /// Each row's by falling level.
    pub firsts: Vec<First>,
    /// Later rules of paths; each node's by falling level.
    pub steps: Vec<Reached>,
    /// The nodes.
    pub targets: Vec<Target>,
    /// Their patterns, and then padding.
    patterns: Vec<u8>,
    /// The steps that leave each target.
    pub onward: Vec<Span>,
    /// The distinct counts, rising. A level is a position here, plus 1.
    counts: Vec<u64>,
    blocked: Option<Segment>,
}

/// The steps that leave nodes, worked out once for each node that is asked about.
struct Expander<'e> {
    edges: &'e Edges,
    counts: Vec<u64>,
    nodes: Nodes,
    /// By node; `None` until it is expanded.
    expanded: Vec<Option<Span>>,

    steps: Vec<Reached>,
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
                self.steps.push(Reached::new(self.level(part.counts[edge]), target));
            }
        }
        self.expanded[node].insert(start..self.steps.len() as u32).clone()
    }
}

impl JoinGraph {
    pub fn new(index: &Snapshot, settings: JoinSettings, workspace: Workspace<'_>) -> Result<Self> {
        let edges = Edges::read(index, settings.min_count, workspace)?;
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
        let mut graph = JoinGraph {
            settings,
            rows: Vec::new(),
            antecedents: WordList::default(),
            firsts: Vec::new(),
            steps: Vec::new(),
            targets: Vec::new(),
            patterns: Vec::new(),
            onward: Vec::new(),
            counts: Vec::new(),
            blocked: index.blocked.base.clone(),
        };
        graph.add_rows(&mut expander, workspace.threads)?;
        let mut scratch = Vec::new();
        for node in 0..if settings.order > 2 { expander.nodes.patterns.len() } else { 0 } {
            let middle = expander.nodes.patterns.get(node).to_vec();
            if let Some(list) = edges.leaving(&middle, &mut scratch) {
                expander.steps_from(&middle, list, &mut scratch);
            }
        }
        graph.add_targets(expander);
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
            |(partition, leading)| {
                let scratch = &mut Vec::new();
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
                        self.rows.push(Source {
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

    fn add_targets(&mut self, expander: Expander<'_>) {
        let Expander { nodes, mut expanded, steps, counts, .. } = expander;
        (self.steps, self.counts) = (steps, counts);
        expanded.resize(nodes.patterns.len(), None);
        self.onward = expanded.into_iter().map(Option::unwrap_or_default).collect();
        self.set_patterns(nodes.patterns.iter());
        let mut bytes = Vec::new();
        for row in &mut self.rows {
            let antecedent = PackedPattern::from_bytes(self.antecedents.get(row.number as usize));
            let (_, head, constants) = antecedent.key.parts();
            row.trivial = [false, true].map(|negated| {
                bytes.clear();
                Key::write(&mut bytes, negated, head, constants.clone());
                antecedent.frame.append_to(&mut bytes);
                nodes.find(&bytes).ok()
            });
        }
    }

    fn set_patterns<'a>(&mut self, patterns: impl Iterator<Item = &'a [u8]>) {
        for bytes in patterns {
            let (pattern, start) = (PackedPattern::from_bytes(bytes), self.patterns.len() as u32);
            self.targets.push(Target {
                start,
                len: bytes.len() as u16,
                outline: Outline::of(pattern),
                head: pattern.key.head(),
            });
            self.patterns.extend_from_slice(bytes);
        }
        self.patterns.extend_from_slice(&[0; 16]);
    }

    /// Numbers the targets in the order of their words, so that cells sort as ranked rules do.
    pub fn sort_targets(&mut self, vocabulary: &Vocabulary, threads: usize) -> Result<()> {
        let sorted = in_word_order(
            self.targets.len() as u32,
            |target| self.pattern(target),
            vocabulary,
            threads,
        )?;
        let mut renumbered = vec![0; sorted.len()];
        (0..).zip(&sorted).for_each(|(new, &old)| renumbered[old as usize] = new);
        self.steps.iter_mut().for_each(|step| {
            *step = Reached::new(step.level(), renumbered[step.target() as usize])
        });
        self.rows
            .iter_mut()
            .flat_map(|row| row.trivial.iter_mut().flatten())
            .for_each(|it| *it = renumbered[*it as usize]);
        self.onward = sorted.iter().map(|&old| self.onward[old as usize].clone()).collect();
        let (targets, patterns) =
            (std::mem::take(&mut self.targets), std::mem::take(&mut self.patterns));
        self.set_patterns(
            sorted
                .iter()
                .map(|&old| &targets[old as usize])
                .map(|it| &patterns[it.start as usize..][..it.len.into()]),
        );
        Ok(())
    }

    pub fn rows_of(&self, partitions: Range<usize>) -> &[Source] {
        let from =
            |partition| self.rows.partition_point(|row| (row.partition as usize) < partition);
        &self.rows[from(partitions.start)..from(partitions.end)]
    }

    #[inline]
    pub fn antecedent(&self, row: &Source) -> PackedPattern<'_> {
        PackedPattern::from_bytes(self.antecedents.get(row.number as usize))
    }

    #[inline]
    pub fn drop_blocked(&self, row: &Source, cells: &mut Vec<Reached>) {
        let Some(blocked) = &self.blocked else { return };
        let antecedent = self.antecedent(row);
        let hash = antecedent.key.hash();
        let Some(list) = blocked.list(antecedent, hash) else { return };
        cells.retain(|cell| {
            let consequent = self.bytes_from(&self.targets[cell.target() as usize]);
            blocked.count_in(hash, list, PackedPattern::from_bytes(consequent)).is_none()
        });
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
