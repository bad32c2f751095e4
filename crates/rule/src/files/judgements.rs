//! Reading a review: a table of rules, each with a judgement. Both `review` and `block` read it here.

use hashbrown::HashMap;

use super::count::{Grouping, parse_count};
use super::lines::Flaw;
use super::table::{Cells, Header, Row, Schema, Table};
use crate::{Case, Result, Rule};

pub const ANTECEDENT: &[&str] = &["antecedent"];
pub const CONSEQUENT: &[&str] = &["consequent"];
pub const JUDGEMENT: &[&str] = &["judgement", "judgment"];

/// The judgement of a wrong rule.
pub const WRONG: u8 = 0;
/// The judgement of a rule that holds in general, which is the highest.
pub const GENERAL: u8 = 2;

pub type Judgements = HashMap<Rule<'static>, u8>;

/// A reader for a table whose header names both sides of a rule.
pub fn table() -> Table {
    let is_header = |names: &[String]| {
        [ANTECEDENT, CONSEQUENT].iter().all(|side| names.iter().any(|name| name == side[0]))
    };
    Table::new(Schema { is_header, unnamed: &[] })
}

/// The header that a reader has met, if it is a review's.
pub fn header_of(table: &Table) -> Option<&Header> {
    table.header().filter(|header| header.names.iter().any(|name| JUDGEMENT.contains(&&name[..])))
}

/// Whether some rows are those of a review.
pub fn has_judgements(rows: &[Row]) -> bool {
    rows.iter()
        .any(|row| matches!(&row.cells, Ok(Some(cells)) if cells.position(JUDGEMENT).is_some()))
}

/// A rule that is judged again takes its last judgement. One with an empty cell is not judged yet.
pub fn read(file: &str, rows: Vec<Row>, case: Case) -> Result<Judgements> {
    let judged = rows.into_iter().map(|row| {
        let judged = row
            .cells
            .and_then(|cells| cells.as_ref().map_or(Ok(None), |cells| read_row(cells, case)));
        judged.map_err(|flaw| flaw.in_file(file, row.line))
    });
    judged.filter_map(Result::transpose).collect()
}

fn read_row(cells: &Cells, case: Case) -> Result<Option<(Rule<'static>, u8)>, Flaw> {
    cells.check(&[ANTECEDENT, CONSEQUENT, JUDGEMENT])?;
    if JUDGEMENT.iter().all(|&name| cells.position(&[name]).is_some()) {
        return Err(Flaw::new("there is both a `judgement` and a `judgment` column"));
    }
    let sides = cells.get(ANTECEDENT).zip(cells.get(CONSEQUENT));
    let (antecedent, consequent) =
        sides.ok_or_else(|| Flaw::new("expected an antecedent and a consequent"))?;
    let Some(judgement) = cells.get(JUDGEMENT).filter(|cell| !cell.trim().is_empty()) else {
        return Ok(None);
    };
    let rule =
        Rule::parse_in(case, antecedent, consequent).map_err(|error| Flaw::new(error.problem))?;
    let judgement = parse(judgement).ok_or_else(|| Flaw::new("a judgement must be 0, 1 or 2"))?;
    Ok(Some((rule.into_owned(), judgement)))
}

pub fn parse(text: &str) -> Option<u8> {
    let number = parse_count(text, Grouping::Impossible).ok()?;
    u8::try_from(number).ok().filter(|&judgement| judgement <= GENERAL)
}
