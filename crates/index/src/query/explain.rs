//! Why a conclusion holds: its rule, and for a derived rule the chain behind it.

use std::ops::Range;

use entaildb_rule::packed::PackedRule;
use entaildb_rule::relabel::{as_antecedent, can_follow};
use entaildb_rule::{Result, Rule};

use super::Conclusion;
use super::answer::Scored;
use super::question::positions;
use crate::group::Member;
use crate::manifest::ORDER1;
use crate::{LayerKind, Snapshot};

/// The rule behind a conclusion.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence<'a> {
    /// The best rule that gives the conclusion, or the first of its chain.
    pub rule: Rule<'a>,
    /// The sum of the counts of the visible rules in its group; 0 in an imported layer.
    pub total: u128,
    /// The number of each bound variable, and its word.
    pub bindings: Vec<(u8, &'a str)>,
    /// The rules of a chain, in the order in which the search applied them. For a derived rule,
    /// first-order rules that compose to it with its count. Else empty.
    pub chain: Vec<Step<'a>>,
}

/// A rule in a chain.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The rule as it was loaded.
    pub rule: Rule<'a>,
    /// Its count; 0 in an imported layer.
    pub count: u64,
    /// Its layer.
    pub layer: &'a str,
    /// Its score, times that layer's weight.
    pub score: f64,
}

impl<'a> Step<'a> {
    pub(super) fn of(scored: &Scored<'_>, snapshot: &'a Snapshot) -> Step<'a> {
        let (info, layer) = snapshot.layer(scored.layer);
        Step {
            rule: snapshot.vocabulary.rule(scored.rule),
            count: layer.if_counted(scored.count),
            layer: &info.name,
            score: scored.score,
        }
    }

    fn first_order(rule: PackedRule<'_>, count: u64, snapshot: &'a Snapshot) -> Step<'a> {
        let (info, layer) = snapshot.layer(ORDER1);
        let total = layer.group(rule.antecedent.key).map_or(0, |group| group.total());
        let score = snapshot.manifest.settings.weight(&info.name)
            * (count as f64 / snapshot.divisor(layer, total));
        Step::of(&Scored { rule, count, total, layer: ORDER1, score }, snapshot)
    }
}

impl<'a> Conclusion<'a> {
    fn is_derived(self) -> bool {
        self.answer.snapshot.layers[self.entry.scored.layer].kind == LayerKind::Derived
    }

    /// The rules behind this conclusion. Those of a derived rule are not stored, but searched for now.
    pub fn explain(self) -> Result<Evidence<'a>> {
        let (snapshot, scored) = (self.answer.snapshot, self.entry.scored);
        let (bound, chosen) = self.answer.bindings[self.entry.binding];
        let word = |variable: usize| self.answer.question.typed(chosen[variable].into());
        let evidence = Evidence {
            rule: snapshot.vocabulary.rule(scored.rule),
            total: snapshot.layers[scored.layer].if_counted(scored.total),
            bindings: positions(bound.into()).map(|it| (it as u8, word(it))).collect(),
            chain: match self.is_derived() {
                true => chain(snapshot, scored.layer, scored.rule, scored.count),
                false => {
                    let Range { start, end } = self.entry.chain;
                    let rules = &self.answer.chains[start as usize..end as usize];
                    rules.iter().map(|rule| Step::of(rule, snapshot)).collect()
                }
            },
        };
        snapshot.intact().map(|()| evidence)
    }
}

/// First-order rules that give `rule`, which has `count` in the layer at this position.
fn chain<'a>(
    snapshot: &'a Snapshot,
    layer: usize,
    rule: PackedRule<'_>,
    count: u64,
) -> Vec<Step<'a>> {
    let (vocabulary, order1) = (&snapshot.vocabulary, snapshot.order1());
    let Some(below) = layer.checked_sub(1) else {
        return vec![Step::first_order(rule, count, snapshot)];
    };
    let mut firsts: Vec<Member<'_>> = Vec::new();
    snapshot.layers[below].rules_from(rule.antecedent, count, |first| firsts.push(first));
    // Several paths may tie, and which is shown must not depend on what the overlay holds.
    firsts.sort_by(|a, b| {
        b.count.cmp(&a.count).then_with(|| vocabulary.compare_patterns(a.consequent, b.consequent))
    });
    let mut bytes = Vec::new();
    for first in firsts {
        bytes.clear();
        if !as_antecedent(first.consequent, &mut bytes).apply(rule.consequent, &mut bytes) {
            continue;
        }
        let second = PackedRule::from_bytes(&bytes);
        let second_count = if can_follow(second) { order1.count(second) } else { 0 };
        if second_count >= count && order1.visibility.shows(second_count, second) {
            let first_rule = PackedRule { consequent: first.consequent, ..rule };
            let mut steps = chain(snapshot, below, first_rule, first.count);
            steps.push(Step::first_order(second, second_count, snapshot));
            return steps;
        }
    }
    Vec::new()
}
