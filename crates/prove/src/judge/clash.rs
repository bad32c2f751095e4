//! What the prover's nearest attempt shows that no judge can mend.

use entaildb_language::graph::{Id, Kind, Role};
use entaildb_language::tense::Tense;
use entaildb_language::tree::Relation::{Agent, Object, PassiveSubject, Subject};
use entaildb_language::value::Value;

use super::bars::Bar;
use crate::prover::{Basis, Doubt, Prover, Step, StepId};

/// Whether a doubt is about what words mean, which the judge may know better.
fn is_about_words(doubt: &Doubt) -> bool {
    matches!(doubt, Doubt::Unrelated | Doubt::Akin | Doubt::Unlikely | Doubt::RareSense)
}

impl Prover<'_, '_, '_> {
    /// What an attempt has against asking the judge. Where the question runs backward, a phrase that
    /// could not be widened may yet be narrowed.
    pub(super) fn bar(&self, attempt: StepId, is_backward: bool) -> Option<Bar> {
        let steps = self.walk(attempt);
        let is_doubtful = steps.iter().any(|step| {
            self.is_other_form(step)
                || self.is_over(step)
                || self.has_other_doer(step)
                || self.swaps(step) > 1
        });
        if steps.iter().any(|step| self.is_clash(step)) {
            Some(Bar::Clash("the text has another value or participant there".into()))
        } else if is_doubtful {
            Some(Bar::Doubt("the text has other roles or another time there".into()))
        } else {
            (!is_backward && self.lacks_no_words(attempt))
                .then(|| Bar::Doubt("the rules lack no word here".into()))
        }
    }

    fn below<'s>(&'s self, step: &'s Step) -> impl Iterator<Item = &'s Step> {
        step.below.iter().map(|&below| &self.steps[below])
    }

    fn swaps(&self, step: &Step) -> usize {
        self.below(step).filter(|below| below.doubts.contains(&Doubt::Swapped)).count()
    }

    fn is_clash(&self, step: &Step) -> bool {
        let is_same_event = !matches!(step.basis, Basis::Parts | Basis::LeftOut | Basis::Unmatched)
            && !step.doubts.iter().any(is_about_words);
        step.doubts.contains(&Doubt::Values)
            || is_same_event
                && (self.has_stranger(step)
                    || self.below(step).any(|below| self.is_misplaced(below)))
    }

    /// Whether the attempt matched every word, and failed only on what may be left out or taken as said.
    fn lacks_no_words(&self, attempt: StepId) -> bool {
        let is_gap = |doubt: &Doubt| {
            is_about_words(doubt)
                || matches!(doubt, Doubt::Missing | Doubt::Role | Doubt::Swapped | Doubt::Number)
        };
        let steps = self.walk(attempt);
        let is_scene = steps.iter().any(|step| {
            self.graph.is_in_scene(step.pair.given) || self.graph.is_in_scene(step.pair.wanted)
        });
        !is_scene
            && self.steps[attempt].is_doubtful
            && !steps.iter().flat_map(|step| &step.doubts).any(is_gap)
    }

    /// To give up is not to give in, nor is to be taller to be tall.
    fn is_other_form(&self, step: &Step) -> bool {
        let [given, wanted] = [step.pair.given, step.pair.wanted].map(|id| &self.graph[id]);
        let has_other_particle = matches!((given.word.split_once(' '), wanted.word.split_once(' ')), (Some(said), Some(claimed)) if said.0 == claimed.0 && said.1 != claimed.1);
        step.doubts.contains(&Doubt::Akin)
            && (given.degree != wanted.degree || given.kind == Kind::Verb && has_other_particle)
    }

    fn is_over(&self, step: &Step) -> bool {
        let tenses = [step.pair.given, step.pair.wanted]
            .map(|id| self.graph[id].predication.as_ref().map(|said| said.tense));
        step.doubts.contains(&Doubt::Tense)
            && !step.doubts.iter().any(is_about_words)
            && tenses == [Some(Tense::Past), Some(Tense::Present)]
            && !self.graph.is_in_scene(step.pair.wanted)
    }

    /// Whether the same thing is done, but by one who has another part in it in the text.
    fn has_other_doer(&self, step: &Step) -> bool {
        let graph = self.graph;
        let [given, wanted] = [step.pair.given, step.pair.wanted].map(|id| &graph[id]);
        let word = |id: Id| &graph[graph.referent(id)].word;
        let fillers = |role: &Role| [given, wanted].map(|verb| Some(word(verb.edge(role)?.to)));
        let ([Some(doer), Some(claimed)], [Some(object), claimed_object]) =
            (fillers(&Role::Subj), fillers(&Role::Obj))
        else {
            return false;
        };
        given.word == wanted.word
            && claimed_object == Some(object)
            && doer != claimed
            && given.edges.iter().any(|edge| word(edge.to) == claimed)
    }

    /// Whether the claim names a subject or an object where the text has somebody else, or a bare pronoun.
    fn has_stranger(&self, step: &Step) -> bool {
        let graph = self.graph;
        let is_called = |said: Id, name: &str| {
            let parts = graph[said]
                .edges
                .iter()
                .filter(|edge| matches!(edge.role, Role::Part | Role::Modifier));
            let mut words = parts
                .map(|edge| edge.to)
                .chain([said])
                .flat_map(|id| graph[graph.referent(id)].word.split(' '));
            words.any(|word| name.split(' ').any(|own| own == word))
        };
        [Role::Subj, Role::Obj].iter().any(|role| {
            let [Some(said), Some(claimed)] =
                [step.pair.given, step.pair.wanted].map(|id| graph[id].edge(role))
            else {
                return false;
            };
            let is_matched = self.below(step).any(|below| {
                below.pair.wanted == claimed.to
                    && (!below.is_doubtful || below.doubts.contains(&Doubt::Swapped))
            });
            graph[claimed.to].kind == Kind::Name
                && !is_matched
                && !is_called(said.to, &graph[claimed.to].word)
        })
    }

    /// Whether an argument is found, but in another role or only as one of a group.
    fn is_misplaced(&self, step: &Step) -> bool {
        let is_core = |id: Id| {
            matches!(
                self.graph.tree(id).words[self.graph[id].node].relation,
                Subject | PassiveSubject | Object | Agent
            )
        };
        let is_found = self.below(step).all(|below| !below.is_doubtful);
        let [given, wanted] = [step.pair.given, step.pair.wanted].map(|id| self.graph[id].kind);
        step.doubts.iter().any(|doubt| match doubt {
            Doubt::Swapped => {
                is_found
                    && is_core(step.pair.given)
                    && is_core(step.pair.wanted)
                    && !self.graph.is_in_scene(step.pair.wanted)
            }
            Doubt::Role => matches!(wanted, Kind::Value(Value::Amount(_))),
            Doubt::Dropped => (given, wanted) == (Kind::Group, Kind::Name),
            _ => false,
        })
    }
}
