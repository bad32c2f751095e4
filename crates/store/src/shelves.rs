//! Changing the rule sets that are written whole: imported layers, and the list of blocked rules.
//!
//! Each version of one has a shelf of its own in RocksDB, so one ingestion both adds the new
//! version and deletes the old.

use entaildb_index::build::{Merge, Rows, verify, write_base};
use entaildb_index::layer::LayerInfo;
use entaildb_index::settings::BLOCKED;
use entaildb_index::{Layer, LayerKind};
use entaildb_rule::amount::{Amount, Score};
use entaildb_rule::{Error, Result};

use crate::database::{Family, Shelf};
use crate::load::Staged;
use crate::recorder::Recorder;
use crate::transaction::Transaction;

impl Transaction<'_> {
    /// Writes the rules that `fill` gives for each partition, under the visibility of `empty`.
    fn shelve(
        &self,
        info: LayerInfo,
        empty: &Layer,
        rules: u64,
        fill: impl Fn(usize, &mut Rows) -> Result<()> + Sync,
    ) -> Result<LayerInfo> {
        let shelf = self.next.manifest.generation + 1;
        let info = LayerInfo { shelf, ..info };
        write_base(
            self.workspace,
            (&info, empty),
            &self.next.vocabulary,
            rules,
            |rows: &mut Rows, mut shard| {
                Recorder::write(&self.tables, Shelf(shelf), None, |recorder| {
                    shard.partitions.clone().try_for_each(|partition| {
                        fill(partition, rows)?;
                        shard.push(partition, rows, recorder)
                    })
                })
            },
        )
    }

    fn clear(&self, old: &LayerInfo) -> Result<()> {
        let [from, to] = [old.shelf, old.shelf + 1].map(|shelf| Shelf(shelf).prefix());
        self.tables.write(Family::Rules, |table| table.delete_range(&from, &to))
    }

    /// Makes staged scores a layer. Gives its size, or `None` if it holds them already.
    pub fn import(
        &mut self,
        info: &LayerInfo,
        staged: &Staged,
        replace: bool,
    ) -> Result<Option<u64>> {
        let name = &info.name;
        let empty = Layer { visibility: self.next.blocking(), ..Layer::default() };
        // Only sums of probabilities that were rounded, or merged by letter case, pass 1.
        let take = |at, rows: &mut Rows| {
            staged.take(at, rows).map(|()| rows.map_counts(|sum| sum.min(Score::new(1.0).stored())))
        };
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
        } else if replace {
            self.clear(&before.manifest.layers[position]).map(|()| Some(rules))
        } else {
            Err(Error::LayerExists(name.to_owned()))
        }
    }

    pub fn drop_layer(&mut self, name: &str) -> Result<()> {
        let position = self.next.layer_named(name)?;
        if self.next.layers[position].kind != LayerKind::Scored {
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
            let index = &self.next;
            let layer = write_base(
                self.workspace,
                index.layer(position),
                &index.vocabulary,
                0,
                |rows: &mut Rows, mut shard| {
                    shard.partitions.clone().try_for_each(|partition| {
                        rows.clear();
                        shard.push(partition, rows, &mut ())
                    })
                },
            )?;
            self.edit(|manifest| manifest.layers[position] = layer)?;
        }
        self.rank_anew().map(|()| change)
    }
}
