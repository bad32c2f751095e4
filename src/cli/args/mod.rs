//! The commands and their flags.

mod facts;
mod groups;
mod recognize;
mod text;

use std::num::NonZero;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use entaildb::notation::{NotationError, Signature};
use entaildb::store::Collection;
use entaildb::{Case, Format, JoinSettings, Pattern, QueryOptions, Reader, Result};

pub use facts::*;
pub use groups::program;
pub use recognize::*;
pub use text::*;

/// An embedded database for entailment rules
#[derive(Parser)]
#[command(
    name = "entaildb",
    version,
    after_help = "Start with:\n  entaildb demo\n  entaildb COMMAND --help"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what follows from two sentences, by the English rulebook
    #[command(after_help = "Example:\n  entaildb demo")]
    Demo,
    /// Add the counts of rule files
    #[command(
        after_help = "Examples:\n  entaildb load db rules.tsv.gz\n  zcat day.gz | entaildb load db - --id monday"
    )]
    Load(Load),
    /// Learn rules from text or trees
    #[command(
        after_help = "Examples:\n  entaildb mine db novels/\n  entaildb mine --out rules.tsv corpus.conllu.zst"
    )]
    Mine(Mine),
    /// Make a layer of documents, facts or a collection of rules
    #[command(
        after_help = "Examples:\n  entaildb import db wordnet /usr/share/wordnet\n  entaildb import kg triples train.tsv\n  entaildb import db moses phrase-table.gz --pivot --layer paraphrases"
    )]
    Import(Import),
    /// Remove an imported layer
    #[command(after_help = "Example:\n  entaildb drop db wordnet")]
    Drop {
        #[command(flatten)]
        store: StorePath,
        /// The layer's name
        layer: String,
    },
    /// Say what follows from clauses or sentences
    #[command(
        after_help = "Examples:\n  entaildb query db 'buy(subj=Jane, obj=computer, from=Mike)'\n  entaildb query db --file clauses.txt --json\n  entaildb query db --text 'Jane bought a computer from Mike.'"
    )]
    Query(Query),
    /// Explore a store, or the English rulebook, at a prompt
    #[command(after_help = "Examples:\n  entaildb repl\n  entaildb repl db")]
    Repl {
        /// The store's folder [default: a temporary one with the English rulebook]
        store: Option<PathBuf>,
        #[command(flatten)]
        language: Language,
    },
    /// Answer a question from documents, or a pattern from facts
    #[command(
        after_help = "Examples:\n  entaildb ask db 'spouse(subj=ann, obj=?x)' --explain\n  entaildb ask db --file questions.txt --new --top 100 --json\n  entaildb ask db 'Who bought Vectra?'\n  entaildb ask db --in story.txt 'What did Jane buy from Mike?'"
    )]
    Ask(Ask),
    /// Check a claim against documents, with its source and proof
    #[command(
        after_help = "Examples:\n  entaildb verify db 'Acme owns Vectra.'\n  entaildb verify db --file claims.txt --in report.txt --json"
    )]
    Verify(Verify),
    /// Write every new fact that follows from the store's
    #[command(
        after_help = "Example:\n  entaildb infer db --depth 2 --min-score 0.5 --out new.parquet"
    )]
    Infer(Infer),
    /// List the clauses of a text that tell of the same event
    #[command(after_help = "Example:\n  entaildb corefer db story.txt")]
    Corefer(Document),
    /// Print a text without the sentences that follow from the rest
    #[command(after_help = "Example:\n  entaildb summarize db story.txt --min-score 0.3")]
    Summarize(Document),
    /// Say how strongly one clause or sentence entails another
    #[command(
        after_help = "Examples:\n  entaildb score db 'snore(subj=Kim)' 'sleep(subj=Kim)'\n  entaildb score db --text --file pairs.tsv --json"
    )]
    Score {
        #[command(flatten)]
        asked: Asked,
        /// Take sentences in place of clauses
        #[arg(long)]
        text: bool,
    },
    /// Prove that a text entails or contradicts a hypothesis
    #[command(
        after_help = "Example:\n  entaildb prove db 'All dogs bark.' 'All brown poodles bark.'"
    )]
    Prove(Asked),
    /// Train, measure and use a recogniser of entailment
    #[command(
        subcommand,
        after_help = "Example:\n  entaildb rte train db rte3_dev.xml --model rte.json"
    )]
    Rte(Rte),
    /// Parse raw text to CoNLL-U, so that it need be parsed only once
    #[command(after_help = "Example:\n  entaildb parse novels/ | zstd > novels.conllu.zst")]
    Parse(Parse),
    /// Draw a sentence's tree, before and after simplifying
    #[command(
        after_help = "Example:\n  entaildb tree 'I read about it.' --format dot | dot -Tsvg > tree.svg"
    )]
    Tree(Tree),
    /// Judge a sample of the rules, and get their uScore
    #[command(after_help = "Example:\n  entaildb review db --min-count 3 --out review.tsv")]
    Review(Review),
    /// Hide rules in every layer, but keep their counts
    #[command(
        after_help = "Examples:\n  entaildb block db 'snore(subj=?x) => sleep(subj=?x)'\n  entaildb block db review.tsv\n  entaildb dump db --layer blocked | entaildb block db - --undo"
    )]
    Block(Block),
    /// List the visible rules that meet all conditions, best first
    #[command(
        after_help = "Example:\n  entaildb find db --head buy --signature 'subj>to,obj>obj,from>subj'"
    )]
    Find {
        #[command(flatten)]
        store: StorePath,
        #[command(flatten)]
        find: Find,
    },
    /// Write a layer as a rule file, hidden rules included
    #[command(after_help = "Example:\n  entaildb dump db --format csv > rules.csv")]
    Dump {
        #[command(flatten)]
        store: StorePath,
        /// The layer to write, or `blocked` for the list of blocked rules
        #[arg(long, default_value = "order1")]
        layer: String,
        /// The file format
        #[arg(long, value_enum, default_value = "tsv", ignore_case = true)]
        format: FileFormat,
        /// Write to a file, as TSV, CSV, JSON Lines or Parquet by its name
        #[arg(long, value_name = "FILE", conflicts_with = "format")]
        out: Option<PathBuf>,
    },
    /// Draw what follows from a clause, or why a pattern has its answers
    #[command(
        after_help = "Example:\n  entaildb graph db 'snore(subj=Kim)' --depth 3 | dot -Tsvg > snore.svg"
    )]
    Graph(Graph),
    /// Derive higher-order rules, and keep them current from now on
    #[command(after_help = "Example:\n  entaildb join db --order 2 --min-count 3")]
    Join {
        #[command(flatten)]
        store: StorePath,
        #[command(flatten)]
        join: Join,
    },
    /// Show or change the settings: prior, prune-below and weight.LAYER
    #[command(after_help = "Example:\n  entaildb config db prior=0 weight.order2=0.3")]
    Config {
        #[command(flatten)]
        store: StorePath,
        /// Settings to change
        #[arg(value_name = "KEY=VALUE")]
        changes: Vec<String>,
    },
    /// Say what a store holds
    #[command(after_help = "Example:\n  entaildb stats db --json")]
    Stats {
        #[command(flatten)]
        store: StorePath,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Fold the index and sum the stored counts; answers stay the same
    #[command(after_help = "Example:\n  entaildb compact db")]
    Compact(Compact),
    /// Read all of a store, and see that its parts agree
    #[command(after_help = "Example:\n  entaildb check db --repair")]
    Check(Check),
    /// Copy a store, even while it is being written
    #[command(
        after_help = "Examples:\n  entaildb backup db /backups/monday\n  entaildb backup db /srv/replica --index-only"
    )]
    Backup(Backup),
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(entaildb completions bash)")]
    Completions {
        /// The shell that it is for
        shell: clap_complete::Shell,
    },
    /// Print the manual page, or write one for each command
    #[command(
        after_help = "Examples:\n  entaildb man | man -l -\n  entaildb man ~/.local/share/man/man1"
    )]
    Man {
        /// The folder to write the pages to
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct StorePath {
    /// The store's folder
    #[arg(value_name = "STORE")]
    pub path: PathBuf,
}

impl StorePath {
    pub fn reader(&self) -> Result<Reader> {
        Reader::open(&self.path)
    }
}

#[derive(Args)]
pub struct Budget {
    /// The most heap to use, such as 2GiB [default: half of what is available]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<ByteSize>,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<usize>>,
}

#[derive(Args)]
pub struct StoreCase {
    /// Whether a new store folds capitals [default: keep for triples and graph rules, or else fold]
    #[arg(long, value_name = "fold|keep")]
    pub case: Option<Case>,
}

/// Whether files are added, and whether only once.
#[derive(Args)]
pub struct Counting {
    /// Take the files' counts out of the store
    #[arg(long)]
    pub subtract: bool,
    /// Go ahead even if a file was, or may have been, counted before
    #[arg(long)]
    pub again: bool,
    /// A name for the only input, so that a pipe, too, counts once
    #[arg(long, value_name = "NAME")]
    pub id: Option<String>,
}

#[derive(Args)]
pub struct Reading {
    /// Leave out what is bad, in place of failing
    #[arg(long)]
    pub skip_bad: bool,
    /// The files' encoding, such as windows-1252, if not UTF-8
    #[arg(long, value_name = "E")]
    pub encoding: Option<String>,
}

#[derive(Args)]
pub struct Load {
    #[command(flatten)]
    pub store: StorePath,
    /// TSV, CSV or JSON Lines, plain, gzip or zstd; Parquet, or a folder of it; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub counting: Counting,
    #[command(flatten)]
    pub reading: Reading,
    /// Leave bad lines out, and write them to a new file that can be mended and loaded
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,
    /// The column with the counts, or `none` to count 1 a line
    #[arg(long, value_name = "NAME")]
    pub count_column: Option<String>,
    #[command(flatten)]
    pub case: StoreCase,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    pub store: StorePath,
    /// What the collection is
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(Collection::ALL.map(Collection::name)).try_map(|it| it.parse::<Collection>()))]
    pub kind: Collection,
    /// Its files, or WordNet's folder; `-` is standard input, and `english` has none
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The layer's name [default: the kind's]
    #[arg(long, value_name = "NAME")]
    pub layer: Option<String>,
    /// Swap the layer if it holds something else
    #[arg(long)]
    pub replace: bool,
    /// Add to the layer if it is there
    #[arg(long, conflicts_with = "replace")]
    pub append: bool,
    #[command(flatten)]
    pub case: StoreCase,
    /// Of a phrase table, make paraphrases within the target language
    #[arg(long)]
    pub pivot: bool,
    #[command(flatten)]
    pub texts: Texts,
    #[command(flatten)]
    pub budget: Budget,
}

