//! The vertices of events.

use entaildb_language::predicates::{self, Predicate};
use entaildb_language::tags::Tag;
use entaildb_language::tree::Node;
use entaildb_language::tree::Relation::*;
use entaildb_language::words::Class;

use super::quantifiers::YEARS;
use super::{Builder, Edge, Force, Id, Kind, Role, Vertex};

/// Which of the arguments that an event has from elsewhere in the tree it takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Borrows {
    All,
    /// As it stands inside the phrase that lends them.
    Nothing,
}

impl Builder<'_, '_, '_> {
    fn is_existential(&self, node: Node) -> bool {
        let tree = self.tree;
        tree.is(node, Class::EXISTS)
            || (tree.is(node, Class::COPULA) && tree.dependent(node, Expletive).is_some())
    }

    /// "There is no dog running" is read as "no dog is running".
    pub(super) fn main_clause(&mut self, node: Node) -> Id {
        let (tree, Some(predicate)) = (self.tree, self.predicates.at(node)) else {
            return self.fragment(node);
        };
        if let (true, [(predicates::Role::Comp, clause)]) =
            (self.is_existential(node) && !predicate.is_denied, &predicate.arguments[..])
            && tree.dependent(node, Conjunct).is_none()
        {
            return self.main_clause(*clause);
        }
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

    /// A phrase that stands alone. "Before 1970" is about something that is so.
    fn fragment(&mut self, node: Node) -> Id {
        if self.tree.dependent(node, Case).is_none() {
            return self.argument(node, false);
        }
        let mut edges = Vec::new();
        self.prepositional(self.marked(predicates::Role::Preposition(node)), node, &mut edges);
        let vertex = self.vertex(Kind::Existence, node, &self.tree.phrase(node), edges);
        self.dag.push(vertex)
    }

    /// An event, and those coordinated with it. Only a main one takes the arguments that it borrows.
    pub(super) fn clauses(&mut self, first: Node, is_main: bool) -> Id {
        let (tree, predicates) = (self.tree, self.predicates);
        let (mut parts, mut is_choice, mut shares_negation) = (Vec::new(), false, false);
        for node in tree.conjuncts(first) {
            if let Some(whole) = self.unelided(node) {
                is_choice |= tree.is_marked(node, Conjunction, Class::ALTERNATIVE);
                parts.push(self.event(&whole, Borrows::All));
                continue;
            }
            let Some(predicate) = predicates.at(node) else {
                parts.push(self.argument(node, false));
                break;
            };
            if is_main && node != first && self.is_existential(node) {
                parts.push(self.main_clause(node));
                break;
            }
            let id = self.embedded[node].filter(|_| !is_main).unwrap_or_else(|| {
                self.event(predicate, if is_main { Borrows::All } else { Borrows::Nothing })
            });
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

    pub(super) fn is_own(&self, argument: Node, verb: Node) -> bool {
        self.tree.above(argument).take(2).any(|it| it == verb)
    }

    /// What "Bo did too" and "Bo by train" stand for after "Al went by car, and".
    fn unelided(&self, node: Node) -> Option<Predicate> {
        let tree = self.tree;
        let (subject, own, is_denied) = match self.predicates.at(node) {
            Some(it)
                if tree.is(node, Class::EMPTY_VERB)
                    && it.argument(predicates::Role::Obj).is_none() =>
            {
                let own =
                    it.arguments.iter().skip(1).filter(|it| tree.words[it.1].head == Some(node));
                (tree.dependent(node, Subject)?, own.copied().collect(), it.is_denied)
            }
            None if tree.words[node].relation == Conjunct && tree.words[node].tag.is_nominal() => {
                let phrases = tree
                    .dependents(node, Oblique)
                    .filter(|&it| !tree.is_marked(it, Case, Class::POSSESSION));
                let own: Vec<_> =
                    phrases.map(|it| (predicates::Role::Preposition(it), it)).collect();
                (Some(node).filter(|_| !own.is_empty())?, own, false)
            }
            _ => return None,
        };
        let conjunct = tree.upwards(node).find(|&it| tree.words[it].relation == Conjunct)?;
        let mut whole = self.predicates.at(tree.words[conjunct].head?)?.clone();
        let is_replaced = |role| own.iter().any(|it| tree.role_name(it.0) == tree.role_name(role));
        let old_subject = whole.subject.replace(subject)?;
        let verb = whole.node;
        whole.arguments.retain(|it| {
            !is_replaced(it.0) && (it.1 == old_subject || tree.words[it.1].head == Some(verb))
        });
        whole.arguments.iter_mut().filter(|it| it.1 == old_subject).for_each(|it| it.1 = subject);
        whole.arguments.extend(own);
        whole.is_denied = is_denied;
        Some(whole)
    }

    pub(super) fn event(&mut self, predicate: &Predicate, borrows: Borrows) -> Id {
        let (tree, node, takes_borrowed) = (self.tree, predicate.node, borrows == Borrows::All);
        let (mut edges, mut negated) = (Vec::new(), predicate.is_denied);
        let mut arguments = predicate.arguments.clone();
        arguments.retain(|it| (takes_borrowed || self.is_own(it.1, node)) && !self.is_filler(it.1));
        self.lift_prepositional_phrases(&mut arguments, predicate);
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
            let is_outside = predicate.is_denied && Some(argument) == predicate.subject;
            let is_downward = role != Role::Subj
                && tree.is(node, Class::FAILS | Class::DOUBTS)
                && (role == Role::Comp || tree.is(node, Class::DOUBTS));
            edges
                .push(Edge { is_downward, ..Edge::new(role, self.argument(argument, is_outside)) });
        }
        // A relative pronoun has given its place to its noun.
        let as_written = self.predicates.at(node).unwrap_or(predicate);
        let is_taken = |&child: &Node| {
            as_written.arguments.iter().any(|it| it.1 == child) || tree.is(child, Class::RELATIVE)
        };
        let taken: Vec<_> = tree.children(node).filter(is_taken).collect();
        edges.extend(self.modifiers(node, &taken));
        let kind = if self.is_existential(node) { Kind::Existence } else { Kind::Event };
        edges.extend(self.span(&edges));
        // To be faster than something is not to be fast.
        for edge in edges.iter_mut().filter(|_| tree.words[node].tag == Tag::Adjective) {
            edge.is_essential |= edge.role.is(Class::COMPARISON);
        }
        let vertex = Vertex { negated, ..self.vertex(kind, node, &self.word_for(node), edges) };

        // "Exactly two" is at least two, and not at least three.
        let mut parts = Vec::new();
        for (at, edge) in vertex.edges.iter().enumerate() {
            if let Some(more) = self.dag.exceeding(edge.to) {
                let mut bound = Vertex { negated: !negated, ..vertex.clone() };
                bound.edges[at].to = more;
                parts.push(self.dag.push(bound));
            }
        }
        parts.insert(0, self.dag.push(vertex));
        self.dag.join(Kind::And, parts)
    }

    /// What goes on "from 1988 to 1992" does so in each of those years.
    fn span(&mut self, edges: &[Edge]) -> Option<Edge> {
        let year = |edge: &Edge| self.dag.number(edge.to).filter(|it| YEARS.contains(it));
        let end = edges.iter().find(|edge| edge.role.is(Class::RECIPIENT))?;
        let (first, last) = (edges.iter().find_map(year)?, year(end)?);
        let role = Role::Marked(self.tree.lists.first(Class::WITHIN)?.into(), Class::WITHIN);
        let word = format!("{first} to {last}");
        let span = Vertex {
            kind: Kind::Span(first, last),
            word,
            edges: Vec::new(),
            ..self.dag.vertices[end.to].clone()
        };
        (first < last).then(|| Edge::implied(role, self.dag.push(span)))
    }

    /// Parsers hang a phrase such as "in the park" from the verb or its object by chance, so it goes
    /// to the verb wherever that says the same.
    fn lift_prepositional_phrases(
        &mut self,
        arguments: &mut Vec<(predicates::Role, Node)>,
        predicate: &Predicate,
    ) {
        let (tree, verb, subject, mut visited) = (self.tree, predicate.node, predicate.subject, 0);
        while let Some(&(role, argument)) = arguments.get(visited) {
            visited += 1;
            let noun = self.noun_at(argument);
            self.is_lifted[argument] |= tree.words[argument].head != Some(verb)
                && tree.words[argument].relation == Oblique
                && (argument > verb || tree.words[argument].head == subject);
            let is_patient = tree.words[argument].relation == PassiveSubject
                && tree.words[argument].head == Some(verb)
                && !predicate.negated;
            if !(is_patient || argument > verb && Some(argument) != subject)
                || matches!(role, predicates::Role::Comp | predicates::Role::Subj)
                || !matches!(self.quantifier(argument).force, Force::Some | Force::The)
            {
                continue;
            }
            let is_loose = |&it: &Node| {
                tree.dependent(it, Case).is_some()
                    && !tree.is_marked(it, Case, Class::POSSESSION)
                    && !self.quantifier(it).negates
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
