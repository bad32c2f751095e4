//! Moses phrase tables: lines of `source ||| target ||| scores`, and perhaps more fields.

use std::borrow::Cow;

use entaildb_rule::files::lines::{self, Lines};
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::limits::LINE_BYTES;
use entaildb_rule::{Pattern, Result};
use entaildb_store::load::{Cutter, OpenFile, Staged, Staging};

use super::verb_phrase::{FirstWord, VerbPhrase};
use super::{Sink, barred_fields, read_lines};

const ESCAPES: [(&str, char); 11] = [
    ("&amp;", '&'),
    ("&#124;", '|'),
    ("&bar;", '|'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&apos;", '\''),
    ("&quot;", '"'),
    ("&#91;", '['),
    ("&bra;", '['),
    ("&#93;", ']'),
    ("&ket;", ']'),
];

/// The usual scores are the inverse probability and its lexical weight, and then the direct ones.
const USUAL_SCORES: usize = 4;
/// Rounding takes some probabilities, and some sums of them, a little past 1.
const ROUNDING: f64 = 0.01;
/// With fewer lines, a phrase table's scores may add up as a reordering table's do by chance.
const LINES_PAST_CHANCE: usize = 10;

/// Stages the rules that `map` makes of each entry.
pub(super) fn stage(
    inputs: Vec<Input>,
    staging: Staging<'_>,
    map: fn(&Entry<'_>, &mut Sink<'_, '_>) -> Result<(), String>,
) -> Result<(Staged, LoadSummary)> {
    staging.files(inputs, Table::default(), |job, chunk, stage, chunk_report| {
        let TableChunk { first_line, scores } = job.part;
        let map_line = |line: &str, sink: &mut Sink<'_, '_>| {
            Entry::read(line, scores)?.map_or(Ok(()), |entry| map(&entry, sink))
        };
        read_lines(map_line, &job.file, first_line, chunk, stage, chunk_report)
    })
}

/// Cuts a table into lines, once its start has shown what kind of table it is.
#[derive(Clone, Default)]
struct Table {
    scores: Option<usize>,
}

#[derive(Clone, Copy)]
struct TableChunk {
    pub first_line: u64,
    /// How many scores the table's first line has.
    pub scores: usize,
}

impl Cutter for Table {
    type Part = TableChunk;

    fn cut(
        &mut self,
        file: &OpenFile,
        lines: &mut Lines,
        chunk: &mut Vec<u8>,
    ) -> Result<Option<TableChunk>> {
        let at_least = if self.scores.is_none() { LINE_BYTES } else { 0 };
        let Some(first_line) = lines.next_text(&file.label, chunk, at_least)? else {
            return Ok(None);
        };
        let scores = match self.scores {
            Some(scores) => scores,
            None => *self.scores.insert(examine(chunk).map_err(|cause| file.unusable(cause))?),
        };
        Ok(Some(TableChunk { first_line, scores }))
    }
}

/// The phrases and the scores of a line.
fn fields_of(line: &str) -> Option<[&str; 3]> {
    let mut fields = barred_fields(line);
    // Old tables have two fields of alignments before the scores.
    Some([fields.next()?, fields.next()?, fields.find(|field| !field.starts_with('('))?])
}

/// The number of scores in a table that starts so. Fails if it is another of Moses's tables.
fn examine(start: &[u8]) -> Result<usize, &'static str> {
    let entries: Vec<_> =
        lines::split(start).filter_map(|(_, line)| fields_of(line.ok()?)).collect();
    let scores_of = |[.., scores]: &[&str; 3]| {
        scores.split_ascii_whitespace().map_while(|score| score.parse().ok()).collect::<Vec<f64>>()
    };
    let count = entries.first().map_or(USUAL_SCORES, |entry| scores_of(entry).len());
    // Each direction of a reordering model is a distribution over two, three or four orientations.
    let is_reordering = |orientations: usize| {
        let sums_to_one = |scores: &[f64]| (scores.iter().sum::<f64>() - 1.0).abs() < ROUNDING;
        [orientations, 2 * orientations].contains(&count)
            && entries.iter().all(|entry| scores_of(entry).chunks(orientations).all(sums_to_one))
    };
    let is_rule = |[source, target, _]: &[&str; 3]| {
        [source, target].iter().all(|side| side.ends_with(']') && side.contains(" ["))
    };
    if (count != USUAL_SCORES || entries.len() >= LINES_PAST_CHANCE) && (2..=4).any(is_reordering) {
        Err(
            "this is a reordering table, whose scores say nothing of meaning; name the phrase table",
        )
    } else if !entries.is_empty() && entries.iter().all(is_rule) {
        Err("this is a hierarchical rule table, with nonterminals such as `[X]`; only a table of \
             plain phrases can be imported")
    } else {
        Ok(count)
    }
}

pub struct Entry<'a> {
    pub source: Pattern<'a>,
    pub target: Pattern<'a>,
    /// Of the source, given the target. A table with one score lacks it.
    pub inverse: Option<f64>,
    /// Of the target, given the source.
    pub direct: f64,
}

