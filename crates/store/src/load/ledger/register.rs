//! Judging a call's inputs by the ledger, at a cost for each that does not grow with the ledger.
//!
//! An input repeats a record if they have the same content and either
//!
//! - the record is *in its place*: it has the input's name and folder, or is the same file by a link;
//! - or the record has its name, and its file is gone, so that the input may be that file, moved.
//!
//! Files below one named folder are *siblings*. They are different data even if they are equal, as
//! the partitions of a table can be. So a record of a sibling says nothing about an input.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use entaildb_rule::files::folders::{FileId, NamedFolder};
use entaildb_rule::files::partition::Partition;
use entaildb_rule::files::source::{Checksum, Source};
use hashbrown::{HashMap, HashSet};

use super::{Identity, Ledger, Reading, Record};

/// Where an input is.
#[derive(Clone)]
pub struct Place {
    pub identity: Identity,
    /// `None` for a pipe, and for an input with an id.
    pub file: Option<FileId>,
    pub folder: Option<Arc<NamedFolder>>,
}

/// An input that has been read ahead.
pub struct Candidate<'a> {
    pub place: &'a Place,
    pub checksum: Checksum,
    pub partition: Partition,
}

/// What to do with an input.
pub enum Verdict {
    Repeat,
    /// No record has its content. It is new, unless it is a changed or grown version of a file.
    Unknown,
    /// Subtract it, which undoes this load.
    Undo(Box<Record>),
}

/// An entry that waits for its file's figures.
pub enum Ticket {
    Load(usize),
    Subtraction { entry: Option<usize>, undone: Option<Box<Record>> },
}

/// Why an input is refused.
type Doubt = String;

/// Equal bytes are other data if their folders give them other columns.
type Content = (Checksum, Partition);

struct Entry {
    /// `None` once it is struck out.
    record: Option<Record>,
    /// The file that stands for it now: the one at its path, or the one that it has moved to.
    file: Option<FileId>,
    moved_to: Option<Identity>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// A name, and its folder unless it is an id.
    Place(String, Option<PathBuf>),
    File(FileId),
    Content(Content),
    /// A name and a content, whose file is at its path or is gone.
    Present(String, Content),
    Gone(String, Content),
}

/// The loads, or the subtractions, of one method of counting.
#[derive(Default)]
struct Entries {
    all: Vec<Entry>,
    /// Positions in `all`, oldest first.
    index: HashMap<Key, Vec<usize>>,
    /// By name and last milestone, which an old record lacks.
    lengths: HashMap<(String, Option<u64>), HashSet<u64>>,
    names: HashSet<String>,
    /// How many at the start of a list are known to be struck out, or siblings in `folder`.
    passed: HashMap<Key, usize>,
    folder: Option<Arc<NamedFolder>>,
}

impl Record {
    /// Of a file that has been read to its end.
    fn of(place: &Place, source: &Source, reading: Reading) -> Record {
        let (checksum, milestone) = (source.checksum(), source.milestones.last().copied());
        Record {
            identity: place.identity.clone(),
            checksum,
            reading,
            digest: None,
            milestone,
            sealed: false,
        }
    }
}

impl Key {
    fn place(identity: &Identity) -> Key {
        Key::Place(identity.name.clone(), identity.path().and_then(Path::parent).map(Into::into))
    }
}

impl Candidate<'_> {
    /// A file that was loaded before partitions were read has none in its record.
    fn contents(&self) -> [Content; 2] {
        [(self.checksum, self.partition.clone()), (self.checksum, Partition::new())]
    }
}

impl Entries {
    fn push(&mut self, record: Record, file: Option<FileId>) -> usize {
        let (at, name) = (self.all.len(), &record.identity.name);
        let content = (record.checksum, record.reading.counting.partition());
        let mut keys = vec![Key::Content(content.clone())];
        if !record.identity.is_anonymous() {
            let by_name = if file.is_some() { Key::Present } else { Key::Gone };
            keys.extend([Key::place(&record.identity), by_name(name.clone(), content)]);
            keys.extend(file.map(Key::File));
            self.lengths
                .entry((name.clone(), record.milestone))
                .or_default()
                .insert(record.checksum.bytes);
            self.names.insert(name.clone());
        }
        keys.into_iter().for_each(|key| self.index.entry(key).or_default().push(at));
        self.all.push(Entry { record: Some(record), file, moved_to: None });
        at
    }

