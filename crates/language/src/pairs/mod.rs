//! Files of text and hypothesis pairs.

mod label;
mod rows;
pub mod size;
mod spelling;
mod xml;

use std::io::Write;

use entaildb_rule::files::Input;
use entaildb_rule::files::lines::{Flaw, Lines};
use entaildb_rule::files::source::unreadable;
use entaildb_rule::limits::LINE_BYTES;
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;

use crate::{Parser, Tree};
use size::{check_size, check_words};
use spelling::Spelling;

pub use label::{Label, Labels};
pub use rows::{PairFile, PairLine};

/// A text and a hypothesis, parsed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// The file's own, or else the pair's number.
    pub id: String,
    /// Its sentences.
    pub text: Vec<Tree>,
    /// Its sentences.
    pub hypothesis: Vec<Tree>,
    /// `None` if the file gives none, or says that there is none.
    pub label: Option<Label>,
    /// The application that an RTE pair was drawn from.
    pub task: Option<String>,
    /// How many premises the file lists, which the text is made of.
    pub premises: usize,
}

/// A pair as its file has it.
#[derive(Default)]
struct Raw {
    line: u64,
    id: Option<String>,
    premises: Vec<String>,
    hypothesis: String,
    label: String,
    task: Option<String>,
    language: Option<String>,
}

/// One side of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What is known.
    Premise,
    /// What may follow from it.
    Hypothesis,
}

/// How a file of pairs is read.
#[derive(Clone, Debug, Default)]
pub struct PairOptions {
    /// The file's encoding, if it is not UTF-8 and does not say so itself.
    pub encoding: Option<String>,
    /// Leave bad pairs out, in place of failing.
    pub skip_bad: bool,
    /// Which side comes first in a table with no header. Unless this says, the premise does, and a
    /// table that looks like Levy and Holt's is refused.
    pub first: Option<Side>,
    /// What the labels 0, 1 and so on stand for.
    pub label_names: Vec<Label>,
}

/// The pairs of a file, and how many were left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PairSet {
    /// In the file's order.
    pub pairs: Vec<Pair>,
    /// Those that `skip_bad` left out, and FraCaS's problems that ask nothing.
    pub bad: u64,
    /// In a file of several languages, as XNLI is, those that are not in the parser's.
    pub foreign: u64,
}

impl PairSet {
    /// `None` for a failure that is left out.
    fn keep<T>(&mut self, read: Result<T>, options: &PairOptions) -> Result<Option<T>> {
        self.bad += u64::from(read.is_err());
        if options.skip_bad { Ok(read.ok()) } else { read.map(Some) }
    }
}

impl Pair {
    /// With no label.
    pub fn new(text: Vec<Tree>, hypothesis: Vec<Tree>) -> Pair {
        Pair { id: "1".into(), text, hypothesis, label: None, task: None, premises: 1 }
    }

    /// Writes the pair as CoNLL-U, which [`Parser::read_pairs`] reads back with no parser.
    pub fn write_conllu(&self, out: &mut impl Write) -> Result<()> {
        let label = self.label.map_or("-".into(), |label| label.to_string());
        let notes = [
            ("pair", Some(&self.id)),
            ("label", Some(&label)),
            ("task", self.task.as_ref()),
            ("premises", Some(&self.premises.to_string())),
        ];
        let notes = notes.iter().filter_map(|(name, value)| {
            Some(format!("# {name} = {}\n", (*value)?.replace(['\n', '\r'], " ")))
        });
        let trees = |trees: &[Tree]| {
            trees.iter().map(|tree| tree.without_comments(&COMMENTS) + "\n").collect::<String>()
        };
        write!(
            out,
            "{}{}# side = hypothesis\n{}",
            notes.collect::<String>(),
            trees(&self.text),
            trees(&self.hypothesis)
        )
        .map_err(Error::Output)
    }
}

const COMMENTS: [&str; 5] = ["pair", "label", "task", "premises", "side"];

/// How a file of pairs is written.
#[derive(PartialEq)]
enum Form {
    Table,
    Xml,
    Trees,
}

impl Form {
    /// By at least so many of its first bytes. With 0, it does not wait for more than has arrived.
    fn of(file: &str, lines: &mut Lines, at_least: usize) -> Result<Form> {
        let start = if lines.source.is_parquet() { Ok(&[][..]) } else { lines.peek(at_least) };
        let start = String::from_utf8_lossy(start.map_err(|error| unreadable(file, &error))?);
        let start = start.trim_start_matches('\u{feff}').trim_start();
        // A sentence may start with either mark too.
        let is_xml = start.starts_with("<?xml") || start.contains("</") || !start.contains('\t');
        Ok(match start.bytes().next() {
            Some(b'#') if start.lines().any(|line| line.starts_with("# pair =")) => Form::Trees,
            Some(b'<') if is_xml => Form::Xml,
            _ => Form::Table,
        })
    }
}

/// Fails at once, before any parsing, if a pair is plainly too long.
fn check_length(text: &str, hypothesis: &str) -> Result<()> {
    if text.len().max(hypothesis.len()) > LINE_BYTES {
        return Err(Error::Limit("a text is longer than the limit of 64 KiB".into()));
    }
    check_words(text, hypothesis)
}

