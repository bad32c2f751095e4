//! Copying a store, or just its index, beside a live writer.

use std::path::Path;

use entaildb_index::build::disk;
use entaildb_index::mapped::Mapped;
use entaildb_index::{Index, Manifest};
use entaildb_rule::{Error, Result};

use crate::folder::Folder;
use crate::unfinished::{Unfinished, missing_folders};
use crate::{Resources, restore};

/// What a backup holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackupKind {
    /// A whole store. The folder must be missing or empty.
    Full,
    /// What readers need. The folder may hold an earlier such copy, and be served meanwhile.
    IndexOnly,
}

/// Whether a path, which need not exist, is a folder or leads into it.
fn is_inside(path: &Path, folder: &Path) -> bool {
    let nearest = path.ancestors().find_map(|above| Path::new(".").join(above).canonicalize().ok());
    nearest.zip(folder.canonicalize().ok()).is_some_and(|(path, folder)| path.starts_with(folder))
}

/// Copies one generation into a folder, and gives the bytes of index copied. It takes no lock
/// on the store, and verifies every page that it copies.
pub fn backup(
    index: &Index,
    to: impl AsRef<Path>,
    kind: BackupKind,
    resources: Resources,
) -> Result<u64> {
    let (folder, manifest) = (Folder::at(to.as_ref()), &index.snapshot.manifest);
    if is_inside(&folder.root, &index.path) {
        let cause = "it is inside the store, and would be lost with it; name a folder elsewhere";
        return Err(Error::bad_file(folder.root.display(), cause));
    }
    folder.is_store()?;
    let check_target = || {
        match Manifest::read(&folder.root) {
            _ if folder.counts().exists() => Err("a whole store, which a backup never overwrites"),
            Ok(Some(old)) if old.identity != manifest.identity => Err("a copy of another store"),
            _ => Ok(()),
        }
        .map_err(|held| Error::BadFile {
            file: folder.root.display().to_string(),
            cause: format!("it holds {held}; name a new or empty folder"),
        })
    };
    check_target()?;
    let missing = missing_folders(&folder.root);
    let _lock = folder.lock()?;
    check_target()?;
    let is_new = !Manifest::path(&folder.root).exists();
    let (unfinished, _registration) = Unfinished::register(&folder, is_new.then_some(missing));

    let copied = copy_index(index, &folder).and_then(|copied| {
        if kind == BackupKind::Full {
            restore::write_counts_from(
                &index.snapshot,
                &restore::ledger_copy(&folder, manifest)?,
                &folder,
                resources,
            )?;
        }
        folder.sweep(manifest).map(|()| copied)
    });
    copied.inspect_err(|_| {
        _ = disk::remove(&folder.scratch()).and_then(|()| unfinished.remove_if_new());
    })
}

fn copy_index(index: &Index, folder: &Folder) -> Result<u64> {
    let scratch = folder.reset_scratch()?;
    let mut copied = 0;
    // From the mappings, as a writer may have unlinked these files by now.
    for file in &index.snapshot.files {
        if Mapped::open(&folder.index(), file.info()).is_err() {
            disk::write_new(&scratch.join(file.info().name()), file.verify_all()?)?;
            copied += file.info().bytes();
        }
    }
    folder.prepare(&index.snapshot.manifest)?;
    folder.publish().map(|()| copied)
}
