//! The ledger of formats 1 and 2, whose fields stand by position. None of this may change.
//!
//! The types that it shares with today's ledger must be copied here before they do.

use std::collections::BTreeMap;

use entaildb_rule::draft::Dialect;
use entaildb_rule::files::source::Checksum;
use serde::Deserialize;

use super::{Counting, Identity, Reading};

#[derive(Deserialize)]
pub struct Ledger {
    loads: BTreeMap<String, Vec<Record>>,
    subtractions: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    identity: Identity,
    checksum: Checksum,
    encoding: Option<String>,
    counting: Counting,
    skip_bad: bool,
    digest: Option<u64>,
    sealed: bool,
}

impl From<Record> for super::Record {
    fn from(old: Record) -> Self {
        let Record { identity, checksum, encoding, counting, skip_bad, digest, sealed } = old;
        let reading = Reading { encoding, counting, skip_bad, dialect: Dialect::Format2 };
        super::Record { identity, checksum, reading, digest, milestone: None, sealed }
    }
}

impl From<Ledger> for super::Ledger {
    fn from(old: Ledger) -> Self {
        let upgraded = |records: Vec<Record>| records.into_iter().map(Into::into).collect();
        let loads = old.loads.into_iter().map(|(name, records)| (name, upgraded(records)));
        super::Ledger { loads: loads.collect(), subtractions: upgraded(old.subtractions) }
    }
}
