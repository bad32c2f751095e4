//! The prompt's commands, and reading a line as one.

use clap::{Parser, ValueEnum};
use entaildb::{Error, Result};

use crate::cli::args;

/// What people type with no colon.
const BARE: [&str; 3] = ["exit", "quit", "help"];
/// These take the rest of the line as it is. A clause has its own escapes, and a sentence its
/// apostrophes, which splitting as a shell does would undo.
const VERBATIM: [&str; 7] = [":ask", ":block", ":graph", ":prove", ":tree", ":unblock", ":verify"];

const HELP: &str = "Type a sentence, or a clause such as buy(subj=Jane, obj=computer). A question is answered from the documents. Tab completes heads and roles.\n\n{subcommands}\n";

#[derive(Parser)]
#[command(multicall = true, disable_help_subcommand = true, help_template = HELP)]
pub enum Command {
    /// Show this list
    #[command(name = ":help", aliases = [":h", ":?"])]
    Help,
    /// Give the best N conclusions; 0 means all
    #[command(name = ":top")]
    Top { n: Option<usize> },
    /// Follow chains of up to N rules
    #[command(name = ":depth")]
    Depth { n: Option<usize> },
    /// Show the rule behind each conclusion, or stop doing so
    #[command(name = ":explain")]
    Explain { state: Option<Switch> },
    /// Ask what entails each clause, or stop doing so
    #[command(name = ":reverse")]
    Reverse { state: Option<Switch> },
    /// Allow no argument to be left over, or stop doing so
    #[command(name = ":exact")]
    Exact { state: Option<Switch> },
    /// Score by the weighted mean over the layers, or stop doing so
    #[command(name = ":interpolate")]
    Interpolate { state: Option<Switch> },
    /// Consult some layers, as in `:layers order1=1,order2=0.3`; alone, all of them
    #[command(name = ":layers")]
    Layers { layers: Vec<String> },
    /// Pass over rules with a count below N
    #[command(name = ":min-count")]
    MinCount { n: u64 },
    /// Leave out conclusions that score below S
    #[command(name = ":min-score")]
    MinScore { s: f64 },
    /// List rules, as in `:find buy` or `:find --entails sell`
    #[command(name = ":find")]
    Find {
        /// The antecedent's head
        #[arg(value_name = "HEAD", conflicts_with = "head")]
        words: Vec<String>,
        #[command(flatten)]
        find: args::Find,
    },
    /// Answer a question from the documents, or a pattern from the facts
    #[command(name = ":ask")]
    Ask { question: String },
    /// Check a claim against the documents
    #[command(name = ":verify")]
    Verify { claim: String },
    /// Prove one sentence from another, as in `:prove Kim snores. => Kim sleeps.`
    #[command(name = ":prove")]
    Prove { pair: String },
    /// Hide a rule, as in `:block snore(subj=?x) => sleep(subj=?x)`
    #[command(name = ":block")]
    Block { rule: String },
    /// Show a blocked rule again
    #[command(name = ":unblock")]
    Unblock { rule: String },
    /// Leave out answers that are facts already, or stop doing so
    #[command(name = ":new")]
    New { state: Option<Switch> },
    /// Write what follows from a clause in two steps, or :depth if more, as Graphviz DOT
    #[command(name = ":graph")]
    Graph { clause: String },
    /// Draw a sentence's tree, before and after simplifying
    #[command(name = ":tree")]
    Tree { sentence: String },
    /// Derive higher-order rules, as in `:join --order 2`
    #[command(name = ":join")]
    Join(args::Join),
    /// Show or change the store's settings, as in `:config weight.order2=0.3`
    #[command(name = ":config")]
    Config { changes: Vec<String> },
    /// Say what the store holds
    #[command(name = ":stats")]
    Stats,
    /// Leave; so do `exit`, `quit` and Ctrl-D
    #[command(name = ":quit", aliases = [":q", ":exit"])]
    Quit,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

/// The words of a line, if it is a command.
pub fn words(line: &str) -> Result<Option<Vec<String>>> {
    let line = line.trim();
    if let Some(name) = BARE.iter().find(|name| name.eq_ignore_ascii_case(line)) {
        return Ok(Some(vec![format!(":{name}")]));
    }
    match line.split_once(char::is_whitespace) {
        _ if !line.starts_with(':') => Ok(None),
        Some((name, rest)) if VERBATIM.contains(&name) => {
            Ok(Some([name, "--", rest.trim_start()].map(String::from).into()))
        }
        _ => shlex::split(line)
            .map(Some)
            .ok_or_else(|| Error::Invalid("a quote is not closed".into())),
    }
}
