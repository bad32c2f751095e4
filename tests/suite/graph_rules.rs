//! The rules of AnyBURL and AMIE. The samples are made up, in the real layouts.

use crate::import::imported;
use crate::support::Sandbox;

const ANYBURL: &str = "7\t6\t0.86\tspeaks(X,Y) <= lives(X,A), language(A,Y)\n\
    15\t10\t0.67\tspeaks(X,French) <= lives(X,Paris,_(city))\n\
    95\t50\t0.53\tspeaks(X,English) <= lives(X,A)\n\
    5\t5\t1.0\tlikes(X,me_myself_i) <= praises(me_myself_i,X)\n\
    900\t400\t0.44\tspeaks(X,English) <= \n";

#[test]
fn anyburls_rules_are_scored_as_it_applies_them() {
    let expected = [
        "lives(subj=?x, obj=?y) & distinct => speaks(subj=?x, obj=English) 0.050",
        "lives(subj=?x, obj=?y) & language(subj=?y, obj=?z) & distinct => speaks(subj=?x, obj=?z) 0.500",
        r"lives(subj=?x, obj=Paris\,_\(city\)) & distinct => speaks(subj=?x, obj=French) 0.500",
        "praises(subj=?x, obj=?x) & distinct => likes(subj=?x, obj=?x) 0.500",
    ];
    assert_eq!(imported("anyburl", ANYBURL), expected);
    let sandbox = Sandbox::new();
    sandbox.pipe("import db anyburl -", ANYBURL).ok().says("passed over 1 line with no body");
    sandbox
        .shell("$entaildb dump db --layer anyburl | $entaildb import db scored - --layer anyburl")
        .ok()
        .says("nothing changed");
    assert_eq!(sandbox.run("query db 'lives(subj=Al, obj=English)'").ok().out, "");
    assert_eq!(sandbox.run("query db 'lives(subj=Al, obj=Rome)'").ok().out.lines().count(), 1);
}

#[test]
fn amies_rules_are_found_in_its_log() {
    let output = "Loaded 9 facts in 1.38 s\nStarting the mining phase... Using 2 threads\n\
        Rule\tHead Coverage\tPositive Examples\tStd Confidence\tPca Confidence\n\
        ?b  spouse  ?a   => ?a  spouse  ?b\t0.9\t12\t0.8\t0,95\n\
        ?a  <http://e.org/bornIn>  ?f  ?f  in  New York   => ?a  citizen  USA\t0.1\t3\t0.2\t0.25\n\
        Mining done in 1 s\n2 rules mined.\n";
    let expected = [
        "in(subj=?x, obj=New York) & http://e.org/bornIn(subj=?y, obj=?x) => citizen(subj=?y, obj=USA) 0.250",
        "spouse(subj=?x, obj=?y) => spouse(subj=?y, obj=?x) 0.950",
    ];
    assert_eq!(imported("amie", output), expected);
}

#[test]
fn another_tools_file_is_refused() {
    let sandbox = Sandbox::new();
    for (kind, file, cause) in [
        ("anyburl", "?a  r  ?b   => ?a  s  ?b\t0.1\t0.2\t0.3\n", "expected AnyBURL's"),
        (
            "anyburl",
            "7\t6\t0.86\tspeaks(X,Y) <= lives(X,A), langu",
            "is not a relation with two arguments",
        ),
        ("anyburl", "7\t9\t0.86\ta(X,Y) <= b(X,Y)", "correct predictions must be"),
        ("amie", ANYBURL, "as amie it gives no rules"),
        ("amie", "?a  r  ?b   => ?a  s  ?b\t0.1\n", "no PCA confidence"),
    ] {
        sandbox.pipe(&format!("import db {kind} -"), file).fails(cause);
    }
}
