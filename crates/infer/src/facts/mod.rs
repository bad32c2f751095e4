//! Applying rules to facts.
//!
//! What is `known` is tables of facts. A stored `rule` is decoded into atoms, and a `join` finds the
//! rows that fit them. On those stand `rounds`, which derives all that follows, and `ask`, which
//! goes down the rules for one question, best first, only until its `ranking` is settled. Questions of
//! a graph, with one end of a relation given, take the shorter way of `links` and `paths`.

mod ask;
mod drawing;
mod explain;
mod infer;
mod join;
mod known;
mod links;
mod options;
mod paths;
mod plan;
mod question;
mod ranking;
mod rounds;
mod rule;

pub use ask::{Asker, FactAnswer, FactAnswers, Facts};
pub use explain::{Derivation, Premise};
pub use infer::infer;
pub use options::{AskOptions, Combine, InferOptions};
