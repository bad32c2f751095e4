//! Parquet files.

mod read;
mod table;
mod write;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ::parquet::errors::ParquetError;

pub use read::{Folders, ParquetFile, Rows, is_unnamed_index};
pub use table::{TextRows, has_column, read_table};
pub use write::{FromFields, is_dump};

/// The crate panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, String> {
    let read = catch_unwind(AssertUnwindSafe(read))
        .unwrap_or(Err(ParquetError::General("it is damaged".into())));
    read.map_err(|error| format!("it cannot be read as Parquet ({error})"))
}
