//! The read side.

use std::path::PathBuf;

use entaildb::facts::Facts;
use entaildb::query::{Graph, LayerKind};
use entaildb::{Answer, Clause, Filter, Pattern, QueryOptions, Result, Tree, interrupt};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;
use serde_json::json;

use crate::arrow::Batches;
use crate::errors::{Failure, Outcome};
use crate::json::{ask_options, to_json};
use crate::judge::Judge;
use crate::parser::{Parser, TEXTS_AT_ONCE, Text};
use crate::results::{self, Conclusion, Rule};
use crate::sentences::Setting;
use crate::tables::{self, Table};
use crate::watch::watched;

/// So many clauses are answered between two looks for Ctrl-C.
const CLAUSES_AT_ONCE: usize = 4096;
const CONCLUSION_BYTES: usize = 64;

/// One generation of a store.
#[pyclass(frozen, module = "entaildb._native")]
pub struct Reader {
    reader: entaildb::Reader,
    /// Each layer's name, made once.
    layers: Vec<(String, Py<PyString>)>,
}

/// A clause in notation, or as `entaildb.Clause` holds it.
#[derive(FromPyObject)]
pub enum Asked {
    Notation(PyBackedStr),
    Words(PyBackedStr, Vec<(PyBackedStr, PyBackedStr)>, bool),
}

impl Asked {
    pub fn clause(&self) -> Result<Clause<'_>> {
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

/// A sentence would do as a head with no arguments, of which nothing follows.
pub fn refuse_sentence(reader: &entaildb::Reader, text: &str) -> Result<(), String> {
    let is_sentence = !text.contains('=') && reader.is_sentence(text);
    let advice = || format!("`{text}` is a sentence, and not a clause; query_text takes sentences");
    if is_sentence { Err(advice()) } else { Ok(()) }
}

/// Top, least score, least count, exact, reverse, interpolate, layers, depth and explain.
pub type Options = (usize, f64, u64, bool, bool, bool, Vec<(String, Option<f64>)>, usize, bool);

/// With whether to explain.
pub fn query_options(
    (top, min_score, min_count, exact, reverse, interpolate, layers, depth, explain): Options,
) -> (QueryOptions, bool) {
    let options =
        QueryOptions { top, min_score, min_count, exact, reverse, layers, interpolate, depth };
    (options, explain)
}

/// A conclusion as it can be made without the GIL.
struct Plain {
    clause: String,
    score: f64,
    layer: usize,
    count: u64,
    premise: Option<String>,
    evidence: Option<String>,
}

fn graph_to_json(graph: &Graph) -> String {
    let edges = graph.edges.iter();
    let edges: Vec<_> =
        edges.map(|edge| (&graph.nodes[edge.from], &graph.nodes[edge.to], edge.score)).collect();
    let (dot, mermaid) = (graph.to_dot(), graph.to_mermaid());
    json!({"nodes": graph.nodes, "edges": edges, "dot": dot, "mermaid": mermaid}).to_string()
}

impl Reader {
    fn wrap(py: Python<'_>, reader: entaildb::Reader) -> Reader {
        let layers = reader
            .stats()
            .layers
            .into_iter()
            .map(|it| (it.name.clone(), PyString::new(py, &it.name).unbind()));
        Reader { layers: layers.collect(), reader }
    }

    fn refuse_sentence(&self, asked: &Asked) -> Outcome<()> {
        let Asked::Notation(text) = asked else { return Ok(()) };
        refuse_sentence(&self.reader, text).map_err(Failure::wrong_argument)
    }

    fn plain(&self, answer: &Answer<'_>, explain: bool) -> Result<Vec<Plain>> {
        let mut plain = Vec::with_capacity(answer.len());
        for conclusion in answer.iter() {
            let mut clause = Vec::with_capacity(CONCLUSION_BYTES);
            conclusion.write_to(&mut clause);
            plain.push(Plain {
                clause: String::from_utf8(clause).unwrap_or_default(),
                score: conclusion.score(),
                layer: self.layers.iter().position(|it| it.0 == conclusion.layer()).unwrap_or(0),
                count: conclusion.count(),
                premise: None,
                evidence: explain.then(|| results::evidence(conclusion)).transpose()?,
            });
        }
        Ok(plain)
    }

