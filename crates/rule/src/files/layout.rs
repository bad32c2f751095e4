//! Working out a rule file's separator and columns from its first lines.

use serde::{Deserialize, Serialize};

use super::amount_kind::AmountKind;
use super::count::{Grouping, parse_count};
use super::fields::fields;
use super::json;
use super::judgements::{self, JUDGEMENT, WRONG};
use super::lines::{self, Flaw};
use crate::{Pattern, Problem, Rule};

/// How far down a header is looked for, in lines that are not blank or comments.
const LOOK_AHEAD: usize = 100;
const SEPARATORS: [u8; 3] = *b"\t;,";

/// Which column holds the counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CountColumn {
    /// The one named `count`, or the third if there is no header. A file with only the two
    /// patterns counts 1 a line; one with other columns but no `count` is refused.
    #[default]
    Usual,
    /// The one with this name, in any letter case.
    Named(String),
    /// No column: each line counts 1.
    None,
}

impl From<String> for CountColumn {
    /// The column of this name, or for `none` no column.
    fn from(name: String) -> Self {
        if name.eq_ignore_ascii_case("none") { CountColumn::None } else { CountColumn::Named(name) }
    }
}

#[derive(Debug)]
pub enum Layout {
    Delimited(Columns),
    /// With the name of the count's field, if the lines have one.
    Json {
        count: Option<String>,
        counts_are_ignored: bool,
        figure: AmountKind,
    },
}

#[derive(Debug)]
pub struct Columns {
    pub separator: u8,
    pub antecedent: usize,
    pub consequent: usize,
    pub count: Option<usize>,
    pub figure: AmountKind,
    pub width: usize,
    pub header: Option<Header>,
}

#[derive(Debug)]
pub struct Header {
    pub line: u64,
    pub names: Vec<String>,
    /// The lines above it, which come again where files are joined.
    pub titles: Vec<String>,
}

#[inline(always)]
pub fn is_comment(line: &str) -> bool {
    line.starts_with('#') && !line.contains('\t')
}

fn column_name(text: &str) -> String {
    // NumPy puts a `#` before the header.
    text.trim_start_matches('#').trim().to_lowercase()
}

/// The column names, if the line is a header: it names both sides, and has no number in it.
pub fn header_names(line: &str, separator: u8) -> Option<Vec<String>> {
    let names = fields(line, separator).map(|field| field.map(|it| column_name(&it.text())));
    let mut names: Vec<_> = names.collect::<Result<_, _>>().ok()?;
    while names.pop_if(|name| name.is_empty()).is_some() {}
    let has = |wanted: &str| names.iter().any(|name| name == wanted);

    (has("antecedent") && has("consequent") && !has_count(&names)).then_some(names)
}

fn has_count(fields: &[String]) -> bool {
    fields.len() == 3 && parse_count(&fields[2], Grouping::Possible).is_ok()
}

/// Whether the first two fields are patterns, though perhaps not a valid rule.
pub fn splits_into_patterns(line: &str, separator: u8) -> bool {
    let is_pattern = |text: &str| match Rule::parse(text, text) {
        Ok(_) => true,
        Err(error) if error.problem == Problem::PremisesInConsequent => {
            Pattern::parse(text).is_ok()
        }
        Err(error) => matches!(error.problem, Problem::LongRule | Problem::LongWord),
    };
    fields(line, separator).take(2).flatten().filter(|field| is_pattern(&field.text())).count() == 2
}

