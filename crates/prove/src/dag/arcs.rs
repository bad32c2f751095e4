//! Extra arcs, by which a subject is also described by what the text says that it does. With them
//! "a man wears a hat and dances" gives "a dancing man wears a hat" and "a man with a hat dances".

use entaildb_language::words::Class;
use hashbrown::HashMap;

use super::reread::is_active_participle;
use super::{Dag, Edge, Fact, Force, Id, Kind, Role, Vertex};
use crate::lexicon::key_of;

/// A subject of more events than this keeps to its first ones, so that the graph grows linearly.
const MOST_EVENTS: usize = 4;

fn is_place(edge: &&Edge) -> bool {
    edge.role.is(Class::PLACE | Class::NEAR)
}

impl Dag<'_> {
    pub(super) fn add_arcs(&mut self) {
        let mut pending = std::mem::take(&mut self.facts);
        pending.reverse();
        while let Some(fact) = pending.pop() {
            match &self.vertices[fact.vertex] {
                whole @ Vertex { kind: Kind::And, .. } => pending
                    .extend(whole.edges.iter().rev().map(|edge| Fact { vertex: edge.to, ..fact })),
                _ => self.facts.push(fact),
            }
        }
        let (mut subjects, mut facts_of) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (at, fact) in self.facts.iter().enumerate().filter(|it| it.1.is_sure) {
            if let Some(subject) = self.actor(fact.vertex) {
                let facts = facts_of.entry(subject).or_insert_with(|| {
                    subjects.push(subject);
                    Vec::new()
                });
                facts.extend((facts.len() < MOST_EVENTS).then_some(at));
            }
        }
        for subject in subjects {
            self.describe(subject, &facts_of[&subject]);
        }
    }

    /// The subject of an event that happened, if it is some one thing or group.
    fn actor(&self, event: Id) -> Option<Id> {
        let (vertex, (subject, quantifier)) = (&self.vertices[event], self.subject(event)?);
        let happened = vertex.kind == Kind::Event
            && !vertex.negated
            && vertex.edges.iter().all(|edge| !edge.is_essential);
        (happened && matches!(quantifier.force, Force::Some | Force::The)).then_some(subject)
    }

    /// Gives some facts a subject that has arcs to what they say of it.
    fn describe(&mut self, subject: Id, facts: &[usize]) {
        let mut noun = self.vertices[self.vertices[subject].edges[0].to].clone();
        let lists = &self.trees[noun.source.0].lists;
        let stated = noun.edges.len();
        for &at in facts {
            let mut event = self.vertices[self.facts[at].vertex].clone();
            event.edges.retain(|edge| edge.role != Role::Subj);
            let tree = &self.trees[event.source.0];
            // One who once invested in a place need not be there.
            let is_going_on = is_active_participle(tree, event.source.1);
            let places = event.edges.iter().filter(|it| is_going_on && is_place(it));
            noun.edges.extend(places.map(|it| Edge::implied(it.role.clone(), it.to)));
            if let (Some(with), true) =
                (lists.first(Class::WITH), tree.is(event.source.1, Class::HOLDS))
            {
                let held = event.edges.iter().filter(|edge| edge.role == Role::Obj);
                noun.edges.extend(
                    held.map(|it| Edge::implied(Role::Marked(with.into(), Class::WITH), it.to)),
                );
            }
            if facts.len() > 1 {
                noun.edges.push(Edge::implied(Role::Modifier, self.push(event)));
            }
        }
        if matches!(noun.kind, Kind::And | Kind::Or) {
            return;
        }
        let places: Vec<_> = noun
            .edges
            .iter()
            .filter(is_place)
            .map(|it| Edge::new(it.role.clone(), it.to))
            .collect();
        let mut described = subject;
        if noun.edges.len() > stated {
            let edges = vec![Edge::new(Role::Part, self.push(noun))];
            described = self.push(Vertex { edges, ..self.vertices[subject].clone() });
            for &at in facts {
                let mut event = self.vertices[self.facts[at].vertex].clone();
                event
                    .edges
                    .iter_mut()
                    .filter(|edge| edge.to == subject)
                    .for_each(|edge| edge.to = described);
                self.facts[at].vertex = self.push(event);
            }
        }
        // Whoever is doing something in a place is there.
        if let (Some(copula), false) = (lists.first(Class::COPULA), places.is_empty()) {
            let (key, first) = (key_of(copula), &self.vertices[self.facts[facts[0]].vertex]);
            let edges = [Edge::new(Role::Subj, described)].into_iter().chain(places).collect();
            let vertex = Vertex {
                word: copula.into(),
                key,
                stem: key,
                form: key,
                related: Default::default(),
                edges,
                ..*first
            };
            let vertex = self.push(vertex);
            self.facts.push(Fact { vertex, is_sure: true });
        }
    }
}
