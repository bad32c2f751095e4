//! Queries of any depth.

use entaildb_index::Index;
use entaildb_index::query::{Answer, Matcher, QueryOptions};
use entaildb_rule::{Clause, Error, Result};

use crate::clauses::{self, ClauseSearch, Clauses};

/// Answers queries under one set of options. It reuses its buffers, and so allocates nothing once
/// they have grown. Keep one for each thread.
pub struct Searcher<'r>(Method<'r>);

#[expect(clippy::large_enum_variant, reason = "a query of depth 1 must not wait for an allocation")]
enum Method<'r> {
    Rules(Matcher<'r>),
    Chains(Box<Chains<'r>>),
}

struct Chains<'r> {
    clauses: Clauses<'r>,
    search: ClauseSearch<'r>,
    top: usize,
}

impl<'r> Chains<'r> {
    fn query(&mut self, clause: &Clause<'_>) -> Result<&Answer<'r>> {
        let Chains { clauses, search, top } = self;
        if let Some(start) = clauses.begin(clause)? {
            search.start(start.clone());
            while clauses.stepper.answer().len() < *top
                && let Some(chain) = search.next(clauses)?
            {
                let conclusion = &search.node(chain).clause;
                if *conclusion != start.clause {
                    clauses.stepper.conclude(
                        conclusion,
                        search.score(chain),
                        search.rules(chain).copied(),
                    );
                }
            }
        }
        clauses.stepper.check().map(|()| clauses.stepper.answer())
    }
}

impl<'r> Searcher<'r> {
    /// Fails if the options are not valid for this index.
    #[inline]
    pub fn new(index: &'r Index, options: &QueryOptions) -> Result<Self> {
        match options.depth {
            0 => Err(Error::Invalid("the depth must be at least 1".into())),
            1 => Ok(Searcher(Method::Rules(index.matcher(options)?))),
            _ if options.interpolate => Err(Error::Invalid(
                "interpolation takes the mean over single rules, so it needs a depth of 1".into(),
            )),
            depth => Ok(Searcher(Method::Chains(Box::new(Chains {
                clauses: Clauses::new(index, options)?,
                search: clauses::search(depth, options.min_score),
                top: if options.top == 0 { usize::MAX } else { options.top },
            })))),
        }
    }

    /// Answers one clause. The answer is good until the next call.
    #[inline]
    pub fn query(&mut self, clause: &Clause<'_>) -> Result<&Answer<'r>> {
        match &mut self.0 {
            Method::Rules(matcher) => matcher.query(clause),
            Method::Chains(chains) => chains.query(clause),
        }
    }

    /// Answers one clause, and gives the buffers up to the answer.
    #[inline]
    pub fn into_answer(self, clause: &Clause<'_>) -> Result<Answer<'r>> {
        match self.0 {
            Method::Rules(matcher) => matcher.into_answer(clause),
            Method::Chains(mut chains) => {
                chains.query(clause)?;
                Ok(chains.clauses.stepper.into_answer())
            }
        }
    }

    /// Answers each clause in order, and passes on its position and its outcome. At depth 1 this is
    /// faster than asking one at a time, as the clauses wait for memory together.
    pub fn query_batch(
        &mut self,
        clauses: &[Clause<'_>],
        mut each: impl FnMut(usize, Result<&Answer<'r>>),
    ) {
        match &mut self.0 {
            Method::Rules(matcher) => matcher.query_batch(clauses, each),
            Method::Chains(chains) => clauses
                .iter()
                .enumerate()
                .for_each(|(position, clause)| each(position, chains.query(clause))),
        }
    }
}
