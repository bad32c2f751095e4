use crate::limits;

/// A mistake in notation or in a word, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {problem}")]
pub struct NotationError {
    /// The character at fault, counting from 1. It is 1 for words that were not parsed from text.
    pub column: usize,
    /// What is wrong.
    pub problem: Problem,
}

impl NotationError {
    #[doc(hidden)]
    pub fn at(text: &str, offset: usize, problem: Problem) -> Self {
        let column = text.char_indices().take_while(|&(at, _)| at < offset).count() + 1;
        NotationError { column, problem }
    }
}

impl From<Problem> for NotationError {
    fn from(problem: Problem) -> Self {
        NotationError { column: 1, problem }
    }
}

/// The kinds of [`NotationError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Problem {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("a word is empty")]
    EmptyWord,
    #[error("unexpected `{0}`; write `\\{0}` if it is part of a word")]
    Unexpected(char),
    #[error("text after the closing `)`")]
    TrailingText,
    #[error("a second `not`; write `not\\ ` if the head starts with that word")]
    SecondNot,
    #[error(
        "a backslash must come before punctuation, a space, or `u{{…}}` for a control character"
    )]
    BadEscape,
    #[error("a clause has no variables; write `\\?` if the word starts with a question mark")]
    VariableInClause,
    #[error("this variable stands in the consequent alone")]
    UnboundVariable,
    #[error("a role may have only one variable among its terms")]
    TwoVariablesInRole,
    #[error(
        "a variable has no type, so `?x:drug` and `?x:person` would be one rule; a type is a premise \
         of its own, as in `drug(subj=?x) & treat(subj=?x, obj=?y)`"
    )]
    TypedVariable,
    #[error("`...` must stand on both sides of the rule")]
    OneSidedRest,
    #[error("`!role` can stand only in an antecedent")]
    ExclusionInConsequent,
    #[error("the antecedent both has this role and excludes it")]
    ExcludedRoleInUse,
    #[error("`...` and `!role` belong in rules, and not in a clause")]
    MarkInClause,
    #[error("each premise needs its parentheses, as in `drug(subj=?x)`")]
    BarePremise,
    #[error("the premises must be linked by the variables that they share")]
    UnlinkedPremises,
    #[error("`...` cannot stand in a rule with several premises")]
    RestAmongPremises,
    #[error("`&` can stand only in an antecedent")]
    PremisesInConsequent,
    #[error(
        "more than the limit of {} premises, or of {} variables",
        limits::PREMISES,
        limits::PATTERN_ARGUMENTS
    )]
    TooManyPremises,
    #[error(
        "this word has capitals, which the store would fold; import into a new store, or accept that by the option `case=fold`"
    )]
    Capitals,
    #[error("a word is longer than the limit of {} bytes", limits::WORD_BYTES)]
    LongWord,
    #[error("more than the limit of {0} arguments")]
    TooManyArguments(usize),
    #[error("longer than the limit of 64 KiB a line")]
    LongLine,
    #[error("written out by `dump`, this rule would pass the limit of 64 KiB a line")]
    LongRule,
}
