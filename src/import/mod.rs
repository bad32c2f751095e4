//! Other people's collections of rules, as layers with fixed scores.

mod moses;
mod pivot;
mod ppdb;
mod verbocean;
mod wordnet;

use std::str::FromStr;

use crate::formats::figure::Figure;
use crate::formats::lines::{self, Flaw, Lines};
use crate::index::build::Workshop;
use crate::load::{self, Cutter, Harvest, Interner, OpenFile, RuleFiles, Stage, Staged};
use crate::rule::amount::{Amount, Score};
use crate::settings::BLOCKED;
use crate::{
    Error, Input, LoadOptions, LoadSummary, Pattern, Problem, Progress, Result, Store, Term,
};

/// What kind of collection is imported. `docs/import.md` has each one's mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Collection {
    /// WordNet's database folder.
    WordNet,
    /// VerbOcean's list of relations between verbs.
    VerbOcean,
    /// The Paraphrase Database, 1.0 or 2.0.
    Ppdb,
    /// A Moses phrase table.
    Moses,
    /// A rule file with `score` in place of `count`.
    Scored,
}

impl Collection {
    /// Every kind.
    pub const ALL: [Collection; 5] =
        [Self::WordNet, Self::VerbOcean, Self::Ppdb, Self::Moses, Self::Scored];

    /// As the command spells it, and as its layer is named by default.
    pub fn name(self) -> &'static str {
        ["wordnet", "verbocean", "ppdb", "moses", "scored"][self as usize]
    }
}

impl FromStr for Collection {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.map(Collection::name).join(", ");
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::Invalid(format!("unknown kind `{name}`; there are {known}")))
    }
}

/// What [`Store::import`] makes of a collection.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportOptions {
    /// The layer's name, in place of the kind's.
    pub layer: Option<String>,
    /// Swap the layer, if it holds other rules.
    pub replace: bool,
    /// Of a phrase table, make paraphrases within the target language, through the source.
    pub pivot: bool,
}

/// What an import did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imported {
    /// The layer's name.
    pub layer: String,
    /// The number of rules in it; `None` if it held them already, and nothing changed.
    pub rules: Option<u64>,
    /// What each file gave.
    pub summary: LoadSummary,
}

impl Store {
    /// Makes a layer with fixed scores, in one commit. A rule that arises twice takes the higher
    /// score. Of the load's options, `encoding`, `skip_bad`, `count_column` and `progress` apply.
    pub fn import(
        &mut self,
        collection: Collection,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        import: &ImportOptions,
        options: &LoadOptions,
    ) -> Result<Imported> {
        let layer = layer_name(import.layer.as_deref().unwrap_or(collection.name()))?;
        if import.pivot && collection != Collection::Moses {
            return Err(Error::Invalid("only a Moses phrase table can be pivoted".into()));
        }
        let inputs = inputs.into_iter().map(Into::into).collect();
        self.change(|change| {
            let (staged, summary) = change.stage(|interner, workshop| {
                stage(collection, import.pivot, inputs, options, interner, workshop)
            })?;
            if staged.rows() == 0 {
                let file =
                    summary.files.first().map_or("the input".into(), |file| file.name.clone());
                return Err(Error::BadFile {
                    file,
                    cause: format!("as {} it gives no rules", collection.name()),
                });
            }
            options.report(Progress::Indexing);
            Ok(Imported { rules: change.import(&layer, &staged, import.replace)?, layer, summary })
        })
    }
}

fn layer_name(typed: &str) -> Result<String> {
    let name = typed.trim().to_ascii_lowercase();
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 40
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    if !is_plain {
        Err(Error::Invalid(format!(
            "a layer's name is up to 40 ASCII letters, digits, `_`, `-` and `.`, not `{typed}`"
        )))
    } else if name == BLOCKED
        || name.strip_prefix("order").is_some_and(|it| it.parse::<u8>().is_ok())
    {
        Err(Error::Invalid(format!("the name `{name}` is the store's own; choose another --layer")))
    } else {
        Ok(name)
    }
}

