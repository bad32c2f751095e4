//! The commands that only read a store.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use entaildb::{
    Answer, Clause, Error, Filter, Hint, QueryFile, QueryOptions, Reader, Result, Settings, Term,
};

use crate::args::{self, GraphFormat};
use crate::render::{self, Style, json, text};
use crate::{complain, print, say};

pub fn query(query: &args::Query) -> Result<ExitCode> {
    let options = query.selection.options(query.top)?;
    let reader = query.store.reader()?;
    let style = Style { explain: query.explain, json: query.json, ..Style::for_stdout() };
    let titled = query.clauses.len() > 1 || query.file.is_some();
    let mut all_good = true;
    for clause in &query.clauses {
        all_good &= answer_clause(&reader, &options, clause, style, titled)?;
    }
    if let Some(path) = &query.file {
        all_good &= answer_file(&reader, &options, path, query.encoding.as_deref(), style)?;
    }
    Ok(if all_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints the answer to a typed clause. False if the clause is bad.
pub fn answer_clause(
    reader: &Reader,
    options: &QueryOptions,
    typed: &str,
    style: Style,
    titled: bool,
) -> Result<bool> {
    let clause = (!typed.trim().is_empty()).then(|| Clause::parse(typed).map_err(Error::from));
    let outcome = match clause.map(|clause| reader.query(&clause?, options)).transpose() {
        Err(error) if !matches!(error, Error::Notation(_) | Error::Limit(_)) => return Err(error),
        outcome => outcome,
    };
    let mut out = Vec::new();
    match (&outcome, style.json) {
        (_, true) => json::query(&mut out, typed, outcome.as_ref().map(Option::as_ref), style)?,
        (Ok(Some(answer)), false) => {
            text::answer(&mut out, titled.then_some(typed), answer, style)?
        }
        (_, false) => {}
    }
    print(out)?;
    match &outcome {
        Ok(Some(answer)) if answer.is_empty() => say(why_empty(reader, answer, options)?),
        Ok(_) => {}
        Err(error) => point_at(typed, error),
    }
    Ok(outcome.is_ok())
}

fn why_empty(reader: &Reader, answer: &Answer<'_>, options: &QueryOptions) -> Result<String> {
    let nothing = if options.reverse { "nothing entails it" } else { "nothing follows" };
    let Some(hint) = answer.hint() else { return Ok(format!("{nothing}: no rule matches")) };
    let nearest =
        if let Hint::UnknownHead(head) = &hint { reader.nearest_heads(head)? } else { Vec::new() };
    let nearest: Vec<_> =
        nearest.into_iter().map(|head| Term::constant(head).to_string()).collect();
    let lead = if nearest.is_empty() { "" } else { "; the nearest known: " };
    Ok(format!("{nothing}: {hint}{lead}{}", nearest.join(", ")))
}

/// Reports an error in a typed clause, with a caret under the mistake.
pub fn point_at(typed: &str, error: &Error) {
    complain(error);
    if let Error::Notation(error) = error {
        render::caret(typed, error.column).into_iter().for_each(say);
    }
}

fn answer_file(
    reader: &Reader,
    options: &QueryOptions,
    path: &Path,
    encoding: Option<&str>,
    style: Style,
) -> Result<bool> {
    let file = if path == "-" {
        QueryFile::new("standard input", io::stdin(), encoding)
    } else {
        let file = File::open(path).map_err(|source| Error::Io {
            action: "read",
            path: path.to_owned(),
            source,
        })?;
        QueryFile::new(&path.display().to_string(), file, encoding)
    }?;
    let all_good = AtomicBool::new(true);
    let render = |line: entaildb::QueryLine<'_>, out: &mut Vec<u8>| {
        if let Err(error) = &line.outcome {
            all_good.store(false, Relaxed);
            complain(error);
        }
        match line.outcome {
            _ if style.json => json::query(out, line.text, line.outcome.as_ref().copied(), style),
            Ok(Some(answer)) => text::answer(out, Some(line.text), answer, style),
            _ => Ok(()),
        }
    };
    file.answer(reader, options, render, io::stdout())?;
    Ok(all_good.into_inner())
}

pub fn find(reader: &Reader, find: &args::Find) -> Result<()> {
    let filter = Filter {
        head: find.head.clone(),
        constants: find.constants.clone(),
        signature: find.signature.clone(),
        entails: find.entails.clone(),
        layer: find.layer.clone(),
        top: find.top,
    };
    let found = reader.find_with_postings(&filter)?;
    if found.is_empty() {
        say("no visible rule meets these conditions");
    }
    let style = Style::for_stdout();
    found.chunks(1000).try_for_each(|page| {
        let mut out = Vec::new();
        if find.json { json::rules(&mut out, page) } else { text::rules(&mut out, page, style) }?;
        print(out)
    })
}

pub fn graph(graph: &args::Graph) -> Result<()> {
    let options = graph.selection.options(graph.top)?;
    let found =
        graph.store.reader()?.graph(&Clause::parse(&graph.clause)?, graph.depth, &options)?;
    print(match graph.format {
        GraphFormat::Dot => found.to_dot(),
        GraphFormat::Mermaid => found.to_mermaid(),
    })
}

pub fn stats(reader: &Reader, as_json: bool) -> Result<()> {
    let stats = reader.stats();
    print(if as_json {
        serde_json::to_string(&stats).map_err(|it| Error::Output(it.into()))? + "\n"
    } else {
        text::stats(&stats)
    })
}

pub fn settings(settings: &Settings) -> Result<()> {
    print(
        settings
            .entries()
            .into_iter()
            .map(|(key, value)| format!("{key}={value}\n"))
            .collect::<String>(),
    )
}
