//! Trees from raw text, and from spaCy's `Doc`s.

use entaildb::text::Pair;
use entaildb::{Error, Result, Tree};
use pyo3::prelude::*;

use crate::errors::Outcome;
use crate::json::from_json;
use crate::watch::watched;

/// Only the trees of so many are held. They are enough for the parser to start all its processes at once.
pub const TEXTS_AT_ONCE: usize = 4096;

#[derive(FromPyObject)]
pub enum Text {
    Raw(String),
    /// The CoNLL-U of a spaCy `Doc`.
    Parsed {
        conllu: String,
    },
}

impl Text {
    fn raw(&self) -> Option<&str> {
        if let Text::Raw(text) = self { Some(text) } else { None }
    }
}

/// Its processes start when they are first needed, and end with it.
#[pyclass(frozen, module = "entaildb._native")]
pub struct Parser(pub entaildb::Parser);

impl Parser {
    pub fn trees(&self, texts: &[Text]) -> Result<Vec<Vec<Tree>>> {
        let raw: Vec<_> = texts.iter().filter_map(Text::raw).collect();
        let mut parsed = self.0.parse_each(&raw)?.into_iter();
        let trees = texts.iter().map(|text| match text {
            Text::Raw(_) => Ok(parsed.next().unwrap_or_default()),
            Text::Parsed { conllu } => self.0.read(conllu),
        });
        trees.collect()
    }

    /// An error among the results concerns its pair alone.
    pub fn pairs(&self, pairs: &[[Text; 2]]) -> Result<Vec<Result<Pair>>> {
        let raw = pairs.iter().map(|[text, hypothesis]| Some([text.raw()?, hypothesis.raw()?]));
        if let Some(raw) = raw.collect::<Option<Vec<_>>>() {
            return self.0.parse_pairs(&raw);
        }
        let mut sides = Parser(self.0.finding_entities()).trees(pairs.as_flattened())?.into_iter();
        let pairs = std::iter::from_fn(|| Some(Pair::new(sides.next()?, sides.next()?)));
        let checked = |pair: Pair| match pair.text.is_empty() || pair.hypothesis.is_empty() {
            true => Err(Error::Parser("a premise or a hypothesis is empty".into())),
            false => Ok(pair),
        };
        Ok(pairs.map(checked).collect())
    }
}

#[pymethods]
impl Parser {
    #[new]
    fn new(options: &str) -> Outcome<Parser> {
        Ok(Parser(entaildb::Parser::new(&from_json(options)?)?))
    }

    /// In notation.
    fn clauses(&self, py: Python<'_>, text: Text) -> Outcome<Vec<String>> {
        let trees = watched(py, "parsing", |_| self.trees(&[text]))?.concat();
        Ok(trees.iter().flat_map(Tree::statements).map(|it| it.clause.to_string()).collect())
    }
}
