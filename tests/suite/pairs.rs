//! Reading files of texts and hypotheses.

use entaildb::Pair;

use crate::sentences::parser;
use crate::support::{Sandbox, gzip};

fn read(bytes: impl AsRef<[u8]>) -> entaildb::Result<Vec<Pair>> {
    let sandbox = Sandbox::new();
    parser().read_pairs(sandbox.write("pairs", bytes).path("pairs"), None)
}

fn summary(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let text =
        |trees: &[entaildb::Tree]| trees.iter().map(|it| it.text()).collect::<Vec<_>>().join(" ");
    let line = |it: &Pair| {
        format!("{} | {} | {}", text(&it.text), text(&it.hypothesis), it.label.unwrap())
    };
    read(bytes).unwrap().iter().map(line).collect()
}

#[test]
fn every_format_gives_the_same_pair() {
    let plain = "Al & Bo left. Cy came.\tAl left.\tentailment\n";
    let mut parsed = Vec::new();
    read(plain).unwrap()[0].write_conllu(&mut parsed).unwrap();
    let texts = [
        plain,
        "\u{feff}Al & Bo left. Cy came.\t\"Al left.\"\tYES\r\n\r\n",
        "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment\n1\tAl & Bo left. Cy came.\tAl left.\t4.5\tENTAILMENT\n",
        "Our pairs;;\nLabel;Hypothesis;Premise\n;;\ntrue;Al left.;Al & Bo left. Cy came.\n",
        r#"{"gold_label": "entailment", "sentence1": "Al & Bo left. Cy came.", "sentence2": "Al left."}"#,
        r#"<?xml version="1.0"?><!DOCTYPE c SYSTEM "absent.dtd"><c><pair id="1" value="TRUE"><t>Al &amp; Bo left. Cy came.</t><h>Al left.</h></pair></c>"#,
        r#"<c><problem fracas_answer="yes"><p>Al &#38; Bo left.</p><p>Cy came.</p><q>Did Al leave?</q><h>Al left.</h></problem></c>"#,
    ];
    for bytes in texts.map(Vec::from).into_iter().chain([gzip(plain), parsed]) {
        assert_eq!(summary(bytes), ["Al & Bo left. Cy came. | Al left. | entailment"]);
    }
    assert_eq!(
        summary("Al,rests in,Rome\tAl,sleeps in,Rome\tTrue\n"),
        ["Al sleeps in Rome. | Al rests in Rome. | entailment"]
    );
    assert_eq!(summary("Go.\tStay.\tno\n")[0], "Go. | Stay. | not_entailment");
    assert_eq!(summary("Go.\tStay.\tno\nGo.\tRun.\tunknown\n")[0], "Go. | Stay. | contradiction");
}

#[test]
fn a_bad_file_is_refused_with_its_cause_and_no_entity_is_fetched() {
    let sandbox = Sandbox::new();
    let secret = sandbox.write("secret", "Al left.").path("secret");
    let entity = format!(
        r#"<!DOCTYPE c [<!ENTITY x SYSTEM "{}">]><c><pair><t>&x;</t><h>Go.</h></pair></c>"#,
        secret.display()
    );
    for (text, cause) in [
        (&entity[..], "no DTD is read"),
        ("<c><pair><t>Go.</t>", "cut off"),
        ("Go.\tStay.\tyes\nGo.\n", "line 2"),
        ("Go.\tStay.\t1\n", "ambiguous"),
        ("Go.\tStay.\tperhaps\n", "unknown label `perhaps`"),
        ("Go.\t\tyes\n", "the hypothesis is empty"),
        (r#"{"premise": "Go."}"#, "expected a premise and a hypothesis"),
        (&format!("{}\tGo.\tyes\n", "go ".repeat(5001)), "limit of 5000 words"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
