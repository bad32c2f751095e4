use std::str::FromStr;

use entaildb_index::parallel;
use entaildb_rule::{Error, Result};

/// `noisy-or` combines so many rules, and an explanation shows as many.
pub(super) const BEST_RULES: usize = 5;
const USUAL_MEMORY: u64 = 4 << 30;

/// How the rules that give one fact make its score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Combine {
    /// The best of them.
    #[default]
    Max,
    /// The chance that one of the best five holds, were they independent.
    NoisyOr,
}

impl Combine {
    pub(super) fn noisy_or(so_far: f64, score: f64) -> f64 {
        so_far + score - so_far * score
    }
}

impl FromStr for Combine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match &name.to_ascii_lowercase().replace('_', "-")[..] {
            "max" => Ok(Combine::Max),
            "noisy-or" => Ok(Combine::NoisyOr),
            _ => Err(Error::Invalid(format!("rules combine by `max` or `noisy-or`, not `{name}`"))),
        }
    }
}

/// How rules are applied to facts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InferOptions {
    /// How many rounds of rules to apply; 0 means until nothing more follows. The default is 1.
    pub depth: usize,
    /// Leave out what scores less.
    pub min_score: f64,
    /// How the rules that give one fact make its score.
    pub combine: Combine,
    /// Say why each fact holds.
    pub explain: bool,
    /// The most heap for derived facts, in bytes. The default is 4 GiB.
    pub memory: u64,
    /// The default is one for each core.
    pub threads: usize,
}

impl Default for InferOptions {
    fn default() -> Self {
        InferOptions {
            depth: 1,
            min_score: 0.0,
            combine: Combine::Max,
            explain: false,
            memory: USUAL_MEMORY,
            threads: parallel::cores(),
        }
    }
}

impl InferOptions {
    pub(super) fn checked(&self) -> Result<InferOptions> {
        if self.min_score.is_nan() {
            return Err(Error::Invalid("the least score must be a number".into()));
        }
        let depth = if self.depth == 0 { usize::MAX } else { self.depth };
        Ok(InferOptions { depth, threads: self.threads.max(1), ..*self })
    }

    /// The least score of a derivation that matters. Several weak ones may combine to enough.
    pub(super) fn floor(&self) -> f64 {
        if self.combine == Combine::Max { self.min_score } else { 0.0 }
    }
}

/// Which answers a question gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AskOptions {
    /// How many, best first; 0 means all. The default is 10.
    pub top: usize,
    /// Leave out those that are facts already.
    pub new: bool,
    /// How the rules are applied.
    pub infer: InferOptions,
}

impl Default for AskOptions {
    fn default() -> Self {
        AskOptions { top: 10, new: false, infer: InferOptions::default() }
    }
}
