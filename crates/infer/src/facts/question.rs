//! A question in ids, and applying one rule to it.

use entaildb_index::facts::{Row, Shape};
use entaildb_rule::limits::{EXTRA_BINDINGS, QUESTION_STEPS};
use entaildb_rule::packed::{Marks, PackedPattern};
use entaildb_rule::{Error, Result};
use smallvec::SmallVec;

use super::join::{Part, Run};
use super::known::Known;
use super::plan::{Request, plan, too_many_placings};
use super::rule::{Atom, Horn, Slot, arguments};

pub struct Question {
    pub atom: Atom,
    /// They are numbered from 0.
    pub variables: usize,
    /// Only the facts of rounds before this one are taken.
    pub round: usize,
    pub floor: f64,
    /// The rows that its joins may still read.
    pub allowance: u64,
}

impl Question {
    pub fn new(mut atom: Atom, floor: f64) -> Question {
        let mut names = SmallVec::<[u8; 4]>::new();
        for slot in &mut atom.slots {
            if let Slot::Variable(number) = slot {
                names.extend((!names.contains(number)).then_some(*number));
                *number = names.iter().take_while(|&name| name != number).count() as u8;
            }
        }
        Question {
            atom,
            variables: names.len(),
            round: usize::MAX,
            floor,
            allowance: QUESTION_STEPS,
        }
    }

    /// The question with an answer's words in it.
    pub fn filled(&self, answer: &[u32]) -> (Shape, Row) {
        let words = self.atom.slots.iter().map(|&slot| match slot {
            Slot::Word(word) => word,
            Slot::Variable(number) => answer[usize::from(number)],
        });
        self.atom.shape.canonical(&words.collect::<Row>())
    }

    /// Whether a consequent has another word in one of the question's roles. That rules out most rules of a
    /// graph before they are decoded.
    pub fn is_at_odds_with(&self, consequent: PackedPattern<'_>) -> bool {
        self.atom.arguments().any(|(role, asked)| {
            let mut own = arguments(consequent).filter(|&(own, _)| own == role).peekable();
            let is_other =
                |(_, slot)| matches!((asked, slot), (Slot::Word(a), Slot::Word(b)) if a != b);
            own.peek().is_some() && own.all(is_other)
        })
    }

    /// The words that the question gives a rule's variables, or `None` if the rule cannot answer it.
    /// This only saves work: a role that repeats or is carried is left for the derived fact to settle.
    fn given(&self, horn: &Horn) -> Option<SmallVec<[(u8, u32); 4]>> {
        let mut given = SmallVec::new();
        for (role, asked) in self.atom.arguments() {
            let mut slots =
                horn.conclusion.arguments().filter(|&(own, _)| own == role).map(|(_, slot)| slot);
            match (asked, slots.next(), slots.next()) {
                (_, None, _) if !horn.marks.contains(Marks::CARRIES) => return None,

                (Slot::Word(word), Some(Slot::Variable(variable)), None)
                    if given.iter().all(|&(other, _)| other != variable) =>
                {
                    given.push((variable, word));
                }
                _ => {}
            }
        }
        (horn.conclusion.shape.negated == self.atom.shape.negated).then_some(given)
    }

    /// Passes on the variables' words for each way in which a fact answers. False past the limit on those.
    fn answers_in(&self, shape: &Shape, row: &[u32], mut visit: impl FnMut(&[u32])) -> bool {
        let mut placings = 0;
        !self.atom.fits(shape, false)
            || self.atom.for_each_placing(shape, &mut |columns| {
                let mut answer = Row::new();
                let fits = self.atom.slots.iter().zip(columns).all(|(&slot, &column)| match slot {
                    Slot::Word(word) => word == row[column],
                    Slot::Variable(number) => {
                        answer.extend((usize::from(number) == answer.len()).then_some(row[column]));
                        answer[usize::from(number)] == row[column]
                    }
                });
                if fits {
                    visit(&answer);
                }
                placings += 1;
                placings <= EXTRA_BINDINGS
            })
    }

    /// Passes on each answer that a rule gives, with its score and its derivation, as often as it is
    /// derived. `visit` may fail the question.
    pub fn apply<'k, 'r>(
        &mut self,
        horn: &Horn,
        known: &'k Known<'r>,
        mut visit: impl FnMut(&[u32], f64, &Run<'_, 'k, 'r>) -> Result<()>,
    ) -> Result<()> {
        let Some(given) = self.given(horn) else { return Ok(()) };
        let round = self.round;
        let request =
            Request { given: &given, first: None, may_take: &|_, tier| tier.round() < round };
        for join in plan(horn, known, &request)? {
            let repeats = join.shape.repeats_a_role();
            let is_excluded = self.atom.excluded.iter().any(|role| join.dropped.contains(role));
            if is_excluded || !(repeats || self.atom.fits(&join.shape, false)) {
                continue;
            }
            let (mut allowance, mut outcome) = (self.allowance, Ok(()));
            let is_whole = !join.is_larger_than(allowance)
                && join.run(Part::WHOLE, self.floor, &mut allowance, |run, score| {
                    let row: Row = run.conclusion().collect();
                    let canonical = repeats.then(|| run.fact());
                    let (shape, row) =
                        canonical.as_ref().map_or((&join.shape, &row), |(shape, row)| (shape, row));
                    let is_within_limit = self.answers_in(shape, row, |answer| {
                        if outcome.is_ok() {
                            outcome = visit(answer, score, run);
                        }
                    });
                    if !is_within_limit {
                        outcome = Err(too_many_placings());
                    }
                    outcome.is_ok()
                });
            self.allowance = allowance;
            outcome?;
            if !is_whole {
                return Err(Error::Limit(format!(
                    "this question joins more than the limit of {QUESTION_STEPS} rows; give more of its words, or raise the option `min_score`"
                )));
            }
        }
        Ok(())
    }
}
