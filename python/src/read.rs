//! The read side.

use std::path::PathBuf;

use entaildb::{Answer, Clause, Error, Filter, Parser, QueryOptions, TextOptions};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;

use crate::errors::Outcome;
use crate::results::{self, Conclusion, Rule};

/// One generation of a store.
#[pyclass(frozen, module = "entaildb._native")]
pub struct Reader {
    reader: entaildb::Reader,
    /// Each layer's name, made once.
    layers: Vec<(String, Py<PyString>)>,
}

/// A clause in notation, or as `entaildb.Clause` holds it.
#[derive(FromPyObject)]
enum Asked {
    Notation(PyBackedStr),
    Words(PyBackedStr, Vec<(PyBackedStr, PyBackedStr)>, bool),
}

impl Asked {
    fn clause(&self) -> entaildb::Result<Clause<'_>> {
        Ok(match self {
            Asked::Notation(text) => Clause::parse(text)?,
            Asked::Words(head, arguments, negated) => {
                let arguments =
                    arguments.iter().map(|(role, word)| (role[..].into(), word[..].into()));
                Clause { negated: *negated, head: head[..].into(), arguments: arguments.collect() }
            }
        })
    }
}

/// Top, least score, least count, exact, reverse, interpolate, layers and depth.
type Options = (usize, f64, u64, bool, bool, bool, Vec<(String, Option<f64>)>, usize);

fn query_options(
    (top, min_score, min_count, exact, reverse, interpolate, layers, depth): Options,
) -> QueryOptions {
    QueryOptions { top, min_score, min_count, exact, reverse, layers, interpolate, depth }
}

/// A conclusion's notation, score, layer and count, which can be made without the GIL.
type Plain = (String, f64, usize, u64);

impl Reader {
    fn wrap(py: Python<'_>, reader: entaildb::Reader) -> Reader {
        let layers = reader
            .stats()
            .layers
            .into_iter()
            .map(|it| (it.name.clone(), PyString::new(py, &it.name).unbind()));
        Reader { layers: layers.collect(), reader }
    }

    fn plain(&self, answer: &Answer<'_>) -> Vec<Plain> {
        let conclusions = answer.iter().map(|conclusion| {
            let mut clause = Vec::with_capacity(64);
            conclusion.write_to(&mut clause);
            let layer = self.layers.iter().position(|it| it.0 == conclusion.layer()).unwrap_or(0);
            (
                String::from_utf8(clause).unwrap_or_default(),
                conclusion.score(),
                layer,
                conclusion.count(),
            )
        });
        conclusions.collect()
    }

    fn conclusions(&self, py: Python<'_>, plain: Vec<Plain>) -> Vec<Conclusion> {
        let conclusions = plain.into_iter().map(|(clause, score, layer, count)| Conclusion {
            clause,
            score,
            layer: self.layers[layer].1.clone_ref(py),
            count: (count > 0).then_some(count),
        });
        conclusions.collect()
    }
}

#[pymethods]
impl Reader {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> Outcome<Reader> {
        Ok(Reader::wrap(py, entaildb::Reader::open(path)?))
    }

    /// A reader of the latest generation, or None if this is one.
    fn newer(&self, py: Python<'_>) -> Outcome<Option<Reader>> {
        let mut reader = self.reader.clone();
        Ok(reader.refresh()?.then(|| Reader::wrap(py, reader)))
    }

    fn query(&self, py: Python<'_>, clause: Asked, options: Options) -> Outcome<Vec<Conclusion>> {
        let answer = self.reader.query(&clause.clause()?, &query_options(options))?;
        Ok(self.conclusions(py, self.plain(&answer)))
    }

    fn query_batch(
        &self,
        py: Python<'_>,
        clauses: Vec<Asked>,
        options: Options,
    ) -> Outcome<Vec<Vec<Conclusion>>> {
        let answers = py.detach(|| {
            let clauses = clauses.iter().map(Asked::clause).collect::<Result<Vec<_>, _>>()?;
            let mut answers = Vec::with_capacity(clauses.len());
            self.reader.query_batch(&clauses, &query_options(options), |_, answer| {
                answers.push(answer.map(|it| self.plain(it)))
            })?;
            answers.into_iter().collect::<Result<Vec<_>, _>>()
        })?;
        Ok(answers.into_iter().map(|plain| self.conclusions(py, plain)).collect())
    }

    #[expect(clippy::too_many_arguments, reason = "they are the filter's fields")]
    fn find(
        &self,
        py: Python<'_>,
        head: Option<String>,
        constants: Vec<(String, String)>,
        signature: Option<&str>,
        entails: Option<String>,
        layer: Option<String>,
        top: usize,
    ) -> Outcome<Vec<Rule>> {
        let filter = Filter {
            head,
            constants,
            signature: signature.map(str::parse).transpose()?,
            entails,
            layer,
            top,
        };
        Ok(py.detach(|| {
            self.reader.find(&filter)?.iter().map(results::rule).collect::<Result<_, _>>()
        })?)
    }

    fn dump(&self, py: Python<'_>, layer: &str, path: PathBuf) -> Outcome<()> {
        Ok(py.detach(|| self.reader.save(layer, &path))?)
    }

    /// As JSON.
    fn stats(&self) -> Outcome<String> {
        Ok(serde_json::to_string(&self.reader.stats())
            .map_err(|error| Error::Output(error.into()))?)
    }

    /// The clauses of some CoNLL-U, in notation.
    #[staticmethod]
    fn clauses(conllu: &str) -> Outcome<Vec<String>> {
        let trees = Parser::new(&TextOptions::default())?.read(conllu)?;
        Ok(trees
            .iter()
            .flat_map(|tree| tree.statements())
            .map(|it| it.clause.to_string())
            .collect())
    }
}
