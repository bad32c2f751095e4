//! The record of which files a store has counted, which makes loading exactly-once and reversible.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::CountColumn;
use crate::disk::folder_of;
use crate::formats::source::{Checksum, Source};

/// What an input is known by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// A file's name less its folder, `.gz` and `.zst`; or an id; or empty for a pipe without one.
    pub name: String,
    /// Where a file was, with its folder resolved.
    path: Option<OsString>,
}

impl Identity {
    pub fn of_file(path: &Path) -> io::Result<Identity> {
        let folder = folder_of(path).canonicalize()?;
        let file_name = path.file_name().unwrap_or_default();
        let name = file_name.to_string_lossy();
        let plain =
            [".gz", ".zst"].iter().find_map(|it| name.strip_suffix(it).filter(|it| !it.is_empty()));
        Ok(Identity {
            name: plain.unwrap_or(&name).to_owned(),
            path: Some(folder.join(file_name).into()),
        })
    }

    pub fn of_id(id: &str) -> Identity {
        Identity { name: id.to_owned(), path: None }
    }

    fn is_anonymous(&self) -> bool {
        self.name.is_empty()
    }

    /// Whether the two, which have one name, must be the same input.
    fn is_in_place_of(&self, earlier: &Identity) -> bool {
        let folder = |path| Path::parent(Path::new(path));
        self.path.is_none() || self.path.as_ref().map(folder) == earlier.path.as_ref().map(folder)
    }
}

/// The options that decide which counts a file's bytes stand for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub encoding: Option<String>,
    pub counting: Counting,
    pub skip_bad: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Counting {
    #[default]
    UsualColumn,
    NamedColumn(String),
    Lines,
    /// Not a rule file. Each method has its own record of files, and its own form of options.
    Other {
        method: String,
        options: String,
    },
}

impl Counting {
    pub fn by(column: &CountColumn) -> Counting {
        match column {
            CountColumn::Usual => Counting::UsualColumn,
            CountColumn::Named(name) => Counting::NamedColumn(name.clone()),
            CountColumn::None => Counting::Lines,
        }
    }

    pub fn column(&self) -> CountColumn {
        match self {
            Counting::UsualColumn => CountColumn::Usual,
            Counting::NamedColumn(name) => CountColumn::Named(name.clone()),
            Counting::Lines | Counting::Other { .. } => CountColumn::None,
        }
    }

    fn method(&self) -> &str {
        if let Counting::Other { method, .. } = self { method } else { "" }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    identity: Identity,
    checksum: Checksum,
    pub reading: Reading,
    /// Of the rules and counts that the file gave; `None` until its chunks are all in.
    digest: Option<u64>,
    /// Whether `compact --drop-pruned` has deleted counts since.
    sealed: bool,
}

/// What to do with an input.
pub enum Verdict {
    Repeat,
    /// Read it. A subtraction that undoes a load has that load's record.
    Proceed(Option<Box<Record>>),
}

/// An entry that waits for its file's figures.
pub enum Ticket {
    Load(String),
    Subtraction { name: String, checksum: Checksum, undone: Option<Box<Record>> },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// By name.
    loads: BTreeMap<String, Vec<Record>>,
    /// Subtractions that no later load has made obsolete.
    subtractions: Vec<Record>,
}

/// Why an input is refused.
type Doubt = String;

impl Ledger {
    /// The records of one method of counting, which is empty for rule files, and the others.
    pub fn split(mut self, method: &str) -> (Ledger, Ledger) {
        let take = |records: &mut Vec<Record>| {
            records.extract_if(.., |it| it.reading.counting.method() == method).collect()
        };
        let loads = self.loads.iter_mut().map(|(name, it)| (name.clone(), take(it))).collect();
        (Ledger { loads, subtractions: take(&mut self.subtractions) }, self)
    }

    pub fn joined(mut self, other: Ledger) -> Ledger {
        other
            .loads
            .into_iter()
            .for_each(|(name, it)| self.loads.entry(name).or_default().extend(it));
        self.subtractions.extend(other.subtractions);
        self
    }

    fn loads_named(&self, identity: &Identity) -> &[Record] {
        self.loads
            .get(&identity.name)
            .filter(|_| !identity.is_anonymous())
            .map_or(&[], Vec::as_slice)
    }

    fn subtractions_named(&self, identity: &Identity) -> impl Iterator<Item = &Record> + Clone {
        self.subtractions.iter().filter(|it| it.identity.name == identity.name)
    }

    /// The rising lengths of the files that an input might repeat or extend.
    pub fn lengths(&self, identity: &Identity, subtracting: bool) -> Vec<u64> {
        let records = self
            .loads_named(identity)
            .iter()
            .chain(self.subtractions_named(identity).filter(|_| subtracting));
        let mut lengths: Vec<_> = records.map(|record| record.checksum.bytes).collect();
        lengths.sort_unstable();
        lengths
    }

    /// `starts` are the input's checksums at [`Ledger::lengths`].
    pub fn judge_load(
        &self,
        identity: &Identity,
        starts: &[Checksum],
        whole: Checksum,
    ) -> Result<Verdict, Doubt> {
        let earlier = self.loads_named(identity);
        let same = || earlier.iter().filter(|record| record.checksum == whole);
        if same().any(|record| identity.is_in_place_of(&record.identity)) {
            return Ok(Verdict::Repeat);
        }
        if let Some(original) = same().find_map(Record::path_if_still_there) {
            return Err(format!(
                "it has the name and content of {}, which was loaded and is still there; leave \
                 it out if it is a copy, or count it too with --again",
                original.display()
            ));
        }
        if same().next().is_some() {
            return Ok(Verdict::Repeat);
        }
        let remedy = "subtract the old version first, or load only the new lines from a file of \
                      another name, or count all of it with --again";
        changed(earlier.iter(), identity, starts, "loaded", remedy).map(|()| Verdict::Proceed(None))
    }

