//! A trained model: its file, and its answers.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use entaildb_index::Index;
use entaildb_language::Tree;
use entaildb_language::pairs::{Label, Labels, Pair};
use entaildb_prove::{Proof, Recognizer};
use entaildb_rule::error::Context;
use entaildb_rule::files::Target;
use entaildb_rule::{Error, Result};
use serde::{Deserialize, Serialize};

use super::evaluate::{Evaluation, labelled};
use super::learner::{CLASH, Classifier, softmax};
use crate::features::{Features, Knowledge, features_of};

/// Changes whenever a feature's name or meaning does.
const VERSION: u32 = 1;
const STRONGEST_FEATURES: usize = 5;

/// What [`Model::train`] learned. It is saved as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    /// The version, which stands first so that the file can be told by its start.
    entaildb_model: u32,
    pub(super) labels: Labels,
    /// The layers that had rules in training, with their weights. Only these are consulted.
    pub(super) layers: Vec<(String, f64)>,
    pub(super) classifier: Classifier,
    pub(super) baseline: Classifier,
    pub(super) knowledge: Knowledge,
}

/// A model's answer for one pair.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The likeliest class.
    pub label: Label,
    /// Of each class.
    pub probabilities: BTreeMap<Label, f64>,
    /// The features that did most to put that class above the next, with their log odds.
    pub features: Vec<(String, f64)>,
    /// What the prover makes of the pair.
    pub proof: Proof,
}

