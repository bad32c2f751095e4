//! Writing a file that the user names, without destroying one of another kind.

use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::disk::folder_of;
use crate::error::Context;
use crate::formats::source::Source;
use crate::{Error, Result};

/// Fails if the path holds anything but an empty file or one that, decompressed, has such a start.
pub fn check_replaceable(path: &Path, kind: &str, starts: &[&[u8]]) -> Result<()> {
    folder_of(path).read_dir().doing("write to", folder_of(path))?;
    let is_ours = || {
        let (mut source, mut start) = (Source::new(Box::new(File::open(path)?))?, Vec::new());
        while start.len() < 32 && source.read(32, |mut bytes| bytes.read_to_end(&mut start))?? > 0 {
        }
        io::Result::Ok(start.is_empty() || starts.iter().any(|it| start.starts_with(it)))
    };
    if !path.exists() || (path.is_file() && is_ours().unwrap_or(false)) {
        return Ok(());
    }
    let cause = format!("it exists, and is not {kind} to be replaced; choose another name");
    Err(Error::BadFile { file: path.display().to_string(), cause })
}

/// A new file that can be renamed to the path, with the permissions that any other would get.
pub fn create_beside(path: &Path) -> Result<NamedTempFile> {
    let permissions = Permissions::from_mode(0o666);
    tempfile::Builder::new()
        .permissions(permissions)
        .tempfile_in(folder_of(path))
        .doing("create", path)
}

/// The path holds what it did, or all that `write` wrote.
pub fn replace(path: &Path, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    let file = create_beside(path)?;
    write(file.as_file())?;
    file.as_file().sync_all().doing("write", path)?;
    file.persist(path).map(drop).map_err(|failed| failed.error).doing("create", path)
}
