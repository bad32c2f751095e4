//! Files of triples or of clauses as a source.

use std::path::Path;
use std::sync::Arc;

use entaildb_rule::files::amount_kind::parse_score;
use entaildb_rule::files::folders::Contents;
use entaildb_rule::files::lines::{self, Flaw, Lines};
use entaildb_rule::files::table::json_cells;
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::limits::LINE_BYTES;
use entaildb_rule::{Clause, Result};

use super::fact_layout::{Columns, FactColumns, FactKind, Layout, Table, cells, is_comment};
use super::{bare, ntriples};
use crate::load::{ChunkReport, Cutter, Job, OpenFile, Stage, Staged, Staging};

pub fn stage(
    inputs: Vec<Input>,
    kind: FactKind,
    staging: Staging<'_>,
) -> Result<(Staged, LoadSummary)> {
    let cutter = FactCutter {
        kind,
        scratch: staging.workspace.folder,
        layout: None,
        #[cfg(feature = "parquet")]
        parquet: None,
    };
    staging.files(inputs, cutter, read)
}

#[derive(Clone)]
struct FactCutter<'a> {
    kind: FactKind,
    #[cfg_attr(not(feature = "parquet"), expect(dead_code, reason = "only Parquet is spooled"))]
    scratch: &'a Path,
    layout: Option<Arc<Layout>>,
    #[cfg(feature = "parquet")]
    parquet: Option<Arc<parking_lot::Mutex<entaildb_rule::files::parquet::TextRows>>>,
}

enum Part {
    Lines {
        first: u64,
        layout: Option<Arc<Layout>>,
    },
    #[cfg(feature = "parquet")]
    Rows(Vec<entaildb_rule::files::table::Row>),
}

#[cfg(feature = "parquet")]
impl FactCutter<'_> {
    fn cut_parquet(&mut self, file: &OpenFile, lines: &mut Lines) -> Result<Option<Part>> {
        const ROWS_A_PART: usize = 8192;
        if self.parquet.is_none() {
            let rows = entaildb_rule::files::parquet::TextRows::new(
                lines.source.spool(&file.label, self.scratch)?,
            );
            self.parquet = Some(Arc::new(rows.map_err(|cause| file.unusable(cause))?.into()));
        }
        let rows = self.parquet.as_ref().map(|rows| rows.lock().take(ROWS_A_PART)).transpose();
        Ok(rows
            .map_err(|cause| file.unusable(cause))?
            .filter(|rows| !rows.is_empty())
            .map(Part::Rows))
    }
}

impl Cutter for FactCutter<'_> {
    type Part = Part;

    const FOLDERS: Contents = Contents::Parquet;

    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<Part>> {
        #[cfg(feature = "parquet")]
        if lines.source.is_parquet() {
            return self.cut_parquet(file, lines);
        }
        // The layout is judged from the first chunk, which must not depend on how a pipe delivers.
        let at_least = if self.layout.is_none() { 2 * LINE_BYTES } else { 0 };
        let Some(first) = lines.next_text(&file.label, chunk, at_least)? else { return Ok(None) };
        self.layout = self.layout.take().or_else(|| Layout::detect(chunk, self.kind).map(Arc::new));
        Ok(Some(Part::Lines { first, layout: self.layout.clone() }))
    }
}

fn read(
    job: &Job<Part>,
    chunk: &[u8],
    stage: &mut Stage<'_>,
    report: &mut ChunkReport,
) -> Result<()> {
    match &job.part {
        Part::Lines { first, layout } => {
            for (number, (bytes, line)) in (*first..).zip(lines::split(chunk)) {
                let staged = line.and_then(|line| match layout.as_deref() {
                    _ if lines::is_empty_row(line) => Ok(()),
                    Some(layout) if !is_comment(line) => read_line(layout, line, stage),
                    _ => {
                        report.comments += 1;
                        Ok(())
                    }
                });
                staged.or_else(|flaw| report.reject(&job.file, number, flaw, bytes, None))?;
            }
        }
        #[cfg(feature = "parquet")]
        Part::Rows(rows) => {
            for row in rows {
                let staged = row
                    .cells
                    .as_ref()
                    .map_err(Flaw::clone)
                    .and_then(|cells| read_named(cells.as_ref(), stage));
                staged.or_else(|flaw| report.reject(&job.file, row.line, flaw, &[], None))?;
            }
        }
    }
    Ok(())
}

