//! The trained recognisers.

use std::path::PathBuf;

use entaildb::files::Input;
use entaildb::rte::{self, Goal, System, TrainOptions};
use entaildb::text::{Label, Labels, Pair, PairOptions, Side};
use entaildb::{Error, Result};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::errors::Outcome;
use crate::json::{from_json, to_json};
use crate::parser::Text;
use crate::sentences::Setting;
use crate::sources::{Source, inputs};
use crate::watch::watched;

#[pyclass(frozen, module = "entaildb._native")]
pub struct Model(entaildb::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(path: PathBuf) -> Outcome<Model> {
        Ok(Model(entaildb::Model::open(path)?))
    }

    fn save(&self, path: PathBuf) -> Outcome<()> {
        Ok(self.0.save(path)?)
    }
}

#[derive(Deserialize)]
struct Reading {
    encoding: Option<String>,
    hypothesis_first: Option<bool>,
    label_names: Vec<String>,
}

/// Those that have a label.
fn read_pairs(setting: &Setting, inputs: Vec<Input>, reading: &str) -> Result<Vec<Pair>> {
    let Reading { encoding, hypothesis_first, label_names } = from_json(reading)?;
    let label = |name: &String| {
        Label::named(name).ok_or_else(|| Error::Invalid(format!("`{name}` is no known label")))
    };
    let label_names = label_names.iter().map(label).collect::<Result<_>>()?;
    let first = hypothesis_first.map(|is_so| if is_so { Side::Hypothesis } else { Side::Premise });
    let (options, mut pairs) =
        (PairOptions { encoding, first, label_names, skip_bad: false }, Vec::new());
    for input in inputs {
        pairs.extend(setting.parser.0.read_pairs(input, &options)?.pairs);
    }
    pairs.retain(|pair| pair.label.is_some());
    Ok(pairs)
}

#[derive(Deserialize)]
struct Training {
    system: System,
    optimise: Goal,
    labels: Option<u8>,
    folds: Option<usize>,
    ablate: bool,
    lesk_filter: bool,
    corpus: Option<PathBuf>,
    sentiment: Option<PathBuf>,
}

fn train_options(setting: &Setting, options: &str) -> Result<TrainOptions> {
    let Training { system, optimise, labels, folds, ablate, lesk_filter, corpus, sentiment } =
        from_json(options)?;
    let labels = labels.map(|classes| match classes {
        2 => Ok(Labels::Two),
        3 => Ok(Labels::Three),
        5 => Ok(Labels::Five),
        _ => Err(Error::Invalid("a model tells 2, 3 or 5 labels apart".into())),
    });
    let needs_lexicon = [System::Ibm, System::All].contains(&system);
    let installed = || needs_lexicon.then(|| setting.parser.0.sentiment_lexicon()).flatten();
    Ok(TrainOptions {
        system,
        labels: labels.transpose()?,
        goal: optimise,
        folds,
        ablate,
        lesk_filter,
        corpus,
        sentiment: sentiment.or_else(installed),
        judge: setting.judge.clone(),
    })
}

/// With the figures of the training, as JSON.
#[pyfunction]
pub fn train(
    py: Python<'_>,
    setting: &Setting,
    sources: Vec<Source<'_>>,
    reading: &str,
    options: &str,
) -> Outcome<(Model, String)> {
    let inputs = inputs(sources)?;
    watched(py, "training", |_| {
        let options = train_options(setting, options)?;
        let pairs = read_pairs(setting, inputs, reading)?;
        let (model, training) =
            entaildb::Model::train(&setting.reader, &setting.parser.0, &pairs, &options)?;
        Ok((Model(model), to_json(training)?))
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    Prove,
    Score,
    Judge,
}

/// `method` is a JSON string, and counts if there is no model.
#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    setting: &Setting,
    sources: Vec<Source<'_>>,
    reading: &str,
    model: Option<&Model>,
    method: &str,
) -> Outcome<String> {
    let (inputs, model, method) = (inputs(sources)?, model.map(|it| &it.0), from_json(method)?);
    watched(py, "evaluating", |_| {
        let (recognizer, pairs) =
            (setting.recognizer(model)?, read_pairs(setting, inputs, reading)?);
        to_json(match (model, method) {
            (Some(model), _) => model.evaluate(&recognizer, &pairs),
            (None, Method::Prove) => rte::evaluate_prover(&recognizer, &pairs),
            (None, Method::Score) => rte::evaluate_scores(&recognizer, &pairs),
            (None, Method::Judge) => rte::evaluate_judge(&recognizer, &pairs),
        }?)
    })
}

#[pyfunction]
pub fn predict(
    py: Python<'_>,
    setting: &Setting,
    model: &Model,
    pairs: Vec<[Text; 2]>,
) -> Outcome<String> {
    watched(py, "predicting", |gauge| {
        setting.on_pairs(gauge, Some(&model.0), &pairs, |by, pair| model.0.predict(by, pair))
    })
}

#[pyfunction]
pub fn search(
    py: Python<'_>,
    setting: &Setting,
    hypothesis: &str,
    corpus: Option<Source<'_>>,
    model: Option<&Model>,
    candidates: usize,
) -> Outcome<String> {
    let (corpus, model) = (corpus.map(Source::input).transpose()?, model.map(|it| &it.0));
    watched(py, "searching", |gauge| {
        let (recognizer, parser) = (setting.recognizer(model)?, &setting.parser.0);
        to_json(match corpus {
            None => rte::search_documents(&recognizer, parser, hypothesis, model, candidates)?,
            Some(corpus) => {
                let corpus = (corpus, &gauge.reading());
                rte::search_corpus(&recognizer, parser, corpus, hypothesis, model, candidates)?.0
            }
        })
    })
}
