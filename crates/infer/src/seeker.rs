//! Chains that end in a given head.
//!
//! The search goes forwards, as only that shows what becomes of the arguments. The reverse map says
//! from which heads the goal is one or two rules away, so the last steps, which would be most of the
//! work, are taken from few clauses.

use std::cell::Cell;
use std::ops::ControlFlow;

use entaildb_index::Index;
use entaildb_index::query::{Applied, QueryOptions, Step, Stepper};
use entaildb_rule::packed::HeadId;
use entaildb_rule::{Clause, Pattern, Result};
use hashbrown::HashSet;

use crate::clauses::{self, ClauseSearch, ClauseStep, Clauses, State};
use crate::search::{Page, Request, Space};

/// How many rules back from the goal its surroundings are mapped.
const RADIUS: usize = 2;
/// The most rules read for that. Around a head with more, the search only has more to do.
const SURROUNDING_RULES: usize = 100_000;

/// A chain of rules with its conclusion.
#[derive(Clone, Debug)]
pub struct Chain<'a> {
    /// What the last rule gives.
    pub conclusion: Pattern<'a>,
    /// The product of the rules' scores.
    pub score: f64,
    /// In the order in which they apply.
    pub steps: Vec<Step<'a>>,
}

/// The heads from which a goal can be reached.
struct Surroundings {
    /// At each position, those that need at most so many rules.
    within: Vec<HashSet<HeadId>>,
    allowance: Cell<usize>,
}

impl Surroundings {
    fn of(goal: HeadId) -> Self {
        Surroundings {
            within: vec![HashSet::from([goal])],
            allowance: Cell::new(SURROUNDING_RULES),
        }
    }

    /// Those that need at most so many rules, if that is known or can be found out.
    fn within(&mut self, rules: usize, stepper: &Stepper<'_>) -> Option<&HashSet<HeadId>> {
        while (self.within.len()..=RADIUS).contains(&rules) && self.allowance.get() > 0 {
            let (nearer, mut heads) = (self.within.last()?, self.within.last()?.clone());
            if nearer.iter().all(|&head| {
                stepper.heads_into(head, &self.allowance, |before| _ = heads.insert(before))
            }) {
                self.within.push(heads);
            }
        }
        self.within.get(rules)
    }
}

struct TowardGoal<'s, 'r> {
    clauses: &'s mut Clauses<'r>,
    surroundings: Surroundings,
}

impl<'r> Space for TowardGoal<'_, 'r> {
    type Node = State;
    type Rule = Applied<'r>;

    fn steps(
        &mut self,
        from: &State,
        request: Request,
        out: &mut Vec<ClauseStep<'r>>,
    ) -> Result<Page> {
        let first = out.len();
        let page = self.clauses.steps(from, request, out)?;
        if out.len() > first
            && let Some(near) = self.surroundings.within(request.rules_left, &self.clauses.stepper)
        {
            out.extract_if(first.., |step| !near.contains(&step.to.clause.head)).for_each(drop);
        }
        Ok(page)
    }
}

/// Finds chains to a head, with no derived rule. It reuses its buffers.
pub struct Seeker<'r> {
    index: &'r Index,
    clauses: Clauses<'r>,
    search: ClauseSearch<'r>,
}

impl<'r> Seeker<'r> {
    /// Of the options, the layers, the depth, and the least score and count apply.
    pub fn new(index: &'r Index, options: &QueryOptions) -> Result<Self> {
        let options = QueryOptions { reverse: false, interpolate: false, ..options.clone() };
        let clauses = Clauses::new(index, &options)?.without_derived();
        Ok(Seeker { index, clauses, search: clauses::search(options.depth, options.min_score) })
    }

    /// Passes on the chains from a premise whose conclusions have this head, best first, until
    /// `visit` breaks off.
    pub fn seek<T>(
        &mut self,
        premise: &Clause<'_>,
        head: &str,
        mut visit: impl FnMut(Chain<'_>) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        let goal = self.index.snapshot.vocabulary.id_of_typed(head);
        let (Some(start), Some(goal)) = (self.clauses.begin(premise)?, goal) else {
            return self.clauses.stepper.check().map(|()| None);
        };
        let search = &mut self.search;
        let mut space =
            TowardGoal { clauses: &mut self.clauses, surroundings: Surroundings::of(goal) };
        let mut outcome = None;
        search.start(start);
        while outcome.is_none()
            && let Some(chain) = search.next(&mut space)?
        {
            let (stepper, conclusion) = (&space.clauses.stepper, &search.node(chain).clause);
            if conclusion.head == goal {
                let mut steps: Vec<_> =
                    search.rules(chain).map(|applied| stepper.step(applied)).collect();
                steps.reverse();
                let chain = Chain {
                    conclusion: stepper.pattern(conclusion),
                    score: search.score(chain),
                    steps,
                };
                outcome = visit(chain).break_value();
            }
        }
        self.clauses.stepper.check().map(|()| outcome)
    }
}
