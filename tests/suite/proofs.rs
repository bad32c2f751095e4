//! `score` and `prove`.

use entaildb::Entailment::{self, Contradiction, Entailment as Follows, Unknown};
use entaildb::text::Truth;
use entaildb::{Reader, Recognizer, Tree};
use fastrand::Rng;
use proptest::prelude::*;

use crate::sentences::{parse, parser};
use crate::support::Sandbox;
use crate::trees::conllu;
use entaildb_naive::random::seeded;

const RULES: &str = "poodle\tdog\t0.9\ndog\tanimal\t0.9\nman\tperson\t0.9\nwoman\tperson\t0.9\n\
    boy\tmale child\t0.9\nchild\tperson\t0.9\nsmall\tnot large\t0.8\n\
    snore(subj=?x)\tsleep(subj=?x)\t0.8\nsleep(subj=?x)\trest(subj=?x)\t0.5\n\
    sit(subj=?x)\tnot stand(subj=?x)\t0.8\n\
    kick(subj=?x, obj=bucket)\tdie(subj=?x)\t0.7\n\
    feed on(subj=?x, obj=?y)\teat(subj=?x, obj=?y)\t0.9\n\
    buy(subj=?x, obj=?y, from=?z)\tsell(subj=?z, obj=?y, to=?x)\t0.6\n";

pub fn lexicon() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.pipe("import db scored - --layer words", RULES).ok();
    sandbox
}

