//! Where a load's bytes come from.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::ledger::Identity;
use crate::error::Context;
use crate::formats::lines::{Lines, encoding_named};
use crate::formats::source::{Checksum, Source, Stream, unreadable};
use crate::index::manifest::LOCK_FILE;
use crate::{Error, Result};

/// A file to read. Any path converts into one.
pub struct Input {
    label: String,
    origin: Origin,
}

enum Origin {
    Path(PathBuf),
    Stream(Stream),
}

impl Input {
    /// A stream, which like any pipe is always loaded unless it is given an id. Messages call it
    /// `label`.
    pub fn stream(label: &str, stream: impl Read + Send + 'static) -> Input {
        Input { label: label.to_owned(), origin: Origin::Stream(Box::new(stream)) }
    }

    /// The same inputs, with the files below each folder in its place, sorted. Hidden files and
    /// stores are left out, and links to folders are not followed.
    pub(crate) fn with_folders_opened(inputs: Vec<Input>) -> Result<Vec<Input>> {
        Input::replace_folders(inputs, |files| {
            if files.is_empty() { Err("this folder has no files to read") } else { Ok(files) }
        })
    }

    /// The same inputs, with the parts of each folder of Parquet, such as Spark writes, in its place.
    pub(crate) fn with_parquet_folders_opened(inputs: Vec<Input>) -> Result<Vec<Input>> {
        Input::replace_folders(inputs, |mut files| {
            if files.iter().any(|file| file.iter().any(|part| part == "_temporary")) {
                return Err(
                    "it has a `_temporary` folder, so the job that writes it has not finished",
                );
            }
            files.retain(|file| {
                !file.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"_")
            });
            let is_part = |file: &PathBuf| {
                file.extension().is_some_and(|it| it == "parquet")
                    && !file.iter().any(|part| part.as_encoded_bytes().starts_with(b"_"))
            };
            match !files.is_empty() && files.iter().all(is_part) {
                true => Ok(files),
                false => Err(
                    "this is a folder, and not one of Parquet files alone; name its files, as in FOLDER/*",
                ),
            }
        })
    }

    /// `choose` gets the files below a folder, relative to it.
    fn replace_folders(
        inputs: Vec<Input>,
        choose: fn(Vec<PathBuf>) -> Result<Vec<PathBuf>, &'static str>,
    ) -> Result<Vec<Input>> {
        let mut opened = Vec::new();
        for input in inputs {
            let Some(folder) = input.path().filter(|path| path.is_dir()) else {
                opened.push(input);
                continue;
            };
            let files = choose(files_below(folder)?);
            let files = files.map_err(|cause| Error::BadFile {
                file: input.label.clone(),
                cause: cause.into(),
            })?;
            opened.extend(files.into_iter().map(|file| folder.join(file).into()));
        }
        Ok(opened)
    }

    /// Its label, and its lines.
    pub(crate) fn into_lines(self, encoding: Option<&str>) -> Result<(String, Lines)> {
        let (label, encoding) = (self.label.clone(), encoding.map(encoding_named).transpose()?);
        Ok((label, Lines::new(self.open(None)?.into_source(Arc::default())?, encoding)))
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

    pub(super) fn open(self, id: Option<&str>) -> Result<Opened> {
        let is_file = self.size()?.is_some();
        let mut identity = Identity::default();
        let bytes = match self.origin {
            Origin::Stream(stream) => Bytes::Once(stream),
            Origin::Path(path) => {
                let file = File::open(&path).doing("read", &path)?;
                if is_file {
                    identity = Identity::of_file(&path).doing("read", &path)?;
                }
                if is_file { Bytes::Seekable(file) } else { Bytes::Once(Box::new(file)) }
            }
        };
        Ok(Opened { label: self.label, identity: id.map_or(identity, Identity::of_id), bytes })
    }
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut names = folder
        .read_dir()
        .and_then(|it| it.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>())
        .doing("read", folder)?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    let mut files = Vec::new();
    for (path, name) in names.into_iter().map(|name| (folder.join(&name), PathBuf::from(name))) {
        if !path.is_dir() {
            files.push(name);
        } else if !path.is_symlink() && !path.join(LOCK_FILE).exists() {
            files.extend(files_below(&path)?.into_iter().map(|file| name.join(file)));
        }
    }
    Ok(files)
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Input {
        let path = path.as_ref();
        Input { label: path.display().to_string(), origin: Origin::Path(path.to_owned()) }
    }
}

enum Bytes {
    Seekable(File),
    Once(Stream),
}

pub(super) struct Opened {
    pub label: String,
    pub identity: Identity,
    bytes: Bytes,
}

impl Opened {
    /// Reads ahead, for the checksums at these rising offsets and then at the end. A pipe is kept
    /// in `scratch` meanwhile, in a file with no name.
    pub fn checksums(&mut self, offsets: &[u64], scratch: &Path) -> Result<Vec<Checksum>> {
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
        let mut read = || {
            let mut source = Source::new(Box::new(file.try_clone()?))?;
            let checksums = offsets.iter().chain([&u64::MAX]).map(|&at| source.checksum_at(at));
            let checksums = checksums.collect::<io::Result<_>>()?;
            file.rewind().map(|()| checksums)
        };
        let checksums = read().map_err(|error| unreadable(&self.label, &error));
        self.bytes = Bytes::Seekable(file);
        checksums
    }

    /// Adds to `progress` each byte that it reads.
    pub fn into_source(self, progress: Arc<AtomicU64>) -> Result<Source> {
        let stream = match self.bytes {
            Bytes::Seekable(file) => Box::new(file),
            Bytes::Once(stream) => stream,
        };
        Source::new(Box::new(Counting { stream, progress }))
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
