//! `ask` and `infer` against the naive evaluator, on seeded random knowledge.
//!
//! Scores are powers of two or their sums, so that products are exact and ties are real.
#![allow(clippy::unwrap_used, reason = "a test that fails should stop")]

use std::collections::BTreeMap;

use entaildb_index::Index;
use entaildb_index::build::from_rules;
use entaildb_infer::facts::{AskOptions, Asker, Combine, Facts, InferOptions, infer};
use entaildb_naive::facts::{Fact, Knowledge};
use entaildb_rule::{Error, Format, Pattern, Rule};
use fastrand::Rng;

const SCORES: [f64; 5] = [1.0, 0.75, 0.5, 0.25, 0.125];

fn pick<'a>(rng: &mut Rng, items: &[&'a str]) -> &'a str {
    items[rng.usize(..items.len())]
}

/// Makes the text of one kind of knowledge.
trait World {
    fn fact(&self, rng: &mut Rng) -> (String, f64);
    fn rule(&self, rng: &mut Rng) -> (String, String);
    fn question(&self, rng: &mut Rng) -> String;
}

/// Clauses of any shape, with scores, denials, marks and repeated roles.
struct Clauses;

impl Clauses {
    fn pattern(rng: &mut Rng, terms: &[&str], marks: &[&str]) -> String {
        let roles: &[&str] = [
            &["subj", "obj"][..],
            &["subj", "obj"],
            &["subj"],
            &["subj", "obj", "in"],
            &["obj", "obj"],
            &[],
        ][rng.usize(..6)];
        let arguments = roles.iter().map(|role| format!("{role}={}", pick(rng, terms)));
        let items: Vec<_> = arguments.chain(marks.iter().map(|mark| mark.to_string())).collect();
        format!(
            "{}{}({})",
            if rng.u8(..8) == 0 { "not " } else { "" },
            pick(rng, &["p", "q"]),
            items.join(", ")
        )
    }
}

impl World for Clauses {
    fn fact(&self, rng: &mut Rng) -> (String, f64) {
        (Clauses::pattern(rng, &["a", "b", "c"], &[]), SCORES[rng.usize(..6).saturating_sub(3)])
    }

    fn rule(&self, rng: &mut Rng) -> (String, String) {
        let (terms, premises) =
            (["?x", "?y", "?z", "?x", "?y", "a", "d"], [1, 1, 2, 2, 3, 4][rng.usize(..6)]);
        let rest: &[&str] = if premises == 1 && rng.bool() { &["..."] } else { &[] };
        let mut parts: Vec<_> = (0..premises)
            .map(|_| {
                let excluded = [&[][..], &[], &[], &["!in"], &["!obj"]][rng.usize(..5)];
                Clauses::pattern(rng, &terms[..6], &[excluded, rest].concat())
            })
            .collect();
        parts.extend((rng.u8(..3) == 0).then(|| "distinct".into()));
        (parts.join(" & "), Clauses::pattern(rng, &terms, rest))
    }

    fn question(&self, rng: &mut Rng) -> String {
        Clauses::pattern(rng, &["?x", "?x", "?y", "a", "b", "d"], &[])
    }
}

/// Triples with a hub, and the kinds of rule that AnyBURL and AMIE learn.
struct Graph;

impl Graph {
    fn entity(rng: &mut Rng) -> String {
        format!("e{}", if rng.u8(..4) == 0 { 0 } else { rng.u8(..14) })
    }

    fn triple(rng: &mut Rng, a: &str, b: &str) -> String {
        let (subject, object) = if rng.bool() { (a, b) } else { (b, a) };
        format!("{}(subj={subject}, obj={object})", pick(rng, &["p", "q", "r"]))
    }
}

impl World for Graph {
    fn fact(&self, rng: &mut Rng) -> (String, f64) {
        let (a, b) = (Graph::entity(rng), Graph::entity(rng));
        (Graph::triple(rng, &a, &b), 1.0)
    }

    fn rule(&self, rng: &mut Rng) -> (String, String) {
        let (constant, other) = (Graph::entity(rng), Graph::entity(rng));
        let (stops, end) = match rng.u8(..10) {
            0 => (vec!["?x", "?y"], "?y"),
            1 | 2 => (vec!["?x", "?a", "?y"], "?y"),
            3..=5 => (vec!["?x", "?a", "?b", "?y"], "?y"),
            6 => (vec!["?x", "?a", pick(rng, &[&other, "?b"])], &constant[..]),
            _ => (
                vec!["?x", pick(rng, &[&other, &constant, "?a", "?a", "?x"])],
                pick(rng, &[&constant, &constant, "?x"]),
            ),
        };
        let mut parts: Vec<_> =
            stops.windows(2).map(|pair| Graph::triple(rng, pair[0], pair[1])).collect();
        parts.extend((rng.u8(..4) > 0).then(|| "distinct".into()));
        (parts.join(" & "), Graph::triple(rng, "?x", end))
    }

    fn question(&self, rng: &mut Rng) -> String {
        let entity = Graph::entity(rng);
        Graph::triple(rng, &entity, "?x")
    }
}

