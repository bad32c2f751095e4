use std::collections::BTreeMap;

use entaildb_rule::{Error, Result};
use serde::{Deserialize, Serialize};

/// The names of the counted layers, lowest order first.
pub const ORDERS: [&str; 3] = ["order1", "order2", "order3"];

/// The name under which the list of blocked rules is dumped.
pub const BLOCKED: &str = "blocked";

/// How a store turns counts into scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    prior: f64,
    prune_below: u64,
    weights: BTreeMap<String, f64>,
}

impl Default for Settings {
    fn default() -> Self {
        let weights = ORDERS.into_iter().map(str::to_owned).zip([1.0, 0.5, 0.25]).collect();
        Settings { prior: 5.0, prune_below: 0, weights }
    }
}

impl Settings {
    /// What is added to a group's total: a score is `count / (total + prior)`.
    pub fn prior(&self) -> f64 {
        self.prior
    }

    /// An `order1` rule with exactly one link and a count below this is hidden.
    pub fn prune_below(&self) -> u64 {
        self.prune_below
    }

    /// What a layer's scores are multiplied by.
    pub fn weight(&self, layer: &str) -> f64 {
        self.weights.get(layer).copied().unwrap_or(1.0)
    }

    /// Changes `prior`, `prune-below` or `weight.LAYER`.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let (key, value) = (key.trim().to_lowercase(), value.trim());
        let invalid = |wanted| Error::Invalid(format!("{key} must be {wanted}, not `{value}`"));
        if key == "prior" {
            let prior = value.parse().ok().filter(|prior| (0.0..=1e18).contains(prior));
            self.prior = prior.map(f64::abs).ok_or_else(|| invalid("a number from 0 to 1e18"))?;
        } else if key == "prune-below" {
            self.prune_below = value.parse().map_err(|_| invalid("a whole number, 0 or more"))?;
        } else if let Some(slot) =
            key.strip_prefix("weight.").and_then(|it| self.weights.get_mut(it))
        {
            let weight = value.parse().ok().filter(|&weight| is_weight(weight));
            *slot = weight.map(f64::abs).ok_or_else(|| invalid("a number from 0 to 1"))?;
        } else {
            let known: Vec<_> = self.entries().into_iter().map(|(key, _)| key).collect();
            let known = known.join(", ");
            return Err(Error::Invalid(format!("unknown setting `{key}`; there are {known}")));
        }
        Ok(())
    }

    /// Every key with its value, as [`Settings::set`] takes them.
    pub fn entries(&self) -> Vec<(String, String)> {
        let weights =
            self.weights.iter().map(|(layer, w)| (format!("weight.{layer}"), w.to_string()));
        [("prior", self.prior.to_string()), ("prune-below", self.prune_below.to_string())]
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .chain(weights)
            .collect()
    }

    /// What the counts of a group with this total are divided by.
    #[inline(always)]
    pub(crate) fn divisor(&self, total: u128) -> f64 {
        // Converting from i64 is one instruction; from u128 it is a call.
        i64::try_from(total).map_or_else(|_| wide_to_float(total), |total| total as f64)
            + self.prior
    }

    /// Keeps a weight for each counted layer and each of these imported ones, and for no other.
    pub(crate) fn weigh_only<'a>(&mut self, imported: impl Iterator<Item = &'a str>) {
        let names = ORDERS.into_iter().chain(imported);
        self.weights = names.map(|name| (name.to_owned(), self.weight(name))).collect();
    }
}

#[cold]
#[inline(never)]
fn wide_to_float(total: u128) -> f64 {
    total as f64
}

pub(crate) fn is_weight(weight: f64) -> bool {
    (0.0..=1.0).contains(&weight)
}
