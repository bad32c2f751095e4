//! A word in 96 bits, so that a hash table can compare words without following a pointer.

use entaildb_rule::packed::mix;

const INLINE_BYTES: usize = 11;

/// A word of up to 11 bytes exactly, or a hash of a longer one, and then a byte for the length.
/// It is never zero. The top 32 bits are free for an id.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Spelling(u128);

/// A table's slot: a spelling with its id, or zero.
pub type Slot = u128;

impl Spelling {
    /// Of the first `len` bytes. It is fastest if at least 16 can be read.
    #[inline(always)]
    pub fn of(bytes: &[u8], len: usize, seed: u64) -> Spelling {
        const MASKS: [u128; INLINE_BYTES + 1] = {
            let (mut masks, mut len) = ([0; INLINE_BYTES + 1], 1);
            while len <= INLINE_BYTES {
                masks[len] = masks[len - 1] << 8 | 0xff;
                len += 1;
            }
            masks
        };
        match (bytes.first_chunk(), MASKS.get(len)) {
            (Some(&start), Some(mask)) => {
                Spelling(u128::from_le_bytes(start) & mask | (len as u128) << 88)
            }
            _ => Self::of_any(&bytes[..len], seed),
        }
    }

    #[inline(never)]
    fn of_any(word: &[u8], seed: u64) -> Spelling {
        if word.len() > INLINE_BYTES {
            return Spelling(xxhash_rust::xxh3::xxh3_128_with_seed(word, seed) >> 40 | 0xff << 88);
        }
        let mut padded = [0; 16];
        padded[..word.len()].copy_from_slice(word);
        Spelling(u128::from_le_bytes(padded) | (word.len() as u128) << 88)
    }

    /// Whether equal spellings are certain to be of equal words.
    #[inline(always)]
    pub fn is_exact(self) -> bool {
        self.0 >> 88 != 0xff
    }

    /// The first slot to try among so many.
    #[inline(always)]
    pub fn home(self, slots: usize) -> usize {
        ((u128::from(mix(self.0 as u64, (self.0 >> 64) as u64)) * slots as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn with_id(self, id: u32) -> Slot {
        self.0 | u128::from(id) << 96
    }

    #[inline(always)]
    pub fn split(slot: Slot) -> (Spelling, u32) {
        (Spelling(slot << 32 >> 32), (slot >> 96) as u32)
    }
}
