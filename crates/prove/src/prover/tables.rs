//! The two tables of costs: that each phrase of the text entails each of the hypothesis, and the
//! reverse. A cell looks only one level down.

use hashbrown::HashMap;

use super::costs::{self, Cost, DOUBTFUL, Direction, UNFOUNDED};
use crate::Reason;
use crate::dag::{Dag, Edge, Force, Id, Kind, Role, Vertex};
use crate::lexicon::Link;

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

    pub fn with(self, specific: Id, general: Id) -> Cell {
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
pub type Parts<'p, 'a> = Option<&'p mut Vec<Part<'a>>>;

pub fn note<'a>(parts: &mut Parts<'_, 'a>, part: Part<'a>) {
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
            (Kind::And, Kind::Quantifier(_)) if let Some(each) = self.head_count(cell) => {
                self.all(each, parts)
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

    /// A man and a woman are two people. Gives the cells for that, if it is the cheaper way.
    fn head_count(&self, cell: Cell) -> Option<impl Iterator<Item = Cell>> {
        let ([specific, general], [a, b]) = (self.sides(cell), self.vertices(cell));
        let wanted = general.quantifier(cell.general).filter(|it| it.force != Force::All)?;
        let each = a.edges.iter().map(move |edge| cell.with(edge.to, b.edges[0].to));
        let alone = a.edges.iter().map(|edge| cell.with(edge.to, cell.general));
        let are_as_many = wanted.number == Some(a.edges.len() as f64)
            && a.edges.iter().all(|edge| specific.quantifier(edge.to).is_some());
        (are_as_many && self.all(each.clone(), None) < self.best(alone, None)).then_some(each)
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
}
