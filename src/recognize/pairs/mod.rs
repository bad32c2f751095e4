//! Files of text and hypothesis pairs.

mod label;
mod rows;
mod xml;

use std::io::Write;

use hashbrown::HashMap;

pub use label::{Label, Labels};

use super::{check_size, check_words};
use crate::formats::lines::{self, Flaw};
use crate::limits::{LINE_BYTES, TEXT_LINE_BYTES};
use crate::{Error, Input, Parser, Result, Tree};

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
}

/// A line and what is wrong with it.
type Fault = (u64, String);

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

/// Fails at once, before any parsing, if a pair is plainly too long.
fn check_length(text: &str, hypothesis: &str) -> Result<()> {
    if text.len().max(hypothesis.len()) > LINE_BYTES {
        return Err(Error::Limit("a text is longer than the limit of 64 KiB".into()));
    }
    check_words([text, hypothesis].map(|it| it.split_whitespace().count()))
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

    /// Reads and parses a file of pairs: XML as RTE and FraCaS have it, TSV, JSON Lines or CoNLL-U.
    pub fn read_pairs(&self, input: impl Into<Input>, encoding: Option<&str>) -> Result<Vec<Pair>> {
        let (file, text) = read_whole(input.into(), encoding)?;
        let bad = |(line, cause): Fault| Flaw { column: 1, cause }.in_file(&file, line);
        let start = text.trim_start();
        if start.starts_with('#') && text.lines().any(|line| line.starts_with("# pair =")) {
            return self.pairs_of_trees(&text, &file);
        }
        let mut raws = match start.as_bytes().first() {
            Some(b'<') => xml::read(&text),
            Some(b'{') => rows::read_json(&text),
            _ => rows::read_table(&text),
        }
        .map_err(bad)?;
        // FraCaS has a few problems with no question.
        raws.retain(|raw| !(raw.label == "undef" && raw.hypothesis.is_empty()));
        let labels = labels(&raws).map_err(bad)?;
        let texts: Vec<_> = raws.iter().map(|raw| raw.premises.join(" ")).collect();
        let sides: Vec<_> =
            texts.iter().zip(&raws).map(|(text, raw)| [&text[..], &raw.hypothesis]).collect();
        sides.iter().zip(&raws).try_for_each(|(it, raw)| {
            check_length(it[0], it[1]).map_err(|error| bad((raw.line, error.to_string())))
        })?;
        let pairs = self.parse_pairs(&sides)?.into_iter().zip(&raws).zip(labels).zip(1..).map(
            |(((pair, raw), label), number): (_, u64)| {
                let (id, task) =
                    (raw.id.clone().unwrap_or_else(|| number.to_string()), raw.task.clone());
                Ok(Pair {
                    id,
                    label,
                    task,
                    premises: raw.premises.len(),
                    ..pair.map_err(|error| bad((raw.line, error.to_string())))?
                })
            },
        );
        pairs.collect()
    }

    fn pairs_of_trees(&self, text: &str, file: &str) -> Result<Vec<Pair>> {
        let bad = |cause: String| Error::BadFile { file: file.to_owned(), cause };
        let mut pairs: Vec<Pair> = Vec::new();
        for tree in self.read_named(text, file)? {
            if let Some(id) = tree.comment("pair") {
                let label = label(tree.comment("label").unwrap_or_default(), false)
                    .map_err(|cause| bad(format!("pair {id}: {cause}")))?;
                let (task, premises) = (
                    tree.comment("task").map(Into::into),
                    tree.comment("premises").and_then(|it| it.parse().ok()),
                );
                pairs.push(Pair {
                    id: id.to_owned(),
                    label,
                    task,
                    premises: premises.unwrap_or(1),
                    ..Pair::new(Vec::new(), Vec::new())
                });
            }
            let pair = pairs
                .last_mut()
                .ok_or_else(|| bad("a sentence stands before the first `# pair = ID`".into()))?;
            let is_hypothesis =
                !pair.hypothesis.is_empty() || tree.comment("side") == Some("hypothesis");
            if is_hypothesis { &mut pair.hypothesis } else { &mut pair.text }.push(tree);
        }
        match pairs.iter().find(|pair| pair.text.is_empty() || pair.hypothesis.is_empty()) {
            Some(pair) => Err(bad(format!(
                "pair {} needs a text, and then a sentence marked `# side = hypothesis`",
                pair.id
            ))),
            None => Ok(pairs),
        }
    }
}

/// A file's name for messages, and its lines.
pub(super) fn read_whole(input: Input, encoding: Option<&str>) -> Result<(String, String)> {
    let (file, mut lines) = input.into_lines(encoding)?;
    lines.limit = TEXT_LINE_BYTES;
    let (mut text, mut chunk) = (String::new(), Vec::new());
    while let Some(first) = lines.next_text(&file, &mut chunk, 0)? {
        for (number, (_, line)) in (first..).zip(lines::split_within(&chunk, TEXT_LINE_BYTES)) {
            text.extend([line.map_err(|flaw| flaw.in_file(&file, number))?, "\n"]);
        }
    }
    Ok((file, text))
}

/// Beside "unknown", as in FraCaS and the three-way RTE sets, "no" means contradiction.
fn labels(raws: &[Raw]) -> Result<Vec<Option<Label>>, Fault> {
    let has_unknown = raws.iter().any(|raw| raw.label.eq_ignore_ascii_case("unknown"));
    raws.iter()
        .map(|raw| label(&raw.label, has_unknown).map_err(|cause| (raw.line, cause)))
        .collect()
}

fn label(name: &str, no_contradicts: bool) -> Result<Option<Label>, String> {
    match name.trim() {
        "" | "-" | "undef" => Ok(None),
        name if no_contradicts && name.eq_ignore_ascii_case("no") => Ok(Some(Label::CONTRADICTION)),
        name if name.parse::<i64>().is_ok() => Err(format!("the label `{name}` is ambiguous, as data sets number their classes differently; use words such as `entailment`")),
        name => Label::named(name).map(Some).ok_or_else(|| {
            format!("unknown label `{}`; use entailment, neutral, contradiction, yes, no, or F, R, B, C, I", &name[..name.floor_char_boundary(40)])
        }),
    }
}
