//! Taking clauses through the stages of a query, singly or in batches.

use entaildb_rule::packed::Key;
use entaildb_rule::{Clause, NotationError, Problem, Result};

use super::answer::Answer;
use super::options::Plan;
use super::probe::Prober;
use super::question::Question;
use super::rank::Ranker;
use super::step::PackedClause;

/// Clauses in flight at once: enough to hide memory's latency, few enough to stay in cache.
const LANES: usize = 8;

#[derive(Default)]
pub(super) struct Lane<'r> {
    pub question: Question,
    pub prober: Prober<'r>,
    problem: Option<Problem>,
}

/// Answers queries of depth 1 under one set of options. It reuses its buffers, and so allocates nothing once
/// they have grown. Keep one for each thread. In reverse it also sorts the rules of the heads that it is
/// asked most, in up to 128 MiB.
pub struct Matcher<'r> {
    pub(super) plan: Plan<'r>,
    pub(super) lanes: Vec<Lane<'r>>,
    ranker: Ranker<'r>,
    pub(super) answer: Answer<'r>,
}

impl<'r> Matcher<'r> {
    pub(super) fn new(plan: Plan<'r>) -> Self {
        Matcher {
            answer: Answer::new(plan.snapshot),
            plan,
            lanes: vec![Lane::default()],
            ranker: Ranker::default(),
        }
    }

    /// Answers one clause. The answer is good until the next call.
    pub fn query(&mut self, clause: &Clause<'_>) -> Result<&Answer<'r>> {
        self.advance(std::slice::from_ref(clause));
        self.finish(0)
    }

    /// Answers one clause, and gives the buffers up to the answer.
    pub fn into_answer(mut self, clause: &Clause<'_>) -> Result<Answer<'r>> {
        self.query(clause)?;
        Ok(self.answer)
    }

    /// Answers each clause in order, and passes on its position and its outcome. This is faster
    /// than asking one at a time, as the clauses wait for memory together.
    pub fn query_batch(
        &mut self,
        clauses: &[Clause<'_>],
        mut each: impl FnMut(usize, Result<&Answer<'r>>),
    ) {
        self.lanes.resize_with(LANES, Lane::default);
        for (window, clauses) in clauses.chunks(LANES).enumerate() {
            self.advance(clauses);
            (0..clauses.len()).for_each(|lane| each(window * LANES + lane, self.finish(lane)));
        }
    }

    fn advance(&mut self, clauses: &[Clause<'_>]) {
        let (plan, lanes) = (&self.plan, &mut self.lanes[..clauses.len()]);
        let vocabulary = &plan.snapshot.vocabulary;
        for (lane, clause) in lanes.iter_mut().zip(clauses) {
            lane.problem = lane.question.read(clause, vocabulary).err();
            lane.prober.clear();
        }
        for Lane { question, prober, .. } in lanes.iter_mut().filter(|lane| lane.problem.is_none())
        {
            question.resolve(vocabulary);
            prober.start(plan, question);
        }
        Self::probe(plan, lanes);
    }

    /// The groups whose head and constants a clause has.
    pub(super) fn groups_of(&mut self, clause: &Clause<'_>) -> impl Iterator<Item = Key<'r>> {
        self.advance(std::slice::from_ref(clause));
        self.lanes[0].prober.hits.iter().map(|hit| hit.key)
    }

    /// Answers a clause that has only ids.
    pub(super) fn query_packed(&mut self, clause: &PackedClause) -> Result<&Answer<'r>> {
        let Lane { question, prober, .. } = &mut self.lanes[0];
        question.assume(clause.negated, clause.head, clause.arguments());
        prober.clear();
        prober.start(&self.plan, question);
        Self::probe(&self.plan, &mut self.lanes[..1]);
        self.finish(0)
    }

    #[inline(always)]
    fn probe(plan: &Plan<'r>, lanes: &mut [Lane<'r>]) {
        while lanes
            .iter_mut()
            .fold(false, |more, lane| lane.prober.probe(plan, &lane.question) | more)
        {}
        lanes.iter_mut().for_each(|lane| lane.prober.open(plan, &lane.question));
        lanes.iter_mut().for_each(|lane| lane.prober.narrow(&lane.question));
    }

    pub(super) fn finish(&mut self, lane: usize) -> Result<&Answer<'r>> {
        let lane = &mut self.lanes[lane];
        if let Some(problem) = lane.problem {
            return Err(NotationError::from(problem).into());
        }
        std::mem::swap(&mut self.answer.question, &mut lane.question);
        self.ranker.rank(&self.plan, &lane.prober, &mut self.answer)?;
        Ok(&self.answer)
    }
}
