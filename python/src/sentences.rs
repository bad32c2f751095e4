//! Proofs, scores, and questions about texts. Each call takes many items, and gives a JSON array.

use std::sync::Arc;

use entaildb::files::Input;
use entaildb::prove::Documents;
use entaildb::text::Pair;
use entaildb::{Error, Recognizer, Result, Threshold, Tree};
use pyo3::prelude::*;

use crate::errors::Outcome;
use crate::json::to_json;
use crate::judge::{Judge, claim_judging};
use crate::parser::{Parser, TEXTS_AT_ONCE, Text};
use crate::read::Asked;
use crate::sources::Source;
use crate::watch::{Gauge, watched};

/// All that a call on sentences goes by.
#[pyclass(frozen, module = "entaildb._native")]
pub struct Setting {
    pub reader: entaildb::Reader,
    pub parser: Parser,
    pub judge: Option<entaildb::Judge>,
    threshold: Threshold,
    budget: Option<usize>,
}

impl Setting {
    pub fn new(
        reader: &entaildb::Reader,
        parser: &Parser,
        judge: Option<&Judge>,
        min_score: Option<f64>,
        budget: Option<usize>,
    ) -> Outcome<Setting> {
        judge.map(|_| claim_judging()).transpose()?;
        Ok(Setting {
            reader: reader.clone(),
            parser: Parser(parser.0.clone()),
            judge: judge.map(|judge| judge.0.clone()),
            threshold: min_score.map_or(Threshold::Usual, Threshold::Score),
            budget,
        })
    }

    /// The one that a model needs, or with no model that of the whole store.
    pub fn recognizer(&self, model: Option<&entaildb::Model>) -> Result<Recognizer<'_>> {
        let whole = || Ok(Recognizer::new(&self.reader));
        let mut recognizer = model.map_or_else(whole, |model| model.recognizer(&self.reader))?;
        recognizer.budget = self.budget.unwrap_or(recognizer.budget);
        Ok(recognizer.with_judge(self.judge.clone()))
    }

    /// Does `work` for each pair, on all cores.
    pub fn on_pairs<T: Send + serde::Serialize>(
        &self,
        gauge: &Gauge,
        model: Option<&entaildb::Model>,
        pairs: &[[Text; 2]],
        work: impl Fn(&Recognizer<'_>, &Pair) -> Result<T> + Sync,
    ) -> Result<String> {
        let recognizer = self.recognizer(model)?;
        let mut positions = 0..;
        to_json(gauge.in_parts(pairs, TEXTS_AT_ONCE, |some| {
            let parsed = self.parser.pairs(some)?.into_iter().zip(&mut positions);
            let parsed = parsed.map(|(pair, position)| match pair {
                Err(error) if pairs.len() > 1 => {
                    Err(Error::bad_file(format!("pair {position}"), error))
                }
                pair => pair,
            });
            recognizer.for_each(&parsed.collect::<Result<Vec<_>>>()?, |pair| {
                gauge.count(work(&recognizer, pair))
            })
        })?)
    }

    /// Does `work` for each sentence, by the store's documents or by a text in their place. One that
    /// cannot be taken gives the cause as `Err`, and the others go on.
    fn on_documents<T: Send + serde::Serialize>(
        &self,
        gauge: &Arc<Gauge>,
        text: Option<Input>,
        sentences: &[Text],
        work: impl Fn(&Documents<'_>, &[Tree]) -> Result<T> + Sync,
    ) -> Result<String> {
        let mut documents = self.reader.documents(&self.parser.0, self.threshold)?;
        text.map(|text| documents.read(text, None, &gauge.reading())).transpose()?;
        let documents = documents.with_judge(self.judge.clone());
        to_json(gauge.in_parts(sentences, TEXTS_AT_ONCE, |some| {
            let trees = self.parser.trees(some)?;
            documents.recognizer().for_each(&trees, |trees| {
                match gauge.count(work(&documents, trees)) {
                    Err(Error::Invalid(cause) | Error::Limit(cause)) => Ok(Err(cause)),
                    outcome => outcome.map(Ok),
                }
            })
        })?)
    }

    /// Does `work` for each whole text.
    fn on_texts<T: serde::Serialize>(
        &self,
        py: Python<'_>,
        texts: Vec<Source<'_>>,
        work: impl Fn(&[Tree]) -> Result<T> + Sync,
    ) -> Outcome<String> {
        let texts = crate::sources::inputs(texts)?;
        watched(py, "reading", |gauge| {
            let read = |text| self.parser.0.read_file(text, None, &gauge.reading());
            let done = texts.into_iter().map(|text| work(&read(text)?.0));
            to_json(done.collect::<Result<Vec<_>>>()?)
        })
    }
}

#[pyfunction]
pub fn prove(py: Python<'_>, setting: &Setting, pairs: Vec<[Text; 2]>) -> Outcome<String> {
    watched(py, "proving", |gauge| {
        setting.on_pairs(gauge, None, &pairs, |recognizer, pair| {
            recognizer.prove(&pair.text, &pair.hypothesis)
        })
    })
}

#[pyfunction]
pub fn score_text(py: Python<'_>, setting: &Setting, pairs: Vec<[Text; 2]>) -> Outcome<String> {
    watched(py, "scoring", |gauge| {
        setting.on_pairs(gauge, None, &pairs, |recognizer, pair| {
            recognizer.score_text(&pair.text, &pair.hypothesis)
        })
    })
}

#[pyfunction]
pub fn score(py: Python<'_>, setting: &Setting, pairs: Vec<[Asked; 2]>) -> Outcome<String> {
    watched(py, "scoring", |gauge| {
        let recognizer = setting.recognizer(None)?;
        let score = |[premise, hypothesis]: &[Asked; 2]| {
            recognizer.score(&premise.clause()?, &hypothesis.clause()?)
        };
        to_json(gauge.in_parts(&pairs, TEXTS_AT_ONCE, |some| recognizer.for_each(some, score))?)
    })
}

#[pyfunction]
pub fn ask(
    py: Python<'_>,
    setting: &Setting,
    questions: Vec<Text>,
    text: Option<Source<'_>>,
    top: usize,
) -> Outcome<String> {
    let text = text.map(Source::input).transpose()?;
    watched(py, "asking", |gauge| {
        setting
            .on_documents(gauge, text, &questions, |documents, trees| documents.answer(trees, top))
    })
}

#[pyfunction]
pub fn verify(
    py: Python<'_>,
    setting: &Setting,
    claims: Vec<Text>,
    text: Option<Source<'_>>,
) -> Outcome<String> {
    let text = text.map(Source::input).transpose()?;
    watched(py, "verifying", |gauge| {
        setting.on_documents(gauge, text, &claims, |documents, claim| documents.verify(claim))
    })
}

#[pyfunction]
pub fn summarize(py: Python<'_>, setting: &Setting, texts: Vec<Source<'_>>) -> Outcome<String> {
    setting.on_texts(py, texts, |text| setting.reader.summarize(text, setting.threshold))
}

#[pyfunction]
pub fn corefer(py: Python<'_>, setting: &Setting, texts: Vec<Source<'_>>) -> Outcome<String> {
    setting.on_texts(py, texts, |text| setting.reader.corefer(text, setting.threshold))
}