#[track_caller]
fn assert_answers(cases: &[(&str, &str, Entailment)]) {
    let sandbox = lexicon();
    let reader = Reader::open(sandbox.path("db")).unwrap();
    let pairs = parser().parse_pairs(&cases.iter().map(|it| [it.0, it.1]).collect::<Vec<_>>());
    let proofs = pairs
        .unwrap()
        .into_iter()
        .map(Result::unwrap)
        .map(|pair| Recognizer::new(&reader).prove(&pair.text, &pair.hypothesis).unwrap());
    let wrong: Vec<_> = cases.iter().zip(proofs).filter(|it| it.0.2 != it.1.answer).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The first entails the second, and the reverse does not hold.
#[track_caller]
fn assert_one_way(pairs: &[(&str, &str)]) {
    assert_answers(
        &pairs.iter().flat_map(|&(a, b)| [(a, b, Follows), (b, a, Unknown)]).collect::<Vec<_>>(),
    );
}

#[test]
fn the_recursive_inferers_examples_hold_one_way() {
    assert_one_way(&[
        ("A blue car with four wheels.", "A car."),
        ("Kim owns a blue car with four wheels.", "Kim owns a car."),
        ("before 1970", "before 1980"),
        ("all cars", "all blue cars"),
        ("some gray cars", "some cars"),
        ("Kim left before 1970.", "Kim left before 1980."),
        ("Kim left after 1980.", "Kim left after 1970."),
        ("All cars are fast.", "All blue cars are fast."),
        ("Some gray cars are fast.", "Some cars are fast."),
        ("All dogs bark loudly.", "All brown dogs bark loudly."),
        ("All dogs bark.", "All brown dogs bark."),
        ("I saw an elephant in the garden.", "There is an elephant in the garden."),
        ("The old man kicked the bucket.", "The old man died."),
    ]);
    assert_answers(&[
        ("Pigs fly.", "Pigs fly.", Follows),
        ("When pigs fly.", "Pigs fly.", Unknown),
    ]);
}

#[test]
fn events_are_labelled_from_the_top_down() {
    let sandbox = lexicon();
    let reader = Reader::open(sandbox.path("db")).unwrap();
    for (sentence, expected) in [
        ("Pigs fly.", &[Truth::True][..]),
        ("When pigs fly.", &[Truth::Unknown]),
        (
            "I know the New York Times did not report that Bigfoot exists.",
            &[Truth::True, Truth::False, Truth::Unknown],
        ),
        ("Kim failed to leave.", &[Truth::True, Truth::False]),
    ] {
        let trees = parse(sentence);
        let events = Recognizer::new(&reader).prove(&trees, &trees).unwrap().events;
        assert_eq!(events.iter().map(|it| it.1).collect::<Vec<_>>(), expected, "{events:?}");
    }
}

#[test]
fn extra_arcs_and_the_store_bridge_other_wordings() {
    assert_one_way(&[
        ("Kim, the mayor, sleeps.", "The mayor sleeps."),
        ("Kim managed to leave.", "Kim left."),
        ("I met a man who snores.", "A man snores."),
        ("Kim came home. She slept.", "Kim slept."),
        ("A man is wearing a hat and is dancing.", "A man with a hat is dancing."),
        ("A dog is running in the park.", "A dog is in the park."),
        ("John wrote a report, and Bill did too.", "Bill wrote a report."),
        ("John went to Paris by car, and Bill by train.", "Bill went to Paris by train."),
        ("A man and a woman are dancing.", "Two people are dancing."),
        ("Exactly two dogs are barking.", "Two animals are barking."),
        ("Three dogs are not barking.", "Two dogs are not barking."),
        ("Kim lived there from 1988 to 1992.", "Kim lived there in 1990."),
        ("Kim left in 1965.", "Kim left before 1970."),
        ("Kim is 30 years old.", "Kim is more than 20 years old."),
        ("A boy is sleeping.", "A child is sleeping."),
        ("Cows feed on grass.", "Cows eat grass."),
        ("No animal sleeps.", "No poodle snores."),
        ("Jane bought a car from Mike.", "Mike sold a car to Jane."),
    ]);
}

#[test]
fn near_misses_are_told_apart() {
    assert_answers(&[
        ("Ford awarded him a medal.", "Ford was awarded a medal.", Unknown),
        ("Kim read the 1994 report.", "Kim read the 1993 report.", Unknown),
        ("Kim owns a four-legged animal.", "Kim owns three animals.", Unknown),
        ("Kim wrote it in three hours.", "Kim wrote it in two hours.", Unknown),
        ("Kim is 30 years old.", "Kim is 20 years old.", Unknown),
        ("Kim has 5 million dollars.", "Kim has 5 billion dollars.", Unknown),
        ("Kim invested in China.", "Kim is in China.", Unknown),
        ("Kim will leave.", "Kim left.", Unknown),
        ("In Paris.", "Far from Paris.", Unknown),
        ("Paris is the capital of France.", "The capital of France is Paris.", Follows),
        ("Paris is the capital of France.", "France is the capital of Paris.", Unknown),
        ("Kim is taller than Bo.", "Kim is tall.", Unknown),
        ("Kim is a former student.", "Kim is a student.", Unknown),
        ("Kim believes that Bo left.", "Bo left.", Unknown),
        ("If it rains, Kim will leave.", "Kim will leave.", Unknown),
        ("A man with a shirt is running.", "A man with no shirt is running.", Unknown),
        ("Not all dogs are barking.", "No dogs are barking.", Unknown),
        ("A man is sitting.", "A man is standing.", Unknown),
        ("A poodle.", "A cat.", Unknown),
        ("Kim is sitting.", "Kim is standing.", Contradiction),
        ("Rex is a small animal.", "Rex is a large animal.", Contradiction),
        ("Exactly two dogs are barking.", "Six dogs are barking.", Contradiction),
        ("A kid is playing guitar.", "There is no kid playing guitar.", Contradiction),
        (
            "A large group of men is walking.",
            "There is no large group of men walking.",
            Contradiction,
        ),
    ]);
}

#[test]
fn a_proof_is_printed_and_lookups_keep_to_their_budget() {
    let sandbox = lexicon();
    let ran = sandbox.run("prove db 'All animals sleep.' 'All poodles rest.'").ok();
    assert!(ran.out.starts_with("entailment  cost 0.90\n"), "{ran:?}");
    assert!(
        ran.out.contains("animal <= poodle")
            && ran.out.contains("by dog => animal  (0.900 in words)"),
        "{ran:?}"
    );
    let lines = sandbox
        .pipe("prove db --file - --json --budget 0", "Al kicked the bucket.\tAl died.\nAl left.\n");
    let lines = lines.fails("line 2").json();
    assert_eq!((lines.len(), &lines[0]["answer"]), (2, &"unknown".into()));
    assert!(lines[1]["error"].is_string());
}

#[test]
fn a_score_is_that_of_the_best_chain_whose_links_line_up() {
    let sandbox = lexicon();
    let scores = |flags: &str, pairs: &[(&str, f64)]| {
        let file: String = pairs.iter().map(|it| it.0.replace(" | ", "\t") + "\r\n").collect();
        let ran = sandbox.pipe(&format!("score db --file - --json {flags}"), file);
        let lines = ran.json();
        assert_eq!(ran.code, Some(lines.iter().any(|line| line["error"].is_string()).into()));
        let found: Vec<_> =
            lines.iter().map(|it| (it["score"].as_f64().unwrap() * 1e3).round() / 1e3).collect();
        assert_eq!(found, pairs.iter().map(|it| it.1).collect::<Vec<_>>());
        lines
    };
    let lines = scores(
        "",
        &[
            ("snore(subj=Al) | rest(subj=Al)", 0.4),
            ("snore(subj=Al | rest(subj=Al)", 0.0),
            ("snore(subj=Al) | rest(subj=Bo)", 0.0),
            ("rest(subj=Al) | snore(subj=Al)", 0.0),
            ("not sleep(subj=Al) | not snore(subj=Al)", 0.8),
            ("buy(subj=A, obj=B, from=C) | sell(subj=C, obj=B)", 0.6),
            ("buy(subj=A, obj=B, from=C) | sell(subj=A, obj=B)", 0.0),
        ],
    );
    assert_eq!(
        (lines[0]["chain"].as_array().unwrap().len(), lines[1]["error"].is_string()),
        (2, true)
    );
    scores(
        "--text",
        &[
            ("Austen wrote Emma. | Emma was written by Austen.", 1.0),
            ("Austen wrote Emma. | Emma wrote Austen.", 0.0),
            ("A wrote B | B was written by A", 1.0),
            ("A wrote B | B wrote A", 0.0),
            ("A buys B from C | C sells B to A", 0.6),
            ("Kim snores. | Kim sleeps.", 0.8),
            ("Kim snores. | ", 0.0),
        ],
    );
}

/// "Q [brown] dogs|animals [do not] bark [loudly]".
#[derive(Clone, Copy, Debug, PartialEq)]
struct Claim {
    quantifier: &'static str,
    /// Whether it is about brown ones, about dogs, and about loud barking.
    narrow: [bool; 3],
    negated: bool,
}

/// Of each creature: whether it is brown, is a dog, barks loudly, and barks.
type World = Vec<[bool; 4]>;

impl Claim {
    fn holds(self, world: &World) -> bool {
        let all: Vec<_> =
            world.iter().filter(|it| (0..2).all(|at| it[at] || !self.narrow[at])).collect();
        let some =
            all.iter().filter(|it| it[if self.narrow[2] { 2 } else { 3 }] != self.negated).count();
        match self.quantifier {
            "all" => some == all.len(),
            "most" => 2 * some > all.len(),
            "some" => some > 0,
            "no" => some == 0,
            "two" => some >= 2,
            "more than two" => some > 2,
            "at most two" => some <= 2,
            _ => some == 2,
        }
    }

    fn tree(self) -> Vec<Tree> {
        let noun = self.quantifier.split(' ').count() + usize::from(self.narrow[0]) + 1;
        let verb = noun + if self.negated { 3 } else { 1 };
        let mut words: Vec<_> =
            self.quantifier.split(' ').map(|it| format!("{it}/DET/{noun}/det")).collect();
        words.extend(self.narrow[0].then(|| format!("brown/ADJ/{noun}/amod")));
        words.push(format!(
            "{}/NOUN/{verb}/nsubj/Number=Plur",
            if self.narrow[1] { "dog" } else { "animal" }
        ));
        words.extend(self.negated.then(|| format!("do/AUX/{verb}/aux not/PART/{verb}/advmod")));
        words.push("bark/VERB/0/root".into());
        words.extend(self.narrow[2].then(|| format!("loudly/ADV/{verb}/advmod")));
        parser().read(&conllu(&words.join(" "))).unwrap()
    }
}

#[test]
fn quantifiers_agree_with_counting_in_small_worlds() {
    let (sandbox, mut rng) = (lexicon(), Rng::with_seed(1));
    let reader = Reader::open(sandbox.path("db")).unwrap();
    let recognizer = Recognizer::new(&reader);
    let worlds: Vec<World> = (0..3000)
        .map(|_| {
            let creatures = (0..rng.usize(1..8)).map(|at| {
                let barks = rng.u8(..3);
                // To speak of brown dogs is to take it that there is one.
                [at == 0 || rng.bool(), at == 0 || rng.bool(), barks > 1, barks > 0]
            });
            creatures.collect()
        })
        .collect();
    let mut claims = Vec::new();
    for quantifier in
        ["all", "most", "some", "no", "two", "more than two", "at most two", "exactly two"]
    {
        for bits in 0..if ["all", "some", "no"].contains(&quantifier) { 16 } else { 8 } {
            let claim =
                Claim { quantifier, narrow: [1, 2, 4].map(|it| bits & it > 0), negated: bits >= 8 };
            claims.push((
                claim,
                claim.tree(),
                worlds.iter().map(|it| claim.holds(it)).collect::<Vec<_>>(),
            ));
        }
    }
    for (text, text_tree, in_text) in &claims {
        for (hypothesis, tree, in_hypothesis) in &claims {
            let can_be = |so| in_text.iter().zip(in_hypothesis).any(|it| it == (&true, &so));
            let answer = recognizer.prove(text_tree, tree).unwrap().answer;
            let is_right = match answer {
                Follows => !can_be(false),
                Contradiction => !can_be(true),
                Unknown => {
                    can_be(false)
                        || (text.quantifier, text.negated)
                            != (hypothesis.quantifier, hypothesis.negated)
                }
            };
            assert!(is_right, "{answer:?} from {text:?} to {hypothesis:?}");
        }
    }
}

/// Any words in any shape of tree.
fn tangle(rng: &mut Rng) -> Vec<Tree> {
    let mut pick = |from: &'static str| rng.choice(from.split(' ').collect::<Vec<_>>()).unwrap();
    let words: Vec<_> = (0..14).map(|_| [
        pick("dog/NOUN dogs/NOUN group/NOUN barking/NOUN barking/VERB do/VERB be/AUX be/VERB he/PRON who/PRON 1990/NUM two/NUM all/DET no/DET exactly/ADV not/PART of/ADP in/ADP to/ADP or/CCONJ small/ADJ"),
        pick("nsubj nsubj nsubjpass dobj conj conj cc relcl acl ccomp xcomp advcl prep pobj attr appos compound amod det expl poss nmod case cop npadvmod"),
        pick("_ Number=Plur VerbForm=Part VerbForm=Part|Tense=Past"),
    ]).collect();
    let mut order: Vec<_> = (0..rng.usize(1..=words.len())).collect();
    rng.shuffle(&mut order);
    let mut lines = vec![String::new(); order.len()];
    for (rank, &at) in order.iter().enumerate() {
        let [word, label, features] = words[at];
        let (head, label) =
            if rank == 0 { (0, "ROOT") } else { (order[rng.usize(..rank)] + 1, label) };
        lines[at] = format!("{word}/{head}/{label}/{features}");
    }
    parser().read(&conllu(&format!("{} ./PUNCT/{}/punct", lines.join(" "), order[0] + 1))).unwrap()
}

#[test]
fn any_two_trees_get_an_answer_and_a_tree_entails_itself() {
    let sandbox = lexicon();
    let reader = Reader::open(sandbox.path("db")).unwrap();
    let recognizer = Recognizer::new(&reader);
    proptest!(seeded(5000), |(seed: u64)| {
        let mut rng = Rng::with_seed(seed);
        let (text, hypothesis) = (tangle(&mut rng), tangle(&mut rng));
        let cost = recognizer.prove(&text, &hypothesis).unwrap().cost;
        prop_assert!(cost.is_finite() && cost > -1e-3);
        prop_assert!(recognizer.prove(&text, &text).unwrap().cost < 1e-3, "{}", text[0].text());
    });
}

#[test]
fn the_deepest_and_the_widest_trees_get_an_answer() {
    let sandbox = lexicon();
    let reader = Reader::open(sandbox.path("db")).unwrap();
    let recognizer = Recognizer::new(&reader);
    let units = [
        "dog/NOUN/conj",
        "dog/NOUN/appos",
        "dog/NOUN/nmod",
        "do/VERB/conj",
        "see/VERB/ccomp",
        "see/VERB/relcl",
    ];
    let shapes: Vec<_> = units.iter().flat_map(|unit| [(unit, true), (unit, false)]).collect();
    let costs = recognizer.for_each(&shapes, |&(unit, is_deep)| {
        let (word, label) = unit.rsplit_once('/').unwrap();
        let [text, hypothesis] = [499, 60].map(|units| {
            let words = (1..=units).map(|at| {
                let head = if is_deep { 2 * at - 1 } else { 1 };
                format!(" most/DET/{}/det {word}/{head}/{label}", 2 * at + 1)
            });
            parser().read(&conllu(&format!("{word}/0/root{}", words.collect::<String>()))).unwrap()
        });
        recognizer.prove(&text, &hypothesis).map(|proof| proof.cost)
    });
    assert!(costs.unwrap().iter().all(|cost| !cost.is_nan()));
}
