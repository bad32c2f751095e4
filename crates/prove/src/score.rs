//! How strongly one clause entails another, by a rule or a short chain of rules.

use entaildb_index::query::QueryOptions;
use entaildb_rule::{Clause, Result};
use hashbrown::HashSet;
use serde::Serialize;

use crate::entailed::Folded;
use crate::{Reason, Recognizer};

/// How far a search goes.
#[derive(Clone, Copy)]
pub struct Reach {
    pub rules: usize,
    /// How many clauses it goes on from.
    pub clauses: usize,
    pub min_score: f64,
}

/// How strongly a premise entails a hypothesis, and why.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Support {
    /// From 0 to 1: the product of the rules' scores.
    pub score: f64,
    /// In the order in which they apply. None is needed if the premise says it all.
    pub chain: Vec<Reason>,
}

impl Recognizer<'_> {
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
        let (wanted, reach) =
            (Folded::of(hypothesis), Reach { rules: 4, clauses: 64, min_score: 0.0 });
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
        let found =
            self.chains(premise, &wanted.head, reach)?.into_iter().filter(|it| gives(&it.0));
        Ok(found
            .map(|it| it.1)
            .reduce(|best, next| if next.score > best.score { next } else { best })
            .unwrap_or_default())
    }

    /// The conclusions with this folded head that chains from a clause reach, best chains first.
    pub(super) fn chains(
        &self,
        premise: &Clause<'_>,
        head: &str,
        reach: Reach,
    ) -> Result<Vec<(Folded, Support)>> {
        let options = QueryOptions {
            top: 0,
            min_score: reach.min_score,
            layers: self.lexicon.layers.clone(),
            ..QueryOptions::default()
        };
        let mut searcher = self.index.matcher(&options)?;
        let mut open = vec![(premise.clone(), Support { score: 1.0, chain: Vec::new() })];
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        while let Some((clause, support)) = open.pop().filter(|_| seen.len() < reach.clauses) {
            if !seen.insert(Folded::of(&clause)) {
                continue;
            }
            let room =
                if support.chain.len() + 1 < reach.rules { reach.clauses - seen.len() } else { 0 };
            for (rank, conclusion) in searcher.query(&clause)?.iter().enumerate() {
                let score = support.score * conclusion.score();
                let (arrives, goes_on) =
                    (conclusion.head() == head, rank < room && score >= reach.min_score);
                let Some(next) =
                    (arrives || goes_on).then(|| conclusion.to_pattern().to_clause()).flatten()
                else {
                    continue;
                };
                let chain =
                    support.chain.iter().cloned().chain([Reason::of(conclusion)?]).collect();
                match arrives {
                    true => found.push((Folded::of(&next), Support { score, chain })),
                    false => open.push((next, Support { score, chain })),
                }
            }
            open.sort_by(|a, b| a.1.score.total_cmp(&b.1.score));
        }
        Ok(found)
    }
}
