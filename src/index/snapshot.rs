//! One generation of a store, mapped.

use std::path::Path;
use std::sync::Arc;

use super::manifest::{COUNTS_FOLDER, INDEX_FOLDER, LOCK_FILE};
use super::mapped::{FileInfo, Mapped};
use super::segment::{Segment, SegmentInfo};
use super::vocabulary::{Dictionary, DictionaryInfo};
use super::{Layer, Manifest, Vocabulary};
use crate::{Error, Result};

#[derive(Default)]
pub struct Snapshot {
    pub manifest: Manifest,
    pub vocabulary: Vocabulary,
    pub layers: Vec<Layer>,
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
        };
        manifest.ledger.map(&mut map).transpose()?;
        let mut segment = |info: &Option<SegmentInfo>| {
            let open = |info: &SegmentInfo| {
                Ok(Segment { file: map(info.file)?, shards: info.shards[..].into() })
            };
            info.as_ref().map::<Result<_>, _>(open).transpose()
        };
        let layers = manifest.layers.iter().enumerate().map(|(position, info)| {
            Ok(Layer {
                base: segment(&info.segments.base)?,
                overlay: segment(&info.segments.overlay)?,
                lowered: info.lowered,
                visibility: manifest.settings.visibility(position),
            })
        });
        let layers: Vec<_> = layers.collect::<Result<_>>()?;
        if layers.is_empty() {
            return Err(Error::damaged(folder, "its manifest names no layer"));
        }
        Ok(Snapshot { manifest, vocabulary, layers, files })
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
