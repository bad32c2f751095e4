//! Changing a layer of facts, and its copy in RocksDB.
//!
//! A file of facts is written whole and never summed, so the copy is just its pages, on a shelf of
//! their own. An append writes only an overlay, until that has cost as much as a new base.

use std::collections::BTreeMap;

use entaildb_index::build::write_pages;
use entaildb_index::facts::{FactFile, FactRows, FactsInfo, Shape, Table, encode};
use entaildb_index::layer::LayerInfo;
use entaildb_index::manifest::Stack;
use entaildb_index::{LayerKind, Snapshot, parallel};
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use crate::database::{Database, Family};
use crate::import::OnConflict;
use crate::load::too_many_facts;
use crate::tables::Tables;
use crate::transaction::Transaction;

/// Followed by the shelf and the value's number.
const FACTS: u8 = b'f';
const BYTES_A_VALUE: usize = 1 << 20;
/// Sorting and encoding hold about so many copies of a file at once.
const COPIES_IN_MEMORY: u64 = 3;

type Unsorted = BTreeMap<Shape, Vec<FactRows>>;

fn prefix(shelf: u64) -> Vec<u8> {
    [&[FACTS][..], &shelf.to_be_bytes()].concat()
}

pub fn write_copy(tables: &Tables, shelf: u64, pages: &[u8]) -> Result<()> {
    tables.write(Family::Rules, |table| {
        (0u32..).zip(pages.chunks(BYTES_A_VALUE)).try_for_each(|(number, value)| {
            table.put(&[&prefix(shelf)[..], &number.to_be_bytes()].concat(), value)
        })
    })
}

pub fn read_copy(database: &Database, info: &FactsInfo) -> Result<Vec<u8>> {
    let mut pages = Vec::new();
    database.scan(Family::Rules, &prefix(info.shelf), |_, value| {
        pages.extend_from_slice(value);
        Ok(())
    })?;
    let is_whole = xxh3_64(&pages) == info.digest;
    is_whole
        .then_some(pages)
        .ok_or_else(|| Error::damaged(database.path(), "some of its facts are not as committed"))
}

/// Each file of facts or of documents in a store, with its pages.
pub fn files(index: &Snapshot) -> impl Iterator<Item = (&FactsInfo, &[u8])> {
    let infos = index.manifest.layers.iter().flat_map(|layer| layer.facts.iter());
    let files = (index.layers.iter())
        .flat_map(|layer| layer.facts.iter().map(|file| &file.0).chain(&layer.documents));
    infos.zip(files.map(|file| file.body().bytes()))
}

/// All that a layer's overlays will have cost once this much is appended. `None` if a new base costs less.
pub fn rewritten_with(layer: &LayerInfo, added: u64) -> Option<u64> {
    let size = |part: &Option<FactsInfo>| part.map_or(0, |part| part.facts);
    let rewritten = layer.facts.rewritten + size(&layer.facts.overlay) + added;
    (rewritten <= size(&layer.facts.base)).then_some(rewritten)
}

fn add_files(facts: &mut Unsorted, files: &[FactFile]) {
    for table in files.iter().flat_map(FactFile::tables) {
        facts.entry(table.shape.clone()).or_default().push(table.rows(0));
    }
}

/// How some facts differ from a layer's.
#[derive(Default)]
struct Difference {
    new: u64,
    raised: u64,
    lowered: u64,
    same: u64,
}

impl Difference {
    /// With `only_gains`, leaves the facts that are new or raised.
    fn of(
        facts: &mut Unsorted,
        files: &[FactFile],
        only_gains: bool,
        threads: usize,
    ) -> Result<Difference> {
        let (mut held, mut difference) = (HashMap::<_, Vec<_>>::new(), Difference::default());
        for table in files.iter().flat_map(FactFile::tables) {
            held.entry(table.shape.clone()).or_default().push(table);
        }
        for (shape, parts) in facts.iter_mut() {
            let tables = held.get(shape).map_or(&[][..], Vec::as_slice);
            *parts = FactRows::sorted(std::mem::take(parts), threads)?;
            for part in parts {
                part.retain(|row, score| {
                    let old = tables.iter().filter_map(|table| table.score(row)).reduce(f64::max);
                    *match old {
                        None => &mut difference.new,
                        Some(old) if old < score => &mut difference.raised,
                        Some(old) if old > score => &mut difference.lowered,
                        Some(_) => &mut difference.same,
                    } += 1;
                    !only_gains || old.is_none_or(|old| old < score)
                });
            }
        }
        facts.retain(|_, parts| parts.iter().any(|part| part.len() > 0));
        Ok(difference)
    }
}

