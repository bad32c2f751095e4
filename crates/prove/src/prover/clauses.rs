//! Comparing two phrases apart from their quantifiers: for clauses, their polarity and their tense.

use entaildb_language::graph::{Edge, Kind, Phrase, Predication, Role};
use entaildb_language::tense::Tense;
use entaildb_language::words::Class;

use super::edges::Terms;
use super::{Basis, Doubt, Level, Pair, Prover, Step, StepId};

/// The edges on each side of a step.
#[derive(Clone)]
pub struct Sides<'e> {
    pub given: Vec<&'e Edge>,
    pub wanted: Vec<&'e Edge>,
}

impl<'e> Sides<'e> {
    pub fn of(given: &'e Phrase, wanted: &'e Phrase) -> Self {
        Sides { given: given.edges.iter().collect(), wanted: wanted.stated().collect() }
    }

    pub fn retaining(mut self, keep: impl Fn(&Edge) -> bool) -> Self {
        self.given.retain(|edge| keep(edge));
        self.wanted.retain(|edge| keep(edge));
        self
    }
}

/// Whether one clause's time gives another's. A rule that tells of a result may end in the present.
fn is_in_time(given: &Phrase, wanted: &Phrase, is_result: bool) -> bool {
    let (Some(said), Some(claimed)) = (&given.predication, &wanted.predication) else {
        return true;
    };
    let is_state = wanted.kind != Kind::Verb || wanted.class.contains(Class::STATE);
    let is_event =
        given.kind == Kind::Verb && !given.class.intersects(Class::STATE | Class::PASSING);
    let may_be_over = given.class.contains(Class::ENDING) && !wanted.is_negated();
    let is_same_time = match (said.tense, claimed.tense) {
        (a, b) if a == b => true,
        (Tense::Command, _) | (_, Tense::Command) => false,
        (Tense::Future, Tense::Unstated) | (Tense::Unstated, Tense::Future) => false,
        (Tense::Unstated, _) | (_, Tense::Unstated) => true,
        (Tense::Past, Tense::Present) => {
            (is_result && is_state && is_event && !said.is_ongoing && !may_be_over)
                || (wanted.kind == Kind::Existence && given.class.contains(Class::PERCEPTION))
        }
        // Who is the author of a book wrote it.
        (Tense::Present, Tense::Past) => {
            is_result && given.kind != Kind::Verb && wanted.kind == Kind::Verb
        }
        _ => false,
    };
    // Who was crossing the street may not have crossed it.
    let is_unfinished = said.is_ongoing
        && !claimed.is_ongoing
        && claimed.tense == Tense::Past
        && wanted.kind == Kind::Verb
        && wanted.edge(&Role::Obj).is_some();
    is_same_time && !is_unfinished
}

impl Prover<'_, '_, '_> {
    /// That one phrase says all that another does, their quantifiers aside.
    pub(super) fn content(&mut self, pair: Pair) -> StepId {
        self.remembered(pair, Level::Content, |prover| {
            let (given, wanted) = (&prover.graph[pair.given], &prover.graph[pair.wanted]);
            if given.wording != 0 && given.wording == wanted.wording {
                return Step::new(pair, Basis::SameWords);
            }
            let step = match (given.is_negated(), wanted.is_negated()) {
                (false, false) => prover.affirmed(pair, Sides::of(given, wanted)),
                (true, true) => prover.both_denied(pair),
                (false, true) => prover.ruled_out(pair),
                (true, false) => prover.against(pair),
            };
            prover.with_rewrites(pair, step)
        })
    }

    /// Two phrases as if neither were negated.
    pub(super) fn affirmed(&mut self, pair: Pair, sides: Sides<'_>) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let mut step = self.words(pair, sides);
        let is_result = matches!(&step.basis, Basis::Link { link, .. } if !link.kept.adjuncts);
        self.check_time(&mut step, is_result);
        let gaps = [given, wanted].map(|phrase| {
            phrase
                .predication
                .as_ref()
                .and_then(|said: &Predication| said.gap.as_ref())
                .filter(|_| phrase.kind == Kind::Verb)
        });
        if let [Some(given), Some(wanted)] = gaps
            && given != wanted
        {
            self.doubt(&mut step, Doubt::Swapped);
        }
        step
    }

    pub(super) fn check_time(&self, step: &mut Step, is_result: bool) {
        let (given, wanted) = (&self.graph[step.pair.given], &self.graph[step.pair.wanted]);
        let tense = |phrase: &Phrase| phrase.predication.as_ref().map(|said| said.tense);
        // What a sentence in the present only implies to be there need not have been there.
        let is_only_now = tense(given) == Some(Tense::Unstated)
            && tense(wanted) == Some(Tense::Past)
            && (given.kind != Kind::Verb || wanted.kind == Kind::Existence)
            && tense(&self.graph[self.graph.sentences[given.sentence].root])
                == Some(Tense::Present);
        if is_only_now || !is_in_time(given, wanted, is_result) {
            self.doubt(step, Doubt::Tense);
        }
    }

    /// Who does not sleep does not snore. What stands outside the negation keeps its direction.
    fn both_denied(&mut self, pair: Pair) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let inside = self
            .affirmed(pair.reversed(), Sides::of(wanted, given).retaining(|edge| !edge.is_outer));
        let inside = self.with_contrapositives(pair.reversed(), inside);
        let mut step = Step::new(pair, Basis::Parts);
        self.add_new(&mut step, inside);
        self.match_edges(
            &mut step,
            &Sides::of(given, wanted).retaining(|edge| edge.is_outer),
            Terms::default(),
        );
        step
    }

    /// Two clauses of which only one is negated.
    pub(super) fn against(&mut self, pair: Pair) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let mut step = self.words(pair, Sides::of(given, wanted));
        self.doubt(&mut step, Doubt::Polarity);
        step
    }
}
