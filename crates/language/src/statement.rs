//! A tree's predicates, in the words of clauses.

use std::borrow::Cow;

use entaildb_rule::Clause;
use entaildb_rule::limits::CLAUSE_ARGUMENTS;
use entaildb_rule::word::compare_roles;

use crate::predicates::{Predicate, Predicates, Role};
use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::truth::{self, Truth};
use crate::words::Class;

/// A clause that a sentence has.
#[derive(Clone, Debug)]
pub struct Statement<'t> {
    /// With its arguments in printed order.
    pub clause: Clause<'t>,
    /// Whether the sentence says that the clause is so, which a question or a wish does not.
    pub is_asserted: bool,
    #[doc(hidden)]
    pub node: Node,
    /// The word of each argument.
    #[doc(hidden)]
    pub fillers: Vec<Node>,
}

impl Tree {
    /// The sentence's clauses, in the order of their heads.
    pub fn statements(&self) -> Vec<Statement<'_>> {
        let predicates = Predicates::of(self);
        let truths = truth::of_clauses(self, &predicates);
        let meaningful = predicates.all.iter().zip(truths).filter(|(it, _)| {
            !self.is(it.node, Class::EMPTY_VERB) || self.dependent(it.node, Particle).is_some()
        });
        let mut statements: Vec<_> =
            meaningful.map(|(it, truth)| self.statement(it, truth)).collect();
        statements.sort_unstable_by_key(|it| it.node);
        statements
    }

    fn statement(&self, predicate: &Predicate, truth: Truth) -> Statement<'_> {
        let (mut arguments, mut is_asserted) = (Vec::new(), truth == Truth::True);
        for &(role, first) in &predicate.arguments {
            let mut role = role;
            for node in self.conjuncts(first) {
                if node != first {
                    // A clause may be coordinated with a word that is borrowed from above.
                    if self.words[node].tag.is_verbal() != self.words[first].tag.is_verbal() {
                        break;
                    }
                    is_asserted &=
                        predicate.negated || !self.is_marked(node, Conjunction, Class::ALTERNATIVE);
                    if matches!(role, Role::Preposition(_)) && self.dependent(node, Case).is_some()
                    {
                        role = Role::Preposition(node);
                    }
                }
                let is_reflexive =
                    self.has(node, Features::REFLEXIVE) && !self.is(node, Class::STANDS_FOR);
                let filler =
                    predicate.argument(Role::Subj).filter(|_| is_reflexive).unwrap_or(node);
                if let Some(role) =
                    self.role_name(role).filter(|_| self.words[filler].tag != Tag::Punctuation)
                {
                    arguments.push(((role, self.word(filler)), filler));
                }
            }
        }
        arguments.sort_by(|a, b| compare_roles(a.0.0.as_bytes(), b.0.0.as_bytes()));
        arguments.truncate(CLAUSE_ARGUMENTS);
        let (arguments, fillers) = arguments.into_iter().unzip();
        let clause =
            Clause { negated: predicate.negated, head: self.word(predicate.node), arguments };
        Statement { clause, is_asserted, node: predicate.node, fillers }
    }

    #[doc(hidden)]
    pub fn role_name(&self, role: Role) -> Option<Cow<'_, str>> {
        Some(Cow::Borrowed(match role {
            Role::Subj => "subj",
            Role::Obj => "obj",
            Role::Iobj => "iobj",
            Role::Comp => "comp",
            Role::Mod => "mod",
            Role::Of => self.lists.first(Class::POSSESSION)?,
            Role::Preposition(node) => {
                let cases = self.dependents(node, Case);
                let words =
                    cases.flat_map(|case| [case].into_iter().chain(self.dependents(case, Fixed)));
                let name = self.lemmas(words).unwrap_or(self.lemma(node).into());
                return Some(if name.contains(char::is_uppercase) {
                    name.to_lowercase().into()
                } else {
                    name
                });
            }
        }))
    }

    fn lemmas(&self, nodes: impl Iterator<Item = Node>) -> Option<Cow<'_, str>> {
        nodes
            .map(|node| Cow::Borrowed(self.lemma(node)))
            .reduce(|text, next| format!("{text} {next}").into())
    }

    /// What a clause calls a word: a whole name, a pronoun in one case, or a lemma with its particle.
    #[doc(hidden)]
    pub fn word(&self, node: Node) -> Cow<'_, str> {
        let lemma = self.lemma(node);
        if self.is(node, Class::STANDS_FOR) {
            self.lists.stands_for(lemma).unwrap_or(lemma).into()
        } else if self.words[node].tag != Tag::Name {
            self.lemmas([node].into_iter().chain(self.dependents(node, Particle)))
                .unwrap_or_default()
        } else if self.dependent(node, Compound).is_none() {
            lemma.into()
        } else {
            self.join(self.name(node))
        }
    }

    /// The words of the name that has this head, in order.
    #[doc(hidden)]
    pub fn name(&self, head: Node) -> Vec<Node> {
        let mut parts = vec![head];
        let mut visited = 0;
        while let Some(&part) = parts.get(visited) {
            parts.extend(self.dependents(part, Compound).filter(|&it| {
                self.words[it].tag != Tag::Noun || self.form(it).starts_with(char::is_uppercase)
            }));
            visited += 1;
        }
        let is_hyphen = |&node: &Node| {
            self.form(node) == "-"
                && parts.contains(&(node + 1))
                && parts.contains(&node.wrapping_sub(1))
        };
        let hyphens: Vec<_> = parts
            .iter()
            .map(|part| part + 1)
            .filter(|&it| it < self.len())
            .filter(is_hyphen)
            .collect();
        parts.extend(hyphens);
        parts.sort_unstable();
        parts
    }
}
