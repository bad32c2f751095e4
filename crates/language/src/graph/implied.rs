//! What a sentence says without a clause for it, and the clause that says the opposite of another.

use super::sentence::Builder;
use super::{Degree, Edge, Fact, Graph, Id, Kind, Need, Phrase, Predication, Role};
use crate::quantifier::Force;
use crate::tags::Tag;
use crate::tense::Tense;
use crate::words::Class;

/// A subject of more events than this is described by its first ones, so that the graph grows linearly.
const MOST_IMPLIED: usize = 12;

fn is_place(edge: &&Edge) -> bool {
    edge.role.is(Class::PLACE | Class::NEAR) && !edge.is_time && edge.need == Need::Optional
}

impl Builder<'_, '_> {
    pub(super) fn add_implied(&mut self, facts: &mut Vec<Fact>) {
        if facts.iter().all(|fact| !fact.is_sure) {
            return;
        }
        for node in self.tree.nodes() {
            if let Some(noun) = self.built[node].filter(|&id| {
                self.graph[id].kind == Kind::Noun
                    && self.graph[id].predication.is_none()
                    && self.graph[id].quantifier.is_some()
                    && self.reading.is_real(node)
            }) {
                self.add_qualities(noun, noun, facts);
            }
        }
        for fact in facts.clone().into_iter().filter(|fact| fact.is_sure) {
            let phrase = &self.graph[fact.phrase];
            let is_plain = !phrase.is_negated()
                && !phrase.is_rigid
                && phrase.edges.iter().all(|edge| {
                    edge.need != Need::Essential || matches!(edge.role, Role::Obj | Role::Comp)
                });
            match phrase.edge(&Role::Subj).filter(|_| is_plain).map(|edge| edge.to) {
                Some(subject) if phrase.kind == Kind::Noun => {
                    self.add_qualities(fact.phrase, subject, facts)
                }
                Some(subject)
                    if self.tree.is_scene()
                        && self.graph[subject].quantifier.is_some_and(|quantifier| {
                            matches!(quantifier.force, Force::Some | Force::The)
                        }) =>
                {
                    self.describe(subject, fact.phrase, facts)
                }
                _ => {}
            }
        }
    }

    /// "The black dog" says that the dog is black, and "Rex is a black dog" that Rex is.
    fn add_qualities(&mut self, noun: Id, subject: Id, facts: &mut Vec<Fact>) {
        let (tree, phrase) = (self.tree, &self.graph[noun]);
        let tense =
            phrase.predication.as_ref().map_or(Tense::Unstated, |predication| predication.tense);
        let qualities = phrase
            .edges
            .iter()
            .filter(|edge| {
                edge.role == Role::Modifier && edge.need == Need::Optional && !phrase.is_rigid
            })
            .map(|edge| &self.graph[edge.to]);
        // A good thief need not be good.
        let holds = |quality: &&Phrase| {
            let is_absolute =
                quality.class.contains(Class::COLOUR) || tree.is_capitalised(quality.node);
            tree.words[quality.node].tag == Tag::Adjective
                && quality.predication.is_none()
                && quality.degree == Degree::Plain
                && (noun == subject || is_absolute)
        };
        for mut quality in qualities.filter(holds).cloned().collect::<Vec<_>>() {
            quality.edges.insert(0, Edge::new(Role::Subj, subject, Need::Optional));
            let phrase = self.graph.push(Phrase {
                wording: 0,
                predication: Some(Predication { tense, ..Predication::default() }),
                ..quality
            });
            facts.push(Fact { phrase, is_sure: true });
        }
    }

    /// In a scene, a man who wears a hat in a park is a man with a hat, and is in the park.
    fn describe(&mut self, subject: Id, event: Id, facts: &mut Vec<Fact>) {
        let mut doing = self.graph[event].clone();
        if self.graph[subject].edges.len() > MOST_IMPLIED {
            return;
        }
        doing.edges.retain(|edge| edge.role != Role::Subj);
        let implied = |role: Role, to: Id| Edge::new(role, to, Need::Implied);
        let places: Vec<_> = doing
            .edges
            .iter()
            .chain(&self.graph[subject].edges)
            .filter(is_place)
            .map(|edge| Edge::new(edge.role.clone(), edge.to, Need::Optional))
            .collect();
        let mut edges: Vec<_> = doing
            .edges
            .iter()
            .filter(is_place)
            .map(|edge| implied(edge.role.clone(), edge.to))
            .collect();
        if let Some((with, held)) = self
            .tree
            .lists
            .first(Class::WITH)
            .zip(doing.edge(&Role::Obj).filter(|_| doing.class.contains(Class::HOLDS)))
        {
            edges.push(implied(Role::Marked(with.into(), self.tree.lists.class(with)), held.to));
        }
        let outdoors = doing.edges.iter().filter(|edge| {
            edge.role == Role::Modifier && self.graph[edge.to].class.contains(Class::WHEREABOUTS)
        });
        let whereabouts: Vec<_> = places.into_iter().chain(outdoors.cloned()).collect();
        if !whereabouts.is_empty() {
            let edges = [Edge::new(Role::Subj, subject, Need::Optional)]
                .into_iter()
                .chain(whereabouts)
                .collect();
            let predication = Some(Predication { tense: Tense::Present, ..Predication::default() });
            let being = Phrase {
                kind: Kind::Verb,
                word: self.copula(),
                class: Class::COPULA,
                edges,
                predication,
                sentence: doing.sentence,
                node: doing.node,
                ..Phrase::default()
            };
            facts.push(Fact { phrase: self.graph.push(being), is_sure: true });
        }
        doing.predication.iter_mut().for_each(|predication| predication.gap = Some(Role::Subj));
        edges.push(implied(Role::Modifier, self.graph.push(doing)));
        self.graph.phrases[subject].edges.extend(edges);
    }
}

impl Graph<'_> {
    /// Adds the phrase that says the opposite of another, unless a hedge leaves it without one.
    pub fn denial(&mut self, id: Id) -> Option<Id> {
        let mut phrase = self[id].clone();
        let mut parts = || phrase.edges.iter().map(|edge| self.denial(edge.to)).collect::<Vec<_>>();
        match phrase.kind {
            Kind::And => {
                let parts = parts().into_iter().flatten().collect();
                return self.join(Kind::Or, parts);
            }
            Kind::Or => {
                let parts = parts().into_iter().collect::<Option<_>>()?;
                return self.join(Kind::And, parts);
            }
            _ if phrase.edges.iter().any(|edge| edge.is_outer && edge.need == Need::Essential) => {
                return None;
            }
            _ => phrase.edges.retain(|edge| !edge.is_outer),
        }
        let predication = phrase.predication.as_mut()?;
        predication.negated = !predication.negated;
        // To deny what is said of one thing is to say something of the same thing.
        let (is_negated, is_scene) = (predication.negated, self.is_in_scene(id));
        let is_one = |subject: Id| {
            self[subject].quantifier.is_some_and(|quantifier| {
                quantifier.force == Force::The
                    || (is_scene
                        && quantifier.force == Force::Some
                        && quantifier.count.is_none()
                        && !(quantifier.is_plural && quantifier.is_partitive))
            })
        };
        for edge in phrase
            .edges
            .iter_mut()
            .filter(|edge| is_negated && edge.role == Role::Subj && is_one(edge.to))
        {
            edge.is_dual = true;
        }
        Some(self.push(phrase))
    }
}
