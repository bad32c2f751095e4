//! Every step by which a store changes the disk, so that tests can fail or trace each one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use entaildb_rule::Result;
use entaildb_rule::error::Context;
use entaildb_rule::files::output::folder_of;

/// Runs one step. With the `failpoints` feature, the fail point `disk` comes before it, and the
/// step is logged to the file that `ENTAILDB_TRACE` names.
pub fn step<T>(action: &'static str, path: &Path, run: impl FnOnce() -> Result<T>) -> Result<T> {
    #[cfg(feature = "failpoints")]
    {
        static CONFIGURED: std::sync::Once = std::sync::Once::new();
        CONFIGURED.call_once(|| std::mem::forget(fail::FailScenario::setup()));
        if let Some(log) = std::env::var_os("ENTAILDB_TRACE") {
            let line = format!("{action}\t{}\n", path.display());
            let log = File::options().create(true).append(true).open(log);
            log.and_then(|mut log| log.write_all(line.as_bytes())).doing("trace", path)?;
        }
        fail::fail_point!("disk", |how: Option<String>| match how.as_deref() {
            Some("abort") => std::process::abort(),
            _ => Err(io::Error::from(io::ErrorKind::StorageFull)).doing(action, path),
        });
    }
    #[cfg(not(feature = "failpoints"))]
    let _ = (action, path);
    run()
}

fn io_step<T>(action: &'static str, path: &Path, run: impl FnOnce() -> io::Result<T>) -> Result<T> {
    step(action, path, || run().doing(action, path))
}

pub fn create(path: &Path) -> Result<File> {
    io_step("create", path, || File::create_new(path))
}

pub fn write_at(file: &File, path: &Path, bytes: &[u8], at: u64) -> Result<()> {
    io_step("write", path, || file.write_all_at(bytes, at))
}

pub fn sync(file: &File, path: &Path) -> Result<()> {
    io_step("sync", path, || file.sync_all())
}

/// Makes the names in a folder durable.
pub fn sync_folder(path: &Path) -> Result<()> {
    io_step("sync", path, || File::open(path)?.sync_all())
}

/// Creates a folder, and any missing above it, durably.
pub fn create_folder(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let parent = folder_of(path);
    create_folder(parent)?;
    io_step("create", path, || fs::create_dir_all(path))?;
    sync_folder(parent)
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    io_step("rename to", to, || fs::rename(from, to))
}

/// Writes and syncs a new file.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = create(path)?;
    io_step("write", path, || file.write_all(bytes))?;
    sync(&file, path)
}

/// Removes a file, or a folder with all in it, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => io_step("remove", path, || fs::remove_dir_all(path)),
        Ok(_) => io_step("remove", path, || fs::remove_file(path)),
        Err(_) => Ok(()),
    }
}

/// The names in a folder; none if it is missing.
pub fn list(path: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(path).and_then(|entries| {
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    });
    match names {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        names => names.doing("read", path),
    }
}
