//! A random choice among a layer's rules.

use entaildb_rule::Result;
use entaildb_rule::packed::PARTITIONS;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Found;
use super::answer::Scored;
use crate::segment::buckets_of;
use crate::{Index, parallel};

/// Which rules [`Index::sample`] draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The default is `order1`.
    pub layer: String,
    /// How many. The default is 100.
    pub size: usize,
    /// Equal stores give equal samples for one seed, and a larger one starts with the smaller.
    pub seed: u64,
    /// Pass over counted rules below this.
    pub min_count: u64,
}

impl Default for Sample {
    fn default() -> Self {
        Sample { layer: "order1".into(), size: 100, seed: 1, min_count: 0 }
    }
}

impl Index {
    /// Visible rules, each as likely as any other.
    pub fn sample(&self, sample: &Sample) -> Result<Vec<Found<'_>>> {
        let snapshot = &*self.snapshot;
        let position = snapshot.layer_named(&sample.layer)?;
        let (info, layer) = snapshot.layer(position);
        let weight = self.settings().weight(&info.name);
        let min_count = layer.if_counted(sample.min_count);
        let keep_first = |drawn: &mut Vec<(u64, Scored<'_>)>| {
            drawn.sort_unstable_by_key(|it| it.0);
            drawn.truncate(sample.size);
            drawn.shrink_to_fit();
        };
        let parts =
            parallel::map(parallel::cores(), PARTITIONS, |text: &mut Vec<u8>, partition| {
                let mut drawn = Vec::new();
                layer.for_each_group(buckets_of(partition), |group| {
                    group.for_each_while(
                        |member| layer.admits(group.key(), member, min_count),
                        |member| {
                            let (rule, count, total) =
                                (member.rule(group.key()), member.count, group.total());
                            text.clear();
                            [rule.antecedent, rule.consequent]
                                .into_iter()
                                .for_each(|it| snapshot.vocabulary.write(it, text));
                            let score = weight * (count as f64 / snapshot.divisor(layer, total));
                            drawn.push((
                                xxh3_64_with_seed(text, sample.seed),
                                Scored { rule, count, total, layer: position, score },
                            ));
                        },
                    );
                });
                keep_first(&mut drawn);
                Ok(drawn)
            })?;
        let mut drawn = parts.concat();
        keep_first(&mut drawn);
        snapshot
            .intact()
            .map(|()| drawn.into_iter().map(|(_, scored)| Found { snapshot, scored }).collect())
    }
}
