//! Reading the words of a quantifier, such as "at most ten of the", and giving them to their noun.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::quantifier::{Force, Quantifier};
use crate::tags::{Features, Tag};
use crate::tree::{Node, Relation, Tree};
use crate::value::{Amount, Bound, Value};
use crate::words::Class;

/// The most words between a quantifier and its noun.
const REACH: usize = 12;

const WORDS: Class = Class::SOME
    .union(Class::ANY)
    .union(Class::SEVERAL)
    .union(Class::DEFINITE)
    .union(Class::BOTH)
    .union(Class::EVERY)
    .union(Class::MOST)
    .union(Class::MANY)
    .union(Class::FEW)
    .union(Class::NONE);

/// The words of one quantifier.
#[derive(Default)]
struct Run {
    end: Node,
    /// The lists of the words before any "of", and whether there is one.
    said: Class,
    has_of: bool,
    count: Option<Amount>,
    is_precise: bool,
    detail: u64,
}

/// The count whose words start here, and their end.
fn count_at(tree: &Tree, start: Node) -> Option<(Amount, Node)> {
    let top = if tree.words[start].is_absorbed { tree.words[start].head? } else { start };
    let Value::Amount(amount @ Amount { unit: 0, .. }) = tree.value(top)? else { return None };
    let end = (start..tree.len()).find(|&node| {
        node != top && !(tree.words[node].is_absorbed && tree.words[node].head == Some(top))
    });
    Some((amount, end.unwrap_or(tree.len())))
}

fn read(tree: &Tree, start: Node) -> Run {
    let mut run = Run { end: start, ..Run::default() };
    while run.end < tree.len() {
        let at = run.end;
        let is_before = |class| at + 1 < tree.len() && tree.is(at + 1, class);
        let is_open = run.count.is_none() && !run.has_of;
        if let Some((count, end)) = count_at(tree, at) {
            // The numbers of "the 1994 reports" and "a 5 year plan" count nothing.
            let is_label = run.said.intersects(Class::ARTICLE | Class::EVERY)
                || (run.said.contains(Class::DEFINITE)
                    && count.number >= 1000.0
                    && tree.form(at).len() == 4);
            if !is_open || is_label {
                break;
            }
            (run.count, run.is_precise, run.end) =
                (Some(count), tree.lists.class(tree.form(at)).contains(Class::EXACTLY), end);
        } else if tree.words[at].is_absorbed || tree.is(at, Class::SOMEONE | Class::SOMETHING) {
            break;
        } else if let Some((class, end)) = tree.phrase_at(at, WORDS) {
            let follows_well = match () {
                _ if at == start => true,
                // As in "some of the" and "all the", but not "the most" or "many a".
                _ if class.contains(Class::DEFINITE) => {
                    run.has_of || run.said.intersects(Class::EVERY | Class::BOTH)
                }
                _ => run.said == Class::DEGREE && class.intersects(Class::EVERY),
            };
            if !follows_well
                || (tree.words[at].tag == Tag::Adverb && end == at + 1)
                || tree.words[at].relation == Relation::Marker
            {
                break;
            }
            run.detail |= u64::from(class.contains(Class::ANOTHER));
            run.said |= if run.has_of { Class::empty() } else { class & (WORDS | Class::ARTICLE) };
            run.end = end;
        } else if at == start && tree.is(at, Class::DEGREE) && is_before(Class::EVERY) {
            (run.said, run.end) = (Class::DEGREE, at + 1);
        } else if is_open
            && run.said.intersects(Class::ARTICLE | Class::DEFINITE)
            && tree.is(at, Class::COLLECTION)
            && !tree.has(at, Features::PLURAL)
            && is_before(Class::POSSESSION)
        {
            (run.said, run.detail, run.end) = (
                run.said & Class::DEFINITE,
                xxh3_64(tree.lemma(at).to_lowercase().as_bytes()),
                at + 2,
            );
        } else if at > start
            && !run.has_of
            && tree.is(at, Class::POSSESSION)
            && !run.said.intersects(Class::DEFINITE)
        {
            (run.has_of, run.end) = (true, at + 1);
        } else {
            break;
        }
    }
    run
}

impl Run {
    fn quantifier(&self, tree: &Tree, start: Node) -> Quantifier {
        let has = |class| self.said.intersects(class);
        let force = match () {
            _ if has(Class::DEGREE) => Force::NearlyAll,
            _ if has(Class::EVERY) || (has(Class::ANY) && !tree.licenses_any(start)) => Force::All,
            _ if has(Class::MOST) => Force::Most,
            _ if has(Class::MANY | Class::FEW) => Force::Many,
            _ if has(Class::DEFINITE | Class::BOTH) => Force::The,
            _ => Force::Some,
        };
        let at_least_two = Amount { bound: Bound::AtLeast, ..Amount::exactly(2.0) };
        let implied = has(Class::BOTH)
            .then_some(Amount::exactly(2.0))
            .or(has(Class::SEVERAL).then_some(at_least_two));
        let (count, is_upper_bound) = match self.count.or(implied) {
            Some(count @ Amount { bound: Bound::LessThan, .. }) => {
                (Some(Amount { bound: Bound::AtLeast, ..count }), true)
            }
            Some(count @ Amount { bound: Bound::AtMost, .. }) => {
                (Some(Amount { bound: Bound::MoreThan, ..count }), true)
            }
            Some(count) if count == Amount::exactly(0.0) => (None, true),
            count => (count, false),
        };
        Quantifier {
            force,
            count,
            is_plural: false,
            negates: is_upper_bound || has(Class::NONE | Class::FEW),
            is_written: true,
            is_partitive: self.has_of
                || has(Class::SEVERAL)
                || (has(Class::SOME) && !has(Class::ARTICLE)),
            is_precise: self.is_precise,
            detail: self.detail,
        }
    }
}

