//! `--depth`, `...` and `!role`, through the command.

use crate::support::Sandbox;

const RULES: &str = "Buy(obj=?b, …, subj=?a)\tpurchase(..., subj=?a, obj=?b)\t0.9\n\
    purchase(subj=?x, obj=?y)\town(subj=?x, obj=?y)\t0.5\n\
    run( !OBJ ,subj=?x)\tmove(subj=?x)\t0.8\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.pipe("import db scored - --layer verbs", RULES).ok();
    sandbox
}

#[test]
fn a_deeper_query_explains_its_chains() {
    let ran =
        sandbox().run("query db 'buy(subj=Kim, obj=car, on=Friday)' --depth 2 --explain").ok();
    let lines: Vec<_> = ran.out.lines().map(str::trim).collect();
    assert_eq!(lines[0], "0.900  purchase(subj=Kim, obj=car, on=Friday)  verbs");
    assert_eq!(
        lines[3..],
        [
            "0.450  own(subj=Kim, obj=car)                  a chain of 2 rules",
            "by   buy(subj=?x, obj=?y, ...) => purchase(subj=?x, obj=?y, ...)  (verbs 0.900)",
            "then purchase(subj=?x, obj=?y) => own(subj=?x, obj=?y)  (verbs 0.500)"
        ]
    );
}

#[test]
fn chains_run_in_reverse_and_in_the_repl() {
    let sandbox = sandbox();
    let found =
        sandbox.run("query db 'own(subj=Kim, obj=car)' --depth 3 --reverse --json").ok().json();
    let last = &found[0]["entails"][1];
    assert_eq!((&last["clause"], &last["depth"]), (&"buy(subj=Kim, obj=car)".into(), &2.into()));
    assert!(
        sandbox.pipe("repl db", ":depth 2\nbuy(subj=Kim, obj=car)\n").ok().out.contains("own(")
    );
    sandbox.run("join db --order 2").ok().says("no counted rules").says("--depth");
}

#[test]
fn misplaced_marks_and_typed_variables_are_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        ("a(subj=?x, ...)\tb(subj=?x)", "must stand on both sides"),
        ("a(subj=?x)\tb(subj=?x, ...)", "must stand on both sides"),
        ("a(subj=?x)\tb(subj=?x, !obj)", "only in an antecedent"),
        ("a(obj=?x, !obj)\tb(subj=?x)", "both has this role and excludes it"),
        ("a(subj=?x:drug)\tb(subj=?x:drug)", "a type is a premise"),
    ] {
        sandbox.pipe("load db -", format!("{line}\t1\n")).fails(cause);
    }
    sandbox.pipe("load db -", "a(!obj=a)\train & b\t1\n").ok();
    assert_eq!(sandbox.rules("db"), ["a(!obj=a)\train & b\t1"]);
    sandbox.run("query db 'a(subj=Kim, ...)'").fails("not in a clause");
}

#[test]
fn a_file_with_typed_variables_can_still_be_subtracted() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", "a(subj=?x)\tb(subj=?x)\t3\n").ok();
    sandbox.pipe("load db - --subtract", "a(subj=?x:drug)\tb(subj=?x:drug)\t1\n").ok();
    assert_eq!(sandbox.rules("db"), ["a(subj=?x)\tb(subj=?x)\t2"]);
}

#[test]
fn an_empty_answer_hints_at_a_variable_that_lacks_its_question_mark() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", "buy(subj=X, obj=Y)\town(subj=X, obj=Y)\t3\n").ok();
    sandbox.run("query db 'buy(subj=Kim, obj=car)'").ok().says("`subj=X`").says("`subj=?x`");
}
