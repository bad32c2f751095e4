//! How many of the hypothesis's words, and runs of words, the text has.

use entaildb_language::tags::Tag;
use entaildb_prove::lexicon::{Lexicon, Usage, WordKey, key_of};
use hashbrown::HashSet;

use super::side::Token;
use super::{Features, Tokens, WORD_OVERLAP, share};

const LONGEST_PHRASE: usize = 5;
/// A word counts as borne out from this support on.
const SUPPORTED: f32 = 0.45;

pub fn words(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let content = h.content().count();
    features.measure(WORD_OVERLAP, share(content - h.beyond(t).count(), content));
    features.measure(
        "overlap:all words",
        share(h.tokens.iter().filter(|it| t.keys.contains(&it.key)).count(), h.tokens.len()),
    );
    features.measure("overlap:of the text", 1.0 - share(t.beyond(h).count(), t.content().count()));

    let supports: Vec<_> = h.content().map(|token| (token.tag, t.support_for(token))).collect();
    let missing = || supports.iter().filter(|it| it.1 < SUPPORTED);
    features.measure(
        "lexical:support",
        supports.iter().map(|it| it.1).sum::<f32>() / content.max(1) as f32,
    );
    features.measure("lexical:weakest", supports.iter().map(|it| it.1).fold(1.0, f32::min));
    features.measure("lexical:missing", (missing().count() as f32).ln_1p());
    for (name, tag) in [
        ("noun", Tag::Noun),
        ("name", Tag::Name),
        ("verb", Tag::Verb),
        ("adjective", Tag::Adjective),
        ("number", Tag::Number),
    ] {
        features.flag(format!("lexical:missing {name}"), missing().any(|it| it.0 == tag));
    }
    features.flag(
        "lexical:antonym",
        h.beyond(t).any(|b| t.beyond(h).any(|a| a.denies(b) || b.denies(a))),
    );
    let is_narrower = |b: &Token<'_>| {
        t.support_for(b) < SUPPORTED && t.beyond(h).any(|a| b.supports(a) >= SUPPORTED)
    };
    features.flag("lexical:narrower", h.beyond(t).any(is_narrower));
    features.measure("lexical:densest stretch", densest_stretch(t, h));
}

/// The most support that the hypothesis gets from a stretch of the text about as long as itself.
fn densest_stretch(t: &Tokens<'_>, h: &Tokens<'_>) -> f32 {
    let (known, wanted) = (t.content().count(), h.content().count());
    let len = (wanted + 2).min(known);
    let mut sums = vec![0.0; known + 1 - len];
    for word in h.content() {
        let mut best = vec![0f32; sums.len()];
        for (at, support) in
            t.content().map(|it| it.supports(word)).enumerate().filter(|it| it.1 > 0.0)
        {
            let starts = (at + 1).saturating_sub(len)..(at + 1).min(best.len());
            best[starts].iter_mut().for_each(|it| *it = it.max(support));
        }
        sums.iter_mut().zip(best).for_each(|(sum, best)| *sum += best);
    }
    sums.into_iter().fold(0.0, f32::max) / wanted.max(1) as f32
}

fn runs(side: &Tokens<'_>, len: usize) -> impl Iterator<Item = WordKey> {
    side.tokens.windows(len).map(|run| {
        run.iter().fold(0, |hash: u64, token| {
            hash.rotate_left(7).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ token.key
        })
    })
}

/// How many of the hypothesis's runs of each length the text has.
fn matched_runs(t: &Tokens<'_>, h: &Tokens<'_>) -> [usize; LONGEST_PHRASE] {
    std::array::from_fn(|at| {
        let known: HashSet<_> = runs(t, at + 1).collect();
        runs(h, at + 1).filter(|run| known.contains(run)).count()
    })
}

