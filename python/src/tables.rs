//! Answering a table of clauses or of patterns on all cores, with a table.

use arrow_array::RecordBatch;
use arrow_array::builder::{ArrayBuilder, Float64Builder, Int64Builder, StringBuilder};
use entaildb::binding::{cores, pipeline};
use entaildb::facts::{Asker, Derivation};
use entaildb::query::Blank;
use entaildb::{Answer, Clause, Error, Pattern, Result, Searcher};
use pyo3::prelude::*;

use crate::arrow::{self, Batches, Rows, Stream, text};
use crate::errors::Outcome;
use crate::json::ask_options;
use crate::read::{Options, query_options, refuse_sentence};
use crate::watch::watched;

const CLAUSES_A_JOB: usize = 2048;
const QUESTIONS_A_JOB: usize = 64;
/// Room that is made for each clause at first: the usual top ten, of this many bytes each.
const CONCLUSIONS_A_CLAUSE: usize = 10;
const CONCLUSION_BYTES: usize = 40;
const LAYER_BYTES: usize = 8;

/// Says which row is at fault, if one is.
fn in_row(row: usize, error: Error) -> Error {
    match error {
        Error::Notation(_) | Error::Limit(_) | Error::Invalid(_) => Error::BadFile {
            file: format!("{}, row {row}", arrow::LABEL),
            cause: error.to_string(),
        },
        error => error,
    }
}

/// A table, the positions of its one or three columns that are asked, and its number of rows, or 0 if
/// that is not known.
pub type Table<'py> = (Bound<'py, PyAny>, Vec<usize>, u64);

/// A table has one column of notation, or a subject, a relation and an object.
enum Cells<'a> {
    Empty,
    Notation(&'a str),
    Triple([&'a str; 3]),
}

fn cells<'a>(rows: &'a Rows, columns: &[usize], row: usize) -> Cells<'a> {
    let cell = |column: usize| rows.cell(columns[column], row).trim();
    match columns.len() {
        1 if cell(0).is_empty() => Cells::Empty,
        1 => Cells::Notation(cell(0)),
        _ => match [0, 1, 2].map(cell) {
            ["", "", ""] => Cells::Empty,
            triple => Cells::Triple(triple),
        },
    }
}

/// Gives each worker some rows at a time, and keeps what they make of them in order.
fn answer_all<W: Send>(
    mut table: Stream,
    rows_a_job: usize,
    workers: &mut [W],
    work: impl Fn(&mut W, Rows) -> Result<RecordBatch> + Sync,
) -> Result<Vec<RecordBatch>> {
    let mut batches = Vec::new();
    let keep = |batch| {
        batches.push(batch);
        Ok(())
    };
    pipeline(workers, |_| table.next_rows(rows_a_job), work, keep).map(|()| batches)
}

struct Conclusions {
    row: Int64Builder,
    clause: StringBuilder,
    score: Float64Builder,
    layer: StringBuilder,
    count: Int64Builder,
    why: Option<StringBuilder>,
    notation: Vec<u8>,
}

impl Conclusions {
    fn new(room: usize, explain: bool) -> Conclusions {
        Conclusions {
            row: Int64Builder::with_capacity(room),
            clause: StringBuilder::with_capacity(room, room * CONCLUSION_BYTES),
            score: Float64Builder::with_capacity(room),
            layer: StringBuilder::with_capacity(room, room * LAYER_BYTES),
            count: Int64Builder::with_capacity(room),
            why: explain.then(StringBuilder::new),
            notation: Vec::new(),
        }
    }

