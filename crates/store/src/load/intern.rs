//! Giving words their ids, from many threads.
//!
//! Here a long word is known by an 88-bit hash under a random seed. The chance that two of a
//! billion collide is about one in 600 million.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use entaildb_index::Vocabulary;
use entaildb_index::build::{WordList, random};
use entaildb_index::mapped::prefetch;
use entaildb_index::spelling::{Slot, Spelling};
use entaildb_rule::draft::Span;
use entaildb_rule::packed::Kind;
use entaildb_rule::{Case, Error, Result};
use parking_lot::Mutex;

/// What a new word costs beyond its text, in its list and in its table while that grows.
const BYTES_A_WORD: usize = 80;

/// Open addressing, at most half full.
struct Table {
    slots: Vec<Slot>,
    filled: usize,
}

impl Default for Table {
    fn default() -> Self {
        Table { slots: vec![0; 1024], filled: 0 }
    }
}

impl Table {
    /// The word's id, or the empty slot where it belongs. The search starts at the word's home.
    #[inline(always)]
    fn find(&self, spelling: Spelling, mut at: usize) -> Result<u32, usize> {
        loop {
            match Spelling::split(self.slots[at]) {
                (held, id) if held == spelling => return Ok(id),
                _ if self.slots[at] == 0 => return Err(at),
                _ => at = (at + 1) & (self.slots.len() - 1),
            }
        }
    }

    fn insert(&mut self, slot: Slot) {
        let spelling = Spelling::split(slot).0;
        if let Err(at) = self.find(spelling, spelling.home(self.slots.len())) {
            self.slots[at] = slot;
            self.filled += 1;
        }
    }

    /// Makes room for so many more words, by growing up to `most_slots` and then by forgetting.
    fn reserve(&mut self, words: usize, most_slots: usize) {
        let needed = |filled: usize| ((filled + words) * 2).next_power_of_two();
        if needed(self.filled) > self.slots.len() {
            let forgets = needed(self.filled) > most_slots;
            let slots = if forgets { needed(0).max(self.slots.len()) } else { needed(self.filled) };
            let old = std::mem::replace(self, Table { slots: vec![0; slots], filled: 0 });
            old.slots
                .into_iter()
                .filter(|&slot| slot != 0 && !forgets)
                .for_each(|slot| self.insert(slot));
        }
    }
}

/// The store's words, and those that this load adds.
pub struct Interner<'a> {
    known: &'a Vocabulary,
    added: [Mutex<(WordList, Table)>; 3],
    seed: u64,
    bytes: AtomicUsize,
    memory: usize,
    /// Whether the source keeps case and the store does not, and the user has not accepted that.
    pub refuses_capitals: bool,
}

impl<'a> Interner<'a> {
    pub fn new(known: &'a Vocabulary, memory: usize, refuses_capitals: bool) -> Self {
        Interner {
            known,
            added: Default::default(),
            seed: random(),
            bytes: AtomicUsize::new(0),
            refuses_capitals,
            memory,
        }
    }

    pub fn case(&self) -> Case {
        self.known.case
    }

    /// The new words of each kind, in the order of their ids.
    pub fn into_added(self) -> [WordList; 3] {
        self.added.map(|added| added.into_inner().0)
    }

    pub fn check_memory(&self) -> Result<()> {
        let bytes = self.bytes.load(Relaxed);
        // This keeps ids clear of those that queries make up for unknown words.
        if Kind::ALL
            .into_iter()
            .any(|kind| self.known.len(kind) as usize + bytes / BYTES_A_WORD > 1 << 30)
        {
            return Err(Error::Limit(
                "the store would pass the limit of a billion distinct words".into(),
            ));
        }
        if bytes <= self.memory / 2 {
            return Ok(());
        }
        let memory = bytesize::ByteSize(self.memory as u64);
        Err(Error::Limit(format!(
            "the new words alone need more than half of the {memory} allowed, so nothing was \
             loaded; raise the option `memory`, or load fewer files at a time"
        )))
    }

    /// Gives each of some words its id, taking the lock once.
    fn intern(
        &self,
        kind: Kind,
        text: &[u8],
        words: &[Lookup],
        mut found: impl FnMut(&Lookup, u32),
    ) {
        let mut is_new = |word: &&Lookup| {
            self.known.id_of(kind, &text[word.span.range()]).map(|id| found(word, id)).is_none()
        };
        let new: Vec<_> = words.iter().filter(&mut is_new).collect();
        let (list, table) = &mut *self.added[kind as usize].lock();
        table.reserve(new.len(), usize::MAX);
        new.iter().for_each(|word| prefetch(&table.slots[word.spelling.home(table.slots.len())]));
        for word in new {
            let id = table
                .find(word.spelling, word.spelling.home(table.slots.len()))
                .unwrap_or_else(|_| {
                    let id = self.known.len(kind) + list.len() as u32;
                    list.push(&text[word.span.range()]);
                    table.insert(word.spelling.with_id(id));
                    self.bytes.fetch_add(2 * word.span.len as usize + BYTES_A_WORD, Relaxed);
                    id
                });
            found(word, id);
        }
    }
}

#[derive(Clone, Copy)]
struct Lookup {
    spelling: Spelling,
    span: Span,
    /// At first the word's home in the cache; after a miss, its position in the batch.
    at: usize,
}

/// One thread's memory of the ids of one kind of word, which spares it the lock.
pub struct WordCache<'a> {
    interner: &'a Interner<'a>,
    kind: Kind,
    table: Table,
    most_slots: usize,
    lookups: Vec<Lookup>,
    misses: Vec<Lookup>,
    /// The ids of the last batch.
    pub ids: Vec<u32>,
}

impl<'a> WordCache<'a> {
    pub fn new(interner: &'a Interner<'a>, kind: Kind, memory: usize) -> Self {
        let (table, most_slots) = (Table::default(), memory / size_of::<Slot>());
        WordCache {
            interner,
            kind,
            table,
            most_slots,
            lookups: Vec::new(),
            misses: Vec::new(),
            ids: Vec::new(),
        }
    }

    /// Starts on a batch of words, by fetching their slots.
    #[inline(always)]
    pub fn begin(&mut self, text: &[u8], words: impl Iterator<Item = Span>) {
        let (slots, seed) = (&self.table.slots[..], self.interner.seed);
        self.lookups.clear();
        self.lookups.extend(words.map(|span| {
            let spelling = Spelling::of(&text[span.start as usize..], span.len as usize, seed);
            let at = spelling.home(slots.len());
            prefetch(slots.as_ptr().wrapping_add(at));
            prefetch(slots.as_ptr().wrapping_add(at + 1));
            Lookup { spelling, span, at }
        }));
    }

    /// Sets `ids` to the batch's.
    pub fn finish(&mut self, text: &[u8]) {
        let WordCache { table, lookups, misses, ids, .. } = self;
        misses.clear();
        ids.clear();
        ids.extend(lookups.iter().enumerate().map(|(at, word)| {
            table.find(word.spelling, word.at).unwrap_or_else(|_| {
                misses.push(Lookup { at, ..*word });
                0
            })
        }));
        if !misses.is_empty() {
            table.reserve(misses.len(), self.most_slots);
            self.interner.intern(self.kind, text, misses, |word, id| {
                ids[word.at] = id;
                table.insert(word.spelling.with_id(id));
            });
        }
    }
}
