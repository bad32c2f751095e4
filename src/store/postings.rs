//! Which buckets hold a head, a constant, a link signature or a consequent head.
//!
//! The sets only grow, and different things may share one. They only narrow `find`, so an extra
//! bucket costs time and never truth.

use parking_lot::Mutex;
use roaring::RoaringBitmap;

use super::database::{Access, Database, Family, Tables};
use super::{Folder, records};
use crate::index::build::Rows;
use crate::query::{BucketSet, Conditions};
use crate::rule::packed::{RoleId, mix};
use crate::{Error, Filter, Found, Reader, Result, parallel};

/// What a set is kept for: an id or a hash, cut to 20 bits so that a table of them stays small.
type Term = u32;

fn term(id: u32) -> Term {
    id % (1 << 20)
}

/// The same for the same links in any order.
fn signature_term(links: impl Iterator<Item = (RoleId, RoleId)>) -> Term {
    let sum =
        links.fold(0, |sum: u64, (from, to)| sum.wrapping_add(mix(from.0.into(), to.0.into())));
    (mix(sum, 1) >> 50) as Term
}

/// Passes on each family's position, term and bucket for the rules that `rows` adds.
#[inline]
pub fn for_each_posting(rows: &Rows, mut post: impl FnMut(Family, Term, u16)) {
    for (first, group) in rows.groups() {
        let (bucket, mut adds) = (first.bucket(), false);
        for rule in group.filter(|row| row.count > 0).map(|row| row.rule()) {
            post(Family::BySignature, signature_term(rule.links()), bucket);
            post(Family::ByConsequent, term(rule.consequent.key.head().0), bucket);
            adds = true;
        }
        if adds {
            let (_, head, constants) = first.key().parts();
            post(Family::ByHead, term(head.0), bucket);
            constants.for_each(|(_, word)| post(Family::ByConstant, term(word.0), bucket));
        }
    }
}

/// One thread's postings, on their way to the shared [`Collector`].
#[derive(Default)]
pub struct Batch([Vec<(Term, u16)>; 4]);

#[derive(Default)]
struct Sets {
    by_term: Vec<Vec<u16>>,
    postings: usize,
}

/// Gathers the postings of a change, and writes them as merge operands.
pub struct Collector<'a> {
    families: [Mutex<Sets>; 4],
    tables: &'a Tables,
    /// Postings in a family past which it is written out early.
    budget: usize,
}

impl<'a> Collector<'a> {
    pub fn new(tables: &'a Tables, memory: usize) -> Self {
        Collector { families: Default::default(), tables, budget: memory / 64 }
    }

    pub fn add(&self, rows: &Rows, batch: &mut Batch) -> Result<()> {
        for_each_posting(rows, |family, term, bucket| {
            batch.0[family as usize].push((term, bucket))
        });
        for (family, postings) in Family::POSTINGS.into_iter().zip(&mut batch.0) {
            let mut sets = self.families[family as usize].lock();
            let terms = postings
                .iter()
                .map(|&(term, _)| term as usize + 1)
                .fold(sets.by_term.len(), usize::max);
            sets.by_term.resize_with(terms, Vec::new);
            for (term, bucket) in postings.drain(..) {
                let set = &mut sets.by_term[term as usize];
                if set.last() != Some(&bucket) {
                    set.push(bucket);
                    sets.postings += 1;
                }
            }
            if sets.postings > self.budget {
                self.write(family, std::mem::take(&mut sets))?;
            }
        }
        Ok(())
    }

    pub fn finish(self, threads: usize) -> Result<()> {
        let write = |_: &mut (), at: usize| {
            self.write(Family::POSTINGS[at], std::mem::take(&mut self.families[at].lock()))
        };
        parallel::map(threads, Family::POSTINGS.len(), write).map(drop)
    }

    fn write(&self, family: Family, sets: Sets) -> Result<()> {
        let mut bytes = Vec::new();
        self.tables.write(family, |table| {
            for (term, mut buckets) in
                (0..).zip(sets.by_term).filter(|(_, buckets): &(Term, _)| !buckets.is_empty())
            {
                // Each thread added rising runs, which this sort merges.
                buckets.sort();
                let set: RoaringBitmap =
                    RoaringBitmap::from_sorted_iter(buckets.into_iter().map(u32::from))
                        .map_err(|_| Error::Invalid("a bucket was posted twice".into()))?;
                bytes.clear();
                set.serialize_into(&mut bytes).map_err(Error::Output)?;
                table.merge(&term.to_be_bytes(), &bytes)?;
            }
            Ok(())
        })
    }
}

pub fn read_set(database: &Database, bytes: &[u8]) -> Result<RoaringBitmap> {
    RoaringBitmap::deserialize_from(bytes).map_err(|error| Error::damaged(database.path(), error))
}

/// The buckets of the layer at this position that may hold rules which meet the conditions.
pub fn narrow(
    database: &Database,
    conditions: &Conditions,
    layer: usize,
) -> Result<Option<BucketSet>> {
    let mut terms: Vec<_> =
        conditions.head.iter().map(|head| (Family::ByHead, term(head.0))).collect();
    terms.extend(conditions.constants.iter().map(|(_, word)| (Family::ByConstant, term(word.0))));
    // A derived rule has the antecedent of a loaded one, but neither its links nor its consequent.
    if layer == 0 {
        terms.extend(
            conditions
                .links
                .iter()
                .map(|links| (Family::BySignature, signature_term(links.iter().copied()))),
        );
        terms.extend(conditions.entails.iter().map(|head| (Family::ByConsequent, term(head.0))));
    }
    let mut common: Option<RoaringBitmap> = None;
    for (family, term) in terms {
        let set =
            database.get(family, &term.to_be_bytes())?.map(|bytes| read_set(database, &bytes));
        let set = set.transpose()?.unwrap_or_default();
        common = Some(common.map_or(set.clone(), |common| common & set));
    }
    Ok(common.map(|set| set.iter().map(|bucket| bucket as u16).collect()))
}

impl Reader {
    /// As [`Reader::find`], but first narrows the search by the store's postings, through a RocksDB
    /// secondary instance. Where those cannot be read at this reader's generation, as in an
    /// index-only copy, it gives the same rules by scanning.
    pub fn find_with_postings(&self, filter: &Filter) -> Result<Vec<Found<'_>>> {
        let open = || {
            let own = tempfile::tempdir().ok()?;
            let database =
                Database::open(&Folder::at(&self.path).counts(), Access::Secondary(own.path()))
                    .ok()?;
            (records::read_manifest(&database).ok()? == self.snapshot.manifest)
                .then_some((database, own))
        };
        let narrows =
            filter.head.is_some() || !filter.constants.is_empty() || filter.signature.is_some();
        let postings = narrows.then(open).flatten();
        self.find_within(filter, |conditions, layer| {
            Ok(postings
                .as_ref()
                .and_then(|(database, _)| narrow(database, conditions, layer).ok()?))
        })
    }
}
