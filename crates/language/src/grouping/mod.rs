//! Words that mean one thing together: a hyphenated word, a set phrase, a value, a quantifier.
//!
//! Parsers attach the words of "at most ten of the" or "$1.5 million" in many ways, so these are found
//! from the order of the words. Each group then hangs from one word, which has absorbed the others.

mod amounts;
mod dates;
mod determiners;

use std::ops::Range;

use crate::tags::Tag;
use crate::tree::{Node, Relation, Tree};
use crate::value::Value;
use crate::words::Class;

const LONGEST_PHRASE: usize = 3;

pub fn group(tree: &mut Tree) {
    for step in [value_at, hyphenated_at, set_phrase_at, determiners::absorb_at] {
        let mut start = 0;
        while start < tree.len() {
            start = (!tree.words[start].is_absorbed)
                .then(|| step(tree, start))
                .flatten()
                .unwrap_or(start + 1);
        }
    }
}

impl Tree {
    /// The word of some that is nearest to the root.
    fn top(&self, range: Range<Node>) -> Node {
        range.rev().min_by_key(|&node| self.above(node).count()).unwrap_or_default()
    }

    /// Makes some words one, and gives the word that stands for them.
    fn absorb(&mut self, range: Range<Node>) -> Node {
        let top = self.top(range.clone());
        if range.len() == 1 {
            return top;
        }
        for (node, word) in self.words.iter_mut().enumerate().filter(|&(node, _)| node != top) {
            if range.contains(&node) {
                (word.head, word.relation, word.is_absorbed) = (Some(top), Relation::Fixed, true);
            } else if word.head.is_some_and(|head| range.contains(&head)) {
                word.head = Some(top);
            }
        }
        top
    }

    /// The form of a word that is there and is not absorbed; else nothing.
    fn free_form(&self, node: Node) -> &str {
        self.words.get(node).filter(|word| !word.is_absorbed).map_or("", |_| self.form(node))
    }

    fn forms(&self, range: Range<Node>) -> String {
        range.map(|node| self.form(node)).collect::<Vec<_>>().join(" ")
    }

    /// The lists of the longest phrase or word that starts here and is on one of `wanted`, and its end.
    fn phrase_at(&self, start: Node, wanted: Class) -> Option<(Class, Node)> {
        let first = self.words.get(start)?.class;
        // A lemma such as "few" for "fewer" would hide the phrase.
        let may_start = first.intersects(Class::STARTS_PHRASE | Class::FEW | Class::MANY)
            || self.has(start, crate::tags::Features::COMPARATIVE)
            || self.form(start) == "an";
        let ends = (start + 2..=self.len().min(start + LONGEST_PHRASE)).rev().filter(|_| may_start);
        let phrases = ends.map(|end| (self.lists.class(&self.forms(start..end)), end));
        let is_as_listed =
            !first.intersects(wanted) || self.form(start).eq_ignore_ascii_case(self.lemma(start));
        let single = if is_as_listed { first } else { self.lists.class(self.form(start)) };
        phrases.chain([(single, start + 1)]).find(|(class, _)| class.intersects(wanted))
    }

    /// Whether a hyphen with no space around it follows a word.
    fn is_hyphenated(&self, node: Node) -> bool {
        self.words[node].is_joined_to_next
            && matches!(self.free_form(node + 1), "-" | "–")
            && self.words[node + 1].is_joined_to_next
            && self.free_form(node + 2).starts_with(char::is_alphanumeric)
    }
}

fn value_at(tree: &mut Tree, start: Node) -> Option<Node> {
    let (value, range): (Value, _) =
        dates::read(tree, start).or_else(|| amounts::read(tree, start))?;
    // As in "30-year-old" and "COVID-19".
    if tree.is_hyphenated(range.end - 1)
        || range.start.checked_sub(2).is_some_and(|before| tree.is_hyphenated(before))
    {
        return None;
    }
    let top = tree.absorb(range.clone());
    (tree.words[top].tag, tree.words[top].class) = (Tag::Number, Class::empty());
    tree.values.push((top, value));
    Some(range.end)
}

fn hyphenated_at(tree: &mut Tree, start: Node) -> Option<Node> {
    let mut last = start;
    while tree.is_hyphenated(last)
        && tree.form(last + 1) == "-"
        && tree.form(last).ends_with(char::is_alphanumeric)
    {
        last += 2;
    }
    if last == start {
        return None;
    }
    let (top, whole) = (tree.absorb(start..last + 1), tree.join(start..=last).into_owned());
    // An ex-wife is no wife, and a non-smoker no smoker, but that is settled by the word being another.
    tree.words[top].class =
        tree.lists.class(&whole) | (tree.words[start].class & (Class::PRIVATIVE | Class::RANK));
    if tree.words[top].tag == Tag::Punctuation {
        tree.words[top].tag = Tag::Adjective;
    }
    Some(last + 1)
}

/// Such as "no longer", "in fact" and "each other".
fn set_phrase_at(tree: &mut Tree, start: Node) -> Option<Node> {
    let wanted = Class::NEGATOR | Class::FILLER | Class::ADDITION | Class::COLLECTIVE;
    let (class, end) =
        tree.is(start, Class::STARTS_PHRASE).then(|| tree.phrase_at(start, wanted))??;
    let range = start..end;
    // "At all" is no phrase in "at all times", nor "no one" in "no one answer".
    let modifies_noun = |node: Node| {
        let word = &tree.words[node];
        matches!(
            word.relation,
            Relation::Determiner | Relation::Number | Relation::Adjective | Relation::Compound
        ) && word.head.is_some_and(|head| head >= end)
    };
    if range.len() == 1 || range.clone().any(modifies_noun) {
        return None;
    }
    let top = tree.absorb(range);
    let word = &mut tree.words[top];
    word.class = class;
    if class.intersects(Class::SOMEONE | Class::COLLECTIVE) {
        word.tag = Tag::Pronoun;
    } else if !class.contains(Class::ADDITION) && word.head.is_some() {
        (word.tag, word.relation) = (Tag::Adverb, Relation::Adverb);
    }
    Some(end)
}
