//! Answering a file of clauses or of patterns on all cores, in order.

use std::borrow::Cow;
use std::io::{Read, Write};

use entaildb_index::parallel;
use entaildb_index::query::{Answer, QueryOptions};
use entaildb_rule::files::fields::fields;
use entaildb_rule::files::lines::{self, Flaw, Lines, encoding_named};
use entaildb_rule::files::source::{Source, unreadable};
use entaildb_rule::{Clause, Error, Pattern, Result, Term};

use crate::facts::{Asker, FactAnswers, Facts};
use crate::{Reader, Searcher};

/// One line of a file of clauses, and what came of it.
pub struct QueryLine<'a> {
    /// Counting from 1.
    pub number: u64,
    /// The line's text.
    pub text: &'a str,
    /// `None` for a blank line. An error concerns this line alone.
    pub outcome: Result<Option<&'a Answer<'a>>>,
}

/// One line of a file of patterns, and what came of it.
pub struct QuestionLine<'a, 'r> {
    /// The line's text.
    pub text: &'a str,
    /// `None` for a blank line. An error concerns this line alone.
    pub outcome: Result<Option<FactAnswers<'a, 'r>>>,
}

/// What an empty subject or object stands for, in a table of triples.
#[derive(Clone, Copy, PartialEq)]
pub enum Blank {
    /// The clause has no such argument.
    Absent,
    /// It is what the question asks for.
    Asked,
}

impl Blank {
    /// The pattern of a subject, a relation and an object.
    pub fn pattern<'a>(self, [subject, relation, object]: [&'a str; 3]) -> Pattern<'a> {
        let (mut pattern, mut variables) = (Pattern::new(relation), (0..).map(Term::Variable));
        for (role, word) in [("subj", subject), ("obj", object)] {
            let term = match word {
                "" | "?" if self == Blank::Asked => variables.next(),
                "" => None,
                word => Some(Term::constant(word)),
            };
            pattern = term.into_iter().fold(pattern, |pattern, term| pattern.with(role, term));
        }
        pattern
    }
}

/// A stream of clauses or of patterns, one a line. It may be compressed and encoded as a rule file may.
/// It may be Parquet too, with a `clause` or `question` column, or `subject`, `relation` and `object`.
pub struct QueryFile {
    name: String,
    lines: Lines,
}

/// Lines answered at a time, so that their output stays in cache.
const CLAUSES_A_JOB: usize = 1024;
const QUESTIONS_A_JOB: usize = 64;

/// Some whole lines of a file.
struct Job<'a> {
    name: &'a str,
    first: u64,
    chunk: &'a [u8],
}

impl QueryFile {
    /// Starts to read a stream. Errors call it `name`.
    pub fn new(
        name: &str,
        stream: impl Read + Send + 'static,
        encoding: Option<&str>,
    ) -> Result<Self> {
        let encoding = encoding.map(encoding_named).transpose()?;
        let source = Source::new(Box::new(stream)).map_err(|error| unreadable(name, &error))?;
        Ok(QueryFile { name: name.to_owned(), lines: Lines::new(source, encoding) })
    }

    /// The same with a line for each row, if it is a table.
    #[cfg_attr(not(feature = "parquet"), expect(unused_mut, unused_variables))]
    fn in_lines(mut self, blank: Blank) -> Result<Self> {
        #[cfg(feature = "parquet")]
        if self.lines.source.is_parquet() {
            let copy = self.lines.source.spool(&self.name, &std::env::temp_dir())?;
            let rows = crate::query_rows::RowLines::new(&self.name, copy, blank)?;
            return QueryFile::new(&self.name, rows, None);
        }
        Ok(self)
    }

