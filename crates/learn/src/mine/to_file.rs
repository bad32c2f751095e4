//! Mining with no store to keep the rules in.

use std::io::Write;
use std::path::Path;

use entaildb_index::settings::ORDERS;
use entaildb_rule::files::dumped::{self, dump_target};
use entaildb_rule::files::{Input, LoadSummary, PrivateFolder};
use entaildb_rule::{Format, Result};
use entaildb_store::load::LoadOptions;
use entaildb_store::{Resources, Writer};

use super::{MineOptions, Miner};

/// The summed rules of some texts, held in a temporary folder until they are written.
pub struct Mined {
    /// What each file gave.
    pub summary: LoadSummary,
    store: Writer,
    _folder: PrivateFolder,
}

impl Mined {
    /// Mines as `Store::mine` does.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        mining: &MineOptions,
        options: &LoadOptions,
        resources: Resources,
    ) -> Result<Mined> {
        let folder = PrivateFolder::new()?;
        let mut store = Writer::open_or_create(folder.path())?;
        store.set_resources(resources);
        Ok(Mined {
            summary: store.count(Miner::new(inputs, mining)?, options)?,
            store,
            _folder: folder,
        })
    }

    /// Fails unless [`Mined::save`] may write to this path.
    pub fn check_target(path: &Path) -> Result<()> {
        dump_target(path, false).check()
    }

    /// Writes them as a rule file.
    pub fn write(&self, format: Format, out: impl Write + Send) -> Result<()> {
        self.store.index().dump(ORDERS[0], format, out)
    }

    /// Writes them to a file, all or nothing, in the format that its name ends in.
    pub fn save(&self, path: &Path) -> Result<()> {
        dumped::save(path, dumped::dump_target(path, false), |format, out| self.write(format, out))
    }
}
