//! Where bytes come from: a path, or a stream.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::folders::{FileId, NamedFolder};
use super::lines::{Lines, encoding_named};
use super::partition::{Partition, partition_of};
use super::source::{Source, Stream, unreadable};
use crate::error::Context;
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
    #[doc(hidden)]
    pub fn into_lines(self, encoding: Option<&str>) -> Result<(String, Lines)> {
        let (label, encoding) = (self.label.clone(), encoding.map(encoding_named).transpose()?);
        Ok((label, Lines::new(self.open()?.into_source(Arc::default(), u64::MAX)?, encoding)))
    }

    /// Its label, and all of its text.
    #[doc(hidden)]
    pub fn read_to_end(self, encoding: Option<&str>) -> Result<(String, String)> {
        let (label, mut lines) = self.into_lines(encoding)?;
        lines.limit = crate::limits::TEXT_LINE_BYTES;
        lines.read_to_end(&label).map(|text| (label, text))
    }

    #[doc(hidden)]
    pub fn label(&self) -> &str {
        &self.label
    }

    #[doc(hidden)]
    pub fn path(&self) -> Option<&Path> {
        if let Origin::Path(path) = &self.origin { Some(path) } else { None }
    }

    /// The file's size; `None` for a pipe.
    #[doc(hidden)]
    pub fn size(&self) -> Result<Option<u64>> {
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
    #[doc(hidden)]
    pub fn partition(&self) -> Partition {
        let path = self.path().and_then(|path| std::path::absolute(path).ok());
        path.as_deref().map(partition_of).unwrap_or_default()
    }

    /// The columns that the folders between the named one and the file stand for.
    #[doc(hidden)]
    pub fn partition_columns(&self) -> Vec<String> {
        let below = || self.path()?.strip_prefix(&self.folder.as_ref()?.path).ok();
        below().map(partition_of).unwrap_or_default().into_keys().collect()
    }

    /// The named folder that it was found below.
    #[doc(hidden)]
    pub fn folder(&self) -> Option<&Arc<NamedFolder>> {
        self.folder.as_ref()
    }

    #[doc(hidden)]
    pub fn open(self) -> Result<Opened> {
        let is_file = self.size()?.is_some();
        let (bytes, file) = match self.origin {
            Origin::Stream(stream) => (Bytes::Once(stream), None),
            Origin::Path(path) => {
                let file = File::open(&path).doing("read", &path)?;
                let id = FileId::of(&file.metadata().doing("read", &path)?);
                if is_file {
                    (Bytes::Seekable(file), Some(id))
                } else {
                    (Bytes::Once(Box::new(file)), None)
                }
            }
        };
        Ok(Opened { label: self.label, file, bytes })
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

pub struct Opened {
    pub label: String,
    /// `None` for a pipe.
    pub file: Option<FileId>,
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
