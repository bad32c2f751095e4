//! Finding the best path that is left to a derived rule.

use entaildb_index::build::Row;
use entaildb_rule::packed::PackedPattern;
use entaildb_rule::relabel::Numbering;
use hashbrown::HashMap;

use super::delta::{Operands, rules_into};

/// Derives single rules, keeping what it has read for the next ones.
#[derive(Default)]
pub struct Deriver<'a> {
    antecedent: Vec<u8>,
    /// The consequents that `antecedent` leads to, and their counts.
    leaving: HashMap<PackedPattern<'a>, u64>,
    /// For a consequent, the patterns that lead to it, under its numbering, by falling count.
    entering: HashMap<Vec<u8>, Vec<(u64, Vec<u8>)>>,
    remembered: usize,
}

impl<'a> Deriver<'a> {
    /// The best path's count, which is known to be at most `ceiling`.
    pub fn derive(
        &mut self,
        operands: Operands<'a>,
        row: Row<'_>,
        ceiling: u64,
        memory: usize,
    ) -> u64 {
        let rule = row.rule();
        let (antecedent, consequent) = row.bytes.split_at(rule.antecedent.len());
        if self.antecedent != antecedent {
            self.antecedent = antecedent.to_vec();
            self.leaving = HashMap::new();
            operands.firsts.rules_from(rule.antecedent, operands.min_count, |first| {
                _ = self.leaving.insert(first.consequent, first.count)
            });
        }
        if self.remembered > memory / 128 {
            (self.entering, self.remembered) = Default::default();
        }
        let entering = self.entering.entry_ref(consequent).or_insert_with(|| {
            let (mut middles, ours) = (Vec::new(), Numbering::of(rule.consequent.frame));
            rules_into(operands.seconds, rule.consequent, operands.min_count, |second, count| {
                let (mut shared, mut middle) = (Vec::new(), Vec::new());
                if Numbering::of(second.consequent.frame).apply(second.antecedent, &mut shared) {
                    ours.undo(PackedPattern::from_bytes(&shared), &mut middle);
                    middles.push((count, middle));
                }
            });
            middles.sort_unstable_by_key(|&(count, _)| std::cmp::Reverse(count));
            self.remembered += middles.len() + 1;
            middles
        });
        let mut best = 0;
        for (count, middle) in entering {
            if *count <= best || best == ceiling {
                break;
            }
            best = best.max(
                self.leaving
                    .get(&PackedPattern::from_bytes(middle))
                    .map_or(0, |first| *first.min(count)),
            );
        }
        best
    }
}
