//! Sentences as typed graphs, in which each vertex comes after all that it points to.
//!
//! A quantifier heads its noun, and a conjunction its conjuncts. A negation covers the whole of its
//! event, so "no dog barks" is *not (some dog barks)*, and a subject that stands outside a negation
//! gets the dual of its quantifier: "some dogs do not bark" is *not (all dogs bark)*.

mod arcs;
mod events;
mod facts;
mod phrases;
mod quantifiers;
mod reread;

use std::sync::Arc;

use entaildb_language::Tree;
use entaildb_language::predicates::Predicates;
use entaildb_language::tree::Node;
use entaildb_language::truth::{self, Truth};
use entaildb_language::words::Class;

use crate::lexicon::{Lexicon, Link, Related, Usage, WordKey, key_of};

pub use quantifiers::{Force, Quantifier};
pub use reread::reread;

/// A vertex's position.
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Event,
    /// "There is", which any event of its subject bears out.
    Existence,
    Noun,
    /// "Something", which any noun is.
    Thing,
    Quality,
    Number(f64),
    /// Each year from one to another.
    Span(f64, f64),
    Quantifier(Quantifier),
    And,
    Or,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Subj,
    Obj,
    Iobj,
    Comp,
    /// A preposition or a conjunction, folded, with the lists that it is on.
    Marked(String, Class),
    Modifier,
    /// A relative clause or participle of which the noun is not the subject.
    Gapped,
    Modal,
    /// Of a quantifier or a conjunction.
    Part,
}

impl Role {
    /// Whether it is a preposition or a conjunction on one of these lists.
    #[inline]
    pub fn is(&self, class: Class) -> bool {
        matches!(self, Role::Marked(_, own) if own.intersects(class))
    }
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub role: Role,
    pub to: Id,
    /// Whether a wider phrase there says more, as after "if" and "without".
    pub is_downward: bool,
    /// Whether leaving it out changes what is said, as for "former" and "may".
    pub is_essential: bool,
    /// Whether it only follows from the rest, so that nothing need match it. These come last.
    pub is_implied: bool,
}

impl Edge {
    pub fn new(role: Role, to: Id) -> Edge {
        Edge { role, to, is_downward: false, is_essential: false, is_implied: false }
    }

    fn implied(role: Role, to: Id) -> Edge {
        Edge { is_implied: true, ..Edge::new(role, to) }
    }
}

#[derive(Clone)]
pub struct Vertex {
    pub kind: Kind,
    pub word: String,
    pub key: WordKey,
    /// The word less its particle.
    pub stem: WordKey,
    /// The word as it is written, which settles it where a parser gives it two lemmas.
    pub form: WordKey,
    pub related: Arc<Related>,
    pub edges: Vec<Edge>,
    pub negated: bool,
    /// Its sentence and its word there.
    pub source: (usize, Node),
}

impl Vertex {
    /// The best chain of rules that leads to another's word, and keeps the edges that the other has.
    #[inline]
    pub fn entails(&self, other: &Vertex) -> Option<Link> {
        let keeps = |link: &&Link| {
            other.stated().iter().all(|edge| match edge.role {
                Role::Subj | Role::Modal => true,
                Role::Obj => link.kept.object,
                _ => link.kept.adjuncts,
            })
        };
        [other.key, other.form]
            .iter()
            .find_map(|&key| self.related.links(key, false).iter().find(keeps))
            .copied()
    }

    /// The edges that must be met.
    #[inline]
    pub fn stated(&self) -> &[Edge] {
        &self.edges[..self.edges.iter().take_while(|edge| !edge.is_implied).count()]
    }
}

/// An event that a text has, as a vertex with all its arguments.
#[derive(Clone, Copy)]
pub struct Fact {
    pub vertex: Id,
    /// Whether the text asserts it, as against only mentioning it.
    pub is_sure: bool,
}

pub struct Dag<'t> {
    pub trees: &'t [Tree],
    pub vertices: Vec<Vertex>,
    /// All that the sentences say; `None` if they have no word that says anything.
    pub root: Option<Id>,
    pub facts: Vec<Fact>,
    /// Each event's word, and whether it happened.
    pub truths: Vec<(String, Truth)>,
}

/// Builds one sentence's part of a graph.
struct Builder<'a, 't, 'r> {
    dag: &'a mut Dag<'t>,
    lexicon: &'a Lexicon<'r>,
    sentence: usize,
    tree: &'t Tree,
    predicates: &'a Predicates,
    quantifiers: quantifiers::Quantifiers,
    /// By word: its noun phrase and that phrase's dual, so that all its uses share one vertex.
    noun_phrases: Vec<[Option<Id>; 2]>,
    /// By word: its event, as it stands inside another phrase.
    embedded: Vec<Option<Id>>,
    /// By word: whether its phrase is being built.
    is_open: Vec<bool>,
    /// By word: whether it has been moved from its head to an event above.
    is_lifted: Vec<bool>,
    /// By word: the conjunct before it whose quantifier it shares, as in "every boy or girl".
    shares_quantifier: Vec<Option<Node>>,
    /// In "there are dogs and cats playing", the noun that the clause hangs from, and the whole subject.
    stand_in: Option<(Node, Node)>,
    /// The latest subject that a pronoun could stand for, in the singular and the plural.
    antecedents: &'a mut [Option<Id>; 2],
}

