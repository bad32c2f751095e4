//! Paraphrases through another language: p(b|a) = Σ p(f|a) × p(b|f), over the phrases f that both
//! translate.
//!
//! The table is staged first, which brings each phrase's translations together in any order of
//! lines and within the memory allowed. The products are then staged, and summed, in their turn.

use std::cmp::Reverse;

use entaildb_index::build::Rows;
use entaildb_index::group::Member;
use entaildb_index::parallel;
use entaildb_rule::Result;
use entaildb_rule::amount::{Amount, Score};
use entaildb_rule::packed::{PARTITIONS, PackedRule};
use entaildb_store::load::{Stage, Staged};

use super::Sink;
use super::moses::{Entry, as_verb};

/// Only so many of a phrase's likeliest translations are offered, or a comma would give millions.
const LIKELIEST: usize = 20;
/// Each form of a verb counts as one of so many, so that its lemma's probabilities sum to 1 at most.
const VERB_FORMS: i64 = 5;

/// An entry's two probabilities, each in billionths. They order by the direct one first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Probabilities {
    direct: i64,
    inverse: i64,
}

const BILLION: i64 = 1_000_000_000;

impl Amount for Probabilities {
    fn stored(self) -> i64 {
        self.direct * (BILLION + 1) + self.inverse
    }

    fn from_stored(stored: i64) -> Self {
        Probabilities { direct: stored / (BILLION + 1), inverse: stored % (BILLION + 1) }
    }
}

pub(super) fn map(entry: &Entry<'_>, sink: &mut Sink<'_, '_>) -> Result<(), String> {
    let inverse =
        entry.inverse.ok_or("pivoting needs both probabilities, and this table has one score")?;
    let [direct, inverse] =
        [entry.direct, inverse].map(|chance| (chance.min(1.0) * BILLION as f64).round() as i64);
    if let Some(verb) = as_verb(&entry.target) {
        // Its own group keeps the lemmas from pairing with the phrases.
        let source = entry.source.clone().negated().carrying();
        sink.add_amount(&source, &verb, Probabilities { direct, inverse: inverse / VERB_FORMS })?;
    }
    sink.add_amount(&entry.source, &entry.target, Probabilities { direct, inverse })
}

/// The stages must add up what they are given.
pub fn paraphrases(table: &Staged, stages: Vec<Stage<'_>>) -> Result<Staged> {
    let mut workers: Vec<_> = stages.into_iter().map(|stage| (stage, Rows::default())).collect();
    let mut partitions = 0..PARTITIONS;
    let work = |(stage, rows): &mut (Stage<'_>, Rows), partition| {
        table.take(partition, rows)?;
        let mut staged = Ok(());
        rows.for_each_group(|group| {
            if staged.is_ok() {
                staged = stage_products(group.members, stage);
            }
        });
        staged
    };
    parallel::pipeline(&mut workers, |_| Ok(partitions.next()), work, Ok)?;
    Ok(Staged::new(workers.into_iter().map(|(stage, _)| stage)))
}

fn stage_products(
    translations: &mut [Member<'_, Probabilities>],
    stage: &mut Stage<'_>,
) -> Result<()> {
    translations.sort_unstable_by_key(|entry| Reverse(entry.count));
    // Those that tie with the first one left out go too, as nothing says which to keep.
    let floor = translations.get(LIKELIEST).map_or(0, |entry| entry.count.direct);
    let likeliest =
        &translations[..translations.partition_point(|entry| entry.count.direct > floor)];
    for from in translations.iter().filter(|entry| entry.count.inverse > 0) {
        for to in likeliest.iter().filter(|to| to.consequent != from.consequent) {
            let rule = PackedRule { antecedent: from.consequent, consequent: to.consequent };
            let product =
                (from.count.inverse * to.count.direct) as f64 / (BILLION * BILLION) as f64;
            stage.push_packed(rule, Score::new(product));
        }
        stage.buffer.keep_within_memory()?;
    }
    Ok(())
}
