//! The number that follows a rule in a file.

use super::count::{Grouping, parse_count};
use crate::settings::score_as_count;

/// What a file says of each rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Count,
    Score,
    /// A review's, of which only a 0 counts. In a file with no such column, every rule does.
    Judgement,
}

impl Figure {
    /// The count that stands for the figure.
    #[inline(always)]
    pub fn parse(self, text: &str, grouping: Grouping) -> Result<u64, String> {
        match self {
            Figure::Count => parse_count(text, grouping),
            Figure::Score => parse_score(text).map(score_as_count),
            Figure::Judgement => parse_judgement(text).map(|it| u64::from(it == Some(0))),
        }
    }
}

/// No score reaches a thousand, so a comma can only be a decimal mark.
pub fn parse_score(text: &str) -> Result<f64, String> {
    let text = text.trim();
    let score = text.parse().or_else(|_| text.replace(',', ".").parse()).ok();
    score.filter(|score| (0.0..=1.0).contains(score)).ok_or_else(|| match text {
        "" => "the score is empty".to_owned(),
        _ => format!(
            "the score `{}` is not a number from 0 to 1",
            &text[..text.floor_char_boundary(40)]
        ),
    })
}

/// `None` for a rule that has not been judged.
pub fn parse_judgement(text: &str) -> Result<Option<u8>, String> {
    match parse_count(text, Grouping::Impossible) {
        Ok(judgement @ 0..=2) => Ok(Some(judgement as u8)),
        _ if text.trim().is_empty() => Ok(None),
        _ => Err("a judgement must be 0, 1 or 2".to_owned()),
    }
}
