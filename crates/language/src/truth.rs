//! Whether a sentence says that each of its events happened, working from the top down.

use crate::bearing::Bearing;
use crate::predicates::{Predicate, Predicates};
use crate::quantifier::Force;
use crate::tags::{Features, Tag};
use crate::tense::Tense;
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

/// What a sentence says of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Truth {
    /// It happened.
    True,
    /// It did not.
    False,
    /// It is left open, as in a question, a condition or a report.
    Unknown,
}

impl Truth {
    #[doc(hidden)]
    pub fn negated_if(self, negated: bool) -> Truth {
        match self {
            Truth::True if negated => Truth::False,
            Truth::False if negated => Truth::True,
            same => same,
        }
    }
}

/// For each predicate, whether its clause is so, as it stands with its own negation. Only what is
/// known to be asserted is.
pub(crate) fn of_clauses(tree: &Tree, predicates: &Predicates) -> Vec<Truth> {
    let mut truths: Vec<Truth> = Vec::with_capacity(predicates.all.len());
    for predicate in &predicates.all {
        let node = predicate.node;
        let above = tree.above(node).find_map(|above| predicates.position(above));
        let governor =
            above.map(|at| Governor { predicate: &predicates.all[at], truth: truths[at] });
        let is_direct =
            governor.is_some_and(|governor| tree.words[node].head == Some(governor.predicate.node));
        let context = match (tree.words[node].relation, governor) {
            (Root, _) if tree.is_question() || is_fragment(tree, node) => Truth::Unknown,
            (Root, _) => Truth::True,
            (Parataxis, _) if tree.is_own_sentence(node) && !tree.is_question() => Truth::True,
            (Complement | OpenComplement, Some(governor)) if is_direct => {
                of_complement(tree, governor, predicate)
            }
            (Conjunct, Some(governor)) if is_direct => of_conjunct(tree, governor, predicate),
            (AdverbialClause, Some(governor)) if is_direct => of_adverbial(tree, governor, node),
            (RelativeClause | NounClause, _)
                if tree.dependent(node, Marker).is_none()
                    && is_real(tree, tree.words[node].head.unwrap_or(node), governor) =>
            {
                Truth::True
            }
            _ => Truth::Unknown,
        };
        truths.push(if is_left_open(tree, predicate) { Truth::Unknown } else { context });
    }
    truths
}

/// The nearest predicate above a word, and whether its clause is so.
#[derive(Clone, Copy)]
pub(crate) struct Governor<'p> {
    pub predicate: &'p Predicate,
    pub truth: Truth,
}

impl Governor<'_> {
    /// Whether its event happened.
    fn event(self) -> Truth {
        self.truth.negated_if(self.predicate.negated)
    }
}

/// Whether there is such a thing as a noun describes. There need not be in "no dog that barks",
/// "every dog that barks" or "wants a dog that barks".
pub(crate) fn is_real(tree: &Tree, noun: Node, governor: Option<Governor<'_>>) -> bool {
    let is_plain = |node: Node| {
        let is_plain_modifier = |child: Node| {
            !matches!(tree.words[child].relation, Adjective | Compound)
                || tree.bearing(child, false) != Bearing::Limits
        };
        tree.negators(node).is_empty() && tree.children(node).all(is_plain_modifier)
    };
    let is_in_event = |governor: Governor<'_>| {
        let mut path = tree.upwards(noun).take_while(|&above| above != governor.predicate.node);
        governor.event() == Truth::True
            && (governor.predicate.subject == Some(noun)
                || !tree.is(governor.predicate.node, Class::SEEKS | Class::DOUBTS))
            && path.all(|above| {
                is_plain(above)
                    && !tree.is_choice(&tree.like_conjuncts(above))
                    && !tree.is_marked(above, Case, Class::NEGATOR)
                    && !tree.is_marked(above, Conjunction, Class::ALTERNATIVE)
                    && matches!(tree.quantifier(above).force, Force::Some | Force::The)
            })
    };
    is_plain(noun)
        && match tree.quantifier(noun).force {
            Force::The => {
                !tree.is_question()
                    && (tree.words[noun].tag == Tag::Name
                        || governor.is_none_or(|governor| governor.truth != Truth::Unknown))
            }
            Force::Some => governor.is_none_or(is_in_event) && !tree.is_generic(noun),
            _ => false,
        }
}

