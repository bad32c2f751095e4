//! The store against the naive model, after every step of random histories.

use std::collections::BTreeSet;
use std::io::Cursor;

use entaildb::files::Input;
use entaildb::store::{Collection, ImportOptions, Resources};
use entaildb::{
    Clause, Conclusion, Error, Filter, JoinSettings, LoadOptions, QueryOptions, Reader, Store,
};
use proptest::prelude::*;

use crate::support::{dump, sorted_lines};
use entaildb_naive::model::{self, Ask, IMPORTED, LAYERS, Model, ROLES, Scored};
use entaildb_naive::random::{Change, Random, seeded};

fn perform(store: &mut Store, change: &Change, random: &mut Random) -> entaildb::Result<()> {
    match change {
        Change::Load(rules) | Change::Subtract(rules) => {
            let text: String =
                rules.iter().map(|(rule, count)| random.spell(rule, *count)).collect();
            let options = LoadOptions {
                subtract: matches!(change, Change::Subtract(_)),
                ..LoadOptions::default()
            };
            store.load([Input::stream("rules", Cursor::new(text))], &options).map(drop)
        }
        Change::Block { rules, undo } => {
            let text: String = rules.iter().map(|rule| random.spell(rule, 0)).collect();
            let options = LoadOptions { subtract: *undo, ..LoadOptions::default() };
            store.block([Input::stream("list", Cursor::new(text))], &options).map(drop)
        }
        Change::Import(rules) if rules.is_empty() => store.drop_layer("fixed"),
        Change::Import(rules) => {
            let text: String = rules
                .iter()
                .map(|(rule, score)| random.spell(rule, *score as f64 / 100.0))
                .collect();
            let options =
                ImportOptions { layer: Some("fixed".into()), replace: true, ..Default::default() };
            store
                .import(
                    Collection::Scored,
                    [Input::stream("scores", Cursor::new(text))],
                    &options,
                    &LoadOptions::default(),
                )
                .map(drop)
        }
        Change::Set(key, value) => {
            let mut settings = store.settings().clone();
            settings.set(key, value)?;
            store.configure(settings)
        }
        &Change::Join { order, min_count } => {
            store.join(JoinSettings { order, min_count, ..JoinSettings::default() }, false)
        }
        &Change::Compact { drop_pruned } => {
            if drop_pruned {
                store.drop_pruned()?;
            }
            store.compact()
        }
    }
}

fn options(ask: &Ask) -> QueryOptions {
    let Ask { top, min_score, min_count, exact, reverse, interpolate, .. } = *ask;
    let layers = ask
        .layers
        .iter()
        .map(|&(layer, weight)| (LAYERS[layer].to_owned(), Some(weight)))
        .collect();
    QueryOptions { top, min_score, min_count, exact, reverse, interpolate, layers, depth: 1 }
}

fn describe(scored: &Scored) -> String {
    format!(
        "{} {} {} by {} => {}",
        scored.score, LAYERS[scored.layer], scored.count, scored.rule.0, scored.rule.1
    )
}

/// The chain must be visible first-order rules that compose to the rule, with its count.
fn check_chain(conclusion: Conclusion<'_>, expected: &Scored, model: &Model) {
    let chain = conclusion.explain().unwrap().chain;
    assert_eq!(
        chain.len(),
        if [0, IMPORTED].contains(&expected.layer) { 0 } else { expected.layer + 1 }
    );
    let visible = if chain.is_empty() { return } else { model.visible() };
    let steps = chain.iter().map(|step| {
        let (rule, &count) = visible
            .iter()
            .find(|(it, _)| format!("{} => {}", it.0, it.1) == step.rule.to_string())
            .unwrap();
        assert_eq!(step.count, count);
        (rule.clone(), count)
    });
    let composed = steps.reduce(|a, b| (model::compose(&a.0, &b.0).unwrap(), a.1.min(b.1)));
    assert_eq!(composed, Some((expected.rule.clone(), expected.count)));
}

/// Gives the number of conclusions compared.
fn check_queries(reader: &Reader, model: &Model, scored: &[Scored], random: &mut Random) -> usize {
    let mut compared = 0;
    for _ in 0..4 {
        let ask = random.ask(model);
        let asked: Vec<_> = (0..10).map(|_| random.clause(model)).collect();
        let texts: Vec<_> = asked.iter().map(ToString::to_string).collect();
        let clauses: Vec<_> = texts.iter().map(|text| Clause::parse(text).unwrap()).collect();
        let each = |position: usize, answer: entaildb::Result<&entaildb::Answer<'_>>| {
            let (answer, expected) = (answer.unwrap(), model.query(scored, &asked[position], &ask));
            let found = answer.iter().map(|it| {
                let evidence = it.explain().unwrap();
                format!(
                    "{it} {} {} {} by {} of {}",
                    it.score(),
                    it.layer(),
                    it.count(),
                    evidence.rule,
                    evidence.total
                )
            });
            let wanted = expected
                .iter()
                .map(|(conclusion, it)| format!("{conclusion} {} of {}", describe(it), it.total));
            assert_eq!(
                found.collect::<Vec<_>>(),
                wanted.collect::<Vec<_>>(),
                "{} with {ask:?}",
                texts[position]
            );
            answer
                .iter()
                .zip(&expected)
                .take(3)
                .for_each(|(it, (_, rule))| check_chain(it, rule, model));
            assert_eq!(
                format!("{:?}", reader.query(&clauses[position], &options(&ask)).unwrap()),
                format!("{answer:?}")
            );
            compared += expected.len();
        };
        reader.query_batch(&clauses, &options(&ask), each).unwrap();
        // A searcher sorts the rules into a head that it is often asked in reverse.
        let mut searcher = reader.searcher(&options(&ask)).unwrap();
        for clause in clauses.iter().filter(|_| ask.reverse) {
            let whole = |answer: &entaildb::Answer<'_>| format!("{answer:?}");
            let scanned = whole(&reader.query(clause, &options(&ask)).unwrap());
            (0..4).for_each(|_| assert_eq!(whole(searcher.query(clause).unwrap()), scanned));
        }
    }
    compared
}

