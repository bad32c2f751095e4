//! Proofs, scores, and questions about texts. Each call takes many items, and gives a JSON array.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use entaildb::files::Input;
use entaildb::prove::Documents;
use entaildb::text::Pair;
use entaildb::{Error, Recognizer, Result, Threshold, Tree, interrupt};
use pyo3::prelude::*;

use crate::errors::Outcome;
use crate::json::{from_json, to_json};
use crate::read::Asked;
use crate::sources::Source;
use crate::watch::{Gauge, watched};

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
    fn pairs(&self, pairs: &[[Text; 2]]) -> Result<Vec<Result<Pair>>> {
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

/// The process that has started the judge's threads, which a fork of it lacks.
static JUDGING: AtomicU32 = AtomicU32::new(0);

fn claim_judging() -> Result<()> {
    let own = std::process::id();
    match JUDGING.compare_exchange(0, own, SeqCst, SeqCst) {
        Err(other) if other != own => Err(Error::Invalid(
            "this process was forked from one that has used the judge, so it cannot; start it with \
             multiprocessing's `spawn` method"
                .into(),
        )),
        _ => Ok(()),
    }
}

#[pyclass(frozen, module = "entaildb._native")]
pub struct Judge(entaildb::Judge);

#[pymethods]
impl Judge {
    /// `announce` gets the bytes and the folder of a download, before it starts.
    #[new]
    fn new(py: Python<'_>, model: &str, announce: Py<PyAny>) -> Outcome<Judge> {
        claim_judging()?;
        let mut announce = Some(announce);
        watched(py, "downloading the judge", |gauge| {
            let judge = entaildb::Judge::open(model, |download| {
                if let Some(announce) = announce.take() {
                    _ = Python::attach(|py| announce.call1(py, (download.total, download.folder)));
                }
                gauge.set(download.done, download.total);
            });
            judge.map(Judge)
        })
    }

    /// The probabilities of entailment and of contradiction.
    fn odds(&self, py: Python<'_>, pairs: Vec<[String; 2]>) -> Outcome<Vec<(f64, f64)>> {
        const PAIRS_AT_ONCE: usize = 64;
        claim_judging()?;
        watched(py, "judging", |gauge| {
            let mut all = Vec::new();
            for some in pairs.chunks(PAIRS_AT_ONCE) {
                gauge.set(all.len() as u64, pairs.len() as u64);
                interrupt::check()?;
                let some: Vec<_> = some.iter().map(|[a, b]| [&a[..], &b[..]]).collect();
                all.extend(self.0.odds(&some)?.iter().map(|it| (it.entailment, it.contradiction)));
            }
            Ok(all)
        })
    }
}

/// All that a call on sentences goes by.
#[pyclass(frozen, module = "entaildb._native")]
pub struct Setting {
    pub reader: entaildb::Reader,
    pub parser: Parser,
    pub judge: Option<entaildb::Judge>,
    threshold: Threshold,
    budget: Option<usize>,
}

impl Setting {
    pub fn new(
        reader: &entaildb::Reader,
        parser: &Parser,
        judge: Option<&Judge>,
        min_score: Option<f64>,
        budget: Option<usize>,
    ) -> Outcome<Setting> {
        judge.map(|_| claim_judging()).transpose()?;
        Ok(Setting {
            reader: reader.clone(),
            parser: Parser(parser.0.clone()),
            judge: judge.map(|judge| judge.0.clone()),
            threshold: min_score.map_or(Threshold::Usual, Threshold::Score),
            budget,
        })
    }

    /// The one that a model needs, or with no model that of the whole store.
    pub fn recognizer(&self, model: Option<&entaildb::Model>) -> Result<Recognizer<'_>> {
        let whole = || Ok(Recognizer::new(&self.reader));
        let mut recognizer = model.map_or_else(whole, |model| model.recognizer(&self.reader))?;
        recognizer.budget = self.budget.unwrap_or(recognizer.budget);
        Ok(recognizer.with_judge(self.judge.clone()))
    }

    /// Does `work` for each pair, on all cores.
    pub fn on_pairs<T: Send + serde::Serialize>(
        &self,
        gauge: &Gauge,
        model: Option<&entaildb::Model>,
        pairs: &[[Text; 2]],
        work: impl Fn(&Recognizer<'_>, &Pair) -> Result<T> + Sync,
    ) -> Result<String> {
        let recognizer = self.recognizer(model)?;
        let mut positions = 0..;
        to_json(gauge.in_parts(pairs, |some| {
            let parsed = self.parser.pairs(some)?.into_iter().zip(&mut positions);
            let parsed = parsed.map(|(pair, position)| match pair {
                Err(error) if pairs.len() > 1 => {
                    Err(Error::bad_file(format!("pair {position}"), error))
                }
                pair => pair,
            });
            recognizer.for_each(&parsed.collect::<Result<Vec<_>>>()?, |pair| {
                gauge.count(work(&recognizer, pair))
            })
        })?)
    }

    /// Does `work` for each sentence, by the store's documents or by a text in their place. One that
    /// cannot be taken gives the cause as `Err`, and the others go on.
    fn on_documents<T: Send + serde::Serialize>(
        &self,
        gauge: &Arc<Gauge>,
        text: Option<Input>,
        sentences: &[Text],
        work: impl Fn(&Documents<'_>, &[Tree]) -> Result<T> + Sync,
    ) -> Result<String> {
        let mut documents = self.reader.documents(&self.parser.0, self.threshold)?;
        text.map(|text| documents.read(text, None, &gauge.reading())).transpose()?;
        let documents = documents.with_judge(self.judge.clone());
        to_json(gauge.in_parts(sentences, |some| {
            let trees = self.parser.trees(some)?;
            documents.recognizer().for_each(&trees, |trees| {
                match gauge.count(work(&documents, trees)) {
                    Err(Error::Invalid(cause) | Error::Limit(cause)) => Ok(Err(cause)),
                    outcome => outcome.map(Ok),
                }
            })
        })?)
    }

    /// Does `work` for each whole text.
    fn on_texts<T: serde::Serialize>(
        &self,
        py: Python<'_>,
        texts: Vec<Source<'_>>,
        work: impl Fn(&[Tree]) -> Result<T> + Sync,
    ) -> Outcome<String> {
        let texts = crate::sources::inputs(texts)?;
        watched(py, "reading", |gauge| {
            let read = |text| self.parser.0.read_file(text, None, &gauge.reading());
            let done = texts.into_iter().map(|text| work(&read(text)?.0));
            to_json(done.collect::<Result<Vec<_>>>()?)
        })
    }
}

#[pyfunction]
pub fn prove(py: Python<'_>, setting: &Setting, pairs: Vec<[Text; 2]>) -> Outcome<String> {
    watched(py, "proving", |gauge| {
        setting.on_pairs(gauge, None, &pairs, |recognizer, pair| {
            recognizer.prove(&pair.text, &pair.hypothesis)
        })
    })
}

#[pyfunction]
pub fn score_text(py: Python<'_>, setting: &Setting, pairs: Vec<[Text; 2]>) -> Outcome<String> {
    watched(py, "scoring", |gauge| {
        setting.on_pairs(gauge, None, &pairs, |recognizer, pair| {
            recognizer.score_text(&pair.text, &pair.hypothesis)
        })
    })
}

#[pyfunction]
pub fn score(py: Python<'_>, setting: &Setting, pairs: Vec<[Asked; 2]>) -> Outcome<String> {
    watched(py, "scoring", |gauge| {
        let recognizer = setting.recognizer(None)?;
        let score = |[premise, hypothesis]: &[Asked; 2]| {
            recognizer.score(&premise.clause()?, &hypothesis.clause()?)
        };
        to_json(gauge.in_parts(&pairs, |some| recognizer.for_each(some, score))?)
    })
}

#[pyfunction]
pub fn ask(
    py: Python<'_>,
    setting: &Setting,
    questions: Vec<Text>,
    text: Option<Source<'_>>,
    top: usize,
) -> Outcome<String> {
    let text = text.map(Source::input).transpose()?;
    watched(py, "asking", |gauge| {
        setting
            .on_documents(gauge, text, &questions, |documents, trees| documents.answer(trees, top))
    })
}

#[pyfunction]
pub fn verify(
    py: Python<'_>,
    setting: &Setting,
    claims: Vec<Text>,
    text: Option<Source<'_>>,
) -> Outcome<String> {
    let text = text.map(Source::input).transpose()?;
    watched(py, "verifying", |gauge| {
        setting.on_documents(gauge, text, &claims, |documents, claim| documents.verify(claim))
    })
}

#[pyfunction]
pub fn summarize(py: Python<'_>, setting: &Setting, texts: Vec<Source<'_>>) -> Outcome<String> {
    setting.on_texts(py, texts, |text| setting.reader.summarize(text, setting.threshold))
}

#[pyfunction]
pub fn corefer(py: Python<'_>, setting: &Setting, texts: Vec<Source<'_>>) -> Outcome<String> {
    setting.on_texts(py, texts, |text| setting.reader.corefer(text, setting.threshold))
}