impl<'t> Dag<'t> {
    pub fn new(trees: &'t [Tree], lexicon: &Lexicon<'_>) -> Self {
        let mut dag =
            Dag { trees, vertices: Vec::new(), root: None, facts: Vec::new(), truths: Vec::new() };
        let (mut roots, mut antecedents) = (Vec::new(), [None; 2]);
        for (sentence, tree) in trees.iter().enumerate() {
            let predicates = Predicates::of(tree);
            let mut builder = Builder {
                dag: &mut dag,
                lexicon,
                sentence,
                tree,
                predicates: &predicates,
                quantifiers: quantifiers::Quantifiers::of(tree),
                noun_phrases: vec![[None; 2]; tree.len()],
                embedded: vec![None; tree.len()],
                is_open: vec![false; tree.len()],
                is_lifted: vec![false; tree.len()],
                shares_quantifier: vec![None; tree.len()],
                stand_in: None,
                antecedents: &mut antecedents,
            };
            roots.extend(builder.sentence(&truth::of_clauses(tree, &predicates)));
        }
        dag.add_arcs();
        dag.root = (!roots.is_empty()).then(|| dag.join(Kind::And, roots));
        dag
    }

    fn push(&mut self, vertex: Vertex) -> Id {
        self.vertices.push(vertex);
        self.vertices.len() - 1
    }

    /// A vertex with no word of its own, over some others.
    fn over(&mut self, kind: Kind, parts: Vec<Id>) -> Id {
        let edges = parts.iter().map(|&to| Edge::new(Role::Part, to)).collect();
        let first = &self.vertices[parts[0]];
        let (word, related) = (first.word.clone(), Arc::clone(&first.related));
        self.push(Vertex { kind, word, related, edges, negated: false, ..*first })
    }

    fn join(&mut self, kind: Kind, parts: Vec<Id>) -> Id {
        if let [only] = parts[..] { only } else { self.over(kind, parts) }
    }

    /// A noun that is also another, though it need not be.
    fn with_alias(&mut self, noun: Id, alias: Id) -> Id {
        let both = self.over(Kind::And, vec![noun]);
        self.vertices[both].edges.push(Edge::implied(Role::Part, alias));
        both
    }

    /// Adds the vertex that says the opposite of another.
    pub fn denial(&mut self, id: Id) -> Id {
        let vertex = self.vertices[id].clone();
        let dual = match vertex.kind {
            Kind::And => Kind::Or,
            Kind::Or => Kind::And,
            Kind::Quantifier(_) => return self.denial(vertex.edges[0].to),
            _ => return self.push(Vertex { negated: !vertex.negated, ..vertex }),
        };
        let parts = vertex.stated().iter().map(|edge| self.denial(edge.to)).collect();
        self.over(dual, parts)
    }

    /// For a phrase with "exactly", adds the one that has one more.
    fn exceeding(&mut self, id: Id) -> Option<Id> {
        match self.vertices[id].kind {
            Kind::Quantifier(quantifier) if quantifier.is_exact => {
                let number = quantifier.number.map(|it| it + 1.0);
                let kind = Kind::Quantifier(Quantifier { number, ..quantifier });
                Some(self.push(Vertex { kind, ..self.vertices[id].clone() }))
            }
            Kind::And => {
                let parts = self.vertices[id].edges.clone();
                let parts: Vec<_> =
                    parts.iter().filter_map(|edge| self.exceeding(edge.to)).collect();
                (!parts.is_empty()).then(|| self.join(Kind::Or, parts))
            }
            _ => None,
        }
    }

    /// The number that a phrase is, if it is only that.
    pub fn number(&self, id: Id) -> Option<f64> {
        match self.vertices[id].kind {
            Kind::Number(value) => Some(value),
            Kind::Quantifier(_) => self.number(self.vertices[id].edges[0].to),
            _ => None,
        }
    }

    /// The quantifier that heads a phrase.
    pub fn quantifier(&self, id: Id) -> Option<Quantifier> {
        if let Kind::Quantifier(quantifier) = self.vertices[id].kind {
            Some(quantifier)
        } else {
            None
        }
    }

    /// An event's subject, and its quantifier.
    pub fn subject(&self, event: Id) -> Option<(Id, Quantifier)> {
        let subject = self.vertices[event].edges.iter().find(|edge| edge.role == Role::Subj)?.to;
        Some((subject, self.quantifier(subject)?))
    }

    /// Whether a vertex's word is on one of these lists.
    pub fn is(&self, id: Id, class: Class) -> bool {
        let (sentence, node) = self.vertices[id].source;
        self.trees[sentence].is(node, class)
    }

    /// What a proof calls a vertex.
    pub fn text(&self, id: Id) -> String {
        let vertex = &self.vertices[id];
        if let Kind::And | Kind::Or = vertex.kind {
            let parts: Vec<_> = vertex.stated().iter().map(|edge| self.text(edge.to)).collect();
            return parts.join(if vertex.kind == Kind::And { " & " } else { " | " });
        }
        let (tree, node) = (&self.trees[vertex.source.0], vertex.source.1);
        match vertex.kind {
            Kind::Quantifier(_) => tree.phrase(node).into_owned(),
            _ => format!("{}{}", if vertex.negated { "not " } else { "" }, vertex.word),
        }
    }
}

impl Builder<'_, '_, '_> {
    fn vertex(&self, kind: Kind, node: Node, word: &str, edges: Vec<Edge>) -> Vertex {
        let usage = match edges.iter().any(|edge| edge.role == Role::Obj) {
            _ if !self.tree.words[node].tag.is_verbal() => Usage::Nominal,
            true => Usage::Transitive,
            false => Usage::Intransitive,
        };
        Vertex {
            kind,
            word: word.to_lowercase(),
            key: key_of(word),
            stem: key_of(word.split(' ').next().unwrap_or(word)),
            form: key_of(if word.contains(' ') { word } else { self.tree.form(node) }),
            related: self.lexicon.related(word, usage),
            edges,
            negated: false,
            source: (self.sentence, node),
        }
    }
}
