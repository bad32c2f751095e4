//! The prover, on an index that needs no store.

#![allow(clippy::unwrap_used, reason = "a test that fails should stop")]

mod answers;
mod changed;
mod documents;
mod judged;
mod quantifiers;
mod shapes;
mod support;
