//! Where a load's bytes come from.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::folders::{FileId, NamedFolder};
use super::ledger::{Identity, Place};
use crate::error::Context;
use crate::formats::lines::{Lines, encoding_named};
use crate::formats::partition::{Partition, partition_of};
use crate::formats::source::{Source, Stream, unreadable};
use crate::{Error, Result};

/// A file to read. Any path converts into one.
pub struct Input {
    label: String,
    origin: Origin,
    /// The named folder that it was found below.
    folder: Option<Arc<NamedFolder>>,
}

enum Origin {
    Path(PathBuf),
    Stream(Stream),
}

impl Input {
    /// A stream, which like any pipe is always loaded unless it is given an id. Messages call it
    /// `label`.
    pub fn stream(label: &str, stream: impl Read + Send + 'static) -> Input {
        Input { label: label.to_owned(), origin: Origin::Stream(Box::new(stream)), folder: None }
    }

    pub(super) fn below(folder: &Arc<NamedFolder>, path: &Path) -> Input {
        Input { folder: Some(Arc::clone(folder)), ..path.into() }
    }

    /// Its label, and its lines.
    pub(crate) fn into_lines(self, encoding: Option<&str>) -> Result<(String, Lines)> {
        let (label, encoding) = (self.label.clone(), encoding.map(encoding_named).transpose()?);
        Ok((label, Lines::new(self.open(None)?.into_source(Arc::default(), u64::MAX)?, encoding)))
    }

    /// Its label, and all of its text.
    pub(crate) fn read_to_end(self, encoding: Option<&str>) -> Result<(String, String)> {
        let (label, mut lines) = self.into_lines(encoding)?;
        lines.limit = crate::limits::TEXT_LINE_BYTES;
        lines.read_to_end(&label).map(|text| (label, text))
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Origin::Path(path) = &self.origin { Some(path) } else { None }
    }

    /// The file's size; `None` for a pipe.
    pub(super) fn size(&self) -> Result<Option<u64>> {
        let Origin::Path(path) = &self.origin else { return Ok(None) };
        let metadata = path.metadata().doing("read", path)?;
        if metadata.is_dir() {
            let cause =
                format!("this is a folder; name its files, as in {}", path.join("*").display());
            return Err(Error::BadFile { file: self.label.clone(), cause });
        }
        // These stand for whatever a shell connected, so their names identify nothing.
        let is_alias = ["/dev/stdin", "/dev/fd", "/proc"].iter().any(|it| path.starts_with(it));
        Ok((metadata.is_file() && !is_alias).then_some(metadata.len()))
    }

    /// All that the folders of its path say.
    pub(super) fn partition(&self) -> Partition {
        let path = self.path().and_then(|path| std::path::absolute(path).ok());
        path.as_deref().map(partition_of).unwrap_or_default()
    }

    /// The columns that the folders between the named one and the file stand for.
    pub(super) fn partition_columns(&self) -> Vec<String> {
        let below = || self.path()?.strip_prefix(&self.folder.as_ref()?.path).ok();
        below().map(partition_of).unwrap_or_default().into_keys().collect()
    }

    pub(super) fn open(self, id: Option<&str>) -> Result<Opened> {
        let is_file = self.size()?.is_some();
        let mut place = Place { identity: Identity::default(), file: None, folder: self.folder };
        let bytes = match self.origin {
            Origin::Stream(stream) => Bytes::Once(stream),
            Origin::Path(path) if is_file => {
                let file = File::open(&path).doing("read", &path)?;
                place.identity = Identity::of_file(&path).doing("read", &path)?;
                place.file = Some(FileId::of(&file.metadata().doing("read", &path)?));
                Bytes::Seekable(file)
            }
            Origin::Path(path) => Bytes::Once(Box::new(File::open(&path).doing("read", &path)?)),
        };
        if let Some(id) = id {
            place = Place { identity: Identity::of_id(id), file: None, folder: None };
        }
        Ok(Opened { label: self.label, place, bytes })
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Input {
        let path = path.as_ref();
        Input {
            label: path.display().to_string(),
            origin: Origin::Path(path.to_owned()),
            folder: None,
        }
    }
}

enum Bytes {
    Seekable(File),
    Once(Stream),
}

pub(super) struct Opened {
    pub label: String,
    pub place: Place,
    bytes: Bytes,
}

impl Opened {
    /// Lets `read` read from the start, which is where the next reading begins too. A pipe is kept
    /// in `scratch` meanwhile, in a file with no name.
    pub fn read_ahead<T>(
        &mut self,
        scratch: &Path,
        memory: u64,
        read: impl FnOnce(&mut Source) -> io::Result<T>,
    ) -> Result<T> {
        let mut file = match &mut self.bytes {
            Bytes::Seekable(file) => {
                file.try_clone().map_err(|error| unreadable(&self.label, &error))?
            }
            Bytes::Once(stream) => {
                let mut spool =
                    tempfile::tempfile_in(scratch).doing("create a file in", scratch)?;
                io::copy(stream, &mut spool)
                    .and_then(|_| spool.rewind())
                    .doing("copy the input to", scratch)?;
                spool
            }
        };
        let source = file.try_clone().and_then(|copy| Source::within(Box::new(copy), memory));
        let found = source.and_then(|mut source| read(&mut source));
        let found = found.and_then(|found| file.rewind().map(|()| found));
        self.bytes = Bytes::Seekable(file);
        found.map_err(|error| unreadable(&self.label, &error))
    }

    /// Adds to `progress` each byte that it reads.
    pub fn into_source(self, progress: Arc<AtomicU64>, memory: u64) -> Result<Source> {
        let stream = match self.bytes {
            Bytes::Seekable(file) => Box::new(file),
            Bytes::Once(stream) => stream,
        };
        Source::within(Box::new(Counting { stream, progress }), memory)
            .map_err(|error| unreadable(&self.label, &error))
    }
}

struct Counting {
    stream: Stream,
    progress: Arc<AtomicU64>,
}

impl Read for Counting {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&read| _ = self.progress.fetch_add(read as u64, Relaxed))
    }
}
