//! Writing a file of checksummed pages, from many threads.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use entaildb_rule::error::Context;
use entaildb_rule::{Error, Result};
use parking_lot::Mutex;

use super::disk;
use crate::mapped::{FileInfo, PAGE, checksum};

pub fn random() -> u64 {
    RandomState::new().hash_one(())
}

pub struct FileWriter {
    file: File,
    path: PathBuf,
    salt: u32,
    /// Where the bytes that wait to be written belong, and those bytes.
    tail: Mutex<(usize, Vec<u8>)>,
    /// Four bytes for each page.
    checksums: Mutex<Vec<u8>>,
}

/// Written in whole blocks of this size, a file is cached, and then mapped, in huge pages.
const BLOCK: usize = 2 << 20;

impl FileWriter {
    pub fn create(folder: &Path) -> Result<Self> {
        let random = random();
        let path = folder.join(format!("{random:016x}.part"));
        Ok(FileWriter {
            file: disk::create(&path)?,
            path,
            salt: random as u32,
            tail: Mutex::default(),
            checksums: Mutex::default(),
        })
    }

    /// Pads `bytes` to whole pages and appends them. Gives the number of the first.
    pub fn append(&self, bytes: &mut Vec<u8>) -> Result<u32> {
        bytes.resize(bytes.len().next_multiple_of(PAGE), 0);
        let mut tail = self.tail.lock();
        let (at, waiting) = &mut *tail;
        let (block_at, start) = (*at, *at + waiting.len());
        u32::try_from((start + bytes.len()) / PAGE)
            .map_err(|_| Error::Limit("a layer is past the limit of 16 TiB".into()))?;
        let (head, rest) = bytes.split_at(bytes.len().min(BLOCK - waiting.len()));
        waiting.extend_from_slice(head);
        if waiting.len() == BLOCK {
            let (middle, end) = rest.split_at(rest.len() / BLOCK * BLOCK);
            let mut next = Vec::with_capacity(BLOCK);
            next.extend_from_slice(end);
            let block = std::mem::replace(waiting, next);
            *at += BLOCK + middle.len();
            drop(tail);
            self.write(&block, block_at)?;
            self.write(middle, block_at + BLOCK)?;
        }
        Ok((start / PAGE) as u32)
    }

    fn write(&self, pages: &[u8], at: usize) -> Result<()> {
        let numbered = pages.chunks(PAGE).zip(at / PAGE..);
        let sums: Vec<_> = numbered
            .flat_map(|(page, number)| checksum(self.salt, number, page).to_le_bytes())
            .collect();
        let (mut checksums, place) =
            (self.checksums.lock(), at / PAGE * 4..at / PAGE * 4 + sums.len());
        let len = checksums.len().max(place.end);
        checksums.resize(len, 0);
        checksums[place].copy_from_slice(&sums);
        drop(checksums);
        disk::write_at(&self.file, &self.path, pages, at as u64)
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
        let (at, waiting) = std::mem::take(&mut *self.tail.lock());
        self.write(&waiting, at)?;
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
    write_pages(folder, &mut [&(blob.len() as u32).to_le_bytes(), blob].concat())
}

/// Pads some bytes to whole pages, and writes them as a file.
pub fn write_pages(folder: &Path, bytes: &mut Vec<u8>) -> Result<FileInfo> {
    let file = FileWriter::create(folder)?;
    file.append(bytes)?;
    file.finish()
}
