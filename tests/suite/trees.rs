//! Reading trees, and the clauses that they give. Nothing here needs the parser.

use entaildb::{Parser, TextOptions};
use entaildb_naive::trees::conllu;

use crate::support::{Sandbox, gzip};

fn clauses(words: &str) -> String {
    let trees = Parser::new(&TextOptions::default()).unwrap().read(&conllu(words)).unwrap();
    let clauses: Vec<_> = trees[0].statements().iter().map(|it| it.clause.to_string()).collect();
    clauses.join("; ")
}

#[test]
fn both_label_sets_give_the_same_clauses() {
    for (expected, universal, spacy) in [
        (
            "read(subj=I, about=it)",
            "I/PRON/2/nsubj read/VERB/0/root about/ADP/4/case it/PRON/2/obl",
            "I/PRON/2/nsubj read/VERB/0/ROOT about/ADP/2/prep it/PRON/3/pobj",
        ),
        (
            "not author(subj=Kim, of=book)",
            "Kim/PROPN/4/nsubj is:be/AUX/4/cop not/PART/4/advmod author/NOUN/0/root of/ADP/6/case books:book/NOUN/4/nmod",
            "Kim/PROPN/2/nsubj is:be/AUX/0/ROOT not/PART/2/neg author/NOUN/2/attr of/ADP/4/prep books:book/NOUN/5/pobj",
        ),
        (
            "be(subj=Kim, out of=town)",
            "Kim/PROPN/5/nsubj is:be/AUX/5/cop out/ADP/5/case of/ADP/5/case town/NOUN/0/root",
            "Kim/PROPN/2/nsubj is:be/AUX/0/ROOT out/ADP/2/prep of/ADP/3/prep town/NOUN/4/pobj",
        ),
        (
            "give up(subj=Ann Lee, obj=it)",
            "it/PRON/3/nsubj:pass was:be/AUX/3/aux:pass given:give/VERB/0/root up/ADP/3/compound:prt by/ADP/6/case Ann/PROPN/3/obl:agent Lee/PROPN/6/flat",
            "it/PRON/3/nsubjpass was:be/AUX/3/auxpass given:give/VERB/0/ROOT up/ADP/3/prt by/ADP/3/agent Ann/PROPN/7/compound Lee/PROPN/5/pobj",
        ),
        (
            "come(subj=Al); sit(subj=Bo); eat(subj=Bo)",
            "Al/PROPN/2/nsubj came:come/VERB/0/root Bo/PROPN/4/nsubj sat:sit/VERB/2/conj and/CCONJ/6/cc ate:eat/VERB/2/conj",
            "Al/PROPN/2/nsubj came:come/VERB/0/ROOT Bo/PROPN/4/nsubj sat:sit/VERB/2/conj and/CCONJ/4/cc ate:eat/VERB/4/conj",
        ),
        (
            "not sleep(subj=man); pay(subj=man, iobj=he)",
            "men:man/NOUN/5/nsubj who/PRON/4/nsubj never/ADV/4/advmod sleep/VERB/1/acl:relcl pay/VERB/0/root him/PRON/5/iobj",
            "men:man/NOUN/5/nsubj who/PRON/4/nsubj never/ADV/4/neg sleep/VERB/1/relcl pay/VERB/0/ROOT him/PRON/5/dative",
        ),
    ] {
        assert_eq!([clauses(universal), clauses(spacy)], [expected; 2]);
    }
}

#[test]
fn other_languages_work_from_their_features() {
    let french = "il/PRON/3/nsubj ne/ADV/3/advmod/Polarity=Neg dort:dormir/VERB/0/root pas/ADV/3/advmod/Polarity=Neg";
    assert_eq!(clauses(french), "not dormir(subj=il)");
    let german = "Uta/PROPN/2/nsubj wäscht:waschen/VERB/0/root sich/PRON/2/obj/Reflex=Yes";
    assert_eq!(clauses(german), "waschen(subj=Uta, obj=Uta)");
    let japanese = "猫/NOUN/5/nsubj が/ADP/1/case 庭/NOUN/5/obl で/ADP/3/case 寝:寝る/VERB/0/root ない/AUX/5/aux/Polarity=Neg";
    assert_eq!(clauses(japanese), "not 寝る(subj=猫, で=庭)");

    let sandbox = Sandbox::new();
    sandbox.write("de", "negator: nie\n").write("bad", "# lists\nnegater: nie\n");
    sandbox.write("trees", conllu("er/PRON/2/nsubj schläft/VERB/0/root nie/ADV/2/advmod"));
    assert!(
        sandbox.run("tree --file trees --words de").ok().out.ends_with("\nnot schläft(subj=er)\n")
    );
    sandbox
        .run("tree --file trees --words bad")
        .fails("line 2, column 1: there is no class `negater`");
}

