//! The join's kernel on its own, for comparison with a sparse matrix library.

use std::time::{Duration, Instant};

use entaildb_index::build::Workspace;
use entaildb_index::{Index, JoinSettings, parallel};
use entaildb_rule::Result;
use entaildb_rule::packed::PARTITIONS;

use super::{JoinGraph, Kernel};

/// A sparse matrix as rows, columns and values.
pub type Triples = Vec<[u64; 3]>;

/// The join's two matrices for order 2, and its own product of them.
pub struct KernelRun {
    pub firsts: Triples,
    pub seconds: Triples,
    /// The cells that the join drops, as their two sides are the same: rows, columns and 0.
    pub trivial: Triples,
    pub cells: u64,
    pub count_sum: u64,
    /// The best of the runs, each of which keeps the whole product in memory.
    pub time: Duration,
}

pub fn run_join_kernel(index: &Index, min_count: u64, runs: usize) -> Result<KernelRun> {
    let workspace =
        Workspace { folder: &index.path, threads: parallel::cores(), memory: usize::MAX };
    let mut graph = JoinGraph::new(
        &index.snapshot,
        JoinSettings { min_count, ..JoinSettings::default() },
        workspace,
    )?;
    graph.sort_targets(&index.snapshot.vocabulary, workspace.threads)?;
    let (firsts, seconds, trivial) = graph.triples();
    let mut run =
        KernelRun { firsts, seconds, trivial, cells: 0, count_sum: 0, time: Duration::MAX };
    for _ in 0..runs {
        let start = Instant::now();
        let product =
            parallel::map(workspace.threads, PARTITIONS, |kernel: &mut Kernel, partition| {
                let rows = graph.rows_of(partition..partition + 1);
                let firsts = rows.iter().flat_map(|row| {
                    &graph.firsts[row.firsts.start as usize..row.firsts.end as usize]
                });
                let paths = firsts.map(|first| first.steps.len()).sum();
                let (mut cells, mut ends) =
                    (Vec::with_capacity(paths), Vec::with_capacity(rows.len()));
                for row in rows {
                    cells.extend_from_slice(kernel.row(&graph, row, 2));
                    ends.push(cells.len());
                }
                Ok((cells, ends))
            })?;
        run.time = run.time.min(start.elapsed());
        let cells = || product.iter().flat_map(|(cells, _)| cells);
        (run.cells, run.count_sum) =
            (cells().count() as u64, cells().map(|cell| graph.count(cell.level())).sum());
    }
    Ok(run)
}

impl JoinGraph {
    fn triples(&self) -> (Triples, Triples, Triples) {
        let (mut firsts, mut seconds, mut trivial) = (Vec::new(), Vec::new(), Vec::new());
        let mut middles = std::collections::HashMap::new();
        for (middle, span) in (0..).zip(&self.onward).filter(|(_, span)| !span.is_empty()) {
            middles.insert(span.start, middle);
            let steps = &self.steps[span.start as usize..span.end as usize];
            seconds.extend(
                steps.iter().map(|step| [middle, step.target().into(), self.count(step.level())]),
            );
        }
        for (number, row) in (0..).zip(&self.rows) {
            let leaving = &self.firsts[row.firsts.start as usize..row.firsts.end as usize];
            firsts.extend(
                leaving
                    .iter()
                    .map(|first| [number, middles[&first.steps.start], self.count(first.level)]),
            );
            trivial.extend(row.trivial.iter().flatten().map(|&target| [number, target.into(), 0]));
        }
        (firsts, seconds, trivial)
    }
}
