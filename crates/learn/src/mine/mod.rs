//! The miner: rules from clauses that stand near each other and share words.

mod events;
mod link;
mod options;
mod surface;
mod to_file;

use std::sync::Arc;

use entaildb_index::parallel;
use entaildb_language::Parser;
use entaildb_language::corpus::{Batch, Corpus, Omitted, TextFile};
use entaildb_language::tree::Break;
use entaildb_rule::Result;
use entaildb_rule::files::lines::Lines;
use entaildb_rule::files::{Input, LoadSummary, Progress};
use entaildb_store::load::ledger::Counting;
use entaildb_store::load::{
    ChunkReport, Cutter, Feed, Job, LoadOptions, OpenFile, RuleSource, Stage, Staged, Staging,
    WordCase,
};

use events::Sentence;
use link::Linker;

pub use options::{Kept, MineOptions};
pub use to_file::Mined;

/// Files of trees or raw text, or folders of them, as a source of counted rules. A subtraction reuses
/// the options that each file was mined with.
pub struct Miner {
    inputs: Vec<Input>,
    cutter: Mining,
}

impl Miner {
    /// Fails if the options are past their limits, or name word lists that cannot be read.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        options: &MineOptions,
    ) -> Result<Miner> {
        let cutter =
            Mining { options: options.checked()?, parser: Parser::new(&options.text)?, file: None };
        Ok(Miner { inputs: inputs.into_iter().map(Into::into).collect(), cutter })
    }
}

impl RuleSource for Miner {
    fn word_case(&self) -> WordCase {
        WordCase::Folded
    }

    fn method(&self) -> &str {
        self.cutter.options.method()
    }

    fn stage(self, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
        let (stage, threads, options) =
            (staging.single_stage(), staging.threads(), staging.options);
        stage_texts(staging.feed(self.inputs, self.cutter)?, stage, threads, options)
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
                let options = match MineOptions::recorded(&file.reading.counting) {
                    Err(cause) if file.is_subtracted => return Err(file.unusable(cause)),
                    recorded => recorded.ok().flatten().unwrap_or(self.options.clone()),
                };
                let corpus =
                    Corpus::new(self.parser.with_options(&options.text)?, options.text.format);
                unstarted.insert((corpus, Arc::new(options)))
            }
        };
        Ok(corpus
            .cut(TextFile { name: &file.label, skip_bad: file.reading.skip_bad }, lines, chunk)?
            .map(|batch| (batch, Arc::clone(options))))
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
        |(job, (sentences, mut chunk_report))| {
            if job.part.0.opens_file {
                linker.pass(Break::Document, &job.part.1);
            }
            for (after, sentence) in sentences {
                linker.pass(after, &job.part.1);
                sentence.into_iter().try_for_each(|it| {
                    linker.push(it, &job.part.1, &mut stage, &mut chunk_report)
                })?;
            }
            chunk_report.weight.add(stage.settle()?);
            chunk_report.add_to(&mut totals, job.file.position);
            sentences_read += chunk_report.sentences;
            options.report(Progress::Mining { sentences: sentences_read });
            Ok(())
        },
    )?;
    Ok((Staged::new([stage]), feed.conclude(totals)?))
}

/// Each break of a batch, with the sentence after it. One that is left out keeps its place.
type Sentences = Vec<(Break, Option<Sentence>)>;

fn simplify(
    job: &Job<(Batch, Arc<MineOptions>)>,
    chunk: &[u8],
) -> Result<(Sentences, ChunkReport)> {
    let ((batch, options), mut chunk_report) = (&job.part, ChunkReport::default());
    let (file, mut omitted) =
        (TextFile { name: &job.file.label, skip_bad: job.file.reading.skip_bad }, batch.omitted);
    let sentences = batch.trees(chunk).into_iter().map(|read| {
        let (after, has_words) = (read.after, !matches!(read.tree, Ok(None)));
        let tree = read.kept(file, &mut omitted)?;
        chunk_report.sentences += u64::from(tree.is_some());
        let skipped = tree.as_ref().is_some_and(|tree| options.skips(tree));
        chunk_report.unused += u64::from(skipped);
        let sentence = tree.filter(|_| !skipped).map(|tree| Sentence::of(&tree, options));
        Ok((after, has_words.then(|| sentence.unwrap_or_default())))
    });
    let sentences = sentences.collect::<Result<_>>()?;
    let Omitted { bad_lines, non_text } = omitted;
    Ok((sentences, ChunkReport { bad_lines, non_text, ..chunk_report }))
}
