//! A tree's predicates, in the words of clauses.

use std::borrow::Cow;

use entaildb_rule::Clause;
use entaildb_rule::limits::CLAUSE_ARGUMENTS;
use entaildb_rule::word::compare_roles;

use crate::predicates::Role;
use crate::quantifier::Force;
use crate::reading::Reading;
use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::truth::Truth;
use crate::variants::{Filler, Variant};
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

impl<'t> Reading<'t> {
    fn statements(&self) -> Vec<Statement<'t>> {
        let (tree, mut statements) = (self.tree, Vec::new());
        for (predicate, &truth) in self.predicates.all.iter().zip(&self.truths) {
            if tree.is(predicate.node, Class::EMPTY_VERB)
                && tree.dependent(predicate.node, Particle).is_none()
            {
                continue;
            }
            let (variants, is_choice) = predicate.variants(tree);
            statements.extend(variants.iter().map(|variant| {
                tree.statement(predicate.node, variant, truth == Truth::True && !is_choice)
            }));
        }
        for noun in self.descriptions() {
            let subject = tree.words[noun].head.map(|name| (Role::Subj, name));
            let phrases =
                tree.children(noun).filter_map(|child| match tree.words[child].relation {
                    Possessor => Some((Role::Of, child)),
                    Oblique if tree.dependent(child, Case).is_some() => {
                        Some((Role::Preposition(child), child))
                    }
                    _ => None,
                });
            let fillers = subject.into_iter().chain(phrases).map(|(role, first)| Filler {
                role,
                conjuncts: if role == Role::Subj {
                    vec![first]
                } else {
                    tree.like_conjuncts(first)
                },
            });
            let variant = Variant { fillers: fillers.collect(), negators: tree.negators(noun) };
            statements.push(tree.statement(noun, &variant, !tree.is_question()));
        }
        statements.sort_by_key(|statement| statement.node);
        statements
    }
}

impl Tree {
    /// The sentence's clauses, in the order of their heads.
    pub fn statements(&self) -> Vec<Statement<'_>> {
        Reading::of(self).statements()
    }

    fn statement(&self, head: Node, variant: &Variant, mut is_asserted: bool) -> Statement<'_> {
        // That few passed, or not all, is not that none did.
        let is_partial = |&negator: &Node| {
            let noun = if self.words[negator].tag.is_nominal() {
                Some(negator)
            } else {
                self.words[negator].head
            };
            noun.filter(|&noun| noun != head && self.words[noun].tag.is_nominal())
                .map(|noun| self.quantifier(noun))
                .is_some_and(|quantifier| {
                    quantifier.count.is_some()
                        || !matches!(quantifier.force, Force::Some | Force::The)
                })
        };
        let negators = variant.negators.iter().filter(|negator| !is_partial(negator)).count();
        is_asserted &= negators == variant.negators.len();
        let subject = variant
            .fillers
            .iter()
            .find(|filler| filler.role == Role::Subj)
            .map(|filler| filler.conjuncts[0]);
        let mut arguments = Vec::new();
        for Filler { role, conjuncts } in &variant.fillers {
            is_asserted &= variant.is_negated() || !self.is_choice(conjuncts);
            let is_local_negation = !self.negates_clause(*role, conjuncts[0])
                && matches!(role, Role::Preposition(_))
                && !self.negators(conjuncts[0]).is_empty();
            for &node in conjuncts.iter().filter(|_| !is_local_negation) {
                let is_reflexive =
                    self.has(node, Features::REFLEXIVE) && !self.is(node, Class::STANDS_FOR);
                let filler = subject.filter(|_| is_reflexive).unwrap_or(node);
                let name =
                    self.role_name(*role).filter(|_| self.words[filler].tag != Tag::Punctuation);
                arguments.extend(name.map(|name| (name, filler)));
                if !matches!(role, Role::Subj | Role::Of)
                    && self.words[head].tag.is_verbal()
                    && conjuncts.len() == 1
                {
                    arguments.extend(
                        self.inner_argument(node)
                            .and_then(|inner| Some((self.role_name(Role::Of)?, inner))),
                    );
                }
            }
        }
        arguments.sort_by(|(a, _), (b, _)| compare_roles(a.as_bytes(), b.as_bytes()));
        arguments.truncate(CLAUSE_ARGUMENTS);
        let fillers = arguments.iter().map(|&(_, filler)| filler).collect();
        let arguments =
            arguments.into_iter().map(|(role, filler)| (role, self.word(filler))).collect();
        Statement {
            clause: Clause { negated: negators % 2 == 1, head: self.head_word(head), arguments },
            is_asserted,
            node: head,
            fillers,
        }
    }

    /// To step down is not to step, although parsers often take the particle for an adverb.
    fn head_word(&self, head: Node) -> Cow<'_, str> {
        let is_plain_verb = self.words[head].tag == Tag::Verb
            && !self.is(head, Class::COPULA)
            && self.dependent(head, Particle).is_none();
        let particle = self
            .dependents(head, Adverb)
            .find(|&adverb| is_plain_verb && adverb > head && self.is(adverb, Class::PARTICLE));
        particle.map_or_else(
            || self.word(head),
            |particle| format!("{} {}", self.word(head), self.lemma(particle)).into(),
        )
    }

    /// What follows the "of" of a noun, as in "in charge of sales" and "reduce the risk of stroke".
    pub(crate) fn inner_argument(&self, noun: Node) -> Option<Node> {
        let is_inner = |&phrase: &Node| {
            self.is_marked(phrase, Case, Class::POSSESSION) && self.negators(phrase).is_empty()
        };
        (self.words[noun].tag == Tag::Noun)
            .then(|| self.dependents(noun, Oblique).find(is_inner))?
    }

    pub(crate) fn role_name(&self, role: Role) -> Option<Cow<'_, str>> {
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

    /// What a clause calls a word: a whole name or value, a pronoun in one case, or a lemma with its
    /// particle.
    #[doc(hidden)]
    pub fn word(&self, node: Node) -> Cow<'_, str> {
        let lemma = self.lemma(node);
        let is_group = self.dependents(node, Fixed).any(|word| self.words[word].is_absorbed);
        if self.words[node].tag == Tag::Name
            && (is_group || self.dependent(node, Compound).is_some())
        {
            self.join(self.name(node))
        } else if is_group {
            let whole = self.join(self.group(node));
            let singular = whole
                .strip_suffix(self.form(node))
                .filter(|_| self.value(node).is_none() && self.has(node, Features::PLURAL));
            match self.lists.meaning(Class::STANDS_FOR, &whole) {
                Some(meaning) => meaning.into(),
                None => singular.map(|start| format!("{start}{lemma}").into()).unwrap_or(whole),
            }
        } else if self.is(node, Class::STANDS_FOR) {
            self.lists.meaning(Class::STANDS_FOR, lemma).unwrap_or(lemma).into()
        } else if self.words[node].tag == Tag::Name {
            lemma.into()
        } else {
            self.lemmas([node].into_iter().chain(self.dependents(node, Particle)))
                .unwrap_or_default()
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
        let mut parts: Vec<_> = parts.into_iter().flat_map(|part| self.group(part)).collect();
        parts.sort_unstable();
        parts
    }
}
