//! Cutting a stream into chunks of whole lines of UTF-8, in bounded memory.

use std::io;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::source::{Source, unreadable};
use crate::limits::LINE_BYTES;
use crate::{Error, Result};

/// How much of a file's start tells whether it is text.
pub const SNIFFED_BYTES: usize = 1024;

/// The encoding with this name, spelled as browsers or as Python do.
pub fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let spellings = [name.to_owned(), name.replace('_', "-"), name.replace(['-', '_'], "")];
    let known = spellings.iter().find_map(|it| Encoding::for_label_no_replacement(it.as_bytes()));
    known.ok_or_else(|| {
        Error::Invalid(format!(
            "unknown encoding `{name}`; try windows-1252, utf-16le or shift_jis"
        ))
    })
}

pub struct Lines {
    pub source: Source,
    /// Of a longer line, only enough is kept for it to be seen as such.
    pub limit: usize,
    decoder: Option<Decoder>,
    has_known_encoding: bool,
    /// The start of a line whose end has not come yet.
    partial: Vec<u8>,
    /// Whether the rest of a line that is too long is being dropped.
    dropping: bool,
    /// Whether the last byte was a CR, so that an LF now ends no further line.
    after_return: bool,
    next_line: u64,
    ended: bool,
    /// The first lines, if they were peeked at and have not been given out yet.
    peeked: Option<Vec<u8>>,
}

impl Lines {
    /// A byte-order mark overrides `encoding`.
    pub fn new(source: Source, encoding: Option<&'static Encoding>) -> Lines {
        let encoding = Encoding::for_bom(&source.start).map(|(encoding, _)| encoding).or(encoding);
        let decoder = encoding.filter(|&it| it != UTF_8).map(Encoding::new_decoder);
        Lines {
            source,
            limit: LINE_BYTES,
            decoder,
            has_known_encoding: encoding.is_some(),
            partial: Vec::new(),
            dropping: false,
            after_return: false,
            next_line: 1,
            ended: false,
            peeked: None,
        }
    }

    /// Replaces `chunk` by the next lines, each ending in LF, and gives the first one's number.
    /// It waits for `at_least` bytes, and for one read. A chunk may be empty before the end.
    pub fn next(&mut self, chunk: &mut Vec<u8>, at_least: usize) -> io::Result<Option<u64>> {
        if let Some(peeked) = self.peeked.take() {
            *chunk = peeked;
            return Ok(Some(1));
        }
        if self.ended {
            return Ok(None);
        }
        chunk.clear();
        chunk.append(&mut self.partial);
        loop {
            self.read(chunk)?;
            if self.ended || chunk.len() >= at_least {
                break;
            }
        }
        let whole = memchr::memrchr(b'\n', chunk).map_or(0, |at| at + 1);
        // A byte-order mark is not part of a line.
        let kept = self.limit + 8;
        if chunk.len() - whole > kept || (self.ended && chunk.len() > whole) {
            self.dropping = true;
            chunk.truncate(whole + kept);
            chunk.push(b'\n');
        } else {
            self.partial.extend(chunk.drain(whole..));
        }
        let first = self.next_line;
        self.next_line += memchr::memchr_iter(b'\n', chunk).count() as u64;
        Ok(Some(first))
    }

    /// Whether a byte-order mark or the user has named the encoding.
    pub fn has_known_encoding(&self) -> bool {
        self.has_known_encoding
    }

    /// The file's first lines, which the first call of [`Lines::next`] gives again.
    pub fn peek(&mut self, at_least: usize) -> io::Result<&[u8]> {
        let mut chunk = Vec::new();
        // The first read may end within the first line.
        while self.next(&mut chunk, at_least)?.is_some() && chunk.is_empty() {}
        Ok(self.peeked.insert(chunk))
    }

    /// As [`Lines::next`], but it refuses a file that is not text, and its errors name `file`.
    pub fn next_text(
        &mut self,
        file: &str,
        chunk: &mut Vec<u8>,
        at_least: usize,
    ) -> Result<Option<u64>> {
        let first = self.next(chunk, at_least).map_err(|error| unreadable(file, &error))?;
        let binary = (first == Some(1)).then(|| binary_kind(chunk)).flatten();
        binary.map_or(Ok(first), |kind| Err(Error::bad_file(file, not_text(kind))))
    }

    /// All of the file's lines. Any that is not text is an error.
    pub fn read_to_end(&mut self, file: &str) -> Result<String> {
        let (mut text, mut chunk) = (String::new(), Vec::new());
        while let Some(first) = self.next_text(file, &mut chunk, 0)? {
            for (number, (_, line)) in (first..).zip(split_within(&chunk, self.limit)) {
                text.extend([line.map_err(|flaw| flaw.in_file(file, number))?, "\n"]);
            }
        }
        Ok(text)
    }

    fn read(&mut self, chunk: &mut Vec<u8>) -> io::Result<()> {
        let start = chunk.len();
        self.ended = self.source.read(u64::MAX, |bytes| {
            match &mut self.decoder {
                Some(decoder) => decode(decoder, bytes, chunk),
                None => chunk.extend_from_slice(bytes),
            }
            bytes.is_empty()
        })?;
        if self.after_return || memchr::memchr(b'\r', &chunk[start..]).is_some() {
            self.unify_line_ends(chunk, start);
        }
        if self.dropping {
            let end = memchr::memchr(b'\n', &chunk[start..]);
            self.dropping = end.is_none();
            chunk.drain(start..end.map_or(chunk.len(), |end| start + end + 1));
        }
        Ok(())
    }

