//! Reading a few sentences apart from their document.
//!
//! A pronoun that fits two people in the document may fit just one in an excerpt. So references are
//! worked out once, on the whole, and an excerpt is told them.

use std::ops::Range;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Graph, Id, Kind};
use crate::tree::{Node, Tree};
use crate::words::Class;

/// That a pronoun, a short name or "the bank" stands for an earlier phrase.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub word: Node,
    /// How many sentences earlier that is.
    pub back: usize,
    pub antecedent: Node,
}

impl<'t> Graph<'t> {
    fn is_mention(&self, id: Id) -> bool {
        let phrase = &self[id];
        phrase.predication.is_none()
            && match phrase.kind {
                Kind::Pronoun(_) => self.tree(id).points_elsewhere(phrase.node),
                kind => matches!(kind, Kind::Name | Kind::Noun),
            }
    }

    /// A group's alias is its members, which its own sentence shows.
    fn may_refer(&self, id: Id) -> bool {
        self.is_mention(id)
            && !(self[id].class.contains(Class::COLLECTION) && self[id].stated().next().is_some())
    }

    /// What a phrase stands for in the end.
    pub fn referent(&self, id: Id) -> Id {
        self[id].alias.filter(|_| self.may_refer(id)).map_or(id, |alias| self.referent(alias))
    }

    /// All references, each with its sentence.
    pub fn references(&self) -> impl Iterator<Item = (usize, Reference)> {
        (0..self.phrases.len()).filter(|&id| self.may_refer(id)).filter_map(|id| {
            let (phrase, alias) = (&self[id], &self[self[id].alias?]);
            let back = phrase.sentence - alias.sentence;
            Some((phrase.sentence, Reference { word: phrase.node, back, antecedent: alias.node }))
        })
    }

    /// Adds a text whose references are these and no others, each with its sentence's position in it.
    pub fn add_excerpt(
        &mut self,
        trees: &'t [Tree],
        references: &[(usize, Reference)],
    ) -> Range<usize> {
        let (first, sentences) = (self.phrases.len(), self.add_text(trees));
        let mentions: Vec<_> =
            (first..self.phrases.len()).filter(|&id| self.is_mention(id)).collect();
        let place = |id: Id| (self[id].sentence - sentences.start, self[id].node);
        let by_place: HashMap<_, _> = mentions.iter().rev().map(|&id| (place(id), id)).collect();
        let antecedents: HashMap<_, _> = references
            .iter()
            .map(|&(sentence, own)| ((sentence, own.word), (sentence - own.back, own.antecedent)))
            .collect();
        let alias = |id: Id| by_place.get(antecedents.get(&place(id))?).copied();
        let aliases: Vec<_> =
            mentions.iter().filter(|&&id| self.may_refer(id)).map(|&id| (id, alias(id))).collect();
        aliases.into_iter().for_each(|(id, alias)| self.phrases[id].alias = alias);
        for id in mentions {
            if let Kind::Pronoun(_) = self[id].kind {
                let known =
                    self[id].alias.map(|_| xxh3_64(self[self.referent(id)].word.as_bytes()) | 1);
                self.phrases[id].kind = Kind::Pronoun(known.unwrap_or((id as u64 + 1) << 1));
            }
        }
        sentences
    }
}
