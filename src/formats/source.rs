//! The decompressed bytes of an input, and their checksum.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::Error;

pub type Stream = Box<dyn Read + Send>;

const BUFFER_BYTES: usize = 256 << 10;

/// What identifies a file's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checksum {
    pub bytes: u64,
    pub hash: u128,
}

pub struct Source {
    reader: BufReader<Stream>,
    /// Enough of the start to tell a byte-order mark, or Parquet.
    pub start: Vec<u8>,
    hasher: Xxh3Default,
    bytes: u64,
}

/// Reads the first bytes and puts them back. It stops at a line's end, as a pipe may then wait for
/// an answer.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    while start.len() < 5
        && start.last() != Some(&b'\n')
        && (&mut stream).take(1).read_to_end(&mut start)? == 1
    {}
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

impl Source {
    pub fn new(stream: Stream) -> io::Result<Source> {
        let (start, stream) = peek(stream)?;
        let (start, stream) = match start[..] {
            [0x1f, 0x8b, ..] => peek(Box::new(flate2::read::MultiGzDecoder::new(stream)))?,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                peek(Box::new(zstd::Decoder::new(stream)?))?
            }
            _ => (start, stream),
        };
        Ok(Source {
            reader: BufReader::with_capacity(BUFFER_BYTES, stream),
            start,
            hasher: Xxh3Default::new(),
            bytes: 0,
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
        self.hasher.update(bytes);
        self.bytes += bytes.len() as u64;
        let (taken, len) = (take(bytes), bytes.len());
        self.reader.consume(len);
        Ok(taken)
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
