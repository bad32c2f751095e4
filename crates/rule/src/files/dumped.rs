//! Saving a dump to a named file. It may replace an older dump, but no file that someone has worked on.

use std::io::Write;
use std::path::Path;

use super::amount_kind::AmountKind;
use super::layout::Layout;
use super::lines::{self, Lines};
use super::record::Line;
use super::source::Source;
use super::{CountColumn, Target};
use crate::draft::Drafts;
use crate::error::Context;
use crate::fact_lines::FactLines;
use crate::format::rule_columns;
use crate::limits::LINE_BYTES;
use crate::{Case, Format, Result};

/// Saves what `dump` writes, all or nothing, in the format and compression that the name asks for.
pub fn save(
    path: &Path,
    target: Target,
    dump: impl FnOnce(Format, &mut (dyn Write + Send)) -> Result<()>,
) -> Result<()> {
    let (name, format) = (path.to_string_lossy(), format_of(path));
    target.write(|mut file| {
        if name.ends_with(".gz") {
            let mut out = flate2::write::GzEncoder::new(file, flate2::Compression::default());
            dump(format, &mut out).and_then(|()| out.try_finish().doing("write", path))
        } else if name.ends_with(".zst") {
            let mut out = zstd::Encoder::new(file, 0).doing("create", path)?;
            dump(format, &mut out).and_then(|()| out.do_finish().doing("write", path))
        } else {
            dump(format, &mut file)
        }
    })
}

fn format_of(path: &Path) -> Format {
    Format::of_name(path.to_string_lossy().trim_end_matches(".gz").trim_end_matches(".zst"))
}

pub fn dump_target(path: &Path, has_scores: bool) -> Target {
    let kind = match has_scores {
        true => "a rule file as entaildb writes one, with scores",
        false => "a rule file as entaildb writes one, with counts",
    };
    Target::replacing(path, kind, move |old| is_dump(old, format_of(old), has_scores))
}

/// Replaces a file that starts as entaildb starts one of facts.
pub fn facts_target(path: &Path) -> Target {
    let is_one = |old: &Path, is_explained| {
        let (format, columns) = (format_of(old), FactLines::columns(is_explained));
        let start =
            if format == Format::Jsonl { "{\"clause\":".into() } else { format.header(columns) };
        Source::open(old).is_ok_and(|source| match format {
            #[cfg(feature = "parquet")]
            Format::Parquet => super::parquet::is_dump(source, columns),
            _ => Lines::new(source, None)
                .peek(start.len())
                .is_ok_and(|it| it.starts_with(start.as_bytes())),
        })
    };
    let kind = "a file of facts as entaildb writes one";
    Target::replacing(path, kind, move |old| is_one(old, false) || is_one(old, true))
}

/// Whether a dump in this format could have written the file, line for line.
fn is_dump(path: &Path, format: Format, has_scores: bool) -> bool {
    Source::open(path).is_ok_and(|source| match format {
        #[cfg(feature = "parquet")]
        Format::Parquet => super::parquet::is_dump(source, rule_columns(has_scores)),
        _ => has_only_dumped_lines(Lines::new(source, None), format, has_scores).is_some(),
    })
}

fn has_only_dumped_lines(mut lines: Lines, format: Format, has_scores: bool) -> Option<()> {
    let figure = if has_scores { AmountKind::Score } else { AmountKind::Count };
    let start = lines.peek(LINE_BYTES).ok()?;
    let layout = Layout::detect(start, 1, &CountColumn::Usual, figure).ok()?;
    let (mut chunk, mut drafts) = (Vec::new(), Drafts::default());
    drafts.case = Case::Keep;
    while let Some(first) = lines.next(&mut chunk, 0).ok()? {
        let mut written = Vec::with_capacity(chunk.len());
        for (number, (_, line)) in (first..).zip(lines::split(&chunk)) {
            drafts.clear();
            match layout.as_ref()?.read(number, line.ok()?, &chunk, &mut drafts).ok()? {
                Line::Rule(count) => {
                    let rule = drafts.last_rule(|span| drafts.word_at(span));
                    let sides = [rule.antecedent(), rule.consequent()].map(ToString::to_string);
                    let [antecedent, consequent] = sides.each_ref().map(String::as_bytes);
                    format.write_rule(&mut written, antecedent, consequent, has_scores, count);
                }
                _ => written.extend(format.header(rule_columns(has_scores)).bytes()),
            }
        }
        let has_header =
            first > 1 || chunk.starts_with(format.header(rule_columns(has_scores)).as_bytes());
        (has_header && written == chunk).then_some(())?;
    }
    Some(())
}
