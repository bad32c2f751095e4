//! Learning to label pairs, and using what was learned.

mod evaluate;
mod learner;
mod model;
mod retrieve;
mod search;
mod train;

pub use evaluate::{Evaluation, evaluate_judge, evaluate_prover, evaluate_scores};
pub use model::{Model, Prediction};
pub use search::{Hit, search_corpus, search_documents};
pub use train::{Ablation, Goal, TrainOptions, Training};
