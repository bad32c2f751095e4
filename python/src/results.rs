//! What queries give. Their parts become Python objects only when they are read.

use entaildb::query::{Found, Step};
use entaildb::{Clause, Pattern, Term};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple, PyType};
use serde_json::json;

use crate::errors::Outcome;

/// What follows from a clause.
#[pyclass(frozen, module = "entaildb")]
pub struct Conclusion {
    /// In notation.
    #[pyo3(get)]
    pub clause: String,
    /// The best rule's score, times its layer's weight.
    #[pyo3(get)]
    pub score: f64,
    /// That rule's layer.
    #[pyo3(get)]
    pub layer: Py<PyString>,
    /// Its count; None in an imported layer.
    #[pyo3(get)]
    pub count: Option<u64>,
    /// The clause of a sentence that it follows from; None if a clause was given.
    #[pyo3(get)]
    pub premise: Option<String>,
    /// As JSON, if it was asked for.
    pub evidence: Option<String>,
}

type Parts<'py> = (String, f64, Bound<'py, PyString>, Option<u64>);

impl Conclusion {
    fn parts<'py>(&self, py: Python<'py>) -> Parts<'py> {
        (self.clause.clone(), self.score, self.layer.bind(py).clone(), self.count)
    }
}

#[pymethods]
impl Conclusion {
    #[new]
    #[pyo3(signature = (clause, score, layer, count, premise = None, evidence = None))]
    fn new(
        clause: String,
        score: f64,
        layer: Py<PyString>,
        count: Option<u64>,
        premise: Option<String>,
        evidence: Option<String>,
    ) -> Self {
        Conclusion { clause, score, layer, count, premise, evidence }
    }

    /// The rules behind it; None without `explain=True`.
    #[getter]
    fn evidence<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let read = |json| py.import("entaildb._results")?.call_method1("evidence_of", (json,));
        self.evidence.as_deref().map(read).transpose()
    }

    /// The clause as words, with no inflection.
    #[getter]
    fn words(&self) -> Outcome<String> {
        Ok(Pattern::parse(&self.clause)?.to_words())
    }

    /// The verb or predicate.
    #[getter]
    fn head(&self) -> Outcome<String> {
        Ok(Clause::parse_open(&self.clause)?.head.into())
    }

    /// Whether the clause starts with `not`.
    #[getter]
    fn negated(&self) -> Outcome<bool> {
        Ok(Clause::parse_open(&self.clause)?.negated)
    }

    /// Each role and its word, less any that a reverse query leaves unbound.
    #[getter]
    fn arguments(&self) -> Outcome<Vec<(String, String)>> {
        Ok(Clause::parse_open(&self.clause)?
            .arguments
            .into_iter()
            .map(|(role, word)| (role.into(), word.into()))
            .collect())
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, Bound<'py, PyTuple>)> {
        let Conclusion { clause, score, layer, count, premise, evidence } = self;
        let fields = (clause, score, layer, count, premise, evidence).into_pyobject(py)?;
        Ok((py.get_type::<Self>(), fields))
    }

    fn __eq__(&self, other: &Self, py: Python<'_>) -> PyResult<bool> {
        self.parts(py).into_pyobject(py)?.eq(other.parts(py))
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.parts(py).into_pyobject(py)?.hash()
    }

    fn __str__(&self) -> &str {
        &self.clause
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Conclusion{}", self.parts(py).into_pyobject(py)?.repr()?))
    }
}

/// The JSON that `entaildb.Evidence` is made from.
pub fn evidence(conclusion: entaildb::Conclusion<'_>) -> entaildb::Result<String> {
    let evidence = conclusion.explain()?;
    let bindings = evidence.bindings.iter();
    let bindings: Vec<_> =
        bindings.map(|&(variable, word)| (Term::Variable(variable).to_string(), word)).collect();
    let reason = |Step { rule, layer, score, .. }: &Step<'_>| json!({"rule": rule.to_string(), "layer": layer, "score": score});
    let chain: Vec<_> = evidence.chain.iter().map(reason).collect();
    // Counts sum to less than 2^63.
    let total = (evidence.total > 0).then_some(evidence.total as u64);
    let rule = evidence.rule.to_string();
    Ok(json!({"rule": rule, "total": total, "bindings": bindings, "chain": chain}).to_string())
}

/// A found rule's antecedent, consequent, score, layer and count.
pub type Rule = (String, String, f64, String, Option<u64>);

pub fn rule(found: &Found<'_>) -> entaildb::Result<Rule> {
    let (rule, count) = (found.rule()?, Some(found.count()).filter(|&count| count > 0));
    Ok((
        rule.antecedent().to_string(),
        rule.consequent().to_string(),
        found.score(),
        found.layer().to_owned(),
        count,
    ))
}
