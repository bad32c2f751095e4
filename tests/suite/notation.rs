//! Parsing, the canonical form and printing.

use entaildb::notation::{Problem, Signature};
use entaildb::{Clause, Pattern, Rule, Term};
use proptest::prelude::*;

use entaildb_naive::random::seeded;

fn canonical(antecedent: &str, consequent: &str) -> String {
    Rule::parse(antecedent, consequent).unwrap().to_string()
}

#[test]
fn all_spellings_of_a_rule_are_one_rule() {
    let expected = "not buy(subj=?x, obj=café au lait, iobj=?y, at=?z) => sell(subj=?z, to=?x)";
    for (antecedent, consequent) in [
        ("not buy(subj=?x, obj=café au lait, iobj=?y, at=?z)", "sell(subj=?z, to=?x)"),
        (
            " NOT  Buy ( at=?A,iobj = ?b , obj=CAFE\u{301}\u{a0} au lait,subj=?c, at=?a ) ",
            "sell(to=?C, subj=?a)",
        ),
    ] {
        assert_eq!(canonical(antecedent, consequent), expected);
    }
    assert_eq!(canonical("die()", "kick  the\tbucket"), "die => kick the bucket");
    assert_eq!(
        canonical("f(a=?d, b=?c, c=?b, d=?a)", "g(a=?a)"),
        "f(a=?x, b=?y, c=?z, d=?v4) => g(a=?v4)"
    );
    assert_eq!(canonical("f(obj=b, obj=?v, obj=a)", "g"), "f(obj=?x, obj=a, obj=b) => g");
}

#[test]
fn not_negates_only_when_a_head_follows_it() {
    for (text, negated, head) in [
        ("not", false, "not"),
        ("not (subj=a)", false, "not"),
        ("not not", true, "not"),
        ("notice", false, "notice"),
        (r"not\ bad", false, "not bad"),
        (r"not not\ bad", true, "not bad"),
    ] {
        let clause = Clause::parse(text).unwrap();
        assert_eq!((clause.negated, &*clause.head), (negated, head), "{text}");
    }
}

#[test]
fn output_stays_text_in_a_terminal_and_a_spreadsheet() {
    let words = Pattern::new("=cmd(\"a\",#1)")
        .with("-r", Term::constant("@\u{1b}[2J\t\u{202e}"))
        .with("?", Term::constant("+a-b"));
    let rule = Rule::new(words, Pattern::new("not so")).unwrap();
    assert_eq!(
        rule.to_string(),
        r#"\=cmd\(\"a\"\,\#1\)(\-r=\@\u{1b}[2j\u{9}\u{202e}, \?=\+a-b) => not\ so"#
    );
}

#[test]
fn errors_point_at_the_column() {
    for (text, column, problem) in [
        ("é(subj=a", 9, Problem::Expected("`)`")),
        ("f(a=b) c", 8, Problem::TrailingText),
        ("a,b", 2, Problem::Unexpected(',')),
        ("f(a=b=c)", 6, Problem::Unexpected('=')),
        ("?f", 1, Problem::Unexpected('?')),
        (r"f(a=b\c)", 6, Problem::BadEscape),
        (r"f(a=\u{41})", 5, Problem::BadEscape),
        (r"f\", 2, Problem::BadEscape),
        (r"f(a=\ )", 5, Problem::EmptyWord),
        ("f(a=?)", 6, Problem::EmptyWord),
        ("f(a=)", 5, Problem::Expected("a word after `=`")),
        ("not not f", 5, Problem::SecondNot),
        ("f(a=?x, a=?y)", 11, Problem::TwoVariablesInRole),
    ] {
        let error = Rule::parse(text, "g").unwrap_err();
        assert_eq!((error.column, error.problem), (column, problem), "{text}");
    }
    let error = Rule::parse("f(a=?x)", "g(a=?x, b=?y)").unwrap_err();
    assert_eq!((error.column, error.problem), (11, Problem::UnboundVariable));
    let error = Clause::parse("f(a=b, c=?x)").unwrap_err();
    assert_eq!((error.column, error.problem), (10, Problem::VariableInClause));
}

#[test]
fn a_signature_is_a_set_of_role_pairs() {
    let rule = Rule::parse("buy(subj=?x, obj=?y, from=?z, at=?w)", "sell(subj=?z, obj=?y, to=?x)")
        .unwrap();
    assert_eq!("from > subj,subj>to, obj>obj".parse(), Ok(Signature::of(&rule)));
    assert_eq!("".parse(), Ok(Signature::of(&Rule::parse("a(b=?x)", "c").unwrap())));
    for bad in ["subj", "subj>", "a>b>c", "a>b,", ">b"] {
        assert!(bad.parse::<Signature>().is_err(), "{bad}");
    }
}

const WORD: &str =
    r#"(not )?[a-cA-CİΣßé(),=\\?#"+@>; \-\t\n\x00\x1b\u{85}\u{a0}\u{301}\u{feff}語]{1,6}"#;

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_words_print_as_notation_that_reads_back(head in WORD, role in WORD, word in WORD, negated: bool) {
        let pattern = Pattern { negated, ..Pattern::new(head).with(role.clone(), Term::constant(word)).with(role, Term::Variable(9)) };
        match Rule::new(pattern.clone(), pattern) {
            Ok(rule) => {
                let text = rule.antecedent().to_string();
                prop_assert!(!text.contains(char::is_control));
                prop_assert_eq!(Rule::parse(&text, &text), Ok(rule));
            }
            Err(error) => prop_assert_eq!(error.problem, Problem::EmptyWord),
        }
    }

    #[test]
    fn any_text_parses_or_has_an_error_within_it(text in r"(not |[aé(),=\\? ]|u\{1b\}){0,12}") {
        match Rule::parse(&text, &text) {
            Ok(rule) => {
                let printed = rule.antecedent().to_string();
                prop_assert_eq!(Rule::parse(&printed, &printed), Ok(rule));
            }
            Err(error) => prop_assert!((1..=text.chars().count() + 1).contains(&error.column)),
        }
    }
}

#[test]
fn a_rule_with_distinct_and_long_words_reads_alike_however_it_is_spaced() {
    for length in [1, 15, 16, 17, 63, 64, 65, 1024, 1025] {
        let word = "w".repeat(length);
        for premise in [format!("{word}(subj=?x, obj={word})"), format!("a(b={word}É)")] {
            let [printed, spaced] = [" & distinct", "  &Distinct"].map(|mark| {
                let antecedent = premise.clone() + mark;
                entaildb::Rule::parse(&antecedent, "c").map(|rule| rule.to_string()).ok()
            });
            assert_eq!(printed, spaced, "{premise}");
            assert!(length > 65 || printed.is_some(), "{premise}");
            assert!(length <= 1024 || printed.is_none(), "{premise}");
        }
    }
}
