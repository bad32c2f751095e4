//! Holding the code to what `schema/` and the README say.

use serde_json::Value;

use crate::support::{BUY, PROGRAM, Sandbox};

fn project_file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn json_output_follows_its_schemas() {
    let sandbox = Sandbox::with_example();
    let plain_stats = sandbox.run("stats db --json");
    sandbox.run("join db --order 3").ok();
    for (schema, ran) in [
        ("query", sandbox.run(&format!("query db '{BUY}' '' 'bad(' unknown --json --top 0"))),
        (
            "query",
            sandbox.run(&format!("query db '{BUY}' 'kick the bucket' --json --top 0 --explain")),
        ),
        ("find", sandbox.run("find db --json --top 0")),
        ("rule", sandbox.run("dump db --format jsonl")),
        ("stats", sandbox.run("stats db --json")),
        ("stats", plain_stats),
    ] {
        validate(schema, &ran.json());
    }
}

pub fn validate(schema: &str, lines: &[Value]) {
    let schema: Value =
        serde_json::from_str(&project_file(&format!("schema/{schema}.schema.json"))).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(!lines.is_empty());
    for mut line in lines.iter().cloned() {
        validator.validate(&line).unwrap();
        line["undocumented"] = 1.into();
        assert!(!validator.is_valid(&line));
    }
}

/// The lines of each fenced block of one language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let opening = format!("```{language}\n");
    let blocks =
        page.split(&opening).skip(1).map(|rest| rest.split_once("```").unwrap().0.to_owned());
    let blocks: Vec<_> = blocks.collect();
    assert!(!blocks.is_empty(), "no block of {language}");
    blocks
}

#[test]
fn the_grammars_examples_are_read_as_it_says() {
    for line in blocks(&project_file("schema/grammar.md"), "examples").concat().lines() {
        let (text, expected) = line.split_once(" → ").unwrap();
        let read = entaildb::Rule::parse(text, "c")
            .map_or("error".into(), |rule| rule.antecedent().to_string());
        assert_eq!(read, expected, "{text}");
    }
}

#[test]
fn the_layouts_examples_are_the_bytes_on_disk() {
    let (sandbox, page) = (Sandbox::new(), project_file("schema/layout.md"));
    sandbox.pipe("load db -", blocks(&page, "tsv").concat()).ok();
    let files = crate::support::files_in(&sandbox.path("db"));
    for (language, extension) in [("group", "seg"), ("block", "sst")] {
        let lines = blocks(&page, language).concat();
        let pairs = lines.lines().flat_map(|line| line.split_once("  ").unwrap().0.split(' '));
        let bytes: Vec<_> = pairs.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect();
        let mut candidates =
            files.iter().filter(|it| it.extension().is_some_and(|it| it == extension));
        let holds = |file| {
            memchr::memmem::find(&std::fs::read(sandbox.path("db").join(file)).unwrap(), &bytes)
                .is_some()
        };
        assert!(candidates.any(holds), "no {extension} file holds the {language}");
    }
    assert!(
        page.contains(&format!("format {}", sandbox.run("stats db --json").json()[0]["format"]))
    );
}

#[test]
fn the_console_examples_of_the_docs_print_what_they_show() {
    for page in [
        "README.md",
        "docs/documents.md",
        "docs/facts.md",
        "docs/queries.md",
        "docs/join.md",
        "docs/text.md",
        "docs/recognize.md",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("examples/rules.tsv", crate::support::EXAMPLE);
        for example in
            format!("\n{}", blocks(&project_file(page), "console").concat()).split("\n$ ").skip(1)
        {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let ran =
                sandbox.shell(&format!("entaildb() {{ '{PROGRAM}' \"$@\"; }}; {command}")).ok();
            assert_eq!(ran.out.trim_end(), shown.trim_end(), "{page}: {command}");
        }
    }
}
