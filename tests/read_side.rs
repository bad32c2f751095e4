//! The read side on its own, against a stored fixture. It also runs with `--no-default-features`.

#![allow(clippy::unwrap_used, reason = "a test that fails should stop")]

use entaildb::{Clause, Filter, Format, QueryOptions, Reader};

fn reader() -> Reader {
    Reader::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1/store")).unwrap()
}

#[test]
fn clones_on_many_threads_answer_from_words() {
    let reader = reader();
    let threads = ["Kim", "Zoë (the second)"].map(|name| {
        let reader = reader.clone();
        std::thread::spawn(move || {
            let answer = reader
                .query(&Clause::new("Snore").with("subj", name), &QueryOptions::default())
                .unwrap();
            answer.iter().map(|it| (it.to_string(), it.score())).collect::<Vec<_>>()
        })
    });
    let [kim, zoe] = threads.map(|thread| thread.join().unwrap());
    assert_eq!(
        kim,
        [
            ("sleep(subj=Kim)".into(), 20.0 / 22.0),
            ("not awake(subj=Kim)".into(), 0.5 * (10.0 / 12.0))
        ]
    );
    assert_eq!(zoe[0].0, r"sleep(subj=Zoë \(the second\))");
}

#[test]
fn it_finds_and_dumps() {
    let reader = reader();
    let found = reader.find(&Filter { entails: Some("die".into()), ..Filter::default() }).unwrap();
    assert_eq!(found[0].rule().unwrap().to_string(), "kick the bucket => die");
    let mut layers = Vec::new();
    reader
        .stats()
        .layers
        .iter()
        .for_each(|layer| reader.dump(&layer.name, Format::Tsv, &mut layers).unwrap());
    assert_eq!(String::from_utf8(layers).unwrap(), include_str!("fixtures/format-1/layers.tsv"));
}

#[cfg(feature = "prove")]
#[test]
fn the_prover_runs_on_a_copy_of_the_index_alone() {
    use entaildb::{Entailment, Parser, Recognizer, TextOptions};

    let copy = tempfile::tempdir().unwrap();
    std::fs::create_dir(copy.path().join("index")).unwrap();
    let index = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1/store/index");
    for file in std::fs::read_dir(index).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join("index").join(file.file_name())).unwrap();
    }
    let (reader, parser) =
        (Reader::open(copy.path()).unwrap(), Parser::new(&TextOptions::default()).unwrap());
    let [text, hypothesis] = ["snore", "sleep"].map(|verb| {
        let subject = "1\tKim\tKim\tPROPN\t_\t_\t2\tnsubj\t_\t_";
        parser.read(&format!("{subject}\n2\t{verb}s\t{verb}\tVERB\t_\t_\t0\troot\t_\t_\n")).unwrap()
    });
    let proof = Recognizer::new(&reader).prove(&text, &hypothesis).unwrap();
    assert_eq!(
        (proof.answer, &proof.steps[0].rules[0].layer[..]),
        (Entailment::Entailment, "order1")
    );
}
