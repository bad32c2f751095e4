//! The steps from a clause, forwards or in reverse.

use entaildb_index::Index;
use entaildb_index::query::{
    Applied, PackedClause, QueryOptions, Roles, Selection, Stepper, Successor,
};
use entaildb_rule::limits::CHAIN_STEPS;
use entaildb_rule::{Clause, Result};

use crate::search::{Bounds, Page, Request, Search, Space, Step};

/// Few, as the best chains seldom take a later step from a clause in the middle.
const FIRST_PAGE: usize = 4;
/// In reverse, all rules that end in a clause are read for each page, however short it is.
const FIRST_PAGE_IN_REVERSE: usize = 64;
/// A page reads the earlier ones again, so each is this many times as long as those together.
const PAGE_GROWTH: usize = 3;

/// A clause, with what the chain that led to it means for `!role`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct State {
    pub clause: PackedClause,
    /// Forwards, the roles that have been dropped, which no rule may now exclude. In reverse, those
    /// that have been excluded, which no rule may now drop. They are sorted.
    barred: Roles,
}

pub type ClauseSearch<'r> = Search<State, Applied<'r>>;
pub type ClauseStep<'r> = Step<State, Applied<'r>>;

pub fn search<'r>(depth: usize, min_score: f64) -> ClauseSearch<'r> {
    Search::new(Bounds { depth, min_score, work: CHAIN_STEPS })
}

pub struct Clauses<'r> {
    pub stepper: Stepper<'r>,
    is_reverse: bool,
    /// How many steps to read at first from the clause that is asked about.
    first_page: usize,
    /// Whether a derived rule may be a chain on its own. It is never part of a longer one.
    with_derived: bool,
}

impl<'r> Clauses<'r> {
    pub fn new(index: &'r Index, options: &QueryOptions) -> Result<Self> {
        let first_page = options.top.clamp(FIRST_PAGE, CHAIN_STEPS);
        Ok(Clauses {
            stepper: index.stepper(options)?,
            is_reverse: options.reverse,
            first_page,
            with_derived: true,
        })
    }

    pub fn without_derived(self) -> Self {
        Clauses { with_derived: false, ..self }
    }

    /// The state that a search about this clause starts from, unless no rule has its head.
    pub fn begin(&mut self, clause: &Clause<'_>) -> Result<Option<State>> {
        Ok(self.stepper.begin(clause)?.map(|clause| State { clause, barred: Roles::new() }))
    }
}

impl<'r> Space for Clauses<'r> {
    type Node = State;
    type Rule = Applied<'r>;

    fn steps(
        &mut self,
        from: &State,
        request: Request,
        out: &mut Vec<ClauseStep<'r>>,
    ) -> Result<Page> {
        let (is_first, is_reverse) = (request.rules == 0, self.is_reverse);
        let first_page = if is_first { self.first_page } else { FIRST_PAGE };
        let first_page =
            if is_reverse { first_page.max(FIRST_PAGE_IN_REVERSE) } else { first_page };
        let take = first_page.max(request.skip * PAGE_GROWTH).min(CHAIN_STEPS + 1);
        let selection = Selection {
            is_first,
            with_derived: is_first && self.with_derived,
            min_score: request.min_score,
            skip: request.skip,
            take,
        };
        let (mut read, mut lowest) = (0, 1.0);
        self.stepper.apply(&from.clause, selection, |Successor { clause, applied, dropped }| {
            (read, lowest) = (read + 1, applied.score());
            let (tested, mut barred) = if is_reverse {
                (dropped, applied.excluded())
            } else {
                (applied.excluded(), dropped)
            };
            if tested.iter().all(|role| !from.barred.contains(role)) {
                barred.extend_from_slice(&from.barred);
                barred.sort_unstable();
                barred.dedup();
                out.push(Step {
                    to: State { clause, barred },
                    rule: applied,
                    score: lowest,
                    is_final: applied.is_derived,
                });
            }
        })?;
        Ok(Page { read, rest: (read == take).then_some(lowest) })
    }
}
