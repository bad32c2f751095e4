//! The notation's scanner, which rules, clauses and signatures share.

use std::borrow::Cow;

use super::{NotationError, Problem, is_unprintable, word};

/// A problem and the byte at which it stands.
pub(super) type Fault = (usize, Problem);

/// A word as it was typed.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    raw: &'a str,
    pub at: usize,
    /// Already in its stored form.
    plain: bool,
}

const ENDS_WORD: u8 = 1;
const NEEDS_WORK: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'(' | b')' | b',' | b'=' | b'\\' => ENDS_WORD,
            byte if word::is_plain(byte) => 0,
            _ => NEEDS_WORK,
        };
        byte += 1;
    }
    classes
};

impl<'a> Token<'a> {
    /// The word without its escapes, in the letter case typed.
    pub fn typed(self) -> Result<Cow<'a, str>, Fault> {
        let typed = match self.unescaped()? {
            Cow::Borrowed(word) if self.plain => word.into(),
            Cow::Borrowed(word) => word::tidy(word),
            Cow::Owned(word) => word::tidy(&word).into_owned().into(),
        };
        if typed.is_empty() { Err((self.at, Problem::EmptyWord)) } else { Ok(typed) }
    }

    #[inline(always)]
    pub fn folded(self) -> Result<Cow<'a, str>, Fault> {
        if self.plain && word::check_length(self.raw).is_ok() {
            return Ok(self.raw.into());
        }
        self.folded_slowly()
    }

    #[inline(never)]
    fn folded_slowly(self) -> Result<Cow<'a, str>, Fault> {
        word::fold_cow(self.unescaped()?).map_err(|problem| (self.at, problem))
    }

    /// The name after the `?`, if this is a variable.
    #[inline]
    pub fn variable(self) -> Option<Token<'a>> {
        self.raw.strip_prefix('?').map(|raw| Token { raw, ..self })
    }

    fn unescaped(self) -> Result<Cow<'a, str>, Fault> {
        // U+0085, the only whitespace control past ASCII, starts with 0xc2.
        if self.plain || !self.raw.bytes().any(|byte| matches!(byte, b'\\' | b'\t'..=b'\r' | 0xc2))
        {
            return Ok(self.raw.into());
        }
        let mut word = String::with_capacity(self.raw.len());
        let mut rest = self.raw.chars();
        while let Some(c) = rest.next() {
            if c == '\\' {
                let at = self.at + self.raw.len() - rest.as_str().len() - 1;
                let (c, after) = read_escape(rest.as_str()).ok_or((at, Problem::BadEscape))?;
                word.push(c);
                rest = after.chars();
            } else {
                word.push(if c.is_whitespace() { ' ' } else { c });
            }
        }
        Ok(word.into())
    }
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

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Scanner { text, at: 0 }
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn skip_spaces(&mut self) {
        self.eat(b' ');
        if self.peek().is_some_and(|byte| byte <= b' ' || byte >= 0x80) {
            self.at = self.text.len() - self.text[self.at..].trim_start().len();
        }
    }

    /// Reads up to the next punctuation mark. `what` names the word if there is none.
    #[inline(always)]
    fn token(&mut self, what: &'static str) -> Result<Token<'a>, Fault> {
        self.skip_spaces();
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let (mut end, mut seen) = (start, 0);
        while let Some(&byte) = bytes.get(end) {
            let class = CLASSES[usize::from(byte)];
            if class == ENDS_WORD {
                if byte != b'\\' {
                    break;
                }
                end += usize::from(end + 1 < bytes.len());
            }
            seen |= class;
            end += 1;
        }
        if end == start {
            return Err((start, Problem::Expected(what)));
        }
        self.at = end;
        Ok(Token { raw: &self.text[start..end], at: start, plain: seen == 0 })
    }

    /// A head or role, which cannot be a variable.
    #[inline(always)]
    fn name(&mut self, what: &'static str) -> Result<Token<'a>, Fault> {
        let token = self.token(what)?;
        if token.raw.starts_with('?') {
            return Err((token.at, Problem::Unexpected('?')));
        }
        Ok(token)
    }

    /// Takes a `not` that has a head after it.
    #[inline(always)]
    fn not(&mut self) -> bool {
        self.skip_spaces();
        let word = self.text.as_bytes().get(self.at..self.at + 3);
        if !word.is_some_and(|word| word.eq_ignore_ascii_case(b"not")) {
            return false;
        }
        let after = &self.text[self.at + 3..];
        let head = after.trim_start();
        let negates = head.len() < after.len() && !head.is_empty() && !head.starts_with('(');
        if negates {
            self.at = self.text.len() - head.len();
        }
        negates
    }

    #[inline(always)]
    fn argument(&mut self) -> Result<(Token<'a>, Token<'a>), Fault> {
        let role = self.name("a role, as in `subj=word`")?;
        if !self.eat(b'=') {
            return Err((self.at, Problem::Expected("`=` after the role, as in `subj=word`")));
        }
        Ok((role, self.token("a word after `=`")?))
    }

    fn unexpected(&self, at_end: &'static str) -> Fault {
        let unexpected = |mark| Problem::Unexpected(char::from(mark));
        (self.at, self.peek().map_or(Problem::Expected(at_end), unexpected))
    }

    /// Reads a whole pattern, passing on each role and term. Gives its polarity and head.
    #[inline(always)]
    pub fn pattern(
        mut self,
        mut argument: impl FnMut(Token<'a>, Token<'a>) -> Result<(), Fault>,
    ) -> Result<(bool, Token<'a>), Fault> {
        let negated = self.not();
        let head_at = self.at;
        if negated && self.not() {
            return Err((head_at, Problem::SecondNot));
        }
        let head = self.name("a head, as in `buy(subj=Jane)`")?;
        if self.peek().is_none() {
            return Ok((negated, head));
        }
        if !self.eat(b'(') {
            return Err(self.unexpected("`(`"));
        }
        self.skip_spaces();
        let mut more = !self.eat(b')');
        while more {
            let (role, term) = self.argument()?;
            argument(role, term)?;
            more = self.eat(b',');
            if !more && !self.eat(b')') {
                return Err(self.unexpected("`)`"));
            }
        }
        self.skip_spaces();
        match self.peek() {
            None => Ok((negated, head)),
            Some(_) => Err((self.at, Problem::TrailingText)),
        }
    }

    /// Reads the whole text as one word.
    pub fn word(mut self) -> Result<Cow<'a, str>, Fault> {
        let token = self.name("a word")?;
        match self.peek() {
            None => token.folded(),
            Some(_) => Err(self.unexpected("a word")),
        }
    }
}

/// Reads `role=word` in notation, and gives both words in their stored form.
pub fn parse_constant(text: &str) -> Result<(String, String), NotationError> {
    let parse = || {
        let mut scanner = Scanner::new(text);
        let (role, term) = scanner.argument()?;
        if term.variable().is_some() {
            return Err((term.at, Problem::Unexpected('?')));
        }
        if scanner.peek().is_some() {
            return Err(scanner.unexpected("a word"));
        }
        Ok((role.folded()?.into_owned(), term.folded()?.into_owned()))
    };
    parse().map_err(|(at, problem)| NotationError::at(text, at, problem))
}
