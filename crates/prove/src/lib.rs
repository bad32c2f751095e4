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
//! `score` compares two clauses. For sentences, the `prover` matches the phrases of two readings, with
//! what the [`lexicon`] knows of their words, and `proof` puts the result in words. [`ask`], [`corefer`]
//! and [`summarize`] use the same prover on a whole text, and [`Documents`] on the sentences that
//! an index of words finds. Where no proof is found, a [`Judge`] may be asked.

mod ask;
mod documents;
mod judge;
#[allow(missing_docs, reason = "for the crates above, and not for users")]
pub mod lexicon;
mod pair;
mod proof;
mod prover;
mod reason;
mod recognizer;
mod redundancy;
mod score;

pub use ask::{Reply, ask};
pub use documents::{Documents, Place, Source, Verification};
#[doc(hidden)]
pub use documents::{likeliest_stored, read_documents};
#[cfg(feature = "network")]
pub use entaildb_judge::hub::{Download, USUAL_MODEL};
#[doc(hidden)]
pub use judge::log_odds;
pub use judge::{Judge, Odds};
#[doc(hidden)]
pub use pair::Costs;
pub use proof::{Entailment, Proof, ProofStep};
#[doc(hidden)]
pub use prover::are_akin;
pub use reason::Reason;
pub use recognizer::{Recognizer, Threshold};
pub use redundancy::{Mention, SameEvent, Summary, corefer, summarize};
pub use score::Support;
