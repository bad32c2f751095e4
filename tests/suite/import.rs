//! Imported layers. The WordNet folder and the other samples are made up, in the real layouts.

use crate::support::{Sandbox, sorted_lines};

/// Each rule of the layer that some lines give, with its score to three places.
pub fn imported(kind: &str, lines: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.pipe(&format!("import db {kind} - --layer it"), lines).ok();
    let rules = sorted_lines(&sandbox.run("dump db --layer it").ok().out);
    let short = |line: &String| {
        let (rule, score) = line.rsplit_once('\t').unwrap();
        format!("{} {:.3}", rule.replace('\t', " => "), score.parse::<f64>().unwrap())
    };
    rules.iter().map(short).collect()
}

fn conclusions(sandbox: &Sandbox, clause: &str) -> String {
    let answer = &sandbox.run(&format!("query db '{clause}' --json")).ok().json()[0]["entails"];
    answer
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["clause"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn wordnets_relations_run_the_right_way() {
    let sandbox = Sandbox::new();
    let files = [
        (
            "data.noun",
            "  1 a licence\n00000001 05 n 02 dog 0 domestic_dog 0 001 ~ 00000002 n 0000 | a\n\
          00000002 05 n 01 poodle 0 001 @ 00000001 n 0000 | b\n00000003 05 n 02 cad 0 dog 1 000 | c\n",
        ),
        ("index.noun", "dog n 2 1 ~ 2 1 00000001 00000003  \ncad n 1 0 1 0 00000003\n"),
        (
            "data.verb",
            "00000001 29 v 01 snore 0 001 * 00000002 v 0000 01 + 02 00 | a\n00000002 29 v 01 sleep 0 000 01 + 02 00 | b\n\
          00000003 35 v 02 kill 0 perish 0 001 > 00000002 v 0000 02 + 09 01 + 01 02 | c\n\
          00000004 40 v 01 buy 0 001 ! 00000005 v 0101 02 + 02 00 + 08 00 | d\n00000005 40 v 01 sell 0 000 01 + 08 00 | e\n",
        ),
        (
            "data.adj",
            "00000001 00 a 02 awake(p) 0 up 0 001 ! 00000002 a 0101 | a\n00000002 00 a 01 asleep(p) 0 000 | b\n",
        ),
        ("data.adv", "00000001 02 r 02 fast 0 quickly 0 000 | a\n"),
    ];
    ["verb", "adj", "adv"]
        .iter()
        .for_each(|part| _ = sandbox.write(&format!("wn/dict/index.{part}"), ""));
    files.iter().for_each(|(name, text)| _ = sandbox.write(&format!("wn/dict/{name}"), text));
    sandbox.run("import db wordnet wn").ok();
    for (clause, expected) in [
        ("poodle", "dog; domestic dog"),
        ("poodle(subj=Fido)", "dog(subj=Fido); domestic dog(subj=Fido)"),
        ("dog", "domestic dog; cad"),
        ("snore(subj=Al)", "sleep(subj=Al)"),
        ("sleep(subj=Al)", ""),
        ("dog(subj=Al, obj=Bo)", ""),
        ("snore(subj=Al, obj=tune)", ""),
        ("kill(subj=Al, obj=Bo)", "sleep(subj=Bo); perish(subj=Al)"),
        ("buy(subj=Al, obj=it)", "not sell(subj=Al, obj=it)"),
        ("awake", "not asleep; up"),
        ("up", "awake"),
        ("fast", "quickly"),
    ] {
        assert_eq!(conclusions(&sandbox, clause), expected, "{clause}");
    }
    sandbox.run("import db wordnet wn/dict/data.noun").fails("expected WordNet's database folder");
    sandbox.write("wn/dict/data.adj", files[3].1.lines().next().unwrap());
    sandbox.run("import db wordnet wn --replace").fails("may be cut off");
}

#[test]
fn verboceans_relations_run_the_right_way_and_take_the_higher_score() {
    let lines = "### terms\na [similar] b :: 10\nb [similar] a :: 30.0\nc [stronger-than] d :: 10\ne [can-result-in] f :: 10\n\
        g [happens-before] h :: 10\ni [opposite-of] j :: 10\nk [unk] l :: 0.000000\nk [low-vol] m :: 0.0\n";
    let expected = [
        "a(...) => b(...) 0.113",
        "b(...) => a(...) 0.113",
        "c(...) => d(...) 0.100",
        "e(...) => f(...) 0.040",
        "h(...) => g(...) 0.040",
        "i(...) => not j(...) 0.100",
        "j(...) => not i(...) 0.100",
    ];
    let converses = "sell [stronger-than] buy :: 10\nbuy [similar] sell :: 20\n";
    assert_eq!(imported("verbocean", &format!("{lines}{converses}")), expected);
}

#[test]
fn wordnets_senses_count_by_their_share_of_tagged_uses() {
    let sandbox = Sandbox::new();
    let nouns = "00000001 10 n 02 run 0 score 0 000 | a\n\
        00000002 18 n 01 founder 0 001 + 00000003 v 0101 | b\n00000003 23 n 01 number 0 000 | c\n\
        00000004 23 n 01 million 0 001 @ 00000003 n 0000 | d\n\
        00000005 23 n 01 billion 0 001 @ 00000003 n 0000 | e\n00000006 23 n 02 million 0 billion 0 000 | f\n";
    let verbs = "00000001 38 v 02 run 0 hurry 0 000 01 + 02 00 | a\n\
        00000002 41 v 02 run 0 operate 0 000 01 + 08 00 | b\n00000003 41 v 01 found 0 000 01 + 08 00 | c\n";
    for (name, text) in [
        ("data.noun", nouns),
        (
            "index.noun",
            "million n 2 0 2 0 00000004 00000006\nbillion n 2 0 2 0 00000005 00000006\n",
        ),
        ("data.verb", verbs),
        ("index.verb", "run v 2 0 2 2 00000001 00000002\n"),
        ("cntlist.rev", "run%1:04:01:: 1 9\nrun%2:38:00:: 1 29\nrun%2:41:00:: 2 20\n"),
    ] {
        sandbox.write(&format!("wn/{name}"), text);
    }
    for name in ["data.adj", "data.adv", "index.adj", "index.adv"] {
        sandbox.write(&format!("wn/{name}"), "");
    }
    sandbox.run("import db wordnet wn").ok();
    let answer = |clause: &str| sandbox.run(&format!("query db '{clause}'")).ok().out;
    // With one use added to each first sense, the verb has 30 of the 40 that need no object.
    assert_eq!(
        answer("run(subj=Al)"),
        "0.525  hurry(subj=Al)  wordnet\n0.175  score(subj=Al)  wordnet\n"
    );
    assert_eq!(answer("run(subj=Al, obj=firm)"), "0.700  operate(subj=Al, obj=firm)  wordnet\n");
    assert_eq!(conclusions(&sandbox, "founder(subj=Al, of=firm)"), "found(subj=Al, obj=firm)");
    assert_eq!(conclusions(&sandbox, "found(subj=Al, obj=firm)"), "founder(subj=Al, of=firm)");
    assert_eq!(conclusions(&sandbox, "million"), "number");
}

#[test]
fn verbs_of_phrase_collections_match_lemmas_with_arguments() {
    let ppdb = "[VBD] ||| bought ||| purchased ||| PPDB2.0Score=5 ||| 0-0 ||| Equivalence\n";
    let moses = "bought ||| purchased ||| 1 1 1 1\n";
    let pivoted = "kaufte ||| bought ||| 1 1 0.5 1\nkaufte ||| purchased ||| 1 1 0.5 1\n";
    for (kind, lines) in [("ppdb", ppdb), ("moses", moses), ("moses --pivot", pivoted)] {
        let sandbox = Sandbox::new();
        sandbox.pipe(&format!("import db {kind} -"), lines).ok();
        let found = conclusions(&sandbox, "buy(subj=Jane, obj=car, on=Friday)");
        assert_eq!(found, "purchase(subj=Jane, obj=car, on=Friday)", "{kind}");
    }
}

#[test]
fn a_collection_gives_no_conclusion_again_with_fewer_arguments() {
    let lines =
        "[S] ||| [NP,1] bought [NP,2] ||| [NP,1] purchased [NP,2] ||| PPDB2.0Score=5 ||| 0-0\n";
    let sandbox = Sandbox::new();
    sandbox
        .pipe("import db scored -", "buy(subj=?x, obj=?y)\tpurchase(subj=?x, obj=?y, at=shop)\t1")
        .ok();
    sandbox.pipe("import db ppdb -", lines).ok();
    assert_eq!(
        conclusions(&sandbox, "buy(subj=Al, obj=car)"),
        "purchase(subj=Al, obj=car, at=shop)"
    );
}

#[test]
fn ppdb_follows_its_relations_and_links_its_slots() {
    let two = |phrases: &str, relation: &str| {
        format!("{phrases} ||| PPDB2.0Score=6 p(e|f)=NA AGigaSim=0.5 ||| 0-0 ||| {relation}\n")
    };
    let lines = [
        two("[NN] ||| poodle ||| dog", "ForwardEntailment"),
        two("[NN] ||| animal ||| cat", "ReverseEntailment"),
        two("[JJ] ||| hot ||| cold", "Exclusion"),
        two("[S] ||| [NP,1] wrote [NP,2] ||| [NP,2] was penned by [NP,1]", "Equivalence"),
        two("[VP] ||| depends on [NP,1] ||| needs a [NN,1]", "ForwardEntailment"),
        two("[VP] ||| [NP/NP,1] bought ||| [NP/NP,1] purchased", "Equivalence"),
        "[VP] ||| give up [NP,1] ||| abandon [NP,1] ||| p(e|f,LHS)=3 p(e|f)=0.6931 p(f|e)=2 ||| \n"
            .to_owned(),
        two("[NN] ||| cat ||| dog", "OtherRelated"),
        two("[NN] ||| cat ||| car", "Independent"),
        two("[VP] ||| take [NP,1] into account ||| consider [NP,1]", "Equivalence"),
        two("[NP] ||| [NP,1] 's [NN,2] ||| [NN,2] of [NP,1]", "Equivalence"),
    ]
    .concat();
    let expected = [
        "cat(!obj) => animal 0.865",
        "cat(subj=?x, !obj) => animal(subj=?x) 0.865",
        "cold(!obj) => not hot 0.865",
        "cold(subj=?x, !obj) => not hot(subj=?x) 0.865",
        "depend(on=?x, ...) => need(obj=?x, ...) 0.865",
        "give up(obj=?x, ...) => abandon(obj=?x, ...) 0.500",
        "hot(!obj) => not cold 0.865",
        "hot(subj=?x, !obj) => not cold(subj=?x) 0.865",
        "pen(subj=?x, obj=?y, ...) => write(subj=?x, obj=?y, ...) 0.865",
        "poodle(!obj) => dog 0.865",
        "poodle(subj=?x, !obj) => dog(subj=?x) 0.865",
        "write(subj=?x, obj=?y, ...) => pen(subj=?x, obj=?y, ...) 0.865",
    ];
    assert_eq!(imported("ppdb", &lines), expected);
    Sandbox::new().pipe("import db ppdb -", lines).ok().says("passed over 5 lines");
}

const PHRASES: &str = "haus ||| house ||| 0.8 0.1 0.75 0.2 2.718\nheim ||| home ||| 0.5 1 0.9 1 ||| 0-0 ||| 1 1 ||| |||\n\
    haus ||| home ||| (0) ||| (0) ||| 0.5 0.1 0.25 0.2 2.718\nheim ||| house ||| 0.2 1 0.1 1\n";

#[test]
fn a_phrase_table_gives_its_direct_probabilities_or_paraphrases() {
    assert_eq!(
        imported("moses", PHRASES),
        ["haus => home 0.250", "haus => house 0.750", "heim => home 0.900", "heim => house 0.100"]
    );
    // 0.5 × 0.75 + 0.5 × 0.1, and 0.8 × 0.25 + 0.2 × 0.9.
    assert_eq!(imported("moses --pivot", PHRASES), ["home => house 0.425", "house => home 0.380"]);
    assert_eq!(
        imported("moses", "# &amp;lt; &#124; ||| I &apos;d (go) ||| 1 1 1 1"),
        [r"\# &lt; | => i 'd \(go\) 1.000"]
    );

    let hub: String =
        (1..=3000).map(|n| format!(", ||| w{n} ||| 1 1 {} 1\n", 0.1 / f64::from(n))).collect();
    assert_eq!(imported("moses --pivot", &hub).len(), 3000 * 20 - 20);
}

#[test]
fn a_file_of_another_kind_is_refused_with_what_was_expected() {
    let sandbox = Sandbox::new();
    let ppdb = "[NN] ||| a ||| b ||| p(e|f)=1 ||| 0-0\n";
    for (kind, lines, message) in [
        ("ppdb", PHRASES, "line 1, column 1: expected PPDB's `[LHS] |||"),
        ("moses", ppdb, "expected a Moses phrase table's"),
        ("verbocean", ppdb, "expected VerbOcean's"),
        ("verbocean --skip-bad", ppdb, "as verbocean it gives no rules"),
        ("scored", "antecedent\tconsequent\tcount\na\tb\t1\n", "no column is named `score`"),
        ("scored", "a\tb\t12\n", "the score `12` is not a number from 0 to 1"),
        ("scored", "a\tb\tNaN\n", "is not a number from 0 to 1"),
        ("scored", "a\tb\n", "expected 3 columns"),
    ] {
        sandbox.pipe(&format!("import db {kind} -"), lines).fails(message);
        assert!(!sandbox.path("db").exists());
    }
    for name in ["order2", "blocked", "a,b", "''"] {
        assert_eq!(
            sandbox.pipe(&format!("import db scored - --layer {name}"), "a\tb\t1").code,
            Some(2)
        );
    }
}

#[test]
fn a_layer_is_imported_once_replaced_whole_and_dropped() {
    let sandbox = Sandbox::with_example();
    let before = sandbox.state("db").unwrap();
    sandbox
        .write("first", "Score;antecedent;consequent\n0,7;a;b\n6.41067e-07;a;c\n0.2;A;B\n")
        .write("second", "a\td\t1\n");
    sandbox
        .run("import db scored first --layer Mine")
        .ok()
        .says("imported 2 rules as the layer mine");
    let answer = sandbox.run("query db a --json --min-count 9 --explain").ok();
    assert!(
        answer.out.contains(r#"{"clause":"b","score":0.7,"layer":"mine","count":null"#)
            && answer.out.contains("6.41067e-7")
    );
    crate::schemas::validate("query", &answer.json());
    crate::schemas::validate("rule", &sandbox.run("dump db --layer mine --format jsonl").json());

    let generation = || sandbox.run("stats db --json").json()[0]["generation"].clone();
    let first = generation();
    for format in ["tsv", "csv", "jsonl", "parquet"] {
        sandbox.shell(&format!("$entaildb dump db --layer mine --format {format} | $entaildb import db scored - --layer mine")).ok().says("nothing changed");
    }
    sandbox.run("import db scored second --layer mine").fails("--replace");
    assert_eq!(generation(), first);

    sandbox.run("config db weight.mine=0.5").ok();
    sandbox.run("import db scored second --layer mine --replace").ok();
    assert_eq!(sandbox.run("query db a").ok().out, "0.500  d  mine\n");
    sandbox.run("check db").ok();
    assert_eq!(sandbox.run("drop db order1").code, Some(2));
    sandbox.run("drop db mine").ok();
    sandbox.run("compact db").ok();
    sandbox.run("check db").ok();
    assert_eq!(sandbox.state("db").unwrap(), before);
    let entries =
        |store| entaildb::Store::open(sandbox.path(store)).unwrap().storage().unwrap().entries;
    sandbox.run("load fresh example.tsv").ok();
    assert!(entries("db") <= entries("fresh") + 2, "only the words of the dropped layers are left");
}

#[test]
fn parquet_loads_back_and_a_damaged_file_is_an_error() {
    let sandbox = Sandbox::with_example();
    sandbox.shell("mkdir -p out/day=1; $entaildb dump db --format parquet > out/day=1/part-0.parquet; touch out/_SUCCESS out/.crc").ok();
    sandbox.run("load copy out").ok();
    sandbox.run("load copy out").ok().says("already loaded");
    assert_eq!(sandbox.rules("copy"), sandbox.rules("db"));
    sandbox
        .write("out/_temporary/0/part-1.parquet", "")
        .run("load copy out")
        .fails("has not finished");

    let bytes = std::fs::read(sandbox.path("out/day=1/part-0.parquet")).unwrap();
    sandbox.pipe("load cut -", &bytes[..bytes.len() - 9]).fails("cannot be read as Parquet");
    let mut store = entaildb::Store::open_or_create(sandbox.path("flipped")).unwrap();
    let refused = (0..bytes.len()).step_by(11).filter(|&at| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 0x55;
        store
            .load(
                [entaildb::files::Input::stream("flipped", std::io::Cursor::new(bytes))],
                &Default::default(),
            )
            .is_err()
    });
    assert!(refused.count() > 30);
}
