//! Keeping a derived layer current, by following only the paths that have a changed rule in them.
//!
//! With `L` the order below and `E` the first order, the paths that change are `ΔL∘E ∪ L∘ΔE`. A
//! commit only adds or only subtracts. If it adds, those paths are followed in the new state, and
//! a rule rises to the best of them. If it subtracts, they are followed in the old state, and a
//! rule whose count came from one of them is derived again.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use entaildb_index::build::{Change, Changes, Merge, Row, Rows, Workspace};
use entaildb_index::reverse::{Located, Outline, Tags};
use entaildb_index::{JoinSettings, Layer, Snapshot, parallel};
use entaildb_rule::Result;
use entaildb_rule::packed::{PackedPattern, PackedRule};
use entaildb_rule::relabel::{Numbering, as_antecedent, can_follow, is_renaming};

use super::rederive::Deriver;

/// What a commit has changed so far.
pub struct Delta<'a> {
    pub before: &'a Snapshot,
    /// Current up to the layer below the one being updated.
    pub after: &'a Snapshot,
    pub first_order: &'a Changes,
    /// The changes to that layer below.
    pub below: &'a Changes,
}

/// A rule whose part in paths has changed. A count of 0 means that it takes no part.
#[derive(Clone, Copy)]
struct Edge<'a> {
    rule: PackedRule<'a>,
    low: u64,
    high: u64,
}

/// The two operands of the product, in one state of the store.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub firsts: &'a Layer,
    pub seconds: &'a Layer,
    pub min_count: u64,
}

fn edges<'a>(changes: &'a Changes, layer: &Layer, min_count: u64) -> Vec<Edge<'a>> {
    let edges = changes.iter().map(|Change { rule, old, new }| {
        let part = |count| {
            if count >= min_count && layer.visibility.shows(count, rule) { count } else { 0 }
        };
        Edge { rule, low: part(old.min(new)), high: part(old.max(new)) }
    });
    edges.filter(|edge| edge.low != edge.high && !edge.rule.antecedent.frame.has_marks()).collect()
}

/// Visits the visible rules without marks whose consequent is `pattern` but for the numbers of its
/// variables.
pub fn rules_into<'a>(
    layer: &'a Layer,
    pattern: PackedPattern<'_>,
    min_count: u64,
    mut visit: impl FnMut(PackedRule<'a>, u64),
) {
    let accept = |consequent: PackedPattern<'_>, count| {
        count >= min_count && is_renaming(consequent, pattern)
    };
    let wanted = Tags::of([Outline::of(pattern)], min_count);
    layer.rules_into(pattern.key.head(), wanted, accept, |Located { rule, count, .. }| {
        if layer.visibility.shows(count, rule) && !rule.antecedent.frame.has_marks() {
            visit(rule, count);
        }
    });
}

/// The rules that some paths give, in staged form.
#[derive(Default)]
struct Results {
    staged: Vec<u8>,
    rule: Vec<u8>,
    paths: u64,
}

impl Results {
    /// Composes two rules. `numbering` leads from the first one's variables to the second one's.
    fn push(
        &mut self,
        antecedent: PackedPattern<'_>,
        numbering: &Numbering,
        second: PackedPattern<'_>,
        count: u64,
    ) {
        self.rule.clear();
        antecedent.write(&mut self.rule);
        numbering.undo(second, &mut self.rule);
        if !antecedent.is_same_but_for_polarity(PackedRule::from_bytes(&self.rule).consequent) {
            Row { order: antecedent.key.hash().order(), bytes: &self.rule, count: count as i64 }
                .stage(&mut self.staged);
            self.paths += 1;
        }
    }
}

