//! Comparing two arguments: their coordinations, their quantifiers, and what they stand for.

use entaildb_language::graph::{Direction, Id, Kind, Phrase};
use entaildb_language::quantifier::Force;
use entaildb_language::value::Amount;
use entaildb_language::words::Class;

use super::edges::assign;
use super::quantifiers::{self, Setting, Slot};
use super::{Basis, Doubt, Level, Pair, Prover, Step, StepId};

/// What a coordination comes to. From outside a negation, "and" is "or".
fn connective(phrase: &Phrase, is_dual: bool) -> Option<Kind> {
    match (phrase.kind, is_dual) {
        (Kind::And, false) | (Kind::Or, true) => Some(Kind::And),
        (Kind::Or, false) | (Kind::And, true) => Some(Kind::Or),
        (Kind::Group, _) => Some(Kind::Group),
        _ => None,
    }
}

impl Prover<'_, '_, '_> {
    /// That one argument entails another. `duals` says which stand outside a negation.
    pub(super) fn argument(&mut self, pair: Pair, duals: [bool; 2]) -> StepId {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        if !given.is_coordination()
            && !wanted.is_coordination()
            && (given.quantifier.is_none()
                || wanted.quantifier.is_none()
                || given.predication.is_some()
                || wanted.predication.is_some())
        {
            return self.content(pair);
        }
        self.remembered(pair, Level::Argument(duals), |prover| {
            let of_given =
                |prover: &mut Self, part| prover.argument(pair.with(part, pair.wanted), duals);
            let of_wanted =
                |prover: &mut Self, part| prover.argument(pair.with(pair.given, part), duals);
            let parts = |phrase: &'_ Phrase| {
                phrase.edges.iter().map(|edge| edge.to).collect::<Vec<_>>().into_iter()
            };
            match (connective(given, duals[0]), connective(wanted, duals[1])) {
                (Some(_), None) if wanted.is_asked && wanted.kind == Kind::Thing => {
                    prover.all(pair, parts(given), of_given)
                }
                (Some(Kind::Group), Some(Kind::Group | Kind::And))
                | (Some(Kind::And), Some(Kind::Group)) => prover.together(pair, duals),
                (Some(Kind::Or), _) => prover.all(pair, parts(given), of_given),
                (Some(Kind::And), Some(Kind::And)) if !duals[1] => {
                    prover.each_by_another(pair, duals)
                }
                (_, Some(Kind::And | Kind::Group)) => {
                    let mut step = prover.all(pair, parts(wanted), of_wanted);
                    // One woman is not a woman and a person.
                    let is_one =
                        given.quantifier.is_some_and(|quantifier| quantifier.force != Force::All)
                            && !duals[1]
                            && given.predication.is_none();
                    if is_one || wanted.kind == Kind::Group {
                        prover.doubt(&mut step, Doubt::Number);
                    }
                    step
                }
                (Some(Kind::And), Some(_)) => {
                    let by_given = prover.one_of(pair, pair.given, Basis::LeftOut, of_given);
                    by_given.cheaper(prover.one_of(pair, pair.wanted, Basis::Unmatched, of_wanted))
                }
                (_, Some(_)) => prover.one_of(pair, pair.wanted, Basis::Unmatched, of_wanted),
                (Some(kind), None) => {
                    let mut step = prover.one_of(pair, pair.given, Basis::LeftOut, of_given);
                    if kind == Kind::Group {
                        prover.doubt(&mut step, Doubt::Dropped);
                    }
                    prover.head_count(pair, duals).into_iter().fold(step, Step::cheaper)
                }
                (None, None) => prover.noun_phrases(pair, duals),
            }
        })
    }

    /// Two coordinations that count only as wholes, and so in their order.
    fn together(&mut self, pair: Pair, duals: [bool; 2]) -> Step {
        let (given, wanted) = (&self.graph[pair.given].edges, &self.graph[pair.wanted].edges);
        let mut step = self.all(pair, given.iter().zip(wanted), |prover, (said, claimed)| {
            prover.argument(pair.with(said.to, claimed.to), duals)
        });
        if given.len() != wanted.len() {
            self.doubt(&mut step, Doubt::Dropped);
        }
        step
    }

    fn each_by_another(&mut self, pair: Pair, duals: [bool; 2]) -> Step {
        let (given, wanted) = (&self.graph[pair.given].edges, &self.graph[pair.wanted].edges);
        let matches: Vec<Vec<_>> = wanted
            .iter()
            .map(|claimed| {
                given
                    .iter()
                    .map(|said| self.argument(pair.with(said.to, claimed.to), duals))
                    .collect()
            })
            .collect();
        let missing: Vec<_> = wanted
            .iter()
            .map(|claimed| self.unmatched(pair.with(pair.given, claimed.to)))
            .collect();
        let chosen = assign(wanted.len(), given.len(), |row, column| {
            column.map_or(missing[row].cost, |column| self.steps[matches[row][column]].cost)
        });
        let mut step = Step::new(pair, Basis::Parts);
        for ((column, matches), missing) in chosen.iter().zip(&matches).zip(missing) {
            match column {
                Some(column) => self.add(&mut step, matches[*column]),
                None => self.add_new(&mut step, missing),
            }
        }
        for (_, said) in
            given.iter().enumerate().filter(|&(column, _)| !chosen.contains(&Some(column)))
        {
            self.add_new(&mut step, Step::new(pair.with(said.to, pair.wanted), Basis::LeftOut));
        }
        step
    }

    /// A man and a woman are two people.
    fn head_count(&mut self, pair: Pair, duals: [bool; 2]) -> Option<Step> {
        let (graph, given) = (self.graph, &self.graph[pair.given]);
        let wanted = graph[pair.wanted].quantifier.filter(|quantifier| {
            matches!(quantifier.force, Force::Some | Force::The)
                && duals == [false; 2]
                && !pair.backward
        })?;
        let size = |part: Id| {
            let quantifier = graph[part]
                .quantifier
                .filter(|quantifier| matches!(quantifier.force, Force::Some | Force::The))?;
            Some(quantifier.count.map_or(
                if quantifier.is_plural { f64::INFINITY } else { 1.0 },
                |count| {
                    if count.low() == count.high() { count.number } else { f64::INFINITY }
                },
            ))
        };
        let total = given.edges.iter().map(|edge| size(edge.to)).sum::<Option<f64>>()?;
        let is_as_many = wanted.count.map_or(wanted.is_plural, |count| {
            total.is_finite() && Amount::exactly(total).entails(count)
        });
        is_as_many.then(|| Step {
            basis: Basis::Arguments,
            ..self.all(pair, given.edges.iter(), |prover, edge| {
                prover.content(pair.with(edge.to, pair.wanted))
            })
        })
    }

    fn noun_phrases(&mut self, pair: Pair, duals: [bool; 2]) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let mut best = self.quantified(pair, duals);
        if best.cost == 0.0 {
            return best;
        }
        let is_definite = |id: &Id| {
            self.graph[*id].quantifier.is_some_and(|quantifier| quantifier.force == Force::The)
        };
        let aliases = [
            given.alias.map(|alias| pair.with(alias, pair.wanted)),
            wanted
                .alias
                .filter(is_definite)
                .filter(|_| wanted.kind != Kind::Noun)
                .map(|alias| pair.with(pair.given, alias)),
        ];
        for other in aliases.into_iter().flatten() {
            // Whoever "he" is, he is one man, and a negation is not about any other.
            if given.kind == Kind::Noun && !pair.backward
                || is_definite(&other.given)
                || !pair.backward && duals == [false; 2]
            {
                let (below, mut step) =
                    (self.argument(other, duals), Step::new(pair, Basis::Arguments));
                self.add(&mut step, below);
                best = best.cheaper(step);
            }
        }
        // "Their ears" are the same ears, whether they are called dogs or animals.
        if let (Some(said), Some(claimed), Kind::Pronoun(_), true) = (
            given.alias,
            wanted.alias,
            wanted.kind,
            given.word == wanted.word && !self.window.is_own_text,
        ) {
            let (there, back) = (
                self.content(pair.with(said, claimed)),
                self.content(pair.with(said, claimed).reversed()),
            );
            best = if self.holds(there) || self.holds(back) {
                Step::new(pair, Basis::Arguments)
            } else {
                best
            };
        }
        if best.is_doubtful {
            self.combined(pair, duals).into_iter().fold(best, Step::cheaper)
        } else {
            best
        }
    }

    fn quantified(&mut self, pair: Pair, duals: [bool; 2]) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let slot = |phrase: &Phrase, is_dual| Slot {
            quantifier: phrase.quantifier.unwrap_or_default(),
            is_dual,
        };
        let is_scene = self.graph.is_in_scene(if pair.backward { pair.wanted } else { pair.given });
        let setting = Setting { backward: pair.backward, is_scene, is_refuting: self.is_refuting };
        let are_same_words = given.wording != 0 && given.wording == wanted.wording;
        let (mut doubt, direction) = match wanted.is_asked {
            true if duals[1] && !pair.backward => (
                given
                    .quantifier
                    .is_some_and(|quantifier| quantifier.force != Force::The)
                    .then_some(Doubt::Quantifier),
                Direction::Up,
            ),
            _ if given.is_asked => (None, Direction::Down),
            // Taggers differ on whether "Vantage Foods" is plural.
            _ if are_same_words && given.kind == Kind::Name && wanted.kind == Kind::Name => {
                (None, Direction::Up)
            }
            _ => quantifiers::compare(slot(given, duals[0]), slot(wanted, duals[1]), setting),
        };
        if wanted.is_asked
            && wanted.class.contains(Class::ASKS_MANNER)
            && given.quantifier.is_none_or(|quantifier| quantifier.count.is_none())
        {
            doubt = Some(Doubt::Quantifier);
        }
        // That the same words are about a kind in one place and some of it in another counts for little.
        if are_same_words && doubt == Some(Doubt::Quantifier) && duals == [false; 2] {
            doubt = Some(Doubt::Number);
        }
        let mut step = Step::new(pair, Basis::Arguments);
        let first = self.content(if direction == Direction::Down { pair.reversed() } else { pair });
        self.add(&mut step, first);
        if direction == Direction::Both && !step.is_doubtful {
            let back = self.content(pair.reversed());
            doubt = doubt.or((!self.holds(back)).then_some(Doubt::Widened));
        }
        doubt.into_iter().for_each(|doubt| self.doubt(&mut step, doubt));
        step
    }
}
