//! `score` and `prove`, which answer one pair or each of a file's.

use std::process::ExitCode;

use entaildb::prove::Support;
use entaildb::text::{Pair, PairFile, PairLine};
use entaildb::{Clause, Error, Parser, Reader, Recognizer, Result};
use serde_json::{Value, json};

use crate::cli::args;
use crate::cli::files::input;
use crate::cli::render::judgement;
use crate::cli::report::{self, Note};
use crate::cli::{complain, print, say};

/// Answers each pair that was asked about, in order. An empty line gets `fallback`, and one that
/// fails gets that and its error.
fn answer_each<T>(
    asked: &args::Asked,
    decide: impl Fn(&[[&str; 2]]) -> Result<Vec<Result<T>>>,
    show: impl Fn(&T) -> (Value, String),
    fallback: (Value, &str),
) -> Result<ExitCode> {
    let (options, mut failures) = (asked.table.options(), 0);
    let skips = options.skip_bad && asked.file.is_some();
    let mut answer = |file: Option<&str>, lines: Vec<PairLine>| {
        let pairs = lines.iter().filter_map(|line| line.pair.as_ref().ok()?.as_ref());
        let pairs: Vec<_> = pairs.map(|sides| sides.each_ref().map(String::as_str)).collect();
        let (mut outcomes, mut out) = (decide(&pairs)?.into_iter(), String::new());
        for PairLine { number, pair } in lines {
            let [premise, hypothesis] = pair.as_ref().ok().cloned().flatten().unwrap_or_default();
            let outcome = pair.and_then(|pair| {
                pair.and_then(|_| outcomes.next())
                    .transpose()
                    .map_err(|error| at_line(error, file, number))
            });
            let (mut object, mut text) = (fallback.0.clone(), fallback.1.to_owned());
            failures += u64::from(outcome.is_err());
            match outcome {
                Ok(Some(outcome)) => (object, text) = show(&outcome),
                Ok(None) => {}
                Err(error @ (Error::Damaged { .. } | Error::Io { .. })) => return Err(error),
                Err(_) if skips => continue,
                Err(error) => {
                    complain(&error);
                    object["error"] = error.to_string().into();
                }
            }
            (object["premise"], object["hypothesis"]) = (premise.into(), hypothesis.into());
            out += &if asked.json { format!("{object}\n") } else { text };
        }
        print(out)
    };
    if let Some(path) = &asked.file {
        let mut file = PairFile::open(input(path), &options)?;
        while let Some(lines) = file.next_lines()? {
            answer(Some(file.name()), lines)?;
        }
    } else {
        let pair = asked.premise.clone().zip(asked.hypothesis.clone()).map(Into::into);
        answer(None, vec![PairLine { number: 1, pair: Ok(pair) }])?;
    }
    if skips {
        report::say_notes(&report::describe(&[Note::new("left out", failures, "bad pair")]));
    }
    Ok(if failures == 0 || skips { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Says where in the file a pair is, if it is at fault.
fn at_line(error: Error, file: Option<&str>, line: u64) -> Error {
    match (file, error) {
        (Some(file), Error::Notation(error)) => Error::BadLine {
            file: file.to_owned(),
            line,
            column: error.column,
            cause: error.problem.to_string(),
        },
        (Some(file), error @ (Error::Limit(_) | Error::Parser(_))) => {
            Error::BadLine { file: file.to_owned(), line, column: 1, cause: error.to_string() }
        }
        (_, error) => error,
    }
}

/// Parses pairs, and does some work on those that parse, on all cores.
fn on_sentences<T: Send>(
    parser: &Parser,
    recognizer: &Recognizer<'_>,
    pairs: &[[&str; 2]],
    work: impl Fn(&Pair) -> Result<T> + Sync,
) -> Result<Vec<Result<T>>> {
    let parsed = parser.parse_pairs(pairs)?;
    let done = recognizer.for_each(&parsed, |pair| Ok(pair.as_ref().ok().map(&work)))?;
    Ok(parsed
        .into_iter()
        .zip(done)
        .filter_map(|(pair, done)| pair.err().map(Err).or(done))
        .collect())
}

impl args::Asked {
    fn recognizer<'r>(&self, reader: &'r Reader) -> Result<Recognizer<'r>> {
        let mut recognizer = Recognizer::new(reader).with_judge(self.judging.open()?);
        recognizer.budget = self.budget;
        Ok(recognizer)
    }
}

pub fn score(asked: &args::Asked, is_text: bool) -> Result<ExitCode> {
    if asked.judging.judge.is_some() && !is_text {
        return Err(Error::Invalid("the judge reads sentences, so --judge needs --text".into()));
    }
    let (reader, parser) = (asked.store.reader()?, asked.language.parser()?);
    let recognizer = asked.recognizer(&reader)?;
    let of_clauses = |[premise, hypothesis]: &[&str; 2]| {
        recognizer.score(&Clause::parse(premise)?, &Clause::parse(hypothesis)?)
    };
    let decide = |pairs: &[[&str; 2]]| match is_text {
        true => on_sentences(&parser, &recognizer, pairs, |pair| {
            recognizer.score_text(&pair.text, &pair.hypothesis)
        }),
        false => recognizer.for_each(pairs, |pair| Ok(of_clauses(pair))),
    };
    if !is_text && asked.premise.as_ref().is_some_and(|premise| reader.is_sentence(premise)) {
        say("the premise is read as one head of several words; add --text if it is a sentence");
    }
    let show =
        |support: &Support| (json!(support), judgement::support(support, asked.file.is_some()));
    answer_each(asked, decide, show, (json!(Support::default()), "0.000\n"))
}

pub fn prove(asked: &args::Asked) -> Result<ExitCode> {
    let (reader, parser) = (asked.store.reader()?, asked.language.parser()?);
    let recognizer = asked.recognizer(&reader)?;
    let decide = |pairs: &[[&str; 2]]| {
        on_sentences(&parser, &recognizer, pairs, |pair| {
            recognizer.prove(&pair.text, &pair.hypothesis)
        })
    };
    answer_each(
        asked,
        decide,
        |proof| (json!(proof), judgement::proof(proof)),
        (json!({"answer": "unknown"}), "unknown\n"),
    )
}
