//! Multinomial logistic regression, fitted by argmin's L-BFGS.
//!
//! An example may allow several classes. Its likelihood is then the sum of theirs, which is how the
//! IBM system trains on labels that are ambiguous.

use std::collections::BTreeMap;

use argmin::core::{CostFunction, Executor, Gradient, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use entaildb_language::pairs::Label;
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use wide::f64x4;

use crate::features::Features;

/// What a [veto](Classifier::veto) is called among the features.
pub const CLASH: &str = "prover:clash";

/// A mark must be on so many examples to get a weight.
const LEAST_MARKED: usize = 2;
const MOST_ITERATIONS: u64 = 100;

/// How strongly weights are held towards 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regularisation {
    /// The weight of the L2 penalty on standardised measures.
    pub measures: f64,
    /// The same for marks; `None` leaves them out.
    pub marks: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Classifier {
    /// By class.
    pub bias: Vec<f64>,
    /// By feature: its mean in training, and its weight for each class.
    pub weights: BTreeMap<String, (f32, Vec<f32>)>,
}

pub fn softmax(scores: &mut [f64]) {
    let highest = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let sum: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
}

fn values(features: &Features) -> impl Iterator<Item = (&str, f32)> {
    features
        .measures
        .iter()
        .map(|(name, value)| (&name[..], *value))
        .chain(features.marks.iter().map(|name| (&name[..], 1.0)))
}

impl Classifier {
    /// The features of a pair that have weights: name, value, mean and weights.
    pub fn terms<'a>(
        &'a self,
        features: &'a Features,
    ) -> impl Iterator<Item = (&'a str, f32, f32, &'a [f32])> {
        values(features).filter_map(|(name, value)| {
            self.weights.get(name).map(|(mean, weights)| (name, value, *mean, &weights[..]))
        })
    }

    /// What a clash takes off the scores for entailment, so that it outweighs all that speaks for them.
    pub fn veto(&self, classes: &[Label], features: &Features) -> f64 {
        /// How far the best entailing class then stands behind the best other one, in log odds.
        const MARGIN: f64 = 2.0;
        if !features.has_clash {
            return 0.0;
        }
        let scores = self.scores(features);
        let best = |entails| {
            let scores = scores
                .iter()
                .zip(classes)
                .filter(|(_, class)| class.agrees_with(Label::ENTAILMENT) == entails);
            scores.map(|(&score, _)| score).fold(f64::MIN, f64::max)
        };
        (best(true) - best(false) + MARGIN).max(0.0)
    }

    /// As [`Classifier::scores`], after the [veto](Classifier::veto).
    pub fn verdict(&self, classes: &[Label], features: &Features) -> Vec<f64> {
        let veto = self.veto(classes, features);
        let scores = self.scores(features).into_iter().zip(classes);
        scores
            .map(
                |(score, class)| {
                    if class.agrees_with(Label::ENTAILMENT) { score - veto } else { score }
                },
            )
            .collect()
    }

    /// By class, before the softmax.
    pub fn scores(&self, features: &Features) -> Vec<f64> {
        let mut scores = self.bias.clone();
        for (_, value, _, weights) in self.terms(features) {
            scores
                .iter_mut()
                .zip(weights)
                .for_each(|(score, weight)| *score += f64::from(value * weight));
        }
        scores
    }
}

/// Examples as numbers.
pub struct Design<'a> {
    classes: &'a [Label],
    /// Measures first.
    names: Vec<&'a str>,
    measures: usize,
    /// Each measure's mean and standard deviation.
    scales: Vec<(f64, f64)>,
    rows: Vec<SparseRow>,
}

struct SparseRow {
    /// A 1 for the bias, and then the measures, standardised.
    measures: Vec<f64>,
    /// Their places among a class's parameters.
    marks: Vec<usize>,
    label: Label,
}

