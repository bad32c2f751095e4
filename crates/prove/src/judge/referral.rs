//! What to ask the judge, so that logic is left with the negations and the quantifiers.

use std::ops::Range;

use entaildb_language::graph::Direction;
use entaildb_language::operators::{Effect, Operator};
use entaildb_language::tree::Relation;
use entaildb_language::words::Class;

use super::bars::{self, Bar};
use super::side::Side;

/// A phrase of the text, one of the claim, and which must give which.
pub struct Referral {
    pub said: String,
    pub claimed: String,
    pub direction: Direction,
    /// Whether they are parts of their sentences.
    pub are_phrases: bool,
    pub bar: Option<Bar>,
}

/// Where two sides differ: all but so many words at the start and at the end.
#[derive(Clone, Copy, PartialEq)]
struct Edit {
    before: usize,
    after: usize,
}

impl Edit {
    const WHOLE: Edit = Edit { before: 0, after: 0 };

    fn between(text: &Side<'_>, claim: &Side<'_>) -> Edit {
        let is_same = |&(said, claimed): &(usize, usize)| {
            text.form(said).eq_ignore_ascii_case(claim.form(claimed))
                || text.is_punctuation(said) && claim.is_punctuation(claimed)
        };
        let before = text.all().zip(claim.all()).take_while(is_same).count();
        let [text_rest, claim_rest] = [text, claim].map(|side| side.all().skip(before).rev());
        Edit { before, after: text_rest.zip(claim_rest).take_while(is_same).count() }
    }

    fn within(self, side: &Side<'_>) -> Range<usize> {
        self.before..side.words.len() - self.after
    }

    /// The direction at the words of one side, and the widest edit that has it too. `None` if they
    /// are not all under the same operators.
    fn context(self, side: &Side<'_>) -> Option<(Direction, Edit)> {
        let (words, mut direction, mut widest) = (self.within(side), Direction::Up, side.all());
        let words: Vec<_> = words.filter(|&word| !side.is_punctuation(word)).collect();
        for operator in side.operators.iter().filter(|own| own.effect != Effect::Suspends) {
            if self.within(side).contains(&operator.word) {
                if operator.scope.end > self.within(side).end && operator.is_main {
                    return None;
                }
                continue;
            }
            match words.iter().filter(|word| operator.scope.contains(word)).count() {
                0 => continue,
                covered if covered < words.len() => return None,
                _ => {
                    widest =
                        widest.start.max(operator.scope.start)..widest.end.min(operator.scope.end)
                }
            }
            direction = match (direction, operator.effect) {
                (Direction::Both, _) | (_, Effect::Fixes | Effect::Ranks) => Direction::Both,
                (Direction::Up, _) => Direction::Down,
                (Direction::Down, _) => Direction::Up,
            };
        }
        Some((
            direction,
            Edit {
                before: widest.start.min(self.before),
                after: (side.words.len() - widest.end).min(self.after),
            },
        ))
    }
}

/// The direction where two sides differ, and the phrase around that, if the operators are the same.
fn substitution(text: &Side<'_>, claim: &Side<'_>) -> Option<(Direction, Edit)> {
    let edit = Edit::between(text, claim);
    let has_operator = |side: &Side<'_>| {
        side.operators
            .iter()
            .any(|own| own.effect != Effect::Suspends && edit.within(side).contains(&own.word))
    };
    if has_operator(text) && has_operator(claim) {
        return None;
    }
    let changed = [text, claim].into_iter().filter(|side| !edit.within(side).is_empty());
    changed.map(|side| edit.context(side)).reduce(|one, other| {
        let ((direction, one), (other_direction, other)) = (one?, other?);
        let widest =
            Edit { before: one.before.min(other.before), after: one.after.min(other.after) };
        (direction == other_direction).then_some((direction, widest))
    })?
}

/// Whether both sides have an operator over other words, which the model would take no heed of.
fn is_in_play(operator: &Operator, text: &Side<'_>, claim: &Side<'_>) -> bool {
    let scope = claim.content(operator.scope.clone());
    let same = || text.operators.iter().filter(|own| own.meaning == operator.meaning);
    operator.effect != Effect::Suspends
        && same().next().is_some()
        && !same().any(|own| text.content(own.scope.clone()) == scope)
}

impl Referral {
    pub fn of(text: &Side<'_>, claim: &Side<'_>) -> Referral {
        let is_plain = !claim.operators.iter().any(|own| is_in_play(own, text, claim));
        // Two sentences that say the same do so under any operator.
        let usual = (if is_plain { Direction::Up } else { Direction::Both }, Edit::WHOLE);
        let (direction, edit) = substitution(text, claim).unwrap_or(usual);
        let forward = (direction != Direction::Down).then(|| bars::between(text, claim));
        let backward = (direction != Direction::Up).then(|| bars::between(claim, text));
        let [said, claimed] = [text, claim].map(|side| side.text(edit.within(side)));
        Referral {
            said,
            claimed,
            direction,
            are_phrases: edit != Edit::WHOLE,
            bar: forward.flatten().or(backward.flatten()),
        }
    }

    /// If just one side has a "not", whether the other gives what it denies.
    pub fn of_denial(text: &Side<'_>, claim: &Side<'_>) -> Option<Referral> {
        let (direction, affirming, denying, not) = match (&text.operators[..], &claim.operators[..])
        {
            (_, [not]) if not.effect == Effect::Negates => (Direction::Up, text, claim, not),
            ([not], []) if not.effect == Effect::Negates => (Direction::Down, claim, text, not),
            _ => return None,
        };
        let (tree, word) = denying.words[not.word];
        let is_plain = tree.words[word].relation == Relation::Adverb
            && !tree.is(word, Class::STRONG_NEGATOR | Class::SELDOM);
        if !is_plain
            || !not.is_main
            || affirming.operators.iter().any(|own| own.effect == Effect::Negates)
        {
            return None;
        }
        let mut sides = [
            affirming.text(affirming.all()),
            denying.text(denying.all().filter(|&word| word != not.word)),
        ];
        sides.rotate_left(usize::from(direction == Direction::Down));
        let [said, claimed] = sides;
        Some(Referral {
            said,
            claimed,
            direction,
            are_phrases: false,
            bar: bars::between(affirming, denying),
        })
    }

    /// Each a premise and a hypothesis. All must hold.
    pub fn questions(&self) -> Vec<[&str; 2]> {
        let (forward, backward) =
            ([&self.said[..], &self.claimed], [&self.claimed[..], &self.said]);
        match self.direction {
            Direction::Up => vec![forward],
            Direction::Down => vec![backward],
            Direction::Both => vec![forward, backward],
        }
    }
}
