//! Judging a text and a hypothesis.

use std::ops::Range;

use entaildb_language::Tree;
use entaildb_language::graph::{Graph, Id, Kind};
use entaildb_language::pairs::size::check_size;
use entaildb_rule::Result;
use hashbrown::HashSet;

use crate::judge::Hearing;
use crate::prover::{Cost, Facts, Mode, Prover, StepId, UNFOUNDED};
use crate::{Entailment, Proof, Recognizer, Support};

/// The cost of an attempt where there is nothing to attempt.
const HOPELESS: Cost = 2.0 * UNFOUNDED;

/// What the learner sees of the prover.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub struct Costs {
    pub answer: Entailment,
    pub entailment: Cost,
    pub contradiction: Cost,
    /// Of the hypothesis entailing the text.
    pub converse: Cost,
    /// Of saying the hypothesis with no support at all.
    pub weight: Cost,
    /// If the nearest attempt meets a denial, another value or swapped arguments, what the rest of it costs.
    pub beside_clash: Option<Cost>,
}

/// A text and a claim, in one graph.
pub struct Case<'t> {
    pub graph: Graph<'t>,
    pub text: Range<usize>,
    pub claim: Range<usize>,
    /// What the claim denies, unless it has no opposite.
    denial: Option<Id>,
    pub facts: Facts,
}

/// The attempts on a case, each with the prover that holds its steps.
pub struct Verdict<'p, 'r, 't> {
    pub answer: Entailment,
    pub prover: Prover<'p, 'r, 't>,
    /// The proof, or if the answer is unknown, the cheapest attempt at entailment.
    pub step: Option<StepId>,
    /// What the check found wrong with an attempt that seemed to hold.
    flaw: Option<String>,
    costs: [Cost; 2],
}

impl<'t> Case<'t> {
    pub fn new(text: &'t [Tree], claim: &'t [Tree]) -> Self {
        let mut graph = Graph::default();
        graph.add_text(text);
        Case::against(graph, claim)
    }

    /// With a graph that holds the text already.
    pub fn against(mut graph: Graph<'t>, claim: &'t [Tree]) -> Self {
        let (text, claim) = (0..graph.sentences.len(), graph.add_claim(claim));
        let roots: Vec<_> = graph.sentences[claim.clone()]
            .iter()
            .filter(|sentence| sentence.is_understood)
            .map(|sentence| sentence.root)
            .collect();
        let denials = roots.into_iter().filter_map(|root| graph.denial(root)).collect();
        let denial = graph.join(Kind::Or, denials);
        Case { facts: Facts::of(&graph, text.clone()), graph, text, claim, denial }
    }

    /// What the text itself says is never contradicted, so entailment is tried first.
    pub fn decide<'p, 'r>(&'p self, recognizer: &'p Recognizer<'r>) -> Result<Verdict<'p, 'r, 't>> {
        let mut prover = Prover::new(recognizer, &self.graph, &self.facts, Mode::Strict);
        let step = prover.sentences(self.claim.clone())?;
        let holds = step.is_some_and(|step| prover.holds(step));
        let flaw = step.filter(|_| holds).and_then(|step| prover.flaw(step, self.claim.clone()));
        let costs = [step.map_or(HOPELESS, |step| prover.steps[step].cost), HOPELESS];
        let answer =
            if holds && flaw.is_none() { Entailment::Entailment } else { Entailment::Unknown };
        let mut verdict = Verdict { answer, prover, step, flaw, costs };
        if let Some(denial) = self.denial.filter(|_| !holds) {
            let mut prover =
                Prover::new(recognizer, &self.graph, &self.facts, Mode::Strict).refuting();
            let step = prover.phrase(denial)?;
            verdict.costs[1] = prover.steps[step].cost;
            if prover.holds(step) {
                verdict = Verdict {
                    answer: Entailment::Contradiction,
                    prover,
                    step: Some(step),
                    ..verdict
                };
            }
        }
        recognizer.index.snapshot.intact().map(|()| verdict)
    }

    /// A verdict in words.
    pub fn proof(&self, verdict: Verdict<'_, '_, 't>) -> Proof {
        let Verdict { answer, prover, step, flaw, .. } = verdict;
        let obstacles =
            step.filter(|_| answer == Entailment::Unknown).map(|step| prover.obstacles(step));
        Proof {
            answer,
            cost: step.map_or(HOPELESS, |step| prover.steps[step].cost).into(),
            obstacles: flaw.into_iter().chain(obstacles.into_iter().flatten()).collect(),
            steps: step.map(|step| prover.spell(step, &mut HashSet::new())).unwrap_or_default(),
            events: self.graph.sentences[self.text.clone()]
                .iter()
                .flat_map(|sentence| sentence.events.clone())
                .collect(),
        }
    }

    /// The same, completed by the judge if there is one and logic has left it open.
    pub fn ruling(
        &self,
        verdict: Verdict<'_, '_, 't>,
        text: &[Tree],
        claim: &[Tree],
    ) -> Result<Proof> {
        let is_open = verdict.answer == Entailment::Unknown
            && verdict.step.is_some()
            && !text.is_empty()
            && !self.is_question();
        match verdict.prover.recognizer.judge.as_ref().filter(|_| is_open) {
            Some(judge) => {
                Hearing::new(self, &verdict, text, claim).complete(judge, self.proof(verdict))
            }
            None => Ok(self.proof(verdict)),
        }
    }

    /// A question claims nothing.
    fn is_question(&self) -> bool {
        self.graph.sentences[self.claim.clone()].iter().any(|claim| claim.tree.is_question())
    }

    pub fn verdict<'p, 'r>(
        &'p self,
        recognizer: &'p Recognizer<'r>,
    ) -> Result<Verdict<'p, 'r, 't>> {
        let verdict = self.decide(recognizer)?;
        Ok(match self.is_question() {
            true => Verdict {
                answer: Entailment::Unknown,
                flaw: Some("the hypothesis is a question".into()),
                ..verdict
            },
            false => verdict,
        })
    }
}

