//! Random changes, killed at random moments, with readers running throughout. `tools/stress` runs
//! this for longer.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::support::{Ran, Sandbox, sorted_lines};
use entaildb_naive::model::{Ask, Model, Pattern};
use entaildb_naive::random::{Change, Random};

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

fn command(sandbox: &Sandbox, change: &Change, round: u64, random: &mut Random) -> String {
    match change {
        Change::Load(rules) | Change::Subtract(rules) => {
            // The comment keeps a subtraction from being taken for the undoing of an equal file.
            let lines: String =
                rules.iter().map(|(rule, count)| random.spell(rule, *count)).collect();
            sandbox.write("rules", format!("# round {round}\n{lines}"));
            format!(
                "load db rules --id {round} {}",
                if matches!(change, Change::Load(_)) { "" } else { "--subtract" }
            )
        }
        Change::Block { rules, undo } => {
            sandbox
                .write("list", rules.iter().map(|rule| random.spell(rule, 1)).collect::<String>());
            format!("block db list {}", if *undo { "--undo" } else { "" })
        }
        Change::Import(rules) if rules.is_empty() => "drop db fixed".into(),
        Change::Import(rules) => {
            let lines = rules.iter().map(|(rule, score)| random.spell(rule, *score as f64 / 100.0));
            sandbox.write("scores", lines.collect::<String>());
            "import db scored scores --layer fixed --replace".into()
        }
        Change::Set(key, value) => format!("config db {key}={value}"),
        Change::Join { order, min_count } => {
            format!("join db --order {order} --min-count {min_count}")
        }
        Change::Compact { drop_pruned } => {
            format!("compact db {}", if *drop_pruned { "--drop-pruned" } else { "" })
        }
    }
}

/// Each clause's conclusions, with their scores to nine places.
type Answers = Vec<Vec<String>>;

fn expected(model: &Model, clauses: &[Pattern]) -> Answers {
    let scored = model.scored();
    let answer = |clause| {
        model
            .query(&scored, clause, &Ask::default())
            .into_iter()
            .map(|(it, rule)| format!("{it} {:.9}", rule.score))
            .collect()
    };
    clauses.iter().map(answer).collect()
}

fn answered(sandbox: &Sandbox) -> Answers {
    let lines = sandbox.run("query db --file clauses --json --top 0").ok().json();
    let conclusion = |it: &serde_json::Value| {
        format!("{} {:.9}", it["clause"].as_str().unwrap(), it["score"].as_f64().unwrap())
    };
    lines
        .iter()
        .map(|line| line["entails"].as_array().unwrap().iter().map(conclusion).collect())
        .collect()
}

fn dumps(sandbox: &Sandbox) -> Vec<Vec<String>> {
    let reader = entaildb::Reader::open(sandbox.path("db")).unwrap();
    let layers = reader.stats().layers;
    layers.iter().map(|layer| sorted_lines(&crate::support::dump(&reader, &layer.name))).collect()
}

#[test]
fn killed_writers_lose_nothing_and_readers_see_whole_changes() {
    let (wanted, seed) = (setting("STRESS_KILLS", 40), setting("STRESS_SEED", 1));
    let (mut kills, mut committed_kills, mut reads, mut round) = (0, 0, 0, 0);
    let mut usual_time = Duration::from_millis(50);
    while kills < wanted {
        // A new store now and then keeps the model small, and varies the vocabulary.
        let (sandbox, mut random, mut model) =
            (Sandbox::new(), Random::new(seed << 32 | round), Model::default());
        sandbox.run("load db /dev/null").ok();
        for _ in 0..25 {
            round += 1;
            let (change, before) = (random.change(&model), model.clone());
            let allowed = change.apply(&mut model);
            let clauses: Vec<_> = (0..20).map(|_| random.clause(&model)).collect();
            sandbox
                .write("clauses", clauses.iter().map(|it| format!("{it}\n")).collect::<String>());
            let states = [&before, &model].map(|it| expected(it, &clauses));
            let command = command(&sandbox, &change, round, &mut random);
            println!("round {round}: {command}");

            let done = AtomicBool::new(false);
            let read = || {
                let mut seen = Vec::new();
                while !done.load(Relaxed) {
                    seen.push(answered(&sandbox));
                }
                seen
            };
            let (first, between, retry, seen) = std::thread::scope(|scope| {
                let readers = [scope.spawn(read), scope.spawn(read)];
                let mut child = sandbox.command(&command).spawn().unwrap();
                std::thread::sleep(usual_time.mul_f64(random.rng.f64() * 1.2));
                child.kill().unwrap();
                let first = child.wait_with_output().unwrap();
                let between = (sandbox.command("check db").output().unwrap(), answered(&sandbox));
                let started = Instant::now();
                let retry = sandbox.command(&command).output().unwrap();
                usual_time = (usual_time * 3 + started.elapsed()) / 4;
                done.store(true, Relaxed);
                (first, between, retry, readers.map(|reader| reader.join().unwrap()))
            });

            Ran::from(between.0).ok();
            assert!(states.contains(&between.1));
            let retry = Ran::from(retry);
            let was_dropped = command.starts_with("drop") && retry.err.contains("has no layer");
            assert!(was_dropped || retry.code == Some(i32::from(!allowed)), "{retry:?}");
            for seen in &seen {
                // First the old state, then the new, and never back.
                assert!(seen.iter().skip_while(|it| **it == states[0]).all(|it| *it == states[1]));
                reads += seen.len();
            }
            assert_eq!((answered(&sandbox), dumps(&sandbox)), (states[1].clone(), model.dumps()));
            sandbox.assert_tidy("db");
            if first.status.code().is_none() {
                kills += 1;
                committed_kills += u64::from(between.1 != states[0]);
            }
        }
        sandbox.run("check db").ok();
    }
    eprintln!(
        "stress: {kills} kills in {round} changes, {committed_kills} of them seen to be after the commit; {reads} reader processes"
    );
}
