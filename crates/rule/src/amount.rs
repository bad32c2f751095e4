//! The number that is stored beside a rule. Each thing that it can mean has a type of its own, and a
//! plain `u64` is a count.

/// What can be kept in the 64 bits that rows and lists have for each rule.
pub trait Amount: Copy {
    /// The bits. A rule whose amount is stored as 0 is absent.
    fn stored(self) -> i64;
    /// The amount with these bits.
    fn from_stored(stored: i64) -> Self;
}

impl Amount for u64 {
    /// A count too large for this makes the store's sum too large, and is refused for that.
    #[inline]
    fn stored(self) -> i64 {
        self.cast_signed()
    }

    #[inline]
    fn from_stored(stored: i64) -> u64 {
        stored.cast_unsigned()
    }
}

/// By how much a change raises or lowers a count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Delta(pub i64);

impl Amount for Delta {
    #[inline]
    fn stored(self) -> i64 {
        self.0
    }

    #[inline]
    fn from_stored(stored: i64) -> Delta {
        Delta(stored)
    }
}

/// A fixed score from 0 to 1, to twelve decimal places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score(i64);

impl Score {
    /// What a score of 1 is stored as.
    pub const PARTS: f64 = 1e12;

    /// The nearest one. Only 0 gives 0.
    pub fn new(score: f64) -> Score {
        Score(((score.clamp(0.0, 1.0) * Score::PARTS).round() as i64).max(i64::from(score > 0.0)))
    }

    /// As a number from 0 to 1.
    pub fn get(self) -> f64 {
        self.0 as f64 / Score::PARTS
    }
}

impl Amount for Score {
    #[inline]
    fn stored(self) -> i64 {
        self.0
    }

    #[inline]
    fn from_stored(stored: i64) -> Score {
        Score(stored)
    }
}

/// That a rule is on a list, such as that of the blocked rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listed;

impl Amount for Listed {
    fn stored(self) -> i64 {
        1
    }

    fn from_stored(_: i64) -> Listed {
        Listed
    }
}