fn knowledge(world: &impl World, rng: &mut Rng, facts: usize, rules: usize) -> (Knowledge, Index) {
    let (mut naive, mut layers, mut lines) =
        (Knowledge::default(), [String::new(), String::new()], String::new());
    for (clause, score) in (0..facts).map(|_| world.fact(rng)) {
        let clause = Rule::parse(&clause, &clause).unwrap().antecedent().clone().into_owned();
        naive.add_fact(&clause, score);
        // A fact always goes to the same layer, or it would count twice towards its words' frequencies.
        let text = clause.to_string();
        layers[text.len() % 2] += &format!("{text} {score}\n");
    }
    while naive.rules.len() < rules {
        let ((antecedent, consequent), score) =
            (world.rule(rng), SCORES[rng.usize(..SCORES.len())]);
        if let Ok(rule) = Rule::parse(&antecedent, &consequent)
            && naive.rules.iter().all(|(known, _)| *known != rule)
        {
            lines += &format!("{rule} {score}\n");
            naive.rules.push((rule.into_owned(), score));
        }
    }
    (
        naive,
        from_rules(&[("rules", &lines), ("facts", &layers[0]), ("facts2", &layers[1])]).unwrap(),
    )
}

fn options(rng: &mut Rng, most_depth: usize) -> InferOptions {
    InferOptions {
        depth: rng.usize(1..=most_depth),
        min_score: [0.0, 0.0, 0.25][rng.usize(..3)],
        combine: if rng.u8(..3) == 0 { Combine::NoisyOr } else { Combine::Max },
        explain: rng.bool(),
        ..InferOptions::default()
    }
}

/// A score, and the hits that break ties.
fn combined(mut hits: Vec<f64>, options: &InferOptions) -> Option<(f64, Vec<f64>)> {
    let (score, ties) = match options.combine {
        Combine::Max => (hits[0], hits.extract_if(.., |hit| *hit >= options.min_score).collect()),
        Combine::NoisyOr => {
            (hits.iter().take(5).fold(0.0, |all, hit| all + hit - all * hit), Vec::new())
        }
    };
    (score >= options.min_score).then_some((score, ties))
}

fn expected_answers(
    naive: &Knowledge,
    pattern: &Pattern<'_>,
    options: &AskOptions,
) -> Vec<(String, f64)> {
    let answers = naive.ask(pattern, options.infer.depth, options.new).into_iter();
    let frequency =
        |words: &[String]| words.iter().map(|word| naive.frequency(word)).sum::<usize>();
    let mut ranked: Vec<_> = answers
        .filter_map(|(words, hits)| {
            Some(((combined(hits, &options.infer)?, frequency(&words)), words))
        })
        .collect();
    ranked.sort_by(|(a, _), (b, _)| b.partial_cmp(a).unwrap());
    ranked.truncate(if options.top == 0 { usize::MAX } else { options.top });
    let spelled = ranked.into_iter().map(|(((score, _), _), words)| {
        (Fact::of(pattern, &(0..).zip(words).collect()).clause(), score)
    });
    spelled.collect()
}

/// Gives the number of answers that were compared.
fn check_questions(world: &impl World, seed: u64, [facts, rules, most_depth]: [usize; 3]) -> usize {
    let rng = &mut Rng::with_seed(seed);
    let (naive, index) = knowledge(world, rng, facts, rules);
    let options =
        AskOptions { top: rng.usize(..5), new: rng.bool(), infer: options(rng, most_depth) };
    let (all, mut compared) = (Facts::new(&index, &options).unwrap(), 0);
    let mut asker = all.asker();
    for typed in (0..4).map(|_| world.question(rng)) {
        let Ok(rule) = Rule::parse(&typed, "yes") else { continue };
        let (pattern, context) = (rule.antecedent(), format!("seed {seed}, {typed}, {options:?}"));
        let expected = expected_answers(&naive, pattern, &options);
        let for_head = Facts::for_head(&index, &options, &pattern.head).unwrap();
        let answers = |asker: &mut Asker<'_, '_>| {
            asker
                .ask(pattern)
                .unwrap()
                .iter()
                .map(|it| (it.clause(), it.score()))
                .collect::<Vec<_>>()
        };
        assert_eq!(answers(&mut asker), expected, "{context}");
        assert_eq!(answers(&mut for_head.asker()), expected, "{context}");
        if options.infer.explain && options.infer.combine == Combine::Max {
            for answer in asker
                .ask(pattern)
                .unwrap()
                .iter()
                .filter(|_| pattern.arguments.windows(2).all(|it| it[0].role != it[1].role))
            {
                let (rules, fact) = (answer.explain().unwrap(), answer.fact().unwrap());
                let best = rules
                    .iter()
                    .map(|it| it.score)
                    .chain(fact.map(|it| it.score))
                    .fold(0.0, f64::max);
                assert_eq!(best, answer.score(), "{context}");
                assert!(
                    rules
                        .iter()
                        .flat_map(|it| &it.facts)
                        .all(|it| it.layer.is_some() || it.by.is_some()),
                    "{context}"
                );
            }
        }
        compared += expected.len();
    }
    compared
}

