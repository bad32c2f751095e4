//! The archives that a question is put to, and their excerpts.

use std::ops::Range;

use entaildb_index::documents::Archive;
use entaildb_index::{Index, Snapshot};
use entaildb_language::{Parser, Tree};
use entaildb_rule::{Error, Result};

use super::Place;
use super::candidates::candidates;
use super::excerpt::Excerpt;

pub struct Shelf<'a> {
    pub index: &'a Index,
    pub parser: &'a Parser,
    pub archives: Vec<Archive<'a>>,
}

impl<'a> Shelf<'a> {
    /// That of all layers whose weight is not 0.
    pub fn of_store(index: &'a Index, parser: &'a Parser) -> Self {
        let Snapshot { manifest, layers, .. } = &*index.snapshot;
        let consulted = (manifest.layers.iter().zip(layers))
            .filter(|(info, _)| manifest.settings.weight(&info.name) > 0.0);
        Shelf {
            index,
            parser,
            archives: consulted.flat_map(|(_, layer)| layer.archives()).collect(),
        }
    }

    fn excerpt(&self, archive: usize, sentences: Range<usize>) -> Result<Excerpt> {
        let excerpt = Excerpt::of(&self.archives[archive], sentences, self.parser);
        self.index.snapshot.intact()?;
        excerpt.ok_or_else(|| {
            Error::Invalid("a stored sentence cannot be read; import its documents again".into())
        })
    }

    /// All sentences in the order of the documents, so many to an excerpt.
    pub fn all(&self, size: usize) -> impl Iterator<Item = Result<Excerpt>> {
        self.archives.iter().map(Archive::sentences).enumerate().flat_map(
            move |(archive, count)| {
                let starts = (0..count).step_by(size);
                starts.map(move |start| self.excerpt(archive, start..count.min(start + size)))
            },
        )
    }

    /// Those that may bear on some sentences, the likeliest first.
    pub fn likeliest(&self, asked: &[Tree]) -> Result<impl Iterator<Item = Result<Excerpt>>> {
        Ok(candidates(self.index, &self.archives, asked)?
            .into_iter()
            .map(|(archive, sentence)| self.excerpt(archive, sentence..sentence + 1)))
    }
}

/// The `most` stored sentences that are likeliest to entail a hypothesis.
pub fn likeliest_stored(
    index: &Index,
    parser: &Parser,
    hypothesis: &[Tree],
    most: usize,
) -> Result<Vec<(Tree, Place)>> {
    let shelf = Shelf::of_store(index, parser);
    let own = |mut excerpt: Excerpt| excerpt.trees.pop().zip(excerpt.places.pop());
    shelf
        .likeliest(hypothesis)?
        .take(most)
        .filter_map(|excerpt| excerpt.map(own).transpose())
        .collect()
}
