//! The deep reading of an index that `check` does, and that opening leaves out.

use std::path::Path;

use entaildb_rule::packed::{Kind, PARTITIONS, PackedRule};
use entaildb_rule::{Error, Result};

use crate::layer::{LayerInfo, Tally};
use crate::order::Ranking;
use crate::segment::buckets_of;
use crate::{Layer, Snapshot, Vocabulary, parallel};

/// The same for the same rules and counts, in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest(u64);

impl Digest {
    pub fn add(&mut self, rule: PackedRule<'_>, count: u64, scratch: &mut Vec<u8>) {
        scratch.clear();
        rule.write(scratch);
        self.0 = self.0.wrapping_add(xxhash_rust::xxh3::xxh3_64_with_seed(scratch, count));
    }
}

impl std::iter::Sum for Digest {
    fn sum<I: Iterator<Item = Digest>>(parts: I) -> Digest {
        Digest(parts.fold(0, |sum, part| sum.wrapping_add(part.0)))
    }
}

pub fn digest(layer: &Layer, threads: usize) -> Result<Digest> {
    let parts = parallel::map(threads, PARTITIONS, |scratch: &mut Vec<u8>, partition| {
        let mut digest = Digest::default();
        layer.for_each_group(buckets_of(partition), |group| {
            group.for_each(|member| digest.add(member.rule(group.key()), member.count, scratch));
        });
        Ok(digest)
    });
    parts.map(|parts| parts.into_iter().sum())
}

pub fn files(index: &Snapshot) -> Result<()> {
    index.files.iter().try_for_each(|file| file.verify_all().map(drop))
}

/// Checks that each word is text, and is found under its own id.
pub fn vocabulary(index: &Snapshot, path: &Path) -> Result<()> {
    let vocabulary = &index.vocabulary;
    let is_sound = |kind| {
        let mut words = (0..).zip(vocabulary.words(kind));
        words.all(|(id, word)| {
            str::from_utf8(word).is_ok() && vocabulary.id_of(kind, word) == Some(id)
        })
    };
    Kind::ALL
        .into_iter()
        .all(is_sound)
        .then_some(())
        .ok_or_else(|| Error::damaged(path, "its dictionary is inconsistent"))
}

/// Checks that a layer's groups can be found, are ranked and have the right totals, that its
/// reverse map leads to each rule, and that its tally is right.
pub fn layer(
    (info, layer): (&LayerInfo, &Layer),
    vocabulary: &Vocabulary,
    path: &Path,
    threads: usize,
) -> Result<()> {
    let inconsistent =
        |what| Error::damaged(path, format!("the {what} of {} are inconsistent", info.name));
    let parts = parallel::map(
        threads,
        PARTITIONS,
        |(members, ranking): &mut (Vec<_>, Ranking<'_>), partition| {
            let (mut tally, mut sound) = (Tally::default(), true);
            layer.for_each_group(buckets_of(partition), |group| {
                let mut total = 0;
                group.for_each(|member| {
                    let share = layer.visibility.share(member.count, member.rule(group.key()));
                    total += share;
                    tally = tally.plus(Tally {
                        rules: 1,
                        hidden: (share == 0).into(),
                        groups: 0,
                        count: member.count.into(),
                    });
                });
                tally.groups += u64::from(total > 0);
                sound &= layer.group(group.key()).is_some_and(|found| found.total() == total);
            });
            for segment in layer.segments() {
                for group in segment.groups(buckets_of(partition)) {
                    let hash = group.key.hash_with_beginnings(|it| {
                        sound &= segment.slot(it).probe(it).begins_others
                    });
                    members.clear();
                    for list in group.lists() {
                        members.extend(list);
                        sound &= group.lists().with_frame(list.frame).is_some();
                    }
                    sound &= segment.maps_back(hash, group);
                    ranking.rank(group.key, members, vocabulary, &layer.visibility);
                    sound &= group
                        .members()
                        .map(|it| it.rule(group.key))
                        .eq(members.iter().map(|it| it.rule(group.key)));
                }
            }
            if sound { Ok(tally) } else { Err(inconsistent("groups")) }
        },
    )?;
    let tally = parts.into_iter().fold(Tally::default(), Tally::plus);
    if tally == info.tally { Ok(()) } else { Err(inconsistent("figures")) }
}
