//! Writing a file that the user names. Every output goes through here.
//!
//! The new file is made in a private folder beside its place and renamed into it, so the name holds
//! the old file or all of the new one. It replaces only a file of its own kind, whose owner and mode
//! it takes over. If the name is a symbolic link, the link stays and its target is replaced.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use super::leftovers::PrivateFolder;
use crate::error::Context;
use crate::{Error, Result};

/// As many symbolic links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// The folder that holds a path, which for a bare name is the current one.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
}

/// The place for one kind of output.
pub struct Target {
    path: PathBuf,
    /// `None` if it replaces nothing.
    kind: Option<Kind>,
}

struct Kind {
    name: &'static str,
    is_one: Box<dyn Fn(&Path) -> bool + Send + Sync>,
}

/// A file that is being written, and is not in its place yet.
pub struct Output {
    file: File,
    folder: PrivateFolder,
    target: Target,
}

impl Target {
    /// For a file that replaces an empty one, or one that `is_one` knows for `kind`.
    pub fn replacing(
        path: &Path,
        kind: &'static str,
        is_one: impl Fn(&Path) -> bool + Send + Sync + 'static,
    ) -> Target {
        Target { path: path.to_owned(), kind: Some(Kind { name: kind, is_one: Box::new(is_one) }) }
    }

    /// For a file that replaces nothing.
    pub fn new_only(path: &Path) -> Target {
        Target { path: path.to_owned(), kind: None }
    }

    /// Fails if the file could not be put there, so that long work need not be done in vain.
    pub fn check(&self) -> Result<()> {
        let place = self.place();
        folder_of(&place).read_dir().doing("write to", folder_of(&place))?;
        let found = match place.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            found => found.doing("read", &self.path)?,
        };
        let cause = match &self.kind {
            Some(kind) if found.is_file() && (found.len() == 0 || (kind.is_one)(&self.path)) => {
                return Ok(());
            }
            Some(kind) => format!("it exists, and is not {}; choose another name", kind.name),
            None => {
                "it exists, and this output never overwrites a file; choose another name".into()
            }
        };
        Err(Error::BadFile { file: self.path.display().to_string(), cause })
    }

    /// Puts all that `write` writes in the place, or leaves the place as it was.
    pub fn write(self, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
        let output = self.create()?;
        write(output.file())?;
        output.finish()
    }

    #[doc(hidden)]
    pub fn create(self) -> Result<Output> {
        let folder = PrivateFolder::new_in(folder_of(&self.place()))?;
        let file = File::create_new(Output::draft_in(&folder)).doing("create", &self.path)?;
        Ok(Output { file, folder, target: self })
    }

    /// Where the links lead, whether or not a file is there.
    fn place(&self) -> PathBuf {
        let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
        let steps = std::iter::successors(Some(self.path.clone()), follow);
        steps.take(MOST_LINKS).last().unwrap_or_default()
    }
}

impl Output {
    fn draft_in(folder: &PrivateFolder) -> PathBuf {
        folder.path().join("draft")
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Moves the file into its place, durably.
    pub fn finish(self) -> Result<()> {
        self.target.check()?;
        let place = self.target.place();
        let finish = || {
            if let Ok(old) = place.metadata() {
                // Only root may give a file away, and others can still keep its group.
                _ = fchown(&self.file, Some(old.uid()), Some(old.gid()))
                    .or_else(|_| fchown(&self.file, None, Some(old.gid())));
                self.file.set_permissions(old.permissions())?;
            }
            self.file.sync_all()?;
            fs::rename(Output::draft_in(&self.folder), &place)?;
            File::open(folder_of(&place))?.sync_all()
        };
        finish().doing("write", &self.target.path)
    }
}
