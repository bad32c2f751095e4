//! The handle for writing: a store's writer, with the sources of rules that stand above it.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use entaildb_learn::collections::CollectionFiles;

use crate::files::Input;
use crate::store::{CheckReport, Collection, ImportOptions, Imported, Repair, Resources, Writer};
use crate::{LoadOptions, Reader, Result};

/// The one [`Writer`] of a store, whose methods it has too. Each call that changes the store is
/// atomic and durable.
///
/// ```
/// use entaildb::{Clause, QueryOptions, Rule, Store};
///
/// # let folder = tempfile::tempdir()?;
/// let mut store = Store::open_or_create(folder.path())?;
/// store.add([(Rule::parse("snore(subj=?x)", "sleep(subj=?x)")?, 15)])?;
///
/// let reader = store.reader();
/// let answer = reader.query(&Clause::new("snore").with("subj", "Kim"), &QueryOptions::default())?;
/// let best = answer.iter().next().unwrap();
/// assert_eq!((best.to_string(), best.score()), ("sleep(subj=Kim)".into(), 0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Store(Writer);

impl Deref for Store {
    type Target = Writer;

    fn deref(&self) -> &Writer {
        &self.0
    }
}

impl DerefMut for Store {
    fn deref_mut(&mut self) -> &mut Writer {
        &mut self.0
    }
}

impl Store {
    /// Opens the store in this folder, and creates it if the folder is missing or empty.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Store> {
        Writer::open_or_create(path).map(Store)
    }

    /// Opens the store in this folder, which must exist.
    pub fn open(path: impl AsRef<Path>) -> Result<Store> {
        Writer::open(path).map(Store)
    }

    /// See [`Writer::check`].
    pub fn check(path: impl AsRef<Path>, resources: Resources) -> Result<CheckReport> {
        Writer::check(path, resources)
    }

    /// See [`Writer::repair`].
    pub fn repair(path: impl AsRef<Path>, resources: Resources) -> Result<(CheckReport, Repair)> {
        Writer::repair(path, resources)
    }

    /// A reader of the latest commit.
    pub fn reader(&self) -> Reader {
        self.index().into()
    }

    /// Makes a collection a layer of facts, or of rules with fixed scores, in one commit. Of the load's options,
    /// `encoding`, `skip_bad`, `count_column`, `case` and `progress` apply.
    pub fn import(
        &mut self,
        collection: Collection,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        import: &ImportOptions,
        options: &LoadOptions,
    ) -> Result<Imported> {
        let source =
            CollectionFiles::new(collection, inputs.into_iter().map(Into::into).collect(), import)?;
        self.import_from(
            source,
            import.layer.as_deref().unwrap_or(collection.name()),
            import.on_conflict()?,
            options,
        )
    }

    /// Learns rules from files of trees or raw text, or from folders of them. It commits as
    /// [`Writer::load`] does, and a subtraction reuses the options that the file was mined with.
    #[cfg(feature = "text")]
    pub fn mine(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        mining: &crate::MineOptions,
        options: &LoadOptions,
    ) -> Result<crate::files::LoadSummary> {
        self.count(crate::mine::Miner::new(inputs, mining)?, options)
    }

    /// Closes the store, and removes it if this handle created it and committed nothing.
    pub fn discard_if_new(self) -> Result<()> {
        self.0.discard_if_new()
    }
}