impl Transaction<'_> {
    fn write_facts(&self, facts: Unsorted) -> Result<FactsInfo> {
        let (threads, shapes) =
            (self.workspace.threads, facts.into_iter().map(Mutex::new).collect::<Vec<_>>());
        let tables = parallel::map(threads, shapes.len(), |_: &mut (), number| {
            let (shape, parts) = std::mem::take(&mut *shapes[number].lock());
            let table = Table::new(shape, FactRows::sorted(parts, threads)?)?;
            (1..table.shape.width()).for_each(|column| _ = table.column(column));
            Ok(table)
        })?;
        let (pages, facts) =
            (encode(&tables)?, tables.into_iter().map(|table| table.len as u64).sum());
        self.write_with_copy(pages, facts)
    }

    /// Writes a file, and its copy.
    pub fn write_with_copy(&self, mut pages: Vec<u8>, facts: u64) -> Result<FactsInfo> {
        let shelf = self.next.manifest.generation + 1;
        write_copy(&self.tables, shelf, &pages)?;
        let digest = xxh3_64(&pages);
        Ok(FactsInfo {
            file: write_pages(self.workspace.folder, &mut pages)?,
            shelf,
            facts,
            digest,
        })
    }

    pub fn clear_facts<'i>(&self, mut parts: impl Iterator<Item = &'i FactsInfo>) -> Result<()> {
        parts.try_for_each(|part| {
            let [from, to] = [part.shelf, part.shelf + 1].map(prefix);
            self.tables.write(Family::Rules, |table| table.delete_range(&from, &to))
        })
    }

    /// Makes facts a layer, or adds them to it. Gives its size, or `None` if nothing changed.
    pub fn import_facts(
        &mut self,
        name: &str,
        mut facts: Unsorted,
        on_conflict: OnConflict,
    ) -> Result<Option<u64>> {
        let (before, appends) = (self.next.clone(), on_conflict == OnConflict::Append);
        if let Ok((old, layer)) = before.layer_named(name).map(|position| before.layer(position)) {
            let difference =
                Difference::of(&mut facts, &layer.facts, appends, self.workspace.threads)?;
            let is_same = difference.lowered == 0 && difference.same == old.fact_count;
            if difference.new + difference.raised == 0 && (appends || is_same) {
                self.abandon();
                return Ok(None);
            }
            match on_conflict {
                OnConflict::Refuse => return Err(Error::LayerExists(name.to_owned())),
                OnConflict::Replace => self.clear(old)?,
                OnConflict::Append => {
                    return self.append_facts(old, &layer.facts, facts, &difference).map(Some);
                }
            }
        }
        self.put_base(name, LayerKind::Facts, self.write_facts(facts)?).map(Some)
    }

    pub fn put_base(&mut self, name: &str, kind: LayerKind, base: FactsInfo) -> Result<u64> {
        let facts = Stack { base: Some(base), ..Stack::default() };
        let layer = LayerInfo { facts, fact_count: base.facts, ..LayerInfo::new(name, kind) };
        self.edit(|manifest| manifest.put_layer(layer)).map(|()| base.facts)
    }

    pub fn put_overlay(
        &mut self,
        old: &LayerInfo,
        overlay: FactsInfo,
        rewritten: u64,
        added: u64,
    ) -> Result<u64> {
        let facts = Stack { base: old.facts.base, overlay: Some(overlay), rewritten };
        let layer = LayerInfo { facts, fact_count: old.fact_count + added, ..old.clone() };
        self.edit(|manifest| manifest.put_layer(layer)).map(|()| old.fact_count + added)
    }

    fn append_facts(
        &mut self,
        old: &LayerInfo,
        files: &[FactFile],
        mut gains: Unsorted,
        difference: &Difference,
    ) -> Result<u64> {
        let Some(rewritten) = rewritten_with(old, difference.new + difference.raised) else {
            return self.fold_facts(old, files, gains);
        };
        add_files(&mut gains, &files[1..]);
        self.clear_facts(old.facts.overlay.iter())?;
        self.put_overlay(old, self.write_facts(gains)?, rewritten, difference.new)
    }

    /// Writes a layer's facts and some more as one base.
    pub fn fold_facts(
        &mut self,
        old: &LayerInfo,
        files: &[FactFile],
        mut more: Unsorted,
    ) -> Result<u64> {
        self.check_room_to_fold(old)?;
        add_files(&mut more, files);
        self.clear_facts(old.facts.iter())?;
        self.put_base(&old.name, LayerKind::Facts, self.write_facts(more)?)
    }

    pub fn check_room_to_fold(&self, layer: &LayerInfo) -> Result<()> {
        let bytes: u64 = layer.facts.iter().map(|part| part.file.bytes()).sum();
        let fits = bytes * COPIES_IN_MEMORY <= self.workspace.memory as u64;
        fits.then_some(()).ok_or_else(too_many_facts)
    }
}
