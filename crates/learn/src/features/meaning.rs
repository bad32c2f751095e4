//! Features of entities, relations, polarity and dates.

use std::collections::BTreeMap;

use entaildb_language::predicates::{Predicate, Role};
use entaildb_language::tags::Tag;
use entaildb_language::tree::Relation;
use entaildb_language::words::Class;

use super::side::Token;
use super::{Features, Tokens, WORD_OVERLAP, share};

fn is_alike(a: &Token<'_>, b: &Token<'_>) -> bool {
    a.supports(b) > 0.5
}

/// By type, whether the hypothesis has an entity that the text lacks.
pub fn entities(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let kind = |token: &Token<'_>| {
        let name = token.tree.at(&token.tree.words[token.node].entity).to_ascii_uppercase();
        let kinds = [
            ("person", "PER"),
            ("organisation", "ORG"),
            ("place", "GPE"),
            ("place", "LOC"),
            ("place", "CITY"),
            ("time", "DATE"),
            ("time", "TIME"),
        ];
        let is_amount = token.tag == Tag::Number;
        (!name.is_empty()).then(|| {
            kinds
                .iter()
                .find(|it| name.contains(it.1))
                .map_or(if is_amount { "amount" } else { "other" }, |it| it.0)
        })
    };
    let entities: Vec<_> =
        h.content().filter_map(|token| Some((kind(token)?, t.support_for(token) > 0.5))).collect();
    features.measure(
        "entities:matched",
        share(entities.iter().filter(|it| it.1).count(), entities.len()),
    );
    for wanted in ["person", "organisation", "place", "time", "amount", "other"] {
        features.flag(format!("entities:missing {wanted}"), entities.contains(&(wanted, false)));
    }
}

/// Each content word that hangs from another: head, relation and dependent.
fn dependencies<'a>(side: &'a Tokens<'_>) -> Vec<(&'a Token<'a>, Relation, &'a Token<'a>)> {
    let all = side.trees.iter().enumerate().flat_map(|(sentence, tree)| {
        tree.nodes().filter_map(move |node| {
            let [head, word] = [tree.words[node].head?, node]
                .map(|it| side.token(sentence, it).filter(|it| it.related.is_some()));
            Some((head?, tree.words[node].relation, word?))
        })
    });
    all.collect()
}

pub fn triples(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let (known, wanted) = (dependencies(t), dependencies(h));
    let labelled = wanted
        .iter()
        .filter(|b| known.iter().any(|a| a.1 == b.1 && is_alike(a.0, b.0) && is_alike(a.2, b.2)));
    features.measure("triples:labelled", share(labelled.count(), wanted.len()));
    // How many arcs apart the text has the two words, at the nearest.
    let nearness = |b: &(&Token<'_>, Relation, &Token<'_>)| {
        let pairs =
            t.content().filter(|it| is_alike(it, b.0)).take(8).flat_map(|x| {
                t.content().filter(|it| is_alike(it, b.2)).take(8).map(move |y| (x, y))
            });
        let arcs = pairs.filter(|(x, y)| std::ptr::eq(x.tree, y.tree)).filter_map(|(x, y)| {
            let up = |from| x.tree.upwards(from).take(6).enumerate();
            up(x.node)
                .find_map(|(steps, above)| Some(steps + up(y.node).find(|it| it.1 == above)?.0))
        });
        arcs.min().map_or(0.0, |arcs| 1.0 / (arcs.max(1) as f32).sqrt())
    };
    let nearness: Vec<_> = wanted.iter().map(nearness).collect();
    features.measure(
        "triples:nearness",
        if wanted.is_empty() { 0.5 } else { nearness.iter().sum::<f32>() / wanted.len() as f32 },
    );
    features.measure("triples:farthest", nearness.into_iter().fold(1.0, f32::min));
}

/// A predicate with its word, and its arguments with theirs.
struct Predication<'a> {
    head: &'a Token<'a>,
    predicate: &'a Predicate,
    arguments: Vec<(Role, &'a Token<'a>)>,
}

fn frames<'a>(side: &'a Tokens<'_>) -> Vec<Predication<'a>> {
    let frames = side.predicates.iter().enumerate().flat_map(|(sentence, predicates)| {
        predicates.all.iter().filter_map(move |predicate| {
            let arguments = predicate.arguments.iter().filter_map(|&(role, node)| {
                let role = if let Role::Preposition(_) = role { Role::Mod } else { role };
                Some((role, side.token(sentence, node)?))
            });
            Some(Predication {
                head: side.token(sentence, predicate.node)?,
                predicate,
                arguments: arguments.collect(),
            })
        })
    });
    frames.collect()
}

impl Predication<'_> {
    fn has(&self, (role, word): &(Role, &Token<'_>)) -> bool {
        // Parsers differ on which word heads a phrase such as "brain dead".
        let is_modified_by_it = |Token { tree, node, .. }: &Token<'_>| {
            let is_close = |&it: &usize| {
                matches!(
                    tree.words[it].relation,
                    Relation::Adjective | Relation::Compound | Relation::Apposition
                )
            };
            tree.children(*node).filter(is_close).any(|it| tree.lemma(it) == word.lemma)
        };
        self.arguments
            .iter()
            .any(|it| it.0 == *role && (is_alike(it.1, word) || is_modified_by_it(it.1)))
    }
}

