//! The handle that scores and proves.

use entaildb_index::query::QueryOptions;
use entaildb_index::{Index, parallel};
use entaildb_infer::Seeker;
use entaildb_rule::{Error, Result};

use crate::Judge;
use crate::lexicon::Lexicon;

const USUAL_BUDGET: usize = 8;
/// So many items are worth a thread's while.
const ITEMS_A_TASK: usize = 8;
/// Threads mostly wait for a judge, which works best on what many have asked.
const THREADS_A_CORE_WITH_JUDGE: usize = 24;

/// The least score of the rules, together, that `ask`, `corefer` and `summarize` rely on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Threshold {
    /// What a proof needs, which a rule seen once cannot reach with the usual prior, and a count of 2.
    #[default]
    Usual,
    /// This score, whatever the count.
    Score(f64),
}

/// Judges pairs of texts by one generation of a store. It remembers what it has looked up, and can
/// be shared by threads.
pub struct Recognizer<'r> {
    #[doc(hidden)]
    pub index: &'r Index,
    #[doc(hidden)]
    pub lexicon: Lexicon<'r>,
    /// How many costly matches a proof may look up in the store. The default is 8.
    pub budget: usize,
    /// Who is asked where no proof is found. By default nobody is.
    pub judge: Option<Judge>,
    /// In place of what a proof needs.
    pub(crate) min_score: Option<f64>,
}

impl<'r> Recognizer<'r> {
    /// With all of the store's layers.
    pub fn new(index: &'r Index) -> Self {
        Recognizer::with_layers(index, Vec::new())
    }

    /// With some of them, as `QueryOptions::layers` names them.
    pub fn with_layers(index: &'r Index, layers: Vec<(String, Option<f64>)>) -> Self {
        Recognizer {
            index,
            lexicon: Lexicon::new(&index.snapshot, layers, 0),
            budget: USUAL_BUDGET,
            judge: None,
            min_score: None,
        }
    }

    /// The same, with or without a judge.
    pub fn with_judge(self, judge: Option<Judge>) -> Self {
        Recognizer { judge, ..self }
    }

    pub(crate) fn with_threshold(index: &'r Index, threshold: Threshold) -> Result<Self> {
        let (min_score, min_count) = match threshold {
            Threshold::Usual => (None, 2),
            Threshold::Score(score) if score.is_nan() => {
                return Err(Error::Invalid("the least score must be a number".into()));
            }
            Threshold::Score(score) => (Some(score), 0),
        };
        Ok(Recognizer {
            lexicon: Lexicon::new(&index.snapshot, Vec::new(), min_count),
            min_score,
            ..Recognizer::new(index)
        })
    }

    pub(crate) fn seeker(&self, depth: usize, min_score: f64) -> Result<Seeker<'r>> {
        let (layers, min_count) = (self.lexicon.layers.clone(), self.lexicon.min_count);
        Seeker::new(
            self.index,
            &QueryOptions { depth, min_score, min_count, layers, ..QueryOptions::default() },
        )
    }

    /// Does `work` for each item, on all cores, and gives the results in order.
    pub fn for_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (size, threads) =
            if self.judge.is_some() { (1, THREADS_A_CORE_WITH_JUDGE) } else { (ITEMS_A_TASK, 1) };
        let parts: Vec<_> = items.chunks(size).collect();
        let done = parallel::map(threads * parallel::cores(), parts.len(), |_: &mut (), at| {
            parts[at].iter().map(&work).collect::<Result<Vec<_>>>()
        });
        Ok(done?.into_iter().flatten().collect())
    }
}
