//! Reading one line of a rule file, once its layout is known.

use super::amount_kind::AmountKind;
use super::count::Grouping;
use super::fields::{Field, fields};
use super::json;
use super::layout::{Columns, Layout, header_names, is_comment, splits_into_patterns};
use super::lines::Flaw;
use crate::draft::Drafts;

pub enum Line {
    /// With its count. The rule itself is the last of the drafts.
    Rule(u64),
    Comment,
    /// Blank, a title or a header.
    Other,
}

pub enum Refusal {
    /// This line alone is bad.
    Line(Flaw),
    /// The lines after it could be misread, so it cannot be skipped.
    File(Flaw),
}

impl From<Flaw> for Refusal {
    fn from(flaw: Flaw) -> Self {
        Refusal::Line(flaw)
    }
}

impl Layout {
    /// Reads the line with this number, which lies in `chunk`.
    #[inline(always)]
    pub fn read(
        &self,
        number: u64,
        line: &str,
        chunk: &[u8],
        drafts: &mut Drafts,
    ) -> Result<Line, Refusal> {
        match self {
            _ if is_comment(line) => Ok(Line::Comment),
            Layout::Delimited(columns) => columns.read(number, line, chunk, drafts),
            Layout::Json { .. } if line.trim_start().is_empty() => Ok(Line::Other),
            Layout::Json { count, counts_are_ignored, figure } => {
                Ok(read_json(line, count.as_deref(), *counts_are_ignored, *figure, chunk, drafts)?)
            }
        }
    }

    /// A bad line's antecedent, consequent and count, as far as they can be told apart.
    pub fn salvage(&self, line: &str) -> Option<[String; 3]> {
        match self {
            Layout::Delimited(columns) => {
                let fields: Vec<_> =
                    fields(line, columns.separator).collect::<Result<_, _>>().ok()?;
                if fields.iter().skip(columns.width).any(|field| !field.is_blank()) {
                    return None;
                }
                let text = |at: usize| fields.get(at).map(|field| field.text().into_owned());
                let count = columns.count.map_or("1".to_owned(), |at| text(at).unwrap_or_default());
                Some([text(columns.antecedent)?, text(columns.consequent)?, count])
            }
            Layout::Json { count, counts_are_ignored, .. } => {
                let [antecedent, consequent, found] =
                    json_fields(line, count.as_deref().unwrap_or("count")).ok()?;
                let text = |json: &str| json::string(json).unwrap_or(json.into()).into_owned();
                let found = found.filter(|_| !counts_are_ignored).map(text);
                let count =
                    found.unwrap_or_else(|| if count.is_some() { "" } else { "1" }.to_owned());
                Some([
                    json::string(antecedent?)?.into_owned(),
                    json::string(consequent?)?.into_owned(),
                    count,
                ])
            }
        }
    }
}