impl Recognizer<'_> {
    /// Looks for a proof that a text entails a hypothesis, or contradicts it.
    pub fn prove(&self, text: &[Tree], hypothesis: &[Tree]) -> Result<Proof> {
        check_size(text, hypothesis)?;
        let case = Case::new(text, hypothesis);
        let proof = case.ruling(case.verdict(self)?, text, hypothesis)?;
        self.index.snapshot.intact().map(|()| proof)
    }

    /// How strongly some sentences entail others: e^−cost of the cheapest attempt, so 1 if the premise
    /// says it all, and a rule's score if that is all it needs. A doubtful step only lowers it, and one
    /// with no support makes it 0. A judge adds its own odds to that.
    pub fn score_text(&self, premise: &[Tree], hypothesis: &[Tree]) -> Result<Support> {
        check_size(premise, hypothesis)?;
        let case = Case::new(premise, hypothesis);
        let mut prover = Prover::new(self, &case.graph, &case.facts, Mode::Graded);
        let step = prover
            .sentences(case.claim.clone())?
            .filter(|&step| prover.steps[step].cost < UNFOUNDED);
        let is_doubtful = step.is_some_and(|step| prover.steps[step].is_doubtful);
        let verdict = is_doubtful.then(|| case.verdict(self)).transpose()?;
        let is_denied = verdict.as_ref().is_some_and(|it| it.answer == Entailment::Contradiction);
        let support = step.filter(|_| !is_denied).map(|step| Support {
            score: f64::from(-prover.steps[step].cost).exp(),
            chain: prover.rules(step),
            judged: None,
        });
        let mut support = support.unwrap_or_default();
        if let Some(judge) = self
            .judge
            .as_ref()
            .filter(|_| support.score < 1.0 && !premise.is_empty() && !case.is_question())
        {
            let verdict = verdict.map_or_else(|| case.verdict(self), Ok)?;
            if verdict.answer != Entailment::Contradiction && verdict.step.is_some() {
                support =
                    Hearing::new(&case, &verdict, premise, hypothesis).grade(judge, support)?;
            }
        }
        self.index.snapshot.intact().map(|()| support)
    }

    /// The answer alone, with the cost of its cheapest attempt at entailment.
    #[doc(hidden)]
    pub fn answer(&self, text: &[Tree], hypothesis: &[Tree]) -> Result<(Entailment, Cost)> {
        if self.judge.is_some() {
            return self.prove(text, hypothesis).map(|proof| (proof.answer, proof.cost as Cost));
        }
        check_size(text, hypothesis)?;
        Case::new(text, hypothesis).verdict(self).map(|verdict| (verdict.answer, verdict.costs[0]))
    }

    #[doc(hidden)]
    pub fn costs(&self, text: &[Tree], hypothesis: &[Tree]) -> Result<Costs> {
        check_size(text, hypothesis)?;
        let case = Case::new(text, hypothesis);
        let Verdict { answer, prover, step, costs: [entailment, contradiction], .. } =
            case.verdict(self)?;
        let doubts = step
            .filter(|_| answer == Entailment::Unknown)
            .into_iter()
            .flat_map(|step| prover.walk(step))
            .flat_map(|step| &step.doubts);
        let clashing: Cost =
            doubts.filter(|doubt| doubt.is_clash()).map(|&doubt| prover.price(doubt)).sum();
        let facts = Facts::of(&case.graph, case.claim.clone());
        let mut converse = Prover::new(self, &case.graph, &facts, Mode::Strict);
        let converse =
            converse.by_words(case.text.clone()).map_or(HOPELESS, |step| converse.steps[step].cost);
        let weight = case.graph.sentences[case.claim.clone()]
            .iter()
            .map(|sentence| case.facts.weight(sentence.root))
            .sum();
        Ok(Costs {
            answer,
            entailment,
            contradiction,
            converse,
            weight,
            beside_clash: (clashing > 0.0).then_some(entailment - clashing),
        })
    }
}
