//! The files that commands write: what they replace, what they keep, and what they leave behind.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::mining::text;
use crate::support::{Sandbox, wait_until};

const HEADER: &str = "antecedent\tconsequent\tcount\n";

fn with_trees() -> Sandbox {
    let sandbox = Sandbox::with_example();
    sandbox.write("trees", text("Al nap, Al doze"));
    sandbox
}

fn names_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = sandbox.path(folder).read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn an_output_replaces_what_its_command_wrote_and_nothing_else() {
    let sandbox = with_trees();
    for name in ["a.tsv", "a.csv", "a.jsonl.gz", "a.parquet", "a.parquet.zst"].repeat(2) {
        sandbox.run(&format!("mine --out {name} trees")).ok();
    }
    let long_and_annotated =
        format!("{HEADER}{}# checked up to here\n", "a\tb\t1\n".repeat(100_000));
    for (name, theirs) in [
        ("b.tsv", "antecedent\tconsequent\tjudgement\na\tb\t2\n"),
        ("b.tsv", "antecedent\tconsequent\tscore\na\tb\t0.5\n"),
        ("b.tsv", "antecedent\tconsequent\tcount\tnote\na\tb\t1\tkeep\n"),
        ("b.tsv", &format!("{HEADER}Buy(subj=?buyer)\tpay(subj=?buyer)\t1\n")),
        ("b.tsv", &long_and_annotated),
        ("b.tsv", "a\tb\t1\n"),
        ("b.txt", "antecedents of the war\n"),
        ("b.jsonl", "{\"antecedent\":\"a\",\"consequent\":\"b\",\"count\":1,\"note\":2}\n"),
        ("b.parquet", "PAR1 sales PAR1"),
    ] {
        sandbox.write(name, theirs).run(&format!("mine --out {name} trees")).fails("it exists");
        assert_eq!(sandbox.read(name), theirs);
    }
    sandbox.run("man pages").ok();
    sandbox.run("man pages").ok();
    sandbox.write("pages/entaildb-load.1", "my notes").run("man pages").fails("not a manual page");
}

#[test]
fn an_output_keeps_the_files_mode_and_a_link_to_it() {
    let sandbox = with_trees();
    sandbox.write("real/rules.tsv", HEADER);
    sandbox
        .shell(
            "chmod 640 real/rules.tsv; ln -s real/rules.tsv link.tsv; ln -s real/new.tsv ahead.tsv",
        )
        .ok();
    for (link, file) in [("link.tsv", "real/rules.tsv"), ("ahead.tsv", "real/new.tsv")] {
        sandbox.shell(&format!("umask 022; $entaildb mine --out {link} trees")).ok();
        assert!(sandbox.path(link).is_symlink() && sandbox.read(file).contains("doze"));
    }
    assert_eq!(["real/rules.tsv", "real/new.tsv"].map(|it| mode(&sandbox, it)), [0o640, 0o644]);
    assert_eq!(names_in(&sandbox, "real"), ["new.tsv", "rules.tsv"]);
}

#[test]
fn a_signal_leaves_no_temporary_folder_and_no_new_store() {
    for signal in [Signal::INT, Signal::TERM] {
        for arguments in
            ["mine --out work/rules.tsv -", "load work/new/db - --rejects work/bad.tsv"]
        {
            let sandbox = Sandbox::new();
            std::fs::create_dir(sandbox.path("work")).unwrap();
            let mut command = sandbox.command(arguments);
            let mut child =
                command.env("TMPDIR", sandbox.path("work")).stdin(Stdio::piped()).spawn().unwrap();
            let (_open_input, mut hidden) = (child.stdin.take(), None);
            wait_until(|| {
                hidden = names_in(&sandbox, "work").into_iter().find(|name| name.starts_with('.'));
                hidden.is_some()
            });
            assert_eq!(mode(&sandbox, &format!("work/{}", hidden.unwrap())), 0o700);
            kill_process(Pid::from_child(&child), signal).unwrap();
            assert_eq!(child.wait().unwrap().code(), None);
            assert_eq!(names_in(&sandbox, "work"), [""; 0], "{arguments}");
        }
    }
}

#[test]
fn a_first_load_that_fails_leaves_no_store() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load work/db -", "bad(\tb\n").fails("line 1");
    let endless = "seq -f '%0500.0f\tb' 1 1e9";
    sandbox
        .shell(&format!("{endless} | (ulimit -v 262144; $entaildb load work/db - --memory 8GiB)"))
        .fails("out of memory");
    assert!(!sandbox.path("work").exists());
    // With still less, it is RocksDB that runs out.
    for kibibytes in (100_000..=140_000).step_by(10_000) {
        let ran = sandbox.shell(&format!(
            "{endless} | (ulimit -v {kibibytes}; $entaildb load work/db - --memory 8GiB)"
        ));
        assert!(ran.code != Some(0) && !sandbox.path("work").exists(), "{ran:?}");
    }
}

#[test]
fn a_backup_inside_its_store_is_refused() {
    let sandbox = Sandbox::with_example();
    sandbox.shell("ln -s db/index door").ok();
    for inside in ["db/copy", "db/scratch/a/b", "door/copy", "./db/../db/copy --index-only"] {
        sandbox.run(&format!("backup db {inside}")).fails("inside the store");
    }
    sandbox.assert_tidy("db");
    sandbox.run("backup db db/../db2").ok();
}