    fn records(&self, key: &Key) -> impl Iterator<Item = (usize, &Record)> + use<'_> {
        let positions = self.index.get(key).into_iter().flatten();
        positions.filter_map(|&at| Some((at, self.all[at].record.as_ref()?)))
    }

    /// The records that have an input's name and folder, or are of the same file.
    fn in_place(&self, place: &Place) -> impl Iterator<Item = (usize, &Record)> {
        let keys = place.file.map(Key::File).into_iter().chain([Key::place(&place.identity)]);
        keys.flat_map(|key| self.records(&key))
    }

    fn equal_in_place(&self, input: &Candidate<'_>) -> Option<usize> {
        let equal =
            self.in_place(input.place).filter(|(_, record)| record.checksum == input.checksum);
        equal.last().map(|(at, _)| at)
    }

    /// The first entry of a list that is not of a sibling of the input.
    fn stranger(&mut self, key: Key, place: &Place) -> Option<usize> {
        if self.folder.as_ref().map(Arc::as_ptr) != place.folder.as_ref().map(Arc::as_ptr) {
            (self.folder, self.passed) = (place.folder.clone(), HashMap::new());
        }
        let is_sibling =
            |file| place.folder.as_ref().is_some_and(|named| named.files.contains(&file));
        let (list, passed) = (self.index.get(&key)?, self.passed.entry(key).or_default());
        let is_passed =
            |entry: &Entry| entry.record.is_none() || entry.file.is_some_and(is_sibling);
        *passed += list[*passed..].iter().take_while(|&&at| is_passed(&self.all[at])).count();
        list.get(*passed).copied()
    }

    /// An entry with the input's name and this content that is not of a sibling.
    fn namesake(&mut self, content: Content, place: &Place) -> Option<usize> {
        let name = &place.identity.name;
        let present = self.stranger(Key::Present(name.clone(), content.clone()), place);
        present.or_else(|| self.stranger(Key::Gone(name.clone(), content), place))
    }

    /// The newest entry of a list that is not struck out.
    fn newest(&mut self, key: &Key) -> Option<usize> {
        let list = self.index.get_mut(key)?;
        while list.pop_if(|at| self.all[*at].record.is_none()).is_some() {}
        self.passed.remove(key);
        list.last().copied()
    }

    /// Takes the input for a file of its name and content that is gone. Each such file explains one
    /// input only.
    fn claim_moved(&mut self, content: Content, place: &Place) -> bool {
        let name = &place.identity.name;
        let gone = Key::Gone(name.clone(), content.clone());
        let Some(at) = self.newest(&gone) else { return false };
        self.index.entry(gone).or_default().pop();
        (self.all[at].file, self.all[at].moved_to) = (place.file, Some(place.identity.clone()));
        let keys = [Key::Present(name.clone(), content), Key::place(&place.identity)];
        for key in keys.into_iter().chain(place.file.map(Key::File)) {
            self.index.entry(key).or_default().push(at);
        }
        true
    }

    /// The path of an entry's file, if that still has the content that was recorded.
    fn path_if_unchanged(&self, at: usize) -> Option<&Path> {
        let record = self.all[at].record.as_ref()?;
        let path = self.all[at].moved_to.as_ref().unwrap_or(&record.identity).path()?;
        let found = Source::open(path).ok()?.checksum_at(record.checksum.bytes + 1).ok()?;
        (found == record.checksum).then_some(path)
    }

    /// Fails if the input is a changed or grown version of a recorded file.
    fn check_unchanged(
        &mut self,
        place: &Place,
        starts: &[Checksum],
        done: &str,
        remedy: &str,
    ) -> Result<(), Doubt> {
        let name = &place.identity.name;
        // A link may lead to another file than it did, so it does not show that this one has changed.
        let is_in_place = self.in_place(place).any(|(_, record)| {
            Key::place(&record.identity) == Key::place(&place.identity)
                || record.identity.path().is_some_and(|path| !path.is_symlink())
        });
        if place.identity.path.is_none() && self.has_name(name) {
            return Err(format!(
                "the id `{name}` was {done} with other data; choose another id, or go ahead with the option `again`"
            ));
        }
        let has_grown = self.in_place(place).any(|(_, record)| starts.contains(&record.checksum))
            || starts
                .iter()
                .any(|&start| self.namesake((start, Partition::new()), place).is_some());
        if has_grown {
            Err(format!("it starts with all of a file of its name that was {done}; {remedy}"))
        } else if is_in_place {
            Err(format!("it has changed since it was {done}; {remedy}"))
        } else {
            Ok(())
        }
    }

    fn has_name(&self, name: &str) -> bool {
        let mut records = self.all.iter().filter_map(|entry| entry.record.as_ref());
        self.names.contains(name) && records.any(|record| record.identity.name == name)
    }

    fn into_records(self) -> impl Iterator<Item = Record> {
        self.all.into_iter().filter_map(|entry| entry.record)
    }
}

