//! One change to a store: computed in the scratch folder, and then committed in a fixed order.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use entaildb_index::build::{
    Changes, Rows, Workspace, extend_vocabulary, write_base, write_blob, write_overlay,
};
use entaildb_index::envelope::seal;
use entaildb_index::layer::LayerInfo;
use entaildb_index::manifest::ORDER1;
use entaildb_index::settings::ORDERS;
use entaildb_index::{JoinSettings, LayerKind, Manifest, Settings, Snapshot};

use entaildb_rule::files::{LoadSummary, Progress};
use entaildb_rule::limits::COUNT_SUM;
use entaildb_rule::packed::{Kind, PREMISES_PREFIX};
use entaildb_rule::{Case, Error, Result};

use crate::collect::Collector;
use crate::database::{Family, Shelf};
use crate::load::ledger::{Ledger, Register};
use crate::load::{Effect, Interner, LoadOptions, Rejects, RuleSource, Staged, Staging, WordCase};
use crate::recorder::Recorder;
use crate::tables::Tables;
use crate::{Writer, join, records};

pub struct Transaction<'s> {
    pub store: &'s Writer,
    pub workspace: Workspace<'s>,
    /// The store as it will be. Its new files are mapped from the scratch folder.
    pub next: Arc<Snapshot>,
    pub tables: Tables,
    postings: Collector,
    ledger: Option<Ledger>,
}

impl<'s> Transaction<'s> {
    pub fn new(store: &'s Writer, workspace: Workspace<'s>) -> Self {
        Transaction {
            store,
            workspace,
            next: Arc::clone(&store.snapshot),
            tables: Tables::new(workspace.folder),
            postings: Collector::new(workspace.memory),
            ledger: None,
        }
    }

    pub fn intact(&self) -> Result<()> {
        self.store.snapshot.intact().and_then(|()| self.next.intact())
    }

