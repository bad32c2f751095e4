use std::borrow::Cow;
use std::fmt;

use crate::print::{Printed, display, write_pattern};
use crate::scan::{Item, Scanner};
use crate::token::Fault;
use crate::{NotationError, Problem, limits};

/// What a query asks about: a pattern with no variables, its words as they were typed.
///
/// ```
/// use entaildb_rule::Clause;
///
/// let from_words = Clause::new("buy").with("subj", "Jane").with("obj", "computer");
/// assert_eq!(from_words, Clause::parse("buy(subj=Jane, obj=computer)")?);
/// # Ok::<(), entaildb_rule::NotationError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clause<'a> {
    /// Whether the clause starts with `not`.
    pub negated: bool,
    /// The verb or predicate.
    pub head: Cow<'a, str>,
    /// Each role and its word.
    pub arguments: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

impl<'a> Clause<'a> {
    /// A positive clause with no arguments yet. Words are plain text: nothing needs an escape.
    pub fn new(head: impl Into<Cow<'a, str>>) -> Self {
        Clause { negated: false, head: head.into(), arguments: Vec::new() }
    }

    /// Adds an argument.
    pub fn with(mut self, role: impl Into<Cow<'a, str>>, word: impl Into<Cow<'a, str>>) -> Self {
        self.arguments.push((role.into(), word.into()));
        self
    }

    /// Puts `not` before the clause.
    pub fn negated(self) -> Self {
        Clause { negated: true, ..self }
    }

    /// Reads a clause in notation.
    pub fn parse(text: &'a str) -> Result<Self, NotationError> {
        if text.len() > limits::LINE_BYTES {
            return Err(NotationError::at(text, limits::LINE_BYTES, Problem::LongLine));
        }
        Self::scan(text, false).map_err(|fault| fault.within(text))
    }

    /// Reads a conclusion, less any argument that a reverse query has left as a variable.
    pub fn parse_open(text: &'a str) -> Result<Self, NotationError> {
        Self::scan(text, true).map_err(|fault| fault.within(text))
    }

    fn scan(text: &'a str, is_open: bool) -> Result<Self, Fault> {
        let mut arguments = Vec::new();
        let (negated, head) = Scanner::new(text).pattern(|item| {
            let (role, term) = match item {
                Item::Argument { role, term } => (role, term),
                Item::Excluded(mark) | Item::Rest(mark) => {
                    return Err(mark.fault(Problem::MarkInClause));
                }
            };
            if term.variable().is_some() {
                return if is_open { Ok(()) } else { Err(term.fault(Problem::VariableInClause)) };
            }
            arguments.push((role.typed()?, term.typed()?));
            Ok(())
        })?;
        Ok(Clause { negated, head: head.typed()?, arguments })
    }
}

impl fmt::Display for Clause<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = self
            .arguments
            .iter()
            .map(|(role, word)| (role.as_bytes(), Printed::Word(word.as_bytes())));
        display(out, |bytes| write_pattern(bytes, self.negated, self.head.as_bytes(), arguments))
    }
}
