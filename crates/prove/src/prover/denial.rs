//! Proving that something is not so, from an opposite or from another value. Both need the same event.

use std::cmp::Ordering;
use std::sync::Arc;

use entaildb_language::graph::{Edge, Kind, Need, Phrase, Role};
use entaildb_language::quantifier::Force;
use entaildb_language::tense::Tense;
use entaildb_language::value::Value;
use entaildb_language::words::Class;

use super::clauses::Sides;
use super::edges::Terms;
use super::{Basis, Pair, Prover, Step};

impl Prover<'_, '_, '_> {
    /// A clause that is so, against one that is denied.
    pub(super) fn ruled_out(&mut self, pair: Pair) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let mut attempts: Vec<_> = self.by_heads(pair).into_iter().collect();
        for (said, claimed) in
            given.stated().flat_map(|said| wanted.stated().map(move |claimed| (said, claimed)))
        {
            attempts.extend(self.by_edges(pair, said, claimed));
        }
        let against = self.against(pair);
        attempts.into_iter().fold(against, Step::cheaper)
    }

    /// One man may sit while another stands.
    pub fn is_about_one(&self, clause: &Phrase) -> bool {
        let is_definite = |edge: &Edge| {
            self.graph[edge.to]
                .quantifier
                .is_some_and(|quantifier| matches!(quantifier.force, Force::The | Force::Generic))
        };
        clause.edge(&Role::Subj).or(clause.edge(&Role::Obj)).is_some_and(is_definite)
    }

    /// The step for two words that cannot both hold of one thing.
    fn opposed(&mut self, pair: Pair) -> Option<Step> {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        if let (Kind::Value(said), Kind::Value(claimed)) = (given.kind, wanted.kind) {
            return said.excludes(claimed).then(|| Step::new(pair, Basis::Words));
        }
        let (from, word) = (self.entry(pair.given), self.entry(pair.wanted).senses[0].key);
        let related = from.senses[0].related(&self.recognizer.lexicon);
        let link = related
            .denies(word)
            .filter(|_| given.degree == wanted.degree && given.kind != Kind::Name)?;
        // What rose in May may fall in June, and who buys a car may sell it.
        let is_at_one_time = given.kind != Kind::Verb
            || given.edges.iter().any(|edge| edge.is_time)
            || given
                .predication
                .as_ref()
                .is_some_and(|said| said.is_ongoing && said.tense != Tense::Past);
        let mut step = Step::new(
            pair,
            Basis::Link { related: Arc::clone(related), word, negated: true, link },
        );
        self.pay_for(&mut step, link);
        (is_at_one_time || !link.is_lexical).then_some(step)
    }

    fn by_heads(&mut self, pair: Pair) -> Option<Step> {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let mut step =
            self.opposed(pair).filter(|_| self.is_about_one(given) && self.is_about_one(wanted))?;
        // A rule of the user's own says what it keeps, and may tell of a result.
        let is_result = matches!(&step.basis, Basis::Link { link, .. } if !link.kept.adjuncts);
        let is_definite = |edge: &&Edge| {
            self.graph[edge.to].quantifier.is_none_or(|quantifier| quantifier.force == Force::The)
        };
        if !wanted.stated().filter(|edge| edge.role == Role::Obj).all(|edge| is_definite(&edge)) {
            return None;
        }
        self.match_edges(&mut step, &Sides::of(given, wanted), Terms { is_rigid: true });
        self.check_time(&mut step, is_result);
        Some(step)
    }

    /// The same event, but for two arguments that exclude each other.
    fn by_edges(&mut self, pair: Pair, said: &Edge, claimed: &Edge) -> Option<Step> {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let (inner, [a, b]) =
            (pair.with(said.to, claimed.to), [said, claimed].map(|edge| &self.graph[edge.to]));
        let is_same_role = said.role == claimed.role
            || (said.is_time
                && claimed.is_time
                && said.role.is(Class::WITHIN)
                && claimed.role.is(Class::WITHIN));
        if !is_same_role
            || claimed.is_dual
            || said.role.is(Class::BEFORE | Class::AFTER | Class::NEGATOR)
            || !(said.role == Role::Subj || self.is_about_one(given))
        {
            return None;
        }
        let counts = [a, b].map(|phrase| {
            phrase.quantifier.and_then(|quantifier| quantifier.count).map(Value::Amount)
        });
        let (mut clash, order) = match (a.kind, b.kind, counts) {
            (_, _, [Some(own), Some(other)]) => {
                let order = own.order(other)?;
                let mut step =
                    self.all(inner, [inner, inner.reversed()].into_iter(), Self::content);
                step.basis = Basis::Arguments;
                (step, Some(order))
            }
            // The number of "type 1" names another thing, and most things can happen on two days.
            (Kind::Value(_), Kind::Value(_), _)
                if given.kind == Kind::Noun
                    || (said.is_time && !given.class.contains(Class::ONCE)) =>
            {
                return None;
            }
            (Kind::Value(own), Kind::Value(other), _) => (
                self.opposed(inner)?,
                if said.is_time { Some(Ordering::Greater) } else { own.order(other) },
            ),
            (Kind::Quality, Kind::Quality, _)
                if given.kind == Kind::Noun && said.role == Role::Modifier =>
            {
                (self.opposed(inner)?, Some(Ordering::Greater))
            }
            _ => return None,
        };
        if counts[0].is_none() {
            self.match_edges(&mut clash, &Sides::of(a, b), Terms { is_rigid: true });
        }
        // That 14 died on Monday shows that not 4 died, but not that 20 did not.
        let sides =
            Sides::of(given, wanted).retaining(|edge| edge.to != said.to && edge.to != claimed.to);
        let is_same_event = order == Some(Ordering::Greater)
            || sides.given.iter().filter(|edge| edge.need != Need::Implied).count()
                == sides.wanted.len();
        let mut step = self.affirmed(pair, sides);
        self.add_new(&mut step, clash);
        is_same_event.then_some(step)
    }
}
