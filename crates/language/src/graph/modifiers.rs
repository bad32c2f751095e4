//! The edges to modifiers.

use super::sentence::Builder;
use super::{Direction, Edge, Kind, Need, Phrase, Predication, Role};
use crate::bearing::Bearing;
use crate::predicates;
use crate::quantifier::Force;
use crate::tags::{Features, Tag};
use crate::tree::Node;
use crate::tree::Relation::*;
use crate::variants::Filler;
use crate::words::Class;

impl Builder<'_, '_> {
    /// Gives an edge, and the phrase that has it, what follows from its bearing.
    pub(super) fn bear(edge: &mut Edge, phrase: &mut Phrase, bearing: Bearing) {
        edge.is_outer = matches!(bearing, Bearing::Aside | Bearing::Hedges);
        edge.need = match bearing {
            Bearing::Empty | Bearing::Plain | Bearing::Aside => Need::Optional,
            Bearing::Ranks => Need::Rank,
            Bearing::Restricts | Bearing::Limits | Bearing::Hedges => Need::Essential,
        };
        if edge.need != Need::Optional && edge.direction == Direction::Up {
            edge.direction = Direction::Both;
        }
        phrase.is_rigid |= matches!(bearing, Bearing::Limits | Bearing::Ranks);
    }

    /// Adds the edges for one dependent of a phrase. `negator` is the word that negates its verb.
    pub(super) fn add_modifier(
        &mut self,
        phrase: &mut Phrase,
        node: Node,
        negator: Option<Node>,
        is_of_clause: bool,
    ) {
        let (tree, bearing) = (self.tree, self.tree.bearing(node, is_of_clause));
        if bearing == Bearing::Empty {
            return;
        }
        if let Some(edge) = self.asked_adverb(node) {
            return phrase.edges.push(edge);
        }
        for mut edge in self.edges_to(node, &mut phrase.words) {
            let is_rigid = phrase.is_rigid;
            Self::bear(&mut edge, phrase, bearing);
            match tree.words[node].relation {
                Auxiliary | PassiveAuxiliary | Copula => {
                    edge.is_outer &= !tree.is(node, Class::POSSIBILITY)
                }
                AdverbialClause if matches!(&edge.role, Role::Marked(name, _) if name == "if") => {
                    edge.direction = Direction::Down
                }
                // Who deliberately does not sign does more than not sign.
                Adverb
                    if negator.is_some_and(|negator| node < negator)
                        && bearing == Bearing::Plain
                        && !self.is_time_or_place(node) =>
                {
                    edge.is_outer = true
                }
                _ if bearing == Bearing::Hedges => {
                    phrase.is_rigid = is_rigid || edge.role == Role::Modifier
                }
                _ => {}
            }
            let is_about_all = self.graph[edge.to]
                .quantifier
                .is_some_and(|quantifier| quantifier.force == Force::All);
            phrase.is_rigid |= tree.is(node, Class::ALWAYS) || (edge.is_time && is_about_all);
            // A lack of fresh water is no lack of water.
            if phrase.class.intersects(Class::DOUBTS | Class::CHANGE) && phrase.kind == Kind::Noun {
                edge.direction = Direction::Both;
            }
            phrase.edges.push(edge);
        }
    }

    fn is_time_or_place(&self, adverb: Node) -> bool {
        self.tree.is_time(adverb)
            || self
                .tree
                .own_subject(self.tree.words[adverb].head.unwrap_or(adverb))
                .is_some_and(|subject| adverb < subject && !self.tree.form(adverb).ends_with("ly"))
    }

    /// The edge for the "where", "when" or "why" of a question.
    fn asked_adverb(&mut self, node: Node) -> Option<Edge> {
        let tree = self.tree;
        let class = match () {
            _ if !tree.is_question() || tree.words[node].relation != Adverb => return None,
            _ if tree.is(node, Class::ASKS_PLACE) => Class::PLACE | Class::NEAR,
            _ if tree.is(node, Class::ASKS_TIME) => Class::MOMENT,
            _ if tree.is(node, Class::ASKS_REASON) => Class::REASON,
            _ => return None,
        };
        let to = self.graph.push(Phrase { kind: Kind::Thing, is_asked: true, ..self.head(node) });
        Some(Edge {
            is_outer: class == Class::REASON,
            is_time: class == Class::MOMENT,
            ..Edge::new(Role::Asked(class), to, Need::Optional)
        })
    }

