//! Rules and clauses: their notation, their one canonical form, their packed bytes, and the files
//! that hold them. Every other crate of entaildb stands on this one, and shares its [`Error`].
//!
//! All spellings of a rule are one rule:
//!
//! ```
//! use entaildb_rule::Rule;
//!
//! let rule = Rule::parse("Buy(from=?seller, subj=?b)", "sell(to=?B, subj=?seller)")?;
//! assert_eq!(rule.to_string(), "buy(subj=?x, from=?y) => sell(subj=?y, to=?x)");
//! # Ok::<(), entaildb_rule::NotationError>(())
//! ```
//!
//! Text goes through `scan` into a [`draft`], which is canonical but still has words. Once the words
//! have ids it is [`packed`], and in that form it is sorted, stored and matched.

pub mod amount;
mod clause;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod draft;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod error;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod fact_lines;
#[cfg(feature = "files")]
pub mod files;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod format;
pub mod interrupt;
pub mod limits;
mod model;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod packed;
mod premises;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod print;
mod problem;
mod readable;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod relabel;
mod scan;
mod signature;
mod token;
mod typed;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod varint;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod word;

pub use clause::Clause;
pub use error::{Error, Result};
pub use format::Format;
pub use model::{Argument, Pattern, Rule, Term};
pub use print::Escaped;
pub use problem::{NotationError, Problem};
pub use scan::parse_constant;
pub use signature::Signature;
pub use typed::{is_meant_as_notation, is_sentence, sides_of};
pub use word::Case;

/// The file that marks a folder as a store, and that its writer locks.
pub const LOCK_FILE: &str = "entaildb.lock";
