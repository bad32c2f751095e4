//! Sorted files, written outside the database and then ingested.

use std::path::{Path, PathBuf};

use entaildb_index::build::{disk, random};
use entaildb_rule::Result;
use parking_lot::Mutex;
use rocksdb::{Options, SstFileWriter};

use crate::database::{Database, Family, failure};

/// Sorted files that wait to be ingested.
pub struct Tables {
    folder: PathBuf,
    options: Options,
    written: Mutex<Vec<(Family, PathBuf)>>,
}

impl Tables {
    pub fn new(folder: &Path) -> Tables {
        Tables {
            folder: folder.to_owned(),
            options: Family::Rules.options(),
            written: Mutex::default(),
        }
    }

    /// Writes one file, unless `fill` adds nothing. Keys must rise.
    pub fn write(
        &self,
        family: Family,
        fill: impl FnOnce(&mut Table<'_>) -> Result<()>,
    ) -> Result<()> {
        let path = self.folder.join(format!("{:016x}.sst", random()));
        let mut table =
            Table { writer: SstFileWriter::create(&self.options), path: &path, is_open: false };
        fill(&mut table)?;
        if table.is_open {
            disk::step("sync", &path, || {
                table.writer.finish().map_err(|error| failure(&path, &error))
            })?;
            self.written.lock().push((family, path.clone()));
        }
        Ok(())
    }

    /// Ingests what has been written for a family.
    pub fn ingest(&self, family: Family, database: &Database) -> Result<()> {
        let files: Vec<_> =
            self.written.lock().extract_if(.., |it| it.0 == family).map(|it| it.1).collect();
        if files.is_empty() { Ok(()) } else { database.ingest(family, files) }
    }
}

pub struct Table<'a> {
    writer: SstFileWriter<'a>,
    path: &'a Path,
    is_open: bool,
}

impl Table<'_> {
    fn add(
        &mut self,
        add: impl FnOnce(&mut SstFileWriter<'_>) -> Result<(), rocksdb::Error>,
    ) -> Result<()> {
        let failed = |error| failure(self.path, &error);
        if !std::mem::replace(&mut self.is_open, true) {
            disk::step("create", self.path, || self.writer.open(self.path).map_err(failed))?;
        }
        add(&mut self.writer).map_err(failed)
    }

    pub fn put(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.add(|writer| writer.put(key, value))
    }

    pub fn delete_range(&mut self, from: &[u8], to: &[u8]) -> Result<()> {
        self.add(|writer| writer.delete_range(from, to))
    }

    pub fn merge(&mut self, key: &[u8], operand: &[u8]) -> Result<()> {
        self.add(|writer| writer.merge(key, operand))
    }
}
