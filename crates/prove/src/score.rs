//! How strongly one clause entails another, by a rule or a short chain of rules.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use entaildb_infer::Chain;
use entaildb_rule::{Case, Clause, Result};
use serde::Serialize;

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
    /// The judge's probability, if the score rests on that too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged: Option<f64>,
}

/// A clause with its words folded, so that it can be compared.
struct Folded {
    negated: bool,
    head: String,
    arguments: BTreeSet<(String, String)>,
}

impl Folded {
    fn of(clause: &Clause<'_>, case: Case) -> Folded {
        let fold = |text: &str| case.spell(text).map_or_else(|_| text.to_owned(), Into::into);
        let arguments =
            clause.arguments.iter().map(|(role, word)| (fold(role), fold(word))).collect();
        Folded { negated: clause.negated, head: fold(&clause.head), arguments }
    }

    /// Whether it says all that another does. A denial says more the fewer arguments it has.
    fn gives(&self, other: &Folded) -> bool {
        let (more, fewer) = if self.negated { (other, self) } else { (self, other) };
        (self.negated, &self.head) == (other.negated, &other.head)
            && more.arguments.is_superset(&fewer.arguments)
    }
}

impl From<Chain<'_>> for Support {
    fn from(chain: Chain<'_>) -> Support {
        Support {
            score: chain.score,
            chain: chain.steps.iter().map(Reason::from).collect(),
            judged: None,
        }
    }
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
            [premise, hypothesis].map(|clause| Clause { negated: false, ..clause.clone() });
        let contrapositive = self.best_chain(&hypothesis, &premise)?;
        Ok(if contrapositive.score > direct.score { contrapositive } else { direct })
    }

    fn best_chain(&self, premise: &Clause<'_>, hypothesis: &Clause<'_>) -> Result<Support> {
        let case = self.index.case();
        let wanted = Folded::of(hypothesis, case);
        if Folded::of(premise, case).gives(&wanted) {
            return Ok(Support { score: 1.0, ..Support::default() });
        }
        let found = self.seeker(DEPTH, 0.0)?.seek(premise, &wanted.head, |chain| {
            match chain
                .conclusion
                .to_clause()
                .is_some_and(|clause| Folded::of(&clause, case).gives(&wanted))
            {
                true => ControlFlow::Break(chain.into()),
                false => ControlFlow::Continue(()),
            }
        });
        Ok(found?.unwrap_or_default())
    }
}
