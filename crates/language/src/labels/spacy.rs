//! spaCy's English labels, in which prepositions and copulas are heads.

use super::Link;
use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

/// For the labels that Universal Dependencies lacks.
pub fn link(label: &str) -> Link {
    Link::Is(match label {
        "pobj" => return Link::ObjectOfPreposition,
        "pcomp" => return Link::ClauseOfPreposition,
        "attr" | "acomp" => return Link::Predicate,
        "prep" | "npadvmod" => Oblique,
        "agent" => Agent,
        "dative" => IndirectObject,
        "oprd" => OpenComplement,
        "poss" => Possessor,
        "relcl" => RelativeClause,
        "prt" => Particle,
        "predet" => Determiner,
        "preconj" | "quantmod" => Adverb,
        // These are the Stanford labels that spaCy's descend from, as CoNLL-X files have them.
        "nn" => Compound,
        "num" | "number" => Number,
        "rcmod" => RelativeClause,
        "partmod" | "infmod" | "vmod" => NounClause,
        "tmod" => Oblique,
        "possessive" => Case,
        _ => Other,
    })
}

/// Makes prepositions and copulas dependents of the words that they introduce.
pub fn lower_function_words(tree: &mut Tree, links: &[Link]) {
    let mut done = vec![false; tree.len()];
    for node in tree.nodes() {
        let Some(head) = tree.words[node].given_head else { continue };
        let is_first = !done[head] && tree.words[node].head == Some(head);
        match links[node] {
            Link::Is(_) => continue,
            // As in "from off the ground", and in "because of".
            Link::ClauseOfPreposition if tree.words[node].tag == Tag::Adposition => {
                let has_object = tree.attached(node).next().is_some();
                tree.words[node].relation = if has_object { Oblique } else { Fixed };
            }
            Link::ObjectOfPreposition | Link::ClauseOfPreposition if !is_first => {
                tree.words[node].relation = Oblique
            }
            Link::ObjectOfPreposition => {
                tree.promote(node, Case, |relation| relation != Fixed);
                done[head] = true;
                // A particle with an object is a preposition.
                if tree.words[node].relation == Particle {
                    tree.words[node].relation = Oblique;
                }
            }
            Link::ClauseOfPreposition => {
                tree.promote(node, Marker, |_| true);
                done[head] = true;
                if tree.words[node].relation == Oblique {
                    tree.words[node].relation = AdverbialClause;
                }
            }
            Link::Predicate if !is_first || !tree.is(head, Class::COPULA) => {
                tree.words[node].relation = OpenComplement
            }
            Link::Predicate if tree.attached_as(head, Expletive).is_some() => {
                tree.words[node].relation = Subject
            }
            Link::Predicate => {
                tree.promote(node, Copula, |_| true);
                done[head] = true;
            }
        }
    }
    // In "out of the house" the first preposition is still the head.
    for node in tree.nodes() {
        while let (Some(head), Oblique) = (tree.words[node].head, tree.words[node].relation)
            && links[node] == Link::ObjectOfPreposition
            && tree.words[head].relation == Oblique
            && links[head] == Link::Is(Oblique)
            && !tree.words[head].tag.is_nominal()
        {
            tree.promote(node, Case, |_| true);
        }
    }
}

fn is_letter(tree: &Tree, node: Node) -> bool {
    matches!(tree.form(node).as_bytes(), [b'A'..=b'Z'])
}

fn is_whole_without(tree: &Tree, verb: Node, clause: Node) -> bool {
    (clause..verb).any(|between| tree.form(between) == ";")
        || (!tree.is(verb, Class::SPEECH | Class::REPORTS | Class::COPULA)
            && tree.attached_as(verb, Object).is_some()
            && tree.attached_as(clause, Marker).is_none()
            && tree.attached_as(verb, Subject).is_some_and(|subject| subject > clause))
}

