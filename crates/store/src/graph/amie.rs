//! AMIE's output: its log, and within that a table of rules such as `?a  r  ?b   => ?b  s  ?a`.

use entaildb_rule::files::amount_kind::parse_score;
use entaildb_rule::files::fields::fields;
use entaildb_rule::files::lines::{self, Flaw, Lines};
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::{Pattern, Result, Term};

use super::{Line, Variables, bare, read_rules, triple};
use crate::load::{Cutter, OpenFile, Staged, Staging};

/// Where the PCA confidence stands in a table with no header.
const USUAL_COLUMN: usize = 3;

pub fn stage(inputs: Vec<Input>, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
    staging.files(inputs, Table { column: None }, |job, chunk, stage, report| {
        let (first_line, column) = job.part;
        read_rules((&job.file, first_line), chunk, stage, report, |line| read_line(line, column))
    })
}

/// Cuts the output into lines, and notes its header.
#[derive(Clone)]
struct Table {
    column: Option<usize>,
}

impl Cutter for Table {
    /// The number of the first line, and the column of the PCA confidence.
    type Part = (u64, usize);

    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<Self::Part>> {
        let Some(first) = lines.next_text(&file.label, chunk, 0)? else { return Ok(None) };
        self.column = self.column.or_else(|| {
            let mut rows = lines::split(chunk)
                .filter_map(|(_, line)| line.ok().filter(|it| it.contains('\t')));
            let is_it =
                |cell: &str| cell.trim().trim_matches('"').eq_ignore_ascii_case("pca confidence");
            rows.find_map(|row| row.split('\t').position(is_it))
        });
        Ok(Some((first, self.column.unwrap_or(USUAL_COLUMN))))
    }
}

/// AMIE puts two spaces between names, which may have one inside.
fn patterns<'a>(text: &'a str, variables: &mut Variables<'a>) -> Result<Vec<Pattern<'a>>, Flaw> {
    let separator = if text.trim().contains("  ") { "  " } else { " " };
    let names: Vec<_> =
        text.split(separator).map(str::trim).filter(|name| !name.is_empty()).collect();
    let (atoms, []) = names.as_chunks() else {
        return Err(Flaw::new(format!("`{}` is not made of triples", text.trim())));
    };
    let mut term = |name: &'a str| {
        if name.starts_with('?') { variables.term(name) } else { Ok(Term::constant(bare(name))) }
    };
    atoms
        .iter()
        .map(|&[subject, relation, object]| Ok(triple(relation, [term(subject)?, term(object)?])))
        .collect()
}

fn read_line(line: &str, column: usize) -> Result<Line<'_>, Flaw> {
    let Some((body, head)) =
        fields(line, b'\t').flatten().next().and_then(|rule| rule.raw.split_once("=>"))
    else {
        return Ok(Line::Comment);
    };
    let confidence = fields(line, b'\t').nth(column).transpose()?;
    let confidence = confidence
        .ok_or_else(|| Flaw::new("this rule has no PCA confidence; its line may be cut off"))?;
    let score = parse_score(confidence.raw).map_err(|cause| confidence.flaw(line, 1, cause))?;
    let mut variables = Variables::default();
    let mut premises = patterns(body, &mut variables)?.into_iter();
    let Ok([consequent]) = <[_; 1]>::try_from(patterns(head, &mut variables)?) else {
        return Err(Flaw::new("expected one triple after `=>`"));
    };
    Ok(premises.next().map_or(Line::Unusable, |first| Line::Rule {
        antecedent: Pattern { and: premises.collect(), ..first },
        consequent,
        score,
    }))
}
