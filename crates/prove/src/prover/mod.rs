//! The prover: a search for the cheapest way to match each phrase of a claim with one of a text.
//!
//! It is closed by default. A step that is not known to be sound still gets a cost, so that attempts can
//! be ranked and explained, but it carries a [`Doubt`], and no proof has one.
//!
//! `clauses` compares polarity and tense, `words` the heads, `edges` what hangs from them, and
//! `arguments` coordinations and quantifiers. Each looks one level down, and is remembered.

mod arguments;
mod check;
mod clauses;
mod combine;
mod denial;
mod edges;
mod facts;
mod quantifiers;
mod rewrites;
mod step;
mod words;

use std::ops::Range;
use std::rc::Rc;

use entaildb_language::graph::{Fact, Graph, Id, Kind};
use entaildb_rule::Result;
use hashbrown::HashMap;

use crate::Recognizer;

pub use facts::{Facts, Window};
use step::PROVEN;
pub use step::{Basis, Cost, Doubt, Pair, Step, StepId, UNFOUNDED};
pub use words::are_akin;

/// What is asked of a pair.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Level {
    Content,
    /// With whether each quantifier stands outside a negation.
    Argument([bool; 2]),
    /// The wanted phrase from any fact.
    Goal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Any doubt costs more than a proof may.
    Strict,
    /// A doubt costs what it takes off the odds.
    Graded,
}

pub struct Prover<'p, 'r, 't> {
    pub graph: &'p Graph<'t>,
    pub recognizer: &'p Recognizer<'r>,
    facts: &'p Facts,
    /// Which of the facts may be relied on.
    window: Window<'p>,
    mode: Mode,
    /// The most that the rules of a proof may cost.
    limit: Cost,
    /// Whether the goal is the denial of a claim, whose "a man" is then the text's.
    is_refuting: bool,
    pub steps: Vec<Step>,
    /// `None` while the step is being worked out.
    known: HashMap<(Pair, Level), Option<StepId>>,
    /// The pairs of clauses that words alone did not bridge.
    unbridged: Vec<Pair>,
    rewrites: HashMap<Pair, Rc<[rewrites::Rewrite]>>,
    entries: HashMap<Id, Rc<words::Entry>>,
}

impl<'p, 'r, 't> Prover<'p, 'r, 't> {
    pub fn new(
        recognizer: &'p Recognizer<'r>,
        graph: &'p Graph<'t>,
        facts: &'p Facts,
        mode: Mode,
    ) -> Self {
        // Past this, scores are too small to tell apart.
        const HIGHEST_LIMIT: f64 = 20.0;
        let limit = recognizer
            .min_score
            .map_or(PROVEN, |score| (-score.max(0.0).ln()).min(HIGHEST_LIMIT) as Cost + 1e-5);
        Prover {
            graph,
            recognizer,
            facts,
            window: Window::ALL,
            mode,
            limit,
            is_refuting: false,
            steps: Vec::new(),
            known: HashMap::new(),
            unbridged: Vec::new(),
            rewrites: HashMap::new(),
            entries: HashMap::new(),
        }
    }

    pub fn within(self, window: Window<'p>) -> Self {
        Prover { window, ..self }
    }

    pub fn refuting(self) -> Self {
        Prover { is_refuting: true, ..self }
    }

    /// The cheapest attempt at some sentences of the graph, if there are any.
    pub fn sentences(&mut self, sentences: Range<usize>) -> Result<Option<StepId>> {
        let attempt = |prover: &mut Self| prover.by_words(sentences.clone()).unwrap_or_default();
        (!sentences.is_empty()).then(|| self.with_lookups(attempt)).transpose()
    }

    /// The same, with no new lookup of whole clauses.
    pub fn by_words(&mut self, sentences: Range<usize>) -> Option<StepId> {
        let first = self.graph.sentences[sentences.clone()].first()?.root;
        let step = self.all(
            Pair { given: first, wanted: first, backward: false },
            sentences,
            Self::sentence,
        );
        Some(self.push(step))
    }

    /// The cheapest attempt at a phrase, from any fact.
    pub fn phrase(&mut self, goal: Id) -> Result<StepId> {
        self.with_lookups(|prover| prover.goal(goal))
    }

