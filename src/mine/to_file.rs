//! Mining with no store to keep the rules in.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use crate::disk::folder_of;
use crate::error::Context;
use crate::formats::lines::Lines;
use crate::formats::source::Source;
use crate::settings::ORDERS;
use crate::{
    Error, Format, Input, LoadOptions, LoadSummary, MineOptions, Resources, Result, Store,
};

/// The summed rules of some texts, held in a temporary folder until they are written.
pub struct Mined {
    /// What each file gave.
    pub summary: LoadSummary,
    store: Store,
    _folder: TempDir,
}

impl Mined {
    /// Mines as [`Store::mine`] does.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        mining: &MineOptions,
        options: &LoadOptions,
        resources: Resources,
    ) -> Result<Mined> {
        let folder = tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())?;
        let mut store = Store::open_or_create(folder.path())?;
        store.set_resources(resources);
        Ok(Mined { summary: store.mine(inputs, mining, options)?, store, _folder: folder })
    }

    /// Writes them as a rule file.
    pub fn write(&self, format: Format, out: impl Write + Send) -> Result<()> {
        self.store.reader().dump(ORDERS[0], format, out)
    }

    /// Fails unless [`Mined::save`] may write to this path, which must not hold anything but rules.
    pub fn check_target(path: &Path) -> Result<()> {
        folder_of(path).read_dir().doing("write to", folder_of(path))?;
        if !path.exists() {
            return Ok(());
        }
        let holds_rules = |start: &[u8]| {
            [&b"antecedent"[..], b"{\"antecedent\"", b"PAR1"].iter().any(|it| start.starts_with(it))
        };

        let read = || {
            let mut start = Vec::new();
            Lines::new(Source::new(Box::new(File::open(path)?))?, None).next(&mut start, 4096)?;
            io::Result::Ok(start.is_empty() || holds_rules(&start))
        };
        if path.is_file() && read().unwrap_or(false) {
            return Ok(());
        }
        let cause = "it exists, and is not a rule file to be replaced; choose another name".into();
        Err(Error::BadFile { file: path.display().to_string(), cause })
    }

    /// Writes them to a file, all or nothing, in the format and compression that its name asks for.
    pub fn save(&self, path: &Path) -> Result<()> {
        Mined::check_target(path)?;
        let name = path.to_string_lossy();
        let format = Format::of_name(name.trim_end_matches(".gz").trim_end_matches(".zst"));
        let file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder_of(path));
        let mut file = file.doing("create", path)?;
        let finished: io::Result<_> = if name.ends_with(".gz") {
            let mut out = flate2::write::GzEncoder::new(&mut file, flate2::Compression::default());
            self.write(format, &mut out).map(|()| out.finish().map(drop))?
        } else if name.ends_with(".zst") {
            let mut out = zstd::Encoder::new(&mut file, 0).doing("create", path)?;
            self.write(format, &mut out).map(|()| out.finish().map(drop))?
        } else {
            self.write(format, &mut file).map(Ok)?
        };
        finished.and_then(|()| file.as_file().sync_all()).doing("write", path)?;
        file.persist(path).map(drop).map_err(|failed| failed.error).doing("create", path)
    }
}
