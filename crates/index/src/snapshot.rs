//! One generation of a store, mapped.

use std::path::Path;
use std::sync::Arc;

use entaildb_rule::amount::Score;
use entaildb_rule::{Error, LOCK_FILE, Result};

use crate::facts::FactFile;
use crate::layer::LayerInfo;
use crate::manifest::{COUNTS_FOLDER, INDEX_FOLDER, ORDER1};
use crate::mapped::{FileInfo, Mapped};
use crate::segment::{Segment, SegmentInfo};
use crate::vocabulary::{Dictionary, DictionaryInfo};
use crate::{Layer, LayerKind, Manifest, Visibility, Vocabulary};

#[derive(Default)]
pub struct Snapshot {
    pub manifest: Manifest,
    pub vocabulary: Vocabulary,
    /// In the manifest's order.
    pub layers: Vec<Layer>,
    pub blocked: Layer,
    /// Every file that the manifest names.
    pub files: Vec<Arc<Mapped>>,
}

impl Snapshot {
    /// The store's latest generation: `previous` itself if that is still it.
    pub fn latest(store: &Path, previous: &Arc<Snapshot>) -> Result<Arc<Snapshot>> {
        let mut manifest = Self::read_manifest(store)?;
        loop {
            if manifest == previous.manifest && previous.intact().is_ok() {
                return Ok(Arc::clone(previous));
            }
            let error = match Snapshot::open(manifest.clone(), &store.join(INDEX_FOLDER), previous)
            {
                Ok(snapshot) => return Ok(Arc::new(snapshot)),
                Err(error) => error,
            };
            // A writer may have published, and removed the old files, since the manifest was read.
            let newer = Self::read_manifest(store)?;
            if newer == manifest {
                return Err(error);
            }
            manifest = newer;
        }
    }

    fn read_manifest(store: &Path) -> Result<Manifest> {
        Manifest::read(store)?.ok_or_else(|| {
            if store.join(LOCK_FILE).exists() && store.join(COUNTS_FOLDER).exists() {
                Error::damaged(&Manifest::path(store), "it is missing")
            } else {
                Error::NoStore(store.to_owned())
            }
        })
    }

    /// Maps the manifest's files from `folder`, but shares those that `previous` has.
    pub fn open(manifest: Manifest, folder: &Path, previous: &Snapshot) -> Result<Snapshot> {
        let mut files = Vec::new();
        let mut map = |info: FileInfo| {
            let shared = previous.files.iter().find(|it| it.info() == info && it.intact().is_ok());
            let file = match shared {
                Some(file) => Arc::clone(file),
                None => Arc::new(Mapped::open(folder, info)?),
            };
            files.push(Arc::clone(&file));
            Ok::<_, Error>(file)
        };
        let mut dictionary = |info: &Option<DictionaryInfo>| {
            info.as_ref()
                .map(|info| map(info.file).map(|file| Dictionary::new(file, info.tables)))
                .transpose()
        };
        let vocabulary = Vocabulary {
            base: dictionary(&manifest.vocabulary.base)?,
            overlay: dictionary(&manifest.vocabulary.overlay)?,
            case: manifest.case,
        };
        manifest.ledger.map(&mut map).transpose()?;
        let mut layer = |info: &LayerInfo, visibility| {
            let mut segment = |info: &Option<SegmentInfo>| {
                let open = |info: &SegmentInfo| {
                    Ok(Segment { file: map(info.file)?, shards: info.shards[..].into() })
                };
                info.as_ref().map::<Result<_>, _>(open).transpose()
            };
            let (base, overlay) = (segment(&info.segments.base)?, segment(&info.segments.overlay)?);
            let files: Vec<_> =
                info.facts.iter().map(|part| map(part.file)).collect::<Result<_>>()?;
            let (facts, documents) = match info.kind {
                LayerKind::Documents => (Vec::new(), files),
                _ => (files.into_iter().map(FactFile).collect(), Vec::new()),
            };
            Ok::<_, Error>(Layer {
                documents,
                base,
                overlay,
                lowered: info.lowered,
                visibility,
                kind: info.kind,
                facts,
            })
        };
        let blocked = manifest.blocked.as_ref().map(|list| layer(list, Visibility::default()));
        let blocked = blocked.transpose()?.unwrap_or_default();
        let visibility = |kind| match kind {
            LayerKind::Counted => Visibility {
                prune_below: manifest.settings.prune_below(),
                blocked: blocked.base.clone(),
            },
            // The join has left blocked rules out.
            LayerKind::Derived | LayerKind::Facts | LayerKind::Documents => Visibility::default(),
            LayerKind::Scored => Visibility { prune_below: 0, blocked: blocked.base.clone() },
        };
        let layers = manifest.layers.iter().map(|info| layer(info, visibility(info.kind)));
        let layers: Vec<_> = layers.collect::<Result<_>>()?;
        if manifest.layers.is_empty() {
            return Err(Error::damaged(folder, "its manifest names no layer"));
        }
        Ok(Snapshot { manifest, vocabulary, layers, blocked, files })
    }

    pub fn layer(&self, position: usize) -> (&LayerInfo, &Layer) {
        (&self.manifest.layers[position], &self.layers[position])
    }

    pub fn order1(&self) -> &Layer {
        &self.layers[ORDER1]
    }

    /// As [`Manifest::stored`], with each set's rules.
    pub fn stored(&self) -> impl Iterator<Item = (&LayerInfo, &Layer)> {
        let layers = self.layers.iter().filter(|layer| layer.kind.has_stored_rules());
        self.manifest.stored().zip(layers.chain([&self.blocked]))
    }

    /// Hides the blocked rules, and no others.
    pub fn blocking(&self) -> Visibility {
        Visibility { prune_below: 0, blocked: self.blocked.base.clone() }
    }

    /// What the counts of a layer's group are divided by.
    #[inline(always)]
    pub fn divisor(&self, layer: &Layer, total: u128) -> f64 {
        match layer.kind {
            LayerKind::Counted | LayerKind::Derived => self.manifest.settings.divisor(total),
            LayerKind::Scored | LayerKind::Facts | LayerKind::Documents => Score::PARTS,
        }
    }

    /// This snapshot with an edit to its manifest, whose new files are in `folder`.
    pub fn edited(&self, folder: &Path, edit: impl FnOnce(&mut Manifest)) -> Result<Snapshot> {
        self.intact()?;
        let mut manifest = self.manifest.clone();
        edit(&mut manifest);
        Snapshot::open(manifest, folder, self)
    }

    /// Fails if any read so far has met damage, in which case what was read means nothing.
    #[inline]
    pub fn intact(&self) -> Result<()> {
        self.files.iter().try_for_each(|file| file.intact())
    }

    /// The position of a layer.
    pub fn layer_named(&self, name: &str) -> Result<usize> {
        let names = || self.manifest.layers.iter().map(|layer| layer.name.as_str());
        names().position(|known| known.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let known = names().collect::<Vec<_>>().join(", ");
            Error::Invalid(format!("the store has no layer `{name}`; it has {known}"))
        })
    }
}
