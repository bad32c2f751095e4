//! The commands that apply rules to facts.

use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use entaildb::facts::{Facts, QuestionLine};
use entaildb::query::LayerKind;
use entaildb::{AskOptions, Error, Format, Pattern, Reader, Result};

use crate::cli::render::{Style, answers, counted};
use crate::cli::{args, complain, documents, print, read, say};

pub fn ask(ask: &args::Ask) -> Result<ExitCode> {
    let style = Style { explain: ask.inference.explain, json: ask.json, ..Style::for_stdout() };
    let reader = ask.store.reader()?;
    let is_good = match (&ask.asked[..], ask.text.as_deref(), ask.file.as_deref()) {
        ([text, question], None, _) => documents::ask(&reader, ask, Some(text.as_ref()), question),
        ([question], None, _) if Pattern::is_question(question) => {
            answer_pattern(&reader, &ask.options(), question, style)
        }
        ([question], text, _) => documents::ask(&reader, ask, text, question),
        ([], None, Some(file)) if !reader.holds(LayerKind::Documents) => {
            answer_file(&reader, ask, file, style)
        }
        ([], _, Some(file)) => documents::ask_file(&reader, ask, file, style),
        _ => Err(Error::Invalid("give one question, in quotes".into())),
    };
    is_good.map(exit_code)
}

pub fn exit_code(is_good: bool) -> ExitCode {
    if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints the answers to a typed pattern. False if the pattern is bad.
pub fn answer_pattern(
    reader: &Reader,
    options: &AskOptions,
    typed: &str,
    style: Style,
) -> Result<bool> {
    let mut out = Vec::new();
    let pattern = match Pattern::parse_question(typed).map_err(Error::from) {
        Ok(pattern) => pattern,
        Err(error) => {
            read::point_at(typed, &error);
            answers::write(
                &mut out,
                &QuestionLine { text: typed, outcome: Err(error) },
                style,
                false,
            )?;
            return print(out).map(|()| false);
        }
    };
    let facts = Facts::for_head(reader, options, &pattern.head)?;
    let mut asker = facts.asker();
    let found = asker.ask(&pattern)?;
    let is_empty = found.is_empty();
    answers::write(
        &mut out,
        &QuestionLine { text: typed, outcome: Ok(Some(found)) },
        style,
        false,
    )?;
    print(out)?;
    if is_empty {
        say(format_args!("no answer: {}", why_empty(reader, &pattern)?));
    }
    Ok(true)
}

const NO_FACTS: &str = "the store has no facts; `entaildb import STORE triples FILE` adds some";

fn why_empty(reader: &Reader, pattern: &Pattern<'_>) -> Result<String> {
    let unknown = pattern.constants().find(|(_, word)| !reader.knows_constant(word));
    let roles = reader.roles("")?;
    let is_known = |role: &str| reader.case().spell(role).is_ok_and(|role| roles.contains(&&*role));
    let odd_role = pattern.arguments.iter().find(|argument| !is_known(&argument.role));
    Ok(match (unknown, odd_role) {
        _ if !reader.holds(LayerKind::Facts) => NO_FACTS.into(),
        _ if !reader.knows_head(&pattern.head) => {
            format!("unknown head `{}`{}", pattern.head, read::nearest(reader, &pattern.head)?)
        }
        (_, Some(argument)) => {
            format!("unknown role `{}`; a triple has `subj` and `obj`", argument.role)
        }
        (Some((_, word)), _) => format!("no fact or rule has the word `{word}`"),
        _ => "no fact fits, and no rule gives one".into(),
    })
}

fn answer_file(reader: &Reader, ask: &args::Ask, path: &Path, style: Style) -> Result<bool> {
    let options = ask.options();
    let (file, all_good) =
        (read::open_lines(path, ask.texts.reading.encoding.as_deref())?, AtomicBool::new(true));
    let render = |line: QuestionLine<'_, '_>, out: &mut Vec<u8>| {
        if let Err(error) = &line.outcome {
            all_good.store(false, Relaxed);
            complain(error);
        }
        answers::write(out, &line, style, true)
    };
    file.ask(&reader.facts(&options)?, options.infer.threads, render, io::stdout())?;
    Ok(all_good.into_inner())
}

pub fn infer(infer: &args::Infer) -> Result<()> {
    let (started, reader, options) =
        (Instant::now(), infer.store.reader()?, infer.inference.options());
    let format = if infer.json { Format::Jsonl } else { Format::Tsv };
    let facts = match infer.out.as_ref().filter(|path| **path != *"-") {
        Some(path) if infer.json && !path.to_string_lossy().contains(".jsonl") => {
            return Err(Error::Invalid(
                "a file's format goes by its name, so end it in .jsonl for --json".into(),
            ));
        }
        Some(path) => reader.infer_to(&options, path),
        None => reader.infer(&options, format, io::stdout()),
    }?;
    let hint = if reader.holds(LayerKind::Facts) { String::new() } else { format!("; {NO_FACTS}") };
    say(format_args!(
        "inferred {} in {:.2} s{hint}",
        counted(facts, "new fact"),
        started.elapsed().as_secs_f64()
    ));
    Ok(())
}
