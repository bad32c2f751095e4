//! The quantifier of each noun. Parsers attach "at most ten of the" in many ways, so these are read
//! from the order of the words.

use crate::Tree;
use crate::text::tags::Tag;
use crate::text::tree::{Node, Relation};
use crate::text::words::Class;

const LONGEST_PHRASE: usize = 3;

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
    Exactly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quantifier {
    pub force: Force,
    pub number: Option<f64>,
    /// Whether it negates its event: "few" is not many, and "at most ten" not at least eleven.
    pub negates: bool,
    /// Whether it was written, as a bare noun's is not.
    pub is_written: bool,
}

impl Quantifier {
    /// What says the same from inside a negation.
    pub fn dual(self, is_plural: bool) -> Quantifier {
        let force = match self.force {
            Force::All => Force::Some,
            Force::Some if is_plural && self.is_written && self.number.is_none() => Force::All,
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

impl Quantifiers {
    pub fn of(tree: &Tree) -> Quantifiers {
        let mut found =
            Quantifiers { of_noun: vec![None; tree.len()], noun_of: vec![None; tree.len()] };
        let mut start = 0;
        while start < tree.len() {
            let (quantifier, end) = read(tree, start);
            let is_noun = |&node: &Node| {
                let word = &tree.words[node];
                matches!(word.tag, Tag::Noun | Tag::Name | Tag::Pronoun)
                    && !matches!(
                        word.relation,
                        Relation::Compound | Relation::Possessor | Relation::Adjective
                    )
            };
            // The words between must be the noun's own.
            let covers = |&noun: &Node| {
                (end..noun).all(|it| {
                    std::iter::successors(Some(it), |&it| tree.words[it].head).any(|it| it == noun)
                })
            };
            if let Some(noun) =
                (end..tree.len()).take(8).find(is_noun).filter(|it| end > start && covers(it))
            {
                found.of_noun[noun] = Some(quantifier);
                found.noun_of[start..end].fill(Some(noun));
            }
            start = end.max(start + 1);
        }
        found
    }
}

/// Reads as many quantifying words as follow each other, and gives where they end.
fn read(tree: &Tree, start: Node) -> (Quantifier, Node) {
    let (mut quantifier, mut end, mut said) =
        (Quantifier { is_written: true, ..Quantifier::default() }, start, Class::empty());
    while end < tree.len() {
        if let Some(value) = number(tree, end).filter(|_| quantifier.number.is_none()) {
            (quantifier.number, end) = (Some(value), end + 1);
        } else if let Some((class, len)) = phrase_at(tree, end) {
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
    if has(Class::EXACTLY) && quantifier.number.is_none() && !has(Class::SOME) {
        return (quantifier, start);
    }
    quantifier.negates = has(Class::NONE | Class::FEW | Class::AT_MOST | Class::LESS_THAN);
    quantifier.number = quantifier
        .number
        .map(|it| it + f64::from(u8::from(has(Class::MORE_THAN | Class::AT_MOST))));
    quantifier.force = match () {
        _ if has(Class::EXACTLY) => Force::Exactly,
        _ if has(Class::EVERY) => Force::All,
        _ if has(Class::MOST) => Force::Most,
        _ if has(Class::MANY | Class::FEW) => Force::Many,
        _ if said & Class::QUANTIFIERS == Class::DEFINITE => Force::The,
        _ => Force::Some,
    };
    (quantifier, end)
}
