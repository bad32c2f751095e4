//! The commands that look after a store.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use crate::cli::render::counted;
use crate::cli::{args, complain, print, read, say, stop};
use bytesize::ByteSize;
use entaildb::query::LayerStats;
use entaildb::store::{BackupKind, Repair, Resources};
use entaildb::{Error, Reader, Result, Store};

impl args::Budget {
    pub fn resources(&self) -> Resources {
        let usual = Resources::default();
        let memory = self.memory.map_or(usual.memory, |size| size.as_u64());
        if memory < Resources::LEAST_MEMORY {
            say(format_args!(
                "using {}, the least memory that will do",
                ByteSize(Resources::LEAST_MEMORY)
            ));
        }
        Resources { memory, threads: self.threads.map_or(usual.threads, Into::into) }
    }
}

pub fn open(path: &Path) -> Result<Store> {
    stop::begin_change();
    Store::open(path).inspect(|store| warn_of_outdated_layers(&store.reader(), path))
}

pub fn warn_of_outdated_layers(reader: &Reader, path: &Path) {
    for LayerStats { name, .. } in reader.stats().layers.iter().filter(|layer| layer.is_outdated) {
        say(format_args!(
            "warning: the layer {name} was imported by an earlier release, and mistakes some verbs; \
             `entaildb import {} {name} PATH --replace` mends it",
            path.display()
        ));
    }
}

pub fn pass_on_warning(store: &mut Store) {
    if let Some(warning) = store.take_warning() {
        say(format_args!("warning: the change is committed, but tidying up failed: {warning}"));
    }
}

pub fn join(store: &mut Store, join: &args::Join) -> Result<()> {
    let started = Instant::now();
    store.set_resources(join.budget.resources());
    let settings = join.settings(store.reader().stats().join);
    store.join(settings, join.rebuild)?;
    let layers = store.reader().stats().layers;
    if layers.iter().all(|layer| layer.imported || layer.rules == 0) {
        say(
            "the store has no counted rules, so there is nothing to join; `query --depth 2` follows chains of imported ones",
        );
        pass_on_warning(store);
        return Ok(());
    }
    let sizes: Vec<_> = layers
        .iter()
        .filter(|it| !it.imported)
        .map(|it| format!("{} has {}", it.name, counted(it.rules, "rule")))
        .collect();
    say(format_args!("{} ({:.2} s)", sizes.join(", "), started.elapsed().as_secs_f64()));
    pass_on_warning(store);
    Ok(())
}

pub fn configure(store: &mut Store, changes: &[String]) -> Result<()> {
    let mut settings = store.settings().clone();
    for change in changes {
        let malformed =
            || Error::Invalid(format!("expected KEY=VALUE, as in prior=5, not `{change}`"));
        let (key, value) = change.split_once('=').ok_or_else(malformed)?;
        settings.set(key, value)?;
    }
    store.configure(settings)?;
    pass_on_warning(store);
    read::settings(store.settings())
}

pub fn drop_layer(path: &Path, layer: &str) -> Result<()> {
    let mut store = open(path)?;
    store.drop_layer(layer)?;
    say(format_args!("dropped the layer {layer}"));
    pass_on_warning(&mut store);
    Ok(())
}

pub fn compact(compact: &args::Compact) -> Result<()> {
    let mut store = open(&compact.store.path)?;
    store.set_resources(compact.budget.resources());
    if compact.drop_pruned {
        say(format_args!("deleted {}", counted(store.drop_pruned()?, "hidden rule")));
    }
    let operands = store.storage()?.merge_operands;
    store.compact()?;
    say(format_args!("compacted {}", counted(operands, "merge operand")));
    pass_on_warning(&mut store);
    Ok(())
}

pub fn check(check: &args::Check) -> Result<ExitCode> {
    let (path, resources) = (&check.store.path, check.budget.resources());
    if check.repair {
        let (report, repair) = Store::repair(path, resources)?;
        report.problems().for_each(|problem| say(format_args!("found: {problem}")));
        print(match repair {
            Repair::Nothing => "ok: there was nothing to repair\n",
            Repair::FromCounts => "repaired: the index was rebuilt from the counts\n",
            Repair::FromIndex => "repaired: the store was rebuilt from the counts in its index\n",
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let report = Store::check(path, resources)?;
    if report.problems().inspect(|problem| complain(problem)).count() > 0 {
        return Ok(ExitCode::FAILURE);
    }
    print(match report.index_only {
        true => "ok: this index-only copy is sound\n",
        false => "ok: counts, postings, index and derived layers agree\n",
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn backup(backup: &args::Backup) -> Result<()> {
    let reader = backup.store.reader()?;
    let kind = if backup.index_only { BackupKind::IndexOnly } else { BackupKind::Full };
    let copied = ByteSize(reader.backup(&backup.to, kind, backup.budget.resources())?);
    say(format_args!(
        "{} is at generation {}; copied {copied} of index",
        backup.to.display(),
        reader.generation()
    ));
    Ok(())
}
