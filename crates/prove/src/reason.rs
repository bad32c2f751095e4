use entaildb_index::query::Step;
use serde::Serialize;

/// The rule by which a clause follows from another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// In notation.
    pub rule: String,
    /// The layer that has it.
    pub layer: String,
    /// Its score, times that layer's weight.
    pub score: f64,
}

impl From<&Step<'_>> for Reason {
    fn from(step: &Step<'_>) -> Reason {
        Reason { rule: step.rule.to_string(), layer: step.layer.to_owned(), score: step.score }
    }
}

impl Reason {
    /// Several rules as one: their notations and layers in turn, and the product of their scores.
    pub(crate) fn of_all(reasons: Vec<Reason>) -> Option<Reason> {
        reasons.into_iter().reduce(|all, next| Reason {
            rule: format!("{}; {}", all.rule, next.rule),
            layer: if all.layer.split(", ").any(|layer| layer == next.layer) {
                all.layer
            } else {
                format!("{}, {}", all.layer, next.layer)
            },
            score: all.score * next.score,
        })
    }
}
