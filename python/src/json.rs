//! Options from JSON, and results to it.

use entaildb::store::Resources;
use entaildb::{AskOptions, Error, InferOptions, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub fn from_json<T: DeserializeOwned>(options: &str) -> Result<T> {
    serde_json::from_str(options).map_err(|error| Error::Invalid(format!("a bad option: {error}")))
}

pub fn to_json(value: impl Serialize) -> Result<String> {
    serde_json::to_string(&value).map_err(|error| Error::Output(error.into()))
}

#[derive(Deserialize)]
struct Asking {
    top: usize,
    new: bool,
    depth: usize,
    min_score: Option<f64>,
    combine: String,
    explain: bool,
    memory: Option<u64>,
    threads: Option<usize>,
}

pub fn resources(memory: Option<u64>, threads: Option<usize>) -> Resources {
    let usual = Resources::default();
    Resources { memory: memory.unwrap_or(usual.memory), threads: threads.unwrap_or(usual.threads) }
}

pub fn ask_options(options: &str) -> Result<AskOptions> {
    let asking @ Asking { top, new, depth, explain, .. } = &from_json(options)?;
    let Resources { memory, threads } = resources(asking.memory, asking.threads);
    let infer = InferOptions {
        depth: *depth,
        min_score: asking.min_score.unwrap_or(0.0),
        combine: asking.combine.parse()?,
        explain: *explain,
        memory,
        threads,
    };
    Ok(AskOptions { top: *top, new: *new, infer })
}
