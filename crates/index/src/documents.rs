//! The sentences of documents, found by their words. `schema/layout.md` describes the bytes.
//!
//! What a sentence's record holds, and which keys its words have, is for the crates above to say.

use entaildb_rule::{Error, Result};

use crate::mapped::{PAGE, Region};

/// Stands for a word. Two words may share one, which only costs a candidate.
pub type Key = u32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence {
    pub record: Vec<u8>,
    /// Distinct, and rising.
    pub keys: Vec<Key>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The same for each version of one file.
    pub identity: u64,
    /// The same for the same sentences.
    pub digest: u64,
    pub sentences: Vec<Sentence>,
}

/// The numbers of a document's entry: the halves of its identity and digest, and its end.
const ENTRY: usize = 5;

/// A file of documents. Only the pages that a call needs are read.
#[derive(Clone, Copy)]
pub struct Archive<'a> {
    entries: Region<'a>,
    keys: Region<'a>,
    /// Where each key's postings start, and where the last one's end.
    key_starts: Region<'a>,
    postings: Region<'a>,
    record_starts: Region<'a>,
    records: Region<'a>,
}

fn len(numbers: Region<'_>) -> usize {
    numbers.len() / size_of::<u32>()
}

impl<'a> Archive<'a> {
    pub fn new(mut file: Region<'a>) -> Self {
        let [documents, sentences, keys, postings] = file.u32s(0).map(|count| count as usize);
        let [_, entries, keys, key_starts, postings, record_starts] =
            [4, documents * ENTRY, keys, keys + 1, postings, sentences + 1]
                .map(|numbers| file.take(numbers * size_of::<u32>()));
        Archive { entries, keys, key_starts, postings, record_starts, records: file }
    }

    pub fn sentences(&self) -> usize {
        len(self.record_starts).saturating_sub(1)
    }

    pub fn record(&self, sentence: usize) -> &'a [u8] {
        let [start, end] = self.record_starts.u32s(sentence).map(|offset| offset as usize);
        self.records.slice(start, end.saturating_sub(start)).bytes()
    }

    fn postings_at(&self, position: usize) -> impl ExactSizeIterator<Item = usize> + use<'a> {
        let [start, end] = self.key_starts.u32s(position).map(|number| number as usize * 4);
        let numbers = self.postings.slice(start, end.saturating_sub(start)).bytes().as_chunks().0;
        numbers.iter().map(|&bytes| u32::from_le_bytes(bytes) as usize)
    }

    /// The sentences that have a key, rising.
    pub fn having(&self, key: Key) -> impl ExactSizeIterator<Item = usize> + use<'a> {
        let (mut low, mut high) = (0, len(self.keys));
        while low < high {
            let middle = low.midpoint(high);
            (low, high) =
                if self.keys.u32s(middle) < [key] { (middle + 1, high) } else { (low, middle) };
        }
        self.postings_at(if self.keys.u32s(low) == [key] { low } else { len(self.keys) })
    }

    /// Each document's identity and digest, with the number of the sentence after its last.
    pub fn entries(&self) -> impl Iterator<Item = (u64, u64, usize)> {
        (0..len(self.entries) / ENTRY).map(|number| {
            let [a, b, c, d, end] = self.entries.u32s::<ENTRY>(number * ENTRY).map(u64::from);
            (a | b << 32, c | d << 32, end as usize)
        })
    }

    /// All that [`encode`] was given.
    pub fn documents(&self) -> Vec<Document> {
        let sentence = |number| Sentence { record: self.record(number).to_vec(), keys: Vec::new() };
        let mut sentences: Vec<_> = (0..self.sentences()).map(sentence).collect();
        for position in 0..len(self.keys) {
            for number in self.postings_at(position) {
                sentences[number].keys.extend(self.keys.u32s::<1>(position));
            }
        }
        let (mut sentences, mut start) = (sentences.into_iter(), 0);
        let document = |(identity, digest, end): (u64, u64, usize)| {
            let own = sentences.by_ref().take(end - std::mem::replace(&mut start, end));
            Document { identity, digest, sentences: own.collect() }
        };
        self.entries().map(document).collect()
    }
}

/// 0, and then each running total.
fn starts(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = u32> {
    [0].into_iter().chain(lengths).scan(0, |total, length| {
        *total += length as u32;
        Some(*total)
    })
}

/// The pages of a file with these documents.
pub fn encode(documents: &[Document]) -> Result<Vec<u8>> {
    let sentences = || documents.iter().flat_map(|document| &document.sentences);
    if sentences().map(|sentence| sentence.record.len()).sum::<usize>() > u32::MAX as usize {
        let cause =
            "a layer of documents is past the limit of 4 GiB; import them as several layers";
        return Err(Error::Limit(cause.into()));
    }
    let mut postings: Vec<(Key, u32)> = (sentences().zip(0..))
        .flat_map(|(sentence, number)| sentence.keys.iter().map(move |&key| (key, number)))
        .collect();
    postings.sort_unstable();
    let by_key = || postings.chunk_by(|a, b| a.0 == b.0);
    let counts = [documents.len(), sentences().count(), by_key().count(), postings.len()];
    let mut numbers = counts.map(|count| count as u32).to_vec();
    let ends = starts(documents.iter().map(|document| document.sentences.len())).skip(1);
    for (&Document { identity, digest, .. }, end) in documents.iter().zip(ends) {
        numbers.extend([identity, identity >> 32, digest, digest >> 32].map(|half| half as u32));
        numbers.push(end);
    }
    numbers.extend(by_key().map(|same| same[0].0));
    numbers.extend(starts(by_key().map(<[_]>::len)));
    numbers.extend(postings.iter().map(|&(_, sentence)| sentence));
    numbers.extend(starts(sentences().map(|sentence| sentence.record.len())));
    let mut bytes: Vec<_> = numbers.into_iter().flat_map(u32::to_le_bytes).collect();
    sentences().for_each(|sentence| bytes.extend_from_slice(&sentence.record));
    bytes.resize(bytes.len().next_multiple_of(PAGE), 0);
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_gives_back_its_documents_and_finds_each_key() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in 0..40 {
            let mut sentence = |_| Sentence {
                record: vec![rng.u8(..); rng.usize(..9)],
                keys: (0..12).filter(|_| rng.u8(..4) == 0).collect(),
            };
            let document = |number: u64| Document {
                identity: !number,
                digest: number << 31,
                sentences: (0..number % 5).map(&mut sentence).collect(),
            };
            let documents: Vec<_> = (0..size).map(document).collect();
            let bytes = encode(&documents).unwrap();
            let archive = Archive::new(Region::trusted(&bytes));
            assert_eq!(archive.documents(), documents);
            for key in 0..14 {
                let all = documents.iter().flat_map(|document| &document.sentences).enumerate();
                let having = all.filter(|(_, sentence)| sentence.keys.contains(&key));
                assert!(archive.having(key).eq(having.map(|(number, _)| number)));
            }
        }
    }
}
