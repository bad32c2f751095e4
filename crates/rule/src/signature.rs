use std::collections::BTreeSet;
use std::str::FromStr;

use crate::scan::Scanner;
use crate::{NotationError, Pattern, Problem, Rule};

/// Which antecedent roles feed which consequent roles, such as `subj>to,obj>obj,from>subj`.
///
/// The order of the pairs carries no meaning. The empty text is the signature of a rule with no
/// links, and `\>` is a `>` inside a role.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature(BTreeSet<(String, String)>);

impl Signature {
    /// The signature of a rule.
    pub fn of(rule: &Rule<'_>) -> Signature {
        let variables = rule.antecedent().premises().flat_map(Pattern::variables);
        let pairs = variables.flat_map(|(from, variable)| {
            let fed = rule.consequent().variables().filter(move |&(_, other)| other == variable);
            fed.map(move |(to, _)| (from.to_owned(), to.to_owned()))
        });
        Signature(pairs.collect())
    }

    /// Each antecedent role with a consequent role that it feeds.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(from, to)| (from.as_str(), to.as_str()))
    }
}

impl FromStr for Signature {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        if text.trim().is_empty() {
            return Ok(Signature::default());
        }
        let mut escaped = false;
        let mut marks = text.char_indices().filter(|&(_, c)| {
            let literal = escaped;
            escaped = !literal && c == '\\';
            !literal && matches!(c, ',' | '>')
        });
        let mut start = 0;
        let mut role = |ends_with: char| {
            let (end, mark) = marks.next().unwrap_or((text.len(), ','));
            let role = Scanner::new(&text[start..end]).word();
            let role = role.map_err(|fault| fault.shifted(start).within(text))?;
            if mark != ends_with {
                let expected = Problem::Expected("pairs of roles, as in `subj>to,obj>obj`");
                return Err(NotationError::at(text, end, expected));
            }
            start = end + 1;
            Ok((role.into_owned(), end == text.len()))
        };
        let mut pairs = BTreeSet::new();
        loop {
            let ((from, _), (to, last)) = (role('>')?, role(',')?);
            pairs.insert((from, to));
            if last {
                return Ok(Signature(pairs));
            }
        }
    }
}
