//! From text to trees, and from trees to clauses.
//!
//! `corpus` cuts files into batches, which `conllu` and `minipar` read; raw text goes through
//! `prose` and `parser` first. An adapter in `labels` gives each parse the one shape of `tree`.
//! `predicates` finds who did what, `truth` whether it is said to be so, and `statement` puts that
//! in the words of a clause.

mod columns;
mod conllu;
pub mod corpus;
mod draw;
pub mod files;
mod labels;
mod minipar;
mod non_text;
mod parser;
pub mod predicates;
mod process;
mod prose;
mod readable;
pub mod statement;
pub mod tags;
pub mod tree;
pub mod truth;
pub mod words;

pub use corpus::{TextFormat, TextOptions};
pub use draw::Drawing;
pub use parser::Parser;
pub use statement::Statement;
pub use tree::Tree;
pub use truth::Truth;