/// Which conclusions to give.
#[derive(Args)]
pub struct Selection {
    /// Leave out conclusions that score less
    #[arg(long, value_name = "S", default_value_t = 0.0)]
    min_score: f64,
    /// Pass over rules with a lower count
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_count: u64,
    /// Allow no argument to be left over
    #[arg(long)]
    exact: bool,
    /// Ask what entails the clause
    #[arg(long)]
    reverse: bool,
    /// The layers to consult, and their weights, as in order1=1,order2=0.3
    #[arg(long, value_name = "LAYERS")]
    layers: Option<String>,
    /// Score by the weighted mean over the layers, in place of the best
    #[arg(long)]
    interpolate: bool,
}

impl Selection {
    pub fn options(&self, top: usize) -> Result<QueryOptions> {
        let Selection { min_score, min_count, exact, reverse, interpolate, .. } = *self;
        let mut options = QueryOptions {
            depth: 1,
            top,
            min_score,
            min_count,
            exact,
            reverse,
            interpolate,
            layers: Vec::new(),
        };
        self.layers.iter().try_for_each(|layers| options.set_layers(layers)).map(|()| options)
    }
}

#[derive(Args)]
pub struct Query {
    #[command(flatten)]
    pub store: StorePath,
    /// Clauses, such as 'buy(subj=Jane, obj=computer)'
    #[arg(value_name = "CLAUSE", required_unless_present = "file")]
    pub clauses: Vec<String>,
    /// Take sentences in place of clauses, and answer each of their clauses
    #[arg(long)]
    pub text: bool,
    #[command(flatten)]
    pub language: Language,
    /// A file with one clause a line, or Parquet; `-` is standard input
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// That file's encoding, if not UTF-8
    #[arg(long, value_name = "E", requires = "file")]
    pub encoding: Option<String>,
    /// How many conclusions to give; 0 means all
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
    #[command(flatten)]
    pub selection: Selection,
    /// Follow chains of up to N rules
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub depth: usize,
    /// Show the rules behind each conclusion
    #[arg(long)]
    pub explain: bool,
    /// Print one line of JSON for each clause
    #[arg(long)]
    pub json: bool,
}

