//! The one way in which rules reach a store, be they from files, a collection or the miner.

use entaildb_index::build::Workspace;
use entaildb_index::{LayerKind, parallel};
use entaildb_rule::amount::Amount;
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::{NotationError, Result, Rule};

use super::ledger::Register;
use super::{
    ChunkReport, Cutter, Effect, Feed, Interner, Job, LoadOptions, Rejects, Stage, Staged,
};

/// Rules that a program supplies are staged so many at a time, while they are still in cache.
const RULES_A_BATCH: usize = 512;

/// What a source needs of a store's [case](entaildb_rule::Case).
#[derive(Clone, Copy, PartialEq)]
pub enum WordCase {
    /// Either will do, and a new store folds.
    Any,
    /// Its rules are for sentences, whose words may have capitals anywhere.
    Folded,
    /// Its words are names, which must come back as they went in.
    Kept,
}

/// Anything that has rules or facts to give to a store.
pub trait RuleSource {
    /// A file counts once for each method of getting rules out of it. Rule files have the empty one.
    fn method(&self) -> &str {
        ""
    }

    /// What messages call this kind of source.
    fn kind(&self) -> &'static str {
        "a rule file"
    }

    /// Whether its rules put one word or phrase in place of another, whatever else a sentence says.
    fn is_lexical(&self) -> bool {
        false
    }

    /// Whether each score is the chance that a reader accepts the conclusion.
    fn has_chances(&self) -> bool {
        false
    }

    /// The kind of layer that an import makes of it.
    fn layer_kind(&self) -> LayerKind {
        LayerKind::Scored
    }

    /// What it needs of the store's case.
    fn word_case(&self) -> WordCase {
        WordCase::Any
    }

    /// Gives all of its rules to the staging, and says what each file held.
    fn stage(self, staging: Staging<'_>) -> Result<(Staged, LoadSummary)>;
}

/// Takes the rules of one change.
pub struct Staging<'a> {
    /// What the caller asked for.
    pub options: &'a LoadOptions,
    pub(crate) interner: &'a Interner<'a>,
    pub(crate) workspace: Workspace<'a>,
    pub(crate) effect: Effect,
    pub(crate) register: &'a mut Register,
    pub(crate) rejects: Option<&'a mut Rejects>,
}

impl<'a> Staging<'a> {
    /// Stages rules with their counts or scores, on all cores.
    pub fn rules<'r, A: Amount + Send>(
        self,
        mut rules: impl Iterator<Item = (Rule<'r>, A)> + Send,
    ) -> Result<Staged> {
        let mut workers: Vec<_> =
            self.stages().into_iter().map(|stage| (stage, Vec::new())).collect();
        parallel::pipeline(
            &mut workers,
            |(_, batch)| {
                batch.extend(rules.by_ref().take(RULES_A_BATCH));
                Ok((!batch.is_empty()).then_some(()))
            },
            |(stage, batch), ()| {
                for (rule, amount) in batch.drain(..) {
                    stage
                        .push(rule.antecedent(), rule.consequent(), amount)
                        .map_err(NotationError::from)?;
                }
                stage.settle().map(drop)
            },
            Ok,
        )?;
        Ok(Staged::new(workers.into_iter().map(|(stage, _)| stage)))
    }

    /// Stages what `read` finds in each part that `cutter` cuts from the files, on all cores.
    pub fn files<C: Cutter>(
        mut self,
        inputs: Vec<Input>,
        cutter: C,
        read: impl Fn(&Job<C::Part>, &[u8], &mut Stage<'_>, &mut ChunkReport) -> Result<()> + Sync,
    ) -> Result<(Staged, LoadSummary)> {
        let mut workers: Vec<_> =
            self.stages().into_iter().map(|stage| (stage, Vec::new())).collect();
        let (mut rejects, mut totals) = (self.rejects.take(), Vec::new());
        let mut feed = self.feed(inputs, cutter)?;
        parallel::pipeline(
            &mut workers,
            |(_, chunk)| feed.next(chunk),
            |(stage, chunk), job| {
                let mut chunk_report = ChunkReport::default();
                read(&job, chunk, stage, &mut chunk_report)?;
                chunk_report.weight.add(stage.settle()?);
                Ok((job.file.position, chunk_report))
            },
            |(file, chunk_report)| {
                chunk_report.add_to(&mut totals, file);
                rejects.as_mut().map_or(Ok(()), |rejects| rejects.write(&chunk_report.rejected))
            },
        )?;
        Ok((Staged::new(workers.into_iter().map(|(stage, _)| stage)), feed.conclude(totals)?))
    }

    /// The files' parts, for a source that shares the work out in its own way.
    pub fn feed<C: Cutter>(self, inputs: Vec<Input>, cutter: C) -> Result<Feed<'a, C>> {
        Feed::new(inputs, self.options, cutter, self.register, self.workspace)
    }

    /// How many threads may work.
    pub fn threads(&self) -> usize {
        self.workspace.threads
    }

    /// The most bytes that may be held.
    pub fn memory(&self) -> usize {
        self.workspace.memory
    }

    /// A stage for each thread.
    pub fn stages(&self) -> Vec<Stage<'a>> {
        self.stages_with(self.effect)
    }

    /// The same, for a step on the way whose amounts combine otherwise than the change's do.
    pub fn stages_with(&self, effect: Effect) -> Vec<Stage<'a>> {
        (0..self.threads()).map(|_| Stage::new(self.interner, self.workspace, effect)).collect()
    }

    /// One stage with the memory of all, for a source that finds its rules on one thread.
    pub fn single_stage(&self) -> Stage<'a> {
        Stage::new(self.interner, Workspace { threads: 1, ..self.workspace }, self.effect)
    }
}

/// Rules that a program supplies, each with its count or its [`Score`](entaildb_rule::amount::Score).
pub struct Rules<I>(pub I);

impl<'r, A: Amount + Send, I: Iterator<Item = (Rule<'r>, A)> + Send> RuleSource for Rules<I> {
    fn stage(self, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
        staging.rules(self.0).map(|staged| (staged, LoadSummary::default()))
    }
}
