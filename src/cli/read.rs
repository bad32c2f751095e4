//! The commands that only read a store.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use entaildb::query::{Hint, Settings};
use entaildb::{
    Answer, AskOptions, Clause, Error, Filter, Format, InferOptions, Pattern, QueryFile,
    QueryOptions, Reader, Result, Term,
};

use crate::cli::args::{self, GraphFormat};
use crate::cli::render::{self, Style, json, text};
use crate::cli::{complain, print, say};

pub fn query(query: &args::Query) -> Result<ExitCode> {
    let options = QueryOptions { depth: query.depth, ..query.selection.options(query.top)? };
    let reader = query.store.reader()?;
    let style = Style { explain: query.explain, json: query.json, ..Style::for_stdout() };
    if query.text {
        return query_text(&reader, &options, query, style);
    }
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

fn query_text(
    reader: &Reader,
    options: &QueryOptions,
    query: &args::Query,
    style: Style,
) -> Result<ExitCode> {
    let (parser, mut code) = (query.language.parser()?, ExitCode::SUCCESS);
    let mut answer_each = |lines: Vec<Result<Cow<'_, str>>>| {
        let texts: Vec<_> = lines.iter().map(|line| line.as_deref().unwrap_or_default()).collect();
        lines.iter().zip(parser.parse_each(&texts)?).try_for_each(|(line, trees)| match line {
            Ok(typed) => crate::cli::text::answer(reader, options, typed, &trees, style),
            Err(error) => {
                complain(error);
                code = ExitCode::FAILURE;
                json::print_lines(
                    style
                        .json
                        .then(|| serde_json::json!({"query": "", "error": error.to_string()})),
                )
            }
        })
    };
    answer_each(query.clauses.iter().map(|it| Ok(it.into())).collect())?;
    if let Some(path) = &query.file {
        open_lines(path, query.encoding.as_deref())?.for_each_batch(answer_each)?;
    }
    Ok(code)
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
        Ok(_) if reader.is_sentence(typed) => {
            say("nothing follows: this was read as one head; add --text if it is a sentence");
        }
        Ok(Some(answer)) if answer.is_empty() => say(why_empty(reader, answer, options)?),
        Ok(_) => {}
        Err(error) => point_at(typed, error),
    }
    Ok(outcome.is_ok())
}

pub fn why_empty(reader: &Reader, answer: &Answer<'_>, options: &QueryOptions) -> Result<String> {
    let nothing = if options.reverse { "nothing entails it" } else { "nothing follows" };
    let Some(hint) = answer.hint() else { return Ok(format!("{nothing}: no rule matches")) };
    let nearest =
        if let Hint::UnknownHead(head) = &hint { nearest(reader, head)? } else { String::new() };
    Ok(format!("{nothing}: {hint}{nearest}"))
}

/// What to add to a message about a head that may be misspelled.
pub fn nearest(reader: &Reader, head: &str) -> Result<String> {
    let heads: Vec<_> =
        reader.nearest_heads(head)?.into_iter().map(|it| Term::constant(it).to_string()).collect();
    Ok(if heads.is_empty() {
        String::new()
    } else {
        format!("; the nearest known: {}", heads.join(", "))
    })
}

/// Reports an error in a typed clause, with a caret under the mistake.
pub fn point_at(typed: &str, error: &Error) {
    complain(error);
    if let Error::Notation(error) = error {
        render::caret(typed, error.column).into_iter().for_each(say);
    }
}

pub fn open_lines(path: &Path, encoding: Option<&str>) -> Result<QueryFile> {
    if path == "-" {
        return QueryFile::new("standard input", io::stdin(), encoding);
    }
    let file = File::open(path).map_err(|source| Error::Io {
        action: "read",
        path: path.to_owned(),
        source,
    })?;
    QueryFile::new(&path.display().to_string(), file, encoding)
}

fn answer_file(
    reader: &Reader,
    options: &QueryOptions,
    path: &Path,
    encoding: Option<&str>,
    style: Style,
) -> Result<bool> {
    let file = open_lines(path, encoding)?;
    let all_good = AtomicBool::new(true);
    let render = |line: entaildb::query::QueryLine<'_>, out: &mut Vec<u8>| {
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

pub fn dump(reader: &Reader, layer: &str, format: Format) -> Result<()> {
    if !matches!(format, Format::Tsv | Format::Csv | Format::Jsonl) && io::stdout().is_terminal() {
        return Err(Error::Invalid(
            "Parquet is not text; send it to a file, as in `> rules.parquet`".into(),
        ));
    }
    reader.dump(layer, format, io::stdout())
}

pub fn graph(graph: &args::Graph) -> Result<()> {
    let options = graph.selection.options(graph.top)?;
    let reader = graph.store.reader()?;
    let pattern = Pattern::parse(&graph.clause)?;
    let found = if graph.explain || pattern.variables().next().is_some() {
        let infer = InferOptions {
            depth: graph.depth.unwrap_or(1),
            min_score: options.min_score,
            ..InferOptions::default()
        };
        reader.graph_of_answers(&pattern, &AskOptions { top: graph.top, new: graph.new, infer })
    } else {
        reader.graph(&Clause::parse(&graph.clause)?, graph.depth.unwrap_or(2), &options)
    }?;
    print(match graph.format {
        GraphFormat::Dot => found.to_dot(),
        GraphFormat::Mermaid => found.to_mermaid(),
    })
}

pub fn stats(reader: &Reader, as_json: bool) -> Result<()> {
    let stats = reader.stats();
    if as_json { json::print_lines([stats]) } else { print(text::stats(&stats)) }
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
