//! Which of a layer's rules count.

use entaildb_rule::packed::PackedRule;

use crate::segment::Segment;

/// Tells visible rules from those that are pruned, blocked, or deleted by a count of zero.
#[derive(Clone, Default)]
pub struct Visibility {
    pub prune_below: u64,
    pub blocked: Option<Segment>,
}

impl Visibility {
    /// Whether every rule with this count is visible.
    #[inline(always)]
    pub fn always_shows(&self, count: u64) -> bool {
        count >= self.prune_below.max(1) && self.blocked.is_none()
    }

    /// Every variable of a consequent is a link.
    #[inline(always)]
    pub fn prunes(&self, count: u64, rule: PackedRule<'_>) -> bool {
        count < self.prune_below && rule.consequent.frame.variables().count_ones() == 1
    }

    #[inline(always)]
    pub fn blocks(&self, rule: PackedRule<'_>) -> bool {
        self.blocked.as_ref().is_some_and(|blocked| lists(blocked, rule))
    }

    #[inline(always)]
    pub fn shows(&self, count: u64, rule: PackedRule<'_>) -> bool {
        count > 0 && !self.prunes(count, rule) && !self.blocks(rule)
    }

    /// What a rule adds to its group's total.
    #[inline(always)]
    pub fn share(&self, count: u64, rule: PackedRule<'_>) -> u128 {
        if self.shows(count, rule) { count.into() } else { 0 }
    }
}

#[inline(never)]
fn lists(segment: &Segment, rule: PackedRule<'_>) -> bool {
    segment.count(rule, rule.antecedent.key.hash()).is_some()
}
