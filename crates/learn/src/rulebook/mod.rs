//! Compiling a rulebook, whose form `rulebook/README.md` describes, into scored rules.
//!
//! `source` reads the lines, the parser gives each phrase its `reading`, and `expand` makes the rules. The
//! `english` rulebook comes with its readings, so it needs no parser.

pub mod english;
mod expand;
#[cfg(feature = "mine")]
mod parsing;
mod reading;
mod source;
pub mod verbs;

use entaildb_index::parallel;
use entaildb_rule::files::{FileSummary, Input, LoadSummary};
use entaildb_rule::{Error, Result};
use entaildb_store::load::{Stage, Staged, Staging};

use crate::collections::Sink;
use reading::Readings;
use source::{Book, Entry, Fault};

/// Stages the rulebook that the product carries.
pub fn stage_english(inputs: &[Input], staging: &Staging<'_>) -> Result<(Staged, LoadSummary)> {
    if !inputs.is_empty() {
        return Err(Error::Invalid(
            "`english` takes no file; import your own as `rulebook`".into(),
        ));
    }
    let named = |name: &str| FileSummary { name: name.to_owned(), ..FileSummary::default() };
    let files: Vec<_> = english::TOPICS.iter().map(|(name, _)| named(name)).collect();
    let (book, faults) = Book::read(english::TOPICS.iter().map(|(_, text)| *text));
    if let Some(fault) = faults.into_iter().next() {
        let name = &files[fault.place.file].name;
        return Err(fault.in_file(name));
    }
    let (staged, topics) = stage(&book, &Readings::from_table(english::READINGS)?, files, staging)?;
    let rules = topics.files.iter().map(|topic| topic.rules).sum();
    let whole = FileSummary { rules, ..named("the English rulebook") };
    Ok((staged, LoadSummary { files: vec![whole], ..topics }))
}

/// Stages the user's own files, as one rulebook.
#[cfg(feature = "mine")]
pub fn stage_files(inputs: Vec<Input>, staging: &Staging<'_>) -> Result<(Staged, LoadSummary)> {
    let texts =
        inputs.into_iter().map(|input| input.read_to_end(staging.options.encoding.as_deref()));
    let (names, texts): (Vec<_>, Vec<_>) = texts.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let (book, mut faults) = Book::read(texts.iter().map(String::as_str));
    let readings = parsing::read(&book, &mut faults)?;
    faults.sort_by_key(|fault| fault.place);
    faults.dedup_by_key(|fault| fault.place);
    let mut files: Vec<_> =
        names.into_iter().map(|name| FileSummary { name, ..FileSummary::default() }).collect();
    for fault in faults {
        let file = &mut files[fault.place.file];
        if !staging.options.skip_bad {
            return Err(fault.in_file(&file.name));
        }
        file.bad_lines += 1;
    }
    stage(&book, &readings, files, staging)
}

#[cfg(not(feature = "mine"))]
pub fn stage_files(_: Vec<Input>, _: &Staging<'_>) -> Result<(Staged, LoadSummary)> {
    Err(Error::Invalid("a rulebook of your own needs the parser, and so the feature `text`".into()))
}

fn stage(
    book: &Book<'_>,
    readings: &Readings<'_>,
    mut files: Vec<FileSummary>,
    staging: &Staging<'_>,
) -> Result<(Staged, LoadSummary)> {
    let (expander, mut stages) = (expand::Expander::new(book, readings), staging.stages());
    let names: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
    let mut by_file = book.entries.chunk_by(|a, b| a.place.file == b.place.file);
    let expand = |stage: &mut Stage<'_>, entries: &[Entry<'_>]| {
        let file = entries[0].place.file;
        let mut rules = 0;
        for entry in entries {
            (expander.expand(entry, &mut Sink { stage, rules: 0 }))
                .map_err(|cause| Fault { place: entry.place, cause }.in_file(&names[file]))?;
            rules += stage.settle()?.lines;
        }
        Ok((file, rules))
    };
    parallel::pipeline(
        &mut stages,
        |_| Ok(by_file.next()),
        expand,
        |(file, rules)| {
            files[file].rules = rules;
            Ok(())
        },
    )?;
    Ok((Staged::new(stages), LoadSummary { files, strays: Vec::new() }))
}
