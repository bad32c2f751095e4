//! The two tables of costs: that each phrase of the text entails each of the hypothesis, and the
//! reverse. A cell looks only one level down.

use hashbrown::HashMap;
use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;

use super::costs::{self, Cost, DOUBTFUL, Direction, LOOSE, UNFOUNDED};
use crate::Reason;
use crate::recognize::dag::{Dag, Edge, Force, Id, Kind, Role, Vertex};
use crate::recognize::lexicon::Link;
use crate::text::words::Class;

/// That one vertex entails another. The first is the text's, unless `is_backward`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub is_backward: bool,
    pub specific: Id,
    pub general: Id,
}

impl Cell {
    pub fn reversed(self) -> Cell {
        Cell { is_backward: !self.is_backward, specific: self.general, general: self.specific }
    }

    fn with(self, specific: Id, general: Id) -> Cell {
        Cell { specific, general, ..self }
    }
}

/// What the store says that the specific vertex of a cell amounts to.
pub struct Rewrite {
    pub cost: Cost,
    pub rules: Vec<Reason>,
    /// The specific vertex's edges, in their new roles.
    pub edges: Vec<Edge>,
    /// The general vertex's edges that the rule does not itself account for.
    pub wanted: Vec<Edge>,
}

/// What a cell's cost is made of.
pub enum Part<'a> {
    Cell(Cell),
    /// A vertex on the general side of this cell that nothing matches.
    Missing(Cell, Id),
    /// One on its specific side that cannot be left out.
    Dropped(Cell, Id),
    /// The words of this cell are taken for each other; if `true`, as opposites.
    Words(Cell, bool),
    Rules(&'a [Reason]),
}

/// Collects the parts of a cell's cost, if they are wanted.
type Parts<'p, 'a> = Option<&'p mut Vec<Part<'a>>>;

fn note<'a>(parts: &mut Parts<'_, 'a>, part: Part<'a>) {
    if let Some(parts) = parts {
        parts.push(part);
    }
}

pub struct Tables<'d> {
    /// The text's and the hypothesis's.
    pub dags: [&'d Dag<'d>; 2],
    /// By the text's vertex and then the hypothesis's: forward and backward.
    costs: Vec<[Cost; 2]>,
    /// For each side and vertex, the cost of saying all of it with no support.
    weights: [Vec<Cost>; 2],
    pub rewrites: HashMap<Cell, Vec<Rewrite>>,
}

impl<'d> Tables<'d> {
    pub fn new(text: &'d Dag<'d>, hypothesis: &'d Dag<'d>) -> Self {
        let weights = [text, hypothesis].map(|dag| {
            let mut weights: Vec<Cost> = Vec::with_capacity(dag.vertices.len());
            for vertex in &dag.vertices {
                weights.push(
                    costs::insertion(vertex.kind)
                        + vertex.stated().iter().map(|edge| weights[edge.to]).sum::<Cost>(),
                );
            }
            weights
        });
        let costs = vec![[0.0; 2]; text.vertices.len() * hypothesis.vertices.len()];
        Tables { dags: [text, hypothesis], costs, weights, rewrites: HashMap::new() }
    }

    /// Vertices come after their children, so each cell finds those that it needs filled.
    pub fn fill(&mut self) {
        let width = self.dags[1].vertices.len();
        for at in 0..self.costs.len() {
            let cell = Cell { is_backward: false, specific: at / width, general: at % width };
            self.costs[at] = [cell, cell.reversed()].map(|cell| self.work_out(cell, None));
        }
    }

    #[inline]
    pub fn cost(&self, cell: Cell) -> Cost {
        let forward = if cell.is_backward { cell.reversed() } else { cell };
        self.costs[forward.specific * self.dags[1].vertices.len() + forward.general]
            [usize::from(cell.is_backward)]
    }

    /// The specific and the general.
    #[inline]
    pub fn sides(&self, cell: Cell) -> [&'d Dag<'d>; 2] {
        [self.dags[usize::from(cell.is_backward)], self.dags[usize::from(!cell.is_backward)]]
    }

    #[inline]
    pub fn vertices(&self, cell: Cell) -> [&'d Vertex; 2] {
        let [specific, general] = self.sides(cell);
        [&specific.vertices[cell.specific], &general.vertices[cell.general]]
    }

    /// Of a vertex on the general side of a cell.
    pub fn weight(&self, cell: Cell, vertex: Id) -> Cost {
        self.weights[usize::from(!cell.is_backward)][vertex]
    }

