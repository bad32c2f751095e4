//! Writing every new fact that follows, a head at a time.

use std::io::Write;

use entaildb_index::Index;
use entaildb_index::facts::{FactPrinter, FactRows, Shape};
use entaildb_rule::{Format, Result};

use super::explain::{Derivation, Explainer, RulesInto};
use super::known::{Dropped, Known, Tier};
use super::options::{BEST_RULES, Combine, InferOptions};
use super::rounds::{Pass, Rounds, retain};

/// Writes each fact that follows from the store's facts and is not one of them, once, in the order of
/// its words. Gives their number.
pub fn infer(
    index: &Index,
    options: &InferOptions,
    format: Format,
    out: impl Write + Send,
) -> Result<u64> {
    let (snapshot, options, mut written) = (&*index.snapshot, options.checked()?, 0);
    let mut rounds = Rounds::before_last(Known::new(snapshot), options, None)?;
    let mut heads = rounds.gather_rules()?;
    heads.sort_unstable_by_key(|&head| snapshot.vocabulary.bytes(head));
    let (known, rules) = (&rounds.known, RulesInto::new(snapshot, options.floor()));
    let why = |shape: &Shape, row: &[u32]| {
        let derivations =
            Explainer::new(known, &rules).of_fact(shape, row, usize::MAX, BEST_RULES)?;
        Ok(match format {
            Format::Jsonl => serde_json::json!(derivations).to_string(),
            _ => derivations.iter().map(Derivation::to_string).collect::<Vec<_>>().join("; "),
        })
    };
    FactPrinter::run(snapshot, format, options.explain, options.threads, out, |printer| {
        for head in heads {
            let pass = if options.combine == Combine::Max { Pass::Last } else { Pass::ByRule };
            let (mut derived, tiers) = (rounds.derive(head, pass)?, known.tiers(head));
            for Tier { table, .. } in
                tiers.iter().filter(|tier| pass == Pass::Last && tier.round() > 0)
            {
                derived
                    .entry((table.shape.clone(), Dropped::new()))
                    .or_default()
                    .push(table.rows(0));
            }
            let mut shapes: Vec<_> =
                derived.into_iter().map(|((shape, _), parts)| (shape, parts)).collect();
            shapes.sort_by(|(a, _), (b, _)| printer.compare(a, b));
            for (shape, mut parts) in shapes {
                if pass == Pass::ByRule {
                    parts = FactRows::sorted(parts, options.threads)?
                        .iter()
                        .map(combine_rules)
                        .collect();
                }
                let stored: Vec<_> = tiers
                    .iter()
                    .filter(|tier| tier.round() == 0 && tier.table.shape == shape)
                    .collect();
                let is_new = |row: &[u32], score| {
                    score >= options.min_score
                        && stored.iter().all(|it| it.table.score(row).is_none())
                };
                let new = retain(parts, is_new, options.threads)?;
                written += printer.print(&shape, new, options.explain.then_some(&why))?;
            }
        }
        snapshot.intact()
    })?;
    Ok(written)
}

/// Makes sorted rows that end in a rule's number one for each fact, by noisy-or.
fn combine_rules(by_rule: &FactRows) -> FactRows {
    let mut combined = FactRows::new(by_rule.width - 1);
    let mut rows: Vec<_> =
        by_rule.iter().map(|(row, score)| (&row[..combined.width], score)).collect();
    for same in rows.chunk_by_mut(|(a, _), (b, _)| a == b) {
        same.sort_unstable_by(|(_, a), (_, b)| b.total_cmp(a));
        let best = same.iter().take(BEST_RULES).map(|&(_, score)| score);
        combined.push(same[0].0.iter().copied(), best.fold(0.0, Combine::noisy_or));
    }
    combined
}
