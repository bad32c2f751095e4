//! The facts that a sentence states or implies.

use entaildb_language::tags::{Features, Tag};
use entaildb_language::tree::Node;
use entaildb_language::tree::Relation::*;
use entaildb_language::truth::{self, Truth};
use entaildb_language::words::Class;

use super::events::Borrows;
use super::{Builder, Edge, Fact, Force, Id, Kind, Role};

impl Builder<'_, '_, '_> {
    /// Adds the sentence and its facts, and gives its main clauses.
    pub(super) fn sentence(&mut self, truths: &[Truth]) -> Vec<Id> {
        let (tree, predicates) = (self.tree, self.predicates);
        let is_main = |&node: &Node| {
            matches!(tree.words[node].relation, Root | Parataxis)
                && tree.words[node].tag != Tag::Punctuation
        };
        let mains: Vec<_> =
            tree.nodes().filter(is_main).map(|node| self.main_clause(node)).collect();
        let is_sure = !tree.is_question() && !tree.roots().any(|it| truth::is_fragment(tree, it));
        self.dag.facts.extend(mains.iter().map(|&vertex| Fact { vertex, is_sure }));
        for (predicate, &truth) in predicates.all.iter().zip(truths) {
            self.dag.truths.push((
                tree.word(predicate.node).into_owned(),
                truth.negated_if(predicate.negated),
            ));
            if self.embedded[predicate.node].is_some() {
                let vertex = self.event(predicate, Borrows::All);
                let vertex = if truth == Truth::False { self.dag.denial(vertex) } else { vertex };
                self.dag.facts.push(Fact {
                    vertex,
                    is_sure: truth != Truth::Unknown && self.is_about_the_real(predicate.node),
                });
            }
        }
        tree.nodes().for_each(|node| self.add_descriptions(node, truths));
        mains
    }

    /// False inside a phrase such as "no dog that barks" or "every dog that barks".
    fn is_about_the_real(&self, node: Node) -> bool {
        let tree = self.tree;
        let mut above = tree.above(node);
        let Some(noun) =
            above.find(|&it| tree.words[it].tag.is_nominal() && self.predicates.at(it).is_none())
        else {
            return true;
        };
        let quantifier = self.quantifier(noun);
        let is_doubted = |it: Node| {
            self.predicates.at(it).is_some_and(|it| it.negated)
                || matches!(tree.words[it].relation, Complement | OpenComplement | AdverbialClause)
        };
        !quantifier.negates
            && (quantifier.force == Force::The
                || (quantifier.force != Force::All && !above.any(is_doubted)))
    }

    /// "The black dog" says that the dog is black, and "Kim, the mayor" that Kim is the mayor.
    fn add_descriptions(&mut self, node: Node, truths: &[Truth]) {
        let tree = self.tree;
        let predicate =
            self.predicates.position(node).map(|at| (&self.predicates.all[at], truths[at]));
        let described = match predicate {
            // So does "Rex is a black dog", of Rex.
            Some((it, Truth::True)) if !it.negated && tree.words[node].tag.is_nominal() => {
                it.subject
            }
            _ => Some(node),
        };
        let Some((described, phrase)) =
            described.and_then(|it| Some((it, self.noun_phrases[it][0]?)))
        else {
            return;
        };
        // "Paris is the capital" also says that the capital is Paris.
        if described != node
            && [described, node].iter().all(|&it| self.quantifier(it).force == Force::The)
            && self.is_own(described, node)
        {
            let subject = Edge::new(Role::Subj, self.phrase(node, false));
            let vertex = self.word(described, Kind::Event);
            self.dag.vertices[vertex].edges.insert(0, subject);
            self.dag.facts.push(Fact { vertex, is_sure: true });
        }
        let descriptions = tree
            .children(node)
            .filter(|&it| matches!(tree.words[it].relation, Adjective | Apposition))
            .take_while(|&it| !tree.is(it, Class::PRIVATIVE));
        for child in descriptions {
            if self.quantifiers.noun_of[child].is_none() && !tree.has(child, Features::COMPARATIVE)
            {
                let vertex = self.word(child, Kind::Event);
                self.dag.vertices[vertex].edges.insert(0, Edge::new(Role::Subj, phrase));
                self.dag.facts.push(Fact { vertex, is_sure: self.is_about_the_real(child) });
            }
        }
    }
}
