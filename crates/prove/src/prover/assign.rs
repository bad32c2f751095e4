//! Matching the edges of two vertices.

use entaildb_language::words::Class;
use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;

use super::costs::{self, Cost, DOUBTFUL, LOOSE, UNFOUNDED};
use super::tables::{Cell, Part, Parts, Tables, note};
use crate::dag::{Edge, Kind, Role};

impl Tables<'_> {
    /// Of meeting one wanted edge by one that is there, and the cell that this rests on.
    #[inline]
    fn edge(&self, cell: Cell, given: &Edge, wanted: &Edge) -> (Cost, Option<Cell>) {
        let below = cell.with(given.to, wanted.to);
        let is_any_role = wanted.role == Role::Subj
            && given.role != Role::Comp
            && self.vertices(cell)[1].kind == Kind::Existence;
        let role = if is_any_role { 0.0 } else { costs::role(&given.role, &wanted.role) };
        let ends = |side: usize| (self.sides(cell)[side], [given.to, wanted.to][side]);
        if wanted.role.is(Class::BEFORE | Class::AFTER)
            && let [Some(a), Some(b)] = [0, 1].map(ends).map(|(dag, id)| dag.number(id))
        {
            let is_past_it = if wanted.role.is(Class::BEFORE) { a < b } else { a > b };
            let holds = if role == 0.0 {
                is_past_it || a == b
            } else {
                is_past_it && given.role.is(Class::WITHIN)
            };
            return (if holds { 0.0 } else { UNFOUNDED }, None);
        }
        // A measure is exact: three years old is not two years old, nor "in two hours" in one.
        if (wanted.role == Role::Modifier || wanted.role.is(Class::WITHIN))
            && let [Some(a), Some(b)] = [0, 1].map(ends).map(|(dag, id)| dag.quantifier(id))
            && b.number.is_some()
            && !b.is_bound
            && a.number != b.number
        {
            return (UNFOUNDED, None);
        }
        let below = if given.is_downward && wanted.is_downward { below.reversed() } else { below };
        (role + self.cost(below), Some(below))
    }

    /// The cheapest way to meet each wanted edge by a different given one, or by none.
    pub(super) fn assign(
        &self,
        cell: Cell,
        given: &[Edge],
        wanted: &[Edge],
        mut parts: Parts<'_, '_>,
    ) -> Cost {
        let dropping = |edge: &Edge| if edge.is_essential { DOUBTFUL } else { 0.0 };
        let adding = |edge: &Edge| match edge.role {
            // What holds outright holds under any condition.
            Role::Marked(_, class) if class.contains(Class::SUPPOSITION) => LOOSE,
            Role::Modal if self.sides(cell)[1].is(edge.to, Class::POSSIBILITY) => LOOSE,
            Role::Subj => self.weight(cell, edge.to) * 2.0,
            _ => self.weight(cell, edge.to),
        };
        // A column past the given edges stands for none of them.
        let price = |row: usize, column: usize| match given.get(column) {
            Some(edge) => self.edge(cell, edge, &wanted[row]).0 - dropping(edge),
            None => adding(&wanted[row]),
        };
        let cheapest = |row: usize| {
            (0..=given.len())
                .map(|column| (price(row, column), column))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or_default()
        };
        let (mut total, mut taken, mut clashes): (Cost, u64, _) =
            (given.iter().map(dropping).sum(), 0, false);
        let undropped = total;
        for (cost, column) in (0..wanted.len()).map(cheapest) {
            let bit = u64::from(column < given.len()) << (column % 64);
            (total, clashes, taken) = (total + cost, clashes || taken & bit != 0, taken | bit);
        }
        if !clashes && parts.is_none() {
            return total;
        }
        let prices = Matrix::from_fn(wanted.len(), given.len() + wanted.len(), |(row, column)| {
            (price(row, column).min(1e6) * 1e4) as i64
        });
        let columns = if wanted.is_empty() { Vec::new() } else { kuhn_munkres_min(&prices).1 };
        for (edge, &column) in wanted.iter().zip(&columns) {
            match given.get(column) {
                Some(given) => self
                    .edge(cell, given, edge)
                    .1
                    .into_iter()
                    .for_each(|it| note(&mut parts, Part::Cell(it))),
                None => note(&mut parts, Part::Missing(cell, edge.to)),
            }
        }
        let dropped = given
            .iter()
            .enumerate()
            .filter(|(column, edge)| edge.is_essential && !columns.contains(column));
        dropped.for_each(|(_, edge)| note(&mut parts, Part::Dropped(cell, edge.to)));
        undropped
            + columns.iter().enumerate().map(|(row, &column)| price(row, column)).sum::<Cost>()
    }
}
