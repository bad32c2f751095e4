//! Patterns, clauses and rules: their notation, their one canonical form, and their packed bytes.

pub(crate) mod amount;
mod clause;
pub(crate) mod draft;
mod error;
mod model;
pub(crate) mod packed;
mod print;
pub(crate) mod relabel;
mod scan;
mod signature;
mod token;
pub(crate) mod varint;
pub(crate) mod word;

pub use clause::Clause;
pub use error::{NotationError, Problem};
pub use model::{Argument, Pattern, Rule, Term};
pub use print::Escaped;
pub(crate) use print::{Printed, display, in_printed_order, is_unprintable, write_pattern};
pub use scan::parse_constant;
pub use signature::Signature;
