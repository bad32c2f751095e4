//! The store and its readers, from a program.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use entaildb::store::Resources;
use entaildb::{Clause, Error, LoadOptions, QueryOptions, Reader, Rule, Store};

use crate::support::{Sandbox, dump, many_rules};

fn rule(antecedent: &'static str, consequent: &'static str, count: u64) -> (Rule<'static>, u64) {
    (Rule::parse(antecedent, consequent).unwrap(), count)
}

fn counts(reader: &Reader, head: &str) -> Vec<u64> {
    reader
        .query(&Clause::new(head), &QueryOptions::default())
        .unwrap()
        .iter()
        .map(|it| it.count())
        .collect()
}

#[test]
fn compaction_sums_the_operands_and_drops_what_is_empty() {
    let sandbox = Sandbox::new();
    let mut store = Store::open_or_create(sandbox.path("db")).unwrap();
    let metadata = store.storage().unwrap().entries;
    store.add([rule("a", "b", 5), rule("a", "c", 1), rule("gone", "b", 1)]).unwrap();
    store.add([rule("a", "b", 2)]).unwrap();
    store.subtract([rule("a", "c", 1), rule("gone", "b", 1)]).unwrap();
    assert_eq!(store.storage().unwrap().merge_operands, 5);
    let before = sandbox.state("db").unwrap();
    drop(store);
    // `check` compares what RocksDB reads, and each stored total, with the index.
    sandbox.run("check db").ok();

    let mut store = Store::open(sandbox.path("db")).unwrap();
    store.compact().unwrap();
    let storage = store.storage().unwrap();
    let (one_bucket, one_value_of_heads) = (1, 1);
    assert_eq!(
        (storage.merge_operands, storage.entries),
        (0, metadata + one_bucket + one_value_of_heads)
    );
    assert_eq!((counts(&store.reader(), "a"), sandbox.state("db").unwrap()), (vec![7], before));
    drop(store);
    sandbox.run("check db").ok();
}

#[test]
fn operands_do_not_pile_up_over_short_lived_writers() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", many_rules(0, 20_000)).ok();
    let base = Store::open(sandbox.path("db")).unwrap().storage().unwrap().merge_operands;
    for round in 0..40 {
        let mut store = Store::open(sandbox.path("db")).unwrap();
        // Negative operands must survive the partial merges of the upper tiers.
        if round % 4 == 3 {
            store.subtract([rule("a", "b", 2)])
        } else {
            store.add([rule("a", "b", 1)])
        }
        .unwrap();
        assert!(store.storage().unwrap().merge_operands <= base + 10);
    }
    assert_eq!(counts(&Reader::open(sandbox.path("db")).unwrap(), "a"), [10]);
    sandbox.run("check db").ok();
}

#[test]
fn a_reader_keeps_its_snapshot_until_refreshed_even_when_the_files_are_gone() {
    let sandbox = Sandbox::new();
    let mut store = Store::open_or_create(sandbox.path("db")).unwrap();
    store.add([rule("a", "b", 1)]).unwrap();
    let mut reader = Reader::open(sandbox.path("db")).unwrap();
    let clone = reader.clone();
    store.add([rule("a", "b", 1)]).unwrap();
    store.compact().unwrap();
    assert_eq!(counts(&reader, "a"), [1]);
    assert!(reader.refresh().unwrap() && !reader.refresh().unwrap());
    assert_eq!((counts(&reader, "a"), counts(&clone, "a")), (vec![2], vec![1]));

    sandbox.write("db/index/manifest", "broken");
    assert!(matches!(reader.refresh(), Err(Error::Damaged { .. })));
    assert_eq!(counts(&reader, "a"), [2]);
}

#[test]
fn readers_on_other_threads_see_whole_commits_only() {
    let sandbox = Sandbox::new();
    let mut store = Store::open_or_create(sandbox.path("db")).unwrap();
    let both = || [rule("a", "b", 1), rule("c", "d", 1)];
    store.add(both()).unwrap();
    let (mut reader, done) = (store.reader(), &AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while !done.load(Relaxed) {
                reader.refresh().unwrap();
                assert_eq!(
                    [counts(&reader, "a"), counts(&reader, "c")],
                    [[reader.generation()]; 2]
                );
            }
        });
        let written = (0..40).try_for_each(|_| store.add(both()));
        done.store(true, Relaxed);
        written.unwrap();
    });
}

