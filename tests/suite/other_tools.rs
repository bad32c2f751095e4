//! Files as other tools write them. The samples are made up, in the real layouts.

use std::io::Write;

use crate::import::imported;
use crate::support::Sandbox;

#[test]
fn a_long_zstd_window_is_read_as_far_as_the_memory_allows() {
    let compressed = |comment_mebibytes: usize| {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(31).unwrap();
        let comments = format!("#{}\n", "x".repeat(1022)).repeat(1024);
        encoder.write_all(b"a\tb\t3\n").unwrap();
        (0..comment_mebibytes).for_each(|_| encoder.write_all(comments.as_bytes()).unwrap());
        encoder.finish().unwrap()
    };
    let sandbox = Sandbox::new();
    sandbox.write("short", compressed(0)).run("load db short --memory 16MiB").ok();
    sandbox
        .write("long", compressed(130))
        .run("load db long --memory 16MiB")
        .fails("raise --memory");
    sandbox.run("load db long --memory 1GiB").ok();
    assert_eq!(sandbox.rules("db"), ["a\tb\t6"]);
}

#[test]
fn pandas_row_numbers_are_no_column_and_a_count_in_a_folders_name_is_not_lost() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", ",antecedent,consequent\n0,a,b\n1,a,b\n").ok();
    assert_eq!(sandbox.rules("db"), ["a\tb\t2"]);
    sandbox
        .write("count=7/part.tsv", "a\tb\n")
        .run("load db count=7/part.tsv")
        .fails("folder's name");
}

#[test]
fn moses_markup_is_undone_and_its_other_tables_are_named() {
    let line = |target: &str| format!("x ||| {target} ||| 0.8 0.1 0.75 0.2 ||| 0-0\n");
    for (marked, plain) in [
        ("big|JJ house|NN|x", "big house"),
        ("well @-@ known", "well-known"),
        ("hou@@ se", "house"),
        ("a &#124; b@c", "a | b@c"),
    ] {
        assert_eq!(
            imported("moses", &(line(marked) + &line("hou@@"))),
            [format!("x => {plain} 0.750")]
        );
    }
    assert_eq!(imported("moses", "x ||| y ||| 0.4 ||| |||\n"), ["x => y 0.400"]);
    for (table, flags, cause) in [
        ("x [X] ||| y [X] ||| 0.8 0.1 0.75 0.2\n".to_owned(), "--skip-bad", "hierarchical"),
        ("x ||| y ||| 0.6 0.2 0.2 0.1 0.1 0.8\n".to_owned(), "", "reordering"),
        ("x ||| y ||| 0.6 0.4 0.3 0.7\n".repeat(10), "", "reordering"),
        (line("y") + "x ||| z ||| 0.8", "", "line 2"),
        ("x ||| y ||| 0.4\n".to_owned(), "--pivot", "both probabilities"),
    ] {
        Sandbox::new().pipe(&format!("import db moses - {flags}"), table).fails(cause);
    }
}

#[test]
fn open_english_wordnets_inverse_pointers_and_frameless_verbs_are_read_rightly() {
    let sandbox = Sandbox::new();
    for part in ["noun", "verb", "adj", "adv"] {
        sandbox.write(&format!("wn/data.{part}"), "").write(&format!("wn/index.{part}"), "");
    }
    let verbs = "\u{feff}00000001 29 v 01 limp 0 002 * 00000002 v 0000 ! 00000009 a 0000 | x\r\n\
                 00000002 29 v 01 walk 0 002 *^ 00000001 v 0000 >^ 00000001 v 0000 01 + 02 00 | y\r\n";
    sandbox.write("wn/data.verb", verbs).run("import db wordnet wn").ok();
    let dump = sandbox.run("dump db --layer wordnet").ok().out;
    assert_eq!(
        dump.lines().skip(1).collect::<Vec<_>>(),
        ["limp(subj=?x, !obj)\twalk(subj=?x)\t0.49"]
    );
}

#[test]
fn every_conll_form_gives_the_same_rule_or_names_what_it_lacks() {
    let mine = |comment: &str, subject: &str, verb: &str| {
        let sentence =
            |lemma| format!("{subject}\n{}\n\n", verb.replace('%', lemma)).replace(' ', "\t");
        Sandbox::new()
            .pipe("mine --out - -", format!("{comment}{}{}", sentence("nap"), sentence("doze")))
    };
    for (comment, subject, verb) in [
        ("", "1 Al Al NNP NNP _ 2 nsubj _ _", "2 %s % VBZ VBZ _ 0 root _ _"),
        ("", "1 Al Al N NNP _ 2 nsubj 2 nsubj", "2 %s % V VBZ _ 0 root 0 root"),
        ("", "1 Al Al NNP PERSON 2 nsubj", "2 %s % VBZ O 0 ROOT"),
        (
            "# global.columns = ID FORM PARSEME:MWE DEPREL UPOS HEAD\n",
            "1 Al * nsubj PROPN 2",
            "2 % * root VERB 0",
        ),
    ] {
        assert!(
            mine(comment, subject, verb).ok().out.ends_with("nap(subj=?x)\tdoze(subj=?x)\t1\n")
        );
    }
    for (comment, subject, verb, cause) in [
        ("", "1 Al Al PROPN NE _ 2 sb _ _", "2 % % VERB VVFIN _ 0 ROOT _ _", "label `sb`"),
        ("", "1 Al Al PROPN NNP _ 0 _ _ _", "2 % % VERB VBZ _ 1 _ _ _", "never parsed"),
        ("", "1 Al Al _ _ _ 2 nsubj _ _", "2 % % _ _ _ 0 root _ _", "no parts of speech"),
        ("", "1 Al PROPN 2 nsubj", "2 % VERB 0 root", "global.columns"),
        ("# global.columns = ID FORM UPOS\n", "1 Al PROPN", "2 % VERB", "HEAD"),
    ] {
        mine(comment, subject, verb).fails(cause);
    }
}