/// Whether the hypothesis's arguments have the same roles in the text.
pub fn roles(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let (known, wanted) = (frames(t), frames(h));
    let arguments =
        || wanted.iter().flat_map(|frame| frame.arguments.iter().map(move |it| (frame, it)));
    let alike = |frame: &Predication<'_>| {
        known.iter().filter(|it| is_alike(it.head, frame.head)).collect::<Vec<_>>()
    };
    let in_place = arguments().filter(|(frame, it)| alike(frame).iter().any(|known| known.has(it)));
    features.measure("roles:in place", share(in_place.count(), arguments().count()));
    features.measure(
        "roles:predicates",
        share(wanted.iter().filter(|it| !alike(it).is_empty()).count(), wanted.len()),
    );
    let is_swapped = |(frame, it): (&Predication<'_>, &(Role, &Token<'_>))| {
        it.0 == Role::Subj
            && alike(frame).iter().any(|known| {
                !known.has(it)
                    && [Role::Obj, Role::Mod].iter().any(|&role| known.has(&(role, it.1)))
            })
    };
    features.flag("roles:swapped", arguments().any(is_swapped));
}

/// Whether the text covers every predicate of the hypothesis, with its polarity and its arguments.
pub fn fulfilment(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let (known, wanted) = (frames(t), frames(h));
    let covers = |a: &Predication<'_>, b: &Predication<'_>| {
        is_alike(a.head, b.head)
            && a.predicate.negated == b.predicate.negated
            && b.arguments.iter().all(|it| a.has(it))
    };
    let is_fulfilled = wanted.iter().all(|b| known.iter().any(|a| covers(a, b)))
        && h.content().all(|word| t.support_for(word) > 0.5);
    features.flag("fulfilment:all", is_fulfilled);
}

pub fn polarity(
    t: &Tokens<'_>,
    h: &Tokens<'_>,
    sentiment: &BTreeMap<String, bool>,
    features: &mut Features,
) {
    let is_negated =
        |side: &Tokens<'_>| side.predicates.iter().flat_map(|it| &it.all).any(|it| it.negated);
    let (differs, overlap) = (
        is_negated(t) != is_negated(h),
        features.value(WORD_OVERLAP).max(features.value("overlap:of the text")),
    );
    features.flag("negation:differs", differs);
    features.flag("negation:in the hypothesis", differs && is_negated(h));
    features.measure("negation:differs × overlap", if differs { overlap } else { 0.0 });
    features.measure(
        "negation:differs × support",
        if differs { features.value("lexical:weakest") } else { 0.0 },
    );
    let covered = t.content().map(|word| h.support_for(word)).fold(1.0, f32::min);
    features.measure("negation:differs × converse support", if differs { covered } else { 0.0 });

    let [a, b] = [t, h].map(|side| {
        let signs = side.trees.iter().enumerate().flat_map(|(sentence, tree)| {
            tree.nodes().filter_map(move |node| {
                let is_good = *sentiment.get(&side.token(sentence, node)?.lemma.to_lowercase())?;
                let is_negated = tree
                    .upwards(node)
                    .find_map(|it| side.predicates[sentence].at(it))
                    .is_some_and(|it| it.negated);
                Some(if is_good != is_negated { 1 } else { -1 })
            })
        });
        signs.sum::<i32>().signum()
    });
    features.flag("sentiment:same", a * b > 0);
    features.flag("sentiment:differs", a != b);
    features.flag("sentiment:opposite", a * b < 0);
}

/// The spans of years that a side names: years, decades such as "1980s", and centuries.
fn years(side: &Tokens<'_>) -> Vec<[u32; 2]> {
    let spans = side.tokens.iter().enumerate().filter_map(|(at, token)| {
        let form = token.tree.form(token.node);
        let (digits, rest) =
            form.split_at(form.find(|c: char| !c.is_ascii_digit()).unwrap_or(form.len()));
        let next =
            |class| side.tokens.get(at + 1).is_some_and(|next| next.tree.is(next.node, class));
        match digits.parse().ok()? {
            century @ 1..=21 if next(Class::CENTURY) => Some([century * 100 - 100, century * 100]),
            year @ 1000..=2100 if year % 10 == 0 && (rest == "s" || next(Class::DECADE)) => {
                Some([year, year + 9])
            }
            year @ 1000..=2100 => Some([year; 2]),
            _ => None,
        }
    });
    spans.collect()
}

pub fn dates(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let (known, wanted) = (years(t), years(h));
    let overlaps = |b: &[u32; 2]| known.iter().any(|a| a[0] <= b[1] && b[0] <= a[1]);
    features.flag("dates:overlap", !wanted.is_empty() && wanted.iter().all(overlaps));
    features.flag("dates:apart", !wanted.iter().all(overlaps));
}
