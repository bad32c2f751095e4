//! The bodies of the fuzz targets. Each panics if it finds a fault.

#![allow(clippy::unwrap_used, reason = "a panic is how a fuzzer is told")]

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use entaildb_index::mapped::{PAGE, checksum};
use entaildb_index::query::{Filter, QueryOptions};
use entaildb_index::{Manifest, Snapshot};
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::{Clause, Error, Format, Result, Rule, Signature};
use entaildb_store::load::{LoadOptions, RuleFiles, RuleSource, Staged, Staging};

use crate::{QueryFile, Reader, Store};

static SCRATCH: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep());
static FIXTURE: LazyLock<Reader> = LazyLock::new(|| {
    Reader::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1/store"))
        .unwrap()
});

/// What parses must print as text that parses to the same, and equal what its words make.
pub fn notation(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (first, second) = text.split_once('\t').unwrap_or((&text, &text));
    if let Ok(rule) = Rule::parse(first, second) {
        let (antecedent, consequent) =
            (rule.antecedent().to_string(), rule.consequent().to_string());
        assert_eq!(Rule::parse(&antecedent, &consequent).as_ref(), Ok(&rule));
        assert_eq!(Rule::new(rule.antecedent().clone(), rule.consequent().clone()), Ok(rule));
    }
    if let Ok(clause) = Clause::parse(first) {
        assert_eq!(Clause::parse(&clause.to_string()).as_ref(), Ok(&clause));
        _ = FIXTURE.query(&clause, &QueryOptions::default()).map(|answer| format!("{answer:?}"));
    }
    _ = (first.parse::<Signature>(), entaildb_rule::parse_constant(first));
}

/// Reads a source, and then fails so that nothing is written.
struct Unkept(RuleFiles);

impl RuleSource for Unkept {
    fn stage(self, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
        self.0.stage(staging).and(Err(Error::Invalid("this was only a trial".into())))
    }
}

/// Any bytes are a rule file, and a query file, or a clear error.
pub fn files(bytes: &[u8]) {
    let stream = || Cursor::new(bytes.to_vec());
    let encoding = [None, None, Some("shift_jis"), Some("utf-16be")][bytes.len() % 4];
    let options = LoadOptions {
        skip_bad: !bytes.len().is_multiple_of(3),
        encoding: encoding.map(str::to_owned),
        rejects: bytes.len().is_multiple_of(2).then(|| SCRATCH.join("rejects")),
        ..LoadOptions::default()
    };
    static STORE: LazyLock<Mutex<Store>> =
        LazyLock::new(|| Store::open_or_create(SCRATCH.join("store")).unwrap().into());
    _ = STORE
        .lock()
        .unwrap()
        .count(Unkept(RuleFiles::counted(vec![Input::stream("rules", stream())])), &options);
    // This starts threads, which is slow, so only some inputs go this way too.
    if bytes.len().is_multiple_of(7)
        && let Ok(file) = QueryFile::new("clauses", stream(), encoding)
    {
        _ = file.answer(&FIXTURE, &QueryOptions::default(), |_, _| Ok(()), std::io::sink());
    }
}

/// Changes bytes of the fixture's index and mends its checksums, so that the decoders meet what
/// the checksums would hide from them. Answers may then be wrong, but reading must end.
pub fn index(edits: &[u8]) {
    let Some(mut manifest) = forge_manifest(edits) else { return };
    for (number, file) in FIXTURE.snapshot.files.iter().enumerate() {
        let (info, mut bytes) = (file.info(), file.verify_all().unwrap().to_vec());
        let (body, checksums) = bytes.split_at_mut(info.pages as usize * PAGE);
        for &[target, high, low, value] in edits.as_chunks().0 {
            if usize::from(target % 16) == number {
                // The fixture is so small that each page is mostly padding.
                body[usize::from(target / 16) % info.pages as usize * PAGE
                    + usize::from(u16::from_be_bytes([high, low])) % 1536] = value;
            }
        }
        for (page, (body, sum)) in body.chunks(PAGE).zip(checksums.as_chunks_mut().0).enumerate() {
            *sum = checksum(info.salt, page, body).to_le_bytes();
        }
        std::fs::write(SCRATCH.join(info.name()), bytes).unwrap();
    }
    manifest.ledger = None;
    let Ok(snapshot) = Snapshot::open(manifest, &SCRATCH, &Snapshot::default()) else { return };
    let reader = Reader::from(entaildb_index::Index {
        path: SCRATCH.as_path().into(),
        snapshot: Arc::new(snapshot),
    });
    look_up(&reader);
    // A dump visits every partition on every core, which is slow, so only some inputs get one.
    for layer in reader.stats().layers.iter().filter(|_| edits.len() % 16 == 1) {
        _ = reader.dump(&layer.name, Format::Jsonl, std::io::sink());
    }
}

fn forge_manifest(edits: &[u8]) -> Option<Manifest> {
    let mut bytes = entaildb_index::envelope::seal(&FIXTURE.snapshot.manifest).unwrap();
    for &[_, high, low, value] in edits.as_chunks().0.iter().filter(|edit| edit[0] % 16 == 15) {
        let at = usize::from(u16::from_be_bytes([high, low])) % bytes.len();
        bytes[at] = value;
    }
    let sum = crc32fast::hash(&bytes[12..]);
    bytes[8..12].copy_from_slice(&sum.to_le_bytes());
    entaildb_index::envelope::unseal(&bytes, &SCRATCH).ok()
}

fn look_up(reader: &Reader) {
    for text in [
        "buy(subj=a, obj=computer, from=b, from=c)",
        "snore(subj=a)",
        "sleep(subj=a)",
        "own(subj=a, obj=a)",
        "die",
        "bye",
    ] {
        for (reverse, interpolate) in [(false, false), (true, true)] {
            let options = QueryOptions { reverse, interpolate, top: 0, ..QueryOptions::default() };
            if let Ok(answer) = reader.query(&Clause::parse(text).unwrap(), &options) {
                _ = (
                    answer.hint(),
                    answer.iter().map(|it| format!("{it:?} {:?}", it.explain())).count(),
                );
            }
        }
    }
    let found = reader.find(&Filter { entails: Some("sleep".into()), ..Filter::default() });
    found.iter().flatten().for_each(|found| _ = found.rule().map(|rule| rule.to_string()));
    _ = (reader.heads("s"), reader.nearest_heads("bye"));
}
