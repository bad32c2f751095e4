//! Answering from the index: the powerset query, `find`, `dump` and the rest of the read side.
//!
//! A forward query passes through four stages. Each starts to fetch what the next one reads, so a
//! batch that takes many clauses through one stage at a time hardly waits for memory:
//! `question` turns words into ids, `probe` finds the groups and their lists, `rank` merges the
//! lists, and `bind` fills in the variables.

mod answer;
mod bind;
mod conclusion;
mod dump;
mod explain;
#[cfg(feature = "store")]
mod file;
mod find;
mod graph;
mod options;
#[cfg(feature = "internals")]
mod peer;
mod probe;
mod question;
mod rank;
mod reader;
mod sample;
#[cfg(feature = "store")]
pub mod save;
mod searcher;
mod stats;
mod suggest;

pub use answer::Answer;
pub use conclusion::Conclusion;
pub use explain::{Evidence, Step};
#[cfg(feature = "store")]
pub use file::{QueryFile, QueryLine};
#[cfg(feature = "store")]
pub(crate) use find::{BucketSet, Conditions};
pub use find::{Filter, Found};
#[cfg(feature = "text")]
pub(crate) use graph::dot_label;
pub use graph::{Graph, GraphEdge};
pub use options::QueryOptions;
pub use reader::Reader;
pub use sample::Sample;
pub use searcher::Searcher;
pub use stats::{LayerStats, Stats};
pub use suggest::Hint;
