//! Chains of rules: each rule is applied to the last one's conclusion, and the chain scores the
//! product of their scores.
//!
//! ```
//! use entaildb_index::build::from_rules;
//! use entaildb_index::query::QueryOptions;
//! use entaildb_infer::Searcher;
//! use entaildb_rule::Clause;
//!
//! let index = from_rules(&[("words", "poodle => dog 0.9\n dog => animal 0.5")])?;
//! let mut searcher = Searcher::new(&index, &QueryOptions { depth: 2, ..QueryOptions::default() })?;
//! let answer = searcher.query(&Clause::new("poodle"))?;
//! let found: Vec<_> = answer.iter().map(|conclusion| (conclusion.head(), conclusion.score())).collect();
//! assert_eq!(found, [("dog", 0.9), ("animal", 0.45)]);
//! # Ok::<(), entaildb_rule::Error>(())
//! ```
//!
//! There is one [`search`], which knows nothing of rules. `clauses` gives it the steps from a clause.
//! On those two stand the [`Searcher`] of queries, the [`graph`] of a clause, and the [`Seeker`] of
//! chains that end in a given head. Rules with several premises need [`facts`].

mod clauses;
pub mod facts;
mod graph;
mod picture;
pub mod search;
mod searcher;
mod seeker;

pub use graph::{Graph, GraphEdge, graph};
pub use searcher::Searcher;
pub use seeker::{Chain, Seeker};
