//! How strongly one clause entails another, by a rule or a short chain of rules.

use std::ops::ControlFlow;

use entaildb_index::query::QueryOptions;
use entaildb_infer::{Chain, Seeker};
use entaildb_rule::{Clause, Result};
use serde::Serialize;

use crate::entailed::Folded;
use crate::{Reason, Recognizer};

/// The most rules in a chain that `score` finds.
const DEPTH: usize = 4;

/// How strongly a premise entails a hypothesis, and why.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Support {
    /// From 0 to 1: the product of the rules' scores.
    pub score: f64,
    /// In the order in which they apply. None is needed if the premise says it all.
    pub chain: Vec<Reason>,
}

impl From<Chain<'_>> for Support {
    fn from(chain: Chain<'_>) -> Support {
        Support { score: chain.score, chain: chain.steps.iter().map(Reason::from).collect() }
    }
}

impl<'r> Recognizer<'r> {
    /// The score of the best chain of up to four rules that leads from one clause to the other, with
    /// each argument of the hypothesis in its place.
    pub fn score(&self, premise: &Clause<'_>, hypothesis: &Clause<'_>) -> Result<Support> {
        let direct = self.best_chain(premise, hypothesis)?;
        if !(premise.negated && hypothesis.negated) {
            return Ok(direct);
        }
        // Whoever does not sleep does not snore.
        let [premise, hypothesis] =
            [premise, hypothesis].map(|it| Clause { negated: false, ..it.clone() });
        let contrapositive = self.best_chain(&hypothesis, &premise)?;
        Ok(if contrapositive.score > direct.score { contrapositive } else { direct })
    }

    fn best_chain(&self, premise: &Clause<'_>, hypothesis: &Clause<'_>) -> Result<Support> {
        let wanted = Folded::of(hypothesis);
        let gives = |it: &Folded| {
            it.negated == wanted.negated
                && if it.negated {
                    wanted.has_all(&it.arguments)
                } else {
                    it.has_all(&wanted.arguments)
                }
        };
        let stated = Folded::of(premise);
        if stated.head == wanted.head && gives(&stated) {
            return Ok(Support { score: 1.0, chain: Vec::new() });
        }
        let found = self.seeker(DEPTH, 0.0)?.seek(premise, &wanted.head, |chain| {
            match chain.conclusion.to_clause().is_some_and(|clause| gives(&Folded::of(&clause))) {
                true => ControlFlow::Break(chain.into()),
                false => ControlFlow::Continue(()),
            }
        });
        Ok(found?.unwrap_or_default())
    }

    pub(crate) fn seeker(&self, depth: usize, min_score: f64) -> Result<Seeker<'r>> {
        let layers = self.lexicon.layers.clone();
        Seeker::new(
            self.index,
            &QueryOptions { depth, min_score, layers, ..QueryOptions::default() },
        )
    }
}
