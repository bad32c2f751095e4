//! Sentences as phrases with edges between them, in which no word is lost.
//!
//! Each word of a sentence is in a phrase, or is known to say nothing. What is not understood becomes
//! an [opaque](Kind::Opaque) phrase, which cannot be left out and matches only the same words.
//!
//! A negation covers the whole of its clause, so "no dog barks" is *not (some dog barks)*. An argument
//! that stands outside it is marked as [dual](Edge::is_dual): "some dogs do not bark" is
//! *not (all dogs bark)*.

mod clauses;
mod excerpt;
mod implied;
mod modifiers;
mod nouns;
mod reference;
mod sentence;

use std::ops::Index;

use crate::quantifier::Quantifier;
use crate::tense::Tense;
use crate::tree::{Break, Node, Tree};
use crate::truth::Truth;
use crate::value::Value;
use crate::words::Class;

pub use excerpt::Reference;

/// A phrase's position in its graph.
pub type Id = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    Verb,
    /// "There is", which any event of its subject bears out.
    Existence,
    /// An adjective or an adverb.
    Quality,
    Noun,
    Name,
    /// Equal pronouns with this number stand for the same thing; 0 is whatever another may stand for.
    Pronoun(u64),
    /// "Something", which any noun is.
    Thing,
    Value(Value),
    #[default]
    Opaque,
    And,
    Or,
    /// Conjuncts that count only together, as those of "Ann and Bob met" do.
    Group,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Subj,
    Obj,
    Iobj,
    Comp,
    /// A preposition or a conjunction, in lower case, with the lists that it is on.
    Marked(String, Class),
    /// Any preposition or conjunction on one of these lists, as "where" asks for.
    Asked(Class),
    Modifier,
    /// Of a coordination.
    Part,
}

impl Role {
    /// Whether it is a preposition or a conjunction on one of these lists.
    pub fn is(&self, class: Class) -> bool {
        matches!(self, Role::Marked(_, own) if own.intersects(class))
    }

    /// What a clause calls it.
    pub fn name(&self) -> Option<&str> {
        match self {
            Role::Subj => Some("subj"),
            Role::Obj => Some("obj"),
            Role::Iobj => Some("iobj"),
            Role::Comp => Some("comp"),
            Role::Marked(name, _) => Some(name),
            _ => None,
        }
    }
}

/// Which phrases may stand for the one at the end of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Wider ones: who buys a poodle buys a dog.
    Up,
    /// Narrower ones, as after "if" and "without".
    Down,
    /// Only those that say the same.
    Both,
}

/// Whether an edge may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Optional,
    Essential,
    /// It may go only if the noun is no longer said to be "the" one.
    Rank,
    /// It only follows from the rest, so nothing need match it.
    Implied,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub role: Role,
    pub to: Id,
    pub need: Need,
    pub direction: Direction,
    /// Whether its quantifier stands outside the clause's negation.
    pub is_dual: bool,
    /// Whether it is about the clause as a whole, negation and all, as "may" and "because" are.
    pub is_outer: bool,
    /// Whether it says when.
    pub is_time: bool,
    /// Whether the parser hung it from an argument, and not from the verb.
    pub is_lifted: bool,
}

impl Edge {
    pub fn new(role: Role, to: Id, need: Need) -> Edge {
        Edge {
            role,
            to,
            need,
            direction: Direction::Up,
            is_dual: false,
            is_outer: false,
            is_time: false,
            is_lifted: false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Degree {
    #[default]
    Plain,
    Comparative,
    Superlative,
}

/// What a phrase has if it says that something is so.
#[derive(Clone, Debug, Default)]
pub struct Predication {
    pub negated: bool,
    pub tense: Tense,
    pub is_ongoing: bool,
    /// In a clause that modifies a noun, that noun's role.
    pub gap: Option<Role>,
}

#[derive(Clone, Debug, Default)]
pub struct Phrase {
    pub kind: Kind,
    /// As a clause has it, folded.
    pub word: String,
    /// The same for the same spelling, which settles it where a parser gives a word two lemmas.
    pub form: u64,
    /// The same for phrases of the same words; 0 if that would not make them the same.
    pub wording: u64,
    pub class: Class,
    pub degree: Degree,
    pub quantifier: Option<Quantifier>,
    pub predication: Option<Predication>,
    pub edges: Vec<Edge>,
    /// What a pronoun or a short name stands for, or what a group is made of.
    pub alias: Option<Id>,
    /// Whether nothing of it but its subject may be widened or left out, as after "only" or "tallest".
    pub is_rigid: bool,
    /// Whether it is what a question asks for.
    pub is_asked: bool,
    pub sentence: usize,
    pub node: Node,
    /// The words of the sentence that it accounts for, less those of the phrases below it.
    pub words: Vec<Node>,
}

impl Phrase {
    /// The edges that must be met.
    pub fn stated(&self) -> impl Iterator<Item = &Edge> + Clone {
        self.edges.iter().filter(|edge| edge.need != Need::Implied)
    }

    pub fn edge(&self, role: &Role) -> Option<&Edge> {
        self.edges.iter().find(|edge| edge.role == *role)
    }

    pub fn is_negated(&self) -> bool {
        self.predication.as_ref().is_some_and(|predication| predication.negated)
    }

    pub fn is_coordination(&self) -> bool {
        matches!(self.kind, Kind::And | Kind::Or | Kind::Group)
    }
}

/// A clause that a text has, with all its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub phrase: Id,
    /// Whether the text asserts it, as against only mentioning it.
    pub is_sure: bool,
}

pub struct Sentence<'t> {
    pub tree: &'t Tree,
    /// All that it says.
    pub root: Id,
    /// If not, it is sure of nothing, and follows only from the same words.
    pub is_understood: bool,
    /// The same for the same words.
    pub wording: u64,
    pub facts: Vec<Fact>,
    /// Each event's word, and whether it happened.
    pub events: Vec<(String, Truth)>,
    pub is_scene: bool,
    /// Whether it has a word like "he" or "it", which may mean another thing elsewhere.
    pub has_pronoun: bool,
}

/// The sentences of one or more texts.
#[derive(Default)]
pub struct Graph<'t> {
    pub phrases: Vec<Phrase>,
    pub sentences: Vec<Sentence<'t>>,
}

