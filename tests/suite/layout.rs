//! The crates keep to the arrows of `docs/architecture.md`, and know nothing of the command.

use std::path::Path;

use crate::support::files_in;

/// Each crate, and all that it may use.
const ARROWS: [(&str, &[&str]); 9] = [
    ("naive", &["rule"]),
    ("rule", &[]),
    ("index", &["rule"]),
    ("store", &["rule", "index"]),
    ("infer", &["rule", "index"]),
    ("language", &["rule"]),
    ("judge", &["rule"]),
    ("prove", &["rule", "index", "infer", "language", "judge"]),
    ("learn", &["rule", "index", "store", "infer", "language", "prove"]),
];

fn crates() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/crates"))
}

#[test]
fn no_crate_uses_one_that_stands_above_or_beside_it() {
    assert_eq!(crates().read_dir().unwrap().count(), ARROWS.len());
    for (name, allowed) in ARROWS {
        let manifest = std::fs::read_to_string(crates().join(name).join("Cargo.toml")).unwrap();
        let used = manifest
            .lines()
            .filter_map(|line| line.strip_prefix("entaildb")?.split(['.', ' ']).next());
        for other in used.map(|other| other.trim_start_matches('-')) {
            assert!(allowed.contains(&other) || other == "naive", "{name} uses entaildb-{other}");
        }
        assert!(name == "store" || !manifest.contains("rocksdb"), "{name} uses RocksDB");
    }
}

#[test]
fn no_message_of_the_library_names_a_flag() {
    let sources = files_in(crates())
        .into_iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == "rs"));
    for file in sources {
        let source = std::fs::read_to_string(crates().join(&file)).unwrap();
        for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let is_flag = |(at, _)| {
                line[at + 2..].starts_with(char::is_lowercase) && !line[..at].ends_with("setup ")
            };
            assert!(!line.match_indices("--").any(is_flag), "{}: {line}", file.display());
        }
    }
}
