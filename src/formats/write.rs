//! Writing rule files.

/// A format that [`Reader::dump`](crate::Reader::dump) writes.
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
}

impl Format {
    pub(crate) fn header(self) -> &'static str {
        match self {
            Format::Tsv => "antecedent\tconsequent\tcount\n",
            Format::Csv => "antecedent,consequent,count\n",
            Format::Jsonl => "",
        }
    }

    /// The two sides are in notation, which has no control character and never starts with a quote.
    pub(crate) fn write_rule(
        self,
        out: &mut Vec<u8>,
        antecedent: &[u8],
        consequent: &[u8],
        count: u64,
    ) {
        for (side, name) in
            [(antecedent, &b"{\"antecedent\":\""[..]), (consequent, b"\"consequent\":\"")]
        {
            match self {
                Format::Tsv => {
                    out.extend_from_slice(side);
                    out.push(b'\t');
                }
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
            }
        }
        let (before, after): (&[u8], &[u8]) =
            if self == Format::Jsonl { (b"\"count\":", b"}\n") } else { (b"", b"\n") };
        [before, itoa::Buffer::new().format(count).as_bytes(), after]
            .into_iter()
            .for_each(|it| out.extend_from_slice(it));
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
