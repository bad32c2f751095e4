//! The in-process half of `tools/bench`. Each command prints one JSON object.

mod lookups;
mod peers;
mod recognize;

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Parser, ValueEnum};
use entaildb::{QueryOptions, Reader, Rule, Store, internals};
use entaildb_benches::{Generator, Shape};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, ValueEnum)]
enum ShapeName {
    Usual,
    Cyrillic,
    Japanese,
    Pairs,
    Hub,
    Syllables,
}

#[derive(Parser)]
enum Command {
    /// Write rules, or queries
    Generate {
        file: PathBuf,
        lines: usize,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        #[arg(long, value_enum, default_value = "usual")]
        shape: ShapeName,
        #[arg(long)]
        queries: bool,
        #[arg(long)]
        arguments: Option<usize>,
    },
    /// Compress a file
    Zstd { from: PathBuf, to: PathBuf },
    /// Time queries: singly, in batches and on two threads
    Lookups { store: PathBuf, queries: PathBuf },
    /// Time plain queries, and the same at a depth or in reverse
    Options {
        store: PathBuf,
        queries: PathBuf,
        #[arg(long, default_value_t = 1)]
        depth: usize,
        #[arg(long)]
        reverse: bool,
    },
    /// Time parsed questions on stored documents, and some of them on every sentence of a text
    Documents { store: PathBuf, questions: PathBuf, text: Option<PathBuf> },
    /// Time queries beside LMDB, SQLite and a hash map, which are built in a folder
    Peers { store: PathBuf, queries: PathBuf, folder: PathBuf },
    /// Time each query on its own, refreshing the reader now and then
    Latency { store: PathBuf, queries: PathBuf, count: usize },
    /// Time opening a store and answering one clause
    Open { store: PathBuf, clause: String },
    /// Time the join's kernel, and write its matrices into a folder
    Kernel { store: PathBuf, min_count: u64, folder: PathBuf },
    /// Time a load from an iterator over the lines of a file
    Add { store: PathBuf, rules: PathBuf },
    /// Time a model on parsed pairs, with a new recognizer and again with the same one
    Recognize { store: PathBuf, model: PathBuf, pairs: PathBuf },
    /// Time the prover on parsed pairs, on one thread
    Prove { store: PathBuf, pairs: PathBuf },
    /// Time the edit distances of pairs of trees, given as JSON lists of `[label, size]` in post-order
    Distances { trees: PathBuf },
}

fn main() -> Result<()> {
    // `cargo bench` passes this flag to every benchmark.
    let arguments: Vec<_> = std::env::args().filter(|argument| argument != "--bench").collect();
    if arguments.len() == 1 {
        println!("tools/bench runs this harness");
        return Ok(());
    }
    let figures = match Command::parse_from(arguments) {
        Command::Generate { file, lines, seed, shape, queries, arguments } => {
            let shape = [
                Shape::Usual,
                Shape::Cyrillic,
                Shape::Japanese,
                Shape::Pairs,
                Shape::Hub,
                Shape::Syllables,
            ][shape as usize];
            let (mut generator, mut line) = (Generator::new(seed, shape), String::new());
            let mut out = BufWriter::new(File::create(file)?);
            for _ in 0..lines {
                line.clear();
                if queries {
                    generator.query(&mut line, arguments)
                } else {
                    generator.rule(&mut line)
                }
                out.write_all(line.as_bytes())?;
            }
            out.into_inner()?.sync_all()?;
            json!({})
        }
        Command::Zstd { from, to } => {
            zstd::stream::copy_encode(File::open(from)?, File::create(to)?, 0)?;
            json!({})
        }
        Command::Lookups { store, queries } => {
            lookups::with_clauses(&store, &queries, lookups::throughput)?
        }
        Command::Options { store, queries, depth, reverse } => {
            let options = QueryOptions { depth, reverse, ..QueryOptions::default() };
            lookups::with_clauses(&store, &queries, |reader, clauses| {
                lookups::beside_usual(reader, clauses, &options)
            })?
        }
        Command::Documents { store, questions, text } => {
            recognize::ask(&store, &questions, text.as_deref())?
        }
        Command::Peers { store, queries, folder } => {
            lookups::with_clauses(&store, &queries, |reader, clauses| {
                peers::compare(reader, clauses, &folder)
            })?
        }
        Command::Latency { store, queries, count } => {
            lookups::with_clauses(&store, &queries, |reader, clauses| {
                lookups::latency(reader.clone(), clauses, count)
            })?
        }
        Command::Open { store, clause } => lookups::open(&store, &clause)?,
        Command::Kernel { store, min_count, folder } => kernel(&store, min_count, &folder)?,
        Command::Add { store, rules } => add(&store, &rules)?,
        Command::Recognize { store, model, pairs } => recognize::evaluate(&store, &model, &pairs)?,
        Command::Prove { store, pairs } => recognize::prove(&store, &pairs)?,
        Command::Distances { trees } => recognize::distances(&trees)?,
    };
    println!("{figures}");
    Ok(())
}

fn kernel(store: &Path, min_count: u64, folder: &Path) -> Result<Value> {
    let reader = Reader::open(store)?;
    let run = internals::run_join_kernel(&reader, min_count, 3)?;
    for (name, triples) in
        [("firsts", &run.firsts), ("seconds", &run.seconds), ("trivial", &run.trivial)]
    {
        let bytes: Vec<_> =
            triples.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        std::fs::write(folder.join(name), bytes)?;
    }
    Ok(json!({"seconds": run.time.as_secs_f64(), "cells": run.cells, "sum": run.count_sum}))
}

fn add(store: &Path, rules: &Path) -> Result<Value> {
    let text = std::fs::read_to_string(rules)?;
    let start = Instant::now();
    let mut store = Store::open_or_create(store)?;
    store.add(text.lines().filter_map(|line| {
        let mut fields = line.split('\t');
        Some((Rule::parse(fields.next()?, fields.next()?).ok()?, fields.next()?.parse().ok()?))
    }))?;
    Ok(
        json!({"seconds": start.elapsed().as_secs_f64(), "rules": store.reader().stats().layers[0].rules}),
    )
}