impl<'a> Design<'a> {
    /// With the features whose names pass a test.
    pub fn new(
        examples: &[(&'a Features, Label)],
        classes: &'a [Label],
        is_used: impl Fn(&str) -> bool,
    ) -> Self {
        let mut counts: [HashMap<&str, usize>; 2] = Default::default();
        for (features, _) in examples {
            features.measures.iter().for_each(|it| *counts[0].entry(&it.0).or_default() += 1);
            features.marks.iter().for_each(|name| *counts[1].entry(name).or_default() += 1);
        }
        let [mut names, mut marks] =
            [(0, 1), (1, LEAST_MARKED)].map(|(kind, least): (usize, _)| {
                let mut names: Vec<_> = counts[kind]
                    .iter()
                    .filter(|it| *it.1 >= least && is_used(it.0))
                    .map(|it| *it.0)
                    .collect();
                names.sort_unstable();
                names
            });
        let measures = names.len();
        names.append(&mut marks);
        let columns: HashMap<_, _> = names.iter().copied().zip(1..).collect();
        let rows = examples.iter().map(|&(features, label)| {
            let mut row = SparseRow { measures: vec![0.0; 1 + measures], marks: Vec::new(), label };
            row.measures[0] = 1.0;
            for (column, value) in
                values(features).filter_map(|(name, value)| Some((*columns.get(name)?, value)))
            {
                if column <= measures {
                    row.measures[column] = value.into()
                } else {
                    row.marks.push(column)
                }
            }
            row
        });
        let mut rows: Vec<_> = rows.collect();
        let scales = (1..=measures).map(|column| {
            let mean = rows.iter().map(|row| row.measures[column]).sum::<f64>() / rows.len() as f64;
            let variance =
                rows.iter().map(|row| (row.measures[column] - mean).powi(2)).sum::<f64>()
                    / rows.len() as f64;
            // The floor keeps a flag that is seldom set from being blown up.
            let deviation = variance.sqrt().max(0.15);
            rows.iter_mut()
                .for_each(|row| row.measures[column] = (row.measures[column] - mean) / deviation);
            (mean, deviation)
        });
        Design { classes, names, measures, scales: scales.collect(), rows }
    }

    pub fn fit(&self, regularisation: Regularisation) -> Result<Classifier> {
        let (classes, used) = (
            self.classes.len(),
            if regularisation.marks.is_some() { self.names.len() } else { self.measures },
        );
        let loss = Loss { design: self, regularisation, last: Mutex::default() };
        let solve = || {
            let solver = LBFGS::new(MoreThuenteLineSearch::new(), 8)
                .with_tolerance_cost(1e-5 * self.rows.len() as f64)?;
            let solved = Executor::new(loss, solver)
                .configure(|state| {
                    state.param(vec![0.0; (used + 1) * classes]).max_iters(MOST_ITERATIONS)
                })
                .run()?;
            Ok::<_, argmin::core::Error>(
                solved.state().get_best_param().cloned().unwrap_or_default(),
            )
        };
        let solved = solve().map_err(|error| {
            Error::Invalid(format!("the model cannot be fitted to these pairs: {error}"))
        })?;
        let at = |column: usize| solved.iter().skip(column).step_by(used + 1);
        let mut classifier =
            Classifier { bias: at(0).copied().collect(), weights: BTreeMap::new() };
        for (column, weights) in (0..used).map(|column| (column, at(column + 1))) {
            let (mean, deviation) = self.scales.get(column).copied().unwrap_or((0.0, 1.0));
            classifier
                .bias
                .iter_mut()
                .zip(weights.clone())
                .for_each(|(bias, weight)| *bias -= weight * mean / deviation);
            let weights = weights.map(|weight| (weight / deviation) as f32).collect();
            classifier.weights.insert(self.names[column].to_owned(), (mean as f32, weights));
        }
        Ok(classifier)
    }
}

/// The parameters are, for each class, its bias and its weight for each feature.
struct Loss<'a> {
    design: &'a Design<'a>,
    regularisation: Regularisation,
    /// The solver asks for the cost and the gradient at one point apart.
    last: Mutex<(Vec<f64>, f64, Vec<f64>)>,
}

impl Loss<'_> {
    fn at(&self, point: &[f64]) -> (f64, Vec<f64>) {
        let mut last = self.last.lock();
        if last.0 != point {
            let (cost, gradient) = self.work_out(point);
            *last = (point.to_vec(), cost, gradient);
        }
        (last.1, last.2.clone())
    }

    fn work_out(&self, point: &[f64]) -> (f64, Vec<f64>) {
        let Design { classes, rows, measures, .. } = self.design;
        let width = point.len() / classes.len();
        let penalty = |at: usize| match at % width {
            0 => 1e-3,
            column if column <= *measures => self.regularisation.measures,
            _ => self.regularisation.marks.unwrap_or(0.0),
        };
        let mut gradient: Vec<_> =
            point.iter().enumerate().map(|(at, weight)| penalty(at) * weight).collect();
        let mut cost = dot(&gradient, point) / 2.0;
        let mut chances = vec![0.0; classes.len()];
        for row in rows {
            let marks = if self.regularisation.marks.is_some() { &row.marks[..] } else { &[] };
            for (score, weights) in chances.iter_mut().zip(point.chunks(width)) {
                *score =
                    dot(&row.measures, weights) + marks.iter().map(|&at| weights[at]).sum::<f64>();
            }
            softmax(&mut chances);
            let allowed = |class: &Label| f64::from(u8::from(class.agrees_with(row.label)));
            let likelihood = classes
                .iter()
                .zip(&chances)
                .map(|it| allowed(it.0) * it.1)
                .sum::<f64>()
                .max(1e-300);
            cost -= likelihood.ln();
            for ((class, chance), slopes) in
                classes.iter().zip(&chances).zip(gradient.chunks_mut(width))
            {
                let error = chance * (1.0 - allowed(class) / likelihood);
                slopes
                    .iter_mut()
                    .zip(&row.measures)
                    .for_each(|(slope, value)| *slope += value * error);
                marks.iter().for_each(|&at| slopes[at] += error);
            }
        }
        (cost, gradient)
    }
}

/// Over the length of the first.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((fours, rest), (others, other_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let sums = fours
        .iter()
        .zip(others)
        .fold(f64x4::ZERO, |sums, (&a, &b)| sums + f64x4::from_array(a) * f64x4::from_array(b));
    sums.reduce_add() + rest.iter().zip(other_rest).map(|(a, b)| a * b).sum::<f64>()
}

impl CostFunction for Loss<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        Ok(self.at(point).0)
    }
}

impl Gradient for Loss<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, argmin::core::Error> {
        Ok(self.at(point).1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use entaildb_language::pairs::Labels;

    #[test]
    fn an_ambiguous_label_is_shared_out_as_the_exact_ones_are() {
        let none = Features::default();
        let counts = [("f", 30), ("b", 10), ("yes", 40), ("c", 20)];
        let examples: Vec<_> = counts
            .iter()
            .flat_map(|&(name, count)| vec![(&none, Label::named(name).unwrap()); count])
            .collect();
        let classifier = Design::new(&examples, Labels::Five.classes(), |_| true)
            .fit(Regularisation { measures: 1.0, marks: None })
            .unwrap();
        let mut chances = classifier.scores(&none);
        softmax(&mut chances);
        assert_eq!(
            chances.iter().map(|it| (it * 100.0).round() as u8).collect::<Vec<_>>(),
            [60, 20, 0, 0, 20]
        );
    }
}