fn of_complement(tree: &Tree, governor: Governor<'_>, complement: &Predicate) -> Truth {
    let verb = governor.predicate.node;
    let is = |class| tree.is(verb, class) && tree.dependent(verb, Particle).is_none();
    let is_open = tree.words[complement.node].relation == OpenComplement;
    let is_asked = tree
        .children(complement.node)
        .any(|child| tree.is(child, Class::QUESTION) && child < complement.node);
    // That nobody managed to leave, or Kim rarely does, is no fact about leaving as such.
    let is_qualified = governor.predicate.negators.len() % 2
        != usize::from(governor.predicate.negated)
        || tree.children(verb).any(|child| {
            tree.words[child].relation == Adverb
                && !tree.is_negator(child)
                && tree.bearing(child, true) > Bearing::Aside
        });
    match governor.event() {
        _ if is_asked || is_qualified || governor.truth == Truth::Unknown => Truth::Unknown,
        // One who forgets that it rained knew it; one who forgets to go does not go.
        _ if is(Class::FACTIVE) && !is_open && tree.tense(complement.node) != Tense::Unstated => {
            Truth::True
        }
        event if is(Class::SUCCEEDS) => event,
        _ if is(Class::FACTIVE) && tree.dependent(complement.node, Marker).is_none() => {
            Truth::Unknown
        }
        Truth::True if is(Class::FAILS) && !tree.is_ongoing(verb) => Truth::False,
        Truth::True if is(Class::ENSURES | Class::PHASE) && !governor.predicate.is_passive => {
            Truth::True
        }
        _ => Truth::Unknown,
    }
}

fn of_conjunct(tree: &Tree, governor: Governor<'_>, conjunct: &Predicate) -> Truth {
    let is_under_negation = tree.bearer_of_auxiliaries(conjunct.node) != conjunct.node
        && governor.predicate.negated
        && !conjunct.negated;
    // Denying two things together denies neither.
    if is_under_negation || governor.truth == Truth::False {
        Truth::Unknown
    } else {
        governor.truth
    }
}

fn of_adverbial(tree: &Tree, governor: Governor<'_>, clause: Node) -> Truth {
    let marker = tree.marker(clause);
    let class = tree.lists.class(&marker);
    let is_finite = tree.tense(clause) != Tense::Unstated;
    let is_so = match () {
        _ if tree.bearing(clause, true) > Bearing::Aside => false,
        _ if class.contains(Class::BACKGROUND) => governor.truth == Truth::True,
        _ if governor.event() != Truth::True => false,
        _ if marker == "for" => tree.is(governor.predicate.node, Class::THANKS),
        // "When it rains" tells of no rain.
        _ if is_finite => {
            matches!(&marker[..], "while" | "when" | "after" | "as")
                && (tree.tense(clause) == Tense::Past || tree.is_ongoing(governor.predicate.node))
        }
        _ => matches!(&marker[..], "" | "while" | "after" | "by" | "without"),
    };
    if is_so { Truth::True } else { Truth::Unknown }
}

/// A subordinate clause that stands alone, as "when pigs fly" does.
pub(crate) fn is_fragment(tree: &Tree, node: Node) -> bool {
    let opens = |word: Node| {
        tree.words[word].relation == Marker
            || (tree.words[word].relation == Adverb && tree.is(word, Class::QUESTION))
    };
    tree.is_english && tree.words[node].relation == Root && tree.children(node).any(opens)
}

fn is_left_open(tree: &Tree, predicate: &Predicate) -> bool {
    let node = predicate.node;
    let is_alternative = |conjunct| tree.is_marked(conjunct, Conjunction, Class::ALTERNATIVE);
    (tree.has(node, Features::UNREAL) && !(tree.is_english && tree.has(node, Features::PAST)))
        || tree.tense(node) == Tense::Command
        || (tree.words[node].relation != OpenComplement
            && tree.is_marked(node, Marker, Class::CONDITION))
        || (!predicate.negated && tree.conjuncts(node).any(is_alternative))
        || tree
            .children(node)
            .chain(tree.shared_adjuncts(node))
            .any(|child| tree.is_adjunct(child) && tree.bearing(child, true) == Bearing::Hedges)
}

impl Tree {
    /// Whether a clause only stands beside its head, as one after a semicolon does.
    pub(crate) fn is_own_sentence(&self, node: Node) -> bool {
        let head = self.words[node].head.unwrap_or(node);
        let is_whole = |verb: Node| {
            !self.is(verb, Class::SPEECH | Class::REPORTS | Class::HEDGE | Class::FAILS)
                && self.own_subject(verb).is_some()
                && (self.dependent(verb, Object).is_some()
                    || self.dependent(verb, Copula).is_some())
        };
        let has_semicolon =
            (node.min(head)..node.max(head)).any(|between| self.form(between) == ";");
        self.words[node].relation == Parataxis
            && (has_semicolon || (is_whole(node) && is_whole(head)))
    }

