//! The surface pattern *X be Y and Z*.

use entaildb_language::Tree;
use entaildb_language::tags::{Features, Tag};
use entaildb_language::tree::Node;
use entaildb_language::tree::Relation::*;
use entaildb_language::words::Class;

use super::events::Event;

/// The positions of the events that stand as Y and Z.
pub fn parallels(tree: &Tree, events: &[Event]) -> Vec<[usize; 2]> {
    let is_copula =
        |word: Node| tree.words[word].relation == Copula || tree.is(word, Class::COPULA);
    let auxiliaries = |node| {
        tree.children(node)
            .filter(|&it| matches!(tree.words[it].relation, Copula | Auxiliary | PassiveAuxiliary))
    };
    // With a further argument, Y is a phrase of its own, as in "was joined by Mary".
    let plain = |node| {
        events.iter().position(|it| {
            it.node == node
                && !it.negated
                && it
                    .arguments
                    .iter()
                    .all(|filler| filler.node < node && tree.words[filler.node].relation != Oblique)
        })
    };
    let pairs = events.iter().filter_map(|first| {
        let (y, z) = (first.node, tree.dependent(first.node, Conjunct)?);
        let is_bare = auxiliaries(z).next().is_none()
            && tree.dependent(z, Subject).or(tree.dependent(z, PassiveSubject)).is_none();
        let fits = auxiliaries(y).any(is_copula)
            && is_bare
            && tree.is_marked(z, Conjunction, Class::ADDITION)
            && !tree.is_marked(z, Conjunction, Class::EXCEPTION);
        (fits && kind(tree, y)? == kind(tree, z)?).then_some([plain(y)?, plain(z)?])
    });
    pairs.collect()
}

/// The same for words that are parallel. Names and numbers never entail each other.
fn kind(tree: &Tree, node: Node) -> Option<(Tag, Features)> {
    let word = &tree.words[node];
    match word.tag {
        Tag::Adjective | Tag::Noun => Some((word.tag, Features::empty())),
        Tag::Verb if tree.has(node, Features::PARTICIPLE) => {
            Some((word.tag, word.features & Features::PAST))
        }
        _ => None,
    }
}
