//! From files or rules to sorted, summed deltas, on all cores. Nothing here changes a store.

mod blocklist;
mod feed;
mod folders;
mod input;
mod intern;
pub mod ledger;
mod options;
mod pack;
mod pile;
mod rejects;
mod rule_files;

pub use blocklist::Blocklist;
pub use feed::{Cutter, Feed, Job, OpenFile};
pub use input::Input;
pub use intern::Interner;
pub use options::{FileSummary, LoadOptions, LoadSummary, Outcome, Progress, Stray};
pub use pack::{Effect, Stage};
pub use pile::Staged;
pub use rejects::Rejects;
pub use rule_files::RuleFiles;

use crate::formats::layout::Layout;
use crate::formats::lines::Flaw;
use crate::index::build::Workshop;
use crate::{Error, NotationError, Result, Rule, parallel};
use ledger::Register;
use pack::Weight;

/// What a file held, or one part of it.
#[derive(Default)]
pub struct Harvest {
    pub weight: Weight,
    pub comments: u64,
    pub bad_lines: u64,
    pub unused: u64,
    pub sentences: u64,
    pub non_text: u64,
    /// The bad lines, as the rejects file takes them.
    pub rejected: Vec<u8>,
}

impl Harvest {
    /// Leaves a bad line out if the file's options allow that, and else fails.
    pub fn reject(
        &mut self,
        file: &OpenFile,
        number: u64,
        flaw: Flaw,
        line: &[u8],
        layout: Option<&Layout>,
    ) -> Result<()> {
        let error = file.bad_line(number, flaw);
        if !file.reading.skip_bad {
            return Err(error);
        }
        self.bad_lines += 1;
        rejects::describe(&mut self.rejected, &error, line, layout);
        Ok(())
    }

    /// Adds this to the total of the file at a position.
    pub fn add_to(&self, totals: &mut Vec<Harvest>, file: usize) {
        totals.resize_with(totals.len().max(file + 1), Harvest::default);
        let total = &mut totals[file];
        total.weight.add(self.weight);
        total.comments += self.comments;
        total.bad_lines += self.bad_lines;
        total.unused += self.unused;
        total.sentences += self.sentences;
        total.non_text += self.non_text;
    }
}

impl OpenFile {
    pub fn bad_line(&self, line: u64, flaw: Flaw) -> Error {
        flaw.in_file(&self.label, line)
    }

    pub fn unusable(&self, cause: impl ToString) -> Error {
        Error::BadFile { file: self.label.clone(), cause: cause.to_string() }
    }
}

/// Stages what `read` finds in each part of a feed, and completes the feed's ledger.
pub fn stage_files<C: Cutter>(
    mut feed: Feed<'_, C>,
    stages: Vec<Stage<'_>>,
    mut rejects: Option<&mut Rejects>,
    read: impl Fn(&Job<C::Part>, &[u8], &mut Stage<'_>, &mut Harvest) -> Result<()> + Sync,
) -> Result<(Staged, LoadSummary)> {
    let mut workers: Vec<_> = stages.into_iter().map(|stage| (stage, Vec::new())).collect();
    let mut totals = Vec::new();
    parallel::pipeline(
        &mut workers,
        |(_, chunk)| feed.next(chunk),
        |(stage, chunk), job| {
            let mut harvest = Harvest::default();
            read(&job, chunk, stage, &mut harvest)?;
            harvest.weight.add(stage.settle()?);
            Ok((job.file.position, harvest))
        },
        |(file, harvest)| {
            harvest.add_to(&mut totals, file);
            rejects.as_mut().map_or(Ok(()), |rejects| rejects.write(&harvest.rejected))
        },
    )?;
    Ok((Staged::new(workers.into_iter().map(|(stage, _)| stage.pile)), feed.conclude(totals)?))
}

/// Stages files as a set of rules, each with its highest count. No ledger remembers them.
pub fn stage_set<C: Cutter>(
    inputs: Vec<Input>,
    options: &LoadOptions,
    cutter: C,
    interner: &Interner<'_>,
    workshop: Workshop<'_>,
    read: impl Fn(&Job<C::Part>, &[u8], &mut Stage<'_>, &mut Harvest) -> Result<()> + Sync,
) -> Result<(Staged, LoadSummary)> {
    let (options, mut register) = (options.regardless(), Register::default());
    let feed = Feed::new(inputs, &options, cutter, &mut register, workshop)?;
    stage_files(feed, Stage::for_each_thread(interner, workshop, Effect::Set), None, read)
}

/// Stages rules that a program supplies.
pub fn stage_rules<'a>(
    mut rules: impl Iterator<Item = (Rule<'a>, u64)> + Send,
    effect: Effect,
    interner: &Interner<'_>,
    workshop: Workshop<'_>,
) -> Result<Staged> {
    // Few enough to be still in cache when they are staged.
    const BATCH: usize = 512;
    let mut workers: Vec<_> = Stage::for_each_thread(interner, workshop, effect)
        .into_iter()
        .map(|it| (it, Vec::new()))
        .collect();
    parallel::pipeline(
        &mut workers,
        |(_, batch)| {
            batch.extend(rules.by_ref().take(BATCH));
            Ok((!batch.is_empty()).then_some(()))
        },
        |(stage, batch), ()| {
            for (rule, count) in batch.drain(..) {
                stage
                    .push(rule.antecedent(), rule.consequent(), count)
                    .map_err(NotationError::from)?;
            }
            stage.settle().map(drop)
        },
        Ok,
    )?;
    Ok(Staged::new(workers.into_iter().map(|(stage, _)| stage.pile)))
}
