use std::fmt;

use super::Answer;
use super::answer::{Entry, Filled, Filler};
use crate::limits::PATTERN_ARGUMENTS;
use crate::rule::{Argument, Pattern, Term, word, write_pattern};

/// A rule's other side with its variables filled in. It displays in notation.
#[derive(Clone, Copy)]
pub struct Conclusion<'a> {
    pub(super) answer: &'a Answer<'a>,
    pub(super) entry: &'a Entry<'a>,
}

impl<'a> Conclusion<'a> {
    /// The highest weight × score among the rules that give it, or the interpolated score.
    #[inline]
    pub fn score(self) -> f64 {
        self.entry.scored.score
    }

    /// The layer of the best of those rules.
    #[inline]
    pub fn layer(self) -> &'a str {
        &self.answer.snapshot.manifest.layers[self.entry.scored.layer].name
    }

    /// That rule's count.
    #[inline]
    pub fn count(self) -> u64 {
        self.entry.scored.count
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

    /// Each role and its term, the rule's variables before its constants. A word from the clause
    /// comes back as it was typed. Only a reverse query can leave a variable unbound.
    #[inline]
    pub fn arguments(self) -> impl ExactSizeIterator<Item = (&'a str, Term<'a>)> + Clone {
        self.filled().iter().map(move |filled| self.argument(filled))
    }

    /// The conclusion with its arguments in printed order.
    pub fn to_pattern(self) -> Pattern<'a> {
        let arguments =
            self.arguments_in_order().map(|(role, term)| Argument { role: role.into(), term });
        Pattern {
            negated: self.is_negated(),
            head: self.head().into(),
            arguments: arguments.collect(),
        }
    }

    /// Appends the notation to `out`, which is faster than formatting it.
    pub fn write_to(self, out: &mut impl fmt::Write) -> fmt::Result {
        write_pattern(out, self.is_negated(), self.head(), self.arguments_in_order())
    }

    fn filled(self) -> &'a [Filled] {
        &self.answer.arguments[self.entry.arguments.clone()]
    }

    #[inline(always)]
    fn argument(self, &Filled { ids: (role, word), filler }: &Filled) -> (&'a str, Term<'a>) {
        let vocabulary = &self.answer.snapshot.vocabulary;
        let term = match filler {
            Filler::Stored => Term::constant(vocabulary.text(word)),
            Filler::Given(position) => Term::constant(self.answer.question.typed(position.into())),
            Filler::Unbound(number) => Term::Variable(number),
        };
        (vocabulary.text(role), term)
    }

    #[inline]
    fn arguments_in_order(self) -> impl Iterator<Item = (&'a str, Term<'a>)> {
        let (filled, vocabulary) = (self.filled(), &self.answer.snapshot.vocabulary);
        let folded = |it: &Filled| match it.filler {
            Filler::Stored => vocabulary.bytes(it.ids.1),
            Filler::Given(position) => self.answer.question.folded(position.into()),
            Filler::Unbound(_) => &[],
        };
        let mut order: [u8; PATTERN_ARGUMENTS] = std::array::from_fn(|at| at as u8);
        order[..filled.len().min(PATTERN_ARGUMENTS)].sort_unstable_by(|&a, &b| {
            let (a, b) = (&filled[usize::from(a)], &filled[usize::from(b)]);
            word::compare_roles(vocabulary.bytes(a.ids.0), vocabulary.bytes(b.ids.0))
                .then_with(|| folded(a).cmp(folded(b)))
        });
        order.into_iter().take(filled.len()).map(move |at| self.argument(&filled[usize::from(at)]))
    }
}

impl fmt::Display for Conclusion<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(out)
    }
}

impl fmt::Debug for Conclusion<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self} {} {}×{}", self.score(), self.layer(), self.count())
    }
}
