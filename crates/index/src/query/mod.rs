//! Answering from the index: the powerset query, `find`, `dump` and the rest of the read side.
//!
//! A forward query passes through four stages. Each starts to fetch what the next one reads, so a
//! batch that takes many clauses through one stage at a time hardly waits for memory:
//! `question` turns words into ids, `probe` finds the groups and their lists, `rank` merges the
//! lists, and `bind` fills in the variables. `step` runs the same stages on the clauses inside a chain.

mod answer;
mod bind;
mod catalogue;
mod conclusion;
mod dump;
mod explain;
mod find;
mod index;
mod matcher;
mod options;
#[cfg(feature = "internals")]
mod peer;
mod probe;
mod question;
mod rank;
mod sample;
mod stats;
mod step;
mod suggest;

pub use answer::Answer;
pub use conclusion::Conclusion;
pub use explain::{Evidence, Step};
pub use find::{BucketSet, Conditions};
pub use find::{Filter, Found};
pub use index::Index;
pub use matcher::Matcher;
pub use options::QueryOptions;
pub use sample::Sample;
pub use stats::{LayerStats, Stats};
pub use step::{Applied, PackedClause, Roles, Selection, Stepper, Successor};
pub use suggest::Hint;
