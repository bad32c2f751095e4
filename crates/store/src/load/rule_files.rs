//! Rule files as a load's input.

use std::path::Path;
use std::sync::Arc;

use entaildb_rule::Result;
use entaildb_rule::files::amount_kind::AmountKind;
use entaildb_rule::files::folders::Contents;
use entaildb_rule::files::layout::Layout;
use entaildb_rule::files::lines::{self, Lines};
use entaildb_rule::files::record::{Line, Refusal};
use entaildb_rule::files::source::Source;
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::limits::LINE_BYTES;

use super::ledger::Counting;
use super::{ChunkReport, Cutter, LoadOptions, OpenFile, RuleSource, Stage, Staged, Staging};

#[cfg(feature = "parquet")]
use entaildb_rule::files::parquet::{Folders, ParquetFile, Rows};

/// Rule files in any format, or folders of Parquet.
pub struct RuleFiles {
    inputs: Vec<Input>,
    figure: AmountKind,
}

impl RuleFiles {
    /// With a count for each rule.
    pub fn counted(inputs: Vec<Input>) -> RuleFiles {
        RuleFiles { inputs, figure: AmountKind::Count }
    }

    /// With a score for each rule.
    pub fn scored(inputs: Vec<Input>) -> RuleFiles {
        RuleFiles { inputs, figure: AmountKind::Score }
    }
}

impl RuleSource for RuleFiles {
    fn stage(self, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
        let cutter = RuleCutter::new(self.figure, staging.workspace.folder);
        staging.files(self.inputs, cutter, |job, chunk, stage, chunk_report| {
            job.part.read(&job.file, chunk, stage, chunk_report)
        })
    }
}

#[derive(Clone)]
pub struct RuleCutter<'a> {
    figure: AmountKind,
    #[cfg_attr(not(feature = "parquet"), expect(dead_code, reason = "only Parquet is spooled"))]
    scratch: &'a Path,
    /// `None` while the file has had only blank lines and comments.
    layout: Option<Arc<Layout>>,
    /// Whether a line below the header has been seen.
    has_body: bool,
    #[cfg(feature = "parquet")]
    parquet: Option<Arc<parking_lot::Mutex<ParquetFile>>>,
}

pub enum Part {
    Lines {
        first: u64,
        layout: Option<Arc<Layout>>,
    },
    #[cfg(feature = "parquet")]
    Rows(Rows),
}

impl<'a> RuleCutter<'a> {
    pub fn new(figure: AmountKind, scratch: &'a Path) -> Self {
        RuleCutter {
            figure,
            scratch,
            layout: None,
            has_body: false,
            #[cfg(feature = "parquet")]
            parquet: None,
        }
    }

    #[cfg(feature = "parquet")]
    pub(super) fn open_parquet(&mut self, file: &OpenFile, copy: std::fs::File) -> Result<()> {
        let counting = &file.reading.counting;
        let names = if file.is_subtracted { &[] } else { &file.partition_columns[..] };
        let folders = Folders { values: &counting.partition(), names };
        let opened = ParquetFile::new(copy, &folders, &counting.column(), self.figure);
        self.parquet = Some(Arc::new(opened.map_err(|cause| file.unusable(cause))?.into()));
        Ok(())
    }

    /// Parquet is read from its end, so a copy of it is made first, which gives its checksum too.
    #[cfg(feature = "parquet")]
    fn cut_parquet(&mut self, file: &OpenFile, lines: &mut Lines) -> Result<Option<Part>> {
        if self.parquet.is_none() {
            self.open_parquet(file, lines.source.spool(&file.label, self.scratch)?)?;
        }
        let rows = self.parquet.iter().find_map(|parquet| parquet.lock().next_rows().transpose());
        self.has_body |= rows.is_some();
        rows.transpose().map(|rows| rows.map(Part::Rows)).map_err(|cause| file.unusable(cause))
    }

