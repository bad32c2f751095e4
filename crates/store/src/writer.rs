//! The one writer of a store, and the calls that change it.

use std::sync::Arc;

use entaildb_index::build::disk;
use entaildb_index::query::{Filter, Found};
use entaildb_index::segment::buckets_of;
use entaildb_index::{Index, JoinSettings, LayerKind, Settings, Snapshot};
use entaildb_rule::files::leftovers::Registration;
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::packed::PARTITIONS;
use entaildb_rule::{Error, Result, Rule};

use crate::database::{Database, Family};
use crate::folder::{Folder, Lock};
use crate::load::{
    BlockedRules, Effect, LoadOptions, Rejects, RuleFiles, RuleSource, Rules, Staged, Staging,
};
use crate::transaction::Transaction;
use crate::unfinished::Unfinished;
use crate::{Resources, postings, records, threads};

/// The one writer of a store. Each call that changes it is atomic and durable.
pub struct Writer {
    pub(crate) database: Database,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) folder: Folder,
    pub(crate) resources: Resources,
    pub(crate) unfinished: Arc<Unfinished>,
    pub(crate) _registration: Registration,
    /// Whether a commit has failed part-way, so that the disk may be ahead of this handle.
    pub(crate) broken: bool,
    pub(crate) warning: Option<Error>,
    /// Last, so that it is released after the database has closed.
    pub(crate) _lock: Lock,
}

/// The state of the rules family in RocksDB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Storage {
    /// Values and operands in its files.
    pub entries: u64,
    /// Those that are operands, which compaction has yet to sum.
    pub merge_operands: u64,
}

impl Writer {
    /// Loads rule files, or subtracts them: all of them or none, and each only once.
    pub fn load(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        options: &LoadOptions,
    ) -> Result<LoadSummary> {
        self.count(RuleFiles::counted(inputs.into_iter().map(Into::into).collect()), options)
    }

    /// As [`Writer::load`], for any source of rules.
    pub fn count(&mut self, source: impl RuleSource, options: &LoadOptions) -> Result<LoadSummary> {
        let mut rejects = options.rejects.as_deref().map(Rejects::create).transpose()?;
        let mut kept = None;
        let loaded = self.change(|change| {
            let summary = change.count(source, options, rejects.as_mut())?;
            kept = rejects.map(Rejects::keep).transpose()?.flatten();
            Ok(summary)
        });
        if let (Err(_), false, Some(path)) = (&loaded, self.broken, kept) {
            _ = disk::remove(&path);
        }
        loaded
    }

    /// Hides the rules that some files list, or the zeros of a review, from
    /// queries, totals and joins, in every layer, present and future. Their counts are kept. With
    /// `subtract` set, it shows them again. Gives the number of rules for which that is a change.
    pub fn block(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        options: &LoadOptions,
    ) -> Result<u64> {
        let inputs = inputs.into_iter().map(Into::into).collect();
        self.change(|change| {
            let (staged, _) = change.stage(BlockedRules(inputs), options, Effect::Set)?;
            change.block(&staged, options.subtract)
        })
    }

    /// Removes an imported layer.
    pub fn drop_layer(&mut self, name: &str) -> Result<()> {
        self.change(|change| change.drop_layer(name))
    }

    /// Adds rules with their counts, in one commit. Unlike a file, they are not remembered.
    pub fn add<'a>(
        &mut self,
        rules: impl IntoIterator<Item = (Rule<'a>, u64), IntoIter: Send>,
    ) -> Result<()> {
        self.apply_rules(rules.into_iter(), Effect::Add)
    }

    /// Takes counts away, in one commit. It fails whole if a count would go below zero.
    pub fn subtract<'a>(
        &mut self,
        rules: impl IntoIterator<Item = (Rule<'a>, u64), IntoIter: Send>,
    ) -> Result<()> {
        self.apply_rules(rules.into_iter(), Effect::Subtract)
    }

    fn apply_rules<'a>(
        &mut self,
        rules: impl Iterator<Item = (Rule<'a>, u64)> + Send,
        effect: Effect,
    ) -> Result<()> {
        self.change(|change| {
            let (staged, _) = change.stage(Rules(rules), &LoadOptions::default(), effect)?;
            change.apply(&staged, effect == Effect::Subtract)
        })
    }

    /// The settings now in force.
    pub fn settings(&self) -> &Settings {
        &self.snapshot.manifest.settings
    }

