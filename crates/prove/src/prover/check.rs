//! Checking a proof, apart from the search that found it.

use std::ops::Range;

use entaildb_language::graph::Id;
use entaildb_language::quantifier::Force;
use hashbrown::{HashMap, HashSet};

use super::{Basis, Prover, StepId};

impl Prover<'_, '_, '_> {
    /// What is wrong with a proof of some sentences that the search took to hold.
    pub fn flaw(&self, proof: StepId, sentences: Range<usize>) -> Option<String> {
        self.unpaid_word(proof, sentences).or_else(|| self.split_participant(proof))
    }

    /// Every word of a claim must be in a phrase that a step of the proof is about.
    fn unpaid_word(&self, proof: StepId, sentences: Range<usize>) -> Option<String> {
        let (graph, mut paid, mut whole) = (self.graph, Vec::<Id>::new(), HashSet::new());
        for step in self.walk(proof) {
            let claimed = if step.pair.backward { step.pair.given } else { step.pair.wanted };
            match step.basis {
                Basis::Parts => {}
                Basis::SameWords if graph.sentences[graph[claimed].sentence].root == claimed => {
                    _ = whole.insert(graph[claimed].sentence)
                }
                // A word may come free only where more words say less: under a negation, or after "or".
                Basis::LeftOut if !step.pair.backward => {}
                Basis::Unmatched | Basis::InRule if step.pair.backward => {}
                Basis::SameWords | Basis::LeftOut | Basis::Unmatched => {
                    paid.extend(graph.below(claimed))
                }
                Basis::Words
                | Basis::Link { .. }
                | Basis::Rules(_)
                | Basis::Arguments
                | Basis::InRule => paid.push(claimed),
            }
        }
        let paid: HashSet<_> = paid
            .into_iter()
            .flat_map(|id| graph[id].words.iter().map(move |&word| (graph[id].sentence, word)))
            .collect();
        sentences.filter(|sentence| !whole.contains(sentence)).find_map(|sentence| {
            let tree = graph.sentences[sentence].tree;
            let unpaid = tree
                .nodes()
                .find(|&word| !paid.contains(&(sentence, word)) && !tree.is_empty_word(word))?;
            Some(format!("nothing accounts for `{}`", tree.form(unpaid)))
        })
    }

    /// The man of "a man sang and danced" must be one man in the text.
    fn split_participant(&self, proof: StepId) -> Option<String> {
        let (graph, mut matched) = (self.graph, HashMap::new());
        let identity = |id: Id| graph[id].alias.unwrap_or(id);
        let is_definite = |id: Id| {
            graph[id].quantifier.is_some_and(|quantifier| {
                matches!(quantifier.force, Force::The | Force::All | Force::Generic)
            })
        };
        let steps = self
            .walk(proof)
            .into_iter()
            .filter(|step| matches!(step.basis, Basis::Arguments) && !step.pair.backward);
        steps
            .filter(|step| {
                !is_definite(step.pair.wanted) && !graph[step.pair.given].is_coordination()
            })
            .find_map(|step| {
                let (given, wanted) = (identity(step.pair.given), step.pair.wanted);
                let other = *matched.entry(wanted).or_insert(given);
                let is_same = other == given
                    || graph[other].word == graph[given].word
                        && (is_definite(given) || is_definite(other));
                (!is_same).then(|| {
                    format!(
                        "`{}` would be both `{}` and `{}`",
                        graph.text(wanted),
                        graph.text(other),
                        graph.text(given)
                    )
                })
            })
    }
}
