//! Writing rule files.

use std::io::Write;

use crate::amount::{Amount, Score};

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
        #[cfg_attr(not(feature = "parquet"), expect(unused_variables))] has_scores: bool,
        write: impl FnOnce(&mut (dyn Write + Send)) -> crate::Result<()>,
    ) -> crate::Result<()> {
        #[cfg(feature = "parquet")]
        if self == Format::Parquet {
            use crate::Error;
            let mut out =
                crate::files::parquet::FromTsv::new(out, has_scores).map_err(Error::Output)?;
            return write(&mut out).and_then(|()| out.finish().map_err(Error::Output));
        }
        write(&mut out)
    }

    #[doc(hidden)]
    pub fn header(self, has_scores: bool) -> String {
        let columns = ["antecedent", "consequent", if has_scores { "score\n" } else { "count\n" }];
        match self {
            Format::Tsv => columns.join("\t"),
            Format::Csv => columns.join(","),
            _ => String::new(),
        }
    }

    /// The two sides are in notation, which has no control character and never starts with a quote.
    #[doc(hidden)]
    pub fn write_rule(
        self,
        out: &mut Vec<u8>,
        antecedent: &[u8],
        consequent: &[u8],
        is_score: bool,
        count: u64,
    ) {
        for (side, name) in
            [(antecedent, &b"{\"antecedent\":\""[..]), (consequent, b"\"consequent\":\"")]
        {
            match self {
                Format::Csv => {
                    write_field(out, side, b',');
                    out.push(b',');
                }
                Format::Jsonl => {
                    out.extend_from_slice(name);
                    // Notation has a quote only after a backslash, and nothing else that JSON escapes.
                    match side.contains(&b'\\') {
                        true => out.extend(side.iter().flat_map(|&byte| {
                            b"\\\"".contains(&byte).then_some(b'\\').into_iter().chain([byte])
                        })),
                        false => out.extend_from_slice(side),
                    }
                    out.extend_from_slice(b"\",");
                }
                // Parquet is made from these lines too.
                _ => {
                    out.extend_from_slice(side);
                    out.push(b'\t');
                }
            }
        }
        if self == Format::Jsonl {
            out.extend_from_slice(if is_score { b"\"score\":" } else { b"\"count\":" });
        }
        match is_score {
            true => _ = write!(out, "{}", Score::from_stored(count.stored()).get()),
            false => out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
        }
        out.extend_from_slice(if self == Format::Jsonl { b"}\n" } else { b"\n" });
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
