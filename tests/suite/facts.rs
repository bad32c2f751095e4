//! Layers of facts, a store's case, and the commands that apply rules to facts.

use std::time::Duration;

use crate::schemas::validate;
use crate::support::{Sandbox, gzip, utf16};

const TRIPLES: &str = "Ann\tlivesIn\tParis, Texas\nParis, Texas\tin\tUSA\nBo\tlivesIn\tUSA\n";
const RULE: &str =
    "livesIn(subj=?p, obj=?a) & in(subj=?a, obj=?b)\tlivesIn(subj=?p, obj=?b)\t0.5\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.pipe("import db triples -", TRIPLES).ok().says("imported 3 facts");
    sandbox.pipe("import db scored -", RULE).ok();
    sandbox
}

fn dumped(kind: &str, file: impl AsRef<[u8]> + Send) -> String {
    let sandbox = Sandbox::new();
    sandbox.pipe(&format!("import db {kind} - --layer it --case keep"), file).ok();
    sandbox.run("dump db --layer it").ok().out
}

#[test]
fn triples_give_the_same_facts_however_they_are_saved() {
    let expected = dumped("triples", TRIPLES);
    assert!(
        expected.contains("livesIn(subj=Ann, obj=Paris\\, Texas)\t1\tAnn\tlivesIn\tParis, Texas\n")
    );
    let csv = "Ann,livesIn,\"Paris, Texas\"\n\"Paris, Texas\",in,USA\nBo,livesIn,USA\n";
    let reordered = "Object;note;Subject;Predicate\nUSA;;Bo;livesIn\nUSA;x;Paris, Texas;in\nParis, Texas;;Ann;livesIn";
    for file in [
        TRIPLES.replace('\n', "\r\n").into_bytes(),
        TRIPLES.replace('\n', "\t\n\n").replace('\t', " \t").into_bytes(),
        format!("\u{feff}Where people live\n\nhead\trelation\ttail\n{TRIPLES}")
            .repeat(2)
            .into_bytes(),
        format!("# an export\n{csv}").into_bytes(),
        reordered.into(),
        utf16(TRIPLES),
        gzip(TRIPLES),
    ] {
        assert_eq!(dumped("triples", &file), expected, "{}", String::from_utf8_lossy(&file));
    }
    assert_eq!(dumped("triples", "a r b 0,5\n"), dumped("triples", "a\tr\tb\t0.5\n"));
}

#[test]
fn n_triples_lose_their_brackets_and_escapes() {
    let file = "# a dump\n<http://e.org/Ann> <http://e.org/name> \"Ann \\\"\\u00e9\"@fr .\n\
        _:b1 <http://e.org/age> \"7\"^^<http://www.w3.org/2001/XMLSchema#int> . # years\n";
    let found = dumped("triples", file);
    assert!(found.contains("http://e.org/age(subj=_:b1, obj=7)\t"), "{found}");
    assert!(
        found.contains("http://e.org/name(subj=http://e.org/Ann, obj=Ann \\\"é@fr)\t"),
        "{found}"
    );
}

#[test]
fn a_dump_of_facts_imports_back_in_each_format_and_stays_text() {
    let sandbox = Sandbox::new();
    let clauses =
        "not rain\nsay(subj=a, obj=c, obj=b)\t0.25\nis(subj=\\=1+1, obj=x\\u{1b}y\\,\\\")\n";
    sandbox.pipe("import db clauses -", clauses).ok();
    let expected = sandbox.run("dump db --layer clauses").ok().out;
    assert!(
        expected.contains("\t\\=1+1\tis\t\"x\\u{1b}y,\"\"\"\n")
            && expected.contains("say(subj=a, obj=b, obj=c)\t0.25\t\t\t\n"),
        "{expected}"
    );
    for format in ["tsv", "csv", "jsonl", "parquet"] {
        let script = format!(
            "$entaildb dump db --layer clauses --format {format} | $entaildb import db clauses -"
        );
        sandbox.shell(&script).ok().says("already holds these facts");
    }
    validate("fact", &sandbox.run("dump db --layer clauses --format jsonl").json());
}

#[test]
fn a_bad_file_of_facts_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    for (kind, file, cause) in [
        (
            "triples",
            "a\tr\tb\nc\tr\n",
            "line 2, column 1: expected a subject, a relation and an object, and there is no object",
        ),
        ("triples", "a\tr\tb\t2019\n", "the score `2019` is not a number from 0 to 1"),
        ("triples", "a,r,b\nParis, Texas,in,the,USA\n", "expected at most 4 columns"),
        ("triples", "a\tr\tb\nsubject\trelation\tobject\n", "a header stands below"),
        ("triples", "<http://a> <http://r> <http://b> .\n<http://a> <http://r> .\n", "line 2"),
        ("triples", "subject\trelation\tobject\n", "it gives no facts"),
        ("triples", "relation\tobject\tscore\nr\tb\t1\n", "names no `subject`"),
        ("triples", "Subject,Relation,Value\na,r,b\n", "names no `object`"),
        ("anyburl", "2,000\t1\t0.0005\tr(X,Y) <= s(X,Y)\n", "expected AnyBURL's predictions"),
        ("clauses", "buy(subj=?x)\n", "a clause has no variables"),
    ] {
        sandbox.pipe(&format!("import db {kind} -"), file).fails(cause);
        assert!(!sandbox.path("db").exists());
    }
    sandbox.pipe("import db triples - --skip-bad", "a\tr\tb\nc\n").ok().says("left out 1 bad line");
    assert_eq!(sandbox.pipe("import db scored - --layer triples --replace", RULE).code, Some(2));
}

