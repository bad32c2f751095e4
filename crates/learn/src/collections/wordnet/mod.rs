//! WordNet as a layer of rules.

mod database;
mod rules;
mod senses;

use entaildb_index::parallel;
use entaildb_rule::files::{FileSummary, Input, LoadSummary};
use entaildb_rule::{Error, Result};
use entaildb_store::load::{Stage, Staged, Staging};

use super::Sink;
use database::{PARTS, Synset, Synsets};
use rules::{Mapper, Relation};

const SYNSETS_A_JOB: usize = 1024;

pub fn stage(inputs: &[Input], staging: &Staging<'_>) -> Result<(Staged, LoadSummary)> {
    let [input] = inputs else { return Err(Error::Invalid("name one WordNet folder".into())) };
    let label = input.label();
    let unusable = |cause: String| Error::BadFile { file: label.to_owned(), cause };
    let folders = input.path().into_iter().flat_map(|path| [path.to_owned(), path.join("dict")]);
    let folder = folders.into_iter().find(|folder| folder.join("data.noun").is_file());
    let folder = folder.ok_or_else(|| {
        unusable("expected WordNet's database folder, which holds data.noun and index.noun".into())
    })?;
    let encoding = staging.options.encoding.as_deref();
    let mut parts = parallel::map(staging.threads(), PARTS.len(), |_: &mut (), part| {
        Synsets::read(&folder, part, encoding)
    })?;

    Synsets::check(&parts, &folder)?;
    senses::share_out(&mut parts, &folder, encoding)?;
    let mapper = Mapper::new(&parts);

    let mut jobs = parts
        .iter()
        .enumerate()
        .flat_map(|(part, it)| it.all.chunks(SYNSETS_A_JOB).map(move |job| (part, job)));
    let (mut stages, mut rules) = (staging.stages(), 0);
    let work = |stage: &mut Stage<'_>, (part, synsets): (usize, &[Synset])| {
        let mut sink = Sink { stage, rules: 0 };
        synsets
            .iter()
            .try_for_each(|synset| mapper.map(synset, part, &mut sink))
            .map_err(unusable)?;
        stage.settle()
    };
    parallel::pipeline(
        &mut stages,
        |_| Ok(jobs.next()),
        work,
        |weight| {
            rules += weight.lines;
            Ok(())
        },
    )?;
    let file = FileSummary { name: label.to_owned(), rules, ..FileSummary::default() };
    Ok((Staged::new(stages), LoadSummary { files: vec![file], strays: Vec::new() }))
}
