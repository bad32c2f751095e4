//! Writing facts in the order of their words, so that equal stores give equal files.

use std::cmp::Ordering;
use std::io::Write;

use entaildb_rule::fact_lines::FactLines;
use entaildb_rule::packed::{Kind, WordId};
use entaildb_rule::{Error, Format, Result, word};

use super::{FactFile, FactRows, Row, Shape};
use crate::{Snapshot, parallel};

/// Says why a fact holds, as the format has that: in JSON for JSON Lines, and otherwise as text.
pub type Explanation<'e> = &'e (dyn Fn(&Shape, &[u32]) -> Result<String> + Sync);

/// The rows that a thread formats at a time.
const ROWS_A_JOB: usize = 4096;

pub struct FactPrinter<'r, 'o> {
    snapshot: &'r Snapshot,
    format: Format,
    out: &'o mut (dyn Write + Send),
    threads: usize,
    /// The constants' ids in the order of their text, and each id's place there.
    by_text: Vec<u32>,
    ranks: Vec<u32>,
}

impl<'r, 'o> FactPrinter<'r, 'o> {
    /// Passes a printer to `print`, within the format's header and container.
    pub fn run(
        snapshot: &Snapshot,
        format: Format,
        is_explained: bool,
        threads: usize,
        out: impl Write + Send,
        print: impl FnOnce(&mut FactPrinter<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        let mut words: Vec<_> = snapshot.vocabulary.words(Kind::Constant).zip(0u32..).collect();
        words.sort_unstable();
        let by_text: Vec<_> = words.into_iter().map(|(_, id)| id).collect();
        let mut ranks = vec![0; by_text.len()];
        (0..).zip(&by_text).for_each(|(rank, &id)| ranks[id as usize] = rank);
        let columns = FactLines::columns(is_explained);
        format.encode(out, columns, |out| {
            out.write_all(format.header(columns).as_bytes()).map_err(Error::Output)?;
            print(&mut FactPrinter { snapshot, format, out, threads, by_text, ranks })?;
            out.flush().map_err(Error::Output)
        })
    }

    /// The order in which shapes are to be printed.
    pub fn compare(&self, a: &Shape, b: &Shape) -> Ordering {
        let vocabulary = &self.snapshot.vocabulary;
        let key = |shape: &Shape| {
            let roles = shape.roles.iter().map(|&role| vocabulary.bytes(role));
            let roles: Vec<_> = roles.map(|role| (word::role_rank(role), role)).collect();
            (vocabulary.bytes(shape.head), shape.negated, roles)
        };
        key(a).cmp(&key(b))
    }

    /// Prints rows that are in any order. Of equal ones it takes the best score. Gives their number.
    pub fn print(
        &mut self,
        shape: &Shape,
        mut parts: Vec<FactRows>,
        why: Option<Explanation<'_>>,
    ) -> Result<u64> {
        let FactPrinter { snapshot, format, out, by_text, ranks, threads } = self;
        let (threads, repeats) = (FactRows::threads_for(&parts, *threads), shape.repeats_a_role());
        let translate = |row: &mut [u32], table: &[u32]| {
            row[..shape.roles.len()].iter_mut().for_each(|word| *word = table[*word as usize]);
        };
        for row in parts.iter_mut().flat_map(FactRows::rows_mut) {
            translate(row, ranks);
            if repeats {
                shape.sort_within_roles(row);
            }
        }
        let sorted = FactRows::sorted(parts, threads)?;
        let vocabulary = &snapshot.vocabulary;
        let roles: Vec<_> = shape.roles.iter().map(|&role| vocabulary.text(role)).collect();
        let lines = FactLines::new(*format, shape.negated, vocabulary.text(shape.head), &roles);
        let mut jobs = (sorted.iter())
            .flat_map(|run| (0..run.len()).step_by(ROWS_A_JOB).map(move |first| (run, first)));
        let format_rows = |lines: &mut FactLines, (run, first): (&FactRows, usize)| {
            let (mut text, mut row) = (Vec::new(), Row::new());
            for (ranked, score) in run.iter().skip(first).take(ROWS_A_JOB) {
                row.clear();
                row.extend(ranked.iter().copied());
                translate(&mut row, by_text);
                let why = why.map(|why| why(shape, &shape.canonical(&row).1)).transpose()?;
                let words = row.iter().map(|&word| vocabulary.bytes(WordId(word)));
                lines.write(&mut text, words, score, why.as_deref());
            }
            snapshot.intact().map(|()| text)
        };
        let deliver = |text: Vec<u8>| out.write_all(&text).map_err(Error::Output);
        parallel::pipeline(&mut vec![lines; threads], |_| Ok(jobs.next()), format_rows, deliver)?;
        Ok(sorted.iter().map(|run| run.len() as u64).sum())
    }

    /// Prints the facts of a layer.
    pub fn print_files(&mut self, files: &[FactFile]) -> Result<()> {
        let mut tables: Vec<_> = files.iter().flat_map(FactFile::tables).collect();
        tables.sort_by(|a, b| self.compare(&a.shape, &b.shape));
        for same in tables.chunk_by(|a, b| a.shape == b.shape) {
            self.print(&same[0].shape, same.iter().map(|table| table.rows(0)).collect(), None)?;
        }
        self.snapshot.intact()
    }
}
