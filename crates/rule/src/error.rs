use std::io;
use std::path::{Path, PathBuf};

use crate::NotationError;

/// The result of any call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. A failed change leaves the store as it was, except for [`Error::Unfinished`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment and message describe its fields")]
pub enum Error {
    /// A rule, clause or word is malformed.
    #[error(transparent)]
    Notation(#[from] NotationError),

    /// One line of a file is bad. Lines and columns count from 1.
    #[error("{file}, line {line}, column {column}: {cause}")]
    BadLine { file: String, line: u64, column: usize, cause: String },

    /// A whole file or folder cannot be used.
    #[error("{file}: {cause}")]
    BadFile { file: String, cause: String },

    /// Loading or subtracting this file might count some lines twice.
    #[error("{file}: {reason}")]
    Unclear { file: String, reason: String },

    /// A subtraction takes more of a rule than the store holds.
    #[error("cannot subtract: the count of {rule} would go below zero, to {count}")]
    BelowZero { rule: String, count: i64 },

    /// An import would change a layer, and was not told to replace it.
    #[error(
        "the layer `{0}` holds something else; swap it with the option `replace`, add to it with the option `append`, or name another with the option `layer`"
    )]
    LayerExists(String),

    /// Raw text could not be parsed. The message says what to install, if that is the cause.
    #[error("{0}")]
    Parser(String),

    /// A setting, option or layer name is not valid.
    #[error("{0}")]
    Invalid(String),

    /// The job is past one of the [limits](crate::limits), or needs more memory than allowed.
    #[error("{0}")]
    Limit(String),

    /// The derived layers would pass the join's `max_rules`. Each hub is a pattern with the number
    /// of rules that enter and leave it.
    #[error(
        "the join would derive {} {bound} rules, past the option `max_rules={limit}`; the largest hubs are \
         {}; the option `min_count={min_count}` would fit",
        if *is_floor { "at least" } else { "up to" }, describe_hubs(hubs) )]
    JoinTooLarge {
        bound: u64,
        is_floor: bool,
        limit: u64,
        hubs: Vec<(String, u64, u64)>,
        min_count: u64,
    },

    /// There is no store at this path.
    #[error("there is no store at {}", .0.display())]
    NoStore(PathBuf),

    /// The path holds something else.
    #[error("{} is not a store and holds other files; name a new or empty folder", .0.display())]
    Occupied(PathBuf),

    /// Another writer has the store.
    #[error("the store {} is in use by another writer; try again when it ends", .0.display())]
    InUse(PathBuf),

    /// A later release wrote the store.
    #[error("{} needs {needs}, which this release does not read; upgrade entaildb", path.display())]
    NewerFormat { path: PathBuf, needs: String },

    /// A file of the store is missing or is not as it was written.
    #[error("{} is damaged: {detail}; the store needs a repair", path.display())]
    Damaged { path: PathBuf, detail: String },

    /// Neither copy of the counts is whole. Nothing was changed.
    #[error("{} has no whole copy of its counts, so it was left as it is; restore a backup", path.display())]
    BeyondRepair { path: PathBuf, problems: Vec<Error> },

    /// A commit failed at a point where it may or may not have taken effect.
    #[error(
        "{0}; the change is either whole or absent, which the next writer to open the store \
         settles, and loading the same files again is safe"
    )]
    Unfinished(String),

    /// The caller asked for the work to [stop](crate::interrupt).
    #[error("interrupted")]
    Interrupted,

    /// The operating system refused.
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },

    /// The writer that the caller supplied refused the output.
    #[error("cannot write the output: {0}")]
    Output(#[source] io::Error),

    /// RocksDB refused.
    #[error("RocksDB failed in {}: {message}", path.display())]
    Database { path: PathBuf, message: String },
}

fn describe_hubs(hubs: &[(String, u64, u64)]) -> String {
    let hubs =
        hubs.iter().map(|(pattern, into, out)| format!("{pattern} ({into} rules in, {out} out)"));
    hubs.collect::<Vec<_>>().join(", ")
}

impl Error {
    #[doc(hidden)]
    pub fn bad_file(file: impl ToString, cause: impl ToString) -> Error {
        Error::BadFile { file: file.to_string(), cause: cause.to_string() }
    }

    #[doc(hidden)]
    pub fn damaged(path: &Path, detail: impl ToString) -> Error {
        Error::Damaged { path: path.to_owned(), detail: detail.to_string() }
    }
}

/// Says what was being done, and to which path, when I/O failed.
pub trait Context<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { action, path: path.to_owned(), source })
    }
}
