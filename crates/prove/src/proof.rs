//! A proof in words, and what stood in the way of one.

use entaildb_language::Truth;
use entaildb_language::graph::Id;
use entaildb_language::tense::Tense;
use hashbrown::HashSet;
use serde::Serialize;

use crate::Reason;
use crate::lexicon::WORD_STEPS;
use crate::prover::{Basis, Doubt, Prover, Step, StepId};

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
    /// Entailment or contradiction if every step is sound, and the cost is at most 1.65, or if the
    /// judge completes it.
    pub answer: Entailment,
    /// Of the steps. If the answer is unknown, they are the cheapest attempt at entailment.
    pub cost: f64,
    /// If the answer is unknown, what stood in the way, such as `$12 million against $12 billion`.
    pub obstacles: Vec<String>,
    /// One for each clause of the hypothesis.
    pub steps: Vec<ProofStep>,
    /// Each event of the text, and whether the text says that it happened.
    pub events: Vec<(String, Truth)>,
}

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
    /// The judge's probability, if the step is the judge's and not logic's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged: Option<f64>,
    /// What it rests on.
    pub steps: Vec<ProofStep>,
}

impl Prover<'_, '_, '_> {
    fn reasons(&self, step: &Step) -> Vec<Reason> {
        match &step.basis {
            Basis::Link { related, word, negated, link } => {
                self.recognizer.lexicon.reasons(related, *word, *negated, *link)
            }
            Basis::Rules(rules) => rules.to_vec(),
            _ => Vec::new(),
        }
    }

    /// All the rules that a step rests on.
    pub fn rules(&self, top: StepId) -> Vec<Reason> {
        self.walk(top).into_iter().flat_map(|step| self.reasons(step)).collect()
    }

    /// A step in words. One that only gathers others gives those. What has been `shown` is not spelled out again.
    pub fn spell(&self, id: StepId, shown: &mut HashSet<StepId>) -> Vec<ProofStep> {
        let (graph, step, is_new) = (self.graph, &self.steps[id], shown.insert(id));
        let below = step.below.iter().filter(|_| is_new);
        let mut steps: Vec<_> = below.flat_map(|&below| self.spell(below, shown)).collect();
        let (given, wanted) = (step.pair.given, step.pair.wanted);
        let (from, to) = match step.basis {
            Basis::Parts => {
                let own: f64 = step.doubts.iter().map(|&doubt| f64::from(self.price(doubt))).sum();
                steps.iter_mut().take(1).for_each(|first| first.cost += own);
                return steps;
            }
            Basis::InRule | Basis::LeftOut | Basis::Unmatched if step.doubts.is_empty() => {
                return steps;
            }
            Basis::InRule | Basis::Unmatched => (None, Some(graph.text(wanted))),
            Basis::LeftOut => (Some(graph.text(given)), None),
            Basis::Arguments | Basis::SameWords => {
                (Some(graph.text(given)), Some(graph.text(wanted)))
            }
            Basis::Words | Basis::Link { .. } | Basis::Rules(_) => {
                (Some(graph.word(given)), Some(graph.word(wanted)))
            }
        };
        // A noun phrase that only repeats itself needs no more said.
        steps.retain(|below| {
            step.cost > 0.0 && !matches!(step.basis, Basis::Arguments)
                || from != to
                || below.from != below.to
                || !below.steps.is_empty()
        });
        let is_repeat = |below: &ProofStep| {
            (&below.from, &below.to) == (&from, &to)
                && below.steps.is_empty()
                && below.rules.is_empty()
        };
        steps.retain(|below| !is_repeat(below));
        vec![ProofStep {
            from,
            to,
            backward: step.pair.backward,
            cost: step.cost.into(),
            rules: self.reasons(step),
            judged: None,
            steps,
        }]
    }

    /// What keeps an attempt from being a proof.
    pub fn obstacles(&self, top: StepId) -> Vec<String> {
        let steps = self.walk(top);
        let mut obstacles: Vec<_> = steps
            .iter()
            .flat_map(|step| step.doubts.iter().map(|&doubt| self.obstacle(step, doubt)))
            .collect();
        if obstacles.is_empty() && !self.holds(top) {
            obstacles.push(format!(
                "the rules together score only {:.3}",
                (-self.steps[top].cost).exp()
            ));
        }
        let mut seen = HashSet::new();
        obstacles.retain(|obstacle| seen.insert(obstacle.clone()));
        obstacles
    }

    fn obstacle(&self, step: &Step, doubt: Doubt) -> String {
        let (graph, pair) = (self.graph, step.pair);
        let (text, claim) =
            if pair.backward { (pair.wanted, pair.given) } else { (pair.given, pair.wanted) };
        let against =
            |name: &dyn Fn(Id) -> String| format!("{} against {}", name(text), name(claim));
        let tense = |id: Id| {
            let said = graph[id].predication.clone().unwrap_or_default();
            let time = match said.tense {
                Tense::Past if said.is_ongoing => "under way in the past",
                Tense::Past => "in the past",
                Tense::Present => "in the present",
                Tense::Future => "in the future",
                Tense::Command => "as an order",
                Tense::Unstated => "at no stated time",
            };
            format!("`{}` {time}", graph.word(id))
        };
        match doubt {
            Doubt::Values | Doubt::Quantifier | Doubt::Number
                if !matches!(step.basis, Basis::Words) =>
            {
                against(&|id| graph.text(id))
            }
            Doubt::Quantifier | Doubt::Number => {
                against(&|id| graph.tree(id).phrase(graph[id].node).into_owned())
            }
            Doubt::Values | Doubt::Polarity => against(&|id| graph.word(id)),
            Doubt::Tense => against(&tense),
            Doubt::Unrelated | Doubt::Akin if self.is_cut_short(pair.given) => format!(
                "the search from `{}` stopped at the limit of {WORD_STEPS} steps",
                graph.word(pair.given)
            ),
            Doubt::Unrelated | Doubt::Akin | Doubt::Alike => format!(
                "no rule leads from `{}` to `{}`",
                graph.word(pair.given),
                graph.word(pair.wanted)
            ),
            Doubt::Unlikely => format!(
                "the rules give `{}` from `{}` too low a chance",
                graph.word(pair.wanted),
                graph.word(pair.given)
            ),
            Doubt::RareSense => format!(
                "only a rare sense leads from `{}` to `{}`",
                graph.word(pair.given),
                graph.word(pair.wanted)
            ),
            Doubt::Widened => format!(
                "here `{}` must say just what `{}` does",
                graph.text(claim),
                graph.text(text)
            ),
            Doubt::Role | Doubt::Swapped => {
                format!("`{}` has another role in the text", graph.text(claim))
            }
            Doubt::Missing if pair.backward => {
                format!("`{}` cannot be left out here", graph.text(pair.wanted))
            }
            Doubt::Missing => format!("the text does not say `{}`", graph.text(pair.wanted)),
            Doubt::Dropped | Doubt::DroppedObject | Doubt::Modal if pair.backward => {
                format!("the text does not say `{}`", graph.text(pair.given))
            }
            Doubt::Dropped | Doubt::DroppedObject | Doubt::Modal => {
                format!("`{}` cannot be left out", graph.text(pair.given))
            }
            Doubt::Unasserted => format!("the text only mentions `{}`", graph.word(pair.given)),
            Doubt::NotUnderstood => {
                format!("this is not understood: {}", graph.tree(pair.given).text())
            }
        }
    }
}
