//! Renumbering variables, which is all that it takes to compose two packed rules.
//!
//! Rules with marks are never composed, and must not come here.

use crate::limits::PATTERN_ARGUMENTS;
use crate::packed::{Frame, Marks, PackedPattern, PackedRule};

/// Gives variables new numbers in the order in which they are first met.
#[derive(Clone, Copy, Default)]
pub struct Numbering {
    /// The old number of each new one.
    old: [u8; PATTERN_ARGUMENTS],
    len: usize,
}

impl Numbering {
    /// The one that gives each variable its own number.
    pub fn unchanged() -> Self {
        Numbering { old: std::array::from_fn(|number| number as u8), len: PATTERN_ARGUMENTS }
    }

    /// The numbering under which a frame is an antecedent's.
    #[inline]
    pub fn of(frame: Frame<'_>) -> Self {
        let mut numbering = Numbering::default();
        frame.into_iter().for_each(|(_, variable)| _ = numbering.assign(variable));
        numbering
    }

    #[inline]
    pub fn get(&self, old: u8) -> Option<u8> {
        self.old[..self.len].iter().position(|&known| known == old).map(|new| new as u8)
    }

    #[inline]
    pub fn assign(&mut self, old: u8) -> u8 {
        self.get(old).unwrap_or_else(|| {
            self.len = PATTERN_ARGUMENTS.min(self.len + 1);
            self.old[self.len - 1] = old;
            self.len as u8 - 1
        })
    }

    /// Appends a pattern under the new numbers. False if one of its variables has none.
    pub fn apply(&self, pattern: PackedPattern<'_>, out: &mut Vec<u8>) -> bool {
        let mut complete = true;
        relabel(pattern, out, |old| {
            let new = self.get(old);
            complete &= new.is_some();
            new.unwrap_or(0)
        });
        complete
    }

    /// Appends a pattern under the old numbers.
    pub fn undo(&self, pattern: PackedPattern<'_>, out: &mut Vec<u8>) {
        relabel(pattern, out, |new| self.old[usize::from(new)]);
    }
}

#[inline]
fn relabel(pattern: PackedPattern<'_>, out: &mut Vec<u8>, mut rename: impl FnMut(u8) -> u8) {
    let (mut renamed, mut len) = ([Default::default(); PATTERN_ARGUMENTS], 0);
    for (place, (role, variable)) in renamed.iter_mut().zip(pattern.frame) {
        (*place, len) = ((role, rename(variable)), len + 1);
    }
    out.extend_from_slice(pattern.key.0);
    Frame::write(out, Marks::empty(), renamed[..len].iter().copied());
}

/// Appends a consequent as the antecedent of the rules that can follow it.
pub fn as_antecedent(consequent: PackedPattern<'_>, out: &mut Vec<u8>) -> Numbering {
    let numbering = Numbering::of(consequent.frame);
    numbering.apply(consequent, out);
    numbering
}

/// Whether a rule may come second in a composition: each of its variables is a link.
#[inline]
pub fn can_follow(rule: PackedRule<'_>) -> bool {
    rule.antecedent.frame.variables() == rule.consequent.frame.variables()
}

/// Whether the two are the same pattern but for the numbers of their variables.
#[inline]
pub fn is_renaming(a: PackedPattern<'_>, b: PackedPattern<'_>) -> bool {
    let canonical = |frame| {
        let mut numbering = Numbering::default();
        Frame::into_iter(frame).map(move |(role, variable)| (role, numbering.assign(variable)))
    };
    a.key.0 == b.key.0 && (a.frame.0 == b.frame.0 || canonical(a.frame).eq(canonical(b.frame)))
}
