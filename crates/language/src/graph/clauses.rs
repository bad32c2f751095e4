//! The phrases of clauses.

use super::sentence::Builder;
use super::{Degree, Direction, Edge, Id, Kind, Need, Phrase, Predication, Role};
use crate::bearing::Bearing;
use crate::predicates::{self, Predicate};
use crate::quantifier::Force;
use crate::tags::{Features, Tag};
use crate::tense::Tense;
use crate::tree::Node;
use crate::tree::Relation::*;
use crate::value::{Bound, Value};
use crate::variants::{Filler, Variant};
use crate::words::Class;

/// Where a clause stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Main,
    /// Inside another phrase, and so without the arguments that it borrows from there.
    Embedded,
    /// Taken out of another phrase to stand alone; if the sentence says that it is not so, denied.
    Extracted {
        is_denied: bool,
    },
}

impl Builder<'_, '_> {
    pub(super) fn main_clause(&mut self, node: Node) -> Id {
        if self.reading.predicates.at(node).is_some() {
            return self.clauses(node, Standing::Main);
        }
        // A phrase that stands alone, such as "a blue car" or "before 1970", is about something that is so.
        let role = if self.tree.dependent(node, Case).is_some() {
            predicates::Role::Preposition(node)
        } else {
            predicates::Role::Subj
        };
        let filler = Filler { role, conjuncts: self.tree.conjuncts(node).collect() };
        self.is_understood &= self.tree.words[node].tag.is_nominal()
            && filler.conjuncts.iter().all(|&conjunct| self.tree.negators(conjunct).is_empty());
        let mut phrase = Phrase {
            kind: Kind::Existence,
            word: self.copula(),
            node,
            sentence: self.graph.sentences.len(),
            predication: Some(Predication::default()),
            ..Phrase::default()
        };
        let edge = self.argument(&filler, false, &mut phrase.words);
        phrase.edges.push(edge);
        self.graph.push(phrase)
    }

    pub(super) fn copula(&self) -> String {
        self.tree.lists.first(Class::COPULA).unwrap_or_default().to_owned()
    }

    /// A clause, and those coordinated with it.
    pub(super) fn clauses(&mut self, first: Node, standing: Standing) -> Id {
        let (tree, predicates) = (self.tree, &self.reading.predicates);
        let conjuncts: Vec<_> = tree.conjuncts(first).collect();
        let (mut parts, mut shares_negation) = (Vec::new(), false);
        for &node in &conjuncts {
            let Some(predicate) = predicates.at(node) else {
                parts.push(self.opaque(tree.downwards([node])));
                break;
            };
            let part = match self.unelided(predicate) {
                Some(whole) => self.elided_clause(&whole, node, standing),
                None => self.clause(predicate, standing),
            };
            let is_negated = |id: Id| self.graph[id].is_negated();
            let is_under_first =
                node != first && tree.own_subject(node).is_none() && is_negated(parts[0]);
            shares_negation |= is_under_first && is_negated(part) && tree.negators(node).is_empty();
            // "Did not eat and drink" may deny both, or only the two together.
            let is_ambiguous = is_under_first
                && !is_negated(part)
                && tree.bearer_of_auxiliaries(node) != node
                && !tree.is_marked(node, Conjunction, Class::EXCEPTION);
            self.is_understood &= !is_ambiguous;
            parts.push(part);
        }
        // Each conjunct carries the one negation, so by De Morgan the conjunction turns.
        let is_choice = tree.is_choice(&conjuncts)
            && !conjuncts
                .iter()
                .any(|&node| tree.dependents(node, Conjunction).any(|word| tree.is_negator(word)));
        let is_bounded = |subject: &Edge| self.is_bounded(&self.graph[subject.to], true);
        let kind = match is_choice != shares_negation {
            // Exactly one may have sung and danced, and yet two have sung.
            _ if parts.len() > 1
                && tree.own_subject(conjuncts[1]).is_none()
                && self.graph[parts[0]].edge(&Role::Subj).is_some_and(is_bounded) =>
            {
                Kind::Group
            }
            true => Kind::Or,
            false => Kind::And,
        };
        self.graph.join(kind, parts).unwrap_or_default()
    }

