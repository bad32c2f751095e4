//! What pronouns, short names and "the bank" stand for. Each takes an earlier phrase only if just one fits.

use xxhash_rust::xxh3::xxh3_64;

use super::sentence::Builder;
use super::{Graph, Id, Kind, Phrase};
use crate::quantifier::Force;
use crate::tags::Features;
use crate::tree::Relation::*;
use crate::tree::{Break, Node, Tree};
use crate::words::Class;

/// A pronoun looks back through so many sentences before its own.
const REACH: usize = 2;
/// The endings of most nouns for people.
const PERSONAL_ENDINGS: [&str; 9] = ["er", "or", "ist", "ian", "ant", "ent", "man", "ess", "ee"];

/// A phrase that a pronoun could be meant for.
#[derive(Clone, Copy)]
struct Mention {
    phrase: Id,
    /// False if it is like "no dog", which a pronoun may follow but cannot stand for.
    is_real: bool,
}

pub(super) struct Mentions {
    recent: Vec<Mention>,
    /// By their last word, the names of this document that have several. `None` if two differ.
    names: hashbrown::HashMap<String, Option<Id>>,
    /// The number of the pronouns that stand for nothing known. It rises at each new mention.
    stretch: u64,
    is_claim: bool,
}

/// Whether a pronoun could stand for a phrase. In doubt it could, as that only leaves it open.
fn fits(pronoun: Class, is_plural: bool, graph: &Graph<'_>, phrase: &Phrase, tree: &Tree) -> bool {
    let class = phrase
        .edges
        .iter()
        .filter(|edge| graph[edge.to].class.contains(Class::TITLE))
        .fold(phrase.class, |class, title| class | graph[title.to].class);
    let is_person = class
        .intersects(Class::MALE | Class::FEMALE | Class::PERSON | Class::SOMEONE | Class::TITLE);
    let is_many = phrase.quantifier.is_some_and(|quantifier| quantifier.is_plural)
        || tree.dependent(phrase.node, Conjunct).is_some();
    let is_place = tree.is_marked(phrase.node, Case, Class::WITHIN);
    match () {
        _ if is_plural => is_many || (phrase.kind == Kind::Name && !is_place),
        _ if phrase.quantifier.is_some_and(|quantifier| quantifier.is_plural) => false,
        _ if pronoun.contains(Class::NEUTER) => !is_person,
        _ if class.intersects((Class::MALE | Class::FEMALE) - pronoun) => false,
        // "The Salt Road" is nobody.
        _ if phrase.kind == Kind::Name => {
            !is_place
                && (is_person
                    || !tree
                        .name(phrase.node)
                        .first()
                        .is_some_and(|&first| tree.is(first.saturating_sub(1), Class::DEFINITE)))
        }
        _ => is_person || PERSONAL_ENDINGS.iter().any(|ending| phrase.word.ends_with(ending)),
    }
}

impl Mentions {
    pub fn of_text() -> Mentions {
        Mentions {
            recent: Vec::new(),
            names: hashbrown::HashMap::new(),
            stretch: 1,
            is_claim: false,
        }
    }

    pub fn of_claim() -> Mentions {
        Mentions { is_claim: true, ..Mentions::of_text() }
    }

    /// Resolves the pronouns and names of a sentence, whose phrases start at `first`.
    pub fn resolve(&mut self, builder: &mut Builder<'_, '_>, first: Id) {
        let (tree, sentence) = (builder.tree, builder.graph.sentences.len());
        if tree.after == Break::Document {
            self.names.clear();
        }
        self.stretch += u64::from(tree.after > Break::Sentence);
        self.recent.retain(|mention| {
            tree.after == Break::Sentence
                && builder.graph[mention.phrase].sentence + REACH >= sentence
        });
        for node in tree.nodes() {
            let Some(id) = builder.built[node]
                .filter(|&id| id >= first && builder.graph[id].predication.is_none())
            else {
                continue;
            };
            match builder.graph[id].kind {
                Kind::Pronoun(_) if tree.points_elsewhere(node) => {
                    self.resolve_pronoun(builder, node, id)
                }
                Kind::Name | Kind::Noun
                    if builder.graph[id].quantifier.is_some()
                        && !tree.is_time(node)
                        && !tree.is_description(node) =>
                {
                    if builder.graph[id].kind == Kind::Name {
                        self.resolve_name(builder.graph, tree, id);
                    } else if !self.is_claim {
                        self.resolve_description(builder.graph, tree, id);
                    }
                    let is_one = builder.graph[id].quantifier.is_some_and(|quantifier| {
                        matches!(quantifier.force, Force::Some | Force::The)
                    });
                    self.recent.push(Mention {
                        phrase: id,
                        is_real: is_one && builder.reading.is_real(node),
                    });
                }
                _ => {}
            }
        }
    }

    fn resolve_name(&mut self, graph: &mut Graph<'_>, tree: &Tree, id: Id) {
        let name = graph[id].word.clone();
        match name.split_once(' ').zip(name.rsplit_once(' ')) {
            None => graph.phrases[id].alias = self.names.get(&name).copied().flatten(),
            Some(((start, _), _)) if tree.lists.class(start).contains(Class::NAME_PREFIX) => {}
            Some((_, (_, last))) => {
                let known = self.names.entry_ref(last).or_insert(Some(id));
                *known = known.filter(|&known| graph[known].word == name);
            }
        }
    }

