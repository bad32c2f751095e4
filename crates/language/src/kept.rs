//! Sentences as a store keeps them: each with its tree, its place, and what its pronouns stand for.

use entaildb_rule::files::{Input, LoadSummary, ReadOptions};
use entaildb_rule::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::columns::Columns;
use crate::corpus::{Syntax, read_trees};
use crate::graph::{Graph, Reference};
use crate::tree::{Break, Node};
use crate::{Parser, TextFormat, Tree};

#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub file: String,
    pub line: u64,
    /// As the parser or the file gave it.
    tree: String,
    /// `None` for plain CoNLL-U.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    syntax: Option<Syntax>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refers: Vec<Reference>,
}

fn plain_conllu() -> Syntax {
    Syntax::Conllu(Columns::of_start(&[]))
}

impl Kept {
    /// A line of JSON.
    pub fn to_record(&self) -> Result<Vec<u8>> {
        let mut record = serde_json::to_vec(self).map_err(|error| Error::Output(error.into()))?;
        record.push(b'\n');
        Ok(record)
    }

    pub fn from_record(record: &[u8]) -> Option<Kept> {
        serde_json::from_slice(record).ok()
    }

    /// What one of its words stands for.
    pub fn reference_of(&self, word: Node) -> Option<&Reference> {
        self.refers.iter().find(|reference| reference.word == word)
    }

    pub fn tree(&self, parser: &Parser) -> Option<Tree> {
        let syntax = self.syntax.clone().unwrap_or_else(plain_conllu);
        read_trees(self.tree.as_bytes(), 1, &syntax, &parser.lists).pop()?.tree.ok()?
    }
}

/// The sentences since the last break between documents, within which references are resolved.
#[derive(Default)]
pub struct Article {
    pub sentences: Vec<Kept>,
    pub trees: Vec<Tree>,
}

impl Article {
    fn resolved(mut self) -> Article {
        let mut graph = Graph::default();
        graph.add_text(&self.trees);
        for (sentence, reference) in graph.references() {
            self.sentences[sentence].refers.push(reference);
        }
        self
    }
}

impl Parser {
    /// Passes on the articles of some files, or of folders of them, with whether each is its file's first.
    #[doc(hidden)]
    pub fn for_each_article(
        &self,
        inputs: Vec<Input>,
        format: Option<TextFormat>,
        options: &ReadOptions,
        mut visit: impl FnMut(Article, bool) -> Result<()>,
    ) -> Result<LoadSummary> {
        let (mut open, mut opens_file) = (Article::default(), false);
        let mut close = |open: &mut Article, opens_file: &mut bool| match open.trees.is_empty() {
            true => Ok(()),
            false => visit(std::mem::take(open).resolved(), std::mem::take(opens_file)),
        };
        let summary = self.for_each_tree(inputs, format, options, |tree, origin| {
            if tree.after == Break::Document {
                close(&mut open, &mut opens_file)?;
            }
            opens_file |= origin.opens_file;
            let (file, line) = (origin.file.to_owned(), origin.line);
            let syntax = Some(origin.syntax.clone()).filter(|syntax| *syntax != plain_conllu());
            open.sentences.push(Kept {
                file,
                line,
                tree: tree.source.clone(),
                syntax,
                refers: Vec::new(),
            });
            open.trees.push(tree);
            Ok(())
        })?;
        close(&mut open, &mut opens_file).map(|()| summary)
    }
}
