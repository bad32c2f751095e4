//! LMDB, SQLite and a hash map in place of the index.
//!
//! Each holds a key for each group, and is probed with every subset of a clause's arguments. All
//! get entaildb's dictionary, and so short integer keys and no probes for unknown words, and its
//! ranked group encoding, binding and ranking.

use std::path::Path;

use entaildb::{Clause, QueryOptions, Reader};
use heed::types::Bytes;
use heed::{CommitOrAbort, EnvOpenOptions, PutFlags};
use rusqlite::{Connection, OptionalExtension};
use serde_json::Value;

use crate::Result;
use crate::lookups::{ours, race, weigh};

/// Runs every clause against a peer, and passes each answer on.
fn through<'r>(
    reader: &'r Reader,
    clauses: &[Clause<'_>],
    mut get: impl FnMut(&[u8]) -> Option<&'r [u8]>,
    mut measure: impl FnMut(&Clause<'_>, &entaildb::Answer<'_>) -> Result<u64>,
) -> Result<u64> {
    let (mut searcher, mut key) = (reader.matcher(&QueryOptions::default())?, Vec::new());
    clauses
        .iter()
        .map(|clause| measure(clause, searcher.query_peer(clause, &mut key, &mut get)?))
        .sum()
}

/// Up to 15 bytes and their length, so that the hash map follows no pointer to compare keys.
fn inline_key(key: &[u8]) -> Option<u128> {
    let mut bytes = [0; 16];
    bytes[..15].get_mut(..key.len())?.copy_from_slice(key);
    bytes[15] = key.len() as u8;
    Some(u128::from_le_bytes(bytes))
}

pub fn compare(reader: &Reader, clauses: &[Clause<'_>], folder: &Path) -> Result<Value> {
    let (mut arena, mut spans) = (Vec::new(), Vec::new());
    reader.export_groups(|key, value| {
        spans.push((arena.len(), key.len(), value.len()));
        arena.extend_from_slice(key);
        arena.extend_from_slice(value);
    })?;
    let split =
        |&(at, key, value): &(usize, usize, usize)| arena[at..at + key + value].split_at(key);
    let mut groups: Vec<_> = spans.iter().map(split).collect();
    groups.sort_unstable();

    let short: hashbrown::HashMap<_, _> =
        groups.iter().filter_map(|&(key, value)| Some((inline_key(key)?, value))).collect();
    let long: hashbrown::HashMap<_, _> =
        groups.iter().copied().filter(|(key, _)| inline_key(key).is_none()).collect();
    let from_map =
        |key: &[u8]| inline_key(key).map_or_else(|| long.get(key), |key| short.get(&key)).copied();

    #[allow(unsafe_code, reason = "LMDB maps its file")]
    // SAFETY: the folder is new, and nothing else opens it.
    let lmdb = unsafe { EnvOpenOptions::new().map_size(64 << 30).open(folder)? };
    let filled = lmdb.create_databases_and_commit(lmdb.write_txn()?, |opener, writing| {
        let table = opener.create_database::<Bytes, Bytes>(writing, None)?;
        for (key, value) in &groups {
            table.put_with_flags(writing, PutFlags::APPEND, key, value)?;
        }
        heed::Result::Ok(CommitOrAbort::<_, ()>::Commit(table))
    });
    let table = filled?.commit().ok_or("LMDB did not commit")?;
    let reading = lmdb.read_txn()?;
    let from_lmdb = |key: &[u8]| table.get(&reading, key).ok().flatten();

    // SQLite's rows do not outlive a step, so it maps a key to the group's position in memory.
    let sqlite = Connection::open(folder.join("groups.sqlite"))?;
    sqlite.execute_batch(
        "PRAGMA journal_mode=OFF; PRAGMA locking_mode=EXCLUSIVE; PRAGMA mmap_size=2000000000; \
         PRAGMA cache_size=-2000000; CREATE TABLE groups(key BLOB PRIMARY KEY, at INTEGER) WITHOUT ROWID; BEGIN",
    )?;
    let mut insert = sqlite.prepare("INSERT INTO groups VALUES (?, ?)")?;
    (0u32..).zip(&groups).try_for_each(|(at, (key, _))| insert.execute((key, at)).map(drop))?;
    sqlite.execute_batch("COMMIT; BEGIN")?;
    let mut select = sqlite.prepare("SELECT at FROM groups WHERE key = ?")?;
    let mut from_sqlite = |key: &[u8]| {
        let at: u32 = select.query_row([key], |row| row.get(0)).optional().ok()??;
        Some(groups[at as usize].1)
    };

    // The race compares a figure over all answers; this compares some of them word for word.
    let mut searcher = reader.searcher(&QueryOptions::default())?;
    through(reader, &clauses[..clauses.len().min(50_000)], from_lmdb, |clause, answer| {
        let same = format!("{answer:?}") == format!("{:?}", searcher.query(clause)?);
        if same { Ok(0) } else { Err(format!("LMDB and entaildb differ on {clause}").into()) }
    })?;

    let weighed = |_: &Clause<'_>, answer: &entaildb::Answer<'_>| Ok(weigh(answer));
    let mut contenders = ours(reader, clauses);
    contenders.push(("lmdb", Box::new(|| through(reader, clauses, from_lmdb, weighed))));
    contenders.push(("sqlite", Box::new(|| through(reader, clauses, &mut from_sqlite, weighed))));
    contenders.push(("hash_map", Box::new(|| through(reader, clauses, from_map, weighed))));
    race(clauses.len(), contenders)
}
