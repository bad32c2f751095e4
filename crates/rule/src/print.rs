//! Writing notation that reads back, and stays text in a CSV reader, spreadsheet or terminal.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use crate::Term;
use crate::varint::append;
use crate::word::compare_roles;

/// What ends an antecedent whose variables take different words.
pub const DISTINCT: &str = " & distinct";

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

#[inline(always)]
pub fn write_word(out: &mut Vec<u8>, word: &[u8]) {
    let starts_badly = matches!(word.first(), Some(b'?' | b'+' | b'-' | b'@'));
    if !starts_badly && word.iter().all(|&byte| SAFE[usize::from(byte)]) {
        append(out, word);
    } else {
        out.extend(starts_badly.then_some(b'\\'));
        write_escaped(out, word);
    }
}

#[inline(never)]
fn write_escaped(out: &mut Vec<u8>, word: &[u8]) {
    for c in String::from_utf8_lossy(word).chars() {
        if is_unprintable(c) {
            out.extend(c.escape_unicode().map(|c| c as u8));
        } else {
            out.extend(needs_backslash(c).then_some(b'\\'));
            out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
}

/// A term as the printer takes it. Words are bytes, as those of the index need no validating.
#[derive(Clone, Copy)]
pub enum Printed<'a> {
    Variable(u8),
    Word(&'a [u8]),
}

impl Term<'_> {
    pub(crate) fn printed(&self) -> Printed<'_> {
        match self {
            Term::Variable(number) => Printed::Variable(*number),
            Term::Constant(word) => Printed::Word(word.as_bytes()),
        }
    }
}

#[inline(always)]
fn write_term(out: &mut Vec<u8>, term: Printed<'_>) {
    match term {
        Printed::Word(word) => write_word(out, word),
        Printed::Variable(number @ 0..3) => out.extend([b'?', b'x' + number]),
        Printed::Variable(number) => out.extend(format!("?v{}", u32::from(number) + 1).bytes()),
    }
}

#[inline(always)]
pub fn write_pattern<'a>(
    out: &mut Vec<u8>,
    negated: bool,
    head: &[u8],
    arguments: impl Iterator<Item = (&'a [u8], Printed<'a>)>,
) {
    if negated {
        out.extend_from_slice(b"not ");
    }
    match head.split_first_chunk::<4>() {
        Some((not, rest)) if not[3] == b' ' && not.eq_ignore_ascii_case(b"not ") => {
            out.extend([not[0], not[1], not[2], b'\\', b' ']);
            write_word(out, rest);
        }
        _ => write_word(out, head),
    }
    let mut first = true;
    for (role, term) in arguments {
        if std::mem::take(&mut first) {
            out.push(b'(')
        } else {
            out.extend_from_slice(b", ")
        }
        write_word(out, role);
        out.push(b'=');
        write_term(out, term);
    }
    out.extend((!first).then_some(b')'));
}

/// Adds each `!role`, and then `...`, to the pattern that has just been written.
pub fn add_marks<'a>(
    out: &mut Vec<u8>,
    mut has_parentheses: bool,
    excluded: impl Iterator<Item = &'a [u8]>,
    carries: bool,
) {
    let marks =
        excluded.map(|role| (&b"!"[..], role)).chain(carries.then_some((&b"..."[..], &[][..])));
    for (mark, role) in marks {
        if std::mem::replace(&mut has_parentheses, true) {
            out.pop();
            out.extend_from_slice(b", ");
        } else {
            out.push(b'(');
        }
        out.extend_from_slice(mark);
        write_word(out, role);
        out.push(b')');
    }
}

/// Shows what `write` appends.
pub fn display(out: &mut fmt::Formatter<'_>, write: impl FnOnce(&mut Vec<u8>)) -> fmt::Result {
    let mut bytes = Vec::with_capacity(64);
    write(&mut bytes);
    out.pad(&String::from_utf8_lossy(&bytes))
}

impl fmt::Display for Term<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(out, |bytes| write_term(bytes, self.printed()))
    }
}

/// Merges a pattern's variable arguments and its constants, each in printed order already.
/// `comes_first` settles a variable against a constant of its own role.
#[inline(always)]
pub fn in_printed_order<'a, T>(
    variables: impl Iterator<Item = (&'a [u8], T)>,
    constants: impl Iterator<Item = (&'a [u8], T)>,
    comes_first: impl Fn(&T, &T) -> bool,
) -> impl Iterator<Item = (&'a [u8], T)> {
    let (mut variables, mut constants) = (variables.peekable(), constants.peekable());
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let takes_variable = match (variables.peek(), constants.peek()) {
                (Some(variable), Some(constant)) => match compare_roles(variable.0, constant.0) {
                    Ordering::Equal => comes_first(&variable.1, &constant.1),
                    order => order.is_lt(),
                },
                (variable, _) => variable.is_some(),
            };
            if takes_variable { variables.next() } else { constants.next() }
        },
    )
}

/// Displays any text with its control characters spelled out, so that a terminal only shows it.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.bytes().all(|byte| (b' '..0x7f).contains(&byte)) {
            return out.write_str(self.0);
        }
        self.0.chars().try_for_each(|c| match c {
            c if is_unprintable(c) => write!(out, "{}", c.escape_unicode()),
            c => out.write_char(c),
        })
    }
}

/// Graphviz reads backslash codes and HTML entities even in a quoted label.
pub fn dot_label(text: &str) -> String {
    Escaped(text).to_string().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
