//! The phrases of arguments.

use xxhash_rust::xxh3::xxh3_64;

use super::clauses::Standing;
use super::sentence::{Builder, fold};
use super::{Direction, Edge, Id, Kind, Need, Phrase, Role};
use crate::bearing::Bearing;
use crate::predicates;
use crate::quantifier::{Force, Quantifier};
use crate::tags::Tag;
use crate::tree::Node;
use crate::tree::Relation::*;
use crate::variants::Filler;
use crate::words::Class;

impl Builder<'_, '_> {
    /// A role, whose preposition is added to `words`.
    pub(super) fn role(&self, role: predicates::Role, words: &mut Vec<Node>) -> Role {
        let tree = self.tree;
        let name = match role {
            predicates::Role::Subj => return Role::Subj,
            predicates::Role::Obj => return Role::Obj,
            predicates::Role::Iobj => return Role::Iobj,
            predicates::Role::Comp => return Role::Comp,
            predicates::Role::Mod => return Role::Modifier,
            predicates::Role::Of => tree.lists.first(Class::POSSESSION).unwrap_or("of").to_owned(),
            predicates::Role::Preposition(node)
                if tree.words[node].tag == Tag::Adposition
                    && tree.dependent(node, Case).is_none() =>
            {
                words.push(node);
                fold(tree.form(node))
            }
            predicates::Role::Preposition(node) => tree.marker(node),
        };
        let class = tree.lists.class(&name);
        Role::Marked(name, class)
    }

    /// The edge to an argument and its conjuncts. The words of its role are added to `words`.
    pub(super) fn argument(
        &mut self,
        filler: &Filler,
        is_collective: bool,
        words: &mut Vec<Node>,
    ) -> Edge {
        let (tree, first) = (self.tree, filler.conjuncts[0]);
        let mut role = self.role(filler.role, words);
        let to = self.coordination(&filler.conjuncts, is_collective || role.is(Class::COLLECTIVE));
        let mut direction = match () {
            _ if role.is(Class::NEGATOR) => Direction::Down,
            _ if role.is(Class::BEFORE | Class::AFTER) && tree.value(first).is_none() => {
                Direction::Both
            }
            _ => Direction::Up,
        };
        // "With no shirt" is without a shirt, and "for no reason" is not for a reason.
        if !tree.negators(first).is_empty()
            && !tree.negates_clause(filler.role, first)
            && self.reading.predicates.at(first).is_none()
            && tree.words[first].tag.is_nominal()
        {
            let name = if role.is(Class::WITH) {
                "without".to_owned()
            } else {
                format!("{} no", role.name().unwrap_or_default())
            };
            direction = if role.is(Class::WITH) && tree.quantifier(first).force == Force::Some {
                Direction::Down
            } else {
                Direction::Both
            };
            role = Role::Marked(name.clone(), tree.lists.class(&name) | Class::NEGATOR);
        }
        Edge {
            direction,
            is_time: tree.is_time(first),
            is_lifted: self.is_lifted[first],
            ..Edge::new(role, to, Need::Optional)
        }
    }

