//! The writer: RocksDB, which holds the truth, and the commit that keeps the index equal to it.

mod backup;
mod block;
mod check;
mod collect;
mod database;
mod folder;
mod open;
mod postings;
mod recorder;
mod records;
mod repair;
mod resources;
mod restore;
mod shelves;
mod tables;
mod threads;
pub(crate) mod transaction;
mod unfinished;

use std::sync::Arc;

pub use backup::BackupKind;
pub use check::CheckReport;
pub use repair::Repair;
pub use resources::Resources;

use crate::formats::figure::Figure;
use crate::index::Snapshot;
use crate::index::build::Workshop;
use crate::index::segment::buckets_of;
use crate::leftovers::Registration;
use crate::load::{
    self, Blocklist, Effect, Feed, Input, Interner, LoadOptions, LoadSummary, Rejects, RuleFiles,
    Stage, Staged,
};
use crate::rule::packed::PARTITIONS;
use crate::{Error, Filter, Found, JoinSettings, Reader, Result, Rule, Settings, disk};
use database::{Database, Family};
use folder::{Folder, Lock};
use transaction::Transaction;
use unfinished::Unfinished;

/// The one writer of a store. Each call that changes it is atomic and durable.
///
/// ```
/// use entaildb::{Clause, QueryOptions, Rule, Store};
///
/// # let folder = tempfile::tempdir()?;
/// let mut store = Store::open_or_create(folder.path())?;
/// store.add([(Rule::parse("snore(subj=?x)", "sleep(subj=?x)")?, 15)])?;
///
/// let reader = store.reader();
/// let answer = reader.query(&Clause::new("snore").with("subj", "Kim"), &QueryOptions::default())?;
/// let best = answer.iter().next().unwrap();
/// assert_eq!((best.to_string(), best.score()), ("sleep(subj=Kim)".into(), 0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Store {
    database: Database,
    snapshot: Arc<Snapshot>,
    folder: Folder,
    resources: Resources,
    unfinished: Arc<Unfinished>,
    _registration: Registration,
    /// Whether a commit has failed part-way, so that the disk may be ahead of this handle.
    broken: bool,
    warning: Option<Error>,
    /// Last, so that it is released after the database has closed.
    _lock: Lock,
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

impl Store {
    /// Loads rule files, or subtracts them: all of them or none, and each only once.
    pub fn load(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        options: &LoadOptions,
    ) -> Result<LoadSummary> {
        let inputs = inputs.into_iter().map(Into::into).collect();
        let mut rejects = options.rejects.as_deref().map(Rejects::create).transpose()?;
        let mut kept = None;
        let loaded = self.change(|change| {
            let summary = change.count_files(options, "", |register, interner, workshop| {
                let rule_files = RuleFiles::new(Figure::Count, workshop.folder);
                let feed = Feed::new(inputs, options, rule_files, register, workshop)?;
                let stages = Stage::for_each_thread(interner, workshop, options.effect());
                load::stage_files(feed, stages, rejects.as_mut(), RuleFiles::read)
            })?;
            kept = rejects.map(Rejects::keep).transpose()?.flatten();
            Ok(summary)
        });
        if let (Err(_), false, Some(path)) = (&loaded, self.broken, kept) {
            _ = disk::remove(&path);
        }
        loaded
    }

    /// Hides the rules that some files list, or the zeros of a [review](crate::Review), from
    /// queries, totals and joins, in every layer, present and future. Their counts are kept. With
    /// `subtract` set, it shows them again. Gives the number of rules for which that is a change.
    pub fn block(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        options: &LoadOptions,
    ) -> Result<u64> {
        let inputs = inputs.into_iter().map(Into::into).collect();
        self.change(|change| {
            let (staged, _) = change.stage(|interner, workshop| {
                let list = Blocklist::new(workshop.folder);
                load::stage_set(inputs, options, list, interner, workshop, Blocklist::read)
            })?;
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
            let staged = change
                .stage(|interner, workshop| load::stage_rules(rules, effect, interner, workshop))?;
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
        self.database.compact()
    }

    /// Deletes the rules that `prune-below` hides, unless they are blocked, and says how many there
    /// were. If there were any, no earlier load can be subtracted afterwards.
    pub fn drop_pruned(&mut self) -> Result<u64> {
        let snapshot = Arc::clone(&self.snapshot);
        self.change(|change| {
            let staged =
                change.stage(|interner, workshop| stage_pruned(&snapshot, interner, workshop))?;
            if staged.rows() > 0 {
                let mut ledger = records::read_ledger(&change.store.database)?;
                ledger.seal();
                change.set_ledger(ledger)?;
            }
            change.apply(&staged, true).map(|()| staged.rows())
        })
    }

    /// A reader of the latest commit.
    pub fn reader(&self) -> Reader {
        Reader { path: self.folder.root.as_path().into(), snapshot: Arc::clone(&self.snapshot) }
    }

    /// As [`Reader::find`], narrowed by the postings if `reader` is at this store's latest commit.
    pub fn find<'r>(&self, reader: &'r Reader, filter: &Filter) -> Result<Vec<Found<'r>>> {
        if reader.snapshot.manifest != self.snapshot.manifest {
            return reader.find(filter);
        }
        reader.find_within(filter, |conditions, layer| {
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
        let mut transaction = Transaction::new(self, self.resources.workshop(&scratch));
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

fn stage_pruned(
    snapshot: &Snapshot,
    interner: &Interner<'_>,
    workshop: Workshop<'_>,
) -> Result<Staged> {
    let (layer, mut stage) = (snapshot.order1(), Stage::new(interner, workshop, Effect::Subtract));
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
    Ok(Staged::new([stage.pile]))
}
