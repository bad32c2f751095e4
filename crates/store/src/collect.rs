//! Gathering the postings of a change, and writing them as merge operands.

use entaildb_index::build::Bins;
use entaildb_index::build::RowGroup;
use entaildb_index::parallel;
use entaildb_rule::Result;
use entaildb_rule::amount::Amount;
use parking_lot::Mutex;

use crate::database::Family;
use crate::postings::{BINS, SIGNATURE_TERMS, STAMP, SignatureHash, Term, key, term};
use crate::tables::Tables;

/// The postings of some groups that come in order.
pub struct Batch {
    /// By family and bin, each posting as the rest of its term above its bucket.
    bins: [[Vec<u32>; BINS]; 4],
    first_bucket: Option<u16>,
    /// The bucket in which each signature was last met, plus 1. A few make up most rules.
    last_bucket: Vec<u32>,
}

impl Default for Batch {
    fn default() -> Self {
        Batch {
            bins: Default::default(),
            first_bucket: None,
            last_bucket: vec![0; SIGNATURE_TERMS],
        }
    }
}

impl Batch {
    /// Notes the rules that a group of deltas adds to.
    #[inline(always)]
    pub fn add(&mut self, group: &RowGroup<'_, '_, impl Amount>) {
        let bucket = u32::from(group.bucket());
        self.first_bucket.get_or_insert(group.bucket());
        let mut post = |family: Family, term: Term| {
            self.bins[family as usize][term as usize % BINS].push(term >> 4 << 16 | bucket)
        };
        let mut adds = false;
        for member in group.members.iter().filter(|member| member.count.stored() > 0) {
            let mut signature = SignatureHash::default();
            member.rule(group.key).for_each_link(|from, to| signature.add(from, to));
            let signature = signature.term();
            if std::mem::replace(&mut self.last_bucket[signature as usize], bucket + 1)
                != bucket + 1
            {
                post(Family::BySignature, signature);
            }
            post(Family::ByConsequent, term(member.consequent.key.head().0));
            adds = true;
        }
        if adds {
            let (_, head, constants) = group.key.parts();
            post(Family::ByHead, term(head.0));
            constants.for_each(|(_, word)| post(Family::ByConstant, term(word.0)));
        }
    }

    pub fn postings(&self, family: Family) -> impl Iterator<Item = (Term, u16)> {
        let bins = (0..).zip(&self.bins[family as usize]);
        bins.flat_map(|(bin, postings): (Term, _)| {
            postings.iter().map(move |&it| (it >> 16 << 4 | bin, it as u16))
        })
    }

    fn len(&self) -> usize {
        self.bins.as_flattened().iter().map(Vec::capacity).sum()
    }
}

pub struct Collector {
    batches: Mutex<Vec<Batch>>,
    /// Postings past which they are written out early.
    budget: usize,
}

impl Collector {
    pub fn new(memory: usize) -> Self {
        Collector { batches: Mutex::default(), budget: memory / 32 }
    }

    pub fn add(&self, tables: &Tables, batch: Batch) -> Result<()> {
        let mut batches = self.batches.lock();
        batches.push(Batch { last_bucket: Vec::new(), ..batch });
        if batches.iter().map(Batch::len).sum::<usize>() <= self.budget {
            return Ok(());
        }
        let full = std::mem::take(&mut *batches);
        drop(batches);
        write(tables, full, 1, None)
    }

    /// Writes what is left, and stamps each family.
    pub fn finish(self, tables: &Tables, threads: usize, generation: u64) -> Result<()> {
        write(tables, std::mem::take(&mut self.batches.lock()), threads, Some(generation))
    }
}

fn write(
    tables: &Tables,
    mut batches: Vec<Batch>,
    threads: usize,
    stamp: Option<u64>,
) -> Result<()> {
    batches.sort_unstable_by_key(|batch| batch.first_bucket);
    // The slowest first. Each file ends by waiting for the disk, so all get a thread if any does.
    let families = [Family::ByConstant, Family::ByConsequent, Family::ByHead, Family::BySignature];
    let threads = if threads > 1 { families.len() } else { 1 };
    parallel::map(threads, families.len(), |_: &mut (), at| {
        write_family(tables, families[at], &batches, stamp)
    })
    .map(drop)
}

/// A counting sort by term leaves each term's buckets rising, as they came.
fn write_family(
    tables: &Tables,
    family: Family,
    batches: &[Batch],
    stamp: Option<u64>,
) -> Result<()> {
    let (mut terms, mut buckets, mut bytes) = (Bins::default(), Vec::new(), Vec::new());
    let term = |posting: u32| (posting >> 16) as usize;
    tables.write(family, |table| {
        for bin in 0..BINS {
            let postings =
                || batches.iter().flat_map(|batch| &batch.bins[family as usize][bin]).copied();
            let Some(last) = postings().reduce(u32::max) else { continue };
            terms.count(term(last) + 1, postings().map(term));
            buckets.resize(terms.items(), 0);
            postings().for_each(|posting| buckets[terms.place(term(posting))] = posting as u16);
            for (rest, range) in terms.ranges().enumerate() {
                if let set @ [_, ..] = &mut buckets[range] {
                    table.merge(&key((rest * BINS + bin) as Term), encode_set(set, &mut bytes))?;
                }
            }
        }
        stamp.map_or(Ok(()), |generation| table.put(STAMP, &generation.to_le_bytes()))
    })
}

/// Rising buckets, which may repeat, in roaring's portable format. They fit one container, and
/// writing that directly is several times faster than filling a `RoaringBitmap`.
fn encode_set<'a>(buckets: &mut [u16], out: &'a mut Vec<u8>) -> &'a [u8] {
    const COOKIE: u32 = 12346;
    const LARGEST_ARRAY: usize = 4096;
    let mut distinct = 1;
    for at in 1..buckets.len() {
        let is_new = buckets[at] != buckets[distinct - 1];
        buckets[distinct] = buckets[at];
        distinct += usize::from(is_new);
    }
    out.clear();
    let (containers, key_and_size, offset) = (1, (distinct as u32 - 1) << 16, 16);
    out.extend([COOKIE, containers, key_and_size, offset].map(u32::to_le_bytes).as_flattened());
    if distinct <= LARGEST_ARRAY {
        out.extend(buckets[..distinct].iter().flat_map(|bucket| bucket.to_le_bytes()));
    } else {
        out.resize(offset as usize + (1 << 13), 0);
        buckets[..distinct]
            .iter()
            .for_each(|&it| out[offset as usize + usize::from(it / 8)] |= 1 << (it % 8));
    }
    out
}

#[cfg(test)]
mod tests {
    use roaring::RoaringBitmap;

    use super::*;

    #[test]
    fn sets_are_written_as_roaring_writes_them() {
        for size in [1, 2, 4096, 4097, 65536] {
            let set: RoaringBitmap = (0..size).map(|n| n * 7919 % 65536).collect();
            let mut buckets: Vec<_> = set.iter().flat_map(|it| [it as u16; 2]).collect();
            let mut expected = Vec::new();
            set.serialize_into(&mut expected).unwrap();
            assert_eq!(encode_set(&mut buckets, &mut Vec::new()), expected);
        }
    }
}
