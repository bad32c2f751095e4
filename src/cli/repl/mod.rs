//! The interactive prompt.

mod complete;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use entaildb::{
    AskOptions, Clause, Error, InferOptions, Pattern, QueryOptions, Reader, Result, Store,
    Threshold,
};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Editor};

use crate::render::{Style, counted};
use crate::{args, complain, documents, facts, print, read, say, text, write};
use complete::Completion;

const HELP: &str = "Type a sentence, or a clause such as buy(subj=Jane, obj=computer). A question is answered from the documents. Tab completes heads and roles.\n\n{subcommands}\n";

#[derive(Parser)]
#[command(multicall = true, disable_help_subcommand = true, help_template = HELP)]
enum Command {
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
    /// Answer a pattern from the facts; one with a variable needs no :ask
    #[command(name = ":ask")]
    Ask { question: String },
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
    /// Leave; so does Ctrl-D
    #[command(name = ":quit", aliases = [":q", ":exit"])]
    Quit,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

struct Session {
    path: PathBuf,
    reader: Reader,
    parser: entaildb::Parser,
    options: QueryOptions,
    style: Style,
    /// Whether a pattern gets only the answers that are not facts already.
    is_new_only: bool,
}

pub fn run(path: &Path, parser: entaildb::Parser) -> Result<()> {
    let reader = Reader::open(path)?;
    let config =
        Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
    let mut editor = Editor::<_, DefaultHistory>::with_config(config).map_err(terminal_failure)?;
    editor.set_helper(Some(Completion::new(reader.clone())));
    let interactive = std::io::stdin().is_terminal();
    let history = history_file().filter(|_| interactive);
    if let Some(history) = &history {
        _ = editor.load_history(history);
    }
    if interactive {
        let rules = reader.stats().layers.iter().map(|layer| layer.rules).sum();
        say(format_args!(
            "{} in {}. Type a sentence, a clause, or :help.",
            counted(rules, "rule"),
            path.display()
        ));
    }

    let mut session = Session {
        path: path.to_owned(),
        reader,
        parser,
        options: QueryOptions::default(),
        style: Style::for_stdout(),
        is_new_only: false,
    };
    loop {
        let line = match editor.readline(if interactive { "entaildb> " } else { "" }) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                say("error: that line is not UTF-8");
                continue;
            }
            Err(error) => return Err(terminal_failure(error)),
        };
        // A prompt that cannot keep its history is still worth having.
        if let Some(history) = &history {
            _ = editor.append_history(history);
        }
        // A paste arrives as one line with breaks in it.
        for line in line.trim_start_matches('\u{feff}').split(['\n', '\r']) {
            match session.respond(line) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(error @ Error::Output(_)) => return Err(error),
                Err(error) => complain(&error),
            }
        }
    }
}

fn terminal_failure(error: ReadlineError) -> Error {
    Error::Io { action: "read", path: "the terminal".into(), source: std::io::Error::other(error) }
}

