//! Files: from bytes to lines, from lines to rules or rows, and back.

#[cfg(feature = "store")]
mod count;
#[cfg(feature = "store")]
pub mod dumped;
#[cfg(feature = "store")]
pub mod fields;
#[cfg(feature = "store")]
pub mod figure;
#[cfg(feature = "store")]
mod json;
#[cfg(feature = "store")]
pub mod judgements;
#[cfg(feature = "store")]
pub mod layout;
#[cfg(feature = "store")]
pub mod lines;
#[cfg(feature = "parquet")]
pub mod parquet;
#[cfg(feature = "store")]
pub mod partition;
#[cfg(feature = "store")]
pub mod record;
#[cfg(feature = "store")]
pub mod source;
#[cfg(feature = "store")]
pub mod table;
mod write;

pub use write::Format;
#[cfg(feature = "store")]
pub use write::write_field;
