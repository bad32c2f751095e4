//! Writing notation that reads back, and stays text in a CSV reader, spreadsheet or terminal.

use std::fmt::{self, Write};

use super::Term;

/// Control characters, and the invisible marks that reorder a line or pass for a byte-order mark.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

const fn needs_backslash(c: char) -> bool {
    matches!(c, '(' | ')' | ',' | '=' | '\\' | '"' | '#')
}

/// Bytes that start no character that could need an escape inside a word.
const SAFE: [bool; 256] = {
    let mut safe = [true; 256];
    let mut byte = 0;
    while byte < 256 {
        safe[byte] = !matches!(byte, 0..0x20 | 0x7f | 0xc2 | 0xd8 | 0xe2 | 0xef)
            && !needs_backslash(byte as u8 as char);
        byte += 1;
    }
    safe
};

#[inline]
fn write_word(out: &mut impl Write, word: &str) -> fmt::Result {
    if matches!(word.as_bytes().first(), Some(b'?' | b'+' | b'-' | b'@')) {
        out.write_char('\\')?;
    }
    if word.bytes().all(|byte| SAFE[usize::from(byte)]) {
        return out.write_str(word);
    }
    word.chars().try_for_each(|c| match c {
        c if is_unprintable(c) => write!(out, "{}", c.escape_unicode()),
        c if needs_backslash(c) => write!(out, "\\{c}"),
        c => out.write_char(c),
    })
}

#[inline]
fn write_term(out: &mut impl Write, term: &Term<'_>) -> fmt::Result {
    match term {
        Term::Constant(word) => write_word(out, word),
        Term::Variable(number @ 0..3) => out.write_str(["?x", "?y", "?z"][usize::from(*number)]),
        Term::Variable(number) => write!(out, "?v{}", u32::from(*number) + 1),
    }
}

#[inline]
pub fn write_pattern<'a>(
    out: &mut impl Write,
    negated: bool,
    head: &str,
    arguments: impl Iterator<Item = (&'a str, Term<'a>)>,
) -> fmt::Result {
    if negated {
        out.write_str("not ")?;
    }
    match head.split_at_checked(4) {
        Some((not, rest)) if not.eq_ignore_ascii_case("not ") => {
            write!(out, "{}\\ ", &not[..3])?;
            write_word(out, rest)?;
        }
        _ => write_word(out, head)?,
    }
    let mut first = true;
    for (role, term) in arguments {
        if std::mem::take(&mut first) { out.write_char('(') } else { out.write_str(", ") }?;
        write_word(out, role)?;
        out.write_char('=')?;
        write_term(out, &term)?;
    }
    if first { Ok(()) } else { out.write_char(')') }
}

impl fmt::Display for Term<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_term(out, self)
    }
}

/// Displays any text with its control characters spelled out, so that a terminal only shows it.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            c if is_unprintable(c) => write!(out, "{}", c.escape_unicode()),
            c => out.write_char(c),
        })
    }
}