    /// What "Bo did too" stands for after "Al wrote a report, and".
    fn unelided(&self, predicate: &Predicate) -> Option<Predicate> {
        let (tree, node) = (self.tree, predicate.node);
        let is_elided = tree.words[node].relation == Conjunct
            && tree.is(node, Class::EMPTY_VERB)
            && predicate.arguments.len() == 1;
        let mut whole =
            self.reading.predicates.at(tree.words[node].head.filter(|_| is_elided)?)?.clone();
        let (subject, old) = (tree.own_subject(node)?, whole.subject?);
        whole
            .arguments
            .iter_mut()
            .filter(|(_, argument)| *argument == old)
            .for_each(|(_, argument)| *argument = subject);
        (whole.subject, whole.negators) = (Some(subject), predicate.negators.clone());
        let is_plain = |child: Node| {
            !tree.is_adjunct(child)
                || tree.bearing(child, true) == Bearing::Empty
                || tree.form(child) == "too"
        };
        (tree.children(node).all(is_plain)
            && !tree.downwards([whole.node]).into_iter().any(|word| tree.points_elsewhere(word)))
        .then_some(whole)
    }

    fn elided_clause(&mut self, whole: &Predicate, node: Node, standing: Standing) -> Id {
        let (tree, id) = (self.tree, self.clause(whole, standing));
        let own = tree
            .children(node)
            .filter(|&child| !matches!(tree.words[child].relation, Subject | Conjunct));
        self.graph.phrases[id].words.extend(own.chain([node]));
        id
    }

    /// What one predicate says.
    pub(super) fn clause(&mut self, predicate: &Predicate, standing: Standing) -> Id {
        let (variants, is_choice) = predicate.variants(self.tree);
        let is_denied = standing == Standing::Extracted { is_denied: true };
        let parts =
            variants.iter().map(|variant| self.variant(predicate, variant, standing)).collect();
        self.graph
            .join(if is_choice != is_denied { Kind::Or } else { Kind::And }, parts)
            .unwrap_or_default()
    }

