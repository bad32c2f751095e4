//! From files or rules to sorted, summed deltas, on all cores. Nothing here changes a store.
//!
//! A [`RuleSource`] gets a [`Staging`]. If it reads files, a [`Feed`] opens each, asks the ledger
//! about it and cuts it into parts. Each worker gives its part's rules to a [`Stage`], which turns
//! words into ids and keeps the packed rows by partition, spilling them if memory runs short.

mod blocklist;
mod chunk_report;
mod fact_stage;
mod feed;
mod intern;
pub mod ledger;
mod options;
mod pack;
mod rejects;
mod rule_files;
mod source;
mod spill;

pub(crate) use blocklist::BlockedRules;
pub use chunk_report::ChunkReport;
pub use feed::{Cutter, Feed, Job, OpenFile, PlainLines};
pub use intern::Interner;
pub use options::LoadOptions;
pub(crate) use pack::too_many_facts;
pub use pack::{Effect, Stage};
pub use rejects::Rejects;
use rule_files::RuleCutter;
pub use rule_files::RuleFiles;
pub use source::{RuleSource, Rules, Staging, WordCase};
pub use spill::Staged;
