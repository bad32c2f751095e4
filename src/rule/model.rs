//! Patterns and rules, and the canonical form that makes all spellings of a rule equal.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use super::relabel::Numbering;
use super::scan::{Fault, Scanner};
use super::{NotationError, Problem, word, write_pattern};
use crate::limits;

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

    fn borrowed(&self) -> Term<'_> {
        match self {
            Term::Variable(number) => Term::Variable(*number),
            Term::Constant(word) => Term::constant(&**word),
        }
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
}

impl<'a> Pattern<'a> {
    /// A positive pattern with no arguments yet. Words are plain text: nothing needs an escape.
    pub fn new(head: impl Into<Cow<'a, str>>) -> Self {
        Pattern { negated: false, head: head.into(), arguments: Vec::new() }
    }

    /// Adds an argument.
    pub fn with(mut self, role: impl Into<Cow<'a, str>>, term: Term<'a>) -> Self {
        self.arguments.push(Argument { role: role.into(), term });
        self
    }

    /// Puts `not` before the pattern.
    pub fn negated(self) -> Self {
        Pattern { negated: true, ..self }
    }

    /// Reads a head in notation, and gives it in its stored form.
    pub fn parse_head(text: &str) -> Result<String, NotationError> {
        let head = Scanner::new(text).word().map(Cow::into_owned);
        head.map_err(|(at, problem)| NotationError::at(text, at, problem))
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
        Pattern { negated: self.negated, head: own(self.head), arguments: arguments.collect() }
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

    pub(crate) fn write(&self, out: &mut impl fmt::Write) -> fmt::Result {
        let arguments = self.arguments.iter().map(|it| (&*it.role, it.term.borrowed()));
        write_pattern(out, self.negated, &self.head, arguments)
    }

    /// Adds an argument whose words are folded, keeping the arguments sorted and distinct.
    #[inline(always)]
    fn insert(&mut self, argument: Argument<'a>) -> Result<(), Problem> {
        let arguments = &mut self.arguments;
        let mut at = arguments.len();
        while let Some(before) = at.checked_sub(1).map(|at| &arguments[at]) {
            match word::compare_roles(before.role.as_bytes(), argument.role.as_bytes()) {
                Ordering::Less => break,
                Ordering::Greater => {}
                Ordering::Equal => match (&before.term, &argument.term) {
                    (old, new) if old == new => return Ok(()),
                    (Term::Variable(_), Term::Variable(_)) => {
                        return Err(Problem::TwoVariablesInRole);
                    }
                    (old, new) if old < new => break,
                    _ => {}
                },
            }
            at -= 1;
        }
        if arguments.len() == limits::PATTERN_ARGUMENTS {
            return Err(Problem::TooManyArguments(limits::PATTERN_ARGUMENTS));
        }
        arguments.insert(at, argument);
        Ok(())
    }

    fn folded(self) -> Result<Self, Problem> {
        let mut folded = Pattern::new(word::fold_cow(self.head)?);
        folded.negated = self.negated;
        for Argument { role, term } in self.arguments {
            let term = match term {
                Term::Constant(word) => Term::Constant(word::fold_cow(word)?),
                variable => variable,
            };
            folded.insert(Argument { role: word::fold_cow(role)?, term })?;
        }
        Ok(folded)
    }

    /// Replaces this pattern by the one in `text`. Variables are numbered by their place in
    /// `names`, to which only an antecedent may add.
    #[inline(always)]
    fn scan(&mut self, text: &'a str, side: Side, names: &mut Names<'a>) -> Result<(), Fault> {
        self.arguments.clear();
        let (negated, head) = Scanner::new(text).pattern(|role, token| {
            let role = role.folded()?;
            let term = match token.variable() {
                None => Term::Constant(token.folded()?),
                Some(name) => {
                    let name = name.folded()?;
                    // Names are nearly always one letter, where a call to memcmp costs more.
                    let number = names.iter().position(|known| known.bytes().eq(name.bytes()));
                    Term::Variable(match (number, side) {
                        (Some(number), _) => number as u8,
                        (None, Side::Consequent) => {
                            return Err((token.at, Problem::UnboundVariable));
                        }
                        (None, Side::Antecedent) => {
                            names.push(name);
                            names.len() as u8 - 1
                        }
                    })
                }
            };
            self.insert(Argument { role, term }).map_err(|problem| (token.at, problem))
        })?;
        self.negated = negated;
        self.head = head.folded()?;
        Ok(())
    }

    #[inline]
    fn word_bytes(&self) -> usize {
        let constants = self.constants().map(|(_, word)| word.len()).sum::<usize>();
        self.head.len() + constants + self.arguments.iter().map(|it| it.role.len()).sum::<usize>()
    }
}

impl fmt::Display for Pattern<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out)
    }
}

