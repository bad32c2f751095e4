use std::fmt;

use entaildb_rule::print::{Printed, display, in_printed_order, write_pattern};
use entaildb_rule::{Pattern, Term};

use super::Answer;
use super::answer::{Entry, Filled, Filler};
use crate::vocabulary::as_argument;

/// A rule's other side with its variables filled in. It displays in notation.
#[derive(Clone, Copy)]
pub struct Conclusion<'a> {
    pub(super) answer: &'a Answer<'a>,
    pub(super) entry: &'a Entry<'a>,
}

impl<'a> Conclusion<'a> {
    /// The highest weight × score among the rules that give it, or the interpolated score. For a
    /// chain it is the product over its rules.
    #[inline]
    pub fn score(self) -> f64 {
        self.entry.scored.score
    }

    /// The number of rules that lead to it: 1, unless a greater [depth](super::QueryOptions::depth)
    /// was asked for.
    #[inline]
    pub fn depth(self) -> usize {
        self.entry.chain.len().max(1)
    }

    /// The layer of the best of those rules, or of a chain's first.
    #[inline]
    pub fn layer(self) -> &'a str {
        &self.answer.snapshot.manifest.layers[self.entry.scored.layer].name
    }

    /// That rule's count, or 0 in an imported layer, which has only scores.
    #[inline]
    pub fn count(self) -> u64 {
        self.answer.snapshot.layers[self.entry.scored.layer].if_counted(self.entry.scored.count)
    }

    /// Whether the conclusion starts with `not`.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.entry.negated
    }

    /// The verb or predicate.
    #[inline]
    pub fn head(self) -> &'a str {
        self.answer.snapshot.vocabulary.text(self.entry.head)
    }

    /// Each role and its term, in no set order. A word from the clause comes back
    /// as it was typed. Only a reverse query can leave a variable unbound.
    #[inline]
    pub fn arguments(self) -> impl ExactSizeIterator<Item = (&'a str, Term<'a>)> + Clone {
        self.filled().iter().map(move |filled| self.answer.argument(filled))
    }

    /// The conclusion with its arguments in printed order.
    pub fn to_pattern(self) -> Pattern<'a> {
        let arguments = self.arguments_in_order().map(as_argument).collect();
        Pattern { negated: self.is_negated(), arguments, ..Pattern::new(self.head()) }
    }

    /// Appends the notation to `out`, as UTF-8. This is faster than formatting it.
    pub fn write_to(self, out: &mut Vec<u8>) {
        let head = self.answer.snapshot.vocabulary.bytes(self.entry.head);
        write_pattern(out, self.is_negated(), head, self.arguments_in_order());
    }

    fn filled(self) -> &'a [Filled] {
        &self.answer.arguments[self.entry.arguments.clone()]
    }

    #[inline(always)]
    fn arguments_in_order(self) -> impl Iterator<Item = (&'a [u8], Printed<'a>)> {
        let (question, vocabulary) = (&self.answer.question, &self.answer.snapshot.vocabulary);
        let filled = self.filled();
        let is_before_constants =
            |filled: &&Filled| self.entry.is_sorted || !matches!(filled.filler, Filler::Stored);
        let (variables, constants) =
            filled.split_at(filled.iter().take_while(is_before_constants).count());
        let with_role = move |filled: &'a Filled| (self.answer.role(filled.ids.0), filled);
        let comes_first = move |variable: &&Filled, constant: &&Filled| match variable.filler {
            Filler::Given(position) => {
                question.folded(position.into()) < vocabulary.bytes(constant.ids.1)
            }
            _ => true,
        };
        in_printed_order(
            variables.iter().map(with_role),
            constants.iter().map(with_role),
            comes_first,
        )
        .map(
            #[inline(always)]
            move |(role, it)| match it.filler {
                Filler::Stored => (role, Printed::Word(vocabulary.bytes(it.ids.1))),
                Filler::Given(position) => {
                    (role, Printed::Word(question.typed(position.into()).as_bytes()))
                }
                Filler::Unbound(number) => (role, Printed::Variable(number)),
            },
        )
    }
}

impl fmt::Display for Conclusion<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(out, |bytes| self.write_to(bytes))
    }
}

impl fmt::Debug for Conclusion<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self} {} {}×{}", self.score(), self.layer(), self.count())
    }
}
