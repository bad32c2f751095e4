//! The flags of the commands that judge a text and a hypothesis.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use entaildb::Judge;
use entaildb::rte::{Goal, System, TrainOptions};
use entaildb::text::{Label, Labels, PairOptions, Side};

use super::{Language, Reading, StorePath};

#[derive(Args)]
pub struct Judging {
    /// Ask a neural model where the rules have no word: a folder, or a name on huggingface.co, which is
    /// downloaded once [default: cross-encoder/nli-deberta-v3-xsmall, 293 MB]
    #[arg(long, value_name = "MODEL", require_equals = true)]
    pub judge: Option<Option<String>>,
}

/// One pair, or a file with a pair on each line.
#[derive(Args)]
pub struct Asked {
    #[command(flatten)]
    pub store: StorePath,
    /// What is known
    #[arg(required_unless_present = "file", requires = "hypothesis")]
    pub premise: Option<String>,
    /// What may follow from it
    pub hypothesis: Option<String>,
    /// A table of pairs, such as a premise, a tab and a hypothesis on each line; `-` is standard input
    #[arg(long, conflicts_with = "premise")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub table: PairTable,
    /// How many costly matches a proof may look up in the store
    #[arg(long, value_name = "N", default_value_t = 8)]
    pub budget: usize,
    #[command(flatten)]
    pub judging: Judging,
    /// Print one line of JSON for each pair
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub language: Language,
}

#[derive(Subcommand)]
pub enum Rte {
    /// Learn a model from labelled pairs
    #[command(
        after_help = "Example:\n  entaildb rte train db rte3_dev.xml --model rte.json --folds 10 --ablate"
    )]
    Train(Train),
    /// Measure a model, or the prover alone, on labelled pairs
    #[command(
        after_help = "Examples:\n  entaildb rte eval db rte3_test.xml --model rte.json\n  entaildb rte eval db fracas.xml --with prove --one-premise"
    )]
    Eval(Eval),
    /// Label pairs, with the strongest features and the proof
    #[command(
        after_help = "Examples:\n  entaildb rte predict db --file pairs.tsv --model rte.json\n  entaildb rte predict db 'A poodle barks.' 'A dog barks.' --model rte.json"
    )]
    Predict(Predict),
    /// Find the sentences of the stored documents, or of a corpus, that entail a hypothesis
    #[command(
        after_help = "Example:\n  entaildb rte search db --in news/ 'Rosneft bought a company.' --model rte.json"
    )]
    Search(Search),
    /// Parse pairs to CoNLL-U, so that they need be parsed only once
    #[command(after_help = "Example:\n  entaildb rte parse rte3_dev.xml > rte3_dev.conllu")]
    Parse(PairFiles),
}

#[derive(Args)]
pub struct PairFiles {
    /// RTE or FraCaS XML, TSV, CSV, JSON Lines, Parquet or CoNLL-U; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: PairReading,
}

#[derive(Args)]
pub struct PairTable {
    #[command(flatten)]
    pub reading: Reading,
    /// In a table with no header the hypothesis comes first, as in Levy and Holt's
    #[arg(long)]
    hypothesis_first: bool,
    /// The premise comes first, even if the table looks like Levy and Holt's
    #[arg(long, conflicts_with = "hypothesis_first")]
    premise_first: bool,
}

impl PairTable {
    pub fn options(&self) -> PairOptions {
        let first =
            [(self.premise_first, Side::Premise), (self.hypothesis_first, Side::Hypothesis)];
        PairOptions {
            encoding: self.reading.encoding.clone(),
            skip_bad: self.reading.skip_bad,
            first: first.into_iter().find_map(|(is_given, side)| is_given.then_some(side)),
            label_names: Vec::new(),
        }
    }
}

#[derive(Args)]
pub struct PairReading {
    #[command(flatten)]
    table: PairTable,
    /// What the labels 0, 1 and so on stand for, as in entailment,neutral,contradiction
    #[arg(long, value_name = "LABELS", value_delimiter = ',')]
    label_names: Vec<Label>,
    #[command(flatten)]
    pub language: Language,
}

