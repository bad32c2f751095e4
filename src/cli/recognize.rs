//! The `rte` commands.

use std::io;
use std::path::PathBuf;

use entaildb::rte::{self, System};
use entaildb::text::Pair;
use entaildb::{Error, Model, Parser, Reader, Recognizer, Result};
use serde_json::json;

use crate::cli::args::{self, Method, Rte};
use crate::cli::files::{Meter, input};
use crate::cli::render::{counted, json, judgement, sources};
use crate::cli::report::{self, Note};
use crate::cli::{documents, print, say};

impl args::PairReading {
    /// Says how many pairs it left out.
    fn read(&self, parser: &Parser, files: &[PathBuf]) -> Result<Vec<Pair>> {
        let (mut pairs, mut bad, mut foreign) = (Vec::new(), 0, 0);
        for file in files {
            let set = parser.read_pairs(input(file), &self.options())?;
            (bad, foreign) = (bad + set.bad, foreign + set.foreign);
            pairs.extend(set.pairs);
        }
        report::say_notes(&report::describe(&[
            Note::new("left out", bad, "bad pair"),
            Note::new("left out", foreign, "pair").with(" in other languages than the parser's"),
        ]));
        Ok(pairs)
    }
}

impl args::PairFiles {
    fn read(&self, parser: &Parser) -> Result<Vec<Pair>> {
        self.reading.read(parser, &self.files)
    }

    /// For a command that can use only the pairs with a label.
    fn read_labelled(&self, parser: &Parser) -> Result<Vec<Pair>> {
        let mut pairs = self.read(parser)?;
        leave_out(&mut pairs, " with no label", |pair| pair.label.is_none());
        Ok(pairs)
    }
}

fn leave_out(pairs: &mut Vec<Pair>, why: &str, is_unwanted: impl Fn(&Pair) -> bool) {
    let unwanted = pairs.extract_if(.., |pair| is_unwanted(pair)).count() as u64;
    report::say_notes(&report::describe(&[Note::new("left out", unwanted, "pair").with(why)]));
}

pub fn rte(command: &Rte) -> Result<()> {
    match command {
        Rte::Train(arguments) => train(arguments),
        Rte::Eval(arguments) => evaluate(arguments),
        Rte::Predict(arguments) => predict(arguments),
        Rte::Search(arguments) => search(arguments),
        Rte::Parse(files) => {
            let mut out = io::BufWriter::new(io::stdout());
            files
                .read(&files.reading.language.parser()?)?
                .iter()
                .try_for_each(|pair| pair.write_conllu(&mut out))?;
            io::Write::flush(&mut out).map_err(Error::Output)
        }
    }
}

fn train(train: &args::Train) -> Result<()> {
    let (reader, parser) = (train.store.reader()?, train.pairs.reading.language.parser()?);
    Model::check_target(&train.model)?;
    let mut options = train.options(train.judging.open()?);
    let pairs = train.pairs.read_labelled(&parser)?;
    if options.sentiment.is_none() && [System::Ibm, System::All].contains(&options.system) {
        options.sentiment = parser.sentiment_lexicon();
        if options.sentiment.is_none() {
            say(
                "no sentiment lexicon, so those features stay 0; name one with --sentiment, or `pip install vaderSentiment`",
            );
        }
    }
    let (model, training) = Model::train(&reader, &parser, &pairs, &options)?;
    report::say_omissions(&training.corpus);
    model.save(&train.model)?;
    let (features, examples) = (
        counted(training.features as u64, "feature"),
        counted(training.examples as u64, "example"),
    );
    say(format_args!("trained {features} on {examples}, and wrote {}", train.model.display()));
    if train.json { json::print_lines([training]) } else { print(judgement::training(&training)) }
}

/// The one that a model needs, or with no model that of the whole store.
fn recognizer<'r>(
    reader: &'r Reader,
    model: Option<&Model>,
    judging: &args::Judging,
) -> Result<Recognizer<'r>> {
    let recognizer = model.map_or(Ok(Recognizer::new(reader)), |model| model.recognizer(reader))?;
    Ok(recognizer.with_judge(judging.open()?))
}

fn evaluate(eval: &args::Eval) -> Result<()> {
    let (reader, model) = (eval.store.reader()?, eval.model.as_ref().map(Model::open).transpose()?);
    let recognizer = recognizer(&reader, model.as_ref(), &eval.judging)?;
    let mut pairs = eval.pairs.read_labelled(&eval.pairs.reading.language.parser()?)?;
    leave_out(&mut pairs, " with several premises", |pair| eval.one_premise && pair.premises != 1);
    let evaluation = match (&model, eval.with) {
        (Some(model), _) => model.evaluate(&recognizer, &pairs),
        (None, Some(Method::Score)) => rte::evaluate_scores(&recognizer, &pairs),
        (None, Some(Method::Judge)) => rte::evaluate_judge(&recognizer, &pairs),
        (None, _) => rte::evaluate_prover(&recognizer, &pairs),
    }?;
    if eval.json {
        json::print_lines([evaluation])
    } else {
        print(judgement::evaluation(&evaluation))
    }
}

fn predict(predict: &args::Predict) -> Result<()> {
    let (reader, model, parser) =
        (predict.store.reader()?, Model::open(&predict.model)?, predict.reading.language.parser()?);
    let recognizer = recognizer(&reader, Some(&model), &predict.judging)?;
    let pairs = match (&predict.premise, &predict.hypothesis) {
        (Some(premise), Some(hypothesis)) => {
            parser.parse_pairs(&[[&premise.to_string_lossy(), hypothesis]])?.into_iter().collect()
        }
        (file, _) => {
            predict.reading.read(&parser, file.clone().or(predict.file.clone()).as_slice())
        }
    }?;
    let predictions = recognizer.for_each(&pairs, |pair| model.predict(&recognizer, pair))?;
    let shown = pairs.iter().zip(predictions).map(|(pair, prediction)| {
        let mut object = json!(prediction);
        object["id"] = pair.id.clone().into();
        if predict.json {
            format!("{object}\n")
        } else {
            judgement::prediction(&pair.id, &prediction)
        }
    });
    print(shown.collect::<String>())
}

fn search(search: &args::Search) -> Result<()> {
    let (reader, model) =
        (search.store.reader()?, search.model.as_ref().map(Model::open).transpose()?);
    let recognizer = recognizer(&reader, model.as_ref(), &search.judging)?;
    let (parser, model, most) = (search.language.parser()?, model.as_ref(), search.candidates);
    let asked: Vec<_> = search.corpus.iter().chain(&search.asked).collect();
    let mut hits = match asked[..] {
        [corpus, hypothesis] => {
            let meter = Meter::new();
            let corpus = (input(corpus), &search.reading.options(&meter));
            let (hits, summary) =
                rte::search_corpus(&recognizer, &parser, corpus, hypothesis, model, most)?;
            drop(meter);
            report::say_omissions(&summary);
            hits
        }
        [hypothesis] => {
            documents::require_stored(&reader)?;
            rte::search_documents(&recognizer, &parser, hypothesis, model, most)?
        }
        _ => return Err(Error::Invalid("give one hypothesis, in quotes".into())),
    };
    hits.truncate(if search.top == 0 { usize::MAX } else { search.top });
    if hits.is_empty() {
        say("no sentence was found to entail it");
    }
    if search.json {
        return json::print_lines(hits);
    }
    print(
        hits.iter()
            .map(|hit| {
                format!("{:.3}  {}\n", hit.score, sources::cited(hit.place.as_ref(), &hit.sentence))
            })
            .collect::<String>(),
    )
}
