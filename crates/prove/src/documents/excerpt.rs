//! A stored sentence, with the earlier ones that its pronouns and short names need.

use std::collections::BTreeMap;

use entaildb_index::documents::Archive;
use entaildb_language::graph::{Graph, Reference};
use entaildb_language::kept::Kept;
use entaildb_language::{Parser, Tree};

use super::Place;
use crate::pair::Case;

pub struct Excerpt {
    /// In the order of the document, so that the sentence itself is the last.
    pub trees: Vec<Tree>,
    pub places: Vec<Place>,
    references: Vec<(usize, Reference)>,
}

impl Excerpt {
    /// `None` if a record cannot be read.
    pub fn of(archive: &Archive<'_>, sentence: usize, parser: &Parser) -> Option<Excerpt> {
        let read = |number: usize| Kept::from_record(archive.record(number));
        let own = read(sentence)?;
        let mut references: Vec<_> =
            own.refers.iter().map(|&reference| (sentence, reference)).collect();
        let (mut kept, mut followed) = (BTreeMap::from([(sentence, own)]), 0);
        while let Some(&(from, reference)) = references.get(followed) {
            let number = from.checked_sub(reference.back)?;
            let earlier = read(number)?;
            let further = earlier.refers.iter().find(|next| next.word == reference.antecedent);
            references.extend(further.map(|&next| (number, next)));
            kept.insert(number, earlier);
            followed += 1;
        }
        let position = |number: usize| kept.range(..number).count();
        let renumbered = |(from, reference): (usize, Reference)| {
            let back = position(from) - position(from - reference.back);
            (position(from), Reference { back, ..reference })
        };
        Some(Excerpt {
            references: references.into_iter().map(renumbered).collect(),
            trees: kept.values().map(|kept| kept.tree(parser)).collect::<Option<_>>()?,
            places: kept
                .into_values()
                .map(|Kept { file, line, .. }| Place { file, line })
                .collect(),
        })
    }

    pub fn against<'t>(&'t self, claim: &'t [Tree]) -> Case<'t> {
        let mut graph = Graph::default();
        graph.add_excerpt(&self.trees, &self.references);
        Case::against(graph, claim)
    }
}
