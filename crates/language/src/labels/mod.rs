//! Adapters from each parser's labels, and its choice of heads, onto the one kind of tree.

pub mod minipar;
mod spacy;
mod universal;

use crate::tree::{Node, Relation, Tree};

#[derive(Clone, Copy, PartialEq)]
pub enum LabelSet {
    /// Universal Dependencies or spaCy's English labels. Where the two share a label they agree on
    /// its meaning, so a file need not say which it has.
    Conllu,
    Minipar,
}

/// What a label says of its word.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Is(Relation),
    /// The word is to take the place of its head, which is its preposition.
    ObjectOfPreposition,
    /// The same, for a clause.
    ClauseOfPreposition,
    /// The same if the head is a copula.
    Predicate,
}

/// Whether a label is in a set that CoNLL-U files are read by, even if nothing is made of it.
pub fn is_known(label: &str) -> bool {
    const UNUSED: [&str; 12] = [
        "clf",
        "dep",
        "discourse",
        "dislocated",
        "foreign",
        "goeswith",
        "intj",
        "list",
        "meta",
        "orphan",
        "reparandum",
        "vocative",
    ];
    universal::relation(label).is_some()
        || spacy::link(label) != Link::Is(Relation::Other)
        || UNUSED.contains(&label.split(':').next().unwrap_or(label))
}

pub fn adapt(tree: &mut Tree, labels: LabelSet) {
    let link = |node| match labels {
        LabelSet::Minipar => minipar::link(tree, node),
        LabelSet::Conllu => universal::relation(tree.label(node))
            .map_or_else(|| spacy::link(tree.label(node)), Link::Is),
    };
    let links: Vec<_> = tree.nodes().map(link).collect();
    for (word, link) in tree.words.iter_mut().zip(&links) {
        word.head = word.given_head;
        word.relation = match (word.head, link) {
            (None, _) => Relation::Root,
            (_, Link::Is(relation)) => *relation,
            _ => Relation::Other,
        };
    }
    if tree.is_english && tree.roots().any(|root| tree.label(root) == "ROOT") {
        spacy::mend(tree);
    }
    spacy::lower_function_words(tree, &links);
    free_function_words(tree);
    universal::raise_copulas_of_prepositions(tree);
    chain_conjuncts(tree);
}

impl Tree {
    /// A node's children, while the heads are still being moved.
    pub(crate) fn attached(&self, head: Node) -> impl DoubleEndedIterator<Item = Node> {
        self.nodes().filter(move |&node| self.words[node].head == Some(head))
    }

    pub(crate) fn attached_as(&self, head: Node, relation: Relation) -> Option<Node> {
        self.attached(head).find(|&node| self.words[node].relation == relation)
    }

    /// Puts a word in the place of its head, which becomes its dependent. It takes over those of
    /// the head's other dependents that pass a test.
    pub(crate) fn promote(
        &mut self,
        node: Node,
        demoted: Relation,
        moves: impl Fn(Relation) -> bool,
    ) {
        let Some(old) = self.words[node].head else { return };
        for word in self.words.iter_mut().filter(|it| it.head == Some(old) && moves(it.relation)) {
            word.head = Some(node);
        }
        self.words[node].head = self.words[old].head.replace(node);
        self.words[node].relation = std::mem::replace(&mut self.words[old].relation, demoted);
    }
}

/// Parsers hang a subject or an adverb from an auxiliary or a preposition, where it would be overlooked.
fn free_function_words(tree: &mut Tree) {
    use Relation::*;
    for node in tree.nodes() {
        while let Some(head) = tree.words[node].head
            && matches!(
                tree.words[head].relation,
                Auxiliary | PassiveAuxiliary | Copula | Marker | Case
            )
            && !matches!(tree.words[node].relation, Fixed | Conjunct | Conjunction)
        {
            tree.words[node].head = tree.words[head].head;
        }
    }
}

/// Hangs each conjunct from the one before it, and each conjunction from the conjunct after it.
fn chain_conjuncts(tree: &mut Tree) {
    for node in tree.nodes() {
        let (Some(head), Relation::Conjunction) =
            (tree.words[node].head, tree.words[node].relation)
        else {
            continue;
        };
        let next = tree
            .attached(head)
            .find(|&it| it > node && tree.words[it].relation == Relation::Conjunct);
        tree.words[node].head = next.filter(|_| head < node).or(Some(head));
    }
    // For each word, the conjunct that hangs from it.
    let mut next = vec![None; tree.len()];
    for node in tree.nodes() {
        if let (Some(head), Relation::Conjunct) = (tree.words[node].head, tree.words[node].relation)
        {
            let last =
                std::iter::successors(Some(head), |&it: &Node| next[it]).last().unwrap_or(head);
            (next[last], tree.words[node].head) = (Some(node), Some(last));
        }
    }
}
