//! The words that negate a predicate or a noun phrase.

use crate::tags::Features;
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

impl Tree {
    /// Whether a word negates what it hangs from.
    pub(crate) fn is_negator(&self, node: Node) -> bool {
        let word = &self.words[node];
        let is_negative = word.class.contains(Class::NEGATOR)
            || (!self.is_english
                && word.features.intersects(Features::NEGATIVE | Features::NEGATIVE_PRONOUN))
            || (self.label(node) == "neg" && !word.class.contains(Class::FILLER));
        // "Almost" negates a verb, but almost a year is not none.
        let is_degree = word.class.contains(Class::DEGREE)
            && word.head.is_some_and(|head| {
                word.relation != Adverb
                    || !(self.words[head].tag.is_verbal() || self.dependent(head, Copula).is_some())
            });
        is_negative
            && !is_degree
            && !word.is_absorbed
            && matches!(
                word.relation,
                Adverb | Determiner | Auxiliary | PassiveAuxiliary | Copula | Marker | Conjunction
            )
    }

    /// The words that negate a predicate or the head of a phrase, in order. That may be the word
    /// itself, as it is for "nobody"; for "no dog" it is the noun too.
    pub(crate) fn negators(&self, node: Node) -> Vec<Node> {
        let word = &self.words[node];
        let is_own = match self.is_english {
            true => {
                word.class.contains(Class::NEGATOR)
                    && word.class.intersects(Class::STANDS_FOR | Class::SOMEONE)
            }
            false => {
                word.class.contains(Class::NEGATOR)
                    || word.features.intersects(Features::NEGATIVE | Features::NEGATIVE_PRONOUN)
            }
        };
        let by_quantifier =
            self.quantifiers.iter().any(|&(noun, quantifier)| noun == node && quantifier.negates);
        let mut negators: Vec<_> = self
            .children(node)
            .filter(|&child| self.is_negator(child))
            .chain((is_own || by_quantifier).then_some(node))
            .collect();
        negators.sort_unstable();
        negators
    }

    /// Of some negators, those that count. Words that are known by their features alone agree with each
    /// other in most languages, and negate once.
    pub(crate) fn without_concord(&self, mut negators: Vec<Node>) -> Vec<Node> {
        negators.sort_unstable();
        let mut has_unlisted = false;
        negators.retain(|&node| {
            self.is_english
                || self.is(node, Class::NEGATOR)
                || !std::mem::replace(&mut has_unlisted, true)
        });
        negators
    }
}
