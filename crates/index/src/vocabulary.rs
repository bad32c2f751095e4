//! Words to ids and back.

use std::sync::{Arc, OnceLock};

use entaildb_rule::packed::{HeadId, Id, Kind, Marks, PREMISES_PREFIX, PackedPattern, PackedRule};
use entaildb_rule::print::{DISTINCT, Printed, add_marks, in_printed_order, write_pattern};
use entaildb_rule::{Argument, Case, Pattern, Rule, Term};
use serde::{Deserialize, Serialize};

use crate::mapped::{FileInfo, Mapped, PAGE};
use crate::spelling::{Slot, Spelling};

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
        self.len as usize * 3 / 2 + 64
    }

    /// Where the offsets and the text start, from the start of the table.
    #[inline(always)]
    pub fn layout(&self) -> (usize, usize) {
        let offsets = self.slots() * size_of::<Slot>();
        (offsets, offsets + (self.len as usize + 1) * 4)
    }
}

/// A table, with its parts' places in the file worked out.
#[derive(Clone, Copy)]
struct Table {
    first: u32,
    len: u32,
    slots: usize,
    slots_at: usize,
    offsets_at: usize,
    text_at: usize,
}

pub struct Dictionary {
    file: Arc<Mapped>,
    tables: [Table; 3],
    /// Once every page is verified, the length of each table's text, if all of that is UTF-8.
    text_bytes: OnceLock<Option<[usize; 3]>>,
}

impl Dictionary {
    pub fn new(file: Arc<Mapped>, tables: [TableInfo; 3]) -> Self {
        let tables = tables.map(|info| {
            let (slots_at, (offsets, text)) = (info.page as usize * PAGE, info.layout());
            Table {
                first: info.first,
                len: info.len,
                slots: info.slots(),
                slots_at,
                offsets_at: slots_at + offsets,
                text_at: slots_at + text,
            }
        });
        Dictionary { file, tables, text_bytes: OnceLock::new() }
    }

    /// Verifies one more page, and says whether none was left.
    #[inline]
    fn sweep(&self) -> bool {
        let length = |table: Table| {
            let [end] = self.file.body().skip(table.offsets_at).u32s(table.len as usize);
            str::from_utf8(self.file.read(table.text_at, end as usize)).ok().map(str::len)
        };
        let lengths = || {
            let [heads, roles, constants] = self.tables.map(length);
            Some([heads?, roles?, constants?])
        };
        self.text_bytes.get().is_some()
            || self.file.sweep() && {
                self.text_bytes.get_or_init(lengths);
                true
            }
    }

    /// A word with no checking, if the whole dictionary has been checked.
    #[inline(always)]
    fn checked_text(&self, kind: Kind, id: u32) -> Option<&str> {
        let (table, length) =
            (&self.tables[kind as usize], self.text_bytes.get()?.as_ref()?[kind as usize]);
        let (file, index) = (self.file.unverified(), id.wrapping_sub(table.first));
        let offsets =
            file.get(table.offsets_at + index as usize * 4..).filter(|_| index < table.len)?;
        let offsets = u64::from_le_bytes(*offsets.first_chunk()?);
        #[allow(unsafe_code, reason = "checking each word again is a third of reading an answer")]
        // SAFETY: `sweep` found just these bytes to be UTF-8, and a mapped file never changes.
        let text =
            unsafe { str::from_utf8_unchecked(file.get(table.text_at..table.text_at + length)?) };
        text.get(offsets as u32 as usize..(offsets >> 32) as usize)
    }

    #[inline(always)]
    fn text(&self, kind: Kind, id: u32) -> Option<&[u8]> {
        let table = &self.tables[kind as usize];
        let index = id.wrapping_sub(table.first);
        if index >= table.len {
            return None;
        }
        let offsets = u64::from_le_bytes(
            *self.file.read(table.offsets_at + index as usize * 4, 8).first_chunk()?,
        );
        let (start, end) = (offsets as u32, (offsets >> 32) as u32);
        Some(self.file.read(table.text_at + start as usize, end.wrapping_sub(start) as usize))
    }

