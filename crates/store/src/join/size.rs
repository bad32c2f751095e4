//! Knowing that a join is too large before writing any of it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use entaildb_index::{Vocabulary, parallel};
use entaildb_rule::packed::PARTITIONS;
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;

use super::graph::{JoinGraph, Source, Span, slice};
use super::kernel::{Kernel, Reached};

/// Paths to follow in counting a join exactly: a few seconds' work.
const COUNTING_BUDGET: u64 = 2_000_000_000;

pub const HUBS_NAMED: usize = 3;

/// Counts paths, each of which gives at most one rule, over the edges above some level.
struct Paths<'g> {
    graph: &'g JoinGraph,
    above: u32,
    /// By the start of a node's steps, the paths of two rules that leave it.
    two_from: HashMap<u32, u64>,
}

impl<'g> Paths<'g> {
    fn new(graph: &'g JoinGraph, above: u32) -> Self {
        let mut paths = Paths { graph, above, two_from: HashMap::new() };
        if graph.settings.order > 2 {
            let onward =
                |step: &Reached| paths.steps(&graph.onward[step.target() as usize]).len() as u64;
            let nodes = graph.onward.iter().filter(|span| !span.is_empty());
            paths.two_from = nodes
                .map(|span| (span.start, paths.steps(span).iter().map(onward).sum()))
                .collect();
        }
        paths
    }

    fn steps(&self, span: &Span) -> &'g [Reached] {
        let steps = slice(&self.graph.steps, span);
        &steps[..steps.partition_point(|step| step.level() > self.above)]
    }

    /// At most how many rules a row has in order 2, and in order 3.
    fn bound(&self, row: &Source) -> [u64; 2] {
        let firsts =
            slice(&self.graph.firsts, &row.firsts).iter().take_while(|it| it.level > self.above);
        let paths = firsts.fold([0u64; 2], |[two, three], first| {
            let longer = self.two_from.get(&first.steps.start).copied().unwrap_or(0);
            [two + self.steps(&first.steps).len() as u64, three.saturating_add(longer)]
        });
        paths.map(|paths| paths.min(self.graph.onward.len() as u64))
    }
}

/// At most how many rules orders 2 and 3 have, if only the edges above a level take part.
pub fn bounds(graph: &JoinGraph, above: u32) -> [u64; 2] {
    let paths = Paths::new(graph, above);
    graph
        .rows
        .iter()
        .map(|row| paths.bound(row))
        .fold([0; 2], |sum, row| [sum[0] + row[0], sum[1] + row[1]])
}

/// Refuses a join that passes its limit. Where the bound leaves doubt, rows are counted exactly
/// for as long as the budget lasts.
pub fn check(
    graph: &JoinGraph,
    bounds: &[u64; 2],
    vocabulary: &Vocabulary,
    threads: usize,
) -> Result<()> {
    let (limit, bound) = (graph.settings.max_rules, bounds.iter().sum());
    if bound <= limit {
        return Ok(());
    }
    let (paths, counted, work) = (Paths::new(graph, 0), AtomicU64::new(0), AtomicU64::new(0));
    let sizes = parallel::map(threads, PARTITIONS, |kernel: &mut Kernel, partition| {
        let size = |row| {
            if counted.load(Relaxed) > limit || work.load(Relaxed) > COUNTING_BUDGET {
                return paths.bound(row).iter().sum();
            }
            let size = (2..=graph.settings.order)
                .map(|order| kernel.row(graph, row, order).len() as u64)
                .sum();
            counted.fetch_add(size, Relaxed);
            work.fetch_add(std::mem::take(&mut kernel.work), Relaxed);
            size
        };
        Ok(graph.rows_of(partition..partition + 1).iter().map(size).sum::<u64>())
    })?;
    if sizes.into_iter().sum::<u64>() <= limit {
        return Ok(());
    }
    Err(Error::JoinTooLarge {
        bound,
        is_floor: false,
        limit,
        hubs: hubs(graph, vocabulary),
        min_count: fitting_min_count(graph),
    })
}

/// The patterns that most paths pass through, with the rules that enter and leave each.
fn hubs(graph: &JoinGraph, vocabulary: &Vocabulary) -> Vec<(String, u64, u64)> {
    let mut entering: HashMap<u32, u64> = HashMap::new();
    graph.firsts.iter().for_each(|first| *entering.entry(first.steps.start).or_default() += 1);
    let nodes = (0..).zip(&graph.onward).filter(|(_, steps)| !steps.is_empty());
    let mut hubs: Vec<_> = nodes
        .filter_map(|(node, steps)| Some((node, *entering.get(&steps.start)?, steps.len() as u64)))
        .collect();
    hubs.sort_by_key(|&(_, entering, leaving)| std::cmp::Reverse(entering * leaving));
    let name = |node| vocabulary.pattern(graph.pattern(node)).to_string();
    hubs.into_iter()
        .take(HUBS_NAMED)
        .map(|(node, entering, leaving)| (name(node), entering, leaving))
        .collect()
}

/// The least `min_count` whose bound is within the limit.
pub fn fitting_min_count(graph: &JoinGraph) -> u64 {
    if bounds(graph, 0).iter().sum::<u64>() <= graph.settings.max_rules {
        return graph.settings.min_count;
    }
    let levels: Vec<_> = (1..graph.levels()).collect();
    let too_low = levels.partition_point(|&above| {
        bounds(graph, above).iter().sum::<u64>() > graph.settings.max_rules
    });
    graph.count(too_low as u32 + 1) + 1
}
