//! A counting sort, for items whose keys are small numbers.

use std::ops::Range;

/// Works out where each item goes, and leaves it to the caller to put it there.
#[derive(Default)]
pub struct Bins {
    /// Where each bin's next item goes, and then the number of items.
    next: Vec<u32>,
}

impl Bins {
    /// Makes room for items with these keys, which are all below `bins`.
    #[inline]
    pub fn count(&mut self, bins: usize, keys: impl Iterator<Item = usize>) {
        self.next.clear();
        self.next.resize(bins + 1, 0);
        let next = &mut self.next[..];
        keys.for_each(|key| next[key + 1] += 1);
        (1..next.len()).for_each(|bin| next[bin] += next[bin - 1]);
    }

    /// Before any item is placed, where each bin starts, and then where the last one ends.
    pub fn starts(&self) -> &[u32] {
        &self.next
    }

    /// The number of items.
    pub fn items(&self) -> usize {
        self.next.last().map_or(0, |&end| end as usize)
    }

    /// The position of the next item with this key. Equal keys keep their order.
    #[inline]
    pub fn place(&mut self, key: usize) -> usize {
        let next = &mut self.next[key];
        std::mem::replace(next, *next + 1) as usize
    }

    /// Once all items are placed, the positions of each bin.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.next
            .iter()
            .scan(0, |start, &end| Some(std::mem::replace(start, end as usize)..end as usize))
    }
}
