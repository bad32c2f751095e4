//! Finding the rows that fit a rule's premises, by nested loops over sorted columns.

use std::ops::Range;

use entaildb_index::facts::{Column, Row, Shape};
use smallvec::SmallVec;

use super::known::{Dropped, Tier};

/// The place of a word that a join has found, or was given.
pub type Register = u16;

/// What a join does with one column of a row.
#[derive(Clone, Copy)]
pub enum Op {
    Bind(Register),
    Check(Register),
    Skip,
}

/// One table that a premise reads, through one of its columns.
pub struct Access<'k, 'r> {
    pub tier: &'k Tier<'r>,
    pub number: usize,
    pub column: &'k Column<'r>,
    /// For that column. A check is a lookup, and anything else a scan.
    pub key: Op,
    pub others: SmallVec<[Op; 4]>,
    /// The words that the first of the other columns must have.
    pub prefix: SmallVec<[Register; 4]>,
}

pub struct Stage<'k, 'r> {
    /// Its position in the rule.
    pub premise: usize,
    pub accesses: Vec<Access<'k, 'r>>,
    /// The variables that it binds, among [`Join::distinct`].
    pub newly_bound: Range<usize>,
}

pub struct Join<'k, 'r> {
    pub stages: Vec<Stage<'k, 'r>>,
    /// As they are at the start.
    pub registers: Vec<u32>,
    /// The registers whose words must differ, in the order in which they are bound.
    pub distinct: Vec<Register>,
    /// From this stage on neither the conclusion nor its score can change, so one fit is enough.
    pub decided: usize,
    /// Of the conclusion. The words of a repeated role may be equal, and in any order.
    pub shape: Shape,
    pub conclusion: SmallVec<[Register; 4]>,
    pub dropped: Dropped,
    pub score: f64,
}

/// The row that a stage stands at.
#[derive(Clone, Copy, Default)]
struct Place {
    access: usize,
    word: u32,
    row: usize,
}

/// One of several equal parts of a join's first scan.
#[derive(Clone, Copy)]
pub struct Part {
    pub number: usize,
    pub of: usize,
}

impl Part {
    pub const WHOLE: Part = Part { number: 0, of: 1 };
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Missed,
    Found,
    Stopped,
}

/// A join as it runs.
pub struct Run<'j, 'k, 'r> {
    join: &'j Join<'k, 'r>,
    registers: Vec<u32>,
    places: SmallVec<[Place; 4]>,
    part: Part,
    /// Derivations that score less are not followed.
    floor: f64,
    /// Only so many stages run.
    stages: usize,
    /// The rows that may still be read.
    allowance: u64,
}

impl<'k, 'r> Join<'k, 'r> {
    fn start(&self, part: Part, floor: f64, allowance: u64) -> Run<'_, 'k, 'r> {
        let (registers, stages) = (self.registers.clone(), self.stages.len());
        Run {
            join: self,
            registers,
            places: smallvec::smallvec![Place::default(); stages],
            part,
            floor,
            stages,
            allowance,
        }
    }

    /// Passes on each derivation with its score, for as long as `visit` is true and the allowance of rows
    /// lasts. False if it has stopped early.
    pub fn run(
        &self,
        part: Part,
        floor: f64,
        allowance: &mut u64,
        mut visit: impl FnMut(&Run<'_, 'k, 'r>, f64) -> bool,
    ) -> bool {
        let mut run = self.start(part, floor, *allowance);
        let is_whole = !run.are_distinct(0..self.stages[0].newly_bound.start)
            || run.stage(0, self.score, &mut visit) != Outcome::Stopped;
        *allowance = run.allowance;
        is_whole
    }

    /// The rows of the tables that a stage reads.
    pub fn rows(&self, stage: usize) -> usize {
        self.stages[stage].accesses.iter().map(|access| access.tier.table.len).sum()
    }

    /// Whether the first two stages alone would read more than so many rows. It reads only the first's.
    pub fn is_larger_than(&self, limit: u64) -> bool {
        if self.decided < 2 || (self.rows(0) as u64).saturating_mul(self.rows(1) as u64) <= limit {
            return false;
        }
        let (mut run, mut pairs) = (Run { stages: 1, ..self.start(Part::WHOLE, 0.0, u64::MAX) }, 0);
        run.stage(0, self.score, &mut |run: &Run<'_, '_, '_>, _| {
            for access in &self.stages[1].accesses {
                pairs += match access.key {
                    Op::Check(key) => run.narrow(access, access.column.rows(run.word(key))).len(),
                    _ => access.column.len(),
                } as u64;
            }
            pairs <= limit
        }) == Outcome::Stopped
    }
}

