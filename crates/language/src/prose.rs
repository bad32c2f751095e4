//! Cutting raw text into paragraphs for the parser.

use std::collections::VecDeque;

use crate::tree::Break;

/// A longer paragraph is parsed in pieces, cut at the first sentence end after so many bytes, or
/// failing that at a space after twice as many. Where the cuts fall depends on it alone.
const PIECE_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Piece {
    pub after: Break,
    /// With single spaces between its words.
    pub text: String,
    /// Where each line of the file starts in the text, with its number.
    line_starts: Vec<(usize, u64)>,
}

impl Piece {
    fn new(after: Break) -> Piece {
        Piece { after, text: String::new(), line_starts: Vec::new() }
    }

    /// The line on which each sentence of its parse starts.
    pub fn lines_of(&self, conllu: &str) -> impl Iterator<Item = u64> {
        conllu.lines().filter_map(|line| line.strip_prefix("# text =")).scan(0, |read, sentence| {
            let found = self.text[*read..].find(sentence.trim());
            let start = *read + found.unwrap_or(0);
            *read = start + found.map_or(0, |_| sentence.trim().len());
            let later = self.line_starts.partition_point(|&(at, _)| at <= start);
            Some(self.line_starts[later - 1].1)
        })
    }
}

/// Joins wrapped lines. A blank line ends a paragraph, and two end a document.
#[derive(Clone)]
pub struct Prose {
    pub ready: VecDeque<Piece>,
    open: Piece,
    blank_lines: usize,
}

impl Default for Prose {
    fn default() -> Self {
        Prose { ready: VecDeque::new(), open: Piece::new(Break::Document), blank_lines: 0 }
    }
}

/// A control character parts words as a space does.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty())
}

impl Prose {
    pub fn push_line(&mut self, number: u64, line: &str) {
        let mut words = words_of(line);
        let Some(first) = words.next() else {
            self.blank_lines += 1;
            self.close();
            self.open.after = self.open.after.max(if self.blank_lines > 1 {
                Break::Document
            } else {
                Break::Paragraph
            });
            return;
        };
        self.blank_lines = 0;
        // A line may be wrapped after a hyphen, and anywhere in a script that has no spaces.
        let mut last = self.open.text.chars().rev();
        let is_joined = match (last.next(), last.next()) {
            (Some('-'), Some(before)) => before.is_alphabetic(),
            (last, _) => last.is_some_and(|c| ('\u{3001}'..='\u{9fff}').contains(&c)),
        };
        self.push_word(number, first, is_joined);
        words.for_each(|word| self.push_word(number, word, false));
    }

    fn push_word(&mut self, line: u64, word: &str, mut is_joined: bool) {
        for part in word.split_inclusive('。') {
            let text = &self.open.text;
            let ends_sentence =
                text.trim_end_matches(['"', '”', '\'', '’', ')']).ends_with(['.', '!', '?', '。']);
            // A short word with a capital, such as "Prof." or "U.S.A.", may end no sentence.
            let is_title = text.rsplit(' ').next().is_some_and(|last| {
                last.len() <= "U.S.A.".len() && last.starts_with(char::is_uppercase)
            });
            if text.len() > if ends_sentence && !is_title { PIECE_BYTES } else { 2 * PIECE_BYTES } {
                self.close();
            }
            let space = if is_joined || self.open.text.is_empty() { "" } else { " " };
            if self.open.line_starts.last().is_none_or(|&(_, last)| last != line) {
                self.open.line_starts.push((self.open.text.len(), line));
            }
            self.open.text.extend([space, part]);
            is_joined = true;
        }
    }

    /// As a rule line does, which is no blank line.
    pub fn end_paragraph(&mut self) {
        self.close();
        (self.open.after, self.blank_lines) = (self.open.after.max(Break::Paragraph), 0);
    }

    /// Makes what has been read ready.
    pub fn close(&mut self) {
        if !self.open.text.is_empty() {
            let next = Piece::new(Break::Sentence);
            self.ready.push_back(std::mem::replace(&mut self.open, next));
        }
    }
}
