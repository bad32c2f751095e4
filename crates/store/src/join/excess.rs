//! Refusing a join that is far too large from a part of its rules, without building its graph.
//!
//! An antecedent derives at least as many rules as follow any one of its consequents. Summed over
//! a few partitions, that floor is often past the limit already.

use entaildb_index::build::Workspace;
use entaildb_index::group::Member;
use entaildb_index::reverse::{Outline, Tags};
use entaildb_index::segment::buckets_of;
use entaildb_index::{JoinSettings, Snapshot};
use entaildb_rule::packed::{PARTITIONS, PackedPattern, PackedRule};
use entaildb_rule::relabel::{as_antecedent, can_follow};
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;

use super::JoinGraph;
use super::size::{HUBS_NAMED, fitting_min_count};

/// The graph of fewer rules is built in no time, and tells more.
const LEAST_RULES: u64 = 100_000;
/// A row may lead back to its own antecedent, with or without `not`, which gives no rule.
const TRIVIAL: u64 = 2;
/// The floor is worth summing only if, at its pace, it will pass the limit within this share of the rules.
const MOST_PARTITIONS: usize = PARTITIONS / 4;

/// A consequent that the rules so far have led to.
struct Middle {
    entered: u64,
    leaving: u64,
}

struct Floor<'a> {
    index: &'a Snapshot,
    min_count: u64,
    middles: HashMap<PackedPattern<'a>, Middle>,
    rules: u64,
}

impl<'a> Floor<'a> {
    fn enter(&mut self, consequent: PackedPattern<'a>) -> u64 {
        let middle = self.middles.entry(consequent).or_insert_with(|| {
            let (mut bytes, mut leaving) = (Vec::new(), 0);
            as_antecedent(consequent, &mut bytes);
            let antecedent = PackedPattern::from_bytes(&bytes);
            self.index.order1().rules_from(
                antecedent,
                self.min_count,
                |Member { consequent, .. }| {
                    leaving += u64::from(can_follow(PackedRule { antecedent, consequent }));
                },
            );
            Middle { entered: 0, leaving }
        });
        middle.entered += 1;
        middle.leaving
    }

    fn add(&mut self, partition: usize) {
        let (layer, min_count, mut members) = (self.index.order1(), self.min_count, Vec::new());
        layer.for_each_group(buckets_of(partition), |group| {
            let admits = |member: &Member<'_>| layer.admits(group.key(), member, min_count);
            group.ranked(admits, &self.index.vocabulary, &layer.visibility, &mut members);
            for list in
                members.chunk_by(Member::same_list).filter(|list| !list[0].frame.has_marks())
            {
                let most = list.iter().map(|member| self.enter(member.consequent)).max();
                self.rules += most.unwrap_or(0).saturating_sub(TRIVIAL);
            }
        });
    }

    /// The patterns that most paths so far pass through, with all the rules that enter and leave each.
    fn hubs(&self) -> Vec<(String, u64, u64)> {
        let (layer, mut middles) = (self.index.order1(), Vec::from_iter(&self.middles));
        middles.sort_unstable_by_key(|(pattern, middle)| {
            (std::cmp::Reverse(middle.entered * middle.leaving), pattern.key.0, pattern.frame.0)
        });
        let hub = |(&pattern, middle): (&PackedPattern<'_>, &Middle)| {
            let (mut entering, tags) = (0, Tags::of([Outline::of(pattern)], self.min_count));
            let accept = |consequent, count| consequent == pattern && count >= self.min_count;
            layer.rules_into(pattern.key.head(), tags, accept, |found| {
                entering += u64::from(
                    layer.visibility.shows(found.count, found.rule)
                        && !found.rule.antecedent.frame.has_marks(),
                );
            });
            (self.index.vocabulary.pattern(pattern).to_string(), entering, middle.leaving)
        };
        middles.into_iter().take(HUBS_NAMED).map(hub).collect()
    }
}

/// Fails if the join is sure to pass its limit. It may pass it all the same if this does not.
pub fn refuse(index: &Snapshot, settings: JoinSettings, workspace: Workspace<'_>) -> Result<()> {
    // Each blocked rule may be one of those that the floor counts.
    let blocked = index.manifest.blocked.as_ref().map_or(0, |list| list.tally.rules);
    let limit = settings.max_rules.saturating_add(blocked);
    if index.manifest.order1().tally.rules < LEAST_RULES {
        return Ok(());
    }
    let mut floor =
        Floor { index, min_count: settings.min_count, middles: HashMap::new(), rules: 0 };
    for done in 1..=MOST_PARTITIONS {
        floor.add(done - 1);
        if floor.rules > limit {
            let fewer = JoinSettings { min_count: settings.min_count + 1, ..settings };
            return Err(Error::JoinTooLarge {
                bound: floor.rules - blocked,
                is_floor: true,
                limit: settings.max_rules,
                hubs: floor.hubs(),
                min_count: fitting_min_count(&JoinGraph::new(index, fewer, workspace)?),
            });
        } else if floor.rules.saturating_mul(MOST_PARTITIONS as u64)
            < limit.saturating_mul(done as u64)
        {
            break;
        }
    }
    Ok(())
}