    fn variant(&mut self, predicate: &Predicate, variant: &Variant, standing: Standing) -> Id {
        let (tree, node) = (self.tree, predicate.node);
        let mut phrase = if tree.words[node].tag.is_nominal() {
            self.nominal_head(node)
        } else {
            self.head(node)
        };
        let is_denied = standing == Standing::Extracted { is_denied: true };
        let mut predication = Predication {
            negated: variant.is_negated() != is_denied,
            tense: tree.tense(node),
            is_ongoing: tree.is_ongoing(node),
            gap: None,
        };
        // "I didn't see nobody" is said for both things.
        self.is_understood &= !(tree.is_english
            && variant.negators.len() > 1
            && predicate.negators.first() == variant.negators.first()
            && tree.words[variant.negators[1]].tag.is_nominal());
        let coordinated = variant
            .fillers
            .iter()
            .filter(|filler| filler.conjuncts.len() > 1 && filler.role != predicates::Role::Comp)
            .count();
        let is_collective = coordinated > 1 || self.is_collective(predicate, variant);
        for filler in &variant.fillers {
            let first = filler.conjuncts[0];
            let is_shared = tree.words[node].relation == Conjunct
                && tree
                    .upwards(node)
                    .take_while(|&above| tree.words[above].relation == Conjunct)
                    .filter_map(|above| tree.words[above].head)
                    .any(|earlier| tree.is_below(first, earlier));
            if standing == Standing::Embedded && !tree.is_below(first, node) && !is_shared {
                let is_of_noun = tree
                    .upwards(node)
                    .find(|&above| tree.words[above].relation != Conjunct)
                    .is_some_and(|top| {
                        matches!(tree.words[top].relation, RelativeClause | NounClause)
                    });
                predication.gap = is_of_noun
                    .then(|| self.role(filler.role, &mut phrase.words))
                    .or(predication.gap)
                    .or((predicate.is_passive).then_some(Role::Obj));
                continue;
            }
            let is_subject = Some(first) == predicate.subject
                || tree.above(first).any(|above| {
                    Some(above) == predicate.subject && tree.words[first].relation == Conjunct
                });
            let is_outside = |&&negator: &&Node| {
                negator > first
                    && !tree.is_below(negator, first)
                    && !filler.conjuncts.contains(&negator)
                    || (is_subject && tree.is_question() && predicate.negators.contains(&negator))
            };
            let later_negators = variant.negators.iter().filter(is_outside).count()
                + usize::from(is_denied && is_subject);
            let mut edge = self.argument(filler, is_collective, &mut phrase.words);
            edge.is_dual = later_negators % 2 == 1;
            self.weigh(&mut edge, &mut phrase, first, is_subject);
            phrase.edges.push(edge);
        }
        let arguments: Vec<_> = predicate.arguments.iter().map(|&(_, argument)| argument).collect();
        self.add_frame(&mut phrase, predicate, standing);
        let adjuncts = tree.children(node).filter(|&child| {
            tree.is_adjunct(child) && !arguments.contains(&child) && !phrase.words.contains(&child)
        });
        let shared = tree
            .shared_adjuncts(node)
            .into_iter()
            .filter(|_| standing != Standing::Embedded || tree.own_subject(node).is_some());
        for adjunct in adjuncts.chain(shared).collect::<Vec<_>>() {
            self.add_modifier(&mut phrase, adjunct, predicate.negators.first().copied(), true);
        }
        if matches!(standing, Standing::Extracted { .. }) {
            self.inherit(&mut phrase, &mut predication);
        }
        if tree.is(node, Class::EXISTS)
            || (tree.is(node, Class::COPULA) && tree.dependent(node, Expletive).is_some())
        {
            (phrase.kind, phrase.word) = (Kind::Existence, self.copula());
        }
        phrase.is_rigid |= phrase.degree == Degree::Superlative
            || (phrase.kind == Kind::Quality && tree.is_rank(node));
        phrase.wording = 0;
        phrase.predication = Some(predication);
        self.graph.push(phrase)
    }

    /// Whether what coordinated arguments do together need not be done by each.
    fn is_collective(&self, predicate: &Predicate, variant: &Variant) -> bool {
        let tree = self.tree;
        let has_amount = |filler: &Filler| {
            filler.conjuncts.len() == 1
                && (matches!(tree.value(filler.conjuncts[0]), Some(Value::Amount(_)))
                    || tree.quantifier(filler.conjuncts[0]).count.is_some())
        };
        let has_object = predicate.argument(predicates::Role::Obj).is_some();
        (tree.is(predicate.node, Class::COLLECTIVE) && !has_object)
            || tree.children(predicate.node).any(|child| {
                tree.is(child, Class::COLLECTIVE) && !tree.words[child].tag.is_verbal()
            })
            || variant.fillers.iter().any(has_amount)
            || (tree.words[predicate.node].tag.is_nominal()
                && !tree.quantifier(predicate.node).is_plural)
    }

