//! spaCy, in child processes that start when they are first needed.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use entaildb_rule::limits::LINE_BYTES;
use entaildb_rule::{Error, Result};
use serde::Deserialize;

use crate::columns::Columns;
use crate::corpus::{Syntax, read_trees};
use crate::pool::Pool;
use crate::process::Process;
use crate::prose::words_of;
use crate::words::{Class, WordLists};
use crate::{TextOptions, Tree};

const JAPANESE_MODEL: &str = "ja_ginza";
/// So many typed texts are held as CoNLL-U before they become trees.
const TEXTS_AT_ONCE: usize = 4096;

/// Turns sentences into trees. Clones share their processes, which end with the last of them.
#[derive(Clone)]
pub struct Parser {
    pub(super) model: String,
    pub(crate) lists: Arc<WordLists>,
    finds_entities: bool,
    python: PathBuf,
    pool: Arc<Pool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Parsed(Vec<String>),
    Found(Option<PathBuf>),
    NoSpacy(()),
    NoModel { model: String, cause: String },
    Failed(String),
}

/// The Python that this library is a module of, if it is one.
static HOST: OnceLock<PathBuf> = OnceLock::new();

/// The one that is named, else the host, else the one that `tools/setup` made, else the path's.
fn python(options: &TextOptions) -> PathBuf {
    let set_up = option_env!("ENTAILDB_SETUP_PYTHON").map(PathBuf::from).filter(|it| it.exists());
    let named = std::env::var_os("ENTAILDB_PYTHON").filter(|it| !it.is_empty());
    named
        .map(PathBuf::from)
        .or(options.python.clone())
        .or(HOST.get().cloned())
        .or(set_up)
        .unwrap_or_else(|| "python3".into())
}

impl Parser {
    /// The Python that the child process runs. Its `to_conllu(doc)` gives a spaCy `Doc`'s trees.
    pub const SCRIPT: &str = include_str!("parser.py");

    /// Makes this Python the usual one, for the life of the process.
    #[doc(hidden)]
    pub fn set_host(python: PathBuf) {
        _ = HOST.set(python);
    }

    /// With the model and the word lists that the options name. Nothing is started yet.
    pub fn new(options: &TextOptions) -> Result<Parser> {
        let unused = Parser {
            model: String::new(),
            lists: Arc::default(),
            finds_entities: false,
            python: python(options),
            pool: Arc::default(),
        };
        unused.with_options(options)
    }

    /// One that shares this one's processes.
    #[doc(hidden)]
    pub fn with_options(&self, options: &TextOptions) -> Result<Parser> {
        let lists = WordLists::open(options.words.as_deref())?;
        Ok(Parser { model: options.model.clone(), lists, ..self.clone() })
    }

    /// The code of the language that the model's name starts with, as `en` in `en_core_web_sm`.
    pub(crate) fn language(&self) -> &str {
        let name = self.model.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        name.split('_').next().unwrap_or_default()
    }

    /// One that marks named entities too, which takes longer.
    #[doc(hidden)]
    pub fn finding_entities(&self) -> Parser {
        Parser { finds_entities: true, ..self.clone() }
    }

    /// The lemma of an irregular form, and else the word itself.
    #[doc(hidden)]
    pub fn base_form<'a>(&'a self, word: &'a str) -> &'a str {
        self.lists.meaning(Class::IRREGULAR, word).unwrap_or(word)
    }

    /// The lexicon of the vaderSentiment package, if the parser's Python has it.
    pub fn sentiment_lexicon(&self) -> Option<PathBuf> {
        let Ok(Reply::Found(path)) = self
            .pool
            .with_one(|process| self.ask(process, &serde_json::json!({"sentiment": true})))
        else {
            return None;
        };
        path
    }

    /// The trees of a few sentences that someone typed.
    pub fn parse(&self, text: &str) -> Result<Vec<Tree>> {
        self.parse_each(&[text]).map(|mut trees| trees.pop().unwrap_or_default())
    }

