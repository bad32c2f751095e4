//! The serial part of a load: opening each file, asking the ledger about it, and handing out chunks.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::input::{Opened, unreadable};
use super::ledger::{Identity, Ledger, Reading, Record, Ticket, Verdict};
use super::{Input, LoadOptions, Outcome, Progress, bad_line};
use crate::formats::layout::Layout;
use crate::formats::lines::{self, Lines, encoding_named};
use crate::formats::source::Checksum;
use crate::limits::LINE_BYTES;
use crate::{Error, Result};

/// What a worker needs to know of a chunk's file.
pub struct FileContext {
    pub position: usize,
    pub label: String,
    pub skip_bad: bool,
    /// `None` while the file has had only blank lines and comments.
    pub layout: Option<Layout>,
}

pub struct Job {
    pub file: Arc<FileContext>,
    pub first_line: u64,
}

pub struct FedFile {
    pub label: String,
    pub outcome: Outcome,
    pub ticket: Option<Ticket>,
}

struct Current {
    lines: Lines,
    context: Arc<FileContext>,
    identity: Identity,
    reading: Reading,
    /// The checksum that the ledger judged, if the file was read ahead.
    judged: Option<Checksum>,
    undone: Option<Box<Record>>,
    /// Whether a line below the header has been seen.
    has_body: bool,
}

pub struct Feed<'a> {
    inputs: std::vec::IntoIter<Input>,
    options: &'a LoadOptions,
    ledger: &'a mut Ledger,
    scratch: &'a Path,
    current: Option<Current>,
    files: Vec<FedFile>,
    done: Arc<AtomicU64>,
    total: Option<u64>,
}

impl<'a> Feed<'a> {
    /// Fails at once on what can be known without reading, such as a missing file.
    pub fn new(
        inputs: Vec<Input>,
        options: &'a LoadOptions,
        ledger: &'a mut Ledger,
        scratch: &'a Path,
    ) -> Result<Self> {
        if options.id.as_ref().is_some_and(|id| id.is_empty() || inputs.len() != 1) {
            return Err(Error::Invalid(
                "an id must not be empty, and names exactly one input".into(),
            ));
        }
        options.encoding.as_deref().map(encoding_named).transpose()?;
        let sizes = inputs.iter().map(Input::size).collect::<Result<Vec<_>>>()?;
        let (inputs, total) = (inputs.into_iter(), sizes.into_iter().sum());
        Ok(Feed {
            inputs,
            options,
            ledger,
            scratch,
            current: None,
            files: Vec::new(),
            done: Arc::default(),
            total,
        })
    }

    pub fn into_files(self) -> Vec<FedFile> {
        self.files
    }

    /// Replaces `chunk` by the next lines of any file.
    pub fn next(&mut self, chunk: &mut Vec<u8>) -> Result<Option<Job>> {
        self.options.report(Progress::Reading { done: self.done.load(Relaxed), total: self.total });
        loop {
            if let Some(mut current) = self.current.take() {
                if let Some(job) = current.next(chunk)? {
                    self.current = Some(current);
                    return Ok(Some(job));
                }
                self.finish(current)?;
            }
            let Some(input) = self.inputs.next() else { return Ok(None) };
            self.current = self.start(input.open(self.options.id.as_deref())?)?;
        }
    }

    /// `None` if the file is a repeat.
    fn start(&mut self, mut input: Opened) -> Result<Option<Current>> {
        let (label, options) = (input.label.clone(), self.options);
        let (verdict, judged) = self.judge(&mut input)?;
        let Verdict::Proceed(undone) = verdict else {
            self.files.push(FedFile { label, outcome: Outcome::Repeat, ticket: None });
            return Ok(None);
        };
        let reading =
            undone.as_ref().map(|record| record.reading.clone()).unwrap_or_else(|| Reading {
                encoding: options.encoding.clone(),
                count_column: options.count_column.clone(),
                skip_bad: options.skip_bad || options.rejects.is_some(),
            });
        let (identity, encoding) =
            (input.identity.clone(), reading.encoding.as_deref().map(encoding_named).transpose()?);
        let lines = Lines::new(input.into_source(Arc::clone(&self.done))?, encoding);
        let context = Arc::new(FileContext {
            position: self.files.len(),
            label,
            skip_bad: reading.skip_bad,
            layout: None,
        });
        Ok(Some(Current { lines, context, identity, reading, judged, undone, has_body: false }))
    }

    /// Reads the file ahead only if the ledger needs its checksum, so a new file is read once.
    fn judge(&mut self, input: &mut Opened) -> Result<(Verdict, Option<Checksum>)> {
        let LoadOptions { subtract, again, .. } = *self.options;
        let lengths = self.ledger.lengths(&input.identity, subtract);
        if !subtract && (again || lengths.is_empty()) {
            return Ok((Verdict::Proceed(None), None));
        }
        let checksums = input.checksums(&lengths, self.scratch)?;
        let (starts, whole) = (&checksums[..lengths.len()], checksums[lengths.len()]);
        let verdict = match subtract {
            true => self.ledger.judge_subtraction(&input.identity, starts, whole, again),
            false => self.ledger.judge_load(&input.identity, starts, whole),
        };
        Ok((
            verdict.map_err(|reason| Error::Unclear { file: input.label.clone(), reason })?,
            Some(whole),
        ))
    }

    fn finish(&mut self, file: Current) -> Result<()> {
        let (label, checksum) = (file.context.label.clone(), file.lines.source.checksum());
        if file.judged.is_some_and(|judged| judged != checksum) {
            return Err(Error::Unclear {
                file: label,
                reason: "it changed while it was being read; try again".into(),
            });
        }
        let ticket = file.has_body.then(|| match self.options.subtract {
            true => self.ledger.enter_subtraction(file.identity, checksum, file.undone),
            false => self.ledger.enter_load(file.identity, checksum, file.reading),
        });
        self.files.push(FedFile { label, outcome: Outcome::Applied, ticket });
        Ok(())
    }
}

impl Current {
    fn next(&mut self, chunk: &mut Vec<u8>) -> Result<Option<Job>> {
        let FileContext { position, label, skip_bad, layout } = &*self.context;
        // The layout is judged from the first chunk, which must not depend on how a pipe delivers.
        let at_least = if layout.is_none() { 2 * LINE_BYTES } else { 0 };
        let read = self.lines.next(chunk, at_least).map_err(|error| unreadable(label, &error))?;
        let Some(first_line) = read else { return Ok(None) };
        if layout.is_none() {
            if let Some(cause) = lines::binary_kind(chunk).filter(|_| first_line == 1) {
                return Err(Error::BadFile { file: label.clone(), cause });
            }
            let layout = Layout::detect(chunk, first_line, &self.reading.count_column);
            let layout = layout.map_err(|(line, flaw)| bad_line(label, line, flaw))?;
            self.context = Arc::new(FileContext {
                position: *position,
                label: label.clone(),
                skip_bad: *skip_bad,
                layout,
            });
        }
        if !self.has_body
            && let Some(layout) = &self.context.layout
        {
            let mut numbered = (first_line..).zip(chunk.split(|&byte| byte == b'\n'));
            self.has_body =
                numbered.any(|(number, line)| number > layout.header_line() && !line.is_empty());
        }
        Ok(Some(Job { file: Arc::clone(&self.context), first_line }))
    }
}
