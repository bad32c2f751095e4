//! Rule and query files as people and their programs save them.

use crate::support::{BUY, Ran, Sandbox, gzip};

const CLEAN: &str = "café(subj=?x, obj=?y)\tdrink(subj=?x)\t12\nkick the bucket\tdie\t1000\n";
const QUOTED: &str = "\"café(subj=?x, obj=?y)\"";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn load(bytes: impl AsRef<[u8]>, flags: &str) -> (Sandbox, Ran) {
    let sandbox = Sandbox::new();
    let ran = sandbox.write("rules", bytes).run(&format!("load db rules {flags}"));
    (sandbox, ran)
}

#[track_caller]
fn reads_as_clean(bytes: impl AsRef<[u8]>, flags: &str) {
    let (sandbox, ran) = load(bytes, flags);
    ran.ok();
    assert_eq!(sandbox.rules("db"), CLEAN.lines().collect::<Vec<_>>());
}

#[track_caller]
fn is_refused(bytes: impl AsRef<[u8]>, message: &str) {
    let (sandbox, ran) = load(bytes, "");
    ran.fails(message);
    assert!(!sandbox.path("db").exists());
}

#[test]
fn separators_headers_and_quoting_do_not_matter() {
    let header = "antecedent\tconsequent\tcount\n";
    for text in [
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\t', ";"),
        CLEAN.replace('\t', " \t "),
        CLEAN.replace('\n', "\t\t\n\t\t\n\n  \n"),
        CLEAN.to_uppercase().replace('É', "E\u{301}").replace("12", "12.0").replace("1000", "1E+03"),
        format!("{QUOTED},drink(subj=?x),12\n,,\nkick the bucket, die, 1000\n"),
        format!("Rules we mined, in 2026\n\n# by script\n{header}{CLEAN}"),
        format!("sep=;\nTitle;;\nCOUNT; Consequent ;Antecedent;\n12;drink(subj=?x);{QUOTED};\n1000;die;kick the bucket;\n"),
        format!("# {header}{CLEAN}"),
        format!("Part\n{header}{}", CLEAN.replacen('\n', &format!("\n\u{feff}Part\n{header}"), 1)),
        // pandas and R, with their index columns.
        format!(",antecedent,consequent,count\n0,{QUOTED},drink(subj=?x),12.0\n1,kick the bucket,die,1000.0\n"),
        format!("\"\",\"antecedent\",\"consequent\",\"count\",\"note\"\n\"1\",{QUOTED},\"drink(subj=?x)\",12,\"a \"\"b\"\"\"\n\"2\",\"kick the bucket\",\"die\",1e+03,\n"),
        r#"{"Count": 12, "ANTECEDENT": "caf\u00e9(subj=?x, obj=?y)", "consequent": "drink(subj=?x)", "note": [1]}

           {"antecedent":"kick the bucket","consequent":"die","count":"1000"}"#.to_owned(),
    ] {
        reads_as_clean(text, "");
    }
}

#[test]
fn line_ends_encodings_and_compression_do_not_matter() {
    let (first, second) = CLEAN.split_at(CLEAN.find("bucket").unwrap());
    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    for bytes in [
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.replace('\n', "\r\r\n").into_bytes(),
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        gzip(utf16(&marked, u16::to_be_bytes)),
        [gzip(first), gzip(""), gzip(second)].concat(),
        [first, second].map(|part| zstd::encode_all(part.as_bytes(), 1).unwrap()).concat(),
    ] {
        reads_as_clean(bytes, "");
    }
    let latin: Vec<_> = CLEAN.chars().map(|c| c as u8).collect();
    reads_as_clean(&latin, "--encoding latin-1");
    reads_as_clean(utf16(CLEAN, u16::to_le_bytes), "--encoding utf-16le");
    is_refused(&latin, "line 1, column 4: bytes that do not decode");
    is_refused(utf16("a\tb\n", u16::to_le_bytes), "UTF-16");
    load(b"a\tb\n\x82\xff\tc\n", "--encoding shift_jis").1.fails("line 2, column 1");
}

