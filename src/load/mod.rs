//! From files or rules to sorted, summed deltas, on all cores. Nothing here changes a store.

mod feed;
mod input;
mod intern;
pub mod ledger;
mod options;
mod pack;
mod pile;
mod rejects;

use std::sync::Arc;

pub use input::Input;
pub use intern::Interner;
pub use options::{FileSummary, LoadOptions, LoadSummary, Outcome, Progress};
pub use pack::Stage;
pub use pile::Staged;
pub use rejects::Rejects;

use crate::formats::lines::{self, Flaw};
use crate::formats::record::{Line, Refusal};
use crate::index::build::Workshop;
use crate::{Error, NotationError, Result, Rule, parallel};
use feed::{Feed, Job};
use ledger::Ledger;
use pack::Weight;

/// What one chunk of a file held.
#[derive(Default)]
struct Harvest {
    file: usize,
    weight: Weight,
    comments: u64,
    bad_lines: u64,
    /// The bad lines, as the rejects file takes them.
    rejected: Vec<u8>,
}

/// Stages the rules of some files, and enters the files in `ledger`.
pub fn stage_files(
    inputs: Vec<Input>,
    options: &LoadOptions,
    ledger: &mut Ledger,
    interner: &Interner<'_>,
    workshop: Workshop<'_>,
    mut rejects: Option<&mut Rejects>,
) -> Result<(Staged, LoadSummary)> {
    let mut feed = Feed::new(inputs, options, ledger, workshop.folder)?;
    let sign = if options.subtract { -1 } else { 1 };
    let mut workers: Vec<_> =
        (0..workshop.threads).map(|_| (Stage::new(interner, workshop, sign), Vec::new())).collect();
    let mut totals: Vec<Harvest> = Vec::new();
    let keep_bad_lines = rejects.is_some();
    parallel::pipeline(
        &mut workers,
        |(_, chunk)| feed.next(chunk),
        |(stage, chunk), job| read_chunk(&job, chunk, stage, keep_bad_lines),
        |harvest| {
            totals.resize_with(totals.len().max(harvest.file + 1), Harvest::default);
            let total = &mut totals[harvest.file];
            total.weight.add(harvest.weight);
            total.comments += harvest.comments;
            total.bad_lines += harvest.bad_lines;
            rejects.as_mut().map_or(Ok(()), |rejects| rejects.write(&harvest.rejected))
        },
    )?;

    let mut files = Vec::new();
    for (position, file) in feed.into_files().into_iter().enumerate() {
        let Harvest { weight, comments, bad_lines, .. } =
            totals.get_mut(position).map(std::mem::take).unwrap_or_default();
        if let Some(ticket) = file.ticket {
            ledger
                .settle(ticket, weight.lines, weight.digest)
                .map_err(|reason| Error::Unclear { file: file.label.clone(), reason })?;
        }
        let count = weight.count.try_into().unwrap_or(u64::MAX);
        files.push(FileSummary {
            name: file.label,
            outcome: file.outcome,
            rules: weight.lines,
            count,
            comments,
            bad_lines,
        });
    }
    Ok((Staged::new(workers.into_iter().map(|(stage, _)| stage.pile)), LoadSummary { files }))
}

fn read_chunk(
    job: &Job,
    chunk: &[u8],
    stage: &mut Stage<'_>,
    keep_bad_lines: bool,
) -> Result<Harvest> {
    let file = Arc::as_ref(&job.file);
    let mut harvest = Harvest { file: file.position, ..Harvest::default() };

    for (number, (bytes, text)) in (job.first_line..).zip(lines::split(chunk)) {
        let read = match (text, &file.layout) {
            (Err(flaw), _) => Err(Refusal::Line(flaw)),
            (Ok(line), Some(layout)) => layout.read(number, line, chunk, &mut stage.drafts),
            (Ok(line), None) => Ok(if line.starts_with('#') { Line::Comment } else { Line::Other }),
        };
        match read {
            Ok(Line::Rule(count)) => stage.count(count),
            Ok(Line::Other) => {}
            Ok(Line::Comment) => harvest.comments += 1,
            Err(Refusal::Line(flaw)) if file.skip_bad => {
                harvest.bad_lines += 1;
                if keep_bad_lines {
                    rejects::describe(
                        &mut harvest.rejected,
                        &bad_line(&file.label, number, flaw),
                        bytes,
                        file.layout.as_ref(),
                    );
                }
            }
            Err(Refusal::Line(flaw) | Refusal::File(flaw)) => {
                return Err(bad_line(&file.label, number, flaw));
            }
        }
    }
    stage.settle().map(|weight| Harvest { weight, ..harvest })
}

fn bad_line(file: &str, line: u64, Flaw { column, cause }: Flaw) -> Error {
    Error::BadLine { file: file.to_owned(), line, column, cause }
}

/// Stages rules that a program supplies. `sign` is -1 to subtract them.
pub fn stage_rules<'a>(
    mut rules: impl Iterator<Item = (Rule<'a>, u64)> + Send,
    sign: i64,
    interner: &Interner<'_>,
    workshop: Workshop<'_>,
) -> Result<Staged> {
    // Few enough to be still in cache when they are staged.
    const BATCH: usize = 512;
    let mut workers: Vec<_> =
        (0..workshop.threads).map(|_| (Stage::new(interner, workshop, sign), Vec::new())).collect();
    parallel::pipeline(
        &mut workers,
        |(_, batch)| {
            batch.extend(rules.by_ref().take(BATCH));
            Ok((!batch.is_empty()).then_some(()))
        },
        |(stage, batch), ()| {
            for (rule, count) in batch.drain(..) {
                stage
                    .drafts
                    .push(rule.antecedent(), rule.consequent())
                    .map_err(NotationError::from)?;
                stage.count(count);
            }
            stage.settle().map(drop)
        },
        Ok,
    )?;
    Ok(Staged::new(workers.into_iter().map(|(stage, _)| stage.pile)))
}
