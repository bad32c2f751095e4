//! The files that a named folder stands for.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use hashbrown::HashSet;

use super::lines::{Lines, SNIFFED_BYTES, binary_kind, encoding_named};
use super::source::Source;
use super::{Input, ReadOptions, Stray};
use crate::error::Context;
use crate::{Error, LOCK_FILE, Result};

/// What all names of one file share, be they symbolic or hard links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of(metadata: &Metadata) -> FileId {
        FileId { device: metadata.dev(), inode: metadata.ino() }
    }
}

/// A folder that the user named. The files below it are siblings.
#[derive(Debug)]
pub struct NamedFolder {
    pub path: PathBuf,
    pub files: HashSet<FileId>,
}

/// What a folder may hold, for one kind of input.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// The parts of one table, such as Spark writes.
    Parquet,
    Text,
}

/// Puts the files below each folder in its place, sorted, and lists what was passed over there.
/// Links are followed. Hidden files and stores are left out.
pub fn open_folders(
    inputs: Vec<Input>,
    contents: Contents,
    options: &ReadOptions,
) -> Result<(Vec<Input>, Vec<Stray>)> {
    let (mut opened, mut strays) = (Vec::new(), Vec::new());
    for input in inputs {
        let Some(path) = input.path().filter(|path| path.is_dir()) else {
            opened.push(input);
            continue;
        };
        let real_path = path.canonicalize().doing("read", path)?;
        let mut walk = Walk {
            label: input.label(),
            contents,
            encoding: options.encoding.as_deref().map(encoding_named).transpose()?,
            skip_bad: options.skip_bad,
            entered: real_path
                .ancestors()
                .flat_map(Path::metadata)
                .map(|folder| FileId::of(&folder))
                .collect(),
            files: Vec::new(),
            strays: &mut strays,
        };
        walk.enter(path)?;
        if walk.files.is_empty() {
            return Err(Error::bad_file(input.label(), "this folder has no files to read"));
        }
        let files = walk.files.iter().map(|&(_, id)| id).collect();
        let folder = Arc::new(NamedFolder { path: path.to_owned(), files });
        opened.extend(walk.files.into_iter().map(|(file, _)| Input::below(&folder, &file)));
    }
    Ok((opened, strays))
}

struct Walk<'a> {
    label: &'a str,
    contents: Contents,
    encoding: Option<&'static Encoding>,
    skip_bad: bool,
    /// The folders walked so far and those above the named one, to which a link would be a loop.
    entered: HashSet<FileId>,
    files: Vec<(PathBuf, FileId)>,
    strays: &'a mut Vec<Stray>,
}

impl Walk<'_> {
    fn enter(&mut self, folder: &Path) -> Result<()> {
        let entries = folder.read_dir().and_then(Iterator::collect);
        let mut entries: Vec<_> = entries.doing("read", folder)?;
        // Links come last, so that a file goes by its own name where it can.
        entries.sort_by_cached_key(|entry: &std::fs::DirEntry| {
            (entry.file_type().is_ok_and(|kind| kind.is_symlink()), entry.file_name())
        });
        for entry in entries {
            match (entry.file_name().as_encoded_bytes(), self.contents) {
                (b"_temporary", Contents::Parquet) => return Err(self.unfinished()),
                (b"_delta_log", Contents::Parquet) => return Err(self.logged()),
                // Spark's markers and summaries start with an underscore.
                ([b'.', ..], _) | ([b'_', ..], Contents::Parquet) => {}
                _ => self.visit(entry.path())?,
            }
        }
        Ok(())
    }

    fn visit(&mut self, path: PathBuf) -> Result<()> {
        let what = match path.metadata() {
            Err(_) if self.skip_bad && path.is_symlink() => "a link that leads nowhere".into(),
            Err(error) => return Err(error).doing("read", &path),
            Ok(found) if found.is_dir() && path.join(LOCK_FILE).exists() => return Ok(()),
            Ok(found) if found.is_dir() && self.entered.insert(FileId::of(&found)) => {
                return self.enter(&path);
            }
            Ok(found) if found.is_dir() => "a link to a folder that is read or lies above".into(),
            Ok(found) if !found.is_file() => "a pipe, socket or device".into(),
            Ok(found) => match self.why_unwanted(&path)? {
                Some(what) => what,
                None => {
                    self.files.push((path, FileId::of(&found)));
                    return Ok(());
                }
            },
        };
        self.strays.push(Stray { name: path.display().to_string(), what });
        Ok(())
    }

    /// What a file is, if it holds nothing to read. One that cannot be opened is left to fail later.
    fn why_unwanted(&self, path: &Path) -> Result<Option<String>> {
        let Ok(source) = Source::open(path) else { return Ok(None) };
        let ending = path.extension().map(|ending| ending.to_ascii_lowercase()).unwrap_or_default();
        if self.contents == Contents::Parquet && (source.is_parquet() || ending == "parquet") {
            return Ok(None);
        }
        let mut lines = Lines::new(source, self.encoding);
        let start = lines.peek(SNIFFED_BYTES).unwrap_or_default();
        Ok(match binary_kind(start).or((ending == "svg").then_some("svg")) {
            Some(kind) => Some(format!("a .{kind} file")),
            None if start.iter().take(SNIFFED_BYTES).any(|&byte| byte == 0) => {
                Some("binary data, or UTF-16 with no byte-order mark".into())
            }
            None if self.contents == Contents::Parquet => return Err(self.mixed(path)),
            None => None,
        })
    }

    fn unfinished(&self) -> Error {
        let cause = "it has a `_temporary` folder, so the job that writes it has not finished";
        Error::bad_file(self.label, cause)
    }

    fn logged(&self) -> Error {
        let cause = "this is a Delta table, whose files may hold rows that its log has deleted; \
                     export it as plain Parquet";
        Error::bad_file(self.label, cause)
    }

    fn mixed(&self, text_file: &Path) -> Error {
        let cause = format!(
            "this is a folder, and not one of Parquet files alone, as it has {}; name its files, \
             as in FOLDER/*",
            text_file.display()
        );
        Error::bad_file(self.label, cause)
    }
}
