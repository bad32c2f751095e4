//! A table's rows, sorted by one column.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::FactRows;

/// A column whose words are sparser than this among the ids, or fewer than [`FEW_WORDS`], is searched
/// by halves.
const SPARSEST_BITMAP: usize = 512;
const FEW_WORDS: usize = 8;

/// Which of 32 ids a column has, and how many of its words come before them.
#[derive(Clone, Copy, Default)]
struct Block {
    present: u32,
    before: u32,
}

#[derive(Default)]
pub struct Column<'a> {
    /// Distinct, and rising.
    pub words: Cow<'a, [u32]>,
    /// The first row of each word, and then the number of rows.
    pub(super) starts: Cow<'a, [u32]>,
    /// Each row's words in the other columns. The rows of one word are sorted by them.
    pub(super) others: Cow<'a, [u32]>,
    /// For each row; empty if all are 1.
    pub(super) scores: Cow<'a, [f64]>,
    /// The number of other columns.
    pub(super) stride: usize,
    /// Finds a word's position in one step. It is made at the first search.
    bitmap: OnceLock<Box<[Block]>>,
}

impl<'a> Column<'a> {
    pub(super) fn mapped(
        stride: usize,
        [words, starts, others]: [&'a [u32]; 3],
        scores: &'a [f64],
    ) -> Self {
        let [words, starts, others] = [words, starts, others].map(Cow::Borrowed);
        Column { words, starts, others, scores: scores.into(), stride, bitmap: OnceLock::new() }
    }

    /// Of sorted rows that have this column first. It frees them as it goes.
    pub(super) fn of(sorted: Vec<FactRows>, width: usize) -> Column<'static> {
        let len = sorted.iter().map(FactRows::len).sum::<usize>();
        let is_scored = sorted.iter().flat_map(FactRows::iter).any(|(_, score)| score != 1.0);
        let (mut words, mut starts, mut position) = (Vec::new(), Vec::new(), 0);
        let mut others = Vec::with_capacity(len * (width - 1));
        let mut scores = Vec::with_capacity(if is_scored { len } else { 0 });
        for run in sorted {
            for (row, score) in run.iter() {
                if words.last() != Some(&row[0]) {
                    words.push(row[0]);
                    starts.push(position);
                }
                others.extend(row[1..].iter().copied());
                scores.extend(is_scored.then_some(score));
                position += 1;
            }
        }
        starts.push(position);
        let [words, starts, others] = [words, starts, others].map(Cow::Owned);
        Column {
            words,
            starts,
            others,
            scores: scores.into(),
            stride: width - 1,
            bitmap: OnceLock::new(),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.starts.last().map_or(0, |&rows| rows as usize)
    }

    pub(super) fn bytes(&self) -> usize {
        4 * (self.words.len() + self.starts.len() + self.others.len()) + 8 * self.scores.len()
    }

    fn make_bitmap(&self) -> Box<[Block]> {
        let ids = self.words.last().map_or(0, |&last| last as usize + 1);
        if self.words.len() < FEW_WORDS || ids > self.words.len() * SPARSEST_BITMAP {
            return Box::default();
        }
        let mut blocks = vec![Block::default(); ids.div_ceil(32)];
        for (position, &word) in self.words.iter().enumerate().rev() {
            if let Some(block) = blocks.get_mut(word as usize / 32) {
                *block =
                    Block { present: block.present | 1 << (word % 32), before: position as u32 };
            }
        }
        blocks.into()
    }

    /// A word's position among the column's.
    #[inline]
    pub fn position(&self, word: u32) -> Option<usize> {
        let bitmap = self.bitmap.get_or_init(|| self.make_bitmap());
        if bitmap.is_empty() {
            return self.words.binary_search(&word).ok();
        }
        let (Block { present, before }, bit) = (*bitmap.get(word as usize / 32)?, 1 << (word % 32));
        (present & bit != 0).then(|| (before + (present & (bit - 1)).count_ones()) as usize)
    }

    /// The rows of the word at a position.
    #[inline]
    pub fn rows_at(&self, position: usize) -> Range<usize> {
        self.starts[position] as usize..self.starts[position + 1] as usize
    }

    #[inline]
    pub fn rows(&self, word: u32) -> Range<usize> {
        self.position(word).map_or(0..0, |position| self.rows_at(position))
    }

    /// A row's words in the other columns.
    #[inline]
    pub fn others(&self, row: usize) -> &[u32] {
        &self.others[row * self.stride..][..self.stride]
    }

    /// In a table of pairs, the words that go with this one, rising.
    #[inline]
    pub fn partners(&self, word: u32) -> &[u32] {
        &self.others[self.rows(word)]
    }

    /// Those of some rows of one word whose other words start so.
    #[inline]
    pub fn narrow(&self, rows: Range<usize>, start: &[u32]) -> Range<usize> {
        if let (1, [word]) = (self.stride, start) {
            let found = self.others[rows.clone()].binary_search(word);
            return found.map_or(0..0, |at| rows.start + at..rows.start + at + 1);
        }
        let first_not = |is_before: &dyn Fn(&[u32]) -> bool| {
            let Range { start: mut low, end: mut high } = rows;
            while low < high {
                let middle = low.midpoint(high);
                (low, high) = match is_before(&self.others(middle)[..start.len()]) {
                    true => (middle + 1, high),
                    false => (low, middle),
                };
            }
            low
        };
        first_not(&|words| words < start)..first_not(&|words| words <= start)
    }

    #[inline]
    pub fn score(&self, row: usize) -> f64 {
        self.scores.get(row).copied().unwrap_or(1.0)
    }
}
