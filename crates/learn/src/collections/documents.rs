//! Texts as a layer of parsed sentences.

use entaildb_rule::Result;
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_store::load::{Staged, Staging};

use super::ImportOptions;

#[cfg(feature = "mine")]
pub fn stage(
    inputs: Vec<Input>,
    import: &ImportOptions,
    staging: &Staging<'_>,
) -> Result<(Staged, LoadSummary)> {
    /// The sentences, their file and its copy for RocksDB are held at once.
    const COPIES_IN_MEMORY: usize = 3;
    let (parser, options) =
        (entaildb_language::Parser::new(&import.text)?, staging.options.reading());
    let (documents, summary) = entaildb_prove::read_documents(
        &parser,
        inputs,
        (import.text.format, &options),
        staging.memory() / COPIES_IN_MEMORY,
    )?;
    Ok((Staged::of_documents(documents), summary))
}

#[cfg(not(feature = "mine"))]
pub fn stage(_: Vec<Input>, _: &ImportOptions, _: &Staging<'_>) -> Result<(Staged, LoadSummary)> {
    Err(entaildb_rule::Error::Invalid(
        "documents need the parser, and so the feature `text`".into(),
    ))
}