    /// Takes out the record of the load that this subtraction undoes, if there is one.
    pub fn judge_subtraction(
        &mut self,
        identity: &Identity,
        starts: &[Checksum],
        whole: Checksum,
        again: bool,
    ) -> Result<Verdict, Doubt> {
        if !again && self.subtractions_named(identity).any(|record| record.checksum == whole) {
            return Ok(Verdict::Repeat);
        }
        let loads = self.loads.iter().flat_map(|(name, records)| {
            records.iter().enumerate().map(move |(at, it)| (name, at, it))
        });
        let found = loads.filter(|(_, _, record)| record.checksum == whole).max_by_key(
            |(name, _, record)| {
                (**name == identity.name, !record.sealed, record.identity == *identity)
            },
        );
        let Some((name, at, record)) = found else {
            if !again {
                let remedy =
                    "subtract the file as it was, or take all of this one out with --again";
                changed(self.loads_named(identity).iter(), identity, starts, "loaded", remedy)?;
                changed(self.subtractions_named(identity), identity, starts, "subtracted", remedy)?;
            }
            return Ok(Verdict::Proceed(None));
        };
        if record.sealed {
            return Err("it was loaded before `compact --drop-pruned` deleted counts, so it can no longer be subtracted".into());
        }
        let name = name.clone();
        Ok(Verdict::Proceed(self.loads.get_mut(&name).map(|records| Box::new(records.remove(at)))))
    }

    pub fn enter_load(
        &mut self,
        identity: Identity,
        checksum: Checksum,
        reading: Reading,
    ) -> Ticket {
        self.subtractions.retain(|record| record.checksum != checksum);
        let name = identity.name.clone();
        let record = Record { identity, checksum, reading, digest: None, sealed: false };
        self.loads.entry(name.clone()).or_default().push(record);
        Ticket::Load(name)
    }

    pub fn enter_subtraction(
        &mut self,
        identity: Identity,
        checksum: Checksum,
        reading: Reading,
        undone: Option<Box<Record>>,
    ) -> Ticket {
        let name = identity.name.clone();
        if !identity.is_anonymous() {
            self.subtractions.push(Record {
                identity,
                checksum,
                reading,
                digest: None,
                sealed: false,
            });
        }
        Ticket::Subtraction { name, checksum, undone }
    }

    /// Completes an entry. Tickets must come back in the order in which they were given.
    pub fn settle(&mut self, ticket: Ticket, rules: u64, digest: u64) -> Result<(), Doubt> {
        match ticket {
            Ticket::Load(name) => {
                let records = self.loads.entry(name).or_default();
                let at = records.partition_point(|record| record.digest.is_some());
                match records.get_mut(at) {
                    Some(_) if rules == 0 => _ = records.remove(at),
                    Some(record) => record.digest = Some(digest),
                    None => {}
                }
            }
            Ticket::Subtraction { undone: Some(record), .. } if record.digest != Some(digest) => {
                return Err("it now reads as other counts than those that were loaded, so subtracting it would leave wrong ones".into());
            }
            Ticket::Subtraction { name, checksum, .. } if rules == 0 => {
                self.subtractions
                    .retain(|it| (&it.identity.name, it.checksum) != (&name, checksum));
            }
            Ticket::Subtraction { .. } => {}
        }
        Ok(())
    }

    /// Marks every load so far as one that cannot be undone.
    pub fn seal(&mut self) {
        self.loads.values_mut().flatten().for_each(|record| record.sealed = true);
    }

    pub fn tidy(&mut self) {
        self.loads.retain(|_, records| !records.is_empty());
    }
}

/// Fails if the input is a changed or grown version of one of `earlier`, which have its name.
fn changed<'a>(
    mut earlier: impl Iterator<Item = &'a Record> + Clone,
    identity: &Identity,
    starts: &[Checksum],
    done: &str,
    remedy: &str,
) -> Result<(), Doubt> {
    let is_in_place = earlier.clone().any(|record| identity.is_in_place_of(&record.identity));
    if is_in_place && identity.path.is_none() {
        Err(format!(
            "the id `{}` was {done} with other data; choose another id, or go ahead with --again",
            identity.name
        ))
    } else if earlier.any(|record| starts.contains(&record.checksum)) {
        Err(format!("it starts with all of a file of its name that was {done}; {remedy}"))
    } else if is_in_place {
        Err(format!("it has changed since it was {done}; {remedy}"))
    } else {
        Ok(())
    }
}

impl Record {
    fn path_if_still_there(&self) -> Option<&Path> {
        let path = Path::new(self.identity.path.as_ref()?);
        // A link left in the old place, to where the folder has moved, is not a second copy.
        let is_as_it_was = path.is_file() && Identity::of_file(path).ok()? == self.identity;
        let mut source =
            Source::new(Box::new(is_as_it_was.then(|| File::open(path))?.ok()?)).ok()?;
        (source.checksum_at(self.checksum.bytes + 1).ok()? == self.checksum).then_some(path)
    }
}
