//! The RocksDB database that holds a store's counts: its families and its options.

use std::path::{Path, PathBuf};

use entaildb_index::build::disk;
use entaildb_rule::{Error, Result};
use roaring::RoaringBitmap;
use rocksdb::compaction_filter::Decision;
use rocksdb::{
    BlockBasedOptions, BottommostLevelCompaction, ColumnFamily, ColumnFamilyDescriptor,
    CompactOptions, DB, DBCompactionStyle, DBCompressionType, ErrorKind, IngestExternalFileOptions,
    LogLevel, MergeOperands, Options, UniversalCompactOptions, WaitForCompactOptions,
};

use crate::block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    ByHead,
    ByConstant,
    BySignature,
    ByConsequent,
    /// The counts and all metadata, so that one ingestion commits them together.
    Rules,
}

impl Family {
    pub const POSTINGS: [Family; 4] =
        [Family::ByHead, Family::ByConstant, Family::BySignature, Family::ByConsequent];
    /// In the order of ingestion: postings may run ahead of the counts, but never behind.
    pub const ALL: [Family; 5] = [
        Family::ByHead,
        Family::ByConstant,
        Family::BySignature,
        Family::ByConsequent,
        Family::Rules,
    ];

    pub fn name(self) -> &'static str {
        ["by_head", "by_constant", "by_signature", "by_consequent", "rules"][self as usize]
    }

    pub fn options(self) -> Options {
        let mut options = Options::default();
        options.set_compression_type(DBCompressionType::None);
        let mut table = BlockBasedOptions::default();
        table.set_block_size(16 << 10);
        table.disable_cache();
        options.set_block_based_table_factory(&table);

        // Tiers: small loads merge with each other, and with the rest once they add a quarter to it.
        let mut tiers = UniversalCompactOptions::default();
        tiers.set_max_size_amplification_percent(25);
        tiers.set_size_ratio(100);
        options.set_compaction_style(DBCompactionStyle::Universal);
        options.set_universal_compaction_options(&tiers);
        options.set_level_zero_file_num_compaction_trigger(8);

        fn all<'a>(
            old: Option<&'a [u8]>,
            operands: &'a MergeOperands,
        ) -> impl Iterator<Item = &'a [u8]> {
            old.into_iter().chain(operands)
        }
        if self == Family::Rules {
            options.set_merge_operator_associative("entaildb.sum", |_, old, new| {
                block::merge(all(old, new))
            });
            options.set_compaction_filter("entaildb.drop_empty", |_, key: &[u8], value: &[u8]| {
                if key.first() == Some(&BUCKET) && value.is_empty() {
                    Decision::Remove
                } else {
                    Decision::Keep
                }
            });
        } else {
            options.set_merge_operator_associative("entaildb.union", |_, old, new| {
                union(all(old, new))
            });
        }
        options
    }
}

fn union<'a>(mut sets: impl Iterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let add = |union: RoaringBitmap, set| Some(union | RoaringBitmap::deserialize_from(set).ok()?);
    let mut bytes = Vec::new();
    sets.try_fold(RoaringBitmap::new(), add)?.serialize_into(&mut bytes).ok().map(|()| bytes)
}

/// The first byte of each bucket's key in the rules family.
const BUCKET: u8 = b'b';

/// Where the buckets of one set of rules are kept. `order1` has shelf 0.
#[derive(Clone, Copy)]
pub struct Shelf(pub u64);

impl Shelf {
    pub const ORDER1: Shelf = Shelf(0);

    /// What its keys start with. A bucket follows, high byte first.
    pub fn prefix(self) -> Vec<u8> {
        match self.0 {
            0 => vec![BUCKET, 0],
            shelf => [&[BUCKET, 1][..], &shelf.to_be_bytes()].concat(),
        }
    }
}

