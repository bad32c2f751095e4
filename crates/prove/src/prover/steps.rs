//! Spelling a proof out.

use hashbrown::HashSet;
use serde::Serialize;

use super::costs::{self, Cost};
use super::tables::{Cell, Part, Tables};
use crate::{Reason, Recognizer};

/// That one phrase entails another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProofStep {
    /// `None` if nothing supports the other.
    pub from: Option<String>,
    /// `None` if the first is left out, although it matters.
    pub to: Option<String>,
    /// Whether it runs from the hypothesis to the text, as under "all" or "not".
    pub backward: bool,
    /// With that of the steps below.
    pub cost: f64,
    /// The store's rules that it uses.
    pub rules: Vec<Reason>,
    /// What it rests on.
    pub steps: Vec<ProofStep>,
}

impl Recognizer<'_> {
    /// Goes down the tables to spell a cell's cost out, unless it has been `shown`.
    pub(super) fn step(
        &self,
        tables: &Tables<'_>,
        cell: Cell,
        shown: &mut HashSet<Cell>,
    ) -> ProofStep {
        let (mut parts, [specific, general]) = (Vec::new(), tables.sides(cell));
        if shown.insert(cell) {
            tables.work_out(cell, Some(&mut parts));
        }
        let new = |from, to, cell: Cell, cost: Cost| ProofStep {
            from,
            to,
            backward: cell.is_backward,
            cost: cost.into(),
            rules: Vec::new(),
            steps: Vec::new(),
        };
        let mut step = new(
            Some(specific.text(cell.specific)),
            Some(general.text(cell.general)),
            cell,
            tables.cost(cell),
        );
        for part in parts {
            match part {
                Part::Cell(below) => step.steps.push(self.step(tables, below, shown)),
                Part::Missing(at, vertex) => step.steps.push(new(
                    None,
                    Some(tables.sides(at)[1].text(vertex)),
                    at,
                    tables.weight(at, vertex),
                )),
                Part::Dropped(at, vertex) => step.steps.push(new(
                    Some(tables.sides(at)[0].text(vertex)),
                    None,
                    at,
                    costs::DOUBTFUL,
                )),
                Part::Rules(rules) => step.rules.extend_from_slice(rules),
                Part::Words(at, are_opposed) => {
                    let [a, b] = tables.vertices(at);
                    let link = if are_opposed { a.related.denies(b.key) } else { a.entails(b) };
                    let reasons = |link| self.lexicon.reasons(&a.related, b.key, are_opposed, link);
                    step.rules.extend(link.into_iter().flat_map(reasons));
                }
            }
        }
        // A noun phrase that only repeats itself needs no more said.
        step.steps.retain(|below| {
            step.cost > 0.0
                || step.from != step.to
                || below.from != below.to
                || !below.steps.is_empty()
        });
        step
    }
}
