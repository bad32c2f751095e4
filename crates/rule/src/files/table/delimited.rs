//! The rows of a TSV or CSV table.
//!
//! A spreadsheet puts quotes around cells, but a published TSV such as GLUE's does not, and has
//! sentences that start with a quotation mark. So in a TSV, quotes count as quoting only where they
//! are well formed and do not swallow a tab that the row needs.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Arc;

use super::{Cells, Row, Schema};
use crate::files::lines::{Flaw, is_empty_row};
use crate::limits::TEXT_LINE_BYTES;

const SEPARATORS: [u8; 3] = *b"\t,;";
/// How many title lines may stand above a header.
const MOST_TITLES: usize = 100;
/// The reader seeks to each row, and then refills its buffer.
const BUFFER_BYTES: usize = 512;
/// A row with no names has at least its two sides.
const FEWEST_CELLS: usize = 2;

pub struct Header {
    pub separator: u8,
    pub names: Arc<[String]>,
}

pub struct Delimited {
    schema: Schema,
    pub header: Option<Header>,
    unnamed: Arc<[String]>,
    /// Whether the lines so far could all be titles.
    is_at_top: bool,
    titles: Vec<String>,
    /// The rows that those lines are if no header comes.
    held_rows: Vec<Row>,
    /// Lines that are not part of a row yet, and the number of the first.
    text: String,
    line: u64,
    /// Of those, the ones that are not text, each of which stands there as an empty line.
    flaws: BTreeMap<u64, Flaw>,
}

/// The cells of a row, and the bytes of its lines.
struct Record {
    cells: Result<Vec<String>, Flaw>,
    bytes: usize,
}

type Reader<'t> = csv::Reader<Cursor<&'t str>>;

fn reader(text: &str, separator: u8) -> Reader<'_> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(BUFFER_BYTES)
        .from_reader(Cursor::new(text))
}

/// What the text at an offset is, if its quotes are quoting.
enum Quoted {
    WellFormed(Vec<String>, usize),
    Malformed,
    /// The text ends inside a cell, which has these contents so far.
    Unclosed(String),
}

fn read_quoted(reader: &mut Reader<'_>, at: usize) -> Quoted {
    let (mut record, mut position) = (csv::StringRecord::new(), csv::Position::new());
    position.set_byte(at as u64);
    if !matches!(reader.seek(position).and_then(|()| reader.read_record(&mut record)), Ok(true)) {
        return Quoted::Malformed;
    }
    let written = &reader.get_ref().get_ref()[at..reader.position().byte() as usize];
    // The reader makes something of any quotes, so see that the cells give the text back.
    let mut rest = written;
    for cell in &record {
        let mut bytes = cell.len();
        if let Some(inside) = rest.strip_prefix('"') {
            bytes += cell.matches('"').count() + 2;
            match inside.strip_prefix(&cell.replace('"', "\"\"")) {
                Some(after) if after.starts_with('"') => {}
                Some("") => return Quoted::Unclosed(cell.to_owned()),
                _ => return Quoted::Malformed,
            }
        }
        rest = rest.get(bytes + 1..).unwrap_or_default();
    }
    Quoted::WellFormed(record.iter().map(Into::into).collect(), written.len())
}

fn as_names(cells: &[String]) -> Vec<String> {
    cells.iter().map(|cell| cell.trim().trim_matches('"').trim().to_lowercase()).collect()
}

impl Delimited {
    pub fn new(schema: Schema) -> Delimited {
        Delimited {
            schema,
            header: None,
            unnamed: schema.unnamed.iter().map(|&name| name.to_owned()).collect(),
            is_at_top: true,
            titles: Vec::new(),
            held_rows: Vec::new(),
            text: String::new(),
            line: 1,
            flaws: BTreeMap::new(),
        }
    }

    /// Takes numbered lines, and gives the rows that they complete.
    pub fn push<'l>(
        &mut self,
        lines: impl Iterator<Item = (u64, Result<&'l str, Flaw>)>,
    ) -> Vec<Row> {
        for (number, line) in lines {
            match line {
                Ok(line) => self.text += line,
                Err(flaw) => _ = self.flaws.insert(number, flaw),
            }
            self.text.push('\n');
        }
        self.take_rows(true)
    }

    pub fn finish(&mut self) -> Vec<Row> {
        let mut rows = self.take_rows(false);
        rows.append(&mut self.held_rows);
        rows
    }

    fn separator(&self) -> u8 {
        self.header.as_ref().map_or(b'\t', |header| header.separator)
    }

