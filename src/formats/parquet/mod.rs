//! Rule files in Parquet.

mod read;
mod write;

pub use read::{ParquetFile, Rows};
pub use write::FromTsv;
