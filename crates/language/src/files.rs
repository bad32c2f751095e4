//! Reading whole files of text, outside any store.

use std::io::Write;

use entaildb_rule::files::reading::read_each;
use entaildb_rule::files::{Input, LoadSummary, ReadOptions};
use entaildb_rule::{Error, Result};

use crate::corpus::{Batch, Corpus, Omitted, Syntax, TextFile, TextFormat};
use crate::tree::Break;
use crate::{Parser, Tree};

pub enum Passage {
    Raw(String),
    Parsed(Tree),
}

impl Passage {
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        match self {
            Passage::Raw(text) => text.into(),
            Passage::Parsed(tree) => tree.text(),
        }
    }
}

/// Where a tree was read.
pub(crate) struct Origin<'a> {
    pub file: &'a str,
    pub line: u64,
    pub syntax: &'a Syntax,
    pub opens_file: bool,
}

impl Parser {
    /// Passes on each sentence that is kept, with the break before it.
    pub(crate) fn for_each_tree(
        &self,
        inputs: Vec<Input>,
        format: Option<TextFormat>,
        options: &ReadOptions,
        mut visit: impl FnMut(Tree, Origin<'_>) -> Result<()>,
    ) -> Result<LoadSummary> {
        let (corpus, mut pending, mut opens_file) =
            (Corpus::new(self.clone(), format), Break::Sentence, false);
        Self::for_each_batch(inputs, &corpus, options, |file, batch, chunk, omitted| {
            if batch.opens_file {
                (opens_file, pending) = (true, Break::Document);
            }
            for read in batch.trees(chunk) {
                let line = read.line;
                pending = pending.max(read.after);
                if let Some(mut tree) = read.kept(file, omitted)? {
                    tree.after = std::mem::take(&mut pending);
                    visit(
                        tree,
                        Origin {
                            file: file.name,
                            line,
                            syntax: &batch.syntax,
                            opens_file: std::mem::take(&mut opens_file),
                        },
                    )?;
                }
            }
            Ok(())
        })
    }

    /// `visit` gets each batch with its file and its bytes, and counts the trees that it leaves out.
    fn for_each_batch(
        inputs: Vec<Input>,
        corpus: &Corpus,
        options: &ReadOptions,
        mut visit: impl FnMut(TextFile<'_>, Batch, &[u8], &mut Omitted) -> Result<()>,
    ) -> Result<LoadSummary> {
        let mut chunk = Vec::new();
        read_each(
            inputs,
            options,
            || corpus.clone(),
            |corpus, lines, summary| {
                let file = TextFile { name: &summary.name, skip_bad: options.skip_bad };
                let Some(batch) = corpus.cut(file, lines, &mut chunk)? else { return Ok(false) };
                let mut omitted = batch.omitted;
                visit(file, batch, &chunk, &mut omitted)?;
                summary.bad_lines += omitted.bad_lines;
                summary.non_text += omitted.non_text;
                Ok(true)
            },
        )
    }

    /// The trees of a file of any format, or of each file in a folder, and what was left out.
    pub fn read_file(
        &self,
        input: impl Into<Input>,
        format: Option<TextFormat>,
        options: &ReadOptions,
    ) -> Result<(Vec<Tree>, LoadSummary)> {
        let mut trees = Vec::new();
        let summary = self.for_each_tree(vec![input.into()], format, options, |tree, _| {
            trees.push(tree);
            Ok(())
        })?;
        Ok((trees, summary))
    }

    /// The sentences of trees, and the paragraphs of raw text, which is not parsed.
    #[doc(hidden)]
    pub fn passages(
        &self,
        input: Input,
        options: &ReadOptions,
    ) -> Result<(Vec<Passage>, LoadSummary)> {
        let (corpus, mut passages) = (Corpus::unparsed(self.clone()), Vec::new());
        let summary =
            Self::for_each_batch(vec![input], &corpus, options, |file, batch, chunk, omitted| {
                for read in batch.trees(chunk) {
                    passages.extend(read.kept(file, omitted)?.map(Passage::Parsed));
                }
                passages.extend(batch.unparsed.into_iter().map(Passage::Raw));
                Ok(())
            })?;
        Ok((passages, summary))
    }

    /// Parses raw text, and writes CoNLL-U that mines to the same rules.
    pub fn write_conllu(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        format: Option<TextFormat>,
        options: &ReadOptions,
        mut out: impl Write,
    ) -> Result<LoadSummary> {
        let (inputs, mut sentences) = (inputs.into_iter().map(Into::into).collect(), 0);
        Self::for_each_batch(
            inputs,
            &Corpus::new(self.clone(), format),
            options,
            |file, batch, chunk, _| {
                if !batch.was_raw {
                    return Err(Error::bad_file(
                        file.name,
                        "it holds trees already, which `mine` reads as they are",
                    ));
                }
                let mut numbered = Vec::with_capacity(chunk.len() * 2);
                for line in chunk.split_inclusive(|&byte| byte == b'\n') {
                    if line.starts_with(b"# text =") {
                        sentences += 1;
                        numbered.extend(format!("# sent_id = {sentences}\n").bytes());
                    }
                    numbered.extend(line);
                }
                out.write_all(&numbered).and_then(|()| out.flush()).map_err(Error::Output)
            },
        )
    }
}
