//! What queries give. Their parts become Python objects only when they are read.

use entaildb::Clause;
use entaildb::query::Found;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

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
    fn new(clause: String, score: f64, layer: Py<PyString>, count: Option<u64>) -> Self {
        Conclusion { clause, score, layer, count }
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

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Parts<'py>) {
        (py.get_type::<Self>(), self.parts(py))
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
