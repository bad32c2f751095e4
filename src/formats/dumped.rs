//! Telling a dump, which a newer one may replace, from a file that someone has worked on.

use std::path::Path;

use super::Format;
use super::figure::Figure;
use super::layout::Layout;
use super::lines::{self, Lines};
use super::record::Line;
use super::source::Source;
use crate::CountColumn;
use crate::limits::LINE_BYTES;
use crate::rule::draft::Drafts;

/// Whether a dump in this format could have written the file, line for line.
pub fn is_dump(path: &Path, format: Format, has_scores: bool) -> bool {
    Source::open(path).is_ok_and(|source| match format {
        #[cfg(feature = "parquet")]
        Format::Parquet => super::parquet::is_dump(source, has_scores),
        _ => has_only_dumped_lines(Lines::new(source, None), format, has_scores).is_some(),
    })
}

fn has_only_dumped_lines(mut lines: Lines, format: Format, has_scores: bool) -> Option<()> {
    let figure = if has_scores { Figure::Score } else { Figure::Count };
    let start = lines.peek(LINE_BYTES).ok()?;
    let layout = Layout::detect(start, 1, &CountColumn::Usual, figure).ok()?;
    let (mut chunk, mut drafts) = (Vec::new(), Drafts::default());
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
                _ => written.extend(format.header(has_scores).bytes()),
            }
        }
        let has_header = first > 1 || chunk.starts_with(format.header(has_scores).as_bytes());
        (has_header && written == chunk).then_some(())?;
    }
    Some(())
}
