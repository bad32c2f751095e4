//! A small lexicon, the parser, and ways to state answers.

use std::sync::LazyLock;

use entaildb_index::Index;
use entaildb_index::build::from_rules;
use entaildb_language::{Parser, TextOptions, Tree};
use entaildb_prove::{Entailment, Proof, Recognizer};

const RULES: &str = "poodle => dog 0.9
    dog => animal 0.9
    man => person 0.9
    woman => person 0.9
    boy => male child 0.9
    child => person 0.9
    small => not large 0.8
    snore(subj=?x) => sleep(subj=?x) 0.8
    sleep(subj=?x) => rest(subj=?x) 0.5
    sit(subj=?x) => not stand(subj=?x) 0.8
    kick(subj=?x, obj=bucket) => die(subj=?x) 0.7
    feed on(subj=?x, obj=?y) => eat(subj=?x, obj=?y) 0.9
    kill(subj=?x, obj=?y) => bury(subj=family, obj=?y) 0.6
    acquire(subj=?x, obj=?y, ...) => buy(subj=?x, obj=?y, ...) 0.9
    bear(obj=?x, in=?y) => birthplace(subj=?y, of=?x) 0.9
    buy(subj=?x, obj=?y) => own(subj=?x, obj=?y) 0.8
    buy(subj=?x, obj=?y, from=?z) => sell(subj=?z, obj=?y, to=?x) 0.6";

/// As WordNet has them, with no word of what they keep.
const WORDNET: &str = "divorce(subj=?x, obj=?y) => marry(subj=?x, obj=?y) 0.8
    stroll(subj=?x) => walk(subj=?x) 0.9
    break out(subj=?x) => break away(subj=?x) 0.9
    day => hour 0.9
    object(subj=?x) => be(subj=?x) 0.9
    paris => plant 0.9";

pub fn lexicon() -> Index {
    from_rules(&[("words", RULES), ("wordnet", WORDNET)]).unwrap()
}

pub fn parser() -> &'static Parser {
    static PARSER: LazyLock<Parser> =
        LazyLock::new(|| Parser::new(&TextOptions::default()).unwrap());
    &PARSER
}

pub fn parse(text: &str) -> Vec<Tree> {
    parser().parse(text).unwrap()
}

pub fn proofs(pairs: &[[&str; 2]]) -> Vec<Proof> {
    let index = lexicon();
    let recognizer = Recognizer::new(&index);
    let pairs = parser().parse_pairs(pairs).unwrap().into_iter().map(Result::unwrap);
    pairs.map(|pair| recognizer.prove(&pair.text, &pair.hypothesis).unwrap()).collect()
}

/// Each line is a text and a hypothesis, with a bar between them.
pub fn split(table: &str) -> Vec<[&str; 2]> {
    table.lines().map(|line| line.trim().split_once(" | ").unwrap().into()).collect()
}

#[track_caller]
pub fn assert_each(pairs: &[[&str; 2]], is_right: impl Fn(Entailment) -> bool) {
    let wrong = pairs.iter().zip(proofs(pairs)).filter(|(_, proof)| !is_right(proof.answer));
    let wrong: Vec<_> = wrong
        .map(|(pair, proof)| format!("{pair:?}: {:?} {:?}", proof.answer, proof.obstacles))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
pub fn assert_all(expected: Entailment, table: &str) {
    assert_each(&split(table), |answer| answer == expected);
}

#[track_caller]
pub fn assert_none_follows(table: &str) {
    assert_each(&split(table), |answer| answer != Entailment::Entailment);
}

/// The first entails the second, and the reverse is unknown.
#[track_caller]
pub fn assert_one_way(table: &str) {
    assert_all(Entailment::Entailment, table);
    let reversed: Vec<_> = split(table).into_iter().map(|[text, claim]| [claim, text]).collect();
    assert_each(&reversed, |answer| answer == Entailment::Unknown);
}
