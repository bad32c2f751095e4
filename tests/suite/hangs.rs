//! Inputs that could stall the parser, and its process's end.

use std::os::unix::fs::PermissionsExt;

use crate::sentences::parse;
use crate::support::{Sandbox, wait_until};

fn with_python(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let python = sandbox.write("python", format!("#!/bin/sh\n{script}\n")).path("python");
    std::fs::set_permissions(python, std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

#[test]
fn what_is_left_out_of_raw_text_is_counted() {
    let (rule, image) = ("=".repeat(20_000), "Ab+/".repeat(300_000));
    let page = format!("Kim snored. Kim slept.\n{rule}\n![](data:{image})\n\n");
    let sandbox = Sandbox::new();
    sandbox.write("page", [page.as_bytes(), b"Ren\xe9 left.\n"].concat());
    let ran = sandbox.run("mine db page --skip-bad --json").ok().says("2 runs of non-text");
    assert_eq!([&ran.json()[0]["non_text"], &ran.json()[0]["bad"]], [2, 1]);
    assert_eq!(sandbox.rules("db"), ["snore(subj=?x)\tsleep(subj=?x)\t1"]);
    sandbox.write("page", b"\xe9\n").run("parse page --skip-bad").ok().says("left out 1 bad");
}

#[test]
fn a_typed_run_of_marks_stays_one_token() {
    let trees = parse(&format!("Kim slept {}", "=".repeat(20_000)));
    assert_eq!(trees.iter().map(entaildb::Tree::len).sum::<usize>(), 3);
}

#[test]
fn the_parsers_own_error_is_shown() {
    let sandbox = with_python("seq 100000 >&2; echo 'no module named encodings' >&2; exit 3");
    let ran = sandbox.shell("ENTAILDB_PYTHON=./python $entaildb tree 'Kim slept.'");
    assert!(ran.fails("no module named encodings").err.len() < 1000);
}

#[test]
fn a_busy_parser_dies_with_the_command() {
    let sandbox = with_python("echo $$ > id.new; mv id.new id; exec sleep 600");
    let mut command = sandbox.command("tree 'Kim slept.'");
    let mut child = command.env("ENTAILDB_PYTHON", "./python").spawn().unwrap();
    wait_until(|| sandbox.path("id").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    let status = format!("/proc/{}/status", sandbox.read("id").trim());
    wait_until(|| std::fs::read_to_string(&status).map_or(true, |it| it.contains("zombie")));
}
