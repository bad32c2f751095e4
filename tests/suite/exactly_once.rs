//! Which loads count, which are repeats, and which are too unclear to make.

use crate::support::{Sandbox, gzip};

const ONE: &str = "a\tb\t1\n";
const TWO: &str = "a\tb\t2\n";

fn loaded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/part.tsv", ONE).run("load db in/part.tsv").ok();
    sandbox
}

#[track_caller]
fn assert_count(sandbox: &Sandbox, count: u64) {
    assert_eq!(sandbox.rules("db"), Vec::from_iter((count > 0).then(|| format!("a\tb\t{count}"))));
}

#[test]
fn a_repeat_is_passed_over_even_compressed_or_moved() {
    let sandbox = loaded();
    sandbox.run("load db in/part.tsv in/../in/part.tsv").ok().says("already loaded");
    sandbox
        .write("in/part.tsv.gz", gzip(ONE))
        .run("load db in/part.tsv.gz")
        .ok()
        .says("already loaded");
    sandbox.shell("mv in moved && $entaildb load db moved/part.tsv").ok().says("already loaded");
    sandbox
        .shell("ln -s moved in && $entaildb load db moved/part.tsv in/part.tsv")
        .ok()
        .says("2 repeated files");
    assert_count(&sandbox, 1);
    sandbox
        .write("moved/new.tsv", ONE)
        .run("load db moved/part.tsv moved/new.tsv moved/new.tsv")
        .ok();
    assert_count(&sandbox, 2);
}

#[test]
fn unclear_files_are_refused_until_again_is_given() {
    for (name, text, reason, count) in [
        ("in/part.tsv", TWO, "has changed", 3),
        ("other/part.tsv", "a\tb\t1\na\tb\t5\n", "starts with all of", 7),
        ("other/part.tsv", ONE, "is still there", 2),
    ] {
        let sandbox = loaded();
        sandbox.write("good.tsv", TWO).write(name, text);
        sandbox.run(&format!("load db good.tsv {name}")).fails(reason).says("--again");
        assert_count(&sandbox, 1);
        sandbox.run(&format!("load db {name} --again")).ok();
        sandbox.run(&format!("load db {name}")).ok().says("already loaded");
        assert_count(&sandbox, count);
    }
}

#[test]
fn another_folders_file_of_the_same_name_is_new_and_empty_files_are_forgotten() {
    let sandbox = loaded();
    let header = "antecedent\tconsequent\tcount\n";
    sandbox
        .write("b/part.tsv", TWO)
        .write("b/empty", header)
        .write("c/empty", header)
        .write("d/empty", "");
    sandbox.run("load db b/part.tsv b/empty c/empty d/empty").ok();
    sandbox.write("b/empty", format!("{header}{ONE}")).run("load db b/empty").ok();
    assert_count(&sandbox, 4);
}

#[test]
fn a_pipe_always_counts_unless_it_has_an_id() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.pipe("load db -", ONE).ok();
        sandbox.pipe("load db - --id monday", TWO).ok();
        sandbox.write("f", ONE).shell("$entaildb load db <(cat f) /dev/stdin < f").ok();
    }
    assert_count(&sandbox, 8);
    sandbox.pipe("load db - --id monday", ONE).fails("other data");
    sandbox.pipe("load db - --id monday --subtract", TWO).ok();
    sandbox.pipe("load db - --id monday --subtract", TWO).ok().says("already subtracted");
    assert_count(&sandbox, 6);
    assert_eq!(sandbox.run("load db f f --id both").code, Some(2));
}

#[test]
fn a_subtraction_undoes_one_load_after_which_the_file_is_new() {
    let sandbox = loaded();
    sandbox.run("load db in/part.tsv --again").ok();
    sandbox.run("load db in/part.tsv --subtract").ok();
    sandbox.run("load db in/part.tsv --subtract").ok().says("already subtracted");
    assert_count(&sandbox, 1);
    sandbox.run("load db in/part.tsv --subtract --again").ok();
    assert_count(&sandbox, 0);
    for _ in 0..2 {
        sandbox.run("load db in/part.tsv").ok();
        assert_count(&sandbox, 1);
        sandbox.write("renamed.gz", gzip(ONE)).run("load db renamed.gz --subtract").ok();
        assert_count(&sandbox, 0);
    }
}

#[test]
fn a_subtraction_reads_the_file_as_its_load_did() {
    let sandbox = loaded();
    sandbox.write("odd", b"antecedent;consequent;n\ncaf\xe9;b;4\nbad(;b;1\n");
    sandbox.run("load db odd --encoding latin1 --count-column n --skip-bad").ok();
    sandbox.run("load db odd --subtract").ok();
    assert_count(&sandbox, 1);
}

#[test]
fn a_subtraction_is_refused_whole_if_the_file_changed_or_a_count_would_go_below_zero() {
    let sandbox = loaded();
    sandbox
        .write("in/part.tsv", "a\tb\t1\n\n")
        .run("load db in/part.tsv --subtract")
        .fails("starts with all of");
    sandbox
        .write("never.tsv", "a\tb\t1\nc\td\t3\n")
        .run("load db never.tsv --subtract")
        .fails("c => d would go below zero");
    assert_count(&sandbox, 1);
    sandbox.write("never.tsv", "A\tB\t1\n").run("load db never.tsv --subtract").ok();
    assert_count(&sandbox, 0);
    sandbox
        .write("never.tsv", "a\tB\t1\n")
        .run("load db never.tsv --subtract")
        .fails("changed since it was subtracted");
}

#[test]
fn hidden_counts_are_kept_until_dropped_and_then_no_earlier_load_can_be_subtracted() {
    let sandbox = Sandbox::new();
    sandbox
        .write("one", "a(subj=?x)\tb(subj=?x)\t1\nc(subj=?x)\td(subj=?x)\t1\n")
        .run("load db one")
        .ok();
    sandbox.run("config db prune-below=2").ok();
    sandbox.run("query db 'a(subj=k)'").ok().says("hidden by prune-below=2");
    sandbox.write("two", "a(subj=?x)\tb(subj=?x)\t1\n").run("load db two").ok();
    assert!(sandbox.run("query db 'a(subj=k)'").ok().out.contains("b(subj=k)"));
    sandbox.run("compact db").ok();
    assert_eq!(sandbox.rules("db").len(), 2);
    sandbox.run("compact db --drop-pruned").ok().says("deleted 1 hidden rule");
    sandbox.run("load db two --subtract").fails("--drop-pruned");
    sandbox.run("load db one").ok().says("already loaded");
    assert_eq!(sandbox.rules("db"), ["a(subj=?x)\tb(subj=?x)\t2"]);
}
