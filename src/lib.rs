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
//!
//! The names that most programs need stand at the top, and the rest in modules. The work is done in
//! the crates that `docs/architecture.md` describes.

// The command uses the library by its public names, as any other program does.
#[cfg(feature = "cli")]
extern crate self as entaildb;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "store")]
mod query_file;
#[cfg(feature = "parquet")]
mod query_rows;
mod reader;
#[cfg(feature = "store")]
mod writer;

pub use entaildb_index::JoinSettings;
pub use entaildb_index::query::{Answer, Conclusion, Filter, QueryOptions};
pub use entaildb_infer::Searcher;
pub use entaildb_infer::facts::{AskOptions, InferOptions};
#[cfg(feature = "text")]
pub use entaildb_learn::mine::MineOptions;
#[cfg(feature = "recognize")]
pub use entaildb_learn::rte::Model;
pub use entaildb_rule::{
    Case, Clause, Error, Format, Pattern, Result, Rule, Term, interrupt, limits,
};
pub use reader::Reader;
#[cfg(feature = "prove")]
pub use {
    entaildb_language::{Parser, TextOptions, Tree},
    entaildb_prove::{Entailment, Judge, Recognizer, Threshold},
};
#[cfg(feature = "store")]
pub use {entaildb_store::load::LoadOptions, query_file::QueryFile, writer::Store};

/// What the Python module needs beyond the above. It may change at any time.
#[cfg(feature = "parquet")]
#[doc(hidden)]
pub mod binding {
    pub use entaildb_index::parallel::{cores, pipeline};
    pub use entaildb_rule::fact_lines::FactLines;
    pub use entaildb_rule::files::parquet::is_unnamed_index;
    pub use entaildb_rule::format::{ColumnKind, FIELD_END};
}

/// The parts of the notation, and its errors.
pub mod notation {
    pub use entaildb_rule::{
        Argument, Escaped, NotationError, Problem, Signature, is_meant_as_notation, is_sentence,
        parse_constant, sides_of,
    };
}

/// What a [`Reader`] gives besides conclusions.
pub mod query {
    #[cfg(feature = "store")]
    pub use crate::query_file::{Blank, QueryLine};
    pub use entaildb_index::query::{Evidence, Found, Hint, LayerStats, Sample, Stats, Step};
    pub use entaildb_index::{Index, LayerKind, Settings};
    pub use entaildb_infer::{Graph, GraphEdge};
}

/// Applying rules to facts: questions, and why their answers hold.
pub mod facts {
    #[cfg(feature = "store")]
    pub use crate::query_file::QuestionLine;
    pub use entaildb_infer::facts::{
        Asker, Combine, Derivation, FactAnswer, FactAnswers, Facts, Premise,
    };
}

/// The files that are read and written, and what came of reading them.
#[cfg(any(feature = "store", feature = "prove"))]
pub mod files {
    pub use entaildb_rule::files::{
        CountColumn, FileSummary, Input, LoadSummary, Outcome, PrivateFolder, Progress,
        ReadOptions, Stray, Target, stop_and_tidy,
    };
}

/// Sources of rules, imports, and looking after a [`Store`].
#[cfg(feature = "store")]
pub mod store {
    pub use entaildb_learn::collections::{Collection, ImportOptions};
    pub use entaildb_rule::amount::Score;
    pub use entaildb_store::load::{RuleSource, Rules, Staged, Staging, WordCase};
    pub use entaildb_store::{
        BackupKind, CheckReport, Imported, OnConflict, Repair, Resources, Storage, Writer,
    };
}

/// Sentences, and files of pairs of them.
#[cfg(feature = "prove")]
pub mod text {
    pub use entaildb_language::pairs::{
        Label, Labels, Pair, PairFile, PairLine, PairOptions, PairSet, Side,
    };
    pub use entaildb_language::{Drawing, Statement, TextFormat, Truth};
}

/// Proofs, scores, and what a text says.
#[cfg(feature = "prove")]
pub mod prove {
    pub use entaildb_prove::{
        Documents, Mention, Odds, Place, Proof, ProofStep, Reason, Reply, SameEvent, Source,
        Summary, Support, Verification,
    };
    #[cfg(feature = "judge")]
    pub use entaildb_prove::{Download, USUAL_MODEL};
}

/// The miner, and reviews of its rules.
#[cfg(feature = "text")]
pub mod mine {
    pub use entaildb_learn::mine::{Kept, Mined, Miner};
    pub use entaildb_learn::review::{Review, Verdict};
}

/// Training, measuring and using a [`Model`].
#[cfg(feature = "recognize")]
pub mod rte {
    pub use entaildb_learn::features::{EditScript, Shape, System};
    pub use entaildb_learn::rte::{
        Ablation, Evaluation, Goal, Hit, Prediction, TrainOptions, Training, evaluate_judge,
        evaluate_prover, evaluate_scores, search_corpus, search_documents,
    };
}

#[cfg(all(doctest, feature = "store"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