    /// The cheapest attempt at a clause from one fact.
    pub fn clause_from(&mut self, fact: Fact, goal: Id) -> Result<StepId> {
        self.with_lookups(|prover| {
            let step = prover.by_fact(fact, goal);
            prover.push(step)
        })
    }

    /// The cheapest attempt at a goal in which one fact gives the clause that has `gap`.
    pub fn starting_from(&mut self, fact: Fact, goal: Id, gap: Id) -> Result<StepId> {
        let graph = self.graph;
        if graph[goal].kind != Kind::And {
            return self.clause_from(fact, goal);
        }
        let parts =
            graph[goal].edges.iter().map(|edge| match graph.below(edge.to).contains(&gap) {
                true => self.clause_from(fact, edge.to),
                false => self.phrase(edge.to),
            });
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let step = self.all(
            Pair { given: fact.phrase, wanted: goal, backward: false },
            parts.into_iter(),
            |_, part| part,
        );
        Ok(self.push(step))
    }

    /// Tries by words alone, and if that leaves a cost, again with what the store says of whole clauses.
    fn with_lookups(&mut self, attempt: impl Fn(&mut Self) -> StepId) -> Result<StepId> {
        self.unbridged.clear();
        let step = attempt(self);
        if self.steps[step].cost == 0.0 || !self.look_up()? {
            return Ok(step);
        }
        self.known.clear();
        Ok(attempt(self))
    }

    fn sentence(&mut self, position: usize) -> StepId {
        let (graph, sentence) = (self.graph, &self.graph.sentences[position]);
        let pair = Pair { given: sentence.root, wanted: sentence.root, backward: false };
        if let Some(same) = self.facts.same_sentence(graph, position, self.window) {
            return self.push(Step::new(
                pair.with(graph.sentences[same].root, sentence.root),
                Basis::SameWords,
            ));
        }
        let (goal, mut step) = (self.goal(sentence.root), Step::new(pair, Basis::Parts));
        self.add(&mut step, goal);
        if !sentence.is_understood {
            self.doubt(&mut step, Doubt::NotUnderstood);
        }
        self.push(step)
    }

    /// Each part of a conjunction may rest on another fact.
    fn goal(&mut self, goal: Id) -> StepId {
        let pair = Pair { given: goal, wanted: goal, backward: false };
        self.remembered(pair, Level::Goal, |prover| {
            let phrase = &prover.graph[goal];
            if phrase.kind == Kind::And {
                return prover.all(pair, phrase.edges.iter(), |prover, edge| prover.goal(edge.to));
            }
            let mut best = prover.unmatched(pair);
            if phrase.kind == Kind::Or {
                best = best.cheaper(prover.one_of(pair, goal, Basis::Unmatched, Self::goal));
            }
            // That someone is somewhere is no nearer to another verb than what they do there.
            let graph = prover.graph;
            let is_apt = |fact: &Fact| {
                !graph[fact.phrase].words.is_empty()
                    || graph[fact.phrase].kind != Kind::Verb
                    || graph[fact.phrase].word == phrase.word
            };
            let mut attempts =
                prover.facts.candidates(graph, goal, prover.window).into_iter().filter(is_apt);
            // Where nothing fits, the nearest miss says more than that all is missing.
            best.cost += if phrase.kind == Kind::Or { 0.0 } else { UNFOUNDED };
            while let Some(fact) = attempts.next().filter(|_| best.cost > 0.0) {
                best = best.cheaper(prover.by_fact(fact, goal));
            }
            best
        })
    }

    fn by_fact(&mut self, fact: Fact, goal: Id) -> Step {
        let pair = Pair { given: fact.phrase, wanted: goal, backward: false };
        let (below, mut step) = (self.argument(pair, [false; 2]), Step::new(pair, Basis::Parts));
        self.add(&mut step, below);
        if !fact.is_sure {
            let is_understood =
                self.graph.sentences[self.graph[fact.phrase].sentence].is_understood;
            self.doubt(
                &mut step,
                if is_understood { Doubt::Unasserted } else { Doubt::NotUnderstood },
            );
        }
        step
    }

