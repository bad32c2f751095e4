//! The quantifier of each noun. Parsers attach "at most ten of the" in many ways, so these are read
//! from the order of the words.

use entaildb_language::Tree;
use entaildb_language::tags::{Features, Tag};
use entaildb_language::tree::{Node, Relation};
use entaildb_language::words::Class;

const LONGEST_PHRASE: usize = 3;
pub const YEARS: std::ops::RangeInclusive<f64> = 1000.0..=2100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Force {
    /// With a number, at least so many.
    #[default]
    Some,
    The,
    /// One that is meant, as the subject of a negated event.
    Outside,
    Many,
    Most,
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quantifier {
    pub force: Force,
    pub number: Option<f64>,
    /// Whether it negates its event: "few" is not many, and "at most ten" not at least eleven.
    pub negates: bool,
    /// Whether it was written, as a bare noun's is not.
    pub is_written: bool,
    /// Whether there are no more than its number.
    pub is_exact: bool,
    /// Whether its number is said to be a bound, as in "more than ten".
    pub is_bound: bool,
    /// Whether it is about one whole, as "a group of" is.
    pub is_collective: bool,
}

impl Quantifier {
    /// What says the same from inside a negation.
    pub fn dual(self, is_plural: bool) -> Quantifier {
        let force = match self.force {
            Force::All => Force::Some,
            Force::Some if self.negates && self.number.is_none() => Force::All,
            Force::Some
                if is_plural && self.is_written && self.number.is_none() && !self.is_collective =>
            {
                Force::All
            }
            Force::Some | Force::The | Force::Many => Force::Outside,
            same => same,
        };
        Quantifier { force, ..self }
    }
}

pub struct Quantifiers {
    /// By noun.
    pub of_noun: Vec<Option<Quantifier>>,
    /// For each word of a quantifier, its noun.
    pub noun_of: Vec<Option<Node>>,
}

/// The value of a number in figures or in words.
pub fn number(tree: &Tree, node: Node) -> Option<f64> {
    let form = tree.form(node);
    match form.starts_with(|c: char| c.is_ascii_digit()) {
        true => form.replace(',', "").parse().ok().filter(|it: &f64| it.is_finite()),
        false => tree
            .is(node, Class::NUMBER)
            .then(|| tree.lists.stands_for(form)?.parse().ok())
            .flatten(),
    }
}

/// The class and length of the longest quantifying phrase that starts at a word.
fn phrase_at(tree: &Tree, start: Node) -> Option<(Class, usize)> {
    let longest = if tree.is(start, Class::STARTS_PHRASE) {
        LONGEST_PHRASE.min(tree.len() - start)
    } else {
        1
    };
    (1..=longest).rev().find_map(|len| {
        let class = match len {
            1 => tree.words[start].class,
            _ => tree
                .lists
                .class(&(start..start + len).map(|it| tree.form(it)).collect::<Vec<_>>().join(" ")),
        };
        class.intersects(Class::QUANTIFIERS).then_some((class, len))
    })
}

/// The noun that a quantifier which ends here belongs to. The words between must be the noun's own.
fn noun_after(tree: &Tree, end: Node) -> Option<Node> {
    let is_noun = |&node: &Node| {
        let word = &tree.words[node];
        matches!(word.tag, Tag::Noun | Tag::Name | Tag::Pronoun)
            && !matches!(
                word.relation,
                Relation::Compound | Relation::Possessor | Relation::Adjective
            )
    };
    let noun = (end..tree.len()).take(8).find(is_noun)?;
    (end..noun).all(|it| tree.above(it).any(|it| it == noun)).then_some(noun)
}

/// False for the numbers of "a four-legged animal" and "the 1994 reports".
fn counts(tree: &Tree, number: Node, value: f64) -> bool {
    let is_year = YEARS.contains(&value)
        && tree.form(number).len() == 4
        && number > 0
        && tree.is(number - 1, Class::DEFINITE);
    let is_singular =
        |noun: Node| tree.words[noun].tag != Tag::Pronoun && !tree.has(noun, Features::PLURAL);
    let is_in_a_word = tree.words[number].is_joined_to_next
        && number + 1 < tree.len()
        && tree.form(number + 1) == "-";
    let follows_article = number > 0 && tree.words[number - 1].tag == Tag::Determiner;
    !(is_year
        || is_in_a_word
        || (value != 1.0
            && follows_article
            && noun_after(tree, number + 1).is_some_and(is_singular)))
}

impl Quantifiers {
    pub fn of(tree: &Tree) -> Quantifiers {
        let mut found =
            Quantifiers { of_noun: vec![None; tree.len()], noun_of: vec![None; tree.len()] };
        let mut start = 0;
        while start < tree.len() {
            // In "no large group of men" the group is a noun, with a quantifier of its own.
            let (mut quantifier, end) = match found.of_noun[start] {
                Some(_) => (Quantifier::default(), start),
                None => read(tree, start),
            };
            let noun =
                (end > start).then(|| floated_from(tree, start).or_else(|| noun_after(tree, end)));
            if let Some(noun) = noun.flatten() {
                if quantifier.is_exact && quantifier.number.is_none() {
                    // "Exactly a year" is one, but "only a few years" are not.
                    quantifier.is_exact = !tree.has(noun, Features::PLURAL);
                    quantifier.number = quantifier.is_exact.then_some(1.0);
                }
                found.of_noun[noun] = Some(quantifier);
                found.noun_of[start..end].fill(Some(noun));
            }
            start = end.max(start + 1);
        }
        found
    }
}

/// The subject that "all" belongs to in "the dogs all bark" and "the dogs are all barking".
fn floated_from(tree: &Tree, word: Node) -> Option<Node> {
    let tag_at = |node: Node| tree.words.get(node).map(|it| it.tag);
    let is_afloat = tag_at(word.checked_sub(1)?) == Some(Tag::Auxiliary)
        || (tree.words[word].relation != Relation::Subject
            && tag_at(word + 1).is_some_and(Tag::is_verbal));
    let mut subjects =
        tree.above(word).take(2).filter_map(|it| tree.dependent(it, Relation::Subject));
    (tree.is(word, Class::EVERY) && is_afloat)
        .then(|| subjects.next())
        .flatten()
        .filter(|&it| it < word && tree.has(it, Features::PLURAL))
}

/// Reads as many quantifying words as follow each other, and gives where they end.
fn read(tree: &Tree, start: Node) -> (Quantifier, Node) {
    let (mut quantifier, mut end, mut said) =
        (Quantifier { is_written: true, ..Quantifier::default() }, start, Class::empty());
    while end < tree.len() {
        let is_before = |class| end + 1 < tree.len() && tree.is(end + 1, class);
        if tree.is(end, Class::COLLECTION) && is_before(Class::POSSESSION) {
            // In "two groups of men" the number is not the men's.
            if quantifier.number.is_some() {
                break;
            }
            (quantifier.is_collective, end) = (true, end + 2);
        } else if let Some(value) =
            number(tree, end).filter(|&it| quantifier.number.is_none() && counts(tree, end, it))
        {
            (quantifier.number, end) = (Some(value), end + 1);
        } else if let Some((so_far, scale)) = quantifier
            .number
            .zip(number(tree, end))
            .filter(|it| it.1 >= 100.0 && tree.is(end, Class::NUMBER))
        {
            (quantifier.number, end) = (Some(so_far * scale), end + 1);
        } else if let Some((class, len)) = phrase_at(tree, end) {
            quantifier.is_bound |= len > 1;
            // In "the most famous" and "more than a year" the later word does not quantify.
            if class.intersects(Class::MOST | Class::MANY) && said.contains(Class::DEFINITE) {
                break;
            }
            (said, end) = (said | class, end + len);
        } else if end > start && tree.is(end, Class::POSSESSION) && said != Class::DEFINITE {
            end += 1;
        } else {
            break;
        }
    }
    let has = |class| said.intersects(class);
    quantifier.is_exact = has(Class::EXACTLY);
    if quantifier.is_exact && quantifier.number.is_none() && !has(Class::SOME) {
        return (quantifier, start);
    }
    // As in "not all"; after a verb, the negator is the verb's.
    let is_negated = start.checked_sub(1).is_some_and(|it| {
        let head = tree.words[it].head.filter(|&head| !tree.words[head].tag.is_verbal());
        tree.is(it, Class::NEGATOR)
            && !tree.is(it, Class::DEGREE)
            && tree.words[it].relation == Relation::Adverb
            && head
                .is_some_and(|head| head > it && tree.dependent(head, Relation::Copula).is_none())
    });
    quantifier.negates =
        has(Class::NONE | Class::FEW | Class::AT_MOST | Class::LESS_THAN) != is_negated;
    quantifier.number = quantifier
        .number
        .map(|it| it + f64::from(u8::from(has(Class::MORE_THAN | Class::AT_MOST))));
    quantifier.force = match () {
        _ if has(Class::EVERY) => Force::All,
        _ if has(Class::MOST) => Force::Most,
        _ if has(Class::MANY | Class::FEW) => Force::Many,
        _ if said & Class::QUANTIFIERS == Class::DEFINITE => Force::The,
        _ => Force::Some,
    };
    (quantifier, end)
}
