//! What the miner is told.

use entaildb_language::reading::READING_VERSION;
use entaildb_language::{TextOptions, Tree};
use entaildb_rule::limits::{SENTENCE_WORDS, WINDOW_SENTENCES};
use entaildb_rule::{Error, Result};
use entaildb_store::load::ledger::Counting;
use serde::{Deserialize, Serialize};

/// The field of a file's record that has the version of the reading. The first version wrote none.
const READING: &str = "reading";

/// How the miner finds rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MineOptions {
    /// How the files become trees.
    pub text: TextOptions,
    /// How many later sentences a clause is linked with, besides its own. The default is 1.
    pub window: usize,
    /// Link across paragraphs too, though never across documents.
    pub cross_paragraphs: bool,
    /// Skip sentences with more words than this, punctuation included. The default is 50.
    pub max_nodes: usize,
    /// Skip sentences with quotation marks.
    pub skip_quotes: bool,
    /// In place of linking clauses, take two-way rules from *X be Y and Z*.
    pub surface: bool,
    /// The kinds of pair to count, although they mostly give wrong rules.
    pub keep: Vec<Kept>,
}

/// A kind of pair of clauses that is not counted unless asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kept {
    /// One of the two only reports what was said.
    Speech,
    /// They share only pronouns and are not neighbours, or the later has one that is no link.
    Pronouns,
    /// The same passage came earlier in the document.
    Repeats,
    /// The later clause is what the earlier refuses, fails or does not want to do.
    Refusals,
    /// One clause is any other complement of the other, as in "want to go".
    Complements,
    /// One says next to nothing, as "he is" and "they were two" do.
    Empty,
}

impl Default for MineOptions {
    fn default() -> Self {
        MineOptions {
            text: TextOptions::default(),
            window: 1,
            cross_paragraphs: false,
            max_nodes: 50,
            skip_quotes: false,
            surface: false,
            keep: Vec::new(),
        }
    }
}

impl MineOptions {
    /// The same options, in a form that holds in any folder.
    pub(super) fn checked(&self) -> Result<MineOptions> {
        if self.window > WINDOW_SENTENCES || self.max_nodes > SENTENCE_WORDS {
            return Err(Error::Invalid(format!(
                "the limits are a window of {WINDOW_SENTENCES} sentences, and {SENTENCE_WORDS} nodes a sentence"
            )));
        }
        let mut checked = self.clone();
        checked.text.words =
            checked.text.words.map(|path| std::path::absolute(&path).unwrap_or(path));
        Ok(checked)
    }

    /// A file counts once for each method.
    pub(super) fn method(&self) -> &'static str {
        if self.surface { "surface" } else { "clauses" }
    }

    pub(super) fn to_record(&self) -> Counting {
        let mut record = serde_json::json!(self);
        record[READING] = READING_VERSION.into();
        let options = record.to_string();
        Counting::Other { method: self.method().to_owned(), options }
    }

    /// The options that a file was mined with, unless it has no record. Fails if its sentences were read
    /// in another way than now, as they would not give the same rules again.
    pub(super) fn recorded(counting: &Counting) -> Result<Option<MineOptions>, &'static str> {
        let Counting::Other { options, .. } = counting else { return Ok(None) };
        let mut record: serde_json::Map<_, _> = serde_json::from_str(options).unwrap_or_default();
        if record.remove(READING) != Some(READING_VERSION.into()) {
            return Err(
                "it was mined by a release that read sentences differently, so it would not give the same rules now; mine it into a rule file with that release and subtract that file, or mine your texts into a new store",
            );
        }
        Ok(serde_json::from_value(record.into()).ok())
    }

    pub(super) fn skips(&self, tree: &Tree) -> bool {
        tree.len() > self.max_nodes || (self.skip_quotes && tree.has_quotation())
    }

    pub(super) fn keeps(&self, kind: Kept) -> bool {
        self.keep.contains(&kind)
    }
}
