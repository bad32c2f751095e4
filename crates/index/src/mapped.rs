//! Mapping a file, and verifying each of its pages when first touched.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use entaildb_rule::error::Context;
use entaildb_rule::packed::MAX_PATTERN_BYTES;
use entaildb_rule::varint::Cursor;
use entaildb_rule::{Error, Result};
use memmap2::Mmap;
use serde::{Deserialize, Serialize};

pub const PAGE: usize = 4096;

/// A file is `pages` pages, and then a `u32` checksum for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileInfo {
    /// The hash of the checksums, and so of the content.
    pub hash: u64,
    /// Starts each checksum, with the page's number, so that no page passes in another's place.
    pub salt: u32,
    pub pages: u32,
}

impl FileInfo {
    pub const SUFFIX: &str = ".seg";

    pub fn name(&self) -> String {
        format!("{:016x}{}", self.hash, Self::SUFFIX)
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.pages) * (PAGE as u64 + 4)
    }
}

pub fn checksum(salt: u32, page: usize, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(salt.wrapping_add(page as u32));
    hasher.update(bytes);
    hasher.finalize()
}

pub struct Mapped {
    map: Mmap,
    info: FileInfo,
    path: PathBuf,
    /// A bit for each page.
    verified: Box<[AtomicU64]>,
    /// All pages before this one are verified.
    swept: AtomicUsize,
    damaged_page: OnceLock<usize>,
}

impl Mapped {
    pub fn open(folder: &Path, info: FileInfo) -> Result<Mapped> {
        let path = folder.join(info.name());
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(Error::damaged(&path, "it is missing"));
            }
            file => file.doing("open", &path)?,
        };
        let (found, expected) = (file.metadata().doing("read", &path)?.len(), info.bytes());
        if found != expected {
            return Err(Error::damaged(&path, format!("it has {found} bytes, not {expected}")));
        }
        #[allow(unsafe_code, reason = "mapping is the point of the index")]
        // SAFETY: an index file is complete before it gets its name, and is never written or cut
        // after that, only unlinked, which leaves a mapping whole.
        let map = unsafe { Mmap::map(&file) }.map_err(|error| {
            let remedy = "allow more address space (`ulimit -v`), or use a disk that supports mmap";
            io::Error::new(error.kind(), format!("{error}; {remedy}"))
        });
        Ok(Mapped {
            map: map.doing("map", &path)?,
            verified: (0..=info.pages / 64).map(|_| AtomicU64::new(0)).collect(),
            swept: AtomicUsize::new(0),
            damaged_page: OnceLock::new(),
            info,
            path,
        })
    }

    pub fn info(&self) -> FileInfo {
        self.info
    }

    #[inline(always)]
    pub fn body(&self) -> Region<'_> {
        Region { unverified: &self.map[..self.info.pages as usize * PAGE], file: Some(self) }
    }

    /// The whole file, for a caller that knows it to be verified.
    #[inline(always)]
    pub fn unverified(&self) -> &[u8] {
        &self.map
    }

    /// Some bytes, or none if they are damaged or past the end.
    #[inline(always)]
    pub fn read(&self, at: usize, len: usize) -> &[u8] {
        self.body()
            .unverified
            .get(at..at + len)
            .filter(|bytes| self.verify(bytes))
            .unwrap_or_default()
    }

    /// Verifies the next page, and says whether there was none left.
    #[inline]
    pub fn sweep(&self) -> bool {
        let page = self.swept.load(Relaxed);
        let is_done = page == self.info.pages as usize;
        if !is_done && self.verify_pages(page, page) {
            self.swept.fetch_max(page + 1, Relaxed);
        }
        is_done
    }

    /// The whole file, once each page of it is verified.
    pub fn verify_all(&self) -> Result<&[u8]> {
        self.body().bytes();
        self.intact().map(|()| &self.map[..])
    }

    /// Fails if any read so far has met damage.
    #[inline]
    pub fn intact(&self) -> Result<()> {
        self.damaged_page.get().map_or(Ok(()), |page| {
            Err(Error::damaged(&self.path, format!("the checksum of page {page} is wrong")))
        })
    }

    #[inline(always)]
    fn verify(&self, bytes: &[u8]) -> bool {
        let at = bytes.as_ptr().addr() - self.map.as_ptr().addr();
        let (first, last) = (at / PAGE, (at + bytes.len()).saturating_sub(1) / PAGE);
        (self.is_verified(first) & self.is_verified(last) & (bytes.len() <= PAGE))
            || self.verify_pages(first, last)
    }

    #[inline(always)]
    fn is_verified(&self, page: usize) -> bool {
        self.verified[page / 64].load(Relaxed) >> (page % 64) & 1 == 1
    }

    #[inline(never)]
    fn verify_pages(&self, first: usize, last: usize) -> bool {
        let (body, checksums) = self.map.split_at(self.info.pages as usize * PAGE);
        let (pages, checksums) = (body.as_chunks::<PAGE>().0, checksums.as_chunks().0);
        for page in (first..pages.len().min(last + 1)).filter(|&page| !self.is_verified(page)) {
            if checksum(self.info.salt, page, &pages[page]) != u32::from_le_bytes(checksums[page]) {
                self.damaged_page.get_or_init(|| page);
                return false;
            }
            self.verified[page / 64].fetch_or(1 << (page % 64), Relaxed);
        }
        true
    }
}

