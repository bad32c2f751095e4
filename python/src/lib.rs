//! The compiled half of the Python package. It converts values; all logic is the library's.

mod errors;
mod forks;
mod read;
mod results;
mod write;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        read::Reader,
        results::Conclusion,
        write::{Writer, mine_to_file, spool_rules},
    };

    #[pymodule_export]
    const SPACY_SCRIPT: &str = entaildb::Parser::SCRIPT;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
