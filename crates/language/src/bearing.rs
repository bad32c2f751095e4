//! What a modifier does to the claim that it is part of. Whatever is not known to be harmless counts.

use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::value::Value;
use crate::words::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    /// It says nothing, as "indeed" does.
    Empty,
    /// It may be left out, as "in Paris" may.
    Plain,
    /// It may be left out, and stands outside any negation, as "because it rained" does.
    Aside,
    /// It cannot be left out, as "for adults" cannot after "safe".
    Restricts,
    /// Nor may anything beside it change, as after "only" and "rarely".
    Limits,
    /// It picks one of all that its phrase describes, as "tallest" does.
    Ranks,
    /// The clause is not asserted without it, as with "may", "if" and "reportedly".
    Hedges,
}

impl Tree {
    /// Whether a word is a mark with no meaning of its own.
    pub(crate) fn is_punctuation(&self, node: Node) -> bool {
        let word = &self.words[node];
        (word.tag == Tag::Punctuation || word.relation == Punctuation)
            && !self.form(node).contains(|c: char| c.is_alphanumeric() || "%$€£<>≠=+".contains(c))
    }

    /// The prepositions of a noun, or the conjunctions of a clause, in lower case.
    pub(crate) fn marker(&self, node: Node) -> String {
        let is_marker = |&child: &Node| match self.words[child].relation {
            Case | Marker => true,
            Adverb => {
                self.words[node].relation == AdverbialClause
                    && self.is(child, Class::QUESTION | Class::SUPPOSITION)
            }
            _ => false,
        };
        let words = self.children(node).filter(is_marker).flat_map(|marker| self.group(marker));
        words.map(|word| self.form(word).to_lowercase()).collect::<Vec<_>>().join(" ")
    }

    /// Whether a phrase names a time.
    pub(crate) fn is_time(&self, node: Node) -> bool {
        matches!(self.value(node), Some(Value::Date(_) | Value::Time { .. }))
            || self.is(node, Class::DATE)
    }

    /// Whether an adjective or a noun picks one of many.
    pub(crate) fn is_rank(&self, node: Node) -> bool {
        let is_superlative = |word: Node| {
            self.words[word].features.intersects(Features::SUPERLATIVE | Features::ORDINAL)
        };
        let is_ordinal = self.form(node).starts_with(|c: char| c.is_ascii_digit())
            && ["st", "nd", "rd", "th"].iter().any(|ending| self.form(node).ends_with(ending));
        (self.is(node, Class::RANK) && self.words[node].tag != Tag::Noun)
            || is_ordinal
            || is_superlative(node)
            || self.dependents(node, Adverb).any(is_superlative)
    }

    /// What a word, with all below it, does to its head.
    pub(crate) fn bearing(&self, node: Node, is_of_clause: bool) -> Bearing {
        let (word, head) = (&self.words[node], self.words[node].head.unwrap_or(node));
        let unknown = if is_of_clause { Bearing::Hedges } else { Bearing::Limits };
        match word.relation {
            _ if self.is_punctuation(node) && self.children(node).next().is_none() => {
                Bearing::Empty
            }
            Expletive => Bearing::Empty,
            Adverb | Determiner
                if word.class.contains(Class::FILLER)
                    && self.children(node).all(|child| self.words[child].is_absorbed) =>
            {
                Bearing::Empty
            }
            Adjective if word.class.contains(Class::FILLER) => Bearing::Empty,
            Auxiliary | PassiveAuxiliary | Copula => self.bearing_of_auxiliary(node),
            Adverb => self.bearing_of_adverb(node, head, is_of_clause),
            Oblique | IndirectObject | Agent => self.bearing_of_oblique(node, head),
            AdverbialClause => self.bearing_of_clause(node),
            Adjective | Compound | Number | Possessor => self.bearing_of_attribute(node, head),
            RelativeClause | NounClause | Apposition if self.words[head].tag.is_nominal() => {
                if self.is(node, Class::PRIVATIVE) { Bearing::Restricts } else { Bearing::Plain }
            }
            Object | Complement | OpenComplement | Particle => Bearing::Restricts,
            _ => unknown,
        }
    }

