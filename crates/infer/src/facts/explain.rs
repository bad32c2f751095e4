//! Why a fact holds. Nothing is kept from deriving it: its best derivations are searched for again.

use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use entaildb_index::Snapshot;
use entaildb_index::facts::{Row, Shape};
use entaildb_rule::Result;
use entaildb_rule::packed::HeadId;
use hashbrown::HashMap;
use parking_lot::Mutex;
use serde::Serialize;

use super::known::{Known, Origin, Tier};
use super::question::Question;
use super::rule::{Atom, Horn, Stored, rules_into};

/// One explanation goes behind at most so many derived facts, as a deep one doubles with each round.
const MOST_EXPANDED: usize = 100;

/// A rule, and facts that fit its premises.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Derivation {
    /// In notation.
    pub rule: String,
    /// The rule's layer.
    pub layer: String,
    /// The rule's weight and score, times those of the facts.
    pub score: f64,
    /// In the order of the premises.
    pub facts: Vec<Premise>,
}

/// A fact that a derivation rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Premise {
    /// In notation.
    pub clause: String,
    /// Its score, times its layer's weight.
    pub score: f64,
    /// Its layer, if it is stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer: Option<String>,
    /// Its best derivation, if it is derived and the explanation is not too large already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Box<Derivation>>,
}

impl fmt::Display for Derivation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.3} by {} from", self.score, self.rule)?;
        for (position, Premise { clause, by, .. }) in self.facts.iter().enumerate() {
            write!(out, "{} {clause}", if position > 0 { " and" } else { "" })?;
            by.iter().try_for_each(|by| write!(out, " [{by}]"))?;
        }
        Ok(())
    }
}

/// Values that are worked out once, by whichever thread first needs them.
pub struct Cache<K, V>(Mutex<HashMap<K, Arc<OnceLock<Arc<V>>>>>);

impl<K: Eq + Hash, V> Cache<K, V> {
    pub fn new() -> Self {
        Cache(Mutex::default())
    }

    pub fn get(&self, key: K, work_out: impl FnOnce() -> V) -> Arc<V> {
        let place = Arc::clone(self.0.lock().entry(key).or_default());
        Arc::clone(place.get_or_init(|| Arc::new(work_out())))
    }
}

/// The rules that conclude each head, best first.
pub struct RulesInto<'r> {
    snapshot: &'r Snapshot,
    pub floor: f64,
    by_head: Cache<HeadId, Vec<Stored<'r>>>,
}

impl<'r> RulesInto<'r> {
    pub fn new(snapshot: &'r Snapshot, floor: f64) -> Self {
        RulesInto { snapshot, floor, by_head: Cache::new() }
    }

    pub fn get(&self, head: HeadId) -> Arc<Vec<Stored<'r>>> {
        self.by_head.get(head, || rules_into(self.snapshot, head, self.floor))
    }
}

type Fact<'k, 'r> = (&'k Tier<'r>, Row, f64);

/// A rule's best derivation.
struct Best<'k, 'r> {
    stored: Stored<'r>,
    score: f64,
    facts: Vec<Fact<'k, 'r>>,
}

pub struct Explainer<'k, 'r> {
    known: &'k Known<'r>,
    rules: &'k RulesInto<'r>,
    expanded: usize,
}

impl<'k, 'r> Explainer<'k, 'r> {
    pub fn new(known: &'k Known<'r>, rules: &'k RulesInto<'r>) -> Self {
        Explainer { known, rules, expanded: 0 }
    }

    /// The best derivations of just this fact, from those of the rounds before one.
    pub fn of_fact(
        &mut self,
        shape: &Shape,
        row: &[u32],
        round: usize,
        most: usize,
    ) -> Result<Vec<Derivation>> {
        let question =
            Question { round, ..Question::new(Atom::ground(shape, row), self.rules.floor) };
        self.derivations(question, Some(shape), most)
    }

    /// The best derivations of any fact that answers a question with no variables.
    pub fn of_answer(&mut self, atom: Atom, most: usize) -> Result<Vec<Derivation>> {
        self.derivations(Question::new(atom, self.rules.floor), None, most)
    }

    /// The best stored fact that answers it.
    pub fn stored_answer(&mut self, atom: Atom) -> Result<Option<Premise>> {
        let horn = Horn::identity(&atom);
        let best =
            self.best(&mut Question { round: 1, ..Question::new(atom, 0.0) }, &horn, None)?;
        best.and_then(|(_, mut facts)| facts.pop()).map(|fact| self.premise(fact)).transpose()
    }

    fn best(
        &self,
        question: &mut Question,
        horn: &Horn,
        exactly: Option<&Shape>,
    ) -> Result<Option<(f64, Vec<Fact<'k, 'r>>)>> {
        let mut best = None;
        question.apply(horn, self.known, |_, score, run| {
            let is_exact = || exactly.is_none_or(|shape| run.fact().0 == *shape);
            if best.as_ref().is_none_or(|&(old, _)| old < score) && is_exact() {
                best = Some((score, run.premises()));
            }
            Ok(())
        })?;
        Ok(best)
    }

    fn derivations(
        &mut self,
        mut question: Question,
        exactly: Option<&Shape>,
        most: usize,
    ) -> Result<Vec<Derivation>> {
        let (vocabulary, mut found) = (&self.known.snapshot.vocabulary, Vec::<Best<'k, 'r>>::new());

        for &stored in self.rules.get(question.atom.shape.head).iter() {
            if found.get(most - 1).is_some_and(|last| last.score > stored.score) {
                break;
            }

            if !question.is_at_odds_with(stored.rule.consequent)
                && let Some(horn) = Horn::of(&stored, vocabulary)
                && let Some((score, facts)) = self.best(&mut question, &horn, exactly)?
            {
                let is_before = |other: &Best<'_, '_>| {
                    other.score > score
                        || (other.score == score
                            && vocabulary.compare_rules(other.stored.rule, stored.rule).is_le())
                };
                found.insert(found.partition_point(is_before), Best { stored, score, facts });
                found.truncate(most);
            }
        }
        found.into_iter().map(|best| self.spell(best)).collect()
    }

    fn spell(&mut self, Best { stored, score, facts }: Best<'k, 'r>) -> Result<Derivation> {
        let snapshot = self.known.snapshot;
        Ok(Derivation {
            rule: snapshot.vocabulary.rule(stored.rule).to_string(),
            layer: snapshot.manifest.layers[stored.layer].name.clone(),
            score,
            facts: facts.into_iter().map(|fact| self.premise(fact)).collect::<Result<_>>()?,
        })
    }

    fn premise(&mut self, (tier, row, score): Fact<'k, 'r>) -> Result<Premise> {
        let (snapshot, shape) = (self.known.snapshot, &tier.table.shape);
        let (layer, by) = match tier.origin {
            Origin::Layer(position) => {
                (Some(snapshot.manifest.layers[position].name.clone()), None)
            }
            Origin::Round(_) if self.expanded == MOST_EXPANDED => (None, None),
            Origin::Round(round) => {
                self.expanded += 1;
                (None, self.of_fact(shape, &row, round, 1)?.pop().map(Box::new))
            }
        };
        Ok(Premise {
            clause: shape.clause(&row, &snapshot.vocabulary).to_string(),
            score,
            layer,
            by,
        })
    }
}