fn history_file() -> Option<PathBuf> {
    let state =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let folder =
        state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("entaildb");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

fn switch(name: &str, flag: &mut bool, state: Option<Switch>) {
    *flag = state.map_or(!*flag, |state| state == Switch::On);
    say(format_args!("{name} is {}", if *flag { "on" } else { "off" }));
}

impl Session {
    /// False if it is time to leave.
    fn respond(&mut self, line: &str) -> Result<bool> {
        if let Err(error) = self.reader.refresh() {
            say(format_args!(
                "warning: still reading generation {}: {error}",
                self.reader.generation()
            ));
        }
        if !line.trim_start().starts_with(':') {
            return self.answer(line).map(|()| true);
        }
        // A clause has its own escapes, which splitting as a shell does would undo.
        let words = match line.trim().split_once(' ') {
            Some((name @ (":ask" | ":graph" | ":tree"), clause)) => {
                Some(vec![name.to_owned(), "--".to_owned(), clause.to_owned()])
            }
            _ => shlex::split(line),
        };
        let words = words.ok_or_else(|| Error::Invalid("a quote is not closed".into()))?;
        match Command::try_parse_from(words) {
            Ok(Command::Quit) => return Ok(false),
            Ok(command) => self.obey(command)?,
            Err(error) if error.kind() == clap::error::ErrorKind::InvalidSubcommand => {
                return Err(Error::Invalid(format!(
                    "unknown command `{}`; :help lists them",
                    line.trim()
                )));
            }
            Err(error) => error.render().to_string().lines().for_each(say),
        }
        Ok(true)
    }

    fn answer(&self, line: &str) -> Result<()> {
        let Session { reader, options, style, .. } = self;
        let is_head = Clause::parse(line).is_ok_and(|clause| reader.knows_head(&clause.head));
        if Pattern::parse(line).is_ok_and(|pattern| pattern.variables().next().is_some()) {
            self.ask(line)
        } else if line.trim_end().ends_with('?') && documents::are_stored(reader) {
            let stored = reader.documents(&self.parser, Threshold::Usual)?;
            documents::answer(&stored, &self.parser, line, options.top)
        } else if is_head || line.contains(['(', ')']) || line.trim().is_empty() {
            read::answer_clause(reader, options, line, *style, false).map(drop)
        } else {
            text::answer(reader, options, line, &self.parser.parse(line)?, *style)
        }
    }

    fn ask(&self, question: &str) -> Result<()> {
        let QueryOptions { top, depth, min_score, .. } = self.options;
        let infer = InferOptions {
            depth,
            min_score,
            explain: self.style.explain,
            ..InferOptions::default()
        };
        let options = AskOptions { top, new: self.is_new_only, infer };
        facts::answer_pattern(&self.reader, &options, question, self.style).map(drop)
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        let mut options = self.options.clone();
        match command {
            Command::Help | Command::Quit => {
                print(<Command as clap::CommandFactory>::command().render_help().to_string())?
            }
            Command::Top { n } => {
                options.top = n.unwrap_or(options.top);
                say(format_args!("top is {}", options.top));
            }
            Command::Depth { n } => {
                options.depth = n.unwrap_or(options.depth);
                self.reader.searcher(&options)?;
                say(format_args!("depth is {}", options.depth));
            }
            Command::Explain { state } => switch("explain", &mut self.style.explain, state),
            Command::Reverse { state } => switch("reverse", &mut options.reverse, state),
            Command::Exact { state } => switch("exact", &mut options.exact, state),
            Command::Interpolate { state } => {
                switch("interpolate", &mut options.interpolate, state)
            }
            Command::Layers { layers } if layers.is_empty() => options.layers.clear(),
            Command::Layers { layers } => options.set_layers(&layers.join(" "))?,
            Command::MinCount { n } => options.min_count = n,
            Command::MinScore { s } => options.min_score = s,
            Command::Find { words, mut find } => {
                find.head = find.head.or((!words.is_empty()).then(|| words.join(" ")));
                read::find(&self.reader, &find)?;
            }
            Command::Ask { question } => self.ask(&question)?,
            Command::New { state } => switch("new", &mut self.is_new_only, state),
            Command::Graph { clause } => {
                let depth = options.depth.max(2);
                print(self.reader.graph(&Clause::parse(&clause)?, depth, &options)?.to_dot())?
            }
            Command::Tree { sentence } => text::draw(&self.parser.parse(&sentence)?)?,
            Command::Join(join) => write::join(&mut Store::open(&self.path)?, &join)?,
            Command::Config { changes } if changes.is_empty() => {
                read::settings(self.reader.settings())?
            }
            Command::Config { changes } => {
                write::configure(&mut Store::open(&self.path)?, &changes)?
            }
            Command::Stats => read::stats(&self.reader, false)?,
        }
        if options != self.options {
            self.reader.searcher(&options)?;
            self.options = options;
        }
        Ok(())
    }
}