    fn push(&mut self, row: usize, answer: &Answer<'_>) -> Result<()> {
        for conclusion in answer.iter() {
            self.notation.clear();
            conclusion.write_to(&mut self.notation);
            self.row.append_value(row as i64);
            self.clause.append_value(text(&self.notation));
            self.score.append_value(conclusion.score());
            self.layer.append_value(conclusion.layer());
            self.count.append_option(Some(conclusion.count() as i64).filter(|&count| count > 0));
            if let Some(why) = &mut self.why {
                let evidence = conclusion.explain()?;
                let chain: Vec<_> = evidence.chain.iter().map(|it| it.rule.to_string()).collect();
                let rule = || evidence.rule.to_string();
                why.append_value(if chain.is_empty() { rule() } else { chain.join("; ") });
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<RecordBatch> {
        let columns: [(_, &mut dyn ArrayBuilder); _] = [
            ("row", &mut self.row),
            ("clause", &mut self.clause),
            ("score", &mut self.score),
            ("layer", &mut self.layer),
            ("count", &mut self.count),
        ];
        arrow::batch(columns.into_iter().chain(self.why.as_mut().map(|why| ("why", why as _))))
    }
}

fn clause_of<'a>(reader: &entaildb::Reader, cells: Cells<'a>) -> Result<Option<Clause<'a>>> {
    Ok(match cells {
        Cells::Empty => None,
        Cells::Notation(text) => {
            refuse_sentence(reader, text).map_err(Error::Invalid)?;
            Some(Clause::parse(text)?)
        }
        Cells::Triple([subject, relation, object]) => {
            let given = [("subj", subject), ("obj", object)].into_iter();
            let given = given.filter(|(_, word)| !word.is_empty());
            Some(given.fold(Clause::new(relation), |clause, (role, word)| clause.with(role, word)))
        }
    })
}

fn query_rows(
    reader: &entaildb::Reader,
    searcher: &mut Searcher<'_>,
    rows: &Rows,
    columns: &[usize],
    explain: bool,
) -> Result<RecordBatch> {
    let (mut numbers, mut clauses) = (Vec::new(), Vec::new());
    for (row, number) in (0..rows.batch.num_rows()).zip(rows.first..) {
        let clause =
            clause_of(reader, cells(rows, columns, row)).map_err(|error| in_row(number, error))?;
        numbers.extend(clause.as_ref().map(|_| number));
        clauses.extend(clause);
    }
    let mut conclusions = Conclusions::new(clauses.len() * CONCLUSIONS_A_CLAUSE, explain);
    let mut outcome = Ok(());
    searcher.query_batch(&clauses, |position, answer| {
        if outcome.is_ok() {
            let pushed = answer.and_then(|answer| conclusions.push(numbers[position], answer));
            outcome = pushed.map_err(|error| in_row(numbers[position], error));
        }
    });
    outcome.and_then(|()| conclusions.finish())
}

pub fn query(reader: &entaildb::Reader, table: Table<'_>, options: Options) -> Outcome<Batches> {
    let ((table, columns, total), (options, explain)) = (table, query_options(options));
    let stream = Stream::new(&table)?;
    watched(table.py(), "querying", |gauge| {
        let searchers = (0..cores()).map(|_| reader.searcher(&options));
        let mut searchers = searchers.collect::<Result<Vec<_>>>()?;
        let batches = answer_all(stream, CLAUSES_A_JOB, &mut searchers, |searcher, rows| {
            gauge.set(rows.first as u64, total);
            query_rows(reader, searcher, &rows, &columns, explain)
        })?;
        Ok(Batches::new(&Conclusions::new(0, explain).finish()?, batches))
    })
}

#[derive(Default)]
struct Answers {
    row: Int64Builder,
    answer: StringBuilder,
    score: Float64Builder,
    why: Option<StringBuilder>,
}

impl Answers {
    fn new(explain: bool) -> Answers {
        Answers { why: explain.then(StringBuilder::new), ..Answers::default() }
    }

    fn push(&mut self, row: usize, asker: &mut Asker<'_, '_>, cells: Cells<'_>) -> Result<()> {
        let pattern = match cells {
            Cells::Empty => return Ok(()),
            Cells::Notation(text) => Pattern::parse_question(text)?,
            Cells::Triple(triple) => Blank::Asked.pattern(triple),
        };
        for answer in asker.ask(&pattern)?.iter() {
            self.row.append_value(row as i64);
            self.answer.append_value(answer.answer());
            self.score.append_value(answer.score());
            if let Some(why) = &mut self.why {
                let rules: Vec<_> = answer.explain()?.iter().map(Derivation::to_string).collect();
                why.append_value(rules.join("; "));
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<RecordBatch> {
        let columns: [(_, &mut dyn ArrayBuilder); _] =
            [("row", &mut self.row), ("answer", &mut self.answer), ("score", &mut self.score)];
        arrow::batch(columns.into_iter().chain(self.why.as_mut().map(|why| ("why", why as _))))
    }
}

pub fn ask(reader: &entaildb::Reader, table: Table<'_>, options: &str) -> Outcome<Batches> {
    let (table, columns, total) = table;
    let (stream, options) = (Stream::new(&table)?, ask_options(options)?);
    watched(table.py(), "asking", |gauge| {
        let (facts, explain) = (reader.facts(&options)?, options.infer.explain);
        let mut askers: Vec<_> = (0..options.infer.threads.max(1)).map(|_| facts.asker()).collect();
        let batches = answer_all(stream, QUESTIONS_A_JOB, &mut askers, |asker, rows| {
            gauge.set(rows.first as u64, total);
            let mut answers = Answers::new(explain);
            for (row, number) in (0..rows.batch.num_rows()).zip(rows.first..) {
                let pushed = answers.push(number, asker, cells(&rows, &columns, row));
                pushed.map_err(|error| in_row(number, error))?;
            }
            answers.finish()
        })?;
        Ok(Batches::new(&Answers::new(explain).finish()?, batches))
    })
}
