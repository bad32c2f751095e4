//! The compiled half of the Python package. It converts values; all logic is the library's.
//!
//! Options come as JSON, and results go back as JSON, except where speed matters: in `read` and
//! `tables`.

mod arrow;
mod errors;
mod forks;
mod inferred;
mod json;
mod judge;
mod parser;
mod read;
mod recognize;
mod results;
mod sentences;
mod sources;
mod tables;
mod watch;
mod write;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

#[global_allocator]
static HEAP: entaildb::cli::Heap = entaildb::cli::Heap;

/// Runs the command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, line: Vec<OsString>) -> u8 {
    py.detach(|| entaildb::cli::main(line))
}

/// Names the Python whose spaCy parses raw text.
#[pyfunction]
fn set_host(python: PathBuf) {
    entaildb::Parser::set_host(python);
}

#[pyfunction]
fn is_meant_as_notation(text: &str) -> bool {
    entaildb::notation::is_meant_as_notation(text)
}

#[pyfunction]
fn is_pattern(question: &str) -> bool {
    entaildb::Pattern::is_question(question)
}

#[pyfunction]
fn sides_of(rule: &str) -> Option<[&str; 2]> {
    entaildb::notation::sides_of(rule)
}

/// With its control characters spelled out.
#[pyfunction]
fn escaped(text: &str) -> String {
    entaildb::notation::Escaped(text).to_string()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        arrow::Batches,
        command, escaped, is_meant_as_notation, is_pattern,
        judge::Judge,
        parser::Parser,
        read::Reader,
        recognize::{Model, evaluate, predict, search, train},
        results::Conclusion,
        sentences::{Setting, ask, corefer, prove, score, score_text, summarize, verify},
        set_host, sides_of,
        sources::spool_rules,
        write::{Writer, mine_to_file},
    };

    #[pymodule_export]
    const SPACY_SCRIPT: &str = entaildb::Parser::SCRIPT;

    #[pymodule_export]
    const USUAL_JUDGE: &str = entaildb::prove::USUAL_MODEL;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
