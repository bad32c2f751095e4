//! The notation's scanner, which rules, clauses and signatures share.

use std::borrow::Cow;

use wide::i8x16;

use crate::limits::WORD_BYTES;
use crate::token::{Fault, Token};
use crate::{NotationError, Problem, word};

/// How much of a pattern's start is classified before its first word is read.
pub(super) const SCANNED_AT_ONCE: usize = 64;

const LANES: usize = 16;
const MARK: u8 = 1;
const NEEDS_WORK: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'(' | b')' | b',' | b'=' => MARK,
            byte if word::is_plain(byte) && byte != b'\\' => 0,
            _ => NEEDS_WORK,
        };
        byte += 1;
    }
    classes
};

/// A bit for each byte whose class is not 0.
#[inline(always)]
fn classified_lanes(vector: &[u8; LANES]) -> u16 {
    let bytes = i8x16::from_array(vector.map(u8::cast_signed));
    let is = |mark: &u8| bytes.simd_eq(i8x16::splat(mark.cast_signed()));
    let found = b"(),=\\".iter().map(is).fold(word::unplain(*vector), |found, more| found | more);
    found.to_bitmask() as u16
}

#[inline(always)]
fn classified(bytes: &[u8; SCANNED_AT_ONCE]) -> u64 {
    let vectors = bytes.as_chunks().0.iter().rev();
    vectors.fold(0, |bits, vector| bits << LANES | u64::from(classified_lanes(vector)))
}

/// What stands between two commas of a pattern.
pub(super) enum Item<'a> {
    Argument {
        role: Token<'a>,
        term: Token<'a>,
    },
    /// `!role`, less the `!`.
    Excluded(Token<'a>),
    /// `...`
    Rest(Token<'a>),
}

pub(super) const EXPECTED_EQUALS: Problem =
    Problem::Expected("`=` after the role, as in `subj=word`");

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// A bit for each byte of the start that cannot be in a plain word, and for the text's end.
    classified: u64,
}

/// The first bytes of `text` and whatever follows them, read in place if `text` lies in `around`.
#[inline(always)]
pub(super) fn window(text: &str, around: &[u8]) -> [u8; SCANNED_AT_ONCE] {
    #[inline(never)]
    fn padded(text: &[u8]) -> [u8; SCANNED_AT_ONCE] {
        let (mut padded, len) = ([0; SCANNED_AT_ONCE], text.len().min(SCANNED_AT_ONCE));
        padded[..len].copy_from_slice(&text[..len]);
        padded
    }
    let onward = around.get(text.as_ptr().addr().wrapping_sub(around.as_ptr().addr())..);
    onward.and_then(<[u8]>::first_chunk).map_or_else(|| padded(text.as_bytes()), |window| *window)
}

#[inline(never)]
fn after_spaces(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start().len()
}

/// Where the word that starts there ends, and whether it is in its stored form.
#[inline(never)]
fn word_end(bytes: &[u8], start: usize) -> (usize, bool) {
    let (mut end, mut plain_lanes, mut classes) = (start, LANES, 0);
    while let Some(vector) = bytes[end..].first_chunk().filter(|_| plain_lanes == LANES) {
        plain_lanes = classified_lanes(vector).trailing_zeros() as usize;
        end += plain_lanes;
    }
    while let Some(&byte) = bytes.get(end).filter(|&&byte| CLASSES[usize::from(byte)] != MARK) {
        classes |= CLASSES[usize::from(byte)];
        end = bytes.len().min(end + 1 + usize::from(byte == b'\\'));
    }
    (end, classes == 0 && end - start <= WORD_BYTES)
}

/// Where the head starts, if the `not` that ends at `at` has one after it.
#[inline(never)]
fn negated_head(text: &str, at: usize) -> Option<usize> {
    let head = after_spaces(text, at);
    (head > at && text.as_bytes().get(head).is_some_and(|&byte| byte != b'(')).then_some(head)
}