impl Index<Id> for Graph<'_> {
    type Output = Phrase;

    fn index(&self, id: Id) -> &Phrase {
        &self.phrases[id]
    }
}

impl<'t> Graph<'t> {
    /// Adds a text, and gives the positions of its sentences.
    pub fn add_text(&mut self, trees: &'t [Tree]) -> std::ops::Range<usize> {
        self.add(trees, reference::Mentions::of_text())
    }

    /// Adds a hypothesis or a question. A pronoun that it leaves open stands for what a text's does.
    pub fn add_claim(&mut self, trees: &'t [Tree]) -> std::ops::Range<usize> {
        self.add(trees, reference::Mentions::of_claim())
    }

    fn add(
        &mut self,
        trees: &'t [Tree],
        mut mentions: reference::Mentions,
    ) -> std::ops::Range<usize> {
        let first = self.sentences.len();
        for tree in trees {
            let sentence = sentence::read(self, tree, &mut mentions);
            self.sentences.push(sentence);
        }
        first..self.sentences.len()
    }

    fn push(&mut self, phrase: Phrase) -> Id {
        self.phrases.push(phrase);
        self.phrases.len() - 1
    }

    /// Coordinates some phrases, unless there is only one.
    pub fn join(&mut self, kind: Kind, parts: Vec<Id>) -> Option<Id> {
        let &[first, ref rest @ ..] = &parts[..] else { return None };
        if rest.is_empty() {
            return Some(first);
        }
        let edges = parts.iter().map(|&part| Edge::new(Role::Part, part, Need::Optional)).collect();
        let Phrase { sentence, node, ref word, .. } = self[first];
        Some(self.push(Phrase {
            kind,
            word: word.clone(),
            edges,
            sentence,
            node,
            ..Phrase::default()
        }))
    }

    pub fn tree(&self, id: Id) -> &'t Tree {
        self.sentences[self[id].sentence].tree
    }

    /// The earlier sentences without which a pronoun or a short name of this one would mean less.
    pub fn antecedents(&self, sentence: usize) -> impl Iterator<Item = usize> {
        let phrases = self.below(self.sentences[sentence].root).into_iter().map(|id| &self[id]);
        let sentences = phrases.filter_map(move |phrase| match (phrase.kind, phrase.alias) {
            (_, Some(alias)) => Some(self[alias].sentence),
            (Kind::Pronoun(1..), None)
                if self.sentences[sentence].tree.after == Break::Sentence =>
            {
                sentence.checked_sub(1)
            }
            _ => None,
        });
        sentences.filter(move |&earlier| earlier < sentence)
    }

    pub fn is_in_scene(&self, id: Id) -> bool {
        self.sentences[self[id].sentence].is_scene
    }

    /// A phrase and all that it states, each once.
    pub fn below(&self, id: Id) -> Vec<Id> {
        let (mut found, mut seen, mut visited) =
            (vec![id], hashbrown::HashSet::<Id>::from([id]), 0);
        while let Some(&phrase) = found.get(visited) {
            found.extend(self[phrase].stated().map(|edge| edge.to).filter(|&to| seen.insert(to)));
            visited += 1;
        }
        found
    }

    /// A phrase's own word, as a proof shows it.
    pub fn word(&self, id: Id) -> String {
        let (phrase, tree) = (&self[id], self.tree(id));
        match phrase.kind {
            Kind::And | Kind::Or | Kind::Group | Kind::Opaque => self.text(id),
            Kind::Name | Kind::Value(_) => format!(
                "{}{}",
                if phrase.is_negated() { "not " } else { "" },
                tree.word(phrase.node)
            ),
            _ => format!("{}{}", if phrase.is_negated() { "not " } else { "" }, phrase.word),
        }
    }

    /// A phrase with all its words, as they were written.
    pub fn text(&self, id: Id) -> String {
        let (phrase, tree) = (&self[id], self.tree(id));
        let parts = || phrase.edges.iter().map(|edge| self.text(edge.to)).collect::<Vec<_>>();
        match phrase.kind {
            Kind::And | Kind::Group => parts().join(" and "),
            Kind::Or => parts().join(" or "),
            Kind::Opaque => tree.join(phrase.words.iter().copied()).into_owned(),
            _ => {
                let mut words: Vec<_> = self
                    .below(id)
                    .into_iter()
                    .flat_map(|below| self[below].words.iter().copied())
                    .collect();
                let inside = tree.phrase_nodes(phrase.node);
                words.retain(|word| inside.binary_search(word).is_ok());
                let (first, last) = (
                    words.iter().min().copied().unwrap_or(phrase.node),
                    words.iter().max().copied().unwrap_or(phrase.node),
                );
                tree.join(inside.into_iter().filter(|word| (first..=last).contains(word)))
                    .into_owned()
            }
        }
    }
}
