//! Giving sentences that say the same thing the same shape.

use crate::quantifier::Force;
use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

pub fn reshape(tree: &mut Tree) {
    for node in tree.nodes() {
        match tree.words[node].relation {
            _ if tree.words[node].is_absorbed => {}
            Adverb | Other | Conjunction if tree.is(node, Class::NEGATOR) => {
                _ = attach_contrast(tree, node)
            }
            Conjunct if tree.is_english => _ = find_fellow_verb(tree, node),
            Oblique if tree.is_english => _ = find_object(tree, node),

            _ => {}
        }
    }
    for node in tree.nodes() {
        match tree.words[node].relation {
            Copula => _ = put_name_first(tree, node),
            Apposition => _ = put_name_on_top(tree, node),
            Expletive | Root if tree.is_english => _ = raise_participle(tree, node),
            _ => {}
        }
    }
}

/// In "scored 11 points" and "beat Chelsea 3-1", parsers take the object for a measure.
fn find_object(tree: &mut Tree, noun: Node) -> Option<()> {
    let verb = tree.words[noun].head.filter(|&verb| tree.words[verb].tag == Tag::Verb)?;
    let is_thing = matches!(tree.words[noun].tag, Tag::Noun | Tag::Name)
        && !tree.is_time(noun)
        && !tree.is(noun, Class::UNIT | Class::SETTING);
    let is_next = tree.phrase_nodes(noun).first() == Some(&(verb + 1));
    let has_role = tree
        .dependent(noun, Case)
        .or(tree.dependent(verb, Object))
        .or(tree.dependent(verb, PassiveSubject))
        .is_some();
    (is_thing && is_next && !has_role && !tree.is(verb, Class::CHANGE))
        .then(|| tree.rehang(|words| words[noun].relation = Object))
}

impl Tree {
    /// As [`Tree::promote`], once the words are linked.
    fn raise(
        &mut self,
        node: Node,
        demoted: crate::tree::Relation,
        moves: impl Fn(&Tree, Node) -> bool,
    ) {
        let Some(old) = self.words[node].head else { return };
        let moved: Vec<_> =
            self.children(old).filter(|&child| child != node && moves(self, child)).collect();
        self.rehang(|words| {
            moved.iter().for_each(|&child| words[child].head = Some(node));
            words[node].head = words[old].head.replace(node);
            words[node].relation = std::mem::replace(&mut words[old].relation, demoted);
        });
    }

    fn is_common_noun(&self, node: Node) -> bool {
        self.words[node].tag == Tag::Noun && !self.is(node, Class::DATE)
    }

    /// Whether a word is a noun that says what the name above it is, as in "Kim, the mayor".
    pub(crate) fn is_description(&self, node: Node) -> bool {
        let word = &self.words[node];
        word.relation == Apposition
            && self.is_common_noun(node)
            && (self.quantifier(node).force == Force::The
                || self.quantifier(node).is_written
                || self.dependent(node, Oblique).is_some())
            && word.head.is_some_and(|name| self.words[name].tag == Tag::Name)
    }
}

/// In "the cook, not the waiter", the "not" is the waiter's, and he is the cook's conjunct.
fn attach_contrast(tree: &mut Tree, not: Node) -> Option<()> {
    let mark = not
        .checked_sub(1)
        .filter(|_| tree.form(not).eq_ignore_ascii_case("not") && not + 1 < tree.len())?;
    let is_mark = |node: Node| tree.form(node) == "," || tree.is(node, Class::ADDITION);
    let last = (0..mark).rev().find(|&node| !is_mark(node)).filter(|_| is_mark(mark))?;
    let other = tree
        .upwards(not + 1)
        .take_while(|&node| node > not && !tree.words[node].tag.is_verbal())
        .last()?;
    let has_case = |node: Node| tree.dependent(node, Case).is_some();
    let is_parallel = |&node: &Node| {
        node < not
            && tree.words[node].tag.is_nominal()
            && !tree.words[node].is_absorbed
            && (has_case(node) || !has_case(other))
    };
    let first = match tree.words[other].relation {
        _ if !tree.words[other].tag.is_nominal() || tree.dependent(other, Subject).is_some() => {
            return None;
        }
        Conjunct | Apposition => tree.words[other].head.filter(is_parallel),
        Subject | PassiveSubject => return None,
        _ => None,
    };
    let first = first.or_else(|| tree.upwards(last).find(is_parallel))?;
    let before = tree.conjuncts(first).take_while(|&conjunct| conjunct != other).last()?;
    tree.rehang(|words| {
        (words[not].head, words[not].relation) = (Some(other), Adverb);
        (words[other].head, words[other].relation) = (Some(before), Conjunct);
    });
    Some(())
}

