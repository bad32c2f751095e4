//! What a named folder stands for, and that none of its files counts twice.

use crate::mining::text;
use crate::support::Sandbox;

fn story() -> String {
    text("Al nap, Al doze")
}

/// How many files of the story the store has counted.
#[track_caller]
fn assert_count(sandbox: &Sandbox, count: u64) {
    let expected = (count > 0).then(|| format!("nap(subj=?x)\tdoze(subj=?x)\t{count}"));
    assert_eq!(sandbox.rules("db"), Vec::from_iter(expected));
}

#[test]
fn a_file_counts_once_by_however_many_links_it_is_reached() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", story()).write("far/b", story());
    sandbox.shell("ln -s a in/soft; ln in/a in/hard; ln -s ../far in/linked; ln -s .. in/up; ln -s . in/loop").ok();
    let out = sandbox.run("mine --out - in").ok().says("2 repeated files").out;
    assert!(out.ends_with("\t2\n"), "{out}");
    sandbox.run("mine db in/soft").ok();
    sandbox.run("mine db in/a in/hard").ok().says("2 repeated files");
    sandbox.run("mine db in").ok();
    sandbox.run("mine db far").ok().says("already mined");
    assert_count(&sandbox, 2);
    sandbox.write("in/a", story().repeat(2)).run("mine db in/a").fails("starts with all of");
}

#[test]
fn what_is_not_text_is_passed_over_and_named() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in/a", story())
        .write("in/logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
        .write("in/data.bin", b"\x01\0\x02");
    sandbox.shell("mkfifo in/pipe").ok();
    for command in ["mine db in", "tree --file in", "summarize db in"] {
        sandbox
            .run(command)
            .ok()
            .says("logo.png: passed over")
            .says("3 files with nothing to read");
    }
    assert_count(&sandbox, 1);
    sandbox.run("mine db in/logo.png").fails("not text");
    sandbox.shell("ln -s nowhere in/lost; $entaildb mine db in").fails("in/lost");
    sandbox.run("mine db in --skip-bad").ok().says("leads nowhere");
}

#[test]
fn equal_files_below_one_folder_are_different_data_and_each_counts_once() {
    let sandbox = Sandbox::new();
    sandbox.write("in/1/t", story()).write("in/2/t", story()).run("mine db in").ok();
    sandbox.run("mine db in in/2 in/1/t").ok().says("mined 0 rules");
    assert_count(&sandbox, 2);
    sandbox.write("in/3/t", story()).run("mine db in").ok();
    assert_count(&sandbox, 3);
    sandbox.shell("cp -r in copy; $entaildb mine db copy").fails("is still there");
    sandbox.shell("mv in moved").ok();
    sandbox.write("moved/0/t", story());
    for _ in 0..2 {
        sandbox.run("mine db moved").ok();
        assert_count(&sandbox, 4);
    }
    sandbox.run("mine db moved/1 --subtract").ok();
    assert_count(&sandbox, 3);
    for _ in 0..2 {
        sandbox.run("mine db moved --subtract").ok();
        assert_count(&sandbox, 0);
    }
}

#[test]
fn a_sibling_may_start_with_another_but_a_file_from_elsewhere_may_not() {
    let sandbox = Sandbox::new();
    sandbox.write("in/1/t", story()).write("in/2/t", story().repeat(2)).run("mine db in").ok();
    assert_count(&sandbox, 3);
    sandbox.write("other/t", story().repeat(3)).run("mine db other").fails("starts with all of");
}
