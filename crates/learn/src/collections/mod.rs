//! Collections of rules, as layers with fixed scores.

mod documents;
mod moses;
mod pivot;
mod ppdb;
mod verb_phrase;
mod verbocean;
mod wordnet;

use std::str::FromStr;

use entaildb_index::LayerKind;
use entaildb_rule::amount::{Amount, Score};
use entaildb_rule::files::lines::{self, Flaw};
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::{Error, Pattern, Problem, Result, Term};
use entaildb_store::OnConflict;
use entaildb_store::graph::{self, FactKind};
use entaildb_store::load::{
    ChunkReport, Effect, OpenFile, PlainLines, RuleFiles, RuleSource, Stage, Staged, Staging,
    WordCase,
};

use crate::rulebook;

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
    /// The model-written English rulebook that the library carries. It takes no file.
    English,
    /// Rulebook files of your own. They need the parser.
    Rulebook,
    /// Facts, as a subject, a relation, an object and perhaps a score.
    Triples,
    /// Facts, as a clause and perhaps a score.
    Clauses,
    /// Raw text or trees, to ask and verify against. They need the parser.
    Documents,
    /// The rules of AnyBURL, SAFRAN or PyClause.
    AnyBurl,
    /// AMIE's output.
    Amie,
}

impl Collection {
    /// Every kind.
    pub const ALL: [Collection; 12] = [
        Self::WordNet,
        Self::VerbOcean,
        Self::Ppdb,
        Self::Moses,
        Self::Scored,
        Self::English,
        Self::Rulebook,
        Self::Triples,
        Self::Clauses,
        Self::Documents,
        Self::AnyBurl,
        Self::Amie,
    ];

    /// As the command spells it, and as its layer is named by default.
    pub fn name(self) -> &'static str {
        match self {
            Self::WordNet => "wordnet",
            Self::VerbOcean => "verbocean",
            Self::Ppdb => "ppdb",
            Self::Moses => "moses",
            Self::Scored => "scored",
            Self::English => "english",
            Self::Rulebook => "rulebook",
            Self::Triples => "triples",
            Self::Clauses => "clauses",
            Self::Documents => "documents",
            Self::AnyBurl => "anyburl",
            Self::Amie => "amie",
        }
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

/// What an import makes of a collection.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportOptions {
    /// The layer's name, in place of the kind's.
    pub layer: Option<String>,
    /// Swap the layer, if it holds other rules.
    pub replace: bool,
    /// Add to the layer, if it is there.
    pub append: bool,
    /// Of a phrase table, make paraphrases within the target language, through the source.
    pub pivot: bool,
    /// How documents are parsed.
    #[cfg(feature = "mine")]
    pub text: entaildb_language::TextOptions,
}

impl ImportOptions {
    #[doc(hidden)]
    pub fn on_conflict(&self) -> Result<OnConflict> {
        match (self.replace, self.append) {
            (true, true) => {
                Err(Error::Invalid("choose the option `replace` or the option `append`".into()))
            }
            (true, false) => Ok(OnConflict::Replace),
            (false, true) => Ok(OnConflict::Append),
            (false, false) => Ok(OnConflict::Refuse),
        }
    }
}

/// A collection's files, as a source of scored rules or of facts.
pub struct CollectionFiles {
    collection: Collection,
    options: ImportOptions,
    inputs: Vec<Input>,
}

impl CollectionFiles {
    /// Fails if the files or the options do not suit the collection.
    pub fn new(
        collection: Collection,
        inputs: Vec<Input>,
        options: &ImportOptions,
    ) -> Result<Self> {
        if options.pivot && collection != Collection::Moses {
            return Err(Error::Invalid("only a Moses phrase table can be pivoted".into()));
        }
        if inputs.is_empty() && collection != Collection::English {
            return Err(Error::Invalid(format!(
                "name the files to import as `{}`",
                collection.name()
            )));
        }
        Ok(CollectionFiles { collection, options: options.clone(), inputs })
    }
}

impl RuleSource for CollectionFiles {
    fn is_lexical(&self) -> bool {
        self.word_case() == WordCase::Folded && !self.has_chances()
    }

    fn has_chances(&self) -> bool {
        matches!(self.collection, Collection::English | Collection::Rulebook)
    }

    fn layer_kind(&self) -> LayerKind {
        match self.collection {
            Collection::Triples | Collection::Clauses => LayerKind::Facts,
            Collection::Documents => LayerKind::Documents,
            _ => LayerKind::Scored,
        }
    }

    fn word_case(&self) -> WordCase {
        match self.collection {
            Collection::Scored | Collection::Clauses => WordCase::Any,
            Collection::Triples | Collection::AnyBurl | Collection::Amie => WordCase::Kept,
            _ => WordCase::Folded,
        }
    }

    fn kind(&self) -> &'static str {
        self.collection.name()
    }

    fn stage(self, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
        let CollectionFiles { collection, options, inputs } = self;
        match collection {
            Collection::WordNet => wordnet::stage(&inputs, &staging),
            Collection::English => rulebook::stage_english(&inputs, &staging),
            Collection::Rulebook => rulebook::stage_files(inputs, &staging),
            Collection::Scored => RuleFiles::scored(inputs).stage(staging),
            Collection::Triples => graph::stage_facts(inputs, FactKind::Triples, staging),
            Collection::Clauses => graph::stage_facts(inputs, FactKind::Clauses, staging),
            Collection::Documents => documents::stage(inputs, &options, &staging),
            Collection::AnyBurl => graph::stage_anyburl(inputs, staging),
            Collection::Amie => graph::stage_amie(inputs, staging),
            Collection::VerbOcean | Collection::Ppdb => {
                let map = if collection == Collection::Ppdb { ppdb::map } else { verbocean::map };
                staging.files(inputs, PlainLines, |job, chunk, stage, chunk_report| {
                    read_lines(map, &job.file, job.part, chunk, stage, chunk_report)
                })
            }
            Collection::Moses if options.pivot => {
                let sums = staging.stages_with(Effect::Add);
                let (table, summary) = moses::stage(inputs, staging, pivot::map)?;
                Ok((pivot::paraphrases(&table, sums)?, summary))
            }
            Collection::Moses => moses::stage(inputs, staging, moses::map),
        }
    }
}

/// Takes the rules of one line or entry.
pub(crate) struct Sink<'s, 'a> {
    pub stage: &'s mut Stage<'a>,
    pub rules: usize,
}

impl Sink<'_, '_> {
    pub fn add(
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

/// `map` gives a line's rules to the sink, or says what is wrong with the line.
fn read_lines(
    map: impl Fn(&str, &mut Sink<'_, '_>) -> Result<(), String>,
    file: &OpenFile,
    first_line: u64,
    chunk: &[u8],
    stage: &mut Stage<'_>,
    chunk_report: &mut ChunkReport,
) -> Result<()> {
    for (number, (bytes, line)) in (first_line..).zip(lines::split(chunk)) {
        let mut sink = Sink { stage, rules: 0 };
        let mapped = match line {
            Ok(line) if line.trim().is_empty() => continue,
            // A phrase may start with the mark too.
            Ok(line) if line.starts_with('#') && !line.contains("|||") => {
                chunk_report.comments += 1;
                continue;
            }
            Ok(line) => map(line, &mut sink).map_err(|cause| Flaw { column: 1, cause }),
            Err(flaw) => Err(flaw),
        };
        match mapped {
            Ok(()) => chunk_report.unused += u64::from(sink.rules == 0),
            Err(flaw) => chunk_report.reject(file, number, flaw, bytes, None)?,
        }
    }
    Ok(())
}