    fn bearing_of_auxiliary(&self, node: Node) -> Bearing {
        match () {
            _ if self.has(node, Features::UNREAL) && !self.is(node, Class::EMPTY_VERB) => {
                Bearing::Hedges
            }
            _ if self.is(node, Class::MODAL) => Bearing::Hedges,
            _ if self.is(
                node,
                Class::COPULA
                    | Class::EMPTY_VERB
                    | Class::PERFECT
                    | Class::PASSIVE
                    | Class::FUTURE
                    | Class::EXISTS,
            ) =>
            {
                Bearing::Empty
            }
            _ if self.is_english && !matches!(self.form(node), "'s" | "’s") => Bearing::Hedges,
            // Its features have given the tense, and no list says more.
            _ if self.is_english || self.words[node].features.intersects(Features::FINITE) => {
                Bearing::Empty
            }
            _ => Bearing::Restricts,
        }
    }

    fn bearing_of_adverb(&self, node: Node, head: Node, is_of_clause: bool) -> Bearing {
        let is_set_off = node > 0 && self.form(node - 1) == ",";
        let is_qualified = self.children(node).any(|child| {
            self.words[child].relation == Adverb && self.bearing(child, false) > Bearing::Aside
                || self.is_negator(child)
        });
        let is_of_verb = self.words[head].tag.is_verbal();
        let is_beside_adjective = !is_of_verb && node + 1 == head;
        match () {
            _ if self.is(node, Class::HEDGE) && is_of_clause => Bearing::Hedges,
            _ if self.is(node, Class::HEDGE | Class::LIMIT)
                || is_qualified
                || self.has(node, Features::COMPARATIVE) && !self.is(node, Class::PLAIN_ADVERB)
                || self.has(node, Features::SUPERLATIVE) =>
            {
                Bearing::Limits
            }
            _ if self.is(node, Class::INTENSIFIER) && !is_of_verb => Bearing::Plain,
            _ if self.is(node, Class::PLAIN_ADVERB)
                && (is_of_verb
                    || !self.words[head].tag.is_verbal()
                        && (node > head || !is_beside_adjective || self.is(node, Class::TIME))) =>
            {
                Bearing::Plain
            }
            _ if self.is_english
                && is_of_verb
                && node > head
                && !is_set_off
                && self.form(node).ends_with("ly") =>
            {
                Bearing::Plain
            }
            _ if is_of_clause && !is_beside_adjective && (node < head || is_set_off) => {
                Bearing::Hedges
            }
            _ => Bearing::Limits,
        }
    }

    fn bearing_of_oblique(&self, node: Node, head: Node) -> Bearing {
        let (marker, head_tag) = (self.marker(node), self.words[head].tag);
        let class = self.lists.class(&marker);
        let is_fronted = node < head && self.own_subject(head).is_some();
        let is_limited = self.dependents(node, Adverb).any(|adverb| self.is(adverb, Class::LIMIT));
        match () {
            _ if self.dependents(node, Case).any(|case| self.is(case, Class::HEDGE)) => {
                Bearing::Hedges
            }
            _ if (self.is(node, Class::HEDGE) || is_fronted && self.is(node, Class::FICTION))
                && class.intersects(Class::PLACE)
                && !head_tag.is_nominal() =>
            {
                Bearing::Hedges
            }
            _ if class.intersects(Class::LIMIT | Class::COMPARISON) || is_limited => {
                Bearing::Limits
            }
            _ if class.contains(Class::REASON) => Bearing::Aside,
            _ if self.is_time(node)
                && (marker.is_empty() || class.contains(Class::PLAIN_PREPOSITION)) =>
            {
                Bearing::Plain
            }
            // To be 30 years old is not to be old, and to be safe for adults is not to be safe.
            _ if head_tag == Tag::Adjective || self.value(head).is_some() => Bearing::Restricts,
            // The Bank of America is not the Bank.
            _ if head_tag == Tag::Name
                && self.words[node].tag == Tag::Name
                && !class.intersects(Class::WITHIN | Class::WITH | Class::NEAR) =>
            {
                Bearing::Restricts
            }
            _ if class.contains(Class::PLAIN_PREPOSITION) => Bearing::Plain,
            _ if marker.is_empty()
                && head_tag.is_verbal()
                && (self.words[node].tag == Tag::Number || self.has(node, Features::REFLEXIVE)) =>
            {
                Bearing::Plain
            }
            _ if is_fronted => Bearing::Hedges,
            _ => Bearing::Restricts,
        }
    }

