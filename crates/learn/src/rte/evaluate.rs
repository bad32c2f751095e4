//! How well some answers agree with their labels.

use std::collections::BTreeMap;

use entaildb_language::pairs::{Label, Labels, Pair};
use entaildb_prove::{Entailment, Recognizer};
use entaildb_rule::{Error, Result};
use serde::Serialize;

/// The probability of what is as likely as not.
const EVEN: f64 = 0.5;

/// How answers compare with labels. Precision, recall and F1 are those of entailment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// Those that have a label.
    pub pairs: usize,
    /// The share of answers that agree with their label.
    pub accuracy: f64,
    /// Of the pairs called entailment, the share that are.
    pub precision: f64,
    /// Of the pairs that are entailment, the share called so.
    pub recall: f64,
    /// The harmonic mean of those two.
    pub f1: f64,
    /// By label and then by answer, the number of pairs.
    pub confusion: BTreeMap<Label, BTreeMap<Label, usize>>,
    /// With three or five classes, precision and recall over all answers other than neutral.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided: Option<[f64; 2]>,
    /// For scores, the area under the precision-recall steps where precision is 0.5 or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<f64>,
    /// The same for a model of word overlap alone, trained on the same pairs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Box<Evaluation>>,
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Evaluation {
    /// From each pair's label and answer.
    pub(super) fn of(outcomes: &[(Label, Label)]) -> Evaluation {
        let count = |test: &dyn Fn(Label, Label) -> bool| {
            outcomes.iter().filter(|it| test(it.0, it.1)).count()
        };
        let entails = |label: Label| label.agrees_with(Label::ENTAILMENT);
        let is_decided = |label: Label| !label.agrees_with(Label::NEUTRAL);
        let (hits, called, true_ones) = (
            count(&|a, b| entails(a) && entails(b)),
            count(&|_, b| entails(b)),
            count(&|a, _| entails(a)),
        );
        let mut confusion: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        outcomes.iter().for_each(|&(label, answer)| {
            *confusion.entry(label).or_default().entry(answer).or_default() += 1
        });
        let right = count(&|a, b| is_decided(b) && a.agrees_with(b));
        let decided = [
            ratio(right, count(&|_, b| is_decided(b))),
            ratio(right, count(&|a, _| is_decided(a))),
        ];
        Evaluation {
            pairs: outcomes.len(),
            accuracy: ratio(count(&Label::agrees_with), outcomes.len()),
            precision: ratio(hits, called),
            recall: ratio(hits, true_ones),
            f1: ratio(2 * hits, called + true_ones),
            confusion,
            decided: (Labels::of(outcomes.iter().map(|it| it.0)) != Labels::Two).then_some(decided),
            area: None,
            baseline: None,
        }
    }
}

/// The pairs that have a label, of which there must be some.
pub(super) fn labelled(pairs: &[Pair]) -> Result<Vec<(&Pair, Label)>> {
    let labelled: Vec<_> = pairs.iter().filter_map(|pair| Some((pair, pair.label?))).collect();
    if labelled.is_empty() {
        Err(Error::Invalid("no pair has a label".into()))
    } else {
        Ok(labelled)
    }
}

/// Pairs with equal scores make one step.
fn area(scored: &mut [(f64, bool)]) -> f64 {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (all, mut hits, mut called) = (scored.iter().filter(|it| it.1).count(), 0, 0);
    let steps = scored.chunk_by(|a, b| a.0 == b.0).map(|step| {
        let gained = step.iter().filter(|it| it.1).count();
        (hits, called) = (hits + gained, called + step.len());
        if 2 * hits >= called { ratio(gained, all) * ratio(hits, called) } else { 0.0 }
    });
    steps.sum()
}

/// How [`Recognizer::prove`] does. Where no pair is labelled a contradiction, finding one counts as
/// finding no entailment.
pub fn evaluate_prover(recognizer: &Recognizer<'_>, pairs: &[Pair]) -> Result<Evaluation> {
    let pairs = labelled(pairs)?;
    let is_two_way = Labels::of(pairs.iter().map(|it| it.1)) == Labels::Two;
    let outcomes = recognizer.for_each(&pairs, |&(pair, label)| {
        Ok(match recognizer.answer(&pair.text, &pair.hypothesis)?.0 {
            Entailment::Entailment => (label, Label::ENTAILMENT),
            _ if is_two_way => (label, Label::NOT_ENTAILMENT),
            Entailment::Contradiction => (label, Label::CONTRADICTION),
            Entailment::Unknown => (label, Label::NEUTRAL),
        })
    });
    Ok(Evaluation::of(&outcomes?))
}

/// How [`Recognizer::score_text`] does, where any score above 0 is called entailment, or with a
/// judge any above one half.
pub fn evaluate_scores(recognizer: &Recognizer<'_>, pairs: &[Pair]) -> Result<Evaluation> {
    let pairs = labelled(pairs)?;
    let scores = recognizer.for_each(&pairs, |(pair, _)| {
        recognizer.score_text(&pair.text, &pair.hypothesis).map(|it| it.score)
    })?;
    Ok(of_scores(&pairs, &scores, if recognizer.judge.is_some() { EVEN } else { 0.0 }))
}

/// How a recognizer's judge does alone, with no logic and no rules.
pub fn evaluate_judge(recognizer: &Recognizer<'_>, pairs: &[Pair]) -> Result<Evaluation> {
    let pairs = labelled(pairs)?;
    let judge = recognizer
        .judge
        .as_ref()
        .ok_or_else(|| Error::Invalid("there is no judge to measure".into()))?;
    let scores = recognizer.for_each(&pairs, |(pair, _)| {
        Ok(judge.odds_of(&pair.text, &pair.hypothesis)?.entailment)
    })?;
    Ok(of_scores(&pairs, &scores, EVEN))
}

/// A score above `floor` is called entailment.
fn of_scores(pairs: &[(&Pair, Label)], scores: &[f64], floor: f64) -> Evaluation {
    let answer = |score: f64| if score > floor { Label::ENTAILMENT } else { Label::NOT_ENTAILMENT };
    let judged = || pairs.iter().map(|pair| pair.1).zip(scores.iter().copied());
    let outcomes: Vec<_> = judged().map(|(label, score)| (label, answer(score))).collect();
    let mut scored: Vec<_> =
        judged().map(|(label, score)| (score, label.agrees_with(Label::ENTAILMENT))).collect();
    Evaluation { area: Some(area(&mut scored)), ..Evaluation::of(&outcomes) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_area_leaves_out_steps_below_half_and_does_not_order_ties() {
        let mut scored =
            [(0.9, true), (0.5, true), (0.5, false), (0.0, true), (0.0, true)].to_vec();
        scored.extend([(0.0, false); 9]);
        assert_eq!(super::area(&mut scored), 0.25 + 0.25 * (2.0 / 3.0));
    }
}
