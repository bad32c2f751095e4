//! Building one sentence's part of a graph, and making sure that no word has been lost.

use entaildb_rule::limits::SENTENCE_WORDS;
use entaildb_rule::word;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::clauses::Standing;
use super::reference::Mentions;
use super::{Degree, Fact, Graph, Id, Kind, Phrase, Sentence};
use crate::bearing::Bearing;
use crate::reading::Reading;
use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::truth::{self, Truth};
use crate::words::Class;

/// A sentence with more levels than this is not understood. It keeps every walk of a graph shallow.
const DEEPEST: usize = 48;

pub(super) struct Builder<'b, 't> {
    pub graph: &'b mut Graph<'t>,
    pub tree: &'t Tree,
    pub reading: &'b Reading<'t>,
    /// By word: the phrase that it heads, so that all its uses share one.
    pub built: Vec<Option<Id>>,
    /// By word: whether its phrase is being built.
    pub is_open: Vec<bool>,
    /// By word: whether it has been moved from its head to a verb above.
    pub is_lifted: Vec<bool>,
    pub is_understood: bool,
}

impl Tree {
    /// Whether a word says nothing that a proof must account for.
    #[doc(hidden)]
    pub fn is_empty_word(&self, node: Node) -> bool {
        let word = &self.words[node];
        match word.relation {
            _ if self.is_punctuation(node) => true,
            Fixed => word.head.is_some_and(|head| self.is_empty_word(head)),
            Conjunction => self.is(node, Class::ADDITION),
            _ => {
                !word.is_absorbed
                    && word.head.is_some()
                    && self.bearing(node, true) == Bearing::Empty
                    && !self.is_negator(node)
            }
        }
    }

    /// The same for the same words in the same order, whatever their letter case and punctuation.
    pub(super) fn wording(&self, nodes: impl IntoIterator<Item = Node>) -> u64 {
        nodes
            .into_iter()
            .filter(|&node| {
                !self.is_punctuation(node) || self.form(node) == "-" && self.words[node].is_absorbed
            })
            .fold(1, |hash, node| {
                let is_pronoun =
                    self.words[node].tag == Tag::Pronoun && self.is(node, Class::STANDS_FOR);
                xxh3_64_with_seed(fold(self.form(node)).as_bytes(), hash + u64::from(is_pronoun))
            })
    }

    /// Whether an "or" has nothing like what follows it on its other side, so that it may put any part
    /// of the sentence in doubt.
    fn has_stray_alternative(&self) -> bool {
        let is_stray = |or: Node| {
            let second = self.words[or].head.filter(|&second| second > or);
            let first = second.and_then(|second| {
                self.upwards(second).find(|&above| self.words[above].relation != Conjunct)
            });
            second.zip(first).is_none_or(|(second, first)| {
                self.own_subject(second).is_some() && self.own_subject(first).is_none()
            })
        };
        self.nodes().skip(1).any(|node| {
            self.words[node].relation == Conjunction
                && self.is(node, Class::ALTERNATIVE)
                && self.form(node - 1) == ","
                && is_stray(node)
        })
    }

    pub(super) fn points_elsewhere(&self, node: Node) -> bool {
        self.words[node].tag == Tag::Pronoun
            && self.lists.class(&self.word(node)).intersects(Class::THIRD_PERSON | Class::NEUTER)
    }
}

pub(super) fn fold(text: &str) -> String {
    word::fold(text).map_or_else(|_| text.to_lowercase(), Into::into).replace('’', "'")
}

pub(super) fn read<'t>(
    graph: &mut Graph<'t>,
    tree: &'t Tree,
    mentions: &mut Mentions,
) -> Sentence<'t> {
    let (reading, first) = (Reading::of(tree), graph.phrases.len());
    let mut builder = Builder {
        graph,
        tree,
        reading: &reading,
        built: vec![None; tree.len()],
        is_open: vec![false; tree.len()],
        is_lifted: vec![false; tree.len()],
        is_understood: true,
    };
    let is_shallow = tree.len() <= SENTENCE_WORDS
        && tree.nodes().all(|node| tree.above(node).nth(DEEPEST).is_none());
    let root = is_shallow.then(|| builder.root()).flatten();
    let mut facts = root.map(|root| builder.facts(root)).unwrap_or_default();
    let is_understood = builder.is_understood
        && !tree.has_stray_alternative()
        && root.is_some_and(|root| builder.accounts_for_all(root));
    facts.iter_mut().for_each(|fact| fact.is_sure &= is_understood);
    let root = root.unwrap_or_else(|| builder.opaque(tree.nodes().collect()));
    mentions.resolve(&mut builder, first);
    builder.add_implied(&mut facts);
    let events = reading.predicates.all.iter().zip(&reading.truths);
    let events = events.map(|(predicate, truth)| {
        (tree.word(predicate.node).into_owned(), truth.negated_if(predicate.negated))
    });
    // Commas and marks can turn a sentence round, so the whole of one counts them.
    let marks = tree
        .nodes()
        .filter(|&node| tree.is_punctuation(node) && !matches!(tree.form(node), "." | "!"));
    let wording = marks.fold(tree.wording(tree.nodes()), |hash, mark| {
        xxh3_64_with_seed(tree.form(mark).as_bytes(), hash.wrapping_add(mark as u64))
    });
    Sentence {
        tree,
        root,
        is_understood,
        wording,
        facts,
        events: events.collect(),
        is_scene: tree.is_scene(),
        has_pronoun: tree.nodes().any(|node| tree.points_elsewhere(node)),
    }
}

