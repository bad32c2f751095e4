//! One row of the max-min product, by Gustavson's method.

use super::graph::{JoinGraph, Source, slice};

/// A target with the level of its count. Cells sort as ranked rules do.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reached(u64);

impl Reached {
    #[inline(always)]
    pub fn new(level: u32, target: u32) -> Reached {
        Reached(u64::from(!level) << 32 | u64::from(target))
    }

    #[inline(always)]
    pub fn level(self) -> u32 {
        !(self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn target(self) -> u32 {
        self.0 as u32
    }
}

#[derive(Default)]
pub struct Kernel {
    /// By target, the best level so far; 0 between rows.
    best: Vec<u32>,
    /// The targets reached, in the first `reached` places.
    touched: Vec<u32>,
    reached: usize,
    cells: Vec<Reached>,
    /// Paths followed so far.
    pub work: u64,
}

impl Kernel {
    /// The rules of an order that have this row's antecedent, unsorted.
    pub fn row(&mut self, graph: &JoinGraph, row: &Source, order: usize) -> &mut [Reached] {
        self.best.resize(graph.onward.len(), 0);
        self.touched.resize(graph.onward.len() + 1, 0);
        for first in slice(&graph.firsts, &row.firsts) {
            self.follow(first.level, slice(&graph.steps, &first.steps));
        }
        self.collect(graph, row);
        for _ in 2..order {
            for at in 0..self.cells.len() {
                let cell = self.cells[at];
                self.follow(
                    cell.level(),
                    slice(&graph.steps, &graph.onward[cell.target() as usize]),
                );
            }
            self.collect(graph, row);
        }
        &mut self.cells
    }

    #[inline(always)]
    fn follow(&mut self, level: u32, steps: &[Reached]) {
        let (best, touched, mut reached) =
            (&mut self.best[..], &mut self.touched[..], self.reached);
        for step in steps {
            // No branch: whether a target is new cannot be predicted.
            let best = &mut best[step.target() as usize];
            touched[reached] = step.target();
            reached += usize::from(*best == 0);
            *best = level.min(step.level()).max(*best);
        }
        self.reached = reached;
        self.work += steps.len() as u64;
    }

    fn collect(&mut self, graph: &JoinGraph, row: &Source) {
        let Kernel { best, touched, reached, cells, .. } = self;
        let has_trivial = row.trivial.iter().flatten().any(|&target| best[target as usize] != 0);
        cells.clear();
        let targets = touched[..std::mem::take(reached)].iter();
        cells.extend(
            targets.map(|&target| Reached::new(std::mem::take(&mut best[target as usize]), target)),
        );
        if has_trivial {
            cells.retain(|cell| !row.trivial.contains(&Some(cell.target())));
        }
        graph.drop_blocked(row, cells);
    }
}
