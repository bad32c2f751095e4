//! The facts of one shape.

use std::sync::OnceLock;

use entaildb_rule::{Error, Result};

use super::file::Placement;
use super::{Column, FactRows, Row, Shape};
use crate::parallel;

pub struct Table<'a> {
    pub shape: Shape,
    pub len: usize,
    /// Whether any fact scores less than 1.
    pub is_scored: bool,
    /// Each is mapped, or sorted from the first, when it is first needed.
    columns: Box<[OnceLock<Column<'a>>]>,
    placement: Option<Placement<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn mapped(shape: Shape, placement: Placement<'a>) -> Self {
        let columns = (0..shape.width()).map(|_| OnceLock::new()).collect();
        let (len, is_scored) = (placement.rows, placement.is_scored);
        Table { shape, len, is_scored, columns, placement: Some(placement) }
    }

    /// Of what [`FactRows::sorted`] gives.
    pub fn new(shape: Shape, sorted: Vec<FactRows>) -> Result<Self> {
        let len = sorted.iter().map(FactRows::len).sum();
        if len > u32::MAX as usize {
            return Err(Error::Limit("one relation is past the limit of 4 billion facts".into()));
        }
        let first = Column::of(sorted, shape.width());
        let is_scored = !first.scores.is_empty();
        let others = (1..shape.width()).map(|_| OnceLock::new());
        let columns = [OnceLock::from(first)].into_iter().chain(others).collect();
        Ok(Table { shape, len, is_scored, columns, placement: None })
    }

    /// The facts of some tables of one shape, each with its best score.
    pub fn merged<'t, 'm: 't>(
        shape: Shape,
        tables: impl Iterator<Item = &'t Table<'m>>,
        threads: usize,
    ) -> Result<Self> {
        Table::new(shape, FactRows::sorted(tables.map(|table| table.rows(0)).collect(), threads)?)
    }

    #[inline]
    pub fn column(&self, number: usize) -> &Column<'a> {
        self.columns[number].get_or_init(|| match &self.placement {
            Some(placement) => placement.column(number, self.shape.width()),
            None => {
                // Sorting has no way to fail.
                let sorted = FactRows::sorted(vec![self.rows(number)], parallel::cores());
                Column::of(sorted.unwrap_or_default(), self.shape.width())
            }
        })
    }

    /// The heap that it takes once all its columns are sorted.
    pub fn heap_bytes(&self) -> usize {
        if self.placement.is_some() { 0 } else { self.column(0).bytes() * self.columns.len() }
    }

    /// All rows, with the word of one column moved to the front.
    pub fn rows(&self, front: usize) -> FactRows {
        let (column, mut rows) = (self.column(0), FactRows::new(self.shape.width()));
        for (position, &word) in column.words.iter().enumerate() {
            for row in column.rows_at(position) {
                rows.push(
                    [word].into_iter().chain(column.others(row).iter().copied()),
                    column.score(row),
                );
            }
        }
        rows.rows_mut().for_each(|row| row[..=front].rotate_right(1));
        rows
    }

    /// A row, given by its place in one column and its word there.
    pub fn row(&self, column: usize, word: u32, row: usize) -> Row {
        let mut words = Row::from_slice(self.column(column).others(row));
        words.insert(column, word);
        words
    }

    /// A fact's score, if the table has it.
    #[inline]
    pub fn score(&self, row: &[u32]) -> Option<f64> {
        let column = self.column(0);
        column.narrow(column.rows(row[0]), &row[1..]).next().map(|found| column.score(found))
    }
}