impl<'k, 'r> Run<'_, 'k, 'r> {
    #[inline]
    fn word(&self, register: Register) -> u32 {
        self.registers[usize::from(register)]
    }

    /// The words of the conclusion.
    #[inline]
    pub fn conclusion(&self) -> impl Iterator<Item = u32> {
        self.join.conclusion.iter().map(|&register| self.word(register))
    }

    /// The conclusion as a fact.
    pub fn fact(&self) -> (Shape, Row) {
        self.join.shape.canonical(&self.conclusion().collect::<Row>())
    }

    /// The fact that fits each premise, in the rule's order, with its tier and its score.
    pub fn premises(&self) -> Vec<(&'k Tier<'r>, Row, f64)> {
        let mut stages: Vec<_> = self.join.stages.iter().zip(&self.places).collect();
        stages.sort_by_key(|(stage, _)| stage.premise);
        let facts = stages.into_iter().map(|(stage, place)| {
            let Access { tier, number, column, .. } = stage.accesses[place.access];
            (
                tier,
                tier.table.row(number, place.word, place.row),
                tier.weight * column.score(place.row),
            )
        });
        facts.collect()
    }

    #[inline]
    fn are_distinct(&self, newly_bound: Range<usize>) -> bool {
        let order = &self.join.distinct;
        order.is_empty()
            || newly_bound
                .into_iter()
                .all(|new| order[..new].iter().all(|&old| self.word(old) != self.word(order[new])))
    }

    #[inline]
    fn apply(&mut self, op: Op, word: u32) -> bool {
        match op {
            Op::Bind(register) => self.registers[usize::from(register)] = word,
            Op::Check(register) => return self.word(register) == word,
            Op::Skip => {}
        }
        true
    }

    #[inline]
    fn narrow(&self, access: &Access<'_, '_>, rows: Range<usize>) -> Range<usize> {
        if access.prefix.is_empty() || rows.is_empty() {
            return rows;
        }
        access.column.narrow(rows, &access.prefix.iter().map(|&it| self.word(it)).collect::<Row>())
    }

    fn stage(
        &mut self,
        stage: usize,
        score: f64,
        visit: &mut impl FnMut(&Self, f64) -> bool,
    ) -> Outcome {
        let (join, mut outcome) = (self.join, Outcome::Missed);
        let Part { number: part, of: parts } = if stage == 0 { self.part } else { Part::WHOLE };
        for (number, access) in join.stages[stage].accesses.iter().enumerate() {
            let (column, words) = (access.column, access.column.words.len());
            let positions = match access.key {
                Op::Check(key) => column
                    .position(self.word(key))
                    .filter(|_| part == 0)
                    .map_or(0..0, |at| at..at + 1),
                _ if parts == 1 => 0..words,
                _ => words * part / parts..words * (part + 1) / parts,
            };
            for position in positions {
                let word = column.words[position];
                self.apply(access.key, word);
                let rows = self.narrow(access, column.rows_at(position));
                for row in rows {
                    let Some(allowance) = self.allowance.checked_sub(1) else {
                        return Outcome::Stopped;
                    };
                    self.allowance = allowance;
                    let score = score * (access.tier.weight * column.score(row));
                    let fits = access
                        .others
                        .iter()
                        .zip(column.others(row))
                        .all(|(&op, &word)| self.apply(op, word));
                    if !fits
                        || score < self.floor
                        || !self.are_distinct(join.stages[stage].newly_bound.clone())
                    {
                        continue;
                    }
                    self.places[stage] = Place { access: number, word, row };
                    let further = match stage + 1 < self.stages {
                        true => self.stage(stage + 1, score, visit),
                        false if visit(self, score) => Outcome::Found,
                        false => Outcome::Stopped,
                    };
                    match further {
                        Outcome::Missed => {}
                        Outcome::Found if stage < join.decided => outcome = Outcome::Found,
                        _ => return further,
                    }
                }
            }
        }
        outcome
    }
}