    /// "The bank" is Oriole Bank, and so is "the company", unless something else that was just
    /// mentioned could be meant.
    fn resolve_description(&self, graph: &mut Graph<'_>, tree: &Tree, id: Id) {
        let noun = &graph[id];
        let is_the_one = noun.quantifier.is_some_and(|it| it.force == Force::The && !it.is_plural);
        if !is_the_one || noun.stated().next().is_some() {
            return;
        }
        let is_general = noun.class.contains(Class::ORGANISATION);
        let is_called_so = |name: &Phrase| {
            name.word.rsplit_once(' ').is_some_and(|(_, last)| {
                last == noun.word
                    || is_general
                        && tree.lists.class(last).intersects(Class::TRADE | Class::COMPANY)
            })
        };
        // Any other name may be a company's too, unless it is a place's.
        let could_be = |phrase: &Phrase| match phrase.kind {
            Kind::Name => {
                let own =
                    graph.sentences.get(phrase.sentence).map_or(tree, |sentence| sentence.tree);
                is_called_so(phrase)
                    || is_general && !own.is_marked(phrase.node, Case, Class::WITHIN)
            }
            _ => {
                phrase.word == noun.word || is_general && phrase.class.contains(Class::ORGANISATION)
            }
        };
        let named = |mention: &Mention| {
            std::iter::successors(Some(mention.phrase), |&id| graph[id].alias)
                .last()
                .unwrap_or(mention.phrase)
        };
        let mut fitting = self.recent.iter().map(named).filter(|&other| could_be(&graph[other]));
        let only = fitting.next().filter(|&first| {
            let name = &graph[first];
            name.kind == Kind::Name
                && name.sentence < noun.sentence
                && is_called_so(name)
                && fitting.all(|other| graph[other].word == name.word)
        });
        graph.phrases[id].alias = only;
    }

    fn resolve_pronoun(&mut self, builder: &mut Builder<'_, '_>, node: Node, id: Id) {
        let (tree, graph) = (builder.tree, &*builder.graph);
        let class = tree.lists.class(&graph[id].word);
        let is_plural = !class.intersects(Class::MALE | Class::FEMALE | Class::NEUTER);
        let predicate = tree.words[node].head.and_then(|verb| builder.reading.predicates.at(verb));
        let subject = predicate
            .and_then(|predicate| predicate.subject)
            .filter(|&subject| subject != node && tree.words[node].relation != Possessor);
        let tree_of = |phrase: &Phrase| {
            graph.sentences.get(phrase.sentence).map_or(tree, |sentence| sentence.tree)
        };
        // In "Al hurt him" it is someone else, and in "Al hurt himself" it is Al.
        let is_allowed = |phrase: &Phrase| {
            let is_subject = phrase.sentence == graph[id].sentence && Some(phrase.node) == subject;
            subject.is_none() || is_subject == tree.has(node, Features::REFLEXIVE)
        };
        let fitting: Vec<_> = self
            .recent
            .iter()
            .filter(|mention| {
                let phrase = &graph[mention.phrase];
                is_allowed(phrase) && fits(class, is_plural, graph, phrase, tree_of(phrase))
            })
            .collect();
        let identity =
            |mention: &Mention| &graph[graph[mention.phrase].alias.unwrap_or(mention.phrase)].word;
        let is_same = |a: &Mention, b: &Mention| {
            identity(a) == identity(b)
                && (a.phrase == b.phrase
                    || graph[b.phrase].kind == Kind::Name
                    || graph[b.phrase].edges.is_empty()
                        && graph[b.phrase]
                            .quantifier
                            .is_some_and(|quantifier| quantifier.force == Force::The))
        };
        // The "it" of "it is true that" and of "it rained" stands for nothing.
        let is_dummy = class.contains(Class::NEUTER)
            && predicate.is_some_and(|predicate| {
                predicate.subject == Some(node)
                    && (predicate.arguments.len() == 1
                        && tree.words[predicate.node].tag.is_verbal()
                        || tree.children(predicate.node).any(|child| {
                            matches!(
                                tree.words[child].relation,
                                Complement | OpenComplement | AdverbialClause
                            )
                        }))
            });
        let only = fitting.first().filter(|&&first| {
            let phrase = &graph[first.phrase];
            let agrees = !is_plural
                || (phrase.quantifier.is_some_and(|quantifier| quantifier.is_plural)
                    && tree_of(phrase).dependent(phrase.node, Conjunct).is_none()
                    && tree_of(phrase).words[phrase.node].relation != Conjunct);
            first.is_real
                && agrees
                && !is_dummy
                && fitting.iter().all(|other| is_same(first, other))
        });
        let number = match only {
            Some(mention) => xxh3_64(identity(mention).as_bytes()) | 1,
            None if self.is_claim => 0,
            // With no one new that it could mean, it means what it did the last time.
            None => fitting.last().map_or(self.stretch << 32, |last| last.phrase as u64 + 1) << 1,
        };
        let alias = only.map(|mention| mention.phrase);
        (builder.graph.phrases[id].kind, builder.graph.phrases[id].alias) =
            (Kind::Pronoun(number), alias);
    }
}