/// Puts right the mistakes that spaCy's English models make as a rule.
pub fn mend(tree: &mut Tree) {
    let last = tree.len() - 1;
    let has_full_stop = tree.form(last).ends_with('.');
    // The tokenizer takes the end of "A wrote B." for an initial.
    if let [b'A'..=b'Z', b'.'] = tree.form(last).as_bytes() {
        tree.words[last].form.end -= 1;
        tree.words[last].lemma = tree.words[last].form.clone();
        tree.words[last].written = tree.words[last].form.clone();
    }
    for node in tree.nodes() {
        if is_letter(tree, node)
            && !matches!(tree.words[node].tag, Tag::Pronoun | Tag::Name)
            && tree.words[node].relation != Determiner
        {
            (tree.words[node].tag, tree.words[node].lemma) =
                (Tag::Name, tree.words[node].form.clone());
        }
        match (tree.words[node].relation, tree.words[node].head) {
            (Auxiliary, _) if tree.is(node, Class::CONDITION) => tree.words[node].relation = Marker,
            // Of two sentences in one, the first comes as a complement of the second.
            (Complement, Some(head)) if node < head && is_whole_without(tree, head, node) => {
                tree.words[node].relation = Parataxis;
            }
            // "Did the dog bark?" comes as "did" with a compound subject.
            (Root, _)
                if tree.is(node, Class::EMPTY_VERB)
                    && tree.is_question()
                    && tree.attached_as(node, Object).is_none() =>
            {
                if let Some(verb) = tree.attached_as(node, Subject).filter(|&it| it > node)
                    && find_verb(tree, verb, false)
                {
                    tree.promote(verb, Auxiliary, |_| true);
                }
            }
            (Root, _) if has_full_stop => {
                _ = find_verb(tree, node, true) || find_inner_verb(tree, node)
            }
            (Conjunct, Some(head)) if has_full_stop && tree.words[head].tag == Tag::Verb => {
                _ = find_verb(tree, node, true)
            }
            _ => {}
        }
    }
}

/// "Kim snores" and "dogs bark" come as compound nouns. A subject and its verb differ in whether
/// they end as plurals do, and a sentence needs a verb.
fn find_verb(tree: &mut Tree, node: Node, must_agree: bool) -> bool {
    let Some(subject) = tree.attached_as(node, Compound).and(node.checked_sub(1)) else {
        return false;
    };
    let ends_in_s = |node| tree.form(node).ends_with('s') && tree.has(node, Features::PLURAL);
    if tree.words[node].tag != Tag::Noun
        || (tree.words[subject].head, tree.words[subject].relation) != (Some(node), Compound)
        || (must_agree && tree.has(subject, Features::PLURAL) == ends_in_s(node))
    {
        return false;
    }
    for word in tree.words[..subject].iter_mut().filter(|word| word.head == Some(node)) {
        if matches!(
            word.relation,
            Determiner | Adjective | Adverb | Number | Compound | Possessor | Oblique
        ) {
            word.head = Some(subject);
        }
    }
    tree.words[subject].relation = Subject;
    (tree.words[node].tag, tree.words[node].features) = (Tag::Verb, Features::FINITE);
    true
}

/// "Acme owned Zeta" comes as a noun with a participle, as "state owned firms" rightly does. So does
/// "A buys B", with an article.
fn find_inner_verb(tree: &mut Tree, object: Node) -> bool {
    let has_letters = object == 2 && is_letter(tree, 0) && is_letter(tree, 2);
    let is_verb = |&it: &Node| {
        let is_past = tree.words[it].tag == Tag::Verb && tree.has(it, Features::PAST);
        it < object
            && matches!(tree.words[it].relation, Adjective | Compound)
            && (is_past || has_letters && it == 1)
    };
    let verb = tree.attached(object).find(is_verb).filter(|_| tree.words[object].tag.is_nominal());
    let is_subject = |&it: &Node| {
        has_letters || matches!(tree.label(it), "nsubj" | "npadvmod") && tree.words[it].head == verb
    };
    let (Some(verb), Some(subject)) =
        (verb, verb.and_then(|it| it.checked_sub(1)).filter(is_subject))
    else {
        return false;
    };
    for word in tree.words[..subject].iter_mut().filter(|word| word.head == Some(object)) {
        word.head = Some(subject);
    }
    tree.promote(verb, Object, |relation| matches!(relation, Oblique | Punctuation));
    (tree.words[subject].head, tree.words[subject].relation) = (Some(verb), Subject);
    tree.words[verb].tag = Tag::Verb;
    tree.words[verb].features = tree.words[verb].features & Features::PAST | Features::FINITE;
    if !tree.words[subject].tag.is_nominal() {
        tree.words[subject].tag = if has_letters { Tag::Name } else { Tag::Noun };
    }
    true
}
