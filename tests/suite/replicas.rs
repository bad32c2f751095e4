//! Backups, index-only copies, and the store that an earlier release wrote.

use std::path::Path;

use entaildb::store::{BackupKind, Resources};
use entaildb::{Reader, Store};

use crate::support::{Sandbox, dump, files_in, many_rules};

#[test]
fn a_backup_made_beside_a_writer_is_a_whole_store() {
    let sandbox = Sandbox::with_example();
    sandbox.run("join db --order 3").ok();
    let _writer = Store::open(sandbox.path("db")).unwrap();
    sandbox.run("backup db copy").ok();
    assert_eq!(sandbox.state("copy").unwrap(), sandbox.state("db").unwrap());
    sandbox.run("check copy").ok();
    sandbox.run("load copy example.tsv").ok().says("already loaded");
    sandbox.run("load copy example.tsv --subtract").ok().says("holds 0");
}

#[test]
fn a_backup_overwrites_nothing_but_its_own_replica() {
    let sandbox = Sandbox::with_example();
    sandbox.pipe("load other -", "a\tb\n").ok();
    sandbox.run("backup other replica --index-only").ok();
    sandbox.write("home/letter", "mine");
    let before = files_in(&sandbox.path(""));
    for (target, cause) in [
        ("other", "a whole store"),
        ("db", "inside the store"),
        ("replica", "another store"),
        ("home", "holds other files"),
    ] {
        sandbox.run(&format!("backup db {target} --index-only")).fails(cause);
    }
    assert_eq!(files_in(&sandbox.path("")), before);
}

#[test]
fn a_replica_takes_only_new_files_while_it_is_being_served() {
    let sandbox = Sandbox::new();
    let replicate = || {
        Reader::open(sandbox.path("db"))
            .unwrap()
            .backup(sandbox.path("replica"), BackupKind::IndexOnly, Resources::default())
            .unwrap()
    };
    sandbox.pipe("load db -", many_rules(0, 50_000)).ok();
    let whole = replicate();
    let mut served = Reader::open(sandbox.path("replica")).unwrap();
    let first = dump(&served, "order1");
    assert_eq!(replicate(), 0);
    sandbox.pipe("load db -", "a\tb\n").ok();
    assert!(replicate() < whole / 20);
    sandbox.run("compact db").ok();
    replicate();
    sandbox.assert_tidy("replica");
    assert!(dump(&served, "order1") == first);
    assert!(served.refresh().unwrap() && dump(&served, "order1").contains("\na\tb\t1\n"));

    assert!(sandbox.run("check replica").ok().out.contains("index-only"));
    assert!(sandbox.run("find replica --head a").ok().out.contains("a => b"));
    sandbox.pipe("load replica -", "a\tb\n").fails("index-only copy");
    sandbox.run("check replica --repair").ok();
    sandbox.pipe("load replica -", "a\tb\n").ok();
}

#[test]
fn each_released_format_opens_whole() {
    opens_whole("format-1", &["order1", "order2", "order3"]);
    let sandbox = opens_whole("format-2", &["order1", "order2", "order3", "scored", "blocked"]);
    let before = sandbox.rules("fixture/store");
    sandbox
        .run("mine fixture/store fixture/story.conllu --id story --subtract")
        .fails("read sentences differently")
        .says("mine your texts into a new store");
    assert_eq!(sandbox.rules("fixture/store"), before);
}

fn opens_whole(format: &str, layers: &[&str]) -> Sandbox {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(format);
    let sandbox = Sandbox::new();
    sandbox.copy(&fixture, "fixture");
    let expected = sandbox.read("fixture/layers.tsv");
    let dump = |layer| sandbox.run(&format!("dump fixture/store --layer {layer}")).ok().out;
    let layers = || layers.iter().map(dump).collect::<String>();
    sandbox.run("check fixture/store").ok();
    assert_eq!(layers(), expected);
    assert!(sandbox.run("config fixture/store").ok().out.starts_with("prior=2\nprune-below=3\n"));

    sandbox.run("load fixture/store fixture/second.tsv").ok().says("already loaded");
    sandbox.run("load fixture/store fixture/second.tsv --subtract").ok();
    assert_ne!(layers(), expected);
    sandbox.run("load fixture/store fixture/second.tsv").ok();
    sandbox.run("compact fixture/store").ok();
    assert_eq!(layers(), expected);

    // The counts in RocksDB hold all of it too.
    sandbox.copy(&fixture, "fixture");
    std::fs::remove_dir_all(sandbox.path("fixture/store/index")).unwrap();
    sandbox.run("check fixture/store --repair").ok();
    assert_eq!(layers(), expected);
    sandbox
}