    /// Some conjuncts as one phrase.
    pub(super) fn coordination(&mut self, conjuncts: &[Node], is_collective: bool) -> Id {
        let (tree, first) = (self.tree, conjuncts[0]);
        if self.reading.predicates.at(first).is_some() {
            return self.embedded(first);
        }
        let mut parts: Vec<_> = conjuncts.iter().map(|&node| self.phrase(node)).collect();
        // A conjunct of another kind is a parser's mistake, or an ellipsis.
        let odd = conjuncts.last().and_then(|&last| {
            tree.dependent(last, Conjunct).filter(|_| tree.like_conjuncts(last).len() == 1)
        });
        parts.extend(odd.map(|odd| self.opaque(tree.downwards([odd]))));
        let shared = self.graph[parts[0]].quantifier.filter(|quantifier| quantifier.is_written);
        let mut is_group = is_collective;
        let mut is_choice = tree.is_choice(conjuncts)
            || odd.is_some_and(|odd| {
                tree.conjuncts(odd)
                    .any(|node| tree.is_marked(node, Conjunction, Class::ALTERNATIVE))
            });
        for (&node, &part) in conjuncts.iter().zip(&parts).skip(1) {
            self.is_understood &=
                tree.negators(node).iter().all(|&word| tree.is(word, Class::ALTERNATIVE))
                    && (tree.dependent(node, Case).is_none()
                        || tree.marker(node) == tree.marker(first));
            self.is_understood &= !(tree.words[node].tag.is_nominal()
                && tree.is_marked(node, Conjunction, Class::EXCEPTION));
            is_group |= tree
                .dependents(node, Conjunction)
                .any(|word| !tree.is(word, Class::ADDITION | Class::ALTERNATIVE))
                || (tree.dependent(node, Conjunction).is_none()
                    && Some(&node) == conjuncts.last()
                    && odd.is_none());
            if tree.words[node].tag == Tag::Noun
                && !tree.quantifier(node).is_written
                && tree.dependent(node, Possessor).is_none()
            {
                // In "five men and women" and "former kings and queens" the first words are about both.
                is_group |= self.graph[parts[0]].is_rigid
                    || shared.is_some_and(|shared| shared.count.is_some());
                if let Some(shared) = shared.filter(|shared| {
                    !matches!(shared.force, Force::Some | Force::The) || shared.is_partitive
                }) {
                    // "Every boy or girl" is about each of both.
                    is_choice &= shared.force != Force::All;
                    self.graph.phrases[part].quantifier =
                        Some(Quantifier { is_plural: tree.quantifier(node).is_plural, ..shared });
                }
            }
        }
        // A bound that stands after the last conjunct may be about all of them.
        is_group |= parts.len() > 1
            && parts
                .iter()
                .any(|&part| self.graph[part].edges.iter().any(|edge| edge.role.is(Class::LIMIT)));
        let kind = match () {
            _ if is_choice => Kind::Or,
            _ if is_group => Kind::Group,
            _ => Kind::And,
        };
        self.graph.join(kind, parts).unwrap_or_default()
    }

    /// A clause inside another phrase, with its conjuncts.
    pub(super) fn embedded(&mut self, node: Node) -> Id {
        self.once(node, |builder| builder.clauses(node, Standing::Embedded))
    }

    fn once(&mut self, node: Node, build: impl FnOnce(&mut Self) -> Id) -> Id {
        if let Some(known) = self.built[node] {
            return known;
        }
        // A bad parse can lend a phrase to a clause inside itself, which gets only its word.
        if std::mem::replace(&mut self.is_open[node], true) {
            return self.opaque(vec![node]);
        }
        let id = build(self);
        (self.built[node], self.is_open[node]) = (Some(id), false);
        id
    }

    /// A word that is no predicate, with its modifiers but not its conjuncts.
    pub(super) fn phrase(&mut self, node: Node) -> Id {
        self.once(node, |builder| builder.build_phrase(node))
    }

    fn build_phrase(&mut self, node: Node) -> Id {
        let tree = self.tree;
        let is_how_much = tree.is(node, Class::MANY)
            && tree.is_question()
            && tree.children(node).any(|child| tree.is(child, Class::ASKS_MANNER));
        let is_nominal =
            is_how_much || tree.words[node].tag.is_nominal() || tree.quantifier(node).is_written;
        let mut phrase = if is_nominal { self.nominal_head(node) } else { self.head(node) };
        let is_attribute = matches!(
            tree.words[tree
                .upwards(node)
                .find(|&above| tree.words[above].relation != Conjunct)
                .unwrap_or(node)]
            .relation,
            Compound | Adjective | Number
        );
        for child in tree.children(node) {
            match tree.words[child].relation {
                _ if phrase.words.contains(&child)
                    || self.is_lifted[child]
                    || tree.is_description(child)
                        && self.reading.predicates.at(child).is_none()
                    || tree.is_own_sentence(child) => {}
                Conjunct => {}
                Case | Conjunction => phrase.words.extend(tree.group(child)),
                _ if is_nominal && !is_attribute && tree.is_negator(child) => {
                    phrase.words.extend(tree.group(child))
                }
                _ => self.add_modifier(&mut phrase, child, None, false),
            }
        }
        if is_attribute {
            phrase.quantifier = phrase.quantifier.filter(|quantifier| quantifier.is_written);
        }
        let words = tree.phrase_nodes(node);
        let is_plain = !words.iter().any(|&word| {
            tree.points_elsewhere(word)
                || self.is_lifted[word] && word != node
                || tree.is(word, Class::QUESTION) && tree.is_question()
        });
        phrase.wording = if is_plain { tree.wording(words) } else { 0 };
        // A large group of men is some men.
        let members = phrase
            .edges
            .iter()
            .find(|edge| edge.role.is(Class::POSSESSION) && tree.is(node, Class::COLLECTION));
        phrase.alias = members.map(|edge| edge.to).filter(|_| {
            !phrase.is_rigid
                && phrase
                    .quantifier
                    .is_some_and(|quantifier| matches!(quantifier.force, Force::Some | Force::The))
        });
        self.graph.push(phrase)
    }

