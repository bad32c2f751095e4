//! The serial part of a load: opening each file, asking the ledger about it, and handing out chunks.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use entaildb_index::build::Workspace;
use entaildb_rule::draft::Dialect;
use entaildb_rule::error::Context;
use entaildb_rule::files::folders::{Contents, FileId, open_folders};
use entaildb_rule::files::input::Opened;
use entaildb_rule::files::lines::{Flaw, Lines, encoding_named};
use entaildb_rule::files::partition::Partition;
use entaildb_rule::files::source::Checksum;
use entaildb_rule::files::{FileSummary, Input, LoadSummary, Outcome, Progress, Stray};
use entaildb_rule::{Error, Result};
use hashbrown::HashSet;

use super::ledger::{
    Candidate, Counting, Identity, Place, Reading, Record, Register, Ticket, Verdict,
};
use super::{ChunkReport, LoadOptions};

/// Cuts one kind of file into parts for the workers. Each file gets a new clone.
pub trait Cutter: Clone + Send {
    type Part;

    /// What a named folder may hold.
    const FOLDERS: Contents = Contents::Text;

    /// Replaces `chunk` by the bytes of the next part. It must read `lines` to their end.
    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<Self::Part>>;

    /// What the ledger keeps, so that a subtraction can read the file as its load did.
    fn counting(&self, options: &LoadOptions, _: &Input) -> Counting {
        Counting::by(&options.count_column, Partition::new())
    }

    /// Whether the file had more than a header.
    fn has_body(&self) -> bool {
        true
    }
}

/// Cuts a file into whole lines.
#[derive(Clone)]
pub struct PlainLines;

impl Cutter for PlainLines {
    /// The number of the first line.
    type Part = u64;

    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<u64>> {
        lines.next_text(&file.label, chunk, 0)
    }
}

/// What a worker needs to know of a part's file.
pub struct OpenFile {
    pub position: usize,
    pub label: String,
    pub reading: Reading,
    /// All that the folders of its path say.
    pub partition: Partition,
    /// The columns that its folders stand for, below the named one.
    pub partition_columns: Vec<String>,
    /// Whether it is being subtracted, and so must be read as an earlier release may have read it.
    pub is_subtracted: bool,
}

impl OpenFile {
    pub fn bad_line(&self, line: u64, flaw: Flaw) -> Error {
        flaw.in_file(&self.label, line)
    }

    pub fn unusable(&self, cause: impl ToString) -> Error {
        Error::BadFile { file: self.label.clone(), cause: cause.to_string() }
    }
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
    place: Place,
    /// The checksum that the ledger judged, if the file was read ahead.
    judged: Option<Checksum>,
    undone: Option<Box<Record>>,
}

pub struct Feed<'a, C> {
    inputs: std::vec::IntoIter<Input>,
    cutter: C,
    options: &'a LoadOptions,
    register: &'a mut Register,
    workspace: Workspace<'a>,
    /// The files met so far, each of which a folder yields once.
    met: HashSet<FileId>,
    strays: Vec<Stray>,
    current: Option<Current<C>>,
    files: Vec<FedFile>,
    done: Arc<AtomicU64>,
    total: Option<u64>,
}

