//! Files of trees or of raw text, cut into batches of whole sentences.

use std::path::PathBuf;
use std::sync::Arc;

use entaildb_rule::Result;
use entaildb_rule::files::lines::{self, Flaw, Lines};
use entaildb_rule::limits::TEXT_LINE_BYTES;
use serde::{Deserialize, Serialize};

use crate::columns::{self, Columns};
use crate::conllu::{self, Fault};
use crate::non_text::without_non_text;
use crate::prose::Prose;
use crate::tree::{Break, Tree};
use crate::words::WordLists;
use crate::{Parser, minipar};

/// What a file of text holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextFormat {
    /// Trees, in Universal Dependencies labels or spaCy's English ones.
    Conllu,
    /// Trees, as Minipar prints them.
    Minipar,
    /// Prose, which needs the parser.
    Raw,
}

/// How text becomes trees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextOptions {
    /// What the files hold, in place of telling from each one's start.
    pub format: Option<TextFormat>,
    /// The name or the folder of a spaCy model. The default is `en_core_web_sm`.
    pub model: String,
    /// A file of word lists, in place of the built-in ones.
    pub words: Option<PathBuf>,
    /// The Python that has spaCy, unless `ENTAILDB_PYTHON` names one.
    #[serde(skip)]
    pub python: Option<PathBuf>,
}

impl Default for TextOptions {
    fn default() -> Self {
        TextOptions { format: None, model: "en_core_web_sm".into(), words: None, python: None }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    Conllu(Columns),
    Minipar,
}

/// Some whole sentences of a file, as trees.
pub struct Batch {
    first_line: u64,
    pub(crate) syntax: Syntax,
    pub was_raw: bool,
    /// Of raw text, the line on which each sentence starts.
    raw_lines: Vec<u64>,
    /// Raw text that has been left unparsed.
    pub unparsed: Vec<String>,
    pub opens_file: bool,
    pub omitted: Omitted,
    lists: Arc<WordLists>,
}

/// The file that is being cut.
#[derive(Clone, Copy)]
pub struct TextFile<'a> {
    pub name: &'a str,
    pub skip_bad: bool,
}

/// What was left out of a text.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Omitted {
    pub bad_lines: u64,
    pub non_text: u64,
}

/// One sentence of a batch, or `None` if only comments stood there.
pub struct Read {
    /// Where it starts in its file.
    pub line: u64,
    pub after: Break,
    pub tree: Result<Option<Tree>, Fault>,
}

impl Read {
    /// The tree. A broken one is counted and left out if the file's options allow that.
    pub fn kept(self, file: TextFile<'_>, omitted: &mut Omitted) -> Result<Option<Tree>> {
        match self.tree {
            Err(_) if file.skip_bad => {
                omitted.bad_lines += 1;
                Ok(None)
            }
            tree => tree.map_err(|(line, flaw)| flaw.in_file(file.name, line)),
        }
    }
}

impl Batch {
    pub fn trees(&self, chunk: &[u8]) -> Vec<Read> {
        let mut trees = read_trees(chunk, self.first_line, &self.syntax, &self.lists);
        let sentences = trees.iter_mut().filter(|read| !matches!(read.tree, Ok(None)));
        sentences.zip(&self.raw_lines).for_each(|(read, &line)| read.line = line);
        trees
    }
}

/// Whether a sentence ends after this line, or before it.
fn is_boundary(line: &[u8], syntax: &Syntax) -> bool {
    line.trim_ascii().is_empty() || (*syntax == Syntax::Minipar && line.trim_ascii() == b")")
}

