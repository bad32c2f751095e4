//! Matching each wanted edge with a different given one.

use std::cmp::Ordering;

use entaildb_language::graph::{Direction, Edge, Kind, Need, Role};
use entaildb_language::quantifier::Force;
use entaildb_language::words::Class;
use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;

use super::clauses::Sides;
use super::{Basis, Cost, Doubt, Pair, Prover, Step, StepId};

/// With more edges than this on a side, only those of one role are compared.
const MOST_EDGES: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Terms {
    /// Whether nothing but the subject may be widened or left out.
    pub is_rigid: bool,
}

/// For each row the column of its cheapest match, or `None`, where no two rows share one. `price`
/// takes `None` for a row that stays unmatched.
pub fn assign(
    rows: usize,
    columns: usize,
    price: impl Fn(usize, Option<usize>) -> Cost,
) -> Vec<Option<usize>> {
    let options = || (0..columns).map(Some).chain([None]);
    let greedy: Vec<_> = (0..rows)
        .map(|row| options().min_by(|&a, &b| price(row, a).total_cmp(&price(row, b))).flatten())
        .collect();
    if (0..rows).all(|row| greedy[row].is_none() || !greedy[..row].contains(&greedy[row])) {
        return greedy;
    }
    let column = |at: usize| (at < columns).then_some(at);
    let prices = Matrix::from_fn(rows, columns + rows, |(row, at)| {
        (price(row, column(at)).min(1e6) * 1e4) as i64
    });
    kuhn_munkres_min(&prices).1.into_iter().map(column).collect()
}