    /// Leaves nothing to commit.
    pub fn abandon(&mut self) {
        self.next = Arc::clone(&self.store.snapshot);
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Manifest)) -> Result<()> {
        self.next = Arc::new(self.next.edited(self.workspace.folder, edit)?);
        Ok(())
    }

    /// Takes in a source's rules with no ledger to remember its files.
    pub fn stage(
        &mut self,
        source: impl RuleSource,
        options: &LoadOptions,
        effect: Effect,
    ) -> Result<(Staged, LoadSummary)> {
        self.stage_with(source, &options.regardless(), effect, &mut Register::default(), None)
    }

    /// Runs a load's first half, and adds the words that it met.
    fn stage_with(
        &mut self,
        source: impl RuleSource,
        options: &LoadOptions,
        effect: Effect,
        register: &mut Register,
        rejects: Option<&mut Rejects>,
    ) -> Result<(Staged, LoadSummary)> {
        let (refuses_capitals, workspace) =
            (self.settle_case(source.word_case(), options.case)?, self.workspace);
        let interner = Interner::new(&self.next.vocabulary, workspace.memory, refuses_capitals);
        let staged = source.stage(Staging {
            options,
            interner: &interner,
            workspace,
            effect,
            register,
            rejects,
        })?;
        let added = interner.into_added();
        if added.iter().any(|words| words.len() > 0) {
            let Snapshot { manifest, vocabulary, .. } = &*self.next;
            let stack =
                extend_vocabulary(self.workspace.folder, &manifest.vocabulary, vocabulary, &added)?;
            let is_premises = |head: &[u8]| head.starts_with(PREMISES_PREFIX.as_bytes());
            self.edit(|manifest| {
                manifest.vocabulary = stack;
                manifest.has_premises |= added[Kind::Head as usize].iter().any(is_premises);
            })?;
        }
        Ok(staged)
    }

    /// Gives a new store its case, or fails if the store's does not suit. True if the source may go
    /// on only as long as it has no capitals.
    fn settle_case(&mut self, needed: WordCase, asked: Option<Case>) -> Result<bool> {
        if self.next.manifest.vocabulary.base.is_none() {
            let usual = if needed == WordCase::Kept { Case::Keep } else { self.next.manifest.case };
            self.edit(|manifest| manifest.case = asked.unwrap_or(usual))?;
        }
        let refusal = match (self.next.manifest.case, asked, needed) {
            (Case::Fold, Some(Case::Keep), _) => {
                "this store folds case, which was fixed when it was made; name a new one"
            }
            (Case::Keep, Some(Case::Fold), _) => {
                "this store keeps case, which was fixed when it was made; name a new one"
            }
            (Case::Keep, _, WordCase::Folded) => {
                "text and collections of words need a store that folds case, and this one keeps it; name another, or make it with the option `case=fold`"
            }
            (case, ..) => {
                return Ok(case == Case::Fold && asked.is_none() && needed == WordCase::Kept);
            }
        };
        Err(Error::Invalid(refusal.into()))
    }

    /// Adds or subtracts a source's counts, those of each file once.
    pub fn count(
        &mut self,
        source: impl RuleSource,
        options: &LoadOptions,
        rejects: Option<&mut Rejects>,
    ) -> Result<LoadSummary> {
        let mut register =
            Register::open(records::read_ledger(&self.store.database)?, source.method());
        let (staged, summary) =
            self.stage_with(source, options, options.effect(), &mut register, rejects)?;
        if staged.rows() > 0 || summary.total(|file| file.rules) > 0 {
            options.report(Progress::Indexing);
            self.set_ledger(register.close())?;
            self.apply(&staged, options.subtract)?;
        }
        Ok(summary)
    }

    pub fn set_ledger(&mut self, ledger: Ledger) -> Result<()> {
        let copy = write_blob(self.workspace.folder, &seal(&ledger)?)?;
        self.ledger = Some(ledger);
        self.edit(|manifest| manifest.ledger = Some(copy))
    }

    /// Adds staged deltas to `order1`, and brings the derived layers along.
    pub fn apply(&mut self, staged: &Staged, subtracting: bool) -> Result<()> {
        let held = self.next.manifest.order1().tally;
        if staged.count() + if subtracting { 0 } else { held.count } > COUNT_SUM.into() {
            return Err(Error::Limit(
                "the counts would pass the limit: a store's must sum to less than 2^63".into(),
            ));
        }
        if staged.rows() == 0 {
            Ok(())
        } else if held.rules > 0 && staged.rows() <= self.workspace.most_changes(held.rules) {
            self.apply_as_overlay(staged)?;
            // Joining again means reading order1, however little comes of it.
            self.fold(|layer| {
                layer.is_due_to_fold(if layer.kind == LayerKind::Counted {
                    0
                } else {
                    held.rules / 16
                })
            })
        } else {
            self.apply_as_base(staged)?;
            self.rebuild_derived()
        }
    }

    fn apply_as_base(&mut self, staged: &Staged) -> Result<()> {
        let (workspace, tables) = (self.workspace, &self.tables);
        let layer = write_base(
            workspace,
            self.next.layer(ORDER1),
            &self.next.vocabulary,
            staged.rows(),
            |rows: &mut Rows, mut shard| {
                Recorder::write(tables, Shelf::ORDER1, Some(&self.postings), |recorder| {
                    shard.partitions.clone().try_for_each(|partition| {
                        staged.take(partition, rows)?;
                        shard.push(partition, rows, recorder)
                    })
                })
            },
        )?;
        self.edit(|manifest| manifest.layers[ORDER1] = layer)
    }

    fn apply_as_overlay(&mut self, staged: &Staged) -> Result<()> {
        let (workspace, before) = (self.workspace, Arc::clone(&self.next));
        let changes =
            Changes::look_up(workspace.threads, &before, ORDER1, |_: &mut (), partition| {
                let mut rows = Rows::default();
                staged.take(partition, &mut rows).map(|()| rows)
            })?;
        Recorder::write_changes(&self.tables, Shelf::ORDER1, Some(&self.postings), &changes)?;
        let layer = write_overlay(workspace, &before, ORDER1, &changes)?;
        self.edit(|manifest| manifest.layers[ORDER1] = layer)?;
        self.update_derived(&before, &changes)
    }

    fn update_derived(&mut self, before: &Snapshot, first_order: &Changes) -> Result<()> {
        let Some(settings) = before.manifest.join else { return Ok(()) };
        let mut below = None;
        for position in 1..settings.order {
            let delta = join::Delta {
                before,
                after: &self.next,
                first_order,
                below: below.as_ref().unwrap_or(first_order),
            };
            let Some(changes) = delta.changes(position, settings, self.workspace)? else {
                return self.rebuild_derived_from(position, join::Sizing::Check);
            };
            let layer = write_overlay(self.workspace, &self.next, position, &changes)?;
            self.edit(|manifest| manifest.layers[position] = layer)?;
            below = Some(changes);
        }
        // A rebuild refuses with the hubs' names, which an update does not know.
        if self.next.manifest.derived_rules() > settings.max_rules {
            self.rebuild_derived()
        } else {
            Ok(())
        }
    }

    fn rebuild_derived(&mut self) -> Result<()> {
        self.rebuild_derived_from(1, join::Sizing::Check)
    }

    fn rebuild_derived_from(&mut self, first: usize, sizing: join::Sizing) -> Result<()> {
        let Some(settings) = self.next.manifest.join else { return Ok(()) };
        let layers =
            join::build(&self.next, settings, first..settings.order, sizing, self.workspace)?;
        self.edit(|manifest| manifest.replace_derived(first, layers))
    }

    /// Writes the layers that pass a test anew, each as one segment.
    pub fn fold(&mut self, is_due: impl Fn(&LayerInfo) -> bool) -> Result<()> {
        if is_due(self.next.manifest.order1()) {
            self.apply_as_base(&Staged::default())?;
        }
        // Joining again is faster than reading and ranking a derived layer's rules.
        let manifest = &self.next.manifest;
        let first_due = manifest.derived().find(|&position| is_due(&manifest.layers[position]));
        first_due.map_or(Ok(()), |first| self.rebuild_derived_from(first, join::Sizing::Known))
    }

    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        let hides_others = settings.prune_below() != self.next.manifest.settings.prune_below();
        self.edit(|manifest| {
            manifest.settings = settings;
            manifest.weigh_layers();
        })?;
        if hides_others { self.rank_anew() } else { Ok(()) }
    }

    /// Rewrites the counted layers, after a change in which rules are visible.
    pub fn rank_anew(&mut self) -> Result<()> {
        self.apply_as_base(&Staged::default())?;
        self.rebuild_derived()
    }

    pub fn set_join(&mut self, settings: JoinSettings, rebuild: bool) -> Result<()> {
        if !(1..=ORDERS.len()).contains(&settings.order) {
            return Err(Error::Invalid("the order must be 1, 2 or 3".into()));
        }
        let settings = JoinSettings { min_count: settings.min_count.max(1), ..settings };
        let current =
            self.next.manifest.join.filter(|old| old.min_count == settings.min_count && !rebuild);
        let kept = current.map_or(1, |old| old.order.min(settings.order));
        self.edit(|manifest| {
            manifest.join = Some(settings).filter(|it| it.order > 1);
            manifest.replace_derived(kept, Vec::new());
        })?;
        if kept < settings.order || self.next.manifest.derived_rules() > settings.max_rules {
            self.rebuild_derived_from(kept, join::Sizing::Check)?;
        }
        Ok(())
    }

    /// `None` if nothing changed.
    pub fn finish(self) -> Result<Option<Commit>> {
        let Transaction { store, workspace, next, tables, postings, ledger } = self;
        if next.manifest == store.snapshot.manifest {
            return Ok(None);
        }
        let mut manifest =
            Manifest { generation: next.manifest.generation + 1, ..next.manifest.clone() };
        if manifest.order1().tally.count > store.snapshot.manifest.order1().tally.count {
            manifest.posted = manifest.generation;
            postings.finish(&tables, workspace.threads, manifest.posted)?;
        }
        records::write_metadata(
            &tables,
            &manifest,
            ledger.as_ref(),
            &next.vocabulary,
            &store.snapshot.vocabulary,
        )?;
        next.intact().map(|()| Some(Commit { manifest, tables }))
    }
}

/// A change whose files are all written and synced.
pub struct Commit {
    manifest: Manifest,
    tables: Tables,
}

impl Commit {
    pub fn run(self, store: &mut Writer) -> Result<()> {
        let Commit { manifest, tables } = self;
        store.folder.prepare(&manifest)?;
        let snapshot = Snapshot::open(manifest, &store.folder.index(), &store.snapshot)?;
        Family::POSTINGS
            .into_iter()
            .try_for_each(|family| tables.ingest(family, &store.database))?;

        // This ingestion is the commit. From here on a failure leaves the outcome to the disk.
        store.broken = true;
        store.unfinished.has_committed.store(true, Ordering::SeqCst);
        let committed =
            tables.ingest(Family::Rules, &store.database).and_then(|()| store.folder.publish());
        committed.map_err(|error| Error::Unfinished(error.to_string()))?;
        store.broken = false;
        store.snapshot = Arc::new(snapshot);
        Ok(())
    }
}
