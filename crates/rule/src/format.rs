//! The formats of the files that are written.

use std::io::Write;

use crate::amount::{Amount, Score};

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnKind {
    Text,
    /// Null where it is empty.
    OptionalText,
    Count,
    Score,
}

/// Each column's name and kind.
pub type Columns = &'static [(&'static str, ColumnKind)];

/// Columns are made from fields that each end in this byte, which UTF-8 never has.
pub const FIELD_END: u8 = 0xff;

pub fn rule_columns(has_scores: bool) -> Columns {
    use ColumnKind::*;
    match has_scores {
        true => &[("antecedent", Text), ("consequent", Text), ("score", Score)],
        false => &[("antecedent", Text), ("consequent", Text), ("count", Count)],
    }
}

/// A format that a layer can be dumped in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tab-separated, with a header.
    #[default]
    Tsv,
    /// Comma-separated, with a header.
    Csv,
    /// JSON Lines.
    Jsonl,
    /// Parquet, compressed by Snappy.
    #[cfg(feature = "parquet")]
    Parquet,
    /// Bare fields that each end in [`FIELD_END`], for a caller that makes columns of them.
    #[doc(hidden)]
    Fields,
}

impl Format {
    /// The one that a file's name ends in, or else TSV.
    pub fn of_name(name: &str) -> Format {
        match name.rsplit('.').next().map(str::to_lowercase).as_deref() {
            Some("csv") => Format::Csv,
            Some("jsonl" | "ndjson") => Format::Jsonl,
            #[cfg(feature = "parquet")]
            Some("parquet") => Format::Parquet,
            _ => Format::Tsv,
        }
    }

    /// Passes the lines that `write` writes on to `out`, in this format's container if it has one.
    #[doc(hidden)]
    pub fn encode(
        self,
        mut out: impl Write + Send,
        #[cfg_attr(not(feature = "parquet"), expect(unused_variables))] columns: Columns,
        write: impl FnOnce(&mut (dyn Write + Send)) -> crate::Result<()>,
    ) -> crate::Result<()> {
        #[cfg(feature = "parquet")]
        if self == Format::Parquet {
            use crate::Error;
            let mut out =
                crate::files::parquet::FromFields::new(out, columns).map_err(Error::Output)?;
            return write(&mut out).and_then(|()| out.finish().map_err(Error::Output));
        }
        write(&mut out)
    }

    #[doc(hidden)]
    pub fn header(self, columns: Columns) -> String {
        let names: Vec<_> = columns.iter().map(|&(name, _)| name).collect();
        match self {
            Format::Tsv => names.join("\t") + "\n",
            Format::Csv => names.join(",") + "\n",
            _ => String::new(),
        }
    }

    #[inline]
    pub(crate) fn separator(self) -> u8 {
        match self {
            Format::Tsv => b'\t',
            Format::Csv | Format::Jsonl => b',',
            _ => FIELD_END,
        }
    }

    #[inline]
    pub(crate) fn line_end(self) -> &'static [u8] {
        match self {
            Format::Tsv | Format::Csv => b"\n",
            Format::Jsonl => b"}\n",
            _ => &[FIELD_END],
        }
    }

    /// Writes a field and a separator. Notation has no control character and never starts with a quote.
    #[inline]
    pub(crate) fn write_notation(self, out: &mut Vec<u8>, column: &str, text: &[u8]) {
        match self {
            Format::Csv => write_field(out, text, b','),
            Format::Jsonl => {
                [b"\"", column.as_bytes(), b"\":\""]
                    .into_iter()
                    .for_each(|it| out.extend_from_slice(it));
                // Notation has a quote only after a backslash, and nothing else that JSON escapes.
                match text.contains(&b'\\') {
                    true => out.extend(text.iter().flat_map(|&byte| {
                        b"\\\"".contains(&byte).then_some(b'\\').into_iter().chain([byte])
                    })),
                    false => out.extend_from_slice(text),
                }
                out.push(b'"');
            }
            _ => out.extend_from_slice(text),
        }
        out.push(self.separator());
    }

    #[doc(hidden)]
    pub fn write_rule(
        self,
        out: &mut Vec<u8>,
        antecedent: &[u8],
        consequent: &[u8],
        is_score: bool,
        count: u64,
    ) {
        out.extend((self == Format::Jsonl).then_some(b'{'));
        self.write_notation(out, "antecedent", antecedent);
        self.write_notation(out, "consequent", consequent);
        if self == Format::Jsonl {
            out.extend_from_slice(if is_score { b"\"score\":" } else { b"\"count\":" });
        }
        match is_score {
            true => _ = write!(out, "{}", Score::from_stored(count.stored()).get()),
            false => out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
        }
        out.extend_from_slice(self.line_end());
    }
}

/// Writes a field, in CSV quotes if it needs them.
pub fn write_field(out: &mut Vec<u8>, text: &[u8], separator: u8) {
    if memchr::memchr2(separator, b'"', text).is_none() {
        return out.extend_from_slice(text);
    }
    for part in text.split(|&byte| byte == b'"') {
        out.push(b'"');
        out.extend_from_slice(part);
        out.push(b'"');
    }
}
