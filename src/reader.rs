//! The handle for reading: an index, with what the crates above it can do by one.

use std::io::Write;
use std::ops::{Deref, DerefMut};
use std::path::Path;

use entaildb_index::Index;

use crate::facts::Facts;
use crate::query::{Graph, LayerKind};
use crate::{
    Answer, AskOptions, Clause, Format, InferOptions, Pattern, QueryOptions, Result, Searcher,
};

/// Reads one generation of a store from its mapped [`Index`], whose methods it has too.
///
/// Opening reads no rules and takes no lock, so it works beside a writer and on a read-only disk.
/// A reader is `Send + Sync` and cheap to clone. It sees no change until [`Index::refresh`].
#[derive(Clone, Debug)]
pub struct Reader(Index);

impl From<Index> for Reader {
    fn from(index: Index) -> Reader {
        Reader(index)
    }
}

impl Deref for Reader {
    type Target = Index;

    fn deref(&self) -> &Index {
        &self.0
    }
}

impl DerefMut for Reader {
    fn deref_mut(&mut self) -> &mut Index {
        &mut self.0
    }
}

impl Reader {
    /// Opens the store in this folder, or an index-only copy of one.
    pub fn open(path: impl AsRef<Path>) -> Result<Reader> {
        Index::open(path).map(Reader)
    }

    /// Answers one clause. For many, [`Reader::searcher`] saves the allocations.
    pub fn query(&self, clause: &Clause<'_>, options: &QueryOptions) -> Result<Answer<'_>> {
        self.searcher(options)?.into_answer(clause)
    }

    /// Answers each clause in order; see [`Searcher::query_batch`].
    pub fn query_batch(
        &self,
        clauses: &[Clause<'_>],
        options: &QueryOptions,
        each: impl FnMut(usize, Result<&Answer<'_>>),
    ) -> Result<()> {
        self.searcher(options).map(|mut searcher| searcher.query_batch(clauses, each))
    }

    /// Buffers for many queries with these options.
    pub fn searcher(&self, options: &QueryOptions) -> Result<Searcher<'_>> {
        Searcher::new(self, options)
    }

    /// The store's facts, ready for questions such as `spouse(subj=ann, obj=?x)`.
    pub fn facts(&self, options: &AskOptions) -> Result<Facts<'_>> {
        Facts::new(self, options)
    }

    /// Writes each new fact that follows from the store's, once, and gives their number.
    pub fn infer(
        &self,
        options: &InferOptions,
        format: Format,
        out: impl Write + Send,
    ) -> Result<u64> {
        entaildb_infer::facts::infer(self, options, format, out)
    }

    /// The rules and facts behind a pattern's answers.
    pub fn graph_of_answers(&self, pattern: &Pattern<'_>, options: &AskOptions) -> Result<Graph> {
        let infer = InferOptions { explain: true, ..options.infer };
        let facts = Facts::for_head(self, &AskOptions { infer, ..*options }, &pattern.head)?;
        facts.asker().ask(pattern)?.to_graph(&pattern.to_string())
    }

    /// Whether any layer is of this kind.
    pub fn holds(&self, kind: LayerKind) -> bool {
        self.stats().layers.iter().any(|layer| layer.kind == kind)
    }

    /// Whether a text that was given as a clause is a sentence, and no head of the store's.
    pub fn is_sentence(&self, text: &str) -> bool {
        crate::notation::is_sentence(text) && !self.knows_head(text)
    }

    /// What follows from a clause, and from that in turn, for `depth` steps, whatever the depth of
    /// the options.
    pub fn graph(
        &self,
        clause: &Clause<'_>,
        depth: usize,
        options: &QueryOptions,
    ) -> Result<Graph> {
        entaildb_infer::graph(self, clause, depth, options)
    }
}

#[cfg(feature = "store")]
mod with_store {
    use entaildb_rule::files::dumped;

    use super::*;
    use crate::Filter;
    use crate::query::Found;
    use crate::store::{BackupKind, Resources};

    impl Reader {
        /// Dumps a layer to a file, all or nothing, in the format and compression that its name asks
        /// for. It replaces no file but such a dump.
        pub fn save(&self, layer: &str, path: &Path) -> Result<()> {
            let mut layers = self.stats().layers.into_iter();
            let target =
                match layers.find(|known| known.name.eq_ignore_ascii_case(layer)).map(|it| it.kind)
                {
                    Some(LayerKind::Facts) => dumped::facts_target(path),
                    kind => dumped::dump_target(path, kind == Some(LayerKind::Scored)),
                };
            dumped::save(path, target, |format, out| self.dump(layer, format, out))
        }

        /// As [`Reader::infer`], to a file as [`Reader::save`] writes one.
        pub fn infer_to(&self, options: &InferOptions, path: &Path) -> Result<u64> {
            let (target, mut facts) = (dumped::facts_target(path), 0);
            target.check()?;
            dumped::save(path, target, |format, out| {
                self.infer(options, format, out).map(|count| facts = count)
            })?;
            Ok(facts)
        }

        /// Copies this generation into a folder, and gives the bytes of index copied. It takes no
        /// lock on the store, and verifies every page that it copies.
        pub fn backup(
            &self,
            to: impl AsRef<Path>,
            kind: BackupKind,
            resources: Resources,
        ) -> Result<u64> {
            entaildb_store::backup(self, to, kind, resources)
        }

        /// As [`Index::find`], but faster where RocksDB's postings can narrow the search.
        pub fn find_with_postings(&self, filter: &Filter) -> Result<Vec<Found<'_>>> {
            entaildb_store::find_with_postings(self, filter)
        }
    }
}

#[cfg(feature = "prove")]
mod with_prover {
    use super::*;
    use crate::prove::{Documents, Reply, SameEvent, Summary};
    use crate::{Parser, Threshold, Tree};

    impl Reader {
        /// Answers a question from what a text asserts, and from what the store's rules add to that.
        pub fn ask(
            &self,
            text: &[Tree],
            question: &Tree,
            threshold: Threshold,
        ) -> Result<Vec<Reply>> {
            entaildb_prove::ask(self, text, question, threshold)
        }

        /// The store's documents, ready for questions in words and for claims.
        pub fn documents<'r>(
            &'r self,
            parser: &'r Parser,
            threshold: Threshold,
        ) -> Result<Documents<'r>> {
            Documents::new(self, parser, threshold)
        }

        /// The clauses of a text that tell of the same event.
        pub fn corefer(&self, text: &[Tree], threshold: Threshold) -> Result<Vec<SameEvent>> {
            entaildb_prove::corefer(self, text, threshold)
        }

        /// Says which sentences of a text follow from others, and so can go.
        pub fn summarize(&self, text: &[Tree], threshold: Threshold) -> Result<Vec<Summary>> {
            entaildb_prove::summarize(self, text, threshold)
        }
    }
}
