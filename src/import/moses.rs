//! Moses phrase tables: lines of `source ||| target ||| scores`, and perhaps more fields.

use std::borrow::Cow;

use super::{Sink, barred_fields};
use crate::Pattern;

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

pub struct Entry<'a> {
    pub source: Pattern<'a>,
    pub target: Pattern<'a>,
    /// Of the source, given the target.
    pub inverse: f64,
    /// Of the target, given the source.
    pub direct: f64,
}

impl Entry<'_> {
    pub fn read(line: &str) -> Result<Entry<'_>, String> {
        let mut fields = barred_fields(line);
        let mut read = || {
            let [source, target] =
                [fields.next()?, fields.next()?].map(|it| Pattern::new(unescape(it)));
            // Old tables have two fields of alignments here.
            let mut scores = fields.find(|field| !field.starts_with('('))?.split_ascii_whitespace();
            // Rounding takes some a little past 1.
            let mut probability =
                || scores.next()?.parse().ok().filter(|it| (0.0..1.01).contains(it));
            let (inverse, _, direct) = (probability()?, probability(), probability()?);
            scores.next().map(|_| Entry { source, target, inverse, direct })
        };
        let expected = "expected a Moses phrase table's `source ||| target ||| scores`, with four or \
                        more scores, of which the first and third are probabilities";
        read().ok_or_else(|| expected.to_owned())
    }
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

pub(super) fn map(line: &str, sink: &mut Sink<'_, '_>) -> Result<(), String> {
    let entry = Entry::read(line)?;
    sink.add(&entry.source, &entry.target, entry.direct)
}
