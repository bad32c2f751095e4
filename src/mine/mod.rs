//! Learning rules from text, and what those rules can then do with a text.

mod ask;
mod entailed;
mod events;
mod link;
mod options;
mod redundancy;
mod review;
mod surface;
mod to_file;

use std::sync::Arc;

pub use ask::Reply;
pub use entailed::{Folded, Reason, Threshold};
pub use options::{Kept, MineOptions};
pub use redundancy::{Mention, SameEvent, Summary};
pub use review::{Review, Verdict};
pub use to_file::Mined;

use crate::formats::lines::Lines;
use crate::index::build::Workshop;
use crate::load::ledger::Counting;
use crate::load::{Cutter, Feed, Harvest, Job, OpenFile, Stage, Staged};
use crate::text::corpus::{Batch, Corpus};
use crate::text::tree::Break;
use crate::{Input, LoadOptions, LoadSummary, Parser, Progress, Result, Store, parallel};
use events::Sentence;
use link::Linker;

impl Store {
    /// Learns rules from files of trees or raw text, or from folders of them. It commits as
    /// [`Store::load`] does, and a subtraction reuses the options that the file was mined with.
    pub fn mine(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        mining: &MineOptions,
        options: &LoadOptions,
    ) -> Result<LoadSummary> {
        let inputs = inputs.into_iter().map(Into::into).collect();
        let cutter =
            Mining { options: mining.checked()?, parser: Parser::new(&mining.text)?, file: None };
        self.change(|change| {
            change.count_files(options, mining.method(), |register, interner, workshop| {
                let feed = Feed::new(inputs, options, cutter, register, workshop)?;
                let stage =
                    Stage::new(interner, Workshop { threads: 1, ..workshop }, options.effect());
                stage_texts(feed, stage, workshop.threads, options)
            })
        })
    }
}

/// Cuts each file by the options that the ledger has for it.
#[derive(Clone)]
struct Mining {
    options: MineOptions,
    parser: Parser,
    file: Option<(Corpus, Arc<MineOptions>)>,
}

impl Cutter for Mining {
    type Part = (Batch, Arc<MineOptions>);

    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<Self::Part>> {
        let (corpus, options) = match &mut self.file {
            Some(started) => started,
            unstarted => {
                let options =
                    MineOptions::recorded(&file.reading.counting).unwrap_or(self.options.clone());
                let corpus =
                    Corpus::new(self.parser.with_options(&options.text)?, options.text.format);
                unstarted.insert((corpus, Arc::new(options)))
            }
        };
        Ok(corpus.cut(file, lines, chunk)?.map(|batch| (batch, Arc::clone(options))))
    }

    fn counting(&self, _: &LoadOptions, _: &Input) -> Counting {
        self.options.to_record()
    }
}

/// Trees are read and simplified side by side. Linking needs them in order, and is far less work.
fn stage_texts(
    mut feed: Feed<'_, Mining>,
    mut stage: Stage<'_>,
    threads: usize,
    options: &LoadOptions,
) -> Result<(Staged, LoadSummary)> {
    let (mut totals, mut linker, mut sentences_read) = (Vec::new(), Linker::default(), 0);
    parallel::pipeline(
        &mut vec![Vec::new(); threads],
        |chunk| feed.next(chunk),
        |chunk, job| simplify(&job, chunk).map(|simplified| (job, simplified)),
        |(job, (sentences, mut harvest))| {
            if job.part.0.opens_file {
                linker.pass(Break::Document, &job.part.1);
            }
            for (after, sentence) in sentences {
                linker.pass(after, &job.part.1);
                sentence
                    .into_iter()
                    .try_for_each(|it| linker.push(it, &job.part.1, &mut stage, &mut harvest))?;
            }
            harvest.weight.add(stage.settle()?);
            harvest.add_to(&mut totals, job.file.position);
            sentences_read += harvest.sentences;
            options.report(Progress::Mining { sentences: sentences_read });
            Ok(())
        },
    )?;
    Ok((Staged::new([stage.pile]), feed.conclude(totals)?))
}

/// Each break of a batch, with the sentence after it. One that is left out keeps its place.
type Sentences = Vec<(Break, Option<Sentence>)>;

fn simplify(job: &Job<(Batch, Arc<MineOptions>)>, chunk: &[u8]) -> Result<(Sentences, Harvest)> {
    let ((batch, options), mut harvest) = (&job.part, job.part.0.harvest());
    let sentences = batch.trees(chunk).into_iter().map(|read| {
        let (after, has_words) = (read.after, !matches!(read.tree, Ok(None)));
        let tree = read.kept(&job.file, &mut harvest)?;
        harvest.sentences += u64::from(tree.is_some());
        let skipped = tree.as_ref().is_some_and(|tree| options.skips(tree));
        harvest.unused += u64::from(skipped);
        let sentence = tree.filter(|_| !skipped).map(|tree| Sentence::of(&tree, options));
        Ok((after, has_words.then(|| sentence.unwrap_or_default())))
    });
    Ok((sentences.collect::<Result<_>>()?, harvest))
}
