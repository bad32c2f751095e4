//! Rule files as a load's input.

use std::path::Path;
use std::sync::Arc;

use super::{Cutter, Harvest, Job, OpenFile, Stage};
use crate::Result;
use crate::formats::figure::Figure;
use crate::formats::layout::Layout;
use crate::formats::lines::{self, Lines};
use crate::formats::record::{Line, Refusal};
use crate::limits::LINE_BYTES;
#[cfg(feature = "parquet")]
use {
    crate::error::Context,
    crate::formats::parquet::{ParquetFile, Rows},
    crate::formats::source::unreadable,
    std::io::Write,
};

#[derive(Clone)]
pub struct RuleFiles<'a> {
    figure: Figure,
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

impl<'a> RuleFiles<'a> {
    pub fn new(figure: Figure, scratch: &'a Path) -> Self {
        RuleFiles {
            figure,
            scratch,
            layout: None,
            has_body: false,
            #[cfg(feature = "parquet")]
            parquet: None,
        }
    }

    pub fn read(
        job: &Job<Part>,
        chunk: &[u8],
        stage: &mut Stage<'_>,
        harvest: &mut Harvest,
    ) -> Result<()> {
        match &job.part {
            Part::Lines { first, layout } => {
                read_lines(&job.file, *first, layout.as_deref(), chunk, stage, harvest)
            }
            #[cfg(feature = "parquet")]
            Part::Rows(rows) => {
                (0..rows.len()).try_for_each(|row| match rows.read(row, &mut stage.drafts) {
                    Ok(count) => {
                        stage.count(count);
                        Ok(())
                    }
                    Err(flaw) => harvest.reject(
                        &job.file,
                        rows.first + row as u64,
                        flaw,
                        rows.line(row).as_bytes(),
                        None,
                    ),
                })
            }
        }
    }

    /// Parquet is read from its end, so a copy of it is made first, which gives its checksum too.
    #[cfg(feature = "parquet")]
    fn cut_parquet(&mut self, file: &OpenFile, lines: &mut Lines) -> Result<Option<Part>> {
        if self.parquet.is_none() {
            let mut copy =
                tempfile::tempfile_in(self.scratch).doing("create a file in", self.scratch)?;
            let mut copy_more = || {
                lines
                    .source
                    .read(u64::MAX, |bytes| copy.write_all(bytes).map(|()| !bytes.is_empty()))
            };
            while copy_more()
                .map_err(|error| unreadable(&file.label, &error))?
                .doing("copy the input to", self.scratch)?
            {}
            let opened = ParquetFile::new(copy, &file.reading.counting.column(), self.figure);
            self.parquet = Some(Arc::new(opened.map_err(|cause| file.unusable(cause))?.into()));
        }
        let rows = self.parquet.iter().find_map(|parquet| parquet.lock().next().transpose());
        self.has_body |= rows.is_some();
        rows.transpose().map(|rows| rows.map(Part::Rows)).map_err(|cause| file.unusable(cause))
    }
}

impl Cutter for RuleFiles<'_> {
    type Part = Part;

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
    harvest: &mut Harvest,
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
            Ok(Line::Comment) => harvest.comments += 1,
            Err(Refusal::Line(flaw)) => harvest.reject(file, number, flaw, bytes, layout)?,
            Err(Refusal::File(flaw)) => return Err(file.bad_line(number, flaw)),
        }
    }
    Ok(())
}
