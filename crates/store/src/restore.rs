//! Making either half of a store from the other.

use entaildb_index::build::{
    Observer, Rows, Workspace, Zeros, disk, extend_vocabulary, write_base, write_blob, write_pages,
};
use entaildb_index::envelope::{seal, unseal};
use entaildb_index::layer::{LayerInfo, LayerKind, Tally};
use entaildb_index::manifest::{COUNTS_FOLDER, ORDER1, Stack};
use entaildb_index::mapped::Mapped;
use entaildb_index::settings::ORDERS;
use entaildb_index::{Layer, Manifest, Snapshot, Visibility, Vocabulary, parallel};
use entaildb_rule::Result;
use entaildb_rule::amount::Delta;
use entaildb_rule::packed::PARTITIONS;

use crate::collect::Collector;
use crate::database::{Access, Database, Family, Shelf};
use crate::folder::Folder;
use crate::load::ledger::Ledger;
use crate::recorder::Recorder;
use crate::tables::Tables;
use crate::{Resources, facts, join, records};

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
    let workspace = resources.workspace(&scratch);
    let tables = Tables::new(&scratch);
    let postings = Collector::new(workspace.memory);
    for (&LayerInfo { shelf, .. }, layer) in index.stored() {
        parallel::map(
            workspace.threads,
            PARTITIONS / PARTITIONS_A_FILE,
            |rows: &mut Rows, file| {
                Recorder::write(
                    &tables,
                    Shelf(shelf),
                    (shelf == 0).then_some(&postings),
                    |recorder| {
                        for partition in file * PARTITIONS_A_FILE..(file + 1) * PARTITIONS_A_FILE {
                            rows.clear();
                            rows.extend_from(layer, partition);
                            rows.sort_and_sum(Zeros::Drop);
                            rows.for_each_group::<Delta>(|group| recorder.observe(&group));
                        }
                        Ok(())
                    },
                )
            },
        )?;
    }
    facts::files(index)
        .try_for_each(|(info, pages)| facts::write_copy(&tables, info.shelf, pages))?;
    postings.finish(&tables, workspace.threads, index.manifest.posted)?;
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

/// Builds, in the workspace, an index that equals the database, as its next generation.
pub fn write_index_from(database: &Database, workspace: Workspace<'_>) -> Result<Snapshot> {
    let committed = records::read_manifest(database)?;

    let manifest = Manifest {
        generation: committed.generation + 1,
        vocabulary: extend_vocabulary(
            workspace.folder,
            &Stack::default(),
            &Vocabulary::default(),
            &records::read_words(database)?,
        )?,
        layers: vec![LayerInfo::new(ORDERS[0], LayerKind::Counted)],
        blocked: None,
        ledger: Some(write_blob(workspace.folder, &seal(&records::read_ledger(database)?)?)?),
        ..committed.clone()
    };
    let mut index = Snapshot::open(manifest, workspace.folder, &Snapshot::default())?;
    let rebuild = |info: &LayerInfo, visibility, vocabulary: &Vocabulary| {
        let empty = (
            &LayerInfo { tally: Tally::default(), ..info.clone() },
            &Layer { visibility, ..Layer::default() },
        );
        write_base(workspace, empty, vocabulary, info.tally.rules, |rows: &mut Rows, mut shard| {
            shard.partitions.clone().try_for_each(|partition| {
                records::read_counts(database, Shelf(info.shelf), partition, rows)?;
                shard.push(partition, rows, &mut ())
            })
        })
    };
    // The blocked rules come first, as the others are ranked by them.
    if let Some(list) = &committed.blocked {
        let list = rebuild(list, Visibility::default(), &index.vocabulary)?;
        index = index.edited(workspace.folder, |manifest| manifest.blocked = Some(list))?;
    }
    for layer in committed.layers.iter().filter(|layer| layer.kind.is_imported()) {
        let mut layer = match layer.kind {
            LayerKind::Facts | LayerKind::Documents => layer.clone(),
            _ => rebuild(layer, index.blocking(), &index.vocabulary)?,
        };
        for part in [&mut layer.facts.base, &mut layer.facts.overlay].into_iter().flatten() {
            part.file = write_pages(workspace.folder, &mut facts::read_copy(database, part)?)?;
        }
        index = index.edited(workspace.folder, |manifest| manifest.layers.push(layer))?;
    }
    let layer = rebuild(committed.order1(), index.order1().visibility.clone(), &index.vocabulary)?;
    let index = index.edited(workspace.folder, |manifest| manifest.layers[ORDER1] = layer)?;
    with_derived_layers(index, workspace)
}

/// Joins the derived layers anew.
pub fn with_derived_layers(index: Snapshot, workspace: Workspace<'_>) -> Result<Snapshot> {
    let Some(settings) = index.manifest.join else { return Ok(index) };
    let layers = join::build(&index, settings, 1..settings.order, join::Sizing::Known, workspace)?;
    index.edited(workspace.folder, |manifest| manifest.replace_derived(ORDER1 + 1, layers))
}
