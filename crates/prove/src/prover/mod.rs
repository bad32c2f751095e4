//! The recursive prover.

mod assign;
mod consult;
mod costs;
mod steps;
mod tables;

use entaildb_language::pairs::size::check_size;
use entaildb_language::{Tree, Truth};
use entaildb_rule::Result;
use hashbrown::HashSet;
use serde::Serialize;

use crate::dag::{Dag, Id, Kind, reread};
use crate::{Reason, Recognizer, Support};
use costs::{Cost, PROVEN, UNFOUNDED};
use tables::{Cell, Tables};

pub use costs::are_akin;
pub use steps::ProofStep;

/// What it costs to rely on an event that the text mentions but does not assert.
const UNASSERTED: Cost = 3.0;

/// What a text says of a hypothesis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Entailment {
    /// It is so.
    Entailment,
    /// It is not so.
    Contradiction,
    /// Neither could be proved.
    Unknown,
}

/// The prover's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// Entailment or contradiction if the cost is at most 1.65.
    pub answer: Entailment,
    /// Of the steps. If the answer is unknown, they are the cheapest attempt at entailment.
    pub cost: f64,
    /// One for each clause of the hypothesis.
    pub steps: Vec<ProofStep>,
    /// Each event of the text, and whether the text says that it happened.
    pub events: Vec<(String, Truth)>,
}

/// The costs that the learner sees.
#[derive(Clone, Copy)]
pub struct Costs {
    pub entailment: Cost,
    pub contradiction: Cost,
    /// Of the hypothesis entailing the text.
    pub converse: Cost,
    /// Of saying the hypothesis with no support at all.
    pub weight: Cost,
}

impl Costs {
    pub fn answer(self) -> Entailment {
        match () {
            _ if self.entailment <= PROVEN.min(self.contradiction) => Entailment::Entailment,
            _ if self.contradiction <= PROVEN => Entailment::Contradiction,
            _ => Entailment::Unknown,
        }
    }
}

/// The cells that prove a goal, each with what it costs to rely on its fact.
type Grounds = Vec<(Cell, Cost)>;

fn cheaper(a: (Cost, Grounds), b: (Cost, Grounds)) -> (Cost, Grounds) {
    if b.0 < a.0 { b } else { a }
}

impl Tables<'_> {
    /// Each part of a conjunction may rest on another fact.
    fn support(&self, is_backward: bool, goal: Id) -> (Cost, Grounds) {
        let cell = |specific| Cell { is_backward, specific, general: goal };
        let [known, wanted] = self.sides(cell(0));
        let facts = known
            .facts
            .iter()
            .map(|fact| (cell(fact.vertex), if fact.is_sure { 0.0 } else { UNASSERTED }));
        let whole = facts.map(|(cell, doubt)| (self.cost(cell) + doubt, vec![(cell, doubt)]));
        let parts =
            wanted.vertices[goal].stated().iter().map(|edge| self.support(is_backward, edge.to));

        let found = match wanted.vertices[goal].kind {
            Kind::And => parts.reduce(|a, b| (a.0 + b.0, [a.1, b.1].concat())),
            Kind::Or => whole.chain(parts).reduce(cheaper),
            _ => whole.reduce(cheaper),
        };
        found.unwrap_or((UNFOUNDED + self.weight(cell(0), goal), Vec::new()))
    }
}

impl Recognizer<'_> {
    /// Looks for a proof that a text entails a hypothesis, or contradicts it.
    pub fn prove(&self, text: &[Tree], hypothesis: &[Tree]) -> Result<Proof> {
        self.search(text, hypothesis, |costs, tables, [entailing, contradicting]| {
            let answer = costs.answer();
            let (cost, support) =
                if answer == Entailment::Contradiction { contradicting } else { entailing };
            let step = |(cell, doubt): (Cell, Cost)| ProofStep {
                cost: (tables.cost(cell) + doubt).into(),
                ..self.step(tables, cell, &mut HashSet::new())
            };
            Proof {
                answer,
                cost: cost.into(),
                steps: support.into_iter().map(step).collect(),
                events: tables.dags[0].truths.clone(),
            }
        })
    }

    /// How strongly some sentences entail others: e^−cost of the cheapest proof, so 1 if the premise
    /// says it all, and a rule's score if that is all it needs. It is 0 if a step has no support.
    pub fn score_text(&self, premise: &[Tree], hypothesis: &[Tree]) -> Result<Support> {
        fn gather(steps: Vec<ProofStep>, chain: &mut Vec<Reason>) {
            for step in steps {
                chain.extend(step.rules);
                gather(step.steps, chain);
            }
        }
        let (proof, mut support) = (self.prove(premise, hypothesis)?, Support::default());
        if proof.answer != Entailment::Contradiction && proof.cost < UNFOUNDED.into() {
            support.score = (-proof.cost).exp();
            gather(proof.steps, &mut support.chain);
        }
        Ok(support)
    }

    #[doc(hidden)]
    pub fn costs(&self, text: &[Tree], hypothesis: &[Tree]) -> Result<Costs> {
        self.search(text, hypothesis, |costs, _, _| costs)
    }

    fn search<T>(
        &self,
        text: &[Tree],
        hypothesis: &[Tree],
        conclude: impl FnOnce(Costs, &Tables<'_>, [(Cost, Grounds); 2]) -> T,
    ) -> Result<T> {
        check_size(text, hypothesis)?;
        let trees = [reread(text, hypothesis), reread(hypothesis, text)];
        let mut dags = trees.each_ref().map(|trees| Dag::new(trees, &self.lexicon));
        let denials = dags.each_mut().map(|dag| dag.root.map(|root| dag.denial(root)));
        let [text, hypothesis] = &dags;
        let mut tables = Tables::new(text, hypothesis);
        let support = |tables: &Tables<'_>, is_backward, goal: Option<Id>| {
            goal.map_or((2.0 * UNFOUNDED, Vec::new()), |it| tables.support(is_backward, it))
        };
        // Either side may be the one that rules the other out.
        let find = |tables: &Tables<'_>| {
            let denied =
                cheaper(support(tables, false, denials[1]), support(tables, true, denials[0]));
            [support(tables, false, hypothesis.root), denied]
        };
        tables.fill();
        let mut found = find(&tables);
        if found.iter().all(|it| it.0 > 0.0) && self.consult(&mut tables)? {
            tables.fill();
            found = find(&tables);
        }
        let costs = Costs {
            entailment: found[0].0,
            contradiction: found[1].0,
            converse: support(&tables, true, text.root).0,
            weight: hypothesis.root.map_or(0.0, |root| {
                tables.weight(Cell { is_backward: false, specific: 0, general: root }, root)
            }),
        };
        let outcome = conclude(costs, &tables, found);
        self.index.snapshot.intact().map(|()| outcome)
    }
}
