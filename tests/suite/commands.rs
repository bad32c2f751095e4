//! What each command prints, and how it ends.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use entaildb::Store;
use serde_json::json;

use crate::support::{BUY, EXAMPLE, Sandbox, files_in, many_rules};

#[test]
fn the_demo_needs_no_files_and_its_next_steps_work() {
    let sandbox = Sandbox::new();
    let out = sandbox.run("demo").ok().out;
    assert!(out.contains("sell(subj=Mike, obj=computer, to=Jane)"), "{out}");
    assert!(files_in(&sandbox.path("")).is_empty());
    let steps = out.split_once("of your own:").unwrap().1;
    assert!(sandbox.shell(&format!("set -e\n{steps}")).ok().out.contains("sleep(subj=Kim)"));
}

#[test]
fn every_command_has_help_with_an_example() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").ok().out;
    let listed = help.lines().take_while(|line| *line != "Options:");
    let commands: Vec<_> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.len() > 12);
    for command in commands {
        let help = sandbox.run(&format!("{command} --help")).ok().out;
        assert!(
            help.split_once("Example").unwrap().1.contains(&format!("entaildb {command}")),
            "{help}"
        );
    }
}

#[test]
fn an_answer_shows_each_conclusion_with_its_score_layer_and_count() {
    let ran = Sandbox::with_example().run(&format!("query db '{BUY}' --top 2 --explain")).ok();
    let expected = "\
0.453  sell(subj=Mike, obj=computer, to=Jane)  order1  count 24
       by   buy(subj=?x, obj=?y, from=?z) => sell(subj=?z, obj=?y, to=?x)  (count 24 of a total of 48)
       with ?x = Jane, ?y = computer, ?z = Mike
0.286  go online(subj=Jane)                    order1  count 2
       by   buy(subj=?x, obj=computer) => go online(subj=?x)  (count 2 of a total of 2)
       with ?x = Jane
";
    assert_eq!((ran.out.as_str(), ran.err.as_str()), (expected, ""));
}

#[test]
fn json_has_one_line_for_each_line_of_input() {
    let sandbox = Sandbox::with_example();
    let ran = sandbox
        .pipe("query db --file - --json", b"snore(subj=\\\"Al\\\")\n\nsnore(subj\nzzz\n\xff\n")
        .fails("line 3, column 11");
    let lines = ran.json();
    let conclusion = json!({"clause": "sleep(subj=\\\"Al\\\")", "score": 18.0 / 23.0, "layer": "order1", "count": 18});
    assert_eq!(lines[0], json!({"query": "snore(subj=\\\"Al\\\")", "entails": [conclusion]}));
    assert_eq!(lines[1], json!({"query": "", "entails": []}));
    assert_eq!(lines[3], json!({"query": "zzz", "entails": []}));
    assert!(
        [2, 4]
            .iter()
            .all(|&bad| lines[bad]["error"].is_string() && lines[bad].get("entails").is_none())
    );
    assert_eq!(lines.len(), 5);

    let many: String = (0..20_000).map(|n| format!("snore(subj={n})\n")).collect();
    let lines = sandbox.pipe("query db --file - --json", many).ok().json();
    assert!((0..20_000).all(|n| lines[n]["entails"][0]["clause"] == format!("sleep(subj={n})")));
}

