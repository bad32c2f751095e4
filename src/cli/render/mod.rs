//! Results as text for people, and as JSON for programs.

pub mod answers;
pub mod json;
pub mod judgement;
pub mod sources;
pub mod text;

use std::fmt;

use entaildb::notation::Escaped;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub struct Style {
    pub color: bool,
    pub explain: bool,
    pub json: bool,
    /// Whether each conclusion is shown as words too.
    pub words: bool,
}

impl Style {
    /// Coloured on a terminal, unless `NO_COLOR` is set.
    pub fn for_stdout() -> Style {
        let color =
            anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
        Style { color, explain: false, json: false, words: false }
    }
}

/// Lets text be formatted straight into the output's bytes.
struct Bytes<'a>(&'a mut Vec<u8>);

impl fmt::Write for Bytes<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

/// Such as `1 rule` or `12,000 rules`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}

/// The text around a column, and a line with a caret under that column.
pub fn caret(text: &str, column: usize) -> [String; 2] {
    const AROUND: usize = 60;
    let start = (column - 1).saturating_sub(AROUND);
    let part = |len| Escaped(&text.chars().skip(start).take(len).collect::<String>()).to_string();
    [
        format!("  {}", part(2 * AROUND)),
        format!("  {}^", " ".repeat(part(column - 1 - start).width())),
    ]
}
