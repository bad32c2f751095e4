//! A text or a claim, as a row of words with the operators among them.

use std::ops::Range;

use entaildb_language::Tree;
use entaildb_language::operators::Operator;
use entaildb_language::tags::Tag;
use entaildb_language::tree::Node;

use crate::documents::is_content;

/// The judge reads so many words of a text, which with a claim is well within a model's 512 tokens.
const MOST_WORDS: usize = 200;

/// Some sentences end to end. Positions, the operators' too, count from the first word of the first.
pub struct Side<'t> {
    pub words: Vec<(&'t Tree, Node)>,
    pub operators: Vec<Operator>,
}

impl<'t> Side<'t> {
    pub fn new(trees: impl IntoIterator<Item = &'t Tree>) -> Self {
        let mut side = Side { words: Vec::new(), operators: Vec::new() };
        for tree in trees {
            let (start, order) = (side.words.len(), tree.in_order_of_statement());
            let position =
                |node| start + order.iter().position(|&own| own == node).unwrap_or(order.len());
            side.operators.extend(tree.operators().into_iter().map(|own| {
                let scope =
                    own.scope.clone().map(position).filter(|&word| word < start + order.len());
                let scope = scope.clone().min().unwrap_or(start)
                    ..scope.max().map_or(start, |last| last + 1);
                Operator { word: position(own.word), scope, ..own }
            }));
            side.words.extend(order.into_iter().map(|node| (tree, node)));
        }
        side
    }

    /// Of a long text, the sentences that have most in common with a claim.
    pub fn nearest(text: &'t [Tree], claim: &Side<'_>) -> Self {
        let shares: Vec<_> = text.iter().map(|tree| Side::new([tree]).share_of(claim)).collect();
        let (mut order, mut words): (Vec<_>, _) = ((0..text.len()).collect(), 0);
        order.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
        order.retain(|&sentence| {
            let is_first = words == 0;
            words += text[sentence].len();
            is_first || words <= MOST_WORDS
        });
        order.sort_unstable();
        Side::new(order.into_iter().map(|sentence| &text[sentence]))
    }

    pub fn all(&self) -> Range<usize> {
        0..self.words.len()
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.all().filter(|&position| {
            let (tree, node) = self.words[position];
            tree.words[node].head.is_none()
        })
    }

    pub fn sentence_of(&self, position: usize) -> impl Iterator<Item = usize> + Clone {
        self.all().filter(move |&other| std::ptr::eq(self.words[other].0, self.words[position].0))
    }

    pub fn form(&self, position: usize) -> &'t str {
        let (tree, node) = self.words[position];
        tree.form(node)
    }

    /// The share of another side's words that this one has.
    pub fn share_of(&self, other: &Side<'_>) -> f64 {
        let (said, claimed) = (self.content(self.all()), other.content(other.all()));
        claimed.iter().filter(|word| said.contains(word)).count() as f64
            / claimed.len().max(1) as f64
    }

    pub fn is_punctuation(&self, position: usize) -> bool {
        let (tree, node) = self.words[position];
        tree.words[node].tag == Tag::Punctuation
    }

    /// The lemmas of the words that say something, in lower case.
    pub fn content(&self, positions: impl Iterator<Item = usize>) -> Vec<String> {
        let words = positions
            .map(|position| self.words[position])
            .filter(|&(tree, node)| is_content(tree, node));
        words.map(|(tree, node)| tree.lemma(node).to_lowercase()).collect()
    }

    /// Some words as they were written.
    pub fn text(&self, positions: impl Iterator<Item = usize>) -> String {
        let words: Vec<_> = positions.map(|position| self.words[position]).collect();
        let sentences = words.chunk_by(|a, b| std::ptr::eq(a.0, b.0));
        sentences.map(written).collect::<Vec<_>>().join(" ")
    }
}

/// Some words of one sentence. The "Did" of a question that has become a statement loses its capital.
fn written(words: &[(&Tree, Node)]) -> String {
    let (tree, first) = words[0];
    let text = tree.join(words.iter().map(|word| word.1));
    match tree.is_question() && first > 0 {
        true => {
            text.replacen(
                &format!(" {} ", tree.form(0)),
                &format!(" {} ", tree.form(0).to_lowercase()),
                1,
            ) + "."
        }
        false => text.into_owned(),
    }
}
