//! Learning to label pairs, and using what was learned.

mod evaluate;
mod learner;
mod model;
mod search;
mod train;

pub use evaluate::Evaluation;
pub use model::{Model, Prediction};
pub use search::Hit;
pub use train::{Ablation, Goal, TrainOptions, Training};
