//! Whether a sentence says that each of its events happened, working from the top down.

use crate::predicates::{Predicate, Predicates};
use crate::tags::Features;
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

/// What a sentence says of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Truth {
    /// It happened.
    True,
    /// It did not.
    False,
    /// It is left open, as in a question, a condition or a report.
    Unknown,
}

impl Truth {
    #[doc(hidden)]
    pub fn negated_if(self, negated: bool) -> Truth {
        match self {
            Truth::True if negated => Truth::False,
            Truth::False if negated => Truth::True,
            same => same,
        }
    }
}

/// For each predicate, whether its clause is so, as it stands with its own negation.
pub fn of_clauses(tree: &Tree, predicates: &Predicates) -> Vec<Truth> {
    let mut truths: Vec<Truth> = Vec::with_capacity(predicates.all.len());
    let whole = if tree.is_question() { Truth::Unknown } else { Truth::True };
    for predicate in &predicates.all {
        let (node, word) = (predicate.node, &tree.words[predicate.node]);
        let above = word.head.and_then(|head| predicates.position(head));
        let governor = above.map(|at| (&predicates.all[at], truths[at]));
        let context = match (word.relation, governor) {
            (Complement | OpenComplement, Some((governor, truth))) => {
                of_complement(tree, governor, truth.negated_if(governor.negated), predicate)
            }
            (Conjunct, Some((_, truth))) => truth,
            (AdverbialClause, Some((_, Truth::Unknown))) if !tree.has(node, Features::FINITE) => {
                Truth::Unknown
            }
            (RelativeClause | NounClause, _) if tree.dependent(node, Marker).is_none() => {
                Truth::True
            }
            (Root | Parataxis | AdverbialClause | Conjunct, _) => whole,
            _ => Truth::Unknown,
        };
        truths.push(if is_left_open(tree, predicate) { Truth::Unknown } else { context });
    }
    truths
}

/// `event` is whether the governor's event happened.
fn of_complement(tree: &Tree, governor: &Predicate, event: Truth, complement: &Predicate) -> Truth {
    let is = |class| tree.is(governor.node, class);
    let is_open = tree.words[complement.node].relation == OpenComplement;
    match event {
        // One who forgets that it rained knew it; one who forgets to go does not go.
        _ if is(Class::FACTIVE) && !is_open => Truth::True,
        _ if is(Class::SUCCEEDS) => event,
        Truth::True if is(Class::FAILS) => Truth::False,
        Truth::True if is(Class::ENSURES) => Truth::True,
        _ => Truth::Unknown,
    }
}

/// A subordinate clause that stands alone, as "when pigs fly" does.
pub fn is_fragment(tree: &Tree, node: Node) -> bool {
    let opens = |it: Node| {
        matches!(tree.words[it].relation, Adverb | Marker)
            && tree.is(it, Class::ASKS_TIME | Class::SUPPOSITION)
    };
    tree.words[node].relation == Root && tree.children(node).next().is_some_and(opens)
}

fn is_left_open(tree: &Tree, predicate: &Predicate) -> bool {
    let node = predicate.node;
    let relation = tree.words[node].relation;
    let is_conditional = |clause| tree.is_marked(clause, Marker, Class::CONDITION);
    let is_alternative = |conjunct| tree.is_marked(conjunct, Conjunction, Class::ALTERNATIVE);
    tree.has(node, Features::UNREAL)
        || is_fragment(tree, node)
        || tree.is_marked(node, Auxiliary, Class::MODAL)
        || (relation != OpenComplement && is_conditional(node))
        || tree
            .dependents(node, AdverbialClause)
            .any(|it| tree.is_marked(it, Marker, Class::SUPPOSITION))
        || (!predicate.negated && tree.conjuncts(node).any(is_alternative))
}