    /// Passes on the lines as they come, less a spreadsheet's quotes, for a caller that has another use for them. An error
    /// among them concerns its line alone.
    pub fn for_each_batch(
        mut self,
        mut visit: impl FnMut(Vec<Result<Cow<'_, str>>>) -> Result<()>,
    ) -> Result<()> {
        self = self.in_lines(Blank::Asked)?;
        let mut chunk = Vec::new();
        while let Some(first) = self.lines.next_text(&self.name, &mut chunk, 0)? {
            let lines = (first..).zip(lines::split(&chunk));
            let lines = lines
                .map(|(number, (_, line))| line.map_err(|flaw| flaw.in_file(&self.name, number)));
            visit(lines.map(|line| Ok(cell(line?).unwrap_or_default().1)).collect())?;
        }
        Ok(())
    }

    /// Answers every line. `render` appends a line's output, and runs on many threads; `out` gets
    /// it in order, and as soon as it is ready, so that a line typed into a pipe is answered at once.
    pub fn answer(
        self,
        reader: &Reader,
        options: &QueryOptions,
        render: impl Fn(QueryLine<'_>, &mut Vec<u8>) -> Result<()> + Sync,
        out: impl Write + Send,
    ) -> Result<()> {
        let searchers = (0..parallel::cores()).map(|_| reader.searcher(options));
        self.in_lines(Blank::Absent)?.run(
            searchers.collect::<Result<_>>()?,
            CLAUSES_A_JOB,
            out,
            |searcher, job, output| answer_lines(searcher, job, |line| render(line, output)),
        )
    }

    /// The same for a file of patterns, which are asked of some facts.
    pub fn ask(
        self,
        facts: &Facts<'_>,
        threads: usize,
        render: impl Fn(QuestionLine<'_, '_>, &mut Vec<u8>) -> Result<()> + Sync,
        out: impl Write + Send,
    ) -> Result<()> {
        let askers = (0..threads.max(1)).map(|_| facts.asker()).collect();
        self.in_lines(Blank::Asked)?.run(askers, QUESTIONS_A_JOB, out, |asker, job, output| {
            ask_lines(asker, job, |line| render(line, output))
        })
    }

    fn run<S: Send>(
        self,
        workers: Vec<S>,
        lines_a_job: usize,
        mut out: impl Write + Send,
        work: impl Fn(&mut S, Job<'_>, &mut Vec<u8>) -> Result<()> + Sync,
    ) -> Result<()> {
        let QueryFile { name, mut lines } = self;
        let mut workers: Vec<_> = workers.into_iter().map(|worker| (worker, Vec::new())).collect();
        let (mut chunk, mut taken, mut number) = (Vec::new(), 0, 1);
        parallel::pipeline(
            &mut workers,
            |(_, job)| {
                if taken == chunk.len() {
                    let Some(first) = lines.next_text(&name, &mut chunk, 0)? else {
                        return Ok(None);
                    };
                    (taken, number) = (0, first);
                }
                let last = memchr::memchr_iter(b'\n', &chunk[taken..]).nth(lines_a_job - 1);
                job.clear();
                job.extend_from_slice(&chunk[taken..last.map_or(chunk.len(), |at| taken + at + 1)]);
                taken += job.len();
                number += lines_a_job as u64;
                Ok(Some(number - lines_a_job as u64))
            },
            |(worker, job), first| {
                let mut output = Vec::with_capacity(job.len() * 32);
                work(worker, Job { name: &name, first, chunk: job }, &mut output).map(|()| output)
            },
            |output| out.write_all(&output).and_then(|()| out.flush()).map_err(Error::Output),
        )
    }
}

/// The clause of a line, less the quotes that a spreadsheet puts around it and any empty cells.
fn cell(line: &str) -> Option<(usize, Cow<'_, str>)> {
    if lines::is_empty_row(line) {
        return None;
    }
    let alone = |separator| {
        let mut cells = fields(line, separator);
        let first = cells.next()?.ok().filter(|first| first.at > 0)?;
        cells.all(|it| it.is_ok_and(|it| it.is_blank())).then(|| (first.at, first.text()))
    };
    let quoted =
        line.trim_start().starts_with('"').then(|| b"\t;,".iter().copied().find_map(alone));
    Some(quoted.flatten().unwrap_or((0, line.into())))
}

fn answer_lines(
    searcher: &mut Searcher<'_>,
    Job { name, first, chunk }: Job<'_>,
    mut render: impl FnMut(QueryLine<'_>) -> Result<()>,
) -> Result<()> {
    let lines: Vec<_> = lines::split(chunk)
        .map(|(bytes, text)| (bytes, text.map(|text| (text, cell(text)))))
        .collect();
    let mut flaws = Vec::with_capacity(lines.len());
    // Lines without a clause are asked all the same, as an empty one, to keep the positions equal.
    let clauses: Vec<_> = (lines.iter())
        .map(|(_, line)| {
            let parsed = match line {
                Err(flaw) => Err(Some(flaw.clone())),
                Ok((_, None)) => Err(None),
                Ok((_, Some((at, text)))) => Clause::parse(text).map_err(|error| {
                    Some(Flaw { column: at + error.column, cause: error.problem.to_string() })
                }),
            };
            flaws.push(parsed.as_ref().err().cloned());
            parsed.unwrap_or_default()
        })
        .collect();
    let mut result = Ok(());
    searcher.query_batch(&clauses, |position, answer| {
        let (number, (bytes, line)) = (first + position as u64, &lines[position]);
        let bad = |flaw: Flaw| flaw.in_file(name, number);
        let outcome = match (flaws[position].take(), answer) {
            _ if result.is_err() => return,
            (Some(flaw), _) => flaw.map(bad).map_or(Ok(None), Err),
            (None, Ok(answer)) => Ok(Some(answer)),
            (None, Err(Error::Notation(error))) => {
                Err(bad(Flaw { column: 1, cause: error.problem.to_string() }))
            }
            (None, Err(Error::Limit(cause))) => Err(bad(Flaw { column: 1, cause })),
            (None, Err(fatal)) => return result = Err(fatal),
        };
        let text = match line {
            Ok((_, Some((_, cell)))) => Cow::Borrowed(&**cell),
            Ok((text, None)) => Cow::Borrowed(*text),
            Err(_) => String::from_utf8_lossy(&bytes[..bytes.len().min(200)]),
        };
        result = render(QueryLine { number, text: &text, outcome });
    });
    result
}

fn ask_lines(
    asker: &mut Asker<'_, '_>,
    job: Job<'_>,
    mut render: impl FnMut(QuestionLine<'_, '_>) -> Result<()>,
) -> Result<()> {
    for (number, (_, line)) in (job.first..).zip(lines::split(job.chunk)) {
        let bad = |flaw: Flaw| flaw.in_file(job.name, number);
        let (at, text) = line.as_ref().ok().and_then(|line| cell(line)).unwrap_or_default();
        let asked = (!text.is_empty()).then(|| asker.ask(&Pattern::parse_question(&text)?));
        let outcome = match (line, asked.transpose()) {
            (Err(flaw), _) => Err(bad(flaw)),
            (_, Err(Error::Notation(error))) => {
                Err(bad(Flaw { column: at + error.column, cause: error.problem.to_string() }))
            }
            (_, Err(Error::Limit(cause) | Error::Invalid(cause))) => Err(bad(Flaw::new(cause))),
            (_, answers) => Ok(answers?),
        };
        render(QuestionLine { text: &text, outcome })?;
    }
    Ok(())
}
