//! `score` and `prove`, as commands.

use crate::support::Sandbox;

const RULES: &str = "poodle\tdog\t0.9\ndog\tanimal\t0.9\nman\tperson\t0.9\nwoman\tperson\t0.9\n\
    boy\tmale child\t0.9\nchild\tperson\t0.9\nsmall\tnot large\t0.8\n\
    snore(subj=?x)\tsleep(subj=?x)\t0.8\nsleep(subj=?x)\trest(subj=?x)\t0.5\n\
    sit(subj=?x)\tnot stand(subj=?x)\t0.8\n\
    kick(subj=?x, obj=bucket)\tdie(subj=?x)\t0.7\n\
    feed on(subj=?x, obj=?y)\teat(subj=?x, obj=?y)\t0.9\n\
    buy(subj=?x, obj=?y, from=?z)\tsell(subj=?z, obj=?y, to=?x)\t0.6\n";

pub fn lexicon() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.pipe("import db scored - --layer words", RULES).ok();
    sandbox
}

#[test]
fn a_proof_is_printed_and_lookups_keep_to_their_budget() {
    let sandbox = lexicon();
    let ran = sandbox.run("prove db 'All animals sleep.' 'All poodles rest.'").ok();
    assert!(ran.out.starts_with("entailment  cost 0.90\n"), "{ran:?}");
    assert!(
        ran.out.contains("animal <= poodle")
            && ran.out.contains("by dog => animal  (0.900 in words)"),
        "{ran:?}"
    );
    let lines = sandbox
        .pipe("prove db --file - --json --budget 0", "Al kicked the bucket.\tAl died.\nAl left.\n");
    let lines = lines.fails("line 2").json();
    assert_eq!((lines.len(), &lines[0]["answer"]), (2, &"unknown".into()));
    assert!(lines[1]["error"].is_string());
}

#[test]
fn a_score_is_that_of_the_best_chain_whose_links_line_up() {
    let sandbox = lexicon();
    let scores = |flags: &str, pairs: &[(&str, f64)]| {
        let file: String = pairs.iter().map(|it| it.0.replace(" | ", "\t") + "\r\n").collect();
        let ran = sandbox.pipe(&format!("score db --file - --json {flags}"), file);
        let lines = ran.json();
        assert_eq!(ran.code, Some(lines.iter().any(|line| line["error"].is_string()).into()));
        let found: Vec<_> =
            lines.iter().map(|it| (it["score"].as_f64().unwrap() * 1e3).round() / 1e3).collect();
        assert_eq!(found, pairs.iter().map(|it| it.1).collect::<Vec<_>>());
        lines
    };
    let lines = scores(
        "",
        &[
            ("snore(subj=Al) | rest(subj=Al)", 0.4),
            ("snore(subj=Al | rest(subj=Al)", 0.0),
            ("snore(subj=Al) | rest(subj=Bo)", 0.0),
            ("rest(subj=Al) | snore(subj=Al)", 0.0),
            ("not sleep(subj=Al) | not snore(subj=Al)", 0.8),
            ("buy(subj=A, obj=B, from=C) | sell(subj=C, obj=B)", 0.6),
            ("buy(subj=A, obj=B, from=C) | sell(subj=A, obj=B)", 0.0),
        ],
    );
    assert_eq!(
        (lines[0]["chain"].as_array().unwrap().len(), lines[1]["error"].is_string()),
        (2, true)
    );
    scores(
        "--text",
        &[
            ("Austen wrote Emma. | Emma was written by Austen.", 1.0),
            ("Austen wrote Emma. | Emma wrote Austen.", 0.0),
            ("A wrote B | B was written by A", 1.0),
            ("A wrote B | B wrote A", 0.0),
            ("A buys B from C | C sells B to A", 0.6),
            ("Kim snores. | Kim sleeps.", 0.8),
            ("Kim snores. | ", 0.0),
        ],
    );
}
