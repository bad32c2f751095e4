//! Reading all of a store to see that its parts agree.

use std::path::Path;

use entaildb_index::build::{Rows, Workspace, Zeros, verify};
use entaildb_index::layer::LayerInfo;
use entaildb_index::manifest::ORDER1;
use entaildb_index::{Layer, Manifest, Snapshot, parallel};
use entaildb_rule::packed::{Kind, PARTITIONS};
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::database::{Access, Database, Family, Shelf};
use crate::folder::{Folder, Lock};
use crate::open::committed_manifest;
use crate::{Resources, Writer, facts, join, postings, records, restore};

/// What [`Writer::check`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CheckReport {
    /// Damage to the index's own copy of the counts, words or ledger, or to its manifest.
    pub index: Option<Error>,
    /// Damage to a derived layer.
    pub derived: Option<Error>,
    /// Damage to the RocksDB database's counts, words or ledger.
    pub counts: Option<Error>,
    /// Damage to its postings.
    pub postings: Option<Error>,
    /// Whether there is no database at all, as in an index-only copy.
    pub index_only: bool,
}

impl CheckReport {
    /// Each thing that is wrong. None means that the store is sound.
    pub fn problems(&self) -> impl Iterator<Item = &Error> {
        [&self.index, &self.derived, &self.counts, &self.postings].into_iter().flatten()
    }
}

/// Keeps damage as a finding, and passes on any other failure, such as a missing permission.
fn finding<T>(result: Result<T>, slot: &mut Option<Error>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(damage @ Error::Damaged { .. }) => {
            slot.get_or_insert(damage);
            Ok(None)
        }
        Err(other) => Err(other),
    }
}

pub(super) fn lock(path: &Path) -> Result<(Folder, Option<Lock>)> {
    let folder = Folder::at(path);
    if !folder.is_store()? || !folder.is_created()? {
        return Err(Error::NoStore(path.to_owned()));
    }
    let lock = folder.lock_to_read()?;
    Ok((folder, lock))
}

impl Writer {
    /// Reads every byte of a store that no writer has open, and compares its counts, postings,
    /// index and derived layers with each other. It changes nothing.
    pub fn check(path: impl AsRef<Path>, resources: Resources) -> Result<CheckReport> {
        let (folder, _lock) = lock(path.as_ref())?;
        examine(&folder, resources).map(|(report, _)| report)
    }
}

/// Gives the findings, and the index if all but its derived layers can be mapped.
pub(super) fn examine(
    folder: &Folder,
    resources: Resources,
) -> Result<(CheckReport, Option<Snapshot>)> {
    let mut report =
        CheckReport { index_only: !folder.counts().exists(), ..CheckReport::default() };
    let scratch = folder.scratch();
    let workspace = resources.workspace(&scratch);
    let published = finding(Manifest::read(&folder.root), &mut report.index)?.flatten();
    let committed = match report.index_only {
        true => None,
        false => finding(committed_manifest(folder, published.as_ref()), &mut report.counts)?,
    };
    if published.is_none() {
        report.index.get_or_insert(Error::damaged(&Manifest::path(&folder.root), "it is missing"));
    }

    let mut index = None;
    if let Some(manifest) = committed.clone().or(published) {
        let mut stored = manifest.clone();
        stored.replace_derived(ORDER1 + 1, Vec::new());
        index = finding(check_stored(folder, stored, workspace), &mut report.index)?;
        if let Some(stored) = &index {
            index =
                finding(check_derived(folder, manifest, stored, workspace), &mut report.derived)?
                    .or(index);
        }
    }
    if committed.is_some() {
        let whole = finding(
            Database::open(&folder.counts(), Access::ReadOnly(&Family::ALL)),
            &mut report.postings,
        )?;
        let rules_only = || Database::open(&folder.counts(), Access::ReadOnly(&[Family::Rules]));
        let database = whole.map_or_else(rules_only, Ok)?;
        let differs = finding(
            check_counts(folder, &database, index.as_ref(), workspace),
            &mut report.counts,
        )?;
        report.index = report.index.or(differs.flatten());
        if report.counts.is_none() && report.postings.is_none() {
            finding(check_postings(&database, workspace), &mut report.postings)?;
        }
    }
    Ok((report, index))
}

fn check_stored(folder: &Folder, manifest: Manifest, workspace: Workspace<'_>) -> Result<Snapshot> {
    let index = Snapshot::open(manifest, &folder.index(), &Snapshot::default())?;
    verify::files(&index)?;
    verify::vocabulary(&index, &folder.index())?;
    for (info, layer) in index.stored() {
        verify::layer((info, layer), &index.vocabulary, &folder.index(), workspace.threads)?;
    }
    restore::ledger_copy(folder, &index.manifest).map(|_| index)
}