    /// Settles what may happen to an argument of a clause.
    fn weigh(&self, edge: &mut Edge, clause: &mut Phrase, node: Node, is_subject: bool) {
        let (tree, argument) = (self.tree, &self.graph[edge.to]);
        let own = if tree.dependent(clause.node, Particle).is_none() {
            clause.class
        } else {
            Class::empty()
        };
        let is = |class| own.intersects(class);
        let is_clause = self.reading.predicates.at(node).is_some();
        match edge.role {
            Role::Subj | Role::Obj if is_clause => {
                (edge.need, edge.direction) = (Need::Essential, Direction::Both)
            }
            Role::Obj if !is(Class::OPTIONAL_OBJECT) => edge.need = Need::Essential,
            Role::Comp => {
                edge.need = Need::Essential;
                edge.direction = if is(Class::REPORTS | Class::SUCCEEDS) || !is_clause {
                    Direction::Up
                } else {
                    Direction::Both
                };
            }
            Role::Marked(..)
                if tree.words[node].relation == Oblique
                    && (!edge.is_lifted
                        || tree.value(tree.words[node].head.unwrap_or(node)).is_none())
                    && tree.is_below(node, clause.node) =>
            {
                let bearing = tree.bearing(node, true);
                Self::bear(edge, clause, bearing);
            }
            _ => {}
        }
        let is_core =
            matches!(edge.role, Role::Obj | Role::Comp) || (is_subject && is(Class::CHANGE));
        if is(Class::DOUBTS) && matches!(edge.role, Role::Obj | Role::Comp) {
            let is_bare = argument.quantifier.is_some_and(|quantifier| {
                quantifier.force == Force::Some && !quantifier.is_written
            });
            edge.direction = if is_clause || is_bare { Direction::Down } else { Direction::Both };
        } else if (is(Class::CHANGE)
            && (is_core || clause.kind == Kind::Quality)
            && !edge.is_time
            && !matches!(argument.kind, Kind::Value(_))
            && argument.quantifier.is_none_or(|quantifier| {
                !tree.is_ongoing(clause.node)
                    || !quantifier.is_written
                    || quantifier.force == Force::The
            }))
            || (clause.degree != Degree::Plain && !is_subject)
        {
            edge.direction = Direction::Both;
        }
        clause.is_rigid |= self.is_bounded(argument, is_subject)
            || (edge.is_time
                && argument.quantifier.is_some_and(|quantifier| quantifier.force == Force::All))
            || (edge.role.is(Class::NEGATOR) && edge.direction == Direction::Both);
    }

    /// Whether an argument sets a bound. "Only dogs", "exactly two dogs" and "30% of dogs" do not do all that is wider.
    fn is_bounded(&self, argument: &Phrase, is_subject: bool) -> bool {
        let is_limit = |inner: &Edge| {
            let modifier = &self.graph[inner.to];
            inner.need == Need::Essential
                && (modifier.class.intersects(Class::LIMIT | Class::FEW)
                    || modifier.degree != Degree::Plain
                    || modifier.kind == Kind::Opaque
                    || inner.role.is(Class::LIMIT | Class::COMPARISON)
                    || (modifier.class.contains(Class::PRIVATIVE | Class::GRADABLE)))
        };
        argument.quantifier.is_some_and(|quantifier| {
            quantifier.is_precise
                || quantifier
                    .count
                    .is_some_and(|count| matches!(count.bound, Bound::UpTo | Bound::To(_)))
        }) || (is_subject && matches!(argument.kind, Kind::Value(_)) && !argument.edges.is_empty())
            || argument.edges.iter().any(|inner| {
                is_limit(inner)
                    || (inner.role == Role::Part
                        && self.is_bounded(&self.graph[inner.to], is_subject))
            })
    }

