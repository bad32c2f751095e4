//! The immutable, memory-mapped files from which every query is answered, and the powerset query
//! that finds the rules which match a clause.
//!
//! ```
//! use entaildb_index::build::from_rules;
//! use entaildb_index::query::QueryOptions;
//! use entaildb_rule::Clause;
//!
//! let index = from_rules(&[("verbs", "snore(subj=?x) => sleep(subj=?x) 0.8")])?;
//! let mut matcher = index.matcher(&QueryOptions::default())?;
//! let answer = matcher.query(&Clause::parse("snore(subj=Kim, in=bed)")?)?;
//! assert_eq!(answer.iter().next().unwrap().to_string(), "sleep(subj=Kim)");
//! # Ok::<(), entaildb_rule::Error>(())
//! ```
//!
//! The [`Manifest`] names the files of one generation, and a [`Snapshot`] maps them. A [`Layer`] is
//! a base [`segment`] and an overlay. A segment holds [`group`]s, and a [`reverse`] map of them.
//!
//! Reading never fails at the point of use. A page whose checksum is wrong reads as empty and
//! marks its file, and each public call ends with [`Snapshot::intact`] before it gives anything out.

#[cfg(feature = "build")]
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod build;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod documents;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod envelope;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod facts;
mod format2;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod group;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod layer;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod manifest;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod mapped;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod order;
pub mod parallel;
pub mod query;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod reverse;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod segment;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod settings;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod snapshot;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod spelling;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod visibility;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod vocabulary;

pub use layer::{Layer, LayerKind};
pub use manifest::{JoinSettings, Manifest};
pub use query::Index;
pub use settings::Settings;
pub use snapshot::Snapshot;
pub use visibility::Visibility;
pub use vocabulary::Vocabulary;
