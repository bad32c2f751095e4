//! Giving a pattern's variables the clause's words.

use entaildb_rule::limits::PATTERN_ARGUMENTS;
use entaildb_rule::packed::Frame;

use super::question::{ArgumentSet, Question, positions};

/// Every way to bind a frame. No role has two variables, so each variable chooses on its own.
#[derive(Default)]
pub(super) struct Bindings {
    /// The arguments that each variable may take.
    options: [ArgumentSet; PATTERN_ARGUMENTS],
    /// The one that it takes now.
    pub chosen: [u8; PATTERN_ARGUMENTS],
    /// The variables of the frame, as bits.
    pub bound: u32,
    /// The first argument that the frame's first role could take.
    pub first_argument: u8,
    /// The variables with more than one option.
    ambiguous: u32,
    /// The arguments that the pattern has as constants.
    constants: ArgumentSet,
}

impl Bindings {
    /// Starts at the first binding of `frame` to the arguments that are not `constants`. Gives
    /// the number of arguments left over, or `None` if there is no binding.
    #[inline(always)]
    pub fn fit(
        &mut self,
        question: &Question,
        frame: Frame<'_>,
        constants: ArgumentSet,
    ) -> Option<usize> {
        (self.bound, self.ambiguous, self.constants) = (0, 0, constants);
        let mut taken = constants.count_ones() as usize;
        for (role, variable) in frame {
            let (bit, variable) = (1 << variable, usize::from(variable));
            let mut options = question.those(|given| given.role == role) & !constants;
            if self.bound == 0 {
                self.first_argument = options.trailing_zeros() as u8;
            } else if self.bound & bit != 0 {
                let word = |position: usize| question.arguments[position].word;
                let agrees =
                    |&earlier: &usize| positions(options).any(|it| word(it) == word(earlier));
                options = positions(self.options[variable]).filter(agrees).map(|it| 1 << it).sum();
            }
            if options == 0 {
                return None;
            }
            self.options[variable] = options;
            self.chosen[variable] = options.trailing_zeros() as u8;
            self.bound |= bit;
            self.ambiguous |= if options & (options - 1) == 0 { 0 } else { bit };
            taken += 1;
        }
        question.arguments.len().checked_sub(taken)
    }

    /// The arguments that the current binding of `frame` leaves over.
    pub fn left_over(&self, question: &Question, frame: Frame<'_>) -> ArgumentSet {
        frame.into_iter().fold(question.all() & !self.constants, |left, (role, variable)| {
            let word = question.arguments[usize::from(self.chosen[usize::from(variable)])].word;
            left & !question.those(|given| (given.role, given.word) == (role, word))
        })
    }

    /// Moves to the next binding in the order of the words, varying only the variables that make a
    /// difference to `produced`. False after the last.
    #[inline(always)]
    pub fn advance(&mut self, produced: Frame<'_>) -> bool {
        if self.ambiguous == 0 {
            return false;
        }
        let varying =
            self.ambiguous & if produced.carries() { u32::MAX } else { produced.variables() };
        for variable in (0..PATTERN_ARGUMENTS).rev().filter(|variable| varying >> variable & 1 == 1)
        {
            let options = self.options[variable];
            let later =
                options & ArgumentSet::MAX.unbounded_shl(u32::from(self.chosen[variable]) + 1);
            self.chosen[variable] = if later == 0 { options } else { later }.trailing_zeros() as u8;
            if later != 0 {
                return true;
            }
        }
        false
    }
}
