//! Finding the sentences of a corpus that are worth judging, without parsing all of it.
//!
//! Raw text is ranked in stretches of about a sentence's length. Only the parser cuts sentences, so the
//! best stretches are parsed with a wide margin, and the sentences that the margin cuts are dropped.

use std::ops::Range;

use entaildb_language::files::Passage;
use entaildb_language::{Parser, Tree};
use entaildb_rule::{Error, Result};
use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::{FAST, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexWriter, ReloadPolicy, TantivyDocument, Term};

const STRETCH_BYTES: usize = 160;
/// Longer than nearly any sentence.
const MARGIN_BYTES: usize = 600;
const WRITER_BYTES: usize = 256 << 20;

/// Some bytes of a passage.
struct Stretch {
    passage: usize,
    bytes: Range<usize>,
}

fn stretches(passages: &[Passage]) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    for (passage, source) in passages.iter().enumerate() {
        let (text, mut start, mut end) = (source.text(), 0, 0);
        for word in text.split_inclusive([' ', '。']) {
            end += word.len();
            if end == text.len()
                || (end - start >= STRETCH_BYTES && matches!(source, Passage::Raw(_)))
            {
                stretches.push(Stretch { passage, bytes: std::mem::replace(&mut start, end)..end });
            }
        }
    }
    stretches
}

/// A text with "bought" as "buy", which no stemmer does. In a script with no spaces, each character is a term.
fn terms(parser: &Parser, text: &str) -> String {
    let spaced: String = text
        .chars()
        .flat_map(|c| (c >= '\u{3000}').then_some(' ').into_iter().chain([c]))
        .collect();
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .map(|word| parser.base_form(word))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The positions of the texts that BM25 ranks highest.
fn ranked(
    texts: impl ExactSizeIterator<Item = String>,
    query: &str,
    most: usize,
) -> tantivy::Result<Vec<usize>> {
    let mut schema = Schema::builder();
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("en_stem")
        .set_index_option(IndexRecordOption::WithFreqs);
    let words =
        schema.add_text_field("words", TextOptions::default().set_indexing_options(indexing));
    let position = schema.add_u64_field("position", FAST);
    let (index, limit) = (Index::create_in_ram(schema.build()), most.min(texts.len()).max(1));
    // One thread numbers the texts in order, so that ties always fall the same way.
    let mut writer: IndexWriter = index.writer_with_num_threads(1, WRITER_BYTES)?;
    for (number, text) in (0..).zip(texts) {
        let mut document = TantivyDocument::new();
        document.add_text(words, text);
        document.add_u64(position, number);
        writer.add_document(document)?;
    }
    writer.commit()?;
    let mut terms = Vec::new();
    index
        .tokenizer_for_field(words)?
        .token_stream(query)
        .process(&mut |token| terms.push(Term::from_field_text(words, &token.text)));
    let searcher =
        index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
    let found = searcher.search(
        &BooleanQuery::new_multiterms_query(terms),
        &TopDocs::with_limit(limit).order_by_score(),
    )?;
    let positions = found.into_iter().map(|(_, at)| {
        let positions = searcher.segment_reader(at.segment_ord).fast_fields().u64("position")?;
        Ok(positions.first(at.doc_id).unwrap_or(0) as usize)
    });
    positions.collect()
}

/// The sentences in and around the `most` stretches that are likest a hypothesis.
pub fn likeliest_sentences(
    parser: &Parser,
    passages: &[Passage],
    hypothesis: &str,
    most: usize,
) -> Result<Vec<Tree>> {
    let stretches = stretches(passages);
    let texts = stretches
        .iter()
        .map(|stretch| terms(parser, &passages[stretch.passage].text()[stretch.bytes.clone()]));
    let mut found = ranked(texts, &terms(parser, hypothesis), most)
        .map_err(|error| Error::Limit(format!("the corpus cannot be indexed: {error}")))?;
    found.sort_unstable();

    let (mut sentences, mut raw) = (Vec::new(), Vec::<(&str, Stretch)>::new());
    for &Stretch { passage, ref bytes } in found.into_iter().map(|at| &stretches[at]) {
        let text = match &passages[passage] {
            Passage::Parsed(tree) => {
                sentences.push(tree.clone());
                continue;
            }
            Passage::Raw(text) => text,
        };
        let bytes = text.floor_char_boundary(bytes.start.saturating_sub(MARGIN_BYTES))
            ..text.ceil_char_boundary(bytes.end + MARGIN_BYTES);
        match raw
            .last_mut()
            .filter(|(_, last)| last.passage == passage && last.bytes.end >= bytes.start)
        {
            Some((_, last)) => last.bytes.end = bytes.end,
            None => raw.push((text, Stretch { passage, bytes })),
        }
    }
    let texts: Vec<_> = raw.iter().map(|(text, stretch)| &text[stretch.bytes.clone()]).collect();
    for ((text, Stretch { bytes, .. }), trees) in
        raw.iter().zip(parser.finding_entities().parse_each(&texts)?)
    {
        let whole = trees.len().saturating_sub(usize::from(bytes.end < text.len()));
        sentences.extend(trees.into_iter().take(whole).skip(usize::from(bytes.start > 0)));
    }
    Ok(sentences)
}