impl Prover<'_, '_, '_> {
    /// Adds the cheapest way to meet the wanted edges, and to leave the other given ones out.
    pub(super) fn match_edges(&mut self, step: &mut Step, sides: &Sides<'_>, terms: Terms) {
        let (pair, Sides { given, wanted }) = (step.pair, sides);
        let is_crowded = given.len().max(wanted.len()) > MOST_EDGES;
        let left_out: Vec<_> = given.iter().map(|edge| self.left_out(pair, edge, terms)).collect();
        let matches: Vec<Vec<_>> = wanted
            .iter()
            .map(|claimed| {
                given
                    .iter()
                    .map(|said| {
                        (!is_crowded || said.role == claimed.role)
                            .then(|| self.edge(pair, said, claimed, terms))
                    })
                    .collect()
            })
            .collect();
        let missing: Vec<_> = wanted.iter().map(|edge| self.missing(pair, edge)).collect();
        let saved = |column: usize| left_out[column].map_or(0.0, |id| self.steps[id].cost);
        let price = |row: usize, column: Option<usize>| match column {
            Some(column) => {
                matches[row][column].map_or(Cost::MAX, |id| self.steps[id].cost - saved(column))
            }
            None => missing[row].cost,
        };
        let chosen = assign(wanted.len(), given.len(), price);
        for ((column, matches), missing) in chosen.iter().zip(&matches).zip(missing) {
            match column.and_then(|column| matches[column]) {
                Some(below) => self.add(step, below),
                None => self.add_new(step, missing),
            }
        }
        for (_, below) in
            left_out.into_iter().enumerate().filter(|&(column, _)| !chosen.contains(&Some(column)))
        {
            below.into_iter().for_each(|below| self.add(step, below));
        }
    }

    fn missing(&self, pair: Pair, edge: &Edge) -> Step {
        let mut step = self.unmatched(pair.with(pair.given, edge.to));
        if edge.role == Role::Subj {
            step.cost *= 2.0;
        } else if self.graph[edge.to].class.contains(Class::MODAL) {
            step.cost = self.price(Doubt::Modal);
        }
        step
    }

    /// The step for leaving a given edge out, if that needs one.
    fn left_out(&mut self, pair: Pair, edge: &Edge, terms: Terms) -> Option<StepId> {
        let wanted = &self.graph[pair.wanted];
        let is_indefinite =
            wanted.quantifier.is_some_and(|quantifier| quantifier.force == Force::Some);
        let is_core = matches!(edge.role, Role::Obj | Role::Comp);
        let doubt = match edge.need {
            Need::Implied => return None,
            _ if terms.is_rigid && edge.role != Role::Subj && !edge.is_outer => {
                Some(Doubt::Dropped)
            }
            Need::Optional
                if edge.role == Role::Modifier
                    && self.graph[pair.given].kind == Kind::Noun
                    && self.entry(pair.given).fused.contains(&edge.to) =>
            {
                Some(Doubt::Dropped)
            }
            Need::Optional => None,
            Need::Rank if is_indefinite => None,
            Need::Essential if is_core && wanted.kind == Kind::Existence => None,
            Need::Essential if edge.role == Role::Obj => Some(Doubt::DroppedObject),
            Need::Essential if self.graph[edge.to].class.contains(Class::MODAL) => {
                Some(Doubt::Modal)
            }
            Need::Essential | Need::Rank => Some(Doubt::Dropped),
        };
        let mut step = Step::new(pair.with(edge.to, pair.wanted), Basis::LeftOut);
        // What holds under a condition holds once the text has met that.
        if edge.direction == Direction::Down && edge.is_outer && !pair.backward {
            let condition = self.goal(edge.to);
            if self.holds(condition) {
                self.add(&mut step, condition);
                return Some(self.push(step));
            }
        }
        doubt.into_iter().for_each(|doubt| self.doubt(&mut step, doubt));
        (doubt.is_some() || pair.backward).then(|| self.push(step))
    }

    /// That a given edge meets a wanted one.
    fn edge(&mut self, above: Pair, given: &Edge, wanted: &Edge, terms: Terms) -> StepId {
        let (pair, duals) = (above.with(given.to, wanted.to), [given.is_dual, wanted.is_dual]);
        if let Some(is_so) = self.is_in_order(given, wanted) {
            let step = Step::new(pair, Basis::Arguments);
            return self.push(if is_so {
                step
            } else {
                self.doubtful(pair, Basis::Arguments, Doubt::Values)
            });
        }
        let direction = match (given.direction, wanted.direction) {
            _ if terms.is_rigid && wanted.role != Role::Subj => Direction::Both,
            _ if self.graph[wanted.to].is_asked => Direction::Up,
            (said, claimed) if said == claimed => said,
            _ => Direction::Both,
        };
        let doubt = self.doubt_of_roles(above, given, wanted);
        let is_exact = direction == Direction::Both && !self.graph[wanted.to].is_asked;
        let up = (direction != Direction::Down).then(|| self.argument(pair, duals));
        // "On 3 May" is in May, wherever it stands.
        let is_bound = matches!(self.graph[wanted.to].kind, Kind::Value(_))
            && (given.role == Role::Modifier
                || given.is_time
                || given.role.is(Class::PLAIN_PREPOSITION));
        // A phrase that fails one way has failed, and need not be blamed twice.
        let is_settled = up
            .map(|up| &self.steps[up])
            .is_none_or(|up| up.is_doubtful || matches!(up.basis, Basis::SameWords));
        let goes_down = direction == Direction::Down || (is_exact && !is_bound && !is_settled);
        let down = goes_down.then(|| self.argument(pair.reversed(), [duals[1], duals[0]]));
        match (up, down, doubt) {
            (Some(only), None, None) | (None, Some(only), None) => only,
            _ => {
                let mut step = Step::new(pair, Basis::Parts);
                match (up, down) {
                    (Some(up), Some(down)) if self.steps[down].is_doubtful => {
                        self.add(&mut step, up);
                        self.doubt(&mut step, Doubt::Widened);
                    }
                    _ => up.or(down).into_iter().for_each(|below| self.add(&mut step, below)),
                }
                doubt.into_iter().for_each(|doubt| self.doubt(&mut step, doubt));
                self.push(step)
            }
        }
    }

    /// For a wanted "before" or "after" on a value, whether the given time is so.
    fn is_in_order(&self, given: &Edge, wanted: &Edge) -> Option<bool> {
        let side = [(Class::BEFORE, Ordering::Less), (Class::AFTER, Ordering::Greater)]
            .into_iter()
            .find(|&(class, _)| wanted.role.is(class))?;
        let [said, claimed] = [given, wanted].map(|edge| &self.graph[edge.to]);
        let (Kind::Value(time), Kind::Value(bound), true) =
            (said.kind, claimed.kind, said.edges.is_empty() && claimed.edges.is_empty())
        else {
            return None;
        };
        let is_past_it = time.order(bound) == Some(side.1);
        (given.role.is(Class::WITHIN) || given.role == wanted.role)
            .then(|| is_past_it || (given.role == wanted.role && time == bound))
    }

    fn doubt_of_roles(&self, above: Pair, given: &Edge, wanted: &Edge) -> Option<Doubt> {
        use Role::*;
        let (head, lists) = (&self.graph[above.given], &self.graph.tree(above.wanted).lists);
        let says_when =
            |edge: &Edge| edge.is_time && (edge.role == Modifier || edge.role.is(Class::WITHIN));
        if self.graph[above.wanted].kind == Kind::Existence && wanted.role == Subj {
            let is_there = matches!(given.role, Obj | Iobj)
                || (given.role.is(Class::PLAIN_PREPOSITION)
                    && !given.role.is(Class::NEGATOR)
                    && !given.is_time);
            let is_real = given.role == Subj
                || (is_there
                    && given.direction == Direction::Up
                    && !head.class.intersects(Class::SEEKS | Class::DOUBTS));
            return (!is_real).then_some(Doubt::Unasserted);
        }
        match (&given.role, &wanted.role) {
            (said, claimed) if said == claimed => None,
            (_, Asked(class)) => (!(given.is_time == wanted.is_time
                && (given.role.is(*class) || says_when(given))))
            .then_some(Doubt::Role),
            _ if says_when(given) && says_when(wanted) => None,
            (Marked(said, _), Marked(claimed, _))
                if lists.meanings(Class::NARROWER, said).any(|wider| wider == claimed)
                    && wanted.direction == Direction::Up =>
            {
                None
            }
            (marked, Iobj) | (Iobj, marked) if marked.is(Class::RECIPIENT) => None,
            (said, claimed) if said.is(Class::NEGATOR) != claimed.is(Class::NEGATOR) => {
                Some(Doubt::Polarity)
            }
            (Subj, Obj | Iobj) | (Obj | Iobj, Subj) => Some(Doubt::Swapped),
            (Subj, other) | (other, Subj) if *other != Modifier => Some(Doubt::Swapped),
            (Marked(said, _), Marked(claimed, _))
                if matches!(
                    [&said[..], claimed],
                    ["from", "to"]
                        | ["to", "from"]
                        | ["before", "after"]
                        | ["after", "before"]
                        | ["for", "against"]
                        | ["against", "for"]
                ) =>
            {
                Some(Doubt::Swapped)
            }
            _ => Some(Doubt::Role),
        }
    }
}
