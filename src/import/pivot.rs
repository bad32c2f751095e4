//! Paraphrases through another language: p(b|a) = Σ p(f|a) × p(b|f), over the phrases f that both
//! translate.
//!
//! The table is staged first, which brings each phrase's translations together in any order of
//! lines and within the memory allowed. The products are then staged, and summed, in their turn.

use std::cmp::Reverse;

use super::Sink;
use super::moses::Entry;
use crate::index::build::{Rows, Workshop};
use crate::index::group::Member;
use crate::load::{Effect, Interner, Stage, Staged};
use crate::rule::packed::{PARTITIONS, PackedRule};
use crate::settings::score_as_count;
use crate::{Result, parallel};

/// Only so many of a phrase's likeliest translations are offered, or a comma would give millions.
const LIKELIEST: usize = 20;

/// An entry's two probabilities travel in its count, as so many parts each.
const PARTS: u64 = 1_000_000_000;

pub(super) fn map(entry: &Entry<'_>, sink: &mut Sink<'_, '_>) -> Result<(), String> {
    let inverse =
        entry.inverse.ok_or("pivoting needs both probabilities, and this table has one score")?;
    let [direct, inverse] =
        [entry.direct, inverse].map(|it| (it.min(1.0) * PARTS as f64).round() as u64);
    sink.add_count(&entry.source, &entry.target, direct * (PARTS + 1) + inverse)
}

fn direct(entry: &Member<'_>) -> u64 {
    entry.count / (PARTS + 1)
}

fn inverse(entry: &Member<'_>) -> u64 {
    entry.count % (PARTS + 1)
}

pub fn paraphrases(
    table: &Staged,
    interner: &Interner<'_>,
    workshop: Workshop<'_>,
) -> Result<Staged> {
    let stages = Stage::for_each_thread(interner, workshop, Effect::Add);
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
    Ok(Staged::new(workers.into_iter().map(|(stage, _)| stage.pile)))
}

fn stage_products(translations: &mut [Member<'_>], stage: &mut Stage<'_>) -> Result<()> {
    translations.sort_unstable_by_key(|it| Reverse(it.count));
    // Those that tie with the first one left out go too, as nothing says which to keep.
    let floor = translations.get(LIKELIEST).map_or(0, direct);
    let likeliest = &translations[..translations.partition_point(|it| direct(it) > floor)];
    for from in translations.iter().filter(|it| inverse(it) > 0) {
        for to in likeliest.iter().filter(|to| to.consequent != from.consequent) {
            let rule = PackedRule { antecedent: from.consequent, consequent: to.consequent };
            stage.push_packed(
                rule,
                score_as_count((inverse(from) * direct(to)) as f64 / (PARTS * PARTS) as f64),
            );
        }
        stage.pile.keep_within_memory()?;
    }
    Ok(())
}
