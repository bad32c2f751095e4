//! One side of a pair, with what the features ask of it worked out once.

use std::sync::Arc;

use entaildb_language::Tree;
use entaildb_language::predicates::Predicates;
use entaildb_language::tags::Tag;
use entaildb_language::tree::{Node, Relation};
use entaildb_language::words::Class;
use entaildb_prove::are_akin;
use entaildb_prove::lexicon::{Lexicon, Related, Usage, WordKey, key_of};
use hashbrown::HashSet;

pub struct Token<'t> {
    pub tree: &'t Tree,
    pub node: Node,
    pub lemma: &'t str,
    pub key: WordKey,
    pub tag: Tag,
    /// `None` for a function word.
    pub related: Option<Arc<Related>>,
}

impl Token<'_> {
    /// From 0 to 1, how well this word of a text bears out one of a hypothesis.
    pub fn supports(&self, other: &Token<'_>) -> f32 {
        match &self.related {
            _ if self.key == other.key => 1.0,
            _ if are_akin(self.lemma, other.lemma) => 0.7,
            Some(related) => related.entails(other.key).map_or(0.0, |link| link.score.sqrt()),
            None => 0.0,
        }
    }

    pub fn denies(&self, other: &Token<'_>) -> bool {
        self.related
            .as_ref()
            .and_then(|it| it.denies(other.key))
            .is_some_and(|link| link.score > 0.25)
    }
}

pub struct Tokens<'t> {
    pub trees: &'t [Tree],
    pub predicates: Vec<Predicates>,
    /// Less punctuation.
    pub tokens: Vec<Token<'t>>,
    pub keys: HashSet<WordKey>,
    /// By sentence and word, its position among the tokens.
    positions: Vec<Vec<Option<usize>>>,
}

fn is_content(tree: &Tree, node: Node) -> bool {
    let word = &tree.words[node];
    matches!(
        word.tag,
        Tag::Noun | Tag::Name | Tag::Verb | Tag::Adjective | Tag::Adverb | Tag::Number
    ) && (word.is_absorbed
        || !matches!(
            word.relation,
            Relation::Fixed | Relation::Auxiliary | Relation::PassiveAuxiliary | Relation::Copula
        ))
        && !word.class.intersects(Class::COPULA | Class::NEGATOR | Class::FILLER | Class::EXISTS)
        || word.class.contains(Class::SOMEONE)
}

impl<'t> Tokens<'t> {
    pub fn new(trees: &'t [Tree], lexicon: &Lexicon<'_>) -> Tokens<'t> {
        let (mut tokens, mut positions) = (Vec::new(), Vec::new());
        for tree in trees {
            let sentence = tree.nodes().map(|node| {
                let tag = Some(tree.words[node].tag).filter(|&tag| tag != Tag::Punctuation)?;
                let lemma = tree
                    .lists
                    .first(Class::SOMEONE)
                    .filter(|_| tree.is(node, Class::SOMEONE))
                    .unwrap_or(tree.lemma(node));
                let related = is_content(tree, node).then(|| {
                    lexicon.related(
                        lemma,
                        if tag == Tag::Verb { Usage::Verbal } else { Usage::Nominal },
                    )
                });
                tokens.push(Token { tree, node, lemma, key: key_of(lemma), tag, related });
                Some(tokens.len() - 1)
            });
            positions.push(sentence.collect());
        }
        let keys = tokens.iter().map(|token| token.key).collect();
        Tokens {
            trees,
            predicates: trees.iter().map(Predicates::of).collect(),
            tokens,
            keys,
            positions,
        }
    }

    pub fn token(&self, sentence: usize, node: Node) -> Option<&Token<'t>> {
        self.positions[sentence][node].map(|at| &self.tokens[at])
    }

    pub fn content(&self) -> impl Iterator<Item = &Token<'t>> + Clone {
        self.tokens.iter().filter(|token| token.related.is_some())
    }

    /// How well its best word bears out one of the other side's.
    pub fn support_for(&self, token: &Token<'_>) -> f32 {
        if self.keys.contains(&token.key) {
            1.0
        } else {
            self.content().map(|own| own.supports(token)).fold(0.0, f32::max)
        }
    }

    /// The content words that the other side lacks.
    pub fn beyond<'a>(
        &'a self,
        other: &'a Tokens<'_>,
    ) -> impl Iterator<Item = &'a Token<'t>> + Clone {
        self.content().filter(|token| !other.keys.contains(&token.key))
    }
}