impl Operands<'_> {
    /// A path's count changes with an edge only if the other rule is not what limits it.
    fn least_partner(&self, edge: &Edge<'_>) -> u64 {
        self.min_count.max(edge.low + 1)
    }

    /// `ΔL∘E`
    fn paths_starting_with(&self, first: &Edge<'_>, results: &mut Results) {
        let mut middle = Vec::new();
        let numbering = as_antecedent(first.rule.consequent, &mut middle);
        let middle = PackedPattern::from_bytes(&middle);
        self.seconds.rules_from(middle, self.least_partner(first), |second| {
            if can_follow(second.rule(middle.key)) {
                results.push(
                    first.rule.antecedent,
                    &numbering,
                    second.consequent,
                    first.high.min(second.count),
                );
            }
        });
    }

    /// `L∘ΔE`, for changed rules that share an antecedent.
    fn paths_ending_with(&self, seconds: &[Edge<'_>], results: &mut Results) {
        let least =
            seconds.iter().map(|second| self.least_partner(second)).min().unwrap_or(u64::MAX);
        rules_into(self.firsts, seconds[0].rule.antecedent, least, |first, count| {
            let numbering = Numbering::of(first.consequent.frame);
            for second in seconds.iter().filter(|second| count >= self.least_partner(second)) {
                results.push(
                    first.antecedent,
                    &numbering,
                    second.rule.consequent,
                    count.min(second.high),
                );
            }
        });
    }
}

impl Delta<'_> {
    /// The changes to the derived layer at this position, or `None` if there are so many that
    /// building it anew costs less.
    pub fn changes(
        &self,
        position: usize,
        settings: JoinSettings,
        workspace: Workspace<'_>,
    ) -> Result<Option<Changes>> {
        let min_count = settings.min_count;
        let [old, new] = [self.before, self.after].map(|it| Operands {
            firsts: &it.layers[position - 1],
            seconds: it.order1(),
            min_count,
        });
        let subtracting = self.first_order.iter().any(|change| change.new < change.old);
        // A join reads order1 and writes this layer, each about four times as fast as a load does.
        let rules = |position: usize| self.before.manifest.layers[position].tally.rules;
        let budget = workspace.most_changes((rules(0) + rules(position)) / 4);
        let Some(paths) =
            self.changed_paths(if subtracting { old } else { new }, budget, workspace.threads)?
        else {
            return Ok(None);
        };

        let (derived, visibility) = (&self.before.layers[position], self.after.blocking());
        let changes = Changes::look_up(
            workspace.threads,
            self.after,
            position,
            |deriver: &mut Deriver<'_>, partition| {
                let mut deltas = Rows::default();
                for path in paths.in_partition(partition).filter(|it| !visibility.blocks(it.rule()))
                {
                    let (count, through_path) = (derived.count(path.rule()), path.count as u64);
                    let updated = match subtracting {
                        false => count.max(through_path),
                        true if through_path < count => count,
                        true => deriver.derive(
                            new,
                            path,
                            count,
                            workspace.memory / workspace.threads / 4,
                        ),
                    };
                    if updated != count {
                        deltas.push(path.order, path.rule(), updated as i64 - count as i64);
                    }
                }
                Ok(deltas)
            },
        );
        changes.map(Some)
    }

    /// Each rule that a changed path gives, sorted, with the best such path's count.
    fn changed_paths(
        &self,
        operands: Operands<'_>,
        budget: u64,
        threads: usize,
    ) -> Result<Option<Rows>> {
        let firsts = edges(self.below, operands.firsts, operands.min_count);
        let mut seconds = edges(self.first_order, operands.seconds, operands.min_count);
        seconds.retain(|second| can_follow(second.rule));
        let seconds: Vec<_> =
            seconds.chunk_by(|a, b| a.rule.antecedent == b.rule.antecedent).collect();

        let followed = AtomicU64::new(0);
        let parts =
            parallel::map(threads, firsts.len() + seconds.len(), |results: &mut Results, part| {
                if followed.load(Relaxed) <= budget {
                    match firsts.get(part) {
                        Some(first) => operands.paths_starting_with(first, results),
                        None => operands.paths_ending_with(seconds[part - firsts.len()], results),
                    }
                    followed.fetch_add(std::mem::take(&mut results.paths), Relaxed);
                }
                Ok(std::mem::take(&mut results.staged))
            })?;
        if followed.into_inner() > budget {
            return Ok(None);
        }
        let mut paths = Rows::default();
        paths.absorb(|bytes| parts.into_iter().for_each(|part| bytes.extend(part)));
        paths.sort_and_merge(Merge::Highest);
        Ok(Some(paths))
    }
}