#[test]
fn appends_add_up_to_one_import() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let mut all = [String::new(), String::new()];
    for size in [200, 5, 5, 90, 1, 150, 3] {
        let mut line = || (rng.u8(..20), rng.u8(..3), rng.u8(..20), rng.u8(1..10));
        let lines: Vec<_> = (0..size).map(|_| line()).collect();
        let facts = lines.iter().map(|(a, r, b, score)| format!("e{a}\tr{r}\te{b}\t0.{score}\n"));
        let rules =
            lines.iter().map(|(a, r, b, score)| format!("r{r}(subj=e{a})\tr{b}\t0.{score}\n"));
        for ((kind, part), all) in
            [("triples", facts.collect::<String>()), ("scored", rules.collect())]
                .into_iter()
                .zip(&mut all)
        {
            sandbox.pipe(&format!("import db {kind} - --append"), &part).ok();
            sandbox
                .pipe(&format!("import db {kind} - --append"), &part)
                .ok()
                .says("nothing changed");
            *all += &part;
            sandbox.pipe(&format!("import db {kind} -"), &*all).ok().says("nothing changed");
        }
    }
    let before = sandbox.state("db").unwrap();
    for step in ["check db", "backup db copy", "check copy", "compact db", "check db"] {
        sandbox.run(step).ok();
    }
    std::fs::remove_dir_all(sandbox.path("copy/index")).unwrap();
    sandbox.run("check copy --repair").ok();
    assert_eq!(
        [sandbox.state("db").unwrap(), sandbox.state("copy").unwrap()],
        [before.clone(), before]
    );
}

#[test]
fn a_killed_append_leaves_all_of_it_or_none() {
    let sandbox = sandbox();
    sandbox
        .write("more", (0..30_000).map(|at| format!("p{at}\tlivesIn\tUSA\n")).collect::<String>());
    for delay in (0..150).step_by(15) {
        sandbox.copy("db", "killed");
        let mut import = sandbox.command("import killed triples more --append").spawn().unwrap();
        std::thread::sleep(Duration::from_millis(delay));
        import.kill().and_then(|()| import.wait()).unwrap();
        let answers =
            sandbox.run("ask killed 'livesIn(subj=?x, obj=USA)' --top 0").ok().out.lines().count();
        assert!(answers == 2 || answers == 30_002, "{answers}");
        sandbox.run("check killed").ok();
    }
}

#[test]
fn a_stores_case_is_fixed_when_it_is_made() {
    let sandbox = sandbox();
    assert_eq!(
        sandbox.run("ask db 'livesIn(subj=?x, obj=USA)'").ok().out,
        "1.000  Bo\n0.500  Ann\n"
    );
    sandbox.run("ask db 'livesin(subj=?x, obj=USA)'").ok().says("the nearest known: livesIn");
    sandbox.run("import db english").says("need a store that folds case");
    sandbox.pipe("load db - --case fold", "a\tb\n").says("this store keeps case");

    sandbox.pipe("load folding -", "a\tb\n").ok();
    sandbox.pipe("import folding triples -", TRIPLES).fails("--case fold");
    sandbox.pipe("import folding triples - --case fold", TRIPLES).ok();
    assert_eq!(sandbox.run("ask folding 'LivesIn(subj=?x, obj=Usa)'").ok().out, "1.000  bo\n");

    sandbox.pipe("load keeping - --case keep", "worksFor(subj=?X, obj=IBM)\tBlue(subj=?x)\n").ok();
    assert!(
        sandbox
            .run("query keeping 'worksFor(subj=Al, obj=IBM)'")
            .ok()
            .out
            .contains("Blue(subj=Al)")
    );
    assert_eq!(sandbox.run("query keeping 'worksFor(subj=Al, obj=ibm)'").ok().out, "");
    assert!(
        sandbox.run("find keeping --head worksFor --constant obj=IBM").ok().out.contains("=> Blue")
    );
}