fn check_derived(
    folder: &Folder,
    manifest: Manifest,
    stored: &Snapshot,
    workspace: Workspace<'_>,
) -> Result<Snapshot> {
    let index = Snapshot::open(manifest, &folder.index(), stored)?;
    verify::files(&index)?;
    let Some(settings) = index.manifest.join else { return Ok(index) };
    for (position, expected) in
        index.manifest.derived().zip(join::digests(&index, settings, workspace)?)
    {
        verify::layer(
            index.layer(position),
            &index.vocabulary,
            &folder.index(),
            workspace.threads,
        )?;
        if verify::digest(&index.layers[position], workspace.threads)? != expected {
            let name = &index.manifest.layers[position].name;
            return Err(Error::damaged(
                &folder.index(),
                format!("{name} is not what the join gives"),
            ));
        }
    }
    Ok(index)
}

/// Reads all of the rules family. If it is whole but differs from the index, gives that finding.
fn check_counts(
    folder: &Folder,
    database: &Database,
    index: Option<&Snapshot>,
    workspace: Workspace<'_>,
) -> Result<Option<Error>> {
    let (words, ledger) = (records::read_words(database)?, records::read_ledger(database)?);
    let committed = records::read_manifest(database)?;
    let mut rules_agree = true;
    for info in committed.stored() {
        let indexed =
            index.and_then(|index| index.stored().find(|(other, _)| other.shelf == info.shelf));
        rules_agree &= check_shelf(
            database,
            Shelf(info.shelf),
            info,
            indexed.map(|(_, layer)| layer),
            workspace,
        )?;
    }
    for part in committed.layers.iter().flat_map(|layer| layer.facts.iter()) {
        facts::read_copy(database, part)?;
    }
    let Some(index) = index else { return Ok(None) };
    let agrees = rules_agree
        && facts::files(index).all(|(info, pages)| xxh3_64(pages) == info.digest)
        && Kind::ALL
            .into_iter()
            .zip(&words)
            .all(|(kind, words)| words.iter().eq(index.vocabulary.words(kind)))
        && restore::ledger_copy(folder, &index.manifest)? == ledger;
    Ok((!agrees).then(|| Error::damaged(&folder.index(), "it differs from the counts")))
}

/// Fails if the shelf is not as it was committed. False if `layer` differs from it.
fn check_shelf(
    database: &Database,
    shelf: Shelf,
    info: &LayerInfo,
    layer: Option<&Layer>,
    workspace: Workspace<'_>,
) -> Result<bool> {
    let compare = |(stored, indexed): &mut (Rows, Rows), partition| {
        records::read_counts(database, shelf, partition, stored)?;
        indexed.clear();
        layer.iter().for_each(|layer| indexed.extend_from(layer, partition));
        indexed.sort_and_sum(Zeros::Drop);
        let [ours, theirs] =
            [&*stored, &*indexed].map(|rows| rows.iter().map(|row| (row.bytes, row.count)));
        let count: u128 = stored.iter().map(|row| row.count as u128).sum();
        Ok((ours.eq(theirs), stored.len() as u64, count))
    };
    let partitions = parallel::map(workspace.threads, PARTITIONS, compare)?;
    let sums = partitions.iter().fold((0, 0), |(rules, count), it| (rules + it.1, count + it.2));
    if sums != (info.tally.rules, info.tally.count) {
        return Err(Error::damaged(
            database.path(),
            "its counts do not add up to what was committed",
        ));
    }
    Ok(partitions.iter().all(|it| it.0))
}

fn check_postings(database: &Database, workspace: Workspace<'_>) -> Result<()> {
    postings::check_stamps(database, &records::read_manifest(database)?)?;
    let read = |family| {
        let mut sets = HashMap::new();
        database.scan(family, &[], |key, value| {
            if let Ok(key) = <[u8; 3]>::try_from(key) {
                sets.insert(key, postings::read_set(database, value)?);
            }
            Ok(())
        })?;
        Ok((family, sets))
    };
    let families = Family::POSTINGS.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let check = |rows: &mut Rows, partition| {
        records::read_counts(database, Shelf::ORDER1, partition, rows)?;
        let mut batch = super::collect::Batch::default();
        rows.for_each_group::<u64>(|group| batch.add(&group));
        families.iter().try_for_each(|(family, sets)| {
            let is_posted = |(term, bucket): (u32, u16)| {
                sets.get(&postings::key(term)).is_some_and(|set| set.contains(bucket.into()))
            };
            let lacking = || {
                Error::damaged(
                    database.path(),
                    format!("its postings {} lack a bucket", family.name()),
                )
            };
            batch.postings(*family).all(is_posted).then_some(()).ok_or_else(lacking)
        })
    };
    parallel::map(workspace.threads, PARTITIONS, check).map(drop)
}