    #[inline(always)]
    fn find(&self, kind: Kind, word: &[u8], spelling: Spelling) -> Option<u32> {
        let table = &self.tables[kind as usize];
        let mut at = spelling.home(table.slots);
        for _ in 0..table.slots {
            let slot = Slot::from_le_bytes(
                *self
                    .file
                    .read(table.slots_at + at * size_of::<Slot>(), size_of::<Slot>())
                    .first_chunk()?,
            );
            let (held, id) = Spelling::split(slot);
            if held == spelling && (spelling.is_exact() || self.text(kind, id) == Some(word)) {
                return Some(id);
            }
            if slot == 0 {
                break;
            }
            at = if at + 1 == table.slots { 0 } else { at + 1 };
        }
        None
    }
}

/// All words of a store: the base dictionary, then the overlay's later ones.
#[derive(Default)]
pub struct Vocabulary {
    pub base: Option<Dictionary>,
    pub overlay: Option<Dictionary>,
    pub case: Case,
}

impl Vocabulary {
    pub fn len(&self, kind: Kind) -> u32 {
        let table = self.overlay.as_ref().or(self.base.as_ref()).map(|it| it.tables[kind as usize]);
        table.map_or(0, |table| table.first.saturating_add(table.len))
    }

    /// Whether all words are verified by now. Each call verifies one more page until they are, so
    /// that no query waits for the whole dictionary, and later ones need not look at their words.
    #[inline]
    pub fn verify_a_little_more(&self) -> bool {
        self.base.iter().chain(&self.overlay).all(Dictionary::sweep)
    }

    #[inline(always)]
    pub fn prefetch(&self, kind: Kind, spelling: Spelling) {
        if let Some(Dictionary { file, tables, .. }) = &self.base {
            let table = &tables[kind as usize];
            file.body().prefetch(table.slots_at + spelling.home(table.slots) * size_of::<Slot>());
        }
    }

    #[inline(always)]
    pub fn find(&self, kind: Kind, word: &[u8], spelling: Spelling) -> Option<u32> {
        match self.base.as_ref()?.find(kind, word, spelling) {
            None => self.find_in_overlay(kind, word, spelling),
            found => found,
        }
    }

    #[inline(never)]
    fn find_in_overlay(&self, kind: Kind, word: &[u8], spelling: Spelling) -> Option<u32> {
        self.overlay.as_ref()?.find(kind, word, spelling)
    }

    pub fn id_of(&self, kind: Kind, word: &[u8]) -> Option<u32> {
        self.base.as_ref().and_then(|_| self.find(kind, word, Spelling::of(word, word.len(), 0)))
    }

    /// The id of a folded word.
    pub fn id<I: Id>(&self, word: &str) -> Option<I> {
        self.id_of(I::KIND, word.as_bytes()).map(I::new)
    }

    /// The id of a word as it is typed.
    pub fn id_of_typed<I: Id>(&self, word: &str) -> Option<I> {
        self.id(&self.case.spell(word).ok()?)
    }

    /// The notation of the several premises that a head stands for, if it is no word.
    #[inline]
    pub fn premises(&self, head: HeadId) -> Option<&[u8]> {
        self.bytes(head).strip_prefix(PREMISES_PREFIX.as_bytes())
    }

    /// The heads or roles that users have written.
    pub fn plain_words(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.words(kind).map(as_text).filter(|word| !word.starts_with(PREMISES_PREFIX))
    }

    #[inline(always)]
    pub fn bytes_of(&self, kind: Kind, id: u32) -> &[u8] {
        let Some(base) = &self.base else { return &[] };
        match base.text(kind, id) {
            Some(text) => text,
            None => self.bytes_in_overlay(kind, id),
        }
    }

