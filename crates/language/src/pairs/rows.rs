//! Pairs that are the rows of a table.

use entaildb_rule::files::Input;
use entaildb_rule::files::lines::{Flaw, Lines};
use entaildb_rule::files::table::{Cells, Row, Schema, Table};
use entaildb_rule::{Error, Result};

use super::{Form, PairOptions, Raw, Side};

/// The names of each column, in lower case, the preferred first.
const PREMISE: &[&str] =
    &["sentence_a_ja", "sentence_a", "sentence1", "premise", "context", "text", "t"];
const HYPOTHESIS: &[&str] =
    &["sentence_b_ja", "sentence_b", "sentence2", "hypothesis", "hypo", "h"];
const LABEL: &[&str] = &[
    "entailment_label_ja",
    "entailment_judgment",
    "entailment_label",
    "gold_label",
    "label",
    "entailment",
];
const ID: &[&str] = &["pair_id", "pairid", "id", "uid", "index", "idx"];
const TASK: &[&str] = &["task"];
const LANGUAGE: &[&str] = &["language"];

const SCHEMA: Schema = Schema {
    is_header: |names| {
        [PREMISE, HYPOTHESIS].iter().all(|side| names.iter().any(|name| side.contains(&&name[..])))
    },
    unnamed: &["premise", "hypothesis", "label"],
};

/// One row of a [`PairFile`].
pub struct PairLine {
    /// The line on which it starts.
    pub number: u64,
    /// The premise and the hypothesis; `None` for an empty line. An error concerns this row alone.
    pub pair: Result<Option<[String; 2]>>,
}

/// A table of premises and hypotheses, read as it arrives: TSV, CSV, JSON Lines or Parquet.
pub struct PairFile {
    name: String,
    lines: Lines,
    table: Table,
    first: Option<Side>,
    /// Whether each side is `argument,predicate,argument`. The first rows settle it.
    has_triples: Option<bool>,
}

impl PairFile {
    /// Of the options, `encoding` and `first` apply.
    pub fn open(input: impl Into<Input>, options: &PairOptions) -> Result<PairFile> {
        let (name, mut lines) = input.into().into_lines(options.encoding.as_deref())?;
        if Form::of(&name, &mut lines, 0)? != Form::Table {
            let cause = "this is XML or CoNLL-U, which `rte` reads; here the pairs must be a table";
            return Err(Error::bad_file(&name, cause));
        }
        Ok(PairFile::new(name, lines, options))
    }

    pub(super) fn new(name: String, lines: Lines, options: &PairOptions) -> PairFile {
        PairFile { name, lines, table: Table::new(SCHEMA), first: options.first, has_triples: None }
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rows that have arrived since the last call, or `None` at the end. Any other column, such
    /// as a label, is passed over. Empty lines are given only if there is no header, where they keep
    /// the answers beside their lines.
    pub fn next_lines(&mut self) -> Result<Option<Vec<PairLine>>> {
        let Some(mut rows) = self.table.next_rows(&self.name, &mut self.lines)? else {
            return Ok(None);
        };
        rows.retain(|row| !self.table.has_names() || !matches!(row.cells, Ok(None)));
        self.examine(&rows)?;
        let lines = rows.into_iter().map(|Row { line, cells }| {
            let sides = |mut cells: Cells| {
                cells.values.truncate(if cells.is_named { usize::MAX } else { cells.names.len() });
                self.raw(line, cells).map(|raw| [raw.premises.concat(), raw.hypothesis])
            };
            let pair = cells.and_then(|cells| cells.map(sides).transpose());
            PairLine { number: line, pair: pair.map_err(|flaw| flaw.in_file(&self.name, line)) }
        });
        Ok(Some(lines.collect()))
    }

    pub(super) fn all_raws(mut self) -> Result<Vec<Result<Raw>>> {
        let rows = self.table.all_rows(&self.name, &mut self.lines)?;
        self.examine(&rows)?;
        let raws = rows.into_iter().filter_map(|Row { line, cells }| {
            let raw = cells.transpose()?.and_then(|cells| self.raw(line, cells));
            Some(raw.map_err(|flaw| flaw.in_file(&self.name, line)))
        });
        Ok(raws.collect())
    }

    /// Levy and Holt's files have the hypothesis first, and no header to say so.
    fn examine(&mut self, rows: &[Row]) -> Result<()> {
        let rows: Vec<_> =
            rows.iter().filter_map(|row| row.cells.as_ref().ok()?.as_ref()).collect();
        if self.has_triples.is_some() || rows.is_empty() {
            return Ok(());
        }
        let has_triples = |cells: &Cells| {
            !cells.is_named
                && [PREMISE, HYPOTHESIS].iter().all(|side| cells.get(side).is_some_and(is_triple))
        };
        let are_triples = 2 * rows.iter().filter(|cells| has_triples(cells)).count() >= rows.len();
        self.has_triples = Some(are_triples);
        if are_triples && self.first.is_none() {
            let cause = "its sides look like Levy and Holt's triples, which have the hypothesis \
                         first; say which comes first, by the option `hypothesis_first` or the option `premise_first`";
            return Err(Error::bad_file(&self.name, cause));
        }
        Ok(())
    }

    fn raw(&self, line: u64, mut cells: Cells) -> Result<Raw, Flaw> {
        let is_name =
            |cell: &String| SCHEMA.unnamed[..2].iter().any(|name| cell.eq_ignore_ascii_case(name));
        if !cells.is_named && cells.values.iter().any(is_name) {
            return Err(Flaw::new("this header must name both a premise and a hypothesis"));
        }
        align_gold_label(&mut cells);
        cells.check(&[PREMISE, HYPOTHESIS, LABEL])?;
        let side = |names| {
            cells.get(names).map(|text| match self.has_triples {
                Some(true) => text.replace(',', " "),
                _ => text.to_owned(),
            })
        };
        let (mut premise, mut hypothesis) = side(PREMISE).zip(side(HYPOTHESIS)).ok_or_else(|| {
            Flaw::new(match cells.is_named {
                true => "expected a premise and a hypothesis",
                false => "expected a premise, a tab and a hypothesis, or a header above that names them",
            })
        })?;
        if !cells.is_named && self.first == Some(Side::Hypothesis) {
            std::mem::swap(&mut premise, &mut hypothesis);
        }
        let [id, label, task, language] =
            [ID, LABEL, TASK, LANGUAGE].map(|names| cells.get(names).map(String::from));
        Ok(Raw {
            line,
            id,
            premises: vec![premise],
            hypothesis,
            label: label.unwrap_or_default(),
            task,
            language,
        })
    }
}

/// A row of GLUE's SNLI has one to five annotators' labels, whatever its header has, and then the
/// gold one.
fn align_gold_label(cells: &mut Cells) {
    let first = cells.position(&["label1"]).filter(|&first| first + 1 < cells.values.len());
    if let Some(first) =
        first.filter(|_| cells.names.last().is_some_and(|last| last == "gold_label"))
    {
        let gold = cells.values.drain(first..).next_back();
        cells.values.resize(cells.names.len() - 1, String::new());
        cells.values.extend(gold);
    }
}

/// As `argument,predicate,argument` is, and neither a sentence nor a clause in notation.
fn is_triple(text: &str) -> bool {
    let is_in_number = |at: usize| {
        text[..at].ends_with(|c: char| c.is_ascii_digit())
            && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let commas = text.match_indices(',').filter(|&(at, _)| !is_in_number(at)).count();
    commas >= 2 && !text.contains('=') && !text.trim_end().ends_with(['.', '!', '?', '"'])
}
