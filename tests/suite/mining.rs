//! Linking clauses into rules, and committing them. Nothing here needs the parser.

use std::collections::BTreeMap;

use entaildb::{Pattern, Rule, Term};
use proptest::prelude::*;

use crate::support::{Sandbox, sorted_lines};
use entaildb_naive::random::seeded;
use entaildb_naive::trees::conllu;

/// A sentence of a subject, a verb and perhaps an object. Names start with a capital.
pub fn says(words: &str) -> String {
    let words: Vec<_> = words.split(' ').collect();
    let noun = |word: &str| {
        format!(
            "{word}/{}",
            if word.starts_with(char::is_uppercase) && word != "I" { "PROPN" } else { "PRON" }
        )
    };
    let object = words.get(2).map_or(String::new(), |it| format!("{}/2/obj", noun(it)));
    conllu(&format!("{}/2/nsubj {}/VERB/0/root {object}", noun(words[0]), words[1]))
}

/// Sentences are parted by commas, paragraphs by semicolons, and documents by full stops.
pub fn text(story: &str) -> String {
    let paragraph =
        |it: &str| format!("# newpar\n{}", it.split(", ").map(says).collect::<String>());
    story
        .split(". ")
        .map(|it| format!("# newdoc\n{}", it.split("; ").map(paragraph).collect::<String>()))
        .collect()
}

fn rules(trees: &str, flags: &str) -> Vec<String> {
    let out = Sandbox::new().write("in", trees).run(&format!("mine --out - in {flags}")).ok().out;
    sorted_lines(&out)
        .iter()
        .map(|line| line.replace('\t', " ").replace("subj=", "").replace("obj=", ""))
        .collect()
}

#[test]
fn pairs_that_mostly_give_wrong_rules_count_only_if_kept() {
    let to_go = |verb| conllu(&format!("Al/PROPN/2/nsubj {verb}/VERB/0/root go/VERB/2/xcomp"));
    let wants_not = conllu("Al/PROPN/3/nsubj not/PART/3/advmod want/VERB/0/root go/VERB/3/xcomp");
    for (trees, kind, kept) in [
        (to_go("want"), "complements", "want(?x, comp=go) go(?x) 1"),
        (text("Al say, Al leave"), "speech", "say(?x) leave(?x) 1"),
        (text("Al lose it, Bo find it"), "pronouns", "lose(al, ?x) find(bo, ?x) 1"),
        (text("he eat, Bo come, he sleep"), "pronouns", "eat(?x) sleep(?x) 1"),
        (text("Al eat, Al kiss her"), "pronouns", "eat(?x) kiss(?x, she) 1"),
        (text("Al eat, Al be"), "empty", "eat(?x) be(?x) 1"),
        (to_go("refuse"), "refusals", "refuse(?x, comp=go) go(?x) 1"),
        (wants_not, "refusals", "not want(?x, comp=go) go(?x) 1"),
    ] {
        assert_eq!(rules(&trees, "--window 2"), [""; 0], "{kept}");
        assert_eq!(rules(&trees, &format!("--window 2 --keep {kind}")), [kept]);
    }
    let repeated = text("Al eat, Al sleep; Al eat, Al sleep; Bo eat, Bo sleep. Al eat, Al sleep");
    assert_eq!(rules(&repeated, ""), ["eat(?x) sleep(?x) 3"]);
    assert_eq!(rules(&repeated, "--keep repeats"), ["eat(?x) sleep(?x) 4"]);
}

#[test]
fn long_and_quoted_sentences_are_skipped_but_keep_their_place() {
    let padded = |marks: usize, mark: &str| {
        says("Al eat")
            + &conllu(&format!(
                "Al/PROPN/2/nsubj sleep/VERB/0/root{}",
                format!(" {mark}/PUNCT/2/punct").repeat(marks)
            ))
            + &says("Al wake")
    };
    assert_eq!(rules(&padded(48, ","), "").len(), 2);
    assert_eq!(rules(&padded(49, ","), "").len(), 0);
    assert_eq!(rules(&padded(5000, ","), "--window 2"), ["eat(?x) wake(?x) 1"]);
    assert_eq!(rules(&padded(2, "“"), "").len(), 2);
    assert_eq!(rules(&padded(2, "“"), "--skip-quotes").len(), 0);
}

const LIVELY: &str =
    "Al/PROPN/3/nsubj be/AUX/3/cop lively/ADJ/0/root and/CCONJ/5/cc open/ADJ/3/conj";

