//! Which column of a file of trees holds what: CoNLL-U and CoNLL-X, CoNLL-U Plus, or CoreNLP's CoNLL.

use entaildb_rule::files::lines::Flaw;
use serde::{Deserialize, Serialize};

/// CoNLL-U's columns, which CoNLL-X has in the same places, and then CoreNLP's own.
const NAMES: [&str; 11] =
    ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC", "NER"];
const CONLLU_WIDTH: usize = 10;
const CORENLP: [&str; 7] = ["ID", "FORM", "LEMMA", "XPOS", "NER", "HEAD", "DEPREL"];
const NEEDED: [&str; 4] = ["ID", "FORM", "HEAD", "DEPREL"];
/// Fewer tabs than this may be a numbered line of prose.
const FEWEST_TABS: usize = 3;

/// A word's line. `None` stands for a column that the file lacks, or that has `_`.
pub struct Fields<'a> {
    pub id: &'a str,
    pub form: &'a str,
    pub lemma: Option<&'a str>,
    pub universal_tag: Option<&'a str>,
    pub own_tag: Option<&'a str>,
    pub features: Option<&'a str>,
    pub head: &'a str,
    pub label: &'a str,
    pub notes: Option<&'a str>,
    pub entity: Option<&'a str>,
}

/// For each of a file's columns, its position in [`NAMES`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Columns(Vec<Option<usize>>);

/// Whether a line is the first word's of a sentence, though perhaps with spaces for tabs.
pub fn is_word_line(line: &str) -> bool {
    let mut fields = line.split_whitespace();
    let is_first = fields.next().is_some_and(|id| id == "1" || id.starts_with("1-") || id == "0.1");
    let fields: Vec<_> = fields.collect();
    let has_head = fields.get(5).is_some_and(|head| *head == "_" || head.parse::<u32>().is_ok());
    let tabs = line.matches('\t').count();
    let is_table = tabs >= CORENLP.len() - 1 || (tabs >= FEWEST_TABS && !line.contains(' '));
    is_first && (is_table || (fields.len() >= CONLLU_WIDTH - 1 && has_head))
}

impl Columns {
    fn named<'n>(names: impl IntoIterator<Item = &'n str>) -> Columns {
        let position = |name: &str| NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        Columns(names.into_iter().map(position).collect())
    }

    /// Those that a `# global.columns` comment names.
    pub fn declared(line: &str) -> Option<Columns> {
        let names = line.strip_prefix('#')?.trim_start().strip_prefix("global.columns")?;
        Some(Columns::named(names.trim_start().strip_prefix('=')?.split_whitespace()))
    }

    /// Those of a file that starts with these lines.
    pub fn of_start(start: &[u8]) -> Columns {
        let lines = start.split(|&byte| byte == b'\n').map(String::from_utf8_lossy);
        for line in lines {
            let line = line.trim_start_matches('\u{feff}').trim_end();
            let cells: Vec<_> = line.split('\t').collect();
            match (Columns::declared(line), &cells[..]) {
                (Some(columns), _) => return columns,
                _ if line.is_empty() || line.starts_with('#') => {}
                (_, [_, _, _, _, _, head, _]) if head.parse::<u32>().is_ok() => {
                    return Columns::named(CORENLP);
                }
                _ => break,
            }
        }
        Columns::named(NAMES.into_iter().take(CONLLU_WIDTH))
    }

    #[inline]
    pub fn split<'a>(&self, line: &'a str) -> Result<Fields<'a>, Flaw> {
        let line = line.trim_end_matches(' ');
        let (mut cells, mut found, mut start) = ([None; NAMES.len()], 0, 0);
        for end in memchr::memchr_iter(b'\t', line.as_bytes()).chain([line.len()]) {
            let cell = &line[std::mem::replace(&mut start, end + 1)..end];
            match self.0.get(found) {
                Some(&Some(place)) => cells[place] = Some(cell),
                None if cell.is_empty() => continue,
                _ => {}
            }
            found += 1;
        }
        if found != self.0.len() {
            return Err(self.wrong_width(line, found));
        }
        let [
            Some(id),
            Some(form),
            lemma,
            universal,
            own,
            features,
            Some(head),
            Some(label),
            _,
            notes,
            entity,
        ] = cells
        else {
            return Err(Flaw::new(format!("`# global.columns` must name {}", NEEDED.join(", "))));
        };
        let filled = |cell: Option<&'a str>| cell.filter(|&cell| !matches!(cell, "_" | ""));
        Ok(Fields {
            id,
            form,
            lemma: filled(lemma),
            universal_tag: filled(universal),
            own_tag: filled(own),
            features: filled(features),
            head,
            label,
            notes: filled(notes),
            entity: filled(entity),
        })
    }

    #[cold]
    fn wrong_width(&self, line: &str, found: usize) -> Flaw {
        let expected = self.0.len();
        if line.split_whitespace().count() >= expected && found < expected {
            return Flaw::new("its columns are separated by spaces, and CoNLL-U needs tabs");
        }
        Flaw::new(format!(
            "expected {expected} columns separated by tabs, found {found}; a file with other \
             columns than CoNLL-U's must name them, as in `# global.columns = ID FORM UPOS HEAD DEPREL`"
        ))
    }
}
