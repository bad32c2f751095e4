//! Mending the parses of English questions, of which parsers have seen few.

use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

pub fn mend(tree: &mut Tree) {
    find_final_verb(tree);
    if let Some(inversion) = Inversion::of(tree) {
        inversion.join_clause(tree);
        inversion.join_asked(tree);
    }
    find_copula_subject(tree);
    for node in tree.nodes() {
        if tree.words[node].relation == Subject {
            find_fronted_object(tree, node);
        }
    }
}

/// The word after the phrase that a question opens with, if that asks for something.
fn after_asked(tree: &Tree) -> Option<Node> {
    let wh = usize::from(tree.words[0].tag == Tag::Adposition);
    let is_asked = |&node: &Node| {
        matches!(tree.words[node].tag, Tag::Noun | Tag::Name | Tag::Adjective)
            || tree.is(node, Class::MANY)
    };
    (wh + 1..tree.len()).find(|node| !is_asked(node)).filter(|_| tree.is(wh, Class::QUESTION))
}

/// A question such as "in which year / did / the bank / open", whose parts stand in a fixed order
/// whatever the parser has made of them.
struct Inversion {
    /// A form of "do" or "be". All before it is what is asked for.
    helper: Node,
    subject: Node,
    verb: Node,
}

impl Inversion {
    fn of(tree: &Tree) -> Option<Inversion> {
        let helper = after_asked(tree)?;
        let verb = if tree.is(helper, Class::COPULA) {
            let verb = (helper + 1..tree.len()).find(|&node| tree.words[node].tag == Tag::Verb)?;
            let is_participle =
                tree.form(verb) != tree.lemma(verb) && !tree.form(verb).ends_with(['s', 'g']);
            let is_main = tree.words[verb].head.is_none_or(|head| head <= helper);
            (is_participle && is_main && tree.auxiliaries(verb).all(|own| own == helper))
                .then_some(verb)
        } else {
            tree.words[helper].head.filter(|_| {
                tree.is(helper, Class::EMPTY_VERB) && tree.words[helper].relation == Auxiliary
            })
        }?;
        let between = helper + 1..verb;
        let is_loose =
            |&node: &Node| tree.words[node].head.is_none_or(|head| !between.contains(&head));
        let subject = between
            .clone()
            .rev()
            .filter(is_loose)
            .find(|&node| tree.words[node].tag.is_nominal())?;
        let fits = |node: Node| {
            node >= subject
                || matches!(tree.words[node].relation, Determiner | Adjective | Compound)
        };
        between.clone().filter(is_loose).all(fits).then_some(Inversion { helper, subject, verb })
    }

    /// Makes the verb the root, with its helper and its subject.
    fn join_clause(&self, tree: &mut Tree) {
        let Inversion { helper, subject, verb } = *self;
        let is_passive = tree.is(helper, Class::COPULA);
        let roles =
            if is_passive { [PassiveAuxiliary, PassiveSubject] } else { [Auxiliary, Subject] };
        tree.rehang(|words| {
            for (node, word) in words.iter_mut().enumerate() {
                let is_inside = word.head.is_some_and(|head| (helper + 1..verb).contains(&head));
                (word.head, word.relation) = match node {
                    _ if node == verb => (None, Root),
                    _ if node == helper => (Some(verb), roles[0]),
                    _ if node == subject => (Some(verb), roles[1]),
                    _ if node > helper && node < subject && !is_inside => {
                        (Some(subject), word.relation)
                    }
                    _ if word
                        .head
                        .is_none_or(|head| head == helper || node > helper && head < helper) =>
                    {
                        (Some(verb), word.relation)
                    }
                    _ => continue,
                };
            }
            words[verb].tag = Tag::Verb;
            words[verb].features =
                if is_passive { Features::PARTICIPLE } else { Features::empty() };
        });
    }

    /// Makes all that stands before the helper one phrase, and gives it a role if it has none.
    fn join_asked(&self, tree: &mut Tree) {
        let (asked, verb) = (self.helper - 1, self.verb);
        let last = tree.nodes().rev().find(|&node| !tree.is_punctuation(node));
        let is_stranded = |&node: &Node| {
            tree.words[node].tag == Tag::Adposition
                && tree.words[node].relation == Oblique
                && tree.children(node).next().is_none()
        };
        let preposition =
            (tree.words[0].tag == Tag::Adposition).then_some(0).or(last.filter(is_stranded));
        let role = match tree.words[asked].relation {
            _ if preposition.is_some() => Some(Oblique),
            _ if tree.is(asked, Class::ASKS_PLACE | Class::ASKS_TIME | Class::ASKS_REASON) => {
                Some(Adverb)
            }
            Root | Subject | PassiveSubject => Some(Object),
            _ => None,
        };
        let is_wh = |node: Node| {
            tree.is(node, Class::QUESTION)
                && !tree.is(node, Class::ASKS_MANNER | Class::ASKS_PERSON)
        };
        let determiner = (0..asked).find(|&node| is_wh(node));
        tree.rehang(|words| {
            if let Some(role) = role {
                (words[asked].head, words[asked].relation) = (Some(verb), role);
            }
            for (node, relation) in [(preposition, Case), (determiner, Determiner)] {
                node.into_iter().for_each(|node| {
                    (words[node].head, words[node].relation) = (Some(asked), relation)
                });
            }
        });
    }
}

/// In "who is the founder", parsers often give the verb two predicates and no subject.
fn find_copula_subject(tree: &mut Tree) -> Option<()> {
    let is_bare = tree.is(0, Class::QUESTION) && tree.own_subject(0).is_none();
    tree.dependent(0, Copula).filter(|_| is_bare)?;
    let noun =
        tree.children(0).find(|&child| matches!(tree.words[child].tag, Tag::Noun | Tag::Name))?;
    tree.rehang(|words| words[noun].relation = Subject);
    Some(())
}

/// In "why did the bridge collapse", parsers take the verb for the last noun of a compound.
fn find_final_verb(tree: &mut Tree) -> Option<()> {
    let helper = after_asked(tree).unwrap_or(0);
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
    let asked = if helper == 1
        && tree
            .is(0, Class::ASKS_PLACE | Class::ASKS_TIME | Class::ASKS_REASON | Class::ASKS_MANNER)
    {
        Adverb
    } else {
        Object
    };
    tree.rehang(|words| {
        for (node, word) in words.iter_mut().enumerate() {
            (word.head, word.relation) = match node {
                _ if node + 1 == helper => (Some(verb), asked),
                _ if node < helper => (
                    word.head.filter(|&head| head > node && head < helper).or(Some(helper - 1)),
                    word.relation,
                ),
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
