//! What benchmarks and fuzzers need of the inside. It may change in any release.

pub mod fuzz;
mod kernel;

pub use kernel::{KernelRun, run_join_kernel};
