//! Reading CoNLL-U.

use super::labels::LabelSet;
use super::tags::{Features, Tag};
use super::tree::{Break, Node, Parse, Span, Word, span_of};
use crate::formats::lines::Flaw;

/// A line of a sentence, counting from 0, and what is wrong with it.
pub type Fault = (u64, Flaw);

/// Whether a line is a word's, though perhaps with spaces for tabs.
pub fn is_word_line(line: &str) -> bool {
    let mut fields = line.split_whitespace();
    let is_first = fields.next().is_some_and(|id| id == "1" || id.starts_with("1-") || id == "0.1");
    let fields: Vec<_> = fields.collect();
    let has_head = fields.get(5).is_some_and(|head| *head == "_" || head.parse::<u32>().is_ok());
    is_first && (line.matches('\t').count() >= 6 || (fields.len() >= 9 && has_head))
}

/// The break that a comment marks.
pub fn break_of(line: &str) -> Break {
    let first_word =
        line.strip_prefix('#').and_then(|it| it.split([' ', '=', '\t']).find(|it| !it.is_empty()));
    match first_word {
        Some("newdoc" | "newdoc_id") => Break::Document,
        Some("newpar" | "newpar_id") => Break::Paragraph,
        _ => Break::Sentence,
    }
}

#[inline]
fn columns(line: &str) -> Result<[&str; 10], Flaw> {
    let (mut columns, mut found, mut start) = ([""; 10], 0, 0);
    for end in memchr::memchr_iter(b'\t', line.as_bytes()).chain([line.len()]) {
        let column = &line[std::mem::replace(&mut start, end + 1)..end];
        match columns.get_mut(found) {
            Some(place) => *place = column,
            None if column.is_empty() => continue,
            None => {}
        }
        found += 1;
    }
    match found {
        10 => Ok(columns),
        _ if line.split_whitespace().count() >= 10 && found < 10 => {
            Err(Flaw::at(line, 0, "its columns are separated by spaces, and CoNLL-U needs tabs"))
        }
        _ => {
            Err(Flaw::at(line, 0, format!("expected 10 columns separated by tabs, found {found}")))
        }
    }
}

/// Reads the lines of one sentence. It may have only comments, and so no words.
pub fn read(source: &str) -> Result<Parse<'_>, Fault> {
    let (words, labels) = (Vec::with_capacity(source.len() / 40), LabelSet::Conllu);
    let mut parse = Parse { source, written: None, words, after: Break::Sentence, labels };
    let mut start = 0;
    for (number, end) in (0..).zip(memchr::memchr_iter(b'\n', source.as_bytes())) {
        let line =
            source[std::mem::replace(&mut start, end + 1)..end].trim_start_matches('\u{feff}');
        if line.starts_with('#') {
            parse.after = parse.after.max(break_of(line));
            let written = line.strip_prefix("# text =").map(|text| span_of(text.trim(), source));
            parse.written = written.or(parse.written);
        } else {
            let word =
                read_word(line, parse.words.len() + 1, source).map_err(|flaw| (number, flaw))?;
            parse.words.extend(word);
        }
    }
    check_heads(&parse.words, source).map(|()| parse)
}

/// `None` for a multiword token or an empty node, which are not part of the basic tree.
fn read_word(line: &str, expected: usize, source: &str) -> Result<Option<Word>, Flaw> {
    let [id, form, lemma, universal, penn, features, head, label, _, notes] = columns(line)?;
    let flaw =
        |column: &str, cause: String| Flaw::at(line, span_of(column, line).start as usize, cause);
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    if id.parse() != Ok(expected) {
        return match id.split_once(['-', '.']) {
            Some((from, to)) if is_number(from) && is_number(to) => Ok(None),
            _ => Err(flaw(id, format!("expected word {expected}, not `{id}`"))),
        };
    }
    if form.trim().is_empty() && universal != "SPACE" {
        return Err(flaw(form, "the word is empty".into()));
    }
    let given_head = match head.parse::<Node>() {
        Ok(head) => head.checked_sub(1),
        Err(_) if head == "_" => {
            let cause = "the word has no head: this text was tagged, but never parsed; run a \
                         dependency parser on it, or give its raw text";
            return Err(flaw(head, cause.into()));
        }
        Err(_) => return Err(flaw(head, format!("the head `{head}` is not the number of a word"))),
    };
    let mut word = Word {
        form: span_of(form, source),
        lemma: span_of(if matches!(lemma, "_" | "" | "-PRON-") { form } else { lemma }, source),
        tag: Tag::of(universal, penn),
        features: Features::of(features, penn),
        label: span_of(label, source),
        given_head,
        ..Word::default()
    };
    for note in notes.split('|').filter(|_| notes != "_") {
        word.is_joined_to_next |= note == "SpaceAfter=No";
        word.entity = note.strip_prefix("NER=").map_or(word.entity, |it| span_of(it, source));
    }
    Ok(Some(word))
}

/// Fails unless following the heads leads from each word to a root.
pub fn check_heads(words: &[Word], source: &str) -> Result<(), Fault> {
    let fault = |form: &Span, cause: &str| {
        let line = source[..form.start as usize].matches('\n').count() as u64;
        (line, Flaw { column: 1, cause: cause.to_owned() })
    };
    if let Some(word) = words.iter().find(|word| word.given_head >= Some(words.len())) {
        return Err(fault(&word.form, "the word's head is not in its sentence"));
    }
    // For each word, the word from which it was first reached.
    let mut reached_from = vec![None; words.len()];
    for start in 0..words.len() {
        let mut next = Some(start);
        while let Some(node) = next {
            match reached_from[node] {
                Some(from) if from == start => {
                    return Err(fault(
                        &words[node].form,
                        "the heads make a cycle through this word",
                    ));
                }
                Some(_) => break,
                None => (reached_from[node], next) = (Some(start), words[node].given_head),
            }
        }
    }
    Ok(())
}