#[inline]
fn read_line(layout: &Layout, line: &str, stage: &mut Stage<'_>) -> Result<(), Flaw> {
    match layout {
        Layout::Table(table) => read_row(table, line, stage),
        Layout::Lacking(part) => Err(Flaw::new(format!(
            "the first line looks like a header, but names no `{part}`; the columns are `subject`, `relation`, `object` and `score`"
        ))),
        Layout::Json => read_named(json_cells(line)?.as_ref(), stage),
        Layout::NTriples => {
            let triple = ntriples::read(line)?;
            triple.map_or(Ok(()), |words| {
                push_triple(words.each_ref().map(String::as_str), 1.0, stage)
            })
        }
    }
}

fn read_named(
    cells: Option<&entaildb_rule::files::table::Cells>,
    stage: &mut Stage<'_>,
) -> Result<(), Flaw> {
    let Some(cells) = cells else { return Ok(()) };
    let unnamed =
        || Flaw::new("expected the fields `subject`, `relation` and `object`, or `clause`");
    push(Columns::named(&cells.names).ok_or_else(unnamed)?, &cells.values, true, stage)
}

#[inline]
fn read_row(table: &Table, line: &str, stage: &mut Stage<'_>) -> Result<(), Flaw> {
    if table.headings.iter().any(|heading| heading == line) {
        return Ok(());
    }
    let (cells, has_header) = (cells(line, table.separator)?, !table.headings.is_empty());
    // Names of columns are short, which spares nearly all rows this test.
    if line.len() < 64 && !line.contains(|c: char| c.is_ascii_digit()) && cells.len() > 2 {
        match Columns::named(&cells) {
            Some(columns) if has_header && columns == table.columns => return Ok(()),
            Some(_) if cells.iter().all(|cell| cell.len() > 1) => {
                return Err(Flaw::new(
                    "a header stands below other lines; import the parts as separate files",
                ));
            }
            _ => {}
        }
    }
    if cells.len() > table.width {
        let advice = if has_header { "" } else { "; with a header, other columns are allowed" };
        return Err(Flaw::new(format!(
            "expected at most {} columns, and found {}{advice}",
            table.width,
            cells.len()
        )));
    }
    push(table.columns, &cells, has_header, stage)
}

#[inline]
fn push(
    columns: Columns,
    cells: &[impl AsRef<str>],
    needs_score: bool,
    stage: &mut Stage<'_>,
) -> Result<(), Flaw> {
    let cell = |position: usize| cells.get(position).map_or("", |cell| cell.as_ref().trim());
    let score = columns.score.map(cell).filter(|score| needs_score || !score.is_empty());
    let score = score.map_or(Ok(1.0), parse_score).map_err(Flaw::new)?;
    match columns.fact {
        FactColumns::Triple(positions) => {
            push_triple(positions.map(|position| bare(cell(position))), score, stage)
        }
        FactColumns::Clause(position) => {
            let clause = Clause::parse(cell(position));
            let Clause { negated, head, arguments } = clause
                .map_err(|error| Flaw { column: error.column, cause: error.problem.to_string() })?;
            let arguments = arguments.iter().map(|(role, word)| (&**role, &**word));
            stage.push_fact((negated, &head), arguments, score).map_err(Flaw::new)
        }
    }
}

#[inline]
fn push_triple(
    words @ [subject, relation, object]: [&str; 3],
    score: f64,
    stage: &mut Stage<'_>,
) -> Result<(), Flaw> {
    if let Some((_, part)) =
        words.iter().zip(["subject", "relation", "object"]).find(|(word, _)| word.is_empty())
    {
        return Err(Flaw::new(format!(
            "expected a subject, a relation and an object, and there is no {part}"
        )));
    }
    stage
        .push_fact((false, relation), [("subj", subject), ("obj", object)].into_iter(), score)
        .map_err(Flaw::new)
}
