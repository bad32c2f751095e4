//! Dumping a layer to a named file.

use std::path::Path;

use crate::error::Context;
use crate::{Format, Reader, Result, output};

impl Reader {
    /// Fails unless [`Reader::save`] may write to this path, which must not hold anything but rules.
    pub fn check_target(path: &Path) -> Result<()> {
        output::check_replaceable(
            path,
            "a rule file",
            &[b"antecedent", b"{\"antecedent\"", b"PAR1"],
        )
    }

    /// Dumps a layer to a file, all or nothing, in the format and compression that its name asks for.
    pub fn save(&self, layer: &str, path: &Path) -> Result<()> {
        Reader::check_target(path)?;
        let name = path.to_string_lossy();
        let format = Format::of_name(name.trim_end_matches(".gz").trim_end_matches(".zst"));
        output::replace(path, |file| {
            if name.ends_with(".gz") {
                let mut out = flate2::write::GzEncoder::new(file, flate2::Compression::default());
                self.dump(layer, format, &mut out)
                    .and_then(|()| out.try_finish().doing("write", path))
            } else if name.ends_with(".zst") {
                let mut out = zstd::Encoder::new(file, 0).doing("create", path)?;
                self.dump(layer, format, &mut out)
                    .and_then(|()| out.do_finish().doing("write", path))
            } else {
                self.dump(layer, format, file)
            }
        })
    }
}
