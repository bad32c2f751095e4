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

use entaildb_rule::files::{FileSummary, Input, LoadSummary};
use entaildb_rule::{Error, Result};
use entaildb_store::load::{Staged, Staging};

use crate::collections::Sink;
use reading::Readings;
use source::{Book, Fault};

/// Stages the rulebook that the product carries.
pub fn stage_english(inputs: &[Input], staging: &Staging<'_>) -> Result<(Staged, LoadSummary)> {
    if !inputs.is_empty() {
        return Err(Error::Invalid(
            "`english` takes no file; import your own as `rulebook`".into(),
        ));
    }
    let file = FileSummary { name: "the English rulebook".into(), ..FileSummary::default() };
    let (book, faults) = Book::read(english::TOPICS.iter().map(|topic| topic.1));
    if let Some(fault) = faults.into_iter().next() {
        return Err(fault.in_file(&file.name));
    }
    stage(&book, &Readings::from_table(english::READINGS)?, vec![file], staging)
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
    let (mut stages, last_file) = (staging.stages(), files.len().saturating_sub(1));
    let (expander, stage) = (expand::Expander::new(book, readings), &mut stages[0]);
    for entry in &book.entries {
        // The English topics count as one file.
        let (file, mut sink) =
            (&mut files[entry.place.file.min(last_file)], Sink { stage, rules: 0 });
        expander
            .expand(entry, &mut sink)
            .map_err(|cause| Fault { place: entry.place, cause }.in_file(&file.name))?;
        file.rules += stage.settle()?.lines;
    }
    Ok((Staged::new(stages), LoadSummary { files, strays: Vec::new() }))
}