impl Columns {
    #[inline(always)]
    fn read(
        &self,
        number: u64,
        line: &str,
        chunk: &[u8],
        drafts: &mut Drafts,
    ) -> Result<Line, Refusal> {
        if let Some(header) = &self.header
            && !header.titles.is_empty()
            && header.titles.iter().any(|title| title == line)
        {
            if !splits_into_patterns(line, self.separator) {
                return Ok(Line::Other);
            } else if number < header.line {
                let cause =
                    "this line stands above the header, yet reads as a rule; move it or delete it";
                return Err(Flaw::at(line, 0, cause).into());
            }
        }

        let (mut antecedent, mut consequent, mut count) = (None, None, None);
        let (mut filled, mut may_be_header) = (0, false);
        for (position, field) in fields(line, self.separator).enumerate() {
            let field = field?;
            filled = if field.is_blank() { filled } else { position + 1 };
            may_be_header |= field.raw.len() >= 10 && names_antecedent(field.raw);
            match position {
                _ if position == self.antecedent => antecedent = Some(field),
                _ if position == self.consequent => consequent = Some(field),
                _ if Some(position) == self.count => count = Some(field),
                _ => {}
            }
        }
        if filled == 0 || (may_be_header && self.is_header(line)?) {
            return Ok(Line::Other);
        }
        let whole = filled <= self.width && count.is_some() == self.count.is_some();
        let Some(sides) = antecedent.zip(consequent).filter(|_| whole).map(<[Field<'_>; 2]>::from)
        else {
            return Err(self.wrong_width(line).into());
        };
        let parsed = drafts.parse([&sides[0].text(), &sides[1].text()], chunk);
        parsed.map_err(|(side, error)| match sides[side as usize] {
            empty if empty.is_blank() => empty.flaw(
                line,
                1,
                ["the antecedent is empty", "the consequent is empty"][side as usize],
            ),
            field => field.flaw(line, error.column, error.problem),
        })?;
        let Some(count) = count else { return Ok(Line::Rule(1)) };
        self.figure.parse(count.raw, Grouping::Possible).map(Line::Rule).map_err(|cause| {
            drafts.truncate(drafts.len() - 1);
            count.flaw(line, 1, cause).into()
        })
    }

    #[cold]
    fn is_header(&self, line: &str) -> Result<bool, Refusal> {
        match (header_names(line, self.separator), &self.header) {
            (None, _) => Ok(false),
            (Some(names), Some(header)) if names == header.names => Ok(true),
            (_, Some(_)) => Err(Refusal::File(Flaw::at(
                line,
                0,
                "this header differs from the first; load the parts as separate files",
            ))),
            (_, None) => Err(Refusal::File(Flaw::at(
                line,
                0,
                "a header below lines that read as rules; load the parts as separate files",
            ))),
        }
    }

    #[cold]
    fn wrong_width(&self, line: &str) -> Flaw {
        let found: Vec<_> = fields(line, self.separator).flatten().collect();
        let separator = match self.separator {
            b'\t' => "tabs",
            b';' => "semicolons",
            _ => "commas",
        };
        let advice = match found.len() {
            1 if line.contains("  ") || line.contains(") ") => "; spaces do not separate columns",
            _ if self.separator == b',' && line.contains('(') && !line.contains('"') => {
                "; put quotes around a pattern that has commas"
            }
            4.. if self.header.is_none() => "; with a header, other columns are allowed",
            _ => "",
        };
        let at = found.get(self.width).map_or(line.len(), |extra| extra.at);
        Flaw::at(
            line,
            at,
            format!(
                "expected {} columns separated by {separator}, found {}{advice}",
                self.width,
                found.len()
            ),
        )
    }
}

#[inline(always)]
fn names_antecedent(field: &str) -> bool {
    // Nearly every pattern this long ends in `)`.
    !field.ends_with(')') && field.trim_start_matches('#').trim().eq_ignore_ascii_case("antecedent")
}

/// The JSON of a line's antecedent, consequent and count.
#[inline]
fn json_fields<'a>(line: &'a str, count: &str) -> Result<[Option<&'a str>; 3], Flaw> {
    let (mut values, mut repeated) = ([None; 3], None);
    let wanted = ["antecedent", "consequent", count];
    json::for_each_field(line, |name, value| {
        let position = |name: &str| wanted.iter().position(|wanted| *wanted == name);
        if let Some(at) = position(&name).or_else(|| position(&name.trim().to_lowercase())) {
            repeated = repeated.or(values[at].replace(value).map(|_| wanted[at]));
        }
    })?;
    repeated
        .map_or(Ok(values), |name| Err(Flaw::at(line, 0, format!("two fields are named `{name}`"))))
}

#[inline(never)]
fn read_json<'a>(
    line: &'a str,
    count_field: Option<&str>,
    counts_are_ignored: bool,
    figure: AmountKind,
    chunk: &[u8],
    drafts: &mut Drafts,
) -> Result<Line, Flaw> {
    let flaw = |value: &str, cause: String| {
        Flaw::at(line, value.as_ptr().addr() - line.as_ptr().addr(), cause)
    };
    let [antecedent, consequent, count] = json_fields(line, count_field.unwrap_or("count"))?;
    let side = |value: Option<&'a str>, name: &str| {
        let value = value.ok_or_else(|| flaw(line, format!("there is no `{name}` field")))?;
        json::string(value).ok_or_else(|| flaw(value, format!("`{name}` must be a string")))
    };
    let sides = [side(antecedent, "antecedent")?, side(consequent, "consequent")?];
    let count = match (count.filter(|_| !counts_are_ignored), count_field) {
        (None, None) => Ok(1),
        (None, Some(name)) => {
            Err(flaw(line, format!("there is no `{name}` field, as there is in the first line")))
        }
        (Some(value), None) => {
            Err(flaw(value, "this line has a count, and the first has none".into()))
        }
        (Some(value), Some(_)) => match json::string(value) {
            Some(text) => figure.parse(&text, Grouping::Possible),
            None => figure.parse(if value == "null" { "" } else { value }, Grouping::Impossible),
        }
        .map_err(|cause| flaw(value, cause)),
    }?;
    let parsed = drafts.parse([&sides[0], &sides[1]], chunk);
    parsed.map_err(|(side, error)| {
        let start = flaw(
            [antecedent, consequent][side as usize].unwrap_or(line),
            error.problem.to_string(),
        );
        Flaw { column: start.column + error.column, ..start }
    })?;
    Ok(Line::Rule(count))
}
