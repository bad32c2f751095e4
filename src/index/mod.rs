//! The immutable, memory-mapped files from which every query is answered.
//!
//! Reading never fails at the point of use. A page whose checksum is wrong reads as empty and
//! marks its file, and each public call ends with [`Snapshot::intact`] before it gives anything out.

#[cfg(feature = "store")]
pub mod build;
pub mod envelope;
mod format2;
pub mod group;
pub mod layer;
pub mod manifest;
pub mod mapped;
pub mod order;
pub mod reverse;
pub mod segment;
pub mod snapshot;
pub mod spelling;
#[cfg(feature = "store")]
pub mod verify;
mod visibility;
pub mod vocabulary;

pub use layer::{Layer, LayerKind};
pub use manifest::Manifest;
pub use snapshot::Snapshot;
pub use visibility::Visibility;
pub use vocabulary::Vocabulary;
