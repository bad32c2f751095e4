//! A word of notation, and undoing its escapes.

use std::borrow::Cow;
use std::ops::Range;

use crate::limits::WORD_BYTES;
use crate::print::is_unprintable;
use crate::{Case, NotationError, Problem, word};

/// A problem and the byte at which it stands. It is boxed so that results fit in registers.
pub(super) struct Fault(Box<(usize, Problem)>);

impl Fault {
    #[cold]
    #[inline(never)]
    pub fn new(at: usize, problem: Problem) -> Fault {
        Fault(Box::new((at, problem)))
    }

    pub fn within(self, text: &str) -> NotationError {
        NotationError::at(text, self.0.0, self.0.1)
    }

    /// The same fault in a text that has so many more bytes before it.
    pub fn shifted(self, bytes: usize) -> Fault {
        Fault::new(self.0.0 + bytes, self.0.1)
    }
}

/// A word as it was typed.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// All of the text being scanned.
    pub text: &'a str,
    /// For a variable, where its name starts.
    pub start: usize,
    pub end: usize,
    /// Already in its stored form.
    pub plain: bool,
}

impl<'a> Token<'a> {
    /// The word and where it starts.
    #[inline(always)]
    pub fn raw(self) -> (&'a str, usize) {
        (&self.text[self.start..self.end], self.start)
    }

    #[inline(always)]
    pub fn fault(self, problem: Problem) -> Fault {
        Fault::new(self.start, problem)
    }

    /// Where the word stands in the text, if it is stored as it stands.
    #[inline(always)]
    pub fn plain_range(self) -> Option<Range<usize>> {
        self.plain.then_some(self.start..self.end)
    }

    /// The word without its escapes, in the letter case typed.
    #[inline(always)]
    pub fn typed(self) -> Result<Cow<'a, str>, Fault> {
        if self.plain { Ok(self.raw().0.into()) } else { typed(self.raw()) }
    }

    /// The name after the `?`, if this is a variable.
    #[inline(always)]
    pub fn variable(self) -> Option<Token<'a>> {
        let name = Token {
            start: self.start + 1,
            plain: self.plain & (self.start + 1 < self.end),
            ..self
        };
        (self.text.as_bytes()[self.start] == b'?').then_some(name)
    }
}

fn typed(raw: (&str, usize)) -> Result<Cow<'_, str>, Fault> {
    let typed = match unescaped(raw)? {
        Cow::Borrowed(word) => word::tidy(word),
        Cow::Owned(word) => word::tidy(&word).into_owned().into(),
    };
    // Folding makes a word at most three times as long.
    if typed.is_empty() || typed.len() > WORD_BYTES / 3 {
        spelled(raw, Case::Fold)?;
    }
    Ok(typed)
}

/// The stored form of what [`Token::raw`] gives.
pub(super) fn spelled(raw: (&str, usize), case: Case) -> Result<Cow<'_, str>, Fault> {
    word::spell_cow(unescaped(raw)?, case).map_err(|problem| Fault::new(raw.1, problem))
}

fn unescaped((raw, start): (&str, usize)) -> Result<Cow<'_, str>, Fault> {
    // U+0085, the only whitespace control past ASCII, starts with 0xc2.
    if !raw.bytes().any(|byte| matches!(byte, b'\\' | b'\t'..=b'\r' | 0xc2)) {
        return Ok(raw.into());
    }
    let mut word = String::with_capacity(raw.len());
    let mut rest = raw.chars();
    while let Some(c) = rest.next() {
        if c == '\\' {
            let at = start + raw.len() - rest.as_str().len() - 1;
            let (c, after) =
                read_escape(rest.as_str()).ok_or_else(|| Fault::new(at, Problem::BadEscape))?;
            word.push(c);
            rest = after.chars();
        } else {
            word.push(if c.is_whitespace() { ' ' } else { c });
        }
    }
    Ok(word.into())
}

/// The character that `text`, which follows a backslash, stands for, and the text after it.
fn read_escape(text: &str) -> Option<(char, &str)> {
    if let Some(text) = text.strip_prefix("u{") {
        let (digits, rest) = text.split_once('}')?;
        let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
        return char::from_u32(code).filter(|&c| is_unprintable(c)).map(|c| (c, rest));
    }
    let mut rest = text.chars();
    rest.next().filter(|c| !c.is_alphanumeric() && !c.is_control()).map(|c| (c, rest.as_str()))
}