    fn take_rows(&mut self, more_may_come: bool) -> Vec<Row> {
        let text = std::mem::take(&mut self.text);
        let (mut rows, mut at) = (Vec::new(), 0);
        let mut csv = reader(&text, self.separator());
        while let Some((line, _)) = text[at..].split_once('\n') {
            if let Some(header) = self.is_at_top.then(|| self.header_in(line)).flatten() {
                csv = reader(&text, header.separator);
                (self.header, self.is_at_top) = (Some(header), false);
                // Titles are passed over, but not a line that could not be read.
                rows.extend(self.held_rows.drain(..).filter(|row| row.cells.is_err()));
                (at, self.line) = (at + line.len() + 1, self.line + 1);
                continue;
            }
            let may_wait = more_may_come && text.len() - at < TEXT_LINE_BYTES;
            let Some(record) = self.record(&mut csv, at, line, may_wait) else { break };
            let first = self.line;
            self.line += text[at..at + record.bytes].matches('\n').count() as u64;
            at += record.bytes;
            let flaw = self.flaws.extract_if(..self.line, |_, _| true).last();
            let cells = flaw.map_or(record.cells, |(_, flaw)| Err(flaw));
            let row = Row { line: first, cells: cells.and_then(|cells| self.name(line, cells)) };
            self.is_at_top &= self.titles.len() < MOST_TITLES && !has_two_sides(&row);
            if self.is_at_top {
                self.titles.extend(matches!(row.cells, Ok(Some(_))).then(|| line.to_owned()));
                self.held_rows.push(row);
            } else {
                rows.append(&mut self.held_rows);
                rows.push(row);
            }
        }
        self.text = text[at..].to_owned();
        rows
    }

    fn header_in(&self, line: &str) -> Option<Header> {
        SEPARATORS.into_iter().find_map(|separator| {
            let Quoted::WellFormed(cells, _) = read_quoted(&mut reader(line, separator), 0) else {
                return None;
            };
            let names = as_names(&cells);
            (self.schema.is_header)(&names).then(|| Header { separator, names: names.into() })
        })
    }

    fn fits(&self, cells: &[String]) -> bool {
        let header = self.header.as_ref();
        header.map_or(cells.len() >= FEWEST_CELLS, |header| cells.len() == header.names.len())
    }

    /// The record that starts with `line`. `None` if that depends on lines that are yet to come.
    fn record(
        &self,
        csv: &mut Reader<'_>,
        at: usize,
        line: &str,
        may_wait: bool,
    ) -> Option<Record> {
        let literal: Vec<_> = line.split(char::from(self.separator())).map(String::from).collect();
        let one_line = |cells| Some(Record { cells, bytes: line.len() + 1 });
        if !line.contains('"') {
            return one_line(Ok(literal));
        }
        let is_tsv = self.separator() == b'\t';
        let swallows_tab = |cell: &String| is_tsv && cell.contains('\t') && self.fits(&literal);
        match read_quoted(csv, at) {
            Quoted::WellFormed(cells, bytes)
                if !is_tsv
                    || (!cells.iter().any(swallows_tab)
                        && (self.fits(&cells) || cells.len() == literal.len())) =>
            {
                Some(Record { cells: Ok(cells), bytes })
            }
            Quoted::Unclosed(cell) if may_wait && !swallows_tab(&cell) => None,
            _ if is_tsv => one_line(Ok(literal)),
            _ => one_line(Err(Flaw::new(
                "a quoted cell is not closed, or has text after its closing quote",
            ))),
        }
    }

    /// `None` for an empty row, a comment, and a title or header that comes again, as `cat` leaves it.
    fn name(&mut self, line: &str, values: Vec<String>) -> Result<Option<Cells>, Flaw> {
        let is_comment = line.starts_with('#') && values.len() == 1;
        if values.iter().all(|cell| is_empty_row(cell)) || is_comment {
            return Ok(None);
        }
        let names = as_names(&values);
        match (&mut self.header, (self.schema.is_header)(&names)) {
            (Some(header), true) => {
                header.names = names.into();
                Ok(None)
            }
            (None, true) => Err(Flaw::new("a header stands below lines that read as rows")),
            (Some(_), false) if self.titles.iter().any(|title| title == line) => Ok(None),
            (header, false) => {
                let names = header.as_ref().map_or(&self.unnamed, |header| &header.names);
                Ok(Some(Cells { names: Arc::clone(names), values, is_named: header.is_some() }))
            }
        }
    }
}

fn has_two_sides(row: &Row) -> bool {
    let Ok(Some(cells)) = &row.cells else { return false };
    cells.values.iter().filter(|cell| !cell.trim().is_empty()).count() >= FEWEST_CELLS
}