    fn remembered(
        &mut self,
        pair: Pair,
        level: Level,
        work_out: impl FnOnce(&mut Self) -> Step,
    ) -> StepId {
        let step = match self.known.get(&(pair, level)) {
            Some(&Some(known)) => return known,
            // What a phrase implies can lead back to it, and that is no support.
            Some(None) => return self.push(self.doubtful(pair, Basis::Words, Doubt::Unrelated)),
            None => {
                self.known.insert((pair, level), None);
                work_out(self)
            }
        };
        let id = self.push(step);
        self.known.insert((pair, level), Some(id));
        id
    }

    fn push(&mut self, step: Step) -> StepId {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn add(&self, step: &mut Step, below: StepId) {
        step.cost += self.steps[below].cost;
        step.is_doubtful |= self.steps[below].is_doubtful;
        step.below.push(below);
    }

    fn add_new(&mut self, step: &mut Step, below: Step) {
        let below = self.push(below);
        self.add(step, below);
    }

    /// What a doubt costs in this mode.
    pub fn price(&self, doubt: Doubt) -> Cost {
        match self.mode {
            // Another value says more of why there is no proof than a missing one would, so it costs less.
            Mode::Strict if matches!(doubt, Doubt::Values | Doubt::Swapped) => {
                self.limit + 2.0 * step::DOUBT_MARGIN
            }
            Mode::Strict if doubt != Doubt::Missing => {
                doubt.cost().max(self.limit + step::DOUBT_MARGIN)
            }
            _ => doubt.cost(),
        }
    }

    fn doubt(&self, step: &mut Step, doubt: Doubt) {
        step.cost += self.price(doubt);
        step.doubts.push(doubt);
        step.is_doubtful = true;
    }

    fn doubtful(&self, pair: Pair, basis: Basis, doubt: Doubt) -> Step {
        let mut step = Step::new(pair, basis);
        self.doubt(&mut step, doubt);
        step
    }

    /// The wanted phrase, with nothing to bear it out.
    fn unmatched(&self, pair: Pair) -> Step {
        let mut step = self.doubtful(pair, Basis::Unmatched, Doubt::Missing);
        step.cost = self.facts.weight(pair.wanted).max(if self.mode == Mode::Strict {
            self.limit + step::DOUBT_MARGIN
        } else {
            0.0
        });
        step
    }

    fn all<T>(
        &mut self,
        pair: Pair,
        parts: impl Iterator<Item = T>,
        mut attempt: impl FnMut(&mut Self, T) -> StepId,
    ) -> Step {
        let mut step = Step::new(pair, Basis::Parts);
        for part in parts {
            let below = attempt(self, part);
            self.add(&mut step, below);
        }
        step
    }

    /// The cheapest attempt with one part of a coordination. The others are passed over, as `rest` says.
    fn one_of(
        &mut self,
        pair: Pair,
        whole: Id,
        rest: Basis,
        mut attempt: impl FnMut(&mut Self, Id) -> StepId,
    ) -> Step {
        let parts = || self.graph[whole].edges.iter().map(|edge| edge.to);
        let (parts, mut step) = (parts().collect::<Vec<_>>(), Step::new(pair, Basis::Parts));
        let attempts: Vec<_> = parts.iter().map(|&part| attempt(self, part)).collect();
        let best = (0..parts.len())
            .min_by(|&a, &b| self.steps[attempts[a]].cost.total_cmp(&self.steps[attempts[b]].cost));
        for (at, part) in parts.into_iter().enumerate() {
            match Some(at) == best {
                true => self.add(&mut step, attempts[at]),
                false => self.add_new(&mut step, Step::new(pair.with(part, part), rest.clone())),
            }
        }
        step
    }

    /// Whether a step has no doubt, and rules that are strong enough.
    pub fn holds(&self, step: StepId) -> bool {
        !self.steps[step].is_doubtful && self.steps[step].cost <= self.limit
    }

    /// A step and all below it, each once, from the top down.
    pub fn walk(&self, top: StepId) -> Vec<&Step> {
        let (mut found, mut seen, mut waiting) =
            (Vec::new(), hashbrown::HashSet::<StepId>::new(), vec![top]);
        while let Some(id) = waiting.pop() {
            if seen.insert(id) {
                found.push(&self.steps[id]);
                waiting.extend(self.steps[id].below.iter().rev());
            }
        }
        found
    }
}
