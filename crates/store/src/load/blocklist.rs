//! What `block` reads: a review, of which the wrong rules count, or else a rule file, of which all do.

use std::path::Path;

use entaildb_rule::amount::Listed;
use entaildb_rule::files::amount_kind::AmountKind;
use entaildb_rule::files::folders::Contents;
use entaildb_rule::files::judgements::{self, WRONG};
use entaildb_rule::files::lines::Lines;
use entaildb_rule::files::source::unreadable;
use entaildb_rule::files::table::Row;
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::limits::LINE_BYTES;
use entaildb_rule::{Case, NotationError, Result, Rule};

use super::ledger::Counting;
use super::{
    ChunkReport, Cutter, Job, LoadOptions, OpenFile, RuleCutter, RuleSource, Stage, Staged,
    Staging, rule_files,
};

pub struct BlockedRules(pub Vec<Input>);

impl RuleSource for BlockedRules {
    fn stage(self, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
        let cutter = Blocklist::new(staging.workspace.folder, staging.interner.case());
        staging.files(self.0, cutter, Blocklist::read)
    }
}

#[derive(Clone)]
struct Blocklist<'a> {
    rule_files: RuleCutter<'a>,
    case: Case,
    #[cfg(feature = "parquet")]
    scratch: &'a Path,
    /// `None` until the file's start has been seen.
    is_review: Option<bool>,
}

enum Part {
    Listed(rule_files::Part),
    JudgedWrong(Vec<Rule<'static>>),
}

impl<'a> Blocklist<'a> {
    fn new(scratch: &'a Path, case: Case) -> Self {
        Blocklist {
            case,
            rule_files: RuleCutter::new(AmountKind::Ignored, scratch),
            #[cfg(feature = "parquet")]
            scratch,
            is_review: None,
        }
    }

    fn read(
        job: &Job<Part>,
        chunk: &[u8],
        stage: &mut Stage<'_>,
        chunk_report: &mut ChunkReport,
    ) -> Result<()> {
        match &job.part {
            Part::Listed(part) => part.read(&job.file, chunk, stage, chunk_report),
            Part::JudgedWrong(rules) => rules.iter().try_for_each(|rule| {
                Ok(stage
                    .push(rule.antecedent(), rule.consequent(), Listed)
                    .map_err(NotationError::from)?)
            }),
        }
    }

    /// All rows of the file if it is a review. Otherwise it is left for the index of rule files.
    fn review_rows(&mut self, file: &OpenFile, lines: &mut Lines) -> Result<Option<Vec<Row>>> {
        #[cfg(feature = "parquet")]
        if lines.source.is_parquet() {
            use entaildb_rule::files::parquet::{has_column, read_table};
            let copy = lines.source.spool(&file.label, self.scratch)?;
            return match has_column(&copy, judgements::JUDGEMENT) {
                true => read_table(copy).map(Some).map_err(|cause| file.unusable(cause)),
                false => self.rule_files.open_parquet(file, copy).map(|()| None),
            };
        }
        let start = lines.peek(2 * LINE_BYTES).map_err(|error| unreadable(&file.label, &error))?;
        let mut trial = judgements::table();
        let first_rows = trial.rows_of(start, 1);
        let is_review =
            judgements::has_judgements(&first_rows) || judgements::header_of(&trial).is_some();
        is_review.then(|| judgements::table().all_rows(&file.label, lines)).transpose()
    }
}

impl Cutter for Blocklist<'_> {
    type Part = Part;

    const FOLDERS: Contents = Contents::Parquet;

    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<Part>> {
        if self.is_review.is_none() {
            let rows = self.review_rows(file, lines)?;
            self.is_review = Some(rows.is_some());
            if let Some(rows) = rows {
                let judged = judgements::read(&file.label, rows, self.case)?.into_iter();
                let wrong =
                    judged.filter_map(|(rule, judgement)| (judgement == WRONG).then_some(rule));
                return Ok(Some(Part::JudgedWrong(wrong.collect())));
            }
        }
        match self.is_review {
            Some(true) => Ok(None),
            _ => Ok(self.rule_files.cut(file, lines, chunk)?.map(Part::Listed)),
        }
    }

    fn counting(&self, options: &LoadOptions, input: &Input) -> Counting {
        self.rule_files.counting(options, input)
    }
}