#[test]
fn lines_that_straddle_reads_are_whole_and_numbered_rightly() {
    let text = crate::support::many_rules(0, 30_000).replace("(subj=?x)", "é(subj=?x)");
    let (plain, _) = load(&text, "");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [windows.clone().into_bytes(), utf16(&windows, u16::to_le_bytes)] {
        let sandbox = Sandbox::new();
        sandbox.pipe("load db -", bytes).ok();
        assert_eq!(sandbox.rules("db"), plain.rules("db"));
    }
    is_refused(format!("{windows}a(\tb\t1\r\n{text}b(\tc\t1\n"), "line 30001, column 3");
}

#[test]
fn a_count_column_is_named_or_absent() {
    let weighted = format!("antecedent\tconsequent\tFreq\n{CLEAN}");
    is_refused(&weighted, "--count-column");
    is_refused(r#"{"antecedent":"a","consequent":"b","freq":3}"#, "--count-column");
    reads_as_clean(&weighted, "--count-column freq");
    load(&weighted, "--count-column n").1.fails("no column is named `n`");
    for (text, flags) in [
        ("a\tb\na\tb\n", ""),
        ("consequent,antecedent\nb,a\nb,a", ""),
        ("antecedent;consequent;n\na;b;7\na;b;x\n", "--count-column none"),
    ] {
        assert_eq!(load(text, flags).0.rules("db"), ["a\tb\t2"]);
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_cause() {
    for (text, message) in [
        ("a\tb\t1\nc\td(e)\t1\n", "rules, line 2, column 6: expected `=`"),
        ("a\tb\t1,234\n", "column 5: the count `1,234` is ambiguous"),
        ("a;b;1,5\n", "fractional"),
        ("Consequent,count\nb,3\n", "no `antecedent` column"),
        ("a\tb\t1\nc\t\t2\n", "column 3: the consequent is empty"),
        ("a\tb\t\n", "the count is empty"),
        ("a\tb\t1\tnote\n", "expected 3 columns separated by tabs, found 4"),
        ("a\tb\nc\td\t5\n", "line 2, column 5: expected 2 columns"),
        ("a\tb\t5\nc\td\n", "line 2, column 4: expected 3 columns"),
        ("a(subj=?x)   b(subj=?x)   3\n", "spaces do not separate columns"),
        ("a(subj=?x, obj=?y),b,3\n", "put quotes around a pattern"),
        ("\"a\nb\",c,1\n", "cannot span lines"),
        ("\"\\\"\"a\\\"\"(\",b,1\n", "line 1, column 10"),
        (
            "a\tb\t1\nantecedent\tconsequent\tcount\nc\td\t1\n",
            "line 1, column 1: this line stands above the header",
        ),
        (
            "antecedent\tconsequent\na\tb\nconsequent\tantecedent\nb\ta\n",
            "line 3, column 1: this header differs",
        ),
        ("antecedent\tconsequent\n\"1\"\ta\tb\n", "expected 2 columns"),
        ("antecedent\tconsequent\tcount\tCount\n", "two columns are named `count`"),
        (
            "{\"antecedent\":\"a\",\"consequent\":\"b\"}\n{\"antecedent\":\"a\",\"consequent\":\"b\",\"count\":2}",
            "the first has none",
        ),
        ("{\"antecedent\":\"a\",\"consequent\":\"b\",\"count\":null}", "the count is empty"),
        ("{\"antecedent\":\"a\",\"consequent\":", "not JSON Lines"),
        ("[{\"antecedent\":\"a\",\"consequent\":\"b\"}]", "one object a line"),
        ("PK\x03\x04\x14\0\0\0", "zip archive or a workbook"),
        ("PAR1\x15\0\x15\x04", "cannot be read as Parquet"),
    ] {
        is_refused(text, message);
    }
    is_refused(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "spreadsheet workbook");
    for packed in [gzip(CLEAN), zstd::encode_all(CLEAN.as_bytes(), 1).unwrap()] {
        is_refused(&packed[..packed.len() - 3], "cut off");
        load(&packed[..packed.len() - 3], "--skip-bad").1.fails("cut off");
    }
}

#[test]
fn words_that_look_like_a_header_or_a_binary_format_are_rules() {
    for line in ["antecedent\tconsequent\t3", "BMW\tcar\t3", "#tag\ttopic\t3"] {
        let expected = line.to_lowercase().replace('#', "\\#");
        assert_eq!(load(line, "").0.rules("db"), [expected]);
    }
}

#[test]
fn rejects_can_be_mended_and_loaded() {
    let bytes =
        b"count,antecedent,consequent\n# note\n2,a,b\n3,c(,d\n1.5,e,f\n4,caf\xe9,g\n5,#h,i(\n";
    let (sandbox, ran) = load(bytes, "--rejects bad.tsv");
    ran.ok().says("left out 4 bad lines, written to bad.tsv").says("passed over 1 comment line");
    assert_eq!(sandbox.rules("db"), ["a\tb\t2"]);
    let rejects = sandbox.read("bad.tsv");
    assert!(
        rejects.contains("\n# rules, line 5, column 1: the count `1.5` is fractional"),
        "{rejects}"
    );
    sandbox.run("load db bad.tsv --skip-bad").ok().says("loaded 0 rules").says("left out 4");

    sandbox
        .write("other", "x(\ty\n")
        .run("load db other --rejects bad.tsv")
        .fails("never overwrite");
    assert_eq!(sandbox.read("bad.tsv"), rejects);
    sandbox
        .write("bad.tsv", rejects.replace("(\t", "\t").replace("1.5", "1").replace("\\xe9", "é"));
    sandbox.run("load db bad.tsv").ok();
    assert_eq!(sandbox.rules("db"), ["\\#h\ti\t5", "a\tb\t2", "c\td\t3", "café\tg\t4", "e\tf\t1"]);
}

#[test]
fn a_failed_load_writes_no_rejects() {
    let (sandbox, ran) =
        load("antecedent\tconsequent\na(\tb\nconsequent\tantecedent\n", "--rejects bad.tsv");
    ran.fails("header differs");
    assert_eq!(crate::support::files_in(&sandbox.path("")), [std::path::Path::new("rules")]);
}

#[test]
fn every_dump_format_loads_back_to_the_same_counts() {
    let awkward = "\\\"a\\,b\\\"(\\#r=\\=1+1, x;y=?v)\tnot not\\ \\u{1b}[0m\t9007199254740993\nantecedent\tconsequent\t1\n{a\t\\-b(subj=\\\\)\t2\n";
    let (sandbox, ran) = load(awkward, "");
    ran.ok();
    assert_eq!(sandbox.rules("db").len(), 3);
    for format in ["tsv", "csv", "jsonl"] {
        let dumped = sandbox.run(&format!("dump db --format {format}")).ok().out;
        sandbox.pipe(&format!("load {format} -"), dumped).ok();
        assert_eq!(sandbox.rules(format), sandbox.rules("db"));
    }
}

#[test]
fn odd_characters_in_paths_are_fine() {
    let sandbox = Sandbox::new();
    sandbox
        .write("my [rules] é/a b's.tsv", CLEAN)
        .run(r#"load "d b;é*" "my [rules] é/a b's.tsv""#)
        .ok();
    assert_eq!(sandbox.rules("d b;é*").len(), 2);
    let script = r#"p=$'\xff\e[2J'; printf 'a\tb\n' > "$p.tsv"; $entaildb load "$p" "$p.tsv" && $entaildb load "$p" "$p.tsv" && $entaildb check "$p""#;
    let ran = sandbox.shell(script).ok().says("already loaded");
    assert!(!ran.err.contains('\x1b'));
}

#[test]
fn query_files_may_be_saved_in_the_same_ways() {
    let sandbox = Sandbox::with_example();
    let answers = |bytes: Vec<u8>| {
        let lines =
            sandbox.write("queries", bytes).run("query db --file queries --json").ok().json();
        lines.iter().map(|line| line["entails"].clone()).collect::<Vec<_>>()
    };
    let clean = format!("{BUY}\n\nsnore(subj=Zoë)\n");
    let expected = answers(clean.clone().into());
    assert_eq!(
        expected.iter().map(|it| it.as_array().unwrap().len()).collect::<Vec<_>>(),
        [4, 0, 1]
    );
    for bytes in [
        gzip(clean.trim_end()),
        utf16(&format!("\u{feff}{}", clean.replace('\n', "\t\r\n")), u16::to_le_bytes),
        format!("\u{feff}\"{BUY}\",\r\n,\r\n\"SNORE( subj = Zoë )\"\r\n").into(),
    ] {
        assert_eq!(answers(bytes), expected);
    }
}
