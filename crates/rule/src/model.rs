//! Patterns and rules, and the canonical form that makes all spellings of a rule equal.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;

use crate::draft::Drafts;
use crate::packed::{Marks, PREMISES_PREFIX};
use crate::print::{DISTINCT, add_marks, display, write_pattern};
use crate::scan::Scanner;
use crate::{Case, Clause, NotationError, Problem, premises, word};

/// What fills a role.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term<'a> {
    /// A variable, by number: 0 prints as `?x`, 1 as `?y`, 2 as `?z`, 3 as `?v4`.
    Variable(u8),
    /// A word.
    Constant(Cow<'a, str>),
}

impl<'a> Term<'a> {
    /// A constant, from plain text.
    pub fn constant(word: impl Into<Cow<'a, str>>) -> Self {
        Term::Constant(word.into())
    }
}

/// A role and its term. Arguments sort as they are printed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Argument<'a> {
    /// Such as `subj` or `from`.
    pub role: Cow<'a, str>,
    /// What fills the role.
    pub term: Term<'a>,
}

impl Ord for Argument<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        word::compare_roles(self.role.as_bytes(), other.role.as_bytes())
            .then_with(|| self.term.cmp(&other.term))
    }
}

impl PartialOrd for Argument<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// One side of a rule. It displays in notation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pattern<'a> {
    /// Whether the pattern starts with `not`.
    pub negated: bool,
    /// The verb or predicate.
    pub head: Cow<'a, str>,
    /// The roles and their terms.
    pub arguments: Vec<Argument<'a>>,
    /// The roles that an antecedent has as `!role`: a clause that has one does not match.
    pub excluded: Vec<Cow<'a, str>>,
    /// Whether it has `...`, which carries a clause's left-over arguments into the conclusion.
    pub carries: bool,
    /// In an antecedent, the premises that follow this one after `&`.
    pub and: Vec<Pattern<'a>>,
    /// Whether an antecedent ends in `& distinct`: its variables take different words, and none takes a
    /// constant of the rule.
    pub distinct: bool,
}

impl<'a> Pattern<'a> {
    /// A positive pattern with no arguments yet. Words are plain text: nothing needs an escape.
    pub fn new(head: impl Into<Cow<'a, str>>) -> Self {
        Pattern { head: head.into(), ..Pattern::default() }
    }

    /// Adds an argument.
    pub fn with(mut self, role: impl Into<Cow<'a, str>>, term: Term<'a>) -> Self {
        self.arguments.push(Argument { role: role.into(), term });
        self
    }

    /// Adds `!role`.
    pub fn without(mut self, role: impl Into<Cow<'a, str>>) -> Self {
        self.excluded.push(role.into());
        self
    }

    /// Adds `...`.
    pub fn carrying(self) -> Self {
        Pattern { carries: true, ..self }
    }

    /// Adds a premise.
    pub fn and(mut self, premise: Pattern<'a>) -> Self {
        self.and.push(premise);
        self
    }

    /// This pattern, and then those that follow it after `&`.
    pub fn premises(&self) -> impl Iterator<Item = &Pattern<'a>> {
        [self].into_iter().chain(&self.and)
    }

    /// Reads an antecedent in notation, with its words as they are typed. Variables are numbered as
    /// they come.
    pub fn parse(text: &'a str) -> Result<Self, NotationError> {
        premises::parse(text, &mut Vec::new())
    }

    /// Reads a question that is a pattern. It needs an argument, by which it differs from one in words.
    pub fn parse_question(text: &'a str) -> Result<Self, NotationError> {
        let expected = Problem::Expected("a pattern, such as `spouse(subj=ann, obj=?x)`");
        if Self::is_question(text) { Self::parse(text) } else { Err(expected.into()) }
    }

    /// Whether a question is a pattern, and not in words: it has a `role=term` in parentheses.
    pub fn is_question(text: &str) -> bool {
        text.split_once('(').is_some_and(|(_, inside)| inside.contains('='))
            && !text.trim_end().ends_with('?')
    }

    /// Puts `not` before the pattern.
    pub fn negated(self) -> Self {
        Pattern { negated: true, ..self }
    }

    /// Reads a head in notation, and gives it without its escapes.
    pub fn parse_head(text: &str) -> Result<String, NotationError> {
        let head = Scanner::new(text).word().map(Cow::into_owned);
        head.map_err(|fault| fault.within(text))
    }

    /// The pattern that a stored one with these marks stands for.
    #[doc(hidden)]
    pub fn with_marks(self, marks: Marks) -> Self {
        let text =
            self.head.strip_prefix(PREMISES_PREFIX).filter(|_| marks.contains(Marks::PREMISES));
        let premises = text.and_then(|text| Some(Pattern::parse(text).ok()?.into_owned()));
        Pattern {
            carries: marks.contains(Marks::CARRIES),
            distinct: marks.contains(Marks::DISTINCT),
            ..premises.unwrap_or(self)
        }
    }

    /// Copies any borrowed words.
    pub fn into_owned(self) -> Pattern<'static> {
        let own = |word: Cow<'_, str>| Cow::Owned(word.into_owned());
        let arguments = self.arguments.into_iter().map(|Argument { role, term }| Argument {
            role: own(role),
            term: match term {
                Term::Variable(number) => Term::Variable(number),
                Term::Constant(word) => Term::Constant(own(word)),
            },
        });
        Pattern {
            negated: self.negated,
            head: own(self.head),
            arguments: arguments.collect(),
            excluded: self.excluded.into_iter().map(own).collect(),
            carries: self.carries,
            and: self.and.into_iter().map(Pattern::into_owned).collect(),
            distinct: self.distinct,
        }
    }

    /// The same as a clause, unless it has a variable.
    pub fn to_clause(&self) -> Option<Clause<'static>> {
        let start = Clause { negated: self.negated, ..Clause::new(self.head.to_string()) };
        let clause = self
            .constants()
            .fold(start, |it, (role, word)| it.with(role.to_owned(), word.to_owned()));
        self.variables().next().is_none().then_some(clause)
    }

    /// Each role that has a variable, and the variable's number.
    pub fn variables(&self) -> impl Iterator<Item = (&str, u8)> {
        self.arguments.iter().filter_map(|argument| match argument.term {
            Term::Variable(number) => Some((&*argument.role, number)),
            Term::Constant(_) => None,
        })
    }

    /// Each role that has a constant, and the word.
    pub fn constants(&self) -> impl Iterator<Item = (&str, &str)> {
        self.arguments.iter().filter_map(|argument| match &argument.term {
            Term::Variable(_) => None,
            Term::Constant(word) => Some((&*argument.role, &**word)),
        })
    }
}

