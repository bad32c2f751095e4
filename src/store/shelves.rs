//! Changing the rule sets that are written whole: imported layers, and the list of blocked rules.
//!
//! Each version of one has a shelf of its own in RocksDB, so one ingestion both adds the new
//! version and deletes the old.

use super::database::{Family, Shelf};
use super::recorder::Recorder;
use super::transaction::Transaction;
use crate::index::build::{Merge, Rows, write_base};
use crate::index::layer::LayerInfo;
use crate::index::manifest::Shelved;
use crate::index::{Layer, verify};
use crate::load::Staged;
use crate::settings::{BLOCKED, SCORE_PARTS};
use crate::{Error, Result};

impl Transaction<'_> {
    /// Writes the rules that `fill` gives for each partition, under the visibility of `empty`.
    fn shelve(
        &self,
        name: &str,
        empty: &Layer,
        rules: u64,
        fill: impl Fn(usize, &mut Rows) -> Result<()> + Sync,
    ) -> Result<Shelved> {
        let (shelf, info) = (self.next.manifest.generation + 1, LayerInfo::named(name));
        let layer = write_base(
            self.workshop,
            (&info, empty),
            &self.next.vocabulary,
            rules,
            |rows: &mut Rows, mut shard| {
                Recorder::write(&self.tables, Shelf(shelf), None, |recorder| {
                    shard.partitions.clone().try_for_each(|partition| {
                        fill(partition, rows)?;
                        shard.push(partition, rows, |group| recorder.add(group))
                    })
                })
            },
        )?;
        Ok(Shelved { shelf, layer })
    }

    fn clear(&self, old: &Shelved) -> Result<()> {
        let [from, to] = [old.shelf, old.shelf + 1].map(|shelf| Shelf(shelf).prefix());
        self.tables.write(Family::Rules, |table| table.delete_range(&from, &to))
    }

    /// Makes staged scores a layer. Gives its size, or `None` if it holds them already.
    pub fn import(&mut self, name: &str, staged: &Staged, replace: bool) -> Result<Option<u64>> {
        let empty = Layer { visibility: self.next.blocking(), ..Layer::default() };
        // Only sums of probabilities that were rounded, or merged by letter case, pass 1.
        let take = |at, rows: &mut Rows| {
            staged.take(at, rows).map(|()| rows.map_counts(|it| it.min(SCORE_PARTS as i64)))
        };
        let new = self.shelve(name, &empty, staged.rows(), take)?;
        let (before, rules) = (self.next.clone(), new.layer.tally.rules);
        let place = before.manifest.imported.binary_search_by(|it| it.layer.name[..].cmp(name));
        self.edit(|manifest| {
            let replaced = place.map_or_else(|at| at..at, |at| at..at + 1);
            manifest.imported.splice(replaced, [new]);
            manifest.settings.weigh_only(manifest.imported.iter().map(|it| &it.layer.name[..]));
        })?;
        let Ok(at) = place else { return Ok(Some(rules)) };
        let position = before.manifest.layers.len() + at;
        let [old, new] = [&before, &self.next].map(|index| &index.layers[position]);
        if verify::digest(old, self.workshop.threads)?
            == verify::digest(new, self.workshop.threads)?
        {
            self.abandon();
            Ok(None)
        } else if replace {
            self.clear(&before.manifest.imported[at]).map(|()| Some(rules))
        } else {
            Err(Error::LayerExists(name.to_owned()))
        }
    }

    pub fn drop_layer(&mut self, name: &str) -> Result<()> {
        let position = self.next.layer_named(name)?;
        let Some(at) = position.checked_sub(self.next.manifest.layers.len()) else {
            return Err(Error::Invalid(format!(
                "only an imported layer can be dropped, not `{name}`; `join --order 1` removes \
                 the derived layers, and `load --subtract` takes counts out"
            )));
        };
        self.clear(&self.next.manifest.imported[at])?;
        self.edit(|manifest| {
            manifest.imported.remove(at);
            manifest.settings.weigh_only(manifest.imported.iter().map(|it| &it.layer.name[..]));
        })
    }

    /// Puts staged rules on the list of blocked ones, or takes them off, and says by how many it
    /// changed.
    pub fn block(&mut self, staged: &Staged, undo: bool) -> Result<u64> {
        let old = self.next.manifest.blocked.clone();
        let held = old.as_ref().map_or(0, |old| old.layer.tally.rules);
        let new = self.shelve(BLOCKED, &Layer::default(), held + staged.rows(), |at, rows| {
            staged.take(at, rows)?;
            rows.map_counts(|_| if undo { -1 } else { 1 });
            rows.extend_from(&self.next.blocked, at);
            rows.sort_and_merge(if undo { Merge::Add } else { Merge::Highest });
            rows.keep_positive();
            Ok(())
        })?;
        let change = new.layer.tally.rules.abs_diff(held);
        if change == 0 {
            self.abandon();
            return Ok(0);
        }
        old.iter().try_for_each(|old| self.clear(old))?;
        self.edit(|manifest| manifest.blocked = Some(new).filter(|it| it.layer.tally.rules > 0))?;
        for at in 0..self.next.manifest.imported.len() {
            let (index, position) = (&self.next, self.next.manifest.layers.len() + at);
            let layer = write_base(
                self.workshop,
                index.layer(position),
                &index.vocabulary,
                0,
                |rows: &mut Rows, mut shard| {
                    shard.partitions.clone().try_for_each(|partition| {
                        rows.clear();
                        shard.push(partition, rows, |_| {})
                    })
                },
            )?;
            self.edit(|manifest| manifest.imported[at].layer = layer)?;
        }
        self.rank_anew().map(|()| change)
    }
}
