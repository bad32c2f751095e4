//! Facts of one width in memory, and sorting them.

use entaildb_rule::Result;

use crate::parallel;

/// Rows are spread over about so many bins by their first word, and each bin is sorted in cache.
const ROWS_A_BIN: usize = 8192;
const MOST_BINS: usize = 1024;
/// Fewer rows than this are not worth a second thread.
const ROWS_FOR_THREADS: usize = 20_000;

#[derive(Clone, Debug, Default)]
pub struct FactRows {
    pub width: usize,
    words: Vec<u32>,
    scores: Vec<f64>,
}

impl FactRows {
    pub fn new(width: usize) -> FactRows {
        FactRows { width, ..FactRows::default() }
    }

    pub fn len(&self) -> usize {
        self.scores.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.scores[..])
    }

    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = u32>, score: f64) {
        self.words.extend(row);
        self.scores.push(score);
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&[u32], f64)> + Clone {
        self.words.chunks_exact(self.width).zip(self.scores.iter().copied())
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [u32]> {
        self.words.chunks_exact_mut(self.width)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&[u32], f64) -> bool) {
        let (width, mut kept) = (self.width, 0);
        for at in 0..self.len() {
            if keep(&self.words[at * width..][..width], self.scores[at]) {
                self.words.copy_within(at * width..(at + 1) * width, kept * width);
                self.scores[kept] = self.scores[at];
                kept += 1;
            }
        }
        self.words.truncate(kept * width);
        self.scores.truncate(kept);
    }

    /// The threads that are worth starting for these rows.
    pub fn threads_for(parts: &[FactRows], threads: usize) -> usize {
        if parts.iter().map(FactRows::len).sum::<usize>() < ROWS_FOR_THREADS { 1 } else { threads }
    }

    /// Sorts some rows, and makes equal ones one with the best score. Gives them in consecutive runs,
    /// none of which shares a first word with another.
    pub fn sorted(parts: Vec<FactRows>, threads: usize) -> Result<Vec<FactRows>> {
        let (rows, threads) =
            (parts.iter().map(FactRows::len).sum::<usize>(), Self::threads_for(&parts, threads));
        let Some(width) = parts.first().map(|part| part.width).filter(|_| rows > 0) else {
            return Ok(Vec::new());
        };
        let bins = (rows / ROWS_A_BIN + 1).min(MOST_BINS);
        let firsts = parts.iter().flat_map(|part| part.words.iter().step_by(width));
        let (low, high) =
            firsts.fold((u32::MAX, 0), |(low, high), &it| (low.min(it), high.max(it)));
        let scale = ((bins as u64) << 32) / (u64::from(high - low) + 1);
        let parts: Vec<_> = parts.into_iter().map(parking_lot::Mutex::new).collect();
        let spread = parallel::map(threads, parts.len(), |_: &mut (), part| {
            let mut spread = vec![FactRows::new(width); bins];
            for (row, score) in std::mem::take(&mut *parts[part].lock()).iter() {
                let bin = (u64::from(row[0] - low) * scale) >> 32;
                spread[bin as usize].push(row.iter().copied(), score);
            }
            Ok(spread.into_iter().map(parking_lot::Mutex::new).collect::<Vec<_>>())
        })?;
        parallel::map(threads, bins, |pairs: &mut Vec<(u64, f64)>, bin| {
            let pieces: Vec<_> =
                spread.iter().map(|part| std::mem::take(&mut *part[bin].lock())).collect();
            let rows = pieces.iter().flat_map(FactRows::iter);
            Ok(if width == 2 { Self::sort_pairs(rows, pairs) } else { Self::sort_any(rows, width) })
        })
    }

    /// Nearly all rows of a large job are pairs, which sort fastest as one number.
    fn sort_pairs<'a>(
        rows: impl Iterator<Item = (&'a [u32], f64)>,
        pairs: &mut Vec<(u64, f64)>,
    ) -> FactRows {
        pairs.clear();
        pairs.extend(rows.map(|(row, score)| (u64::from(row[0]) << 32 | u64::from(row[1]), score)));
        pairs.sort_unstable_by_key(|&(key, _)| key);
        pairs.dedup_by(keep_best);
        FactRows {
            width: 2,
            words: pairs.iter().flat_map(|&(key, _)| [(key >> 32) as u32, key as u32]).collect(),
            scores: pairs.iter().map(|&(_, score)| score).collect(),
        }
    }

    fn sort_any<'a>(rows: impl Iterator<Item = (&'a [u32], f64)>, width: usize) -> FactRows {
        let (mut rows, mut sorted) = (rows.collect::<Vec<_>>(), FactRows::new(width));
        rows.sort_unstable_by_key(|&(row, _)| row);
        rows.dedup_by(keep_best);
        rows.into_iter().for_each(|(row, score)| sorted.push(row.iter().copied(), score));
        sorted
    }
}

/// For `dedup_by`.
#[inline]
fn keep_best<K: PartialEq>((next, score): &mut (K, f64), (first, best): &mut (K, f64)) -> bool {
    let is_repeat = next == first;
    if is_repeat {
        *best = best.max(*score);
    }
    is_repeat
}
