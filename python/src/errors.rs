//! The library's errors, as the exceptions of `entaildb.errors`.

use entaildb::Error;
use pyo3::prelude::*;

/// Lets `?` raise the library's errors.
pub struct Failure(PyErr);

pub type Outcome<T> = Result<T, Failure>;

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> PyErr {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Failure {
        Failure(error)
    }
}

impl From<entaildb::notation::NotationError> for Failure {
    fn from(error: entaildb::notation::NotationError) -> Failure {
        Error::from(error).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let class = match &error {
            Error::Notation(_) => "NotationError",
            Error::BadLine { .. } | Error::BadFile { .. } => "InputError",
            Error::Unclear { .. } | Error::BelowZero { .. } | Error::LayerExists(_) => {
                "ConflictError"
            }
            Error::Invalid(_) => "OptionError",
            Error::Limit(_) | Error::JoinTooLarge { .. } => "LimitError",
            Error::NoStore(_) => "NoStoreError",
            Error::InUse(_) => "InUseError",
            Error::Damaged { .. } | Error::BeyondRepair { .. } => "DamagedError",
            Error::Parser(_) => "ParserError",
            Error::Io { source, .. } if source.kind() == std::io::ErrorKind::NotFound => {
                "MissingFileError"
            }
            Error::Io { .. } | Error::Output(_) => "DiskError",
            _ => "Error",
        };
        Failure::new(class, error)
    }
}

impl Failure {
    /// `class` is one of `entaildb.errors`.
    pub fn new(class: &str, message: impl ToString) -> Failure {
        Failure(Python::attach(|py| {
            let errors = py.import("entaildb.errors");
            let raised = errors.and_then(|it| it.call_method1(class, (message.to_string(),)));
            raised.map_or_else(|error| error, PyErr::from_value)
        }))
    }

    pub fn wrong_argument(message: impl ToString) -> Failure {
        Failure::new("ArgumentError", message)
    }
}