    /// Changes the settings. A new `prune-below` rewrites every layer.
    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        self.change(|change| change.configure(settings))
    }

    /// Derives the higher orders, and keeps them current from now on. Order 1 removes them.
    /// Layers that are already as asked are left alone, unless `rebuild` is set.
    pub fn join(&mut self, settings: JoinSettings, rebuild: bool) -> Result<()> {
        self.change(|change| change.set_join(settings, rebuild))
    }

    /// Folds each layer into one segment, and has RocksDB sum all its operands. Answers are the
    /// same before and after.
    pub fn compact(&mut self) -> Result<()> {
        self.change(|change| change.fold(|layer| layer.segments.overlay.is_some()))?;
        // A layer of facts takes a commit of its own, as each version's shelf is a generation.
        let before = Arc::clone(&self.snapshot);
        for position in 0..before.layers.len() {
            let (info, layer) = before.layer(position);
            self.change(|change| match info.kind {
                LayerKind::Scored if layer.overlay.is_some() => change.fold_scored(position),
                LayerKind::Documents if layer.documents.len() > 1 => {
                    change.fold_documents(info, layer, Vec::new()).map(drop)
                }
                LayerKind::Facts if layer.facts.len() > 1 => {
                    change.fold_facts(info, &layer.facts, Default::default()).map(drop)
                }
                _ => Ok(()),
            })?;
        }
        self.database.compact()
    }

    /// Deletes the rules that `prune-below` hides, unless they are blocked, and says how many there
    /// were. If there were any, no earlier load can be subtracted afterwards.
    pub fn drop_pruned(&mut self) -> Result<u64> {
        let snapshot = Arc::clone(&self.snapshot);
        self.change(|change| {
            let (staged, _) =
                change.stage(Pruned(&snapshot), &LoadOptions::default(), Effect::Subtract)?;
            if staged.rows() > 0 {
                let mut ledger = records::read_ledger(&change.store.database)?;
                ledger.seal();
                change.set_ledger(ledger)?;
            }
            change.apply(&staged, true).map(|()| staged.rows())
        })
    }

    /// The index as of the latest commit.
    pub fn index(&self) -> Index {
        Index { path: self.folder.root.as_path().into(), snapshot: Arc::clone(&self.snapshot) }
    }

    /// As [`Index::find`], narrowed by the postings if `index` is at this store's latest commit.
    pub fn find<'r>(&self, index: &'r Index, filter: &Filter) -> Result<Vec<Found<'r>>> {
        if index.snapshot.manifest != self.snapshot.manifest {
            return index.find(filter);
        }
        index.find_within(filter, |conditions, layer| {
            postings::narrow(&self.database, conditions, layer)
        })
    }

    /// How much summing is left for compaction.
    pub fn storage(&self) -> Result<Storage> {
        let figure = |name| self.database.table_figure(Family::Rules, name);
        Ok(Storage { entries: figure("# entries")?, merge_operands: figure("# merge operands")? })
    }

    /// Sets the memory and threads that later calls may use.
    pub fn set_resources(&mut self, resources: Resources) {
        self.resources = resources;
    }

    /// What went wrong in tidying up after the last commit, which itself succeeded.
    pub fn take_warning(&mut self) -> Option<Error> {
        self.warning.take()
    }

    /// Closes the store, and removes it if this handle created it and committed nothing.
    pub fn discard_if_new(self) -> Result<()> {
        drop(self.database);
        self.unfinished.remove_if_new()
    }

    /// Ends the threads that RocksDB keeps for all databases of this process, of which none may be
    /// open. The next store to be opened starts them again.
    ///
    /// A child that is forked while they run would wait for them for ever, as it does not have them.
    pub fn end_background_threads() {
        threads::end();
    }

    /// Runs `edit`, and commits what it made.
    pub(crate) fn change<T>(
        &mut self,
        edit: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.broken {
            return Err(Error::Unfinished("an earlier commit through this handle failed".into()));
        }
        let scratch = self.folder.reset_scratch()?;
        let mut transaction = Transaction::new(self, self.resources.workspace(&scratch));
        let edited = edit(&mut transaction);
        // What was made from damaged bytes is void, and so is any error that they caused.
        let ready =
            transaction.intact().and(edited).and_then(|value| Ok((value, transaction.finish()?)));

        let unfinished = Arc::clone(&self.unfinished);
        let passing = unfinished.gate.lock();
        let result = ready
            .and_then(|(value, commit)| commit.map_or(Ok(()), |it| it.run(self)).map(|()| value));
        if self.broken {
            _ = disk::remove(&scratch);
            return result;
        }
        let swept = self.folder.sweep(&self.snapshot.manifest);
        drop(passing);
        let tidied = swept.and_then(|()| self.database.finish_compactions());
        self.warning = self.warning.take().or(tidied.err());
        result
    }
}

/// The rules that `prune-below` hides, less the blocked ones.
struct Pruned<'a>(&'a Snapshot);

impl RuleSource for Pruned<'_> {
    fn stage(self, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
        let (layer, mut stage) = (self.0.order1(), staging.single_stage());
        for partition in 0..PARTITIONS {
            layer.for_each_group(buckets_of(partition), |group| {
                group.for_each(|member| {
                    let (rule, visibility) = (member.rule(group.key()), &layer.visibility);
                    if visibility.prunes(member.count, rule) && !visibility.blocks(rule) {
                        stage.push_packed(rule, member.count);
                    }
                });
            });
            stage.settle()?;
        }
        Ok((Staged::new([stage]), LoadSummary::default()))
    }
}