fn ends_as_participle(tree: &Tree, node: Node) -> bool {
    tree.form(node).ends_with("ing")
        && tree.form(node).len() > "thing".len()
        && !tree.is(node, Class::SOMETHING | Class::DATE)
}

fn is_active_participle(tree: &Tree, node: Node) -> bool {
    tree.words[node].tag == Tag::Verb
        && tree.words[node].features & Features::PAST_PARTICIPLE == Features::PARTICIPLE
}

/// In "is drinking juice and walking", parsers take the second verb for the object's conjunct, or for a noun.
fn find_fellow_verb(tree: &mut Tree, node: Node) -> Option<()> {
    let is_in_argument = |&above: &Node| {
        !tree.words[above].tag.is_verbal()
            && matches!(tree.words[above].relation, Object | Oblique | Conjunct)
            && !ends_as_participle(tree, above)
    };
    let verb = tree.above(node).find(|above| !is_in_argument(above))?;
    let is_bare =
        tree.children(node).all(|child| child > node || tree.words[child].relation == Conjunction);
    let is_free = tree.dependents(verb, Conjunct).all(|conjunct| conjunct == node);
    if is_free
        && is_bare
        && matches!(tree.words[node].tag, Tag::Noun | Tag::Verb)
        && ends_as_participle(tree, node)
        && is_active_participle(tree, verb)
    {
        tree.rehang(|words| {
            (words[node].tag, words[node].features, words[node].head) =
                (Tag::Verb, Features::PARTICIPLE, Some(verb))
        });
    }
    Some(())
}

/// "The author of Hamlet is John" becomes "John is the author of Hamlet".
fn put_name_first(tree: &mut Tree, copula: Node) -> Option<()> {
    let name = tree.words[copula].head?;
    let noun = tree.dependent(name, Subject).filter(|&noun| tree.is_common_noun(noun))?;
    let is_asked =
        tree.is(name, Class::QUESTION) && tree.words[name].relation == Root && tree.is_question();
    let is_name = tree.words[name].tag == Tag::Name && tree.dependent(name, Conjunct).is_none();
    if (is_name || is_asked)
        && tree.quantifier(noun).force == Force::The
        && tree.dependent(noun, Conjunct).is_none()
    {
        tree.raise(noun, Subject, |tree, child| {
            !matches!(
                tree.words[child].relation,
                Compound
                    | Determiner
                    | Adjective
                    | Fixed
                    | Apposition
                    | Possessor
                    | RelativeClause
                    | NounClause
            ) && !tree.is_marked(child, Case, Class::POSSESSION)
        });
    }
    Some(())
}

/// "Hamlet's author, John" becomes "John, Hamlet's author".
fn put_name_on_top(tree: &mut Tree, name: Node) -> Option<()> {
    let noun = tree.words[name].head?;
    let is_alone = |node: Node| tree.dependent(node, Conjunct).is_none();
    let quantifier = tree.quantifier(noun);
    let is_one = !quantifier.is_plural
        && !quantifier.negates
        && matches!(quantifier.force, Force::The | Force::Some)
        && (quantifier.is_written || tree.dependent(noun, Possessor).is_some());
    if tree.words[name].tag == Tag::Name
        && tree.is_common_noun(noun)
        && is_one
        && is_alone(name)
        && tree.dependent(noun, Copula).is_none()
        && tree.words[noun].relation != Root
    {
        tree.raise(name, Apposition, |tree, child| {
            child > name
                || matches!(tree.words[child].relation, Case | Conjunction | Adverb)
                    && !tree.is(child, Class::POSSESSION | Class::AGENT)
                || tree.words[child].relation == Case && child < noun
        });
    }
    Some(())
}

