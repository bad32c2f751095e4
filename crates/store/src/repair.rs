//! Mending a store from whichever copy of its counts is whole.

use std::path::Path;

use entaildb_index::Snapshot;
use entaildb_index::build::disk;
use entaildb_index::manifest::ORDER1;
use entaildb_rule::{Error, Result};

use crate::check::{CheckReport, examine, lock};
use crate::database::{Access, Database, Family};
use crate::folder::Folder;
use crate::open::recover;
use crate::{Resources, Writer, restore};

/// What [`Writer::repair`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    /// The store was sound.
    Nothing,
    /// The index was rebuilt from the counts in RocksDB.
    FromCounts,
    /// The database, and any damaged derived layer, were rebuilt from the index.
    FromIndex,
}

impl Writer {
    /// Checks a store, and rebuilds what is damaged from what is not. An index-only copy becomes a
    /// whole store. If neither copy of the counts is whole, it fails and changes nothing.
    pub fn repair(path: impl AsRef<Path>, resources: Resources) -> Result<(CheckReport, Repair)> {
        let (folder, _) = lock(path.as_ref())?;
        let _lock = folder.lock()?;
        let (report, index) = examine(&folder, resources)?;
        let repair = match (&index, &report.index, &report.counts) {
            _ if report.problems().next().is_none() && !report.index_only => {
                return recover(&folder).map(|_| (report, Repair::Nothing));
            }
            (Some(_), None, _) => Repair::FromIndex,
            (_, _, None) if !report.index_only => Repair::FromCounts,
            _ => {
                let problems = [report.index, report.counts].into_iter().flatten().collect();
                return Err(Error::BeyondRepair { path: folder.root, problems });
            }
        };
        let mended = mend(
            &folder,
            index.filter(|_| repair == Repair::FromIndex),
            report.derived.is_some(),
            resources,
        );
        mended.inspect_err(|_| _ = disk::remove(&folder.scratch())).map(|()| (report, repair))
    }
}

/// The index is made whole and published first, and the database replaced only after that. So at
/// every moment one good copy of the counts is in place.
fn mend(
    folder: &Folder,
    sound_index: Option<Snapshot>,
    rejoin: bool,
    resources: Resources,
) -> Result<()> {
    let scratch = folder.reset_scratch()?;
    let workspace = resources.workspace(&scratch);
    let manifest = match sound_index {
        Some(index) if rejoin => {
            let next = index.edited(&scratch, |manifest| {
                manifest.generation += 1;
                manifest.replace_derived(ORDER1 + 1, Vec::new());
            })?;
            restore::with_derived_layers(next, workspace)?.manifest
        }
        Some(index) => index.manifest,
        None => {
            restore::write_index_from(
                &Database::open(&folder.counts(), Access::ReadOnly(&[Family::Rules]))?,
                workspace,
            )?
            .manifest
        }
    };
    folder.prepare(&manifest)?;
    folder.publish()?;
    let index = Snapshot::open(manifest, &folder.index(), &Snapshot::default())?;
    restore::write_counts_from(
        &index,
        &restore::ledger_copy(folder, &index.manifest)?,
        folder,
        resources,
    )?;
    folder.sweep(&index.manifest)
}
