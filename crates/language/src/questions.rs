//! Mending the parses of English questions, of which parsers have seen few.

use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

pub fn mend(tree: &mut Tree) {
    find_final_verb(tree);
    for node in tree.nodes() {
        if tree.words[node].relation == Subject {
            find_fronted_object(tree, node);
        }
    }
}

/// In "why did the bridge collapse", parsers take the verb for the last noun of a compound.
fn find_final_verb(tree: &mut Tree) -> Option<()> {
    let helper = usize::from(tree.is(0, Class::QUESTION));
    let verb = tree.nodes().rev().find(|&node| !tree.is_punctuation(node))?;
    let subject = verb.checked_sub(1).filter(|&subject| subject > helper)?;
    let is_in_subject = |node: Node| {
        !tree.words[node].is_absorbed
            && (matches!(tree.words[node].tag, Tag::Noun | Tag::Name | Tag::Adjective)
                || tree.words[node].relation == Determiner && node < subject)
    };
    if !tree.is(helper, Class::EMPTY_VERB)
        || !(helper + 1..verb).all(is_in_subject)
        || !(is_in_subject(verb) || tree.words[verb].tag == Tag::Verb)
    {
        return None;
    }
    let asked = if tree
        .is(0, Class::ASKS_PLACE | Class::ASKS_TIME | Class::ASKS_REASON | Class::ASKS_MANNER)
    {
        Adverb
    } else {
        Object
    };
    tree.rehang(|words| {
        for (node, word) in words.iter_mut().enumerate() {
            (word.head, word.relation) = match node {
                _ if node < helper => (Some(verb), asked),
                _ if node == helper => (Some(verb), Auxiliary),
                _ if node < subject => (Some(subject), word.relation),
                _ if node == subject => (Some(verb), Subject),
                _ if node == verb => (None, Root),
                _ => (Some(verb), Punctuation),
            };
        }
        (words[verb].tag, words[verb].features) = (Tag::Verb, Features::empty());
        if words[subject].tag == Tag::Adjective {
            words[subject].tag = Tag::Noun;
        }
    });
    Some(())
}

/// In "how many clerks did the bank hire", parsers take the clerks for a second subject.
fn find_fronted_object(tree: &mut Tree, noun: Node) -> Option<()> {
    let head = tree.words[noun].head?;
    let verb = if tree.words[head].relation == Auxiliary { tree.words[head].head? } else { head };
    let helper = tree.dependent(verb, Auxiliary).filter(|&helper| helper > noun)?;
    let has_subject = tree.dependents(verb, Subject).any(|subject| subject > helper);
    if has_subject && tree.dependent(verb, Object).is_none() {
        tree.rehang(|words| (words[noun].head, words[noun].relation) = (Some(verb), Object));
    }
    Some(())
}
