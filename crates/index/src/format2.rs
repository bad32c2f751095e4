//! The manifest of formats 1 and 2, whose fields stand by position. None of this may change.
//!
//! The types that it shares with today's manifest must be copied here before they do.

use entaildb_rule::Case;
use serde::Deserialize;

use crate::Settings;
use crate::layer::{LayerInfo, LayerKind, Tally};
use crate::manifest::{self, JoinSettings, Stack};
use crate::mapped::FileInfo;
use crate::segment::SegmentInfo;
use crate::vocabulary::DictionaryInfo;

#[derive(Deserialize)]
pub struct Manifest {
    identity: u64,
    generation: u64,
    settings: Settings,
    join: Option<JoinSettings>,
    vocabulary: Stack<DictionaryInfo>,
    /// `order1`, then the derived layers.
    layers: Vec<Layer>,
    posted: u64,
    ledger: Option<FileInfo>,
    imported: Vec<Shelved>,
    blocked: Option<Shelved>,
}

#[derive(Deserialize)]
struct Shelved {
    shelf: u64,
    layer: Layer,
}

#[derive(Deserialize)]
struct Layer {
    name: String,
    segments: Stack<SegmentInfo>,
    lowered: bool,
    tally: Tally,
}

impl Layer {
    fn of_kind(self, kind: LayerKind, shelf: u64) -> LayerInfo {
        let Layer { name, segments, lowered, tally } = self;
        // Only its name tells where a layer of these formats came from.
        let is_lexical = ["wordnet", "verbocean", "ppdb", "moses"].contains(&&name[..]);

        LayerInfo {
            name,
            kind,
            is_lexical,

            is_outdated: is_lexical,
            shelf,
            segments,
            lowered,
            tally,
            ..LayerInfo::default()
        }
    }
}

impl From<Manifest> for manifest::Manifest {
    fn from(old: Manifest) -> Self {
        let kinds =
            std::iter::once(LayerKind::Counted).chain(std::iter::repeat(LayerKind::Derived));
        let orders = old.layers.into_iter().zip(kinds).map(|(layer, kind)| layer.of_kind(kind, 0));
        let imported = old
            .imported
            .into_iter()
            .map(|Shelved { shelf, layer }| layer.of_kind(LayerKind::Scored, shelf));
        manifest::Manifest {
            case: Case::Fold,
            has_premises: false,
            requires: Default::default(),
            identity: old.identity,
            generation: old.generation,
            settings: old.settings,
            join: old.join,
            vocabulary: old.vocabulary,
            layers: orders.chain(imported).collect(),
            posted: old.posted,
            ledger: old.ledger,
            blocked: old
                .blocked
                .map(|Shelved { shelf, layer }| layer.of_kind(LayerKind::Counted, shelf)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_collection_of_words_is_outdated() {
        let is_outdated = |name: &str| {
            let LayerInfo { segments, lowered, tally, .. } = LayerInfo::default();
            let layer = Layer { name: name.into(), segments, lowered, tally };
            layer.of_kind(LayerKind::Scored, 1).is_outdated
        };
        assert_eq!(["wordnet", "ppdb", "scored"].map(is_outdated), [true, true, false]);
    }
}