    /// A phrase for a noun, with its quantifier, and all of its name.
    pub(super) fn nominal_head(&mut self, node: Node) -> Phrase {
        let (tree, mut phrase) = (self.tree, self.head(node));
        let mut quantifier = tree.quantifier(node);
        let is_predicate = self.reading.predicates.at(node).is_some() || tree.is_description(node);
        if tree.is_generic(node) {
            quantifier.force = Force::Generic;
        } else if matches!(phrase.kind, Kind::Value(_))
            || (is_predicate
                && !quantifier.is_written
                && !quantifier.is_plural
                && phrase.kind == Kind::Noun)
        {
            quantifier = Quantifier {
                force: Force::The,
                is_plural: quantifier.is_plural && phrase.kind == Kind::Noun,
                ..quantifier
            };
        }
        if phrase.kind == Kind::Name {
            self.take_name(&mut phrase);
        }
        if tree.is_question() {
            self.take_question(&mut phrase, &mut quantifier);
        }
        Phrase { quantifier: Some(quantifier), ..phrase }
    }

    /// A name is whole, but for a title before it and a word like "Inc." after it.
    fn take_name(&mut self, phrase: &mut Phrase) {
        let (tree, all) = (self.tree, self.tree.name(phrase.node));
        let titles = all[..all.len() - 1]
            .iter()
            .rposition(|&word| tree.is(word, Class::TITLE))
            .map_or(0, |last| last + 1);
        let has_suffix =
            all.len() > titles + 1 && all.last().is_some_and(|&word| tree.is(word, Class::COMPANY));
        let (name, suffix) = all[titles..].split_at(all.len() - titles - usize::from(has_suffix));
        // A vice president is no president, so a title goes only with all that stands before it.
        for words in all[..titles]
            .split_inclusive(|&word| tree.is(word, Class::TITLE))
            .chain(suffix.chunks(1))
        {
            let (last, text) = (
                words[words.len() - 1],
                fold(tree.join(words.iter().copied()).trim_end_matches('.')),
            );
            let to = self.graph.push(Phrase {
                kind: Kind::Noun,
                form: xxh3_64(text.as_bytes()),
                word: text,
                words: words.to_vec(),
                class: tree.words[last].class,
                node: last,
                sentence: phrase.sentence,
                ..Phrase::default()
            });
            phrase.edges.push(Edge::new(Role::Modifier, to, Need::Optional));
        }
        phrase.word = fold(&name.iter().map(|&word| tree.form(word)).collect::<Vec<_>>().join(" "));
        phrase.form = xxh3_64(phrase.word.as_bytes());
        phrase.words.extend(&all);
        // What hangs from an earlier word of the name is part of it too.
        let others =
            all.iter().filter(|&&word| word != phrase.node).flat_map(|&word| tree.children(word));
        for other in others
            .filter(|other| !all.contains(other) && tree.bearing(*other, false) != Bearing::Empty)
            .collect::<Vec<_>>()
        {
            let to = self.opaque(tree.downwards([other]));
            phrase.edges.push(Edge::new(Role::Modifier, to, Need::Essential));
        }
    }

    /// Marks "who", "which car", "how many cars" and "how much" as what is asked for.
    fn take_question(&mut self, phrase: &mut Phrase, quantifier: &mut Quantifier) {
        let (tree, node) = (self.tree, phrase.node);
        let asks = |word: Node| {
            tree.is(word, Class::QUESTION)
                && tree.upwards(word).all(|above| tree.words[above].relation != RelativeClause)
        };
        let asker = tree.children(node).find(|&child| {
            asks(child) && matches!(tree.words[child].relation, Determiner | Adverb)
        });
        if asks(node) {
            (phrase.kind, phrase.is_asked) = (Kind::Thing, true);
        } else if let Some(how) = asker.filter(|_| tree.is(node, Class::MANY)) {
            phrase.words.push(how);
            (phrase.kind, phrase.is_asked) = (Kind::Thing, true);
        } else if let Some(asker) = asker
            .filter(|&asker| !tree.is(asker, Class::ASKS_MANNER) || quantifier.force == Force::Many)
        {
            phrase.words.push(asker);
            phrase.class |= tree.words[asker].class & Class::ASKS_MANNER;
            phrase.is_asked = true;
        }
        if phrase.is_asked {
            *quantifier = Quantifier::default();
        }
    }
}
