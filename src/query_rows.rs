//! A Parquet file of clauses or questions, as the lines that a text file of them would have.

use std::fs::File;
use std::io::{self, Cursor, Read};

use entaildb_rule::files::parquet::TextRows;
use entaildb_rule::files::table::Cells;
use entaildb_rule::{Error, Pattern, Result};

use crate::query_file::Blank;

const ROWS_AT_ONCE: usize = 4096;
const WHOLE: &[&str] = &["clause", "question", "claim", "sentence", "text"];
const PARTS: [&str; 3] = ["subject", "relation", "object"];

pub struct RowLines {
    rows: TextRows,
    blank: Blank,
    ready: Cursor<Vec<u8>>,
}

impl RowLines {
    pub fn new(name: &str, file: File, blank: Blank) -> Result<RowLines> {
        let unusable = |cause| Error::bad_file(name, cause);
        let rows = TextRows::new(file).map_err(unusable)?;
        let mut lines = RowLines { rows, blank, ready: Cursor::default() };
        lines.refill().map_err(unusable).map(|()| lines)
    }

    fn line(&self, cells: &Cells) -> Result<String, String> {
        match (cells.get(WHOLE), PARTS.map(|part| cells.get(&[part])), &cells.values[..]) {
            (Some(whole), ..) => Ok(whole.into()),
            (_, [Some(subject), Some(relation), Some(object)], _) => {
                let triple = [subject, relation, object].map(str::trim);
                let pattern = (triple != [""; 3]).then(|| self.blank.pattern(triple));
                Ok(pattern.as_ref().map(Pattern::to_string).unwrap_or_default())
            }
            (.., [only]) => Ok(only.clone()),
            _ => Err(format!(
                "it needs a column `{}`, or the three `{}`, and has `{}`",
                WHOLE.join("` or `"),
                PARTS.join("`, `"),
                cells.names.join("`, `")
            )),
        }
    }

    fn refill(&mut self) -> Result<(), String> {
        let mut text = String::new();
        for row in self.rows.take(ROWS_AT_ONCE)? {
            let cells = row.cells.map_err(|flaw| flaw.cause)?;
            let line = cells.map(|cells| self.line(&cells)).transpose()?.unwrap_or_default();
            text += &(line.replace(['\n', '\r'], " ") + "\n");
        }
        self.ready = Cursor::new(text.into_bytes());
        Ok(())
    }
}

impl Read for RowLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            self.refill().map_err(io::Error::other)?;
        }
        self.ready.read(buffer)
    }
}