/// The noun that a quantifier which ends here belongs to. The words between must be the noun's own.
fn noun_after(tree: &Tree, &Run { end, has_of, .. }: &Run) -> Option<Node> {
    let is_noun = |&node: &Node| {
        let word = &tree.words[node];
        let modifies_later = word.head > Some(node)
            && matches!(
                word.relation,
                Relation::Compound
                    | Relation::Adjective
                    | Relation::Number
                    | Relation::Fixed
                    | Relation::Oblique
                    | Relation::Conjunct
            );
        let is_inside = word.is_absorbed
            || modifies_later && word.head.is_some_and(|head| !tree.words[head].tag.is_verbal());
        // "Some of the king's men" counts men, and "every king's men" kings.
        word.tag.is_nominal() && !is_inside && !(has_of && word.relation == Relation::Possessor)
    };
    (end..tree.len())
        .take(REACH)
        .filter(is_noun)
        .find(|&noun| (end..noun).all(|between| tree.is_below(between, noun)))
}

/// The subject that "all" belongs to in "the dogs all bark" and "the dogs are all barking".
fn floated_from(tree: &Tree, word: Node) -> Option<Node> {
    let before = word.checked_sub(1).filter(|_| tree.is(word, Class::EVERY))?;
    let subject = tree.above(word).take(2).find_map(|above| {
        tree.attached_as(above, Relation::Subject)
            .or(tree.attached_as(above, Relation::PassiveSubject))
    })?;
    let is_afloat = tree.words[before].tag == Tag::Auxiliary || before == subject;
    (is_afloat
        && subject < word
        && tree.has(subject, Features::PLURAL)
        && tree.attached(word).next().is_none()
        && !tree.words.get(word + 1).is_some_and(|next| next.tag == Tag::Determiner))
    .then_some(subject)
}

/// Hangs some words from a noun. If one of them heads the phrase, the noun takes its place.
fn give(tree: &mut Tree, words: Range<Node>, noun: Node) -> Option<()> {
    let path: Vec<_> = tree.above(noun).take_while(|above| words.contains(above)).collect();
    let top = path.last().copied().unwrap_or(noun);
    let hangs_well = |node: Node| {
        node == top
            || tree.above(node).find(|above| !words.contains(above)).is_some_and(|above| {
                above == noun || tree.is_below(above, noun) || Some(above) == tree.words[top].head
            })
    };
    if tree.above(top).any(|above| words.contains(&above)) || !words.clone().all(hangs_well) {
        return None;
    }
    (tree.words[noun].head, tree.words[noun].relation) =
        (tree.words[top].head, tree.words[top].relation);
    let is_plain = words.len() == 1
        && tree.words[words.start].head == Some(noun)
        && tree.words[words.start].tag == Tag::Determiner
        && !tree.is(words.start, Class::EVERY | Class::NONE);
    for node in if is_plain { words.clone() } else { tree.nodes() } {
        let word = &mut tree.words[node];
        if words.contains(&node) {
            (word.head, word.relation, word.is_absorbed) = (Some(noun), Relation::Determiner, true);
        } else if node != noun && word.head.is_some_and(|head| words.contains(&head)) {
            word.head = Some(noun);
        }
    }
    Some(())
}

/// Gives the quantifier that starts at a word to its noun. Gives its end.
pub fn absorb_at(tree: &mut Tree, word: Node) -> Option<Node> {
    if !tree.is(word, WORDS | Class::STARTS_PHRASE | Class::DEGREE)
        && tree.words[word].tag != Tag::Number
    {
        return None;
    }
    let start = (0..word)
        .rev()
        .take_while(|&before| {
            tree.words[before].is_absorbed && tree.words[before].head == Some(word)
        })
        .last()
        .unwrap_or(word);
    let run = Some(read(tree, start)).filter(|run| run.end > word)?;
    if let Some(subject) = (run.end == start + 1).then(|| floated_from(tree, start)).flatten() {
        let word = &mut tree.words[start];
        (word.head, word.relation, word.is_absorbed) = (Some(subject), Relation::Determiner, true);
        tree.quantifiers
            .retain(|&(noun, quantifier)| noun != subject || quantifier.count.is_some());
        tree.quantifiers.push((subject, run.quantifier(tree, start)));
        return Some(run.end);
    }
    let noun = noun_after(tree, &run)
        .filter(|&noun| tree.quantifiers.iter().all(|&(other, _)| other != noun))?;
    // "5 year plan" and "1994 report" count nothing, and nor does the number of "Apollo 11 astronauts".
    let is_counted =
        |count: Amount| count.number == 1.0 || run.has_of || tree.has(noun, Features::PLURAL);
    if !run.count.is_none_or(is_counted)
        || (tree.value(noun).is_some() && !run.said.contains(Class::DEFINITE))
    {
        return None;
    }
    give(tree, start..run.end, noun)?;
    tree.quantifiers.push((noun, run.quantifier(tree, start)));
    Some(run.end)
}
