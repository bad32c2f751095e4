//! Splitting a line at a separator, with CSV quoting. A record never spans lines.

use std::borrow::Cow;

use wide::u8x16;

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
pub fn fields(line: &str, separator: u8) -> Fields<'_> {
    Fields { line, separator, next: 0 }
}

pub struct Fields<'a> {
    line: &'a str,
    separator: u8,
    /// Past the line's end after the last field.
    next: usize,
}

impl<'a> Iterator for Fields<'a> {
    type Item = Result<Field<'a>, Flaw>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Fields { line, separator, next: at } = *self;
        let rest = line.as_bytes().get(at..)?;
        if matches!(rest.first(), Some(b' ' | b'"'))
            && let Some(opening) = opening_quote(rest)
        {
            let read = quoted(line, at + opening, separator);
            self.next = read.as_ref().map_or(usize::MAX, |(_, end)| end + 1);
            return Some(read.map(|(field, _)| field));
        }
        let end = find(line.as_bytes(), at, separator);
        self.next = end + 1;
        Some(Ok(Field { raw: &line[at..end], at, has_doubled_quotes: false }))
    }
}

fn opening_quote(field: &[u8]) -> Option<usize> {
    field.iter().position(|&byte| byte != b' ').filter(|&first| field[first] == b'"')
}

/// The next separator, or the end. Fields are so short that a call to `memchr` would cost more
/// than the search.
#[inline(always)]
fn find(line: &[u8], mut from: usize, separator: u8) -> usize {
    let Some(last) = line.len().checked_sub(32) else {
        return memchr::memchr(separator, &line[from..]).map_or(line.len(), |len| from + len);
    };
    loop {
        // Near the end, the vectors start early and what they have too much is shifted away.
        let start = from.min(last);
        let vectors = line[start..start + 32].as_chunks().0.iter().rev();
        let found = vectors.fold(0, |bits, &it| {
            bits << 16
                | u64::from(u8x16::from_array(it).simd_eq(u8x16::splat(separator)).to_bitmask())
        });
        match (found | u64::from(start == last) << 32) >> (from - start) {
            0 => from = start + 32,
            found => return from + found.trailing_zeros() as usize,
        }
    }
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