impl fmt::Display for Pattern<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(out, |bytes| {
            for (position, premise) in self.premises().enumerate() {
                let Pattern { negated, head, arguments, excluded, carries, .. } = premise;
                bytes.extend_from_slice(if position > 0 { b" & " } else { b"" });
                let printed = arguments.iter().map(|it| (it.role.as_bytes(), it.term.printed()));
                write_pattern(bytes, *negated, head.as_bytes(), printed);
                let excluded = excluded.iter().map(|role| role.as_bytes());
                add_marks(bytes, !arguments.is_empty(), excluded, *carries);
            }
            bytes.extend_from_slice(if self.distinct { DISTINCT.as_bytes() } else { b"" });
        })
    }
}

thread_local! {
    /// Buffers for making one rule at a time.
    static DRAFTS: RefCell<Drafts> = RefCell::default();
}

/// An antecedent and its consequent, in canonical form: equal rules compare equal, however spelled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule<'a> {
    antecedent: Pattern<'a>,
    consequent: Pattern<'a>,
}

impl<'a> Rule<'a> {
    /// A rule from words, in lower case. Variables may have any numbers.
    pub fn new(antecedent: Pattern<'_>, consequent: Pattern<'_>) -> Result<Self, NotationError> {
        Self::new_in(Case::Fold, antecedent, consequent)
    }

    /// The same, for a store of either case.
    pub fn new_in(
        case: Case,
        antecedent: Pattern<'_>,
        consequent: Pattern<'_>,
    ) -> Result<Self, NotationError> {
        DRAFTS.with_borrow_mut(|drafts| {
            drafts.clear();
            drafts.case = case;
            drafts.push(&antecedent, &consequent)?;
            Ok(drafts.last_rule(|span| drafts.word_at(span)))
        })
    }

    /// A rule from the notation of its two sides, in lower case.
    pub fn parse(antecedent: &'a str, consequent: &'a str) -> Result<Self, NotationError> {
        Self::parse_in(Case::Fold, antecedent, consequent)
    }

    /// The same, for a store of either case.
    pub fn parse_in(
        case: Case,
        antecedent: &'a str,
        consequent: &'a str,
    ) -> Result<Self, NotationError> {
        DRAFTS.with_borrow_mut(|drafts| {
            drafts.clear();
            drafts.case = case;
            drafts.parse([antecedent, consequent], &[]).map_err(|(_, error)| error)?;
            // Unless folding has added words, the drafts' text is the two sides end to end.
            let is_verbatim =
                drafts.text.strip_prefix(antecedent.as_bytes()) == Some(consequent.as_bytes());
            Ok(drafts.last_rule(|span| match (span.range(), antecedent.len()) {
                _ if !is_verbatim => drafts.word_at(span),
                (range, split) if range.start < split => antecedent[range].into(),
                (range, split) => consequent[range.start - split..range.end - split].into(),
            }))
        })
    }

    /// What entails.
    pub fn antecedent(&self) -> &Pattern<'a> {
        &self.antecedent
    }

    /// What is entailed.
    pub fn consequent(&self) -> &Pattern<'a> {
        &self.consequent
    }

    /// Copies any borrowed words.
    pub fn into_owned(self) -> Rule<'static> {
        Rule::from_canonical(self.antecedent.into_owned(), self.consequent.into_owned())
    }

    #[doc(hidden)]
    pub fn from_canonical(antecedent: Pattern<'a>, consequent: Pattern<'a>) -> Self {
        Rule { antecedent, consequent }
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} => {}", self.antecedent, self.consequent)
    }
}
