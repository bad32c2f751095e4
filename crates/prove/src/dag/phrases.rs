//! The vertices of noun phrases and of modifiers.

use entaildb_language::predicates::{self, Negators};
use entaildb_language::tags::{Features, Tag};
use entaildb_language::tree::Node;
use entaildb_language::tree::Relation::*;
use entaildb_language::words::Class;

use super::quantifiers::number;
use super::{Builder, Edge, Force, Id, Kind, Quantifier, Role};

impl Builder<'_, '_, '_> {
    /// In "some of the dogs" the parser's head is "some", and the noun is "dogs".
    pub(super) fn noun_at(&self, node: Node) -> Node {
        let is_below = |&noun: &Node| self.tree.above(noun).any(|it| it == node);
        self.quantifiers.noun_of[node].filter(is_below).unwrap_or(node)
    }

    pub(super) fn quantifier(&self, node: Node) -> Quantifier {
        let (tree, noun) = (self.tree, self.noun_at(node));
        let unwritten = || {
            let is_definite = matches!(tree.words[noun].tag, Tag::Name | Tag::Pronoun)
                || tree.dependent(noun, Possessor).is_some();
            let force = match () {
                _ if tree.is(noun, Class::EVERYONE) => Force::All,
                _ if is_definite && !tree.is(noun, Class::SOMEONE | Class::SOMETHING) => Force::The,
                _ => Force::Some,
            };
            Quantifier {
                force,
                negates: Negators::of(tree, noun).negate(),
                ..Quantifier::default()
            }
        };
        let shared = self.shares_quantifier[node]
            .and_then(|first| self.quantifiers.of_noun[self.noun_at(first)]);
        match (self.quantifiers.of_noun[noun], shared) {
            (Some(own), Some(first)) => {
                Quantifier { is_exact: first.is_exact && own.number.is_some(), ..own }
            }
            (None, Some(first)) if first.force == Force::All => first,
            (own, _) => own.unwrap_or_else(unwritten),
        }
    }

    pub(super) fn is_filler(&self, node: Node) -> bool {
        let tree = self.tree;
        let ends_phrase = |before: Node| {
            tree.is(before, Class::STARTS_PHRASE)
                && tree.lists.class(&tree.join([before, node])).contains(Class::FILLER)
        };
        tree.is(node, Class::FILLER) || node.checked_sub(1).is_some_and(ends_phrase)
    }

    /// Any phrase that can be an argument, with those coordinated with it.
    pub(super) fn argument(&mut self, first: Node, is_dual: bool) -> Id {
        // A bad parse can lend a phrase to a clause inside itself, which gets only its word.
        if std::mem::replace(&mut self.is_open[first], true) {
            let vertex = self.vertex(Kind::Noun, first, &self.word_for(first), Vec::new());
            return self.dag.push(vertex);
        }
        let id = self.coordination(first, is_dual);
        self.is_open[first] = false;
        id
    }

    fn coordination(&mut self, first: Node, is_dual: bool) -> Id {
        let tree = self.tree;
        if self.predicates.at(first).is_some() {
            return self.clauses(first, false);
        }
        let starts = [first, self.noun_at(first)];
        let later = starts[..if starts[0] == starts[1] { 1 } else { 2 }]
            .iter()
            .flat_map(|&it| tree.conjuncts(it).skip(1));
        // A conjunct with a preposition of its own is another argument.
        let later: Vec<_> = later
            .take_while(|&it| {
                self.predicates.at(it).is_none() && tree.dependent(it, Case).is_none()
            })
            .collect();
        later.iter().for_each(|&it| self.shares_quantifier[it] = Some(first));
        // "Every boy or girl" is about each of both, and so is "taller than Al or Bo".
        let is_about_each = tree.is_marked(first, Case, Class::COMPARISON)
            || later.last().is_some_and(|&it| {
                self.quantifiers.of_noun[it].is_none() && self.quantifier(it).force == Force::All
            });
        let is_choice = !is_about_each
            && later.iter().any(|&it| tree.is_marked(it, Conjunction, Class::ALTERNATIVE));
        let parts = [first].iter().chain(&later).map(|&node| self.phrase(node, is_dual)).collect();
        self.dag.join(if is_choice != is_dual { Kind::Or } else { Kind::And }, parts)
    }

    pub(super) fn phrase(&mut self, node: Node, is_dual: bool) -> Id {
        let (tree, noun) = (self.tree, self.noun_at(node));
        if let Some(known) = self.noun_phrases[node][usize::from(is_dual)] {
            return known;
        }
        let id = if let Some(other) = self.noun_phrases[node][usize::from(!is_dual)]
            .filter(|&it| matches!(self.dag.vertices[it].kind, Kind::Quantifier(_)))
        {
            let restrictor = self.dag.vertices[other].edges[0].to;
            self.quantify(node, restrictor, is_dual)
        } else if tree.words[noun].tag.is_nominal() {
            let restrictor = self.noun(node);
            self.quantify(node, restrictor, is_dual)
        } else {
            self.word(node, Kind::Quality)
        };
        self.noun_phrases[node][usize::from(is_dual)] = Some(id);
        id
    }

    fn quantify(&mut self, node: Node, restrictor: Id, is_dual: bool) -> Id {
        let (tree, noun, mut quantifier) = (self.tree, self.noun_at(node), self.quantifier(node));
        let is_plural = tree.has(noun, Features::PLURAL);
        // "Dogs bark" is about all dogs, and "dogs are barking" about some.
        let is_habit = |verb: Node| {
            tree.words[verb].features & (Features::FINITE | Features::PAST) == Features::FINITE
                && !tree.is(verb, Class::COPULA)
        };
        if is_plural
            && !quantifier.is_written
            && tree.words[noun].tag == Tag::Noun
            && quantifier.force == Force::Some
            && tree.words[node].relation == Subject
            && tree.words[node].head.is_some_and(is_habit)
        {
            quantifier.force = Force::All;
        }
        let id = self.dag.over(
            Kind::Quantifier(if is_dual { quantifier.dual(is_plural) } else { quantifier }),
            vec![restrictor],
        );
        self.dag.vertices[id].source.1 = node;
        if matches!(tree.words[node].relation, Subject | PassiveSubject)
            && tree.words[noun].tag != Tag::Pronoun
        {
            self.antecedents[usize::from(is_plural)] = Some(restrictor);
        }
        id
    }

    /// A noun with its modifiers, and with its other names: appositions, or a pronoun's antecedent.
    fn noun(&mut self, node: Node) -> Id {
        let (tree, noun) = (self.tree, self.noun_at(node));
        let kind = match number(tree, noun) {
            Some(value) => Kind::Number(value),
            None if tree.is(noun, Class::SOMETHING) => Kind::Thing,
            None => Kind::Noun,
        };
        let antecedent = self.antecedents[usize::from(tree.has(noun, Features::PLURAL))];
        let antecedent = antecedent.filter(|_| {
            tree.words[noun].tag == Tag::Pronoun
                && tree.lists.class(&tree.word(noun)).contains(Class::THIRD_PERSON)
        });
        // In "Al hurt him" it is someone else.
        let antecedent = antecedent.filter(|&it| {
            let (sentence, subject) = self.dag.vertices[it].source;
            tree.has(noun, Features::REFLEXIVE)
                || !matches!(tree.words[noun].relation, Object | IndirectObject)
                || sentence != self.sentence
                || tree.words[subject].head != tree.words[noun].head
        });
        let mut vertex = self.vertex(kind, noun, &self.word_for(noun), Vec::new());
        vertex.edges = self.modifiers(noun, &[]);
        if noun != node {
            vertex.edges.extend(self.modifiers(node, &[noun]));
        }
        // A ball that is painted red is a red ball.
        let participles = vertex.edges.iter().filter(|edge| edge.role == Role::Gapped);
        let participles =
            participles.map(|edge| &self.dag.vertices[edge.to]).filter(|it| !it.negated);
        let traits = participles.flat_map(|it| it.stated()).filter(|edge| !edge.is_downward);
        let traits: Vec<_> = traits.map(|edge| Edge::implied(Role::Gapped, edge.to)).collect();
        vertex.edges.extend(traits);

        // A large group of men is some men.
        let members = vertex
            .edges
            .iter()
            .find(|edge| edge.role.is(Class::POSSESSION) && tree.is(noun, Class::COLLECTION));
        let members = members
            .filter(|edge| self.dag.quantifier(edge.to).is_some())
            .map(|edge| self.dag.vertices[edge.to].edges[0].to);
        let own = self.dag.push(vertex);
        let mut names = vec![match (antecedent, members) {
            (Some(antecedent), _) => self.dag.with_alias(antecedent, own),
            (_, Some(members)) => self.dag.with_alias(own, members),
            _ => own,
        }];
        for other in tree.dependents(noun, Apposition).filter(|&it| tree.words[it].tag.is_nominal())
        {
            names.push(self.noun(other));
        }
        self.dag.join(Kind::And, names)
    }

    pub(super) fn word_for(&self, node: Node) -> std::borrow::Cow<'_, str> {
        match self.tree.lists.first(Class::SOMEONE) {
            Some(person) if self.tree.is(node, Class::SOMEONE) => person.into(),
            // The other words of a name are its modifiers.
            _ if self.tree.words[node].tag == Tag::Name => {
                let lemma = self.tree.lemma(node);
                lemma
                    .strip_suffix('s')
                    .filter(|_| self.tree.has(node, Features::PLURAL))
                    .unwrap_or(lemma)
                    .into()
            }
            _ => self.tree.word(node),
        }
    }

    pub(super) fn word(&mut self, node: Node, kind: Kind) -> Id {
        let kind = number(self.tree, node).map_or(kind, Kind::Number);
        let edges = self.modifiers(node, &[]);
        let vertex = self.vertex(kind, node, &self.word_for(node), edges);
        self.dag.push(vertex)
    }

    pub(super) fn marked(&self, role: predicates::Role) -> Role {
        let name = self.tree.role_name(role).unwrap_or_default().into_owned();
        let class = self.tree.lists.class(&name);
        Role::Marked(name, class)
    }

    /// The edges to a phrase with a preposition, and to those coordinated with it that have theirs.
    pub(super) fn prepositional(&mut self, role: Role, first: Node, edges: &mut Vec<Edge>) {
        let tree = self.tree;
        let later = tree
            .conjuncts(first)
            .skip(1)
            .filter(|&it| tree.dependent(it, Case).is_some() && self.predicates.at(it).is_none());
        let later: Vec<_> =
            later.map(|it| (self.marked(predicates::Role::Preposition(it)), it)).collect();
        for (role, node) in [(role, first)].into_iter().chain(later) {
            let is_downward = role.is(Class::NEGATOR);
            edges.push(Edge { is_downward, ..Edge::new(role, self.argument(node, false)) });
        }
    }

    /// The edges to all of a word's dependents that say something, other than these.
    pub(super) fn modifiers(&mut self, node: Node, except: &[Node]) -> Vec<Edge> {
        let (tree, mut edges) = (self.tree, Vec::new());
        for child in tree.children(node).filter(|child| !except.contains(child)) {
            let word = &tree.words[child];
            let is_in_quantifier =
                self.quantifiers.noun_of[child].is_some() && self.noun_at(child) == child;
            if self.is_lifted[child]
                || is_in_quantifier
                || word.tag == Tag::Punctuation
                || self.is_filler(child)
            {
                continue;
            }
            match word.relation {
                Oblique
                    if tree.words[node].tag.is_nominal()
                        && tree.dependent(child, Case).is_some()
                        && self.quantifier(child).negates =>
                {
                    let (role, to) =
                        (Role::Marked(String::new(), Class::NEGATOR), self.argument(child, false));
                    edges.push(Edge { is_downward: true, ..Edge::new(role, to) });
                }
                // "Who is at the door" says no more than "at the door".
                RelativeClause
                    if tree.is(child, Class::COPULA)
                        && let Some(clause) = self.predicates.at(child).filter(|it| {
                            !it.negated && tree.dependent(child, Conjunct).is_none()
                        })
                        && let [
                            (predicates::Role::Subj, _),
                            (role @ predicates::Role::Preposition(_), place),
                        ] = clause.arguments[..] =>
                {
                    self.prepositional(self.marked(role), place, &mut edges);
                }
                Oblique | Agent if tree.dependent(child, Case).is_some() => {
                    self.prepositional(
                        self.marked(predicates::Role::Preposition(child)),
                        child,
                        &mut edges,
                    );
                }
                Possessor => edges.push(Edge::new(
                    self.marked(predicates::Role::Of),
                    self.argument(child, false),
                )),
                NounClause | RelativeClause => {
                    let gap = self
                        .predicates
                        .at(child)
                        .and_then(|it| it.arguments.iter().find(|it| it.1 == node));
                    let role = if gap.is_some_and(|it| it.0 != predicates::Role::Subj) {
                        Role::Gapped
                    } else {
                        Role::Modifier
                    };
                    self.split(role, child, &mut edges);
                }
                AdverbialClause => {
                    let marker = tree.dependents(child, Marker).next();
                    let role = marker.map_or(Role::Modifier, |it| {
                        Role::Marked(tree.lemma(it).to_lowercase(), tree.words[it].class)
                    });
                    let is_condition = tree.is_marked(child, Marker, Class::SUPPOSITION);
                    edges.push(Edge {
                        is_downward: is_condition,
                        is_essential: is_condition,
                        ..Edge::new(role, self.argument(child, false))
                    });
                }
                Auxiliary if tree.is(child, Class::MODAL | Class::AFTER) => {
                    edges.push(Edge {
                        is_essential: true,
                        ..Edge::new(Role::Modal, self.word(child, Kind::Quality))
                    });
                }
                Adverb
                    if word.class.contains(Class::NEGATOR)
                        || word.features.contains(Features::NEGATIVE) => {}
                Compound => edges.push(Edge::new(Role::Modifier, self.word(child, Kind::Noun))),
                Adjective
                    if word.tag == Tag::Verb
                        && word.features.contains(Features::PAST_PARTICIPLE) =>
                {
                    self.split(Role::Gapped, child, &mut edges)
                }
                Adjective | Adverb | Number | Oblique | Complement | OpenComplement | Object
                | Other => self.split(Role::Modifier, child, &mut edges),
                _ => {}
            }
        }
        edges
    }

    /// Gives each of some modifiers that are joined by "and" an edge of its own.
    fn split(&mut self, role: Role, first: Node, edges: &mut Vec<Edge>) {
        let whole = self.argument(first, false);
        let vertex = &self.dag.vertices[whole];
        let parts = if vertex.kind == Kind::And {
            vertex.edges.iter().map(|edge| edge.to).collect()
        } else {
            vec![whole]
        };
        let is_essential = self.tree.is(first, Class::PRIVATIVE);
        edges.extend(
            parts.into_iter().map(|to| Edge { is_essential, ..Edge::new(role.clone(), to) }),
        );
    }
}
