//! Flipping, cutting and deleting each file of a closed store.

use std::path::{Path, PathBuf};

use entaildb::store::{Repair, Resources};
use entaildb::{
    AskOptions, Clause, Error, Filter, Format, InferOptions, Pattern, QueryOptions, Reader, Rule,
    Store,
};

use crate::support::{BUY, EXAMPLE, Sandbox, files_in, many_rules};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("first", format!("{EXAMPLE}{}", many_rules(0, 700)))
        .write("second", "doze(subj=?x)\tsnore(subj=?x)\t4\n");
    sandbox.write("facts", "doze(subj=al)\ndoze(subj=bo)\t0.5\n").write("more", "doze(subj=cy)\n");
    for step in [
        "load sound first",
        "join sound --order 2",
        "load sound second",
        "import sound clauses facts",
        "import sound clauses more --append",
    ] {
        sandbox.run(step).ok();
    }
    sandbox
}

/// Each way of reading, on its own reader, so that one's error cannot cover for another's answer.
fn readings(sandbox: &Sandbox, store: &str) -> Vec<entaildb::Result<String>> {
    let open = || Reader::open(sandbox.path(store));
    let query = |text: &str, reverse| {
        let reader = open()?;
        let answer = reader
            .query(&Clause::parse(text)?, &QueryOptions { reverse, ..QueryOptions::default() })?;
        answer.iter().map(|it| Ok(format!("{it:?} {:?}", it.explain()?))).collect()
    };
    let find = || {
        let reader = open()?;
        let found = reader
            .find_with_postings(&Filter { head: Some("doze".into()), ..Filter::default() })?;
        found.iter().map(|it| Ok(format!("{} {}", it.rule()?, it.score()))).collect()
    };
    let ask = || {
        let reader = open()?;
        let facts = reader.facts(&AskOptions::default())?;
        let mut asker = facts.asker();
        let answers = asker.ask(&Pattern::parse("snore(subj=?x)")?)?;
        answers.iter().map(|it| Ok(format!("{} {:?}", it.answer(), it.explain()?))).collect()
    };
    let infer = || {
        let mut out = Vec::new();
        open()?.infer(&InferOptions::default(), Format::Tsv, &mut out)?;
        Ok(String::from_utf8(out).unwrap())
    };
    vec![
        ask(),
        infer(),
        query(BUY, false),
        query("h7(subj=a, obj=w2)", false),
        query("g5(subj=a)", true),
        find(),
        sandbox.state(store),
    ]
}

/// Ways to damage a file, as what becomes of its bytes. `DAMAGE_POINTS` asks for more.
fn damages(bytes: &[u8], rng: &mut fastrand::Rng) -> Vec<Option<Vec<u8>>> {
    let points = std::env::var("DAMAGE_POINTS").map_or(2, |it| it.parse().unwrap());
    let mut damages =
        vec![None, Some(Vec::new()), Some(bytes[..bytes.len().saturating_sub(10)].to_vec())];
    // Padding is covered too, but is of less interest.
    let content: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
    for at in (0..points).filter_map(|_| rng.choice(&content).copied()).collect::<Vec<_>>() {
        let mut flipped = bytes.to_vec();
        flipped[at] ^= 1 << rng.u8(..8);
        damages.extend([Some(flipped), Some(bytes[..at].to_vec())]);
    }
    damages
}

#[track_caller]
fn assert_names(error: &Error, file: &Path) {
    // RocksDB names the file where it can; its folder is always named.
    let name = if file.starts_with("counts") { Path::new("counts") } else { file };
    assert!(
        error.to_string().contains(name.to_str().unwrap()),
        "{error} does not name {}",
        file.display()
    );
}