    /// One edge for a modifier, or one for each of several that are joined by "and".
    fn edges_to(&mut self, node: Node, words: &mut Vec<Node>) -> Vec<Edge> {
        let (tree, is_clause) = (self.tree, self.reading.predicates.at(node).is_some());
        let filler = |role| Filler { role, conjuncts: tree.like_conjuncts(node) };
        let whole = match tree.words[node].relation {
            Oblique | Agent | IndirectObject if tree.dependent(node, Case).is_some() => {
                return vec![self.argument(
                    &filler(predicates::Role::Preposition(node)),
                    false,
                    words,
                )];
            }
            Possessor => return vec![self.argument(&filler(predicates::Role::Of), false, words)],
            AdverbialClause if is_clause => {
                let (marker, to) = (tree.marker(node), self.embedded(node));
                let class = tree.lists.class(&marker);
                let direction = match () {
                    // "Without" is the clause's negator, and is read as that.
                    _ if marker.is_empty()
                        || class.intersects(Class::BACKGROUND | Class::NEGATOR)
                        || matches!(&marker[..], "while" | "by" | "to" | "as") =>
                    {
                        Direction::Up
                    }
                    _ => Direction::Both,
                };
                let role = if marker.is_empty() || marker == "while" {
                    Role::Modifier
                } else {
                    Role::Marked(marker, class)
                };
                return vec![Edge { direction, ..Edge::new(role, to, Need::Optional) }];
            }
            Auxiliary | PassiveAuxiliary | Copula => {
                self.graph.push(Phrase { kind: Kind::Opaque, form: 0, ..self.head(node) })
            }
            Adjective | Compound | Adverb | Number | Oblique | Apposition | RelativeClause
            | NounClause | Complement | OpenComplement | Object => self.attribute(node),
            _ => self.opaque(tree.downwards([node])),
        };
        let parts = match &self.graph[whole] {
            phrase if phrase.kind == Kind::And => phrase.edges.iter().map(|edge| edge.to).collect(),
            _ => vec![whole],
        };
        // What a claim is that is not what it is about, so it matches only the same.
        let is_content =
            is_clause && tree.dependent(node, Marker).is_some() && tree.own_subject(node).is_some();
        let edge = |to| Edge {
            is_time: tree.is_time(node),
            direction: if is_content { Direction::Both } else { Direction::Up },
            ..Edge::new(Role::Modifier, to, Need::Optional)
        };
        parts.into_iter().map(edge).collect()
    }

    fn attribute(&mut self, node: Node) -> super::Id {
        let tree = self.tree;
        let conjuncts: Vec<_> = if tree.words[node].relation == Adjective {
            tree.conjuncts(node).collect()
        } else {
            tree.like_conjuncts(node)
        };
        if tree.words[node].relation != Adjective
            || conjuncts.iter().all(|&word| {
                self.reading.predicates.at(word).is_none() && tree.negators(word).is_empty()
            })
        {
            let id = self.coordination(&conjuncts, false);
            // As in "Fever: none".
            self.is_understood &= !tree.words[node].tag.is_nominal()
                || self.reading.predicates.at(node).is_some()
                || tree.negators(node).is_empty();
            // A broken vase is broken by something, and a running dog runs.
            if self.graph[id].kind == Kind::Verb
                && self.graph[id].predication.is_none()
                && tree.words[node].tag == Tag::Verb
            {
                let gap = Some(if tree.has(node, Features::PAST) { Role::Obj } else { Role::Subj });
                self.graph.phrases[id].predication =
                    Some(Predication { gap, ..Predication::default() });
            }
            return id;
        }
        self.opaque(tree.downwards([node]))
    }
}
