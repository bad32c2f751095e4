//! Writing the vocabulary.

use std::path::Path;

use entaildb_rule::packed::Kind;
use entaildb_rule::{Error, Result};

use super::file::FileWriter;
use crate::Vocabulary;
use crate::manifest::Stack;
use crate::mapped::{PAGE, prefetch};
use crate::spelling::Spelling;
use crate::vocabulary::{DictionaryInfo, TableInfo};

/// Enough words for their slots' cache misses to overlap.
const WORDS_A_BATCH: usize = 32;

/// Words in one allocation.
#[derive(Default)]
pub struct WordList {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl WordList {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, word: &[u8]) {
        self.text.extend_from_slice(word);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Adds the words of each kind, which take the next ids.
pub fn extend_vocabulary(
    folder: &Path,
    stack: &Stack<DictionaryInfo>,
    vocabulary: &Vocabulary,
    added: &[WordList; 3],
) -> Result<Stack<DictionaryInfo>> {
    let size = |it: &Option<DictionaryInfo>| {
        it.iter().flat_map(|it| it.tables).map(|it| u64::from(it.len)).sum::<u64>()
    };
    let rewritten = stack.rewritten
        + size(&stack.overlay)
        + added.iter().map(|it| it.len() as u64).sum::<u64>();
    let kept = stack.base.as_ref().filter(|_| rewritten <= size(&stack.base));

    let file = FileWriter::create(folder)?;
    let mut tables = [TableInfo::default(); 3];
    for ((kind, table), added) in Kind::ALL.into_iter().zip(&mut tables).zip(added) {
        table.first = kept.map_or(0, |base| base.tables[kind as usize].len);
        table.len = vocabulary.len(kind) - table.first + added.len() as u32;
        let old = (table.first..vocabulary.len(kind)).map(|id| vocabulary.bytes_of(kind, id));
        table.page = file.append(&mut encode_table(table, old.chain(added.iter()))?)?;
    }
    let written = Some(DictionaryInfo { file: file.finish()?, tables });
    Ok(match kept {
        Some(base) => Stack { base: Some(base.clone()), overlay: written, rewritten },
        None => Stack { base: written, ..Stack::default() },
    })
}

fn encode_table<'a>(
    table: &TableInfo,
    words: impl Iterator<Item = &'a [u8]> + Clone,
) -> Result<Vec<u8>> {
    let (offsets_at, text_at) = table.layout();
    let (mut bytes, mut pending) = (
        Vec::with_capacity(text_at + words.clone().map(<[u8]>::len).sum::<usize>() + PAGE),
        Vec::new(),
    );
    bytes.resize(text_at, 0);
    for (index, word) in words.enumerate() {
        bytes.extend_from_slice(word);
        let end = u32::try_from(bytes.len() - text_at)
            .map_err(|_| Error::Limit("the distinct words are past the limit of 4 GiB".into()))?;
        bytes[offsets_at + (index + 1) * 4..][..4].copy_from_slice(&end.to_le_bytes());

        pending.push((Spelling::of(word, word.len(), 0), table.first + index as u32));
        if pending.len() == WORDS_A_BATCH {
            place(&mut bytes[..offsets_at], &mut pending);
        }
    }
    place(&mut bytes[..offsets_at], &mut pending);
    Ok(bytes)
}

fn place(slots: &mut [u8], words: &mut Vec<(Spelling, u32)>) {
    let slots = slots.as_chunks_mut().0;
    words.iter().for_each(|(spelling, _)| prefetch(&slots[spelling.home(slots.len())]));
    for (spelling, id) in words.drain(..) {
        let mut slot = spelling.home(slots.len());
        while slots[slot] != [0; 16] {
            slot = if slot + 1 == slots.len() { 0 } else { slot + 1 };
        }
        slots[slot] = spelling.with_id(id).to_le_bytes();
    }
}