/// A ledger that is open for one call.
#[derive(Default)]
pub struct Register {
    loads: Entries,
    subtractions: Entries,
    /// The records of other methods of counting.
    other_loads: Vec<Record>,
    other_subtractions: Vec<Record>,
}

impl Register {
    /// For one method of counting, which is empty for rule files.
    pub fn open(ledger: Ledger, method: &str) -> Register {
        let Ledger { loads, subtractions } = ledger;
        let enter = |records: Vec<Record>| {
            let (mut own, others): (Vec<_>, Vec<_>) =
                records.into_iter().partition(|record| record.reading.counting.method() == method);
            // A subtraction takes the newest load, which should be one that can be undone.
            own.sort_by_key(|record| !record.sealed);
            let mut entries = Entries::default();
            for record in own {
                let found = record.identity.path().and_then(|path| path.metadata().ok());

                entries.push(record, found.as_ref().map(FileId::of));
            }
            (entries, others)
        };
        let (loads, other_loads) = enter(loads.into_values().flatten().collect());
        let (subtractions, other_subtractions) = enter(subtractions);
        Register { loads, subtractions, other_loads, other_subtractions }
    }

    pub fn close(self) -> Ledger {
        let mut ledger = Ledger { subtractions: self.other_subtractions, ..Ledger::default() };
        for record in self.other_loads.into_iter().chain(self.loads.into_records()) {
            ledger.loads.entry(record.identity.name.clone()).or_default().push(record);
        }
        ledger.subtractions.extend(self.subtractions.into_records());
        ledger
    }

    /// False if no load can have any bearing on an input, which then need not be read ahead.
    pub fn may_know(&self, place: &Place) -> bool {
        self.loads.names.contains(&place.identity.name)
            || self.loads.in_place(place).next().is_some()
    }

    pub fn judge_load(&mut self, input: &Candidate<'_>) -> Result<Verdict, Doubt> {
        let (loads, place) = (&mut self.loads, input.place);
        if loads.equal_in_place(input).is_some() {
            return Ok(Verdict::Repeat);
        }
        for content in input.contents() {
            let present = Key::Present(place.identity.name.clone(), content.clone());
            if let Some(at) = loads.stranger(present, place) {
                let original = place.identity.path().and(loads.path_if_unchanged(at));
                return original.map_or(Ok(Verdict::Repeat), |original| {
                    Err(format!(
                        "it has the name and content of {}, which was loaded and is still there; \
                         leave it out if it is a copy, or count it too with the option `again`",
                        original.display()
                    ))
                });
            } else if loads.claim_moved(content, place) {
                return Ok(Verdict::Repeat);
            }
        }
        Ok(Verdict::Unknown)
    }

