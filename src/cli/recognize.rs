//! The commands that judge a text and a hypothesis.

use std::io;
use std::process::ExitCode;

use entaildb::{Clause, Error, Escaped, Model, Pair, Parser, Recognizer, Result, Support, System};
use serde_json::{Value, json};

use crate::args::{self, Judge, Rte};
use crate::files::input;
use crate::render::{counted, json, judgement};
use crate::{complain, print, read, say};

/// Answers each pair that was asked about, in order. One that fails gets `fallback` and its error.
fn answer_each<T>(
    asked: &args::Asked,
    judge: impl Fn(&[[&str; 2]]) -> Result<Vec<Result<T>>>,
    show: impl Fn(&T) -> (Value, String),
    fallback: (Value, &str),
) -> Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    let mut answer = |lines: Vec<Result<[&str; 2]>>| {
        let pairs: Vec<_> = lines.iter().map(|line| *line.as_ref().unwrap_or(&[""; 2])).collect();
        let mut out = String::new();
        for ((line, outcome), [premise, hypothesis]) in
            lines.into_iter().zip(judge(&pairs)?).zip(pairs)
        {
            let (mut object, text) = match line.and(outcome) {
                Ok(outcome) => show(&outcome),
                Err(error @ (Error::Damaged { .. } | Error::Io { .. })) => return Err(error),
                Err(error) => {
                    complain(&error);
                    code = if asked.file.is_some() { code } else { ExitCode::FAILURE };
                    let mut object = fallback.0.clone();
                    object["error"] = error.to_string().into();
                    (object, fallback.1.to_owned())
                }
            };
            (object["premise"], object["hypothesis"]) = (premise.into(), hypothesis.into());
            out += &if asked.json { format!("{object}\n") } else { text };
        }
        print(out)
    };
    match (&asked.file, asked.premise.as_deref().zip(asked.hypothesis.as_deref())) {
        (Some(path), _) => read::open_lines(path, asked.encoding.as_deref())?.for_each_pair(answer),
        (None, pair) => answer(pair.map(|pair| Ok(pair.into())).into_iter().collect()),
    }
    .map(|()| code)
}

/// Parses pairs, and does some work on those that parse, on all cores.
fn on_sentences<T: Send>(
    parser: &Parser,
    recognizer: &Recognizer<'_>,
    pairs: &[[&str; 2]],
    work: impl Fn(&Pair) -> Result<T> + Sync,
) -> Result<Vec<Result<T>>> {
    let parsed = parser.parse_pairs(pairs)?;
    let done = recognizer.for_each(&parsed, |pair| pair.as_ref().ok().map(&work).transpose())?;
    Ok(parsed
        .into_iter()
        .zip(done)
        .filter_map(|(pair, done)| pair.map(|_| done).transpose())
        .collect())
}

pub fn score(asked: &args::Asked, is_text: bool) -> Result<ExitCode> {
    let (reader, parser) = (asked.store.reader()?, asked.language.parser()?);
    let mut recognizer = Recognizer::new(&reader);
    recognizer.budget = asked.budget;
    let of_clauses = |[premise, hypothesis]: &[&str; 2]| {
        recognizer.score(&Clause::parse(premise)?, &Clause::parse(hypothesis)?)
    };
    let judge = |pairs: &[[&str; 2]]| match is_text {
        true => on_sentences(&parser, &recognizer, pairs, |pair| {
            recognizer.score_text(&pair.text, &pair.hypothesis)
        }),
        false => recognizer.for_each(pairs, |pair| Ok(of_clauses(pair))),
    };
    let is_sentence = |it: &String| it.split_whitespace().count() > 2 && !it.contains('(');
    if !is_text && asked.premise.as_ref().is_some_and(is_sentence) {
        say("the premise is read as one head of several words; add --text if it is a sentence");
    }
    let show =
        |support: &Support| (json!(support), judgement::support(support, asked.file.is_some()));
    answer_each(asked, judge, show, (json!(Support::default()), "0.000\n"))
}

