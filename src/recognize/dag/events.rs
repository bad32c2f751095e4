//! The vertices of events, and the facts that a sentence states or implies.

use super::{Builder, Edge, Fact, Force, Id, Kind, Role, Vertex};
use crate::text::predicates::{self, Predicate};
use crate::text::tags::Tag;
use crate::text::tree::Node;
use crate::text::tree::Relation::*;
use crate::text::truth::Truth;
use crate::text::words::Class;

impl Builder<'_, '_> {
    /// Adds the sentence and its facts, and gives its main clauses.
    pub(super) fn sentence(&mut self, truths: &[Truth]) -> Vec<Id> {
        let (tree, predicates) = (self.tree, self.predicates);
        let is_main = |&node: &Node| {
            matches!(tree.words[node].relation, Root | Parataxis)
                && tree.words[node].tag != Tag::Punctuation
        };
        let mains: Vec<_> =
            tree.nodes().filter(is_main).map(|node| self.main_clause(node)).collect();
        self.dag
            .facts
            .extend(mains.iter().map(|&vertex| Fact { vertex, is_sure: !tree.is_question() }));
        for (predicate, &truth) in predicates.all.iter().zip(truths) {
            self.dag.truths.push((
                tree.word(predicate.node).into_owned(),
                truth.negated_if(predicate.negated),
            ));
            if self.embedded[predicate.node].is_some() {
                let vertex = self.event(predicate, true);
                let vertex = if truth == Truth::False { self.dag.denial(vertex) } else { vertex };
                self.dag.facts.push(Fact {
                    vertex,
                    is_sure: truth != Truth::Unknown && self.is_about_the_real(predicate.node),
                });
            }
        }
        tree.nodes().for_each(|node| self.add_descriptions(node));
        mains
    }

    /// False inside a phrase such as "no dog that barks" or "every dog that barks".
    fn is_about_the_real(&self, node: Node) -> bool {
        let tree = self.tree;
        let mut above = std::iter::successors(tree.words[node].head, |&it| tree.words[it].head);
        let Some(noun) =
            above.find(|&it| tree.words[it].tag.is_nominal() && self.predicates.at(it).is_none())
        else {
            return true;
        };
        let quantifier = self.quantifier(noun);
        let is_doubted = |it: Node| {
            self.predicates.at(it).is_some_and(|it| it.negated)
                || matches!(tree.words[it].relation, Complement | OpenComplement | AdverbialClause)
        };
        !quantifier.negates
            && (quantifier.force == Force::The
                || (quantifier.force != Force::All && !above.any(is_doubted)))
    }

    /// "The black dog" says that the dog is black, and "Kim, the mayor" that Kim is the mayor.
    fn add_descriptions(&mut self, node: Node) {
        let tree = self.tree;
        let Some(phrase) = self.noun_phrases[node][0] else { return };
        for child in tree
            .children(node)
            .filter(|&it| matches!(tree.words[it].relation, Adjective | Apposition))
        {
            if self.quantifiers.noun_of[child].is_none() && !tree.is(child, Class::PRIVATIVE) {
                let described = self.word(child, Kind::Event);
                self.dag.vertices[described].edges.push(Edge::new(Role::Subj, phrase));
                self.dag
                    .facts
                    .push(Fact { vertex: described, is_sure: self.is_about_the_real(child) });
            }
        }
    }

    fn is_existential(&self, node: Node) -> bool {
        let tree = self.tree;
        tree.is(node, Class::EXISTS)
            || (tree.is(node, Class::COPULA) && tree.dependent(node, Expletive).is_some())
    }

    /// "There is no dog running" is read as "no dog is running".
    fn main_clause(&mut self, node: Node) -> Id {
        let (tree, Some(predicate)) = (self.tree, self.predicates.at(node)) else {
            return self.argument(node, false);
        };
        let Some(subject) =
            predicate.argument(predicates::Role::Subj).filter(|_| self.is_existential(node))
        else {
            return self.clauses(node, true);
        };
        let nouns = tree.conjuncts(subject).chain([self.noun_at(subject)]);
        let clauses = nouns
            .flat_map(|noun| tree.children(noun))
            .chain(tree.dependents(node, AdverbialClause));
        let is_clause = |&it: &Node| {
            matches!(tree.words[it].relation, NounClause | RelativeClause | AdverbialClause)
                && tree.dependent(it, Marker).is_none_or(|it| {
                    it > subject && !tree.is(it, Class::CONDITION | Class::SUPPOSITION)
                })
        };
        let Some(clause) =
            clauses.filter(|&it| is_clause(&it) && self.predicates.at(it).is_some()).max()
        else {
            return self.clauses(node, true);
        };
        self.is_lifted[clause] = true;
        self.stand_in = Some((tree.words[clause].head.unwrap_or(subject), subject));
        let mut main = self.clauses(clause, true);
        if predicate.is_denied {
            main = self.dag.denial(main);
        }
        let mut parts = vec![main];
        parts.extend(tree.dependent(node, Conjunct).map(|next| self.main_clause(next)));
        self.dag.join(Kind::And, parts)
    }