/// "There is no dog running", and the caption "A dog running", become clauses of "run".
fn raise_participle(tree: &mut Tree, start: Node) -> Option<()> {
    let (copula, noun) = match tree.words[start].relation {
        Expletive => {
            let copula = tree.words[start].head.filter(|&verb| tree.is(verb, Class::COPULA))?;
            (Some(copula), tree.dependent(copula, Subject)?)
        }
        _ => (
            None,
            Some(start).filter(|&root| {
                tree.words[root].tag.is_nominal()
                    && tree.dependent(root, Copula).or(tree.dependent(root, Subject)).is_none()
            })?,
        ),
    };
    if copula.is_some() {
        split_compound(tree, noun);
    }
    let noun = copula.and_then(|copula| tree.dependent(copula, Subject)).unwrap_or(noun);
    let is_clause = |&clause: &Node| {
        let has_own_subject = tree.children(clause).any(|child| {
            matches!(tree.words[child].relation, Subject | PassiveSubject)
                && !tree.is(child, Class::RELATIVE)
        });
        clause > noun
            && !has_own_subject
            && tree.dependent(clause, Marker).is_none()
            && match tree.words[clause].relation {
                NounClause | AdverbialClause => {
                    is_active_participle(tree, clause)
                        || (copula.is_some() && tree.has(clause, Features::PAST_PARTICIPLE))
                }
                RelativeClause => {
                    copula.is_some()
                        && tree.children(clause).any(|child| {
                            matches!(tree.words[child].relation, Subject | PassiveSubject)
                        })
                }
                _ => false,
            }
    };
    let hosts: Vec<_> = tree.conjuncts(noun).chain(copula).collect();
    let clauses: Vec<_> =
        hosts.iter().flat_map(|&host| tree.children(host)).filter(is_clause).collect();
    let &verb = clauses.iter().max()?;
    let is_shared = |&clause: &Node| tree.words[clause].head == tree.words[verb].head;
    if !clauses.iter().all(is_shared) || tree.conjuncts(noun).any(|conjunct| conjunct > verb) {
        return None;
    }
    let top = copula.unwrap_or(noun);
    let is_passive =
        tree.has(verb, Features::PAST_PARTICIPLE) && tree.dependent(verb, Subject).is_none();
    let moved: Vec<_> = tree
        .children(top)
        .filter(|&child| child != verb && (copula.is_some() || child > verb))
        .collect();
    let pronoun = tree
        .children(verb)
        .find(|&child| matches!(tree.words[child].relation, Subject | PassiveSubject));
    tree.rehang(|words| {
        (words[verb].head, words[verb].relation) = (words[top].head, words[top].relation);
        moved.iter().for_each(|&child| words[child].head = Some(verb));
        (words[noun].head, words[noun].relation) =
            (Some(verb), if is_passive { PassiveSubject } else { Subject });
        copula.into_iter().for_each(|copula| {
            (words[copula].head, words[copula].relation) =
                (Some(verb), if pronoun.is_some() { Expletive } else { Auxiliary })
        });
        pronoun.into_iter().for_each(|pronoun| words[pronoun].relation = Expletive);
    });
    Some(())
}

/// In "there is no kid playing chess", parsers take the last three words for one compound.
fn split_compound(tree: &mut Tree, last: Node) -> Option<()> {
    let is_inside = |node: Node| {
        tree.upwards(node)
            .take_while(|&above| above != last)
            .all(|above| matches!(tree.words[above].relation, Compound | Adjective))
            && tree.upwards(node).any(|above| above == last)
    };
    let verb = (1..=last).find(|&node| {
        ends_as_participle(tree, node)
            && is_inside(node)
            && is_inside(node - 1)
            && tree.words[node - 1].tag.is_nominal()
    })?;
    let noun = verb - 1;
    let earlier: Vec<_> = (0..noun)
        .filter(|&node| tree.words[node].head.is_some_and(|head| (verb..=last).contains(&head)))
        .collect();
    tree.rehang(|words| {
        earlier.iter().for_each(|&node| words[node].head = Some(noun));
        (words[noun].head, words[noun].relation) = (words[last].head, words[last].relation);
        (words[last].head, words[last].relation) = (Some(verb), Object);
        (words[verb].head, words[verb].relation) = (Some(noun), NounClause);
        (words[verb].tag, words[verb].features) = (Tag::Verb, Features::PARTICIPLE);
    });
    tree.quantifiers
        .iter_mut()
        .filter(|(head, _)| *head == last)
        .for_each(|(head, _)| *head = noun);
    Some(())
}
