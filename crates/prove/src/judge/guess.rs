//! Answering a question that no proof answers: the judge weighs each phrase that could fill its blank.

use entaildb_language::Tree;
use entaildb_language::blank::{Blank, Filler, Sought};
use entaildb_rule::Result;

use super::bars::{self, Bar};
use super::side::Side;
use super::{Judge, log_odds};
use crate::pair::Verdict;

/// A passage must have this share of the question's words.
const LEAST_SHARE: f64 = 0.4;
/// The model accepts many a wrong phrase from the right sentence. So an answer needs this probability,
/// and this lead in log odds over any other; or a wider one, if anything at all could be meant.
const SURE: f64 = 0.97;
const LEAD: f64 = 0.5;
const LEAD_OF_THINGS: f64 = 1.0;

/// A phrase of the last sentence of a passage, with the probability that it is the answer.
pub struct Guess {
    pub passage: usize,
    pub filler: Filler,
    pub probability: f64,
    /// If not, it is no answer, but it can still be a rival.
    is_asserted: bool,
}

pub struct Guesser<'t> {
    blank: Blank<'t>,
    question: Side<'t>,
    guesses: Vec<Guess>,
}

impl<'t> Guesser<'t> {
    pub fn new(question: &'t Tree) -> Option<Self> {
        Some(Guesser {
            blank: Blank::of(question)?,
            question: Side::new([question]),
            guesses: Vec::new(),
        })
    }

    /// Weighs the phrases of a passage's last sentence, unless logic has something against the passage.
    pub fn weigh(
        &mut self,
        judge: &Judge,
        (passage, trees): (usize, &[Tree]),
        verdict: &Verdict<'_, '_, '_>,
    ) -> Result<()> {
        let (text, Some(sentence)) = (Side::nearest(trees, &self.question), trees.last()) else {
            return Ok(());
        };
        let bar = verdict.step.and_then(|attempt| verdict.prover.bar(attempt, false));
        let has_clash = [bar, bars::between(&text, &self.question)]
            .iter()
            .any(|bar| matches!(bar, Some(Bar::Clash(_))));
        if has_clash || text.share_of(&self.question) < LEAST_SHARE {
            return Ok(());
        }
        let (premise, fillers) = (text.text(text.all()), self.blank.fillers(sentence));
        let pairs: Vec<_> =
            fillers.iter().map(|filler| [&premise[..], &filler.statement]).collect();
        let odds = judge.odds(&pairs)?;
        let guesses = fillers.into_iter().zip(odds);
        self.guesses.extend(guesses.map(|(filler, odds)| Guess {
            passage,
            is_asserted: !bars::is_shielded(&text, (sentence, filler.node), &self.question),
            filler,
            probability: odds.entailment,
        }));
        Ok(())
    }

    /// The likeliest guess, if it stands out.
    pub fn best(mut self) -> Option<Guess> {
        self.guesses.sort_by(|a, b| a.probability.total_cmp(&b.probability));
        let best = self.guesses.pop()?;
        let overlaps = |other: &Guess| {
            best.filler.phrase.contains(&other.filler.phrase)
                || other.filler.phrase.contains(&best.filler.phrase)
        };
        let rival = self
            .guesses
            .iter()
            .rfind(|other| !overlaps(other))
            .map_or(0.0, |rival| rival.probability);
        let lead = if self.blank.sought == Sought::Thing { LEAD_OF_THINGS } else { LEAD };
        (best.is_asserted
            && best.probability >= SURE
            && log_odds(best.probability) - log_odds(rival) >= lead)
            .then_some(best)
    }
}
