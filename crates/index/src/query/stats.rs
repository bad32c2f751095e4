use entaildb_rule::Case;
use entaildb_rule::packed::Kind;
use serde::Serialize;

use crate::envelope::FORMAT;
use crate::{Index, JoinSettings, LayerKind};

/// What a store holds. All of it comes from the manifest, with no scan.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// The version of the files' layout.
    pub format: u32,
    /// The number of changes committed.
    pub generation: u64,
    /// `order1`, then any derived layers, then the imported ones by name.
    pub layers: Vec<LayerStats>,
    /// Rules on the list of blocked ones, whether or not a layer has them.
    pub blocked: u64,
    /// Distinct heads ever loaded.
    pub heads: u32,
    /// Distinct roles ever loaded.
    pub roles: u32,
    /// Distinct constants ever loaded.
    pub constants: u32,
    /// Whether it tells capitals from small letters.
    pub case: Case,
    /// See [`Settings::prior`](crate::Settings::prior).
    pub prior: f64,
    /// See [`Settings::prune_below`](crate::Settings::prune_below).
    pub prune_below: u64,
    /// The join that the store keeps current.
    pub join: Option<JoinSettings>,
    /// The size of the files that readers map.
    pub index_bytes: u64,
}

/// What one layer holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LayerStats {
    /// Such as `order1`.
    pub name: String,
    /// Where its rules come from.
    pub kind: LayerKind,
    /// Whether it was imported, and so can be dropped.
    pub imported: bool,
    /// Whether it was imported by a mapping that gives wrong conclusions, and should be imported again.
    #[serde(skip)]
    pub is_outdated: bool,
    /// What the layer's scores are multiplied by.
    pub weight: f64,
    /// Rules, hidden ones included.
    pub rules: u64,
    /// Facts, in a layer of them; sentences, in a layer of documents.
    pub facts: u64,
    /// Rules that `prune-below` hides, or that are blocked.
    pub hidden: u64,
    /// Groups with a visible rule.
    pub groups: u64,
    /// The sum of all counts.
    pub count: u128,
    /// Rules changed since the layer was last written whole.
    pub overlay_rules: u64,
}

impl Index {
    /// What the store holds.
    pub fn stats(&self) -> Stats {
        let manifest = &self.snapshot.manifest;
        let [heads, roles, constants] = Kind::ALL.map(|kind| self.snapshot.vocabulary.len(kind));
        let layers =
            manifest.layers.iter().zip(&self.snapshot.layers).map(|(layer, mapped)| LayerStats {
                name: layer.name.clone(),
                kind: layer.kind,
                is_outdated: layer.is_outdated,
                imported: layer.kind.is_imported(),
                facts: layer.fact_count,
                weight: manifest.settings.weight(&layer.name),
                rules: layer.tally.rules,
                hidden: layer.tally.hidden,
                groups: layer.tally.groups,
                count: mapped.if_counted(layer.tally.count),
                overlay_rules: layer.segments.overlay.as_ref().map_or(0, |overlay| overlay.rules()),
            });
        Stats {
            format: FORMAT,
            generation: manifest.generation,
            layers: layers.collect(),
            blocked: manifest.blocked.as_ref().map_or(0, |list| list.tally.rules),
            heads,
            roles,
            constants,
            case: manifest.case,
            prior: manifest.settings.prior(),
            prune_below: manifest.settings.prune_below(),
            join: manifest.join,
            index_bytes: manifest.files().map(|file| file.bytes()).sum(),
        }
    }
}