fn signature(rule: &model::Rule) -> BTreeSet<String> {
    let pairs =
        rule.0.variables.iter().flat_map(|from| rule.1.variables.iter().map(move |to| (from, to)));
    pairs
        .filter(|(from, to)| from.1 == to.1)
        .map(|(from, to)| format!("{}>{}", ROLES[from.0], ROLES[to.0]))
        .collect()
}

fn check_find(store: &Store, model: &Model, scored: &[Scored], random: &mut Random) {
    let (like, rng) = (random.rule(), &mut random.rng);
    let head = rng.bool().then(|| like.0.head.clone());
    let constants: Vec<_> = like.0.constants.iter().take(rng.usize(..3)).collect();
    let links = (rng.u8(..3) == 0).then(|| signature(&like));
    let entails = (rng.u8(..3) == 0).then(|| like.1.head.clone());
    let (layer, top) = (
        rng.bool().then(|| rng.choice(model.all_layers()).unwrap().0),
        rng.choice([0, 1, 4]).unwrap(),
    );
    let meets = |it: &&Scored| {
        head.iter().all(|head| *head == it.rule.0.head)
            && constants.iter().all(|constant| it.rule.0.constants.contains(constant))
            && links.iter().all(|links| *links == signature(&it.rule))
            && entails.iter().all(|head| *head == it.rule.1.head)
            && layer.is_none_or(|layer| layer == it.layer)
    };
    let mut expected: Vec<_> = Model::ranked(scored.iter().filter(meets), &model.all_layers())
        .iter()
        .map(describe)
        .collect();
    expected.truncate(if top == 0 { usize::MAX } else { top });

    let filter = Filter {
        constants: constants
            .iter()
            .map(|(role, word)| (ROLES[*role].to_owned(), word.to_uppercase()))
            .collect(),
        signature: links.map(|links| Vec::from_iter(links).join(",").parse().unwrap()),
        layer: layer.map(|layer| LAYERS[layer].to_owned()),
        head,
        entails,
        top,
    };
    let reader = store.reader();
    for found in
        [reader.find(&filter), store.find(&reader, &filter), reader.find_with_postings(&filter)]
    {
        let found = found.unwrap().into_iter().map(|it| {
            format!("{} {} {} by {}", it.score(), it.layer(), it.count(), it.rule().unwrap())
        });
        assert_eq!(found.collect::<Vec<_>>(), expected, "{filter:?}");
    }
}

fn dumps(reader: &Reader) -> Vec<String> {
    reader.stats().layers.iter().map(|layer| dump(reader, &layer.name)).collect()
}

fn run_history(seed: u64, steps: usize, first: Option<Change>) {
    let (folder, mut random, mut model) =
        (tempfile::tempdir().unwrap(), Random::new(seed), Model::default());
    let mut store = Store::open_or_create(folder.path()).unwrap();
    let mut compared = 0;
    for step in 0..steps {
        let change = first.clone().filter(|_| step == 0).unwrap_or_else(|| random.change(&model));
        match (perform(&mut store, &change, &mut random), change.apply(&mut model)) {
            (Ok(()), true) | (Err(Error::BelowZero { .. }), false) => {}
            (outcome, allowed) => {
                panic!("{change:?} gave {outcome:?}, and the model says {allowed}")
            }
        }
        let (reader, scored) = (Reader::open(folder.path()).unwrap(), model.scored());
        let found: Vec<_> = dumps(&reader).iter().map(|it| sorted_lines(it)).collect();
        assert_eq!(found, model.dumps(), "after step {step}, {change:?}");
        let order1 = &reader.stats().layers[0];
        assert_eq!(
            (order1.rules, order1.hidden),
            (model.counts.len() as u64, (model.counts.len() - model.visible().len()) as u64)
        );
        compared += check_queries(&reader, &model, &scored, &mut random);
        check_find(&store, &model, &scored, &mut random);
    }
    assert!(compared > 0);

    // What the steps have left, overlays and all, is sound, and is byte for byte a fresh join's.
    let incremental = dumps(&store.reader());
    drop(store);
    let report = Store::check(folder.path(), Resources::default()).unwrap();
    assert_eq!(report.problems().count(), 0, "{report:?}");
    let mut store = Store::open(folder.path()).unwrap();
    store
        .join(
            JoinSettings {
                order: model.order,
                min_count: model.min_count,
                ..JoinSettings::default()
            },
            true,
        )
        .unwrap();
    store.compact().unwrap();
    assert_eq!(dumps(&store.reader()), incremental);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_query_agrees_with_the_model_through_any_history(seed: u64, steps in 8..20usize) {
        run_history(seed, steps, None);
    }

    #[test]
    fn the_incremental_join_equals_a_rebuild_and_the_model(seed: u64, order in 2..=3usize, min_count in 1..=3u64, steps in 10..20usize) {
        run_history(seed, steps, Some(Change::Join { order, min_count }));
    }
}
