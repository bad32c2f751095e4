//! The search against a naive model that tries every sequence of rules.

#![allow(clippy::unwrap_used, reason = "a test that fails should stop")]

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use entaildb_index::Index;
use entaildb_index::build::from_rules;
use entaildb_index::query::QueryOptions;
use entaildb_infer::{Searcher, Seeker, graph};
use entaildb_naive::chains::conclusions;
use entaildb_naive::model::{Ask, Counts, IMPORTED, LAYERS, Model, Scored};
use entaildb_naive::random::{Random, seeded};
use entaildb_rule::{Clause, Error};
use proptest::prelude::*;

/// A model with counted, derived and imported rules, and an index of the same.
fn random_store(random: &mut Random) -> (Model, Index) {
    let mut model = Model { order: 2, ..Model::default() };
    let size = random.rng.choice([10, 30, 90]).unwrap();
    model.add(&random.rules(size), 1);
    model.imported = random
        .rules(size)
        .into_iter()
        .map(|(rule, _)| (rule, random.rng.u64(1..=10) * 10))
        .collect();
    let lines = |rules: &Counts, divisor: f64| -> String {
        rules
            .iter()
            .map(|((from, to), &amount)| format!("{from} => {to} {}\n", amount as f64 / divisor))
            .collect()
    };
    let (orders, imported) = (model.layers(), lines(&model.imported, 100.0));
    let layers = [
        (LAYERS[0], &lines(&orders[0], 1.0)[..]),
        (LAYERS[1], &lines(&orders[1], 1.0)),
        (LAYERS[IMPORTED], &imported),
    ];
    let index = from_rules(&layers).unwrap();
    (model, index)
}

fn weighted(model: &Model) -> Vec<Scored> {
    Model::ranked(model.scored().iter(), &model.all_layers())
}

fn options(ask: &Ask, depth: usize) -> QueryOptions {
    let Ask { top, min_score, exact, reverse, .. } = *ask;
    QueryOptions { top, min_score, exact, reverse, depth, ..QueryOptions::default() }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_query_gives_the_best_chain_to_each_conclusion(seed: u64, depth in 2..=4usize) {
        let mut random = Random::new(seed);
        let (model, index) = random_store(&mut random);
        let rules = weighted(&model);
        for _ in 0..4 {
            let (ask, clause) = (random.ask(&model), random.clause(&model));
            let (text, mut searcher) = (clause.to_string(), Searcher::new(&index, &options(&ask, depth)).unwrap());
            let answer = searcher.query(&Clause::parse(&text).unwrap()).unwrap();
            let expected: BTreeMap<_, _> = conclusions(&rules, &clause, &ask, depth).into_iter().map(|(clause, best)| (clause.to_string(), best)).collect();
            let mut scores: Vec<_> = expected.values().map(|&(score, _)| score).collect();
            scores.sort_by(|a, b| b.total_cmp(a));
            scores.truncate(if ask.top == 0 { usize::MAX } else { ask.top });
            prop_assert_eq!(answer.iter().map(|found| found.score()).collect::<Vec<_>>(), scores, "{} with {:?}", text, ask);
            prop_assert_eq!(answer.iter().map(|found| found.to_string()).collect::<BTreeSet<_>>().len(), answer.len());
            for found in answer.iter() {
                prop_assert_eq!(Some(found.score()), expected.get(&found.to_string()).map(|&(score, _)| score), "{} from {}", found, text);
                let steps = found.explain().unwrap().chain;
                if found.depth() > 1 {
                    prop_assert!(steps.len() == found.depth() && steps.len() <= depth);
                    prop_assert_eq!(steps.iter().map(|step| step.score).product::<f64>(), found.score());
                }
            }
        }
    }

    #[test]
    fn seeking_a_head_finds_all_that_a_full_search_does(seed: u64, depth in 1..=4usize) {
        let mut random = Random::new(seed);
        let (model, index) = random_store(&mut random);
        let (mut rules, ask) = (weighted(&model), Ask::default());
        rules.retain(|rule| [0, IMPORTED].contains(&rule.layer));
        let mut seeker = Seeker::new(&index, &options(&ask, depth)).unwrap();
        let (clause, head) = (random.clause(&model), random.rule().1.head);
        let (text, mut found) = (clause.to_string(), BTreeMap::new());
        seeker.seek(&Clause::parse(&text).unwrap(), &head, |chain| {
            found.entry(chain.conclusion.to_string()).or_insert(chain.score);
            ControlFlow::<()>::Continue(())
        }).unwrap();
        found.remove(&text);
        let expected = conclusions(&rules, &clause, &ask, depth).into_iter().filter(|(clause, _)| clause.head == head);
        prop_assert_eq!(found, expected.map(|(clause, (score, _))| (clause.to_string(), score)).collect::<BTreeMap<_, _>>());
    }

    #[test]
    fn a_whole_graph_has_the_conclusions_of_a_query(seed: u64, depth in 1..=3usize) {
        let mut random = Random::new(seed);
        let (model, index) = random_store(&mut random);
        let (ask, clause) = (Ask { top: 0, min_score: 0.02, ..random.ask(&model) }, random.clause(&model));
        let drawn = graph(&index, &Clause::parse(&clause.to_string()).unwrap(), depth, &options(&ask, 1)).unwrap();
        let expected = conclusions(&weighted(&model), &clause, &ask, depth).into_keys().map(|clause| clause.to_string());
        prop_assert_eq!(BTreeSet::from_iter(drawn.nodes.into_iter().skip(1)), expected.collect::<BTreeSet<_>>());
    }
}

fn follows(rules: &str, clause: &str, depth: usize) -> Result<Vec<String>, Error> {
    let index = from_rules(&[("rules", rules)])?;
    let mut searcher =
        Searcher::new(&index, &QueryOptions { depth, top: 0, ..QueryOptions::default() })?;
    Ok(searcher
        .query(&Clause::parse(clause)?)?
        .iter()
        .map(|conclusion| conclusion.to_string())
        .collect())
}

#[test]
fn a_dropped_role_still_counts_against_an_exclusion() {
    let rules = "operate(subj=?x) => run(subj=?x) 0.9\n run(subj=?x, !obj) => move(subj=?x) 0.9";
    assert_eq!(follows(rules, "operate(subj=Kim, obj=company)", 3).unwrap(), ["run(subj=Kim)"]);
    assert_eq!(
        follows(rules, "operate(subj=Kim)", 3).unwrap(),
        ["run(subj=Kim)", "move(subj=Kim)"]
    );
}

#[test]
fn a_chain_goes_through_the_weakest_of_many_steps() {
    let mut rules: String =
        (1..=3000).map(|n| format!("start => w{n} {}\n", 1.0 - f64::from(n) / 10_000.0)).collect();
    rules += "w3000 => goal 0.5";
    let index = from_rules(&[("rules", &rules)]).unwrap();
    let mut seeker =
        Seeker::new(&index, &QueryOptions { depth: 4, ..QueryOptions::default() }).unwrap();
    let score = seeker.seek(&Clause::new("start"), "goal", |chain| ControlFlow::Break(chain.score));
    assert_eq!(score.unwrap(), Some(0.35));
}

#[test]
fn too_much_work_is_an_error_and_not_a_shorter_answer() {
    let rules: String = (0..1100).map(|n| format!("a(...) => a(r{n}=w, ...) 0.5\n")).collect();
    assert!(matches!(follows(&rules, "a", 2), Err(Error::Limit(_))));
}
