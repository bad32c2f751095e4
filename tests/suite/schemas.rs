//! Holding the code to what `schema/` says.

use serde_json::Value;

use crate::support::{BUY, Sandbox};

fn project_file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Each command that has `--json`, with the schema of its lines and the rest of a call.
const CALLS: [(&str, &str, &str); 23] = [
    ("query", "query", "db 'buy(subj=Al, obj=it)' '' 'bad(' unknown --top 0"),
    ("query", "query", "db 'buy(subj=Al, obj=it)' 'kick the bucket' --top 0 --explain"),
    ("find", "find", "db --top 0"),
    ("stats", "stats", "db"),
    ("infer", "fact", "db --explain"),
    ("ask", "ask", "db 'sleep(subj=?x)' --explain"),
    ("ask", "ask", "db 'Who slept?'"),
    ("ask", "ask-in", "db --in story.conllu 'Who slept?'"),
    ("verify", "verify", "db 'Kim slept.'"),
    ("prove", "prove", "db --file pairs.tsv"),
    ("score", "score", "db --text --file pairs.tsv"),
    ("score", "score", "db 'snore(subj=Al)' 'bad('"),
    ("mine", "mine", "other story.conllu"),
    ("tree", "tree", "--file story.conllu"),
    ("corefer", "corefer", "db story.conllu"),
    ("summarize", "summarize", "db story.conllu"),
    ("review", "review", "db --top 1"),
    ("rte train", "rte-train", "db pairs.conllu --model m.json --system prover --folds 2 --ablate"),
    ("rte eval", "rte-eval", "db pairs.conllu --model m.json"),
    ("rte eval", "rte-eval", "db pairs.conllu --with prove"),
    ("rte eval", "rte-eval", "db pairs.conllu --with score"),
    ("rte predict", "rte-predict", "db --file pairs.conllu --model m.json"),
    ("rte search", "rte-search", "db 'Kim slept.'"),
];

#[test]
fn json_output_follows_its_schemas() {
    let sandbox = Sandbox::with_example();
    validate("stats", &sandbox.run("stats db --json").json());
    validate("rule", &sandbox.run("dump db --format jsonl").json());
    sandbox.run("join db --order 3").ok();
    validate("query", &sandbox.run(&format!("query db '{BUY}' --json --top 0 --explain")).json());
    let pairs = ["Kim", "Al", "Bo"]
        .map(|name| format!("{name} snored.\t{name} slept.\tyes\n{name} slept.\tA dog ran.\tno\n"));
    sandbox.write("pairs.tsv", pairs.concat());
    sandbox.write("pairs.conllu", sandbox.run("rte parse pairs.tsv").ok().out);
    sandbox.write("story.conllu", sandbox.pipe("parse -", "Kim snored. Kim slept.").ok().out);
    sandbox.run("import db documents story.conllu").ok();
    sandbox.pipe("import db clauses -", "snore(subj=Kim)\n").ok();
    for (command, schema, rest) in CALLS {
        validate(schema, &sandbox.pipe(&format!("{command} {rest} --json"), "2\n").json());
    }
}

#[test]
fn every_command_that_prints_json_is_held_to_a_schema() {
    let mut commands = vec![(String::new(), entaildb::cli::program())];
    while let Some((name, command)) = commands.pop() {
        let has_json = command.get_arguments().any(|flag| flag.get_long() == Some("json"));
        assert_eq!(CALLS.iter().any(|call| call.0 == name.trim()), has_json, "{name}");
        let below = command.get_subcommands();
        commands.extend(below.map(|below| (format!("{name} {}", below.get_name()), below.clone())));
    }
}

pub fn validate(schema: &str, lines: &[Value]) {
    let schema: Value =
        serde_json::from_str(&project_file(&format!("schema/{schema}.schema.json"))).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(!lines.is_empty(), "no line for {}", schema["title"]);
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
