//! The FBK and IBM features, and the `rte` commands. The features' examples are the IBM paper's.

use std::collections::BTreeMap;

use entaildb::rte::TrainOptions;
use entaildb::text::{Label, Pair};
use entaildb::{Model, Reader};

use crate::proofs::lexicon;
use crate::sentences::parser;
use crate::support::Sandbox;

/// Pairs of each of the five relations, under the names given for them.
fn pairs(verbs: &str, [forward, both, reverse, independent, contradiction]: [&str; 5]) -> String {
    let lines = verbs.split(' ').flat_map(|verb| ["man", "woman", "dog"].map(|noun| {
        let (plain, narrow) = (format!("A {noun} is {verb}."), format!("An old {noun} is {verb} today."));
        format!(
            "{narrow}\t{plain}\t{forward}\n{plain}\tThere is a {noun} who is {verb}.\t{both}\n{plain}\t{narrow}\t{reverse}\n\
             {plain}\tA cat is eating fish.\t{independent}\n{plain}\tNo {noun} is {verb}.\t{contradiction}\n"
        )
    }));
    lines.collect()
}

const SEEN: &str = "running walking sleeping jumping talking waiting";
const UNSEEN: &str = "swimming laughing";
const THREE: [&str; 5] = ["entailment", "entailment", "neutral", "neutral", "contradiction"];

fn parsed(sandbox: &Sandbox, name: &str, text: &str) -> Vec<Pair> {
    let pairs = parser()
        .read_pairs(sandbox.write(name, text).path(name), &Default::default())
        .unwrap()
        .pairs;
    let mut trees = Vec::new();
    pairs.iter().for_each(|pair| pair.write_conllu(&mut trees).unwrap());
    sandbox.write(name, trees);
    pairs
}

/// The features of some pairs.
fn describe<const N: usize>(
    sides: [[&str; 2]; N],
    corpus: Option<&str>,
) -> [BTreeMap<String, f32>; N] {
    let sandbox = lexicon();
    let reader = Reader::open(sandbox.path("db")).unwrap();
    let corpus = corpus.map(|text| sandbox.write("corpus", text).path("corpus"));
    let options =
        TrainOptions { sentiment: parser().sentiment_lexicon(), corpus, ..TrainOptions::default() };
    let training = parsed(&sandbox, "pairs", &pairs("running", THREE));
    let model = Model::train(&reader, &parser(), &training, &options).unwrap().0;
    let (recognizer, pairs) =
        (model.recognizer(&reader).unwrap(), parser().parse_pairs(&sides).unwrap());
    std::array::from_fn(|at| model.describe(&recognizer, pairs[at].as_ref().unwrap()).unwrap())
}

#[test]
fn sentiments_are_the_same_differ_or_are_opposite() {
    let found = describe(
        [
            ["It is excellent.", "I don't like this."],
            [
                "The PET is believed to be effective for the care of most types of cancers.",
                "PET helps the care of cancers.",
            ],
            [
                "Director Yoji Yamada is good at making scenes of men.",
                "Yoji Yamada is a film director.",
            ],
            ["The Lost Decade was not wasted.", "The Lost Decade was wasted."],
        ],
        None,
    );
    let signs = found.map(|it| {
        ["same", "differs", "opposite"].map(|name| it[&format!("sentiment:{name}")] as u8)
    });
    assert_eq!(signs, [[0, 1, 1], [1, 0, 0], [0, 1, 0], [0, 1, 1]]);
}

#[test]
fn a_hypothesis_is_fulfilled_if_the_text_has_all_its_predicates_in_english_and_japanese() {
    let cases = [
        (["He went to a big station slowly.", "He went to a station."], true),
        (["He went to a station.", "He went to a big station."], false),
        (["He went to a big station.", "He went to a big station slowly."], false),
        (
            [
                "Ms. Susan Torres became brain dead due to melanoma.",
                "Ms. Susan Torres became brain dead.",
            ],
            true,
        ),
        (
            [
                "It is over 7 years since the organ transplantation law became effective in Japan.",
                "The organ transplantation law became effective in Japan.",
            ],
            true,
        ),
        (["彼は大きな駅へゆっくり行った。", "彼は駅へ行った。"], true),
        (["彼は駅へ行った。", "彼は駅へ行かなかった。"], false),
        (["日本で臓器移植法が施行されて7年以上になる。", "日本で臓器移植法は施行された。"], true),
    ];
    let found = describe(cases.map(|it| it.0), None);
    assert_eq!(found.map(|it| it["fulfilment:all"] == 1.0), cases.map(|it| it.1));
}

#[test]
fn edits_word_pairs_and_dates_are_features() {
    let [adverb, deleted, replaced, same, within, apart] = describe(
        [
            ["I often go to school.", "I go to school."],
            ["I go to school everyday.", "I go to school."],
            ["The president sleeps.", "The bear sleeps."],
            ["I go to school.", "I go to school."],
            ["It fell in 1989.", "It fell in the 1980s."],
            ["It fell in 1989.", "It fell in the 19th century."],
        ],
        None,
    );
    assert!(adverb.contains_key("edits:delete ADVERB"));
    for name in ["edits:delete everyday", "pairs:everyday in the text"] {
        assert!(deleted.contains_key(name), "{deleted:#?}");
    }
    for name in [
        "edits:replace president by bear",
        "edits:replace NOUN by NOUN",
        "pairs:president and bear",
    ] {
        assert!(replaced.contains_key(name), "{replaced:#?}");
    }
    assert_eq!([&same, &deleted].map(|it| it["distance:overlap"]), [0.0, 1.0 / 3.0]);
    assert_eq!([&deleted, &replaced].map(|it| it["overlap:words"]), [1.0, 0.5]);
    assert_eq!(
        [within, apart].map(|it| [it["dates:overlap"], it["dates:apart"]]),
        [[1.0, 0.0], [0.0, 1.0]]
    );
}