fn head(text: &str) -> Result<String, NotationError> {
    Pattern::parse_head(text)
}

#[derive(Args)]
#[group(skip)]
pub struct Find {
    /// The antecedent's head
    #[arg(long, value_name = "H", value_parser = head)]
    pub head: Option<String>,
    /// A constant of the antecedent; may be repeated
    #[arg(long = "constant", value_name = "ROLE=WORD", value_parser = entaildb::notation::parse_constant)]
    pub constants: Vec<(String, String)>,
    /// Which antecedent roles feed which consequent roles, as in 'subj>obj,obj>subj'
    #[arg(long, value_name = "SIG")]
    pub signature: Option<Signature>,
    /// The consequent's head
    #[arg(long, value_name = "HEAD", value_parser = head)]
    pub entails: Option<String>,
    /// One layer, in place of all
    #[arg(long, value_name = "L")]
    pub layer: Option<String>,
    /// How many rules to give; 0 means all
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
    /// Print one line of JSON for each rule
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FileFormat {
    Tsv,
    Csv,
    Jsonl,
    #[cfg(feature = "parquet")]
    Parquet,
}

impl From<FileFormat> for Format {
    fn from(format: FileFormat) -> Format {
        match format {
            FileFormat::Tsv => Format::Tsv,
            FileFormat::Csv => Format::Csv,
            FileFormat::Jsonl => Format::Jsonl,
            #[cfg(feature = "parquet")]
            FileFormat::Parquet => Format::Parquet,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum GraphFormat {
    Dot,
    Mermaid,
}

#[derive(Args)]
pub struct Graph {
    #[command(flatten)]
    pub store: StorePath,
    /// The clause to start from, or a pattern whose answers to explain
    pub clause: String,
    /// Draw the rules and facts behind it, as is done anyway for a pattern with variables
    #[arg(long)]
    pub explain: bool,
    /// With those, leave out the answers that are facts already
    #[arg(long)]
    pub new: bool,
    /// How many steps to follow [default: 2, or 1 behind answers]
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// How many conclusions to follow from each clause; 0 means all
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
    /// Graphviz DOT or a Mermaid flowchart
    #[arg(long, value_enum, default_value = "dot", ignore_case = true)]
    pub format: GraphFormat,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args)]
#[group(skip)]
pub struct Join {
    /// The highest order to derive; 1 removes the derived layers
    #[arg(long, value_name = "1|2|3", value_parser = clap::value_parser!(u8).range(1..=3))]
    order: u8,
    /// Compose only rules with at least this count [default: as before, or 2]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Refuse any change that would derive more rules [default: as before, or 500000000]
    #[arg(long, value_name = "N")]
    max_rules: Option<u64>,
    /// Derive the layers anew even if they are current
    #[arg(long)]
    pub rebuild: bool,
    #[command(flatten)]
    pub budget: Budget,
}

impl Join {
    pub fn settings(&self, remembered: Option<JoinSettings>) -> JoinSettings {
        let usual = remembered.unwrap_or_default();
        JoinSettings {
            order: self.order.into(),
            min_count: self.min_count.unwrap_or(usual.min_count),
            max_rules: self.max_rules.unwrap_or(usual.max_rules),
        }
    }
}

#[derive(Args)]
pub struct Compact {
    #[command(flatten)]
    pub store: StorePath,
    /// Delete the rules that prune-below hides; no earlier load can be subtracted afterwards
    #[arg(long)]
    pub drop_pruned: bool,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub store: StorePath,
    /// Rebuild what is damaged from what is not
    #[arg(long)]
    pub repair: bool,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Args)]
pub struct Backup {
    #[command(flatten)]
    pub store: StorePath,
    /// A new or empty folder, or an earlier index-only copy
    #[arg(value_name = "DIR")]
    pub to: PathBuf,
    /// Copy only what readers need, and only the files that are new
    #[arg(long)]
    pub index_only: bool,
    #[command(flatten)]
    pub budget: Budget,
}
