//! The Paraphrase Database: lines of `[LHS] ||| phrase ||| paraphrase ||| features ||| alignment`,
//! and in 2.0 `||| relation`.

use entaildb_rule::Pattern;

use super::verb_phrase::{FirstWord, VerbPhrase};
use super::{Sink, barred_fields, pattern};

const LAYOUT: &str = "expected PPDB's `[LHS] ||| phrase ||| paraphrase ||| name=value ... ||| \
                      alignment`, and in 2.0 `||| relation`";

pub(super) fn map(line: &str, sink: &mut Sink<'_, '_>) -> Result<(), String> {
    let fields: Vec<_> = barred_fields(line).collect();
    let [category, phrase, paraphrase, features, _, ref relation @ ..] = fields[..] else {
        return Err(LAYOUT.into());
    };
    let category = category.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let category = category.filter(|_| features.contains('=')).ok_or(LAYOUT)?;
    let (is_forward, is_backward, negated) = match relation {
        [] | ["" | "ForwardEntailment"] => (true, false, false),
        ["ReverseEntailment"] => (false, true, false),
        ["Equivalence"] => (true, true, false),
        ["Exclusion"] => (true, true, true),
        ["Independent" | "OtherRelated"] => return Ok(()),
        _ => {
            return Err(format!(
                "{LAYOUT}, where PPDB has no relation `{}`",
                relation.join(" ||| ")
            ));
        }
    };
    for [a, b] in patterns(category, [phrase, paraphrase]).iter().filter(|[a, b]| a != b) {
        for (is_meant, from, to, probability) in
            [(is_forward, a, b, "p(e|f)"), (is_backward, b, a, "p(f|e)")]
        {
            if let Some(score) = is_meant.then(|| score(features, probability)).flatten() {
                let from = if from.carries { from.clone() } else { from.clone().without("obj") };
                sink.add(&from, &Pattern { negated, ..to.clone() }, score)?;
            }
        }
    }
    Ok(())
}

fn score(features: &str, probability: &str) -> Option<f64> {
    let value = |name: &str| {
        let mut values =
            features.split(' ').filter_map(|it| it.strip_prefix(name)?.strip_prefix('='));
        values.next()?.parse().ok().filter(|value: &f64| value.is_finite())
    };
    // The first has no upper bound, and the second is a negative logarithm.
    value("PPDB2.0Score")
        .map(|score| 1.0 - (-score / 3.0).exp())
        .or_else(|| Some((-value(probability)?).exp()))
}

/// A phrase without the noun phrases that stand before and after it.
struct Slotted<'a> {
    words: &'a str,
    variables: [Option<u8>; 2],
}

impl<'a> Slotted<'a> {
    /// `None` if it has any other slot. One with a slash, as `[NP/NN,1]`, is only part of a phrase.
    fn read(phrase: &'a str) -> Option<Self> {
        let noun = |word| {
            let (category, number) = slot(word)?;
            let is_noun = ["N", "PRP", "X"].iter().any(|noun| category.starts_with(noun));
            (is_noun && !category.contains(['/', '\\'])).then_some(number)
        };
        let before = phrase.split_once(' ').and_then(|(first, rest)| Some((noun(first)?, rest)));
        let rest = before.map_or(phrase, |(_, rest)| rest);
        let after = rest.rsplit_once(' ').and_then(|(rest, last)| Some((noun(last)?, rest)));
        let words = after.map_or(rest, |(_, rest)| rest);
        let variables = [before, after].map(|found| found.map(|(number, _)| number));
        (!words.is_empty() && words.split(' ').all(|word| slot(word).is_none()))
            .then_some(Slotted { words, variables })
    }

    fn slots(&self) -> u64 {
        self.variables.iter().flatten().map(|number| 1 << number).sum()
    }
}

/// The two phrases as patterns, in each shape that they have.
fn patterns<'a>(category: &str, phrases: [&'a str; 2]) -> Vec<[Pattern<'a>; 2]> {
    let [Some(a), Some(b)] = phrases.map(Slotted::read) else { return Vec::new() };
    let first_word = match category {
        "VB" | "VBP" => Some(FirstWord::Lemma),
        "VBD" | "VBG" | "VBN" | "VBZ" | "VP" | "S" => Some(FirstWord::Verb),
        "X" if a.slots() != 0 => Some(FirstWord::Unknown),
        _ => None,
    };
    let as_verb = |side: &Slotted<'a>| {
        let verb = VerbPhrase::read(side.words, first_word?)?;
        if side.slots() == 0 { verb.alone() } else { Some(verb.pattern(side.variables)) }
    };
    match (as_verb(&a), as_verb(&b)) {
        _ if a.slots() != b.slots() => Vec::new(),
        (Some(a), Some(b)) => vec![[a, b]],
        _ if a.slots() != 0 => Vec::new(),
        _ => {
            let is_predicate = ["NN", "JJ"].iter().any(|tag| category.starts_with(tag));
            let shapes: &[&[&str]] = if is_predicate { &[&[], &["subj"]] } else { &[&[]] };
            shapes.iter().map(|roles| phrases.map(|words| pattern(words, roles))).collect()
        }
    }
}

/// The category and number of a word such as `[NP/NP,1]`.
fn slot(word: &str) -> Option<(&str, u8)> {
    let (category, number) = word.strip_prefix('[')?.strip_suffix(']')?.rsplit_once(',')?;
    Some((category, number.parse().ok().filter(|&number| number < 32)?))
}
