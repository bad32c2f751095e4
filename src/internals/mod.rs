//! What benchmarks and fuzzers need of the inside. It may change in any release.

pub mod fuzz;

pub use entaildb_store::join::bench::{KernelRun, run_join_kernel};
