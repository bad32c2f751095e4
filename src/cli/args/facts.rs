//! The flags of the commands that apply rules to facts and to documents.

use std::path::PathBuf;

use clap::Args;
use entaildb::facts::Combine;
use entaildb::{AskOptions, InferOptions, Threshold};

use super::{Budget, Judging, StorePath, Texts};

#[derive(Args)]
pub struct Inference {
    /// Apply up to N rules in a row; 0 means until nothing more follows
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub depth: usize,
    /// Leave out what scores less [default: 0; for a question in words 0.2, and a count of 2]
    #[arg(long, value_name = "S")]
    pub min_score: Option<f64>,
    /// Score a fact by its best rule, or by the chance that one of its best five holds
    #[arg(long, value_name = "max|noisy-or", default_value = "max")]
    pub combine: Combine,
    /// Give the rules behind each, and the facts that fit them
    #[arg(long)]
    pub explain: bool,
    #[command(flatten)]
    pub budget: Budget,
}

impl Inference {
    pub fn options(&self) -> InferOptions {
        let (Inference { depth, combine, explain, .. }, resources) =
            (self, self.budget.resources());
        InferOptions {
            depth: *depth,
            min_score: self.min_score.unwrap_or(0.0),
            combine: *combine,
            explain: *explain,
            memory: resources.memory,
            threads: resources.threads,
        }
    }
}

#[derive(Args)]
pub struct Ask {
    #[command(flatten)]
    pub store: StorePath,
    /// A pattern such as 'spouse(subj=ann, obj=?x)', or a question in words; a text's file may come before it
    #[arg(value_name = "QUESTION", num_args = 1..=2, required_unless_present = "file", conflicts_with = "file")]
    pub asked: Vec<String>,
    /// A file with one question a line, or Parquet; `-` is standard input
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// Answer from this raw text or these trees, in place of the stored documents
    #[arg(long = "in", value_name = "FILE")]
    pub text: Option<PathBuf>,
    /// How many answers to give; 0 means all [default: 10, or all from a text]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Leave out the answers that are facts already
    #[arg(long)]
    pub new: bool,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub inference: Inference,
    /// Print JSON Lines
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub texts: Texts,
}

impl Ask {
    pub fn threshold(&self) -> Threshold {
        self.inference.min_score.map_or(Threshold::Usual, Threshold::Score)
    }

    pub fn options(&self) -> AskOptions {
        let top = self.top.unwrap_or(AskOptions::default().top);
        AskOptions { top, new: self.new, infer: self.inference.options() }
    }
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    pub store: StorePath,
    /// A sentence
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    pub claim: Option<String>,
    /// A file with one claim a line, or Parquet; `-` is standard input
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// Check against this raw text or these trees, in place of the stored documents
    #[arg(long = "in", value_name = "FILE")]
    pub text: Option<PathBuf>,
    #[command(flatten)]
    pub judging: Judging,
    /// Print JSON Lines
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub texts: Texts,
}

#[derive(Args)]
pub struct Infer {
    #[command(flatten)]
    pub store: StorePath,
    #[command(flatten)]
    pub inference: Inference,
    /// Write to a file, as TSV, CSV, JSON Lines or Parquet by its name
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Print JSON Lines, in place of TSV
    #[arg(long)]
    pub json: bool,
}
