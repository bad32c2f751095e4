//! Pairs that stand one to a line: tables and JSON Lines.

use serde_json::{Map, Value};

use super::{Fault, Raw};
use crate::formats::fields::cells;

/// The names of each column, in lower case, the preferred first.
const PREMISE: &[&str] = &["sentence_a_ja", "sentence_a", "sentence1", "premise", "text", "t"];
const HYPOTHESIS: &[&str] = &["sentence_b_ja", "sentence_b", "sentence2", "hypothesis", "h"];
const LABEL: &[&str] = &[
    "entailment_label_ja",
    "entailment_judgment",
    "entailment_label",
    "gold_label",
    "label",
    "entailment",
];
const ID: &[&str] = &["pair_id", "pairid", "id", "index"];
const TASK: &[&str] = &["task"];

fn numbered(text: &str) -> impl Iterator<Item = (u64, &str)> + Clone {
    (1..)
        .zip(text.lines())
        .filter(|it| it.1.contains(|c: char| !c.is_whitespace() && !matches!(c, ',' | ';')))
}

fn raw(line: u64, value: impl Fn(&[&str]) -> Option<String>) -> Result<Raw, Fault> {
    let (premise, hypothesis) = value(PREMISE)
        .zip(value(HYPOTHESIS))
        .ok_or((line, "expected a premise and a hypothesis".to_owned()))?;
    Ok(Raw {
        line,
        id: value(ID),
        premises: vec![premise],
        hypothesis,
        label: value(LABEL).unwrap_or_default(),
        task: value(TASK),
    })
}

pub(super) fn read_json(text: &str) -> Result<Vec<Raw>, Fault> {
    let read = |(number, line): (u64, &str)| {
        let object: Map<String, Value> = serde_json::from_str(line)
            .map_err(|error| (number, format!("expected a JSON object: {error}")))?;
        let field = |name: &&str| {
            object
                .iter()
                .find(|it| it.0.eq_ignore_ascii_case(name))
                .map(|it| it.1)
                .filter(|it| !it.is_null())
        };
        raw(number, |names| {
            names
                .iter()
                .find_map(field)
                .map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into))
        })
    };
    numbered(text).map(read).collect()
}

/// A header's separator and names.
fn as_header(line: &str) -> Option<(u8, Vec<String>)> {
    let names =
        |separator| cells(line, separator).iter().map(|name| name.trim().to_lowercase()).collect();
    let has =
        |names: &Vec<String>, wanted: &[&str]| names.iter().any(|name| wanted.contains(&&name[..]));
    b"\t,;"
        .iter()
        .map(|&it| (it, names(it)))
        .find(|(_, names)| has(names, PREMISE) && has(names, HYPOTHESIS))
}

pub(super) fn read_table(text: &str) -> Result<Vec<Raw>, Fault> {
    // Titles may stand above the header, but no pairs.
    let is_title = |line: &str| line.split('\t').filter(|cell| !cell.trim().is_empty()).count() < 2;
    let first = numbered(text).take(100).find(|it| !is_title(it.1) || as_header(it.1).is_some());
    let ((start, first), header) =
        first.and_then(|it| Some((it, Some(as_header(it.1)?)))).unwrap_or_default();
    let has_header = header.is_some();
    let (separator, header) =
        header.unwrap_or((b'\t', [PREMISE[0], HYPOTHESIS[0], LABEL[0]].map(Into::into).into()));
    let read = |(number, line): (u64, &str)| {
        let cells = cells(line, separator);
        if cells.len() < 2 || cells.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
            let expected = if has_header {
                format!("{} columns", header.len())
            } else {
                "a premise, a hypothesis and a label, with tabs between".into()
            };
            return Err((
                number,
                format!("expected {expected}, and found {} columns", cells.len()),
            ));
        }
        raw(number, |names| {
            cells
                .get(names.iter().find_map(|name| header.iter().position(|it| it == name))?)
                .cloned()
        })
    };
    let lines = numbered(text).filter(|it| it.0 > start && it.1 != first);
    let mut raws = lines.map(read).collect::<Result<Vec<_>, _>>()?;
    if !has_header
        && raws.iter().all(|raw| {
            matches!(&raw.label[..], "True" | "False")
                && is_triple(&raw.premises[0])
                && is_triple(&raw.hypothesis)
        })
    {
        // Levy and Holt's files have the hypothesis first.
        for raw in &mut raws {
            (raw.premises[0], raw.hypothesis) =
                (raw.hypothesis.replace(',', " "), raw.premises[0].replace(',', " "));
        }
    }
    Ok(raws)
}

/// As `argument,predicate,argument` is.
fn is_triple(text: &str) -> bool {
    text.split(',').skip(1).filter(|part| !part.starts_with(' ')).count() >= 2
}
