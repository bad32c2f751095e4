//! Aligned columns for a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style as Ink};
use bytesize::ByteSize;
use entaildb::notation::Escaped;
use entaildb::query::{Found, LayerKind, Stats, Step};
use entaildb::{Answer, Case, Conclusion, Result, Term};
use indicatif::HumanCount;
use unicode_width::UnicodeWidthStr;

use super::{Bytes, Style};

const SCORE: Ink = AnsiColor::Green.on_default();
const TITLE: Ink = Ink::new().bold();
const DETAIL: Ink = Ink::new().dimmed();
/// A longer clause sticks out, rather than push all the others' columns off the screen.
const WIDEST_COLUMN: usize = 100;

impl Style {
    #[inline]
    fn paint(self, out: &mut Vec<u8>, ink: Ink, write: impl FnOnce(&mut Vec<u8>)) {
        if self.color {
            _ = write!(Bytes(out), "{ink}");
        }
        write(out);
        if self.color {
            _ = write!(Bytes(out), "{ink:#}");
        }
    }
}

/// Texts that stand in one column.
#[derive(Default)]
struct Column {
    text: Vec<u8>,
    /// Each one's end in `text`, and its width on the screen.
    cells: Vec<(usize, usize)>,
}

impl Column {
    fn with_room_for(cells: usize) -> Column {
        Column { text: Vec::with_capacity(cells * 48), cells: Vec::with_capacity(cells) }
    }

    #[inline]
    fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.text.len();
        write(&mut self.text);
        let cell = &self.text[start..];
        self.cells.push((
            self.text.len(),
            if cell.is_ascii() { cell.len() } else { String::from_utf8_lossy(cell).width() },
        ));
    }

    /// Each text, with the spaces that it needs after it.
    fn padded(&self) -> impl Iterator<Item = (&[u8], usize)> {
        let widest = self.cells.iter().map(|cell| cell.1).max().unwrap_or(0).min(WIDEST_COLUMN);
        let mut start = 0;
        self.cells.iter().map(move |&(end, width)| {
            (&self.text[std::mem::replace(&mut start, end)..end], widest.saturating_sub(width))
        })
    }
}

#[inline]
fn row(
    out: &mut Vec<u8>,
    score: f64,
    (text, padding): (&[u8], usize),
    layer: &str,
    count: u64,
    style: Style,
) {
    style.paint(out, SCORE, |out| {
        if score < 0.0005 {
            _ = write!(Bytes(out), "{score:5.0e}");
        } else {
            // Formatting a float would take longer than the query did.
            let thousandths = (score * 1000.0).round() as u32;
            let digit = |place: u32| b'0' + (thousandths / place % 10) as u8;
            out.extend([digit(1000), b'.', digit(100), digit(10), digit(1)]);
        }
    });
    out.extend_from_slice(b"  ");
    out.extend_from_slice(text);
    out.resize(out.len() + padding + 2, b' ');
    style.paint(out, DETAIL, |out| {
        out.extend_from_slice(layer.as_bytes());
        if count > 0 {
            out.extend_from_slice(b"  count ");
            out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
        }
    });
    out.push(b'\n');
}

pub fn answer(
    out: &mut Vec<u8>,
    title: Option<&str>,
    answer: &Answer<'_>,
    style: Style,
) -> Result<()> {
    let indent = if title.is_some() { "  " } else { "" };
    if let Some(title) = title {
        style.paint(out, TITLE, |out| _ = write!(Bytes(out), "{}", Escaped(title.trim())));
        out.push(b'\n');
    }
    let mut clauses = Column::with_room_for(answer.len());
    answer.iter().for_each(|conclusion| clauses.push(|text| conclusion.write_to(text)));
    for (conclusion, clause) in answer.iter().zip(clauses.padded()) {
        out.extend_from_slice(indent.as_bytes());
        match conclusion.depth() {
            1 => {
                row(out, conclusion.score(), clause, conclusion.layer(), conclusion.count(), style)
            }
            rules => {
                row(out, conclusion.score(), clause, &format!("a chain of {rules} rules"), 0, style)
            }
        }
        if style.words {
            _ = writeln!(
                Bytes(out),
                "{indent}       {}",
                Escaped(&conclusion.to_pattern().to_words())
            );
        }
        for line in if style.explain { explanation(conclusion)? } else { Vec::new() } {
            style.paint(out, DETAIL, |out| _ = write!(Bytes(out), "{indent}       {line}"));
            out.push(b'\n');
        }
    }
    Ok(())
}

