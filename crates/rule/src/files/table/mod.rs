//! Tables of free text, such as pairs of sentences and reviews: TSV, CSV, JSON Lines or Parquet.
//!
//! Unlike a rule file's, a cell here may hold a line break. Rows are given out as their lines
//! arrive, so a table can come through a pipe.

mod delimited;

use std::sync::Arc;

use serde_json::{Map, Value};

use super::lines::{self, Flaw, Lines};
use crate::Result;
use crate::limits::TEXT_LINE_BYTES;
use delimited::Delimited;

pub use delimited::Header;

/// What the caller knows of one kind of table.
#[derive(Clone, Copy)]
pub struct Schema {
    /// Whether these cells, trimmed and in lower case, are the names of the columns.
    pub is_header: fn(&[String]) -> bool,
    /// The columns of a table with no header, which has tabs between them.
    pub unnamed: &'static [&'static str],
}

pub struct Row {
    /// The line on which it starts, or its number in a Parquet file.
    pub line: u64,
    /// `None` for an empty row or a comment.
    pub cells: Result<Option<Cells>, Flaw>,
}

pub struct Cells {
    /// In lower case.
    pub names: Arc<[String]>,
    /// There may be more or fewer than there are names.
    pub values: Vec<String>,
    /// Whether the names are the file's own.
    pub is_named: bool,
}

impl Cells {
    pub fn named(fields: impl Iterator<Item = (String, String)>) -> Cells {
        let (names, values): (Vec<_>, _) =
            fields.map(|(name, value)| (name.trim().to_lowercase(), value)).unzip();
        Cells { names: names.into(), values, is_named: true }
    }

    /// The position of the first of some names that the row has.
    pub fn position(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|wanted| self.names.iter().position(|name| name == wanted))
    }

    pub fn get(&self, names: &[&str]) -> Option<&str> {
        self.values.get(self.position(names)?).map(String::as_str)
    }

    /// Fails if a cell stands under no name, or two columns have one of these names.
    pub fn check(&self, read: &[&[&str]]) -> Result<(), Flaw> {
        let (expected, found) = (self.names.len(), self.values.len());
        if self.values.iter().skip(expected).any(|cell| !cell.trim().is_empty()) {
            return Err(Flaw::new(format!("expected {expected} columns, and found {found}")));
        }
        let mut names = read.iter().copied().flatten();
        names
            .try_for_each(|name| super::layout::position(&self.names, name).map(drop))
            .map_err(Flaw::new)
    }
}

enum Form {
    /// Only empty lines have come so far.
    Unknown,
    Delimited,
    Json,
}

pub struct Table {
    form: Form,
    delimited: Delimited,
    has_ended: bool,
}

impl Table {
    pub fn new(schema: Schema) -> Table {
        Table { form: Form::Unknown, delimited: Delimited::new(schema), has_ended: false }
    }

    /// The last header that was met in a TSV or CSV file.
    pub fn header(&self) -> Option<&Header> {
        self.delimited.header.as_ref()
    }

    /// Whether the rows so far have had names of their own for their columns.
    pub fn has_names(&self) -> bool {
        self.header().is_some() || matches!(self.form, Form::Json)
    }

    /// The rows that the next read completes, which may be none. `None` at the end.
    pub fn next_rows(&mut self, file: &str, lines: &mut Lines) -> Result<Option<Vec<Row>>> {
        if self.has_ended {
            return Ok(None);
        }
        #[cfg(feature = "parquet")]
        if lines.source.is_parquet() {
            self.has_ended = true;
            let copy = lines.source.spool(file, &std::env::temp_dir())?;
            let rows = super::parquet::read_table(copy);
            return rows.map(Some).map_err(|cause| crate::Error::bad_file(file, cause));
        }
        lines.limit = TEXT_LINE_BYTES;
        let mut chunk = Vec::new();
        let Some(first) = lines.next_text(file, &mut chunk, 0)? else {
            self.has_ended = true;
            return Ok(Some(self.delimited.finish()));
        };
        Ok(Some(self.rows_of(&chunk, first)))
    }

    pub fn all_rows(&mut self, file: &str, lines: &mut Lines) -> Result<Vec<Row>> {
        let mut all = Vec::new();
        while let Some(rows) = self.next_rows(file, lines)? {
            all.extend(rows);
        }
        Ok(all)
    }

    /// The rows that a chunk of lines completes.
    pub fn rows_of(&mut self, chunk: &[u8], first: u64) -> Vec<Row> {
        if let (Form::Unknown, Some(start)) = (&self.form, first_text(chunk)) {
            self.form = if is_json(start) { Form::Json } else { Form::Delimited };
        }
        let lines =
            (first..).zip(lines::split_within(chunk, TEXT_LINE_BYTES).map(|(_, line)| line));
        match self.form {
            Form::Json => {
                lines.map(|(line, text)| Row { line, cells: text.and_then(json_cells) }).collect()
            }
            Form::Unknown | Form::Delimited => self.delimited.push(lines),
        }
    }
}

fn first_text(chunk: &[u8]) -> Option<&str> {
    let mut lines = lines::split_within(chunk, TEXT_LINE_BYTES);
    lines.find_map(|(_, line)| line.ok().filter(|line| !line.trim().is_empty()))
}

/// A sentence may start with a bracket too.
fn is_json(line: &str) -> bool {
    let after_brackets = line.trim().trim_start_matches(['[', '{', ' ']);
    line.trim_start().starts_with(['[', '{'])
        && (after_brackets.is_empty() || (after_brackets.starts_with('"') && line.contains(':')))
}

pub fn json_cells(line: &str) -> Result<Option<Cells>, Flaw> {
    if line.trim().is_empty() {
        return Ok(None);
    }
    let object: Map<String, Value> = serde_json::from_str(line).map_err(|error| {
        Flaw::new(format!("expected one JSON object on each line (JSON Lines): {error}"))
    })?;
    let fields = object.into_iter().filter_map(|(name, value)| match value {
        Value::String(text) => Some((name, text)),
        Value::Null => Some((name, String::new())),
        Value::Bool(_) | Value::Number(_) => Some((name, value.to_string())),
        Value::Array(_) | Value::Object(_) => None,
    });
    Ok(Some(Cells::named(fields)))
}