/// Reads a word that has no `=` after it.
#[inline(never)]
fn mark(token: Token<'_>) -> Result<Item<'_>, Fault> {
    let (text, start) = token.raw();
    match (text.trim_end(), text.strip_prefix('!').map(str::trim_start)) {
        // Spreadsheets and word processors turn three dots into one character.
        ("..." | "…", _) => Ok(Item::Rest(token)),
        (_, Some(role)) if !role.is_empty() && !role.starts_with('?') => {
            Ok(Item::Excluded(Token { start: start + 1, ..token }))
        }
        _ => Err(Fault::new(token.end, EXPECTED_EQUALS)),
    }
}

impl<'a> Scanner<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self::with_window(text, &window(text, &[]))
    }

    #[inline(always)]
    pub fn with_window(text: &'a str, window: &[u8; SCANNED_AT_ONCE]) -> Self {
        let past_the_end = u64::MAX.unbounded_shl(text.len().min(SCANNED_AT_ONCE) as u32);
        Scanner { text, at: 0, classified: classified(window) | past_the_end }
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn skip_spaces(&mut self) {
        if self.peek().is_some_and(|byte| byte.cast_signed() <= b' '.cast_signed()) {
            self.at = after_spaces(self.text, self.at);
        }
    }

    /// Reads up to the next punctuation mark. `what` names the word if there is none.
    #[inline(always)]
    fn token(&mut self, what: &'static str) -> Result<Token<'a>, Fault> {
        let Scanner { text, at, classified } = *self;
        let end = at + (classified >> (at % SCANNED_AT_ONCE)).trailing_zeros() as usize;
        let ends_at_mark =
            text.as_bytes().get(end).is_none_or(|&byte| CLASSES[usize::from(byte)] == MARK);
        if at < end && end < SCANNED_AT_ONCE && ends_at_mark {
            self.at = end;
            return Ok(Token { text, start: at, end, plain: true });
        }
        let start = after_spaces(text, at);
        let (end, plain) = word_end(text.as_bytes(), start);
        self.at = end;
        match end > start {
            true => Ok(Token { text, start, end, plain }),
            false => Err(Fault::new(start, Problem::Expected(what))),
        }
    }

    /// A head or role, which cannot be a variable.
    #[inline(always)]
    fn name(&mut self, what: &'static str) -> Result<Token<'a>, Fault> {
        let token = self.token(what)?;
        token.variable().map_or(Ok(token), |_| Err(token.fault(Problem::Unexpected('?'))))
    }

    /// Takes a `not` that has a head after it.
    #[inline(always)]
    fn not(&mut self) -> bool {
        let word = self.text.as_bytes().get(self.at..).and_then(<[u8]>::first_chunk);
        let is_not = word.is_some_and(|word: &[u8; 3]| word.map(|letter| letter | 0x20) == *b"not");
        is_not && negated_head(self.text, self.at + 3).map(|head| self.at = head).is_some()
    }

    #[inline(always)]
    fn item(&mut self) -> Result<Item<'a>, Fault> {
        let role = self.name("a role, as in `subj=word`")?;
        if !self.eat(b'=') {
            return mark(role);
        }
        Ok(Item::Argument { role, term: self.token("a word after `=`")? })
    }

    #[inline(always)]
    fn unexpected(&self, at_end: &'static str) -> Fault {
        Fault::new(
            self.at,
            self.peek()
                .map_or(Problem::Expected(at_end), |mark| Problem::Unexpected(char::from(mark))),
        )
    }

    /// Reads a whole pattern, passing on each item. Gives its polarity and head.
    #[inline(always)]
    pub fn pattern(
        mut self,
        mut visit: impl FnMut(Item<'a>) -> Result<(), Fault>,
    ) -> Result<(bool, Token<'a>), Fault> {
        self.skip_spaces();
        let negated = self.not();
        let head_at = self.at;
        if negated && self.not() {
            return Err(Fault::new(head_at, Problem::SecondNot));
        }
        let head = self.name("a head, as in `buy(subj=Jane)`")?;
        if !self.eat(b'(') {
            return self.peek().map_or(Ok((negated, head)), |_| Err(self.unexpected("`(`")));
        }
        self.skip_spaces();
        while !self.eat(b')') {
            visit(self.item()?)?;
            if self.eat(b',') {
                self.eat(b' ');
                if self.peek() == Some(b')') {
                    return Err(Fault::new(self.at, Problem::Expected("a role after `,`")));
                }
            } else if self.peek() != Some(b')') {
                return Err(self.unexpected("`)`"));
            }
        }
        self.skip_spaces();
        self.peek().map_or(Ok((negated, head)), |_| Err(Fault::new(self.at, Problem::TrailingText)))
    }

    /// Reads the whole text as one word.
    pub fn word(mut self) -> Result<Cow<'a, str>, Fault> {
        let token = self.name("a word")?;
        self.peek().map_or_else(|| token.typed(), |_| Err(self.unexpected("a word")))
    }
}

/// Reads `role=word` in notation, and gives both words without their escapes.
pub fn parse_constant(text: &str) -> Result<(String, String), NotationError> {
    let parse = || {
        let mut scanner = Scanner::new(text);
        let Item::Argument { role, term } = scanner.item()? else {
            return Err(Fault::new(scanner.at, EXPECTED_EQUALS));
        };
        if term.variable().is_some() {
            return Err(term.fault(Problem::Unexpected('?')));
        }
        if scanner.peek().is_some() {
            return Err(scanner.unexpected("a word"));
        }
        Ok((role.typed()?.into_owned(), term.typed()?.into_owned()))
    };
    parse().map_err(|fault| fault.within(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_and_the_table_classify_every_byte_alike() {
        for byte in 0..=u8::MAX {
            let (mut bytes, at) = ([b'a'; SCANNED_AT_ONCE], usize::from(byte) % SCANNED_AT_ONCE);
            bytes[at] = byte;
            assert_eq!(
                classified(&bytes),
                u64::from(CLASSES[usize::from(byte)] != 0) << at,
                "{byte}"
            );
        }
    }
}
