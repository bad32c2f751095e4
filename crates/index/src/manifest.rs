//! The small file that names everything in one generation of a store.

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use entaildb_rule::error::Context;
use entaildb_rule::{Case, Result};
use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::envelope::{Stored, unseal};
use crate::layer::{LayerInfo, LayerKind};
use crate::mapped::FileInfo;
use crate::vocabulary::DictionaryInfo;

/// The folder of a store that readers need.
pub const INDEX_FOLDER: &str = "index";
/// The folder of its RocksDB database.
pub const COUNTS_FOLDER: &str = "counts";

/// The position of `order1` among the layers.
pub const ORDER1: usize = 0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// What a release must know of to read this store rightly. See [`super::envelope`].
    pub requires: BTreeSet<String>,
    /// Random, and the same in all generations and copies of a store.
    pub identity: u64,
    pub generation: u64,
    pub settings: Settings,
    pub case: Case,
    /// Whether any rule has ever had several premises.
    pub has_premises: bool,
    pub join: Option<JoinSettings>,
    pub vocabulary: Stack<DictionaryInfo>,
    /// `order1`, then the derived layers by order, then the others by name.
    pub layers: Vec<LayerInfo>,
    /// The last generation that added postings, with which each of their families is stamped.
    pub posted: u64,
    /// A copy of the record of loaded files, for repairs.
    pub ledger: Option<FileInfo>,
    /// The rules that every layer hides, each with a count of 1.
    pub blocked: Option<LayerInfo>,
}

impl Stored for Manifest {
    type Format2 = super::format2::Manifest;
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

    pub fn order1(&self) -> &LayerInfo {
        &self.layers[ORDER1]
    }

    /// The positions of the derived layers. Each one's order is its position plus 1.
    pub fn derived(&self) -> Range<usize> {
        let count = self.layers.iter().filter(|layer| layer.kind == LayerKind::Derived).count();
        ORDER1 + 1..ORDER1 + 1 + count
    }

    pub fn derived_rules(&self) -> u64 {
        self.layers[self.derived()].iter().map(|layer| layer.tally.rules).sum()
    }

    /// Puts these layers in place of the derived ones from a position on.
    pub fn replace_derived(&mut self, first: usize, layers: Vec<LayerInfo>) {
        let end = self.derived().end;
        self.layers.splice(first..end, layers);
    }

    /// Adds a layer that is neither counted nor derived, or replaces the one of its name.
    pub fn put_layer(&mut self, layer: LayerInfo) {
        let first = self.derived().end;
        match self.layers[first..].binary_search_by(|other| other.name.cmp(&layer.name)) {
            Ok(at) => self.layers[first + at] = layer,
            Err(at) => self.layers.insert(first + at, layer),
        }
        self.weigh_layers();
    }

    /// Makes the settings have a weight for each layer that has a name of its own, and no others.
    pub fn weigh_layers(&mut self) {
        let named = &self.layers[self.derived().end..];
        self.settings.weigh_only(named.iter().map(|layer| &layer.name[..]));
    }

    /// The sets of rules that RocksDB holds too: the counted, the scored and the blocked ones.
    pub fn stored(&self) -> impl Iterator<Item = &LayerInfo> {
        self.layers.iter().filter(|layer| layer.kind.has_stored_rules()).chain(&self.blocked)
    }

    pub fn files(&self) -> impl Iterator<Item = FileInfo> {
        let layers = self.layers.iter().chain(&self.blocked);
        let segments = layers.flat_map(|layer| layer.segments.iter());
        let dictionaries = self.vocabulary.iter().map(|dictionary| dictionary.file);
        let facts = self.layers.iter().flat_map(|layer| layer.facts.iter()).map(|part| part.file);
        segments.map(|segment| segment.file).chain(facts).chain(dictionaries).chain(self.ledger)
    }
}
