//! Failing each step on the disk of each command that changes a store, as an error and as a crash.

use std::collections::BTreeSet;
use std::path::Path;

use entaildb::store::Resources;
use entaildb::{Error, Store};

use crate::support::{EXAMPLE, Ran, Sandbox, files_in, many_rules};

/// A store with derived and imported layers, an overlay and a hidden rule, in `start`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("example", EXAMPLE).write("small", "doze(subj=?x)\tsnore(subj=?x)\t4\n");
    sandbox.write("more", "nap(subj=?x)\tdoze(subj=?x)\t3\nsnore(subj=?x)\tsleep(subj=?x)\t1\n");
    sandbox.write("trees", crate::mining::text("Al nap, Al doze"));
    sandbox
        .write("scores", "doze(subj=?x)\tsnore(subj=?x)\t0.5\n")
        .write("other", "nap\trest\t0.25\n");
    for step in [
        "load start example",
        "config start prune-below=3",
        "join start --order 3",
        "import start scored scores",
        "load start small",
    ] {
        sandbox.run(step).ok();
    }
    sandbox
}

fn run_failing(sandbox: &Sandbox, command: &str, failpoint: &str) -> Ran {
    let mut command = sandbox.command(command);
    command
        .env("FAILPOINTS", format!("disk={failpoint}"))
        .env("ENTAILDB_TRACE", sandbox.path("trace"));
    _ = std::fs::remove_file(sandbox.path("trace"));
    command.output().unwrap().into()
}

/// Each step of a successful run, as its action and path.
fn trace(sandbox: &Sandbox, command: &str) -> Vec<(String, String)> {
    run_failing(sandbox, command, "off").ok();
    sandbox
        .read("trace")
        .lines()
        .map(|line| line.split_once('\t').unwrap())
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .collect()
}

/// A store that was never made, and one that holds nothing yet, are the same to their user.
fn state(sandbox: &Sandbox) -> Option<String> {
    match sandbox.state("db") {
        Err(Error::NoStore(_)) => None,
        state => Some(state.unwrap()).filter(|state| state.lines().count() > 2),
    }
}

fn assert_sound(sandbox: &Sandbox) {
    match Store::check(sandbox.path("db"), Resources::default()) {
        // A first backup that failed has left files, but nothing that passes for a store.
        _ if matches!(sandbox.state("db"), Err(Error::NoStore(_))) => {}
        Err(Error::NoStore(_)) => assert_eq!(state(sandbox), None),
        report => assert_eq!(
            report.unwrap().problems().map(ToString::to_string).collect::<Vec<_>>(),
            [""; 0]
        ),
    }
}

/// Fails each step in turn, from a copy of `start`. `inspect` sees what the failure left.
fn fail_each_step(
    sandbox: &Sandbox,
    start: &str,
    command: &str,
    inspect: impl Fn(&Ran, &Option<String>),
) {
    sandbox.copy(start, "db");
    let steps = trace(sandbox, command).len();
    let after = state(sandbox);
    for (step, how) in (0..steps).flat_map(|step| [(step, "error"), (step, "abort")]) {
        sandbox.copy(start, "db");
        // Only this one step fails, so an error that is dropped shows as a wrong result.
        let ran = run_failing(sandbox, command, &format!("{step}*off->1*return({how})"));
        println!("{command}: {how} at step {step} of {steps}: {ran:?}");
        assert!(if how == "abort" {
            ran.code.is_none()
        } else {
            ran.err.contains("no storage space")
        });
        inspect(&ran, &after);
        let retry = sandbox.run(command);
        assert!(
            retry.code == Some(0)
                || ["a whole store", "has no layer"].iter().any(|it| retry.err.contains(it)),
            "{retry:?}"
        );
        assert_eq!(state(sandbox), after);
        drop(Store::open(sandbox.path("db")).ok());
        assert_sound(sandbox);
        sandbox.assert_tidy("db");
    }
    eprintln!("fail points: {steps} in `{command}`");
}

fn is_all_or_nothing(sandbox: &Sandbox, start: &str, command: &str) {
    sandbox.copy(start, "db");
    let before = state(sandbox);
    fail_each_step(sandbox, start, command, |ran, after| {
        let found = state(sandbox);
        assert!(found == before || found == *after, "readers see half a change");
        assert!(ran.code != Some(0) || found == *after, "success was reported too early");
        assert_sound(sandbox);
    });
}

macro_rules! all_or_nothing {
    ($($name:ident: $start:literal, $command:literal;)*) => {$(
        #[test]
        fn $name() {
            is_all_or_nothing(&sandbox(), $start, $command);
        }
    )*};
}

all_or_nothing! {
    creating_a_store_is_all_or_nothing: "nothing", "load db example";
    a_small_load_is_all_or_nothing: "start", "load db more --id more";
    a_subtraction_is_all_or_nothing: "start", "load db small --subtract";
    a_join_is_all_or_nothing: "start", "join db --order 2 --min-count 9";
    a_change_of_settings_is_all_or_nothing: "start", "config db prune-below=8 prior=1";
    compaction_is_all_or_nothing: "start", "compact db --drop-pruned";
    mining_is_all_or_nothing: "start", "mine db trees";
    blocking_is_all_or_nothing: "start", "block db small";
    replacing_a_layer_is_all_or_nothing: "start", "import db scored other --replace";
    dropping_a_layer_is_all_or_nothing: "start", "drop db scored";
    a_backup_is_all_or_nothing: "nothing", "backup start db";
}

