//! A file of judgements of rules, and the score that they add up to.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use serde::Serialize;

use crate::error::Context;
use crate::formats::fields::fields;
use crate::formats::figure::parse_judgement;
use crate::formats::lines::{Flaw, is_empty_row};
use crate::{Error, Result, Rule};

const COLUMNS: [&str; 3] = ["antecedent", "consequent", "judgement"];

/// Judgements that are saved as they are made: 0 for a wrong rule, 1 for one that is likely in its
/// context, and 2 for one that holds in general. [`Store::block`](crate::Store::block) takes the file.
pub struct Review {
    path: PathBuf,
    judged: HashMap<Rule<'static>, u8>,
    /// What must be written before the next line.
    lead: String,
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
    /// Goes on with the review in a file, which is created by the first judgement.
    pub fn open(path: impl AsRef<Path>) -> Result<Review> {
        let path = path.as_ref().to_owned();
        let text = if path.exists() {
            std::fs::read_to_string(&path).doing("read", &path)?
        } else {
            String::new()
        };
        let file = path.display().to_string();
        let mut lines =
            (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|it| !is_empty_row(it.1));
        let lead = match lines.next() {
            None => COLUMNS.join("\t") + "\n",
            Some((_, header))
                if !header.split('\t').map(|it| it.trim_matches(['"', ' '])).eq(COLUMNS) =>
            {
                return Err(Error::BadFile {
                    file,
                    cause: "it exists, and is not a review; name another file".into(),
                });
            }
            Some(_) => if text.ends_with('\n') { "" } else { "\n" }.to_owned(),
        };
        let mut judged = HashMap::new();
        for (number, line) in lines {
            judged.extend(read_line(line).map_err(|flaw| flaw.in_file(&file, number))?);
        }
        Ok(Review { path, judged, lead })
    }

    /// The rule's judgement, if it has one.
    pub fn of(&self, rule: &Rule<'_>) -> Option<u8> {
        self.judged.get(&rule.clone().into_owned()).copied()
    }

    /// Saves a judgement durably.
    pub fn judge(&mut self, rule: &Rule<'_>, judgement: u8) -> Result<()> {
        parse_judgement(&judgement.to_string()).map_err(Error::Invalid)?;
        let line =
            format!("{}{}\t{}\t{judgement}\n", self.lead, rule.antecedent(), rule.consequent());
        let file = File::options().create(true).append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(line.as_bytes()).and_then(|()| file.sync_all()))
            .doing("write", &self.path)?;
        self.lead.clear();
        self.judged.insert(rule.clone().into_owned(), judgement);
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

fn read_line(line: &str) -> Result<Option<(Rule<'static>, u8)>, Flaw> {
    let cells = fields(line, b'\t')
        .map(|field| field.map(|it| it.text()))
        .collect::<Result<Vec<_>, _>>()?;
    let [antecedent, consequent, judgement] = &cells[..] else {
        return Err(Flaw::at(line, 0, "expected 3 columns separated by tabs"));
    };
    let rule =
        Rule::parse(antecedent, consequent).map_err(|error| Flaw::at(line, 0, error.problem))?;
    let judgement =
        parse_judgement(judgement).map_err(|cause| Flaw::at(line, line.len(), cause))?;
    Ok(judgement.map(|judgement| (rule.into_owned(), judgement)))
}
