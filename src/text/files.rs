//! Reading whole files of text, outside any store.

use std::io::Write;
use std::path::Path;

use super::corpus::{Batch, Corpus, TextFormat};
use super::tree::Break;
use super::{Parser, Tree};
use crate::load::ledger::Ledger;
use crate::load::{Feed, Job};
use crate::{Error, Input, LoadOptions, Result};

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

impl Parser {
    fn for_each_batch(
        inputs: Vec<Input>,
        corpus: Corpus,
        options: &LoadOptions,
        mut visit: impl FnMut(Job<Batch>, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (options, mut ledger) = (options.regardless(), Ledger::default());
        let mut feed = Feed::new(
            Input::with_folders_opened(inputs)?,
            &options,
            corpus,
            &mut ledger,
            Path::new(""),
        )?;
        let mut chunk = Vec::new();
        while let Some(job) = feed.next(&mut chunk)? {
            visit(job, &chunk)?;
        }
        Ok(())
    }

    /// The trees of a file of any format, or of each file in a folder. Of the options, `encoding`,
    /// `skip_bad` and `progress` apply.
    pub fn read_file(
        &self,
        input: impl Into<Input>,
        format: Option<TextFormat>,
        options: &LoadOptions,
    ) -> Result<Vec<Tree>> {
        let (mut trees, mut pending) = (Vec::new(), Break::Sentence);
        Self::for_each_batch(
            vec![input.into()],
            Corpus::new(self.clone(), format),
            options,
            |job, chunk| {
                pending = if job.part.opens_file { Break::Document } else { pending };
                for read in job.part.trees(chunk) {
                    pending = pending.max(read.after);
                    match read.tree {
                        Ok(Some(mut tree)) => {
                            tree.after = std::mem::take(&mut pending);
                            trees.push(tree);
                        }
                        Err((line, flaw)) if !options.skip_bad => {
                            return Err(job.file.bad_line(line, flaw));
                        }
                        _ => {}
                    }
                }
                Ok(())
            },
        )?;
        Ok(trees)
    }

    /// The sentences of trees, and the paragraphs of raw text, which is cut at the first sentence
    /// end after so many bytes but not parsed.
    pub(crate) fn passages(
        &self,
        input: Input,
        encoding: Option<&str>,
        bytes: usize,
    ) -> Result<Vec<Passage>> {
        let corpus = Corpus::unparsed(self.clone(), bytes);
        let (mut passages, options) = (
            Vec::new(),
            LoadOptions { encoding: encoding.map(Into::into), ..LoadOptions::default() },
        );
        Self::for_each_batch(vec![input], corpus, &options, |job, chunk| {
            for read in job.part.trees(chunk) {
                passages.extend(
                    read.tree
                        .map_err(|(line, flaw)| job.file.bad_line(line, flaw))?
                        .map(Passage::Parsed),
                );
            }
            passages.extend(job.part.unparsed.into_iter().map(Passage::Raw));
            Ok(())
        })?;
        Ok(passages)
    }

    /// Parses raw text, and writes CoNLL-U that mines to the same rules.
    pub fn write_conllu(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        format: Option<TextFormat>,
        options: &LoadOptions,
        mut out: impl Write,
    ) -> Result<()> {
        let (inputs, mut sentences) = (inputs.into_iter().map(Into::into).collect(), 0);
        Self::for_each_batch(inputs, Corpus::new(self.clone(), format), options, |job, chunk| {
            if !job.part.was_raw {
                return Err(job
                    .file
                    .unusable("it holds trees already, which `mine` reads as they are"));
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
        })
    }
}