fn explanation(conclusion: Conclusion<'_>) -> Result<Vec<String>> {
    let evidence = conclusion.explain()?;
    if conclusion.depth() > 1 {
        let leads = ["by  "].into_iter().chain(std::iter::repeat("then"));
        let line = |(step, lead): (&Step<'_>, &str)| {
            format!("{lead} {}  ({} {:.3})", step.rule, step.layer, step.score)
        };
        return Ok(evidence.chain.iter().zip(leads).map(line).collect());
    }
    let mut lines = vec![match conclusion.count() {
        0 => format!("by   {}", evidence.rule),
        count => {
            format!("by   {}  (count {count} of a total of {})", evidence.rule, evidence.total)
        }
    }];
    let bindings = evidence
        .bindings
        .iter()
        .map(|&(it, word)| format!("{} = {}", Term::Variable(it), Term::constant(word)));
    lines.extend(
        (!evidence.bindings.is_empty())
            .then(|| format!("with {}", bindings.collect::<Vec<_>>().join(", "))),
    );
    let leads = ["from"].into_iter().chain(std::iter::repeat("then"));
    lines.extend(
        evidence
            .chain
            .iter()
            .zip(leads)
            .map(|(step, lead)| format!("{lead} {}  (count {})", step.rule, step.count)),
    );
    Ok(lines)
}

pub fn rules(out: &mut Vec<u8>, found: &[Found<'_>], style: Style) -> Result<()> {
    let mut rules = Column::with_room_for(found.len());
    for found in found {
        let rule = found.rule()?;
        rules.push(|text| _ = write!(Bytes(text), "{rule}"));
    }
    found
        .iter()
        .zip(rules.padded())
        .for_each(|(it, rule)| row(out, it.score(), rule, it.layer(), it.count(), style));
    Ok(())
}

pub fn stats(stats: &Stats) -> String {
    let names = stats.layers.iter().map(|layer| layer.name.len()).fold(8, usize::max);
    let mut out = format!(
        "{:names$}{:>15}{:>15}{:>15}{:>17}{:>8}\n",
        "layer", "rules", "hidden", "groups", "sum of counts", "weight"
    );
    let has_rules = |kind| !matches!(kind, LayerKind::Facts | LayerKind::Documents);
    for layer in stats.layers.iter().filter(|layer| has_rules(layer.kind)) {
        let [rules, hidden, groups] =
            [layer.rules, layer.hidden, layer.groups].map(|it| HumanCount(it).to_string());
        let count = match u64::try_from(layer.count) {
            _ if layer.imported => "imported".to_owned(),
            Ok(count) => HumanCount(count).to_string(),
            Err(_) => layer.count.to_string(),
        };
        _ = writeln!(
            out,
            "{:names$}{rules:>15}{hidden:>15}{groups:>15} {count:>16} {:>7}",
            layer.name, layer.weight
        );
    }
    for layer in stats.layers.iter().filter(|layer| !has_rules(layer.kind)) {
        _ = writeln!(
            out,
            "{:names$}{:>62} {:>7}",
            layer.name,
            super::counted(layer.facts, layer.kind.unit()),
            layer.weight
        );
    }
    let case = if stats.case == Case::Keep { "; case is kept" } else { "" };
    let [heads, roles, constants] =
        [(stats.heads, "head"), (stats.roles, "role"), (stats.constants, "constant")]
            .map(|(n, noun)| super::counted(n.into(), noun));
    _ = writeln!(out, "\nwords     {heads}, {roles}, {constants}{case}");
    _ = writeln!(out, "settings  prior={} prune-below={}", stats.prior, stats.prune_below);
    if stats.blocked > 0 {
        _ = writeln!(out, "blocked   {}", super::counted(stats.blocked, "rule"));
    }
    if let Some(join) = stats.join {
        _ = writeln!(
            out,
            "join      --order {} --min-count {} --max-rules {}",
            join.order, join.min_count, join.max_rules
        );
    }
    _ = writeln!(
        out,
        "index     {}, format {}, generation {}",
        ByteSize(stats.index_bytes),
        stats.format,
        stats.generation
    );
    out
}