impl Builder<'_, '_> {
    /// The main clauses, and what appositions say.
    fn root(&mut self) -> Option<Id> {
        let (tree, reading) = (self.tree, self.reading);
        for predicate in &reading.predicates.all {
            for &(_, argument) in &predicate.arguments {
                let word = &tree.words[argument];
                self.is_lifted[argument] |= word.relation == Oblique
                    && word.head != Some(predicate.node)
                    && tree.is_below(argument, predicate.node);
            }
        }
        let mains = tree.nodes().filter(|&node| {
            (tree.words[node].relation == Root && !tree.is_punctuation(node))
                || tree.is_own_sentence(node)
        });
        let mut parts: Vec<_> = mains.map(|node| self.main_clause(node)).collect();
        parts.extend(reading.descriptions().map(|noun| self.description(noun)));
        self.graph.join(Kind::And, parts)
    }

    fn facts(&mut self, root: Id) -> Vec<Fact> {
        let (tree, reading) = (self.tree, self.reading);
        let is_sure =
            !tree.is_question() && !tree.roots().any(|root| truth::is_fragment(tree, root));
        let mut facts = Vec::new();
        self.add_parts(Fact { phrase: root, is_sure }, &mut facts);
        for (predicate, &truth) in reading.predicates.all.iter().zip(&reading.truths) {
            let first =
                tree.upwards(predicate.node).find(|&above| tree.words[above].relation != Conjunct);
            if first.is_some_and(|first| {
                tree.words[first].relation != Root && !tree.is_own_sentence(first)
            }) {
                let phrase = self
                    .clause(predicate, Standing::Extracted { is_denied: truth == Truth::False });
                self.add_parts(Fact { phrase, is_sure: truth != Truth::Unknown }, &mut facts);
            }
        }
        facts
    }

    fn add_parts(&self, fact: Fact, facts: &mut Vec<Fact>) {
        match &self.graph[fact.phrase] {
            whole @ Phrase { kind: Kind::And, .. } => whole
                .edges
                .iter()
                .for_each(|edge| self.add_parts(Fact { phrase: edge.to, ..fact }, facts)),
            _ => facts.push(fact),
        }
    }

    fn accounts_for_all(&self, root: Id) -> bool {
        let mut is_in_phrase = vec![false; self.tree.len()];
        self.graph
            .below(root)
            .into_iter()
            .flat_map(|id| &self.graph[id].words)
            .for_each(|&word| is_in_phrase[word] = true);
        self.tree.nodes().all(|node| is_in_phrase[node] || self.tree.is_empty_word(node))
    }

    /// Words that match only themselves.
    pub(super) fn opaque(&mut self, mut words: Vec<Node>) -> Id {
        words.sort_unstable();
        let (wording, node) = (self.tree.wording(words.iter().copied()), words[0]);
        let word = fold(&self.tree.join(words.iter().copied()));
        self.graph.push(Phrase {
            word,
            form: wording,
            wording,
            node,
            words,
            sentence: self.graph.sentences.len(),
            ..Phrase::default()
        })
    }

    /// A phrase for a word, with no edges yet.
    pub(super) fn head(&self, node: Node) -> Phrase {
        let (tree, word) = (self.tree, &self.tree.words[node]);
        let is_own = |&child: &Node| {
            tree.words[child].is_absorbed || matches!(tree.words[child].relation, Particle | Fixed)
        };
        let mut words: Vec<_> = tree.children(node).filter(is_own).chain([node]).collect();
        words.sort_unstable();
        let spelled =
            words.iter().filter(|&&word| tree.words[word].relation != Determiner || word == node);
        let kind = match word.tag {
            _ if let Some(value) = tree.value(node) => Kind::Value(value),
            _ if tree.is(node, Class::SOMEONE) => Kind::Noun,
            _ if tree.is(node, Class::SOMETHING) => Kind::Thing,
            Tag::Verb | Tag::Auxiliary => Kind::Verb,
            // Taggers take many a plain noun for a name.
            Tag::Name if !tree.is_capitalised(node) && tree.quantifier(node).is_written => {
                Kind::Noun
            }
            Tag::Name => Kind::Name,
            Tag::Pronoun => Kind::Pronoun(0),
            Tag::Noun | Tag::Number => Kind::Noun,
            _ => Kind::Quality,
        };
        let text = match tree.lists.first(Class::SOMEONE).filter(|_| tree.is(node, Class::SOMEONE))
        {
            Some(person) => person.to_owned(),
            None if kind == Kind::Noun && word.tag == Tag::Name => fold(tree.lemma(node)),
            None if tree.dependents(node, Fixed).any(|fixed| !tree.words[fixed].is_absorbed) => {
                fold(&tree.join(tree.group(node)))
            }
            None => fold(&tree.word(node)),
        };
        let degree = match () {
            _ if tree.has(node, Features::COMPARATIVE) => Degree::Comparative,
            _ if tree.has(node, Features::SUPERLATIVE) => Degree::Superlative,
            _ => Degree::Plain,
        };
        let form = if kind == Kind::Name {
            xxh3_64(text.as_bytes())
        } else {
            xxh3_64(fold(&tree.join(spelled.copied())).as_bytes())
        };
        Phrase {
            kind,
            word: text,
            form,
            class: word.class,
            degree,
            node,
            words,
            sentence: self.graph.sentences.len(),
            ..Phrase::default()
        }
    }
}
