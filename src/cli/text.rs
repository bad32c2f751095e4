//! The commands that read text, and change no store.

use std::fmt::Write;
use std::io;
use std::path::Path;

use entaildb::notation::Escaped;
use entaildb::{Parser, QueryOptions, Reader, Result, Tree};
use serde_json::json;

use crate::cli::args::{self, TreeFormat};
use crate::cli::files::{Meter, input};
use crate::cli::render::{Style, counted, json, judgement, text};
use crate::cli::{print, read, report, say};

fn trees(parser: &Parser, path: &Path, texts: &args::Texts) -> Result<Vec<Tree>> {
    let meter = Meter::new();
    let (trees, summary) =
        parser.read_file(input(path), texts.format(), &texts.reading.options(&meter))?;
    drop(meter);
    report::say_omissions(&summary);
    Ok(trees)
}

pub fn parse(parse: &args::Parse) -> Result<()> {
    let (texts, meter) = (&parse.texts, Meter::new());
    let files = parse.files.iter().map(input);
    let summary = texts.language.parser()?.write_conllu(
        files,
        texts.format(),
        &texts.reading.options(&meter),
        io::stdout(),
    )?;
    drop(meter);
    report::say_omissions(&summary);
    Ok(())
}

/// Prints the answer to each clause of some sentences.
pub fn answer(
    reader: &Reader,
    options: &QueryOptions,
    typed: &str,
    trees: &[Tree],
    style: Style,
) -> Result<()> {
    let statements = trees.iter().flat_map(Tree::statements);
    let answers =
        statements.map(|it| Ok((it.clause.to_string(), reader.query(&it.clause, options)?)));
    let answers = answers.collect::<Result<Vec<_>>>()?;
    let mut out = Vec::new();
    if style.json {
        return json::sentence(&mut out, typed, &answers, style).and_then(|()| print(out));
    }
    if answers.is_empty() && !typed.trim().is_empty() {
        let as_head =
            if typed.trim().contains(' ') { "" } else { ", which is an unknown head too" };
        say(format_args!(
            "the parser found no clause in `{}`{as_head}{}",
            typed.trim(),
            read::nearest(reader, typed)?
        ));
    }
    answers.iter().try_for_each(|(clause, answer)| {
        text::answer(&mut out, Some(clause), answer, Style { words: true, ..style })?;
        print(std::mem::take(&mut out))?;
        if answer.is_empty() {
            say(read::why_empty(reader, answer, options)?);
        }
        Ok(())
    })
}

pub fn tree(tree: &args::Tree) -> Result<()> {
    let parser = tree.texts.language.parser()?;
    let trees = match &tree.file {
        Some(file) => trees(&parser, file, &tree.texts),
        None => parser.parse(tree.sentence.as_deref().unwrap_or_default()),
    }?;
    match tree.format {
        TreeFormat::Dot => print(Tree::to_dot(&trees)),
        TreeFormat::Text if tree.json => json::print_lines(trees.iter().map(|tree| {
            let clauses: Vec<_> = tree.statements().iter().map(|it| it.clause.to_string()).collect();
            json!({"sentence": tree.text(), "parsed": tree.as_parsed(), "simplified": tree.simplified(), "clauses": clauses})
        })),
        TreeFormat::Text => draw(&trees),
    }
}

pub fn draw(trees: &[Tree]) -> Result<()> {
    let pictures = trees.iter().map(|tree| {
        let [parsed, simplified] = [tree.as_parsed(), tree.simplified()]
            .map(|it| it.iter().map(|it| it.to_text()).collect::<String>());
        let clauses: String =
            tree.statements().iter().map(|it| format!("{}\n", it.clause)).collect();
        format!("Parsed:\n{parsed}\nSimplified:\n{simplified}\nClauses:\n{clauses}")
    });
    print(pictures.collect::<Vec<_>>().join("\n"))
}

pub fn corefer(document: &args::Document) -> Result<()> {
    let (reader, parser) = (document.store.reader()?, document.texts.language.parser()?);
    let pairs =
        reader.corefer(&trees(&parser, &document.file, &document.texts)?, document.threshold())?;
    if pairs.is_empty() {
        say("no two clauses tell of the same event, by the rules that reach --min-score");
    }
    if document.json {
        return json::print_lines(pairs);
    }
    let pairs = pairs.iter().map(|pair| {
        let mentions = [&pair.first, &pair.second]
            .map(|it| format!("sentence {}: {}\n", it.number, it.clause));
        mentions.concat() + &judgement::by(&pair.by)
    });
    print(pairs.collect::<Vec<_>>().join("\n"))
}

pub fn summarize(document: &args::Document) -> Result<()> {
    let (reader, parser) = (document.store.reader()?, document.texts.language.parser()?);
    let sentences = reader
        .summarize(&trees(&parser, &document.file, &document.texts)?, document.threshold())?;
    if document.json {
        return json::print_lines(sentences);
    }
    let (mut out, mut is_apart) = (String::new(), false);
    for sentence in &sentences {
        is_apart |= sentence.opens_paragraph && !out.is_empty();
        if sentence.kept {
            let gap = if std::mem::take(&mut is_apart) { "\n" } else { "" };
            _ = writeln!(out, "{gap}{}", Escaped(&sentence.sentence));
        }
    }
    print(out)?;
    let kept = sentences.iter().filter(|it| it.kept).count();
    say(format_args!("kept {kept} of {}", counted(sentences.len() as u64, "sentence")));
    Ok(())
}
