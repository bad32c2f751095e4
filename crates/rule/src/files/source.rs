//! The decompressed bytes of an input, and their checksum.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::path::Path;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::error::Context;
use crate::{Error, Result};

pub type Stream = Box<dyn Read + Send>;

const BUFFER_BYTES: usize = 256 << 10;
/// Enough to tell a byte-order mark, a compression, Parquet or an XML declaration.
const START_BYTES: usize = 5;
/// The longest that a zstd frame's header is, up to the end of its content's size.
const ZSTD_HEADER_BYTES: u64 = 18;
/// The window of `zstd --long=31`, which is the largest.
const ZSTD_LARGEST_WINDOW_LOG: u32 = 31;
/// The window that any zstd decoder allows.
const ZSTD_USUAL_WINDOW_BYTES: u64 = 128 << 20;

/// What identifies a file's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Checksum {
    pub bytes: u64,
    pub hash: u128,
}

pub struct Source {
    reader: BufReader<Stream>,
    /// The first few bytes.
    pub start: Vec<u8>,
    hasher: Xxh3Default,
    bytes: u64,
    /// The hashes of the first byte, the first 2, the first 4, and so on, as far as it has been read.
    pub milestones: Vec<u64>,
}

/// Reads the first bytes and puts them back. It stops at a line's end, as a pipe may then wait for
/// an answer.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    while start.len() < START_BYTES
        && start.last() != Some(&b'\n')
        && (&mut stream).take(1).read_to_end(&mut start)? == 1
    {}
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// A decoder touches its window only as it fills it. So a short file is read whatever window its
/// first frame asks for, and a long one only if that window fits in `memory`.
fn unzstd(mut stream: Stream, memory: u64) -> io::Result<Stream> {
    let allowed = memory.max(ZSTD_USUAL_WINDOW_BYTES);
    let mut header = Vec::new();
    (&mut stream).take(ZSTD_HEADER_BYTES).read_to_end(&mut header)?;
    let decoder = |stream: Stream, window_log: u32| {
        let mut decoder = zstd::Decoder::new(stream)?;
        decoder.window_log_max(window_log.min(ZSTD_LARGEST_WINDOW_LOG)).map(|()| decoder)
    };
    // With only a header to read, the input ends early unless the window is refused first.
    let trial = decoder(Box::new(Cursor::new(header.clone())), allowed.ilog2())?.read(&mut [0]);
    let fits = trial.err().is_none_or(|error| error.kind() == io::ErrorKind::UnexpectedEof);
    let stream = Box::new(Cursor::new(header).chain(stream));
    if fits {
        return Ok(Box::new(decoder(stream, allowed.ilog2())?));
    }
    let decoded = decoder(stream, ZSTD_LARGEST_WINDOW_LOG)?.take(allowed);
    Ok(Box::new(LongWindow { decoded, allowed }))
}

/// Fails once it has filled as much of a zstd window as is allowed.
struct LongWindow<R> {
    decoded: io::Take<R>,
    allowed: u64,
}

impl<R: Read> Read for LongWindow<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.limit() > 0 {
            return self.decoded.read(buffer);
        }
        Err(io::Error::other(format!(
            "its zstd window is longer than the {} that it may take; raise the option `memory`, or \
             decompress the file first",
            ByteSize(self.allowed)
        )))
    }
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Source> {
        Source::new(Box::new(File::open(path)?))
    }

    pub fn new(stream: Stream) -> io::Result<Source> {
        Source::within(stream, u64::MAX)
    }

    /// `memory` is what decompressing may take.
    pub fn within(stream: Stream, memory: u64) -> io::Result<Source> {
        let (start, stream) = peek(stream)?;
        let (start, stream) = match start[..] {
            [0x1f, 0x8b, ..] => peek(Box::new(flate2::read::MultiGzDecoder::new(stream)))?,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                peek(unzstd(stream, memory)?)?
            }
            _ => (start, stream),
        };
        Ok(Source {
            reader: BufReader::with_capacity(BUFFER_BYTES, stream),
            start,
            hasher: Xxh3Default::new(),
            bytes: 0,
            milestones: Vec::new(),
        })
    }

    /// Passes on what one read gives, up to `limit` bytes. Nothing means the end.
    pub fn read<T>(&mut self, limit: u64, take: impl FnOnce(&[u8]) -> T) -> io::Result<T> {
        while let Err(error) = self.reader.fill_buf() {
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        let buffer = self.reader.buffer();
        let bytes = &buffer[..buffer.len().min(limit.try_into().unwrap_or(usize::MAX))];
        let mut unhashed = bytes;
        while !unhashed.is_empty() {
            let milestone = 1 << self.milestones.len();
            let (part, rest) =
                unhashed.split_at((milestone - self.bytes).min(unhashed.len() as u64) as usize);
            self.hasher.update(part);
            self.bytes += part.len() as u64;
            self.milestones.extend((self.bytes == milestone).then(|| self.hasher.digest()));
            unhashed = rest;
        }
        let (taken, len) = (take(bytes), bytes.len());
        self.reader.consume(len);
        Ok(taken)
    }

    /// Copies the rest into a file with no name, for a format that is read from its end.
    pub fn spool(&mut self, label: &str, folder: &Path) -> Result<File> {
        let mut copy = tempfile::tempfile_in(folder).doing("create a file in", folder)?;
        loop {
            let copied = self.read(u64::MAX, |bytes| copy.write_all(bytes).map(|()| bytes.len()));
            let copied = copied.map_err(|error| unreadable(label, &error))?;
            if copied.doing("copy the input to", folder)? == 0 {
                return Ok(copy);
            }
        }
    }

    /// A Parquet file's magic is followed by the first field of a Thrift structure.
    pub fn is_parquet(&self) -> bool {
        matches!(self.start[..], [b'P', b'A', b'R', b'1', ..0x20])
            && !self.start[4].is_ascii_whitespace()
    }

    /// Of the bytes read so far.
    pub fn checksum(&self) -> Checksum {
        Checksum { bytes: self.bytes, hash: self.hasher.digest128() }
    }

    /// Reads on to an offset, or to the end if that comes first, and gives the checksum there.
    pub fn checksum_at(&mut self, offset: u64) -> io::Result<Checksum> {
        while self.bytes < offset && !self.read(offset - self.bytes, <[u8]>::is_empty)? {}
        Ok(self.checksum())
    }
}

/// Says what a failed read means for a file that may be compressed.
pub fn unreadable(file: &str, error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::UnexpectedEof => format!("the compressed data is cut off ({error})"),
        _ if error.raw_os_error().is_none() => {
            format!("the data cannot be read or decompressed ({error})")
        }
        _ => error.to_string(),
    };
    Error::BadFile { file: file.to_owned(), cause }
}