#[test]
fn a_load_that_spills_equals_one_that_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("rules", many_rules(0, 200_000) + &many_rules(50_000, 100_000));
    let dumps = [(16 << 20, 3), (1 << 30, 1)].map(|(memory, threads)| {
        let mut store = Store::open_or_create(sandbox.path(&threads.to_string())).unwrap();
        store.set_resources(Resources { memory, threads });
        store.load([sandbox.path("rules")], &LoadOptions::default()).unwrap();
        dump(&store.reader(), "order1")
    });
    assert!(dumps[0] == dumps[1] && dumps[0].lines().count() == 200_001);
    sandbox.assert_tidy("3");
    sandbox.run("check 3").ok();

    // The same path takes a large subtraction, and refuses one that is too large.
    sandbox
        .write("more", many_rules(100_000, 100_001))
        .run("load 3 more --subtract --memory 16MiB")
        .fails("below zero");
    sandbox.run("load 3 rules --subtract --memory 16MiB").ok().says("holds 0 distinct rules");
    sandbox.run("check 3").ok();
}

#[test]
fn errors_are_typed() {
    let sandbox = Sandbox::new();
    assert!(matches!(Reader::open(sandbox.path("db")), Err(Error::NoStore(_))));
    let mut store = Store::open_or_create(sandbox.path("db")).unwrap();
    assert!(matches!(Store::open(sandbox.path("db")), Err(Error::InUse(_))));
    assert!(matches!(store.subtract([rule("a", "b", 3)]), Err(Error::BelowZero { count: -3, .. })));
    assert!(matches!(store.add([rule("a", "b", u64::MAX)]), Err(Error::Limit(_))));
    sandbox.write("bad", "a\tb\nc\td(\n");
    let loaded = store.load([sandbox.path("bad")], &LoadOptions::default());
    assert!(matches!(loaded, Err(Error::BadLine { line: 2, column: 5, .. })));
    assert!(matches!(
        store.reader().query(&Clause::new(" "), &QueryOptions::default()),
        Err(Error::Notation(_))
    ));
    assert_eq!(store.reader().generation(), 0);
}

#[test]
fn a_reverse_top_ten_is_the_start_of_the_full_list_across_many_shards() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db - --memory 16MiB", many_rules(0, 60_000)).ok();
    let reader = Reader::open(sandbox.path("db")).unwrap();
    let ask = |top| {
        let options = QueryOptions { top, reverse: true, ..QueryOptions::default() };
        let answer = reader.query(&Clause::new("g5").with("subj", "a"), &options).unwrap();
        answer.iter().map(|it| format!("{it:?}")).collect::<Vec<_>>()
    };
    let all = ask(0);
    assert_eq!(all.len(), (0..60_000).filter(|n| n % 97 == 5).count());
    assert!([1, 10, 550].iter().all(|&top| ask(top) == all[..top]));
}

#[test]
fn a_change_that_is_interrupted_at_any_point_leaves_the_store_as_it_was() {
    let sandbox = Sandbox::with_example();
    sandbox.run("join db --order 2").ok();
    sandbox.write("more.tsv", crate::support::many_rules(0, 2000));
    let (before, mut store) =
        (sandbox.state("db").unwrap(), Store::open(sandbox.path("db")).unwrap());
    store.set_resources(entaildb::store::Resources { threads: 1, ..Default::default() });
    let mut load_stopping_after = |mut looks: u32| {
        let should_stop = move || looks.checked_sub(1).map(|left| looks = left).is_none();
        let load = || store.load([sandbox.path("more.tsv")], &Default::default());
        entaildb::interrupt::interruptible(should_stop, load)
    };
    let mut looks = 0;
    while let Err(error) = load_stopping_after(looks) {
        assert!(matches!(error, entaildb::Error::Interrupted), "{error}");
        assert_eq!(sandbox.state("db").unwrap(), before);
        looks += 1 + looks / 4;
    }
    assert!(looks > 1 && sandbox.state("db").unwrap() != before);
    drop(store);
    sandbox.run("check db").ok();
}