/// A stretch of a mapped file. Slicing is free and clips to the end; only reading verifies.
#[derive(Clone, Copy, Default)]
pub struct Region<'a> {
    unverified: &'a [u8],
    file: Option<&'a Mapped>,
}

impl<'a> Region<'a> {
    /// Bytes that need no verifying.
    pub fn trusted(bytes: &'a [u8]) -> Self {
        Region { unverified: bytes, file: None }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.unverified.len()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.unverified.is_empty()
    }

    /// Where this region starts within one that holds it.
    #[inline(always)]
    pub fn offset_in(self, outer: Region<'_>) -> usize {
        self.unverified.as_ptr().addr().wrapping_sub(outer.unverified.as_ptr().addr())
    }

    #[inline(always)]
    pub fn skip(mut self, len: usize) -> Self {
        self.take(len);
        self
    }

    #[inline(always)]
    pub fn slice(self, at: usize, len: usize) -> Self {
        self.skip(at).take(len)
    }

    /// Splits off the front.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Self {
        let (front, rest) = self.unverified.split_at(len.min(self.len()));
        self.unverified = rest;
        Region { unverified: front, file: self.file }
    }

    /// All of the region, or nothing if it is damaged.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        if self.file.is_none_or(|file| file.verify(self.unverified)) {
            self.unverified
        } else {
            &[]
        }
    }

    /// Verifies a short region at once, so that reading it need not do so bit by bit.
    #[inline(always)]
    pub fn verified_if_short(self) -> Self {
        if self.len() <= PAGE { Region { unverified: self.bytes(), file: None } } else { self }
    }

    /// Decodes an item of up to [`MAX_PATTERN_BYTES`] from the front, and moves past it. Damage empties the region.
    #[inline(always)]
    pub fn decode<T>(&mut self, decode: impl FnOnce(&mut Cursor<'a>) -> T) -> T {
        let mut cursor = Cursor(self.unverified);
        if let Some(file) = self.file
            && !file.verify(self.slice(0, MAX_PATTERN_BYTES).unverified)
        {
            cursor = Cursor(&self.unverified[self.len()..]);
        }
        let item = decode(&mut cursor);
        self.unverified = cursor.0;
        item
    }

    /// `N` numbers from position `index` of an array of `u32`; zeros past its end.
    #[inline(always)]
    pub fn u32s<const N: usize>(self, index: usize) -> [u32; N] {
        let Some(unverified) = self.unverified.get(index * 4..(index + N) * 4) else {
            return [0; N];
        };
        let numbers = Region { unverified, ..self }.bytes().as_chunks().0.first_chunk::<N>();
        numbers.map_or([0; N], |numbers| numbers.map(u32::from_le_bytes))
    }

    /// Starts to fetch the cache line at `offset`.
    #[inline(always)]
    pub fn prefetch(self, offset: usize) {
        prefetch(self.unverified.as_ptr().wrapping_add(offset));
    }
}

#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code, reason = "the intrinsic takes a raw pointer")]
    // SAFETY: a prefetch is a hint. It reads nothing that the program can see, and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
