//! How a file of facts is laid out, as its first lines show.

use std::borrow::Cow;

use entaildb_rule::files::fields::fields;
use entaildb_rule::files::lines::{self, Flaw};
use smallvec::SmallVec;

use super::ntriples;

/// The names by which a header may call each column, in lower case.
const SUBJECT: &[&str] = &["subject", "subj", "head", "source", "src", "from", "node1", "s", "h"];
const RELATION: &[&str] =
    &["relation", "predicate", "rel", "pred", "property", "edge", "type", "label", "p", "r"];
const OBJECT: &[&str] = &["object", "obj", "tail", "target", "dst", "to", "node2", "o", "t"];
const SCORE: &[&str] = &["score", "confidence", "probability", "weight"];
const CLAUSE: &[&str] = &["clause", "fact"];

const SEPARATORS: [u8; 3] = *b"\t;,";
/// How many title lines may stand above a header.
const MOST_TITLES: usize = 20;

/// What a file holds if it has no header to say so.
#[derive(Clone, Copy, PartialEq)]
pub enum FactKind {
    Triples,
    Clauses,
}

/// The positions of a row's cells.
#[derive(Clone, Copy, PartialEq)]
pub struct Columns {
    pub fact: FactColumns,
    pub score: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FactColumns {
    Clause(usize),
    Triple([usize; 3]),
}

/// Where the first of the wanted names stands.
fn position_of(wanted: &[&str], names: &[impl AsRef<str>]) -> Option<usize> {
    let is = |name: &str, wanted: &str| name.trim_matches(['#', ' ']).eq_ignore_ascii_case(wanted);
    wanted.iter().find_map(|wanted| names.iter().position(|name| is(name.as_ref(), wanted)))
}

/// The part of a triple that a header lacks. Single letters do not count, as they are often names.
fn unnamed_part(cells: &Cells<'_>) -> Option<&'static str> {
    let words: Vec<_> = cells.iter().filter(|cell| cell.len() > 1).collect();
    let parts = [SUBJECT, RELATION, OBJECT].into_iter();
    let mut unnamed = parts.filter(|names| position_of(names, &words).is_none());
    unnamed.next().filter(|_| unnamed.next().is_none()).map(|names| names[0])
}

impl Columns {
    /// `None` if these are not the names of a table of facts. A clause is taken before its parts, as
    /// only it is written in a way that loses nothing.
    pub fn named(names: &[impl AsRef<str>]) -> Option<Columns> {
        let find = |wanted| position_of(wanted, names);
        let triple = || Some(FactColumns::Triple([find(SUBJECT)?, find(RELATION)?, find(OBJECT)?]));
        let fact = find(CLAUSE).map(FactColumns::Clause).or_else(triple)?;
        Some(Columns { fact, score: find(SCORE) })
    }
}

pub type Cells<'a> = SmallVec<[Cow<'a, str>; 5]>;

/// A line's cells, less the empty ones at its end. Where tabs part them, a stray quote is part of a name.
#[inline]
pub fn cells(line: &str, separator: u8) -> Result<Cells<'_>, Flaw> {
    let quoted = fields(line, separator).map(|field| field.map(|field| field.text())).collect();
    let mut cells: Cells<'_> = match (quoted, separator) {
        (Err(_), b'\t') => line.split('\t').map(Cow::from).collect(),
        (cells, _) => cells?,
    };
    while cells.last().is_some_and(|cell| cell.trim().is_empty()) {
        cells.pop();
    }
    Ok(cells)
}

pub fn is_comment(line: &str) -> bool {
    line.starts_with('#') && !line.contains('\t')
}

pub enum Layout {
    NTriples,
    Json,
    Table(Table),
    /// A table whose header has no column for this part of a triple.
    Lacking(&'static str),
}

pub struct Table {
    pub separator: u8,
    pub columns: Columns,
    /// The most cells that a row may have.
    pub width: usize,
    /// The header and the titles above it, which come again in files that were joined.
    pub headings: Vec<String>,
}

impl Layout {
    /// `None` if there are only blank lines and comments.
    pub fn detect(chunk: &[u8], kind: FactKind) -> Option<Layout> {
        let all = || {
            lines::split(chunk)
                .filter_map(|(_, line)| line.ok().filter(|line| !lines::is_empty_row(line)))
        };
        let top: Vec<_> = all().take(MOST_TITLES).collect();
        let first = all().find(|line| !is_comment(line))?;
        Some(match kind {
            _ if first.trim_start().starts_with("{\"") => Layout::Json,
            FactKind::Triples if ntriples::looks_like(first) => Layout::NTriples,
            _ => Table::with_header(&top, kind).map(Layout::Table).unwrap_or_else(|| {
                let table = Table::without_header(first, kind);
                let lacking = cells(first, table.separator).ok().as_ref().and_then(unnamed_part);
                lacking.map_or(Layout::Table(table), Layout::Lacking)
            }),
        })
    }
}

impl Table {
    fn with_header(top: &[&str], kind: FactKind) -> Option<Table> {
        // A line that could be a fact is no title.
        let is_title = |line: &str, separator| match kind {
            FactKind::Triples => {
                is_comment(line) || cells(line, separator).is_ok_and(|it| it.len() < 3)
            }
            FactKind::Clauses => is_comment(line) || !line.contains('='),
        };
        top.iter().enumerate().find_map(|(position, line)| {
            SEPARATORS.into_iter().find_map(|separator| {
                let names = cells(line, separator).ok()?;
                let columns = Columns::named(&names)
                    .filter(|_| top[..position].iter().all(|it| is_title(it, separator)))?;
                let headings = top[..=position].iter().map(|&line| line.to_owned()).collect();
                Some(Table { separator, columns, width: names.len(), headings })
            })
        })
    }

    fn without_header(first: &str, kind: FactKind) -> Table {
        let (fact, score) = match kind {
            FactKind::Triples => (FactColumns::Triple([0, 1, 2]), 3),
            FactKind::Clauses => (FactColumns::Clause(0), 1),
        };
        let fits = |&separator: &u8| match kind {
            FactKind::Triples => {
                cells(first, separator).is_ok_and(|it| it.len() == 3 || it.len() == 4)
            }
            // Commas part a clause's arguments too, unless it is in quotes.
            FactKind::Clauses => first.starts_with('"') && cells(first, separator).is_ok(),
        };
        let others = b";, ".iter().copied().filter(|_| !first.contains('\t'));
        let separator = [b'\t'].into_iter().chain(others).find(fits).unwrap_or(b'\t');
        Table {
            separator,
            columns: Columns { fact, score: Some(score) },
            width: score + 1,
            headings: Vec::new(),
        }
    }
}
