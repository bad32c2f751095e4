//! Giving words their ids, from many threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashTable;
use parking_lot::Mutex;

use crate::index::Vocabulary;
use crate::index::build::{WordList, random};
use crate::index::vocabulary::WordHash;
use crate::rule::packed::{Id, Kind, mix};
use crate::{Error, Result};

/// What a new word costs beyond its text, in its list, its table and the dictionary to be written.
const BYTES_A_WORD: usize = 40;

/// The store's words, and those that this load adds.
pub struct Interner<'a> {
    known: &'a Vocabulary,
    added: [Mutex<(WordList, HashTable<u32>)>; 3],
    bytes: AtomicUsize,
    memory: usize,
}

impl<'a> Interner<'a> {
    pub fn new(known: &'a Vocabulary, memory: usize) -> Self {
        Interner { known, added: Default::default(), bytes: AtomicUsize::new(0), memory }
    }

    /// The new words of each kind, in the order of their ids.
    pub fn into_added(self) -> [WordList; 3] {
        self.added.map(|added| added.into_inner().0)
    }

    pub fn check_memory(&self) -> Result<()> {
        // The first test also keeps ids below 2^30, and so clear of those that queries make up.
        let bytes = self.bytes.load(Relaxed);
        if bytes / BYTES_A_WORD < 1 << 29 && bytes <= self.memory / 2 {
            return Ok(());
        }
        let memory = bytesize::ByteSize(self.memory as u64);
        Err(Error::Limit(format!(
            "the new words alone need more than half of the {memory} allowed, so nothing was \
             loaded; raise --memory, or load fewer files at a time"
        )))
    }

    #[inline(never)]
    fn intern(&self, kind: Kind, word: &[u8]) -> u32 {
        let hash = WordHash::of(word);
        self.known.find(kind, word, hash).unwrap_or_else(|| {
            let (words, table) = &mut *self.added[kind as usize].lock();
            let text = |index: &u32| words.get(*index as usize);
            let entry = table.entry(
                hash.0,
                |index| text(index) == word,
                |index| WordHash::of(text(index)).0,
            );
            let index = *entry.or_insert(words.len() as u32).get();
            if index as usize == words.len() {
                words.push(word);
                self.bytes.fetch_add(2 * word.len() + BYTES_A_WORD, Relaxed);
            }
            self.known.len(kind) + index
        })
    }
}

/// A word of up to 16 bytes, exactly, or a randomly seeded 128-bit hash of a longer one.
#[derive(Clone, Copy, Default, PartialEq)]
struct Digest {
    halves: [u64; 2],
    /// Zero in an empty slot.
    len: u32,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    halves: [u64; 2],
    len: u32,
    id: u32,
}

/// One thread's memory of ids, which spares it the lock and the pointer to the text.
pub struct WordCache<'a> {
    pub interner: &'a Interner<'a>,
    tables: [Table; 3],
    most_slots: usize,
    seed: u64,
}

/// Open addressing, at most half full.
struct Table {
    slots: Vec<Slot>,
    filled: usize,
}

impl<'a> WordCache<'a> {
    pub fn new(interner: &'a Interner<'a>, memory: usize) -> Self {
        let tables = Kind::ALL.map(|_| Table { slots: vec![Slot::default(); 256], filled: 0 });
        WordCache { interner, tables, most_slots: memory / 3 / size_of::<Slot>(), seed: random() }
    }

    #[inline(always)]
    fn digest(&self, word: &[u8]) -> Digest {
        // Two reads that overlap cover every byte, with no loop and no call.
        let halves =
            match (word.first_chunk(), word.last_chunk(), word.first_chunk(), word.last_chunk()) {
                _ if word.len() > 16 => {
                    let hash = xxhash_rust::xxh3::xxh3_128_with_seed(word, self.seed);
                    [hash as u64, (hash >> 64) as u64]
                }
                (Some(&first), Some(&last), ..) => {
                    [u64::from_le_bytes(first), u64::from_le_bytes(last)]
                }
                (.., Some(&first), Some(&last)) => {
                    [u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into()]
                }
                _ => [word.iter().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)), 0],
            };
        Digest { halves, len: word.len() as u32 }
    }

    #[inline(always)]
    pub fn id<I: Id>(&mut self, word: &str) -> I {
        let digest = self.digest(word.as_bytes());
        let table = &mut self.tables[I::KIND as usize];
        let at = table.find(digest, self.seed);
        match table.slots[at] {
            Slot { len: 0, .. } => I::new(self.remember(I::KIND, word, digest, at)),
            Slot { id, .. } => I::new(id),
        }
    }

    #[inline(never)]
    fn remember(
        &mut self,
        kind: Kind,
        word: &str,
        Digest { halves, len }: Digest,
        at: usize,
    ) -> u32 {
        let id = self.interner.intern(kind, word.as_bytes());
        let table = &mut self.tables[kind as usize];
        table.slots[at] = Slot { halves, len, id };
        table.filled += 1;
        if table.filled * 2 > table.slots.len() {
            if table.slots.len() * 2 > self.most_slots {
                table.slots.fill(Slot::default());
                table.filled = 0;
            } else {
                let larger = vec![Slot::default(); table.slots.len() * 2];
                for slot in
                    std::mem::replace(&mut table.slots, larger).into_iter().filter(|it| it.len > 0)
                {
                    let at = table.find(Digest { halves: slot.halves, len: slot.len }, self.seed);
                    table.slots[at] = slot;
                }
            }
        }
        id
    }
}

impl Table {
    /// The slot that has the word, or the empty one where it belongs.
    #[inline(always)]
    fn find(&self, Digest { halves, len }: Digest, seed: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = mix(mix(halves[0] ^ seed, halves[1] ^ seed), len.into()) as usize & mask;
        while let slot = &self.slots[at]
            && slot.len != 0
            && (slot.halves, slot.len) != (halves, len)
        {
            at = (at + 1) & mask;
        }
        at
    }
}
