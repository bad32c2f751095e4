//! Reading CoNLL-U, and its kin with other columns.

use entaildb_rule::files::lines::Flaw;

use crate::columns::{Columns, Fields};
use crate::labels::{self, LabelSet};
use crate::tags::{Features, Tag, could_be_english};
use crate::tree::{Break, Node, Parse, Word, span_of};

const NEVER_PARSED: &str =
    "this text was tagged, but never parsed; run a dependency parser on it, or give its raw text";

/// A line of a sentence, counting from 0, and what is wrong with it.
pub type Fault = (u64, Flaw);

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

/// Reads the lines of one sentence. It may have only comments, and so no words.
pub fn read<'a>(source: &'a str, columns: &Columns) -> Result<Parse<'a>, Fault> {
    let (words, labels) = (Vec::with_capacity(source.len() / 40), LabelSet::Conllu);
    let mut parse =
        Parse { source, written: None, words, after: Break::Sentence, labels, is_english: true };
    let (mut start, mut is_tagged) = (0, false);
    for (number, end) in (0..).zip(memchr::memchr_iter(b'\n', source.as_bytes())) {
        let line =
            source[std::mem::replace(&mut start, end + 1)..end].trim_start_matches('\u{feff}');
        if line.starts_with('#') {
            if Columns::declared(line).is_some_and(|declared| declared != *columns) {
                return Err((
                    number,
                    Flaw::new(
                        "these columns differ from the file's first; give the parts as separate files",
                    ),
                ));
            }
            parse.after = parse.after.max(break_of(line));
            let written = line.strip_prefix("# text =").map(|text| span_of(text.trim(), source));
            parse.written = written.or(parse.written);
        } else {
            let fields = columns.split(line).map_err(|flaw| (number, flaw))?;
            is_tagged |= fields.universal_tag.or(fields.own_tag).is_some();
            let own_tag = fields.own_tag.filter(|&tag| Some(tag) != fields.universal_tag);
            let word = read_word(line, fields, parse.words.len() + 1, source);
            if let Some(word) = word.map_err(|flaw| (number, flaw))? {
                parse.is_english &= !is_foreign(&word, own_tag, source);
                parse.words.push(word);
            }
        }
    }
    check_heads(&parse.words, source)?;
    check_labels(&parse.words, source)?;
    match parse.words.first() {
        Some(first) if !is_tagged => Err(fault_at(
            first,
            source,
            "the words have no parts of speech, so no verb can be found",
        )),
        _ => Ok(parse),
    }
}

/// Whether a word shows that its sentence is not English. A file does not say so itself.
fn is_foreign(word: &Word, own_tag: Option<&str>, source: &str) -> bool {
    match word.tag {
        Tag::Verb | Tag::Auxiliary
            if own_tag.is_some_and(|tag| !tag.starts_with("VB") && !could_be_english(tag)) =>
        {
            true
        }
        Tag::Verb => {
            word.features.contains(Features::FOREIGN)
                || !source[word.form.start as usize..word.form.end as usize]
                    .contains(|c: char| c.is_ascii())
        }
        Tag::Noun | Tag::Adjective => word.features.contains(Features::FOREIGN),
        _ => false,
    }
}

/// `None` for a multiword token or an empty node, which are not part of the basic tree.
fn read_word(
    line: &str,
    fields: Fields<'_>,
    expected: usize,
    source: &str,
) -> Result<Option<Word>, Flaw> {
    let Fields { id, form, head, label, .. } = fields;
    // CoNLL-X has a coarse Penn tag where CoNLL-U has the universal one.
    let (universal, penn) = (
        fields.universal_tag.unwrap_or("_"),
        fields.own_tag.or(fields.universal_tag).unwrap_or("_"),
    );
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
            return Err(flaw(head, format!("the word has no head: {NEVER_PARSED}")));
        }
        Err(_) => return Err(flaw(head, format!("the head `{head}` is not the number of a word"))),
    };
    let mut word = Word {
        form: span_of(form, source),
        written: span_of(form, source),
        lemma: span_of(fields.lemma.filter(|&lemma| lemma != "-PRON-").unwrap_or(form), source),
        tag: Tag::of(universal, penn),
        features: Features::of(fields.features.unwrap_or_default(), penn),
        label: span_of(label, source),
        given_head,
        ..Word::default()
    };
    let mut entity = fields.entity;
    for note in fields.notes.into_iter().flat_map(|notes| notes.split('|')) {
        word.is_joined_to_next |= note == "SpaceAfter=No";
        if let Some(plain) = note.strip_prefix("Plain=").filter(|plain| !plain.is_empty()) {
            word.form = span_of(plain, source);
        }
        entity = note.strip_prefix("NER=").or(note.strip_prefix("ner=")).or(entity);
    }
    word.entity =
        entity.and_then(entity_type).map(|name| span_of(name, source)).unwrap_or_default();
    Ok(Some(word))
}

/// Stanza and CoreNLP write `O` outside any entity, and Stanza puts `B-`, `I-`, `E-` or `S-` before
/// a type.
fn entity_type(tag: &str) -> Option<&str> {
    match tag.as_bytes() {
        b"O" => None,
        [_, b'-', ..] => Some(&tag[2..]),
        _ => Some(tag),
    }
}

fn fault_at(word: &Word, source: &str, cause: impl ToString) -> Fault {
    (source[..word.form.start as usize].matches('\n').count() as u64, Flaw::new(cause))
}

/// Fails if most of a sentence's labels mean nothing here, as it would then seem to say nothing.
fn check_labels(words: &[Word], source: &str) -> Result<(), Fault> {
    let label = |word: &Word| &source[word.label.start as usize..word.label.end as usize];
    let dependents =
        words.iter().filter(|word| word.given_head.is_some() && word.tag != Tag::Punctuation);
    let unknown: Vec<_> =
        dependents.clone().filter(|word| !labels::is_known(label(word))).collect();
    let Some(&first) = unknown.first().filter(|_| 2 * unknown.len() > dependents.count()) else {
        return Ok(());
    };
    let cause = match label(first) {
        "_" => format!("the words have no dependency labels: {NEVER_PARSED}"),
        foreign => format!(
            "the dependency label `{foreign}`, like most in this sentence, is not one of Universal \
             Dependencies or of spaCy's English models; parse the text with a model that gives those"
        ),
    };
    Err(fault_at(first, source, cause))
}

/// Fails unless following the heads leads from each word to a root.
pub fn check_heads(words: &[Word], source: &str) -> Result<(), Fault> {
    if let Some(word) = words.iter().find(|word| word.given_head >= Some(words.len())) {
        return Err(fault_at(word, source, "the word's head is not in its sentence"));
    }
    // For each word, the word from which it was first reached.
    let mut reached_from = vec![None; words.len()];
    for start in 0..words.len() {
        let mut next = Some(start);
        while let Some(node) = next {
            match reached_from[node] {
                Some(from) if from == start => {
                    return Err(fault_at(
                        &words[node],
                        source,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entitys_type_is_found_as_spacy_and_stanza_write_it() {
        for (notes, kind) in [("NER=ORG", "ORG"), ("start_char=0|ner=S-ORG", "ORG"), ("ner=O", "")]
        {
            let source = format!("1\tAcme\tAcme\tPROPN\t_\t_\t0\troot\t_\t{notes}\n");
            let parse = read(&source, &Columns::of_start(&[])).unwrap();
            let entity = &parse.words[0].entity;
            assert_eq!(&source[entity.start as usize..entity.end as usize], kind);
        }
    }
}