impl Layout {
    /// `None` if the chunk has only blank lines and comments. An error has its line's number.
    pub fn detect(
        chunk: &[u8],
        first_line: u64,
        count: &CountColumn,
        figure: AmountKind,
    ) -> Result<Option<Layout>, (u64, Flaw)> {
        let numbered = (first_line..).zip(lines::split(chunk));
        // A line that is not text is left for the loader to report, and stands here as a bad rule.
        let texts = numbered.map(|(number, (_, text))| (number, text.unwrap_or("(")));
        let lines: Vec<_> = texts
            .filter(|(_, line)| !lines::is_empty_row(line) && !is_comment(line))
            .take(LOOK_AHEAD)
            .collect();
        let Some(&(number, first)) = lines.first() else { return Ok(None) };
        let failing = |number| move |cause: String| (number, Flaw { column: 1, cause });

        let compact: String = first.chars().filter(|c| !c.is_whitespace()).take(3).collect();
        if compact.starts_with("{\"") {
            return Self::of_json(&lines, count, figure).map(Some).map_err(failing(number));
        }
        if matches!(&*compact, "[" | "{" | "[{" | "[{\"") {
            return Err(failing(number)(
                "this is a JSON document; write one object a line (JSON Lines)".into(),
            ));
        }
        for (place, &(number, line)) in lines.iter().enumerate() {
            if let Some((separator, names)) =
                SEPARATORS.iter().find_map(|&it| Some((it, header_names(line, it)?)))
            {
                let titles = lines[..place].iter().map(|(_, title)| (*title).to_owned()).collect();
                let columns = Columns::named(
                    separator,
                    Header { line: number, names, titles },
                    count,
                    figure,
                );
                return columns.map(|it| Some(Layout::Delimited(it))).map_err(failing(number));
            }
        }
        Columns::unnamed(&lines, count, figure)
            .map(|it| Some(Layout::Delimited(it)))
            .map_err(failing(number))
    }

    /// Whether the lines give their own counts or scores.
    pub fn has_figures(&self) -> bool {
        match self {
            Layout::Delimited(columns) => columns.count.is_some(),
            Layout::Json { count, .. } => count.is_some(),
        }
    }

    /// The header's line, or 0 if there is none.
    pub fn header_line(&self) -> u64 {
        match self {
            Layout::Delimited(Columns { header: Some(header), .. }) => header.line,
            _ => 0,
        }
    }

    fn of_json(
        lines: &[(u64, &str)],
        count: &CountColumn,
        figure: AmountKind,
    ) -> Result<Layout, String> {
        let names = lines.iter().find_map(|(_, line)| {
            let mut names = Vec::new();
            json::for_each_field(line, |name, _| names.push(name.trim().to_lowercase())).ok()?;
            ["antecedent", "consequent"]
                .iter()
                .all(|side| names.iter().any(|it| it == side))
                .then_some(names)
        });
        let column = match &names {
            Some(names) => count.among(names, figure)?.map(|position| names[position].clone()),
            None => None,
        };
        let counts_are_ignored = *count == CountColumn::None || figure == AmountKind::Ignored;
        Ok(Layout::Json { count: column, counts_are_ignored, figure })
    }
}

impl CountColumn {
    /// The name of the column that is looked for, in lower case.
    #[doc(hidden)]
    pub fn name(&self, figure: AmountKind) -> Option<String> {
        match (self, figure) {
            (CountColumn::None, _) | (_, AmountKind::Ignored) => None,
            (CountColumn::Named(name), _) => Some(column_name(name)),
            (CountColumn::Usual, AmountKind::Count) => Some("count".into()),
            (CountColumn::Usual, AmountKind::Score) => Some("score".into()),
        }
    }

    pub(crate) fn among(
        &self,
        names: &[String],
        figure: AmountKind,
    ) -> Result<Option<usize>, String> {
        let list = || names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        match self {
            _ if figure == AmountKind::Ignored
                && names.iter().any(|name| JUDGEMENT.contains(&&name[..])) =>
            {
                Err("this is a review's header, and only titles of one cell may stand above it"
                    .into())
            }
            _ if figure == AmountKind::Ignored => {
                let has_figure = names.iter().any(|name| name == "count" || name == "score");
                if has_figure || !has_other_columns(names) {
                    return Ok(None);
                }
                Err(format!(
                    "none of the columns {} is `judgement`, `count` or `score`; if this is a \
                     review, name its column `judgement`, and if all of its rules are meant, \
                     keep only their two sides",
                    list()
                ))
            }
            CountColumn::Usual if figure == AmountKind::Score => {
                CountColumn::Named("score".into()).among(names, figure)
            }
            CountColumn::None => Ok(None),
            CountColumn::Named(name) => position(names, &column_name(name))?
                .map(Some)
                .ok_or_else(|| format!("no column is named `{name}`; there are {}", list())),
            CountColumn::Usual => match position(names, "count")? {
                None if has_other_columns(names) => Err(format!(
                    "none of the columns {} is `count`; name the one with the counts by \
                     the option `count_column=NAME`, or count 1 a line by the option `count_column=none`",
                    list()
                )),
                found => Ok(found),
            },
        }
    }
}

