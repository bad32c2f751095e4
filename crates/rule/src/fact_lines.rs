//! The lines of a file of facts: a clause, its score and, if it is a triple, its three parts.

use std::io::Write;

use crate::Format;
use crate::format::{ColumnKind, Columns, FIELD_END, write_field};
use crate::print::{is_unprintable, write_pattern, write_word};

const COLUMNS: Columns = &[
    ("clause", ColumnKind::Text),
    ("score", ColumnKind::Score),
    ("subject", ColumnKind::OptionalText),
    ("relation", ColumnKind::OptionalText),
    ("object", ColumnKind::OptionalText),
    ("why", ColumnKind::Text),
];
/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: &[u8] = b"=+-@";

/// Writes the facts of one head and list of roles.
#[derive(Clone)]
pub struct FactLines {
    format: Format,
    /// The notation before each word, and then that after the last.
    joints: Vec<Vec<u8>>,
    /// The relation's field, if the facts are triples.
    relation: Option<Vec<u8>>,
    clause: Vec<u8>,
    /// Scores repeat, and are slow to format.
    last_score: (f64, Vec<u8>),
}

impl FactLines {
    pub fn columns(is_explained: bool) -> Columns {
        &COLUMNS[..COLUMNS.len() - usize::from(!is_explained)]
    }

    pub fn new(format: Format, negated: bool, head: &str, roles: &[&str]) -> FactLines {
        let (mut joints, mut joint) = (Vec::new(), Vec::new());
        write_pattern(&mut joint, negated, head.as_bytes(), std::iter::empty());
        for role in roles {
            joint.extend_from_slice(if joints.is_empty() { b"(" } else { b", " });
            write_word(&mut joint, role.as_bytes());
            joint.push(b'=');
            joints.push(std::mem::take(&mut joint));
        }
        joint.extend((!roles.is_empty()).then_some(b')'));
        joints.push(joint);
        let relation = (!negated && roles == ["subj", "obj"]).then(|| {
            let mut field = Vec::new();
            write_name(&mut field, format, "relation", head.as_bytes());
            field
        });
        FactLines {
            format,
            joints,
            relation,
            clause: Vec::new(),
            last_score: (f64::NAN, Vec::new()),
        }
    }

    /// `why` must be given for all facts or for none. In JSON Lines it is JSON already.
    #[inline]
    pub fn write<'w>(
        &mut self,
        out: &mut Vec<u8>,
        mut words: impl Iterator<Item = &'w [u8]> + Clone,
        score: f64,
        why: Option<&str>,
    ) {
        let (format, clause) = (self.format, &mut self.clause);
        clause.clone_from(&self.joints[0]);
        for (joint, word) in self.joints[1..].iter().zip(words.clone()) {
            write_word(clause, word);
            clause.extend_from_slice(joint);
        }
        if self.last_score.0 != score {
            self.last_score = (score, score.to_string().into_bytes());
        }
        out.extend((format == Format::Jsonl).then_some(b'{'));
        format.write_notation(out, "clause", clause);
        out.extend_from_slice(if format == Format::Jsonl { b"\"score\":" } else { b"" });
        out.extend_from_slice(&self.last_score.1);
        match (&self.relation, words.next(), words.next()) {
            (Some(relation), Some(subject), Some(object)) => {
                write_name(out, format, "subject", subject);
                out.extend_from_slice(relation);
                write_name(out, format, "object", object);
            }
            _ if format == Format::Jsonl => {}
            _ => out.extend([format.separator(); 3]),
        }
        match (why, format) {
            (Some(json), Format::Jsonl) => _ = write!(out, ",\"rules\":{json}"),
            (Some(text), _) => write_name(out, format, "why", text.as_bytes()),
            (None, _) => {}
        }
        out.extend_from_slice(format.line_end());
    }
}

/// Writes a separator and then a word as it is, but for what a terminal or a spreadsheet would act on.
#[inline]
fn write_name(out: &mut Vec<u8>, format: Format, column: &str, word: &[u8]) {
    let separator = format.separator();
    out.push(separator);
    if format == Format::Jsonl {
        _ = write!(out, "\"{column}\":");
        _ = serde_json::to_writer(out, &String::from_utf8_lossy(word));
        return;
    }
    let is_formula = word.first().is_some_and(|first| FORMULA_STARTS.contains(first));
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') & (*byte != b'"') & (*byte != separator);
    if separator == FIELD_END || (!is_formula && word.iter().all(is_plain)) {
        return out.extend_from_slice(word);
    }
    let mut safe = String::from(if is_formula { "\\" } else { "" });
    for c in String::from_utf8_lossy(word).chars() {
        if is_unprintable(c) { safe.extend(c.escape_unicode()) } else { safe.push(c) }
    }
    write_field(out, safe.as_bytes(), separator);
}
