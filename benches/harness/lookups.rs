//! Timing top-ten queries through the library, from a clause's words to those of its conclusions.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use entaildb::{Answer, Clause, QueryOptions, Reader};
use serde_json::{Value, json};

use crate::Result;

pub fn with_clauses(
    store: &Path,
    queries: &Path,
    run: impl FnOnce(&Reader, &[Clause<'_>]) -> Result<Value>,
) -> Result<Value> {
    let text = std::fs::read_to_string(queries)?;
    let clauses: Vec<_> = text.lines().map(Clause::parse).collect::<std::result::Result<_, _>>()?;
    run(&Reader::open(store)?, &clauses)
}

/// A figure that depends on every conclusion, and is the same for the same answers.
#[inline]
pub fn weigh_unread(answer: &Answer<'_>) -> u64 {
    black_box(answer)
        .iter()
        .map(|it| it.count() + (it.score() * 1e6) as u64 + it.arguments().len() as u64)
        .sum()
}

/// The same figure, after also reading every word of every conclusion as text, as callers do.
#[inline]
pub fn weigh(answer: &Answer<'_>) -> u64 {
    for conclusion in answer.iter() {
        black_box(conclusion.head());
        conclusion.arguments().for_each(|argument| _ = black_box(argument));
    }
    weigh_unread(answer)
}

/// With a new searcher, so that it starts with nothing sorted or grown.
fn singly(
    reader: &Reader,
    clauses: &[Clause<'_>],
    options: &QueryOptions,
    weigh: impl Fn(&Answer<'_>) -> u64,
) -> Result<u64> {
    let mut searcher = reader.searcher(options)?;
    clauses.iter().map(|clause| Ok(weigh(searcher.query(clause)?))).sum()
}

pub fn batched(reader: &Reader, clauses: &[Clause<'_>]) -> entaildb::Result<u64> {
    let mut weight = 0;
    reader.query_batch(clauses, &QueryOptions::default(), |_, answer| {
        weight += answer.map_or(0, weigh)
    })?;
    Ok(weight)
}

fn on_two_threads(reader: &Reader, clauses: &[Clause<'_>]) -> Result<u64> {
    let (first, second) = clauses.split_at(clauses.len() / 2);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| batched(reader, first));
        Ok(batched(reader, second)? + other.join().map_err(|_| "a thread panicked")??)
    })
}

pub type Contender<'a> = (&'static str, Box<dyn FnMut() -> Result<u64> + 'a>);

pub fn ours<'a>(reader: &'a Reader, clauses: &'a [Clause<'_>]) -> Vec<Contender<'a>> {
    vec![
        ("single", Box::new(move || singly(reader, clauses, &QueryOptions::default(), weigh))),
        (
            "unread",
            Box::new(move || singly(reader, clauses, &QueryOptions::default(), weigh_unread)),
        ),
        ("batch", Box::new(move || Ok(batched(reader, clauses)?))),
        ("two_threads", Box::new(move || on_two_threads(reader, clauses))),
    ]
}

/// Microseconds a query: each contender's best of four rounds, taken in turns so that all meet the
/// same noise. The first round warms the caches.
pub fn race(queries: usize, mut contenders: Vec<Contender<'_>>) -> Result<Value> {
    let (mut best, mut agreed) = (vec![f64::MAX; contenders.len()], None);
    for _ in 0..4 {
        for ((name, run), best) in contenders.iter_mut().zip(&mut best) {
            let start = Instant::now();
            let weight = run()?;
            *best = best.min(start.elapsed().as_secs_f64() * 1e6 / queries as f64);
            if *agreed.get_or_insert(weight) != weight {
                return Err(format!("{name} gives other answers").into());
            }
        }
    }
    Ok(contenders.iter().map(|(name, _)| *name).zip(best).collect())
}

pub fn throughput(reader: &Reader, clauses: &[Clause<'_>]) -> Result<Value> {
    race(clauses.len(), ours(reader, clauses))
}

/// Microseconds for the top ten under the usual options, and under these.
pub fn beside_usual(
    reader: &Reader,
    clauses: &[Clause<'_>],
    other: &QueryOptions,
) -> Result<Value> {
    let time = |options: &QueryOptions| {
        let run = || singly(reader, clauses, options, weigh);
        Result::Ok(race(clauses.len(), vec![("query", Box::new(run))])?["query"].take())
    };
    Ok(json!({"usual": time(&QueryOptions::default())?, "other": time(other)?}))
}

pub fn latency(mut reader: Reader, clauses: &[Clause<'_>], count: usize) -> Result<Value> {
    let (mut times, mut refreshes) = (Vec::with_capacity(count), 0);
    for round in clauses.chunks(10_000.min(count)).cycle().take(count.div_ceil(10_000)) {
        refreshes += u32::from(reader.refresh()?);
        let mut searcher = reader.searcher(&QueryOptions::default())?;
        for clause in round {
            let start = Instant::now();
            black_box(weigh(searcher.query(clause)?));
            times.push(start.elapsed());
        }
    }
    times.sort_unstable();
    let at = |share: f64| times[(times.len() as f64 * share) as usize].as_secs_f64() * 1e6;
    Ok(json!({"p50": at(0.5), "p99": at(0.99), "p999": at(0.999), "refreshes": refreshes}))
}

/// Median microseconds, with the files in the page cache but mapped anew each time.
pub fn open(store: &Path, clause: &str) -> Result<Value> {
    let clause = Clause::parse(clause)?;
    let mut times = Vec::new();
    for _ in 0..101 {
        let start = Instant::now();
        let reader = Reader::open(store)?;
        let opened = start.elapsed();
        black_box(weigh(&reader.query(&clause, &QueryOptions::default())?));
        times.push((start.elapsed(), opened));
    }
    times.sort_unstable();
    let (answered, opened) = times[times.len() / 2];
    Ok(json!({"open": opened.as_secs_f64() * 1e6, "answer": answered.as_secs_f64() * 1e6}))
}
