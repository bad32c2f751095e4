//! `--judge` on each command, with the real model, and its download from a hub of our own.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::schemas::validate;
use crate::support::{Ran, Sandbox};

const NEWS: &str = "Maria Santos, the chief executive of Corvex, resigned on Monday.\n\n\nNimbus raised $50 million from Sequoia.\n\n\nAtlas Steel may shut its mill in Ohio.\n";

#[test]
fn the_judge_gives_a_proof_or_a_score_the_words_that_it_lacks() {
    let sandbox = Sandbox::with_example();
    let pairs = "The mayor resigned.\tThe mayor quit.\nKim owns no furniture.\tKim owns no sofa.\nKim owns no sofa.\tKim owns no furniture.\nThe mayor resigned.\tThe mayor did not quit.\n";
    let proofs = sandbox.pipe("prove db --file - --json --judge", pairs).ok().json();
    assert!(
        proofs.iter().map(|proof| &proof["answer"]).eq(&[
            "entailment",
            "entailment",
            "unknown",
            "contradiction"
        ]),
        "{proofs:?}"
    );
    assert!(
        proofs[1]["steps"][0]["judged"].as_f64().unwrap() > 0.5
            && proofs[1]["steps"][0]["backward"] == true
    );
    let score =
        sandbox.run("score db --text --judge 'The mayor resigned.' 'The mayor quit.'").ok().out;
    assert!(score.starts_with("0.9") && score.contains("by  the judge  (0.9"), "{score}");
    sandbox.run("score db --judge dog animal").says("--judge needs --text");
}

#[test]
fn a_deed_is_not_given_to_another_who_had_a_part_in_it() {
    let pairs = "Maria inherited the farm from her uncle.\tMaria's uncle inherited the farm.\nThe nurse fetched a towel for the patient.\tThe patient fetched a towel.\n";
    let proofs =
        Sandbox::with_example().pipe("prove db --file - --json --judge", pairs).ok().json();
    assert!(proofs.iter().map(|proof| &proof["answer"]).eq(&["unknown"; 2]), "{proofs:?}");
}

#[test]
fn the_judge_answers_from_documents_only_what_they_assert() {
    let sandbox = Sandbox::new();
    sandbox.write("news", NEWS).run("import db documents news").ok();
    let questions = "Who invested in Nimbus?\nDid Maria Santos step down?\nWho shut a mill in Ohio?\nWho invested in Corvex?\n";
    let lines = sandbox.pipe("ask db --file - --json --judge", questions).ok().json();
    validate("ask", &lines);
    let answers = lines.iter().map(|line| line["answers"][0]["phrase"].as_str());
    assert!(answers.eq([Some("Sequoia"), Some("yes"), None, None]), "{lines:?}");
    let claims =
        "Maria Santos quit on Monday.\nMaria Santos quit on Friday.\nAtlas Steel closed a mill.\n";
    let lines = sandbox.pipe("verify db --file - --json --judge", claims).ok().json();
    validate("verify", &lines);
    assert!(
        lines.iter().map(|line| &line["answer"]).eq(&["entailment", "unknown", "unknown"]),
        "{lines:?}"
    );
    let hits = sandbox.run("rte search db 'Maria Santos quit.' --judge").ok().out;
    assert!(hits.contains("  news:1  Maria Santos,") && hits.lines().count() == 1, "{hits}");
}

#[test]
fn a_model_that_learned_from_the_judge_needs_one() {
    let sandbox = Sandbox::with_example();
    let words = [
        ["quit", "resigned", "sang"],
        ["died", "perished", "danced"],
        ["shouted", "yelled", "slept"],
        ["ran", "sprinted", "sat"],
    ];
    let pairs = ["mayor", "cook", "pilot", "farmer", "nurse"].iter().flat_map(|who| {
        words.map(|[claim, yes, no]| format!("The {who} {yes}.\tThe {who} {claim}.\tyes\nThe {who} {no}.\tThe {who} {claim}.\tno\n"))
    });
    sandbox
        .write("pairs", pairs.collect::<String>())
        .run("rte train db pairs --model m --system prover --judge")
        .ok();
    let predict = "rte predict db 'The child wept.' 'The child cried.' --model m";
    sandbox.run(predict).says("trained with a judge, and needs --judge");
    let predicted = sandbox.run(&format!("{predict} --judge")).ok().out;
    assert!(predicted.starts_with("1: entailment") && predicted.contains("judge:"), "{predicted}");
}

#[test]
fn a_review_gets_only_zeros_from_the_judge_and_keeps_what_a_person_said() {
    let sandbox = Sandbox::new();
    let rules =
        "walk(subj=?x)\tmove(subj=?x)\nlaugh(subj=?x)\tdie(subj=?x)\nwin(subj=?x)\tlose(subj=?x)\n";
    sandbox.pipe("load db -", rules).ok();
    assert!(sandbox.run("review db --judge").ok().out.starts_with("the judge marked 2 of 3 rules"));
    assert!(sandbox.read("review.tsv").lines().skip(1).all(|line| line.ends_with("\t0\tmodel")));
    sandbox.write("own.tsv", "antecedent\tconsequent\tjudgement\nwin(subj=?x)\tlose(subj=?x)\t1\n");
    assert_eq!(sandbox.run("review db --judge --out own.tsv --json").ok().json()[0]["marked"], 1);
    sandbox.run("block db review.tsv").ok();
    let left = sandbox.run("find db").ok().out;
    assert!(left.contains("walk") && left.lines().count() == 1, "{left}");
}

const CONFIG: &str = r#"{"model_type": "roberta", "pad_token_id": 1, "type_vocab_size": 1, "hidden_size": 4,
    "intermediate_size": 4, "num_attention_heads": 1, "num_hidden_layers": 1, "max_position_embeddings": 9,
    "vocab_size": 9, "layer_norm_eps": 1e-5, "hidden_act": "gelu", "id2label": {"0": "entailment", "1": "other"}}"#;

/// A hub that has a config, and breaks off every other file after one of its two million bytes.
fn hub(config: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let request: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let (length, body) = if request[0].contains("config.json") {
                (config.len(), &config[..])
            } else {
                (2_000_000, "{")
            };
            _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
            );
        }
    });
    address
}

#[test]
fn a_download_needs_the_flag_says_its_size_and_leaves_no_part_of_a_file() {
    let sandbox = Sandbox::with_example();
    let prove = |flag: &str, config: &str| -> Ran {
        let mut command = sandbox.command(&format!("prove db 'Kim left.' 'Kim departed.' {flag}"));
        command.env("HF_ENDPOINT", hub(config.into())).env("XDG_CACHE_HOME", sandbox.path("cache"));
        command.output().unwrap().into()
    };
    prove("", CONFIG).ok();
    prove("--judge=../elsewhere", CONFIG).fails("neither a model's folder nor a name");
    assert!(!sandbox.path("cache").exists());
    let other = prove("--judge=some/model", &CONFIG.replace("roberta", "gpt2"))
        .fails("DeBERTa-v3 or RoBERTa");
    assert!(!other.err.contains("downloading"));
    prove("--judge=some/model", CONFIG)
        .fails("cannot download")
        .says("downloading the judge some/model, 4 MB");
    let kept = std::fs::read_dir(sandbox.path("cache/entaildb/models/some/model")).unwrap();
    assert!(kept.map(|file| file.unwrap().file_name()).eq(["config.json"]));
}
