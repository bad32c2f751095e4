//! Putting premises together, by what the text says that something is.

use entaildb_language::graph::{Id, Kind, Role};
use entaildb_language::quantifier::Force;

use super::clauses::Sides;
use super::{Basis, Pair, Prover, Step, quantifiers};

impl Prover<'_, '_, '_> {
    /// "Every dog barks" gives "Rex barks", and that gives "a dog barks", if the text says that Rex is a dog.
    pub(super) fn combined(&mut self, pair: Pair, duals: [bool; 2]) -> Option<Step> {
        let (said, claimed) =
            (self.graph[pair.given].quantifier?, self.graph[pair.wanted].quantifier?);
        // From outside a negation, "all" is the "some" within it, and only a definite noun is itself.
        let (member, class) = match (said.force, claimed.force, duals) {
            (Force::All, Force::The | Force::All, [false, false])
            | (Force::All, Force::The, [false, true]) => (pair.wanted, pair.given),
            (Force::The, Force::All, [true, true]) | (Force::The, Force::Some, [_, false]) => {
                (pair.given, pair.wanted)
            }
            (Force::The, Force::The, _) if !pair.backward && !duals[0] => (pair.given, pair.wanted),
            (Force::The, Force::The, [true, true]) => (pair.wanted, pair.given),
            _ => return None,
        };
        let descriptions = self.facts.descriptions(self.graph, member, self.window);
        let attempts = descriptions
            .into_iter()
            .filter(|_| self.graph[class].kind == Kind::Noun)
            .collect::<Vec<_>>();
        attempts
            .into_iter()
            .filter_map(|fact| self.by_description(pair, fact, member, class))
            .reduce(Step::cheaper)
    }

    /// That a fact makes `member` one of `class`.
    fn by_description(&mut self, pair: Pair, fact: Id, member: Id, class: Id) -> Option<Step> {
        let (graph, subject) = (self.graph, self.graph[fact].edge(&Role::Subj)?.to);
        let (is, wanted) = (graph[fact].quantifier?, graph[class].quantifier?);
        if wanted.force != Force::All && quantifiers::of_predicates(is, wanted, false).is_some() {
            return None;
        }
        let forward = |given, wanted| Pair { given, wanted, backward: false };
        let mut step = Step::new(pair, Basis::Arguments);
        let is_member = self.argument(forward(subject, member), [false; 2]);
        // "A dog is a pet" is about another dog than "the dog".
        if !self.holds(is_member)
            || !graph[subject]
                .quantifier
                .is_some_and(|quantifier| matches!(quantifier.force, Force::The | Force::All))
        {
            return None;
        }
        self.add(&mut step, is_member);
        let mut sides = Sides::of(&graph[fact], &graph[class]);
        sides.given.retain(|edge| edge.role != Role::Subj);
        let is_class = self.words(forward(fact, class), sides);
        self.add_new(&mut step, is_class);
        Some(step)
    }
}
