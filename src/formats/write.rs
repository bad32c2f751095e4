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

    /// The two sides are in notation, which never holds a tab or starts with a quote.
    pub(crate) fn write_rule(
        self,
        out: &mut Vec<u8>,
        antecedent: &str,
        consequent: &str,
        count: u64,
    ) {
        let mut digits = itoa::Buffer::new();
        let count = digits.format(count);
        match self {
            Format::Tsv => [antecedent, "\t", consequent, "\t", count, "\n"]
                .iter()
                .for_each(|it| out.extend(it.as_bytes())),
            Format::Csv => {
                for side in [antecedent, consequent] {
                    write_field(out, side, b',');
                    out.push(b',');
                }
                [count, "\n"].iter().for_each(|it| out.extend(it.as_bytes()));
            }
            Format::Jsonl => {
                for (before, side) in
                    [("{\"antecedent\":", antecedent), (",\"consequent\":", consequent)]
                {
                    out.extend(before.as_bytes());
                    // Writing to a Vec cannot fail.
                    _ = serde_json::to_writer(&mut *out, side);
                }
                [",\"count\":", count, "}\n"].iter().for_each(|it| out.extend(it.as_bytes()));
            }
        }
    }
}

/// Writes a field, in CSV quotes if it needs them.
pub fn write_field(out: &mut Vec<u8>, text: &str, separator: u8) {
    if memchr::memchr2(separator, b'"', text.as_bytes()).is_none() {
        return out.extend(text.as_bytes());
    }
    for part in text.split('"') {
        out.push(b'"');
        out.extend(part.as_bytes());
        out.push(b'"');
    }
}
