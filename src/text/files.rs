//! Reading whole files of text, outside any store.

use std::io::Write;
use std::path::Path;

use super::corpus::{Batch, Corpus, TextFormat};
use super::tree::Break;
use super::{Parser, Tree};
use crate::index::build::Workshop;
use crate::load::ledger::Register;
use crate::load::{Feed, Harvest, Job};
use crate::{Error, Input, LoadOptions, LoadSummary, Result};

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
    /// `visit` counts the trees that it leaves out.
    fn for_each_batch(
        inputs: Vec<Input>,
        corpus: Corpus,
        options: &LoadOptions,
        mut visit: impl FnMut(Job<Batch>, &[u8], &mut Harvest) -> Result<()>,
    ) -> Result<LoadSummary> {
        let (options, mut register) = (options.regardless(), Register::default());
        let workshop = Workshop { folder: Path::new(""), threads: 1, memory: usize::MAX };
        let mut feed = Feed::new(inputs, &options, corpus, &mut register, workshop)?;
        let (mut chunk, mut totals) = (Vec::new(), Vec::new());
        while let Some(job) = feed.next(&mut chunk)? {
            let (file, mut harvest) = (job.file.position, job.part.harvest());
            visit(job, &chunk, &mut harvest)?;
            harvest.add_to(&mut totals, file);
        }
        feed.conclude(totals)
    }

    /// The trees of a file of any format, or of each file in a folder, and what was left out. Of the
    /// options, `encoding`, `skip_bad` and `progress` apply.
    pub fn read_file(
        &self,
        input: impl Into<Input>,
        format: Option<TextFormat>,
        options: &LoadOptions,
    ) -> Result<(Vec<Tree>, LoadSummary)> {
        let (mut trees, mut pending) = (Vec::new(), Break::Sentence);
        let corpus = Corpus::new(self.clone(), format);
        let summary =
            Self::for_each_batch(vec![input.into()], corpus, options, |job, chunk, harvest| {
                pending = if job.part.opens_file { Break::Document } else { pending };
                for read in job.part.trees(chunk) {
                    pending = pending.max(read.after);
                    if let Some(mut tree) = read.kept(&job.file, harvest)? {
                        tree.after = std::mem::take(&mut pending);
                        trees.push(tree);
                    }
                }
                Ok(())
            })?;
        Ok((trees, summary))
    }

    /// The sentences of trees, and the paragraphs of raw text, which is cut at the first sentence
    /// end after so many bytes but not parsed.
    pub(crate) fn passages(
        &self,
        input: Input,
        options: &LoadOptions,
        bytes: usize,
    ) -> Result<(Vec<Passage>, LoadSummary)> {
        let (corpus, mut passages) = (Corpus::unparsed(self.clone(), bytes), Vec::new());
        let summary = Self::for_each_batch(vec![input], corpus, options, |job, chunk, harvest| {
            for read in job.part.trees(chunk) {
                passages.extend(read.kept(&job.file, harvest)?.map(Passage::Parsed));
            }
            passages.extend(job.part.unparsed.into_iter().map(Passage::Raw));
            Ok(())
        })?;
        Ok((passages, summary))
    }

    /// Parses raw text, and writes CoNLL-U that mines to the same rules.
    pub fn write_conllu(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        format: Option<TextFormat>,
        options: &LoadOptions,
        mut out: impl Write,
    ) -> Result<LoadSummary> {
        let (inputs, mut sentences) = (inputs.into_iter().map(Into::into).collect(), 0);
        Self::for_each_batch(inputs, Corpus::new(self.clone(), format), options, |job, chunk, _| {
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
