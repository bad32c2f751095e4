//! The scope of negation. "Kim has a cough but no fever" says two things, of which one is negated.

use crate::predicates::{Predicate, Role};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

/// An argument, with the conjuncts that stand in it.
#[derive(Clone, Debug)]
pub struct Filler {
    pub role: Role,
    pub conjuncts: Vec<Node>,
}

/// One thing that a predicate says.
#[derive(Clone, Debug)]
pub struct Variant {
    pub fillers: Vec<Filler>,
    /// Of the verb and of the arguments, in order.
    pub negators: Vec<Node>,
}

impl Variant {
    pub fn is_negated(&self) -> bool {
        self.negators.len() % 2 == 1
    }
}

impl Tree {
    /// A word and the later conjuncts that are of its kind. A clause may be coordinated with a noun
    /// that it borrows from above.
    pub(crate) fn like_conjuncts(&self, first: Node) -> Vec<Node> {
        let is_clause =
            |node: Node| self.words[node].tag.is_verbal() || self.own_subject(node).is_some();
        self.conjuncts(first).take_while(|&node| is_clause(node) == is_clause(first)).collect()
    }

    /// Whether some conjuncts are joined by "or".
    pub(crate) fn is_choice(&self, conjuncts: &[Node]) -> bool {
        conjuncts.iter().skip(1).any(|&node| self.is_marked(node, Conjunction, Class::ALTERNATIVE))
    }

    /// Whether a negative noun negates its clause. To sell a ring for no reason is to sell it.
    pub(crate) fn negates_clause(&self, role: Role, noun: Node) -> bool {
        match role {
            Role::Comp | Role::Mod | Role::Of => false,
            Role::Preposition(marked) => {
                !self.is_english
                    || self.words[noun].relation == Conjunct
                    || self.is(noun, Class::SOMEONE | Class::SOMETHING)
                    || self.lists.class(&self.marker(marked)).intersects(Class::RECIPIENT)
            }
            _ => self.words[noun].tag != crate::tags::Tag::Verb,
        }
    }
}

impl Filler {
    /// Whether each conjunct must have a clause of its own, as they differ in negation or preposition.
    fn must_split(&self, tree: &Tree) -> bool {
        let [first, later @ ..] = &self.conjuncts[..] else { return false };
        let differs = |&node: &Node| {
            let has_negator =
                tree.negators(node).iter().any(|&word| !tree.is(word, Class::ALTERNATIVE));
            has_negator
                || (tree.dependent(node, Case).is_some()
                    && tree.marker(node) != tree.marker(*first))
        };
        self.role != Role::Comp
            && (later.iter().any(differs)
                || (!later.is_empty()
                    && !tree.negators(*first).is_empty()
                    && !tree.is_choice(&self.conjuncts)))
    }
}

impl Predicate {
    /// What it says, and whether that is a choice among the variants. There is at least one.
    pub(crate) fn variants(&self, tree: &Tree) -> (Vec<Variant>, bool) {
        let fillers = self
            .arguments
            .iter()
            .map(|&(role, first)| Filler { role, conjuncts: tree.like_conjuncts(first) });
        let fillers: Vec<_> = fillers.collect();
        let Some(split) = fillers.iter().position(|filler| filler.must_split(tree)) else {
            return (vec![self.variant(tree, fillers)], false);
        };
        let Filler { mut role, conjuncts } = fillers[split].clone();
        let variants = conjuncts.iter().map(|&conjunct| {
            if matches!(role, Role::Preposition(_)) && tree.dependent(conjunct, Case).is_some() {
                role = Role::Preposition(conjunct);
            }
            let mut fillers = fillers.clone();
            fillers[split] = Filler { role, conjuncts: vec![conjunct] };
            self.variant(tree, fillers)
        });
        // Under a negated verb, "or" is about each.
        let is_under_negation = self.negators.len() % 2 == 1 && self.negators[0] < conjuncts[0];
        (variants.collect(), tree.is_choice(&conjuncts) != is_under_negation)
    }

    fn variant(&self, tree: &Tree, fillers: Vec<Filler>) -> Variant {
        let mut negators = self.negators.clone();
        for Filler { role, conjuncts } in &fillers {
            // A word that it borrows from above negates its own clause, unless the two are equals.
            let is_own = || {
                tree.is_below(conjuncts[0], self.node) || tree.words[self.node].relation == Conjunct
            };
            let own = tree.negators(conjuncts[0]);
            if !own.is_empty() && tree.negates_clause(*role, conjuncts[0]) && is_own() {
                negators.extend(own);
            }
        }
        Variant { fillers, negators: tree.without_concord(negators) }
    }
}