#[test]
fn a_line_typed_into_a_pipe_is_answered_at_once() {
    let sandbox = Sandbox::with_example();
    let mut child =
        sandbox.command("query db --file - --json").stdin(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (clause, expected) in [("a", "[]"), ("snore(subj=Kim)", "sleep(subj=Kim)"), ("", "[]")] {
        writeln!(child.stdin.as_mut().unwrap(), "{clause}").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(expected));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_bound_word_comes_back_as_it_was_first_typed() {
    let ran =
        Sandbox::with_example().run("query db 'OWN(obj=McKay, subj=MCKAY, obj=mckay)' --json").ok();
    assert_eq!(ran.json()[0]["entails"][0]["clause"], "belong(subj=McKay, to=McKay)");
}

#[test]
fn an_empty_answer_says_why_and_a_mistake_gets_a_caret() {
    let sandbox = Sandbox::with_example();
    let ran = sandbox
        .run("query db 'snoer(subj=Kim)'")
        .ok()
        .says("unknown head `snoer`; the nearest known: snore");
    assert_eq!(ran.out, "");
    sandbox.run("query db 'snore(obj=Kim)'").ok().says("no rule matches");
    sandbox.run("query db 'snore(subj=Kim)' --min-count 99").ok().says("below the least");
    sandbox.run("query db '語(subj Kim)'").fails("\n  語(subj Kim)\n             ^\n");
}

#[test]
fn find_lists_rules_best_first() {
    let sandbox = Sandbox::with_example();
    let found = |flags: &str| sandbox.run(&format!("find db --json {flags}")).ok().json();
    let expected = json!({"antecedent": "buy(subj=?x, obj=computer)", "consequent": "go online(subj=?x)", "layer": "order1", "count": 2, "score": 2.0 / 7.0});
    assert_eq!(found("--head BUY --constant obj=Computer"), [expected]);
    assert_eq!(found("--signature 'subj>to,obj>obj,from>subj'")[0]["count"], 24);
    assert_eq!(found("--entails own").iter().map(|it| &it["count"]).collect::<Vec<_>>(), [15, 11]);
    assert_eq!(
        (found("").len(), found("--top 0").len(), found("--head nobody").len()),
        (10, 14, 0)
    );
}

#[test]
fn settings_change_together_or_not_at_all() {
    let sandbox = Sandbox::with_example();
    for bad in [
        "prior=0 weight.order1=2",
        "prior=-1",
        "prior=nan",
        "prune-below=1.5",
        "colour=red",
        "weight.order9=1",
        "prior",
    ] {
        assert_eq!(sandbox.run(&format!("config db {bad}")).code, Some(2), "{bad}");
    }
    let usual = "prior=5\nprune-below=0\nweight.order1=1\nweight.order2=0.5\nweight.order3=0.25\n";
    assert_eq!(sandbox.run("config db").ok().out, usual);
    sandbox.run("config db prior=0 weight.order1=0.5").ok();
    assert_eq!(
        sandbox.run("query db 'snore(subj=a)' --json").ok().json()[0]["entails"][0]["score"],
        0.5
    );
}

#[test]
fn a_missing_store_is_named_and_nothing_is_created() {
    let sandbox = Sandbox::new();
    for command in [
        "query db a",
        "repl db",
        "find db",
        "dump db",
        "stats db",
        "config db prior=1",
        "compact db",
        "join db --order 2",
        "check db --repair",
        "backup db copy",
        "load db - --subtract",
    ] {
        sandbox.run(command).fails("there is no store at db");
    }
    sandbox.run("load db missing.tsv").fails("missing.tsv");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn other_peoples_files_are_left_alone() {
    let sandbox = Sandbox::new();
    sandbox
        .write("rules.tsv", EXAMPLE)
        .write("home/scratch/thesis.txt", "mine")
        .write("home/index/manifest", "mine");
    let before = files_in(&sandbox.path(""));
    for command in
        ["load home rules.tsv", "load rules.tsv rules.tsv", "check home --repair", "compact home"]
    {
        sandbox.run(command).fails("is not a store");
    }
    sandbox.run("load db home").fails("this is a folder");
    assert_eq!(files_in(&sandbox.path("")), before);
}

#[test]
fn a_second_writer_is_refused_and_readers_go_on() {
    let sandbox = Sandbox::with_example();
    let _writer = Store::open(sandbox.path("db")).unwrap();
    for command in ["load db example.tsv --again", "compact db", "check db"] {
        sandbox.run(command).fails("in use");
    }
    for command in
        ["query db 'snore(subj=Kim)'", "find db --head snore", "dump db", "stats db", "config db"]
    {
        assert_ne!(sandbox.run(command).ok().out, "");
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_a_full_one_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", many_rules(0, 20_000)).ok();
    for command in ["dump db", "find db --top 0", "query db --file <(yes 'h1(subj=a, obj=w1)')"] {
        let ran = sandbox
            .shell(&format!("$entaildb {command} | head -n 1; exit ${{PIPESTATUS[0]}}"))
            .ok();
        assert!(!ran.err.contains("error"), "{ran:?}");
        sandbox.shell(&format!("$entaildb {command} > /dev/full")).fails("No space left");
    }
}

#[test]
fn a_wrong_call_exits_with_2() {
    let sandbox = Sandbox::with_example();
    for call in [
        "",
        "query db",
        "query db a --top -1",
        "query db a --layers order7",
        "query db a --layers order1=2",
        "find db --constant obj",
        "join db --order 4",
        "load db - --encoding klingon",
        "load db - --threads 0",
    ] {
        assert_eq!(sandbox.run(call).code, Some(2), "{call}");
    }
}
