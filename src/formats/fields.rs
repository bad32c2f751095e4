//! Splitting a line at a separator, with CSV quoting. A record never spans lines.

use std::borrow::Cow;

use super::lines::Flaw;

#[derive(Clone, Copy, Default)]
pub struct Field<'a> {
    /// Without the quotes around it.
    pub raw: &'a str,
    /// Where `raw` starts in the line.
    pub at: usize,
    has_doubled_quotes: bool,
}

impl<'a> Field<'a> {
    #[inline(always)]
    pub fn text(self) -> Cow<'a, str> {
        if self.has_doubled_quotes {
            self.raw.replace("\"\"", "\"").into()
        } else {
            self.raw.into()
        }
    }

    #[inline(always)]
    pub fn is_blank(self) -> bool {
        !self.raw.as_bytes().first().is_some_and(u8::is_ascii_graphic)
            && self.raw.trim_start().is_empty()
    }

    /// The flaw at a column of this field's text.
    #[cold]
    pub fn flaw(self, line: &str, column: usize, cause: impl ToString) -> Flaw {
        let quotes = self
            .text()
            .chars()
            .take(column - 1)
            .filter(|&c| c == '"' && self.has_doubled_quotes)
            .count();
        let start = Flaw::at(line, self.at, cause);
        Flaw { column: start.column + column - 1 + quotes, ..start }
    }
}

#[inline(always)]
pub fn fields(line: &str, separator: u8) -> impl Iterator<Item = Result<Field<'_>, Flaw>> {
    let bytes = line.as_bytes();
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let at = next.take()?;
        let first = at + bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
        let (field, end) = if bytes.get(first) == Some(&b'"') {
            match quoted(line, first, separator) {
                Ok(read) => read,
                Err(flaw) => return Some(Err(flaw)),
            }
        } else {
            let end = memchr::memchr(separator, &bytes[at..]).map_or(bytes.len(), |len| at + len);
            (Field { raw: &line[at..end], at, has_doubled_quotes: false }, end)
        };
        next = (end < bytes.len()).then_some(end + 1);
        Some(Ok(field))
    })
}

/// The field that a quote opens, and where its separator or the line's end is.
fn quoted(line: &str, opening: usize, separator: u8) -> Result<(Field<'_>, usize), Flaw> {
    const LITERAL: &str = "write `\\\"` if the quote is part of a word";
    let (bytes, at) = (line.as_bytes(), opening + 1);
    let (mut closing, mut has_doubled_quotes) = (at, false);
    loop {
        closing += memchr::memchr(b'"', &bytes[closing..]).ok_or_else(|| {
            Flaw::at(
                line,
                opening,
                format!("this quote is not closed, and a record cannot span lines; {LITERAL}"),
            )
        })?;
        if bytes.get(closing + 1) != Some(&b'"') {
            break;
        }
        has_doubled_quotes = true;
        closing += 2;
    }
    let end = closing + 1 + bytes[closing + 1..].iter().take_while(|&&byte| byte == b' ').count();
    if bytes.get(end).is_some_and(|&byte| byte != separator) {
        return Err(Flaw::at(line, end, format!("text after a closing quote; {LITERAL}")));
    }
    Ok((Field { raw: &line[at..closing], at, has_doubled_quotes }, end))
}