/// The position of the highest score.
pub(super) fn best(scores: &[f64]) -> usize {
    (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
}

/// Five classes need the pair both ways round.
pub(super) fn describe(
    recognizer: &Recognizer<'_>,
    labels: Labels,
    knowledge: &Knowledge,
    [text, hypothesis]: [&[Tree]; 2],
    task: Option<&str>,
) -> Result<Features> {
    let mut features = features_of(recognizer, text, hypothesis, task, knowledge)?;
    if labels == Labels::Five {
        let converse = features_of(recognizer, hypothesis, text, None, knowledge)?.measures;
        features
            .measures
            .extend(converse.into_iter().map(|(name, value)| (name + " (converse)", value)));
    }
    Ok(features)
}

/// What a model's file has in every version.
#[derive(Deserialize)]
struct Versioned {
    entaildb_model: u32,
}

fn target(path: &Path) -> Target {
    Target::replacing(path, "a model", |old| {
        File::open(old)
            .is_ok_and(|old| serde_json::from_reader::<_, Versioned>(BufReader::new(old)).is_ok())
    })
}

impl Model {
    pub(super) fn new(
        labels: Labels,
        layers: Vec<(String, f64)>,
        [classifier, baseline]: [Classifier; 2],
        knowledge: Knowledge,
    ) -> Model {
        Model { entaildb_model: VERSION, labels, layers, classifier, baseline, knowledge }
    }

    /// Reads a model's file.
    pub fn open(path: impl AsRef<Path>) -> Result<Model> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).doing("read", path)?;
        let bytes = encoding_rs::UTF_8.decode(&bytes).0.into_owned().into_bytes();
        let bad = |cause: String| Error::BadFile { file: path.display().to_string(), cause };
        let not_one = |error| bad(format!("it is not a model that `rte train` wrote ({error})"));
        let version = serde_json::from_slice::<Versioned>(&bytes).map_err(not_one)?.entaildb_model;
        if version != VERSION {
            return Err(bad(format!(
                "the model has version {version}, and this release reads version {VERSION}; train it again"
            )));
        }
        let model: Model = serde_json::from_slice(&bytes).map_err(not_one)?;
        let is_whole = [&model.classifier, &model.baseline].iter().all(|it| {
            it.weights
                .values()
                .map(|it| it.1.len())
                .chain([it.bias.len()])
                .all(|len| len == model.labels.classes().len())
        });
        if is_whole { Ok(model) } else { Err(bad("its weights do not fit its labels".into())) }
    }

    /// Fails unless [`Model::save`] may write to this path, which must not hold anything but a model.
    pub fn check_target(path: &Path) -> Result<()> {
        target(path).check()
    }

    /// Writes the model's file, all or nothing.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        target(path).write(|mut file| {
            let json = serde_json::to_vec(self).map_err(|error| Error::Output(error.into()))?;
            file.write_all(&json).doing("write", path)
        })
    }

    /// A recognizer with the layers that the model was trained with, which the store must have.
    pub fn recognizer<'r>(&self, index: &'r Index) -> Result<Recognizer<'r>> {
        let held = index.stats().layers;
        let missing = self
            .layers
            .iter()
            .map(|it| &it.0[..])
            .filter(|name| !held.iter().any(|it| it.name == *name && it.rules > 0));
        let missing: Vec<_> = missing.collect();
        if !missing.is_empty() {
            let cause = format!(
                "the model was trained with the layers `{}`, which this store lacks",
                missing.join("`, `")
            );
            return Err(Error::BadFile { file: index.path.display().to_string(), cause });
        }
        let mut layers: Vec<_> =
            self.layers.iter().map(|(name, weight)| (name.clone(), Some(*weight))).collect();
        // No names at all would mean every layer.
        layers.extend(layers.is_empty().then(|| (held[0].name.clone(), Some(0.0))));
        Ok(Recognizer::with_layers(index, layers))
    }

    pub(super) fn features(&self, recognizer: &Recognizer<'_>, pair: &Pair) -> Result<Features> {
        describe(
            recognizer,
            self.labels,
            &self.knowledge,
            [&pair.text, &pair.hypothesis],
            pair.task.as_deref(),
        )
    }

    /// The value of each feature that the model sees in a pair, whether or not it has a weight.
    pub fn describe(
        &self,
        recognizer: &Recognizer<'_>,
        pair: &Pair,
    ) -> Result<BTreeMap<String, f32>> {
        let Features { measures, marks, .. } = self.features(recognizer, pair)?;
        Ok(measures.into_iter().chain(marks.into_iter().map(|name| (name, 1.0))).collect())
    }

    /// Labels a pair. The recognizer is the one that [`Model::recognizer`] gave.
    pub fn predict(&self, recognizer: &Recognizer<'_>, pair: &Pair) -> Result<Prediction> {
        let (features, classes) = (self.features(recognizer, pair)?, self.labels.classes());
        let mut chances = self.classifier.verdict(classes, &features);
        softmax(&mut chances);
        let (first, mut others) = (best(&chances), chances.clone());
        others[first] = -1.0;
        let second = best(&others);
        let pushes = self.classifier.terms(&features).map(|(name, value, mean, weights)| {
            (name.to_owned(), f64::from((value - mean) * (weights[first] - weights[second])))
        });
        let mut pushes: Vec<_> = pushes.filter(|it| it.1 > 0.0).collect();
        pushes.sort_by(|a, b| b.1.total_cmp(&a.1));
        let veto = self.classifier.veto(classes, &features);
        pushes.splice(0..0, (veto > 0.0).then(|| (CLASH.to_owned(), veto)));
        pushes.truncate(STRONGEST_FEATURES);
        let proof = recognizer.prove(&pair.text, &pair.hypothesis)?;
        Ok(Prediction {
            label: classes[first],
            probabilities: classes.iter().copied().zip(chances).collect(),
            features: pushes,
            proof,
        })
    }

    /// How the model does on the pairs that have a label, beside its baseline.
    pub fn evaluate(&self, recognizer: &Recognizer<'_>, pairs: &[Pair]) -> Result<Evaluation> {
        let outcomes = recognizer.for_each(&labelled(pairs)?, |&(pair, label)| {
            let features = self.features(recognizer, pair)?;
            let classes = self.labels.classes();
            let scores =
                [self.classifier.verdict(classes, &features), self.baseline.scores(&features)];
            Ok(scores.map(|scores| (label, classes[best(&scores)])))
        })?;
        let [own, baseline] = [0, 1]
            .map(|which| Evaluation::of(&outcomes.iter().map(|it| it[which]).collect::<Vec<_>>()));
        Ok(Evaluation { baseline: Some(Box::new(baseline)), ..own })
    }
}
