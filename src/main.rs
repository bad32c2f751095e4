//! The `entaildb` command, as a program. The Python package runs the same one.

use std::process::ExitCode;

#[global_allocator]
static HEAP: entaildb::cli::Heap = entaildb::cli::Heap;

fn main() -> ExitCode {
    entaildb::cli::main(std::env::args_os().collect()).into()
}