    /// Accounts for the words that frame a clause: its negators, conjunctions and relative pronoun.
    fn add_frame(&mut self, phrase: &mut Phrase, predicate: &Predicate, standing: Standing) {
        let (tree, node) = (self.tree, predicate.node);
        for &negator in predicate.negators.iter().filter(|&&negator| negator != node) {
            if tree.is(negator, Class::STRONG_NEGATOR) {
                let to = self.graph.push(self.head(negator));
                phrase
                    .edges
                    .push(Edge { is_outer: true, ..Edge::new(Role::Modifier, to, Need::Optional) });
                // To nearly win a big race is not to nearly win every narrower one.
                phrase.is_rigid |= tree.is(negator, Class::DEGREE);
            }
            phrase.words.extend(tree.downwards([negator]).into_iter().filter(|&word| {
                word == negator || tree.words[word].is_absorbed || tree.is_empty_word(word)
            }));
        }
        for child in tree.children(node) {
            let is_in_frame = match tree.words[child].relation {
                Conjunction => tree.is(child, Class::ALTERNATIVE | Class::ADDITION),
                Adverb if tree.words[node].relation == AdverbialClause => {
                    tree.is(child, Class::QUESTION | Class::SUPPOSITION)
                }
                // An adverbial clause has its conjunction on the edge that leads to it.
                Marker | Case
                    if tree.words[node].relation == AdverbialClause
                        || standing != Standing::Main && tree.words[node].relation == Oblique =>
                {
                    true
                }
                Marker => {
                    matches!(&tree.form(child).to_lowercase()[..], "that" | "to" | "for")
                        && tree.words[node].relation != Root
                }
                Subject | PassiveSubject | Object | Oblique | Agent => {
                    tree.is(child, Class::RELATIVE)
                        && tree.words[node].relation != Root
                        && predicate.arguments.iter().all(|&(_, argument)| argument != child)
                }
                _ => false,
            };
            if is_in_frame {
                phrase.words.extend(tree.downwards([child]).into_iter().filter(|&word| {
                    word == child || matches!(tree.words[word].relation, Fixed | Case)
                }));
            } else if matches!(tree.words[child].relation, Marker | Case | Conjunction)
                && !tree.is_negator(child)
            {
                let to = self.opaque(tree.downwards([child]));
                phrase.edges.push(Edge {
                    is_outer: true,
                    ..Edge::new(Role::Modifier, to, Need::Essential)
                });
                phrase.is_rigid |= tree.is_english;
            }
        }
    }

    /// Gives a clause with no tense of its own its governor's, and the times and places that bound that.
    fn inherit(&mut self, phrase: &mut Phrase, predication: &mut Predication) {
        let (tree, mut node) = (self.tree, phrase.node);
        // To be thanked for saving it is to have saved it.
        predication.is_ongoing &=
            predication.tense != Tense::Unstated || matches!(&tree.marker(node)[..], "" | "while");
        // "Born in Trieste, he is" tells of an earlier time.
        let is_done = tree.words[node].relation == AdverbialClause
            && tree.has(node, Features::PAST_PARTICIPLE);
        while predication.tense == Tense::Unstated
            && !is_done
            && let (Some(head), Complement | OpenComplement | AdverbialClause | Conjunct) =
                (tree.words[node].head, tree.words[node].relation)
        {
            predication.tense = tree.tense(head);
            predication.is_ongoing |= tree.is(head, Class::PHASE) || tree.is_ongoing(head);
            for adjunct in tree.children(head).filter(|&child| {
                child != node
                    && tree.words[node].relation != Conjunct
                    && matches!(tree.words[child].relation, Oblique | Adverb)
                    && tree.is_adjunct(child)
            }) {
                if predication.negated || tree.is_time(adjunct) {
                    self.add_modifier(phrase, adjunct, None, true);
                }
            }
            node = head;
        }
        if tree.words[node].relation == NounClause
            && predication.is_ongoing
            && predication.tense == Tense::Unstated
        {
            predication.tense = tree
                .above(node)
                .map(|above| tree.tense(above))
                .find(|&tense| tense != Tense::Unstated)
                .unwrap_or_default();
        }
    }

    /// "Kim, the mayor" says that Kim is the mayor.
    pub(super) fn description(&mut self, noun: Node) -> Id {
        let tree = self.tree;
        let name = self.phrase(tree.words[noun].head.unwrap_or(noun));
        let parts = tree.conjuncts(noun).map(|noun| {
            let id = self.phrase(noun);
            let mut phrase = Phrase {
                wording: 0,
                predication: Some(Predication::default()),
                ..self.graph[id].clone()
            };
            self.is_understood &= tree.words[noun].tag == Tag::Noun
                && tree.negators(noun).is_empty()
                && !tree.is_marked(noun, Conjunction, Class::ALTERNATIVE);
            phrase.edges.insert(0, Edge::new(Role::Subj, name, Need::Optional));
            self.graph.push(phrase)
        });
        let parts = parts.collect();
        self.graph.join(Kind::And, parts).unwrap_or_default()
    }
}
