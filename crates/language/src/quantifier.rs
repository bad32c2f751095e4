//! How many of a noun a sentence is about.

use crate::tags::{Features, Tag};
use crate::tree::{Node, Relation, Tree};
use crate::value::Amount;
use crate::words::Class;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Force {
    #[default]
    Some,
    The,
    Many,
    Most,
    /// As in "nearly every".
    NearlyAll,
    All,
    /// Of a kind as a whole, as in "dogs bark".
    Generic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quantifier {
    pub force: Force,
    pub count: Option<Amount>,
    pub is_plural: bool,
    /// Whether it negates its clause: "few" is not many, and "at most ten" not more than ten.
    pub negates: bool,
    /// Whether it has a word of its own, as a bare noun's has not.
    pub is_written: bool,
    /// Whether it hints that there are others, as "some" and "two of the" do.
    pub is_partitive: bool,
    /// Whether its count is said to be "exactly" that, so that no wider claim has the same one.
    pub is_precise: bool,
    /// Stands for a word of it that says more than how many, as "another" and "a herd of" do; or 0.
    pub detail: u64,
}

impl Tree {
    /// The quantifier of a noun, written or not.
    pub(crate) fn quantifier(&self, noun: Node) -> Quantifier {
        let written = self
            .quantifiers
            .iter()
            .find_map(|&(head, quantifier)| (head == noun).then_some(quantifier));
        let quantifier = written.unwrap_or_else(|| {
            let is_definite = (self.words[noun].tag == Tag::Pronoun
                && !self.is(noun, Class::SOMEONE | Class::SOMETHING | Class::QUESTION))
                || self.words[noun].tag == Tag::Name
                || self.dependent(noun, Relation::Possessor).is_some();
            let force = match () {
                _ if self.is(noun, Class::EVERYONE)
                    || (self.is(noun, Class::ANY) && !self.licenses_any(noun)) =>
                {
                    Force::All
                }
                _ if is_definite && !self.is(noun, Class::SOMEONE) => Force::The,
                _ => Force::Some,
            };
            Quantifier { force, ..Quantifier::default() }
        });
        Quantifier { is_plural: self.has(noun, Features::PLURAL), ..quantifier }
    }

    /// Whether an "any" here means "some", as it does in a question, or after a word like "not" or "if".
    pub(crate) fn licenses_any(&self, node: Node) -> bool {
        let licensers = Class::NEGATOR
            | Class::FEW
            | Class::DOUBTS
            | Class::SUPPOSITION
            | Class::EVERY
            | Class::EVERYONE
            | Class::BEFORE
            | Class::FOCUS;
        let is_upper_bound = |before: Node| {
            self.quantifiers.iter().any(|&(noun, quantifier)| noun == before && quantifier.negates)
        };
        self.is_question()
            || (0..node).any(|before| self.is(before, licensers) || is_upper_bound(before))
    }
}