/// FBK's modified Lesk measure: each matched run counts the square of its length, and the sum is
/// divided by the square of the hypothesis's.
pub fn lesk(t: &Tokens<'_>, h: &Tokens<'_>) -> f32 {
    let sum: usize =
        (1..).zip(matched_runs(t, h)).map(|(len, matched): (usize, _)| matched * len * len).sum();
    sum as f32 / h.tokens.len().pow(2).max(1) as f32
}

pub fn sequences(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let mut row = vec![0; h.tokens.len() + 1];
    for a in &t.tokens {
        let mut diagonal = 0;
        for (at, b) in h.tokens.iter().enumerate() {
            let longest = if a.key == b.key { diagonal + 1 } else { row[at].max(row[at + 1]) };
            diagonal = std::mem::replace(&mut row[at + 1], longest);
        }
    }
    features.measure("sequence:longest common", share(row[h.tokens.len()], h.tokens.len()));
    for (len, matched) in (1..).zip(matched_runs(t, h)).skip(1).take(2) {
        features.measure(
            format!("rouge:{len}"),
            share(matched, (h.tokens.len() + 1).saturating_sub(len).max(1)),
        );
    }
    let skips = |side: &Tokens<'_>| {
        let keys: Vec<_> = side.content().map(|token| token.key).collect();
        (0..keys.len())
            .flat_map(|at| {
                keys[at + 1..].iter().take(4).map(|&later| (keys[at], later)).collect::<Vec<_>>()
            })
            .collect::<HashSet<_>>()
    };
    let wanted = skips(h);
    features.measure("rouge:skip", share(wanted.intersection(&skips(t)).count(), wanted.len()));
    features.measure("rouge:lesk", lesk(t, h).min(3.0));
}

/// Each run of up to five words, by its start and length, as lemmas and as written.
fn for_each_phrase(side: &Tokens<'_>, mut visit: impl FnMut(usize, usize, &str)) {
    let mut texts = [String::new(), String::new()];
    for start in 0..side.tokens.len() {
        texts.iter_mut().for_each(String::clear);
        for (len, token) in (1..=LONGEST_PHRASE).zip(&side.tokens[start..]) {
            for (text, word) in texts.iter_mut().zip([token.lemma, token.tree.form(token.node)]) {
                text.extend(if len == 1 { ["", word] } else { [" ", word] });
                text.make_ascii_lowercase();
            }
            visit(start, len, &texts[0]);
            if texts[0] != texts[1] {
                visit(start, len, &texts[1]);
            }
        }
    }
}

/// For each length, the share of the hypothesis's phrases that the text has, or has a paraphrase of.
pub fn phrases(t: &Tokens<'_>, h: &Tokens<'_>, lexicon: &Lexicon<'_>, features: &mut Features) {
    let mut wanted = Vec::new();
    for_each_phrase(h, |start, len, text| {
        wanted.push((start, len, key_of(text), lexicon.knows(text)))
    });
    let (mut known, mut paraphrased) = (HashSet::new(), Vec::new());
    for_each_phrase(t, |start, len, text| {
        known.insert(key_of(text));
        match &t.tokens[start].related {
            Some(related) if len == 1 && text.eq_ignore_ascii_case(t.tokens[start].lemma) => {
                paraphrased.push(related.clone())
            }
            None if len == 1 => {}
            _ => paraphrased
                .extend(lexicon.knows(text).then(|| lexicon.related(text, Usage::Nominal))),
        }
    });
    let mut is_matched = vec![[false; LONGEST_PHRASE]; h.tokens.len()];
    for (start, len, key, is_in_store) in wanted {
        is_matched[start][len - 1] |= known.contains(&key)
            || (is_in_store
                && paraphrased.iter().any(|it| it.entails(key).is_some_and(|it| it.score > 0.1)));
    }
    for len in 1..=LONGEST_PHRASE {
        let matched = is_matched.iter().filter(|it| it[len - 1]).count();
        features.measure(
            format!("phrases:{len}"),
            share(matched, (h.tokens.len() + 1).saturating_sub(len).max(1)),
        );
    }
}
