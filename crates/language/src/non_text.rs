//! Runs in a text that are not language, such as a rule line or an embedded image.
//!
//! They would be noise to the miner, and spaCy takes time that grows with the square of their length.

use std::borrow::Cow;

/// A line with this many marks and nothing else is a rule line.
const RULE_LINE_MARKS: usize = 10;
/// More marks in a row than any punctuation has.
const LONGEST_MARKS: usize = 32;
/// More characters than any word has, in a script that puts spaces between words.
const LONGEST_WORD: usize = 200;
/// Mail and PEM wrap Base64 at 76 and 64 characters.
const BASE64_LINE: usize = 60;
/// Thai is the first of the scripts that have no spaces.
const FIRST_UNSPACED: char = '\u{e00}';

fn is_mark(c: char) -> bool {
    !c.is_alphanumeric() && !c.is_whitespace()
}

fn is_in_spaced_word(c: char) -> bool {
    !c.is_whitespace() && c < FIRST_UNSPACED
}

/// The line with a space in place of each such run, and how many there were.
pub fn without_non_text(line: &str) -> (Cow<'_, str>, u64) {
    let is_rule_line =
        !line.contains(char::is_alphanumeric) && line.matches(is_mark).count() >= RULE_LINE_MARKS;
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    if is_rule_line || (line.trim().len() >= BASE64_LINE && line.trim().chars().all(is_base64)) {
        return ("".into(), 1);
    }
    let (mut line, mut runs) = (Cow::Borrowed(line), 0);
    runs += blank_out(&mut line, is_mark, LONGEST_MARKS);
    runs += blank_out(&mut line, is_in_spaced_word, LONGEST_WORD);
    (line, runs)
}

/// Replaces each run of more than `longest` characters of a kind, and counts them.
fn blank_out(line: &mut Cow<'_, str>, is_of_kind: fn(char) -> bool, longest: usize) -> u64 {
    let is_long = |run: &str| run.len() > longest && run.chars().count() > longest;
    let runs = line.split(|c| !is_of_kind(c)).filter(|run| is_long(run)).count();
    if runs > 0 {
        let parts = line.split_inclusive(|c| !is_of_kind(c)).flat_map(|part| {
            let (run, after) = part.split_at(part.trim_end_matches(|c| !is_of_kind(c)).len());
            [if is_long(run) { " " } else { run }, after]
        });
        *line = parts.collect::<String>().into();
    }
    runs as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_runs_that_no_language_has_are_taken_out() {
        let japanese = "猫が寝ている。".repeat(100);
        for text in ["Wait... what?!", "* * *", "See example.org/a/b?c=d, or ask.", &japanese] {
            assert_eq!(without_non_text(text), (text.into(), 0));
        }
        for (text, left, runs) in [
            ("= ".repeat(10), "", 1),
            ("Ab+/".repeat(19), "", 1),
            (format!("Contents{}7", ".".repeat(40)), "Contents 7", 1),
            (
                format!("Kim ![](data:{}) slept {}", "A".repeat(300), "─".repeat(40)),
                "Kim   slept  ",
                2,
            ),
        ] {
            assert_eq!(without_non_text(&text), (left.into(), runs));
        }
    }
}
