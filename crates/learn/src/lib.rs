//! What turns language into layers or models: imports of word [`collections`] and rulebooks, the miner with its
//! reviews, and the trained recognisers.
//!
//! The first two are sources of rules, which a store's writer takes as it takes rule files:
//!
//! ```
//! use entaildb_learn::collections::{Collection, CollectionFiles};
//! use entaildb_rule::files::{Input, PrivateFolder};
//! use entaildb_store::Writer;
//!
//! let table = Input::stream("a phrase table", &b"Haus ||| house ||| 0.8 0.1 0.75 0.2"[..]);
//! let source = CollectionFiles::new(Collection::Moses, vec![table], &Default::default())?;
//! let folder = PrivateFolder::new()?;
//! let imported = Writer::open_or_create(folder.path())?.import_from(source, "de-en", Default::default(), &Default::default())?;
//! assert_eq!(imported.rules, Some(1));
//! # Ok::<(), entaildb_rule::Error>(())
//! ```

pub mod collections;
#[cfg(feature = "mine")]
mod example;
#[cfg(feature = "rte")]
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod features;
#[cfg(feature = "mine")]
pub mod mine;
#[cfg(feature = "mine")]
pub mod review;
#[cfg(feature = "rte")]
pub mod rte;
mod rulebook;
