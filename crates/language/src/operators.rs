//! The words that change what may be inferred from others, such as "not", "every" and "may", each with its scope.
//!
//! This is coarser than a [graph](crate::graph). It goes by lists and by the order of the words, so it
//! still tells something of a sentence whose parse is partly wrong.

use std::ops::Range;

use crate::bearing::Bearing;
use crate::quantifier::{Force, Quantifier};
use crate::tags::Tag;
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// As "not" and "few" do. A narrower phrase follows from a wider one.
    Negates,
    /// The same holds after "every", "if" and "without", which deny nothing.
    Reverses,
    /// After "only", "most" and "exactly two", just a phrase that says the same follows.
    Fixes,
    /// The same, but "the tallest boy" is still a boy.
    Ranks,
    /// What stands under "may", "plans to" or "former" is not said to be so.
    Suspends,
}

/// The same for two operators that say the same, as "all" and "every" do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    Listed(Class),
    Lemma(String),
}

#[derive(Clone, Debug)]
pub struct Operator {
    pub word: Node,
    pub effect: Effect,
    pub meaning: Meaning,
    pub scope: Range<Node>,
    /// Whether it acts on a main clause, or on a subject or object of one.
    pub is_main: bool,
}

impl Tree {
    /// All of a sentence's.
    #[doc(hidden)]
    pub fn operators(&self) -> Vec<Operator> {
        let words = self.nodes().filter(|&word| !self.words[word].is_absorbed);
        let quantifiers = self
            .quantifiers
            .iter()
            .filter_map(|&(noun, quantifier)| self.of_quantifier(noun, quantifier));
        words
            .flat_map(|word| [self.of_word(word), self.of_bound(word)])
            .flatten()
            .chain(quantifiers)
            .collect()
    }

    /// From the first to the last word of a phrase, less the clauses that only stand beside it.
    fn extent(&self, head: Node) -> Range<Node> {
        let stands_apart = |&child: &Node| match self.words[child].relation {
            Conjunct => {
                self.own_subject(child).is_some()
                    || self.is_marked(child, Conjunction, Class::EXCEPTION)
            }
            AdverbialClause => self
                .lists
                .class(&self.marker(child))
                .intersects(Class::BACKGROUND | Class::SUPPOSITION),
            Parataxis | Punctuation | Conjunction => true,
            _ => false,
        };
        let words = self.downwards(self.children(head).filter(|child| !stands_apart(child)));
        words
            .into_iter()
            .fold(head..head + 1, |all, word| all.start.min(word)..all.end.max(word + 1))
    }

    /// The predicate of which a word is the subject or an object, or else the word.
    fn clause_of(&self, word: Node) -> Node {
        let is_core =
            matches!(self.words[word].relation, Subject | PassiveSubject | Object | IndirectObject);
        self.words[word].head.filter(|_| is_core).unwrap_or(word)
    }

    fn operator(&self, word: Node, effect: Effect, target: Node, scope: Range<Node>) -> Operator {
        let mut lists =
            [Class::FUTURE, Class::ATTESTS, Class::POSSIBILITY, Class::EVERYONE].into_iter();
        let list = (effect == Effect::Negates)
            .then_some(Class::NEGATOR)
            .or_else(|| lists.find(|&list| self.is(word, list)));
        let meaning =
            list.map_or_else(|| Meaning::Lemma(self.lemma(word).to_lowercase()), Meaning::Listed);
        let is_main = self
            .upwards(self.clause_of(target))
            .all(|above| matches!(self.words[above].relation, Root | Conjunct));
        Operator { word, effect, meaning, scope, is_main }
    }

    fn of_quantifier(&self, noun: Node, quantifier: Quantifier) -> Option<Operator> {
        let (phrase, clause) = (self.extent(noun), self.extent(self.clause_of(noun)));
        let words = || self.dependents(noun, Determiner).filter(|&word| word < noun);
        let (word, last) = (words().min()?, words().max()?);

        let (effect, end, class) = match quantifier.force {
            _ if quantifier.negates => (Effect::Negates, clause.end, Class::NEGATOR),
            _ if quantifier.is_precise => (Effect::Fixes, clause.end, Class::EXACTLY),
            Force::All => (Effect::Reverses, phrase.end, Class::EVERYONE),
            Force::Most => (Effect::Fixes, phrase.end, Class::MOST),
            Force::NearlyAll => (Effect::Fixes, phrase.end, Class::DEGREE),
            _ => return None,
        };
        Some(Operator {
            meaning: Meaning::Listed(class),
            ..self.operator(word, effect, noun, last + 1..end)
        })
    }

