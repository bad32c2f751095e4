//! The writer of a store: RocksDB, which holds the truth, and the commit that keeps the index equal
//! to it. Rules come in through [`load`], and [`join`] derives the higher orders.
//!
//! ```
//! use entaildb_index::query::Filter;
//! use entaildb_rule::Rule;
//! use entaildb_store::Writer;
//!
//! # let folder = tempfile::tempdir()?;
//! let mut writer = Writer::open_or_create(folder.path())?;
//! writer.add([(Rule::parse("snore(subj=?x)", "sleep(subj=?x)")?, 15)])?;
//!
//! let index = writer.index();
//! assert_eq!(index.find(&Filter::default())?[0].score(), 15.0 / (15.0 + 5.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each change is a `transaction`, which is worked out in a scratch folder and then committed in a
//! fixed order. `open` finishes what a crash left, and `check` and `repair` compare and mend the two
//! copies of the counts.

mod backup;
mod block;
mod check;
mod collect;
mod database;
mod documents;
mod facts;
mod folder;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod graph;
mod import;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod join;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod load;
mod open;
mod postings;
mod recorder;
mod records;
mod repair;
mod resources;
mod restore;
mod shelves;
mod tables;
mod threads;
mod transaction;
mod unfinished;
mod writer;

pub use backup::{BackupKind, backup};
pub use check::CheckReport;
pub use import::{Imported, OnConflict};
pub use postings::find_with_postings;
pub use repair::Repair;
pub use resources::Resources;
pub use writer::{Storage, Writer};
