//! The number that follows a rule in a file.

use super::count::{Grouping, parse_count};
use crate::amount::{Amount, Listed, Score};

/// What a file says of each rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AmountKind {
    Count,
    Score,
    /// Nothing that matters: the file is a list of rules, each of which counts 1.
    Ignored,
}

impl AmountKind {
    /// The amount, as it is stored.
    #[inline(always)]
    pub fn parse(self, text: &str, grouping: Grouping) -> Result<u64, String> {
        match self {
            AmountKind::Count => parse_count(text, grouping),
            AmountKind::Score => {
                parse_score(text).map(|score| u64::from_stored(Score::new(score).stored()))
            }
            AmountKind::Ignored => Ok(u64::from_stored(Listed.stored())),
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