    fn conclusions(&self, py: Python<'_>, plain: Vec<Plain>) -> Vec<Conclusion> {
        let conclusion = |Plain { clause, score, layer, count, premise, evidence }| {
            let (layer, count) = (self.layers[layer].1.clone_ref(py), (count > 0).then_some(count));
            Conclusion { clause, score, layer, count, premise, evidence }
        };
        plain.into_iter().map(conclusion).collect()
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

    fn has_documents(&self) -> bool {
        self.reader.holds(LayerKind::Documents)
    }

    fn has_facts(&self) -> bool {
        self.reader.holds(LayerKind::Facts)
    }

    fn knows_head(&self, head: &str) -> bool {
        self.reader.knows_head(head)
    }

    fn query(&self, py: Python<'_>, clause: Asked, options: Options) -> Outcome<Vec<Conclusion>> {
        self.refuse_sentence(&clause)?;
        let (options, explain) = query_options(options);
        let answer = self.reader.query(&clause.clause()?, &options)?;
        Ok(self.conclusions(py, self.plain(&answer, explain)?))
    }

    fn query_batch(
        &self,
        py: Python<'_>,
        clauses: Vec<Asked>,
        options: Options,
    ) -> Outcome<Vec<Vec<Conclusion>>> {
        clauses.iter().try_for_each(|clause| self.refuse_sentence(clause))?;
        let (options, explain) = query_options(options);
        let answers = watched(py, "querying", |gauge| {
            let mut searcher = self.reader.searcher(&options)?;
            let answers = gauge.in_parts(&clauses, CLAUSES_AT_ONCE, |some| {
                let some = some.iter().map(Asked::clause).collect::<Result<Vec<_>>>()?;
                let mut answers = Vec::with_capacity(some.len());
                searcher.query_batch(&some, |_, answer| {
                    answers.push(answer.and_then(|answer| self.plain(answer, explain)));
                });
                Ok(answers)
            })?;
            answers.into_iter().collect::<Result<Vec<_>>>()
        })?;
        Ok(answers.into_iter().map(|plain| self.conclusions(py, plain)).collect())
    }

    fn query_text(
        &self,
        py: Python<'_>,
        parser: &Parser,
        texts: Vec<Text>,
        options: Options,
    ) -> Outcome<Vec<Vec<Conclusion>>> {
        let (options, explain) = query_options(options);
        let answers = watched(py, "querying", |gauge| {
            let mut searcher = self.reader.searcher(&options)?;
            let mut answer = |trees: &Vec<Tree>| {
                let mut all = Vec::new();
                for statement in trees.iter().flat_map(Tree::statements) {
                    let premise = Some(statement.clause.to_string());
                    let plain = self.plain(searcher.query(&statement.clause)?, explain)?;
                    all.extend(
                        plain.into_iter().map(|it| Plain { premise: premise.clone(), ..it }),
                    );
                }
                Ok(all)
            };
            gauge.in_parts(&texts, TEXTS_AT_ONCE, |some| {
                parser.trees(some)?.iter().map(&mut answer).collect()
            })
        })?;
        Ok(answers.into_iter().map(|plain| self.conclusions(py, plain)).collect())
    }

    fn query_table(&self, table: Table<'_>, options: Options) -> Outcome<Batches> {
        tables::query(&self.reader, table, options)
    }

    fn ask_table(&self, table: Table<'_>, options: &str) -> Outcome<Batches> {
        tables::ask(&self.reader, table, options)
    }

    fn infer_table(&self, py: Python<'_>, options: &str) -> Outcome<Batches> {
        crate::inferred::infer(py, &self.reader, options)
    }

    fn setting(
        &self,
        parser: &Parser,
        judge: Option<&Judge>,
        min_score: Option<f64>,
        budget: Option<usize>,
    ) -> Outcome<Setting> {
        Setting::new(&self.reader, parser, judge, min_score, budget)
    }

    /// The answers to each pattern, as JSON.
    fn ask(&self, py: Python<'_>, patterns: Vec<String>, options: &str) -> Outcome<String> {
        watched(py, "asking", |gauge| {
            let options = ask_options(options)?;
            let patterns = patterns.iter().map(|text| Pattern::parse_question(text));
            let patterns = patterns.collect::<Result<Vec<_>, _>>()?;
            let facts = match &patterns[..] {
                [only] => Facts::for_head(&self.reader, &options, &only.head),
                _ => self.reader.facts(&options),
            }?;
            let (mut asker, mut all) = (facts.asker(), Vec::new());
            for pattern in &patterns {
                gauge.set(all.len() as u64, patterns.len() as u64);
                interrupt::check()?;
                let found = asker.ask(pattern)?;
                let answers = found.iter().map(|answer| {
                    let mut object = json!({"answer": answer.answer(), "score": answer.score()});
                    if options.infer.explain {
                        object["fact"] = json!(answer.fact()?);
                        object["rules"] = json!(answer.explain()?);
                    }
                    Ok(object)
                });
                all.push(answers.collect::<Result<Vec<_>>>()?);
            }
            to_json(all)
        })
    }

    fn infer_to(&self, py: Python<'_>, path: PathBuf, options: &str) -> Outcome<u64> {
        watched(py, "inferring", |_| self.reader.infer_to(&ask_options(options)?.infer, &path))
    }

    fn graph(&self, py: Python<'_>, clause: Asked, options: Options) -> Outcome<String> {
        self.refuse_sentence(&clause)?;
        let (options, _) = query_options(options);
        watched(py, "drawing", |_| {
            Ok(graph_to_json(&self.reader.graph(&clause.clause()?, options.depth, &options)?))
        })
    }

    fn graph_of_answers(&self, py: Python<'_>, pattern: &str, options: &str) -> Outcome<String> {
        watched(py, "drawing", |_| {
            let (pattern, options) = (Pattern::parse_question(pattern)?, ask_options(options)?);
            Ok(graph_to_json(&self.reader.graph_of_answers(&pattern, &options)?))
        })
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
        watched(py, "finding", |_| self.reader.find(&filter)?.iter().map(results::rule).collect())
    }

    fn dump(&self, py: Python<'_>, layer: &str, path: PathBuf) -> Outcome<()> {
        watched(py, "dumping", |_| self.reader.save(layer, &path))
    }

    /// As JSON.
    fn stats(&self) -> Outcome<String> {
        Ok(to_json(self.reader.stats())?)
    }
}
