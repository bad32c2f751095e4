//! How often a word has each of its senses, by the tagged uses that `cntlist.rev` counts.

use std::path::Path;

use entaildb_rule::Result;
use hashbrown::HashMap;

use super::database::{Lemma, PARTS, Synsets, VERB, for_each_entry};

/// The part of speech for each digit that starts a sense key's code. The fifth is a kind of adjective.
const KEY_PARTS: [usize; 5] = [0, 1, 2, 3, 2];

/// A sense's share of its word's uses, among the senses that each kind of clause leaves open.
#[derive(Clone, Copy, Default)]
pub struct Shares {
    /// Among those of its own part of speech.
    pub in_part: f64,
    /// Among the verbs that take an object.
    pub with_object: f64,
    /// Among all that need none, in any part of speech.
    pub without_object: f64,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    in_part: [f64; PARTS.len()],
    with_object: f64,
    without_object: f64,
}

/// By word, part of speech and sense number.
type Counts = HashMap<(String, usize, usize), f64>;

/// A line is a sense key such as `book%1:10:00::`, a sense number and a count.
fn read_counts(path: &Path, encoding: Option<&str>) -> Result<Counts> {
    let mut counts = Counts::new();
    for_each_entry(path, encoding, |line| {
        let mut fields = line.split_ascii_whitespace();
        let (word, code) = fields.next()?.split_once('%')?;
        let part = KEY_PARTS.get(code.get(..1)?.parse::<usize>().ok()?.checked_sub(1)?)?;
        let (sense, count) = (fields.next()?.parse().ok()?, fields.next()?.parse::<u32>().ok()?);
        *counts.entry((word.replace('_', " "), *part, sense)).or_default() += f64::from(count);
        Some(())
    })?;
    Ok(counts)
}

/// Gives each lemma its shares. Open English WordNet has no counts, and goes by the senses' order.
pub fn share_out(parts: &mut [Synsets], folder: &Path, encoding: Option<&str>) -> Result<()> {
    let path = folder.join("cntlist.rev");
    let counts = if path.exists() { read_counts(&path, encoding)? } else { Counts::new() };
    // A fraction of a use, falling with the sense's number, ranks those that were never tagged.
    let uses = |lemma: &Lemma, part| {
        let tagged = counts.get(&(lemma.text.to_lowercase(), part, lemma.sense));
        tagged.unwrap_or(&0.0) + (lemma.sense as f64).powi(-2)
    };
    let mut totals = HashMap::<String, Totals>::new();
    for (part, synsets) in parts.iter().enumerate() {
        for lemma in synsets.all.iter().flat_map(|synset| &synset.lemmas) {
            let (total, uses) =
                (totals.entry(lemma.text.to_lowercase()).or_default(), uses(lemma, part));
            total.in_part[part] += uses;
            total.with_object += if part == VERB && lemma.may_have_object() { uses } else { 0.0 };
            total.without_object += if lemma.may_lack_object() { uses } else { 0.0 };
        }
    }
    for (part, synsets) in parts.iter_mut().enumerate() {
        for lemma in synsets.all.iter_mut().flat_map(|synset| &mut synset.lemmas) {
            let (total, uses) = (totals[&lemma.text.to_lowercase()], uses(lemma, part));
            lemma.shares = Shares {
                in_part: uses / total.in_part[part],
                with_object: uses / total.with_object.max(uses),
                without_object: uses / total.without_object.max(uses),
            };
        }
    }
    Ok(())
}
