//! Deciding whether one text entails another, by the rules of an index, and all that stands on that.
//!
//! ```
//! use entaildb_index::build::from_rules;
//! use entaildb_prove::Recognizer;
//! use entaildb_rule::Clause;
//!
//! let index = from_rules(&[("words", "poodle => dog 0.9\n dog => animal 0.5")])?;
//! let support = Recognizer::new(&index).score(&Clause::new("poodle"), &Clause::new("animal"))?;
//! assert_eq!((support.score, support.chain.len()), (0.45, 2));
//! # Ok::<(), entaildb_rule::Error>(())
//! ```
//!
//! `score` compares two clauses. For sentences, `dag` makes a graph of each side and [`prover`]
//! matches the two, with what the [`lexicon`] knows of their words. [`ask`], [`corefer`] and
//! [`summarize`] read a whole text with the rules.

mod ask;
mod dag;
mod entailed;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod lexicon;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod prover;
mod recognizer;
mod redundancy;
mod score;

pub use ask::{Reply, ask};
pub use entailed::{Reason, Threshold};
pub use prover::{Entailment, Proof, ProofStep};
pub use recognizer::Recognizer;
pub use redundancy::{Mention, SameEvent, Summary, corefer, summarize};
pub use score::Support;