#[test]
fn fbks_features_measure_runs_entities_roles_and_topics() {
    let corpus = "Cats purr softly.\n\nKittens purr softly.\n\nCats and kittens nap.\n\nTaxes rise.\n\nTaxes and prices rise.\n\nPrices fall.\n\n";
    let [runs, named, swapped, near, far] = describe(
        [
            ["The big poodle sleeps here.", "The dog sleeps here."],
            ["Obama visited Paris.", "Obama visited Berlin."],
            ["A dog chased a cat.", "A cat chased a dog."],
            ["Cats purr.", "Kittens purr."],
            ["Cats purr.", "Prices rise."],
        ],
        Some(corpus),
    );
    // Three words and one run of two match, of four words; "poodle" paraphrases the fourth.
    let names = ["sequence:longest common", "rouge:2", "rouge:lesk", "phrases:1"];
    assert_eq!(names.map(|it| runs[it]), [0.75, 1.0 / 3.0, (3.0 + 4.0) / 16.0, 1.0]);
    assert_eq!(["person", "place"].map(|it| named[&format!("entities:missing {it}")]), [0.0, 1.0]);
    assert_eq!(
        ["overlap:words", "roles:swapped", "triples:labelled"].map(|it| swapped[it]),
        [1.0, 1.0, 0.0]
    );
    assert!(near["latent:cosine"] > far["latent:cosine"] + 0.3, "{near:?} {far:?}");
}

#[test]
fn five_classes_are_learned_from_exact_and_ambiguous_labels_together() {
    let (sandbox, five) = (lexicon(), ["F", "B", "R", "I", "C"]);
    let reader = Reader::open(sandbox.path("db")).unwrap();
    let text = pairs("running walking sleeping", five)
        + &pairs("jumping talking", ["Y", "Y", "N", "N", "N"]);
    let (training, test) =
        (parsed(&sandbox, "a", &text), parsed(&sandbox, "b", &pairs(UNSEEN, five)));
    let (model, report) =
        Model::train(&reader, &parser(), &training, &TrainOptions::default()).unwrap();
    // Each exact label also teaches its converse.
    assert_eq!(report.examples, 2 * 45 + 30);
    let evaluation = model.evaluate(&model.recognizer(&reader).unwrap(), &test).unwrap();
    assert_eq!((evaluation.accuracy, evaluation.confusion.len()), (1.0, 5));
    let entails = five.map(|it| Label::named(it).unwrap().agrees_with(Label::ENTAILMENT));
    assert_eq!(entails, [true, true, false, false, false]);
}

#[test]
fn a_model_is_trained_measured_and_used() {
    let sandbox = lexicon();
    parsed(&sandbox, "train", &pairs(SEEN, THREE));
    parsed(&sandbox, "test", &pairs(UNSEEN, THREE));
    let training =
        sandbox.run("rte train db train --model m --folds 3 --ablate --json").ok().json().remove(0);
    assert!(training["cross_validation"]["accuracy"].as_f64().unwrap() > 0.95);
    assert!(training["ablations"].as_array().unwrap().iter().any(|it| it["group"] == "prover"));
    let evaluation = sandbox.run("rte eval db test --model m --json").ok().json().remove(0);
    assert_eq!(
        (&evaluation["accuracy"], &evaluation["confusion"]["contradiction"]["contradiction"]),
        (&1.0.into(), &6.into())
    );
    assert!(evaluation["baseline"]["accuracy"].as_f64().unwrap() <= 0.8);
    let out = sandbox
        .run("rte predict db 'A poodle is barking.' 'No dog is barking.' --model m")
        .ok()
        .out;
    assert!(out.starts_with("1: contradiction") && out.contains("poodle => dog"), "{out}");

    sandbox.write("news/a.txt", "Prices rose again in May. A poodle is barking at the postman.\n\nNo dog is barking in this street.");
    for model in ["", "--model m"] {
        let hits = sandbox
            .run(&format!("rte search db news 'A dog is barking.' --json {model}"))
            .ok()
            .json();
        assert_eq!(
            hits.iter().map(|it| &it["sentence"]).collect::<Vec<_>>(),
            ["A poodle is barking at the postman."]
        );
    }

    for (flags, has, lacks) in [
        ("--system fbk --optimise f1 --labels 2 --lesk-filter", "rouge:", "edits:"),
        ("--system ibm --sentiment /dev/null", "edits:", "rouge:"),
        ("--system prover", "prover:", "lexical:"),
    ] {
        sandbox.run(&format!("rte train db train --model part {flags}")).ok();
        assert!(
            sandbox.read("part").contains(has) && !sandbox.read("part").contains(lacks),
            "{flags}"
        );
    }

    sandbox.run("rte train db train --model test").fails("a model");
    sandbox.write("later", sandbox.read("m").replacen(":1,", ":2,", 1));
    sandbox.run("rte eval db test --model later").fails("has version 2");
    sandbox.run("drop db words").ok();
    sandbox.run("rte eval db test --model m").fails("`words`, which this store lacks");
}