#[test]
fn patterns_of_any_shape_get_the_naive_answers() {
    let compared: usize = (0..400).map(|seed| check_questions(&Clauses, seed, [14, 7, 3])).sum();
    assert!(compared > 500, "{compared}");
}

#[test]
fn questions_of_a_graph_get_the_naive_ranking() {
    let compared: usize = (0..120).map(|seed| check_questions(&Graph, seed, [60, 40, 1])).sum();
    assert!(compared > 800, "{compared}");
}

fn inferred(index: &Index, options: &InferOptions) -> Result<Vec<(String, f64)>, Error> {
    let mut out = Vec::new();
    infer(index, options, Format::Tsv, &mut out)?;
    let rows = str::from_utf8(&out)
        .unwrap()
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect::<Vec<_>>());
    Ok(rows.map(|cells| (cells[0].to_owned(), cells[1].parse().unwrap())).collect())
}

#[test]
fn infer_gives_each_naive_fact_once() {
    let mut compared = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let (naive, index) = if seed % 8 == 0 {
            knowledge(&Graph, rng, 20, 6)
        } else {
            knowledge(&Clauses, rng, 14, 7)
        };
        let options = options(rng, 3);
        let all = naive.infer(options.depth).into_iter();
        let expected: BTreeMap<_, _> =
            all.filter_map(|(clause, hits)| Some((clause, combined(hits, &options)?.0))).collect();
        let found = inferred(&index, &options).unwrap();
        assert_eq!(found.len(), expected.len(), "seed {seed}, {options:?}");
        assert_eq!(BTreeMap::from_iter(found), expected, "seed {seed}, {options:?}");
        compared += expected.len();
    }
    assert!(compared > 2000, "{compared}");
}

#[test]
fn a_chain_reaches_its_fixed_point() {
    let facts: String =
        (0..200).map(|at| format!("next(subj=n{at}, obj=n{}) 1\n", at + 1)).collect();
    let rules = "next(subj=?x, obj=?y) => before(subj=?x, obj=?y) 1\n\
        before(subj=?x, obj=?y) & next(subj=?y, obj=?z) => before(subj=?x, obj=?z) 1";
    let index = from_rules(&[("rules", rules), ("facts", &facts)]).unwrap();
    assert_eq!(
        inferred(&index, &InferOptions { depth: 0, ..InferOptions::default() }).unwrap().len(),
        200 * 201 / 2
    );
}

#[test]
fn a_rule_that_joins_a_graph_with_itself_is_refused() {
    let rules = "in(subj=?x, obj=?z) & in(subj=?y, obj=?z) => knows(subj=?x, obj=?y) 0.5";
    let world = |people: usize| {
        let facts: String =
            (0..people).map(|at| format!("in(subj=p{at}, obj=world) 1\n")).collect();
        from_rules(&[("rules", rules), ("facts", &facts)]).unwrap()
    };
    let refusal = |index: &Index, memory| {
        inferred(index, &InferOptions { memory, ..InferOptions::default() })
            .unwrap_err()
            .to_string()
    };
    let (large, small) = (world(50_000), world(2_000));
    assert!(
        refusal(&large, u64::MAX).contains("=> knows(subj=?x, obj=?z) joins more than the limit")
    );
    assert!(refusal(&small, 16 << 20).contains("does not fit in the memory"));

    let facts = Facts::new(&large, &AskOptions::default()).unwrap();
    let ask = |typed| {
        facts.asker().ask(&Pattern::parse(typed).unwrap()).map(|answers| answers.iter().count())
    };
    assert_eq!(ask("knows(subj=p1, obj=?y)").unwrap(), 10);
    assert!(matches!(ask("knows(subj=?x, obj=?y)"), Err(Error::Limit(_))));
}

#[test]
fn all_spellings_of_several_premises_are_one_rule() {
    let mut compared = 0;
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let (antecedent, consequent) =
            if seed % 2 == 0 { Graph.rule(rng) } else { Clauses.rule(rng) };
        let Ok(rule) = Rule::parse(&antecedent, &consequent) else { continue };
        let (premises, mark) = antecedent
            .strip_suffix(" & distinct")
            .map_or((&antecedent[..], ""), |it| (it, "&DISTINCT"));
        let mut premises: Vec<_> = premises.split(" & ").collect();
        rng.shuffle(&mut premises);
        let sides = [premises.join("&") + mark, consequent.clone()]
            .map(|side| side.replace("?x", "?Who").replace("?z", "?x"));
        assert_eq!(Rule::parse(&sides[0], &sides[1]).unwrap(), rule, "{antecedent}");
        let printed = [rule.antecedent(), rule.consequent()].map(ToString::to_string);
        assert_eq!(Rule::parse(&printed[0], &printed[1]).unwrap(), rule);
        compared += usize::from(premises.len() > 2);
    }
    assert!(compared > 300, "{compared}");
}
