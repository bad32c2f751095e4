//! What the rules family holds: the buckets' counts, and beside them the manifest, the ledger and
//! the words.

use entaildb_index::build::{Rows, WordList};
use entaildb_index::envelope::{Stored, seal, unseal};
use entaildb_index::{Manifest, Vocabulary};
use entaildb_rule::packed::Kind;
use entaildb_rule::varint::{self, Cursor};
use entaildb_rule::{Error, Result};

use crate::block;
use crate::database::{Database, Family, Shelf};
use crate::load::ledger::Ledger;
use crate::tables::Tables;

const LEDGER: &[u8] = b"mledger";
const MANIFEST: &[u8] = b"mmanifest";
/// Followed by the kind and the first id of the words in the value.
const WORDS: u8 = b'w';
const WORDS_A_VALUE: usize = 4096;

/// Replaces `rows` by the counts of a partition, sorted.
pub fn read_counts(
    database: &Database,
    shelf: Shelf,
    partition: usize,
    rows: &mut Rows,
) -> Result<()> {
    rows.clear();
    let malformed = || {
        Error::damaged(
            database.path(),
            format!("the counts of partition {partition} are malformed"),
        )
    };
    database.scan(
        Family::Rules,
        &[shelf.prefix(), vec![partition as u8]].concat(),
        |_, block| block::decode(block, rows).then_some(()).ok_or_else(malformed),
    )?;
    rows.iter()
        .all(|row| row.count > 0 && row.partition() == partition)
        .then_some(())
        .ok_or_else(malformed)
}

/// Writes the manifest, the ledger if given, and the words of `vocabulary` that `stored` lacks.
pub fn write_metadata(
    tables: &Tables,
    manifest: &Manifest,
    ledger: Option<&Ledger>,
    vocabulary: &Vocabulary,
    stored: &Vocabulary,
) -> Result<()> {
    tables.write(Family::Rules, |table| {
        if let Some(ledger) = ledger {
            table.put(LEDGER, &seal(ledger)?)?;
        }
        table.put(MANIFEST, &seal(manifest)?)?;
        for kind in Kind::ALL {
            for first in (stored.len(kind)..vocabulary.len(kind)).step_by(WORDS_A_VALUE) {
                let mut value = Vec::new();
                for word in (first..vocabulary.len(kind))
                    .take(WORDS_A_VALUE)
                    .map(|id| vocabulary.bytes_of(kind, id))
                {
                    varint::put(&mut value, word.len() as u64);
                    value.extend_from_slice(word);
                }
                table.put(&[&[WORDS, kind as u8][..], &first.to_be_bytes()].concat(), &value)?;
            }
        }
        Ok(())
    })
}

fn read<T: Stored>(database: &Database, key: &[u8]) -> Result<T> {
    let missing = || Error::damaged(database.path(), "its metadata is missing");
    unseal(&database.get(Family::Rules, key)?.ok_or_else(missing)?, database.path())
}

pub fn read_manifest(database: &Database) -> Result<Manifest> {
    read(database, MANIFEST)
}

pub fn read_ledger(database: &Database) -> Result<Ledger> {
    read(database, LEDGER)
}

pub fn read_words(database: &Database) -> Result<[WordList; 3]> {
    let mut lists: [WordList; 3] = Default::default();
    for (kind, words) in Kind::ALL.into_iter().zip(&mut lists) {
        database.scan(Family::Rules, &[WORDS, kind as u8], |key, value| {
            if key[2..] != (words.len() as u32).to_be_bytes() {
                return Err(Error::damaged(database.path(), "some of its words are missing"));
            }
            let mut cursor = Cursor(value);
            while !cursor.is_empty() {
                let len = cursor.small();
                words.push(cursor.take(len as usize));
            }
            Ok(())
        })?;
    }
    Ok(lists)
}
