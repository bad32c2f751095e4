//! The recognisers, with parsing left out.

use std::path::Path;
use std::time::Instant;

use entaildb::rte::Shape;
use entaildb::text::Pair;
use entaildb::{Model, Parser, Reader, Recognizer, TextOptions, Threshold};
use serde_json::{Value, json};

use crate::Result;

fn read(pairs: &Path) -> Result<Vec<Pair>> {
    Ok(Parser::new(&TextOptions::default())?
        .read_pairs(pairs, &entaildb::text::PairOptions::default())?
        .pairs)
}

/// The seconds of the fastest of five runs.
fn best(mut work: impl FnMut() -> entaildb::Result<()>) -> Result<f64> {
    let mut least = f64::INFINITY;
    for _ in 0..5 {
        let start = Instant::now();
        work()?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(least)
}

pub fn evaluate(store: &Path, model: &Path, pairs: &Path) -> Result<Value> {
    let (reader, model, pairs) = (Reader::open(store)?, Model::open(model)?, read(pairs)?);
    let new = best(|| model.evaluate(&model.recognizer(&reader)?, &pairs).map(drop))?;
    let recognizer = model.recognizer(&reader)?;
    let again = best(|| model.evaluate(&recognizer, &pairs).map(drop))?;
    Ok(json!({"pairs": pairs.len(), "new": new, "again": again}))
}

pub fn prove(store: &Path, pairs: &Path) -> Result<Value> {
    let reader = Reader::open(store)?;
    let recognizer = Recognizer::new(&reader);
    let figures = read(pairs)?.into_iter().map(|Pair { text, hypothesis, .. }| {
        let words = [&text, &hypothesis].map(|it| it.iter().map(|tree| tree.len()).sum::<usize>());
        let seconds = best(|| recognizer.prove(&text, &hypothesis).map(drop))?;
        Ok(json!({"words": words, "seconds": seconds}))
    });
    figures.collect()
}

/// Seconds a question, on one thread, with a new handle for each round.
pub fn ask(store: &Path, questions: &Path, text: Option<&Path>) -> Result<Value> {
    /// Trying every sentence is too slow for more.
    const TRIED_IN_FULL: usize = 2;
    let (reader, parser) = (Reader::open(store)?, Parser::new(&TextOptions::default())?);
    let mut questions = parser.read(&std::fs::read_to_string(questions)?)?;
    let open = || reader.documents(&parser, Threshold::Usual);
    let (mut documents, mut answered) = (open()?, 0);
    questions.retain(|question| {
        documents.ask(question, 1).inspect(|found| answered += found.len()).is_ok()
    });
    let stored = best(|| {
        let documents = open()?;
        questions.iter().try_for_each(|question| documents.ask(question, 10).map(drop))
    })?;
    let mut figures = json!({"questions": questions.len(), "answered": answered, "stored": stored / questions.len() as f64});
    if let Some(text) = text {
        documents.read(text, None, &Default::default())?;
        let start = Instant::now();
        questions
            .iter()
            .take(TRIED_IN_FULL)
            .try_for_each(|question| documents.ask(question, 10).map(drop))?;
        figures["in_full"] = (start.elapsed().as_secs_f64() / TRIED_IN_FULL as f64).into();
    }
    Ok(figures)
}

pub fn distances(trees: &Path) -> Result<Value> {
    let trees: Vec<[Vec<(u8, usize)>; 2]> = serde_json::from_slice(&std::fs::read(trees)?)?;
    let distance = |[a, b]: &[Vec<(u8, usize)>; 2]| {
        let [from, to] = [a, b].map(|it| Shape::new(&it.iter().map(|it| it.1).collect::<Vec<_>>()));
        Some(from?.distance(&to?, |x, y| f32::from(u8::from(a[x].0 != b[y].0))))
    };
    let mut distances = Vec::new();
    let seconds = best(|| {
        distances = trees.iter().map(distance).collect();
        Ok(())
    })?;
    Ok(json!({"seconds": seconds, "distances": distances}))
}
