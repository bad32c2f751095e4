//! A cross-encoder for natural language inference, DeBERTa-v3 or RoBERTa, on the CPU.
//!
//! [`hub`] finds a model's folder, `config` and `weights` read it, and `encoder` runs it, in the terms
//! of `layers` and `attention`, on the batches that `queue` gathers. The arithmetic is that of the `rten` crates.

mod attention;
mod config;
mod encoder;
pub mod hub;
mod layers;
mod queue;
mod weights;

use std::path::Path;

use entaildb_rule::{Error, Result};

use tokenizers::{EncodeOptions, Override, Tokenizer};

use config::{Config, Labels};
use encoder::Encoder;
use queue::Queue;
use weights::Weights;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

/// A model, ready to run. It can be shared by threads.
pub struct CrossEncoder {
    tokenizer: Tokenizer,
    encoder: Encoder,
    queue: Queue,
    labels: Labels,
    most_tokens: usize,
}

impl CrossEncoder {
    /// Reads a folder with `config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn open(folder: &Path) -> Result<CrossEncoder> {
        let config = Config::read(&folder.join(CONFIG))?;
        let (tokenizer, encoder) = rayon::join(
            || tokenizers::from_file(folder.join(TOKENIZER)),
            || Encoder::new(&config, Weights::open(&folder.join(WEIGHTS))?),
        );
        let unreadable =
            |error| Error::bad_file(folder.join(TOKENIZER).display(), format!("{error}"));
        Ok(CrossEncoder {
            tokenizer: tokenizer.map_err(unreadable)?,
            encoder: encoder?,
            queue: Queue::default(),
            labels: config.labels,
            most_tokens: config.most_tokens(),
        })
    }

    fn tokens(&self, [premise, hypothesis]: [&str; 2]) -> Result<Vec<u32>> {
        // A "[SEP]" in a user's text is text.
        let options = EncodeOptions::default().with_encode_special_tokens(true);
        let options = options.with_padding(Override::Off).with_truncation(Override::Off);
        let encoded = self.tokenizer.encode((premise, hypothesis), &options).wait();
        let encoded = encoded
            .map_err(|error| Error::Invalid(format!("the judge cannot read this: {error}")))?;
        let tokens: Vec<_> = encoded.iter().flat_map(|pair| pair.ids()).copied().collect();
        if tokens.len() > self.most_tokens {
            return Err(Error::Limit(format!(
                "the judge reads {} tokens at once, and this pair has {}; shorten its longest sentence",
                self.most_tokens,
                tokens.len()
            )));
        }
        Ok(tokens)
    }

    /// For each premise and hypothesis, the probabilities of entailment and of contradiction.
    /// A pair that is too long for the model is an error.
    pub fn classify(&self, pairs: &[[&str; 2]]) -> Result<Vec<[f32; 2]>> {
        let sequences = pairs.iter().map(|&pair| self.tokens(pair)).collect::<Result<Vec<_>>>()?;
        let rows = self.queue.run(sequences, |batch| self.encoder.probabilities(batch))?;
        Ok(rows.iter().map(|row| self.labels.pick(row)).collect())
    }
}
