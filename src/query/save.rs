//! Dumping a layer to a named file.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::disk::folder_of;
use crate::error::Context;
use crate::formats::lines::Lines;
use crate::formats::source::Source;
use crate::{Error, Format, Reader, Result};

impl Reader {
    /// Fails unless [`Reader::save`] may write to this path, which must not hold anything but rules.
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

    /// Dumps a layer to a file, all or nothing, in the format and compression that its name asks for.
    pub fn save(&self, layer: &str, path: &Path) -> Result<()> {
        Reader::check_target(path)?;
        let name = path.to_string_lossy();
        let format = Format::of_name(name.trim_end_matches(".gz").trim_end_matches(".zst"));
        let file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder_of(path));
        let mut file = file.doing("create", path)?;
        let finished: io::Result<_> = if name.ends_with(".gz") {
            let mut out = flate2::write::GzEncoder::new(&mut file, flate2::Compression::default());
            self.dump(layer, format, &mut out).map(|()| out.finish().map(drop))?
        } else if name.ends_with(".zst") {
            let mut out = zstd::Encoder::new(&mut file, 0).doing("create", path)?;
            self.dump(layer, format, &mut out).map(|()| out.finish().map(drop))?
        } else {
            self.dump(layer, format, &mut file).map(Ok)?
        };
        finished.and_then(|()| file.as_file().sync_all()).doing("write", path)?;
        file.persist(path).map(drop).map_err(|failed| failed.error).doing("create", path)
    }
}
