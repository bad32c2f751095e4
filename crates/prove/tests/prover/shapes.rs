//! Trees that no parser would give.

use entaildb_language::Tree;
use entaildb_naive::random::seeded;
use entaildb_naive::trees::conllu;
use entaildb_prove::Recognizer;
use fastrand::Rng;
use proptest::prelude::*;

use crate::support::{lexicon, parser};

/// Any words in any shape of tree.
fn tangle(rng: &mut Rng) -> Vec<Tree> {
    let mut pick = |from: &'static str| rng.choice(from.split(' ').collect::<Vec<_>>()).unwrap();
    let words: Vec<_> = (0..14).map(|_| [
        pick("dog/NOUN dogs/NOUN group/NOUN barking/NOUN barking/VERB do/VERB be/AUX be/VERB he/PRON who/PRON 1990/NUM two/NUM all/DET no/DET exactly/ADV not/PART of/ADP in/ADP to/ADP or/CCONJ small/ADJ"),
        pick("nsubj nsubj nsubjpass dobj conj conj cc relcl acl ccomp xcomp advcl prep pobj attr appos compound amod det expl poss nmod case cop npadvmod"),
        pick("_ Number=Plur VerbForm=Part VerbForm=Part|Tense=Past"),
    ]).collect();
    let mut order: Vec<_> = (0..rng.usize(1..=words.len())).collect();
    rng.shuffle(&mut order);
    let mut lines = vec![String::new(); order.len()];
    for (rank, &at) in order.iter().enumerate() {
        let [word, label, features] = words[at];
        let (head, label) =
            if rank == 0 { (0, "ROOT") } else { (order[rng.usize(..rank)] + 1, label) };
        lines[at] = format!("{word}/{head}/{label}/{features}");
    }
    parser().read(&conllu(&format!("{} ./PUNCT/{}/punct", lines.join(" "), order[0] + 1))).unwrap()
}

#[test]
fn any_two_trees_get_an_answer_and_a_tree_entails_itself() {
    let index = lexicon();
    let recognizer = Recognizer::new(&index);
    proptest!(seeded(5000), |(seed: u64)| {
        let mut rng = Rng::with_seed(seed);
        let (text, hypothesis) = (tangle(&mut rng), tangle(&mut rng));
        let cost = recognizer.prove(&text, &hypothesis).unwrap().cost;
        prop_assert!(cost.is_finite() && cost > -1e-3);
        prop_assert!(recognizer.prove(&text, &text).unwrap().cost < 1e-3, "{}", text[0].text());
    });
}

#[test]
fn the_deepest_and_the_widest_trees_get_an_answer() {
    let index = lexicon();
    let recognizer = Recognizer::new(&index);
    let units = [
        "dog/NOUN/conj",
        "dog/NOUN/appos",
        "dog/NOUN/nmod",
        "do/VERB/conj",
        "see/VERB/ccomp",
        "see/VERB/relcl",
    ];
    let shapes: Vec<_> = units.iter().flat_map(|unit| [(unit, true), (unit, false)]).collect();
    let costs = recognizer.for_each(&shapes, |&(unit, is_deep)| {
        let (word, label) = unit.rsplit_once('/').unwrap();
        let [text, hypothesis] = [499, 60].map(|units| {
            let words = (1..=units).map(|at| {
                let head = if is_deep { 2 * at - 1 } else { 1 };
                format!(" most/DET/{}/det {word}/{head}/{label}", 2 * at + 1)
            });
            parser().read(&conllu(&format!("{word}/0/root{}", words.collect::<String>()))).unwrap()
        });
        recognizer.prove(&text, &hypothesis).map(|proof| proof.cost)
    });
    assert!(costs.unwrap().iter().all(|cost| !cost.is_nan()));
}
