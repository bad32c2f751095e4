//! An embedded database for entailment rules, such as *X buys Y from Z ⇒ Z sells Y to X*.
//!
//! A [`Reader`] answers a [`Clause`] with the [`Conclusion`]s that follow from it, from
//! memory-mapped files. A `Store` loads counts and derives higher-order rules. With
//! `default-features = false` the crate has only the read side, which is pure Rust.
//!
//! ```no_run
//! use entaildb::{Clause, QueryOptions, Reader};
//!
//! let reader = Reader::open("rules.db")?;
//! let clause = Clause::new("buy").with("subj", "Jane").with("obj", "computer").with("from", "Mike");
//! for conclusion in reader.query(&clause, &QueryOptions::default())?.iter() {
//!     println!("{:.3} {conclusion}", conclusion.score());
//! }
//! # Ok::<(), entaildb::Error>(())
//! ```

#![cfg_attr(
    not(all(feature = "cli", feature = "parquet")),
    allow(dead_code, unused_imports, reason = "other features use the rest")
)]

mod error;
mod formats;
mod index;
pub mod limits;
mod parallel;
mod query;
mod rule;
mod settings;

pub use error::{Error, Result};
pub use formats::Format;
pub use index::LayerKind;
pub use index::manifest::JoinSettings;
pub use query::{
    Answer, Conclusion, Evidence, Filter, Found, Graph, GraphEdge, Hint, LayerStats, QueryOptions,
    Reader, Sample, Searcher, Stats, Step,
};
pub use rule::{
    Argument, Clause, Escaped, NotationError, Pattern, Problem, Rule, Signature, Term,
    parse_constant,
};
pub use settings::Settings;

#[cfg(feature = "store")]
mod disk;
#[cfg(feature = "store")]
mod import;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "store")]
mod join;
#[cfg(feature = "store")]
mod leftovers;
#[cfg(feature = "store")]
mod load;
#[cfg(feature = "store")]
mod output;
#[cfg(feature = "store")]
mod store;

#[cfg(feature = "store")]
pub use {
    formats::layout::CountColumn,
    import::{Collection, ImportOptions, Imported},
    leftovers::{PrivateFolder, stop_and_tidy},
    load::{FileSummary, Input, LoadOptions, LoadSummary, Outcome, Progress, Stray},
    output::Target,
    query::{QueryFile, QueryLine},
    store::{BackupKind, CheckReport, Repair, Resources, Storage, Store},
};

#[cfg(feature = "text")]
mod mine;
#[cfg(feature = "text")]
mod text;

#[cfg(feature = "text")]
pub use {
    mine::{
        Kept, Mention, MineOptions, Mined, Reason, Reply, Review, SameEvent, Summary, Threshold,
        Verdict,
    },
    text::{Drawing, Parser, Statement, TextFormat, TextOptions, Tree, Truth},
};

#[cfg(feature = "recognize")]
mod recognize;

#[cfg(feature = "recognize")]
pub use recognize::{
    Ablation, EditScript, Entailment, Evaluation, Goal, Hit, Label, Labels, Model, Pair, PairFile,
    PairLine, PairOptions, PairSet, Prediction, Proof, ProofStep, Recognizer, Shape, Side, Support,
    System, TrainOptions, Training,
};

#[cfg(all(doctest, feature = "store"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
