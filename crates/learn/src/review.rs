//! A file of judgements of rules, and the score that they add up to.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use entaildb_prove::Judge;
use entaildb_rule::error::Context;
use entaildb_rule::files::Input;
use entaildb_rule::files::judgements::{
    self, ANTECEDENT, CONSEQUENT, GENERAL, JUDGEMENT, Judgements, WRONG,
};
use entaildb_rule::files::lines::encoding_named;
use entaildb_rule::format::write_field;
use entaildb_rule::{Case, Error, Result, Rule};
use serde::Serialize;

use crate::example::example;

/// The judge marks a rule as wrong if it gives the rule's example less than this.
const LEAST_PLAUSIBLE: f64 = 0.3;
/// The column that tells the judge's zeros from a person's.
const BY: &str = "by";

/// Judgements that are saved as they are made: 0 for a wrong rule, 1 for one that is likely in its
/// context, and 2 for one that holds in general. `Store::block` takes the file.
pub struct Review {
    path: PathBuf,
    judged: Judgements,
    form: Form,
    /// Whether the header is still to be written.
    is_new: bool,
    /// The end of the file's last line, if it lacks one.
    lead: &'static str,
}

/// How the file is laid out, which a new line must follow: a spreadsheet may have saved it.
struct Form {
    separator: u8,
    columns: Arc<[String]>,
    line_end: &'static str,
    encoding: &'static Encoding,
}

impl Form {
    /// `None` if the encoding lacks one of the characters.
    fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        match self.encoding {
            encoding if encoding == UTF_16LE => Some(utf16(u16::to_le_bytes)),
            encoding if encoding == UTF_16BE => Some(utf16(u16::to_be_bytes)),
            encoding => {
                let (bytes, _, has_lost) = encoding.encode(text);
                (!has_lost).then(|| bytes.into_owned())
            }
        }
    }

    fn line(&self, rule: &Rule<'_>, judgement: u8, by: &str) -> String {
        let mut line = Vec::new();
        for (position, name) in self.columns.iter().map(String::as_str).enumerate() {
            let cell = match name {
                _ if ANTECEDENT.contains(&name) => rule.antecedent().to_string(),
                _ if CONSEQUENT.contains(&name) => rule.consequent().to_string(),
                _ if JUDGEMENT.contains(&name) => judgement.to_string(),
                BY => by.to_owned(),
                _ => String::new(),
            };
            line.extend((position > 0).then_some(self.separator));
            write_field(&mut line, cell.as_bytes(), self.separator);
        }
        String::from_utf8_lossy(&line).into_owned() + self.line_end
    }
}

/// What some judgements come to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// How many rules got 0, 1 and 2.
    pub judged: [u64; 3],
    /// The EMTAIL report's uScore: the mean judgement, halved. `None` if there is none.
    pub uscore: Option<f64>,
}

impl Review {
    /// Goes on with the review in a file, which is created by the first judgement. The encoding is
    /// needed only if it is not UTF-8 and has no byte-order mark.
    pub fn open(path: impl AsRef<Path>, encoding: Option<&str>, case: Case) -> Result<Review> {
        let (path, file) = (path.as_ref().to_owned(), path.as_ref().display().to_string());
        let not_one = || {
            Error::bad_file(
                &file,
                "it exists, and is not a review in plain TSV or CSV; name another file",
            )
        };
        let bytes = match path.exists() {
            true if !path.is_file() => return Err(not_one()),
            true => std::fs::read(&path).doing("read", &path)?,
            false => Vec::new(),
        };
        let named = encoding.map(encoding_named).transpose()?;
        let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        let columns = [ANTECEDENT, CONSEQUENT, JUDGEMENT].map(|names| names[0].to_owned());
        let mut form = Form {
            separator: b'\t',
            columns: columns.into(),
            line_end: "\n",
            encoding: marked.or(named).unwrap_or(UTF_8),
        };
        let (text, ..) = form.encoding.decode(&bytes);
        if text.trim().is_empty() {
            return Ok(Review { path, judged: Judgements::new(), form, is_new: true, lead: "" });
        }
        let (mut table, (_, mut lines)) =
            (judgements::table(), Input::from(&path).into_lines(encoding)?);
        let rows = table.all_rows(&file, &mut lines)?;
        let is_compressed = !bytes.starts_with(&lines.source.start);
        let header =
            judgements::header_of(&table).filter(|_| !is_compressed).ok_or_else(not_one)?;
        (form.separator, form.columns) = (header.separator, Arc::clone(&header.names));
        form.line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let lead = if text.ends_with(['\n', '\r']) { "" } else { form.line_end };
        Ok(Review { path, judged: judgements::read(&file, rows, case)?, form, is_new: false, lead })
    }

