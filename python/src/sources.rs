//! What Python hands over to be read: files, bytes, tables and tuples.

use std::fs::File;
use std::io::{self, BufWriter, Cursor, Read, Write};
use std::path::PathBuf;

use arrow_array::Array;
use entaildb::Error;
use entaildb::binding::is_unnamed_index;
use entaildb::files::Input;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyString;
use serde_json::json;

use crate::arrow::{self, Rows, Stream};
use crate::errors::{Failure, Outcome};

const ROWS_AT_ONCE: usize = 4096;

#[derive(FromPyObject)]
pub enum Source<'py> {
    Path(PathBuf),
    /// A label, and the content.
    Bytes(String, PyBackedBytes),
    /// A label, and a file that only stands in for data with no name.
    Copy(String, PathBuf),
    /// A table, and for each column whether it held numbers.
    Table(Bound<'py, PyAny>, Vec<bool>),
}

impl Source<'_> {
    pub fn input(self) -> Outcome<Input> {
        Ok(match self {
            Source::Path(path) => path.into(),
            Source::Bytes(label, bytes) => Input::stream(&label, Cursor::new(bytes)),
            Source::Copy(label, path) => match File::open(&path) {
                Ok(file) => Input::stream(&label, file),
                Err(source) => Err(Error::Io { action: "read", path, source })?,
            },
            Source::Table(table, are_numbers) => {
                let lines = JsonLines {
                    table: Stream::new(&table)?,
                    are_numbers,
                    ready: Cursor::default(),
                };
                Input::stream(arrow::LABEL, lines)
            }
        })
    }
}

pub fn inputs(sources: Vec<Source<'_>>) -> Outcome<Vec<Input>> {
    sources.into_iter().map(Source::input).collect()
}

/// A table as it would be in a file, so that one reader serves both. JSON leaves nothing to guess.
struct JsonLines {
    table: Stream,
    are_numbers: Vec<bool>,
    ready: Cursor<Vec<u8>>,
}

impl JsonLines {
    fn write(&self, rows: &Rows, out: &mut Vec<u8>) -> io::Result<()> {
        let schema = rows.batch.schema();
        let fields = schema.fields().iter().zip(&self.are_numbers).enumerate();
        let columns: Vec<_> = fields
            .filter(|(_, (field, _))| !is_unnamed_index(field.name()))
            .map(|(at, (field, is_number))| {
                (format!("{}:", json!(field.name())), rows.column(at), *is_number)
            })
            .collect();
        for row in 0..rows.batch.num_rows() {
            out.push(b'{');
            for (position, (name, cells, is_number)) in columns.iter().enumerate() {
                out.extend((position > 0).then_some(b','));
                out.extend_from_slice(name.as_bytes());
                match cells.filter(|cells| cells.is_valid(row)).map(|cells| cells.value(row)) {
                    // JSON has no `nan` or `inf`.
                    Some(cell) if *is_number && cell.ends_with(|c: char| c.is_ascii_digit()) => {
                        out.extend_from_slice(cell.as_bytes());
                    }
                    cell => serde_json::to_writer(&mut *out, &cell)?,
                }
            }
            out.extend_from_slice(b"}\n");
        }
        Ok(())
    }
}

impl Read for JsonLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            let mut lines = std::mem::take(&mut self.ready).into_inner();
            lines.clear();
            let rows = self.table.next_rows(ROWS_AT_ONCE).map_err(io::Error::other)?;
            rows.iter().try_for_each(|rows| self.write(rows, &mut lines))?;
            self.ready = Cursor::new(lines);
        }
        self.ready.read(buffer)
    }
}

/// Writes tuples as JSON Lines, on the caller's thread, as a database's cursor may demand.
#[pyfunction]
pub fn spool_rules(rules: &Bound<'_, PyAny>, figure: &str, path: PathBuf) -> PyResult<()> {
    let mut out = BufWriter::with_capacity(256 << 10, File::create(path)?);
    for (number, rule) in (1..).zip(rules.try_iter()?) {
        let rule = rule?;
        let wrong = || {
            PyErr::from(Failure::wrong_argument(format!(
                "rule {number} is not (antecedent, consequent) or (antecedent, consequent, {figure})"
            )))
        };
        let parts = Some(&rule)
            .filter(|it| !it.is_instance_of::<PyString>())
            .and_then(|it| it.extract::<Vec<Bound<'_, PyAny>>>().ok());
        let Some([antecedent, consequent, count @ ..]) =
            parts.as_deref().filter(|it| it.len() <= 3)
        else {
            return Err(wrong());
        };
        for (lead, side) in [("{\"antecedent\":", antecedent), (",\"consequent\":", consequent)] {
            out.write_all(lead.as_bytes())?;
            serde_json::to_writer(&mut out, side.extract::<&str>().map_err(|_| wrong())?)
                .map_err(std::io::Error::from)?;
        }
        match count.first().map(|it| it.extract::<u64>().map_err(|_| it)).unwrap_or(Ok(1)) {
            Ok(count) => writeln!(out, ",\"{figure}\":{count}}}")?,
            Err(other) => writeln!(out, ",\"{figure}\":{}}}", json!(other.str()?.to_str()?))?,
        }
        if number % ROWS_AT_ONCE == 0 {
            rules.py().check_signals()?;
        }
    }
    Ok(out.flush()?)
}
