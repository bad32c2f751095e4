//! Dumping a layer to a named file.

use std::path::Path;

use crate::error::Context;
use crate::formats::dumped::is_dump;
use crate::output::Target;
use crate::{Format, LayerKind, Reader, Result};

impl Reader {
    /// Dumps a layer to a file, all or nothing, in the format and compression that its name asks for.
    /// It replaces no file but such a dump.
    pub fn save(&self, layer: &str, path: &Path) -> Result<()> {
        let name = path.to_string_lossy();
        let has_scores = self
            .snapshot
            .layer_named(layer)
            .is_ok_and(|at| self.snapshot.layers[at].kind == LayerKind::Scored);
        let format = format_of(path);
        dump_target(path, has_scores).write(|file| {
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

fn format_of(path: &Path) -> Format {
    Format::of_name(path.to_string_lossy().trim_end_matches(".gz").trim_end_matches(".zst"))
}

pub fn dump_target(path: &Path, has_scores: bool) -> Target {
    let kind = match has_scores {
        true => "a rule file as entaildb writes one, with scores",
        false => "a rule file as entaildb writes one, with counts",
    };
    Target::replacing(path, kind, move |old| is_dump(old, format_of(old), has_scores))
}
