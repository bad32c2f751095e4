//! The record of which files a store has counted, which makes loading exactly-once and reversible.
//!
//! This module has the record as it is stored. `register` judges inputs by it.

mod format2;
mod register;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;

use entaildb_index::envelope::Stored;
use entaildb_rule::draft::Dialect;
use entaildb_rule::files::CountColumn;
use entaildb_rule::files::output::folder_of;
use entaildb_rule::files::partition::Partition;
use entaildb_rule::files::source::Checksum;
use serde::{Deserialize, Serialize};

pub use register::{Candidate, Place, Register, Ticket, Verdict};

/// What an input is known by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// A file's name less its folder, `.gz` and `.zst`; or an id; or empty for a pipe without one.
    pub name: String,
    /// Where a file was, with its folder resolved.
    path: Option<OsString>,
}

impl Identity {
    pub fn of_file(path: &Path) -> io::Result<Identity> {
        let folder = folder_of(path).canonicalize()?;
        let file_name = path.file_name().unwrap_or_default();
        let name = file_name.to_string_lossy();
        let plain =
            [".gz", ".zst"].iter().find_map(|it| name.strip_suffix(it).filter(|it| !it.is_empty()));
        Ok(Identity {
            name: plain.unwrap_or(&name).to_owned(),
            path: Some(folder.join(file_name).into()),
        })
    }

    pub fn of_id(id: &str) -> Identity {
        Identity { name: id.to_owned(), path: None }
    }

    fn is_anonymous(&self) -> bool {
        self.name.is_empty()
    }

    fn path(&self) -> Option<&Path> {
        self.path.as_ref().map(Path::new)
    }
}

/// The options that decide which counts a file's bytes stand for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub encoding: Option<String>,
    pub counting: Counting,
    pub skip_bad: bool,
    pub dialect: Dialect,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Counting {
    #[default]
    UsualColumn,
    NamedColumn(String),
    Lines,
    /// Not a rule file. Each method has its own record of files, and its own form of options.
    Other {
        method: String,
        options: String,
    },
    /// A rule file whose folders' names give some of its columns.
    Partitioned {
        column: CountColumn,
        values: Partition,
    },
}

impl Counting {
    pub fn by(column: &CountColumn, values: Partition) -> Counting {
        match column {
            _ if !values.is_empty() => Counting::Partitioned { column: column.clone(), values },
            CountColumn::Usual => Counting::UsualColumn,
            CountColumn::Named(name) => Counting::NamedColumn(name.clone()),
            CountColumn::None => Counting::Lines,
        }
    }

    pub fn column(&self) -> CountColumn {
        match self {
            Counting::UsualColumn => CountColumn::Usual,
            Counting::NamedColumn(name) => CountColumn::Named(name.clone()),
            Counting::Partitioned { column, .. } => column.clone(),
            Counting::Lines | Counting::Other { .. } => CountColumn::None,
        }
    }

    pub fn partition(&self) -> Partition {
        if let Counting::Partitioned { values, .. } = self {
            values.clone()
        } else {
            Partition::new()
        }
    }

    fn method(&self) -> &str {
        if let Counting::Other { method, .. } = self { method } else { "" }
    }
}

/// One load or subtraction of one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    identity: Identity,
    checksum: Checksum,
    pub reading: Reading,
    /// Of the rules and counts that a loaded file gave.
    digest: Option<u64>,
    /// The last [milestone](entaildb_rule::files::source::Source::milestones) of its content, which finds
    /// the few files that an input may start with. Formats 1 and 2 did not keep it.
    milestone: Option<u64>,
    /// Whether `compact --drop-pruned` has deleted counts since.
    sealed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// By name.
    loads: BTreeMap<String, Vec<Record>>,
    /// Subtractions that no later load has made obsolete.
    subtractions: Vec<Record>,
}

impl Stored for Ledger {
    type Format2 = format2::Ledger;
}

impl Ledger {
    /// Marks every load so far as one that cannot be undone.
    pub fn seal(&mut self) {
        self.loads.values_mut().flatten().for_each(|record| record.sealed = true);
    }
}
