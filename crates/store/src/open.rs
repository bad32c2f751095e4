//! Opening a store for writing: creating it, or finishing what a crash left.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;

use entaildb_index::build::random;
use entaildb_index::layer::{LayerInfo, LayerKind};
use entaildb_index::settings::ORDERS;
use entaildb_index::{Manifest, Snapshot};
use entaildb_rule::{Error, Result};

use crate::database::{Access, Database, Family};
use crate::folder::Folder;
use crate::load::ledger::Ledger;
use crate::unfinished::{Unfinished, missing_folders};
use crate::{Resources, Writer, records, restore};

impl Writer {
    /// Opens the store in this folder, and creates it if the folder is missing or empty.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Writer> {
        Self::open_folder(path.as_ref(), true)
    }

    /// Opens the store in this folder, which must exist.
    pub fn open(path: impl AsRef<Path>) -> Result<Writer> {
        Self::open_folder(path.as_ref(), false)
    }

    fn open_folder(path: &Path, may_create: bool) -> Result<Writer> {
        let folder = Folder::at(path);
        if !folder.is_store()? && !may_create {
            return Err(Error::NoStore(path.to_owned()));
        }
        let missing = missing_folders(path);
        let _lock = folder.lock()?;
        let is_new = !folder.is_created()?;
        if is_new && !may_create {
            return Err(Error::NoStore(path.to_owned()));
        }
        let (unfinished, registration) = Unfinished::register(&folder, is_new.then_some(missing));
        // With no room for a thread, RocksDB throws. That unwinds to an abort, which must still find this.
        let registration = ManuallyDrop::new(registration);
        let resources = Resources::default();
        let open = || {
            let _passing = unfinished.gate.lock();
            if is_new {
                create(&folder, resources)?;
            }
            Ok((Arc::new(recover(&folder)?), Database::open(&folder.counts(), Access::Write)?))
        };
        let (opened, _registration) = (open(), ManuallyDrop::into_inner(registration));
        let (snapshot, database) =
            opened.inspect_err(|_: &Error| _ = unfinished.remove_if_new())?;
        Ok(Writer {
            database,
            snapshot,
            folder,
            resources,
            unfinished,
            _registration,
            broken: false,
            warning: None,
            _lock,
        })
    }
}

/// The index comes first, so that readers never find counts without one.
fn create(folder: &Folder, resources: Resources) -> Result<()> {
    let layers = vec![LayerInfo::new(ORDERS[0], LayerKind::Counted)];
    let manifest = Manifest { identity: random(), layers, ..Manifest::default() };
    folder.reset_scratch()?;
    folder.prepare(&manifest)?;
    folder.publish()?;
    let empty = Snapshot::open(manifest, &folder.index(), &Snapshot::default())?;
    restore::write_counts_from(&empty, &Ledger::default(), folder, resources)
}

/// The manifest that the counts were committed with, which the index may lag by one crash.
///
/// Opened for writing, a database that has lost the end of its log would go back a commit without
/// a word and delete the newer files. So this reads first, and compares with the index.
pub fn committed_manifest(folder: &Folder, published: Option<&Manifest>) -> Result<Manifest> {
    let counts = folder.counts();
    if !counts.is_dir() {
        return Err(Error::damaged(
            &counts,
            "it is missing, as in an index-only copy, which can only be read",
        ));
    }
    let committed =
        records::read_manifest(&Database::open(&counts, Access::ReadOnly(&[Family::Rules]))?)?;
    match published {
        Some(published) if published.identity != committed.identity => {
            // Not damage, as a repair would then destroy the other store's counts.
            Err(Error::BadFile {
                file: counts.display().to_string(),
                cause: "it belongs to another store than the index does; move one of them away"
                    .into(),
            })
        }
        Some(published) if published.generation > committed.generation => {
            let (found, expected) = (committed.generation, published.generation);
            Err(Error::damaged(
                &counts,
                format!("it is at generation {found}, behind the index at {expected}"),
            ))
        }
        _ => Ok(committed),
    }
}

/// Publishes the last commit if a crash kept it from readers, and discards what was not committed.
pub fn recover(folder: &Folder) -> Result<Snapshot> {
    let published = Manifest::read(&folder.root)?;
    let committed = committed_manifest(folder, published.as_ref())?;
    let snapshot = Snapshot::open(committed, &folder.index(), &Snapshot::default())?;
    if published.as_ref() != Some(&snapshot.manifest) {
        folder.reset_scratch()?;
        folder.prepare(&snapshot.manifest)?;
        folder.publish()?;
    }
    folder.sweep(&snapshot.manifest)?;
    Ok(snapshot)
}
