//! Judging rules, and blocking the bad ones.

use crate::support::{BUY, Sandbox, utf16};

#[test]
fn a_review_is_seeded_saved_as_it_goes_and_its_zeros_can_be_blocked() {
    let sandbox = Sandbox::with_example();
    let before = sandbox.state("db").unwrap();
    sandbox.pipe("review db --sample 4", "0\nwhat\n2\r\n").ok().says("type 0, 1, 2").says("[3/4]");
    let ran = sandbox.pipe("review db --sample 4 --json", "1\n2\n").ok();
    assert!(
        !ran.err.contains("[2/4]") && ran.out == "{\"judged\":[1,1,2],\"uscore\":0.625}\n",
        "{ran:?}"
    );
    sandbox.pipe("review db --sample 4 --out again", "0\n2\n1\n2\n").ok();
    sandbox.pipe("review db --sample 4 --out other --seed 2", "0\n2\n1\n2\n").ok();
    assert!(
        sandbox.read("again") == sandbox.read("review.tsv")
            && sandbox.read("again") != sandbox.read("other")
    );
    sandbox.run("review db --out example.tsv").fails("is not a review");

    sandbox.run("block db review.tsv").ok().says("blocked 1 rule;");
    let zero = sandbox.read("review.tsv").lines().nth(1).unwrap().replace("\t0", "\t1");
    assert_eq!(sandbox.run("dump db --layer blocked").ok().out.lines().nth(1), Some(&zero[..]));
    assert_eq!(sandbox.run("find db --top 0").ok().out.lines().count(), 13);
    sandbox.run("block db review.tsv --undo").ok().says("unblocked 1 rule; the list holds 0");
    assert_eq!(sandbox.state("db").unwrap(), before);
}

#[test]
fn a_blocked_rule_stays_hidden_and_keeps_its_count() {
    let sandbox = Sandbox::with_example();
    sandbox.write("list", "nap(subj=?a)\tdoze(subj=?a)\t0\n").run("block db list").ok();
    sandbox.run("block db list").ok().says("blocked 0 rules");
    sandbox.pipe("load db -", "nap(subj=?x)\tdoze(subj=?x)\t1\n").ok();
    sandbox.run("query db 'nap(subj=Al)'").ok().says("the rules that match are blocked");
    sandbox.run("config db prune-below=2").ok();
    sandbox.run("compact db --drop-pruned").ok();
    sandbox.run("config db prune-below=0").ok();
    std::fs::remove_dir_all(sandbox.path("db/index")).unwrap();
    sandbox.run("check db --repair").ok();
    assert_eq!(sandbox.run("query db 'nap(subj=Al)'").ok().out, "");
    sandbox.run("block db list --undo").ok();
    assert!(sandbox.run("query db 'nap(subj=Al)'").ok().out.starts_with("0.167  doze(subj=Al)"));

    let listed = sandbox.run("find db --head buy --top 0 --json").ok().out;
    sandbox.pipe("block db -", listed).ok();
    assert_eq!(sandbox.run(&format!("query db '{BUY}'")).ok().out, "");
}

const SNORE: &str = "snore(subj=?x)\tsleep(subj=?x)";
const OWN: &str = "buy(subj=?x, obj=?y)\town(subj=?x, obj=?y)";

#[test]
fn review_and_block_read_a_review_alike_however_it_was_saved() {
    let quoted = "\"buy(subj=?x, obj=?y)\",\"own(subj=?x, obj=?y)\"";
    let corrected = format!("antecedent\tconsequent\tjudgment\n{SNORE}\t0\n{OWN}\t0\n{SNORE}\t2");
    let noted = format!(
        "Our review,,,\r\nNote,Judgement,Antecedent,Consequent\r\n\"café, and\r\nmore\",0,{quoted}\r\n,,,\r\n,2.0,{}\r\n",
        SNORE.replace('\t', ",")
    );
    let latin = encoding_rs::WINDOWS_1252.encode(&noted).0.into_owned();
    for (bytes, flags) in [
        (corrected.clone().into_bytes(), ""),
        (utf16(&corrected.replace('\t', ";")), ""),
        (noted.clone().into_bytes(), ""),
        (latin, "--encoding windows-1252"),
    ] {
        let sandbox = Sandbox::with_example();
        sandbox.write("review.tsv", &bytes);
        let review = format!("review db --top 100 --json {flags}");
        sandbox.pipe(&review, "1\n1\n").ok();
        assert_eq!(sandbox.run(&review).ok().json()[0]["judged"], serde_json::json!([1, 2, 1]));
        assert!(std::fs::read(sandbox.path("review.tsv")).unwrap().starts_with(&bytes));
        sandbox.run(&format!("block db review.tsv {flags}")).ok();
        assert!(
            sandbox
                .run("dump db --layer blocked")
                .ok()
                .out
                .ends_with(&format!("count\n{OWN}\t1\n"))
        );
    }
}

#[test]
fn a_file_that_may_be_a_review_is_never_taken_for_a_list() {
    let sandbox = Sandbox::with_example();
    let rows = format!("{SNORE}\t2\n{OWN}\t0\n");
    sandbox
        .pipe("block db -", format!("antecedent\tconsequent\tverdict\n{rows}"))
        .fails("`judgement`");
    sandbox.pipe("block db -", rows).fails("lost its header");
    let line =
        |judgement| format!(r#"{{"antecedent": "a", "consequent": "b", "Judgment": {judgement}}}"#);
    sandbox.pipe("block db -", [line(0), line(1)].join("\n")).ok().says("the list holds 0");
}

#[test]
fn a_typed_rule_is_blocked_and_a_slip_is_pointed_out() {
    let sandbox = Sandbox::with_example();
    let follows = || sandbox.run("query db 'snore(subj=Kim)'").ok().out.contains("sleep");
    sandbox
        .run("block db 'snore(subj=?x) => sleep(obj=?x)'")
        .ok()
        .says("but one has snore(subj=?x) => sleep(subj=?x)");
    assert!(follows());
    sandbox.run("block db 'Snore(subj=?who)=>sleep(subj=?who)'").ok().says("blocked 1 rule");
    assert!(!follows());
    sandbox.run("block db 'snore(subj=?x)' 'sleep(subj=?x)' --undo").ok();
    assert!(follows());
    assert_eq!(sandbox.run("block db 'a(subj=?x) -> b'").says("`=>`").code, Some(2));
    sandbox.run("block db missing.tsv").fails("missing.tsv");
}
