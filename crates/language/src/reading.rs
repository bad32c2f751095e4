//! The one reading of a sentence: who did what, what is negated, and what is said to be so.
//!
//! Its [clauses](Tree::statements) and its [graph](crate::graph) are two views of it. The first keeps
//! one word for each argument, which is what a rule can match. The second keeps every word.

use crate::predicates::Predicates;
use crate::tree::{Node, Tree};
use crate::truth::{self, Governor, Truth};

/// Rises whenever a sentence may give other clauses than before.
pub const READING_VERSION: u32 = 2;

pub struct Reading<'t> {
    pub tree: &'t Tree,
    pub predicates: Predicates,
    /// For each predicate, whether its clause is so, as it stands with its own negation.
    pub truths: Vec<Truth>,
}

impl<'t> Reading<'t> {
    pub fn of(tree: &'t Tree) -> Self {
        let predicates = Predicates::of(tree);
        Reading { tree, truths: truth::of_clauses(tree, &predicates), predicates }
    }

    /// Whether the sentence takes it that there is such a thing as a noun describes.
    pub fn is_real(&self, noun: Node) -> bool {
        let above = self.tree.above(noun).find_map(|above| self.predicates.position(above));
        truth::is_real(
            self.tree,
            noun,
            above
                .map(|at| Governor { predicate: &self.predicates.all[at], truth: self.truths[at] }),
        )
    }

    /// The nouns that say what a name is, as in "Kim, the mayor".
    pub fn descriptions(&self) -> impl Iterator<Item = Node> {
        self.tree
            .nodes()
            .filter(|&node| self.tree.is_description(node) && self.predicates.at(node).is_none())
    }
}