    /// Turns CRLF, and CR alone, into LF.
    fn unify_line_ends(&mut self, chunk: &mut Vec<u8>, start: usize) {
        let (mut from, mut to) = (start, start);
        while from < chunk.len() {
            from += usize::from(std::mem::take(&mut self.after_return) && chunk[from] == b'\n');
            let end = memchr::memchr(b'\r', &chunk[from..]).map(|at| from + at);
            if let Some(end) = end {
                chunk[end] = b'\n';
                self.after_return = true;
            }
            let end = end.map_or(chunk.len(), |end| end + 1);
            chunk.copy_within(from..end, to);
            (from, to) = (end, to + end - from);
        }
        chunk.truncate(to);
    }
}

/// Bytes that do not decode become 0xff, which is not UTF-8, so that their line is the one to fail.
fn decode(decoder: &mut Decoder, mut bytes: &[u8], out: &mut Vec<u8>) {
    let last = bytes.is_empty();
    let mut buffer = [0; 4096];
    loop {
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(bytes, &mut buffer, last);
        out.extend_from_slice(&buffer[..written]);
        bytes = &bytes[read..];
        match result {
            DecoderResult::InputEmpty => return,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => out.push(0xff),
        }
    }
}

/// What is wrong with a line, and at which character.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub column: usize,
    pub cause: String,
}

impl Flaw {
    /// One that concerns the line as a whole.
    pub fn new(cause: impl ToString) -> Flaw {
        Flaw { column: 1, cause: cause.to_string() }
    }

    pub fn in_file(self, file: &str, line: u64) -> Error {
        Error::BadLine { file: file.to_owned(), line, column: self.column, cause: self.cause }
    }

    #[cold]
    pub fn at(line: &str, offset: usize, cause: impl ToString) -> Flaw {
        Flaw {
            column: line[..line.floor_char_boundary(offset)].chars().count() + 1,
            cause: cause.to_string(),
        }
    }
}

/// Each line of a chunk, as bytes and as text. Files joined with `cat` have byte-order marks within.
#[inline]
pub fn split(chunk: &[u8]) -> impl Iterator<Item = (&[u8], Result<&str, Flaw>)> {
    split_within(chunk, LINE_BYTES)
}

/// As [`split`], with another limit to a line's length.
#[inline]
pub fn split_within(
    chunk: &[u8],
    limit: usize,
) -> impl Iterator<Item = (&[u8], Result<&str, Flaw>)> {
    let clean =
        simdutf8::basic::from_utf8(chunk).ok().filter(|_| memchr::memchr(0, chunk).is_none());
    let mut next = 0;
    memchr::memchr_iter(b'\n', chunk).map(move |end| {
        let mut start = std::mem::replace(&mut next, end + 1);
        while chunk[start..end].starts_with("\u{feff}".as_bytes()) {
            start += 3;
        }
        let bytes = &chunk[start..end];
        match clean {
            Some(text) if bytes.len() <= limit => (bytes, Ok(&text[start..end])),
            _ => (bytes, examine(bytes, limit)),
        }
    })
}

#[cold]
fn examine(line: &[u8], limit: usize) -> Result<&str, Flaw> {
    let text = line.utf8_chunks().next().map_or("", |it| it.valid());
    if let Some(at) = text.find('\0') {
        let cause = "a NUL byte: this is binary data, or UTF-16 that needs the option `encoding=utf-16le` or `utf-16be`";
        Err(Flaw::at(text, at, cause))
    } else if line.len() > limit {
        Err(Flaw::at(
            text,
            limit,
            format!(
                "longer than the limit of {:.0} a line",
                bytesize::ByteSize(limit as u64).display()
            ),
        ))
    } else if text.len() < line.len() {
        let cause = "bytes that do not decode; if the file is not UTF-8, name its encoding, as in the option `encoding=windows-1252`";
        Err(Flaw::at(text, text.len(), cause))
    } else {
        Ok(text)
    }
}

/// Whether a line has nothing but empty cells, under any separator.
#[inline]
pub fn is_empty_row(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"'))
}

/// The usual ending of the kind of file that starts with this chunk, if it holds no lines of text.
pub fn binary_kind(chunk: &[u8]) -> Option<&'static str> {
    let start = &chunk[..chunk.len().min(SNIFFED_BYTES)];
    match chunk {
        // Text may start like a binary format by chance, as "BMW" does.
        _ if !start.starts_with(b"%PDF-")
            && start.iter().all(|&it| it >= b' ' || it.is_ascii_whitespace()) =>
        {
            None
        }
        [b'P', b'A', b'R', b'1', ..] => Some("parquet"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some("xls"),
        _ => infer::get(chunk).map(|kind| kind.extension()),
    }
}

fn not_text(kind: &str) -> String {
    match kind {
        "xls" | "xlsx" | "ods" => {
            format!("this is a spreadsheet workbook (.{kind}), not text; save the sheet as CSV")
        }
        "zip" => {
            "this is a zip archive or a workbook, not text; unpack it, or save the sheet as CSV"
                .to_owned()
        }
        _ => {
            format!("this is a .{kind} file, not text; only plain, gzip and zstd text can be read")
        }
    }
}
