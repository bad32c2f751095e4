//! The neighbourhood of a clause.

use std::collections::VecDeque;

use entaildb_index::Index;
use entaildb_index::query::{Applied, PackedClause, QueryOptions};
use entaildb_rule::{Clause, Error, Result};
use hashbrown::HashMap;

use crate::clauses::{self, ClauseStep, Clauses, State};
use crate::search::{Page, Request, Space};

/// The most clauses in a graph. Layout programs give up well before this.
const MAX_NODES: usize = 10_000;

/// What follows from a clause, and from that in turn.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Graph {
    /// Clauses in notation. The first is the one asked about.
    pub nodes: Vec<String>,
    /// Those nearest to it first.
    pub edges: Vec<GraphEdge>,
}

/// One clause entails another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphEdge {
    /// The position of the clause that entails.
    pub from: usize,
    /// The position of the clause that is entailed.
    pub to: usize,
    /// The score of the best rule between the two.
    pub score: f64,
    /// Whether its rule comes from the join.
    pub derived: bool,
}

/// An edge as the search takes it.
struct Taken {
    to: PackedClause,
    score: f64,
    derived: bool,
}

/// The steps to the best few conclusions of each clause, and a record of them.
struct Neighbours<'r> {
    clauses: Clauses<'r>,
    top: usize,
    taken: HashMap<PackedClause, Vec<Taken>>,
}

impl<'r> Space for Neighbours<'r> {
    type Node = State;
    type Rule = Applied<'r>;

    fn steps(
        &mut self,
        from: &State,
        mut request: Request,
        out: &mut Vec<ClauseStep<'r>>,
    ) -> Result<Page> {
        let (mut steps, mut best, mut is_read) = (Vec::new(), HashMap::new(), false);
        while !is_read {
            let page = self.clauses.steps(from, request, &mut steps)?;
            request.skip += page.read;
            is_read = page.rest.is_none();
            for step in steps.drain(..) {
                if best.len() == self.top && !best.contains_key(&step.to.clause) {
                    is_read = true;
                    break;
                }
                let (rank, to) = (best.len(), step.to.clause.clone());
                best.entry(to.clone()).or_insert((
                    rank,
                    Taken { to, score: step.score, derived: step.rule.is_derived },
                ));
                out.push(step);
            }
            check_size(best.len())?;
        }
        // A clause can be reached again, by a chain that lets other rules follow.
        let taken = self.taken.entry(from.clause.clone()).or_default();
        taken.retain(|earlier| {
            best.get(&earlier.to).is_none_or(|(_, now)| now.score <= earlier.score)
        });
        taken.iter().for_each(|earlier| _ = best.remove(&earlier.to));
        let mut new: Vec<_> = best.into_values().collect();
        new.sort_by_key(|&(rank, _)| rank);
        taken.extend(new.into_iter().map(|(_, edge)| edge));
        Ok(Page { read: request.skip, rest: None })
    }
}

fn check_size(nodes: usize) -> Result<()> {
    if nodes > MAX_NODES {
        return Err(Error::Limit(format!(
            "the graph passes the limit of {MAX_NODES} clauses; lower its depth or top"
        )));
    }
    Ok(())
}

/// The chains of up to `depth` rules from a clause, each step to one of the `top` best conclusions.
pub fn graph(
    index: &Index,
    clause: &Clause<'_>,
    depth: usize,
    options: &QueryOptions,
) -> Result<Graph> {
    let top = if options.top == 0 { usize::MAX } else { options.top };
    let mut space =
        Neighbours { clauses: Clauses::new(index, options)?, top, taken: HashMap::new() };
    let mut graph = Graph { nodes: vec![clause.to_string()], edges: Vec::new() };
    let Some(start) = space.clauses.begin(clause)? else { return Ok(graph) };
    let mut search = clauses::search(depth, options.min_score);
    search.start(start.clone());
    while search.next(&mut space)?.is_some() {
        check_size(space.taken.len())?;
    }

    let mut numbers = HashMap::<_, _>::from([(&start.clause, 0)]);
    let mut waiting = VecDeque::from([(&start.clause, 0)]);
    while let Some((clause, node)) = waiting.pop_front() {
        for &Taken { ref to, score, derived } in space.taken.get(clause).into_iter().flatten() {
            let other = *numbers.entry(to).or_insert_with(|| {
                waiting.push_back((to, graph.nodes.len()));
                graph.nodes.push(space.clauses.stepper.pattern(to).to_string());
                graph.nodes.len() - 1
            });
            let (from, to) = if options.reverse { (other, node) } else { (node, other) };
            graph.edges.push(GraphEdge { from, to, score, derived });
        }
        check_size(graph.nodes.len())?;
    }
    space.clauses.stepper.check().map(|()| graph)
}
