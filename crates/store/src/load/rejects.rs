//! The file of bad lines, written so that it can be mended and loaded.

use std::io::Write;
use std::path::{Path, PathBuf};

use entaildb_rule::error::Context;
use entaildb_rule::files::layout::Layout;
use entaildb_rule::files::output::{Output, Target};
use entaildb_rule::format::rule_columns;
use entaildb_rule::format::write_field;
use entaildb_rule::limits::LINE_BYTES;
use entaildb_rule::{Error, Escaped, Format, Result};

/// Has a temporary name until the load is about to commit.
pub struct Rejects {
    output: Output,
    path: PathBuf,
    is_empty: bool,
}

impl Rejects {
    pub fn create(path: &Path) -> Result<Rejects> {
        let target = Target::new_only(path);
        target.check()?;
        Ok(Rejects { output: target.create()?, path: path.to_owned(), is_empty: true })
    }

    pub fn write(&mut self, described: &[u8]) -> Result<()> {
        if !described.is_empty() && std::mem::take(&mut self.is_empty) {
            self.output
                .file()
                .write_all(Format::Tsv.header(rule_columns(false)).as_bytes())
                .doing("write", &self.path)?;
        }
        self.output.file().write_all(described).doing("write", &self.path)
    }

    /// Gives the file its name, if it has any lines.
    pub fn keep(self) -> Result<Option<PathBuf>> {
        if self.is_empty {
            return Ok(None);
        }
        self.output.finish()?;
        Ok(Some(self.path))
    }
}

/// Appends a comment with the cause, and then the line.
pub fn describe(out: &mut Vec<u8>, cause: &Error, line: &[u8], layout: Option<&Layout>) {
    out.extend(format!("# {}\n", Escaped(&cause.to_string())).as_bytes());
    if line.len() > LINE_BYTES {
        // Only its start was kept, which must not pass for the whole.
        out.extend(
            format!("# it starts: {}\n", Escaped(&String::from_utf8_lossy(&line[..200])))
                .as_bytes(),
        );
        return;
    }
    // `\xNN` is not notation, so a line with such a byte fails again until someone mends it.
    let mut text = String::new();
    for chunk in line.utf8_chunks() {
        text += &chunk.valid().replace('\0', "\\x00");
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    let fields = match layout.and_then(|layout| layout.salvage(&text)) {
        Some(fields) => fields.to_vec(),
        None => text.split('\t').map(str::to_owned).collect(),
    };
    for (position, field) in fields.iter().enumerate() {
        // A leading backslash keeps a word from being a comment here, or a formula in a spreadsheet.
        let is_number = field.parse::<f64>().is_ok() && position >= 2;
        let guard =
            if field.starts_with(['#', '=', '+', '-', '@']) && !is_number { "\\" } else { "" };
        out.extend((position > 0).then_some(b'\t'));
        write_field(
            out,
            format!("{guard}{}", Escaped(&field.replace('\t', " "))).as_bytes(),
            b'\t',
        );
    }
    out.push(b'\n');
}