pub fn read_trees(
    chunk: &[u8],
    first_line: u64,
    syntax: &Syntax,
    lists: &Arc<WordLists>,
) -> Vec<Read> {
    let mut trees = Vec::new();
    let mut read = |bytes: &[u8], first: u64| {
        let source =
            simdutf8::basic::from_utf8(bytes).ok().filter(|_| memchr::memchr(0, bytes).is_none());
        let parse = match (source, syntax) {
            (Some(source), Syntax::Conllu(columns)) => conllu::read(source, columns),
            (Some(source), Syntax::Minipar) => minipar::read(source),
            (None, _) => {
                let mut flaws = (0..).zip(lines::split_within(bytes, TEXT_LINE_BYTES));
                let fault = flaws.find_map(|(number, (_, line))| Some((number, line.err()?)));
                Err(fault.unwrap_or((0, Flaw::at("", 0, "this is not text"))))
            }
        };
        // A sentence that is left out may still open a paragraph or a document.
        let marked = || String::from_utf8_lossy(bytes).lines().map(conllu::break_of).max();
        let after = parse.as_ref().map_or_else(|_| marked().unwrap_or_default(), |it| it.after);
        let tree = parse.map(|parse| (!parse.words.is_empty()).then(|| Tree::new(parse, lists)));
        trees.push(Read {
            line: first,
            after,
            tree: tree.map_err(|(line, flaw)| (first + line, flaw)),
        });
    };
    let (mut start, mut first, mut line_start, mut follows_word) = (0, first_line, 0, false);
    for (number, end) in (first_line..).zip(memchr::memchr_iter(b'\n', chunk)) {
        let line = &chunk[line_start..end];
        let is_comment = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).starts_with(b"#");
        let ends_here = is_boundary(line, syntax);
        // Files joined with `cat` may lack the blank line between them.
        if (ends_here || (is_comment && follows_word)) && start < line_start {
            read(&chunk[start..line_start], first);
            (start, first) = (line_start, number);
        }
        if ends_here {
            (start, first) = (end + 1, number + 1);
        }
        (line_start, follows_word) = (end + 1, !is_comment && !ends_here);
    }
    if start < line_start {
        read(&chunk[start..line_start], first);
    }
    trees
}

/// Cuts a file of any [`TextFormat`] into batches.
#[derive(Clone)]
pub struct Corpus {
    parser: Parser,
    format: Option<TextFormat>,
    /// Lines that have been read but not passed on, and the number of the first.
    held: Vec<u8>,
    first_held: u64,
    prose: Prose,
    raw_lines: Vec<u64>,
    omitted: Omitted,
    /// `None` until the file's start has been seen.
    syntax: Option<Syntax>,
    /// Where raw text goes, if it is not to be parsed.
    unparsed: Option<Vec<String>>,
}

impl Corpus {
    pub fn new(parser: Parser, format: Option<TextFormat>) -> Corpus {
        Corpus {
            parser,
            format,
            held: Vec::new(),
            first_held: 1,
            prose: Prose::default(),
            raw_lines: Vec::new(),
            omitted: Omitted::default(),
            syntax: None,
            unparsed: None,
        }
    }

    /// Leaves raw text as it is, cut at the first sentence end after so many bytes.
    pub fn unparsed(parser: Parser) -> Corpus {
        Corpus { unparsed: Some(Vec::new()), ..Corpus::new(parser, None) }
    }

    fn cut_trees(
        &mut self,
        syntax: &Syntax,
        file: TextFile<'_>,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<u64>> {
        let has_more = lines.next_text(file.name, chunk, 0)?.is_some();
        if !has_more {
            chunk.clear();
        }
        chunk.splice(..0, self.held.drain(..));
        let open_lines = chunk.split_inclusive(|&byte| byte == b'\n').rev();
        let open_lines = open_lines.take_while(|line| has_more && !is_boundary(line, syntax));
        self.held.extend(chunk.drain(chunk.len() - open_lines.map(<[u8]>::len).sum::<usize>()..));
        let first = self.first_held;
        self.first_held += memchr::memchr_iter(b'\n', chunk).count() as u64;
        if self.held.len() > TEXT_LINE_BYTES {
            let cause =
                "this sentence is longer than the limit of 4 MiB; a blank line must end each one";
            return Err(Flaw::at("", 0, cause).in_file(file.name, self.first_held));
        }
        Ok((has_more || !chunk.is_empty()).then_some(first))
    }

