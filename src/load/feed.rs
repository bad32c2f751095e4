//! The serial part of a load: opening each file, asking the ledger about it, and handing out chunks.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::input::Opened;
use super::ledger::{Counting, Identity, Ledger, Reading, Record, Ticket, Verdict};
use super::{FileSummary, Harvest, Input, LoadOptions, LoadSummary, Outcome, Progress};
use crate::formats::lines::{Lines, encoding_named};
use crate::formats::source::Checksum;
use crate::{Error, Result};

/// Cuts one kind of file into parts for the workers. Each file gets a new clone.
pub trait Cutter: Clone + Send {
    type Part;

    /// Replaces `chunk` by the bytes of the next part. It must read `lines` to their end.
    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<Self::Part>>;

    /// What the ledger keeps, so that a subtraction can read the file as its load did.
    fn counting(&self, options: &LoadOptions) -> Counting {
        Counting::by(&options.count_column)
    }

    /// Whether the file had more than a header.
    fn has_body(&self) -> bool {
        true
    }
}

/// What a worker needs to know of a part's file.
pub struct OpenFile {
    pub position: usize,
    pub label: String,
    pub reading: Reading,
}

pub struct Job<P> {
    pub file: Arc<OpenFile>,
    pub part: P,
}

struct FedFile {
    label: String,
    outcome: Outcome,
    ticket: Option<Ticket>,
}

struct Current<C> {
    lines: Lines,
    cutter: C,
    file: Arc<OpenFile>,
    identity: Identity,
    /// The checksum that the ledger judged, if the file was read ahead.
    judged: Option<Checksum>,
    undone: Option<Box<Record>>,
}

pub struct Feed<'a, C> {
    inputs: std::vec::IntoIter<Input>,
    cutter: C,
    options: &'a LoadOptions,
    ledger: &'a mut Ledger,
    scratch: &'a Path,
    current: Option<Current<C>>,
    files: Vec<FedFile>,
    done: Arc<AtomicU64>,
    total: Option<u64>,
}

impl<'a, C: Cutter> Feed<'a, C> {
    /// Fails at once on what can be known without reading, such as a missing file.
    pub fn new(
        inputs: Vec<Input>,
        options: &'a LoadOptions,
        cutter: C,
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
            cutter,
            options,
            ledger,
            scratch,
            current: None,
            files: Vec::new(),
            done: Arc::default(),
            total,
        })
    }

    /// Completes the ledger's entries, given what each file held, by position.
    pub fn conclude(self, mut totals: Vec<Harvest>) -> Result<LoadSummary> {
        totals.resize_with(self.files.len(), Harvest::default);
        let files = self.files.into_iter().zip(totals).map(|(file, total)| {
            let Harvest { weight, comments, bad_lines, unused, sentences, .. } = total;
            if let Some(ticket) = file.ticket {
                let settled = self.ledger.settle(ticket, weight.lines, weight.digest);
                settled.map_err(|reason| Error::Unclear { file: file.label.clone(), reason })?;
            }
            let count = weight.count.try_into().unwrap_or(u64::MAX);
            Ok(FileSummary {
                name: file.label,
                outcome: file.outcome,
                rules: weight.lines,
                count,
                comments,
                bad_lines,
                unused,
                sentences,
            })
        });
        files.collect::<Result<_>>().map(|files| LoadSummary { files })
    }

    /// Replaces `chunk` by the next part of any file.
    pub fn next(&mut self, chunk: &mut Vec<u8>) -> Result<Option<Job<C::Part>>> {
        self.options.report(Progress::Reading { done: self.done.load(Relaxed), total: self.total });
        loop {
            if let Some(mut current) = self.current.take() {
                if let Some(part) = current.cutter.cut(&current.file, &mut current.lines, chunk)? {
                    let job = Job { file: Arc::clone(&current.file), part };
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
    fn start(&mut self, mut input: Opened) -> Result<Option<Current<C>>> {
        let (label, options) = (input.label.clone(), self.options);
        let (verdict, judged) = self.judge(&mut input)?;
        let Verdict::Proceed(undone) = verdict else {
            self.files.push(FedFile { label, outcome: Outcome::Repeat, ticket: None });
            return Ok(None);
        };
        let reading =
            undone.as_ref().map(|record| record.reading.clone()).unwrap_or_else(|| Reading {
                encoding: options.encoding.clone(),
                counting: self.cutter.counting(options),
                skip_bad: options.skip_bad || options.rejects.is_some(),
            });
        let (identity, encoding) =
            (input.identity.clone(), reading.encoding.as_deref().map(encoding_named).transpose()?);
        let lines = Lines::new(input.into_source(Arc::clone(&self.done))?, encoding);
        let file = Arc::new(OpenFile { position: self.files.len(), label, reading });
        Ok(Some(Current { lines, cutter: self.cutter.clone(), file, identity, judged, undone }))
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

    fn finish(&mut self, file: Current<C>) -> Result<()> {
        let (label, checksum) = (file.file.label.clone(), file.lines.source.checksum());
        if file.judged.is_some_and(|judged| judged != checksum) {
            return Err(Error::Unclear {
                file: label,
                reason: "it changed while it was being read; try again".into(),
            });
        }
        let reading = file.file.reading.clone();
        let ticket = file.cutter.has_body().then(|| match self.options.subtract {
            true => self.ledger.enter_subtraction(file.identity, checksum, reading, file.undone),
            false => self.ledger.enter_load(file.identity, checksum, reading),
        });
        self.files.push(FedFile { label, outcome: Outcome::Applied, ticket });
        Ok(())
    }
}
