//! Micro-benchmarks of the notation and of each kind of query, on 100,000 rules.

#![allow(clippy::unwrap_used, reason = "a benchmark that fails should stop")]

use std::hint::black_box;
use std::io::Cursor;
use std::sync::LazyLock;

use divan::Bencher;
use entaildb::files::Input;
use entaildb::{Clause, LoadOptions, QueryOptions, Reader, Rule, Store};
use entaildb_benches::{Generator, Shape};

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open_or_create(folder.path()).unwrap();
    let rules = lines(100_000, Shape::Usual, Generator::rule);
    store.load([Input::stream("rules", Cursor::new(rules))], &LoadOptions::default()).unwrap();
    store.reader()
});

fn lines(count: usize, shape: Shape, mut make: impl FnMut(&mut Generator, &mut String)) -> String {
    let (mut generator, mut text) = (Generator::new(1, shape), String::new());
    (0..count).for_each(|_| make(&mut generator, &mut text));
    text
}

#[divan::bench(args = [Shape::Usual, Shape::Cyrillic, Shape::Japanese])]
fn parse_a_rule(bencher: Bencher, shape: Shape) {
    let text = lines(1000, shape, Generator::rule);
    let mut rules = text
        .lines()
        .map(|line| line.split('\t').collect::<Vec<_>>())
        .collect::<Vec<_>>()
        .into_iter()
        .cycle();
    bencher.bench_local(|| rules.next().map(|fields| Rule::parse(fields[0], fields[1]).is_ok()));
}

fn query(bencher: Bencher, arguments: usize, options: &QueryOptions) {
    let text = lines(1000, Shape::Usual, |generator, out| generator.query(out, Some(arguments)));
    let clauses: Vec<_> = text.lines().map(|line| Clause::parse(line).unwrap()).collect();
    let mut searcher = READER.searcher(options).unwrap();
    bencher
        .counter(clauses.len())
        .bench_local(|| searcher.query_batch(&clauses, |_, answer| _ = black_box(answer)));
}

#[divan::bench(args = [1, 3, 6, 20])]
fn top_ten(bencher: Bencher, arguments: usize) {
    query(bencher, arguments, &QueryOptions::default());
}

#[divan::bench(args = [1, 3])]
fn reverse(bencher: Bencher, arguments: usize) {
    query(bencher, arguments, &QueryOptions { reverse: true, ..QueryOptions::default() });
}

fn main() {
    divan::main();
}
