//! From the judge's reply to a proof or a score.

use entaildb_language::Tree;
use entaildb_language::graph::Direction;
use entaildb_rule::Result;

use super::bars::Bar;
use super::referral::Referral;
use super::side::Side;
use super::{Judge, log_odds};
use crate::pair::{Case, Verdict};
use crate::{Entailment, Proof, ProofStep, Support};

/// The least probability that makes a step of a proof. The model is less sure of bare phrases than it
/// is of sentences, and no more often wrong.
const SURE_OF_SENTENCES: f64 = 0.7;
const SURE_OF_PHRASES: f64 = 0.5;
/// What the rules add to the judge's log odds, for each root of their score.
const WEIGHT_OF_RULES: f64 = 3.0;
/// What a [doubt](Bar::Doubt) takes off them.
const WEIGHT_OF_DOUBT: f64 = 1.0;

impl Referral {
    fn steps(&self, judge: &Judge) -> Result<Vec<ProofStep>> {
        let questions = self.questions();
        let steps =
            questions.iter().zip(judge.odds(&questions)?).map(|(&[from, to], odds)| ProofStep {
                from: Some(from.into()),
                to: Some(to.into()),
                backward: from != self.said,
                cost: -odds.entailment.max(f64::MIN_POSITIVE).ln(),
                rules: Vec::new(),
                judged: Some(odds.entailment),
                steps: Vec::new(),
            });
        Ok(steps.collect())
    }

    /// The steps of a proof, or what stands in its way.
    fn rule(&self, judge: &Judge) -> Result<std::result::Result<Vec<ProofStep>, String>> {
        if let Some(Bar::Clash(why) | Bar::Doubt(why)) = &self.bar {
            return Ok(Err(format!("the judge is not asked, as {why}")));
        }
        let steps = self.steps(judge)?;
        let (least, needed) =
            (weakest(&steps), if self.are_phrases { SURE_OF_PHRASES } else { SURE_OF_SENTENCES });
        Ok(if least >= needed {
            Ok(steps)
        } else {
            Err(format!("the judge gives it only {least:.3}"))
        })
    }
}

fn weakest(steps: &[ProofStep]) -> f64 {
    steps.iter().filter_map(|step| step.judged).fold(1.0, f64::min)
}

/// A pair for which logic has found no proof, as it is put to the judge.
pub struct Hearing {
    entailment: Referral,
    contradiction: Option<Referral>,
}

impl Hearing {
    pub fn new(
        case: &Case<'_>,
        verdict: &Verdict<'_, '_, '_>,
        text: &[Tree],
        claim: &[Tree],
    ) -> Hearing {
        let (graph, prover, claim) = (&case.graph, &verdict.prover, Side::new(claim));
        let text = Side::nearest(text, &claim);
        let mut entailment = Referral::of(&text, &claim);
        let is_backward = entailment.direction == Direction::Down;
        let found = verdict.step.and_then(|attempt| prover.bar(attempt, is_backward));
        let has_clash = matches!(found, Some(Bar::Clash(_)));
        entailment.bar = if has_clash { found } else { entailment.bar.or(found) };
        // That one man does not sit says nothing of another.
        let is_about_one =
            graph.sentences.iter().all(|sentence| prover.is_about_one(&graph[sentence.root]));
        let contradiction =
            Referral::of_denial(&text, &claim).filter(|_| is_about_one && !has_clash);
        Hearing { entailment, contradiction }
    }

    /// The proof that the judge completes, or else the same attempt, with why it did not.
    pub fn complete(&self, judge: &Judge, mut attempt: Proof) -> Result<Proof> {
        let (answer, steps) = match self.entailment.rule(judge)? {
            Ok(steps) => (Entailment::Entailment, steps),
            Err(why) => {
                match self.contradiction.as_ref().map(|denial| denial.rule(judge)).transpose()? {
                    Some(Ok(steps)) => (Entailment::Contradiction, steps),
                    _ => {
                        attempt.obstacles.push(why);
                        return Ok(attempt);
                    }
                }
            }
        };
        Ok(Proof {
            answer,
            cost: steps.iter().map(|step| step.cost).sum(),
            obstacles: Vec::new(),
            steps,
            ..attempt
        })
    }

    /// The rules' score and the judge's probability as one.
    pub fn grade(&self, judge: &Judge, by_rules: Support) -> Result<Support> {
        let doubt = match self.entailment.bar {
            Some(Bar::Clash(_)) => return Ok(by_rules),
            Some(Bar::Doubt(_)) => WEIGHT_OF_DOUBT,
            None => 0.0,
        };
        let judged = weakest(&self.entailment.steps(judge)?);
        let evidence = log_odds(judged) + WEIGHT_OF_RULES * by_rules.score.sqrt() - doubt;
        Ok(Support { score: 1.0 / (1.0 + (-evidence).exp()), judged: Some(judged), ..by_rules })
    }
}
