//! The judge: a model that is asked where the rules have no word for something.
//!
//! Logic goes first. If it finds no proof, `clash` and `bars` say whether the pair is one that a model
//! would get wrong, and a `referral` puts what is left as a question that it can answer. `ruling` makes
//! a proof or a score of its reply.

mod bars;
mod clash;
mod guess;
mod referral;
mod ruling;
mod side;

use std::fmt;
use std::sync::Arc;

use entaildb_language::Tree;
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;
use parking_lot::Mutex;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

pub use guess::{Guess, Guesser};
pub use ruling::Hearing;
use side::Side;

/// So many answers are remembered, and then all are forgotten.
const MEMORY: usize = 1 << 20;

/// What a judge makes of a premise and a hypothesis. The rest of the probability is for neither.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odds {
    /// The probability that the hypothesis follows.
    pub entailment: f64,
    /// The probability that it is ruled out.
    pub contradiction: f64,
}

type Model = dyn Fn(&[[&str; 2]]) -> Result<Vec<Odds>> + Send + Sync;

/// A model of entailment, which remembers its answers. It is cheap to clone, and can be shared by threads.
#[derive(Clone)]
pub struct Judge {
    model: Arc<Model>,
    known: Arc<Mutex<HashMap<u128, Odds>>>,
}

impl Judge {
    /// With a model of your own, which gives the odds of each premise and hypothesis.
    pub fn new(model: impl Fn(&[[&str; 2]]) -> Result<Vec<Odds>> + Send + Sync + 'static) -> Judge {
        Judge { model: Arc::new(model), known: Arc::default() }
    }

    /// With a DeBERTa-v3 or RoBERTa model, from its folder or by its name on huggingface.co, such as
    /// [`USUAL_MODEL`](crate::USUAL_MODEL). That is downloaded the first time.
    #[cfg(feature = "network")]
    pub fn open(model: &str, progress: impl FnMut(crate::Download<'_>)) -> Result<Judge> {
        let network =
            entaildb_judge::CrossEncoder::open(&entaildb_judge::hub::folder(model, progress)?)?;
        let odds = |[entailment, contradiction]: [f32; 2]| Odds {
            entailment: entailment.into(),
            contradiction: contradiction.into(),
        };
        Ok(Judge::new(move |pairs| Ok(network.classify(pairs)?.into_iter().map(odds).collect())))
    }

    /// What the model alone says of a text and a hypothesis. Of a long text it reads the nearest sentences.
    pub fn odds_of(&self, text: &[Tree], hypothesis: &[Tree]) -> Result<Odds> {
        let claim = Side::nearest(hypothesis, &Side::new(text));
        let [premise, hypothesis] =
            [&Side::nearest(text, &claim), &claim].map(|side| side.text(side.all()));
        Ok(self.odds(&[[&premise, &hypothesis]])?[0])
    }

    /// The same for each premise and hypothesis.
    pub fn odds(&self, pairs: &[[&str; 2]]) -> Result<Vec<Odds>> {
        let key = |[premise, hypothesis]: &[&str; 2]| {
            xxh3_128_with_seed(hypothesis.as_bytes(), xxh3_64(premise.as_bytes()))
        };
        let remembered: Vec<_> =
            pairs.iter().map(|pair| self.known.lock().get(&key(pair)).copied()).collect();
        let new: Vec<_> = pairs
            .iter()
            .zip(&remembered)
            .filter(|(_, odds)| odds.is_none())
            .map(|(&pair, _)| pair)
            .collect();
        let learned = if new.is_empty() { Vec::new() } else { (self.model)(&new)? };
        let mut known = self.known.lock();
        if known.len() > MEMORY {
            known.clear();
        }
        known.extend(new.iter().map(key).zip(learned.iter().copied()));
        let mut learned = learned.into_iter();
        let all = remembered.into_iter().map(|odds| odds.or_else(|| learned.next()));
        all.collect::<Option<_>>()
            .ok_or_else(|| Error::Invalid("the judge did not answer every pair".into()))
    }
}

/// The logarithm of the odds of a probability, kept finite.
#[doc(hidden)]
pub fn log_odds(probability: f64) -> f64 {
    const LEAST: f64 = 1e-6;
    (probability.max(LEAST) / (1.0 - probability).max(LEAST)).ln()
}

impl fmt::Debug for Judge {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Judge").finish_non_exhaustive()
    }
}

/// Two are equal if one is a clone of the other.
impl PartialEq for Judge {
    fn eq(&self, other: &Judge) -> bool {
        Arc::ptr_eq(&self.model, &other.model)
    }
}
