//! Mending one side's parse by the other's. Parsers take the participle in "there is no kid playing
//! chess" for a noun, which "a kid is playing chess" shows it not to be.

use std::borrow::Cow;

use entaildb_language::Tree;
use entaildb_language::tags::{Features, Tag};
use entaildb_language::tree::Node;
use entaildb_language::tree::Relation::*;

pub fn is_active_participle(tree: &Tree, node: Node) -> bool {
    tree.words[node].tag == Tag::Verb
        && tree.words[node].features & Features::PAST_PARTICIPLE == Features::PARTICIPLE
}

/// `trees`, with each word a verb that is a progressive one in `others`, or is coordinated with one.
pub fn reread<'t>(trees: &'t [Tree], others: &[Tree]) -> Cow<'t, [Tree]> {
    let verbs = others.iter().flat_map(|tree| {
        let verbs = tree.nodes().filter(|&it| is_active_participle(tree, it));
        verbs
            .filter(|&it| !matches!(tree.words[it].relation, Compound | Adjective))
            .map(|it| tree.form(it))
    });
    let (verbs, mut trees): (hashbrown::HashSet<_>, _) = (verbs.collect(), Cow::Borrowed(trees));
    for sentence in 0..trees.len() {
        for node in trees[sentence].nodes() {
            let tree = &trees[sentence];
            let is_verb = is_active_participle(tree, node) || verbs.contains(tree.form(node));
            if let Some(verb) = fellow_verb(tree, node, is_verb) {
                trees.to_mut()[sentence].rehang(|words| {
                    (words[node].tag, words[node].features) = (Tag::Verb, Features::PARTICIPLE);
                    words[node].head = Some(verb);
                });
            } else if let Some(subject) = is_verb.then(|| existing(tree, node)).flatten() {
                describe(&mut trees.to_mut()[sentence], subject, node);
            }
        }
    }
    trees
}

/// The verb that "walking" goes with in "is drinking juice and walking".
fn fellow_verb(tree: &Tree, node: Node, is_verb: bool) -> Option<Node> {
    let word = &tree.words[node];
    if word.relation != Conjunct
        || word.tag != Tag::Noun
        || tree.dependent(node, Determiner).is_some()
    {
        return None;
    }
    let verb = tree.above(node).find(|&it| tree.words[it].tag.is_verbal())?;
    let ending = |node| tree.form(node).bytes().rev().take(3);
    let is_parallel = is_verb || (word.head == Some(verb) && ending(node).eq(ending(verb)));
    let is_free = tree.dependents(verb, Conjunct).all(|it| it == node);
    (is_active_participle(tree, verb) && is_parallel && is_free).then_some(verb)
}

/// The subject of "there is", if a word comes after a noun of it and is no clause on it.
fn existing(tree: &Tree, node: Node) -> Option<Node> {
    let verb = tree.above(node).find(|&it| tree.words[it].tag.is_verbal())?;
    let subject = tree.dependent(verb, Expletive).and(tree.dependent(verb, Subject))?;
    let is_inside = tree.upwards(node).any(|it| it == subject);
    let is_clause =
        tree.words[node].relation == NounClause && tree.words[node].head == Some(subject);
    let follows_noun = node.checked_sub(1).is_some_and(|it| tree.words[it].tag.is_nominal());
    (is_inside && !is_clause && follows_noun && tree.words[node].relation != RelativeClause)
        .then_some(subject)
}

/// Makes a word a clause on the subject.
fn describe(tree: &mut Tree, subject: Node, verb: Node) {
    let (word, noun) = (&tree.words[verb], verb - 1);
    // The last word of the compound that the verb was taken into.
    let is_modifier = |it: Node| matches!(tree.words[it].relation, Compound | Adjective);
    let last = tree.upwards(verb).find(|&it| !is_modifier(it)).unwrap_or(verb);
    let is_compound = tree.above(noun).any(|it| it == last);
    if !is_compound && word.relation != NounClause {
        return;
    }
    let earlier: Vec<_> = (0..verb)
        .filter(|&it| tree.words[it].head.is_some_and(|head| head >= verb && head <= last))
        .collect();
    tree.rehang(|words| {
        if is_compound {
            earlier.iter().for_each(|&it| words[it].head = Some(noun));
            (words[noun].head, words[noun].relation) = (words[last].head, words[last].relation);
            (words[last].head, words[last].relation) = (Some(verb), Object);
        }
        words[verb].head = Some(if subject == last { noun } else { subject });
        (words[verb].relation, words[verb].tag) = (NounClause, Tag::Verb);
        words[verb].features = Features::PARTICIPLE;
    });
}
