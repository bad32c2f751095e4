//! The small file that names everything in one generation of a store.

use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::layer::LayerInfo;
use super::mapped::FileInfo;
use super::vocabulary::DictionaryInfo;
use crate::error::Context;
use crate::{Error, Result, Settings};

pub const FORMAT: u32 = 2;
pub const MAGIC: &[u8; 8] = b"entaildb";
/// The folder of a store that readers need.
pub const INDEX_FOLDER: &str = "index";
/// The folder of its RocksDB database.
pub const COUNTS_FOLDER: &str = "counts";
/// The file that marks a folder as a store, and that its writer locks.
pub const LOCK_FILE: &str = "entaildb.lock";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// Random, and the same in all generations and copies of a store.
    pub identity: u64,
    pub generation: u64,
    pub settings: Settings,
    pub join: Option<JoinSettings>,
    pub vocabulary: Stack<DictionaryInfo>,
    /// `order1`, then the derived layers.
    pub layers: Vec<LayerInfo>,
    /// The last generation that added postings, with which each of their families is stamped.
    pub posted: u64,
    /// A copy of the record of loaded files, for repairs.
    pub ledger: Option<FileInfo>,
    /// By name. Among a snapshot's layers they follow the counted ones.
    pub imported: Vec<Shelved>,
    /// The rules that every layer hides, each with a count of 1.
    pub blocked: Option<Shelved>,
}

/// A set of rules that is only ever written whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shelved {
    /// The generation that wrote it, which starts its keys in RocksDB.
    pub shelf: u64,
    pub layer: LayerInfo,
}

/// Which derived layers a store keeps current.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinSettings {
    /// The highest order to derive: 2 or 3. Order 1 removes the derived layers.
    pub order: usize,
    /// Only visible rules with at least this count compose.
    pub min_count: u64,
    /// A change that would take the derived layers together past this many rules is refused.
    pub max_rules: u64,
}

impl Default for JoinSettings {
    fn default() -> Self {
        JoinSettings { order: 2, min_count: 2, max_rules: 500_000_000 }
    }
}

/// A large base that is seldom written, and a small overlay that each change writes anew.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stack<T> {
    pub base: Option<T>,
    pub overlay: Option<T>,
    /// Items written to overlays since the base was. Once that passes the base's size, a new base
    /// costs less than going on.
    pub rewritten: u64,
}

impl<T> Default for Stack<T> {
    fn default() -> Self {
        Stack { base: None, overlay: None, rewritten: 0 }
    }
}

impl<T> Stack<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.base.iter().chain(&self.overlay)
    }
}

impl Manifest {
    pub fn path(store: &Path) -> PathBuf {
        store.join(INDEX_FOLDER).join("manifest")
    }

    /// `None` if there is no manifest.
    pub fn read(store: &Path) -> Result<Option<Manifest>> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let path = Self::path(store);
        match std::fs::read(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
            bytes => unseal(&bytes.doing("read", &path)?, &path).map(Some),
        }
    }

    pub fn derived_rules(&self) -> u64 {
        self.layers.iter().skip(1).map(|layer| layer.tally.rules).sum()
    }

    /// The counted layers, and then the imported.
    pub fn all_layers(&self) -> impl Iterator<Item = &LayerInfo> {
        self.layers.iter().chain(self.imported.iter().map(|it| &it.layer))
    }

    #[inline]
    pub fn layer(&self, position: usize) -> &LayerInfo {
        let imported = || &self.imported[position - self.layers.len()].layer;
        self.layers.get(position).unwrap_or_else(imported)
    }

    pub fn files(&self) -> impl Iterator<Item = FileInfo> {
        let layers = self.all_layers().chain(self.blocked.iter().map(|it| &it.layer));
        let segments = layers.flat_map(|layer| layer.segments.iter());
        let dictionaries = self.vocabulary.iter().map(|dictionary| dictionary.file);
        segments.map(|segment| segment.file).chain(dictionaries).chain(self.ledger)
    }
}

fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<{ 1 << 30 }>()
}

/// The magic, a checksum of the rest, the format, and the value. Every format keeps this envelope,
/// so that a newer store can be told from a damaged one.
#[cfg(feature = "store")]
pub fn seal(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut rest = FORMAT.to_le_bytes().to_vec();
    bincode::serde::encode_into_std_write(value, &mut rest, encoding())
        .map_err(|error| Error::Limit(format!("cannot encode the store's metadata: {error}")))?;
    Ok([&MAGIC[..], &crc32fast::hash(&rest).to_le_bytes(), &rest].concat())
}

pub fn unseal<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T> {
    let parts = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    let sound = parts.filter(|(sum, rest)| u32::from_le_bytes(**sum) == crc32fast::hash(rest));
    let Some((format, value)) = sound.and_then(|(_, rest)| rest.split_first_chunk()) else {
        return Err(Error::damaged(path, "its checksum is wrong"));
    };
    let found = u32::from_le_bytes(*format);
    if found > FORMAT {
        return Err(Error::NewerFormat { path: path.to_owned(), found, supported: FORMAT });
    }
    // A format only adds fields at the end, and a zero byte decodes as an empty one.
    let decoded = bincode::serde::decode_from_slice(&[value, &[0; 8]].concat(), encoding());
    decoded.map(|(value, _)| value).map_err(|error| Error::damaged(path, error))
}