impl Parser {
    /// Parses texts with their hypotheses. An error among the results concerns its pair alone.
    pub fn parse_pairs(&self, pairs: &[[&str; 2]]) -> Result<Vec<Result<Pair>>> {
        let (mut texts, mut positions) = (Vec::new(), HashMap::new());
        for text in pairs.iter().filter(|it| check_length(it[0], it[1]).is_ok()).flatten() {
            positions.entry(*text).or_insert_with(|| {
                texts.push(*text);
                texts.len() - 1
            });
        }
        let trees = self.finding_entities().parse_each(&texts)?;
        let pair = |sides: &[&str; 2]| {
            check_length(sides[0], sides[1])?;
            let [text, hypothesis] = sides.map(|side| trees[positions[side]].clone());
            if text.is_empty() || hypothesis.is_empty() {
                return Err(Error::Parser(format!(
                    "the {} is empty",
                    if text.is_empty() { "premise" } else { "hypothesis" }
                )));
            }
            check_size(&text, &hypothesis).map(|()| Pair::new(text, hypothesis))
        };
        Ok(pairs.iter().map(pair).collect())
    }

    /// Reads and parses a file of pairs: XML as RTE and FraCaS have it, a table, or CoNLL-U.
    pub fn read_pairs(&self, input: impl Into<Input>, options: &PairOptions) -> Result<PairSet> {
        let (file, mut lines) = input.into().into_lines(options.encoding.as_deref())?;
        lines.limit = xml::LINE_BYTES;
        let raws = match Form::of(&file, &mut lines, LINE_BYTES)? {
            Form::Trees => return self.pairs_of_trees(&lines.read_to_end(&file)?, &file, options),
            Form::Xml => xml::read(&file, lines)?.into_iter().map(Ok).collect(),
            Form::Table => PairFile::new(file.clone(), lines, options).all_raws()?,
        };
        let mut set = PairSet::default();
        let raws = raws.into_iter().filter_map(|raw| set.keep(raw, options).transpose());
        let mut raws = raws.collect::<Result<Vec<_>>>()?;
        set.bad += raws
            .extract_if(.., |raw| raw.label == "undef" && raw.hypothesis.is_empty())
            .count() as u64;
        if raws.iter().any(|raw| raw.language != raws[0].language) {
            let is_foreign = |raw: &mut Raw| raw.language.as_deref() != Some(self.language());
            set.foreign = raws.extract_if(.., is_foreign).count() as u64;
        }
        self.parse_raws(raws, &file, options, &mut set).map(|()| set)
    }

    /// Whatever can be refused without parsing is refused first.
    fn parse_raws(
        &self,
        raws: Vec<Raw>,
        file: &str,
        options: &PairOptions,
        set: &mut PairSet,
    ) -> Result<()> {
        let bad = |raw: &Raw, cause: String| Flaw::new(cause).in_file(file, raw.line);
        let (spelling, mut sound) = (Spelling::of(&raws, &options.label_names), Vec::new());
        for (number, raw) in (1u64..).zip(raws) {
            let text = raw.premises.join(" ");
            let checked = check_length(&text, &raw.hypothesis).map_err(|error| error.to_string());
            let label =
                checked.and_then(|()| spelling.read(&raw.label)).map_err(|cause| bad(&raw, cause));
            sound.extend(set.keep(label, options)?.map(|label| (number, raw, text, label)));
        }
        let sides: Vec<_> =
            sound.iter().map(|(_, raw, text, _)| [&text[..], &raw.hypothesis]).collect();
        for (parsed, (number, raw, _, label)) in self.parse_pairs(&sides)?.into_iter().zip(sound) {
            if let Some(pair) =
                set.keep(parsed.map_err(|error| bad(&raw, error.to_string())), options)?
            {
                let id = raw.id.unwrap_or_else(|| number.to_string());
                set.pairs.push(Pair {
                    id,
                    label,
                    task: raw.task,
                    premises: raw.premises.len(),
                    ..pair
                });
            }
        }
        Ok(())
    }

    fn pairs_of_trees(&self, text: &str, file: &str, options: &PairOptions) -> Result<PairSet> {
        let trees = self.read_named(text, file)?;
        let (mut set, spelling) = (PairSet::default(), Spelling::of(&[], &options.label_names));
        for trees in trees.chunk_by(|_, next| next.comment("pair").is_none()) {
            let pair =
                pair_of_trees(trees, &spelling).map_err(|cause| Error::bad_file(file, cause));
            let pair = set.keep(pair, options)?;
            set.pairs.extend(pair);
        }
        Ok(set)
    }
}

fn pair_of_trees(trees: &[Tree], spelling: &Spelling<'_>) -> Result<Pair, String> {
    let first = &trees[0];
    let id = first.comment("pair").ok_or("a sentence stands before the first `# pair = ID`")?;
    let label = spelling.read(first.comment("label").unwrap_or_default());
    let split = trees.iter().position(|tree| tree.comment("side") == Some("hypothesis"));
    let (text, hypothesis) = trees.split_at(split.filter(|&split| split > 0).ok_or_else(|| {
        format!("pair {id} needs a text, and then a sentence marked `# side = hypothesis`")
    })?);
    check_size(text, hypothesis).map_err(|error| format!("pair {id}: {error}"))?;
    Ok(Pair {
        id: id.to_owned(),
        label: label.map_err(|cause| format!("pair {id}: {cause}"))?,
        task: first.comment("task").map(Into::into),
        premises: first.comment("premises").and_then(|count| count.parse().ok()).unwrap_or(1),
        ..Pair::new(text.to_vec(), hypothesis.to_vec())
    })
}