type Names<'a> = Vec<Cow<'a, str>>;

/// Which pattern of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What entails.
    Antecedent,
    /// What is entailed.
    Consequent,
}

/// An antecedent and its consequent, in canonical form: equal rules compare equal, however spelled.
///
/// ```
/// use entaildb::Rule;
///
/// let rule = Rule::parse("Buy(from=?seller, subj=?b)", "sell(to=?B, subj=?seller)")?;
/// assert_eq!(rule.to_string(), "buy(subj=?x, from=?y) => sell(subj=?y, to=?x)");
/// # Ok::<(), entaildb::NotationError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule<'a> {
    antecedent: Pattern<'a>,
    consequent: Pattern<'a>,
    /// Scratch for parsing; empty between calls.
    names: Names<'a>,
}

impl<'a> Rule<'a> {
    /// A rule from words. Variables may have any numbers.
    pub fn new(antecedent: Pattern<'a>, consequent: Pattern<'a>) -> Result<Self, NotationError> {
        let mut rule = Rule::from_canonical(antecedent.folded()?, consequent.folded()?);
        rule.finish()?;
        Ok(rule)
    }

    /// A rule from the notation of its two sides.
    pub fn parse(antecedent: &'a str, consequent: &'a str) -> Result<Self, NotationError> {
        let mut rule = Rule::blank();
        rule.parse_over(antecedent, consequent).map_err(|(_, error)| error)?;
        Ok(rule)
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

    pub(crate) fn from_canonical(antecedent: Pattern<'a>, consequent: Pattern<'a>) -> Self {
        Rule { antecedent, consequent, names: Vec::new() }
    }

    /// Buffers for [`Rule::parse_over`]; not a valid rule.
    pub(crate) fn blank() -> Self {
        Rule::from_canonical(Pattern::default(), Pattern::default())
    }

    /// Parses into this rule's buffers, so that a loader allocates nothing for a line.
    pub(crate) fn parse_over(
        &mut self,
        antecedent: &'a str,
        consequent: &'a str,
    ) -> Result<(), (Side, NotationError)> {
        self.names.clear();
        for (pattern, text, side) in [
            (&mut self.antecedent, antecedent, Side::Antecedent),
            (&mut self.consequent, consequent, Side::Consequent),
        ] {
            let located = |(at, problem)| (side, NotationError::at(text, at, problem));
            pattern.scan(text, side, &mut self.names).map_err(located)?;
        }
        self.names.clear();
        self.finish().map_err(|problem| (Side::Antecedent, problem.into()))
    }

    /// Numbers the variables in the order in which the antecedent prints them.
    #[inline]
    fn finish(&mut self) -> Result<(), Problem> {
        let mut numbering = Numbering::default();
        for argument in &mut self.antecedent.arguments {
            if let Term::Variable(number) = &mut argument.term {
                *number = numbering.assign(*number);
            }
        }
        for argument in &mut self.consequent.arguments {
            if let Term::Variable(number) = &mut argument.term {
                *number = numbering.get(*number).ok_or(Problem::UnboundVariable)?;
            }
        }
        // No escape makes a byte more than eight, so most rules need not be written to know.
        let words = self.antecedent.word_bytes() + self.consequent.word_bytes();
        if words > limits::LINE_BYTES / 16 && self.widest_line() > limits::LINE_BYTES {
            return Err(Problem::LongRule);
        }
        Ok(())
    }

    /// The length of this rule as JSON Lines, the widest format, with the largest count.
    #[cold]
    fn widest_line(&self) -> usize {
        let (antecedent, consequent) = (self.antecedent.to_string(), self.consequent.to_string());
        let count = limits::COUNT_SUM;
        serde_json::json!({"antecedent": antecedent, "consequent": consequent, "count": count})
            .to_string()
            .len()
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} => {}", self.antecedent, self.consequent)
    }
}