#[test]
fn several_premises_load_find_and_block_as_any_rule_does() {
    let sandbox = Sandbox::new();
    let rules = "in(subj=?b, obj=?c) & live(subj=?a, obj=?b)\tlive(subj=?a, obj=?c)\t3\n\
        live(subj=?x, obj=?y)&in(obj=?z, subj=?y)\tlive(subj=?x, obj=?z)\t7\n\
        live(subj=?x, obj=?y) & in(subj=?y, obj=?z)\tknow(subj=?x, obj=?z)\t5\n\
        rain & b(y=?x)\twet(y=?x)\t1\n";
    sandbox.pipe("load db -", rules).ok();
    sandbox.run("join db --order 2 --min-count 1").ok();
    let found = sandbox
        .run("find db --head in --entails live --signature 'subj>subj,obj>obj' --json")
        .ok()
        .json();
    assert_eq!(found[0]["antecedent"], "live(subj=?x, obj=?y) & in(subj=?y, obj=?z)");
    assert_eq!((found.len(), &found[0]["score"]), (1, &(10.0 / (15.0 + 5.0)).into()));
    assert_eq!(sandbox.run("query db 'live(subj=a, obj=b)' --reverse").ok().out, "");
    assert!(sandbox.run("query db 'rain & b(y=a)'").ok().out.contains("wet(y=a)"));

    sandbox.pipe("import db clauses -", "live(subj=al, obj=rome)\nin(subj=rome, obj=italy)\n").ok();
    sandbox.pipe("block db -", rules.lines().nth(2).unwrap()).ok().says("blocked 1 rule");
    let inferred = sandbox.run("infer db").ok().out;
    assert_eq!(
        inferred.lines().skip(1).collect::<Vec<_>>(),
        ["live(subj=al, obj=italy)\t0.6666666666666666\tal\tlive\titaly"]
    );
    sandbox.shell("$entaildb dump db --format csv | tail -n +2 | $entaildb load copy -").ok();
    assert_eq!(sandbox.rules("copy"), sandbox.rules("db"));
    for (antecedent, cause) in [
        ("a(subj=?x) & b(subj=?y)", "must be linked"),
        ("a(subj=?x) & b", "needs its parentheses"),
        ("a(subj=?x, ...) & b(subj=?x)", "`...` cannot stand"),
        (
            &(0..9).map(|at| format!("p{at}(subj=?x)")).collect::<Vec<_>>().join(" & "),
            "limit of 8 premises",
        ),
    ] {
        sandbox.pipe("load db -", format!("{antecedent}\tc(subj=?x)\t1\n")).fails(cause);
    }
}

#[test]
fn a_file_of_questions_gets_a_line_for_each() {
    let sandbox = sandbox();
    let questions = "livesIn(subj=Ann, obj=?x)\n\nlivesIn(subj=\nlivesIn(subj=Ann, obj=USA)\nlivesIn(subj=?x, obj=?y)\n";
    let ran = sandbox.pipe("ask db --file - --new --json", questions).fails("line 3");
    let answers: Vec<_> = ran
        .json()
        .iter()
        .map(|line| line["answers"][0]["answer"].as_str().map(String::from))
        .collect();
    let expected = [Some("USA"), None, None, Some("yes"), Some("livesIn(subj=Ann, obj=USA)")];
    assert_eq!(answers, expected.map(|answer| answer.map(String::from)));
    validate("ask", &ran.json());
    validate("ask", &sandbox.pipe("ask db --file - --json --explain --depth 2", questions).json());
    validate("fact", &sandbox.run("infer db --json --explain").ok().json());
    validate("stats", &sandbox.run("stats db --json").ok().json());

    assert_eq!(
        sandbox
            .pipe("repl db", ":new\nlivesIn(subj=Ann, obj=?x)\n:ask livesIn(subj=Ann, obj=USA)\n")
            .ok()
            .out,
        "0.500  USA\n0.500  yes\n"
    );
    let drawing = sandbox.run("graph db 'livesIn(subj=Ann, obj=?x)' --new").ok().out;
    assert!(
        drawing.contains("in(subj=Paris\\\\, Texas, obj=USA)")
            && drawing.matches("->").count() == 4,
        "{drawing}"
    );
}

#[test]
fn infer_replaces_only_a_file_that_it_wrote() {
    let sandbox = sandbox();
    for name in ["new.tsv", "new.csv.gz", "new.jsonl", "new.parquet"] {
        for _ in 0..2 {
            sandbox.run(&format!("infer db --out {name}")).ok().says("inferred 1 new fact");
        }
        sandbox.run(&format!("import db triples {name} --layer new")).ok();
        assert!(sandbox.run("dump db --layer new").out.ends_with("\t0.5\tAnn\tlivesIn\tUSA\n"));
        sandbox.run("drop db new").ok();
    }
    sandbox.write("mine.tsv", TRIPLES).run("infer db --out mine.tsv").fails("it exists");
}

#[test]
fn the_english_rulebook_joins_facts() {
    let sandbox = Sandbox::new();
    sandbox.run("import db english").ok();
    let clauses = "bear(obj=obama, in=hawaii, on=friday)\nbe(subj=hawaii, in=usa)\nfather(subj=al, of=bo)\nmother(subj=bo, of=cy)\n";
    sandbox.pipe("import db clauses -", clauses).ok();
    assert!(
        sandbox.run("ask db 'bear(obj=obama, in=?x)' --new").ok().out.starts_with("0.950  usa\n")
    );
    assert_eq!(sandbox.run("ask db 'grandfather(subj=?x, of=cy)'").ok().out, "0.980  al\n");
}
