//! Files: from paths to bytes, from bytes to lines, from lines to rules or rows, and back.
//!
//! `folders` and `input` say which bytes to read, `source` decompresses them, and `lines` cuts them
//! into chunks of whole lines of UTF-8. `layout` and `record` read those as rules, and `table` as
//! rows of free text. Every file that a user names is written through `output`.

#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod amount_kind;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod count;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod dumped;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod fields;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod folders;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod input;
mod json;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod judgements;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod layout;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod leftovers;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod lines;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod output;
#[cfg(feature = "parquet")]
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod parquet;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod partition;
pub mod reading;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod record;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod source;
mod summary;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod table;

pub use input::Input;
pub use layout::CountColumn;
pub use leftovers::{PrivateFolder, stop_and_tidy};
pub use output::Target;
pub use reading::{Progress, ReadOptions};
pub use summary::{FileSummary, LoadSummary, Outcome, Stray};
