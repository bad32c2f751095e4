//! Arrow's C stream, in and out.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::builder::ArrayBuilder;
use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{Array, LargeStringArray, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use entaildb::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::Outcome;

const CAPSULE: &CStr = c"arrow_array_stream";
pub const LABEL: &str = "the table";

fn unusable(error: ArrowError) -> Error {
    Error::BadFile { file: LABEL.into(), cause: error.to_string() }
}

/// A table that is being read. `_tables.py` has cast the columns that matter to large strings.
pub struct Stream {
    reader: RecordBatchStreamReader,
    /// What is left of the current batch.
    rest: RecordBatch,
    rows_read: usize,
}

/// Rows that follow each other.
pub struct Rows {
    /// Counting from 0.
    pub first: usize,
    pub batch: RecordBatch,
}

impl Rows {
    /// The cells of a column of text, or `None` if it is of another type.
    pub fn column(&self, position: usize) -> Option<&LargeStringArray> {
        self.batch.column(position).as_string_opt()
    }

    /// A null is an empty text.
    pub fn cell(&self, position: usize, row: usize) -> &str {
        let cells = self.column(position).filter(|cells| cells.is_valid(row));
        cells.map_or("", |cells| cells.value(row))
    }
}

impl Stream {
    pub fn new(table: &Bound<'_, PyAny>) -> Outcome<Stream> {
        let capsule = table.call_method0("__arrow_c_stream__")?;
        let pointer =
            capsule.cast::<PyCapsule>().map_err(PyErr::from)?.pointer_checked(Some(CAPSULE))?;
        #[allow(unsafe_code, reason = "the stream comes as a pointer")]
        // SAFETY: a capsule of this name holds a valid stream, which its taker may move out.
        let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr().cast()) };
        let reader = reader.map_err(unusable)?;
        Ok(Stream { rest: RecordBatch::new_empty(reader.schema()), reader, rows_read: 0 })
    }

    pub fn next_rows(&mut self, most: usize) -> Result<Option<Rows>> {
        while self.rest.num_rows() == 0 {
            let Some(batch) = self.reader.next() else { return Ok(None) };
            self.rest = batch.map_err(unusable)?;
        }
        let (left, first) = (self.rest.num_rows(), self.rows_read);
        let batch = self.rest.slice(0, most.min(left));
        self.rest = self.rest.slice(batch.num_rows(), left - batch.num_rows());
        self.rows_read += batch.num_rows();
        Ok(Some(Rows { first, batch }))
    }
}

pub fn batch<'a>(
    columns: impl IntoIterator<Item = (&'a str, &'a mut dyn ArrayBuilder)>,
) -> Result<RecordBatch> {
    let columns = columns.into_iter().map(|(name, builder)| (name, builder.finish(), true));
    RecordBatch::try_from_iter_with_nullable(columns).map_err(unusable)
}

/// A table for pyarrow to take.
#[pyclass(frozen, module = "entaildb._native")]
pub struct Batches {
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

impl Batches {
    /// `empty` gives the columns, which a table with no rows has too.
    pub fn new(empty: &RecordBatch, batches: Vec<RecordBatch>) -> Batches {
        Batches { schema: empty.schema(), batches }
    }
}

#[pymethods]
impl Batches {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer pass over what is requested.
        drop(requested_schema);
        let batches = self.batches.clone().into_iter().map(Ok);
        let reader = RecordBatchIterator::new(batches, Arc::clone(&self.schema));
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), CAPSULE)
    }
}

/// The library writes only UTF-8.
pub fn text(bytes: &[u8]) -> &str {
    simdutf8::basic::from_utf8(bytes).unwrap_or_default()
}
