//! A stored sentence, with the earlier ones that its pronouns and short names need.

use std::collections::BTreeMap;
use std::ops::Range;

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
    /// The positions of those that are not there only to be referred to.
    pub own: Range<usize>,
    references: Vec<(usize, Reference)>,
}

impl Excerpt {
    /// Of some sentences in a row. `None` if a record cannot be read.
    pub fn of(archive: &Archive<'_>, sentences: Range<usize>, parser: &Parser) -> Option<Excerpt> {
        let read = |number: usize| Kept::from_record(archive.record(number));
        let mut kept = sentences
            .clone()
            .map(|number| Some((number, read(number)?)))
            .collect::<Option<BTreeMap<_, _>>>()?;
        let own = kept.iter().flat_map(|(&number, own)| {
            own.refers.iter().map(move |&reference| (number, reference))
        });
        let mut references: Vec<_> = own.collect();
        let mut followed = 0;
        while let Some(&(from, reference)) = references.get(followed) {
            let number = from.checked_sub(reference.back)?;
            if number < sentences.start {
                let earlier = read(number)?;
                let further = earlier.reference_of(reference.antecedent);
                references.extend(further.map(|&next| (number, next)));
                kept.insert(number, earlier);
            }
            followed += 1;
        }
        let numbers: Vec<_> = kept.keys().copied().collect();
        let position = |number: usize| numbers.partition_point(|&other| other < number);
        let renumbered = |(from, reference): (usize, Reference)| {
            let back = position(from) - position(from - reference.back);
            (position(from), Reference { back, ..reference })
        };
        Some(Excerpt {
            own: position(sentences.start)..numbers.len(),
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
