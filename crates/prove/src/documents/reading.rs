//! Turning files into documents, with the keys by which their sentences are found.

use std::path::Path;

use entaildb_index::documents::{Document, Key, Sentence};
use entaildb_language::kept::Article;
use entaildb_language::tags::Tag;
use entaildb_language::tree::Node;
use entaildb_language::words::Class;
use entaildb_language::{Parser, TextFormat, Tree};
use entaildb_rule::files::{Input, LoadSummary, ReadOptions};
use entaildb_rule::{Error, Result};
use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::lexicon::key_of;

pub fn key(word: &str) -> Key {
    key_of(word) as Key
}

/// Whether a word tells sentences apart.
pub fn is_content(tree: &Tree, word: Node) -> bool {
    use Tag::*;
    matches!(tree.words[word].tag, Noun | Name | Verb | Adjective | Adverb | Number)
        && !tree.is(word, Class::COPULA | Class::EMPTY_VERB | Class::QUESTION)
}

/// A word is found by its form too, as a parser may give it another lemma in a question.
pub fn keys_of(tree: &Tree, word: Node) -> [Key; 2] {
    [tree.lemma(word), tree.form(word)].map(key)
}

/// Those of a sentence's words, and of the phrases that they stand for.
fn sentence_keys(Article { sentences, trees }: &Article, position: usize) -> Vec<Key> {
    let mut words: Vec<_> = trees[position].nodes().map(|word| (position, word)).collect();
    let mut references: Vec<_> =
        sentences[position].refers.iter().map(|own| (position, own)).collect();
    while let Some((from, reference)) = references.pop() {
        let earlier = from - reference.back;
        words.extend(
            trees[earlier]
                .phrase_nodes(reference.antecedent)
                .into_iter()
                .map(|word| (earlier, word)),
        );
        let further = sentences[earlier].reference_of(reference.antecedent);
        references.extend(further.map(|next| (earlier, next)));
    }
    words.retain(|&(sentence, word)| is_content(&trees[sentence], word));
    let mut keys: Vec<_> =
        words.into_iter().flat_map(|(sentence, word)| keys_of(&trees[sentence], word)).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// A file is known by its whole path. What came through a pipe has only its content.
fn identity(name: &str) -> Option<u64> {
    let path = Path::new(name).canonicalize().ok().filter(|path| path.is_file())?;
    Some(xxh3_64(path.as_os_str().as_encoded_bytes()))
}

/// Parses files, or folders of them. Each is a document. It fails once they take more
/// than `most_bytes`.
pub fn read_documents(
    parser: &Parser,
    inputs: Vec<Input>,
    (format, options): (Option<TextFormat>, &ReadOptions),
    most_bytes: usize,
) -> Result<(Vec<Document>, LoadSummary)> {
    let (mut files, mut bytes) = (Vec::<(Option<u64>, Vec<Sentence>)>::new(), 0);
    let mut sentences_by_file = HashMap::<String, u64>::new();
    let mut summary = parser.for_each_article(inputs, format, options, |article, opens_file| {
        if opens_file {
            files.push((identity(&article.sentences[0].file), Vec::new()));
        }
        *sentences_by_file.entry_ref(&article.sentences[0].file[..]).or_default() += article.sentences.len() as u64;
        for (position, kept) in article.sentences.iter().enumerate() {
            let sentence = Sentence { record: kept.to_record()?, keys: sentence_keys(&article, position) };
            bytes += sentence.record.len();
            if let Some((_, sentences)) = files.last_mut() {
                sentences.push(sentence);
            }
        }
        let cause = "these documents need more than is allowed; raise the option `memory`, or import them as several layers";
        (bytes <= most_bytes).then_some(()).ok_or_else(|| Error::Limit(cause.into()))
    })?;
    for file in &mut summary.files {
        file.sentences = sentences_by_file.remove(&file.name).unwrap_or(0);
    }
    // A file that has lost all its sentences must still take the place of its old version. For any
    // other this is a second entry, which is dropped below.
    files.extend(
        summary.files.iter().filter_map(|file| Some((Some(identity(&file.name)?), Vec::new()))),
    );
    let documents = files.into_iter().map(|(identity, sentences)| {
        let digest =
            sentences.iter().fold(0, |seed, sentence| xxh3_64_with_seed(&sentence.record, seed));
        Document { identity: identity.unwrap_or(digest), digest, sentences }
    });
    let mut seen = HashSet::new();
    Ok((documents.filter(|document| seen.insert(document.identity)).collect(), summary))
}
