//! Changing a layer of documents. Its files are kept and copied as [those of facts](crate::facts) are.

use entaildb_index::documents::{Document, encode};
use entaildb_index::facts::FactsInfo;
use entaildb_index::layer::LayerInfo;
use entaildb_index::{Layer, LayerKind};
use entaildb_rule::{Error, Result};
use hashbrown::{HashMap, HashSet};

use crate::import::OnConflict;
use crate::transaction::Transaction;

fn sentences(documents: &[Document]) -> u64 {
    documents.iter().map(|document| document.sentences.len() as u64).sum()
}

impl Transaction<'_> {
    fn write_documents(&self, documents: &[Document]) -> Result<FactsInfo> {
        self.write_with_copy(encode(documents)?, sentences(documents))
    }

    /// Makes documents a layer, or adds them to it. Gives its size, or `None` if nothing changed.
    pub fn import_documents(
        &mut self,
        name: &str,
        mut documents: Vec<Document>,
        on_conflict: OnConflict,
    ) -> Result<Option<u64>> {
        let before = self.next.clone();
        if let Ok((old, layer)) = before.layer_named(name).map(|position| before.layer(position)) {
            let mut held = HashMap::new();
            for archive in layer.archives() {
                held.extend(archive.entries().map(|(identity, digest, _)| (identity, digest)));
            }
            let is_held = |new: &Document| held.get(&new.identity) == Some(&new.digest);
            let appends = on_conflict == OnConflict::Append;
            if documents.iter().all(is_held) && (appends || documents.len() == held.len()) {
                self.abandon();
                return Ok(None);
            }
            match on_conflict {
                OnConflict::Refuse => return Err(Error::LayerExists(name.to_owned())),
                OnConflict::Replace => self.clear(old)?,
                OnConflict::Append => {
                    documents.retain(|new| !is_held(new));
                    return match documents.iter().any(|new| held.contains_key(&new.identity)) {
                        true => self.fold_documents(old, layer, documents).map(Some),
                        false => self.append_documents(old, layer, documents).map(Some),
                    };
                }
            }
        }
        self.put_base(name, LayerKind::Documents, self.write_documents(&documents)?).map(Some)
    }

    fn append_documents(
        &mut self,
        old: &LayerInfo,
        layer: &Layer,
        new: Vec<Document>,
    ) -> Result<u64> {
        let added = sentences(&new);
        let Some(rewritten) = crate::facts::rewritten_with(old, added) else {
            return self.fold_documents(old, layer, new);
        };
        let overlay = layer.archives().skip(1).flat_map(|archive| archive.documents());
        let overlay: Vec<_> = overlay.chain(new).collect();
        self.next.intact()?;
        self.clear_facts(old.facts.overlay.iter())?;
        self.put_overlay(old, self.write_documents(&overlay)?, rewritten, added)
    }

    /// Writes a layer's documents and some more as one base. A new version takes the old one's place.
    pub fn fold_documents(
        &mut self,
        old: &LayerInfo,
        layer: &Layer,
        new: Vec<Document>,
    ) -> Result<u64> {
        self.check_room_to_fold(old)?;
        let renewed: HashSet<_> = new.iter().map(|document| document.identity).collect();
        let held = layer.archives().flat_map(|archive| archive.documents());
        let all: Vec<_> =
            held.filter(|held| !renewed.contains(&held.identity)).chain(new).collect();
        self.next.intact()?;
        self.clear_facts(old.facts.iter())?;
        self.put_base(&old.name, LayerKind::Documents, self.write_documents(&all)?)
    }
}