#[test]
fn surface_rules_need_parallel_words() {
    assert_eq!(
        rules(&conllu(LIVELY), "--surface"),
        ["lively(?x) open(?x) 1", "open(?x) lively(?x) 1"]
    );
    let joined = "Al/PROPN/3/nsubj:pass be/AUX/3/aux:pass join/VERB/0/root by/ADP/5/case Mary/PROPN/3/obl and/CCONJ/7/cc Kitty/PROPN/5/conj";
    for words in [
        joined,
        &LIVELY.replace("open/ADJ", "left/VERB"),
        &LIVELY.replace("and", "but"),
        &LIVELY.replace("ADJ", "NUM"),
    ] {
        assert_eq!(rules(&conllu(words), "--surface"), [""; 0], "{words}");
    }
}

#[test]
fn each_method_counts_a_file_once_and_is_undone_with_its_own_options() {
    let sandbox = Sandbox::new();
    sandbox
        .write("texts/a", text("Bo eat, Cy come, Bo sleep"))
        .write("texts/deep/b", conllu(LIVELY))
        .write("texts/.hidden", "\0");
    sandbox.run("mine texts/db texts --window 2").ok().says("mined 2 rules from 2 files");
    let plain = sandbox.rules("texts/db");
    sandbox.run("mine texts/db texts").ok().says("passed over 2 repeated files");
    sandbox.run("mine texts/db texts/deep --surface").ok().says("mined 2 rules");
    sandbox.run("mine texts/db texts/deep --surface").ok().says("already mined");
    sandbox.run("mine texts/db texts/deep --surface --subtract").ok();
    assert_eq!(sandbox.rules("texts/db"), plain);

    sandbox
        .write("good", text("Di run, Di fall"))
        .write("bad", says("Di run").replace("\t2\t", "\t7\t"));
    sandbox.run("mine texts/db good bad").fails("bad, line 1");
    sandbox.run("mine new good bad").fails("bad, line 1");
    assert!(sandbox.rules("texts/db") == plain && !sandbox.path("new").exists());
    sandbox.run("mine texts/db texts --subtract").ok().says("holds 0");
    sandbox.run("check texts/db").ok();
}

#[test]
fn a_mined_file_loads_back_and_replaces_nothing_but_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("in", text("Bo eat, Bo sleep")).write("letter", "mine").run("mine db in").ok();
    for name in ["out.tsv", "out.tsv", "out.csv.gz", "out.csv.gz", "out.jsonl.zst"] {
        sandbox.run(&format!("mine --out {name} in")).ok();
        sandbox.run(&format!("load db-{name} {name}")).ok();
        assert_eq!(sandbox.rules(&format!("db-{name}")), sandbox.rules("db"));
    }
    sandbox.run("mine --out letter in").fails("not a rule file");
    assert_eq!(sandbox.read("letter"), "mine");
}

/// Subject, verb and object of each sentence, with the kind of break before it.
type Story = [(u8, [u8; 3])];

/// The report's linking, for names alone.
fn naive(story: &Story, window: usize, cross_paragraphs: bool) -> Vec<String> {
    let mut counts = BTreeMap::new();
    for (at, (_, first)) in story.iter().enumerate() {
        let near = story[at + 1..]
            .iter()
            .take(window)
            .take_while(|it| it.0 < if cross_paragraphs { 2 } else { 1 });
        for (_, second) in near.filter(|it| it.1 != *first) {
            let is_shared = |name| [first, second].iter().all(|it| it[0] == name || it[2] == name);
            let term = |name| {
                if is_shared(name) {
                    Term::Variable(name)
                } else {
                    Term::constant(format!("n{name}"))
                }
            };
            let [a, b] = [first, second].map(|it| {
                Pattern::new(format!("v{}", it[1]))
                    .with("subj", term(it[0]))
                    .with("obj", term(it[2]))
            });
            if is_shared(first[0]) || is_shared(first[2]) {
                let rule = Rule::new(a, b).unwrap();
                *counts
                    .entry(format!("{}\t{}", rule.antecedent(), rule.consequent()))
                    .or_insert(0) += 1;
            }
        }
    }
    counts.iter().map(|(rule, count)| format!("{rule}\t{count}")).collect()
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn linking_agrees_with_the_model_wherever_batches_end(seed: u64, window in 0..4usize, cross_paragraphs: bool) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let story: Vec<_> = (0..8000).map(|_| (rng.u8(..12).saturating_sub(9), [rng.u8(..4), rng.u8(..3), rng.u8(..4)])).collect();
        let trees = story.iter().map(|(gap, [a, verb, b])| ["", "# newpar\n", "# newdoc\n"][usize::from(*gap)].to_owned() + &says(&format!("N{a} v{verb} N{b}")));
        let flags = format!("--window {window} --keep repeats --threads 3 --memory 16MiB {}", if cross_paragraphs { "--cross-paragraphs" } else { "" });
        let ran = Sandbox::new().write("in", trees.collect::<String>()).run(&format!("mine --out - in {flags}")).ok();
        prop_assert_eq!(sorted_lines(&ran.out), naive(&story, window, cross_paragraphs));
    }
}
