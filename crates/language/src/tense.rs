//! When an event is said to be.

use crate::quantifier::Force;
use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tense {
    /// As for a participle, an infinitive or an apposition.
    #[default]
    Unstated,
    /// The perfect too.
    Past,
    Present,
    Future,
    /// Of an order, which says of no time that it is so.
    Command,
}

impl Tree {
    pub(crate) fn auxiliaries(&self, node: Node) -> impl Iterator<Item = Node> {
        self.children(node).filter(|&child| {
            matches!(self.words[child].relation, Auxiliary | PassiveAuxiliary | Copula)
        })
    }

    #[doc(hidden)]
    pub fn own_subject(&self, node: Node) -> Option<Node> {
        self.children(node)
            .find(|&child| matches!(self.words[child].relation, Subject | PassiveSubject))
    }

    /// The predicate whose auxiliaries this one has: itself, or a conjunct before it.
    pub(crate) fn bearer_of_auxiliaries(&self, node: Node) -> Node {
        let shares = |&node: &Node| {
            self.words[node].relation == Conjunct
                && self.auxiliaries(node).next().is_none()
                && self.own_subject(node).is_none()
                && !self.has(node, Features::FINITE)
        };
        self.upwards(node).find(|node| !shares(node)).unwrap_or(node)
    }

    pub(crate) fn tense(&self, node: Node) -> Tense {
        let node = self.bearer_of_auxiliaries(node);
        let verbs = || self.auxiliaries(node).chain([node]);
        let has = |features| {
            verbs().any(|verb| {
                self.words[verb].features & (features | Features::FINITE)
                    == features | Features::FINITE
            })
        };
        let is_main = self
            .upwards(node)
            .find(|&above| self.words[above].relation != Conjunct)
            .is_some_and(|top| self.words[top].relation == Root);
        let is_bare = self.auxiliaries(node).all(|verb| self.is(verb, Class::EMPTY_VERB))
            && self
                .upwards(node)
                .all(|verb| self.own_subject(verb).or(self.dependent(verb, Expletive)).is_none());
        match () {
            _ if self.has(node, Features::IMPERATIVE) => Tense::Command,
            _ if self.is_english
                && is_main
                && is_bare
                && self.words[node].tag == Tag::Verb
                && !self.words[node].features.intersects(Features::PARTICIPLE | Features::PAST) =>
            {
                Tense::Command
            }
            _ if self.auxiliaries(node).any(|verb| self.is(verb, Class::FUTURE))
                || verbs().any(|verb| self.has(verb, Features::FUTURE)) =>
            {
                Tense::Future
            }
            _ if has(Features::PAST)
                || self.auxiliaries(node).any(|verb| self.is(verb, Class::PERFECT)) =>
            {
                Tense::Past
            }
            _ if has(Features::empty()) => Tense::Present,
            // Taggers take many a past tense for a participle.
            _ if self.has(node, Features::PAST) && self.dependent(node, Subject).is_some() => {
                Tense::Past
            }
            _ if is_main
                && self.has(node, Features::PARTICIPLE)
                && !self.has(node, Features::PAST) =>
            {
                Tense::Present
            }
            _ => Tense::Unstated,
        }
    }

    /// Whether an event is said to be under way, as in "is running" and "is being cut".
    pub(crate) fn is_ongoing(&self, node: Node) -> bool {
        let is_progressive = |verb: Node| {
            self.words[verb].tag.is_verbal()
                && self.words[verb].features & Features::PAST_PARTICIPLE == Features::PARTICIPLE
        };
        is_progressive(node)
            || self.auxiliaries(self.bearer_of_auxiliaries(node)).any(is_progressive)
    }

    /// Whether the sentence describes one scene, as a caption does. Then "a man" and "the man" are
    /// the same, and all that is in it is in the same place.
    #[doc(hidden)]
    pub fn is_scene(&self) -> bool {
        self.roots().next().is_some_and(|root| {
            let is_indefinite = |subject: Node| {
                let quantifier = self.quantifier(subject);
                quantifier.force == Force::Some
                    && quantifier.is_written
                    && !quantifier.is_partitive
                    && !quantifier.negates
            };
            let is_verb = self.words[root].tag.is_verbal();
            let is_shown = self.is_ongoing(root)
                || (is_verb
                    && (self.is(root, Class::COPULA)
                        || self.own_subject(root).is_some_and(is_indefinite)));
            (self.tense(root) == Tense::Present
                && is_shown
                && !self.is(root, Class::CHANGE)
                && !self.is_marked(root, Auxiliary, Class::MODAL))
                || (!is_verb && self.own_subject(root).is_none())
        })
    }
}
