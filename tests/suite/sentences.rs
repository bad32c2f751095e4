//! Raw text and typed sentences, through the real parser. The examples are the EMTAIL report's.

use entaildb::{Parser, Reader, TextOptions, Threshold, Tree};

use crate::mining::text;
use crate::support::{Sandbox, gzip};

pub fn parser() -> Parser {
    static PARSER: std::sync::LazyLock<Parser> =
        std::sync::LazyLock::new(|| Parser::new(&TextOptions::default()).unwrap());
    PARSER.clone()
}

pub fn parse(text: &str) -> Vec<Tree> {
    parser().parse(text).unwrap()
}

#[test]
fn sentences_simplify_to_their_clauses() {
    for (sentence, expected) in [
        ("Every man is mortal", "mortal(subj=man)"),
        ("Socrates is a man", "man(subj=Socrates)"),
        ("Socrates is mortal", "mortal(subj=Socrates)"),
        ("Jane buys a car from Mike", "buy(subj=Jane, obj=car, from=Mike)"),
        ("Mike sells a car to Jane", "sell(subj=Mike, obj=car, to=Jane)"),
        ("Mike killed somebody", "kill(subj=Mike, obj=somebody)"),
        ("Mike is a criminal", "criminal(subj=Mike)"),
        ("Kim didn't study for the exam", "not study(subj=Kim, for=exam)"),
        ("Kim failed the exam", "fail(subj=Kim, obj=exam)"),
        ("Mike sold his computer to Jane", "sell(subj=Mike, obj=computer, to=Jane)"),
        ("Jane wrote the book", "write(subj=Jane, obj=book)"),
        ("Jane is the author of the book", "author(subj=Jane, of=book)"),
        ("Jane knows what the book is", "know(subj=Jane, comp=what); what(subj=book)"),
        ("Mike sleeps and Mike dreams", "sleep(subj=Mike); dream(subj=Mike)"),
        ("He never runs", "not run(subj=he)"),
        ("I don't sleep", "not sleep(subj=I)"),
        ("I don't never sleep", "sleep(subj=I)"),
        ("I not only sleep", "sleep(subj=I)"),
        ("He likes to run", "like(subj=he, comp=run); run(subj=he)"),
        ("He likes running", "like(subj=he, comp=run); run(subj=he)"),
        ("I do run", "run(subj=I)"),
        ("I hurt myself", "hurt(subj=I, obj=I)"),
        ("He told him", "tell(subj=he, obj=he)"),
        ("I am really good", "good(subj=I)"),
        ("I read about it", "read(subj=I, about=it)"),
        ("He speaks", "speak(subj=he)"),
        ("Jane likes money", "like(subj=Jane, obj=money)"),
        ("Jane makes money", "make(subj=Jane, obj=money)"),
        ("And you did it anyway", ""),
        ("He hurt me earlier", "hurt(subj=he, obj=I, mod=earlier)"),
        ("Kim snores", "snore(subj=Kim)"),
        ("Nobody came and he has no money", "not come(subj=anybody); not have(subj=he, obj=money)"),
        ("He did not eat or drink", "not eat(subj=he); not drink(subj=he)"),
        ("She left because of the rain", "leave(subj=she, because of=rain)"),
        ("There is a dog in the garden", "be(subj=dog, in=garden)"),
        ("Jane was given a book", "give(obj=book, iobj=Jane)"),
        (
            "He gave up and asked her to leave",
            "give up(subj=he); ask(subj=he, obj=she, comp=leave); leave(subj=she)",
        ),
        (
            "Mr. Smith read the book that she wrote",
            "read(subj=Mr. Smith, obj=book); write(subj=she, obj=book)",
        ),
    ] {
        let trees = parse(sentence);
        let clauses: Vec<_> =
            trees.iter().flat_map(Tree::statements).map(|it| it.clause.to_string()).collect();
        assert_eq!(clauses.join("; "), expected, "{sentence}");
    }
}

const STORY: &str = "Jane bought a computer\nfrom Mike. Mike sold a computer to Jane.\n\n\
    Jane bought a computer from Mike. Mike sold a computer.\n \n\nI made money.\r\nI am happy.\n\nI hurt myself. I wept.";

#[test]
fn raw_text_mines_as_its_parse_does_and_its_rules_answer_sentences() {
    let sandbox = Sandbox::new();
    sandbox
        .write("story.txt.gz", gzip(STORY))
        .write("spacy.py", "raise SystemExit('not this one')");
    sandbox.run("mine db story.txt.gz").ok().says("read 8 sentences");
    let expected = [
        "buy(subj=?x, obj=?y, from=?z)\tsell(subj=?z, obj=?y, to=?x)\t1",
        "buy(subj=jane, obj=?x, from=?y)\tsell(subj=?y, obj=?x)\t1",
        "hurt(subj=?x, obj=?x)\tweep(subj=?x)\t1",
        "make(subj=?x, obj=money)\thappy(subj=?x)\t1",
    ];
    assert_eq!(sandbox.rules("db"), expected);
    let parsed = sandbox.run("parse story.txt.gz").ok().out;
    assert_eq!(
        ["# newdoc", "# newpar", "# sent_id"].map(|it| parsed.matches(it).count()),
        [2, 4, 8]
    );
    sandbox.pipe("mine parsed -", parsed).ok();
    assert_eq!(sandbox.rules("parsed"), expected);

    let ran = sandbox
        .pipe(
            "repl db",
            "Ann bought a hat from Bo and made money\nmake(subj=Al, obj=money)\nweep\nmaek\n",
        )
        .ok();
    assert!(
        ran.out.contains(
            "sell(subj=Bo, obj=hat, to=Ann)  order1  count 1\n         Bo sell hat to Ann\n"
        ),
        "{ran:?}"
    );
    assert!(ran.out.contains("happy(subj=Ann)") && ran.out.contains("happy(subj=Al)"));
    ran.says("nothing follows: no rule matches")
        .says("no clause in `maek`, which is an unknown head too; the nearest known: make");
    let lines =
        sandbox.pipe("query db --text 'We made money.' --file - --json", "\nNo.\n").ok().json();
    assert_eq!((lines.len(), &lines[0]["entails"][0]["words"]), (3, &"we happy".into()));
    crate::schemas::validate("query", &lines);
}