impl<'a, C: Cutter> Feed<'a, C> {
    /// Fails at once on what can be known without reading, such as a missing file.
    pub(crate) fn new(
        inputs: Vec<Input>,
        options: &'a LoadOptions,
        cutter: C,
        register: &'a mut Register,
        workspace: Workspace<'a>,
    ) -> Result<Self> {
        let (inputs, strays) = open_folders(inputs, C::FOLDERS, &options.reading())?;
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
            register,
            workspace,
            met: HashSet::new(),
            strays,
            current: None,
            files: Vec::new(),
            done: Arc::default(),
            total,
        })
    }

    /// Completes the ledger's entries, given what each file held, by position.
    pub fn conclude(self, mut totals: Vec<ChunkReport>) -> Result<LoadSummary> {
        totals.resize_with(self.files.len(), ChunkReport::default);
        let files = self.files.into_iter().zip(totals).map(|(file, total)| {
            let ChunkReport { weight, comments, bad_lines, unused, sentences, non_text, .. } =
                total;
            if let Some(ticket) = file.ticket {
                let settled = self.register.settle(ticket, weight.lines, weight.digest);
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
                non_text,
            })
        });
        files.collect::<Result<_>>().map(|files| LoadSummary { files, strays: self.strays })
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
            self.current = self.start(input)?;
        }
    }

    /// A decompressor's share of the memory.
    fn window_bytes(&self) -> u64 {
        self.workspace.memory as u64 / 2
    }

    /// `None` if the file is a repeat.
    fn start(&mut self, input: Input) -> Result<Option<Current<C>>> {
        let options = self.options;
        let reading = Reading {
            encoding: options.encoding.clone(),
            counting: self.cutter.counting(options, &input),
            skip_bad: options.reading().skip_bad,
            dialect: if options.subtract { Dialect::Any } else { Dialect::Current },
        };
        let (partition, partition_columns) = (input.partition(), input.partition_columns());
        let (path, folder) = (input.path().map(Path::to_owned), input.folder().cloned());
        let mut input = input.open()?;
        let place = match (&options.id, path.zip(input.file)) {
            (Some(id), _) => Place { identity: Identity::of_id(id), file: None, folder: None },
            (None, Some((path, file))) => Place {
                identity: Identity::of_file(&path).doing("read", &path)?,
                file: Some(file),
                folder,
            },
            (None, None) => Place { identity: Identity::default(), file: None, folder: None },
        };
        let label = input.label.clone();
        let was_met = place.file.is_some_and(|file| !self.met.insert(file));
        let (verdict, judged) = match was_met && place.folder.is_some() {
            true => (Verdict::Repeat, None),
            false => self.judge(&mut input, &place, reading.counting.partition())?,
        };
        let undone = match verdict {
            Verdict::Repeat => {
                self.files.push(FedFile { label, outcome: Outcome::Repeat, ticket: None });
                return Ok(None);
            }
            Verdict::Unknown => None,
            Verdict::Undo(record) => Some(record),
        };
        let reading = undone.as_ref().map_or(reading, |record| record.reading.clone());
        let encoding = reading.encoding.as_deref().map(encoding_named).transpose()?;
        let source = input.into_source(Arc::clone(&self.done), self.window_bytes())?;
        let file = Arc::new(OpenFile {
            position: self.files.len(),
            label,
            reading,
            partition,
            partition_columns,
            is_subtracted: options.subtract,
        });
        let (lines, cutter) = (Lines::new(source, encoding), self.cutter.clone());
        Ok(Some(Current { lines, cutter, file, place, judged, undone }))
    }

    /// Reads the file ahead only if the ledger needs its checksum, so a new file is read once.
    fn judge(
        &mut self,
        input: &mut Opened,
        place: &Place,
        partition: Partition,
    ) -> Result<(Verdict, Option<Checksum>)> {
        let LoadOptions { subtract, again, .. } = *self.options;
        if !subtract && (again || !self.register.may_know(place)) {
            return Ok((Verdict::Unknown, None));
        }
        let (scratch, memory) = (self.workspace.folder, self.window_bytes());
        let (checksum, milestones) = input.read_ahead(scratch, memory, |source| {
            Ok((source.checksum_at(u64::MAX)?, source.milestones.clone()))
        })?;
        let label = input.label.clone();
        let unclear = |reason| Error::Unclear { file: label.clone(), reason };
        let candidate = Candidate { place, checksum, partition };
        let verdict = match subtract {
            true => self.register.judge_subtraction(&candidate, again),
            false => self.register.judge_load(&candidate),
        };
        let verdict = verdict.map_err(unclear)?;
        if matches!(verdict, Verdict::Unknown) && !again {
            let starts: Vec<_> = match &self.register.lengths(&candidate, &milestones)[..] {
                [] => Vec::new(),
                lengths => input.read_ahead(scratch, memory, |source| {
                    lengths.iter().map(|&length| source.checksum_at(length)).collect()
                })?,
            };
            self.register.check_new(place, &starts, subtract).map_err(unclear)?;
        }
        Ok((verdict, Some(checksum)))
    }

    fn finish(&mut self, current: Current<C>) -> Result<()> {
        let Current { lines: Lines { source, .. }, cutter, file, place, judged, undone } = current;
        let (label, reading) = (file.label.clone(), file.reading.clone());
        if judged.is_some_and(|judged| judged != source.checksum()) {
            let reason = "it changed while it was being read; try again".into();
            return Err(Error::Unclear { file: label, reason });
        }
        let ticket = cutter.has_body().then(|| match self.options.subtract {
            true => self.register.enter_subtraction(&place, &source, reading, undone),
            false => self.register.enter_load(&place, &source, reading),
        });
        self.files.push(FedFile { label, outcome: Outcome::Applied, ticket });
        Ok(())
    }
}
