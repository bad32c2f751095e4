//! A store's folder: its parts, its lock, and publishing to its index.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use entaildb_index::Manifest;
use entaildb_index::build::disk;
use entaildb_index::envelope::seal;
use entaildb_index::manifest::{COUNTS_FOLDER, INDEX_FOLDER};
use entaildb_index::mapped::FileInfo;
use entaildb_rule::error::Context;
use entaildb_rule::{Error, LOCK_FILE, Result};

const SCRATCH_FOLDER: &str = "scratch";
/// What systems put in a folder that people still call empty.
const LITTER: [&str; 2] = ["lost+found", ".DS_Store"];

/// A lock on a store, until it is dropped.
pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread has forked shares the file.
        _ = self.0.unlock();
    }
}

#[derive(Clone)]
pub struct Folder {
    pub root: PathBuf,
}

impl Folder {
    pub fn at(root: &Path) -> Folder {
        Folder { root: root.to_owned() }
    }

    pub fn index(&self) -> PathBuf {
        self.root.join(INDEX_FOLDER)
    }

    pub fn counts(&self) -> PathBuf {
        self.root.join(COUNTS_FOLDER)
    }

    /// Holds only what is not committed, so a writer may empty it at any time.
    pub fn scratch(&self) -> PathBuf {
        self.root.join(SCRATCH_FOLDER)
    }

    /// Whether the folder holds a store, whole or not. Fails if it holds anything else, or a store
    /// of a newer format.
    pub fn is_store(&self) -> Result<bool> {
        let manifest = Manifest::read(&self.root);
        if let Err(error @ Error::NewerFormat { .. }) = manifest {
            return Err(error);
        }
        if self.root.join(LOCK_FILE).is_file() || matches!(manifest, Ok(Some(_))) {
            return Ok(true);
        }
        let is_empty = !self.root.is_file()
            && disk::list(&self.root)?.iter().all(|name| LITTER.contains(&&**name));
        // Another process may have just begun to create a store here.
        let is_store = self.root.join(LOCK_FILE).is_file();
        if is_empty || is_store { Ok(is_store) } else { Err(Error::Occupied(self.root.clone())) }
    }

    /// False if the store has not been created, or a crash came before that was done.
    pub fn is_created(&self) -> Result<bool> {
        Ok(match Manifest::read(&self.root) {
            _ if self.counts().exists() => true,
            Ok(Some(manifest)) => manifest.generation > 0,
            _ => !disk::list(&self.index())?.is_empty(),
        })
    }

    /// Becomes the only writer.
    pub fn lock(&self) -> Result<Lock> {
        disk::create_folder(&self.root)?;
        let path = self.root.join(LOCK_FILE);
        let file = disk::step("open", &path, || {
            File::options().append(true).create(true).open(&path).doing("open", &path)
        })?;
        match file.try_lock() {
            // The holder before may have removed a store that it had only just created.
            Ok(()) if path.exists() => Ok(Lock(file)),
            Ok(()) | Err(TryLockError::WouldBlock) => Err(Error::InUse(self.root.clone())),
            Err(TryLockError::Error(error)) => Err(error).doing("lock", &path),
        }
    }

    /// Keeps writers out, without writing: the disk may be read-only.
    pub fn lock_to_read(&self) -> Result<Option<Lock>> {
        match File::open(self.root.join(LOCK_FILE)) {
            Ok(file) if matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) => {
                Err(Error::InUse(self.root.clone()))
            }
            file => Ok(file.ok().map(Lock)),
        }
    }

    /// Makes the scratch folder exist and be empty.
    pub fn reset_scratch(&self) -> Result<PathBuf> {
        let scratch = self.scratch();
        disk::remove(&scratch)?;
        disk::step("create", &scratch, || std::fs::create_dir(&scratch).doing("create", &scratch))?;
        Ok(scratch)
    }

    /// Does all of publishing that needs space: moves the manifest's new files from scratch into
    /// the index, durably, and writes the manifest in scratch. Readers see nothing yet.
    pub fn prepare(&self, manifest: &Manifest) -> Result<()> {
        let (index, scratch) = (self.index(), self.scratch());
        disk::create_folder(&index)?;
        for name in
            manifest.files().map(|file| file.name()).filter(|name| scratch.join(name).exists())
        {
            disk::rename(&scratch.join(&name), &index.join(&name))?;
        }
        disk::sync_folder(&index)?;
        disk::write_new(&scratch.join("manifest"), &seal(manifest)?)
    }

    /// Shows readers what [`Folder::prepare`] prepared.
    pub fn publish(&self) -> Result<()> {
        disk::rename(&self.scratch().join("manifest"), &Manifest::path(&self.root))?;
        disk::sync_folder(&self.index())
    }

    /// Removes the scratch folder, and the index's files that the published manifest does not name.
    pub fn sweep(&self, published: &Manifest) -> Result<()> {
        disk::remove(&self.scratch())?;
        let needed: Vec<_> = published.files().map(|file| file.name()).collect();
        let names = disk::list(&self.index())?;
        let mut strays =
            names.iter().filter(|name| name.ends_with(FileInfo::SUFFIX) && !needed.contains(name));
        strays.try_for_each(|name| disk::remove(&self.index().join(name)))
    }

    /// Removes a store that holds nothing, in an order that a crash cannot turn into damage.
    pub fn remove_empty_store(&self) -> Result<()> {
        let scratch = self.reset_scratch()?;
        if self.counts().exists() {
            disk::rename(&self.counts(), &scratch.join(COUNTS_FOLDER))?;
        }
        [scratch, self.index(), self.root.join(LOCK_FILE)]
            .iter()
            .try_for_each(|path| disk::remove(path))
    }
}
