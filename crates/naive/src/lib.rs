//! What the manual says of rules, as naive code that shares only the notation with the product, and random
//! inputs for it. Only tests use this crate.
//!
//! ```
//! use entaildb_naive::{model::Model, random::Random};
//!
//! let (mut model, rules) = (Model::default(), Random::new(1).rules(10));
//! assert!(model.add(&rules, 1) && model.add(&rules, -1));
//! assert_eq!(model, Model::default());
//! ```

#![allow(missing_docs, clippy::unwrap_used, reason = "it is test code")]

pub mod chains;
pub mod facts;
pub mod model;
pub mod random;
pub mod trees;
