//! Variable-length integers whose first byte gives their length, so decoding needs no loop.
//!
//! The trailing zeros of the first byte count the bytes that follow it. Above them and their
//! closing 1 bit stands the value, little-endian. A first byte of 0 is followed by a plain `u64`.

#[inline(always)]
pub fn len(value: u64) -> usize {
    // Counting leading zeros is slow on processors that the compiler must allow for.
    match value {
        ..0x20_0000 => 1 + usize::from(value >= 0x80) + usize::from(value >= 0x4000),
        _ => (value.ilog2() as usize / 7 + 1).min(9),
    }
}

/// For values that nearly always fit in one byte.
#[inline(always)]
pub fn put_small(out: &mut Vec<u8>, value: u64) {
    #[inline(never)]
    fn put_large(out: &mut Vec<u8>, value: u64) {
        put(out, value);
    }
    if value < 0x80 { out.push((value << 1 | 1) as u8) } else { put_large(out, value) }
}

#[inline(always)]
pub fn put(out: &mut Vec<u8>, value: u64) {
    let len = len(value);
    if len == 9 {
        out.push(0);
        out.extend_from_slice(&value.to_le_bytes());
    } else {
        // A copy of fixed size, cut back, is much faster than one of variable size.
        let end = out.len() + len;
        out.extend_from_slice(&((value << 1 | 1) << (len - 1)).to_le_bytes());
        out.truncate(end);
    }
}

/// Puts a value in place of the one byte that was left for it.
#[inline(always)]
pub fn put_at(out: &mut Vec<u8>, at: usize, value: u64) {
    #[cold]
    fn widen(out: &mut Vec<u8>, at: usize, value: u64) {
        let mut bytes = Vec::new();
        put(&mut bytes, value);
        out.splice(at..=at, bytes);
    }
    if value < 128 { out[at] = (value << 1 | 1) as u8 } else { widen(out, at, value) }
}

/// Appends a few bytes. Keys and frames are so short, and so varied in length, that `memcpy` would
/// spend its time on guessing which of its cases applies.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, bytes: &[u8]) {
    match bytes.len() {
        len @ 1..=8 => {
            let end = out.len() + len;
            out.extend_from_slice(&std::array::from_fn::<_, 8, _>(|at| bytes[at.min(len - 1)]));
            out.truncate(end);
        }
        _ => out.extend_from_slice(bytes),
    }
}

#[inline]
pub fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

#[inline]
pub fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// Reads from the front of a slice. Past the end it gives zeros and empty slices, never a panic,
/// so decoders are total and damage is reported once, by the checksums.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For values that nearly always fit in one byte.
    #[inline(always)]
    pub fn small(&mut self) -> u64 {
        match self.0 {
            [first, rest @ ..] if first & 1 == 1 => {
                self.0 = rest;
                u64::from(first >> 1)
            }
            _ => self.varied(),
        }
    }

    /// For values whose length a branch predictor could not guess, such as word ids.
    #[inline(always)]
    pub fn varied(&mut self) -> u64 {
        let Some(last) = self.0.len().checked_sub(1) else { return 0 };
        let byte = |at: usize| u32::from(self.0[at.min(last)]);
        let bits = byte(0) | byte(1) << 8 | byte(2) << 16;
        let len = bits.trailing_zeros() as usize + 1;
        let Some((rest, mask)) = self.0.get(len..).zip([0, 0xff, 0xffff, 0xff_ffff].get(len))
        else {
            let (value, len) = long(self.0);
            self.take(len);
            return value;
        };
        self.0 = rest;
        u64::from((bits & mask) >> len)
    }

    #[inline(always)]
    pub fn take(&mut self, len: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(len.min(self.0.len()));
        self.0 = rest;
        taken
    }

    /// What has been read since the cursor stood at `earlier`.
    #[inline(always)]
    pub fn since(self, earlier: Cursor<'a>) -> &'a [u8] {
        &earlier.0[..earlier.0.len() - self.0.len()]
    }
}

#[inline(never)]
fn long(bytes: &[u8]) -> (u64, usize) {
    let len = bytes[0].trailing_zeros() as usize + 1;
    let mut padded = [0; 16];
    let present = len.min(bytes.len());
    padded[..present].copy_from_slice(&bytes[..present]);
    ((u128::from_le_bytes(padded) >> len.min(8)) as u64, len)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_at_every_length_boundary_read_back() {
        let values: Vec<u64> =
            (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit]).chain([u64::MAX]).collect();
        let mut bytes = Vec::new();
        values.iter().for_each(|&value| put_small(&mut bytes, value));
        assert_eq!(bytes.len(), values.iter().map(|&value| len(value)).sum::<usize>());
        let (mut small, mut varied) = (Cursor(&bytes), Cursor(&bytes));
        for value in values {
            assert_eq!((small.small(), varied.varied()), (value, value));
            assert_eq!(zigzag(unzigzag(value)), value);
        }
    }

    #[test]
    fn bytes_are_as_the_schema_shows() {
        let mut bytes = Vec::new();
        [0, 5, 128].into_iter().for_each(|value| put(&mut bytes, value));
        assert_eq!(bytes, [0x01, 0x0b, 0x02, 0x02]);
    }
}
