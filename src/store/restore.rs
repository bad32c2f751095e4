//! Making either half of a store from the other.

use super::collect::Collector;
use super::database::{Access, Database, Family};
use super::recorder::Recorder;
use super::tables::Tables;
use super::{Folder, Resources, records};
use crate::index::build::{Rows, Workshop, Zeros, extend_vocabulary, write_base, write_blob};
use crate::index::layer::LayerInfo;
use crate::index::manifest::{COUNTS_FOLDER, Stack, seal, unseal};
use crate::index::mapped::Mapped;
use crate::index::{Manifest, Snapshot, Vocabulary};
use crate::load::ledger::Ledger;
use crate::rule::packed::PARTITIONS;
use crate::{Result, disk, join, parallel};

/// The copy of the ledger that the index keeps.
pub fn ledger_copy(folder: &Folder, manifest: &Manifest) -> Result<Ledger> {
    let Some(info) = manifest.ledger else { return Ok(Ledger::default()) };
    let file = Mapped::open(&folder.index(), info)?;
    let [len] = file.body().u32s(0);
    let bytes = file.body().slice(4, len as usize).bytes();
    file.intact().and_then(|()| unseal(bytes, &folder.index().join(info.name())))
}

/// Builds a database that equals `index`, and only then puts it in place of the folder's own.
pub fn write_counts_from(
    index: &Snapshot,
    ledger: &Ledger,
    folder: &Folder,
    resources: Resources,
) -> Result<()> {
    const PARTITIONS_A_FILE: usize = 8;
    let scratch = folder.reset_scratch()?;
    let workshop = resources.workshop(&scratch);
    let tables = Tables::new(&scratch);
    let postings = Collector::new(workshop.memory);
    parallel::map(workshop.threads, PARTITIONS / PARTITIONS_A_FILE, |rows: &mut Rows, file| {
        Recorder::write(&tables, &postings, |recorder| {
            for partition in file * PARTITIONS_A_FILE..(file + 1) * PARTITIONS_A_FILE {
                rows.clear();
                rows.extend_from(&index.layers[0], partition);
                rows.sort_and_sum(Zeros::Drop);
                rows.for_each_group(|group| recorder.add(&group));
            }
            Ok(())
        })
    })?;
    postings.finish(&tables, workshop.threads, index.manifest.posted)?;
    records::write_metadata(
        &tables,
        &index.manifest,
        Some(ledger),
        &index.vocabulary,
        &Vocabulary::default(),
    )?;
    index.intact()?;

    let built = scratch.join(COUNTS_FOLDER);
    let database = Database::open(&built, Access::Create)?;
    Family::ALL.into_iter().try_for_each(|family| tables.ingest(family, &database))?;
    database.finish_compactions()?;
    drop(database);
    disk::sync_folder(&built)?;
    if folder.counts().symlink_metadata().is_ok() {
        disk::rename(&folder.counts(), &scratch.join("replaced"))?;
    }
    disk::rename(&built, &folder.counts())?;
    disk::sync_folder(&folder.root)
}

/// Builds, in the workshop, an index that equals the database, as its next generation.
pub fn write_index_from(database: &Database, workshop: Workshop<'_>) -> Result<Snapshot> {
    let committed = records::read_manifest(database)?;
    let order1 = &committed.layers[0];
    let manifest = Manifest {
        generation: committed.generation + 1,
        vocabulary: extend_vocabulary(
            workshop.folder,
            &Stack::default(),
            &Vocabulary::default(),
            &records::read_words(database)?,
        )?,
        layers: vec![LayerInfo { name: order1.name.clone(), ..LayerInfo::default() }],
        ledger: Some(write_blob(workshop.folder, &seal(&records::read_ledger(database)?)?)?),
        ..committed.clone()
    };
    let empty = Snapshot::open(manifest, workshop.folder, &Snapshot::default())?;
    let layer =
        write_base(workshop, &empty, 0, order1.tally.rules, |rows: &mut Rows, mut shard| {
            shard.partitions.clone().try_for_each(|partition| {
                records::read_counts(database, partition, rows)?;
                shard.push(partition, rows, |_| {})
            })
        })?;
    let index = empty.edited(workshop.folder, |manifest| manifest.layers[0] = layer)?;
    with_derived_layers(index, workshop)
}

/// Joins the derived layers anew.
pub fn with_derived_layers(index: Snapshot, workshop: Workshop<'_>) -> Result<Snapshot> {
    let Some(settings) = index.manifest.join else { return Ok(index) };
    let layers = join::build(&index, settings, 1..settings.order, join::Sizing::Known, workshop)?;
    index.edited(workshop.folder, |manifest| _ = manifest.layers.splice(1.., layers))
}
