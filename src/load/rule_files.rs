//! Rule files as a load's input.

use std::path::Path;
use std::sync::Arc;

use super::{Cutter, Harvest, Job, OpenFile, Stage, rejects};
use crate::Result;
use crate::formats::figure::Figure;
use crate::formats::layout::Layout;
use crate::formats::lines::{self, Lines};
use crate::formats::record::{Line, Refusal};
use crate::limits::LINE_BYTES;

#[derive(Clone)]
pub struct RuleFiles<'a> {
    figure: Figure,
    scratch: &'a Path,
    /// `None` while the file has had only blank lines and comments.
    layout: Option<Arc<Layout>>,
    /// Whether a line below the header has been seen.
    has_body: bool,
}

pub enum Part {
    Lines { first: u64, layout: Option<Arc<Layout>> },
}

impl<'a> RuleFiles<'a> {
    pub fn new(figure: Figure, scratch: &'a Path) -> Self {
        RuleFiles { figure, scratch, layout: None, has_body: false }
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
        }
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
            Err(Refusal::Line(flaw)) if file.reading.skip_bad => {
                harvest.bad_lines += 1;
                rejects::describe(
                    &mut harvest.rejected,
                    &file.bad_line(number, flaw),
                    bytes,
                    layout,
                );
            }
            Err(Refusal::Line(flaw) | Refusal::File(flaw)) => {
                return Err(file.bad_line(number, flaw));
            }
        }
    }
    Ok(())
}
