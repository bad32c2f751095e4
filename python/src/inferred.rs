//! All that `infer` gives, as a table.

use std::io::{self, Write};

use arrow_array::RecordBatch;
use arrow_array::builder::{ArrayBuilder, Float64Builder, StringBuilder};
use entaildb::binding::{ColumnKind, FIELD_END, FactLines};
use entaildb::{Format, Result};
use pyo3::prelude::*;

use crate::arrow::{self, Batches, text};
use crate::errors::Outcome;
use crate::json::ask_options;
use crate::watch::watched;

const BYTES_A_BATCH: usize = 8 << 20;

/// Takes whole rows of [`Format::Fields`].
struct FactColumns {
    columns: &'static [(&'static str, ColumnKind)],
    fields: Vec<u8>,
    batches: Vec<RecordBatch>,
}

impl FactColumns {
    /// Of the fields that have come since the last.
    fn take_batch(&mut self) -> Result<RecordBatch> {
        let mut start = 0;
        let fields: Vec<_> = memchr::memchr_iter(FIELD_END, &self.fields)
            .map(|end| text(&self.fields[std::mem::replace(&mut start, end + 1)..end]))
            .collect();
        let builders = self.columns.iter().enumerate().map(|(position, &(_, kind))| {
            let cells = fields.iter().skip(position).step_by(self.columns.len());
            if kind == ColumnKind::Score {
                let mut scores = Float64Builder::with_capacity(cells.len());
                scores.extend(cells.map(|cell| cell.parse().ok()));
                return Box::new(scores) as Box<dyn ArrayBuilder>;
            }
            let mut texts = StringBuilder::new();
            texts.extend(cells.map(|cell| Some(cell).filter(|cell| !cell.is_empty())));
            Box::new(texts)
        });
        let mut builders: Vec<_> = builders.collect();
        self.fields.clear();
        let named = self.columns.iter().zip(&mut builders);
        arrow::batch(named.map(|(&(name, _), builder)| (name, &mut **builder)))
    }
}

impl Write for FactColumns {
    fn write(&mut self, rows: &[u8]) -> io::Result<usize> {
        self.fields.extend_from_slice(rows);
        if self.fields.len() >= BYTES_A_BATCH {
            self.flush()?;
        }
        Ok(rows.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let batch = self.take_batch().map_err(io::Error::other)?;
        self.batches.push(batch);
        Ok(())
    }
}

pub fn infer(py: Python<'_>, reader: &entaildb::Reader, options: &str) -> Outcome<Batches> {
    let options = ask_options(options)?.infer;
    watched(py, "inferring", |_| {
        let columns = FactLines::columns(options.explain);
        let mut table = FactColumns { columns, fields: Vec::new(), batches: Vec::new() };
        reader.infer(&options, Format::Fields, &mut table)?;
        Ok(Batches::new(&table.take_batch()?, table.batches))
    })
}