    /// An event, and those coordinated with it. Only a main one takes the arguments that it borrows.
    pub(super) fn clauses(&mut self, first: Node, is_main: bool) -> Id {
        let (tree, predicates) = (self.tree, self.predicates);
        let (mut parts, mut is_choice, mut shares_negation) = (Vec::new(), false, false);
        for node in tree.conjuncts(first) {
            let Some(predicate) = predicates.at(node) else {
                parts.push(self.argument(node, false));
                break;
            };
            if is_main && node != first && self.is_existential(node) {
                parts.push(self.main_clause(node));
                break;
            }
            let id = self.embedded[node]
                .filter(|_| !is_main)
                .unwrap_or_else(|| self.event(predicate, is_main));
            self.embedded[node] = (!is_main).then_some(id);
            let has_own_subject =
                tree.dependent(node, Subject).or(tree.dependent(node, PassiveSubject)).is_some();
            let is_negated = |id: Id| self.dag.vertices[id].negated;
            is_choice |= node != first && tree.is_marked(node, Conjunction, Class::ALTERNATIVE);
            shares_negation |= node != first
                && is_negated(id)
                && is_negated(parts[0])
                && !has_own_subject
                && (is_choice || !predicate.is_denied);
            parts.push(id);
        }
        // Each conjunct carries the one negation, so by De Morgan the conjunction turns.
        self.dag.join(if is_choice != shares_negation { Kind::Or } else { Kind::And }, parts)
    }

    fn event(&mut self, predicate: &Predicate, takes_borrowed: bool) -> Id {
        let (tree, node) = (self.tree, predicate.node);
        let (mut edges, mut negated, mut is_rigid) = (Vec::new(), predicate.is_denied, false);
        let is_own = |argument: Node| {
            std::iter::successors(tree.words[argument].head, |&it| tree.words[it].head)
                .take(2)
                .any(|it| it == node)
        };
        let mut arguments = predicate.arguments.clone();
        arguments.retain(|it| takes_borrowed || is_own(it.1));
        self.lift_prepositional_phrases(&mut arguments, node);
        for &(role, argument) in &arguments {
            let argument = self
                .stand_in
                .filter(|it| it.0 == argument && takes_borrowed)
                .map_or(argument, |it| it.1);
            let is_nominal = tree.words[self.noun_at(argument)].tag.is_nominal();
            let quantifier =
                if is_nominal { self.quantifier(argument) } else { Default::default() };
            let is_noun_phrase = self.predicates.at(argument).is_none();
            negated ^= quantifier.negates && is_noun_phrase;
            is_rigid |= quantifier.force == Force::Exactly;
            let role = match role {
                predicates::Role::Subj => Role::Subj,
                predicates::Role::Obj => Role::Obj,
                predicates::Role::Iobj => Role::Iobj,
                predicates::Role::Comp => Role::Comp,
                predicates::Role::Mod => Role::Modifier,
                marked => {
                    self.prepositional(self.marked(marked), argument, &mut edges);
                    continue;
                }
            };
            let is_outside =
                predicate.is_denied && Some(argument) == predicate.subject && !quantifier.negates;
            let is_downward = role != Role::Subj
                && tree.is(node, Class::FAILS | Class::DOUBTS)
                && (role == Role::Comp || tree.is(node, Class::DOUBTS));
            edges
                .push(Edge { is_downward, ..Edge::new(role, self.argument(argument, is_outside)) });
        }
        // A relative pronoun has given its place to its noun.
        let is_taken = |&child: &Node| {
            predicate.arguments.iter().any(|it| it.1 == child) || tree.is(child, Class::RELATIVE)
        };
        let taken: Vec<_> = tree.children(node).filter(is_taken).collect();
        edges.extend(self.modifiers(node, &taken));
        let kind = if self.is_existential(node) { Kind::Existence } else { Kind::Event };
        let vertex =
            Vertex { negated, is_rigid, ..self.vertex(kind, node, &self.word_for(node), edges) };
        self.dag.push(vertex)
    }

    /// Parsers hang a phrase such as "in the park" from the verb or its object by chance, so it goes
    /// to the verb wherever that says the same.
    fn lift_prepositional_phrases(
        &mut self,
        arguments: &mut Vec<(predicates::Role, Node)>,
        verb: Node,
    ) {
        let (tree, mut visited) = (self.tree, 0);
        while let Some(&(role, argument)) = arguments.get(visited) {
            visited += 1;
            let (noun, is_subject) = (
                self.noun_at(argument),
                matches!(tree.words[argument].relation, Subject | PassiveSubject),
            );
            self.is_lifted[argument] |= tree.words[argument].head != Some(verb)
                && tree.words[argument].relation == Oblique
                && argument > verb;
            if is_subject
                || argument < verb
                || role == predicates::Role::Comp
                || !matches!(self.quantifier(argument).force, Force::Some | Force::The)
            {
                continue;
            }
            let is_loose = |&it: &Node| {
                tree.dependent(it, Case).is_some() && !tree.is_marked(it, Case, Class::POSSESSION)
            };
            let phrases: Vec<_> = tree
                .dependents(noun, Oblique)
                .filter(is_loose)
                .filter(|&it| arguments.iter().all(|known| known.1 != it))
                .collect();
            arguments.extend(phrases.into_iter().map(|it| (predicates::Role::Preposition(it), it)));
        }
    }
}
