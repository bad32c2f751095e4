//! From text to trees, and from trees to clauses. Nothing here needs a store.
//!
//! ```
//! use entaildb_language::{Parser, TextOptions};
//!
//! let conllu = "1\tKim\tKim\tPROPN\t_\t_\t2\tnsubj\t_\t_\n2\tsnores\tsnore\tVERB\t_\t_\t0\troot\t_\t_\n";
//! let trees = Parser::new(&TextOptions::default())?.read(conllu)?;
//! assert_eq!(trees[0].statements()[0].clause.to_string(), "snore(subj=Kim)");
//! # Ok::<(), entaildb_rule::Error>(())
//! ```
//!
//! [`corpus`] cuts files into batches, which `conllu` and `minipar` read; raw text goes through
//! `prose` and the [`Parser`] first. An adapter in `labels` gives each parse the one shape of
//! [`tree`]. `grouping` and `reshaping` then mend what parsers leave to chance. The [`reading`] says who
//! did what, and whether it is said to be so. A [`statement`] puts that in the words of a clause, and a
//! [`graph`] in a form that keeps every word. [`pairs`] reads texts with their hypotheses.

mod bearing;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod blank;
mod columns;
mod conllu;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod corpus;
mod draw;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod files;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod graph;
mod grouping;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod kept;
mod labels;
mod minipar;
mod negation;
mod non_text;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod operators;
pub mod pairs;
mod parser;
mod pool;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod predicates;
mod process;
mod prose;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod quantifier;
mod questions;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod reading;
mod reshaping;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod statement;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod tags;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod tense;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod tree;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod truth;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod value;
mod variants;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod words;

pub use corpus::{TextFormat, TextOptions};
pub use draw::Drawing;
pub use parser::Parser;
pub use statement::Statement;
pub use tree::Tree;
pub use truth::Truth;