pub enum Access<'a> {
    Create,
    Write,
    /// Only under the writer's lock: beside a live writer it is undefined behaviour.
    ReadOnly(&'a [Family]),
    /// Safe beside a writer. The path is a folder for the instance's own files.
    Secondary(&'a Path),
}

pub struct Database {
    db: DB,
    path: PathBuf,
}

pub fn failure(path: &Path, error: &rocksdb::Error) -> Error {
    let message = error.to_string();
    let is_missing =
        ["No such file", "does not exist", "not found"].iter().any(|it| message.contains(it));
    match error.kind() {
        _ if is_missing => Error::damaged(path, message),
        ErrorKind::Corruption | ErrorKind::InvalidArgument | ErrorKind::NotSupported => {
            Error::damaged(path, message)
        }
        _ => Error::Database { path: path.to_owned(), message },
    }
}

impl Database {
    pub fn open(path: &Path, access: Access<'_>) -> Result<Database> {
        let mut options = Options::default();
        options.create_if_missing(matches!(access, Access::Create));
        options.create_missing_column_families(matches!(access, Access::Create));
        options.set_log_level(LogLevel::Header);
        options.set_keep_log_file_num(1);
        options.set_manifest_preallocation_size(0);
        options.set_max_file_opening_threads(1);
        options.set_stats_dump_period_sec(0);
        options.set_stats_persist_period_sec(0);
        options.set_max_subcompactions(entaildb_index::parallel::cores() as u32);
        // A large store has more files than the usual limit of 1,024 allows open.
        options.set_max_open_files(if matches!(access, Access::Secondary(_)) { -1 } else { 512 });

        let families = match access {
            Access::ReadOnly(families) => families,
            _ => &Family::ALL,
        };
        let families =
            families.iter().map(|it| ColumnFamilyDescriptor::new(it.name(), it.options()));
        let failed = |error| failure(path, &error);
        let db = match access {
            Access::ReadOnly(_) => {
                DB::open_cf_descriptors_read_only(&options, path, families, false).map_err(failed)
            }
            Access::Secondary(own) => {
                DB::open_cf_descriptors_as_secondary(&options, path, own, families).map_err(failed)
            }
            Access::Create | Access::Write => disk::step("open", path, || {
                DB::open_cf_descriptors(&options, path, families).map_err(failed)
            }),
        };
        Ok(Database { db: db?, path: path.to_owned() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn checked<T>(&self, result: Result<T, rocksdb::Error>) -> Result<T> {
        result.map_err(|error| failure(&self.path, &error))
    }

    fn family(&self, family: Family) -> Result<&ColumnFamily> {
        let missing =
            || Error::damaged(&self.path, format!("its family {} is missing", family.name()));
        self.db.cf_handle(family.name()).ok_or_else(missing)
    }

    pub fn get(&self, family: Family, key: &[u8]) -> Result<Option<Vec<u8>>> {
        self.checked(self.db.get_cf(self.family(family)?, key))
    }

    /// Visits the keys that start with `prefix`, in order, with their merged values.
    pub fn scan(
        &self,
        family: Family,
        prefix: &[u8],
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut entries = self.db.raw_iterator_cf(self.family(family)?);
        entries.seek(prefix);
        while let Some((key, value)) = entries.item().filter(|(key, _)| key.starts_with(prefix)) {
            visit(key, value)?;
            entries.next();
        }
        // An iterator that has failed looks like one that has finished.
        self.checked(entries.status())
    }

    /// Adds files to a family, all or none, durably.
    pub fn ingest(&self, family: Family, files: Vec<PathBuf>) -> Result<()> {
        let mut options = IngestExternalFileOptions::default();
        options.set_move_files(true);
        disk::step("ingest into", &self.path.join(family.name()), || {
            self.checked(self.db.ingest_external_file_cf_opts(
                self.family(family)?,
                &options,
                files,
            ))
        })
    }

    /// Sees through the compactions that piled-up operands have set off. A command would otherwise
    /// end first, every time.
    pub fn finish_compactions(&self) -> Result<()> {
        disk::step("compact", &self.path, || {
            self.checked(self.db.wait_for_compact(&WaitForCompactOptions::default()))
        })
    }

    /// Merges every operand, and drops what is left empty.
    pub fn compact(&self) -> Result<()> {
        let mut options = CompactOptions::default();
        // Without this a lone operand is never merged.
        options.set_bottommost_level_compaction(BottommostLevelCompaction::Force);
        // The filter does not see a merge's result in the pass that made it.
        for family in Family::ALL.into_iter().chain([Family::Rules]) {
            self.db.compact_range_cf_opt(
                self.family(family)?,
                None::<&[u8]>,
                None::<&[u8]>,
                &options,
            );
            // `compact_range` drops its errors; this reports them.
            self.finish_compactions()?;
        }
        Ok(())
    }

    /// A figure that RocksDB sums over a family's files, such as `# merge operands`.
    pub fn table_figure(&self, family: Family, name: &str) -> Result<u64> {
        let all = self.checked(
            self.db.property_value_cf(self.family(family)?, "rocksdb.aggregated-table-properties"),
        )?;
        let figure = all
            .iter()
            .flat_map(|all| all.split("; "))
            .find_map(|it| it.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
        figure.ok_or_else(|| Error::Database {
            path: self.path.clone(),
            message: format!("it does not report {name}"),
        })
    }
}
