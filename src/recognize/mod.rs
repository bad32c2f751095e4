//! Deciding whether one text entails another.
//!
//! `lexicon` is all that is known of words, and comes from the store's layers. `chain` scores one
//! clause against another. `dag` and `prover` look for a proof. `features` describes a pair as the
//! FBK and IBM systems do, and `rte` learns from that.

mod chain;
mod dag;
mod features;
mod lexicon;
mod pairs;
mod prover;
mod rte;

pub use chain::Support;
pub use features::{EditScript, Shape, System};
pub use pairs::{Label, Labels, Pair, PairFile, PairLine, PairOptions, PairSet, Side};
pub use prover::{Entailment, Proof, ProofStep};
pub use rte::{Ablation, Evaluation, Goal, Hit, Model, Prediction, TrainOptions, Training};

use crate::limits::{HYPOTHESIS_WORDS, TEXT_WORDS, TOKENS_A_WORD};
use crate::{Error, Reader, Result, Tree, parallel};
use lexicon::Lexicon;

/// Judges pairs of texts by one generation of a store. It remembers what it has looked up, and can
/// be shared by threads.
pub struct Recognizer<'r> {
    reader: &'r Reader,
    lexicon: Lexicon<'r>,
    /// How many costly matches a proof may look up in the store. The default is 8.
    pub budget: usize,
}

impl<'r> Recognizer<'r> {
    /// With all of the store's layers.
    pub fn new(reader: &'r Reader) -> Self {
        Recognizer::with_layers(reader, Vec::new())
    }

    fn with_layers(reader: &'r Reader, layers: Vec<(String, Option<f64>)>) -> Self {
        Recognizer { reader, lexicon: Lexicon::new(&reader.snapshot, layers), budget: 8 }
    }

    /// Does `work` for each item, on all cores, and gives the results in order.
    pub fn for_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let parts: Vec<_> = items.chunks(8).collect();
        let done = parallel::map(parallel::cores(), parts.len(), |_: &mut (), at| {
            parts[at].iter().map(&work).collect::<Result<Vec<_>>>()
        });
        Ok(done?.into_iter().flatten().collect())
    }
}

/// Fails if a text or a hypothesis has more words than its limit allows. A word is what stands
/// between spaces.
fn check_words(text: &str, hypothesis: &str) -> Result<()> {
    let words = |side: &str| side.split_whitespace().count();
    check_sides([words(text), words(hypothesis)], [TEXT_WORDS, HYPOTHESIS_WORDS], "words")
}

/// The same for what the parser has made of them.
fn check_size(text: &[Tree], hypothesis: &[Tree]) -> Result<()> {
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