    /// As [`Parser::parse`] for each of many texts, which is much faster than one at a time.
    pub fn parse_each(&self, texts: &[&str]) -> Result<Vec<Vec<Tree>>> {
        if texts.iter().any(|text| text.len() > LINE_BYTES) {
            return Err(Error::Limit("the text is longer than the limit of 64 KiB".into()));
        }
        let texts: Vec<_> = texts.iter().map(|text| as_sentence(text)).collect();
        let mut trees = Vec::with_capacity(texts.len());
        for batch in texts.chunks(TEXTS_AT_ONCE) {
            for conllu in self.to_conllu(batch)? {
                trees.push(self.read(&conllu)?);
            }
        }
        Ok(trees)
    }

    /// The trees of a text that is already CoNLL-U. This starts no process.
    pub fn read(&self, conllu: &str) -> Result<Vec<Tree>> {
        self.read_named(conllu, "the trees")
    }

    pub(crate) fn read_named(&self, conllu: &str, file: &str) -> Result<Vec<Tree>> {
        let chunk = conllu.replace("\r\n", "\n") + "\n";
        let syntax = Syntax::Conllu(Columns::of_start(chunk.as_bytes()));
        let trees = read_trees(chunk.as_bytes(), 1, &syntax, &self.lists).into_iter();
        let bad = |(line, flaw): super::conllu::Fault| flaw.in_file(file, line);
        trees.filter_map(|read| read.tree.map_err(bad).transpose()).collect()
    }

    /// The CoNLL-U of each text.
    pub(super) fn to_conllu(&self, texts: &[String]) -> Result<Vec<String>> {
        self.pool.share(texts, |process, some| self.parse_in(process, some))
    }

    fn parse_in(&self, process: &mut Option<Process>, texts: &[String]) -> Result<Vec<String>> {
        let models: Vec<_> = texts.iter().map(|text| self.model_for(text)).collect();
        let python = self.python.display();
        match self.ask(
            process,
            &serde_json::json!({"models": models, "texts": texts, "entities": self.finds_entities}),
        )? {
            Reply::Parsed(parsed) => Ok(parsed),
            Reply::NoModel { model, cause } => {
                let command =
                    if model == JAPANESE_MODEL { "pip install" } else { "spacy download" };
                Err(Error::Parser(format!(
                    "spaCy has no model `{model}`; install it with `{python} -m {command} {model}`{cause}"
                )))
            }
            Reply::Failed(cause) => {
                Err(Error::Parser(format!("spaCy's model `{}` failed: {cause}", self.model)))
            }
            _ => Err(self.no_spacy(&format!("{python} lacks it"))),
        }
    }

    /// The English model would make nonsense of Japanese, without a word.
    fn model_for(&self, text: &str) -> &str {
        let kana = text.chars().filter(|c| ('\u{3041}'..='\u{30ff}').contains(c)).count();
        let is_japanese = kana * 5 > text.chars().count();
        if is_japanese && self.model == TextOptions::default().model {
            JAPANESE_MODEL
        } else {
            &self.model
        }
    }

    fn no_spacy(&self, cause: &str) -> Error {
        let (python, model) = (self.python.display(), &self.model);
        Error::Parser(format!(
            "raw text needs spaCy, and {cause}; run `{python} -m pip install spacy` and `{python} -m \
             spacy download {model}`, or in a checkout `tools/setup --text`, or set ENTAILDB_PYTHON \
             to a Python that has it"
        ))
    }

    fn ask(&self, process: &mut Option<Process>, request: &serde_json::Value) -> Result<Reply> {
        let python = self.python.display();
        let started =
            process.take().map_or_else(|| Process::start(&self.python, Parser::SCRIPT), Ok);
        let mut running =
            started.map_err(|error| self.no_spacy(&format!("{python} cannot be run ({error})")))?;
        let line = running.ask(&format!("{request}\n")).unwrap_or_default();
        let reply = serde_json::from_str(&line).map_err(|_| {
            Error::Parser(format!(
                "spaCy's process, {python}, ended without an answer ({})",
                running.end()
            ))
        })?;
        *process = Some(running);
        Ok(reply)
    }
}

/// Parsers expect single spaces and a closing mark, and people who type leave both to chance.
fn as_sentence(text: &str) -> String {
    let text = words_of(text).collect::<Vec<_>>().join(" ");
    let is_open = text.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '%');
    if is_open { text + "." } else { text }
}