    /// Replaces `chunk` by the CoNLL-U of the next passages.
    fn parse_prose(
        &mut self,
        file: TextFile<'_>,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<u64>> {
        let batch_bytes = crate::pool::batch_bytes();
        while self.prose.ready.iter().map(|it| it.text.len()).sum::<usize>() < batch_bytes {
            if self.held.is_empty() {
                let Some(first) = lines.next_text(file.name, &mut self.held, 0)? else {
                    self.prose.close();
                    break;
                };
                self.first_held = first;
            }
            for (number, (_, line)) in
                (self.first_held..).zip(lines::split_within(&self.held, TEXT_LINE_BYTES))
            {
                match line {
                    Ok(line) => {
                        let (text, runs) = without_non_text(line);
                        self.omitted.non_text += runs;
                        match text.trim() {
                            "" if runs > 0 => self.prose.end_paragraph(),
                            text => self.prose.push_line(number, text),
                        }
                    }
                    Err(_) if file.skip_bad => {
                        self.omitted.bad_lines += 1;
                        self.prose.push_line(number, "");
                    }
                    Err(flaw) => return Err(flaw.in_file(file.name, number)),
                }
            }
            self.held.clear();
        }
        let (mut pieces, mut texts, mut bytes) = (Vec::new(), Vec::new(), 0);
        while let Some(passage) = self.prose.ready.pop_front_if(|_| bytes < batch_bytes) {
            bytes += passage.text.len();
            texts.push(passage.text.clone());
            pieces.push(passage);
        }
        chunk.clear();
        if texts.is_empty() {
            return Ok((self.omitted != Omitted::default()).then_some(1));
        }
        if let Some(unparsed) = &mut self.unparsed {
            *unparsed = texts;
            return Ok(Some(1));
        }
        for (piece, conllu) in pieces.into_iter().zip(self.parser.to_conllu(&texts)?) {
            let marks = ["", "# newpar\n", "# newdoc\n# newpar\n"][piece.after as usize];
            self.raw_lines.extend(piece.lines_of(&conllu));
            chunk.extend([marks, &conllu].into_iter().flat_map(str::bytes));
        }
        Ok(Some(1))
    }
}

fn detect(name: &str, start: &[u8]) -> TextFormat {
    let lines = start.split(|&byte| byte == b'\n').map(String::from_utf8_lossy);
    let mut lines = lines.filter(|line| !line.trim_start_matches('\u{feff}').trim().is_empty());
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst").to_lowercase();
    let mut has_marks = false;
    let first = lines.find(|line| {
        let line = line.trim_start_matches('\u{feff}');
        has_marks |= ["# sent_id", "# text =", "# newdoc", "# global.columns"]
            .iter()
            .any(|it| line.starts_with(it));
        !line.starts_with('#')
    });
    let first = first.as_deref().unwrap_or_default().trim_start_matches('\u{feff}');
    let is_named_so =
        [".conll", ".conllu", ".conllup", ".conllx"].iter().any(|it| name.ends_with(it));
    if has_marks || is_named_so || columns::is_word_line(first) {
        TextFormat::Conllu
    } else if minipar::opens_sentence(first) && lines.next().is_some_and(|it| it.contains('\t')) {
        TextFormat::Minipar
    } else {
        TextFormat::Raw
    }
}

impl Corpus {
    /// Replaces `chunk` by the next sentences, as trees. `None` at the end of the file.
    pub fn cut(
        &mut self,
        file: TextFile<'_>,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<Batch>> {
        let opens_file = self.syntax.is_none();
        if opens_file {
            lines.limit = TEXT_LINE_BYTES;
            lines.next_text(file.name, &mut self.held, 64 << 10)?;
        }
        let format = *self.format.get_or_insert_with(|| detect(file.name, &self.held));
        let syntax = self
            .syntax
            .get_or_insert_with(|| match format {
                TextFormat::Conllu => Syntax::Conllu(Columns::of_start(&self.held)),
                TextFormat::Minipar => Syntax::Minipar,
                TextFormat::Raw => Syntax::Conllu(Columns::of_start(&[])),
            })
            .clone();
        let first_line = match format {
            TextFormat::Raw => self.parse_prose(file, lines, chunk),
            _ => self.cut_trees(&syntax, file, lines, chunk),
        };
        let (lists, unparsed) = (
            Arc::clone(&self.parser.lists),
            self.unparsed.as_mut().map(std::mem::take).unwrap_or_default(),
        );
        Ok(first_line?.map(|first_line| Batch {
            first_line,
            syntax,
            was_raw: format == TextFormat::Raw,
            raw_lines: std::mem::take(&mut self.raw_lines),
            unparsed,
            opens_file,
            omitted: std::mem::take(&mut self.omitted),
            lists,
        }))
    }
}