    /// Strikes out the load that this subtraction undoes, if there is one.
    pub fn judge_subtraction(
        &mut self,
        input: &Candidate<'_>,
        again: bool,
    ) -> Result<Verdict, Doubt> {
        let Register { loads, subtractions, .. } = self;
        let (name, in_place) = (&input.place.identity.name, loads.equal_in_place(input));
        let is_repeat = subtractions.equal_in_place(input).is_some()
            || (in_place.is_none()
                && input
                    .contents()
                    .into_iter()
                    .any(|content| subtractions.namesake(content, input.place).is_some()));
        if is_repeat && !again {
            return Ok(Verdict::Repeat);
        }
        let keys = input.contents().into_iter().flat_map(|content| {
            [
                Key::Gone(name.clone(), content.clone()),
                Key::Present(name.clone(), content.clone()),
                Key::Content(content),
            ]
        });
        let found = in_place.or_else(|| keys.into_iter().find_map(|key| loads.newest(&key)));
        match found.and_then(|at| loads.all[at].record.take()) {
            Some(record) if record.sealed => {
                Err("it was loaded before a compaction with the option `drop_pruned` \
                deleted counts, so it can no longer be subtracted"
                    .into())
            }
            Some(record) => Ok(Verdict::Undo(Box::new(record))),
            None => Ok(Verdict::Unknown),
        }
    }

    /// The rising lengths of the recorded files that an input with these milestones may start with.
    pub fn lengths(&self, input: &Candidate<'_>, milestones: &[u64]) -> Vec<u64> {
        let mut lengths = Vec::new();
        for entries in [&self.loads, &self.subtractions] {
            for milestone in milestones.iter().copied().map(Some).chain([None]) {
                let key = (input.place.identity.name.clone(), milestone);
                lengths.extend(entries.lengths.get(&key).into_iter().flatten());
            }
            lengths.extend(entries.in_place(input.place).map(|(_, record)| record.checksum.bytes));
        }
        lengths.retain(|&length| length < input.checksum.bytes);
        lengths.sort_unstable();
        lengths
    }

    /// Fails unless an unknown input is new. `starts` are its checksums at [`Register::lengths`].
    pub fn check_new(
        &mut self,
        place: &Place,
        starts: &[Checksum],
        subtracting: bool,
    ) -> Result<(), Doubt> {
        if !subtracting {
            let remedy = "subtract the old version first, or load only the new lines from a file \
                          of another name, or count all of it with the option `again`";
            return self.loads.check_unchanged(place, starts, "loaded", remedy);
        }
        let remedy =
            "subtract the file as it was, or take all of this one out with the option `again`";
        self.loads.check_unchanged(place, starts, "loaded", remedy)?;
        self.subtractions.check_unchanged(place, starts, "subtracted", remedy)
    }

    pub fn enter_load(&mut self, place: &Place, source: &Source, reading: Reading) -> Ticket {
        let record = Record::of(place, source, reading);
        for partition in [record.reading.counting.partition(), Partition::new()] {
            let obsolete =
                self.subtractions.index.remove(&Key::Content((record.checksum, partition)));
            obsolete.into_iter().flatten().for_each(|at| self.subtractions.all[at].record = None);
        }
        Ticket::Load(self.loads.push(record, place.file))
    }

    pub fn enter_subtraction(
        &mut self,
        place: &Place,
        source: &Source,
        reading: Reading,
        undone: Option<Box<Record>>,
    ) -> Ticket {
        let record = Record::of(place, source, reading);
        let is_named = !place.identity.is_anonymous();
        let entry = is_named.then(|| self.subtractions.push(record, place.file));
        Ticket::Subtraction { entry, undone }
    }

    /// Completes an entry. A file with no rules is not remembered.
    pub fn settle(&mut self, ticket: Ticket, rules: u64, digest: u64) -> Result<(), Doubt> {
        match ticket {
            Ticket::Load(at) => {
                let record = &mut self.loads.all[at].record;
                *record = record
                    .take()
                    .filter(|_| rules > 0)
                    .map(|record| Record { digest: Some(digest), ..record });
            }
            Ticket::Subtraction { undone: Some(record), .. } if record.digest != Some(digest) => {
                return Err("it now reads as other counts than those that were loaded, so \
                            subtracting it would leave wrong ones"
                    .into());
            }
            Ticket::Subtraction { entry: Some(at), .. } if rules == 0 => {
                self.subtractions.all[at].record = None;
            }
            Ticket::Subtraction { .. } => {}
        }
        Ok(())
    }
}
