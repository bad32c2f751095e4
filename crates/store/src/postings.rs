//! Which buckets hold a head, a constant, a link signature or a consequent head.
//!
//! The sets only grow, and different things may share one. They only narrow `find`, so an extra
//! bucket costs time and never truth.

use entaildb_index::query::{BucketSet, Conditions, Filter, Found};
use entaildb_index::{Index, Manifest};
use entaildb_rule::packed::{RoleId, mix};
use entaildb_rule::{Error, Result};
use roaring::RoaringBitmap;

use crate::database::{Access, Database, Family};
use crate::folder::Folder;
use crate::records;

/// What a set is kept for: an id or a hash, cut to 20 bits.
pub type Term = u32;

pub fn term(id: u32) -> Term {
    id % (1 << 20)
}

/// Terms are dealt into bins by their low bits, so that each bin can be sorted within the cache.
pub const BINS: usize = 16;

/// Sorts after every term's key. Its value is the generation that last added to the family.
pub const STAMP: &[u8] = &[0xff];

/// Keys rise bin by bin.
pub fn key(term: Term) -> [u8; 3] {
    [(term as usize % BINS) as u8, (term >> 12) as u8, (term >> 4) as u8]
}

pub const SIGNATURE_TERMS: usize = 1 << 14;

/// The same for the same links in any order.
#[derive(Default)]
pub struct SignatureHash(u64);

impl SignatureHash {
    #[inline(always)]
    pub fn add(&mut self, from: RoleId, to: RoleId) {
        self.0 = self.0.wrapping_add(mix(from.0.into(), to.0.into()));
    }

    #[inline(always)]
    pub fn term(self) -> Term {
        (mix(self.0, 1) % SIGNATURE_TERMS as u64) as Term
    }
}

/// Fails if a family lacks what some commit added. A secondary instance that misses a file shows
/// the family as it was before that file, without a word.
pub fn check_stamps(database: &Database, manifest: &Manifest) -> Result<()> {
    Family::POSTINGS.into_iter().try_for_each(|family| {
        let stamp = database
            .get(family, STAMP)?
            .and_then(|bytes| bytes.try_into().ok())
            .map(u64::from_le_bytes);
        let behind = || {
            Error::damaged(
                database.path(),
                format!("its postings {} are behind its counts", family.name()),
            )
        };
        (stamp >= Some(manifest.posted)).then_some(()).ok_or_else(behind)
    })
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
        if let Some(links) = &conditions.links {
            let mut signature = SignatureHash::default();
            links.iter().for_each(|&(from, to)| signature.add(from, to));
            terms.push((Family::BySignature, signature.term()));
        }
        terms.extend(conditions.entails.iter().map(|head| (Family::ByConsequent, term(head.0))));
    }
    let mut common: Option<RoaringBitmap> = None;
    for (family, term) in terms {
        let set = database.get(family, &key(term))?.map(|bytes| read_set(database, &bytes));
        let set = set.transpose()?.unwrap_or_default();
        common = Some(common.map_or(set.clone(), |common| common & set));
    }
    Ok(common.map(|set| set.iter().map(|bucket| bucket as u16).collect()))
}

/// As [`Index::find`], but first narrows the search by the store's postings, through a RocksDB
/// secondary instance. Where those cannot be read at this index's generation, as in an
/// index-only copy, it gives the same rules by scanning.
pub fn find_with_postings<'i>(index: &'i Index, filter: &Filter) -> Result<Vec<Found<'i>>> {
    let open = || {
        // RocksDB would create a missing folder, even for a secondary instance.
        let counts = Some(Folder::at(&index.path).counts()).filter(|counts| counts.is_dir())?;
        let own = entaildb_rule::files::leftovers::PrivateFolder::new().ok()?;
        let database = Database::open(&counts, Access::Secondary(own.path())).ok()?;
        check_stamps(&database, &index.snapshot.manifest).ok()?;
        (records::read_manifest(&database).ok()? == index.snapshot.manifest)
            .then_some((database, own))
    };
    let narrows =
        filter.head.is_some() || !filter.constants.is_empty() || filter.signature.is_some();
    let postings = narrows.then(open).flatten();
    index.find_within(filter, |conditions, layer| {
        Ok(postings.as_ref().and_then(|(database, _)| narrow(database, conditions, layer).ok()?))
    })
}
