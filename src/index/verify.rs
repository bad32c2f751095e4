//! The deep reading of an index that `check` does, and that opening leaves out.

use std::path::Path;

use super::Snapshot;
use super::layer::Tally;
use super::order::Ranking;
use super::segment::buckets_of;

use crate::rule::packed::{Kind, PARTITIONS, PackedRule};
use crate::{Error, Result, parallel};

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
pub fn layer(index: &Snapshot, position: usize, path: &Path, threads: usize) -> Result<Digest> {
    let (layer, info) = (&index.layers[position], &index.manifest.layers[position]);
    let inconsistent =
        |what| Error::damaged(path, format!("the {what} of {} are inconsistent", info.name));
    let parts = parallel::map(
        threads,
        PARTITIONS,
        |(scratch, members, ranking): &mut (Vec<u8>, Vec<_>, Ranking<'_>), partition| {
            let (mut tally, mut digest, mut sound) = (Tally::default(), Digest::default(), true);
            layer.for_each_group(buckets_of(partition), |group| {
                let mut total = 0;
                group.for_each(|member| {
                    let share = layer.visibility.share(member.count, member.consequent.frame);
                    total += share;
                    tally = tally.plus(Tally {
                        rules: 1,
                        hidden: (share == 0).into(),
                        groups: 0,
                        count: member.count.into(),
                    });
                    digest.add(member.rule(group.key()), member.count, scratch);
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
                    ranking.rank(members, &index.vocabulary, layer.visibility);
                    sound &= group
                        .members()
                        .map(|it| it.rule(group.key))
                        .eq(members.iter().map(|it| it.rule(group.key)));
                }
            }
            if sound { Ok((tally, digest)) } else { Err(inconsistent("groups")) }
        },
    )?;
    if parts.iter().fold(Tally::default(), |sum, part| sum.plus(part.0)) != info.tally {
        return Err(inconsistent("figures"));
    }
    Ok(parts.into_iter().map(|part| part.1).sum())
}