    /// Fails if each line would count 1, although a folder's name gives its count.
    fn check_figures(&self, file: &OpenFile, layout: &Layout) -> Result<()> {
        let column = file.reading.counting.column().name(self.figure);
        match column.filter(|name| file.partition.contains_key(name)) {
            Some(name) if !layout.has_figures() && !file.is_subtracted => {
                Err(file.unusable(format!(
                    "its `{name}` is in a folder's name, which is read only for Parquet; write the \
                 table as that, or count 1 a line by the option `count_column=none`"
                )))
            }
            _ => Ok(()),
        }
    }
}

impl Part {
    pub fn read(
        &self,
        file: &OpenFile,
        chunk: &[u8],
        stage: &mut Stage<'_>,
        chunk_report: &mut ChunkReport,
    ) -> Result<()> {
        stage.drafts.dialect = file.reading.dialect;
        match self {
            Part::Lines { first, layout } => {
                read_lines(file, *first, layout.as_deref(), chunk, stage, chunk_report)
            }
            #[cfg(feature = "parquet")]
            Part::Rows(rows) => {
                for (row, number) in (0..rows.len()).zip(rows.first..) {
                    match rows.read(row, &mut stage.drafts) {
                        Ok(count) => stage.count(count),
                        Err(flaw) => chunk_report.reject(
                            file,
                            number,
                            flaw,
                            rows.line(row).as_bytes(),
                            None,
                        )?,
                    }
                }
                Ok(())
            }
        }
    }
}

impl Cutter for RuleCutter<'_> {
    type Part = Part;

    const FOLDERS: Contents = Contents::Parquet;

    fn counting(&self, options: &LoadOptions, input: &Input) -> Counting {
        let figures = options.count_column.name(self.figure);
        let mut values = input.partition();
        values.retain(|name, _| {
            name == "antecedent" || name == "consequent" || Some(name) == figures.as_ref()
        });
        let is_parquet = |path| Source::open(path).is_ok_and(|source| source.is_parquet());
        // Looking into a pipe would take its first bytes away.
        if !values.is_empty()
            && !input.path().is_some_and(|path| path.is_file() && is_parquet(path))
        {
            values.clear();
        }
        Counting::by(&options.count_column, values)
    }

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
        if self.layout.is_none() {
            let layout = Layout::detect(chunk, first, &file.reading.counting.column(), self.figure);
            self.layout = layout.map_err(|(line, flaw)| file.bad_line(line, flaw))?.map(Arc::new);
            self.layout.iter().try_for_each(|layout| self.check_figures(file, layout))?;
        }
        if !self.has_body
            && let Some(layout) = &self.layout
        {
            let mut numbered = (first..).zip(chunk.split(|&byte| byte == b'\n'));
            self.has_body =
                numbered.any(|(number, line)| number > layout.header_line() && !line.is_empty());
        }
        Ok(Some(Part::Lines { first, layout: self.layout.clone() }))
    }

    fn has_body(&self) -> bool {
        self.has_body
    }
}

fn read_lines(
    file: &OpenFile,
    first: u64,
    layout: Option<&Layout>,
    chunk: &[u8],
    stage: &mut Stage<'_>,
    chunk_report: &mut ChunkReport,
) -> Result<()> {
    for (number, (bytes, text)) in (first..).zip(lines::split(chunk)) {
        let read = match (text, layout) {
            (Err(flaw), _) => Err(Refusal::Line(flaw)),
            (Ok(line), Some(layout)) => layout.read(number, line, chunk, &mut stage.drafts),
            (Ok(line), None) => Ok(if line.starts_with('#') { Line::Comment } else { Line::Other }),
        };
        match read {
            Ok(Line::Rule(count)) => stage.count(count),
            Ok(Line::Other) => {}
            Ok(Line::Comment) => chunk_report.comments += 1,
            Err(Refusal::Line(flaw)) => chunk_report.reject(file, number, flaw, bytes, layout)?,
            Err(Refusal::File(flaw)) => return Err(file.bad_line(number, flaw)),
        }
    }
    Ok(())
}