    pub fn work_out<'a>(&'a self, cell: Cell, mut parts: Parts<'_, 'a>) -> Cost {
        let [a, b] = self.vertices(cell);
        let of_specific = a.edges.iter().map(|edge| cell.with(edge.to, cell.general));
        let of_general = b.stated().iter().map(|edge| cell.with(cell.specific, edge.to));
        match (a.kind, b.kind) {
            (_, Kind::And) => self.all(of_general, parts),
            (Kind::Or, _) => self.all(of_specific, parts),
            (Kind::And, Kind::Or) => self.best(of_specific.chain(of_general), parts),
            // A man and a woman are two people.
            (Kind::And, Kind::Quantifier(it))
                if it.number == Some(a.edges.len() as f64) && it.force != Force::All =>
            {
                let as_many = of_specific.clone().map(|it| it.with(it.specific, b.edges[0].to));
                let is_cheaper =
                    self.all(as_many.clone(), None) < self.best(of_specific.clone(), None);
                if is_cheaper
                    && a.edges.iter().all(|it| {
                        matches!(self.sides(cell)[0].vertices[it.to].kind, Kind::Quantifier(_))
                    })
                {
                    self.all(as_many, parts)
                } else {
                    self.best(of_specific, parts)
                }
            }
            (Kind::And, _) => self.best(of_specific, parts),
            (_, Kind::Or) => self.best(of_general, parts),
            (Kind::Quantifier(specific), Kind::Quantifier(general)) => {
                let ((cost, direction), nouns) =
                    (costs::quantifier(specific, general), cell.with(a.edges[0].to, b.edges[0].to));
                let needed = [
                    (direction != Direction::Down).then_some(nouns),
                    (direction != Direction::Up).then_some(nouns.reversed()),
                ];
                cost + self.all(needed.into_iter().flatten(), parts)
            }
            (Kind::Quantifier(_), _) => self.all(of_specific, parts),
            (_, Kind::Quantifier(_)) => self.all(of_general, parts),
            _ => {
                let rewrites =
                    if self.rewrites.is_empty() { None } else { self.rewrites.get(&cell) };
                let cost_by = |rewrite: &Rewrite, parts| {
                    rewrite.cost
                        + self.opposing(cell)
                        + self.assign(cell, &rewrite.edges, &rewrite.wanted, parts)
                };
                let best = rewrites
                    .into_iter()
                    .flatten()
                    .map(|it| (cost_by(it, None), it))
                    .min_by(|a, b| a.0.total_cmp(&b.0));
                match best.filter(|best| best.0 < self.words(cell, None)) {
                    Some((_, rewrite)) => {
                        note(&mut parts, Part::Rules(&rewrite.rules));
                        cost_by(rewrite, parts)
                    }
                    None => self.words(cell, parts),
                }
            }
        }
    }

    fn all(&self, cells: impl Iterator<Item = Cell>, mut parts: Parts<'_, '_>) -> Cost {
        cells.inspect(|&cell| note(&mut parts, Part::Cell(cell))).map(|cell| self.cost(cell)).sum()
    }

    fn best(&self, cells: impl Iterator<Item = Cell>, parts: Parts<'_, '_>) -> Cost {
        self.all(cells.min_by(|&a, &b| self.cost(a).total_cmp(&self.cost(b))).into_iter(), parts)
    }

    /// Two words, with their polarities and their edges.
    fn words(&self, cell: Cell, mut parts: Parts<'_, '_>) -> Cost {
        let [a, b] = self.vertices(cell);
        let opposite = |link: Link| self.opposing(cell) - link.score.ln();
        if let Some((at, opposites, link)) =
            (!a.negated && b.negated).then(|| self.clash(cell)).flatten()
        {
            let mut rest = b.stated().to_vec();
            rest.remove(at);
            note(&mut parts, Part::Words(cell, false));
            note(&mut parts, Part::Words(opposites, true));
            return costs::word(a, b) + opposite(link) + self.assign(cell, &a.edges, &rest, parts);
        }
        let mut positive = |cell: Cell, opposed: Option<Cost>| {
            let [a, b] = self.vertices(cell);
            note(&mut parts, Part::Words(cell, opposed.is_some()));
            opposed.unwrap_or_else(|| costs::word(a, b))
                + self.assign(cell, &a.edges, b.stated(), parts.as_deref_mut())
        };
        match (a.negated, b.negated) {
            (false, true) => {
                positive(cell, Some(a.related.denies(b.key).map_or(2.0 * UNFOUNDED, opposite)))
            }
            (true, false) => positive(cell, Some(2.0 * UNFOUNDED)),

            (false, false) => positive(cell, None),
            (true, true) => positive(cell.reversed(), None),
        }
    }

    /// What it adds to rule an event out by its opposite: one man may sit while another stands.
    fn opposing(&self, cell: Cell) -> Cost {
        let ([a, b], [specific, general]) = (self.vertices(cell), self.sides(cell));
        let subjects = [specific.subject(cell.specific), general.subject(cell.general)];
        let may_differ = subjects.iter().all(|it| it.is_some_and(|it| it.1.force == Force::Some));
        if a.negated != b.negated && may_differ { DOUBTFUL } else { 0.0 }
    }

    /// A wanted modifier that a given one rules out, as "small" does "large".
    fn clash(&self, cell: Cell) -> Option<(usize, Cell, Link)> {
        let is_modifier = |it: &(usize, &Edge)| it.1.role == Role::Modifier;
        let [a, b] = self.vertices(cell);
        b.stated().iter().enumerate().filter(is_modifier).find_map(|(at, wanted)| {
            a.edges.iter().enumerate().filter(is_modifier).find_map(|(_, given)| {
                let opposites = cell.with(given.to, wanted.to);
                let [x, y] = self.vertices(opposites);
                let link =
                    x.related.denies(y.key).filter(|_| [x.kind, y.kind] == [Kind::Quality; 2]);
                Some((at, opposites, link?))
            })
        })
    }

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
            && role < UNFOUNDED
            && let [Some(a), Some(b)] = [0, 1].map(ends).map(|(dag, id)| dag.number(id))
        {
            let holds = if wanted.role.is(Class::BEFORE) { a <= b } else { a >= b };
            return (if holds { role } else { UNFOUNDED }, None);
        }
        // What is done in two hours is not done in one.
        if wanted.role.is(Class::WITHIN)
            && let [Some(a), Some(b)] = [0, 1].map(ends).map(|(dag, id)| dag.quantifier(id)?.number)
            && a != b
        {
            return (UNFOUNDED, None);
        }
        let below = if given.is_downward && wanted.is_downward { below.reversed() } else { below };
        (role + self.cost(below), Some(below))
    }

    /// The cheapest way to meet each wanted edge by a different given one, or by none.
    fn assign(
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