#[test]
fn damage_gives_a_right_answer_or_names_the_file_and_is_repaired() {
    let (sandbox, mut rng, resources) =
        (sandbox(), fastrand::Rng::with_seed(1), Resources::default());
    let right: Vec<_> = readings(&sandbox, "sound").into_iter().map(Result::unwrap).collect();
    let (mut cases, mut repaired) = (0, 0);
    for file in files_in(&sandbox.path("sound")) {
        let path = sandbox.path("db").join(&file);
        for damage in damages(&std::fs::read(sandbox.path("sound").join(&file)).unwrap(), &mut rng)
        {
            println!("{}: {:?} bytes", file.display(), damage.as_ref().map(Vec::len));
            sandbox.copy("sound", "db");
            damage
                .map_or_else(|| std::fs::remove_file(&path), |bytes| std::fs::write(&path, bytes))
                .unwrap();

            let mut is_noticed = false;
            for (reading, right) in readings(&sandbox, "db").iter().zip(&right) {
                is_noticed |= reading.is_err();
                reading.as_ref().map_or_else(
                    |error| assert_names(error, &file),
                    |found| assert!(found == right),
                );
            }
            let report = Store::check(sandbox.path("db"), resources).unwrap();
            report.problems().for_each(|problem| assert_names(problem, &file));
            let is_damaged = report.problems().next().is_some();
            assert!(is_damaged || !is_noticed, "check missed it");

            // A writer may go on or refuse, but must not make things worse.
            let rule = || [(Rule::parse("snore(subj=?x)", "sleep(subj=?x)").unwrap(), 1)];
            let added = Store::open(sandbox.path("db")).and_then(|mut store| store.add(rule()));
            added.as_ref().err().inspect(|error| assert_names(error, &file));
            assert!(is_damaged || added.is_ok(), "check missed {added:?}");

            let (_, repair) = Store::repair(sandbox.path("db"), resources).unwrap();
            if added.is_ok() {
                Store::open(sandbox.path("db")).unwrap().subtract(rule()).unwrap();
            }
            assert!(
                readings(&sandbox, "db").into_iter().map(Result::unwrap).eq(right.iter().cloned())
            );
            assert_eq!(Store::check(sandbox.path("db"), resources).unwrap().problems().count(), 0);
            sandbox.run("load db second").ok().says("already loaded");
            cases += 1;
            repaired += usize::from(repair != Repair::Nothing);
        }
    }
    eprintln!("damaged files: {cases} cases, of which {repaired} needed a repair");
    assert!(repaired > cases / 3);
}

fn find_file(sandbox: &Sandbox, prefix: &str) -> PathBuf {
    let counts = sandbox.path("sound/counts");
    counts.join(
        files_in(&counts).into_iter().rfind(|it| it.to_str().unwrap().starts_with(prefix)).unwrap(),
    )
}

fn contents(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    files_in(&sandbox.path("sound"))
        .iter()
        .map(|it| std::fs::read(sandbox.path("sound").join(it)).unwrap())
        .collect()
}

#[test]
fn a_database_that_lost_its_last_commit_is_refused_untouched_and_restored_from_the_index() {
    let sandbox = sandbox();
    let state = sandbox.state("sound").unwrap();
    sandbox.copy("sound/counts", "old counts");
    sandbox.pipe("load sound -", "new\trule\t1\n").ok();
    sandbox.copy("old counts", "sound/counts");
    let before = contents(&sandbox);
    sandbox.run("compact sound").fails("behind the index").says("check --repair");
    sandbox.run("check sound").fails("behind the index");
    assert!(contents(&sandbox) == before);
    assert!(sandbox.run("check sound --repair").ok().out.starts_with("repaired"));
    sandbox.pipe("load sound - --subtract", "new\trule\t1\n").ok();
    assert_eq!(sandbox.state("sound").unwrap(), state);
}

#[test]
fn with_both_copies_damaged_a_repair_changes_nothing() {
    let sandbox = sandbox();
    std::fs::write(find_file(&sandbox, "MANIFEST"), "damage").unwrap();
    sandbox.write("sound/index/manifest", "damage");
    let before = contents(&sandbox);
    sandbox.run("check sound --repair").fails("no whole copy").says("index/manifest");
    assert!(contents(&sandbox) == before);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let sandbox = sandbox();
    let mut manifest = std::fs::read(sandbox.path("sound/index/manifest")).unwrap();
    manifest[12] += 1;
    let checksum = crc32fast::hash(&manifest[12..]);
    manifest[8..12].copy_from_slice(&checksum.to_le_bytes());
    let before = contents(sandbox.write("sound/index/manifest", manifest));
    for command in ["query sound a", "load sound first", "check sound --repair", "compact sound"] {
        sandbox
            .run(command)
            .fails("needs format 4, which this release does not read; upgrade entaildb");
    }
    assert!(contents(&sandbox) == before);
}

#[test]
fn a_repair_does_not_choose_between_the_halves_of_two_stores() {
    let sandbox = sandbox();
    sandbox.run("load other second").ok();
    sandbox.copy("other/index", "sound/index");
    let before = contents(&sandbox);
    sandbox.run("check sound --repair").fails("belongs to another store");
    assert!(contents(&sandbox) == before);
}
