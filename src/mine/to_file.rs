//! Mining with no store to keep the rules in.

use std::io::Write;
use std::path::Path;

use crate::PrivateFolder;
use crate::query::save::dump_target;
use crate::settings::ORDERS;
use crate::{Format, Input, LoadOptions, LoadSummary, MineOptions, Resources, Result, Store};

/// The summed rules of some texts, held in a temporary folder until they are written.
pub struct Mined {
    /// What each file gave.
    pub summary: LoadSummary,
    store: Store,
    _folder: PrivateFolder,
}

impl Mined {
    /// Mines as [`Store::mine`] does.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        mining: &MineOptions,
        options: &LoadOptions,
        resources: Resources,
    ) -> Result<Mined> {
        let folder = PrivateFolder::new()?;
        let mut store = Store::open_or_create(folder.path())?;
        store.set_resources(resources);
        Ok(Mined { summary: store.mine(inputs, mining, options)?, store, _folder: folder })
    }

    /// Fails unless [`Mined::save`] may write to this path.
    pub fn check_target(path: &Path) -> Result<()> {
        dump_target(path, false).check()
    }

    /// Writes them as a rule file.
    pub fn write(&self, format: Format, out: impl Write + Send) -> Result<()> {
        self.store.reader().dump(ORDERS[0], format, out)
    }

    /// Writes them as [`Reader::save`](crate::Reader::save) does.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.store.reader().save(ORDERS[0], path)
    }
}