/// Whether there is a column besides the two sides and the row numbers that pandas and R write.
fn has_other_columns(names: &[String]) -> bool {
    let is_index = |name: &String| matches!(&name[..], "" | "unnamed: 0");
    names.len() - usize::from(names.first().is_some_and(is_index)) > 2
}

/// Whether the third cells are all judgements, some of which would block their rule and some not.
fn may_be_review(lines: &[(u64, &str)], separator: u8) -> bool {
    let judgement = |line| judgements::parse(fields(line, separator).nth(2)?.ok()?.raw);
    let all: Option<Vec<_>> = lines.iter().map(|(_, line)| judgement(line)).collect();
    all.is_some_and(|all| all.contains(&WRONG) && all.iter().any(|&other| other != WRONG))
}

pub fn position(names: &[String], wanted: &str) -> Result<Option<usize>, String> {
    let mut found = (0..names.len()).filter(|&at| names[at] == wanted);
    match (found.next(), found.next()) {
        (first, None) => Ok(first),
        _ => Err(format!("two columns are named `{wanted}`")),
    }
}

impl Columns {
    fn named(
        separator: u8,
        header: Header,
        count: &CountColumn,
        figure: AmountKind,
    ) -> Result<Columns, String> {
        Ok(Columns {
            separator,
            antecedent: position(&header.names, "antecedent")?.unwrap_or(0),
            consequent: position(&header.names, "consequent")?.unwrap_or(1),
            count: count.among(&header.names, figure)?,
            figure,
            width: header.names.len(),
            header: Some(header),
        })
    }

    fn unnamed(
        lines: &[(u64, &str)],
        count: &CountColumn,
        figure: AmountKind,
    ) -> Result<Columns, String> {
        if let CountColumn::Named(name) = count {
            return Err(format!(
                "no column is named `{name}`, as there is no header that names `antecedent` and `consequent`"
            ));
        }
        let candidates = |line: &str| match line.trim_end().contains('\t') {
            true => &SEPARATORS[..1],
            false => &SEPARATORS[1..],
        };
        let first_rule = lines.iter().find_map(|&(_, line)| {
            candidates(line)
                .iter()
                .find(|&&it| splits_into_patterns(line, it))
                .map(|&it| (line, it))
        });
        // With no rule in sight, the likeliest separator gives the most telling error.
        let (line, separator) = first_rule.unwrap_or_else(|| {
            let line = lines[0].1;
            (
                line,
                SEPARATORS.into_iter().find(|&it| line.contains(char::from(it))).unwrap_or(b'\t'),
            )
        });
        let names: Vec<_> =
            fields(lines[0].1, separator).flatten().map(|it| column_name(&it.text())).collect();
        let has = |side: &str| names.iter().any(|name| name == side);
        if has("antecedent") != has("consequent") && !has_count(&names) {
            let missing = if has("antecedent") { "consequent" } else { "antecedent" };
            return Err(format!(
                "this header has no `{missing}` column; if the line is a rule, put a header above it"
            ));
        }
        let width = fields(line, separator).count().clamp(2, 3);
        let width = if figure == AmountKind::Score { 3 } else { width };
        if figure == AmountKind::Ignored && may_be_review(lines, separator) {
            return Err("this looks like a review that has lost its header; put `antecedent`, \
                        `consequent` and `judgement` above it, or `count` for a list of rules"
                .into());
        }
        let is_read = *count == CountColumn::Usual && figure != AmountKind::Ignored;
        let count = (width == 3 && is_read).then_some(2);
        Ok(Columns { separator, antecedent: 0, consequent: 1, count, figure, width, header: None })
    }
}