impl Entry<'_> {
    /// Reads a line of a table with so many scores. `None` if a phrase ends inside a word.
    pub fn read(line: &str, scores: usize) -> Result<Option<Entry<'_>>, String> {
        let read = || {
            let [source, target, written] = fields_of(line)?;
            let mut written = written.split_ascii_whitespace();
            let mut probability =
                || written.next()?.parse().ok().filter(|it| (0.0..1.0 + ROUNDING).contains(it));
            if scores == 1 {
                let direct = probability()?;
                return written.next().is_none().then_some((source, target, None, direct));
            }
            let (inverse, _, direct) = (probability()?, probability(), probability()?);
            written.next().map(|_| (source, target, Some(inverse), direct))
        };
        let expected = "expected a Moses phrase table's `source ||| target ||| scores`, with one \
                        probability on every line, or four or more scores, of which the first and \
                        third are probabilities";
        let (source, target, inverse, direct) = read().ok_or(expected)?;
        let sides = words_of(source).map(Pattern::new).zip(words_of(target).map(Pattern::new));
        Ok(sides.map(|(source, target)| Entry { source, target, inverse, direct }))
    }
}

/// A phrase without its markup: factors as in `house|NN`, marks split off as in `well @-@ known`,
/// pieces of words as in `hou@@ se`, and escapes. `None` if it ends in such a piece.
fn words_of(phrase: &str) -> Option<Cow<'_, str>> {
    if memchr::memchr2(b'|', b'@', phrase.as_bytes()).is_none() {
        return Some(unescape(phrase));
    }
    let (mut words, mut is_joined, mut is_piece) = (String::new(), true, false);
    for token in phrase.split_ascii_whitespace() {
        let word = token.split('|').next().filter(|word| !word.is_empty()).unwrap_or(token);
        let mark =
            matches!(word.as_bytes(), [b'@', b'-' | b'/' | b',' | b'.', b'@']).then(|| &word[1..2]);
        let piece = word.strip_suffix("@@").filter(|piece| !piece.is_empty());
        words.extend([
            if is_joined || mark.is_some() { "" } else { " " },
            mark.or(piece).unwrap_or(word),
        ]);
        (is_joined, is_piece) = (mark.or(piece).is_some(), piece.is_some());
    }
    (!is_piece).then(|| unescape(&words).into_owned().into())
}

fn unescape(text: &str) -> Cow<'_, str> {
    let Some(first) = text.find('&') else { return text.into() };
    let (mut plain, mut rest) = (text[..first].to_owned(), &text[first..]);
    while let Some(next) = rest.chars().next() {
        let escape = ESCAPES.iter().find(|(escape, _)| next == '&' && rest.starts_with(escape));
        plain.push(escape.map_or(next, |it| it.1));
        rest = &rest[escape.map_or(next.len_utf8(), |it| it.0.len())..];
    }
    plain.into()
}

pub(super) fn map(entry: &Entry<'_>, sink: &mut Sink<'_, '_>) -> Result<(), String> {
    if let Some(source) = as_verb(&entry.source)
        && let Some(target) = as_verb(&entry.target).filter(|target| *target != source)
    {
        sink.add(&source, &target, entry.direct)?;
    }
    sink.add(&entry.source, &entry.target, entry.direct)
}

/// The lemma with any arguments, if a phrase is a form of an English verb.
pub(super) fn as_verb<'a>(phrase: &'a Pattern<'_>) -> Option<Pattern<'a>> {
    VerbPhrase::read(&phrase.head, FirstWord::Unknown)?.alone()
}
