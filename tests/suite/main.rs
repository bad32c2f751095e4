//! Tests of entaildb as its users meet it: through the library and the command.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a test that fails should stop")]

mod chains;
mod commands;
#[cfg(feature = "failpoints")]
mod crashes;
mod damage;
mod distance;
mod documents;
mod exactly_once;
mod facts;
mod files;
mod folders;
mod graph_rules;
mod hangs;
mod import;
mod join;
#[cfg(feature = "judge")]
mod judge;
mod layout;
mod library;
mod limits;
mod mining;
mod notation;
mod other_tools;
mod outputs;
mod pairs;
mod proofs;
mod properties;
mod recognizers;
mod repl;
mod replicas;
mod review;
mod rulebook;
mod schemas;
mod sentences;
mod stress;
mod support;
mod trees;