    #[inline(never)]
    fn bytes_in_overlay(&self, kind: Kind, id: u32) -> &[u8] {
        self.overlay.as_ref().and_then(|overlay| overlay.text(kind, id)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn bytes<I: Id>(&self, id: I) -> &[u8] {
        self.bytes_of(I::KIND, id.number())
    }

    #[inline(always)]
    pub fn text<I: Id>(&self, id: I) -> &str {
        let checked = self.base.as_ref().and_then(|base| base.checked_text(I::KIND, id.number()));
        checked.unwrap_or_else(|| self.text_by_checking(I::KIND, id.number()))
    }

    #[inline(never)]
    fn text_by_checking(&self, kind: Kind, id: u32) -> &str {
        as_text(self.bytes_of(kind, id))
    }

    /// Starts to fetch the place of a word's text.
    #[inline(always)]
    pub fn prefetch_text<I: Id>(&self, id: I) {
        if let Some(Dictionary { file, tables, .. }) = &self.base {
            file.body().prefetch(tables[I::KIND as usize].offsets_at + id.number() as usize * 4);
        }
    }

    /// Every word of a kind, by id.
    pub fn words(&self, kind: Kind) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len(kind)).map(move |id| self.bytes_of(kind, id))
    }

    /// A packed pattern's arguments, in printed order.
    #[inline(always)]
    fn arguments(&self, packed: PackedPattern<'_>) -> impl Iterator<Item = (&[u8], Printed<'_>)> {
        let variables = packed
            .frame
            .into_iter()
            .map(|(role, number)| (self.bytes(role), Printed::Variable(number)));
        let constants = packed
            .key
            .constants()
            .map(|(role, word)| (self.bytes(role), Printed::Word(self.bytes(word))));
        in_printed_order(variables, constants, |_, _| true)
    }

    /// Appends a packed pattern's notation.
    pub fn write(&self, packed: PackedPattern<'_>, out: &mut Vec<u8>) {
        let (negated, head, _) = packed.key.parts();
        let has_marks = packed.frame.has_marks();
        match has_marks.then(|| self.premises(head)).flatten() {
            Some(premises) => out.extend_from_slice(premises),
            None => write_pattern(out, negated, self.bytes(head), self.arguments(packed)),
        }
        if has_marks {
            let excluded = packed.frame.excluded().map(|role| self.bytes(role));
            add_marks(
                out,
                self.arguments(packed).next().is_some(),
                excluded,
                packed.frame.carries(),
            );
            if packed.frame.marks().contains(Marks::DISTINCT) {
                out.extend_from_slice(DISTINCT.as_bytes());
            }
        }
    }

    pub fn pattern(&self, packed: PackedPattern<'_>) -> Pattern<'_> {
        let (negated, head, _) = packed.key.parts();
        let pattern = Pattern {
            negated,
            arguments: self.arguments(packed).map(as_argument).collect(),
            excluded: packed.frame.excluded().map(|role| self.text(role).into()).collect(),
            ..Pattern::new(self.text(head))
        };
        pattern.with_marks(packed.frame.marks())
    }

    pub fn rule(&self, packed: PackedRule<'_>) -> Rule<'_> {
        Rule::from_canonical(self.pattern(packed.antecedent), self.pattern(packed.consequent))
    }
}

pub fn as_argument<'a>((role, term): (&'a [u8], Printed<'a>)) -> Argument<'a> {
    let term = match term {
        Printed::Variable(number) => Term::Variable(number),
        Printed::Word(word) => Term::constant(as_text(word)),
    };
    Argument { role: as_text(role).into(), term }
}

/// Only UTF-8 is written, and checksums vouch for it, so the fallback needs a forged file.
#[inline]
pub fn as_text(word: &[u8]) -> &str {
    str::from_utf8(word).unwrap_or("\u{fffd}")
}
