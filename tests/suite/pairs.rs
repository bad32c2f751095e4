//! Reading files of texts and hypotheses.

use std::io::{Cursor, Read};

use entaildb::text::{Label, Pair, PairFile, PairOptions, PairSet, Side};
use proptest::prelude::*;

use crate::sentences::parser;
use crate::support::{Sandbox, gzip, utf16};
use entaildb_naive::random::seeded;

fn read_with(bytes: impl AsRef<[u8]>, options: &PairOptions) -> entaildb::Result<PairSet> {
    let sandbox = Sandbox::new();
    parser().read_pairs(sandbox.write("pairs", bytes).path("pairs"), options)
}

fn read(bytes: impl AsRef<[u8]>) -> entaildb::Result<Vec<Pair>> {
    read_with(bytes, &PairOptions::default()).map(|set| set.pairs)
}

/// The sides of each row of a table, with no parsing. The stream gives a few bytes at a time.
fn sides(table: &str, options: &PairOptions) -> entaildb::Result<Vec<[String; 2]>> {
    let trickle = |stream: Box<dyn Read + Send>, bytes: &[u8]| -> Box<dyn Read + Send> {
        Box::new(stream.chain(Cursor::new(bytes.to_vec())))
    };
    let stream = table.as_bytes().chunks(7).fold(Box::new(std::io::empty()) as _, trickle);
    let (mut file, mut all) =
        (PairFile::open(entaildb::files::Input::stream("pairs", stream), options)?, Vec::new());
    while let Some(lines) = file.next_lines()? {
        for line in lines {
            all.extend(line.pair?);
        }
    }
    Ok(all)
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
        r#"<c><pair value="TRUE"><t>Al &amp; Bo<br/>left.<p>C<b>y</b> came.</p></t><h>Al left.</h></pair></c>"#,
        r#"{"uid": "u", "context": "Al & Bo left. Cy came.", "hypothesis": "Al left.", "label": "e"}"#,
        "label,hypothesis,premise\nentailment,Al left.,\"Al & Bo left.\r\nCy came.\"\n",
        "sentence1\tsentence2\tlabel1\tgold_label\nAl & Bo left. Cy came.\tAl left.\tneutral\tneutral\tentailment\n",
        "language\tgold_label\tsentence1\tsentence2\nde\tneutral\tGeh.\tLauf.\nen\tentailment\tAl & Bo left. Cy came.\tAl left.\n",
    ];
    for bytes in texts.map(Vec::from).into_iter().chain([gzip(plain), utf16(plain), parsed]) {
        assert_eq!(summary(bytes), ["Al & Bo left. Cy came. | Al left. | entailment"]);
    }
    assert_eq!(summary("Go.\tStay.\tn\nGo.\tRun.\te\n")[0], "Go. | Stay. | neutral");
    let latin = b"<?xml version='1.0' encoding='ISO-8859-1'?><c><pair value='NO'><t>Ren\xe9.</t><h>Go.</h></pair></c>";
    assert_eq!(summary(latin), ["René. | Go. | not_entailment"]);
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
        ("Go.\tStay.\t1\n", "label_names"),
        ("premise,hypothesis\n\"Go.,Stay.\nRun.,Sit.\n", "not closed"),
        ("premise,hypothesis\nGo, Al.,Stay.\n", "expected 2 columns"),
        ("<c><pair><t>Go.</t><h/></pair></c>", "the hypothesis is empty"),
        ("Go.\tStay.\tperhaps\n", "unknown label `perhaps`"),
        ("Go.\t\tyes\n", "the hypothesis is empty"),
        (r#"{"premise": "Go."}"#, "expected a premise and a hypothesis"),
        (&format!("{}\tGo.\tyes\n", "go ".repeat(5001)), "limit of 5000 words"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn any_table_that_a_spreadsheet_saves_reads_back() {
    let cell = "[ab][ab ,;\"\n]{0,6}|\"[ab][ab\"]{0,3}";
    let table = (prop::collection::vec([cell, cell], 1..5), prop::sample::select(&b"\t,;"[..]));
    proptest::test_runner::TestRunner::new(seeded(300))
        .run(&table, |(rows, separator)| {
            let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
            writer.write_record(["premise", "hypothesis"]).unwrap();
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let saved = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            prop_assert_eq!(sides(&saved, &PairOptions::default()).unwrap(), rows);
            Ok(())
        })
        .unwrap();
}

#[test]
fn stray_quotes_in_a_published_table_are_text() {
    let rows = [
        ["\"Al left.", "Bo came.\""],
        ["Go.", "\"Stay"],
        ["\"Hi,\" he said.", "Sit.\""],
        ["Run.", "\"Up"],
    ];
    for header in ["", "premise\thypothesis\tlabel\n"] {
        let table: String = rows.iter().map(|row| row.join("\t") + "\tyes\n").collect();
        assert_eq!(sides(&format!("{header}{table}"), &PairOptions::default()).unwrap(), rows);
    }
}

#[test]
fn only_a_flag_swaps_the_sides() {
    let first = |side| PairOptions { first: Some(side), ..PairOptions::default() };
    for triples in
        ["Al,rests in,Rome\tAl,sleeps in,Rome\tTRUE\n", "Al, rests in, Rome\tAl, sleeps in, Rome\n"]
    {
        let refusal = sides(triples, &PairOptions::default()).unwrap_err();
        assert!(refusal.to_string().contains("`hypothesis_first`"));
        assert!(sides(triples, &first(Side::Hypothesis)).unwrap()[0][0].contains(" sleeps in "));
        assert!(sides(triples, &first(Side::Premise)).unwrap()[0][0].contains(" rests in "));
    }
    let sums = ["It cost 1,000,000 or more", "It cost 2,500,000"];
    assert_eq!(sides(&(sums.join("\t") + "\tFalse"), &PairOptions::default()).unwrap(), [sums]);
}

#[test]
fn numbered_labels_take_the_names_given() {
    let label_names = vec![Label::CONTRADICTION, Label::ENTAILMENT];
    let options = PairOptions { label_names, skip_bad: true, ..PairOptions::default() };
    let set = read_with(
        ["1", "0.0", "-1", "2"].map(|label| format!("Go.\tStay.\t{label}\n")).concat(),
        &options,
    )
    .unwrap();
    let labels: Vec<_> = set.pairs.iter().map(|pair| pair.label).collect();
    assert_eq!(
        (labels, set.bad),
        (vec![Some(Label::ENTAILMENT), Some(Label::CONTRADICTION), None], 1)
    );
}

#[test]
fn the_limit_on_words_does_not_count_punctuation() {
    let words = |count: usize| "Go, Al. ".repeat(count / 2);
    let parsed = parser().parse_pairs(&[["Go.", &words(500)], ["Go.", &words(502)]]).unwrap();
    assert!(parsed[0].is_ok());
    assert!(parsed[1].as_ref().unwrap_err().to_string().contains("500 words, with 502"));
}

#[test]
fn commands_count_the_pairs_that_they_leave_out() {
    let sandbox = Sandbox::with_example();
    sandbox.write(
        "pairs",
        "premise\thypothesis\tlabel\nGo.\tGo.\tyes\nGo.\tRun.\nGo.\nGo.\tSit.\tperhaps\n",
    );
    let ran = sandbox.run("rte eval db pairs --with prove --skip-bad").ok();
    ran.says("left out 2 bad pairs").says("left out 1 pair with no label");

    sandbox.write("asked", "hypothesis,premise\nsleep(subj=Al),snore(subj=Al)\nbad(,b\n");
    let answers = sandbox.run("score db --file asked --json").fails("asked, line 3").json();
    assert!(
        answers.len() == 2
            && answers[0]["score"].as_f64() > Some(0.7)
            && answers[1]["error"].is_string()
    );
    let kept =
        sandbox.run("score db --file asked --skip-bad --json").ok().says("left out 1 bad pair");
    assert_eq!(kept.json(), answers[..1]);
    assert_eq!(
        sandbox.pipe("score db --file -", "a\ta\n\nb\tb\n").ok().out,
        "1.000\n0.000\n1.000\n"
    );
    let parsed = "# pair = 1\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n";
    sandbox.pipe("score db --file -", parsed).fails("the pairs must be a table");
}