    /// Whether a dependent of a predicate is neither an argument nor part of its word or its frame.
    pub(crate) fn is_adjunct(&self, node: Node) -> bool {
        let word = &self.words[node];
        match word.relation {
            _ if word.is_absorbed || self.is_own_sentence(node) => false,
            Adverb | Determiner if self.is_negator(node) => false,
            Adverb
                if word.head.is_some_and(|head| self.words[head].relation == AdverbialClause)
                    && self.is(node, Class::QUESTION | Class::SUPPOSITION) =>
            {
                false
            }
            Subject | PassiveSubject => {
                word.head.is_some_and(|head| self.own_subject(head) != Some(node))
            }
            Object | IndirectObject | Agent | Complement | OpenComplement | Conjunct
            | Conjunction | Marker | Case | Particle | Fixed => false,
            _ => true,
        }
    }

    /// The adjuncts of a predicate's fellow conjuncts that may cover it too: those that open the first,
    /// and the hedges that close the last.
    pub(crate) fn shared_adjuncts(&self, node: Node) -> Vec<Node> {
        let is_conjunct = |&conjunct: &Node| self.words[conjunct].relation == Conjunct;
        let earlier = self
            .upwards(node)
            .take_while(is_conjunct)
            .filter_map(|conjunct| self.words[conjunct].head);
        let mut shared = Vec::new();
        for first in earlier {
            let subject = self.own_subject(first).unwrap_or(0);
            let covers = |&child: &Node| match self.words[child].relation {
                _ if !self.is_adjunct(child) || self.bearing(child, true) == Bearing::Empty => {
                    false
                }
                Auxiliary | PassiveAuxiliary | Copula => {
                    self.bearer_of_auxiliaries(node) == self.bearer_of_auxiliaries(first)
                }
                _ if child < subject => {
                    self.bearing(child, true) > Bearing::Plain
                        || !self.children(node).any(|own| self.is_time(own) && self.is_time(child))
                }
                Adverb => {
                    child < first
                        && self.own_subject(node).is_none()
                        && self.bearing(child, true) == Bearing::Hedges
                }
                _ => false,
            };
            shared.extend(self.children(first).filter(covers));
        }
        for last in self.conjuncts(node).skip(1) {
            let closes = |&child: &Node| {
                child > last
                    && self.is_adjunct(child)
                    && self.bearing(child, true) == Bearing::Hedges
            };
            shared.extend(self.children(last).filter(closes));
        }
        shared
    }

    /// Whether a bare noun stands for its kind, as in "dogs bark" and "red meat is unhealthy".
    pub(crate) fn is_generic(&self, noun: Node) -> bool {
        let (word, quantifier) = (&self.words[noun], self.quantifier(noun));
        let first = self
            .upwards(noun)
            .find(|&above| self.words[above].relation != Conjunct)
            .unwrap_or(noun);
        let is_habit = |verb: Node| {
            let is_placed = self.is(verb, Class::COPULA | Class::EXISTS)
                || self.dependent(verb, Expletive).is_some();
            !self.is_ongoing(verb)
                && !is_placed
                && (self.tense(verb) != Tense::Past
                    || !self.words[verb].tag.is_verbal()
                    || self.is_marked(verb, Auxiliary, Class::MODAL))
        };
        // So does "a" in "a small dog needs little food", but not in "a man plays a guitar".
        let is_rule = |verb: Node| {
            self.is_marked(noun, Determiner, Class::ARTICLE)
                && !quantifier.is_plural
                && self.negators(noun).is_empty()
                && self.tense(verb) == Tense::Present
                && (self.is(verb, Class::STATE | Class::SEEKS | Class::REPORTS)
                    && !self.is(verb, Class::HOLDS)
                    || self.is_marked(verb, Auxiliary, Class::MODAL)
                    || self.words[verb].tag == Tag::Noun)
        };
        self.is_english
            && word.tag == Tag::Noun
            && quantifier.force == Force::Some
            && (!quantifier.is_written || self.words[first].head.is_some_and(is_rule))
            && !self.is_marked(noun, Adverb, Class::FOCUS)
            && matches!(self.words[first].relation, Subject | PassiveSubject)
            && self.words[first].head.is_some_and(is_habit)
    }
}
