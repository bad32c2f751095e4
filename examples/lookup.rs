//! Answers clauses on every core, with the read side alone:
//! `cargo run --no-default-features --example lookup -- my.db`

use std::thread;

use entaildb::{Clause, QueryOptions, Reader};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let reader = Reader::open(std::env::args_os().nth(1).ok_or("usage: lookup STORE")?)?;
    let buyers: Vec<_> = (0..100_000).map(|number| format!("buyer {number}")).collect();
    let clauses: Vec<_> = buyers
        .iter()
        .map(|it| Clause::new("buy").with("subj", it).with("obj", "computer"))
        .collect();

    let share = clauses.len().div_ceil(thread::available_parallelism()?.get());
    thread::scope(|scope| {
        let threads: Vec<_> = clauses
            .chunks(share)
            .map(|part| scope.spawn(|| count_conclusions(&reader, part)))
            .collect();
        for thread in threads {
            println!("{} conclusions", thread.join().map_err(|_| "a thread panicked")??);
        }
        Ok(())
    })
}

fn count_conclusions(reader: &Reader, clauses: &[Clause<'_>]) -> entaildb::Result<usize> {
    let mut total = Ok(0);
    reader.query_batch(clauses, &QueryOptions::default(), |_, answer| {
        match (&mut total, answer) {
            (Ok(total), Ok(answer)) => *total += answer.len(),
            (total, Err(error)) => *total = Err(error),
            _ => {}
        }
    })?;
    total
}
