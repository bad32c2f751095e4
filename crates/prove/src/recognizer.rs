//! The handle that scores and proves.

use entaildb_index::{Index, parallel};
use entaildb_rule::Result;

use crate::lexicon::Lexicon;

/// Judges pairs of texts by one generation of a store. It remembers what it has looked up, and can
/// be shared by threads.
pub struct Recognizer<'r> {
    #[doc(hidden)]
    pub index: &'r Index,
    #[doc(hidden)]
    pub lexicon: Lexicon<'r>,
    /// How many costly matches a proof may look up in the store. The default is 8.
    pub budget: usize,
}

impl<'r> Recognizer<'r> {
    /// With all of the store's layers.
    pub fn new(index: &'r Index) -> Self {
        Recognizer::with_layers(index, Vec::new())
    }

    /// With some of them, as `QueryOptions::layers` names them.
    pub fn with_layers(index: &'r Index, layers: Vec<(String, Option<f64>)>) -> Self {
        Recognizer { index, lexicon: Lexicon::new(&index.snapshot, layers), budget: 8 }
    }

    /// Does `work` for each item, on all cores, and gives the results in order.
    pub fn for_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let parts: Vec<_> = items.chunks(8).collect();
        let done = parallel::map(parallel::cores(), parts.len(), |_: &mut (), at| {
            parts[at].iter().map(&work).collect::<Result<Vec<_>>>()
        });
        Ok(done?.into_iter().flatten().collect())
    }
}