    fn of_word(&self, word: Node) -> Option<Operator> {
        let (is, relation) = (|class| self.is(word, class), self.words[word].relation);
        let head = self.words[word].head.unwrap_or(word);
        let after = |effect, target| {
            Some(self.operator(
                word,
                effect,
                target,
                word + 1..self.extent(target).end.max(word + 1),
            ))
        };
        let around =
            |effect, target| Some(self.operator(word, effect, target, self.extent(target)));
        let is_attribute =
            matches!(relation, Adjective | Compound) && self.words[head].tag.is_nominal();
        let is_privative = (is(Class::PRIVATIVE)
            || self.lists.class(self.form(word)).contains(Class::PRIVATIVE))
            && !is(Class::GRADABLE);
        match relation {
            Case | Marker if is(Class::NEGATOR) => after(Effect::Reverses, head),
            _ if self.is_negator(word) => after(Effect::Negates, self.clause_of(head)),
            _ if is(Class::NEGATOR) && self.words[word].tag.is_nominal() => {
                after(Effect::Negates, self.clause_of(word))
            }
            _ if is(Class::SELDOM) => after(Effect::Negates, head),
            _ if is(Class::EVERYONE) => after(Effect::Reverses, word),
            _ if is(Class::DOUBTS) => after(Effect::Reverses, word),
            Marker | Adverb if is(Class::SUPPOSITION) => after(Effect::Reverses, head),
            _ if is(Class::FOCUS) && is(Class::LIMIT) && !is_attribute => {
                after(Effect::Fixes, self.clause_of(head))
            }
            Case | Marker if is(Class::LIMIT) => after(Effect::Reverses, head),
            _ if is_attribute && is_privative => Some(Operator {
                is_main: false,
                ..self.operator(word, Effect::Suspends, head, head..head + 1)
            }),
            _ if is_attribute && self.is_rank(word) => after(Effect::Ranks, head),
            _ if is_privative && self.words[word].tag == Tag::Noun => {
                after(Effect::Suspends, word).map(|own| Operator { is_main: false, ..own })
            }
            Auxiliary if is(Class::MODAL | Class::FUTURE) => after(Effect::Suspends, head),
            Adverb if is(Class::HEDGE) => around(Effect::Suspends, head),
            Oblique | AdverbialClause if self.is_hedge(word) => around(Effect::Suspends, head),
            Conjunction if is(Class::ALTERNATIVE) => {
                let first = self.words[head].head.filter(|_| self.words[head].relation == Conjunct);
                around(Effect::Suspends, first.unwrap_or(head))
                    .map(|own| Operator { is_main: false, ..own })
            }
            _ => Some(self.operator(
                word,
                Effect::Suspends,
                word,
                self.extent(self.open_complement(word)?),
            )),
        }
    }

    /// "If" and "until" also leave open the clause that their own hangs from.
    fn of_bound(&self, word: Node) -> Option<Operator> {
        let is_bound = self.is(word, Class::SUPPOSITION | Class::LIMIT)
            && matches!(self.words[word].relation, Marker | Case | Adverb);
        let phrase = self.above(word).nth(1).filter(|_| is_bound && !self.is_scene())?;
        Some(self.operator(word, Effect::Suspends, phrase, self.extent(phrase)))
    }

    /// A word's complement, unless that is known to be so.
    fn open_complement(&self, word: Node) -> Option<Node> {
        let complement =
            self.dependent(word, Complement).or(self.dependent(word, OpenComplement))?;
        let asserts =
            Class::FACTIVE | Class::SUCCEEDS | Class::ENSURES | Class::PERCEPTION | Class::COPULA;
        let is_clause =
            self.words[complement].tag.is_verbal() || self.dependent(complement, Copula).is_some();
        // Parsers find complements wherever a comma joins two clauses, as it does in captions.
        let is_embedded = self
            .is(word, Class::REPORTS | Class::SPEECH | Class::FAILS | Class::SEEKS)
            || (word < complement && !self.is_scene());
        (is_clause && is_embedded && !self.is(word, asserts)).then_some(complement)
    }

    /// Whether a phrase is one like "according to the police" or "in theory".
    fn is_hedge(&self, node: Node) -> bool {
        let is_listed = self.is(node, Class::HEDGE | Class::FICTION) && !self.is_scene();
        (is_listed || self.is_marked(node, Case, Class::HEDGE))
            && self.bearing(node, true) == Bearing::Hedges
    }
}
