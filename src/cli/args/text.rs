//! The flags of the commands that take text.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use entaildb::mine::Kept;
use entaildb::text::TextFormat;
use entaildb::{MineOptions, Parser, Result, TextOptions, Threshold};

use super::{Budget, Counting, Judging, Reading, StorePath};

#[derive(Args)]
pub struct Language {
    /// The spaCy model that parses raw text, by name or folder
    #[arg(long, value_name = "MODEL", default_value_t = TextOptions::default().model)]
    parser_model: String,
    /// Word lists for another language, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
}

impl Language {
    fn options(&self) -> TextOptions {
        TextOptions {
            model: self.parser_model.clone(),
            words: self.words.clone(),
            ..TextOptions::default()
        }
    }

    pub fn parser(&self) -> Result<Parser> {
        Parser::new(&self.options())
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum InputFormat {
    Conllu,
    Minipar,
    Raw,
}

/// How files of text are read.
#[derive(Args)]
pub struct Texts {
    /// What the files hold [default: told from each one's start]
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    input_format: Option<InputFormat>,
    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub reading: Reading,
}

impl Texts {
    pub fn options(&self) -> TextOptions {
        TextOptions { format: self.format(), ..self.language.options() }
    }

    pub fn format(&self) -> Option<TextFormat> {
        self.input_format.map(|format| match format {
            InputFormat::Conllu => TextFormat::Conllu,
            InputFormat::Minipar => TextFormat::Minipar,
            InputFormat::Raw => TextFormat::Raw,
        })
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Pairs {
    Speech,
    Pronouns,
    Repeats,
    Refusals,
    Complements,
    Empty,
}

#[derive(Args)]
#[command(
    override_usage = "entaildb mine [OPTIONS] <STORE> <FILE>...\n       entaildb mine [OPTIONS] --out <FILE> <FILE>..."
)]
pub struct Mine {
    /// The store, and then files or folders of CoNLL-U, Minipar trees or raw text; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub paths: Vec<PathBuf>,
    /// Write a rule file, in place of a store; `-` is standard output
    #[arg(long, value_name = "FILE", conflicts_with = "subtract")]
    pub out: Option<PathBuf>,
    /// How many later sentences a clause is linked with
    #[arg(long, value_name = "N", default_value_t = MineOptions::default().window)]
    window: usize,
    /// Link across paragraphs too
    #[arg(long)]
    cross_paragraphs: bool,
    /// Skip sentences with more words than this
    #[arg(long, value_name = "N", default_value_t = MineOptions::default().max_nodes)]
    max_nodes: usize,
    /// Skip sentences with quotation marks
    #[arg(long)]
    skip_quotes: bool,
    /// Take two-way rules from "X be Y and Z", in place of linking clauses
    #[arg(long)]
    surface: bool,
    /// Count these kinds of pair too, although they mostly give wrong rules
    #[arg(long, value_enum, value_name = "KINDS", value_delimiter = ',')]
    keep: Vec<Pairs>,
    #[command(flatten)]
    pub texts: Texts,
    #[command(flatten)]
    pub counting: Counting,
    #[command(flatten)]
    pub budget: Budget,
    /// Print a line of JSON for each file
    #[arg(long)]
    pub json: bool,
}

impl Mine {
    pub fn options(&self) -> MineOptions {
        let Mine { window, cross_paragraphs, max_nodes, skip_quotes, surface, .. } = *self;
        let keep = self.keep.iter().map(|pairs| match pairs {
            Pairs::Speech => Kept::Speech,
            Pairs::Pronouns => Kept::Pronouns,
            Pairs::Repeats => Kept::Repeats,
            Pairs::Refusals => Kept::Refusals,
            Pairs::Complements => Kept::Complements,
            Pairs::Empty => Kept::Empty,
        });
        MineOptions {
            text: self.texts.options(),
            window,
            cross_paragraphs,
            max_nodes,
            skip_quotes,
            surface,
            keep: keep.collect(),
        }
    }
}

#[derive(Args)]
pub struct Parse {
    /// Files or folders of raw text; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub texts: Texts,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TreeFormat {
    Text,
    Dot,
}

#[derive(Args)]
pub struct Tree {
    /// One or more sentences
    #[arg(required_unless_present = "file")]
    pub sentence: Option<String>,
    /// A file of trees or raw text, in place of a sentence; `-` is standard input
    #[arg(long, conflicts_with = "sentence")]
    pub file: Option<PathBuf>,
    /// Lines for a terminal, or Graphviz DOT
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    pub format: TreeFormat,
    /// Print a line of JSON for each sentence
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    #[command(flatten)]
    pub texts: Texts,
}

/// A text, and the rules to read it with.
#[derive(Args)]
pub struct Document {
    #[command(flatten)]
    pub store: StorePath,
    /// Raw text or trees; `-` is standard input
    pub file: PathBuf,
    /// The least score of a rule to rely on [default: 0.2, and a count of 2]
    #[arg(long, value_name = "S")]
    min_score: Option<f64>,
    /// Print JSON Lines
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub texts: Texts,
}

impl Document {
    pub fn threshold(&self) -> Threshold {
        self.min_score.map_or(Threshold::Usual, Threshold::Score)
    }
}

#[derive(Args)]
pub struct Review {
    #[command(flatten)]
    pub store: StorePath,
    /// Where the judgements are saved; a review that it holds goes on
    #[arg(long, value_name = "FILE", default_value = "review.tsv")]
    pub out: PathBuf,
    /// That file's encoding, if a spreadsheet has saved it as other than UTF-8
    #[arg(long, value_name = "E")]
    pub encoding: Option<String>,
    /// How many rules to judge [default: 100, or all with --judge]
    #[arg(long, value_name = "N")]
    pub sample: Option<usize>,
    /// Another seed draws other rules
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Draw only from rules with at least this count
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub min_count: u64,
    /// Judge the best N rules, in place of a sample
    #[arg(long, value_name = "N", conflicts_with_all = ["sample", "seed", "min_count"])]
    pub top: Option<usize>,
    /// The layer to draw from
    #[arg(long, default_value = "order1")]
    pub layer: String,
    #[command(flatten)]
    pub judging: Judging,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Block {
    #[command(flatten)]
    pub store: StorePath,
    /// Rules, as in 'A => B'; rule files; or reviews, of which the zeros count; `-` is standard input
    #[arg(value_name = "RULE|FILE", required = true)]
    pub listed: Vec<PathBuf>,
    /// Show the rules again
    #[arg(long)]
    pub undo: bool,
    /// The files' encoding, such as windows-1252, if not UTF-8
    #[arg(long, value_name = "E")]
    pub encoding: Option<String>,
    #[command(flatten)]
    pub budget: Budget,
}
