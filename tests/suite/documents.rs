//! Layers of documents, and `ask` and `verify` against them.

use crate::schemas::validate;
use crate::support::Sandbox;

const NEWS: &str = "Oriole Bank hired 900\nclerks. The bank closed 35 branches.\n\nAcme Corp acquired Vectra.\n\n\nTom Hollis died of cancer, his agent said.\n";
const LIVES: &str = "Elena Marsh wrote novels. Marsh was born in 1971. She lives in Lisbon.\n\n\nAnn Lee met Eve Park. She lives in Rome.\n";
const RULE: &str = "acquire(subj=?x, obj=?y, ...)\tbuy(subj=?x, obj=?y, ...)\t0.9\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("news", NEWS).write("lives", LIVES).pipe("import db scored -", RULE).ok();
    sandbox.run("import db documents news lives").ok().says("imported 9 sentences");
    sandbox
}

/// A sentence that needs no parser.
fn tree(name: &str) -> String {
    format!(
        "1\t{name}\t{name}\tPROPN\t_\t_\t2\tnsubj\t_\t_\n2\tsnores\tsnore\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    )
}

#[test]
fn answers_name_their_source_and_follow_only_references_that_one_phrase_fits() {
    let cases = [
        ("Who bought Vectra?", "Acme Corp at news:4"),
        ("Who hired clerks?", "Oriole Bank at news:1"),
        ("What did Oriole Bank close?", "35 branches at news:2"),
        ("Who closed branches?", "Oriole Bank at news:2"),
        ("Where does Elena Marsh live?", "Lisbon at lives:1"),
        ("Where does Eve Park live?", ""),
        ("Where does Ann Lee live?", ""),
        ("Who died?", "Tom Hollis, according to his agent at news:7"),
        ("Did Tom Hollis die?", ""),
        ("Did Acme Corp buy Vectra?", "yes at news:4"),
        ("Who bought Acme Corp?", ""),
    ];
    let (sandbox, questions) = (sandbox(), cases.map(|(question, _)| question).join("\n"));
    let lines = sandbox.pipe("ask db --file - --json", questions).ok().json();
    validate("ask", &lines);
    assert_eq!(lines.len(), cases.len());
    for ((question, expected), line) in cases.into_iter().zip(&lines) {
        let answers = line["answers"].as_array().unwrap().iter();
        let answers: Vec<_> = answers
            .map(|it| format!("{} at {}:{}", it["phrase"], it["file"], it["line"]))
            .collect();
        assert_eq!(answers.join("; ").replace('"', ""), expected, "{question}");
    }
    let mixed = sandbox.pipe("ask db --file - --json", "buy(subj=?x)\n\nWho bought what?\n");
    assert!(
        mixed
            .fails("Who bought what?")
            .json()
            .iter()
            .map(|line| line["error"].is_string())
            .eq([false, false, true])
    );
    assert!(
        sandbox
            .pipe("repl db", "Who bought Vectra?\n")
            .ok()
            .out
            .starts_with("Acme Corp\n  from  news:4")
    );
}

#[test]
fn verify_shows_both_sides_where_the_sources_disagree() {
    let sandbox = sandbox();
    sandbox.write("denial", "Acme Corp did not buy Vectra.\n");
    sandbox.run("import db documents denial --append").ok().says("holds 10 sentences");
    let claims = "Oriole Bank closed branches.\nElena Marsh does not live in Lisbon.\nTom Hollis died.\nAcme Corp bought Vectra.\n";
    let lines = sandbox.pipe("verify db --file - --json", claims).ok().json();
    validate("verify", &lines);
    let found: Vec<_> = lines
        .iter()
        .map(|it| format!("{} {} {}", it["answer"], it["file"], it["against"]["file"]))
        .collect();
    assert_eq!(
        found.join("; ").replace('"', ""),
        "entailment news null; contradiction lives null; unknown null null; unknown news denial"
    );
    sandbox.run("verify db ''").says("the claim is empty");
    sandbox.run("config db weight.documents=0").ok();
    assert_eq!(sandbox.run("verify db 'Oriole Bank closed branches.'").ok().out, "unknown\n");
    let alone = sandbox.run("verify db --in denial 'Acme Corp bought Vectra.'").ok().out;
    assert!(alone.starts_with("contradiction") && alone.contains("denial:1"), "{alone}");
}

#[test]
fn a_changed_file_takes_the_place_of_its_old_version_and_all_survives_a_restore() {
    let sandbox = Sandbox::new();
    let dumped = |store: &str| {
        sandbox.run(&format!("dump {store} --layer documents --format jsonl")).ok().json()
    };
    sandbox.write("a", tree("Al") + &tree("Bo") + &tree("Cy")).write("b", tree("Di"));
    sandbox.run("import db documents a").ok();
    sandbox.run("import db documents a").ok().says("nothing changed");
    sandbox.run("import db documents b").fails("documents");
    sandbox.run("import db documents a b --append").ok().says("holds 4 sentences");
    sandbox.pipe("import db documents - --append", tree("Ed")).ok();
    sandbox.pipe("import db documents - --append", tree("Flo")).ok().says("holds 6 sentences");
    sandbox
        .write("a", tree("Gus"))
        .run("import db documents a --append")
        .ok()
        .says("holds 4 sentences");
    sandbox.pipe("import db documents - --append", tree("Hal")).ok();
    let before = dumped("db");
    let names =
        before.iter().map(|line| line["tree"].as_str().unwrap().split('\t').nth(1).unwrap());
    assert!(names.eq(["Di", "Ed", "Flo", "Gus", "Hal"]));

    sandbox
        .write("c", tree("Ivo"))
        .run("import db documents c --append")
        .ok()
        .says("holds 6 sentences");
    sandbox.write("c", "\n").run("import db documents c --append").ok().says("holds 5 sentences");
    sandbox.run("backup db copy").ok();
    std::fs::remove_dir_all(sandbox.path("db/index")).unwrap();
    sandbox.run("check db --repair").ok();
    sandbox.run("compact copy").ok();
    for store in ["db", "copy"] {
        sandbox.run(&format!("check {store}")).ok();
        assert_eq!(dumped(store), before);
    }
    sandbox
        .pipe("import db triples - --layer documents --replace", "a\tr\tb\n")
        .says("holds sentences");
    sandbox.run("drop db documents").ok();
    sandbox.run("verify db 'Di snores.'").says("the store has no documents");
}

#[test]
fn a_text_that_is_asked_is_read_whole_and_a_quoted_line_as_a_plain_one() {
    let sandbox = sandbox();
    sandbox.write("dogs", "Every dog barks. Rex is a dog.\n");
    assert!(sandbox.run("ask db --in dogs 'Does Rex bark?'").ok().out.starts_with("yes"));
    let quoted = sandbox.pipe("ask db --file - --json", "\"Who bought Vectra?\",\r\n").ok().json();
    assert_eq!(quoted[0]["answers"][0]["phrase"], "Acme Corp");
}
