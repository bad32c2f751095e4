//! Facts, as tables of word ids.
//!
//! Facts with one polarity, head and list of roles have one [`Shape`], and are the rows of one
//! [`Table`]. A table is sorted once for each of its columns, so the rows with a given word in any
//! role are one run. A [`FactFile`] is such tables, mapped; inference makes more in memory.

mod column;
mod file;
mod print;
mod rows;
mod table;

use entaildb_rule::Clause;
use entaildb_rule::packed::{HeadId, RoleId, WordId};
use smallvec::SmallVec;

use crate::Vocabulary;

pub use column::Column;
pub use file::{FactFile, FactsInfo, encode};
pub use print::{Explanation, FactPrinter};
pub use rows::FactRows;
pub use table::Table;

/// The word ids of one fact, in the order of its shape's roles.
pub type Row = SmallVec<[u32; 6]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub head: HeadId,
    pub negated: bool,
    /// In printed order. The words of a repeated role differ, and are in the order of their ids.
    pub roles: SmallVec<[RoleId; 4]>,
}

impl Shape {
    /// The words in a row. A fact with no arguments has one that means nothing, so that its table
    /// has a column too.
    pub fn width(&self) -> usize {
        self.roles.len().max(1)
    }

    pub fn repeats_a_role(&self) -> bool {
        self.roles.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// Sorts the words of each repeated role.
    pub fn sort_within_roles(&self, mut row: &mut [u32]) {
        for same in self.roles.chunk_by(|a, b| a == b) {
            let (words, rest) = row.split_at_mut(same.len());
            words.sort_unstable();
            row = rest;
        }
    }

    /// The shape and row of the fact with these words, in which an argument given twice counts once.
    pub fn canonical(&self, words: &[u32]) -> (Shape, Row) {
        let mut row = Row::from_slice(words);
        self.sort_within_roles(&mut row);
        let mut arguments: SmallVec<[_; 6]> = self.roles.iter().copied().zip(row).collect();
        arguments.dedup();
        let (roles, mut row): (_, Row) = arguments.into_iter().unzip();
        row.resize(row.len().max(1), 0);
        (Shape { roles, ..*self }, row)
    }

    /// A row in words.
    pub fn clause<'v>(&self, row: &[u32], vocabulary: &'v Vocabulary) -> Clause<'v> {
        let mut arguments: Vec<_> = (self.roles.iter().zip(row))
            .map(|(&role, &word)| {
                (vocabulary.text(role).into(), vocabulary.text(WordId(word)).into())
            })
            .collect();
        arguments.chunk_by_mut(|(a, _), (b, _)| a == b).for_each(<[_]>::sort_unstable);
        Clause { negated: self.negated, head: vocabulary.text(self.head).into(), arguments }
    }
}