/// A store with a layer of facts that has an overlay, and a scored layer, in `start`.
fn with_facts() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("base", "a\tr\tb\nb\tr\tc\nc\tr\td\nd\ts\ta\n").write("one", "e\tr\ta\n");
    sandbox
        .write("two", "f\tr\ta\t0.5\n")
        .write("rule", "a\tb\t0.5\n")
        .write("rules", "a\tb\t0.75\n");
    for step in ["triples base", "triples one --append", "scored rule"] {
        sandbox.run(&format!("import start {step}")).ok();
    }
    sandbox
}

#[test]
fn changing_facts_is_all_or_nothing() {
    for change in ["triples two --append", "triples two --replace", "scored rules --append"] {
        is_all_or_nothing(&with_facts(), "start", &format!("import db {change}"));
    }
}

#[test]
fn folding_and_dropping_facts_is_all_or_nothing() {
    for command in ["compact db", "drop db triples"] {
        is_all_or_nothing(&with_facts(), "start", command);
    }
}

#[test]
fn appending_documents_is_all_or_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a", crate::mining::text("Al nap, Al doze"))
        .write("b", crate::mining::text("Bo nap"));
    sandbox.run("import start documents a").ok();
    is_all_or_nothing(&sandbox, "start", "import db documents b --append");
}

#[test]
fn updating_a_replica_is_all_or_nothing() {
    let sandbox = sandbox();
    sandbox.run("backup start replica --index-only").ok();
    sandbox.run("load start more").ok();
    is_all_or_nothing(&sandbox, "replica", "backup start db --index-only");
}

#[test]
fn a_failed_spill_leaves_nothing_behind() {
    let sandbox = sandbox();
    sandbox.run("join start --order 1").ok();
    let command = "load db large --memory 16MiB --threads 1";
    sandbox.write("large", many_rules(0, 250_000)).copy("start", "db");
    let spill = trace(&sandbox, command)
        .iter()
        .position(|(action, _)| action == "create a file in")
        .unwrap();
    for (step, how) in [(spill, "error"), (spill + 9, "error"), (spill + 9, "abort")] {
        sandbox.copy("start", "db");
        assert_ne!(
            run_failing(&sandbox, command, &format!("{step}*off->1*return({how})")).code,
            Some(0)
        );
        assert_eq!(sandbox.state("db").unwrap(), sandbox.state("start").unwrap());
        sandbox.assert_tidy("db");
    }
}

#[test]
fn a_repair_never_loses_the_last_good_copy() {
    let sandbox = sandbox();
    for damaged in ["index/manifest", "counts/CURRENT"] {
        sandbox.copy("start", "damaged");
        sandbox.write(&format!("damaged/{damaged}"), "damage");
        fail_each_step(&sandbox, "damaged", "check db --repair", |_, after| {
            assert_eq!(*after, sandbox.state("start").ok())
        });
    }
}

/// Replays the trace as a disk that forgets whatever was not synced.
#[test]
fn syncs_and_renames_come_in_the_order_that_a_power_cut_needs() {
    let sandbox = sandbox();
    let folder_of = |path: &str| {
        Some(Path::new(path).parent().unwrap().display().to_string())
            .filter(|it| !it.is_empty())
            .unwrap_or(".".into())
    };
    for command in [
        "load new/db example",
        "load new/db more",
        "join new/db --order 2",
        "compact new/db",
        "backup new/db copy",
        "check copy --repair",
    ] {
        if command.starts_with("check") {
            sandbox.write("copy/index/manifest", "damage");
        }
        // Files whose bytes, and folders whose names, a power cut could still lose.
        let (mut files, mut folders) = (BTreeSet::new(), BTreeSet::new());
        let (mut publications, mut last_family) = (0, String::new());
        for (action, path) in trace(&sandbox, command) {
            let is_scratch = path.contains("scratch");
            let durable = files.is_empty() && folders.is_empty();
            match action.as_str() {
                "create" | "write" if is_scratch && !path.ends_with("scratch") => {
                    _ = files.insert(path)
                }
                "create" | "rename to" if !is_scratch => {
                    assert!(
                        action == "create" || files.is_empty(),
                        "{command}: {path} is named before {files:?} is synced"
                    );
                    if path.ends_with("manifest") {
                        assert!(durable, "{command}: published before {folders:?} is synced");
                        assert!(
                            last_family.is_empty() || last_family.ends_with("rules"),
                            "{command}: postings came last"
                        );
                        publications += 1;
                    }
                    folders.insert(folder_of(&path));
                }
                "sync" => _ = (files.remove(&path), folders.remove(&path)),
                "ingest into" => {
                    assert!(
                        durable,
                        "{command}: ingested before {files:?} and {folders:?} are synced"
                    );
                    last_family = path;
                }
                "remove" if !is_scratch => {
                    assert!(durable && publications > 0, "{command}: {path} is removed too early")
                }
                _ => {}
            }
        }
        assert!(
            publications > 0 && files.is_empty() && folders.is_empty(),
            "{command} ends with {files:?} {folders:?}"
        );
    }
    assert!(files_in(&sandbox.path("copy/scratch")).is_empty());
}
