//! The English rulebook, and rulebooks of one's own.

use crate::import::imported;
use crate::support::Sandbox;

#[test]
fn a_class_its_conclusions_and_a_set_expand_to_rules() {
    let book = "\u{feff}# Dozing\r\nX slept = X dozed 50%\r\n\r\nX snored\n\tmeans X slept 80%\n  so X is not awake, 90%\none of: red, blue\n";
    assert_eq!(
        imported("rulebook", book),
        [
            "blue(subj=?x, !obj, !comp, ...) => not red(subj=?x, ...) 0.900",
            "doze(subj=?x, !obj, !comp, ...) => sleep(subj=?x, ...) 0.475",
            "not doze(subj=?x, !obj, !comp, ...) => not sleep(subj=?x, ...) 0.450",
            "red(subj=?x, !obj, !comp, ...) => not blue(subj=?x, ...) 0.900",
            "sleep(subj=?x, !obj, !comp, ...) => doze(subj=?x, ...) 0.810",
            "snore(subj=?x, !obj, !comp) => not awake(subj=?x) 0.900",
            "snore(subj=?x, !obj, !comp, ...) => doze(subj=?x, ...) 0.648",
            "snore(subj=?x, !obj, !comp, ...) => sleep(subj=?x, ...) 0.800",
        ]
    );
}

#[test]
fn a_conclusion_that_names_a_class_keeps_its_own_letters() {
    let rules = imported(
        "rulebook",
        "X defeated Y = X conquered Y\nX surrendered to Y\n  so Y defeated X 90%\n",
    );
    let expected = "surrender(subj=?x, to=?y, !obj, !comp) => conquer(subj=?y, obj=?x) 0.810";
    assert!(rules.iter().any(|rule| rule == expected), "{rules:#?}");
}

#[test]
fn a_bad_line_is_named_or_left_out_and_counted() {
    for (line, cause) in [
        ("X worked hard = X toiled", "`X worked hard` can never match"),
        ("X left = X left Y", "other letters"),
        ("so Y is tired 90%", "has a letter that `X slept` lacks"),
        ("so X is tired", "ends in its chance"),
        ("so X is tired 190%", "no percentage"),
        ("one of: red", "a set is"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("mine.txt", format!("X slept = X dozed\n{line}\n"));
        sandbox.run("import db rulebook mine.txt").fails("mine.txt, line 2").says(cause);
        assert!(!sandbox.path("db").exists());
    }
    let sandbox = Sandbox::new();
    sandbox
        .pipe("import db rulebook - --skip-bad", "X slept = X dozed\nX worked hard = X toiled\n")
        .ok()
        .says("left out 1 bad line");
}

#[test]
fn english_needs_no_file_and_no_parser_and_proves_only_what_is_likely() {
    let sandbox = Sandbox::new();
    sandbox.shell("ENTAILDB_PYTHON=./nothing $entaildb import db english").ok();
    sandbox.run("import db english").ok().says("already holds these rules");
    assert_eq!(sandbox.run("import db english more.txt").says("takes no file").code, Some(2));
    assert_eq!(sandbox.run("import db wordnet").says("name the files").code, Some(2));
    let pairs = [
        ("Acme acquired Zenith in May.", "Acme bought Zenith in May.", "entailment"),
        ("Jane bought a car from Mike.", "Mike sold a car to Jane.", "entailment"),
        ("Ann wrote Emma.", "Ann is the author of Emma.", "entailment"),
        ("Oslo is larger than Bergen.", "Bergen is smaller than Oslo.", "entailment"),
        ("Kim served as governor of Ohio.", "Kim is the governor of Ohio.", "unknown"),
        ("Jane bought a car from Mike.", "Jane sold a car to Mike.", "unknown"),
        ("Lena divorced Tom.", "Lena is married to Tom.", "contradiction"),
        ("Lena divorced Tom.", "Lena is not married to Tom.", "entailment"),
        ("Tom recovered from the flu.", "Tom has the flu.", "unknown"),
        ("Tom recovered from the flu.", "Tom had the flu.", "entailment"),
        ("Kim drank the milk.", "Kim ate the milk.", "unknown"),
        ("Kim ran a marathon.", "Kim managed a marathon.", "unknown"),
    ];
    let lines: String = pairs.iter().map(|(text, claim, _)| format!("{text}\t{claim}\n")).collect();
    let answers = sandbox.pipe("prove db --file - --json", lines).ok().json();
    let answers: Vec<_> = answers.iter().map(|line| line["answer"].as_str().unwrap()).collect();
    assert_eq!(answers, pairs.map(|(_, _, answer)| answer));
}
