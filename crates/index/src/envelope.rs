//! How a store's metadata is written: the manifest, and the ledger of loaded files.
//!
//! The envelope is the magic, a checksum of the rest, the format's number, and the value. Every
//! format keeps the first three, so that a newer store can be told from a damaged one.
//!
//! The value is MessagePack with named fields. A missing field takes its default and an unknown one
//! is passed over, so fields can be added and dropped within one format. Where passing over a field
//! would give wrong answers, the release that writes it also adds a name to the value's `requires`,
//! and every release refuses a name that it does not know.

use std::collections::BTreeSet;
use std::path::Path;

use entaildb_rule::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The format that this release writes.
pub const FORMAT: u32 = 3;
const MAGIC: &[u8; 8] = b"entaildb";
/// Formats up to this one had their fields by position, in bincode.
const LAST_POSITIONAL_FORMAT: u32 = 2;
const MOST_POSITIONAL_BYTES: usize = 1 << 30;

/// A value that a store keeps in an envelope.
pub trait Stored: Serialize + DeserializeOwned {
    /// The same value as formats 1 and 2 had it.
    type Format2: DeserializeOwned + Into<Self>;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Requirements {
    requires: BTreeSet<String>,
}

pub fn seal(value: &impl Stored) -> Result<Vec<u8>> {
    seal_any(value)
}

fn seal_any(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut rest = FORMAT.to_le_bytes().to_vec();
    rmp_serde::encode::write_named(&mut rest, value)
        .map_err(|error| Error::Limit(format!("cannot encode the store's metadata: {error}")))?;
    Ok([&MAGIC[..], &crc32fast::hash(&rest).to_le_bytes(), &rest].concat())
}

pub fn unseal<T: Stored>(bytes: &[u8], path: &Path) -> Result<T> {
    let parts = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    let sound = parts.filter(|(sum, rest)| u32::from_le_bytes(**sum) == crc32fast::hash(rest));
    let Some((format, value)) = sound.and_then(|(_, rest)| rest.split_first_chunk()) else {
        return Err(Error::damaged(path, "its checksum is wrong"));
    };
    let newer = |needs| Error::NewerFormat { path: path.to_owned(), needs };
    match u32::from_le_bytes(*format) {
        ..=LAST_POSITIONAL_FORMAT => {
            // Format 2 added fields at the end, and a zero byte decodes as an empty one.
            let encoding = bincode::config::standard().with_limit::<MOST_POSITIONAL_BYTES>();
            let old = bincode::serde::decode_from_slice::<T::Format2, _>(
                &[value, &[0; 2]].concat(),
                encoding,
            );
            old.map(|(old, _)| old.into()).map_err(|error| Error::damaged(path, error))
        }
        FORMAT => match rmp_serde::from_slice::<Requirements>(value)
            .unwrap_or_default()
            .requires
            .pop_first()
        {
            Some(unknown) => Err(newer(format!("`{unknown}`"))),
            None => rmp_serde::from_slice(value).map_err(|error| Error::damaged(path, error)),
        },
        later => Err(newer(format!("format {later}"))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Manifest;

    fn read(value: serde_json::Value) -> Result<Manifest> {
        unseal(&seal_any(&value)?, Path::new("manifest"))
    }

    #[test]
    fn fields_can_be_added_and_dropped() {
        let manifest = read(json!({"generation": 7, "from_a_later_release": [1, 2]})).unwrap();
        assert_eq!(manifest, Manifest { generation: 7, ..Manifest::default() });
    }

    #[test]
    fn an_unknown_requirement_is_a_newer_store_and_no_damage() {
        let refusal = read(json!({"layers": [{"kind": "facts"}], "requires": ["facts"]}));
        assert!(matches!(refusal, Err(Error::NewerFormat { needs, .. }) if needs == "`facts`"));
    }
}
