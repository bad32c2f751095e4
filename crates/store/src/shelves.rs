//! Changing the scored layers, and the list of blocked rules.
//!
//! Each version of one has a shelf of its own in RocksDB, so one ingestion both adds the new
//! version and deletes the old.

use entaildb_index::build::{Changes, Merge, Rows, verify, write_base, write_overlay};
use entaildb_index::layer::LayerInfo;
use entaildb_index::settings::BLOCKED;
use entaildb_index::{Layer, LayerKind};
use entaildb_rule::amount::{Amount, Score};
use entaildb_rule::{Error, Result};

use crate::database::{Family, Shelf};
use crate::import::OnConflict;
use crate::load::Staged;
use crate::recorder::Recorder;
use crate::transaction::Transaction;

fn take_scores(staged: &Staged, partition: usize, rows: &mut Rows) -> Result<()> {
    // Only sums of probabilities that were rounded, or merged by letter case, pass 1.
    staged.take(partition, rows).map(|()| rows.map_counts(|sum| sum.min(Score::new(1.0).stored())))
}

impl Transaction<'_> {
    /// Writes the rules that `fill` gives for each partition, under the visibility of `empty`.
    fn shelve(
        &self,
        info: LayerInfo,
        empty: &Layer,
        rules: u64,
        fill: impl Fn(usize, &mut Rows) -> Result<()> + Sync,
    ) -> Result<LayerInfo> {
        let info = LayerInfo { shelf: self.next.manifest.generation + 1, ..info };
        self.write_to_shelf((&info, empty), rules, fill)
    }

    /// Adds what `fill` gives to a layer and to its shelf.
    fn write_to_shelf(
        &self,
        (info, layer): (&LayerInfo, &Layer),
        rules: u64,
        fill: impl Fn(usize, &mut Rows) -> Result<()> + Sync,
    ) -> Result<LayerInfo> {
        write_base(
            self.workspace,
            (info, layer),
            &self.next.vocabulary,
            rules,
            |rows: &mut Rows, mut shard| {
                Recorder::write(&self.tables, Shelf(info.shelf), None, |recorder| {
                    shard.partitions.clone().try_for_each(|partition| {
                        fill(partition, rows)?;
                        shard.push(partition, rows, recorder)
                    })
                })
            },
        )
    }

    /// Deletes RocksDB's copy of an imported layer, or of the blocked rules.
    pub fn clear(&self, old: &LayerInfo) -> Result<()> {
        if matches!(old.kind, LayerKind::Facts | LayerKind::Documents) {
            return self.clear_facts(old.facts.iter());
        }
        let [from, to] = [old.shelf, old.shelf + 1].map(|shelf| Shelf(shelf).prefix());
        self.tables.write(Family::Rules, |table| table.delete_range(&from, &to))
    }

    /// Makes staged scores a layer. Gives its size, or `None` if it holds them already.
    pub fn import(
        &mut self,
        info: &LayerInfo,
        staged: &Staged,
        on_conflict: OnConflict,
    ) -> Result<Option<u64>> {
        let name = &info.name;
        if let (OnConflict::Append, Ok(position)) = (on_conflict, self.next.layer_named(name)) {
            return self.append(position, staged);
        }
        let empty = Layer { visibility: self.next.blocking(), ..Layer::default() };
        let take = |partition, rows: &mut Rows| take_scores(staged, partition, rows);
        let new = self.shelve(info.clone(), &empty, staged.rows(), take)?;
        let (before, rules) = (self.next.clone(), new.tally.rules);
        self.edit(|manifest| manifest.put_layer(new))?;
        let Ok(position) = before.layer_named(name) else { return Ok(Some(rules)) };
        let [old, new] = [&before, &self.next].map(|index| &index.layers[position]);
        if verify::digest(old, self.workspace.threads)?
            == verify::digest(new, self.workspace.threads)?
        {
            self.abandon();
            Ok(None)
        } else if on_conflict == OnConflict::Replace {
            self.clear(&before.manifest.layers[position]).map(|()| Some(rules))
        } else {
            Err(Error::LayerExists(name.to_owned()))
        }
    }

    /// Raises a layer's scores to the staged ones, by operands on its shelf and an overlay.
    fn append(&mut self, position: usize, staged: &Staged) -> Result<Option<u64>> {
        let (before, workspace) = (self.next.clone(), self.workspace);
        let (info, layer) = before.layer(position);
        let gains = |partition, rows: &mut Rows| {
            take_scores(staged, partition, rows).map(|()| rows.keep_gains_over(layer))
        };
        let new = if staged.rows() <= workspace.most_changes(info.tally.rules) {
            let changes =
                Changes::look_up(workspace.threads, &before, position, |_: &mut (), partition| {
                    let mut rows = Rows::default();
                    gains(partition, &mut rows).map(|()| rows)
                })?;
            Recorder::write_changes(&self.tables, Shelf(info.shelf), None, &changes)?;
            write_overlay(workspace, &before, position, &changes)?
        } else {
            self.write_to_shelf((info, layer), staged.rows(), gains)?
        };
        if new.tally == info.tally {
            self.abandon();
            return Ok(None);
        }
        let (rules, is_due) = (new.tally.rules, new.is_due_to_fold(0));
        self.edit(|manifest| manifest.layers[position] = new)?;
        if is_due { self.fold_scored(position) } else { Ok(()) }.map(|()| Some(rules))
    }

    /// Writes a scored layer as one segment, under its present visibility. Its shelf stays as it is.
    pub fn fold_scored(&mut self, position: usize) -> Result<()> {
        let layer = self.write_to_shelf(self.next.layer(position), 0, |_, rows| {
            rows.clear();
            Ok(())
        })?;
        self.edit(|manifest| manifest.layers[position] = layer)
    }

    pub fn drop_layer(&mut self, name: &str) -> Result<()> {
        let position = self.next.layer_named(name)?;
        if !self.next.layers[position].kind.is_imported() {
            return Err(Error::Invalid(format!(
                "only an imported layer can be dropped, not `{name}`; a join of order 1 removes \
                 the derived layers, and a load with the option `subtract` takes counts out"
            )));
        }
        self.clear(&self.next.manifest.layers[position])?;
        self.edit(|manifest| {
            manifest.layers.remove(position);
            manifest.weigh_layers();
        })
    }

    /// Puts staged rules on the list of blocked ones, or takes them off, and says by how many it
    /// changed.
    pub fn block(&mut self, staged: &Staged, undo: bool) -> Result<u64> {
        let old = self.next.manifest.blocked.clone();
        let held = old.as_ref().map_or(0, |old| old.tally.rules);
        let new = self.shelve(
            LayerInfo::new(BLOCKED, LayerKind::Counted),
            &Layer::default(),
            held + staged.rows(),
            |at, rows| {
                staged.take(at, rows)?;
                rows.map_counts(|_| if undo { -1 } else { 1 });
                rows.extend_from(&self.next.blocked, at);
                rows.sort_and_merge(if undo { Merge::Add } else { Merge::Highest });
                rows.keep_positive();
                Ok(())
            },
        )?;
        let change = new.tally.rules.abs_diff(held);
        if change == 0 {
            self.abandon();
            return Ok(0);
        }
        old.iter().try_for_each(|old| self.clear(old))?;
        self.edit(|manifest| manifest.blocked = Some(new).filter(|list| list.tally.rules > 0))?;
        for position in self.next.manifest.derived().end..self.next.layers.len() {
            if self.next.layers[position].kind == LayerKind::Scored {
                self.fold_scored(position)?;
            }
        }
        self.rank_anew().map(|()| change)
    }
}