fn mined(bytes: impl AsRef<[u8]>, flags: &str) -> crate::support::Ran {
    Sandbox::new().write("in", bytes).run(&format!("mine --out - in {flags}"))
}

const SLEEPS: &str =
    "Kim/PROPN/2/nsubj snores:snore/VERB/0/root and/CCONJ/4/cc sleeps:sleep/VERB/2/conj";
const RULE: &str = "antecedent\tconsequent\tcount\nsnore(subj=?x)\tsleep(subj=?x)\t1\n";

#[test]
fn files_as_they_are_really_saved_give_the_same_rules() {
    let clean = conllu(SLEEPS);
    let extra =
        |line: &str| clean.replace("3\tand", &format!("{line}\t_\t_\t_\t_\t_\t_\t_\t_\n3\tand"));
    let utf16: Vec<_> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.trim_end().to_owned(),
        format!("\u{feff}# text = x\n{clean}\n \n\n").replace('\n', "\r\n"),
        extra("3-4\tandsleeps"),
        extra("2.1\t_"),
        clean.replace("Kim\tKim", "Kim Lee\t_"),
        clean.replace("Kim\tKim", "_\t_"),
        clean.replace("\n\n", "\n5\t.\t.\tPUNCT\t_\t_\t0\troot\t_\t_\n# sent_id = 2\n1\tOh\t_\tINTJ\t_\t_\t0\troot\t_\t_"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([gzip(&clean), utf16]) {
        assert_eq!(mined(&bytes, "").ok().out, RULE, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_broken_tree_is_named_or_left_out() {
    let clean = conllu(SLEEPS);
    for (broken, message) in [
        (clean.replace('\t', "  "), "line 1, column 1: its columns are separated by spaces"),
        (
            clean.replace("\t2\tnsubj", "\t_\t_"),
            "line 1, column 21: the word has no head: this text was tagged, but never parsed",
        ),
        (clean.replace("\t0\troot", "\t4\troot"), "line 2, column 1: the heads make a cycle"),
        (
            clean.replace("\t4\tcc", "\t9\tcc"),
            "line 3, column 1: the word's head is not in its sentence",
        ),
        (clean.replace("3\tand", "7\tand"), "line 3, column 1: expected word 3, not `7`"),
        (
            clean.replace("\tcc\t_\t_", "\tcc"),
            "line 3, column 1: expected 10 columns separated by tabs, found 8",
        ),
        (clean.replace("\tand\tand", "\t\0\tand"), "line 3, column 3: a NUL byte"),
    ] {
        mined(broken.clone() + &clean, "").fails(message);
        assert_eq!(
            mined(broken + &clean, "--skip-bad").ok().says("left out 1 bad sentence").out,
            RULE
        );
    }
    mined("1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n".repeat(200_000), "--skip-bad")
        .fails("limit of 4 MiB");
}

#[test]
fn minipars_trees_are_read_with_their_empty_nodes() {
    let nodes = [
        "> (",
        "E0|(()|fin|C|*|",
        "1|(cars|car|N|3|s|(gov sell)",
        "2|(were|be|be|3|be|(gov sell)",
        "3|(sold|sell|V|E0|i|(gov fin)",
        "E1|(()|car|N|3|obj|(gov sell)|(antecedent 1)",
        "4|(by|~|Prep|3|by-subj|(gov sell)",
        "5|(Mike|~|N|4|pcomp-n|(gov by)",
        "6|(In|~|Prep|E0|mod|(gov fin)",
        "7|(town|~|N|6|pcomp-n|(gov in)",
        ")",
        "(",
        "1|(Mike|~|N|3|s|(gov rich)",
        "2|(never|~|A|3|amod|(gov be)",
        "3|(is|be|VBE|*|",
        "4|(poor|~|A|3|pred|(gov be)",
        ")",
    ];
    let text: String = nodes
        .map(
            |it| if it.contains('|') { it.replace('|', "\t") + "\t)\n" } else { format!("{it}\n") },
        )
        .concat();
    assert!(
        mined(&text, "")
            .ok()
            .out
            .ends_with("\nsell(subj=?x, obj=car, in=town)\tnot poor(subj=?x)\t1\n")
    );
    mined(text.replace("\t6\tpcomp", "\t66\tpcomp"), "")
        .fails("line 10, column 1: the word's head is not");
}

#[test]
fn a_drawing_keeps_words_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("in", conllu("\"];x\u{1b}[2J/PROPN/2/nsubj sleeps:sleep/VERB/0/root"));
    let text = sandbox.run("tree --file in").ok().out;
    assert!(
        text.starts_with(
            "Parsed:\nsleeps\n└─ nsubj: \"];x\\u{1b}[2J\n\nSimplified:\nsleep\n└─ subj: "
        ),
        "{text}"
    );
    assert!(
        sandbox
            .run("tree --file in --format dot")
            .ok()
            .out
            .contains(r#"[label="\"];x\\u{1b}[2J"];"#)
    );
}