pub fn prove(asked: &args::Asked) -> Result<ExitCode> {
    let (reader, parser) = (asked.store.reader()?, asked.language.parser()?);
    let mut recognizer = Recognizer::new(&reader);
    recognizer.budget = asked.budget;
    let judge = |pairs: &[[&str; 2]]| {
        on_sentences(&parser, &recognizer, pairs, |pair| {
            recognizer.prove(&pair.text, &pair.hypothesis)
        })
    };
    answer_each(
        asked,
        judge,
        |proof| (json!(proof), judgement::proof(proof)),
        (json!({"answer": "unknown"}), "unknown\n"),
    )
}

impl args::PairFiles {
    fn read(&self, parser: &Parser) -> Result<Vec<Pair>> {
        let files = self
            .files
            .iter()
            .map(|file| parser.read_pairs(input(file), self.reading.encoding.as_deref()));
        Ok(files.collect::<Result<Vec<_>>>()?.concat())
    }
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
    let (reader, parser, mut options) =
        (train.store.reader()?, train.pairs.reading.language.parser()?, train.options());
    Model::check_target(&train.model)?;
    let pairs = train.pairs.read(&parser)?;
    if options.sentiment.is_none() && [System::Ibm, System::All].contains(&options.system) {
        options.sentiment = parser.sentiment_lexicon();
        if options.sentiment.is_none() {
            say(
                "no sentiment lexicon, so those features stay 0; name one with --sentiment, or `pip install vaderSentiment`",
            );
        }
    }
    let (model, training) = Model::train(&reader, &parser, &pairs, &options)?;
    model.save(&train.model)?;
    let (features, examples) = (
        counted(training.features as u64, "feature"),
        counted(training.examples as u64, "example"),
    );
    say(format_args!("trained {features} on {examples}, and wrote {}", train.model.display()));
    if train.json { json::print_lines([training]) } else { print(judgement::training(&training)) }
}

fn evaluate(eval: &args::Eval) -> Result<()> {
    let (reader, model) = (eval.store.reader()?, eval.model.as_ref().map(Model::open).transpose()?);
    let recognizer =
        model.as_ref().map_or(Ok(Recognizer::new(&reader)), |model| model.recognizer(&reader))?;
    let mut pairs = eval.pairs.read(&eval.pairs.reading.language.parser()?)?;
    pairs.retain(|pair| pair.premises == 1 || !eval.one_premise);
    let evaluation = match (&model, eval.with) {
        (Some(model), _) => model.evaluate(&recognizer, &pairs),
        (None, Some(Judge::Score)) => recognizer.evaluate_scores(&pairs),
        (None, _) => recognizer.evaluate_prover(&pairs),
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
    let recognizer = model.recognizer(&reader)?;
    let pairs = match &predict.hypothesis {
        Some(hypothesis) => parser
            .parse_pairs(&[[&predict.first.to_string_lossy(), hypothesis]])?
            .into_iter()
            .collect(),
        None => parser.read_pairs(input(&predict.first), predict.reading.encoding.as_deref()),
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
    let recognizer =
        model.as_ref().map_or(Ok(Recognizer::new(&reader)), |model| model.recognizer(&reader))?;
    let (parser, corpus) = (
        search.reading.language.parser()?,
        (input(&search.corpus), search.reading.encoding.as_deref()),
    );
    let mut hits = recognizer.search_corpus(
        &parser,
        corpus,
        &search.hypothesis,
        model.as_ref(),
        search.candidates,
    )?;
    hits.truncate(if search.top == 0 { usize::MAX } else { search.top });
    if hits.is_empty() {
        say("no sentence was found to entail it");
    }
    if search.json {
        return json::print_lines(hits);
    }
    print(
        hits.iter()
            .map(|hit| format!("{:.3}  {}\n", hit.score, Escaped(&hit.sentence)))
            .collect::<String>(),
    )
}