    /// The rule's judgement, if it has one.
    pub fn of(&self, rule: &Rule<'_>) -> Option<u8> {
        self.judged.get(&rule.clone().into_owned()).copied()
    }

    /// Saves a judgement durably.
    pub fn judge(&mut self, rule: &Rule<'_>, judgement: u8) -> Result<()> {
        if judgement > GENERAL {
            return Err(Error::Invalid("a judgement must be 0, 1 or 2".into()));
        }
        self.save(&[rule], judgement, "")
    }

    /// Gives a 0 to those of some rules that have no judgement yet and that a judge finds wrong, and
    /// says how many. Its "yes" is worth too little to be saved.
    pub fn screen(&mut self, judge: &Judge, rules: &[Rule<'_>]) -> Result<usize> {
        let open: Vec<_> = rules.iter().filter(|rule| self.of(rule).is_none()).collect();
        let examples: Vec<_> = open.iter().map(|rule| example(rule)).collect();
        let pairs: Vec<_> =
            examples.iter().map(|pair| pair.each_ref().map(String::as_str)).collect();
        let judged = open.into_iter().zip(judge.odds(&pairs)?);
        let wrong: Vec<_> = judged
            .filter(|(_, odds)| odds.entailment < LEAST_PLAUSIBLE)
            .map(|(rule, _)| rule)
            .collect();
        if wrong.is_empty() {
            return Ok(0);
        }
        if self.is_new {
            self.form.columns = self.form.columns.iter().cloned().chain([BY.into()]).collect();
        }
        self.save(&wrong, WRONG, "model").map(|()| wrong.len())
    }

    fn save(&mut self, rules: &[&Rule<'_>], judgement: u8, by: &str) -> Result<()> {
        let header = self.is_new.then(|| self.form.columns.join("\t") + self.form.line_end);
        let mut bytes =
            self.form.encode(header.as_deref().unwrap_or(self.lead)).unwrap_or_default();
        for rule in rules {
            bytes.extend(self.form.encode(&self.form.line(rule, judgement, by)).ok_or_else(
                || {
                    let cause = format!("its encoding cannot hold {rule}; save it as UTF-8");
                    Error::bad_file(self.path.display(), cause)
                },
            )?);
        }
        let file = File::options().create(true).append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(&bytes).and_then(|()| file.sync_all()))
            .doing("write", &self.path)?;
        (self.is_new, self.lead) = (false, "");
        self.judged.extend(rules.iter().map(|&rule| (rule.clone().into_owned(), judgement)));
        Ok(())
    }

    /// Over those of some rules that have been judged.
    pub fn verdict<'a>(&self, rules: impl IntoIterator<Item = &'a Rule<'a>>) -> Verdict {
        let mut judged = [0; 3];
        rules
            .into_iter()
            .filter_map(|rule| self.of(rule))
            .for_each(|it| judged[usize::from(it)] += 1);
        let all: u64 = judged.iter().sum();
        Verdict {
            judged,
            uscore: (all > 0).then(|| (judged[1] as f64 / 2.0 + judged[2] as f64) / all as f64),
        }
    }
}
