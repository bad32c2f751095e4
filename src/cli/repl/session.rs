//! Answering the lines that are typed at the prompt.

use std::path::{Path, PathBuf};

use clap::Parser;
use entaildb::notation::{is_meant_as_notation, sides_of};
use entaildb::prove::Documents;
use entaildb::query::LayerKind;
use entaildb::text::Pair;
use entaildb::{
    AskOptions, Clause, Error, InferOptions, LoadOptions, Pattern, QueryOptions, Reader,
    Recognizer, Result, Store, Threshold,
};

use super::commands::{self, Command, Switch};
use crate::cli::render::{Style, judgement, sources};
use crate::cli::{block, documents, facts, print, read, say, text, write};

pub struct Session {
    path: PathBuf,
    reader: Reader,
    parser: entaildb::Parser,
    options: QueryOptions,
    style: Style,
    /// Whether a pattern gets only the answers that are not facts already.
    is_new_only: bool,
}

fn switch(name: &str, flag: &mut bool, state: Option<Switch>) {
    *flag = state.map_or(!*flag, |state| state == Switch::On);
    say(format_args!("{name} is {}", if *flag { "on" } else { "off" }));
}

impl Session {
    pub fn new(path: &Path, reader: Reader, parser: entaildb::Parser) -> Session {
        let (options, style) = (QueryOptions::default(), Style::for_stdout());
        Session { path: path.to_owned(), reader, parser, options, style, is_new_only: false }
    }

    /// False if it is time to leave.
    pub fn respond(&mut self, line: &str) -> Result<bool> {
        if let Err(error) = self.reader.refresh() {
            say(format_args!(
                "warning: still reading generation {}: {error}",
                self.reader.generation()
            ));
        }
        let Some(words) = commands::words(line)? else { return self.answer(line).map(|()| true) };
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
        let is_question = line.trim_end().ends_with('?') && reader.holds(LayerKind::Documents);
        if is_question || Pattern::parse(line).is_ok_and(|it| it.variables().next().is_some()) {
            self.ask(line)
        } else if is_head || is_meant_as_notation(line) || line.trim().is_empty() {
            read::answer_clause(reader, options, line, *style, false).map(drop)
        } else {
            text::answer(reader, options, line, &self.parser.parse(line)?, *style)
        }
    }

    fn documents(&self) -> Result<Documents<'_>> {
        documents::require_stored(&self.reader)?;
        self.reader.documents(&self.parser, Threshold::Usual)
    }

    /// The two sides may stand around an arrow or in quotes. Else the last sentence is the hypothesis.
    fn pair(&self, typed: &str) -> Result<Pair> {
        let quoted = shlex::split(typed).filter(|_| typed.starts_with(['"', '\'']));
        let quoted = quoted.and_then(|sides| <[String; 2]>::try_from(sides).ok());
        if let Some([text, hypothesis]) = quoted.or(sides_of(typed).map(|it| it.map(Into::into))) {
            return self.parser.parse_pairs(&[[&text, &hypothesis]])?.remove(0);
        }
        let mut text = self.parser.finding_entities().parse(typed)?;
        let hypothesis = text.pop().filter(|_| !text.is_empty()).ok_or_else(|| {
            Error::Invalid("give two sentences, as in `:prove Kim snores. => Kim sleeps.`".into())
        })?;
        Ok(Pair::new(text, vec![hypothesis]))
    }

    fn block(&self, rule: &str, undo: bool) -> Result<()> {
        let sides = sides_of(rule)
            .ok_or_else(|| Error::Invalid("give a rule, with `=>` between its sides".into()))?;
        let listed = vec![block::typed(&self.reader, sides, undo)?];
        let options = LoadOptions { subtract: undo, ..LoadOptions::default() };
        block::change(&mut Store::open(&self.path)?, listed, &options)
    }

    fn ask(&self, question: &str) -> Result<()> {
        if !Pattern::is_question(question) {
            return documents::answer(&self.documents()?, &self.parser, question, self.options.top);
        }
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
            Command::Verify { claim } => {
                let found = self.documents()?.verify(&self.parser.parse(&claim)?)?;
                print(sources::verification(&found))?
            }
            Command::Prove { pair } => {
                let Pair { text, hypothesis, .. } = self.pair(&pair)?;
                print(judgement::proof(&Recognizer::new(&self.reader).prove(&text, &hypothesis)?))?
            }
            Command::Block { rule } => self.block(&rule, false)?,
            Command::Unblock { rule } => self.block(&rule, true)?,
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
