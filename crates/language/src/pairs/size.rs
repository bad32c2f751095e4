//! The limits to the size of a pair.

use entaildb_rule::limits::{HYPOTHESIS_WORDS, TEXT_WORDS, TOKENS_A_WORD};
use entaildb_rule::{Error, Result};

use crate::Tree;

/// Fails if a text or a hypothesis has more words than its limit allows. A word is what stands
/// between spaces.
pub fn check_words(text: &str, hypothesis: &str) -> Result<()> {
    let words = |side: &str| side.split_whitespace().count();
    check_sides([words(text), words(hypothesis)], [TEXT_WORDS, HYPOTHESIS_WORDS], "words")
}

/// The same for what the parser has made of them.
pub fn check_size(text: &[Tree], hypothesis: &[Tree]) -> Result<()> {
    let tokens = [text, hypothesis].map(|trees| trees.iter().map(Tree::len).sum());
    let limits = [TEXT_WORDS, HYPOTHESIS_WORDS].map(|words| words * TOKENS_A_WORD);
    check_sides(tokens, limits, "tokens, punctuation included")
}

fn check_sides(sizes: [usize; 2], limits: [usize; 2], unit: &str) -> Result<()> {
    let mut sides = ["text", "hypothesis"].into_iter().zip(sizes).zip(limits);
    sides.find(|&((_, size), limit)| size > limit).map_or(Ok(()), |((side, size), limit)| {
        Err(Error::Limit(format!("the {side} is past the limit of {limit} {unit}, with {size}")))
    })
}