    fn bearing_of_clause(&self, node: Node) -> Bearing {
        let marker = self.marker(node);
        let class = self.lists.class(&marker);
        let is_limited = self.dependents(node, Adverb).any(|adverb| {
            self.is(adverb, Class::LIMIT) && self.children(node).next() == Some(adverb)
        });
        let is_of_adjective =
            self.words[node].head.is_some_and(|head| self.words[head].tag == Tag::Adjective);
        match () {
            _ if self.is(node, Class::HEDGE) || class.contains(Class::SUPPOSITION) => {
                Bearing::Hedges
            }
            _ if class.intersects(Class::LIMIT | Class::COMPARISON) || is_limited => {
                Bearing::Limits
            }
            _ if class.contains(Class::BACKGROUND) => Bearing::Aside,
            // "As the report claims" is a source, and "as she spoke" a time.
            _ if self.is(node, Class::SPEECH | Class::REPORTS)
                && self.has(node, Features::FINITE)
                && self
                    .dependent(node, Object)
                    .or(self.dependent(node, Complement))
                    .or(self.dependent(node, OpenComplement))
                    .is_none() =>
            {
                Bearing::Hedges
            }
            _ if class.contains(Class::SUBORDINATOR) && is_of_adjective => Bearing::Restricts,
            _ if class.contains(Class::SUBORDINATOR) => Bearing::Plain,
            _ if self.is_english
                && marker.is_empty()
                && self.has(node, Features::PARTICIPLE)
                && self.own_subject(node).is_none() =>
            {
                Bearing::Plain
            }
            _ => Bearing::Hedges,
        }
    }

    fn bearing_of_attribute(&self, node: Node, head: Node) -> Bearing {
        let word = &self.words[node];
        let is_in_name = self.is_capitalised(head)
            && head > 0
            && (self.is_capitalised(node) || self.words[head].tag == Tag::Name)
            && !(word.relation == Compound && word.tag == Tag::Noun && !self.is_capitalised(node));
        // In "Ann ordered tea and Bob coffee", Bob is no kind of coffee.
        let may_be_gapped = word.relation == Compound
            && word.tag == Tag::Name
            && self.words[head].relation == Conjunct
            && !self.quantifier(head).is_written;
        // "Little" is a size, unless it stands alone before a mass noun.
        let is_size = self.is(node, Class::GRADABLE)
            && (self.quantifier(head).is_written
                || self.has(head, Features::PLURAL)
                || self.dependent(head, Possessor).is_some());
        match () {
            _ if word.relation == Possessor && self.words[head].tag != Tag::Name => Bearing::Plain,
            _ if self.conjuncts(node).any(|conjunct| {
                self.is(conjunct, Class::PRIVATIVE)
                    || self.lists.class(self.form(conjunct)).contains(Class::PRIVATIVE)
            }) && !is_size =>
            {
                Bearing::Limits
            }
            _ if self.is_rank(node) => Bearing::Ranks,
            _ if is_in_name
                || may_be_gapped
                || self.value(head).is_some()
                || word.tag == Tag::Number
                    && (node > head
                        || word.relation == Number
                            && self.has(head, Features::PLURAL)
                            && !self.quantifier(head).is_written) =>
            {
                Bearing::Restricts
            }
            _ if self.words[head].tag.is_nominal() => Bearing::Plain,
            _ => Bearing::Restricts,
        }
    }
}
