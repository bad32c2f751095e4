//! Numbering the join's nodes as they come, and putting them in the order of their words.

use entaildb_index::build::WordList;
use entaildb_index::{Vocabulary, parallel};
use entaildb_rule::Result;
use entaildb_rule::packed::PackedPattern;
use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Default)]
pub struct Nodes {
    pub patterns: WordList,
    /// Each node with its hash.
    table: HashTable<(u32, u32)>,
}

impl Nodes {
    fn spread(hash: u32) -> u64 {
        u64::from(hash) * 0x1_0000_0001
    }

    pub fn find(&self, pattern: &[u8]) -> Result<u32, u32> {
        let hash = xxh3_64(pattern) as u32;
        let is_it = |&(node, held): &(u32, u32)| {
            held == hash && self.patterns.get(node as usize) == pattern
        };
        self.table.find(Self::spread(hash), is_it).map(|found| found.0).ok_or(hash)
    }

    pub fn number(&mut self, pattern: &[u8]) -> u32 {
        self.find(pattern).unwrap_or_else(|hash| {
            self.patterns.push(pattern);
            let node = self.patterns.len() as u32 - 1;
            self.table.insert_unique(Self::spread(hash), (node, hash), |it| Self::spread(it.1));
            node
        })
    }
}

/// The nodes below `count`, in the order of their words.
pub fn in_word_order<'a>(
    count: u32,
    pattern: impl Fn(u32) -> PackedPattern<'a> + Sync,
    vocabulary: &Vocabulary,
    threads: usize,
) -> Result<Vec<u32>> {
    let mut keyed: Vec<_> =
        (0..count).map(|node| (vocabulary.head_prefix(pattern(node).key), node)).collect();
    keyed.sort_unstable_by_key(|it| it.0);
    let tied: Vec<_> = keyed.chunk_by(|a, b| a.0 == b.0).collect();
    let parts: Vec<_> = tied.chunks(256).collect();
    let sorted = parallel::map(threads, parts.len(), |run: &mut Vec<_>, part| {
        let mut nodes = Vec::new();
        for tied in parts[part] {
            run.extend(tied.iter().map(|&(_, node)| (pattern(node), node)));
            run.sort_unstable_by(|a, b| vocabulary.compare_patterns(a.0, b.0));
            nodes.extend(run.drain(..).map(|it| it.1));
        }
        Ok(nodes)
    });
    sorted.map(|parts| parts.concat())
}
