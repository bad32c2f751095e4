//! Writing a file of checksummed pages, from many threads.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use crate::error::Context;
use crate::index::mapped::{FileInfo, PAGE, checksum};
use crate::{Error, Result, disk};

pub fn random() -> u64 {
    RandomState::new().hash_one(())
}

pub struct FileWriter {
    file: File,
    path: PathBuf,
    salt: u32,
    /// Four bytes for each page handed out so far.
    checksums: Mutex<Vec<u8>>,
}

impl FileWriter {
    pub fn create(folder: &Path) -> Result<Self> {
        let random = random();
        let path = folder.join(format!("{random:016x}.part"));
        Ok(FileWriter {
            file: disk::create(&path)?,
            path,
            salt: random as u32,
            checksums: Mutex::default(),
        })
    }

    /// Pads `bytes` to whole pages and appends them. Gives the number of the first.
    pub fn append(&self, bytes: &mut Vec<u8>) -> Result<u32> {
        bytes.resize(bytes.len().next_multiple_of(PAGE), 0);
        let pages = bytes.len() / PAGE;
        let first = {
            let mut checksums = self.checksums.lock();
            let first = checksums.len() / 4;
            checksums.resize((first + pages) * 4, 0);
            first
        };
        let numbered = bytes.chunks(PAGE).zip(first..);
        let sums: Vec<_> =
            numbered.flat_map(|(page, at)| checksum(self.salt, at, page).to_le_bytes()).collect();
        self.checksums.lock()[first * 4..][..sums.len()].copy_from_slice(&sums);
        disk::write_at(&self.file, &self.path, bytes, (first * PAGE) as u64)?;
        u32::try_from(first + pages)
            .map_err(|_| Error::Limit("a layer is past the limit of 16 TiB".into()))?;
        Ok(first as u32)
    }

    /// Keeps the disk busy while `work` computes, so that little is left for the last sync.
    pub fn syncing_meanwhile<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (running, stopped) = mpsc::channel::<()>();
        let mut synced = Ok(());
        let result = thread::scope(|scope| {
            let synced = &mut synced;
            // Without this thread the last sync does all the work.
            _ = thread::Builder::new().spawn_scoped(scope, move || {
                let tick = || stopped.recv_timeout(Duration::from_millis(20));
                while synced.is_ok() && tick() == Err(RecvTimeoutError::Timeout) {
                    *synced = self.file.sync_data();
                }
            });
            let _running = running;
            work()
        });
        // The system reports a failed write only once, so this error must not be dropped.
        synced.doing("sync", &self.path).and(result)
    }

    /// Makes the file durable, under the name of its content.
    pub fn finish(self) -> Result<FileInfo> {
        let checksums = self.checksums.into_inner();
        let pages = checksums.len() / 4;
        let hash = xxhash_rust::xxh3::xxh3_64(&checksums);
        let info = FileInfo { hash, salt: self.salt, pages: pages as u32 };
        disk::write_at(&self.file, &self.path, &checksums, (pages * PAGE) as u64)?;
        disk::sync(&self.file, &self.path)?;
        disk::rename(&self.path, &self.path.with_file_name(info.name()))?;
        Ok(info)
    }
}

/// Writes a file that holds a `u32` length and those bytes.
pub fn write_blob(folder: &Path, blob: &[u8]) -> Result<FileInfo> {
    let file = FileWriter::create(folder)?;
    file.append(&mut [&(blob.len() as u32).to_le_bytes(), blob].concat())?;
    file.finish()
}
