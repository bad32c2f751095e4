//! The Paraphrase Database: lines of `[LHS] ||| phrase ||| paraphrase ||| features ||| alignment`,
//! and in 2.0 `||| relation`.

use entaildb_rule::{Pattern, Term};

use super::{Sink, barred_fields};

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
    let Some([a, b]) = patterns(category, phrase, paraphrase) else { return Ok(()) };
    for (is_meant, from, to, probability) in
        [(is_forward, &a, &b, "p(e|f)"), (is_backward, &b, &a, "p(f|e)")]
    {
        if let Some(score) = is_meant.then(|| score(features, probability)).flatten() {
            sink.add(from, &Pattern { negated, ..to.clone() }, score)?;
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

/// `None` unless the two have the same slots, each before or after a verb phrase.
fn patterns<'a>(category: &str, phrase: &'a str, paraphrase: &'a str) -> Option<[Pattern<'a>; 2]> {
    let sides = [pattern(phrase)?, pattern(paraphrase)?];
    let slots = sides.each_ref().map(|side| side.variables().map(|it| 1u64 << it.1).sum::<u64>());
    let has_verb = category.starts_with(['S', 'V', 'X']);
    (slots[0] == slots[1] && (slots[0] == 0 || has_verb) && sides[0] != sides[1]).then_some(sides)
}

fn pattern(phrase: &str) -> Option<Pattern<'_>> {
    let before = phrase.split_once(' ').and_then(|(first, rest)| Some((slot(first)?, rest)));
    let rest = before.map_or(phrase, |it| it.1);
    let after = rest.rsplit_once(' ').and_then(|(rest, last)| Some((slot(last)?, rest)));
    let head = after.map_or(rest, |it| it.1);
    let mut pattern = Pattern::new(head);
    for (role, found) in [("subj", before), ("obj", after)] {
        if let Some(((category, number), _)) = found {
            if !["N", "PRP", "X"].iter().any(|noun| category.starts_with(noun)) {
                return None;
            }
            pattern = pattern.with(role, Term::Variable(number));
        }
    }
    (!head.is_empty() && head.split(' ').all(|word| slot(word).is_none())).then_some(pattern)
}

/// The category and number of a word such as `[NP/NP,1]`.
fn slot(word: &str) -> Option<(&str, u8)> {
    let (category, number) = word.strip_prefix('[')?.strip_suffix(']')?.rsplit_once(',')?;
    Some((category, number.parse().ok().filter(|&number| number < 32)?))
}
