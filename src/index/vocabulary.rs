//! Words to ids and back.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mapped::{FileInfo, Mapped, Region};
use crate::rule::packed::{Id, Kind, PackedPattern, PackedRule};
use crate::rule::{Argument, Pattern, Rule, Term};

/// A file with one table for each [`Kind`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DictionaryInfo {
    pub file: FileInfo,
    pub tables: [TableInfo; 3],
}

/// The words with ids from `first` on: hash slots, then `len + 1` offsets, then the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableInfo {
    pub page: u32,
    pub first: u32,
    pub len: u32,
}

impl TableInfo {
    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.len as usize * 3 / 2 + 1
    }

    #[inline(always)]
    pub fn home(&self, hash: WordHash) -> usize {
        (((hash.0 >> 32) * self.slots() as u64) >> 32) as usize
    }
}

#[derive(Clone, Copy, Default)]
pub struct WordHash(pub u64);

impl WordHash {
    #[inline(always)]
    pub fn of(word: &[u8]) -> Self {
        WordHash(xxhash_rust::xxh3::xxh3_64(word))
    }

    /// What a slot holds beside the id. Zero marks an empty slot.
    #[inline(always)]
    pub fn fingerprint(self) -> u32 {
        self.0 as u32 | 1
    }
}

#[derive(Clone)]
pub struct Dictionary {
    pub file: Arc<Mapped>,
    pub tables: [TableInfo; 3],
}

impl Dictionary {
    #[inline(always)]
    fn table(&self, kind: Kind) -> (&TableInfo, Region<'_>) {
        let table = &self.tables[kind as usize];
        (table, self.file.body().skip(table.page as usize * super::mapped::PAGE))
    }

    #[inline(always)]
    fn text(&self, kind: Kind, id: u32) -> Option<&[u8]> {
        let (table, region) = self.table(kind);
        let index = id.checked_sub(table.first).filter(|&index| index < table.len)? as usize;
        let offsets = region.skip(table.slots() * 8);
        let [start, end] = offsets.u32s(index);
        let text = offsets.skip((table.len as usize + 1) * 4);
        Some(text.slice(start as usize, end.saturating_sub(start) as usize).bytes())
    }

    #[inline(always)]
    fn find(&self, kind: Kind, word: &[u8], hash: WordHash) -> Option<u32> {
        let (table, slots) = self.table(kind);
        let mut slot = table.home(hash);
        for _ in 0..table.slots() {
            let [fingerprint, id] = slots.u32s(slot * 2);
            if fingerprint == 0 {
                break;
            }
            if fingerprint == hash.fingerprint() && self.text(kind, id) == Some(word) {
                return Some(id);
            }
            slot = if slot + 1 == table.slots() { 0 } else { slot + 1 };
        }
        None
    }
}

/// All words of a store: the base dictionary, then the overlay's later ones.
#[derive(Clone, Default)]
pub struct Vocabulary(pub Vec<Dictionary>);

impl Vocabulary {
    pub fn len(&self, kind: Kind) -> u32 {
        let table = self.0.last().map(|dictionary| dictionary.tables[kind as usize]);
        table.map_or(0, |table| table.first.saturating_add(table.len))
    }

    #[inline(always)]
    pub fn prefetch(&self, kind: Kind, hash: WordHash) {
        for dictionary in &self.0 {
            let (table, slots) = dictionary.table(kind);
            slots.prefetch(table.home(hash) * 8);
        }
    }

    #[inline(always)]
    pub fn find(&self, kind: Kind, word: &[u8], hash: WordHash) -> Option<u32> {
        self.0.iter().find_map(|dictionary| dictionary.find(kind, word, hash))
    }

    /// The id of a folded word.
    pub fn id<I: Id>(&self, word: &str) -> Option<I> {
        self.find(I::KIND, word.as_bytes(), WordHash::of(word.as_bytes())).map(I::new)
    }

    #[inline(always)]
    pub fn bytes_of(&self, kind: Kind, id: u32) -> &[u8] {
        self.0.iter().find_map(|dictionary| dictionary.text(kind, id)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn bytes<I: Id>(&self, id: I) -> &[u8] {
        self.bytes_of(I::KIND, id.number())
    }

    #[inline]
    pub fn text<I: Id>(&self, id: I) -> &str {
        as_text(self.bytes(id))
    }

    /// Every word of a kind, by id.
    pub fn words(&self, kind: Kind) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len(kind)).map(move |id| self.bytes_of(kind, id))
    }

    /// Replaces `pattern` by the words of a packed one.
    pub fn unpack_into<'a>(&'a self, packed: PackedPattern<'_>, pattern: &mut Pattern<'a>) {
        let (negated, head, constants) = packed.key.parts();
        let argument = |role, term| Argument { role: Cow::Borrowed(self.text(role)), term };
        pattern.negated = negated;
        pattern.head = self.text(head).into();
        let arguments = &mut pattern.arguments;
        arguments.clear();
        arguments
            .extend(packed.frame.into_iter().map(|(role, n)| argument(role, Term::Variable(n))));
        arguments.extend(constants.map(|(role, id)| argument(role, Term::constant(self.text(id)))));
        arguments.sort_unstable();
    }

    pub fn pattern(&self, packed: PackedPattern<'_>) -> Pattern<'_> {
        let mut pattern = Pattern::default();
        self.unpack_into(packed, &mut pattern);
        pattern
    }

    pub fn rule(&self, packed: PackedRule<'_>) -> Rule<'_> {
        Rule::from_canonical(self.pattern(packed.antecedent), self.pattern(packed.consequent))
    }
}

/// Only UTF-8 is written, and checksums vouch for it, so the fallback needs a forged file.
#[inline]
pub fn as_text(word: &[u8]) -> &str {
    str::from_utf8(word).unwrap_or("\u{fffd}")
}