fn trading() -> Sandbox {
    let rules = "sell(subj=?x, obj=?y, to=?z)\tbuy(subj=?z, obj=?y, from=?x)\t9\n\
        buy(subj=?x, obj=?y, from=?z)\tsell(subj=?z, obj=?y, to=?x)\t9\n\
        sleep(subj=?x)\tdream(subj=?x)\t1\nsnore(subj=?x)\tsleep(subj=?x)\t9\n\
        wake(subj=?x)\tnot sleep(subj=?x)\t9\n";
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", rules).ok();
    sandbox
}

#[test]
fn questions_are_answered_from_what_the_text_asserts() {
    let sandbox = trading();
    let reader = Reader::open(sandbox.path("db")).unwrap();
    let story = "Mike sold his computer to Jane. Mike wants to sell a car to Jane. Mike did not sell a boat to Jane. \
        If Mike sells a hat to Jane, I will leave. Ann slept in the garden on Monday. Ann is the author of Emma.";
    let text = parse(story);
    let ask = |question, threshold| {
        let replies = reader.ask(&text, &parse(question)[0], threshold).unwrap();
        replies.into_iter().map(|it| it.phrase).collect::<Vec<_>>().join("; ")
    };
    for (question, expected) in [
        ("What did Mike sell to Jane?", "his computer"),
        ("What did Jane buy from Mike?", "his computer"),
        ("What did Mike buy from Jane?", ""),
        ("Who did Jane buy the computer from?", "Mike"),
        ("Who bought a computer?", "Jane"),
        ("Who is the author of Emma?", "Ann"),
        ("Where did Ann sleep?", "the garden"),
        ("When did Ann sleep?", "Monday"),
        ("Did Jane buy a computer?", "yes"),
        ("Did Mike sell a boat to Jane?", "no"),
        ("Did Mike sell a boat?", ""),
        ("Did Ann dream?", ""),
    ] {
        assert_eq!(ask(question, Threshold::Usual), expected, "{question}");
    }
    assert_eq!(ask("Did Ann dream?", Threshold::Score(0.1)), "yes");

    let out =
        sandbox.write("story", story).run("ask db story 'What did Jane buy from Mike?'").ok().out;
    assert!(out.starts_with("his computer\n  from  story:1  Mike sold his computer to Jane.\n  by    sell(subj=?x, obj=?y, to=?z) => buy("), "{out}");
}

#[test]
fn a_sale_and_a_purchase_are_one_event() {
    let sandbox = trading();
    let text = parse(
        "I sold my computer to Jane. The reason Jane bought my computer is because it was cheap. Bo bought a computer.",
    );
    let pairs = Reader::open(sandbox.path("db")).unwrap().corefer(&text, Threshold::Usual).unwrap();
    let pairs: Vec<_> = pairs.iter().map(|it| [&it.first.clause[..], &it.second.clause]).collect();
    assert_eq!(pairs, [["sell(subj=I, obj=computer, to=Jane)", "buy(subj=Jane, obj=computer)"]]);

    let text = parse("Mike sold a computer to Jane. Jane bought a computer from Mike. Thanks!");
    let summary =
        Reader::open(sandbox.path("db")).unwrap().summarize(&text, Threshold::Usual).unwrap();
    assert_eq!(summary.iter().map(|it| it.kept).collect::<Vec<_>>(), [true, false, true]);
}

#[test]
fn a_summary_drops_only_what_follows_from_a_sentence_that_it_keeps() {
    let sandbox = trading();
    for (story, flags, expected) in [
        ("Al sleep, Al snore, Al snore", "", "Al snore\n"),
        ("Al sleep, Al dream", "", "Al sleep\nAl dream\n"),
        ("Al snore, Al sleep, Al dream", "--min-score 0.1", "Al snore\nAl sleep\n"),
        ("Al wake, Al sleep", "", "Al wake\nAl sleep\n"),
        (
            "he snore; he sleep. Bo snore. Bo sleep",
            "",
            "he snore\n\nhe sleep\n\nBo snore\n\nBo sleep\n",
        ),
    ] {
        assert_eq!(
            sandbox.pipe(&format!("summarize db - {flags}"), text(story)).ok().out,
            expected,
            "{story}"
        );
    }
    let pairs =
        sandbox.pipe("corefer db - --json", text("Al sleep, Bo sleep, Al snore")).ok().json();
    assert_eq!((pairs.len(), &pairs[0]["second"]["number"]), (1, &3.into()));
}

#[test]
fn without_the_parser_only_raw_text_fails_and_says_what_mends_it() {
    let sandbox = Sandbox::new();
    sandbox.write("trees", text("Al eat, Al sleep")).write("raw", "Al ate.");
    let without = |python: &str, file: &str| {
        sandbox.shell(&format!("ENTAILDB_PYTHON={python} $entaildb mine db {file}"))
    };
    without("./nothing", "trees").ok();
    without("./nothing", "raw")
        .fails("tools/setup --text")
        .says("-m spacy download en_core_web_sm");
    without("false", "raw").fails("ended without an answer");
    sandbox.run("mine db raw --parser-model xx_none").fails("spacy download xx_none");
}