fn stage(
    collection: Collection,
    pivot: bool,
    inputs: Vec<Input>,
    options: &LoadOptions,
    interner: &Interner<'_>,
    workshop: Workshop<'_>,
) -> Result<(Staged, LoadSummary)> {
    match collection {
        Collection::WordNet => wordnet::stage(&inputs, options, interner, workshop),
        Collection::Scored => {
            let files = RuleFiles::new(Figure::Score, workshop.folder);
            load::stage_set(inputs, options, files, interner, workshop, RuleFiles::read)
        }
        Collection::VerbOcean | Collection::Ppdb => {
            let map = if collection == Collection::Ppdb { ppdb::map } else { verbocean::map };
            load::stage_set(
                inputs,
                options,
                PlainLines,
                interner,
                workshop,
                |job, chunk, stage, harvest| {
                    read_lines(map, &job.file, job.part, chunk, stage, harvest)
                },
            )
        }
        Collection::Moses => {
            let (map, table) =
                (if pivot { pivot::map } else { moses::map }, moses::Table::default());
            let (staged, summary) = load::stage_set(
                inputs,
                options,
                table,
                interner,
                workshop,
                |job, chunk, stage, harvest| {
                    let moses::Part { first_line, scores } = job.part;
                    let map = |line: &str, sink: &mut Sink<'_, '_>| {
                        moses::Entry::read(line, scores)?.map_or(Ok(()), |entry| map(&entry, sink))
                    };
                    read_lines(map, &job.file, first_line, chunk, stage, harvest)
                },
            )?;
            Ok((
                if pivot { pivot::paraphrases(&staged, interner, workshop)? } else { staged },
                summary,
            ))
        }
    }
}

/// Takes the rules of one line or entry.
struct Sink<'s, 'a> {
    stage: &'s mut Stage<'a>,
    rules: usize,
}

impl Sink<'_, '_> {
    fn add(
        &mut self,
        antecedent: &Pattern<'_>,
        consequent: &Pattern<'_>,
        score: f64,
    ) -> Result<(), String> {
        self.add_amount(antecedent, consequent, Score::new(score))
    }

    fn add_amount(
        &mut self,
        antecedent: &Pattern<'_>,
        consequent: &Pattern<'_>,
        amount: impl Amount,
    ) -> Result<(), String> {
        self.rules += usize::from(amount.stored() > 0);
        self.stage
            .push(antecedent, consequent, amount)
            .map_err(|problem: Problem| problem.to_string())
    }
}

/// A pattern whose roles take the variables in turn.
fn pattern<'a>(head: &'a str, roles: &[&'static str]) -> Pattern<'a> {
    (0..)
        .zip(roles)
        .fold(Pattern::new(head), |it, (number, &role)| it.with(role, Term::Variable(number)))
}

/// The fields between the `|||` marks of a line.
fn barred_fields(line: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memmem::find_iter(line.as_bytes(), b"|||").chain([line.len()]);
    ends.map(move |end| line[std::mem::replace(&mut start, end + 3)..end].trim_ascii())
}

#[derive(Clone)]
struct PlainLines;

impl Cutter for PlainLines {
    /// The number of the first line.
    type Part = u64;

    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<u64>> {
        lines.next_text(&file.label, chunk, 0)
    }
}

/// `map` gives a line's rules to the sink, or says what is wrong with the line.
fn read_lines(
    map: impl Fn(&str, &mut Sink<'_, '_>) -> Result<(), String>,
    file: &OpenFile,
    first_line: u64,
    chunk: &[u8],
    stage: &mut Stage<'_>,
    harvest: &mut Harvest,
) -> Result<()> {
    for (number, (bytes, line)) in (first_line..).zip(lines::split(chunk)) {
        let mut sink = Sink { stage, rules: 0 };
        let mapped = match line {
            Ok(line) if line.trim().is_empty() => continue,
            // A phrase may start with the mark too.
            Ok(line) if line.starts_with('#') && !line.contains("|||") => {
                harvest.comments += 1;
                continue;
            }
            Ok(line) => map(line, &mut sink).map_err(|cause| Flaw { column: 1, cause }),
            Err(flaw) => Err(flaw),
        };
        match mapped {
            Ok(()) => harvest.unused += u64::from(sink.rules == 0),
            Err(flaw) => harvest.reject(file, number, flaw, bytes, None)?,
        }
    }
    Ok(())
}