impl PairReading {
    pub fn options(&self) -> PairOptions {
        PairOptions { label_names: self.label_names.clone(), ..self.table.options() }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum SystemName {
    Fbk,
    Ibm,
    Prover,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
enum GoalName {
    Accuracy,
    F1,
}

#[derive(Clone, Copy, ValueEnum)]
enum Classes {
    #[value(name = "2")]
    Two,
    #[value(name = "3")]
    Three,
    #[value(name = "5")]
    Five,
}

#[derive(Args)]
pub struct Train {
    #[command(flatten)]
    pub store: StorePath,
    #[command(flatten)]
    pub pairs: PairFiles,
    /// The file to write the model to
    #[arg(long, value_name = "M")]
    pub model: PathBuf,
    /// Whose features to use
    #[arg(long, value_enum, default_value = "all", ignore_case = true)]
    system: SystemName,
    /// What to make as high as it can be
    #[arg(long, alias = "optimize", value_enum, default_value = "accuracy", ignore_case = true)]
    optimise: GoalName,
    /// How many classes to tell apart [default: as many as the labels have]
    #[arg(long, value_enum)]
    labels: Option<Classes>,
    /// Also cross-validate, in N folds
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// Also cross-validate with each group of features left out
    #[arg(long)]
    ablate: bool,
    /// Train only on pairs that pass the modified Lesk filter
    #[arg(long)]
    lesk_filter: bool,
    /// A file or folder of text, for latent semantic similarity
    #[arg(long, value_name = "PATH")]
    corpus: Option<PathBuf>,
    /// A word, a tab and a signed number on each line [default: vaderSentiment's, if installed]
    #[arg(long, value_name = "FILE")]
    sentiment: Option<PathBuf>,
    #[command(flatten)]
    pub judging: Judging,
    /// Print the figures as JSON
    #[arg(long)]
    pub json: bool,
}

impl Train {
    pub fn options(&self, judge: Option<Judge>) -> TrainOptions {
        TrainOptions {
            judge,
            system: [System::Fbk, System::Ibm, System::Prover, System::All][self.system as usize],
            labels: self.labels.map(|it| [Labels::Two, Labels::Three, Labels::Five][it as usize]),
            goal: [Goal::Accuracy, Goal::F1][self.optimise as usize],
            folds: self.folds,
            ablate: self.ablate,
            lesk_filter: self.lesk_filter,
            corpus: self.corpus.clone(),
            sentiment: self.sentiment.clone(),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Method {
    Prove,
    Score,
    Judge,
}

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    pub store: StorePath,
    #[command(flatten)]
    pub pairs: PairFiles,
    /// The model's file
    #[arg(long, value_name = "M", required_unless_present = "with")]
    pub model: Option<PathBuf>,
    /// Measure `prove`, `score --text` or the judge alone, in place of a model
    #[arg(long, value_enum, conflicts_with = "model", requires_if("judge", "judge"))]
    pub with: Option<Method>,
    /// Leave out the problems that list several premises
    #[arg(long)]
    pub one_premise: bool,
    #[command(flatten)]
    pub judging: Judging,
    /// Print the figures as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Predict {
    #[command(flatten)]
    pub store: StorePath,
    /// What is known; alone, it names a file as --file does
    #[arg(required_unless_present = "file")]
    pub premise: Option<PathBuf>,
    /// What may follow from it
    pub hypothesis: Option<String>,
    /// A file of pairs; `-` is standard input
    #[arg(long, conflicts_with = "premise")]
    pub file: Option<PathBuf>,
    /// The model's file
    #[arg(long, value_name = "M")]
    pub model: PathBuf,
    #[command(flatten)]
    pub judging: Judging,
    /// Print one line of JSON for each pair
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: PairReading,
}

#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    pub store: StorePath,
    /// What the sentences must entail; a corpus may come before it
    #[arg(value_name = "HYPOTHESIS", num_args = 1..=2, required = true)]
    pub asked: Vec<String>,
    /// Search this raw text or these trees, in place of the stored documents
    #[arg(long = "in", value_name = "FILE")]
    pub corpus: Option<String>,
    /// The model that judges them [default: the prover alone]
    #[arg(long, value_name = "M")]
    pub model: Option<PathBuf>,
    /// How many passages to fetch and judge
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub candidates: usize,
    #[command(flatten)]
    pub judging: Judging,
    /// How many sentences to give; 0 means all
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
    /// Print one line of JSON for each sentence
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub language: Language,
}
